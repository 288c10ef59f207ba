"""The operator `profile`, against float64 and against Little CMS through Pillow."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import files, pipeline
from operators import (
    Case,
    any_noise,
    assert_close,
    load_pix,
    save_pix,
    suite,
    under_oclgrind,
    white,
)
from pictures import load, noise, split_alpha
from PIL import Image, ImageCms

NO_SHORTCUTS = 0x100  # cmsFLAGS_NOOPTIMIZE, whose name in Pillow has changed
D50 = [0.9642, 1, 0.8249]
WIDE = np.array([[0.5151, 0.292, 0.1571], [0.2412, 0.6922, 0.0666], [-0.0011, 0.0419, 0.7841]])
NARROW = np.array([[0.4361, 0.3851, 0.143], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7139]])
GAMMAS = np.array([1.75, 2.25, 2.5])
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def fixed(values):
    return np.rint(np.multiply(values, 65536)).astype(">i4").tobytes()


def xyz(values):
    return b"XYZ \0\0\0\0" + fixed(values)


def power(gamma):
    return b"curv" + struct.pack(">4xIH", 1, round(gamma * 256))


def icc(space, tags, kind=b"mntr", paper=D50):
    tags = {b"wtpt": xyz(paper)} | tags
    table, body, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, data in tags.items():
        table += struct.pack(">4sII", name, start + len(body), len(data))
        body += data + bytes(-len(data) % 4)
    fields = (start + len(body), 0x02400000, kind, space, b"XYZ ", b"acsp", fixed(D50))
    return struct.pack(">I4xI4s4s4s12x4s28x12s48x", *fields) + table + body


def matrix_icc(matrix, curves, **options):
    tags = {b"%cXYZ" % c: xyz(column) for c, column in zip(b"rgb", matrix.T, strict=True)}
    tags |= {b"%cTRC" % c: curve for c, curve in zip(b"rgb", curves, strict=True)}
    return icc(b"RGB ", tags, **options)


def table_icc():
    """A scanner whose channels affect each other, which no matrix describes."""
    color = np.stack(np.meshgrid(*[np.linspace(0, 1, 9)] * 3, indexing="ij"), -1)
    light = (0.6 * color + 0.3 * color.mean(axis=3, keepdims=True) + 0.05) ** 2
    ends = struct.pack(">6H", *[0, 65535] * 3)
    head = b"mft2" + struct.pack(">4x4B36s2H", 3, 3, 9, 0, fixed(np.eye(3)), 2, 2)
    grid = np.rint(light @ NARROW.T * 32768).astype(">u2").tobytes()
    return icc(b"RGB ", {b"A2B0": head + ends + grid + ends}, b"scnr")


LIFTED = b"curv" + struct.pack(">4xI", 256)
LIFTED += (1500 + np.linspace(0, 1, 256) ** 2 * 64035).astype(">u2").tobytes()
PROFILES = {
    "wide": matrix_icc(WIDE, map(power, GAMMAS)),
    "narrow": matrix_icc(NARROW, [power(1.25)] * 3),
    "lifted": matrix_icc(WIDE, [LIFTED] * 3, kind=b"scnr", paper=[0.9, 0.92, 0.7]),
    "gray": icc(b"GRAY", {b"kTRC": power(1.5)}),
    "table": table_icc(),
}


def write_profiles():
    for name, profile in PROFILES.items():
        Path(f"{name}.icc").write_bytes(profile)


def wide_to_narrow(image):
    color, alpha = split_alpha(image)
    light = (color / white(image)) ** GAMMAS
    matrix = np.linalg.solve(np.rint(NARROW * 65536), np.rint(WIDE * 65536))
    return np.dstack([(light @ matrix.T).clip(0, 1) ** 0.8 * white(image), alpha])


CONVERSION = "profile assume=wide.icc to=narrow.icc"
TestProfile = suite([Case(CONVERSION, wide_to_narrow, slack=0.2 / 255, files=write_profiles)])


def save_tagged(name, image, profile):
    Path(name).parent.mkdir(exist_ok=True)
    Image.fromarray(image[..., 0] if image.shape[2] == 1 else image).save(name, icc_profile=profile)


def profile_of(name):
    return Image.open(name).info.get("icc_profile")


def assert_like_little_cms(before, after, intent=0, levels=1):
    """Converts to the profile that `after` has, with none of the library's shortcuts."""
    source, target = (io.BytesIO(profile_of(name) or SRGB) for name in (before, after))
    options = {"outputMode": Image.open(after).mode, "flags": NO_SHORTCUTS}
    expected = ImageCms.profileToProfile(Image.open(before), source, target, intent, **options)
    assert np.abs(load(after).astype(int) - np.atleast_3d(expected)).max() <= levels, after


def test_sixteen_bits_are_within_a_level(kit):
    write_profiles()
    image = any_noise(300, 200, 3, np.uint16)
    image[:50] >>= 8
    save_pix("a.pix", image)
    kit("run", "-e", CONVERSION, "a.pix", "-o", "out")
    assert_close(load_pix("out/a.pix"), wide_to_narrow(image), 0.47 / 65535)


@pytest.mark.parametrize(
    ("to", "intent"),
    [("srgb", 0), ("Adobe-RGB", 1), ("prophoto-rgb", 2), ("linear-srgb", 3), ("gray", 0)],
)
def test_a_mixed_batch_agrees_with_little_cms(weir, to, intent):
    for name, profile in (PROFILES | {"none": None}).items():
        save_tagged(f"in/{name}.png", noise(200, 150, 1 if name == "gray" else 3), profile)
    named = ["perceptual", "relative", "saturation", "absolute"][intent]
    weir("run", "-e", f"profile to={to} intent={named}", "in", "-o", "out", "--batch", 10)
    for name in files("in"):
        assert_like_little_cms(f"in/{name}", f"out/{name}", intent, 1 + (name == "table.png"))


@pytest.mark.parametrize(
    ("name", "red", "middle"),
    [
        ("srgb", [255, 0, 0], 128),
        ("display-p3", [234, 51, 35], 128),
        ("adobe-rgb", [219, 0, 0], 127),
        ("prophoto-rgb", [179, 70, 26], 109),
        ("rec2020", [202, 59, 19], 115),
        ("linear-srgb", [255, 0, 0], 55),
    ],
)
def test_named_spaces_have_their_known_values_and_no_time(weir, name, red, middle):
    save_tagged("a.png", np.array([[[255, 0, 0], [128] * 3]], np.uint8), None)
    Path("folder").mkdir()
    file = pipeline(f"[read] / [profile] / to = {name} / [write]", "folder/p.ini")
    weir("run", file, "a.png", "-o", "out")
    # A profile's numbers have 16 binary places, and a pure power shows their rounding near 0.
    assert (load("out/a.png").clip(2) == np.clip([red, [middle] * 3], 2, 255)).all()
    assert profile_of("out/a.png")[24:36] == struct.pack(">6H", 2000, 1, 1, 0, 0, 0)


def test_a_display_p3_photo_looks_the_same(weir, shared_data):
    photo, twin = (shared_data / f"jpeg-kinds/pizza-rgb8-{n}.jpg" for n in ("displayp3", "srgb"))
    weir("run", "-e", "profile", photo, "-o", "out.png")
    assert_like_little_cms(photo, "out.png")
    before, after = (np.abs(load(n) - load(twin).astype(int)).mean() for n in (photo, "out.png"))
    assert after < before / 2


def test_more_profiles_than_are_kept_and_a_damaged_one(weir):
    for i in range(40):
        save_tagged(f"in/{i}.png", noise(9, 9), matrix_icc(WIDE, [power(1 + i / 20)] * 3))
    save_tagged("in/20 bad.png", noise(9, 9), PROFILES["wide"].replace(b"gTRC", b"none"))
    done = weir("run", "-e", "profile", "in", "-o", "out", "--jobs", 4, status=1)
    assert "20 bad.png: its ICC profile is damaged" in done.stderr
    assert len(files("out")) == 40
    for name in files("out"):
        assert_like_little_cms(f"in/{name}", f"out/{name}")


@pytest.mark.plain
def test_a_table_gives_the_same_bytes_under_oclgrind(kit):
    save_tagged("in/a.png", noise(19, 9), PROFILES["table"])
    kit("run", "-e", "profile", "in", "-o", "expected")
    for device in ("as-cpu", "as-gpu"):
        under_oclgrind(kit, "run", "-e", "profile", "in", "-o", device, "--device", device)
        assert files(device) == files("expected")


@pytest.mark.parametrize("options", [[], ["--no-fuse"]], ids=["fused", "apart"])
@pytest.mark.parametrize(
    ("stages", "name"), [("grayscale ! sepia", "wide"), ("sepia ! grayscale", "gray")]
)
def test_a_profile_does_not_outlive_a_visit_to_the_other_space(weir, stages, name, options):
    save_tagged("a.png", noise(9, 9, 1 if name == "gray" else 3), PROFILES[name])
    weir("run", "-e", stages, "a.png", "-o", "plain.png", *options)
    assert profile_of("plain.png") is None
    weir("run", "-e", f"{stages} ! profile", "a.png", "-o", "converted.png", *options)
    assert (load("converted.png") == load("plain.png")).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("to=p3", "to must be an .icc file, or one of srgb, display-p3"),
        ("to=absent.icc", "cannot read absent.icc"),
        ("assume=a.png", "a.png is no ICC profile for RGB or gray"),
        ("assume=cut.icc", "cannot use the profile cut.icc"),
        ("to=table.icc", "cannot use the profile table.icc"),  # it only goes one way
    ],
)
def test_a_wrong_profile_stops_the_run_at_once(weir, keys, message):
    write_profiles()
    Path("cut.icc").write_bytes(PROFILES["wide"][:200])
    save_tagged("a.png", noise(2, 2), None)
    assert message in weir("run", "-e", f"profile {keys}", "a.png", "-o", "out", status=2).stderr
