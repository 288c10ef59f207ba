"""The fuzz targets, briefly and from a fixed seed. tools/fuzz runs them for longer."""

import importlib.util
import os
import shutil
import subprocess
import sys

import pytest
from harness import PATIENCE, ROOT, require

sys.path.append(str(ROOT / "tests/fuzz"))
from seeds import SEEDS, write_seeds  # noqa: E402

RUNS = 1500
NEEDS = {"onnx": "neural", "safetensors": "neural", "tiff": "tiff", "webp": "webp"}


def run(*command, **options):
    done = subprocess.run(
        command, capture_output=True, text=True, errors="replace", timeout=PATIENCE, **options
    )
    assert done.returncode == 0, done.stderr[-5000:]
    return done


@pytest.mark.parametrize("target", SEEDS)
def test_a_parser_accepts_its_seeds_and_survives_their_mutants(plain_build, tmp_path, target):
    require(shutil.which("clang"), "clang")
    if plugin := NEEDS.get(target):
        require((plain_build / f"install/lib/weir/{plugin}.so").exists(), f"the {plugin} plugin")
    if target == "onnx":
        require(importlib.util.find_spec("onnx"), "python3-onnx")
    # Targets share objects, so only one may be made at a time.
    make = ["make", "-s", "-f", "tests/fuzz/targets.mk", f"BUILD={plain_build}", target]
    run("flock", "tests/fuzz/targets.mk", *make, cwd=ROOT)

    program, corpus = ROOT / "build/fuzz" / target, tmp_path / "corpus"
    write_seeds(target, corpus)
    seeds = sorted(corpus.iterdir())
    # Looking for leaks would run some inputs twice.
    verdicts = run(program, "-detect_leaks=0", *seeds, env=os.environ | {"FUZZ_VERDICTS": "1"})
    assert verdicts.stdout.splitlines() == ["accepted"] * len(seeds)
    assert (
        f"Done {RUNS} runs" in run(program, "-seed=1", f"-runs={RUNS}", corpus, cwd=tmp_path).stderr
    )
