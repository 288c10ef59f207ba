"""The unit tests in C, and the samples of tools/quickstart."""

import subprocess

import pytest
from harness import PATIENCE, ROOT, files
from pictures import load


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/unit").glob("*.c")))
def test_unit(kit, german, name):
    program = kit.build / "tests/unit" / name
    limited = ["timeout", "--verbose", str(PATIENCE), program]  # so that a hang shows its place
    env = kit.env | german | {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}  # see leak_test.c
    done = subprocess.run(limited, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "PASSED" in done.stderr, done.stdout + done.stderr


def test_the_samples_turn_brown(weir):
    subprocess.run([weir.build / "bin/make-samples", "samples"], env=weir.env, check=True)
    weir("run", "sepia", "samples", "-o", "out")
    assert len(files("out")) == 3
    for name in files("out"):
        red, green, blue = load(f"out/{name}").mean(axis=(0, 1))
        assert red > green > blue
