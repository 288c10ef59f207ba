"""The colour operators that need no file, against references in float64."""

from functools import partial

import numpy as np
import pytest
from harness import files
from operators import Case, any_noise, load_pix, save_pix, suite, white
from pictures import load, noise, save, split_alpha
from PIL import Image, ImageEnhance

LUMA = np.array([0.299, 0.587, 0.114])
MIX = [[0.9, 0.3, -0.2, 0.05], [0.1, 0.7, 0.1, 0], [-0.5, 0.2, 1.1, -0.1]]


def luma(color):
    return (color @ LUMA)[..., None] if color.shape[2] == 3 else color


def adjust(image, brightness=1, contrast=1, saturation=1, gamma=1):
    color, alpha = split_alpha(image)
    color = 0.5 + contrast * (brightness * (color / white(image)) ** (1 / gamma) - 0.5)
    color = luma(color) + saturation * (color - luma(color))
    return np.dstack([color * white(image), alpha])


def matrix(image):
    color, alpha = split_alpha(image)
    rows = np.array(MIX)
    color = np.broadcast_to(color, (*image.shape[:2], 3))
    return np.dstack([color @ rows[:, :3].T + rows[:, 3] * white(image), alpha])


def threshold(image):
    color, alpha = split_alpha(image)
    above = luma(color) / white(image) - 0.3
    return np.dstack([np.where(np.abs(above) < 2e-7, np.nan, above > 0) * white(image), alpha])


def to_deep_gray_and_alpha(image):
    color, alpha = split_alpha(image)
    alpha = alpha if alpha.size else np.full(image.shape[:2], white(image))
    return np.dstack([luma(color), alpha]) * 65535 / white(image)


def flatten(image):
    color, alpha = split_alpha(image)
    if not alpha.size:
        return color
    cover = alpha / white(image)
    return color * cover + np.array([0x20, 0x80, 0xFF]) / 255 * white(image) * (1 - cover)


def equalize(image):
    color, alpha = split_alpha(image)
    top = 255 if image.dtype == np.uint8 else 65535
    whole = np.rint(color.astype(np.float32) * np.float32(top / white(image))).astype(np.int64)
    levels = (whole @ [9798, 19235, 3735] + 16384) >> 15 if color.shape[2] == 3 else whole[..., 0]
    counted = np.sort(levels[alpha[..., 0] > 0] if alpha.size else levels, axis=None)
    lighter = counted[counted > counted[:1]]
    if not lighter.size:
        return image.astype(np.float64)
    wanted = np.rint(np.searchsorted(lighter, levels, "right") * top / lighter.size)
    return np.dstack([color + (wanted - levels)[..., None] * white(image) / top, alpha])


TestColor = suite(
    [
        Case(
            "adjust brightness=1.1 contrast=0.8 saturation=1.3 gamma=0.7",
            partial(adjust, brightness=1.1, contrast=0.8, saturation=1.3, gamma=0.7),
        ),
        Case("matrix values=" + ",".join(str(value) for row in MIX for value in row), matrix),
        Case("threshold level=0.3", threshold),
        Case("convert channels=gray-alpha sample=16", to_deep_gray_and_alpha),
        Case("flatten background=#2080ff", flatten),
        Case("equalize", equalize),
    ]
)


def apply(kit, stages, image, *options):
    save_pix("a.pix", image)
    kit("run", "-e", stages, "a.pix", "-o", "out", *options)
    return load_pix("out/a.pix")


def test_defaults_change_no_bit(kit):
    image = any_noise(40, 30, 3, np.float32) * 3 - 1
    stages = "adjust ! convert ! flatten ! matrix values='1 0 0 / 0 1 0 / 0 0 1'"
    assert apply(kit, stages, image).tobytes() == image.tobytes()


def test_the_factors_are_pillows(kit):
    image = noise(60, 50)
    theirs = ImageEnhance.Brightness(Image.fromarray(image)).enhance(0.8)
    theirs = np.asarray(ImageEnhance.Color(theirs).enhance(0.5))
    ours = apply(kit, "adjust brightness=0.8 saturation=0.5", image)
    assert np.abs(ours.astype(int) - theirs).max() <= 2  # Pillow truncates, twice


def test_a_gray_at_the_level_is_black(kit):
    ramp = np.arange(256, dtype=np.uint8).reshape(1, 256, 1).repeat(3, axis=2)
    assert (apply(kit, "threshold level=0.2", ramp) == (ramp[..., :1] > 51) * 255).all()


@pytest.mark.parametrize(
    ("stages", "dtype", "expected"),
    [
        ("convert sample=u8", np.uint16, lambda levels: (levels + 128) // 257),
        ("convert sample=ushort", np.uint8, lambda levels: levels * 257),
        ("convert sample=float ! convert sample=u16", np.uint16, lambda levels: levels),
        ("convert sample=f32 ! convert sample=8", np.uint8, lambda levels: levels),
    ],
)
def test_every_level_converts_exactly(kit, stages, dtype, expected):
    levels = np.arange(np.iinfo(dtype).max + 1).reshape(-1, 16, 4)
    assert (apply(kit, stages, levels.astype(dtype)) == expected(levels)).all()


def test_dropping_alpha_bares_the_colours(kit):
    image = any_noise(30, 20, 4)
    assert (apply(kit, "convert channels=3", image) == image[..., :3]).all()


@pytest.mark.parametrize("background", ["#2080ff", "white"])
def test_flatten_agrees_with_write(weir, background):
    every_pair = np.dstack(np.meshgrid(*[np.arange(256, dtype=np.uint8)] * 2))
    save("in/gray.png", every_pair)
    write = f"write format=jpeg quality=100 background={background}"
    weir("run", "-e", write, "in", "-o", "direct")
    weir("run", "-e", f"flatten background={background} ! {write}", "in", "-o", "flat")
    assert files("flat") == files("direct")
    assert load("flat/gray.jpg").shape[2] == (1 if background == "white" else 3)


def test_equalize_spreads_a_narrow_range_by_what_can_be_seen(kit):
    image = np.array([[[100, 255], [101, 9], [102, 255], [103, 255], [0, 0], [250, 0]]], np.uint8)
    result = apply(kit, "equalize", image)
    assert result[0, :, 0].tolist() == [0, 85, 170, 255, 0, 255]
    assert (result[..., 1] == image[..., 1]).all()


@pytest.mark.parametrize("device", ["as-cpu", "as-gpu", "as-small"])
def test_equalize_counts_across_tiles_and_strips(kit, device):
    image = noise(2100, 70) // 4 + np.arange(70, dtype=np.uint8).reshape(70, 1, 1)
    result = apply(kit, "equalize", image, "--device", device)
    assert (result == equalize(image).clip(0, 255)).all()


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ("matrix values=1,2,3", "values must be 9 numbers, or 12 with offsets, not 3"),
        ("flatten background=transparent", "background must be opaque"),
        ("convert sample=u61", 'did you mean "u16"?'),
        ("adjust gamma=0", "gamma must be from 0.1 to 10"),
    ],
)
def test_wrong_keys_are_named(weir, stages, message):
    save("a.png", noise(2, 2))
    assert message in weir("run", "-e", stages, "a.png", "-o", "out", status=2).stderr
