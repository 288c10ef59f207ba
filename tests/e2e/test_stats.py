"""The operator stats, against NumPy."""

import os

import numpy as np
import pytest
from harness import files
from operators import EVERY_FORMAT, RGB8, Case, any_noise, save_pix, under_oclgrind, white
from pictures import noise, save

CASE = Case("stats", None)
GRAY16 = (1, np.uint16)


def luma_of(image):
    """In whole steps of the sample type, as a picture in gray would hold it."""
    steps = 1 if image.dtype == np.uint8 else 257
    levels = image.astype(np.float64) * (255 * steps / white(image))
    luma = levels[..., 0] if image.shape[2] < 3 else levels[..., :3] @ [0.299, 0.587, 0.114]
    return np.rint(luma), steps


def laplacian_variance(luma):
    around = np.pad(luma, 1, mode="reflect")
    neighbours = around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:]
    return (neighbours - 4 * luma).var()


def assert_measured(record, image, bins=16):
    """In colour, a luma half-way between two steps may go to either."""
    height, width, channels = image.shape
    levels = image.astype(np.float64) * (255 / white(image))
    colors = levels[..., : 1 if channels < 3 else 3]
    luma, steps = luma_of(image)
    exact = channels < 3

    def near(value, slack=0.0):
        return pytest.approx(value, abs=1e-4 + slack, rel=1e-9 if exact else 1e-3)

    assert (record["width"], record["height"], record["channels"]) == (width, height, channels)
    assert record["mean"] == near(luma.mean() / steps)
    assert record["deviation"] == near(luma.std() / steps)
    assert record["sharpness"] == near(laplacian_variance(luma) / steps**2)
    per_channel = [*levels.mean((0, 1)), *levels.std((0, 1)), colors.min(), colors.max()]
    found = [*record["means"], *record["deviations"], record["min"], record["max"]]
    assert found == pytest.approx(per_channel, abs=2e-4)
    level = luma.clip(0, 255 * steps).astype(int) >> (0 if steps == 1 else 8)
    expected = np.bincount((level * bins // 256).ravel(), minlength=bins)
    assert sum(record["histogram"]) == width * height
    assert np.abs(record["histogram"] - expected).sum() <= (0 if exact else 2 + luma.size / 500)


def measure(kit, *options, stages="stats"):
    return kit.lines("-e", f"{stages} ! report", "in", *options)


def test_matches_the_reference_in_either_form(kit):
    images = CASE.save([*CASE.sizes(1200, 90), (513, 33), (512, 64), (2, 2)])
    records = measure(kit)
    assert [record["path"] for record in records] == [f"in/{name}" for name in images]
    for record, image in zip(records, images.values(), strict=True):
        assert_measured(record, image)
    assert measure(kit, "--device", "as-gpu", "--batch", 3) == records
    if os.environ.get("WEIR_DEVICE"):
        assert measure(kit, "--device", kit.real_cpu) == records


def test_strips_change_nothing(kit):
    CASE.save([*CASE.sizes(31, 400), (600, 7)], [RGB8, GRAY16])
    assert measure(kit, "--device", "as-small") == measure(kit)


@pytest.mark.plain
@pytest.mark.parametrize("device", ["as-cpu", "as-gpu"])
def test_oclgrind_finds_nothing_and_agrees(kit, device):
    formats = EVERY_FORMAT if os.environ.get("WEIR_EVERY_FORMAT") else CASE.chosen_formats()
    for number, size in enumerate([(1, 1), (11, 18), (1, 66), (514, 1)]):
        for channels, dtype in formats if number < 2 else [RGB8]:
            name = f"in/{number}-{channels}-{dtype.__name__}.pix"
            save_pix(name, any_noise(*size, channels, dtype))
    arguments = ["run", "-e", "stats ensure=pixels.red.min>=0 ! report", "in"]
    expected = kit("run", "-e", "stats ! report", "in").stdout
    assert under_oclgrind(kit, *arguments, "--device", device).stdout == expected


@pytest.mark.parametrize("device", [None, "as-gpu"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_the_harshest_picture_overflows_nothing(kit, device, dtype):
    squares = np.indices((700, 1500)).sum(0) % 2 * np.iinfo(dtype).max
    save_pix("in/a.pix", squares[..., None].repeat(3 if dtype == np.uint8 else 1, 2).astype(dtype))
    kit.device = device or kit.device
    (record,) = measure(kit)
    assert (record["mean"], record["deviation"], record["sharpness"]) == (127.5, 127.5, 1020**2)
    assert record["histogram"] == [525000, *[0] * 14, 525000]


def test_float_may_lie_beyond_black_and_white(kit):
    image = (np.random.default_rng(1).integers(-900000, 600000, (70, 600, 1)) / 65535).astype("f")
    save_pix("in/a.pix", image)
    (record,) = measure(kit)
    levels = image.astype(np.float64)[..., 0] * 255
    expected = [levels.min(), levels.max(), levels.mean(), laplacian_variance(levels)]
    assert [record[name] for name in ("min", "max", "mean", "sharpness")] == pytest.approx(expected)


@pytest.mark.parametrize("device", [None, "as-gpu"])
def test_bins(kit, device):
    image = save_pix("in/a.pix", any_noise(150, 40, *GRAY16))
    kit.device = device or kit.device
    for bins in (1, 10, 256):
        assert_measured(measure(kit, stages=f"stats bins={bins}")[0], image, bins)
    assert "histogram" not in measure(kit, stages="stats bins=0")[0]


def test_the_pixels_pass_untouched_and_stay_on_the_device(kit):
    save_pix("in/a.pix", any_noise(400, 300))
    kit("run", "-e", "stats", "in", "-o", "out")
    assert files("out") == files("in")
    stages = "negative ! stats ! filter where=mean>0 ! report"
    stats = kit.stats("-e", stages, "in", "--device", "as-gpu")
    assert stats["items"]["done"] == 1
    assert stats["bytes_from_device"] < 1000


def test_fields_name_outputs(weir):
    save("in/a.png", noise(5, 4) * 0 + np.uint8([10, 20, 30]))
    name = "{width}x{height}-{mean:3}-{means[2]}-{histogram[1]}"
    weir("run", "-e", f"stats ! write name={name}", "in", "-o", "out")
    assert list(files("out")) == ["5x4-018-30.0-20.png"]
