"""JPEG and PNG, against libjpeg-turbo's own programs and Pillow."""

import csv
import io
import shutil
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from harness import files, require
from operators import EVERY_FORMAT, any_noise, save_pix
from pictures import SIZES, chunk, encoded, jpeg_bytes, load, noise, png_bytes, save, with_chunks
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


def test_photos_are_turned_upright(weir, shared_data):
    weir("run", *TO_PNG, shared_data / "orientation", "-o", "out")
    for orientation in range(1, 9):
        original = Image.open(shared_data / f"orientation/Portrait_{orientation}.jpg")
        assert np.array_equal(
            load(f"out/Portrait_{orientation}.png"), ImageOps.exif_transpose(original)
        )


def drawing(width, height, channels, dtype):
    """Flat areas, slopes, repeated shapes and faint noise, so that every filter has its turn."""
    y, x, c = np.indices((height, width, channels))
    grain = np.random.default_rng(1).geometric(0.5, x.shape)
    shapes = noise(11, 7, channels, dtype)[y % 7, x % 11, c]
    kinds = [0 * x, x * (c + 1) + y * y, shapes, grain, (x + y) // 2 + grain, x * x + c]
    return np.choose(y * len(kinds) // height, kinds).astype(dtype)


@pytest.mark.parametrize("compression", ["fast", "small"])
def test_png_keeps_every_sample(weir, compression):
    images = [noise(301, 900), drawing(100_000, 3, 3, np.uint8), np.zeros((700, 700, 1), np.uint8)]
    for channels, dtype in EVERY_FORMAT[:8]:
        images += [make(*size, channels, dtype) for size in SIZES for make in (noise, drawing)]
        images.append(drawing(333, 1500 // channels, channels, dtype))
    for index, image in enumerate(images):
        save(f"in/{index}.png", image)
    weir("run", "-e", f"write compression={compression}", "in", "-o", "out")
    for index, image in enumerate(images):
        assert np.array_equal(load(f"out/{index}.png"), image), index


def test_png_is_no_larger_than_with_opencvs_settings(weir, shared_data):
    photo = load(shared_data / "jpeg-kinds/pizza-rgb8-srgb.jpg")
    for image in [photo, photo[..., :1], drawing(900, 900, 4, np.uint8)]:
        save("a.png", image)
        rows = np.diff(image, axis=1, prepend=np.uint8(0)).reshape(len(image), -1)
        packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
        theirs = packer.compress(np.insert(rows, 0, 1, axis=1).tobytes()) + packer.flush()
        weir("run", "-e", "write", "a.png", "-o", "b.png")
        weir("run", "-e", "write compression=small", "a.png", "-o", "c.png")
        assert Path("c.png").stat().st_size <= Path("b.png").stat().st_size <= len(theirs)


def test_float_is_clamped_to_sixteen_bits_in_png(kit):
    image = save_pix("a.pix", any_noise(37, 5, 3, np.float32) * 1.5 - 0.25)
    kit("run", "-e", "write", "a.pix", "-o", "a.png")
    assert np.abs(load("a.png") - image.astype(float).clip(0, 1) * 65535).max() <= 0.5


def in_srgb(picture, profile):
    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    target = ImageCms.createProfile("sRGB")
    return np.asarray(ImageCms.profileToProfile(picture, source, target, outputMode="RGB"), int)


def test_cmyk_goes_through_its_profile(weir, press_profile):
    picture = Image.fromarray(noise(40, 30, 4), "CMYK")
    save("in/press.jpg", encoded(picture, "JPEG", icc_profile=press_profile))
    save("in/damaged.jpg", encoded(picture, "JPEG", icc_profile=press_profile[:2000]))
    weir("run", *TO_PNG, "in", "-o", "out")
    decoded = Image.open("in/press.jpg")
    assert np.abs(load("out/press.png") - in_srgb(decoded, press_profile)).max() <= 1
    assert np.abs(load("out/damaged.png") - np.asarray(decoded.convert("RGB"), int)).max() <= 1
    assert "icc_profile" not in Image.open("out/press.png").info


def test_other_names_for_a_colour_space_become_a_profile(weir, shared_data):
    def numbers(kind, *values):
        return chunk(kind, struct.pack(f">{len(values)}I", *values))

    image = noise(20, 20) // 2 + 64
    linear = numbers(b"gAMA", 100000)
    srgb_points = numbers(b"cHRM", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)
    p3_points = numbers(b"cHRM", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)
    spaces = {
        "linear": linear,
        "p3-codes": chunk(b"cICP", bytes([12, 13, 0, 1])) + linear,
        "p3-points": p3_points,
        "usual": numbers(b"gAMA", 45455) + srgb_points,
        "srgb": chunk(b"sRGB", b"\0") + linear,
    }
    for name, chunks in spaces.items():
        save(f"in/{name}.png", with_chunks(png_bytes(image), chunks))
    weir("run", "-e", "write", "in", "-o", "out")
    profiles = {name: Image.open(f"out/{name}.png").info.get("icc_profile") for name in spaces}
    assert all(np.array_equal(load(f"out/{name}.png"), image) for name in spaces)
    assert not profiles["usual"] and not profiles["srgb"]
    picture = Image.fromarray(image)
    expected = 255 * (1.055 * (image / 255) ** (1 / 2.4) - 0.055)
    assert np.abs(in_srgb(picture, profiles["linear"]) - expected).max() <= 1
    p3 = Image.open(shared_data / "jpeg-kinds/pizza-rgb8-displayp3.jpg").info["icc_profile"]
    for name in ["p3-codes", "p3-points"]:
        assert np.abs(in_srgb(picture, profiles[name]) - in_srgb(picture, p3)).max() <= 2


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


def test_a_decoders_own_memory_counts_against_the_budget(weir):
    for progressive in (False, True):
        save("a.jpg", encoded(Image.new("L", (1000, 1000)), "JPEG", progressive=progressive))
        log = weir("run", "-e", "write", "a.jpg", "-o", f"{progressive}.jpg", "--memory", "2500K")
        assert ("over the memory budget" in log.stderr) == progressive


def test_format_goes_by_content(weir):
    image = save("in/really-png.jpg", noise(9, 7))
    save("in/bare", jpeg_bytes())
    weir("run", "negative", "in", "-o", "out")
    assert np.array_equal(load("out/really-png.jpg"), 255 - image)
    assert Image.open("out/bare").format == "JPEG"
