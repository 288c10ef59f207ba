"""The installed pipelines, on photo-like pictures, and the reference made from the tables."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, files
from pictures import grayscale, load, noise, photo, save, sepia, through
from PIL import Image, ImageFilter
from test_filters import blur, edges, rank, sharpen

WITH_OWN_TESTS = ["develop", "edges", "find-blurry", "thumbnail", "watermark", "web-sizes"]
WITH_OWN_TESTS += [
    "label-counts",
    "predict",
    "recognize",
    "skyline",
    "solver",
    "train",
    "wordcount",
]  # in the files of their operators
OTHERS = [path.stem for path in ROOT.glob("pipelines/*.ini") if path.stem not in WITH_OWN_TESTS]


@pytest.mark.parametrize("name", sorted(OTHERS))
def test_it_is_installed_and_runs(weir, name):
    save("in/a.png", noise(20, 10))
    Path(name).mkdir()  # a folder of that name is not taken for the pipeline
    weir("check", name)
    weir("run", name, "in", "-o", name)
    assert load(f"{name}/a.png").shape[:2] == (10, 20)


def test_thumbnail(weir):
    photo(1000, 751).save("a.png")
    weir("run", "thumbnail", "a.png", "-o", "b.png")
    expected = Image.open("a.png").resize((400, 300), Image.LANCZOS)
    assert np.abs(load("b.png").astype(int) - expected).max() <= 2


def test_develop_takes_three_launches(weir):
    image = save("a.png", noise(300, 70))
    assert weir.stats("develop", "a.png", "-o", "b.png")["kernel_launches"] == 3
    stages = (lambda image: rank(image, np.median), lambda image: blur(image, 2), sharpen, sepia)
    assert np.abs(load("b.png").astype(int) - through(image, *stages)).max() <= 3


def test_edges(weir):
    image = save("a.png", np.asarray(photo(90, 60)))
    weir("run", "edges", "a.png", "-o", "b.png")
    expected = edges(through(image, grayscale)).clip(0, 255)
    assert np.abs(load("b.png") - expected).mean() < 0.3


def test_watermark_changes_only_the_corner(weir):
    image = save("a.png", np.full((300, 400, 3), 100, np.uint8))
    weir("run", "watermark", "a.png", "-o", "b.png")
    rows, columns = np.nonzero((load("b.png") != image).any(axis=2))
    assert 244 <= rows.min() < 250 and 278 < rows.max() < 284
    assert 344 <= columns.min() < 350 and 378 < columns.max() < 384


def test_web_sizes_come_from_one_decode(weir):
    photo(2000, 1000).save("a.jpg")
    weir("run", "web-sizes", "a.jpg", "-o", "out")
    sizes = {name: Image.open(f"out/{name}").size for name in files("out")}
    assert sizes == {
        "large/a.jpg": (1600, 800),
        "medium/a.jpg": (800, 400),
        "small/a.jpg": (400, 200),
    }
    assert weir("graph", "web-sizes").stdout.count(b"= decode ") == 1


def test_find_blurry(weir):
    sharp = Image.fromarray(noise(150, 100)).resize((1500, 1000), Image.NEAREST)
    Path("in").mkdir()
    sharp.save("in/sharp.jpg")
    sharp.filter(ImageFilter.GaussianBlur(6)).save("in/soft.jpg")
    weir("run", "find-blurry", "in", "-o", "out")
    rows = csv.DictReader(Path("out/blurry.csv").read_text().splitlines())
    assert [row["path"] for row in rows] == ["in/soft.jpg"]


def test_the_reference_is_that_of_the_tables(weir):
    command = [sys.executable, ROOT / "tools/operator_reference.py"]
    made = subprocess.check_output(command, input=weir("ops", "--json").stdout)
    assert made.decode() == (ROOT / "docs/operators.md").read_text(), "make docs/operators.md anew"


def test_the_chart_is_that_of_the_figures():
    command = [sys.executable, ROOT / "tools/speed_chart.py"]
    made = subprocess.check_output(command, input=(ROOT / "docs/performance.md").read_bytes())
    assert made == (ROOT / "docs/speed.svg").read_bytes(), "make docs/speed.svg anew"
