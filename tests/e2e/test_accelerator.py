"""A device with no compiler, which runs PoCL's binaries as an FPGA would run its vendor's."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, files
from pictures import load, negative, noise, save, through

STAGES = ["-e", "negative ! flip", "--no-fuse", "--device", "accelerator"]
RUN = [*STAGES, "in", "-o", "out"]


@pytest.fixture
def board(faulty, weir):
    if weir.device != "cpu":
        pytest.skip("the binaries are PoCL's")
    save("in/a.png", noise(40, 9))
    return faulty("name=board type=accelerator compiler=no", "name=other")


def compile_offline(weir):
    pocl = Path(weir.env.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"))
    env = weir.env | {"OCL_ICD_VENDORS": str(pocl / "pocl.icd" if pocl.is_dir() else pocl)}
    command = [sys.executable, ROOT / "tests/e2e/offline_compiler.py", "programs"]
    subprocess.run(command, env=env, check=True)


def placed(stats):
    return [stage["device"] for stage in stats["stages"][1:-1]]


def test_a_pipeline_runs_from_the_binaries_of_its_sources(board):
    board("check", *STAGES, "--sources", "programs")
    assert [Path(name).suffix for name in files("programs")] == [".cl", ".cl"]
    compile_offline(board)
    board.env["WEIR_PROGRAMS"] = "programs"
    assert placed(board.stats(*RUN)) == ["board", "board"]
    assert np.array_equal(load("out/a.png"), through(load("in/a.png"), negative, np.fliplr))

    save("in/gray.png", noise(40, 9, 1))
    log = board("run", *RUN, status=3).stderr
    (source,) = (p for p in Path("programs").glob("*.cl") if not p.with_suffix(".bin").exists())
    assert f"{source.with_suffix('.bin')} is missing; build that from {source}" in log
    assert "#define INPUT0_CHANNELS 1" in source.read_text()


@pytest.mark.plain
def test_selftest_leaves_its_sources_and_passes_with_their_binaries(board):
    arguments = ["selftest", "--device", "accelerator", "driver", "threshold"]
    assert b"names no binaries" in board(*arguments).stdout
    board.env["WEIR_PROGRAMS"] = "programs"
    assert b".bin is missing" in board(*arguments, status=1).stdout
    compile_offline(board)
    assert re.search(rb"driver/atomics +passed.*threshold +passed", board(*arguments).stdout, re.S)


def test_without_binaries_its_stages_go_elsewhere(board):
    assert placed(board.stats(*RUN)) == ["other", "other"]


def test_a_binary_that_the_device_refuses_is_named(board):
    board("check", *STAGES, "--sources", "programs")
    for source in Path("programs").glob("*.cl"):
        source.with_suffix(".bin").write_text("no program")
    log = board("run", *RUN, env={"WEIR_PROGRAMS": "programs"}, status=3).stderr
    assert "board: it refuses programs/" in log and not files("out")


def test_a_folder_that_cannot_be_written_is_told(board):
    assert (
        "cannot write in/a.png/"
        in board("check", *STAGES, "--sources", "in/a.png", status=3).stderr
    )
    log = board("run", *RUN, env={"WEIR_PROGRAMS": "/proc/programs"}, status=3).stderr
    assert ".bin is missing, and its source cannot be left there" in log
