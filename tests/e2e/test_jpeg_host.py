"""The host's Huffman decoder gives libjpeg's pixels, also of a part, and leaves it the verdicts."""

import re
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from harness import files, pipeline
from jpeg_cases import LIMIT, TIMES, by_pillow, oriented, save_mutants, save_random_files, scene
from jpeg_writer import SAMPLINGS, write_jpeg
from operators import load_pix
from pictures import encoded, save
from PIL import Image


def lengthen_inputs():
    """The decoder passes over short files, and counts what follows the picture."""
    for path in Path("in").iterdir():
        path.write_bytes(path.read_bytes() + b"trailer " * 1024)


def decode_lengthened(kit, *options, reduction=1, status=0):
    lengthen_inputs()
    text = f"[read] / decoder=host / [settle_for] / reduction={reduction} / [write] / format=pix"
    kit("run", pipeline(text), "in", "-o", "out", *options, status=status)


@pytest.mark.parametrize("reduction", [1, 8])
def test_random_files_decode_as_libjpeg_does(kit, reduction):
    save_random_files(48 * TIMES, 100, 20 + reduction)
    decode_lengthened(kit, reduction=reduction)
    for path in Path("in").iterdir():
        if min(Image.open(path).size) >= 2 * reduction:
            assert np.array_equal(load_pix(f"out/{path.stem}.pix"), by_pillow(path, reduction))


def test_long_streams_pass_through_the_window(kit):
    """Noise has the longest blocks, and much stuffing to fall on the window's edges."""
    random = np.random.default_rng(3)
    for number in range(12 * TIMES):
        image = random.integers(0, 256, (200, 240, 3), np.uint8)
        options = {"quality": 100 - number % 12 * 4, "subsampling": number % 3}
        save(f"in/{number}.jpg", encoded(image, "JPEG", **options))
    save("in/restarts.jpg", write_jpeg(image, "420", random, restart=30, coarsest=1))
    decode_lengthened(kit)
    for path in Path("in").iterdir():
        assert np.array_equal(load_pix(f"out/{path.stem}.pix"), by_pillow(path)), path


def test_a_damaged_file_passes_only_with_libjpegs_pixels_and_consent(kit):
    count = 300 * TIMES
    save_mutants(count, 60)
    decode_lengthened(kit, *LIMIT, status=1)
    assert count / 9 < len(files("out")) < count
    for path in Path("in").iterdir():
        # From memory, as in Weir: libjpeg looks for bad codes only near the end of its buffer.
        command = ["djpeg", "-memsrc", "-outfile", "a.pnm", path]
        djpeg = subprocess.run(command, capture_output=True, text=True)
        output = Path(f"out/{path.stem}.pix")
        if output.exists():
            assert not re.search("premature|bad Huffman|instead of", djpeg.stderr), path
            assert np.array_equal(load_pix(output), np.atleast_3d(Image.open("a.pnm"))), path
        else:
            assert djpeg.returncode or np.prod(Image.open("a.pnm").size) > 100000, path


def test_two_crops_of_one_file_get_their_pixels(kit):
    random = np.random.default_rng(5)
    for number, sampling in enumerate([*SAMPLINGS] * 2):
        file = write_jpeg(scene(130, 110, random), sampling, random, restart=number % 3)
        save(f"in/{number}.jpg", oriented(file, 1 if number else 6))
    lengthen_inputs()
    corners = {"near": (33, 17), "far": (50, 47)}
    text = "[read] / decoder=host"
    for name, (x, y) in corners.items():
        text += f" / [{name}] / op=crop / from=read / x={x} / y={y} / width=30 / height=33"
        text += f" / [write {name}] / op=write / name={name}/{{stem}}.pix"
    kit("run", pipeline(text), "in", "-o", "out")
    for path, (name, (x, y)) in product(Path("in").iterdir(), corners.items()):
        expected = by_pillow(path)[y : y + 33, x : x + 30]
        assert np.array_equal(load_pix(f"out/{name}/{path.stem}.pix"), expected), path


@pytest.mark.parametrize("width", [3, 40])
def test_a_part_has_the_pixels_and_the_verdict_of_the_whole(kit, width):
    """The narrow one is also reduced. A second consumer, which reads all, gives the reference."""
    save_mutants(100 * TIMES, 60)
    for path in Path("in").iterdir():
        path.rename(path.with_stem(f"mutant{path.stem}"))
    save_random_files(64 * TIMES, 150, width)
    lengthen_inputs()
    text = f"[read] / decoder=host / [random_crop] / width={width} / area=0.01,1 / [write]"
    text += " / format=pix"
    whole = " / [settle_for] / from=read / reduction=16 / [all] / op=report / path=all.csv"
    for name, more in {"part": "", "whole": whole}.items():
        failures = ["--failures", f"{name}.jsonl"]
        kit("run", pipeline(text + more), "in", "-o", name, *LIMIT, *failures, status=1)
    Path("whole/all.csv").unlink()
    assert files("part") == files("whole")
    assert Path("part.jsonl").read_text() == Path("whole.jsonl").read_text()
