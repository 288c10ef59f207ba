"""Test pictures, and references in float64. An image is an array of height, width and channels."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

SEPIA = np.array([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]])
COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
SIZES = [(1, 1), (1, 41), (43, 1), (7, 1), (8, 2), (17, 1), (5, 5), (33, 31), (257, 131)]


def noise(width, height, channels=3, dtype=np.uint8, seed=0):
    random = np.random.default_rng([seed, width, height, channels])
    top = np.iinfo(dtype).max
    image = random.integers(0, top, (height, width, channels), dtype, endpoint=True)
    image[random.random((height, width)) < 0.05] = top
    return image


def photo(width, height):
    """Smooth, with some detail."""
    coarse = Image.fromarray(noise(width // 40 + 2, height // 40 + 2))
    return coarse.resize((width, height), Image.Resampling.BICUBIC)


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_bytes(image, claimed_size=None):
    """By hand, since Pillow has no 16-bit colour."""
    height, width, channels = image.shape
    depth, color_type = 8 * image.itemsize, COLOR_TYPES[channels]
    header = struct.pack(">IIBBBBB", *(claimed_size or (width, height)), depth, color_type, 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(image.dtype.newbyteorder(">")).tobytes() for row in image)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def png_chunks(data):
    """Pairs of type and contents."""
    at = 8
    while at < len(data):
        (length,) = struct.unpack(">I", data[at : at + 4])
        kind, contents = data[at + 4 : at + 8], data[at + 8 : at + 8 + length]
        assert data[at : at + length + 12] == chunk(kind, contents)
        yield kind, contents
        at += length + 12


def load_deep_png(data):
    """Filters never mix a sample's two bytes, so Pillow can read each half as a PNG of 8 bits."""
    height = struct.unpack(">I", data[20:24])[0]
    stream = b"".join(contents for kind, contents in png_chunks(data) if kind == b"IDAT")
    rows = np.frombuffer(zlib.decompress(stream), np.uint8).reshape(height, -1)
    header = chunk(b"IHDR", data[16:24] + b"\x08" + data[25:29])
    halves = []
    for first in (1, 2):
        pixels = chunk(
            b"IDAT", zlib.compress(np.hstack([rows[:, :1], rows[:, first::2]]).tobytes(), 0)
        )
        half = Image.open(io.BytesIO(data[:8] + header + pixels + chunk(b"IEND", b"")))
        halves.append(np.atleast_3d(np.asarray(half)).astype(np.uint16))
    return halves[0] << 8 | halves[1]


def with_chunks(png, before=b"", after=b""):
    """Adds chunks on either side of the pixels."""
    return png[:33] + before + png[33:-12] + after + png[-12:]


def encoded(image, kind, **options):
    """By Pillow, from an array or from an image of its own."""
    if isinstance(image, np.ndarray):
        image = Image.fromarray(image[..., 0] if image.shape[2] == 1 else image)
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def load(path):
    data = Path(path).read_bytes()
    if data.startswith(b"\x89PNG") and data[24] == 16:
        return load_deep_png(data)
    return np.atleast_3d(np.asarray(Image.open(io.BytesIO(data))))


def jpeg_bytes(width=64, height=48, seed=0, **options):
    return encoded(noise(width, height, seed=seed), "JPEG", **options)


def save(path, content):
    """Bytes as they are, and an image as PNG."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content if isinstance(content, bytes) else png_bytes(content))
    return content


def save_set(folder="in", sizes=SIZES, channels=(3,), dtypes=(np.uint8,)):
    """Returns the images by name, in the order in which they are read: the formats alternate."""
    images = {}
    for size in sizes:
        for dtype in dtypes:
            for count in channels:
                name = f"{len(images):03}.png"
                images[name] = save(f"{folder}/{name}", noise(*size, count, dtype))
    return images


def split_alpha(image):
    colors = 1 if image.shape[2] < 3 else 3
    return image[..., :colors].astype(np.float64), image[..., colors:]


def sepia(image, amount=1.0):
    color, alpha = split_alpha(image)
    color = np.broadcast_to(color, (*image.shape[:2], 3))
    toned = color + amount * (color @ SEPIA.T - color)
    return np.dstack([toned.clip(0, np.iinfo(image.dtype).max), alpha])


def grayscale(image):
    color, alpha = split_alpha(image)
    return np.dstack([color @ [0.299, 0.587, 0.114] if color.shape[2] == 3 else color, alpha])


def negative(image):
    color, alpha = split_alpha(image)
    return np.dstack([np.iinfo(image.dtype).max - color, alpha])


def box(image):
    padded = np.pad(image.astype(np.float64), ((1, 1), (1, 1), (0, 0)), "edge")
    return np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (0, 1)).mean(axis=(3, 4))


def through(image, *stages):
    """Rounds after each stage."""
    for stage in stages:
        image = np.rint(stage(image)).astype(image.dtype)
    return image


def assert_rounds(result, exact):
    """The nearest level, but for a near tie."""
    assert result.shape == exact.shape
    assert np.abs(result - exact).max() <= (0.501 if result.itemsize == 1 else 0.52)
