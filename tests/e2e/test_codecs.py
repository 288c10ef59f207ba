"""JPEG and PNG, against libjpeg-turbo's own programs and Pillow."""

import csv
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import files, require
from pictures import jpeg_bytes, load, noise, save
from PIL import Image, ImageCms, ImageOps

TO_PNG = ["-e", "read ! write format=png"]


def tool(*command, data):
    require(shutil.which(command[0]), "libjpeg-turbo-progs")
    return subprocess.run(command, input=data, capture_output=True).stdout


@pytest.mark.parametrize(
    ("keys", "flags"),
    [
        ("", "-quality 90 -sample 2x2"),
        ("quality=100 subsampling=444", "-quality 100 -sample 1x1"),
        ("quality=5 subsampling=422", "-quality 5 -sample 2x1"),
        ("subsampling=440 progressive=yes", "-quality 90 -sample 1x2 -progressive"),
    ],
)
def test_jpeg_is_byte_for_byte_that_of_cjpeg(weir, keys, flags):
    image = save("a.png", noise(701, 499))
    weir("run", "-e", f"write {keys}", "a.png", "-o", "a.jpg")
    ppm = b"P6 701 499 255\n" + image.tobytes()
    expected = tool("cjpeg", "-dct", "int", "-baseline", *flags.split(), data=ppm)
    assert Path("a.jpg").read_bytes() == expected


def test_every_kind_of_jpeg_decodes_as_in_djpeg(weir, shared_data):
    folder = shared_data / "jpeg-kinds"
    log = weir("run", *TO_PNG, folder, "-o", "out", status=1).stderr
    assert "monkey12.jpg: 12-bit JPEG is not supported" in log
    assert "sel1.jpg: lossless JPEG is not supported" in log
    for kind in csv.DictReader((folder / "KINDS.tsv").read_text().splitlines(), delimiter="\t"):
        output = Path("out", kind["file"]).with_suffix(".png")
        assert output.exists() == kind["djpeg decodes"].startswith("yes")
        if output.exists():
            save("expected.pnm", tool("djpeg", "-pnm", data=(folder / kind["file"]).read_bytes()))
            assert np.array_equal(load(output), load("expected.pnm")), kind["file"]


def test_pngsuite(weir, shared_data):
    folder = shared_data / "pngsuite"
    weir("run", *TO_PNG, folder, "-o", "out", status=1)
    assert set(files("out")) == {p.name for p in folder.glob("*.png") if p.name[0] != "x"}
    for name in files("out"):
        result, theirs = load(f"out/{name}"), Image.open(folder / name)
        if theirs.mode.startswith("I"):
            assert np.array_equal(result[..., 0], theirs), name
            continue
        result = (result >> 8 * (result.itemsize - 1)).astype(np.uint8)
        ours = np.asarray(
            Image.fromarray(result.squeeze(2) if result.shape[2] == 1 else result).convert("RGBA")
        )
        # Pillow compares a transparent colour at the wrong depth.
        channels = 3 if "transparency" in theirs.info and theirs.mode != "P" else 4
        assert np.array_equal(
            ours[..., :channels], np.asarray(theirs.convert("RGBA"))[..., :channels]
        ), name


@pytest.mark.parametrize("extension", ["jpg", "png"])
def test_pictures_are_turned_upright(weir, extension):
    Path("in").mkdir()
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x112] = orientation
        Image.fromarray(noise(37, 21)).save(f"in/{orientation}.{extension}", exif=exif)
    weir("run", *TO_PNG, "in", "-o", "out")
    for orientation in range(1, 9):
        expected = ImageOps.exif_transpose(Image.open(f"in/{orientation}.{extension}"))
        assert np.array_equal(load(f"out/{orientation}.png"), expected)
        assert not Image.open(f"out/{orientation}.png").getexif()


@pytest.mark.parametrize("extension", ["jpg", "png"])
def test_a_profile_stays_with_pixels_of_its_space(weir, extension):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    name = f"a.{extension}"
    Image.fromarray(noise(9, 9)).save(name, icc_profile=profile)
    for operator, expected in [("negative", profile), ("grayscale", None)]:
        weir("run", operator, name, "-o", "out")
        assert Image.open(f"out/{name}").info.get("icc_profile") == expected


@pytest.mark.parametrize(
    ("pixel", "dtype", "expected"),
    [
        ([0, 100, 200, 51], np.uint8, [204, 20, 40]),
        ([0, 0], np.uint8, [255, 0, 0]),
        ([65535, 25700, 0], np.uint16, [255, 100, 0]),
    ],
)
def test_jpeg_gets_eight_bits_on_the_background(weir, pixel, dtype, expected):
    save("a.png", np.tile(np.array(pixel, dtype), (16, 16, 1)))
    weir("run", "-e", "write background=#ff0000 quality=100", "a.png", "-o", "a.jpg")
    assert np.abs(load("a.jpg") - np.array(expected)).max() <= 1


def test_format_goes_by_content(weir):
    image = save("in/really-png.jpg", noise(9, 7))
    save("in/bare", jpeg_bytes())
    weir("run", "negative", "in", "-o", "out")
    assert np.array_equal(load("out/really-png.jpg"), 255 - image)
    assert Image.open("out/bare").format == "JPEG"
