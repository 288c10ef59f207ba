"""blend and overlay, against the W3C's formulas in float64."""

from pathlib import Path

import numpy as np
import pytest
from harness import files, pipeline
from operators import (
    RGB8,
    Case,
    any_noise,
    assert_close,
    load_pix,
    save_pix,
    suite,
    under_oclgrind,
    white,
)
from pictures import jpeg_bytes, load, noise, save, save_set
from PIL import Image

RGBA8 = (4, np.uint8)
MODES = {
    "normal": lambda a, b: b,
    "multiply": lambda a, b: a * b,
    "screen": lambda a, b: 1 - (1 - a) * (1 - b),
    "overlay": lambda a, b: np.where(a <= 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b)),
    "add": lambda a, b: np.minimum(a + b, 1),
    "subtract": lambda a, b: np.maximum(a - b, 0),
    "difference": lambda a, b: abs(a - b),
    "darken": np.minimum,
    "lighten": np.maximum,
}
MARKS = {"mark.png": any_noise(13, 7, 4), "gray.png": any_noise(21, 5, 1, np.uint16)}


def unit(image):
    """Colour and alpha, from 0 to 1."""
    colors = 1 if image.shape[2] < 3 else 3
    scaled = image.astype(np.float64) / white(image)
    return scaled[..., :colors], scaled[..., colors:] if image.shape[2] > colors else 1.0


def composite(below, above, mode="normal", opacity=1.0):
    """From 0 to 1."""
    (back, back_alpha), (front, front_alpha) = unit(below), unit(above)
    front_alpha = front_alpha * opacity
    front = (1 - back_alpha) * front + back_alpha * MODES[mode](back, front)
    alpha = front_alpha + back_alpha * (1 - front_alpha)
    color = front_alpha * front + (1 - front_alpha) * back_alpha * back
    color = np.where(alpha > 0, color / np.maximum(alpha, 1e-30), back)
    return np.dstack([color, alpha]) if below.shape[2] % 2 == 0 else color


def scaled(mark, width):
    """By Pillow, a channel at a time."""
    size = width, max(int(width * mark.shape[0] / mark.shape[1] + 0.5), 1)
    color, alpha = unit(mark)
    planes = np.dstack([color * alpha, alpha]).astype(np.float32).transpose(2, 0, 1)
    result = np.dstack([Image.fromarray(plane).resize(size, Image.BICUBIC) for plane in planes])
    result[..., :-1] /= np.maximum(result[..., -1:], 1e-9)
    return result.clip(0, 1)


def overlaid(corner, name="mark.png", scale=None, gap=None, **keys):
    """`corner` gives the mark's left and top from the spare width and height."""

    def reference(image):
        height, width, _ = image.shape
        mark = scaled(MARKS[name], max(int(scale * width + 0.5), 1)) if scale else MARKS[name]
        color, alpha = unit(mark)
        tall, wide, _ = mark.shape
        left, top = corner(width - wide, height - tall)
        v, u = np.mgrid[-top : height - top, -left : width - left]
        if gap is not None:
            v, u = v % (tall + gap), u % (wide + gap)
        layer = np.dstack([color, alpha * np.ones((tall, wide, 1))])
        layer = layer[v.clip(0, tall - 1), u.clip(0, wide - 1)]
        layer[(u < 0) | (u >= wide) | (v < 0) | (v >= tall), -1] = 0
        return composite(image, layer, **keys) * white(image)

    return reference


def save_marks():
    for name, mark in MARKS.items():
        save(name, mark)


def overlay(keys, reference, **options):
    return Case(f"overlay {keys}", reference, files=save_marks, **options)


TestOverlay = suite(
    [
        overlay(
            "file=mark.png margin=2 opacity=0.8",
            overlaid(lambda w, h: (w - 2, h - 2), opacity=0.8),
        ),
        overlay(
            "file=gray.png tile=yes margin=3 x=-9 mode=multiply",
            overlaid(lambda w, h: (-6, 3), "gray.png", gap=3, mode="multiply"),
            formats=[RGB8],
        ),
        overlay(
            "file=mark.png scale=0.3 gravity=east x=1 y=2",
            overlaid(lambda w, h: (w - 1, int(h / 2) + 2), scale=0.3),
            formats=[RGB8],
            slack=1e-4,
        ),
    ]
)


def test_a_mark_is_found_beside_the_pipeline_and_sent_once(kit):
    mark = load(save("job/mark.jpg", jpeg_bytes(200, 100)) and "job/mark.jpg")
    save_set(sizes=[(9, 9)] * 6)
    pipeline("[read] / [overlay] / file = mark.jpg / [write]", "job/p.ini")
    stats = kit.stats("job/p.ini", "in", "-o", "out", "--device", "as-gpu", "--batch", 1)
    assert mark.nbytes < stats["bytes_to_device"] < 2 * mark.nbytes
    assert np.array_equal(load("out/005.png"), mark[-9:, -9:])


def test_marks_beyond_those_that_are_kept_are_the_same(kit):
    save("mark.png", any_noise(4, 4, 4))
    save_set(sizes=[(560, 2), (561, 2)])
    stages = "overlay file=mark.png scale=4"
    kit("run", "-e", stages, "in", "-o", "both", "--jobs", 1)
    kit("run", "-e", stages, "in/001.png", "-o", "alone")
    assert files("both")["001.png"] == files("alone")["001.png"] != files("in")["001.png"]


def test_a_mark_too_large_for_the_device_fails_that_image_alone(kit):
    save_marks()
    save_set(sizes=[(20, 2), (2000, 1)])
    stages = "overlay file=mark.png scale=0.3"
    log = kit("run", "-e", stages, "in", "-o", "out", "--device", "as-small", status=1).stderr
    assert "001.png: a mark of 600x323 is too large" in log and list(files("out")) == ["000.png"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "empty"), (b"hello", "not an"), (jpeg_bytes()[:900], "ends")],
    ids=["missing", "empty", "text", "cut"],
)
def test_check_finds_a_bad_mark(weir, content, cause):
    if content is not None:
        Path("mark.jpg").write_bytes(content)
    log = weir("check", pipeline("[read] / [overlay] / file = mark.jpg / [write]"), status=2).stderr
    assert log.startswith("p.ini:3: [overlay] cannot read mark.jpg: ") and cause in log


def two_folders(keys, pairs):
    """Saves pairs of images, and returns a pipeline that blends them."""
    for number, (below, above) in enumerate(pairs):
        save_pix(f"a/{number}.pix", below)
        save_pix(f"b/{number}.pix", above)
    return pipeline(
        "[a] / op = read / path = a / [b] / op = read / path = b / "
        f"[blend] / from = a, b / {keys} / [write]"
    )


@pytest.mark.plain
@pytest.mark.parametrize("mode", MODES)
def test_each_mode_follows_the_specification(kit, mode):
    pair = any_noise(137, 3, *RGBA8), any_noise(137, 3, *RGBA8, seed=1)
    under_oclgrind(
        kit,
        "run",
        "--device",
        "as-cpu",
        two_folders(f"mode = {mode} / opacity = 0.9", [pair]),
        "-o",
        "out",
    )
    assert_close(load_pix("out/0.pix"), composite(*pair, mode, 0.9) * 255)


@pytest.mark.plain
def test_branches_may_differ_in_format(kit):
    formats = [
        (RGB8, RGB8, np.uint8),
        ((1, np.uint8), (4, np.uint16), np.uint16),
        ((2, np.uint16), (1, np.float32), np.float32),
    ]
    pairs = [
        (any_noise(*size, *first), any_noise(*size, *second, seed=1))
        for size in [(1, 1), (1, 30), (61, 19)]
        for first, second, _ in formats
    ]
    path = two_folders("mode = over / opacity = 0.5", pairs)
    kit("run", path, "-o", "out")
    for number, pair in enumerate(pairs):
        result = load_pix(f"out/{number}.pix")
        assert result.dtype == formats[number % 3][2]
        assert_close(result, composite(*pair, opacity=0.5) * white(result))
    assert np.array_equal(load_pix("out/6.pix"), np.rint(np.mean(pairs[6], axis=0)))
    kit("run", path, "-o", "as-small", "--device", "as-small")
    for device in ("as-cpu", "as-gpu"):
        under_oclgrind(kit, "run", path, "-o", device, "--device", device)
    assert files("out") == files("as-small") == files("as-cpu") == files("as-gpu")


def test_different_sizes_fail_that_item(kit):
    path = two_folders("opacity = 0.5", [(noise(5, 4), noise(4, 5)), (noise(3, 3), noise(3, 3))])
    log = kit("run", path, "-o", "out", status=1).stderr
    assert "a/0.pix: [blend] needs two images of one size, not 5x4 and 4x5" in log
    assert list(files("out")) == ["1.pix"]


def test_colour_over_gray_keeps_the_colours_profile(weir, shared_data):
    text = "[read] / [grayscale] / [blend] / from = grayscale, read / opacity = 0.5 / [write]"
    photo = shared_data / "jpeg-kinds/pizza-rgb8-displayp3.jpg"
    weir("run", pipeline(text), photo, "-o", "a.jpg")
    assert Image.open("a.jpg").info["icc_profile"] == Image.open(photo).info["icc_profile"]
