"""What every image operator is put through. A test file lists its cases and calls `suite`.

Compiling takes most of the time. So a case runs under Oclgrind, which compiles quickly, in four
formats that cover every channel count and sample type, and on the device in two of them. With
WEIR_EVERY_FORMAT=1 both take all twelve.
"""

import os
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from harness import files, require
from pictures import noise

OCLGRIND = sorted(Path("/usr/lib").glob("**/oclgrind/liboclgrind-rt-icd.so"))
DTYPES = [np.uint8, np.uint16, np.float32]
EVERY_FORMAT = [(channels, dtype) for dtype in DTYPES for channels in (1, 2, 3, 4)]
RGB8 = (3, np.uint8)
TOLERANCES = {np.uint8: 0.501, np.uint16: 0.53, np.float32: 2e-6}


@dataclass
class Case:
    stages: str  # as for -e
    reference: Callable  # from an image to the result in float64, on its scale and not yet clamped
    formats: list | None = None  # for a case that only varies a key of another
    slack: float = 0.0  # allowed beyond rounding, as a share of white
    slack_8: float = 0.0  # and for 8 bits alone, in levels
    files: Callable | None = None  # writes what the stages load
    strips: bool = True  # whether one row's inputs fit in the 8 KB buffers of as-small

    def chosen_formats(self):
        if os.environ.get("WEIR_EVERY_FORMAT"):
            return EVERY_FORMAT
        turn = self.seed()
        others = [(count, DTYPES[(turn + i) % 3]) for i, count in enumerate((1, 2, 4))]
        return self.formats or [RGB8, *others]

    def device_formats(self):
        formats = self.chosen_formats()
        return formats if len(formats) != 4 else [RGB8, formats[1 + self.seed() // 3 % 3]]

    def check(self, images, folder):
        for name, image in images.items():
            slack = self.slack + self.slack_8 / 255 * (image.dtype == np.uint8)
            assert_close(load_pix(f"{folder}/{name}"), self.reference(image), slack, name)

    def seed(self):
        return zlib.crc32(self.stages.encode())

    def sizes(self, widest, tallest):
        random = np.random.default_rng(self.seed())
        wide, tall = (int(random.integers(side * 3 // 4, side)) | 1 for side in (widest, tallest))
        small = [tuple(int(side) for side in random.integers(2, 20, 2))]
        return [(1, 1), (1, tall), (wide, 1), *small, (wide, tall)]

    def save(self, sizes, formats=None):
        """Fills the folder "in", and returns the images by name."""
        if self.files:
            self.files()
        images = {}
        for size in sizes:
            for channels, dtype in formats or self.chosen_formats():
                name = f"{len(images):03}.pix"
                images[name] = save_pix(f"in/{name}", any_noise(*size, channels, dtype))
        return images


def white(image):
    return 1.0 if image.dtype.kind == "f" else float(np.iinfo(image.dtype).max)


def any_noise(width, height, channels=3, dtype=np.uint8, seed=0):
    """Some alpha is zero, and some is full."""
    image = noise(width, height, channels, np.uint8 if dtype == np.uint8 else np.uint16, seed)
    if channels % 2 == 0:
        image[image[..., 0] % 8 == 0, -1] = 0
    return (image / 65535).astype(dtype) if dtype == np.float32 else image


def save_pix(path, image):
    height, width, channels = image.shape
    header = struct.pack("=4s4I", b"PIX ", width, height, channels, DTYPES.index(image.dtype))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(header + image.tobytes())
    return image


def load_pix(path):
    data = Path(path).read_bytes()
    width, height, channels, sample = struct.unpack("=4I", data[4:20])
    return np.frombuffer(data, DTYPES[sample], offset=20).reshape(height, width, channels)


def assert_close(result, exact, slack=0.0, what=""):
    """NaN in `exact` marks a sample whose value is not defined."""
    assert result.shape == exact.shape, what
    assert np.isfinite(result).all(), what
    if result.dtype.kind != "f":
        exact = exact.clip(0, white(result))
    scale = np.fmax(np.abs(exact), 1) if result.dtype.kind == "f" else 1
    worst = np.nan_to_num(np.abs(result - exact) / scale).max()
    allowed = TOLERANCES[result.dtype.type] + slack * white(result)
    assert worst <= allowed, f"{what}: {result.shape} of {result.dtype}"


def under_oclgrind(kit, *arguments, **options):
    """Runs with every check on, and asserts that none of them found anything."""
    require(OCLGRIND, "oclgrind")
    env = dict.fromkeys(
        ["OCLGRIND_CHECK_API", "OCLGRIND_DATA_RACES", "OCLGRIND_UNINITIALIZED"], "1"
    )
    env |= {"OCL_ICD_VENDORS": str(OCLGRIND[0]), "OCLGRIND_LOG": "log", "WEIR_TEST_DEVICE": "0"}
    tuning = ["tcache_count=60000", "top_pad=67108864", "hugetlb=1"]  # its checkers allocate a lot
    env["GLIBC_TUNABLES"] = ":".join(f"glibc.malloc.{setting}" for setting in tuning)
    done = kit(*arguments, "--batch", 100, env=env, **options)
    assert Path("log").read_text() == ""
    return done


def suite(cases):
    """The tests, as a class for pytest to collect."""

    @pytest.mark.parametrize("case", cases, ids=lambda case: case.stages)
    class Suite:
        @pytest.mark.plain
        def test_matches_the_reference(self, kit, case):
            images = case.save(case.sizes(1200, 90), case.device_formats())
            kit("run", "-e", case.stages, "in", "-o", "out")
            case.check(images, "out")
            if os.environ.get("WEIR_DEVICE"):
                kit("run", "-e", case.stages, "in", "-o", "on cpu", "--device", kit.real_cpu)
                assert files("out") == files("on cpu")

        def test_strips_and_fusion_change_nothing(self, kit, case):
            stages = case.stages if case.formats else f"negative ! {case.stages} ! negative"
            case.save(case.sizes(31, 400), case.formats or [RGB8])
            kit("run", "-e", stages, "in", "-o", "apart", "--no-fuse")
            kit("run", "-e", stages, "in", "-o", "fused", *(["--device", "as-small"] * case.strips))
            assert files("fused") == files("apart")

        @pytest.mark.plain
        def test_oclgrind_finds_nothing_and_agrees(self, kit, case):
            one, tall, wide, _, both = case.sizes(24, 10)
            images = case.save([one, tall if case.seed() % 2 else wide, both])
            for form in ("as-cpu", "as-gpu"):
                under_oclgrind(kit, "run", "-e", case.stages, "in", "-o", form, "--device", form)
            case.check(images, "as-cpu")
            assert files("as-gpu") == files("as-cpu")

            for name, image in images.items():
                if (image.shape[2], image.dtype) not in case.device_formats():
                    Path("in", name).unlink()
            kit("run", "-e", case.stages, "in", "-o", "out")
            assert files("out").items() <= files("as-cpu").items()

    return Suite
