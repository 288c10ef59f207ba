"""JPEG on the device gives the host's pixels, the host's files and the host's verdicts."""

import io
import json
import os
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import files, pipeline
from jpeg_cases import (
    LIMIT,
    TIMES,
    by_pillow,
    save_exaggerated,
    save_mutants,
    save_random_files,
    save_scenes,
    scene,
)
from jpeg_writer import segment, write_jpeg
from operators import EVERY_FORMAT, any_noise, load_pix, save_pix, under_oclgrind
from pictures import encoded, noise, photo, save
from PIL import Image

SUBSAMPLINGS = ["420", "422", "440", "444"]


def run_both(kit, key, text, source="in", *options, simulated=False):
    """Once with `key` on the host and once on the device, which must make no difference. Returns
    the device's counts."""
    outcomes = []
    for side in ("host", "device"):
        shutil.rmtree(side, ignore_errors=True)
        arguments = ["run", pipeline(text), source, "-o", side, "--set", f"{key}={side}", *options]
        arguments += ["--stats", "stats.json", "--failures", f"{side}.jsonl"]
        if simulated and side == "device":
            under_oclgrind(kit, *arguments, "--device", "as-gpu", status=(0, 1))
        else:
            kit(*arguments, status=(0, 1))
        outcomes.append((files(side), Path(f"{side}.jsonl").read_text()))
    (expected, failures), (found, device_failures) = outcomes
    assert device_failures == failures
    assert [name for name in expected | found if found.get(name) != expected.get(name)] == []
    return json.loads(Path("stats.json").read_text())["jpeg"]


def decode_both(kit, source="in", *options, reduction=1, simulated=False):
    text = f"[read] / [settle_for] / reduction={reduction} / [write] / format=pix"
    counts = run_both(kit, "read.decoder", text, source, *options, simulated=simulated)
    return counts["device_decodes"]


def encode_both(kit, keys="", source="in", *options, simulated=False):
    text = f"[read] / decoder=host / [write] / format=jpeg / {keys}"
    counts = run_both(kit, "write.encoder", text, source, *options, simulated=simulated)
    return counts["device_encodes"]


@pytest.mark.parametrize("reduction", [1, 2, 4, 8])
def test_random_files_decode_as_libjpeg_does(kit, reduction):
    save_random_files(64 * TIMES, 150, reduction)
    assert decode_both(kit, "in", "--batch", 25, reduction=reduction) == 64 * TIMES
    for path in Path("in").iterdir():
        if min(Image.open(path).size) >= 2 * reduction:
            assert np.array_equal(load_pix(f"device/{path.stem}.pix"), by_pillow(path, reduction))


def test_large_photos_decode_as_libjpeg_does(kit):
    random = np.random.default_rng(0)
    images = [scene(*random.integers(500, 1500, 2).tolist(), random) for _ in range(9 * TIMES)]
    for number, image in enumerate(images):
        options = {"quality": int(random.integers(1, 101)), "subsampling": number % 3}
        save(f"in/{number}.jpg", encoded(image, "JPEG", optimize=number % 2, **options))
    save("in/flat.jpg", encoded(np.full((1080, 1920, 3), 255, np.uint8), "JPEG"))
    save("in/noise.jpg", encoded(noise(640, 480), "JPEG", quality=100, subsampling=0))
    assert decode_both(kit) == len(images) + 2
    for path in Path("in").iterdir():
        assert np.array_equal(load_pix(f"device/{path.stem}.pix"), by_pillow(path)), path


@pytest.mark.plain
@pytest.mark.parametrize("reduction", [1, 2, 4, 8])
def test_oclgrind_finds_nothing_in_the_decoder(kit, reduction):
    save_random_files(8 * TIMES, 60, 10 + reduction)
    assert decode_both(kit, reduction=reduction, simulated=True) == 8 * TIMES


@pytest.mark.plain
def test_planes_with_the_same_tables_need_no_serial_repair(kit):
    """It would take more rounds than are allowed."""
    random = np.random.default_rng(1)
    file = write_jpeg(noise(1000, 600), "444", random, tables=(0, 0, 0), coarsest=1)
    assert len(save("in/a.jpg", file)) > 2 << 20
    assert decode_both(kit) == 1


def never_in_step(width, height):
    """Every symbol is 16 zeros, so that nothing shows where a block begins."""
    tables = [bytes([0, *[0] * 15, 1, 0]), bytes([16, *[0] * 14, 1, 0, 1])]
    file = b"\xff\xd8" + segment(0xDB, bytes([0, *[1] * 64])) + segment(0xC4, b"".join(tables))
    file += segment(0xC0, struct.pack(">BHHB3s", 8, height, width, 1, b"\1\x11\0"))
    return file + segment(0xDA, b"\1\1\0\0\x3f\0") + bytes(2 * width * height) + b"\xff\xd9"


def test_a_stream_that_never_falls_in_step_is_repaired_or_left_to_the_host(kit):
    save("in/short.jpg", never_in_step(512, 256))
    save("in/long.jpg", never_in_step(1536, 1024))
    assert decode_both(kit) == 1
    assert len(files("device")) == 2


def suits_the_device(path):
    """By Pillow's reading of the header. The two that it mistakes are arithmetic-coded."""
    try:
        image = Image.open(path)
    except OSError:
        return False
    if image.format not in ("JPEG", "MPO") or path.name in ("testimgari.jpg", "test.1x1.jpg"):
        return False
    is_rgb = image.info.get("adobe_transform") == 0 and image.mode == "RGB"
    halved_at_most = max(image.layer[0][1:3]) <= 2
    return (
        image.mode != "CMYK" and not is_rgb and halved_at_most and "progressive" not in image.info
    )


@pytest.mark.plain
@pytest.mark.parametrize("name", ["jpeg-kinds", "orientation", "imagenet", "skyline"])
def test_the_public_files_come_out_the_same(kit, shared_data, name):
    folder = shared_data / name
    suited = sum(suits_the_device(path) for path in folder.rglob("*"))
    for reduction in (1, 2, 4, 8):
        assert decode_both(kit, folder, reduction=reduction) == suited
    assert encode_both(kit, "metadata=keep", folder) == len(files("device")) > 0


def test_damaged_files_get_the_hosts_verdict_and_harm_no_other(kit):
    count = 900 * TIMES
    save_mutants(count, 90)
    on_device = decode_both(kit, "in", "--batch", 50, *LIMIT)
    assert count / 9 < on_device < len(files("device")) < count


@pytest.mark.plain
def test_oclgrind_finds_nothing_in_damaged_files(kit):
    count = 13 * TIMES
    save_mutants(count, 70)  # up to six pieces, of which the later begin with a guess
    assert count / 9 <= decode_both(kit, "in", *LIMIT, simulated=True) < count


@pytest.mark.parametrize("reduction", [1, 2, 4, 8])
def test_coefficients_that_would_overflow_go_to_the_host(kit, reduction):
    count = 300 * TIMES
    save_exaggerated(count, np.random.default_rng(reduction))
    assert 0 < decode_both(kit, reduction=reduction) < count == len(files("device"))


@pytest.mark.parametrize("subsampling", SUBSAMPLINGS)
def test_random_pictures_encode_as_libjpeg_does(kit, subsampling):
    random = np.random.default_rng(int(subsampling))
    save_scenes(40, 400, random)
    for quality in [1, 100, *random.integers(2, 100, 2 * TIMES).tolist()]:
        assert encode_both(kit, f"quality={quality} / subsampling={subsampling}") == 40
    if subsampling == "440":  # which Pillow cannot write
        return
    for path in Path("in").iterdir():
        image = load_pix(path)
        options = {"subsampling": ":".join(subsampling)} if image.shape[2] == 3 else {}
        expected = encoded(image, "JPEG", quality=quality, **options)
        assert Path(f"device/{path.stem}.jpg").read_bytes() == expected, path


def test_the_worst_noise_fits(kit):
    save_pix("in/even.pix", noise(700, 500))
    save_pix("in/extreme.pix", noise(700, 500) // 128 * 255)
    save_pix("in/checks.pix", (np.indices((64, 64, 3)).sum(0) % 2 * 255).astype(np.uint8))
    assert encode_both(kit, "quality=100 / subsampling=444") == 3
    assert Path("device/extreme.jpg").stat().st_size > 4 * 700 * 500


@pytest.mark.plain
@pytest.mark.parametrize("subsampling", SUBSAMPLINGS)
def test_oclgrind_finds_nothing_in_the_encoder(kit, subsampling):
    random = np.random.default_rng(int(subsampling))
    save_scenes(4 * TIMES, 40, random)
    save_pix("in/slices.pix", scene(201, 25, random))
    keys = f"quality={random.integers(1, 101)} / subsampling={subsampling}"
    assert encode_both(kit, keys, simulated=True) == 4 * TIMES + 1


@pytest.mark.plain
def test_every_format_is_converted_as_on_the_host(kit):
    """Under Oclgrind, which compiles quickly, unless a device is named."""
    for number, (channels, dtype) in enumerate(EVERY_FORMAT):
        image = any_noise(19, 9, channels, dtype)
        if dtype == np.float32:
            ties = np.nextafter(np.float32([0.5, 127.5, 254.5]) / 255, [[0], [1]], dtype=dtype)
            image[0, :12, 0] = [-1, 2, np.nan, np.inf, -0.0, 0.5, *ties.flat]
        save_pix(f"in/{number}.pix", image)
    simulated = not os.environ.get("WEIR_DEVICE")
    assert encode_both(kit, "quality=100 / background=#c84", simulated=simulated) == 12


def save_mixture():
    """Four that the device can decode, among others."""
    image = np.asarray(photo(150, 100))
    for number in range(4):
        save(f"in/{number}a.jpg", encoded(image[number:], "JPEG"))
    save("in/0b.jpg", encoded(image, "JPEG", progressive=True))
    save("in/1b.png", image)
    save("in/2b.jpg", encoded(image, "JPEG")[:-2])
    save("in/3b.jpg", encoded(image, "JPEG")[:1000])


@pytest.mark.parametrize(
    ("device", "keys", "decodes", "encodes"),
    [
        ("as-gpu", "", 4, 6),
        ("as-gpu", "read.decoder=host", 0, 6),
        ("as-gpu", "write.encoder=host", 4, 0),
        ("as-gpu", "write.device=host", 4, 0),
        ("as-cpu", "", 0, 0),
        ("as-cpu", "read.decoder=device write.encoder=device", 4, 6),
        ("as-small", "read.decoder=device write.encoder=device", 0, 0),
    ],
)
def test_kinds_mix_in_a_batch_and_keep_their_order(kit, device, keys, decodes, encodes):
    save_mixture()
    pipeline("[read] / [negative] / [write] / [report] / path=list.txt")
    on_host = ["--set", "read.decoder=host", "--set", "write.encoder=host"]
    kit("run", "p.ini", "in", "-o", "expected", *on_host, status=1)
    options = [word for key in keys.split() for word in ("--set", key)]
    options += ["--device", device, "--batch", 8]
    stats = kit.stats("p.ini", "in", "-o", "out", *options, status=1)
    assert stats["jpeg"] == {"device_decodes": decodes, "device_encodes": encodes}
    assert files("out") == files("expected")


@pytest.mark.parametrize(
    ("keys", "options", "count"),
    [("", [], 0), ("", ["--device", "as-gpu"], 1), ("device=as-gpu", [], 1)],
)
def test_without_a_kernel_auto_takes_only_a_device_that_is_named(kit, keys, options, count):
    save("a.jpg", encoded(noise(30, 20), "JPEG"))
    kit.device = None
    stats = kit.stats("-e", f"read {keys} ! write", "a.jpg", "-o", "b.jpg", *options)
    assert stats["jpeg"] == {"device_decodes": count, "device_encodes": count}


def test_a_stage_on_the_host_cannot_have_its_codec_on_a_device(weir):
    weir.device = None  # which would override the stage's
    done = weir("check", "-e", "read device=host decoder=device ! write", status=2)
    assert "[read] is on the host" in done.stderr


def test_check_compiles_the_codecs_too(kit):
    log = kit("check", "-e", "read decoder=device ! write encoder=device", "--verbose").stderr
    assert log.count("a program for") == 4  # both ways, for JPEG and the tests' own format


def test_progressive_files_are_written_by_the_host(kit):
    save("in/a.png", noise(30, 20))
    assert encode_both(kit, "progressive=yes") == 0
    assert Image.open(io.BytesIO(files("device")["a.jpg"])).info["progressive"]


def test_only_compressed_bytes_cross_the_bus_and_batches_grow(kit):
    file = encoded(photo(1200, 1200), "JPEG", quality=90)
    for number in range(24):
        save(f"in/{number}.jpg", file)
    stats = kit.stats("negative", "in", "-o", "out", "--device", "as-gpu", "--jobs", 1)
    assert stats["jpeg"] == {"device_decodes": 24, "device_encodes": 24}
    assert stats["bytes_to_device"] < 1.1 * 24 * len(file)
    assert stats["bytes_from_device"] < 1.1 * sum(map(len, files("out").values()))
    assert stats["batches"] < 12  # one photo would fill a batch of pixels
