"""The portable division, roots and powers of cl_kernels/engine/arithmetic.cl."""

import numpy as np
import pytest
from operators import load_pix, save_pix, under_oclgrind

ULP = 2.0**-23


def operands(count):
    """For `arithmetic`: x and y from 2^-60 to 2^60, and an exponent."""
    random = np.random.default_rng(count)
    x, y = 2 ** random.uniform(-60, 60, (2, count))
    exponent = random.uniform(-2, 2, count)
    x[::4] = random.uniform(0.5, 2, count // 4)
    x[1::4] = 2.0 ** random.integers(-60, 60, count // 4, endpoint=True)
    y[2::4] = random.integers(1, 4096, count // 4)
    x[2::4] = y[2::4] * random.integers(1, 4096, count // 4)
    columns = np.stack([x, y, exponent], axis=1).astype(np.float32)
    save_pix("a.pix", np.stack([columns, columns]))
    return columns.astype(np.float64).T


def test_each_function_is_close_to_float64(kit):
    x, y, exponent = operands(400_000)
    kit("run", "-e", "arithmetic", "a.pix", "-o", "out")
    (reciprocal, quotient, root), (log, exp, power) = load_pix("out/a.pix").transpose(0, 2, 1)

    assert np.abs(reciprocal * x - 1).max() <= ULP
    assert np.abs(quotient / (x / y) - 1).max() <= ULP
    assert (quotient[2::4] == (x / y)[2::4]).all()
    assert (np.abs(root - np.sqrt(x)) <= np.spacing(root)).all()
    assert (np.abs(log - np.log2(x)) <= 3 * ULP * np.abs(np.log2(x))).all()
    assert np.abs(exp / 2 ** (exponent * 64).clip(-125, 127) - 1).max() <= ULP
    octaves = np.abs(exponent * np.log2(x))  # whose rounding is what limits a power
    assert (np.abs(power / x**exponent - 1) <= 2 * ULP * (1 + octaves)).all()


def test_zero_and_negative_numbers_have_no_root_or_power(kit):
    save_pix("a.pix", np.array([[[0, 1, 0.5], [-4, 1, 0.5]]] * 2, np.float32))
    kit("run", "-e", "arithmetic", "a.pix", "-o", "out")
    assert (load_pix("out/a.pix")[..., 2] == 0).all()


@pytest.mark.plain
@pytest.mark.parametrize("device", ["as-cpu", "as-gpu"])
def test_oclgrind_gives_the_same_bits(kit, device):
    operands(1000)
    kit("run", "-e", "arithmetic", "a.pix", "-o", "expected")
    under_oclgrind(kit, "run", "-e", "arithmetic", "a.pix", "-o", "out", "--device", device)
    assert load_pix("out/a.pix").tobytes() == load_pix("expected/a.pix").tobytes()
