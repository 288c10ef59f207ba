"""Several devices in one run: sharing, failing, running out of memory, and changing the plan."""

import json
import re
import shutil
from pathlib import Path

import pytest
from harness import Weir, files, outputs, pipeline, records
from pictures import encoded, jpeg_bytes, load, noise, png_bytes, save

# One sink is drafted before the other's kernel runs, and a report keeps the order.
BRANCHES = (
    "[read] / [sepia] / [write] / [negative] / from = read / [other] / op = write / dir = other / "
    "[report] / from = negative"
)
GPU = "type=gpu units=100"


@pytest.fixture(scope="session")
def reference(plain_build, tmp_path_factory):
    """Forty pictures, one of them damaged, and what one sound device makes of them."""
    folder = tmp_path_factory.mktemp("reference")
    for number in range(40):
        save(folder / f"in/{number:02}.png", noise(60 + number, 50, seed=number))
    save(folder / "in/17.png", (folder / "in/17.png").read_bytes()[:900])
    pipeline(BRANCHES, folder / "p.ini")
    Weir(plain_build)("run", "p.ini", "in", "-o", "good", status=1, cwd=folder)
    return folder


@pytest.fixture
def check(weir, reference):
    """Runs the pipeline, holds its files to the reference, and gives its log and statistics."""
    shutil.copytree(reference, ".", dirs_exist_ok=True)

    def run(*options, **more):
        arguments = ["p.ini", "in", "-o", "out", "--stats", "stats.json", *options]
        log = weir("run", *arguments, status=1, **more).stderr
        assert outputs("out") == files("good")
        assert "39 done, 1 failed" in log
        shutil.rmtree("out")
        return log, json.loads(Path("stats.json").read_text())

    return run


def items_by_device(stats):
    return {device["name"]: device["items"] for device in stats["devices"]}


def slow_to_load(build, name):
    """For the first input, it also means that the rest are listed before a device is chosen."""
    return {
        "LD_PRELOAD": str(build / "tests/preload/.libs/late_file.so"),
        "LATE_FILE": name,
        "ASAN_OPTIONS": Weir(build).env["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
    }


@pytest.mark.plain
def test_two_pocl_devices_give_the_bytes_of_one(weir, check):
    weir.env |= {"POCL_DEVICES": "pthread pthread", "POCL_WORK_GROUP_SPECIALIZATION": "0"}
    devices = json.loads(weir("devices", "--json").stdout)
    pair = [str(device["index"]) for device in devices if "Portable" in device["identity"]]
    _, stats = check("--device", ",".join(pair), "--batch", 2)
    shares = [device["items"] for device in stats["devices"]]
    assert len(shares) == 2 and min(shares) > 0 and sum(shares) == 39


def test_a_slow_device_takes_few_batches(faulty, check):
    faulty("name=slow launch_delay=0.25", "name=fast")
    log, stats = check("--device", "all", "--batch", 1)
    shares = items_by_device(stats)
    assert 0 < shares["slow"] + stats["items"]["redone"] < shares["fast"], log
    assert sum(shares.values()) == 39


def test_the_run_does_not_wait_for_a_slow_devices_first_input(faulty):
    weir = faulty("name=slow launch_delay=1", "name=fast")
    pipeline("[read] / " + " / ".join(f"[m{n}] / op = median" for n in range(30)) + " / [write]")
    for number in range(12):
        save(f"in/{number:02}.png", noise(40, 30, seed=number))
    weir("run", "p.ini", "in", "-o", "good", "--device", "fast")
    stats = weir.stats("p.ini", "in", "-o", "out", "--device", "all", "--batch", 1)
    assert outputs("out") == files("good")
    assert items_by_device(stats) == {"slow": 0, "fast": 12}
    assert stats["items"]["redone"] == 1 and not any(d["failed"] for d in stats["devices"])


def assert_redone(log, stats):
    assert len(re.findall(r"frail: .*; its work goes to sound", log)) == 1
    assert stats["items"]["redone"] > 0
    assert f", {stats['items']['redone']} redone, 1 device lost in" in log
    assert [device["failed"] for device in stats["devices"]] == [True, False]


@pytest.mark.parametrize(
    "fault", [f"{GPU} lost_after=0", "lost_after=1", f"{GPU} failing_finish=2", "failing_finish=1"]
)
def test_the_first_batch_of_a_failed_device_is_redone(faulty, check, fault):
    faulty(f"name=frail {fault}", "name=sound")
    assert_redone(*check("--device", "frail,sound", "--batch", 2))


@pytest.mark.plain
def test_one_of_two_devices_fails_in_mid_run(faulty, check):
    weir = faulty("name=frail lost_after=15", "name=sound open_delay=1.5")
    weir("run", "p.ini", "in/00.png", "-o", "warm", "--device", "frail")
    log, stats = check("--device", "frail,sound", "--batch", 2)
    assert_redone(log, stats)
    assert min(items_by_device(stats).values()) > 0


@pytest.mark.parametrize("fault", ["lost_after=15", "failing_finish=16"])
def test_only_auto_takes_a_device_that_was_not_asked_for(faulty, check, fault):
    weir = faulty(f"name=frail {GPU} {fault}", "name=sound")
    assert_redone(*check("--resume", "--batch", 2))
    log = weir("run", "p.ini", "in", "-o", "out", "--device", "gpu", "--batch", 2, status=3).stderr
    assert "frail: " in log and "goes to" not in log


def test_a_run_ends_when_its_last_device_fails(faulty, check):
    weir = faulty("name=a lost_after=4", "name=b lost_after=12")
    log = weir("run", "p.ini", "in", "-o", "out", "--device", "0,1", "--batch", 1, status=3).stderr
    assert "2 devices lost" in log
    made = {name: data for name, data in files("out").items() if name.endswith(".png")}
    assert made.items() <= files("good").items()
    assert not [name for name in files("out") if ".weir" in name]


def test_a_split_pipeline_outlives_one_of_its_devices(faulty, check):
    faulty(f"name=card {GPU} lost_after=5", "name=cores")
    split = ["--set", "sepia.device=cores", "--set", "negative.device=card", "--batch", 2]
    assert "its work goes to cores" in check(*split)[0]


def test_a_value_goes_once_to_each_device(faulty):
    weir = faulty(f"name=one {GPU}", f"name=two {GPU}")
    image = save("in/a.png", noise(256, 256))
    stages = "[read]"
    for number, device in enumerate(["one", "two", "one", "two"]):
        stages += f" / [n{number}] / op = negative / from = read / device = {device}"
        stages += f" / [w{number}] / op = write / dir = {number}"
    stats = weir.stats(pipeline(stages), "in", "-o", "out")
    assert items_by_device(stats) == {"one": 1, "two": 1}
    assert 0 <= stats["bytes_to_device"] - 2 * image.size < 4096


def test_a_reduce_sees_a_redone_batch_once(faulty):
    weir = faulty("name=frail lost_after=0", "name=sound", with_kit=True)
    images = [save(f"in/{number:02}.png", noise(9, 9, seed=number)) for number in range(30)]
    stages = "[read] / [rank] / [negative] / [write] / [report] / from = negative"
    options = ["--device", "frail,sound", "--batch", 2]
    assert "redone" in weir("run", pipeline(stages), "in", "-o", "out", *options).stderr
    assert [line["rank"] for line in records("out/report.jsonl")] == list(range(30))
    assert all((load(f"out/{n:02}.png") == 255 - image).all() for n, image in enumerate(images))


@pytest.mark.parametrize(
    "limit", ["largest_allocation=40000", "total_allocation=100000", "largest_allocation=8192"]
)
def test_a_batch_that_is_too_large_is_redone_smaller(faulty, check, limit):
    """The last is less than one picture, which then goes in strips."""
    faulty(f"name=card {GPU} {limit}")
    log, stats = check("--batch", 16)
    assert len(re.findall(r"card: no room .*redone smaller", log)) == 1
    assert stats["items"]["redone"] > 0 and "lost" not in log


def assert_outsize_goes_elsewhere_or_fails_alone(faulty, env=None):
    """An equalised picture cannot be cut across its rows."""
    weir = faulty(f"name=card {GPU} largest_allocation=16384", "name=cores")
    save("in/a.png", noise(9, 9))
    save("in/b.png", noise(9000, 2))
    save("in/c.png", noise(9, 9))
    run = ["-e", "equalize", "in", "--batch", 1]
    stats = weir.stats(*run, "-o", "out", "--resume", env=env)
    assert items_by_device(stats) == {"card": 2, "cores": 1}
    assert not any(device["failed"] for device in stats["devices"])
    log = weir("run", *run, "-o", "alone", "--device", "card", status=1, env=env).stderr
    assert "b.png: card: " in log and "2 done, 1 failed" in log


def test_an_outsize_picture_goes_elsewhere_or_fails_alone(faulty):
    assert_outsize_goes_elsewhere_or_fails_alone(faulty)


def test_a_picture_is_outsize_beside_an_earlier_one_that_is_slow_to_load(faulty, build):
    assert_outsize_goes_elsewhere_or_fails_alone(faulty, slow_to_load(build, "a.png"))


def test_a_device_with_no_memory_is_lost_and_no_input_is_blamed(faulty, check):
    weir = faulty(
        f"name=full {GPU} total_allocation=0", f"name=tight {GPU} largest_allocation=8192"
    )
    assert "1 device lost" in check("--device", "full,tight")[0]
    log = weir("run", "p.ini", "in/00.png", "-o", "out", "--device", "full", status=3).stderr
    assert "0 done, 0 failed" in log


def test_a_device_that_shares_memory_gets_it_back(faulty, check):
    faulty("name=cores total_allocation=200000")
    assert check("--batch", 16, "--jobs", 6)[1]["items"]["redone"]


@pytest.mark.parametrize("spec", ["auto", "all"])
def test_a_small_job_does_not_wait_for_a_gpu(faulty, build, spec):
    weir = faulty(f"name=card {GPU} open_delay=1000", "name=cores")
    for number in range(3):
        save(f"in/{number}.jpg", jpeg_bytes(640, 480, seed=number))
    stats = weir.stats(
        "sepia", "in", "-o", "out", "--device", spec, env=slow_to_load(build, "0.jpg")
    )
    assert {name for name, items in items_by_device(stats).items() if items} == {"cores"}
    assert [stage["device"] for stage in stats["stages"]] == ["host", "cores", "host"]


@pytest.mark.parametrize("stages", ["negative", "negative ! stats ! report"])
def test_a_run_with_nothing_left_to_do_opens_no_device(faulty, stages):
    run = ["-e", stages, "in", "-o", "out", "--resume", "--device", "card"]
    save("in/a.png", noise(8, 8))
    faulty(f"name=card {GPU}")("run", *run)
    before = outputs("out")
    assert faulty(f"name=card {GPU} open_delay=1000").stats(*run)["items"]["skipped"] == 1
    assert outputs("out") == before
    save("in/b.png", noise(8, 8))
    assert items_by_device(faulty(f"name=card {GPU}").stats(*run)) == {"card": 1}


def test_a_large_job_goes_to_the_gpu(faulty):
    weir = faulty(f"name=card {GPU}", "name=cores open_delay=1000")
    save("a.png", noise(8, 8))
    Path("list").write_text("a.png\n" * 3000)
    stats = weir.stats("-e", "negative ! report", "@list", "-o", "out", "--no-replan")
    assert items_by_device(stats) == {"card": 3000}


def test_a_larger_input_corrects_the_first_choice(faulty, build):
    weir = faulty(f"name=card {GPU}", "name=cores")
    save("a.png", noise(8, 8))
    save("b.png", png_bytes(noise(8, 8), claimed_size=(4000, 3000)))
    Path("list").write_text("a.png\n" + "b.png\n" * 900)
    arguments = ["-e", "negative ! report", "@list", "-o", "out"]
    stats = weir.stats(*arguments, status=1, env=slow_to_load(build, "a.png"))
    assert items_by_device(stats) == {"card": 0, "cores": 1}


def paced_run(faulty, count, *devices):
    """Every input takes a few milliseconds on the host, so the run has a steady speed to lose."""
    weir = faulty(*devices, with_kit=True)
    content = encoded(noise(16, 16), "png")
    names = [f"in/{number:04}.png" for number in range(count)]
    for name in names:
        save(name, content)
    stages = pipeline(
        "[pipeline] / batch_bytes = 700 / jobs = 2 / "
        "[read] / [trap] / pause = 0.004 / [negative] / [report]"
    )

    def run(*options):
        log = weir("run", stages, "in", "-o", "out", "--stats", "stats.json", *options).stderr
        assert [line["path"] for line in records("out/report.jsonl")] == names
        return log, json.loads(Path("stats.json").read_text())

    return run


@pytest.mark.plain
def test_a_slowdown_leads_to_larger_batches(faulty):
    run = paced_run(faulty, 1500, "name=cores slow_after=600 launch_delay=0.04")
    log, stats = run("--device", "cores")
    assert re.search(
        r"fell from \d+ to \d+ items a second: changed to cores in batches 4 times", log
    )
    assert stats["replans"][0] in log and stats["batches"] < 1300


def test_a_device_that_slows_the_run_is_left(faulty):
    both = ["name=ailing slow_after=300 launch_delay=0.1", "name=sound"]
    _, stats = paced_run(faulty, 1200, *both)("--device", "ailing,sound")
    assert items_by_device(stats)["ailing"] < 400
