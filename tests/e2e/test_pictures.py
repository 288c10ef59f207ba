"""The operators give the right picture, and the plan never changes it."""

from functools import partial

import numpy as np
import pytest
from harness import files
from pictures import assert_rounds, grayscale, load, negative, noise, save, save_set, sepia, through

EVERY_FORMAT = {"channels": (1, 2, 3, 4), "dtypes": (np.uint8, np.uint16)}
FORMS = ["as-cpu", "as-gpu"]


@pytest.mark.parametrize("device", FORMS)
@pytest.mark.parametrize("reference", [sepia, grayscale, negative])
def test_each_stage_matches_float64_in_every_format(kit, reference, device):
    images = save_set(**EVERY_FORMAT)
    kit("run", reference.__name__, "in", "-o", "out", "--device", device)
    for name, image in images.items():
        result = load(f"out/{name}")
        assert result.dtype == image.dtype
        assert_rounds(result, reference(image))


@pytest.mark.plain
def test_sepia_is_right_for_every_colour(weir):
    every = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)[..., :3]
    save("all.png", every)
    weir("run", "sepia", "all.png", "-o", "out.png")
    for result, rows in zip(np.split(load("out.png"), 16), np.split(every, 16), strict=True):
        assert_rounds(result, sepia(rows))


@pytest.mark.parametrize("amount", [0, 0.02, 0.5])
def test_sepia_amount(weir, amount):
    image = save("a.png", noise(50, 40))
    weir("run", "sepia", "a.png", "-o", "out", "--set", f"Sepia.Amount={amount}")
    assert_rounds(load("out/a.png"), sepia(image, amount))


def test_chain_is_one_launch_a_batch_and_rounds_after_each_stage(weir):
    images = save_set()
    stats = weir.stats("chain", "in", "-o", "out", "--batch", 4, "--set", "pipeline.linger=60")
    assert stats["kernel_launches"] == stats["batches"] == 3
    apart = weir.stats("chain", "in", "-o", "apart", "--no-fuse")
    assert apart["kernel_launches"] == 200 * apart["batches"]
    assert files("out") == files("apart")
    name, image = images.popitem()
    expected = through(image, *[partial(sepia, amount=0.02), negative] * 100)
    assert (load(f"out/{name}") == expected).mean() > 0.99  # a tie may go either way in float


@pytest.mark.parametrize(
    "stages",
    [
        "sepia amount=0.3 ! negative ! grayscale",
        "negative ! sepia ! grayscale ! sepia amount=0.7 ! negative ! sepia ! negative ! sepia"
        " ! negative",
    ],
    ids=["short", "long"],
)
def test_the_plan_changes_no_byte(kit, stages):
    save_set(channels=(1, 3, 4))
    kit("run", "-e", stages, "in", "-o", "expected")
    for options in [
        "--no-fuse",
        "--batch 1 --jobs 1",
        "--batch 7 --jobs 5",
        "--batch 1000",
        "--memory 1K",
        "--device as-gpu",
        "--device as-gpu --no-fuse --batch 4",
        "--device as-cpu,as-gpu --batch 2",
        "--device as-small",
    ]:
        kit("run", "-e", stages, "in", "-o", options[2:], *options.split())
        assert files(options[2:]) == files("expected"), options


@pytest.mark.parametrize("last", ["negative", "checker"], ids=["wide", "narrow"])
def test_a_long_run_gives_the_bytes_of_its_stages(kit, last):
    """Every operator that takes any number of lanes, and then one that does or does not."""
    save_set(channels=(4,))
    matrix = 'matrix values="0.9 0.3 -0.2 / 0.1 0.7 0.1 / -0.5 0.2 1.1"'
    stages = f"ramp ! convert sample=float ! {matrix} ! flatten ! convert sample=16 ! sepia"
    stages += f" ! {last}"
    for name, more in {"colour": "", "two": " ! grayscale ! threshold"}.items():
        kit("run", "-e", stages + more, "in", "-o", f"fused/{name}")
        kit("run", "-e", stages + more, "in", "-o", f"apart/{name}", "--no-fuse")
    assert files("fused") == files("apart")


def test_a_new_size_causes_no_compile(weir):
    save_set()
    log = weir("run", "sepia", "in", "-o", "out", "--batch", 1, "--verbose").stderr
    assert log.count("a program for") == 1


def test_growing_images_on_many_threads(weir):
    """Unless the plugin takes care, PoCL aborts when a wider grid overlaps a narrower one."""
    images = save_set(sizes=[(1024, height) for height in range(8, 128)])
    arguments = ["-e", " ! ".join(["negative"] * 5), "in", "-o", "out", "--batch", 1, "--jobs", 8]
    for _ in range(3):
        weir("run", *arguments, env={"POCL_MAX_PTHREAD_COUNT": "8"})
    assert all((load(f"out/{name}") == 255 - image).all() for name, image in images.items())


def test_pixels_cross_the_bus_once_each_way(kit):
    size = sum(image.nbytes for image in save_set(sizes=[(640, 480)] * 5).values())
    arguments = ["-e", "sepia ! negative ! sepia", "in", "-o", "out", "--no-fuse", "--device"]
    discrete = kit.stats(*arguments, "as-gpu")
    assert size <= discrete["bytes_to_device"] <= 1.001 * size
    assert discrete["bytes_from_device"] == size
    assert discrete["devices"] == [{"name": "as-gpu", "index": 0, "items": 5, "failed": False}]


def test_a_cpu_copies_nothing(weir):
    save_set()
    stats = weir.stats("sepia", "in", "-o", "out", "--device", "cpu")
    assert stats["bytes_to_device"] == stats["bytes_from_device"] == 0
