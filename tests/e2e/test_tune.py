"""weir tune, and the profiles that it leaves."""

import json
import os
import select
import signal
import socket
from pathlib import Path

import pytest
from harness import ROOT, files, pipeline, wait_until
from pictures import noise, save

# Leaves only the devices to choose, which spares the compiler.
FIXED = "[pipeline] / batch = 4 / jobs = 2 / span = 16 / work_group = 64 / fuse = yes / "
STAGES = FIXED + "[read] / decoder = host / [sepia] / [write] / encoder = host"
GPU = "type=gpu units=100"


@pytest.fixture
def samples(weir):
    """Also gives the run a home for its profiles, beside the programs that all tests share."""
    shared = Path(weir.env["XDG_CACHE_HOME"])
    (shared / "weir/programs").mkdir(0o700, parents=True, exist_ok=True)
    Path("cache/weir").mkdir(parents=True)
    Path("cache/weir/programs").symlink_to(shared / "weir/programs")
    Path("scratch").mkdir()
    weir.env["POCL_CACHE_DIR"] = str(shared / "pocl/kcache")
    weir.env |= {"XDG_CACHE_HOME": os.path.abspath("cache"), "TMPDIR": os.path.abspath("scratch")}
    for number in range(5):
        save(f"in/{number}.png", noise(30 + number, 20, seed=number))
    return "in"


def tune(weir, *arguments, budget=0.1):
    return json.loads(weir("tune", *arguments, "--budget", budget, "--json").stdout)


def test_the_winner_is_stored_followed_and_explained(faulty, samples):
    weir = faulty(f"name=card {GPU} launch_delay=0.05", "name=cores")
    stages = pipeline(STAGES)
    report = tune(weir, stages, samples)
    assert report["choices"] == ["pipeline.device=1"] and report["samples"] == 5
    assert report["after"] > report["before"] > 0
    assert not os.listdir("scratch")

    plan = weir("graph", stages).stdout.decode()
    assert "p.ini, for cores" in plan and "  pipeline.device=1\n" in plan and report["file"] in plan
    stats = weir.stats(stages, samples, "-o", "tuned", "--resume")
    assert [device["name"] for device in stats["devices"]] == ["cores"]
    weir("run", stages, samples, "-o", "plain", "--device", "card")
    assert files("plain").items() <= files("tuned").items()

    assert "Tuned" in weir("graph", stages, "--set", "read.settle=2").stdout.decode()
    for other in (
        ["--batch", 3],
        ["--untuned"],
        ["--set", "sepia.amount=0.5"],
        ["--device", "card"],
    ):
        assert "Tuned" not in weir("graph", stages, *other).stdout.decode()
    weir.env["FAULTY_DEVICES"] = weir.env["FAULTY_DEVICES"].replace("card", "newer")
    assert "Tuned" not in weir("graph", stages).stdout.decode()


@pytest.mark.parametrize("between", ["", "[rank] / "], ids=["plain", "behind a reduce"])
def test_a_plan_with_other_results_is_rejected(faulty, samples, between):
    weir = faulty(
        f"name=card {GPU} launch_delay=0.02", "name=liar type=gpu units=1 corrupt_after=0"
    )
    weir.env["WEIR_PLUGIN_PATH"] += f":{os.path.abspath('kit')}"
    Path("kit").mkdir()
    Path("kit/streams.so").symlink_to(weir.build / "tests/plugins/.libs/streams.so")
    report = tune(weir, pipeline(STAGES.replace("[sepia]", between + "[sepia]")), samples)
    assert report["choices"] == []
    assert report["rejected"] == [
        {"choices": ["pipeline.device=1"], "rejected": "its output differs from the default plan's"}
    ]


@pytest.mark.plain
def test_the_search_finds_more_threads_for_a_stage_that_waits(kit, samples):
    stages = pipeline(
        "[pipeline] / batch = 1 / [read] / decoder = host / [trap] / pause = 0.01 / [report]"
    )
    report = tune(kit, stages, samples, budget=4)
    ((key, jobs),) = [choice.split("=") for choice in report["choices"]]
    assert key == "pipeline.jobs" and int(jobs) > len(os.sched_getaffinity(0))


def test_tuning_consumes_and_delivers_nothing(weir, samples):
    listener = socket.create_server(("127.0.0.1", 0))
    sinks = f" / [report] / [socket] / port = {listener.getsockname()[1]}"
    stages = pipeline(STAGES.replace("decoder = host", "decoder = host / done_dir = done") + sinks)
    before = files(samples)
    save("in/bad.png", b"\x89PNG\r\n\x1a\n")
    done = weir("tune", stages, samples, "--budget", 0.1, "-o", "scratch")
    with listener:
        assert not select.select([listener], [], [], 0)[0]
    assert "bad.png" in done.stderr and "the default plan" in done.stdout.decode()
    assert before.items() <= files(samples).items() and len(files(samples)) == 6
    assert not files("done") and not os.listdir("scratch")


def test_a_video_that_may_drop_frames_gives_them_all(weir, samples):
    frames = b"YUV4MPEG2 W2 H2 F1:1 Cmono\n" + b"FRAME\n1234" * 9
    save("a.y4m", frames)
    assert tune(weir, "-e", "read drop=yes ! write format=png", "a.y4m")["samples"] == 9


def test_a_profile_cannot_break_a_run_or_change_its_results(weir, samples):
    stages = pipeline(STAGES)
    weir("run", stages, samples, "-o", "good")
    profile = Path(tune(weir, stages, samples)["file"])
    for content, words in [
        ('{"format": 1, "choi', "is damaged"),
        ('{"format": 2, "choices": []}', "from a later Weir"),
        ('{"format": 1, "choices": [7]}', "is damaged"),
        ('{"format": 1, "choices": ["sepia.amount=0"]}', "no longer fits"),
        ('{"format": 1, "choices": ["pipeline.batch=0"]}', "no longer fits"),
    ]:
        profile.write_text(content)
        assert words in weir("run", stages, samples, "-o", "out").stderr
        assert files("out") == files("good")


def test_a_profile_of_format_1_is_still_found(weir, samples):
    """Its name is of the pipeline and the hardware. The first part is the same everywhere."""
    profile = Path(tune(weir, pipeline(STAGES), samples)["file"])
    assert profile.name.startswith("ae6f9368e6695cb5-")
    profile.write_text((ROOT / "docs/tuning.md").read_text().split("```json")[1].split("```")[0])
    assert "  pipeline.batch_bytes=16M\n" in weir("graph", "p.ini").stdout.decode()


def test_what_cannot_be_tuned_says_why(weir, samples):
    assert "number of seconds" in weir("tune", "sepia", samples, "--budget", "0", status=2).stderr
    assert "input" in weir("tune", "sepia", status=2).stderr
    assert "stdin" in weir("tune", "sepia", "@-", status=2).stderr
    save("bad.png", b"nothing")
    assert "every sample fails" in weir("tune", "sepia", "bad.png", status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as free:
        live = pipeline(f"[socket] / port = {free.getsockname()[1]} / [report]")
    assert "is live" in weir("tune", live, status=2).stderr
    assert not os.listdir("scratch") and not Path("cache/weir/tuning").exists()


def test_an_interrupted_search_stores_nothing(weir, samples):
    with weir.start("tune", "sepia", samples, "--budget", 100) as process:
        wait_until(lambda: os.listdir("scratch"))
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert not os.listdir("scratch") and not Path("cache/weir/tuning").exists()
