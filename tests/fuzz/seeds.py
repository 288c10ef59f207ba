"""Tiny inputs for each fuzz target, all of which it must accept.

Usage: seeds.py FOLDER [TARGET...]    writes FOLDER/TARGET/NUMBER
"""

import io
import json
import struct
import sys
from pathlib import Path

import numpy as np
from pictures import chunk, encoded, noise, png_bytes, with_chunks
from PIL import Image, ImageCms, PngImagePlugin
from seed_models import onnx_models, resnet_weights

PIPELINE = """# A copy, and a blend.
[pipeline]
description = "Two ways"
batch = 4
memory = 1G

[read]
path = 'in' ; a comment

[warm]
op = tone
amount = 0.5
color = #ff8800
weights = 1 2, 3; -4.5e1
param.gain = 2
parallelism = 2
require = width > 0
code = |
    r = g;

    g = b;

[blend]
from = read, warm
device = host
fit = cover
room = 12K
enlarge = yes
ensure = height < 9

[write]
"""
KERNEL = """#pragma OPENCL FP_CONTRACT OFF
#define TWICE(v) \\
    (float2)(v, v)
constant float table[2] = {1.0f, 0x1p-3f};
/* a */ kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(global float4 *out,
local int *p)
{
    local float tile[8], sum; // b
#if A
    out[0].xy = TWICE(tile[1]) + ((float4)('c', (float2)(1), 2)).s21;
#else
    _Pragma("unroll") out->lo.x += (uchar)out[1].even.y;
#endif
}
"""
SCHEMA = Path(__file__).parents[1] / "schema/kinds.ini"
XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF><rdf:Description tiff:Orientation="6"
xmp:CreateDate='2022-03-05T14:30:00.5+01:00'><!-- a --><dc:creator><rdf:Seq><rdf:li>A &amp; B
</rdf:li><rdf:li><![CDATA[C]]>&#233;&#x41;</rdf:li></rdf:Seq></dc:creator><xmp:Thumbnails><a/>
</xmp:Thumbnails><dc:rights>D</dc:rights></rdf:Description></rdf:RDF></x:xmpmeta>"""
IPTC = b"\x1c\2\x50\0\3Ada\x1c\2\x37\0\x0820220305\x1c\2\x3c\0\x0b143000+0100\x1c\2\xca\0\1x"
NOTES = b"Author\0Ad\xe9\0Creation Time\0Sat, 5 Mar 2022 14:30:00 GMT\0Comment\0Hello\0"


def exif(orientation=1):
    tags = Image.Exif()
    tags.update({0x0112: orientation, 0x013B: "Ada", 0x011A: 72.0, 0x011B: 72.0, 0x0128: 2})
    tags.update({0x8769: {0x9003: "2022:03:05 14:30:00"}, 0x8825: {1: "N"}})
    return tags.tobytes()


def profile():
    made = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return made[:24] + bytes(12) + made[36:]  # without the time, so that runs repeat


def plain_jpegs():
    def segment(marker, contents):
        return bytes([0xFF, marker]) + struct.pack(">H", len(contents) + 2) + contents

    picture = noise(17, 9)
    small = encoded(picture, "jpeg", quality=10, optimize=True)
    resource = b"Photoshop 3.0\08BIM\4\4\0\0" + struct.pack(">I", len(IPTC)) + IPTC
    notes = segment(0xED, resource) + segment(0xFE, b"Hello")
    notes += segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0" + XMP)

    # Two MCUs with a restart between them: the same one twice, in a picture twice as wide.
    one = encoded(noise(8, 8, 1), "jpeg", quality=10, optimize=True)
    head, scan = one.replace(b"\x08\0\x08\0\x08\1", b"\x08\0\x08\0\x10\1")[:-2].split(b"\xff\xda")
    restarts = head + segment(0xDD, b"\0\1") + b"\xff\xda" + scan + b"\xff\xd0" + scan[8:]
    return [
        small[:2] + notes + small[2:],
        restarts + b"\xff\xd9",
        encoded(picture, "jpeg", subsampling=1, exif=exif(6), dpi=(300, 300)),
        encoded(picture, "jpeg", subsampling=0, optimize=True, icc_profile=profile()),
    ]


def jpegs():
    ink = Image.fromarray(noise(9, 9)).convert("CMYK")
    return [*plain_jpegs(), encoded(noise(9, 9), "jpeg", progressive=True), encoded(ink, "jpeg")]


def pngs():
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", "Ada", zip=True)
    text.add_text("Comment", "Hello")
    text.add_itxt("XML:com.adobe.xmp", XMP.decode(), zip=True)
    text.add_text("Raw profile type iptc", f"\niptc\n{len(IPTC)}\n{IPTC.hex()}\n")
    primaries = struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)
    space = chunk(b"gAMA", struct.pack(">I", 55555)) + chunk(b"cHRM", primaries)
    palette = Image.fromarray(noise(3, 2)).quantize(4)
    return [
        encoded(noise(3, 2), "png", pnginfo=text, exif=exif(5), dpi=(72, 72)),
        encoded(palette, "png", transparency=0, icc_profile=profile()),
        with_chunks(png_bytes(noise(2, 2, 4, np.uint16)), space),
    ]


def tiffs():
    import tifffile

    def written(array, **options):
        file = io.BytesIO()
        tifffile.imwrite(file, array, metadata=None, **options)
        return file.getvalue()

    picture = Image.fromarray(noise(3, 2))
    return [
        encoded(picture, "tiff", tiffinfo={0x0112: 7, 0x013B: "Ada", 700: XMP}),
        encoded(picture.convert("1"), "tiff", compression="packbits"),
        encoded(picture.convert("CMYK"), "tiff", compression="tiff_lzw"),
        encoded(picture.convert("YCbCr"), "tiff"),
        encoded(picture.quantize(4), "tiff"),
        written(noise(17, 3, 1)[..., 0], tile=(16, 16), bigtiff=True),
        written(np.ones((4, 2, 3), "f4"), photometric="rgb", planarconfig="separate"),
        written(noise(3, 2, 4, np.uint16), photometric="rgb", extrasamples=[1], byteorder=">"),
    ]


def webps():
    frames = [Image.fromarray(noise(4, 4, 4, seed=seed)) for seed in range(2)]
    return [
        encoded(noise(5, 3), "webp", exif=exif(8), xmp=XMP),
        encoded(frames[0], "webp", lossless=True, save_all=True, append_images=frames[1:]),
    ]


def y4ms():
    sizes = {"420jpeg": 17, "420mpeg2": 17, "422p10": 42, "444": 27, "mono16 XCOLORRANGE=FULL": 18}
    return [
        f"YUV4MPEG2 W3 H3 F25:1 It A1:1 C{layout}\nFRAME\n".encode() + bytes(range(size))
        for layout, size in sizes.items()
    ]


def npys():
    def written(array, version):
        file = io.BytesIO()
        np.lib.format.write_array(file, array, version)
        return file.getvalue()

    numbers = np.arange(6).reshape(1, 2, 3)
    return [
        written(numbers.astype("<f4"), (1, 0)),
        written(numbers.astype(">i2").T, (2, 0)),
        written(np.array(7, "u8"), (3, 0)),
    ]


def items():
    def serialised(payload, data, fields=b"null", attachments=(), sides=(0, 0, 0), dimensions=()):
        pieces = [b"key\0", b"path\0", fields + b"\0", data, *attachments]
        shape = struct.pack("=5I20xI12x", payload, 0, *sides, len(dimensions))
        length = 0 if any(sides) or dimensions else len(data)
        shape += struct.pack("=7Q", *dimensions, *[0] * (6 - len(dimensions)), length)
        body = shape + b"".join(struct.pack("=Q", len(piece)) + piece for piece in pieces)
        return struct.pack("=4Q", 0x0100000072696557, 32 + len(body), 3, 1) + body

    columns = [(b"n", 6, 0, 1, 448), (b"t", 6, 1, 1, 512), (b"", 0, 0, 7, 576)]
    table = struct.pack("=Q", 3) + b"".join(struct.pack("=104sIIQQ", *one) for one in columns)
    table = table.ljust(448, b"\0") + struct.pack("=q56xq56x7s", 5, 4, b"n\0t\0hi")
    return [
        serialised(1, b"", b'{"a": [1, 2.5, "b"]}'),
        serialised(2, b"bytes"),
        serialised(4, bytes(6), attachments=[b"format\0", b"png\0"], sides=(2, 1, 3)),
        serialised(8, bytes(6), dimensions=(2, 3)),
        serialised(16, table),
    ]


def learnt_models():
    def column(number):
        return {"name": f"c{number}", "column": number, "low": -1, "high": 2.5, "mean": 0}

    model = {"format": "weir-evolve", "version": 1, "takes": "rows", "columns": 3, "degree": 1}
    model |= {"label": column(3), "features": [column(1), column(2)]}
    classifier = {"takes": "fields", "fields": "a, b", "shared": True, "classes": ["x", 1, 2]}
    return [
        json.dumps(model | {"coefficients": [[0.5, 1, 2, 3, 4]]}),
        json.dumps(model | classifier | {"coefficients": [[1, 2, 3]] * 3}),
    ]


SEEDS = {
    "condition": lambda: [
        "0 < sharpness <= 100 and not (width * 2 % 5 >= -height or ok == true)",
        "has(box.x) && abs(box.x) / 2 != min(1e3, max(count, .5)) || len(name) + 1 = 3",
        "matches(labels[0].label, 'c*[a-z]') and path != \"x\" and len(labels) - bits > 0",
    ],
    "csv": lambda: [
        'name,size,ratio\r\n"a, ""b""",1,2.5e-3\r\nc,007,NA\r\nd,"1,234",-inf\r\nTotal,3,4\r\n',
        "A title\n\nname;price\nK\xe4se;1.234,50\nBrot;2,5\n".encode("cp1252"),
        "x\ty\n1\t9007199254740993\n2\t0.1234567890123456789012\n".encode("utf-16"),
        "sep=|\na|b\n1|2\n",
        "\ufeff 1  2.0\n 3  4.5\n",
    ],
    "cube": lambda: [
        'TITLE "a"\nLUT_3D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 2 1\n' + "0 .5 1e0 # a\n" * 8,
        "\ufeffLUT_1D_SIZE 2\r\nLUT_1D_INPUT_RANGE -1 1\r\n0 0 0\r\n1 1 1\r\n",
    ],
    "expression": lambda: [
        "tone amount=0.5 ! tone code='a b' ! filter where=width!=3\ntone2.count=7\npipeline.jobs=2",
        'rows path="a b" ! write\nwrite.param.x=1',
    ],
    "ini": lambda: [
        PIPELINE,
        "\ufeff[read]\r\n[write]\r\n",
        "[rows]\n[write]".encode("utf-16"),
        b"[read]\nparam.caf\xe9 = 1\n[write]",  # a name that is not UTF-8
    ],
    "item": items,
    "jpeg": jpegs,
    "jpeg_index": plain_jpegs,
    "kernel": lambda: [KERNEL],
    "learnt": learnt_models,
    "market": lambda: [
        "%%MatrixMarket matrix coordinate real symmetric\n% a\n2 2 2\n1 1 1.5\n2 1 -2e3\n",
        "%%MatrixMarket matrix coordinate pattern general\r\n2 3 1\r\n2 3\r\n",
        "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n",
    ],
    "metadata": lambda: [b"\0" + exif()[6:], b"\1" + XMP, b"\2" + IPTC, b"\3" + NOTES],
    "moment": lambda: ["2026-03-01T12:30:05.25+01:00", "2026-03-01", "1.5e9"],
    "npy": npys,
    "onnx": onnx_models,
    "png": pngs,
    "safetensors": resnet_weights,
    "schema": lambda: [SCHEMA.read_text(), "[City]\nsize = int\n"],
    "tiff": tiffs,
    "webp": webps,
    "y4m": y4ms,
}


def write_seeds(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target]()):
        (folder / f"{number:02}").write_bytes(seed.encode() if isinstance(seed, str) else seed)


if __name__ == "__main__":
    for name in sys.argv[2:] or SEEDS:
        write_seeds(name, Path(sys.argv[1], name))
