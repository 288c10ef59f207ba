"""The sets of pictures that are measured, made from the photos in Debian's mate-backgrounds."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

Recipe = Callable[[list[Image.Image]], Iterator[Image.Image]]

THREADS = 8
MIXED_SIZES = [(160, 120), (640, 480), (333, 1001), (1280, 853), (2048, 1365), (3000, 2000)]


def full_hd(photos: list[Image.Image]) -> Iterator[Image.Image]:
    for photo in photos:
        yield ImageOps.fit(photo, (1920, 1080), Image.Resampling.LANCZOS)


def mixed(photos: list[Image.Image]) -> Iterator[Image.Image]:
    """Every picture has a size of its own."""
    for index, photo in enumerate(photos):
        width, height = MIXED_SIZES[index * 5 % len(MIXED_SIZES)]
        yield ImageOps.fit(photo, (width + index, height + 2 * index), Image.Resampling.LANCZOS)


def noisy(photos: list[Image.Image]) -> Iterator[Image.Image]:
    """Twelve megapixels, with the grain of a small sensor."""
    random = np.random.default_rng(1)
    for photo in photos[::3]:
        clean = np.asarray(ImageOps.fit(photo, (4000, 3000)))
        grain = 8 * random.standard_normal(clean.shape, dtype=np.float32)
        yield Image.fromarray((clean + grain).clip(0, 255).astype(np.uint8))


def square(photos: list[Image.Image]) -> Iterator[Image.Image]:
    for photo in photos:
        yield ImageOps.fit(photo, (256, 256))


def small(photos: list[Image.Image]) -> Iterator[Image.Image]:
    """The commonest size in ImageNet."""
    for photo in photos:
        yield ImageOps.fit(photo, (500, 375))


def tiny(photos: list[Image.Image]) -> Iterator[Image.Image]:
    yield ImageOps.fit(photos[0], (32, 24))


RECIPES: dict[str, Recipe] = {
    "1080p": full_hd,
    "mixed": mixed,
    "12 MP": noisy,
    "256 x 256": square,
    "500 x 375": small,
    "tiny": tiny,
}


def remove_folder(folder: Path) -> None:
    """On many threads, since freeing gigabytes takes longer than Weir takes to write them."""
    if folder.exists():
        in_parallel(Path.unlink, list(folder.iterdir()))
        folder.rmdir()


def in_parallel(action: Callable[[Path], object], paths: list[Path]) -> None:
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(lambda first: list(map(action, paths[first::THREADS])), range(THREADS)))


class Corpus:
    def __init__(self, photos: Path, scratch: Path) -> None:
        self.photos = [
            Image.open(path).convert("RGB") for path in sorted(photos.glob("*.[jJ][pP]*[gG]"))
        ]
        if not self.photos:
            raise SystemExit(f"no photos in {photos}; install mate-backgrounds, or give --photos")
        self.scratch = scratch

    def originals(self, kind: str) -> list[Path]:
        """Baseline 4:2:0 JPEG at quality 90, without restart markers."""
        folder = self.scratch / f"originals {kind}"
        if not folder.exists():
            folder.mkdir()
            for index, picture in enumerate(RECIPES[kind](self.photos)):
                picture.save(folder / f"{index:02}.jpg", quality=90, subsampling="4:2:0")
        return sorted(folder.iterdir())

    def repeated(self, kind: str, count: int) -> Path:
        """A folder of copies under new names. It replaces the last one."""
        originals = self.originals(kind)
        folder = self.scratch / "in"
        remove_folder(folder)
        folder.mkdir()

        def make(copy: Path) -> None:
            source = originals[int(copy.stem.removeprefix("photo-")) % len(originals)]
            if kind == "tiny":
                copy.symlink_to(source)
            else:
                shutil.copyfile(source, copy)

        in_parallel(make, [folder / f"photo-{index:08}.jpg" for index in range(count)])
        return folder
