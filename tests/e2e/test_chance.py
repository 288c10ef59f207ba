"""random_crop, and flip with a chance."""

import numpy as np
import pytest
from harness import files
from operators import load_pix, save_pix, under_oclgrind
from PIL import Image

WIDTH, HEIGHT = 200, 120


def save_ramps(count, width=WIDTH, height=HEIGHT):
    """Red is a pixel's column, green its row, and blue noise."""
    rows, columns = np.mgrid[:height, :width]
    blue = np.random.default_rng(1).integers(0, 256, (height, width))
    image = np.dstack([columns, rows, blue]).astype(np.uint8)
    for number in range(count):
        save_pix(f"in/{number}.pix", image)
    return image


def results(kit, stages, *options, inputs=("in",)):
    kit("run", "-e", stages, *inputs, "-o", "out", *options)
    return {name: load_pix(f"out/{name}") for name in files("out")}


def shown(result):
    """Left, top, width and height, from the slopes of the ramps away from the edges."""
    found = []
    for ramp in (result[..., 0].mean(axis=0), result[..., 1].mean(axis=1)):
        step, start = np.polyfit(np.arange(len(ramp))[8:-8] + 0.5, ramp[8:-8] + 0.5, 1)
        found.append((round(start), round(step * len(ramp))))
    (left, width), (top, height) = found
    return left, top, width, height


def test_a_plain_crop_is_exact_and_reaches_every_place(kit):
    image = save_ramps(150, 13, 9)
    places = set()
    for result in results(kit, "random_crop width=11 height=6").values():
        left, top = result[0, 0, :2]
        assert np.array_equal(result, image[top : top + 6, left : left + 11])
        places.add((left, top))
    assert len(places) == 3 * 4


def test_a_small_picture_is_enlarged_to_cover_the_crop(kit):
    save_ramps(1)
    (result,) = results(kit, "random_crop width=360").values()
    assert result.shape == (360, 360, 3) and shown(result)[1:] == (0, HEIGHT, HEIGHT)


def test_areas_and_aspects_are_drawn_evenly_and_resized_as_pillow_does(kit):
    image = Image.fromarray(save_ramps(200))
    areas, aspects = [], []
    for result in results(kit, "random_crop width=211 area=0.1,0.3 aspect=0.5,2").values():
        left, top, width, height = shown(result)
        box = (left, top, left + width, top + height)
        expected = np.asarray(image.resize((211, 211), Image.Resampling.BILINEAR, box))
        assert np.abs(result.astype(int) - expected).max() <= 1
        areas.append(width * height / WIDTH / HEIGHT)
        aspects.append(np.log2(width / height))
    assert np.quantile(areas, [0, 0.5, 1]) == pytest.approx([0.1, 0.2, 0.3], abs=0.02)
    assert np.quantile(aspects, [0, 0.5, 1]) == pytest.approx([-1, 0, 1], abs=0.2)


def test_a_part_that_never_fits_becomes_the_largest_of_its_aspect(kit):
    save_ramps(1)
    (result,) = results(kit, "random_crop width=211 area=1 aspect=0.5").values()
    assert shown(result)[1:] == (0, HEIGHT // 2, HEIGHT)


def test_a_reduced_decode_shows_the_same_part(kit):
    rows, columns = np.mgrid[:1600, :2000]
    ramps = np.dstack([columns // 8, rows // 8, rows * 0]).astype(np.uint8)
    Image.fromarray(ramps).save("big.jpg", quality=95)
    crops = []
    for shrink in ("auto", "off"):
        stages = f"read shrink={shrink} ! random_crop width=40 area=0.2,0.4 ! write format=pix"
        crops += results(kit, stages, inputs=["big.jpg"]).values()
    assert 0 < np.abs(crops[0].astype(int) - crops[1]).max() <= 3


@pytest.mark.parametrize("form", ["as-cpu", "as-gpu"])
def test_some_are_flipped(kit, form):
    image = save_ramps(200, 45, 5)
    found = results(kit, "flip direction=both chance=0.25", "--device", form).values()
    flipped = [np.array_equal(result, image[::-1, ::-1]) for result in found]
    assert flipped == [not np.array_equal(result, image) for result in found]
    assert 30 < sum(flipped) < 70


def test_draws_follow_seed_epoch_and_key_and_nothing_else(kit):
    save_ramps(12)

    def drawn(keys, *options, **inputs):
        stages = f"random_crop width=90 area=0.1,1 {keys} ! flip direction=both chance=0.5 {keys}"
        return {n: one.tobytes() for n, one in results(kit, stages, *options, **inputs).items()}

    usual = drawn("")
    assert len(set(usual.values())) == 12
    for keys in ("seed=1", "epoch=1"):
        assert not drawn(keys).items() & usual.items()
    assert drawn("", "--device", "as-small", "--jobs", 1) == usual
    assert drawn("", "--batch", 2, inputs=["in/7.pix", "in/3.pix"]) == usual


@pytest.mark.plain
def test_oclgrind_finds_nothing_and_agrees(kit):
    save_ramps(6, 23, 9)
    stages = "random_crop width=21 height=5 area=0.2,1 ! flip chance=0.5"
    for form in ("as-cpu", "as-gpu"):
        under_oclgrind(kit, "run", "-e", stages, "in", "-o", form, "--device", form)
    assert files("as-cpu") == files("as-gpu")


@pytest.mark.parametrize(
    "keys, message",
    [
        ("area=0.5,0.1", "the smaller first"),
        ("area=0.1,0.2,0.3", "one number for area"),
        ("aspect=1", "needs an area"),
    ],
)
def test_mistakes(weir, keys, message):
    assert message in weir("check", "-e", f"random_crop width=8 {keys}", status=2).stderr
