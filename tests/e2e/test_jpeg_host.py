"""The host's own JPEG code gives libjpeg's files and pixels, and leaves it the verdicts."""

import io
import re
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, files, pipeline
from jpeg_cases import (
    LIMIT,
    TIMES,
    by_pillow,
    oriented,
    save_exaggerated,
    save_mutants,
    save_random_files,
    save_scenes,
    scene,
)
from jpeg_writer import SAMPLINGS, write_jpeg
from operators import load_pix, save_pix
from pictures import encoded, noise, save
from PIL import Image


def lengthen_inputs():
    """The decoder passes over short files, and counts what follows the picture."""
    for path in Path("in").iterdir():
        path.write_bytes(path.read_bytes() + b"trailer " * 1024)


def decode_lengthened(kit, *options, reduction=1, status=0):
    lengthen_inputs()
    text = f"[read] / decoder=host / [settle_for] / reduction={reduction} / [write] / format=pix"
    kit("run", pipeline(text), "in", "-o", "out", *options, status=status)


def by_djpeg(path, reduction=1):
    command = ["djpeg", "-scale", f"1/{reduction}", path]
    pnm = subprocess.run(command, capture_output=True, check=True).stdout
    return np.atleast_3d(Image.open(io.BytesIO(pnm)))


@pytest.mark.parametrize("reduction", [1, 2, 4, 8])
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


@pytest.mark.parametrize("reduction", [1, 2, 4])
def test_coefficients_that_would_overflow_give_libjpegs_pixels(kit, reduction):
    save_exaggerated(200 * TIMES, np.random.default_rng(10 + reduction))
    decode_lengthened(kit, reduction=reduction)
    for path in Path("in").iterdir():
        assert np.array_equal(load_pix(f"out/{path.stem}.pix"), by_djpeg(path, reduction)), path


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


FACTORS = {"420": "2x2", "422": "2x1", "440": "1x2", "444": "1x1"}


def assert_encodes_as_cjpeg(kit, quality, subsampling):
    keys = f"format=jpeg encoder=host quality={quality} subsampling={subsampling}"
    kit("run", "-e", f"write {keys}", "in", "-o", "out")
    for path in Path("in").iterdir():
        image = load_pix(path)
        factors = FACTORS[subsampling if image.shape[2] == 3 else "444"]
        command = f"cjpeg -dct int -baseline -quality {quality} -sample {factors}".split()
        expected = subprocess.check_output(command, input=encoded(image, "PPM"))
        assert Path(f"out/{path.stem}.jpg").read_bytes() == expected, (path, quality)


@pytest.mark.parametrize("subsampling", FACTORS)
def test_random_pictures_encode_as_libjpeg_does(kit, subsampling):
    random = np.random.default_rng(int(subsampling) + 1)
    save_scenes(40, 200, random)
    for quality in [1, 100, *random.integers(2, 100, TIMES).tolist()]:
        assert_encodes_as_cjpeg(kit, quality, subsampling)


@pytest.mark.parametrize("quality", [30, 100])
def test_the_largest_values_and_the_longest_runs_encode_as_libjpeg_does(kit, quality):
    waves = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8).ravel()
    basis = np.outer(waves, waves)[..., None]  # a block for each coefficient
    both_signs = np.hstack([basis, -basis])
    save_pix("in/runs.pix", (128 + 100 * both_signs).astype(np.uint8))
    save_pix("in/largest.pix", (255 * (both_signs > 0)).astype(np.uint8))
    save_pix("in/chroma.pix", (255 * (both_signs * [-1, -1, 1] > 0)).astype(np.uint8))
    save_pix("in/steps.pix", np.kron(noise(20, 20) // 128 * 255, np.ones((8, 8, 1), np.uint8)))
    save_pix("in/noise.pix", noise(400, 100) // 128 * 255)
    assert_encodes_as_cjpeg(kit, quality, "444")


@pytest.mark.plain
def test_every_colour_is_converted_as_libjpeg_does(kit):
    """At quality 100 nearly any sample that is one level out changes the file."""
    colours = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)[..., :3]
    save_pix("in/all.pix", colours)
    assert_encodes_as_cjpeg(kit, 100, "444")
    Image.frombytes("YCbCr", (4096, 4096), colours.tobytes()).save(
        "a.jpg", quality=100, subsampling=0
    )
    kit("run", "-e", "read decoder=host ! write", "a.jpg", "-o", "a.pix")
    assert np.array_equal(load_pix("a.pix"), by_djpeg("a.jpg"))


def test_libjpegs_messages_have_the_numbers_of_its_abi(tmp_path):
    """Ubuntu's v8 numbers them otherwise than Debian's v6. libjpeg itself has jpeglib.h first."""

    def number(version, *headers):
        redefinition = f"#undef JPEG_LIB_VERSION\n#define JPEG_LIB_VERSION {version}\n"
        (tmp_path / "jconfig.h").write_text(f"#include_next <jconfig.h>\n{redefinition}")
        source = "".join(f"#include <{header}>\n" for header in ["stdio.h", *headers])
        source += 'int main(void) { printf("%d", JWRN_JPEG_EOF); }'
        folders = [f"-I{folder}" for folder in (tmp_path, ROOT, ROOT / "core/include")]
        command = ["cc", "-D_GNU_SOURCE", *folders, "-xc", "-", "-o", tmp_path / "number"]
        subprocess.run(command, input=source, text=True, check=True)
        return int(subprocess.check_output(tmp_path / "number"))

    expected = {version: number(version, "jpeglib.h", "jerror.h") for version in (62, 80)}
    assert expected[62] != expected[80]
    assert {
        version: number(version, "plugins/codecs/jpeg/jpeg.h") for version in (62, 80)
    } == expected
