"""Resize, against dense matrices in float64 and against Pillow."""

from functools import partial

import numpy as np
import pytest
from harness import files, pipeline
from operators import RGB8, Case, any_noise, load_pix, save_pix, suite, white
from pictures import encoded, load, photo, save, split_alpha
from PIL import Image, ImageOps

PILLOW_FILTERS = {
    "lanczos3": Image.Resampling.LANCZOS,
    "bicubic": Image.Resampling.BICUBIC,
    "bilinear": Image.Resampling.BILINEAR,
    "box": Image.Resampling.BOX,
    "nearest": Image.Resampling.NEAREST,
}


def lanczos_matrix(inputs, outputs):
    step = inputs / outputs
    distance = (np.arange(inputs) + 0.5 - (np.arange(outputs)[:, None] + 0.5) * step) / max(step, 1)
    weights = np.sinc(distance) * np.sinc(distance / 3) * (abs(distance) < 3)
    return weights / weights.sum(axis=1, keepdims=True)


def stretch(image, width, height):
    """On premultiplied alpha. NaN is the colour of what has little alpha."""
    top = white(image)
    color, alpha = split_alpha(image)
    weight = alpha / top if alpha.size else np.ones((*image.shape[:2], 1))
    across = lanczos_matrix(image.shape[1], width)
    sums, weight = across @ (color * weight), across @ weight
    if image.dtype.kind != "f":
        color = (sums / np.where(weight > 0, weight, 1)).clip(0, top)
        weight = weight.clip(0, 1)
        sums = color * weight
    down = lanczos_matrix(image.shape[0], height)
    sums, weight = (np.tensordot(down, values, 1) for values in (sums, weight))
    color = sums / np.where(weight > 0.1, weight, np.nan)
    return np.dstack([color, weight * top]) if alpha.size else color


def scale(image, factor):
    return stretch(image, *(max(int(side * factor + 0.5), 1) for side in image.shape[1::-1]))


TestResize = suite(
    [
        Case("resize scale=0.37", partial(scale, factor=0.37), slack=5e-6),
        Case("resize scale=1.7", partial(scale, factor=1.7), [RGB8]),
        Case(
            "resize width=3 height=2 fit=stretch",
            partial(stretch, width=3, height=2),
            [RGB8],
            strips=False,
        ),
    ]
)


def resized(kit, keys, image, *options):
    save_pix("in/a.pix", image)
    kit("run", "-e", f"resize {keys}", "in", "-o", "out", *options)
    return load_pix("out/a.pix").astype(int)


@pytest.mark.parametrize("name", PILLOW_FILTERS)
def test_within_two_levels_of_pillow(kit, name):
    random = np.random.default_rng(3)
    sizes = [(1, 1), (1, 77), (90, 1), (60, 45), *random.integers(2, 400, (12, 2)).tolist()]
    for index, size in enumerate(sizes):
        image = any_noise(*size)
        save(f"in/{index}.png", image // 128 * 255 if index % 2 else image)
    for size in [(90, 30), (1, 1), (211, 303)]:
        keys = f"width={size[0]} height={size[1]} fit=stretch filter={name}"
        kit("run", "-e", f"resize {keys}", "in", "-o", "out")
        for file in files("in"):
            expected = np.asarray(Image.open(f"in/{file}").resize(size, PILLOW_FILTERS[name]))
            assert np.abs(load(f"out/{file}").astype(int) - expected).max() <= 2, (file, size)


@pytest.mark.parametrize(
    ("keys", "size"),
    [
        ("width=100", (100, 67)),
        ("height=50", (75, 50)),
        ("width=100 height=20", (30, 20)),
        ("width=600", (300, 200)),
        ("width=600 enlarge=yes", (600, 400)),
        ("width=1", (1, 1)),
        ("scale=0.001", (1, 1)),
        ("scale=2 enlarge=no", (300, 200)),
        ("width=400 height=400 fit=cover", (400, 400)),
        ("width=100 height=400 fit=cover enlarge=no", (100, 200)),
        ("width=500 fit=stretch", (500, 200)),
    ],
)
def test_sizes(kit, keys, size):
    image = any_noise(300, 200)
    result = resized(kit, keys, image)
    assert result.shape[1::-1] == size
    assert size != (300, 200) or (result == image).all()


@pytest.mark.parametrize(("gravity", "centering"), [("center", 0.5), ("northwest", 0), ("east", 1)])
def test_cover_is_pillows_fit(kit, gravity, centering):
    image = any_noise(301, 200)
    expected = ImageOps.fit(Image.fromarray(image), (70, 90), Image.LANCZOS, 0, (centering, 0.5))
    result = resized(kit, f"width=70 height=90 fit=cover gravity={gravity}", image)
    assert np.abs(result - expected).max() <= 2


@pytest.mark.parametrize("factor", [0.3, 2.5])
def test_transparency_leaves_no_fringe(kit, factor):
    image = np.full((60, 60, 4), (0, 255, 0, 0), np.uint8)
    image[13:41, 17:44] = (200, 30, 120, 255)
    result = resized(kit, f"scale={factor}", image)
    visible = result[result[..., 3] > 0]
    assert (visible[:, :3] == (200, 30, 120)).all() and (visible[:, 3] < 255).any()


@pytest.mark.plain
@pytest.mark.parametrize("factor", [0.02, 0.37, 1.7])
def test_the_gpu_form_across_its_tiles(kit, factor):
    image, keys = any_noise(701, 303), f"scale={factor}"
    assert (resized(kit, keys, image, "--device", "as-gpu") == resized(kit, keys, image)).all()


@pytest.mark.parametrize(("width", "reduction"), [(401, 1), (400, 2), (150, 4), (90, 8)])
def test_a_reduced_decode_leaves_twice_what_is_needed(weir, width, reduction):
    photo(1603, 1205).save("a.jpg", quality=95)
    stages = f"resize width={width} ! write format=png"
    weir("run", "-e", stages, "a.jpg", "-o", "quick.png")
    weir("run", "-e", stages, "a.jpg", "-o", "full.png", "--set", "read.shrink=off")
    quick, full = load("quick.png").astype(int), load("full.png")
    file = Image.open("a.jpg")
    assert np.abs(file.resize(full.shape[1::-1], Image.LANCZOS) - full.astype(int)).max() <= 2

    file = Image.open("a.jpg")
    file.draft("RGB", (1603 // reduction, 1205 // reduction))
    box = (0, 0, 1603 / reduction, 1205 / reduction)
    assert np.abs(quick - file.resize(full.shape[1::-1], Image.LANCZOS, box)).max() <= 2
    assert (quick == full).all() == (reduction == 1)


def test_a_reduced_decode_does_not_shift_a_turned_photo(weir):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x112] = orientation
        save(f"in/{orientation}.jpg", encoded(photo(1001, 1601), "JPEG", exif=exif, quality=95))
    stages = "resize width=60 height=60 ! write format=png"
    weir("run", "-e", stages, "in", "-o", "quick")
    weir("run", "-e", stages, "in", "-o", "full", "--set", "read.shrink=off")
    for name in files("full"):
        assert np.abs(load(f"quick/{name}").astype(int) - load(f"full/{name}")).mean() < 1.5, name


def test_the_largest_consumer_decides_the_reduction(weir):
    photo(1600, 1200).save("a.jpg")
    text = "[read] / [a] / op=resize / width=50 / [write] / name=a / "
    text += "[b] / op=resize / from=read / width=400 / [other] / op=write / name=b"
    weir("run", pipeline(text), "a.jpg", "-o", "both")
    weir("run", "-e", "resize width=400 ! write name=b", "a.jpg", "-o", "alone")
    assert files("both")["b.jpg"] == files("alone")["b.jpg"]


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("", "needs a width or a height"),
        ("width=9 scale=2", "or else a scale"),
        ("width=9 fit=cover", "both a width and a height"),
        ("width=0", "must be from 1"),
    ],
)
def test_refuses(weir, keys, complaint):
    assert complaint in weir("check", "-e", f"resize {keys}", status=2).stderr


def test_a_result_that_is_too_large_fails_alone(weir):
    save("in/thin.png", any_noise(1, 2000))
    save("in/wide.png", any_noise(2000, 1))
    done = weir("run", "-e", "resize width=20000 enlarge=yes", "in", "-o", "out", status=1)
    assert "thin.png" in done.stderr and list(files("out")) == ["wide.png"]


@pytest.mark.plain
def test_a_result_that_no_memory_holds_fails_alone(weir):
    save("in/a.png", any_noise(1, 1))
    stages = "resize width=16000000 height=1000000 fit=stretch"
    done = weir("run", "-e", stages, "in", "-o", "out", status=1)
    assert "a.png: there is not memory enough for 16000000x1000000" in done.stderr
