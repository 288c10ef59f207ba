"""The kernels under Oclgrind, which checks every access, and which is a second compiler."""

from pathlib import Path

import numpy as np
import pytest
from harness import files, require
from pictures import save_set

DRIVERS = sorted(Path("/usr/lib").glob("**/oclgrind/liboclgrind-rt-icd.so"))
CHECKS = ["OCLGRIND_CHECK_API", "OCLGRIND_DATA_RACES", "OCLGRIND_UNINITIALIZED"]
EVERY_FORMAT = {"channels": (1, 2, 3, 4), "dtypes": (np.uint8, np.uint16)}
CASES = {
    "sepia": ("sepia", EVERY_FORMAT),
    "grayscale": ("grayscale", EVERY_FORMAT),
    "negative": ("negative", EVERY_FORMAT),
    "long": (" ! ".join(["sepia amount=0.02 ! negative"] * 5), {}),
    "float": ("retype to=f32 ! sieve ! negative ! retype to=u16", {"channels": (3, 4)}),
    "hooks": ("rotate_red by=9 ! checker ! box ! negative ! checker", {}),
}


@pytest.fixture
def build(plain_build):
    return plain_build


@pytest.mark.parametrize("device", ["as-cpu", "as-gpu"])
@pytest.mark.parametrize("case", CASES)
def test_the_log_is_empty_and_the_bytes_are_the_same(kit, case, device):
    require(DRIVERS, "oclgrind")
    stages, formats = CASES[case]
    save_set(sizes=[(1, 1), (8, 2), (5, 5), (35, 31)], **formats)
    kit("run", "-e", stages, "in", "-o", "expected", "--device", device)
    env = dict.fromkeys(CHECKS, "1")
    env |= {"OCL_ICD_VENDORS": str(DRIVERS[0]), "OCLGRIND_LOG": "log", "WEIR_TEST_DEVICE": "0"}
    assert b"Oclgrind" in kit("devices", env=env).stdout
    kit("run", "-e", stages, "in", "-o", "out", "--device", device, "--batch", 100, env=env)
    assert Path("log").read_text() == ""
    assert files("out") == files("expected")
