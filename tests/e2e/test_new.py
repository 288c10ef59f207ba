"""weir new, and the folders that it writes."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import files, pipeline, records
from pictures import load, noise, save

# A file of each template, something in it, and a mistake to put in its place.
MISTAKES = {
    "pointwise": ("mine.cl", "p->g *= factor", "p->g += factor"),
    "map": ("mine.cl", "dy <= KEY_RADIUS", "dy < KEY_RADIUS"),
    "host": ("mine.c", "> above", ">= above"),
    "source": ("mine.c", "number < weir", "number <= weir"),
    "reduce": ("mine.c", "pixels +=", "pixels ="),
    "sink": ("mine.c", "i = 0,", "i = 3,"),
    "device": ("mine.c", "row = 0", "row = 1"),
}


def make(weir, *arguments, folder="mine"):
    env = {name: value for name, value in weir.env.items() if not name.startswith(("MAKE", "PKG"))}
    sanitizers = "-fsanitize=address,undefined" if weir.build.name == "sanitized" else ""
    command = ["make", "-C", folder, f"CFLAGS=-Wall -Wextra -Werror {sanitizers}", *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)


def made(weir, *arguments, **options):
    done = make(weir, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done


def new(weir, role):
    weir("new", *(["device", "mine"] if role == "device" else ["operator", "mine", "--role", role]))


@pytest.mark.plain
@pytest.mark.parametrize("role", MISTAKES)
def test_make_check_passes_until_the_code_is_broken(weir, role):
    new(weir, role)
    assert "passed" in made(weir, "check", f"DEVICE={weir.device}").stderr
    name, right, wrong = MISTAKES[role]
    source = Path("mine", name)
    source.write_text(source.read_text().replace(right, wrong))
    done = make(weir, "--what-if", name, "check", f"DEVICE={weir.device}")
    assert done.returncode and "FAILED: " in done.stderr


def test_an_operator_is_usable_at_once(weir):
    """Its name is a keyword of C, and its folder is given with a path."""
    Path("own").mkdir()
    assert "make check" in weir("new", "operator", "own/double/").stderr
    written = files("own")
    made(weir, folder="own/double")
    weir.env["WEIR_PLUGIN_PATH"] = "own/double"
    image = save("a.png", noise(20, 10))
    weir("run", "-e", "double factor=0.25", "a.png", "-o", "b.png")
    assert (load("b.png") == (image / 4).round()).all()
    made(weir, "clean", folder="own/double")
    assert files("own") == written and os.listdir("own") == ["double"]


@pytest.mark.parametrize("role", ["map", "host", "source", "reduce", "sink"])
def test_its_pipeline_runs_with_no_make(weir, role):
    new(weir, role)
    image = save("a.png", noise(20, 10))
    done = weir("run", "mine/mine.ini", *([] if role == "source" else ["a.png"]), "-o", "out")
    if role == "map":
        assert load("out/a.png")[4, 7, 1] == image[3:6, 6:9, 1].max()
    elif role == "host":
        assert records("out/report.jsonl")[0]["bright"] == (image > 200).sum()
    elif role == "source":
        assert len(files("out")) == 10 and load("out/ramp-9.png")[5, 100, 2] == 109
    elif role == "reduce":
        assert records("out/report.jsonl")[0]["pixels"] == 200
    else:
        assert done.stdout.decode() == f"{image.sum()} a.png\n"


def test_a_device_shares_a_pipeline_with_a_real_one(weir):
    new(weir, "device")
    made(weir)
    weir.env["WEIR_PLUGIN_PATH"] = "mine"
    verdicts = weir("selftest", "--device", "mine").stdout.decode()
    assert "passed" in verdicts and "FAILED" not in verdicts
    for number, channels in enumerate([1, 2, 3, 4]):
        save(f"in/{number}.png", noise(20 + number, 10, channels))
    save("in/deep.png", noise(9, 5, 1, np.uint16))
    weir("run", "negative", "in", "-o", "expected")
    stages = pipeline(f"[read] / [sepia] / device = {weir.device} / [negative] / [write]")
    weir("run", stages, "in/2.png", "-o", "toned.png", "--no-fuse")

    weir.device = None
    stats = weir.stats("mine/mine.ini", "in", "-o", "out")
    assert stats["stages"][1]["device"] == "mine" and files("out") == files("expected")
    stats = weir.stats(stages, "in/2.png", "-o", "split.png", "--set", "negative.device=mine")
    assert stats["stages"][2]["device"] == "mine"
    assert (load("split.png") == load("toned.png")).all()


@pytest.mark.plain
def test_it_follows_an_install_that_is_moved(weir):
    first, second = Path("first place").resolve(), Path("second place").resolve()
    weir.prefix = shutil.copytree(weir.prefix, first, symlinks=True)
    weir("new", "operator", "mine", env={"LD_LIBRARY_PATH": str(first / "lib")})
    assert str(first) in made(weir).stdout
    first.rename(second)
    weir.env["PATH"] = os.defpath
    if not shutil.which("weir", path=os.defpath):
        assert "WEIR_PREFIX=" in make(weir, "-B").stderr
    assert str(second) in made(weir, "-B", f"WEIR_PREFIX={second}").stdout
    weir.env["PATH"] = f"{second}/bin:{os.defpath}"
    assert str(second) in made(weir, "-B", "check", f"DEVICE={weir.device}").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["operator", "Soft-Focus"], "; try soft_focus"),
        (["operator", "3d"], "cannot be a name"),
        (["operator", ""], "cannot be a name"),
        (["operator", "x" * 65], "at most 64"),
        (["operator", "sepia"], 'already an operator "sepia"'),
        (["operator", "pipeline"], "is for settings"),
        (["device", "gpu"], "already means another device"),
        (["operator", "taken"], "taken is already there"),
        (["operator", "absent/mine"], "cannot make absent/mine"),
        (["operator", "mine", "--role", "filter"], 'no role "filter"; there are pointwise'),
        (["operator", "mine", "--role"], "needs a value"),
        (["device", "mine", "--role", "map"], "only an operator has a role"),
        (["codec", "mine"], "weir new operator NAME"),
        (["operator"], "weir new operator NAME"),
    ],
)
def test_wrong_usage_writes_nothing(weir, arguments, message):
    Path("taken").mkdir()
    assert message in weir("new", *arguments, status=2).stderr
    assert os.listdir() == ["taken"] and not os.listdir("taken")


def test_a_folder_that_cannot_be_finished_is_not_left(weir):
    done = weir("new", "device", "mine", status=3, through=["prlimit", "--fsize=4096"])
    assert "cannot write mine" in done.stderr and not os.listdir()
