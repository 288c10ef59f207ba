"""Random pictures, and JPEG files sound and damaged. WEIR_JPEG_CASES multiplies their numbers."""

import os

import numpy as np
from jpeg_writer import SAMPLINGS, write_jpeg
from operators import save_pix
from pictures import encoded, photo, save
from PIL import Image, ImageOps

TIMES = int(os.environ.get("WEIR_JPEG_CASES", "1"))
LIMIT = ["--set", "read.max_pixels=100000"]  # for a mutant's header


def scene(width, height, random):
    """Smooth, with a flat band and some grain, so that blocks differ in length."""
    grain = random.normal(0, random.choice([0, 3, 12, 60]), (height, width, 3))
    image = (np.asarray(photo(width, height)) + grain).clip(0, 255).astype(np.uint8)
    image[: random.integers(height) // 2] = random.integers(0, 256, 3)
    return image


def random_size(random, longest):
    return [int(random.integers(1, random.choice([6, 20, longest, longest]))) for _ in "xy"]


def oriented(file, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    contents = exif.tobytes()
    return file[:2] + b"\xff\xe1" + (len(contents) + 2).to_bytes(2, "big") + contents + file[2:]


def save_random_files(count, longest, seed):
    """Every sampling comes in turn, and every other file is turned."""
    random = np.random.default_rng(seed)
    for number in range(count):
        file = write_jpeg(
            scene(*random_size(random, longest), random),
            list(SAMPLINGS)[number % len(SAMPLINGS)],
            random,
            restart=int(random.choice([0, 0, 0, 1, 3, 40])),
            tables=[(0, 1, 2), (0, 1, 1), (3, 3, 3)][number % 3],
            coarsest=int(random.choice([1, 8, 60, 300])),
        )
        orientation = int(random.integers(1, 9)) if random.random() < 0.5 else 1
        save(f"in/{number:04}.jpg", oriented(file, orientation))


def save_scenes(count, longest, random):
    for number in range(count):
        image = scene(*random_size(random, longest), random)
        save_pix(f"in/{number}.pix", image if number % 4 else image[..., :1])


def save_exaggerated(count, random):
    """Small files with coefficients that no picture has."""

    def exaggerate(plane):
        block, largest = plane[0, 0], 1 << int(random.integers(6, 14))
        count = int(random.choice([1, 2, 5, 64]))
        block.flat[random.integers(0, 64, count)] = random.integers(-largest, largest, count)

    for number in range(count):
        options = {"coarsest": int(random.choice([1, 1, 4, 40000])), "change": exaggerate}
        save(f"in/{number}.jpg", write_jpeg(scene(16, 16, random), "gray", random, **options))


def by_pillow(path, reduction=1):
    image = Image.open(path)
    image.draft(image.mode, (image.width // reduction, image.height // reduction))
    return np.atleast_3d(np.asarray(ImageOps.exif_transpose(image)))


def mutated(file, random):
    """Mostly in the scan, and without making a marker, so that the kernels get to see it."""
    data = bytearray(file)
    first = 2 if random.random() < 0.2 else file.index(b"\xff\xda") + 14
    at, count = int(random.integers(first, len(data) - 2)), int(random.choice([1, 2, 20, 300]))
    kind = random.integers(5)
    if kind == 0:
        del data[at : min(at + count, len(data) - 2)]
    elif kind == 1:
        data[at:at] = random.integers(0, 255, count, np.uint8).tobytes()
    elif kind == 2:
        data[at:at] = [b"\0", b"\xff\0"][count % 2] * count
    else:
        data[at] ^= 1 << int(random.integers(8))
    return bytes(data)


def save_mutants(count, side):
    random = np.random.default_rng(count)
    images = [scene(side + i, side - i, random) for i in range(4)]
    sound = [encoded(images[0], "JPEG"), encoded(images[1][..., :1], "JPEG", quality=20)]
    sound += [write_jpeg(images[2], "420", random, restart=2), write_jpeg(images[3], "444", random)]
    for number in range(count):
        file = sound[number % len(sound)]
        save(f"in/{number:04}.jpg", mutated(file, random) if number % 9 else file)
