"""What is carried from file to file. ExifTool writes the inputs and reads the results."""

import io
import json
import shutil
import struct
import subprocess
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import files, require
from pictures import (
    chunk,
    encoded,
    jpeg_bytes,
    load,
    noise,
    png_bytes,
    png_chunks,
    save,
    with_chunks,
)
from PIL import Image, ImageCms, ImageOps

pytestmark = pytest.mark.usefixtures("every_codec")
KINDS = ["jpeg", "png", "webp", "tiff"]
SAFE = {
    "IFD0:Artist": "Zoë Author",
    "IFD0:Copyright": "© Rights & Co",
    "ExifIFD:DateTimeOriginal": "2021:03:04 05:06:07",
    "ExifIFD:OffsetTimeOriginal": "-08:00",
}
PRIVATE = {
    "GPS:GPSLatitude": 48.5,
    "ExifIFD:SerialNumber": "SECRET-1",
    "ExifIFD:ExposureTime": 0.125,
    "IFD0:Model": "SECRET-2",
    "XMP-photoshop:City": "SECRET-3",
    "XMP-aux:LensSerialNumber": "SECRET-4",
}
STALE = {
    "IFD0:Orientation": 6,
    "ExifIFD:ExifImageWidth": 64,
    "XMP-tiff:Orientation": 6,
    "XMP-exif:ExifImageHeight": 48,
}
PREVIEWS = ["IFD1:ThumbnailImage", "XMP-xmp:ThumbnailImage", "Photoshop:PhotoshopThumbnail"]


def exiftool(*arguments):
    require(shutil.which("exiftool"), "libimage-exiftool-perl")
    return subprocess.check_output(["exiftool", "-n", "-q", "-m", *arguments])


def set_tags(tags, *arguments):
    exiftool(
        "-overwrite_original", *(f"-{name}={value}" for name, value in tags.items()), *arguments
    )


def read_tags(folder):
    found = json.loads(exiftool("-j", "-G1", "-a", "-r", folder))
    assert len(found) == len(files(folder))
    return {tags["SourceFile"]: tags for tags in found}


def to_every_kind(weir, keys="", source="in"):
    for kind in KINDS:
        weir("run", "-e", f"write format={kind} {keys}", source, "-o", f"out/{kind}")


@pytest.mark.parametrize("policy", ["safe", "keep", "strip"])
def test_each_policy_between_all_formats(weir, policy):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for kind in KINDS:
        save(f"in/{kind}.{kind}", encoded(noise(64, 48), kind, icc_profile=profile))
    save("preview.jpg", jpeg_bytes(8, 8))
    previews = [f"-{name}<=preview.jpg" for name in PREVIEWS]
    set_tags(SAFE | PRIVATE | STALE, *previews, "-ExifByteOrder=MM", "in")
    for tags in read_tags("in").values():
        assert (SAFE | PRIVATE | STALE).items() <= tags.items() and PREVIEWS[1] in tags
    to_every_kind(weir, "" if policy == "safe" else f"metadata={policy}")

    wanted = {"safe": SAFE, "keep": SAFE | PRIVATE, "strip": {}}[policy]
    for path, tags in read_tags("out").items():
        known = [*SAFE, *PRIVATE, *STALE, *PREVIEWS, "ExifTool:Warning"]
        assert {name: tags[name] for name in known if name in tags} == wanted, path
        content, picture = Path(path).read_bytes(), Image.open(path)
        assert (b"SECRET" in content) == (policy == "keep")
        assert b"JFIF" not in content[20:] and b"/9j/" not in content
        assert picture.size == (48, 64) and picture.info["icc_profile"] == profile


def test_a_cameras_maker_note_and_thumbnail_are_left_behind(weir, shared_data):
    to_every_kind(weir, "metadata=keep", shared_data / "jpeg-kinds/Canon_PowerShot_S40.jpg")
    for tags in read_tags("out").values():
        assert tags["IFD0:Model"] == "Canon PowerShot S40" and tags["ExifIFD:FNumber"] == 4.9
        assert not any(name.startswith(("Canon", "IFD1", "ExifTool:Warning")) for name in tags)


def test_credits_are_gathered_from_wherever_they_are(weir):
    author, rights = SAFE["IFD0:Artist"], SAFE["IFD0:Copyright"]
    time = "2021:03:04 05:06:07-08:00"
    for name in ["xmp", "attributes", "iptc"]:
        save(f"in/{name}.jpg", jpeg_bytes())
    xmp = {"XMP:Creator": author, "XMP:Rights": rights, "XMP-photoshop:DateCreated": time}
    set_tags(xmp | {"XMP:City": "SECRET"}, "in/xmp.jpg")
    set_tags(xmp | {"IFD0:Artist": "   "}, "-api", "compact=shorthand", "in/attributes.jpg")
    iptc = {"By-line": author, "CopyrightNotice": rights, "City": "SECRET"}
    iptc |= {"DateCreated": time[:10], "TimeCreated": time[11:]}
    set_tags({f"IPTC:{name}": value for name, value in iptc.items()}, "in/iptc.jpg")
    texts = chunk(b"tEXt", b"Author\0" + author.encode("latin-1"))
    texts += chunk(b"iTXt", b"Copyright\0\1\0en\0\0" + zlib.compress(rights.encode()))
    texts += chunk(b"zTXt", b"Creation Time\0\0" + zlib.compress(b"Thu, 4 Mar 2021 05:06:07 -0800"))
    texts += chunk(b"tEXt", b"Comment\0SECRET")
    save("in/text.png", with_chunks(png_bytes(noise(9, 9)), after=texts))
    to_every_kind(weir)
    for path, tags in read_tags("out").items():
        assert {name: tags.get(name) for name in SAFE} == SAFE, path
        assert b"SECRET" not in Path(path).read_bytes()
    assert Image.open("out/png/text.png").info["Author"] == author


def test_an_author_that_is_never_closed_leaks_nothing(weir):
    xmp = b"<dc:creator>Someone</dc:Creator><photoshop:City>SECRET</photoshop:City>"
    text = chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + xmp)
    save("a.png", with_chunks(png_bytes(noise(9, 9)), text))
    weir("run", "-e", "write", "a.png", "-o", "b.png")
    assert b"SECRET" not in Path("b.png").read_bytes()


def test_keep_carries_iptc_and_comments_where_they_fit(weir):
    save("in/a.jpg", jpeg_bytes())
    set_tags({"IPTC:City": "Oslo", "IPTC:ImageOrientation": "L", "Comment": "Hello"}, "in")
    to_every_kind(weir, "metadata=keep")
    found = read_tags("out")
    jpeg, tiff = found["out/jpeg/a.jpg"], found["out/tiff/a.tif"]
    assert jpeg["IPTC:City"] == tiff["IPTC:City"] == "Oslo" and "IPTC:ImageOrientation" not in jpeg
    assert jpeg["File:Comment"] == found["out/png/a.png"]["PNG:Comment"] == "Hello"


def test_keep_carries_the_resolution(weir):
    for kind in ["jpeg", "png", "tiff"]:
        save(f"in/{kind}.{kind}", encoded(noise(9, 9), kind, dpi=(300, 150)))
    plain = jpeg_bytes()
    save("in/metric.jpg", plain[:13] + struct.pack(">BHH", 2, 118, 59) + plain[18:])
    to_every_kind(weir, "metadata=keep")
    for path, tags in read_tags("out").items():
        names = ["XResolution", "YResolution", "ResolutionUnit"]
        assert [tags[f"IFD0:{name}"] for name in names] == [300, 150, 2], path
        if "webp" not in path:
            assert Image.open(path).info["dpi"] == pytest.approx((300, 150), abs=0.02), path
    weir("run", "-e", "write format=png", "in", "-o", "safe")
    assert not any(Image.open(f"safe/{name}").info for name in files("safe"))


def test_the_resolution_turns_with_the_picture(weir):
    for orientation in [3, 6]:
        exif = Image.Exif()
        exif[0x0112] = orientation
        for kind in ["jpeg", "png"]:
            data = encoded(noise(9, 9), kind, dpi=(300, 150), exif=exif)
            save(f"in/{orientation}-own-{kind}.{kind}", data)
    for kind in KINDS:
        save(f"in/6-tagged-{kind}.{kind}", encoded(noise(9, 9), kind))
    stored = {"IFD0:Orientation": 6, "IFD0:ResolutionUnit": 2}
    for group in ["IFD0", "XMP-tiff"]:
        stored |= {f"{group}:XResolution": 300, f"{group}:YResolution": 150}
    set_tags(stored, "-ExifByteOrder=MM", *Path("in").glob("6-tagged-*"))
    to_every_kind(weir, "metadata=keep")
    for path, tags in read_tags("out").items():
        upright = (150, 300) if "/6-" in path else (300, 150)
        for group in ["IFD0", "XMP-tiff"] if "tagged" in path else ["IFD0"]:
            assert (tags[f"{group}:XResolution"], tags[f"{group}:YResolution"]) == upright, path
        if "/webp/" not in path:
            assert Image.open(path).info["dpi"] == pytest.approx(upright, abs=0.02), path


def test_an_equal_resolution_is_written_alike_whether_turned_or_not(weir):
    xmp = b"<r:Description xmlns:r='r' xmlns:t='t' t:XResolution='72/1' t:YResolution='144/2'/>"
    texts = chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + xmp)
    for orientation in [1, 6]:
        exif = b"MM\0*" + struct.pack(">IH", 8, 3)
        exif += struct.pack(">HHIH2x", 0x0112, 3, 1, orientation)
        exif += struct.pack(">HHIIHHII4x4I", 0x011A, 5, 1, 50, 0x011B, 5, 1, 58, 72, 1, 144, 2)
        picture = with_chunks(png_bytes(noise(1, 1)), texts + chunk(b"eXIf", exif))
        save(f"in/{orientation}.png", picture)
    weir("run", "-e", "write metadata=keep", "in", "-o", "out")
    written = files("out")
    assert written["1.png"] == written["6.png"] and xmp in written["6.png"]
    assert Image.open("out/6.png").getexif()[0x011B].numerator == 144


def test_xmp_stays_well_formed_without_what_is_stale(weir):
    def packet(attributes="", elements=""):
        start = f"<r:Description xmlns:r='r' xmlns:t='t' t:Title = \"a > b\"{attributes}>"
        return f"{start}<t:Kept>t:Orientation='6'</t:Kept>{elements}</r:Description>".encode()

    elements = (
        "<t:ImageWidth/><t:Thumbnails a='>'><t:li>x</t:li></t:Thumbnails ><t:Any>/9j/4A</t:Any>"
    )
    whole = packet("\n t:Orientation='6' t:Data=\"iVBORw0KGg\"", elements)
    ElementTree.fromstring(whole)
    texts = chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + whole)
    texts += chunk(b"tEXt", b"exif:Orientation\x006") + chunk(b"tEXt", b"Raw profile type exif\0ff")
    save("a.png", with_chunks(png_bytes(noise(9, 9)), texts))
    weir("run", "-e", "write metadata=keep", "a.png", "-o", "b.png")
    assert Image.open("b.png").text == {"XML:com.adobe.xmp": packet().decode()}


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp", "late"])
def test_pictures_are_turned_upright(weir, kind):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x112] = orientation
        content = encoded(noise(37, 21), "png" if kind == "late" else kind, exif=exif)
        save(f"in/{orientation}", content)
        if kind == "late":
            late = chunk(b"eXIf", dict(png_chunks(content))[b"eXIf"])
            save(f"in/{orientation}", with_chunks(png_bytes(noise(37, 21)), after=late))
    weir("run", "-e", "write format=png metadata=keep", "in", "-o", "out")
    for orientation in range(1, 9):
        expected = ImageOps.exif_transpose(Image.open(f"in/{orientation}"))
        assert np.array_equal(load(f"out/{orientation}.png"), expected)
        assert not Image.open(f"out/{orientation}.png").getexif()


def test_display_p3_looks_the_same_in_every_format(weir, shared_data):
    source = shared_data / "jpeg-kinds/pizza-rgb8-displayp3.jpg"
    to_every_kind(weir, "metadata=strip", source)
    for name in files("out"):
        assert (
            Image.open(f"out/{name}").info["icc_profile"] == Image.open(source).info["icc_profile"]
        )
        assert np.abs(load(f"out/{name}") - load(source).astype(int)).mean() < 3


def test_gray_looks_the_same_as_webp(weir):
    gray = noise(40, 30, 1)
    save("a.png", with_chunks(png_bytes(gray), chunk(b"gAMA", struct.pack(">I", 100000))))
    weir("run", "-e", "write lossless=yes", "a.png", "-o", "a.webp")
    picture = Image.open("a.webp")
    profile, screen = io.BytesIO(picture.info["icc_profile"]), ImageCms.createProfile("sRGB")
    shown = np.asarray(ImageCms.profileToProfile(picture, profile, screen))
    assert np.abs(shown - 255 * (1.055 * (gray / 255) ** (1 / 2.4) - 0.055).clip(0)).max() <= 1


def test_a_large_profile_spans_segments(weir):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = struct.pack(">I", 600_000) + (profile + noise(500, 400).tobytes())[4:600_000]
    save("in/a.jpg", jpeg_bytes(icc_profile=profile))
    to_every_kind(weir)
    assert [Image.open(f"out/{name}").info["icc_profile"] for name in files("out")] == [profile] * 4


def test_damaged_metadata_costs_no_picture(weir):
    save("a.jpg", jpeg_bytes(8, 8))
    more = {"XMP:Creator": "A & é", "XMP:CreateDate": "2020:01:02 03:04", "IPTC:By-line": "B"}
    set_tags(PRIVATE | STALE | more | {"IPTC:CopyrightNotice": "C"}, "a.jpg")
    whole, random = Path("a.jpg").read_bytes(), np.random.default_rng(5)
    places, at = [], 20
    while whole[at + 1] >= 0xE0:
        end = at + 2 + int.from_bytes(whole[at + 2 : at + 4], "big")
        places += [place for place in range(at + 4, end) if whole[place] != ord(" ")]
        at = end
    for index in range(600):
        content = bytearray(whole)
        for place in random.choice(places, 12):
            content[place] = random.choice([*b"<>/&'= \1\4\xff", random.integers(256)])
        save(f"in/{index}.jpg", bytes(content))
    to_every_kind(weir, "metadata=keep")
    assert len(files("out")) == 600 * len(KINDS)
