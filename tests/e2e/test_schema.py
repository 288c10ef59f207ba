"""weir schema, the code that it generates, and the examples that are built on it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from benchmark.records import lines_of_code
from harness import PATIENCE, ROOT, files, pipeline, require
from operators import under_oclgrind
from test_cuda import NVRTC

KINDS = ROOT / "tests/schema/kinds.ini"
MANUAL = (ROOT / "docs/schema.md").read_text()
# Sizes that fill no work-group and no vector evenly.
EXAMPLES = {
    "addition": ["-n", 9001],
    "salesman": ["-n", 3],
    "similarity": ["-n", 301, "-s", 3],
}


def run(kit, *command, status=0, env=None):
    words = [str(word) for word in command]
    env = kit.env | (env or {})
    done = subprocess.run(words, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def check_example(kit, example, program, device):
    run(kit, program, *EXAMPLES[example], "-r", 2, "-d", device, "-o", "found")
    run(kit, kit.build / f"tests/schema/{example}_reference", *EXAMPLES[example], "-o", "expected")
    if example == "similarity":
        found, expected = np.fromfile("found", np.float32), np.fromfile("expected", np.float64)
        np.testing.assert_allclose(found, expected, rtol=1e-5)
    else:
        assert Path("found").read_bytes() == Path("expected").read_bytes()


@pytest.mark.parametrize("disguise", [None, "as-gpu"])
def test_objects_survive_the_round_trip(kit, disguise):
    done = run(kit, kit.build / "tests/schema/round_trip", disguise or kit.device)
    assert "PASSED" in done.stderr


@pytest.mark.plain
def test_oclgrind_finds_nothing_in_the_accessors(kit):
    def round_trip(*_, env):
        """One run only, since each has a thread of its own."""
        done = run(kit, kit.build / "tests/schema/round_trip", "as-gpu", "a_batch_*", env=env)
        assert "[  PASSED  ] 1 test" in done.stderr
        return done

    under_oclgrind(round_trip)


@pytest.mark.parametrize("disguise", [None, "as-gpu"])
@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_matches_plain_c(kit, example, disguise):
    check_example(kit, example, kit.build / f"bin/example-{example}", disguise or kit.device)


@pytest.mark.plain
@pytest.mark.parametrize("example", EXAMPLES)
def test_a_hand_written_version_matches_plain_c(kit, example):
    kind = os.environ.get("WEIR_DEVICE", "cpu")
    check_example(kit, example, kit.build / f"bin/flat-{example}", kind)


@pytest.mark.plain
@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_builds_against_an_install(kit, example):
    for folder in ["common", example]:
        shutil.copytree(ROOT / "docs/examples" / folder, folder)
    env = {"PKG_CONFIG_PATH": str(kit.prefix / "lib/pkgconfig")}
    run(kit, "make", "-j2", "-C", example, "CFLAGS=-Wall -Wextra -Werror", env=env)
    check_example(kit, example, f"{example}/{example}", kit.device)


@pytest.mark.plain
@pytest.mark.parametrize("example", ["salesman", "similarity"])
def test_the_accessors_compile_as_cuda(kit, example):
    """The stand-in's kernels do nothing, so the program gets as far as refusing the result."""
    require(NVRTC, "NVRTC, which tools/test installs")
    env = {"LD_LIBRARY_PATH": str(kit.build / "tests/cuda/.libs"), "WEIR_NVRTC": str(NVRTC[0])}
    program = kit.build / f"bin/example-{example}"
    done = run(kit, program, *EXAMPLES[example], "-d", "cuda", status=1, env=env)
    assert "its table does not describe itself" in done.stderr


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_manual_has_the_lines_of_code(example):
    row = re.search(rf"\(examples/{example}\).*\| (\d+) \| (\d+) \|", MANUAL)
    assert tuple(map(int, row.groups())) == lines_of_code(example)


@pytest.mark.plain
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_headers_compile_together_with_no_warning(weir, compiler):
    require(shutil.which(compiler), compiler)
    Path("manual.ini").write_text(re.search(r"```ini\n(.*?)```", MANUAL, re.S)[1])
    pipeline("[Lone] / size = int", "2 odd?.ini")
    pipeline("[Blank] / count = int / first = Blank / [kernel fill] / writes = Blank", "weir.ini")
    for model in [KINDS, "manual.ini", "2 odd?.ini", "weir.ini"]:
        weir("schema", model, "-o", "made/here")
    headers = sorted(path.name for path in Path("made/here").glob("*.h"))
    assert headers == ["kinds.h", "manual.h", "model_2_odd_.h", "model_weir.h"]
    Path("all.c").write_text("".join(f'#include "made/here/{name}"\n' * 2 for name in headers))
    flags = ["-std=c11", "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-fsyntax-only"]
    run(weir, compiler, *flags, f"-I{weir.prefix}/include", "all.c")


def test_a_kernel_gets_accessors_for_only_what_it_declares(weir):
    assert weir("schema", KINDS).stdout.split() == [
        b"kinds.h",
        b"kinds_change.cl",
        b"kinds_tally.cl",
        b"kinds_rate.cl",
    ]
    accessors = re.findall(r"(\w+)\(model m,", Path("kinds_tally.cl").read_text())
    assert accessors == ["Node_number", "count_of_Club_members", "Club_members", "set_Club_total"]


def test_spelling_and_encoding_change_nothing(weir):
    text = KINDS.read_text().replace("many Node", "MANY\t node").replace("Node.big", "NODE.Big")
    Path("kinds.ini").write_text(text, encoding="utf-16", newline="\r\n")
    assert not weir("schema", "kinds.ini", "-o", "odd", "--quiet").stdout
    weir("schema", KINDS, "-o", "clean")
    assert files("odd") == files("clean")


def test_only_generated_files_are_replaced(weir):
    weir("schema", KINDS)
    weir("schema", KINDS)
    Path("kinds.h").unlink()
    Path("kinds_tally.cl").write_text("mine")
    before = files(".")
    assert "kinds_tally.cl is there" in weir("schema", KINDS, status=2).stderr
    assert files(".") == before
    assert "cannot" in weir("schema", KINDS, "-o", "kinds_tally.cl/below", status=3).stderr


CITY = "[City] / size = int / "
MISTAKES = [
    ("# nothing", 1, "needs an entity"),
    ("[City]", 1, "needs an attribute"),
    ("[city] / size = int", 1, "as in [City]"),
    ("[EOF] / size = int", 1, "small letters"),
    ("[City*/] / size = int", 1, "nor an entity"),
    ("[Float] / size = int", 1, "name of a type"),
    (CITY + "[CITY]", 3, "duplicate of line 1"),
    (CITY + "area = flaot", 3, 'did you mean "float"?'),
    (CITY + "near = many Ctiy", 3, 'did you mean "City"?'),
    (CITY + "near = many many City", 3, 'not "many City"'),
    (CITY + "near = many\u00a0City", 3, "no-break space"),
    (CITY + "area =", 3, "area must be"),
    (CITY + "static = int", 3, "reserves it"),
    (CITY + "local = int", 3, "reserves it"),
    (CITY + "a; int b = int", 3, "cannot name an attribute"),
    (CITY + "größe = int", 3, "cannot name an attribute"),
    (CITY + "a" * 41 + " = int", 3, "longer than 40"),
    (CITY + "ways = many int / ways_count = int", 3, '"ways_count"'),
    (CITY + "[kernel weir_item] / writes = City", 3, "Weir reserves it"),
    (CITY + "[kernel a] / writes = City / [kernel  a]", 5, "already"),
    (CITY + "[kernel a] / reads = City", 3, "writes"),
    (CITY + "[kernel a] / writes = ,", 4, "must name an attribute"),
    (CITY + "[kernel a] / write = City", 4, 'did you mean "writes"?'),
    (CITY + "[kernel a] / writes = Cty.size", 4, 'did you mean "City"?'),
    (CITY + "[kernel a] / writes = City / reads = City.sise", 5, 'did you mean "size"?'),
    (CITY + "".join(f"l{i} = many int / " for i in range(256)), 258, "at most 256"),
    (
        CITY + "".join(f"a{i} = int / " for i in range(128)) + "[kernel a] / writes = City",
        131,
        "at most 128",
    ),
]


def test_a_mistake_is_named_with_its_line_and_nothing_is_written(weir):
    for text, line, words in MISTAKES:
        message = weir("schema", pipeline(text, "m.ini"), status=2).stderr
        assert message.startswith(f"m.ini:{line}: ") and words in message, (text, message)
    assert list(files(".")) == ["m.ini"]


def test_usage(weir):
    assert b"MODEL_KERNEL.cl" in weir("schema", "--help").stdout
    assert "one model" in weir("schema", status=2).stderr
    assert "no option --fast" in weir("schema", "--fast", KINDS, status=2).stderr
    assert "needs a folder" in weir("schema", KINDS, "-o", status=2).stderr
    assert "cannot read gone.ini" in weir("schema", "gone.ini", status=2).stderr
