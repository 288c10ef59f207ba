"""The operator and the pipeline skyline, against NumPy, drawn scenes and labelled photos."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from harness import files
from operators import EVERY_FORMAT, RGB8, any_noise, load_pix, save_pix, under_oclgrind, white
from pictures import load, photo, save
from PIL import Image, ImageOps
from skyline_reference import horizon


def rows_in(folder):
    records = map(json.loads, Path(folder, "skyline.jsonl").read_text().splitlines())
    return {Path(record["path"]).stem: np.array(record["skyline"]) for record in records}


def drawn(image, rows):
    height, width, channels = image.shape
    result = image[..., [0, 0, 0, 1][: channels + 2]] if channels < 3 else image.copy()
    before, radius = np.r_[rows[0], rows[:-1]], min(width, height) // 500
    y = np.arange(height)[:, None]
    line = (y >= np.minimum(rows, before) - radius) & (y <= np.maximum(rows, before) + radius)
    result[line] = np.array([1, 0, 0, 1][: result.shape[2]]) * white(image)
    return result


def save_noise(sizes, formats):
    images = [any_noise(*size, *form) for size in sizes for form in formats]
    return {f"{i:03}": save_pix(f"in/{i:03}.pix", image) for i, image in enumerate(images)}


def assert_as_reference(images, folder):
    found = rows_in(folder)
    for name, image in images.items():
        assert np.array_equal(found[name], horizon(image)), image.shape
        assert np.array_equal(load_pix(f"{folder}/{name}.pix"), drawn(image, found[name]))


def scene(width, height):
    """A soft cloud, a pale ridge with a cliff, and bold hills before it; and the ridge's rows."""
    y, x = np.ogrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    ridge = 0.4 + 0.05 * np.sin(x * 17) - 0.1 * (x > 0.6)
    cloud = 70 * np.exp(-(((x - 0.3) * 8) ** 2) - ((y - 0.15) * 25) ** 2)
    image = (cloud + 40 * y).astype(np.uint8)[..., None] + np.uint8([120, 150, 175])
    image[y >= ridge] = (115, 140, 165)
    image[y >= 0.6 + 0.03 * np.sin(x * 9)] = (30, 50, 20)
    return image, (y < ridge).sum(0)


@pytest.mark.plain
def test_a_batch_of_mixed_sizes_matches_the_reference(kit):
    sizes = [(1, 1), (1, 41), (43, 1), (2, 3), (131, 67), (3100, 13), (9, 1600)]
    images = save_noise(sizes, EVERY_FORMAT if os.environ.get("WEIR_EVERY_FORMAT") else [RGB8])
    images["smooth"] = save_pix("in/smooth.pix", np.asarray(photo(200, 150)))
    images["flat"] = save_pix("in/flat.pix", np.full((800, 7, 3), 90, np.uint8))
    for device in (kit.device, "as-gpu"):
        kit("run", "skyline", "in", "-o", "out", "--device", device, "--batch", 100)
        assert_as_reference(images, "out")


@pytest.mark.plain
@pytest.mark.parametrize("form", ["as-cpu", "as-gpu"])
def test_oclgrind_finds_nothing_and_agrees(kit, form):
    images = {
        "dot": any_noise(1, 1, 1, np.uint16),
        "reduced": any_noise(2, 769, 4, np.uint8),
        "beyond black and white": any_noise(7, 12, 2, np.float32) * 3 - 1,
    }
    for name, image in images.items():
        save_pix(f"in/{name}.pix", image)
    under_oclgrind(kit, "run", "skyline", "in", "-o", "out", "--device", form)
    assert_as_reference(images, "out")


def test_a_batch_goes_in_rounds_when_its_cells_do_not_fit(kit):
    images = save_noise([(31, 29), (33, 28), (30, 20)], [RGB8])
    stats = kit.stats("skyline", "in", "-o", "out", "--device", "as-small", "--batch", 100)
    assert (stats["batches"], stats["kernel_launches"]) == (1, 16)
    assert_as_reference(images, "out")


@pytest.mark.plain
def test_without_draw_only_the_next_stage_changes_the_picture(kit):
    image = save_noise([(40, 30)], [(1, np.uint8)])["000"]
    kit("run", "-e", "skyline ! negative ! write ! report path=skyline.jsonl", "in", "-o", "out")
    assert np.array_equal(load_pix("out/000.pix"), 255 - image)
    assert np.array_equal(rows_in("out")["000"], horizon(image))


def test_the_pipeline_draws_the_pale_ridge(kit):
    image, ridge = scene(600, 500)
    save("in/a.png", image)
    kit("run", "skyline", "in", "-o", "out")
    assert list(files("out")) == ["a.png", "skyline.jsonl"]
    rows = rows_in("out")["a"]
    assert np.abs(rows - ridge).mean() < 0.5
    assert np.array_equal(load("out/a.png"), drawn(image, rows))


@pytest.mark.plain
def test_a_reduced_picture_gets_its_exact_rows(kit):
    image, ridge = scene(3200, 2400)
    save_pix("in/a.pix", image)
    kit("run", "skyline", "in", "-o", "out")
    assert (rows_in("out")["a"] == ridge).mean() > 0.99


# Each gives a changed copy of a photo, or of a mask of its sky.
CHANGES = {
    "original": lambda image: image,
    "mirrored": ImageOps.mirror,
    "halved": lambda image: image.reduce(2),
    "cropped": lambda image: image.crop((350, 15, 1050, 400)),
}


def true_rows(path, size, change):
    """NaN where unlabelled."""
    labels = np.loadtxt(path, skiprows=1)[:, 1]
    sky = np.where(labels < 0, np.nan, np.arange(size[1])[:, None] < labels)
    return np.asarray(change(Image.fromarray(sky.astype(np.float32)))).sum(0)


@pytest.mark.plain
@pytest.mark.parametrize("name", CHANGES)
def test_labelled_photos(kit, shared_data, name):
    truths = {}
    for path in (shared_data / "skyline/images").glob("*.png"):
        image, labels = Image.open(path), shared_data / f"skyline/truth/{path.stem}.tsv"
        save_pix(f"in/{path.stem}.pix", np.asarray(CHANGES[name](image)))
        truths[path.stem] = true_rows(labels, image.size, CHANGES[name])
    kit("run", "skyline", "in", "-o", "out", "--batch", 100)
    errors = {stem: np.nanmean(abs(rows - truths[stem])) for stem, rows in rows_in("out").items()}
    print(name, {stem: round(errors[stem], 1) for stem in sorted(errors)})
    assert len(errors) == 10
    assert sum(error <= 3 for error in errors.values()) >= 9, errors
