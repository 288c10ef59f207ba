"""The example driver has the faults that it is asked for, and two devices can share one PoCL."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from harness import ROOT, files
from pictures import load, negative, noise, save, save_set

RUN = ["-e", "negative", "in", "-o", "out", "--batch", 1, "--jobs", 1]


def test_devices_are_as_described(faulty):
    weir = faulty("name=left units=3", "name=right type=gpu", beside=True)
    left, right, *real = json.loads(weir("devices", "--json").stdout)
    assert (left["name"], left["type"], left["compute_units"]) == ("left", "cpu", 3)
    assert (right["name"], right["type"], right["zero_copy"]) == ("right", "gpu", False)
    assert left["plugin"] == "faulty" and real[0]["plugin"] == "opencl"
    log = faulty("name=a colour=red")("check", "sepia", "--device", "a", status=3).stderr
    assert 'FAULTY_DEVICES cannot have "colour=red"' in log


def test_it_can_hide_every_real_device(faulty):
    weir = faulty("name=only")
    weir.env["LD_LIBRARY_PATH"] = str(weir.build / "tests/cuda/.libs")  # which has cards
    assert [device["name"] for device in json.loads(weir("devices", "--json").stdout)] == ["only"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("lost_after=0", "the device is lost"),
        ("largest_allocation=10", "no room"),
        ("total_allocation=10", "no room"),
    ],
)
def test_a_fault_that_nothing_can_get_round_is_told(faulty, fault, message):
    save("in/a.png", noise(9, 9))
    assert message in faulty(f"type=gpu {fault}")("run", *RUN, status=(1, 3)).stderr
    assert not files("out")


def test_corruption_is_one_bit(faulty):
    image = save("in/a.png", noise(9, 9))
    faulty("type=gpu corrupt_after=0")("run", *RUN)
    assert np.unpackbits(load("out/a.png") ^ negative(image).astype(np.uint8)).sum() == 1


def test_delays_are_served_one_at_a_time(faulty):
    """A delay sets only a least time, which no load on the machine can break."""
    save_set(sizes=[(9, 9)] * 4)
    stats = faulty("launch_delay=0.1").stats(*RUN, "--jobs", 4)
    assert stats["kernel_launches"] == 4 and stats["seconds"] >= 0.4


@pytest.mark.plain
@pytest.mark.parametrize("pocl", ["pthread pthread pthread pthread", "basic pthread", None])
def test_devices_share_a_kernel_while_its_grids_widen(faulty, weir, pocl):
    """Unless the plugin takes care, PoCL aborts when a wider grid overlaps a few narrower ones."""
    images = save_set(sizes=[(1024, 32 * step + 1) for step in range(4) for _ in range(3)])
    weir.env |= {"POCL_MAX_PTHREAD_COUNT": "8", "POCL_WORK_GROUP_SPECIALIZATION": "0"}
    if pocl:
        weir.env["POCL_DEVICES"] = pocl
    else:
        faulty(*(f"name={name}" for name in "abcd"))
    slow = "pixel code='for (int i = 0; i < 501; i++) r = 1 - r; g = 1 - g; b = 1 - b'"
    weir("run", "-e", slow, "in", "-o", "out", "--batch", 1, "--jobs", 8, "--device", "all")
    for name, image in images.items():
        assert np.array_equal(load(f"out/{name}"), negative(image))


def test_the_commands_in_the_manual(weir):
    page = (ROOT / "docs/device-plugins.md").read_text()
    shutil.copytree(ROOT / "docs/examples/faulty", ".", dirs_exist_ok=True)
    weir.env["PKG_CONFIG_PATH"] = f"{weir.prefix}/lib/pkgconfig"
    weir.env["PATH"] = f"{weir.prefix}/bin:{weir.env['PATH']}"
    weir.env["POCL_WORK_GROUP_SPECIALIZATION"] = "0"
    script = re.search(r"```sh\n(.*?)```", page, re.S)[1]
    assert subprocess.check_output(["sh", "-ec", script], env=weir.env).endswith(b"caught\n")
    for name in weir("selftest", "--list", "driver").stdout.decode().split():
        assert f"`{name.removeprefix('driver/')}`" in page
