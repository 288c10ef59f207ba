"""The engine's own kernels under Oclgrind, which checks every access and is a second compiler."""

import numpy as np
import pytest
from harness import files
from operators import under_oclgrind
from pictures import save_set

EVERY_FORMAT = {"channels": (1, 2, 3, 4), "dtypes": (np.uint8, np.uint16)}
CASES = {
    "sepia": ("sepia", {"channels": (1, 2, 3, 4)}),
    "grayscale": ("grayscale", {"channels": (3, 4), "dtypes": (np.uint8, np.uint16)}),
    "negative": ("negative", EVERY_FORMAT),
    "long": (" ! ".join(["sepia amount=0.02 ! negative"] * 5), {}),
    "float": ("retype to=f32 ! sieve ! negative ! retype to=u16", {"channels": (3, 4)}),
    "hooks": ("rotate_red by=9 ! checker ! box ! negative ! checker", {}),
}


@pytest.mark.plain
@pytest.mark.parametrize("device", ["as-cpu", "as-gpu"])
@pytest.mark.parametrize("case", CASES)
def test_the_log_is_empty_and_the_bytes_are_the_same(kit, case, device):
    stages, formats = CASES[case]
    save_set(sizes=[(1, 1), (8, 2), (5, 5), (35, 9)], **formats)
    kit("run", "-e", stages, "in", "-o", "expected")
    under_oclgrind(kit, "run", "-e", stages, "in", "-o", "out", "--device", device)
    assert files("out") == files("expected")
