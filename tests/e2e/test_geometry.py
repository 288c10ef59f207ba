"""crop, pad, flip and rotate, against NumPy and Pillow."""

import math

import numpy as np
import pytest
from harness import files, pipeline
from operators import RGB8, Case, any_noise, assert_close, load_pix, save_pix, suite, white
from pictures import load, noise, save, save_set
from PIL import Image

WHITE = (255, 255, 255, 255)


def on_background(image, color):
    """The image in float64 with the channels that the colour needs, and the colour in those."""
    colors = image[..., : 1 if image.shape[2] < 3 else 3].astype(np.float64)
    alpha = image[..., colors.shape[2] :]
    if len(set(color[:3])) > 1:
        colors = colors * np.ones(3)
    if color[3] < 255 and not alpha.size:
        alpha = np.full((*image.shape[:2], 1), white(image))
    levels = [*color[: colors.shape[2]], *color[3:][: alpha.shape[2]]]
    return np.dstack([colors, alpha]), np.array(levels) * white(image) / 255


def padded(left, right, top, bottom, color=WHITE, mode=None):
    def reference(image):
        if mode:
            return np.pad(image, ((top, bottom), (left, right), (0, 0)), mode).astype(np.float64)
        image, levels = on_background(image, color)
        height, width, _ = image.shape
        canvas = np.tile(levels, (top + height + bottom, left + width + right, 1))
        canvas[top : top + height, left : left + width] = image
        return canvas

    return reference


def cubic(x):
    return np.where(x < 1, 1.5 * x**3 - 2.5 * x**2 + 1, -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2)


def rotated(angle, taps=2, color=WHITE, expand=True):
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    weigh = {1: np.ones_like, 2: lambda x: 1 - x, 4: cubic}[taps]

    def reference(original):
        height, width, _ = original.shape
        image = padded(1, 1, 1, 1, color)(original)
        premultiplied = image.shape[2] % 2 == 0 and taps > 1
        if premultiplied:
            image[..., :-1] *= image[..., -1:]
        wide = math.ceil(width * abs(cosine) + height * abs(sine) - 1 / 1024) if expand else width
        tall = math.ceil(height * abs(cosine) + width * abs(sine) - 1 / 1024) if expand else height
        y, x = np.ogrid[:tall, :wide]
        y, x = y - (tall - 1) / 2, x - (wide - 1) / 2
        u, v = x * cosine + y * sine + (width - 1) / 2, y * cosine - x * sine + (height - 1) / 2
        left, top = (np.floor(at + 1 - taps / 2).astype(int) for at in (u, v))
        result = 0
        for row, column in ((top + j, left + i) for j, i in np.ndindex(taps, taps)):
            weight = weigh(abs(u - column)) * weigh(abs(v - row))
            tap = image[row.clip(-1, height) + 1, column.clip(-1, width) + 1]
            result = result + weight[..., None] * tap
        if premultiplied:
            faint = result[..., -1:] < 0.1 * white(original)
            result[..., :-1] /= np.where(faint, np.nan, result[..., -1:])
            result[..., -1] = result[..., -1].clip(0, white(original))
        if taps == 1:  # either neighbour will do for a tie
            result[(abs(u % 1 - 0.5) < 1e-6) | (abs(v % 1 - 0.5) < 1e-6)] = np.nan
        return result

    return reference


def exact(function):
    return lambda image: function(image).astype(np.float64)


TestGeometry = suite(
    [
        Case("crop width=701 height=9 gravity=southeast", exact(lambda image: image[-9:, -701:])),
        Case("pad all=3 left=21 top=0 background=#ff000080", padded(21, 3, 0, 3, (255, 0, 0, 128))),
        Case("pad all=5", padded(5, 5, 5, 5), [RGB8]),
        Case("pad all=11 fill=mirror", padded(11, 11, 11, 11, mode="symmetric"), [RGB8]),
        Case("flip", exact(np.fliplr)),
        Case("rotate angle=180", exact(lambda image: np.rot90(image, 2)), [(3, np.uint16)]),
        Case("rotate angle=450", exact(lambda image: np.rot90(image, -1))),
        Case("rotate angle=-90", exact(np.rot90), [RGB8]),
        Case("rotate angle=17.5", rotated(17.5), slack=1e-5),
        Case(
            "rotate angle=-130 filter=bicubic background=transparent expand=no",
            rotated(-130, 4, (0, 0, 0, 0), expand=False),
            [RGB8],
            slack=1e-5,
        ),
        Case(
            "rotate angle=100 filter=nearest background=#0080ff",
            rotated(100, 1, (0, 128, 255, 255)),
            [(1, np.uint8)],
        ),
    ]
)


@pytest.mark.parametrize(
    ("keys", "left", "top", "width", "height"),
    [
        ("x=3 y=4 width=10 height=5", 3, 4, 10, 5),
        ("width=11", 14, 0, 11, 30),
        ("width=10 height=10 y=2", 0, 2, 10, 10),
        ("x=7", 7, 0, 33, 30),
        ("x=-5 y=25 width=10 height=10", 0, 25, 5, 5),
        ("width=99 height=99", 0, 0, 40, 30),
        ("width=10 height=10 gravity=southeast x=2 y=3", 28, 17, 10, 10),
        ("width=10 height=10 gravity=north x=2 y=3", 17, 3, 10, 10),
    ],
)
def test_where_a_crop_lies(weir, keys, left, top, width, height):
    image = save("a.png", noise(40, 30))
    weir("run", "-e", f"crop {keys}", "a.png", "-o", "b.png")
    assert np.array_equal(load("b.png"), image[top : top + height, left : left + width])


@pytest.mark.parametrize(
    ("keys", "sides"),
    [
        ("width=45 height=20", (2, 3, 0, 0)),
        ("width=50 height=50 gravity=southwest", (0, 10, 20, 0)),
        ("all=2 width=50 gravity=east", (8, 2, 2, 2)),
    ],
)
def test_padding_to_a_size_never_cuts(weir, keys, sides):
    image = save("a.png", noise(40, 30))
    weir("run", "-e", f"pad {keys}", "a.png", "-o", "b.png")
    assert np.array_equal(load("b.png"), padded(*sides)(image))


def test_a_vertical_flip_and_a_border_of_edges(weir):
    image = save("a.png", noise(41, 30, 1))
    weir("run", "-e", "flip direction=vertical ! pad all=11 fill=edge", "a.png", "-o", "b.png")
    assert np.array_equal(load("b.png"), padded(11, 11, 11, 11, mode="edge")(np.flipud(image)))


def test_a_crop_outside_the_image_fails_that_item(weir):
    save_set(sizes=[(20, 20), (40, 20)])
    log = weir("run", "-e", "crop x=20 width=5", "in", "-o", "out", status=1).stderr
    assert "000.png: [crop] asks for 5x20 at x=20, y=0, which is outside this image of 20x20" in log
    assert list(files("out")) == ["001.png"]


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ("crop gravity=north", "needs a width"),
        ("pad background=red", "needs a size"),
        ("pad all=1 fill=edge background=red", "no use for a background"),
        ("rotate", 'needs the key "angle"'),
    ],
)
def test_keys_that_make_no_sense_are_refused(weir, stage, message):
    assert message in weir("check", "-e", stage, status=2).stderr


def test_a_rotation_agrees_with_pillow_away_from_the_edges(weir):
    image = save("a.png", noise(90, 70))
    weir("run", "-e", "rotate angle=25 expand=no", "a.png", "-o", "b.png")
    expected = np.asarray(Image.fromarray(image).rotate(-25, Image.BILINEAR))
    assert abs(load("b.png").astype(int) - expected)[20:50, 25:65].max() <= 1


def test_a_quarter_turn_that_keeps_its_size_is_exact(weir):
    image = save("a.png", noise(13, 8))
    weir("run", "-e", "rotate angle=90 expand=no", "a.png", "-o", "b.png")
    assert np.array_equal(load("b.png"), padded(3, 2, 0, 0)(np.rot90(image, -1)[3:11]))


def test_positions_stay_precise_along_a_very_long_side(kit):
    image = save_pix("a.pix", any_noise(30000, 4))
    kit("run", "-e", "rotate angle=0.01", "a.pix", "-o", "b.pix")
    assert_close(load_pix("b.pix"), rotated(0.01)(image), slack=1e-5)


@pytest.mark.parametrize(
    "stage",
    ["flip", "pad all=11 fill=mirror", "rotate angle=450", "crop x=5", "box"],
)
def test_rows_too_long_for_the_device_go_in_tiles_and_gpu_tiles_meet(kit, stage):
    save_set(sizes=[(6001, 5), (131, 70)])
    for device in ("as-cpu", "as-small", "as-gpu"):
        kit("run", "-e", stage, "in", "-o", device, "--device", device)
    assert files("as-small") == files("as-gpu") == files("as-cpu")


def test_a_slanting_rotation_goes_in_squarish_tiles(kit):
    image = save("a.png", noise(300, 200))
    arguments = ["-e", "rotate angle=40", "a.png", "-o"]
    kit("run", *arguments, "whole")
    launches = kit.stats(*arguments, "tiles", "--device", "as-small")["kernel_launches"]
    assert files("tiles") == files("whole")
    assert launches < 12 * image.nbytes / 8192


@pytest.mark.parametrize("device", ["as-cpu", "as-gpu"])
def test_a_diamond_joins_in_order_and_loses_only_what_fails_on_a_branch(kit, device):
    images = save_set(sizes=[(5, 9) if n in (2, 7) else (20 + n, 9) for n in range(12)])
    pipeline(
        "[read] / [crop] / x = 5 / [pad] / left = 5 / [flip] / from = read / "
        "[blend] / from = pad, flip / opacity = 0.5 / [write] / [dump_fields] / from = blend"
    )
    lines = kit.lines("p.ini", "in", "-o", "out", "--device", device, "--batch", 3, status=1)
    kept = [name for name, image in images.items() if image.shape[1] > 5]
    assert [line["key"] for line in lines if "key" in line] == kept == list(files("out"))
    for name in kept:
        mixed = (padded(5, 0, 0, 0)(images[name][:, 5:]) + np.fliplr(images[name])) / 2
        assert np.array_equal(load(f"out/{name}"), np.rint(mixed))


def test_branches_share_one_upload_and_launch_no_copy(kit):
    image = save("a.png", noise(300, 200))
    pipeline(
        "[read] / [flip] / [negative] / from = read / "
        "[blend] / from = flip, negative / opacity = 0.5 / [write]"
    )
    stats = kit.stats("p.ini", "a.png", "-o", "b.png", "--device", "as-gpu")
    assert stats["kernel_launches"] == 3 and stats["bytes_from_device"] == image.nbytes
    assert image.nbytes <= stats["bytes_to_device"] < 1.1 * image.nbytes
    assert np.array_equal(load("b.png"), np.rint((255.0 - image + np.fliplr(image)) / 2))
