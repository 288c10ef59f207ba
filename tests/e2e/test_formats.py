"""WebP and TIFF against Pillow and tifffile, and files of several frames."""

import importlib.util
import io
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import files, require
from operators import EVERY_FORMAT, any_noise, load_pix, save_pix
from pictures import encoded, load, noise, save
from PIL import Image, ImageCms

pytestmark = pytest.mark.usefixtures("every_codec")
TO_PIX = ["-e", "write format=pix", "in", "-o", "out"]
RGB = noise(45, 37)


@pytest.fixture
def tifffile():
    require(importlib.util.find_spec("tifffile"), "python3-tifffile")
    return importlib.import_module("tifffile")


@pytest.fixture
def tiff(tifffile):
    """Makes a file's bytes. Samples beyond the colours are straight alpha, unless it is told."""

    def make(image, photometric=None, planar=False, **options):
        channels = image.shape[2]
        options["photometric"] = photometric or ("rgb" if channels > 2 else "minisblack")
        if channels % 2 == 0 and not photometric:
            options.setdefault("extrasamples", ["unassalpha"])
        if channels > 1:
            options["planarconfig"] = "separate" if planar else "contig"
        data = image[..., 0] if channels == 1 else np.moveaxis(image, 2, 0) if planar else image
        file = io.BytesIO()
        tifffile.imwrite(file, data, **options)
        return file.getvalue()

    return make


def causes(weir, *arguments):
    lines = weir("run", *arguments, status=1).stderr.splitlines()[:-1]
    return dict(line.removeprefix("in/").split(": ", 1) for line in lines)


def assert_reads(kit, cases, tolerance=0):
    """Each case is a file's bytes and the image that it holds."""
    for name, (content, _) in cases.items():
        save(f"in/{name}.tif", content)
    assert len(kit("run", *TO_PIX).stderr.splitlines()) == 1
    for name, (_, expected) in cases.items():
        result, expected = load_pix(f"out/{name}.pix"), np.atleast_3d(expected)
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype), name
        assert np.abs(result.astype(float) - expected).max() <= tolerance, name


def test_tiff_in_every_layout(kit, tiff):
    layouts = [
        {},
        {"byteorder": ">", "rowsperstrip": 5, "compression": "zlib"},
        {"tile": (16, 32), "bigtiff": True},
        {"planar": True, "rowsperstrip": 7, "byteorder": ">", "bigtiff": True},
        {"planar": True, "tile": (32, 16), "compression": "zlib"},
    ]
    images = [any_noise(45, 37, *format) for format in EVERY_FORMAT]
    pairs = [(tiff(image, **layout), image) for image in images for layout in layouts]
    assert_reads(kit, dict(enumerate(pairs)))


def test_tiff_with_other_kinds_of_sample(kit, tiff):
    gray, deep = noise(45, 37, 1), noise(45, 37, 1, np.uint16)
    real = any_noise(45, 37, 3, np.float32) * 4 - 1
    indexed, bilevel = Image.fromarray(RGB).quantize(200), Image.fromarray(RGB).convert("1")
    palette = noise(256, 3, 1)[..., 0]
    ink = noise(45, 37, 5, np.uint16)
    light = (65535 - ink[..., :3]) * (1 - ink[..., 3:4] / 65535)
    rgba = np.dstack([RGB, gray])
    extra_samples, unknown = (struct.pack("<HH", tag, 3) for tag in (338, 337))
    cases = {
        "unlabelled-alpha": (tiff(rgba).replace(extra_samples, unknown, 1), rgba),
        "half": (tiff(real.astype(np.float16)), real.astype(np.float16).astype(np.float32)),
        "double": (tiff(real.astype(np.float64), byteorder=">"), real),
        "white": (tiff(gray, "miniswhite"), 255 - gray),
        "deep-white": (tiff(deep, "miniswhite"), 65535 - deep),
        "white-bits": (tiff(gray > 99, "miniswhite"), np.uint8(255) * (gray <= 99)),
        "fax": (encoded(bilevel, "TIFF", compression="group4"), np.asarray(bilevel.convert("L"))),
        "palette": (encoded(indexed, "TIFF"), np.asarray(indexed.convert("RGB"))),
        "full-palette": (
            tiff(gray, "palette", colormap=palette * np.uint16(257)),
            palette.T[gray[..., 0]],
        ),
        "lzw": (encoded(RGB, "TIFF", compression="tiff_lzw"), RGB),
        "packbits": (encoded(RGB, "TIFF", compression="packbits"), RGB),
        "unspecified-alpha": (tiff(rgba, extrasamples=["unspecified"]), rgba),
        "selection": (tiff(rgba, extrasamples=["unspecified"], software="Adobe Photoshop 7"), RGB),
        "spare": (tiff(np.dstack([rgba, gray]), extrasamples=["unspecified"] * 2), RGB),
        "ink": (
            tiff(ink, "separated", extrasamples=["unassalpha"]),
            np.dstack([np.rint(light), ink[..., 4]]).astype(np.uint16),
        ),
    }
    assert_reads(kit, cases)


def test_tiff_whose_colours_are_converted(kit, tiff, press_profile):
    alpha = noise(45, 37, 1) | 128
    premultiplied = np.dstack([np.rint(RGB * (alpha / 255)).astype(np.uint8), alpha])
    luma = Image.fromarray(RGB).convert("YCbCr")
    as_jpeg = encoded(luma, "TIFF", compression="jpeg")
    ink = Image.fromarray(noise(45, 37, 4), "CMYK")
    press, screen = io.BytesIO(press_profile), ImageCms.createProfile("sRGB")
    cases = {
        "associated": (tiff(premultiplied, extrasamples=["assocalpha"]), np.dstack([RGB, alpha])),
        "ycbcr": (encoded(luma, "TIFF"), np.asarray(luma.convert("RGB"))),
        "jpeg": (as_jpeg, np.asarray(Image.open(io.BytesIO(as_jpeg)).convert("RGB"))),
        "press": (
            encoded(ink, "TIFF", icc_profile=press_profile),
            np.asarray(ImageCms.profileToProfile(ink, press, screen, outputMode="RGB")),
        ),
    }
    assert_reads(kit, cases, tolerance=1)


def test_logluv_becomes_float_rgb(kit):
    codes = noise(45, 37, 4) % 32 + np.uint8([0, 0, 70, 180])
    codes[..., 0] = 63
    # Each row is four runs of literals: the two bytes of the logarithm, u and v.
    strip = b"".join(b"\x2d" + plane.tobytes() for row in codes for plane in row.T)
    tags = {256: 45, 257: 37, 258: 16, 259: 34676, 262: 32845, 273: 8, 277: 3, 279: len(strip)}
    directory = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    content = b"II*\0" + struct.pack("<I", 8 + len(strip)) + strip
    content += struct.pack("<H", len(tags)) + directory + bytes(4)
    light = 2 ** ((codes[..., 1] + 0.5) / 256 - 1)
    u, v = np.moveaxis(codes[..., 2:] + 0.5, 2, 0) / 410
    xyz = np.dstack([light * 9 * u / (4 * v), light, light * (12 - 3 * u - 20 * v) / (4 * v)])
    to_xyz = [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
    expected = (xyz @ np.linalg.inv(to_xyz).T).astype(np.float32)
    assert_reads(kit, {"a": (content, expected)}, tolerance=0.001)


def test_tiles_are_turned_upright(kit, tiff):
    turned = RGB.swapaxes(0, 1)
    upright = [RGB, RGB[:, ::-1], RGB[::-1, ::-1], RGB[::-1]]
    upright += [turned, turned[:, ::-1], turned[::-1, ::-1], turned[::-1]]
    tiles = [tiff(RGB, tile=(16, 16), extratags=[(274, "H", 1, n)]) for n in range(1, 9)]
    assert_reads(kit, dict(enumerate(zip(tiles, upright, strict=True))))


@pytest.mark.parametrize("compression", ["fast", "small"])
def test_tiff_is_written_in_the_images_own_type(kit, tifffile, compression):
    images = [any_noise(*size, *kind) for size in [(1, 1), (401, 333)] for kind in EVERY_FORMAT]
    for index, image in enumerate(images):
        save_pix(f"in/{index}.pix", image)
    kit("run", "-e", f"write format=tiff compression={compression}", "in", "-o", "tiff")
    kit("run", "-e", "write format=pix", "tiff", "-o", "out")
    assert files("out") == files("in")
    for index, image in enumerate(images):
        result = tifffile.imread(f"tiff/{index}.tif")
        assert result.dtype == image.dtype and np.array_equal(np.atleast_3d(result), image)


def test_camera_raw_is_not_taken_for_its_preview(weir, tifffile, tiff):
    Path("in").mkdir()
    for name, kind, photometric in [("sensor", 0, "cfa"), ("reduced", 1, "minisblack")]:
        with tifffile.TiffWriter(f"in/{name}.tif") as file:
            file.write(RGB, subifds=1, subfiletype=kind)
            file.write(noise(90, 74, 1, np.uint16)[..., 0], photometric=photometric)
    save("in/adobe.tif", tiff(RGB, extratags=[(50706, "B", 4, (1, 4, 0, 0))]))
    save("in/canon.tif", b"II*\0\x10\0\0\0CR\2\0" + bytes(99))
    save("in/sony.ARW", tiff(RGB))
    found = causes(weir, "-e", "write", "in", "-o", "out")
    assert len(found) == 5 and all("camera raw" in cause for cause in found.values())


def test_webp_is_read_as_pillow_reads_it(kit):
    kinds = [(channels, lossless) for channels in (3, 4) for lossless in (False, True)]
    contents = [encoded(noise(45, 37, count), "WEBP", lossless=exact) for count, exact in kinds]
    pairs = [(content, np.asarray(Image.open(io.BytesIO(content)))) for content in contents]
    assert_reads(kit, dict(enumerate(pairs)))


def test_lossless_webp_holds_every_format_as_eight_bits(kit):
    images = [any_noise(45, 37, *format) for format in EVERY_FORMAT]
    for index, image in enumerate(images):
        save_pix(f"in/{index}.pix", image)
    kit("run", "-e", "write format=webp lossless=yes", "in", "-o", "out")
    for index, image in enumerate(images):
        white = 1 if image.dtype == np.float32 else np.iinfo(image.dtype).max
        order = [[0, 0, 0], [0, 0, 0, 1], [0, 1, 2], [0, 1, 2, 3]][image.shape[2] - 1]
        expected = image[..., order].astype(float) * 255 / white
        assert np.abs(load(f"out/{index}.webp") - expected).max() <= 0.501


def test_lossy_webp_follows_quality_and_keeps_alpha(weir):
    y, x = np.indices((64, 80))
    image = save("a.png", np.dstack([3 * x, 2 * y + x, 255 - 3 * y, x + 99]).astype(np.uint8))
    for quality in (10, 95):
        weir("run", "-e", f"write quality={quality}", "a.png", "-o", f"{quality}.webp")
        assert np.array_equal(load(f"{quality}.webp")[..., 3], image[..., 3])
    coarse, fine = (np.abs(load(f"{n}.webp") - image.astype(int)).mean() for n in (10, 95))
    assert fine < min(coarse, 1.5)


@pytest.mark.parametrize(("kind", "longest"), [("webp", 16383), ("jpeg", 65500)])
def test_a_formats_size_limit_is_named(weir, kind, longest):
    save("in/fits.png", np.zeros((1, longest, 1), np.uint8))
    save("in/wide.png", np.zeros((1, longest + 1, 1), np.uint8))
    found = causes(weir, "-e", f"write format={kind}", "in", "-o", "out")
    assert list(found) == ["wide.png"] and f"sides end at {longest}" in found["wide.png"]


@pytest.mark.parametrize("kind", ["png", "webp", "tiff"])
def test_several_frames_fail_unless_the_first_will_do(weir, kind):
    others = [Image.fromarray(noise(45, 37, seed=seed)) for seed in (1, 2)]
    save(f"in/a.{kind}", encoded(RGB, kind, save_all=True, append_images=others, lossless=True))
    cause = causes(weir, "-e", "write", "in", "-o", "out")[f"a.{kind}"]
    assert "it has 3 " in cause
    weir("run", "-e", "write format=png", "in", "-o", "out", *cause.split()[-2:])
    assert np.array_equal(load("out/a.png")[..., :3], RGB)


def test_previews_are_no_pages(weir, tifffile):
    with tifffile.TiffWriter("a.tif") as file:
        for image, kind in [(RGB[::4, ::4], 1), (RGB, 0), (RGB[::2, ::2], 1)]:
            file.write(image, subfiletype=kind)
    weir("run", "-e", "write", "a.tif", "-o", "a.png")
    assert np.array_equal(load("a.png"), RGB)


def test_headers_that_claim_too_much_are_refused(weir, tiff):
    def with_numbers(content, numbers):
        for tag, (old, new) in numbers.items():
            entries = (struct.pack("<HHII", tag, 4, 1, number) for number in (old, new))
            content = content.replace(*entries)
        return content

    lossless = encoded(RGB, "WEBP", lossless=True)
    save("in/a.webp", lossless[:21] + struct.pack("<I", 16000 | 16000 << 14) + lossless[25:])
    strip = tiff(RGB, compression="zlib")
    save("in/a.tif", with_numbers(strip, {256: (45, 90000), 257: (37, 90000), 278: (37, 90000)}))
    tiled = tiff(RGB, tile=(48, 48))
    save("in/tile.tif", with_numbers(tiled, {322: (48, 1 << 15), 323: (48, 1 << 15)}))
    thin = tiff(noise(1600, 1), tile=(16, 16))
    save("in/thin.tif", with_numbers(thin, {323: (16, 1 << 20)}))
    save("in/signed.tif", tiff(RGB.astype(np.int16)))
    found = causes(weir, "-e", "read max_pixels=100000000 ! write", "in", "-o", "out")
    assert "max_pixels" in found["a.webp"] and "max_pixels" in found["a.tif"]
    assert "tiles do not suit" in found["tile.tif"] and "16-bit signed" in found["signed.tif"]
    assert "tiles do not suit" in found["thin.tif"]


@pytest.fixture
def samples(tiff):
    picture = Image.fromarray(noise(24, 20))
    exif = Image.Exif()
    exif.update({0x112: 6, 0x13B: "Someone", 0x8769: {0x9003: "2020:01:02 03:04:05"}})
    return [
        encoded(
            noise(24, 20, 4), "WEBP", exif=exif, xmp=b"<a:b c:rights='&#233;'><d:creator/></a:b>"
        ),
        encoded(picture, "WEBP", lossless=True),
        encoded(picture, "WEBP", save_all=True, append_images=[picture.rotate(180)]),
        encoded(picture, "PNG", exif=exif),
        encoded(picture, "TIFF"),
        encoded(picture, "TIFF", compression="tiff_lzw"),
        encoded(picture.convert("YCbCr"), "TIFF", compression="jpeg"),
        encoded(picture.convert("YCbCr"), "TIFF"),
        encoded(picture.convert("1"), "TIFF", compression="group4"),
        encoded(picture.quantize(9), "TIFF"),
        tiff(noise(24, 20, 4, np.uint16), tile=(16, 16), planar=True, compression="zlib"),
        tiff(noise(9, 7, 4), "separated", bigtiff=True, rowsperstrip=2),
    ]


def test_a_cut_file_never_passes_for_whole(weir, samples):
    for index, content in enumerate(samples):
        for length in [*range(20, len(content) - 8, len(content) // 25), len(content) - 8]:
            save(f"in/{index}-{length}.tif", content[:length])
    found = causes(weir, "-e", "read frames=first ! write", "in", "-o", "out")
    assert set(found) == set(files("in"))
    assert all("ends early" in cause for cause in found.values())


def test_mutated_files_fail_alone_and_quietly(weir, samples):
    random = np.random.default_rng(3)
    for index in range(2400):
        content = bytearray(samples[index % len(samples)])
        for at in random.integers(-200, 280, 3):
            content[at % len(content)] = random.choice([0, 1, 2, 3, 8, 255, random.integers(256)])
        save(f"in/{index}.tif", bytes(content))
    stages = "read max_pixels=100000 frames=first ! write format=png metadata=keep"
    found = causes(weir, "-e", stages, "in", "-o", "out")
    assert set(found) < set(files("in")) and len(found) + len(files("out")) == 2400


@pytest.mark.plain
def test_a_build_without_the_codecs_still_names_the_formats(weir):
    without = shutil.ignore_patterns("webp.*", "tiff.*")
    weir.prefix = shutil.copytree(weir.prefix, Path("bare").resolve(), True, without)
    for kind in ["WebP", "TIFF"]:
        save(f"in/a.{kind}", encoded(RGB, kind))
    env = {"LD_LIBRARY_PATH": str(weir.prefix / "lib")}
    log = weir("run", "-e", "write", "in", "-o", "out", status=1, env=env).stderr
    assert "this is WebP, for which" in log and "this is TIFF, for which" in log
