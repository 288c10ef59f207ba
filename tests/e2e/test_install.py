"""What is installed beside the programs. tools/test-install tries the ways to install."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, pipeline, require
from pictures import noise, save

PAGES = {
    "1/weir.1": "command-line",
    "5/weir-pipeline.5": "pipelines",
    "7/weir-operators.7": "operators",
}
# zsh completes only at a terminal, so its two ways of offering are stood in for.
SHELLS = {
    "bash": """source "$0/bash-completion/completions/weir"; COMP_WORDS=("$@")
        COMP_CWORD=$(($# - 1)); _weir "$1"; printf '%s\\n' "${COMPREPLY[@]}" """,
    "zsh": """words=("$@"); CURRENT=$#; fpath=($0/zsh/site-functions); autoload _weir
        compadd() { shift; print -rl -- ${(M)@:#$words[CURRENT]*} }
        _files() { compadd -- *(N) }; _weir""",
}


@pytest.mark.plain
@pytest.mark.parametrize("page", PAGES)
def test_a_manual_page_has_every_word_of_its_source(weir, page):
    require(shutil.which("groff"), "groff-base")
    command = ["groff", "-k", "-man", "-Tutf8", "-ww", "-rLL=200n", "-P-cbou"]
    done = subprocess.run([*command, weir.prefix / f"share/man/man{page}"], capture_output=True)
    assert not done.stderr
    source = (ROOT / f"docs/{PAGES[page]}.md").read_text()
    source = re.sub(r"(?m)^# .*|<!--.*|```.*|\]\(\S*?\)|^\|.*\n\|---.*", " ", source)
    shown = iter(re.findall(r"\w+", done.stdout.decode()))
    assert all(word in shown for word in re.findall(r"\w+", source))  # and in order
    assert not re.search(r"`|\]\(|\\f|\w \|\n", done.stdout.decode())


@pytest.mark.plain
@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "typed, offered",
    [
        ("s", "schema selftest"),
        ("run se", "sepia 'seen it.ini'"),
        ("run sepia se", "'seen it.ini'"),
        ("run sepia --d", "--device --dry-run"),
        ("run sepia --u", "--untuned"),
        ("graph sepia --d", "--device --dot"),
        ("devices --", "--help --json --quiet --verbose --version"),
        ("place --max", "--max-cost --max-latency"),
        ("run sepia --existing s", "skip"),
        ("run sepia --existing = s", "skip"),
        ("new operator glow --role s", "sink source"),
        ("ops ra", "random_crop"),
    ],
)
def test_completion(weir, shell, typed, offered):
    require(shutil.which(shell), shell)
    Path("seen it.ini").touch()
    command = [shell, "-c", SHELLS[shell], weir.prefix / "share", weir.prefix / "bin/weir"]
    printed = subprocess.check_output([*command, *typed.split()], env=weir.env, text=True)
    assert sorted(filter(None, printed.splitlines())) == sorted(shlex.split(offered))


@pytest.mark.plain
def test_pkg_config_follows_a_moved_install(weir):
    shutil.copytree(weir.prefix / "lib/pkgconfig", "moved/lib/pkgconfig")
    command = ["pkg-config", "--variable=includedir", "moved/lib/pkgconfig/weir.pc"]
    folder = subprocess.check_output(command, text=True).strip()
    assert Path(folder).resolve() == Path("moved/include").resolve()


def test_the_tarball_has_every_file(plain_build, tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is the tarball")
    subprocess.run(
        ["make", "-s", "-C", plain_build, "distdir", f"distdir={tmp_path}/d"], check=True
    )
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    assert [name for name in tracked if not (tmp_path / "d" / name).exists()] == [".gitignore"]


def test_configure_does_not_take_the_folder_core_for_a_core_dump(tmp_path):
    (tmp_path / "core").mkdir()
    command = [ROOT / "configure", "--quiet", "CC=false"]  # which ends it early
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "C compiler" in done.stderr and "rm:" not in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["config.log", "core"]


@pytest.mark.plain
def test_the_commands_for_a_users_own_ci(weir):
    require(shutil.which("oclgrind"), "oclgrind")
    pipeline("[read] / [resize] / width = 400 / device = gpu / [write]", "mine.ini")
    save("samples/a.png", noise(500, 20))
    save("tiny.png", noise(5, 4))
    weir.env["PATH"] = f"{weir.prefix}/bin:{weir.env['PATH']}"
    approve, compare, *others = re.findall(
        r"(?s)```sh\n(.*?)```", (ROOT / "docs/ci.md").read_text()
    )
    subprocess.run(["sh", "-ec", "".join([approve, compare, *others])], env=weir.env, check=True)
    pipeline("[read] / [resize] / width = 399 / [write]", "mine.ini")
    assert subprocess.run(["sh", "-ec", compare], env=weir.env).returncode == 1
