"""Blur, sharpen and the window filters, against NumPy in float64."""

from functools import partial

import numpy as np
import pytest
from harness import files
from operators import RGB8, Case, any_noise, assert_close, load_pix, save_pix, suite, white
from pictures import split_alpha

GRAY8, RGBA8 = (1, np.uint8), (4, np.uint8)


def windows(image, reach_y, reach_x):
    """Rows, columns, channels, and then each window's rows and columns."""
    padded = np.pad(image, ((reach_y, reach_y), (reach_x, reach_x), (0, 0)), "edge")
    return np.lib.stride_tricks.sliding_window_view(
        padded, (2 * reach_y + 1, 2 * reach_x + 1), (0, 1)
    )


def correlate(values, weights):
    weights = np.atleast_2d(weights)
    return np.einsum(
        "yxcij,ij->yxc", windows(values, *(side // 2 for side in weights.shape)), weights
    )


def blur(image, sigma=1.0, premultiply=True, sigmas=None):
    radius = int(np.ceil((3.5 if image.dtype == np.uint8 else 4) * sigma - 0.5))
    radius = int(sigmas * sigma) if sigmas else radius
    weights = np.exp(-(np.arange(-radius, radius + 1.0) ** 2) / (2 * sigma**2))
    weights /= weights.sum()

    def smooth(values):
        return correlate(correlate(values.astype(np.float64), weights), weights[:, None])

    color, alpha = split_alpha(image)
    if not (alpha.size and premultiply):
        return smooth(image)
    spread = smooth(alpha)
    defined = np.where(spread > 1e-4 * white(image), spread, np.nan)
    return np.dstack([smooth(color * alpha) / defined, spread])


def sharpen(image, sigma=1.0, amount=1.0):
    color, alpha = split_alpha(image)
    return np.dstack([color + amount * (color - split_alpha(blur(image, sigma))[0]), alpha])


def convolve(image, weights, offset=0.0):
    color, alpha = split_alpha(image)
    return np.dstack([correlate(color, weights) + offset * white(image), alpha])


def edges(image, scale=1.0):
    color, alpha = split_alpha(image)
    sobel = np.outer([1, 2, 1], [-1, 0, 1])
    return np.dstack([scale * np.hypot(correlate(color, sobel), correlate(color, sobel.T)), alpha])


def rank(image, pick, radius=1, inside=lambda y, x: x == x):
    mask = inside(*np.mgrid[-radius : radius + 1, -radius : radius + 1])
    rows = [pick(row[..., mask], axis=-1) for row in windows(image, radius, radius)]
    return np.array(rows, np.float64)


LOPSIDED = np.array([[1, -2, 0], [3, 9, 1], [-1, 0, 2]])
LARGE = np.random.default_rng(1).integers(-3, 9, (9, 7))
CASES = [
    Case("blur sigma=2", partial(blur, sigma=2), slack=1e-6, slack_8=0.15),
    Case(
        "blur sigma=0.7 premultiply=no",
        partial(blur, sigma=0.7, premultiply=False),
        [RGBA8],
        slack_8=0.15,
    ),
    Case("blur sigma=4.1", partial(blur, sigma=4.1), [GRAY8], slack=1e-6),
    Case("sharpen amount=1.5", partial(sharpen, amount=1.5), slack=2e-6, slack_8=0.2),
    Case("sharpen sigma=0.5 amount=6", partial(sharpen, sigma=0.5, amount=6), [RGB8], slack=4e-6),
    Case(
        "convolve weights='1 -2 0 / 3 9 1 / -1 0 2' offset=0.1",
        partial(convolve, weights=LOPSIDED / 13, offset=0.1),
    ),
    Case(
        f"convolve weights={','.join(map(str, LARGE.flat))} width=7 divisor=200",
        partial(convolve, weights=LARGE / 200),
        [RGB8],
    ),
    Case("edges scale=0.3", partial(edges, scale=0.3)),
    Case("median", partial(rank, pick=np.median)),
    Case("median radius=2", partial(rank, pick=np.median, radius=2), [RGB8]),
    Case("median radius=3", partial(rank, pick=np.median, radius=3), [(1, np.uint16)]),
    Case("erode", partial(rank, pick=np.min), [RGB8, (2, np.float32)]),
    Case("dilate radius=4", partial(rank, pick=np.max, radius=4)),
    Case(
        "dilate radius=5 shape=disk",
        partial(rank, pick=np.max, radius=5, inside=lambda y, x: x * x + y * y <= 25),
        [GRAY8],
    ),
    Case(
        "erode radius=2 shape=diamond",
        partial(rank, pick=np.min, radius=2, inside=lambda y, x: abs(x) + abs(y) <= 2),
        [RGBA8],
    ),
]
TestFilters = suite(CASES)


def run_one(kit, stages, image, *options):
    save_pix("in/a.pix", image)
    kit("run", "-e", stages, "in", "-o", "out", *options)
    return load_pix("out/a.pix")


def test_blur_is_within_a_level_of_a_gaussian_that_is_not_cut_off(kit):
    image = np.kron(any_noise(9, 7) // 128 * 255, np.ones((11, 11, 1), np.uint8))
    result = run_one(kit, "blur sigma=2", image)
    assert np.abs(result - blur(image, 2, sigmas=8)).max() < 0.9


@pytest.mark.parametrize("stages", ["blur sigma=3.5", "sharpen amount=2"])
def test_every_flat_level_stays_as_it_is(kit, stages):
    image = np.arange(256, dtype=np.uint8).repeat(32).reshape(1, -1, 1)
    assert (run_one(kit, stages, image)[0, 16::32, 0] == range(256)).all()


def test_a_sigma_of_zero_changes_nothing(kit):
    assert (run_one(kit, "blur sigma=0", any_noise(20, 9)) == any_noise(20, 9)).all()


@pytest.mark.plain
@pytest.mark.parametrize(
    ("stages", "channels"),
    [("blur sigma=2", 3), ("blur sigma=20", 1), ("median", 3), ("dilate radius=4", 3)],
)
def test_gpu_forms_across_their_tiles(kit, stages, channels):
    for width, height in [(531, 37), (1040, 70)]:
        image = any_noise(width, height, channels)
        expected = run_one(kit, stages, image)
        assert (run_one(kit, stages, image, "--device", "as-gpu") == expected).all()


def test_a_blur_wider_than_a_tile(kit):
    image = any_noise(700, 90, 1)
    assert_close(run_one(kit, "blur sigma=20", image), blur(image, 20))


def test_a_median_of_more_cells_than_a_byte_can_count(kit):
    image = any_noise(70, 40, 1)
    assert (run_one(kit, "median radius=9", image) == rank(image, np.median, 9)).all()


@pytest.mark.parametrize(
    "stages", ["blur sigma=2", "median", "edges scale=0.3", "resize scale=0.37"]
)
def test_a_row_too_long_for_the_device_goes_in_pieces(kit, stages):
    image = any_noise(3001, 21)
    assert (
        run_one(kit, stages, image, "--device", "as-small") == run_one(kit, stages, image)
    ).all()


def test_floats_are_ranked_across_signs_and_sizes(kit):
    random = np.random.default_rng(2)
    image = random.standard_normal((20, 30, 2)) * 10.0 ** random.integers(-30, 30, (20, 30, 2))
    image = image.astype(np.float32)
    assert (run_one(kit, "erode", image) == rank(image, np.min)).all()


def test_an_infinite_float_spoils_only_its_neighbours_on_any_device(kit):
    image = any_noise(300, 40, 1, np.float32)
    image[20, 150], image[5, 5] = np.inf, np.nan
    result = run_one(kit, "blur sigma=4", image)
    assert np.isfinite(result).all() and result[:, :133].max() < 1 and result[:, 167:].max() < 1
    kit("run", "-e", "blur sigma=4", "in", "-o", "other", "--device", "as-gpu")
    assert files("other") == files("out")


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("weights='1 2 3 4'", "has 4 weights"),
        ("weights='1 2 3'", "give a width"),
        ("weights='1 2 3 4 5 6 7 8 9 10' width=3", "has 10 weights"),
        ("weights=''", "has 0 weights"),
        ("weights='1/9 1 1' width=3", '"1/9" is none'),
        ("weights=1 divisor=0", "cannot divide by 0"),
    ],
)
def test_convolve_refuses(weir, keys, complaint):
    assert complaint in weir("check", "-e", f"convolve {keys}", status=2).stderr
