"""The host's own Huffman decoder gives libjpeg's pixels, and leaves it the verdicts."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import files, pipeline
from jpeg_cases import LIMIT, TIMES, by_pillow, save_mutants, save_random_files
from operators import load_pix
from PIL import Image


def decode_lengthened(kit, *options, reduction=1, status=0):
    """The decoder passes over short files, and counts what follows the picture."""
    for path in Path("in").iterdir():
        path.write_bytes(path.read_bytes() + b"trailer " * 1024)
    text = f"[read] / decoder=host / [settle_for] / reduction={reduction} / [write] / format=pix"
    kit("run", pipeline(text), "in", "-o", "out", *options, status=status)


@pytest.mark.parametrize("reduction", [1, 8])
def test_random_files_decode_as_libjpeg_does(kit, reduction):
    save_random_files(48 * TIMES, 100, 20 + reduction)
    decode_lengthened(kit, reduction=reduction)
    for path in Path("in").iterdir():
        if min(Image.open(path).size) >= 2 * reduction:
            assert np.array_equal(load_pix(f"out/{path.stem}.pix"), by_pillow(path, reduction))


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
