"""weir place: its plans against brute force, its files and errors, and what it measures."""

import json
import math
import os
import select
import signal
import socket
import subprocess
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import pytest
from harness import ROOT, files, pipeline, require, wait_until
from pictures import jpeg_bytes, noise, save
from placement_reference import placements, small_case
from pytest import approx

BRIEFLY = ["--seconds", "0.01"]
PAIR = "[a] / cores = 1 / [b] / cores = 1"
ROW = """[camera] / cores = 0 / [edge] / cores = 4 / core_price = 0.1 / gpus = 2 / gpu_price = 0.35
[cloud] / cores = 64 / core_price = 0.05 / core_speed = 2
[camera -> edge] / bandwidth = 1 Gbit/s / [edge <-> cloud] / bandwidth = 80 Mbit/s / latency = 30 ms
"""


@pytest.fixture(autouse=True)
def glpk(weir):
    require(weir("place", "--help", status=(0, 3)).returncode == 0, "GLPK")
    Path("tmp").mkdir()
    weir.env["TMPDIR"] = str(Path("tmp").resolve())


def write_times(*stages):
    Path("times.json").write_text(json.dumps({"weir_times": 1, "gpu": "G", "stages": stages}))


def timed(name, core_seconds, size, **more):
    record = {"name": name, "op": name, "cpu": {"core_seconds": core_seconds}}
    return record | {"items": 1, "bytes": size} | more


def sepia_times(**more):
    on_gpu = {"core_seconds": 0.001, "gpu_seconds": 0.004}
    write_times(
        timed("read", 0.01, 6e6, loaded_bytes=1e5),
        timed("sepia", 0.1, 6e6, gpu=on_gpu) | more,
        timed("write", 0.01, 1e5),
    )


def plan_sepia(weir, sites, *options, rate=10, **more):
    sites = pipeline(sites, "sites.ini")
    return weir("place", "sepia", sites, "--times", "times.json", "--rate", rate, *options, **more)


def places(plan):
    return {stage["name"]: (stage["site"], stage["device"]) for stage in plan["stages"]}


def expected_verdict(case, plans, goal, max_cost, max_latency):
    """The constraint that cannot be met and the best for it, or None and the best plan."""
    fitting = [plan for plan in plans if plan.fits]
    affordable = [plan for plan in fitting if plan.cost <= max_cost]
    good = [plan for plan in affordable if plan.latency <= max_latency]
    if good:
        first, second = ("cost", "latency") if goal == "cheapest" else ("latency", "cost")
        least = min(getattr(plan, first) for plan in good)
        ties = [plan for plan in good if getattr(plan, first) <= least * (1 + 1e-7)]
        return None, min(ties, key=lambda plan: getattr(plan, second))
    if affordable:
        return "latency", min(plan.latency for plan in affordable)
    if fitting:
        return "cost", min(plan.cost for plan in fitting)
    if plans:
        return "rate", max(plan.most_rate for plan in plans)
    return "route" if any(placements(case)) else "stage", None


def questions(random, plans):
    """With limits that lie among the plans' own figures, or under them all."""
    yield "cheapest", math.inf, math.inf
    fitting = [plan for plan in plans if plan.fits]
    if fitting:
        yield "fastest", math.inf, math.inf
        for goal in ["cheapest", "fastest"]:
            cost = min(random.choice(fitting).cost for _ in range(3))
            latency = min(random.choice(fitting).latency for _ in range(3))
            yield goal, cost * random.uniform(0.8, 1.3), latency * random.uniform(0.8, 1.3)


def compare_with_brute_force(weir, seeds):
    seen = Counter()
    for seed in seeds:
        random = Random(seed)
        case, plans = small_case(random, 1500)
        case.write()
        for goal, cost, latency in questions(random, plans):
            words = ["place", "p.ini", "sites.ini", "--times", "times.json", "--json", f"--{goal}"]
            words += ["--max-cost", cost, "--max-latency", latency] if cost < math.inf else []
            unmet, best = expected_verdict(case, plans, goal, cost, latency)
            seen[unmet] += 1
            done = weir(*words, "--rate", case.rate, status=(0, 3))
            report = json.loads(done.stdout)
            assert done.returncode == (3 if unmet else 0), seed
            if unmet:
                found = report["unmet"]
                assert (found["constraint"], found["best"]) == (unmet, approx(best)), seed
                continue
            found = report["plan"]
            figures = approx((found["cost"], found["latency"]))
            assert (best.cost, best.latency) == figures, seed
            same = [plan for plan in plans if plan.fits and plan.where == places(found)]
            assert any((plan.cost, plan.latency) == figures for plan in same), seed
    return seen


@pytest.mark.plain
def test_plans_equal_brute_force(weir):
    seen = compare_with_brute_force(weir, range(int(os.environ.get("WEIR_PLACE_CASES", 150))))
    assert all(seen[kind] >= 5 for kind in [None, "stage", "route", "rate", "cost", "latency"])


def test_a_few_more_cases_in_every_build(weir):
    assert compare_with_brute_force(weir, range(-8, 0))[None]


def test_amounts_and_the_ratio_of_cores_to_gpus(weir):
    sepia_times()
    plan = json.loads(plan_sepia(weir, ROW, "--json", rate=150).stdout)["plan"]
    assert places(plan) == {
        "read": ("edge", "cpu"),
        "sepia": ("edge", "gpu"),
        "write": ("edge", "cpu"),
    }
    edge = plan["sites"][1]
    assert (edge["cores"], edge["gpus"], edge["cores_to_a_gpu"]) == (4, 1, approx(21 / 4))
    assert (plan["cost"], plan["capacity"]) == approx((0.75, 4 / 0.021))
    assert plan["bottleneck"] == "the cores of edge"


def test_the_plan_as_text(weir):
    sepia_times()
    assert plan_sepia(weir, ROW, rate=50).stdout.decode().splitlines() == [
        "The cheapest plan for 50 inputs a second costs 0.15 an hour and has a latency of 101 ms.",
        "It can take 50 a second, limited by the cores of cloud.",
        "",
        "Stage  Site   On   Core time  GPU time  Items  Bytes",
        "read   cloud  cpu  5 ms                 1      6 MB",
        "sepia  cloud  cpu  50 ms                1      6 MB",
        "write  cloud  cpu  5 ms                 1      100 kB",
        "",
        "Site    Cores       GPUs  Cores to a GPU  Cost",
        "camera  0           0                     0",
        "edge    0           0                     0",
        "cloud   3 (3 busy)  0                     0.15",
        "",
        "Link            Traffic    Bandwidth  Cost  Carries",
        "camera -> edge  40 Mbit/s  1 Gbit/s   0     inputs of [read]",
        "edge -> cloud   40 Mbit/s  80 Mbit/s  0     inputs of [read]",
    ]


def test_a_value_crosses_a_link_once(weir):
    copies = [timed(name, 0.01, 1e4) | {"op": "write"} for name in "xy"]
    write_times(timed("read", 0.01, 6e6, loaded_bytes=1e5), *copies)
    stages = pipeline("[read] / [x] / op = write / [y] / op = write / dir = y")
    sites = f"{PAIR} / [a -> b] / bandwidth = 61 MB/s / [pin] / read = a / x = b / y = b"
    words = [stages, pipeline(sites, "sites.ini"), "--times", "times.json", "--rate", 10, "--json"]
    (link,) = json.loads(weir("place", *words).stdout)["plan"]["links"]
    assert (link["bytes_a_second"], link["carries"]) == (6e7, [{"stage": "read", "what": "items"}])


@pytest.mark.parametrize(
    ("more", "options", "message"),
    [
        (
            "",
            ["--rate", 500],
            "500 a second cannot be met: the most is 190, limited by the cores of edge",
        ),
        ("", ["--max-cost", 0.01], "0.01 an hour cannot be met: the least for this rate is 0.05"),
        ("", ["--max-latency", "9ms"], "the latency of 9 ms cannot be met: the least is 25.8 ms"),
        ("", ["--max-latency", 0.05, "--max-cost", 0.3], "least is 101 ms; meeting it costs 0.45"),
        ("[pin] / read = gpu", [], "[read] has no times on a GPU"),
        ("[pin] / sepia = Cloud GPU", [], "[sepia] is pinned to cloud, which has no GPU"),
        (
            "[place] / outputs = camera",
            [],
            "from edge or cloud to camera, where the outputs of [write]",
        ),
    ],
)
def test_the_constraint_that_cannot_be_met(weir, more, options, message):
    sepia_times()
    assert message in plan_sepia(weir, ROW + more, *options, status=3).stderr


def test_the_best_that_can_be_had_can_be_asked_for(weir):
    sepia_times(gpu=None)
    refusal = plan_sepia(weir, "[a] / cores = 8 / core_price = 0.1", "--json", rate=99, status=3)
    assert "the most is 66.6," in refusal.stderr
    assert json.loads(refusal.stdout)["nearest"]["rate"] == approx(200 / 3)
    plan_sepia(weir, "[a] / cores = 8 / core_price = 0.1", "--max-cost", 0.8, rate=66.6)


def test_rates_are_rounded_down(weir):
    sepia_times(gpu=None)
    refusal = plan_sepia(weir, "[a] / cores = 8", rate=66.7, status=3)
    assert "the most is 66.6," in refusal.stderr
    assert b"nearest plan for 66.6 inputs" in refusal.stdout
    assert b"It can take 66.6 a second" in refusal.stdout
    assert b"66.7" not in plan_sepia(weir, "[a] / cores = 8", rate=66.66).stdout.split(b"\n\n")[0]


def test_figures_too_far_apart_give_no_false_verdict(weir):
    write_times(
        timed("read", 0.006, 6e6, loaded_bytes=3e5),
        timed("sepia", 0.001, 6e6),
        timed("write", 0.006, 3e5),
    )
    sites = "[a] / cores = 1000000 / core_price = 1e9 / [b] / cores = 1 / [a -> b] / price = 1e9"
    done = plan_sepia(weir, f"{sites} / bandwidth = 1 B/s", rate=1e7, status=(0, 3))
    assert b"The cheapest plan" in done.stdout or "GLPK" in done.stderr


def test_fused_stages_cannot_be_pinned_apart(weir):
    stages = [timed("read", 0, 1, loaded_bytes=1), timed("sepia", 0, 1), timed("write", 0, 1)]
    write_times(*stages, timed("negative", 0, 1, fused=True))
    sites = pipeline(f"{PAIR} / [pin] / sepia = a / negative = b")
    words = ["-e", "sepia ! negative", sites, "--times", "times.json", "--rate", 1]
    assert "[sepia] to [negative] are one kernel" in weir("place", *words, status=3).stderr


@pytest.mark.parametrize(
    ("sites", "message"),
    [
        ("", "1: there are no sites"),
        ("cores = 1", '1: "cores" comes before any [section]'),
        ("[a] / core = 1", '2: [a] has no key "core"; did you mean "cores"?'),
        ("[a] / cores = 1.5", "2: in [a], cores must be a whole number"),
        ("[a] / gpus = 1", '1: [a] needs the key "cores"'),
        (
            "[a] / cores = 1 / core_price = 0,5",
            "3: in [a], core_price must be a number with a decimal",
        ),
        ("[a] / cores = 1 / [A]", "3: [A] is a duplicate of line 1\n"),
        ("[gpu] / cores = 1", "1: [gpu] would be taken for a kind of device"),
        ("[edge] / cores = 1 / [egde -> b]", '3: there is no site "egde"; did you mean "edge"?'),
        (f"{PAIR} / [a -> a]", "5: [a -> a] links a site to itself"),
        (f"{PAIR} / [a - b] / bandwidth = 1 MB/s", "5: [a - b] is no link without an arrow"),
        (f"{PAIR} / [a -> b] / bandwidth = 100", "6: in [a -> b], bandwidth must be a rate"),
        (f"{PAIR} / [a -> b] / bandwidth = 100 mb/s", "6: in [a -> b], bandwidth must be a rate"),
        (f"{PAIR} / [a -> b] / bandwidth = 1 MB/s / latency = 20", "7: in [a -> b], latency must"),
        (
            f"{PAIR} / [a<->b] / bandwidth = 1MB/s / [a<-b] / bandwidth = 1MB/s",
            "7: there is a link",
        ),
        (f"{PAIR} / [place] / input = a", '6: [place] has no key "input"; did you mean "inputs"?'),
        (f"{PAIR} / [place] / outputs.write = zzz", '6: there is no site "zzz"'),
        (f"{PAIR} / [pin] / sepai = a", '6: [pin] has no key "sepai"; did you mean "sepia"?'),
        (f"{PAIR} / [pin] / sepia = aa gpu", '6: there is no site "aa"; did you mean "a"?'),
        (
            f"{PAIR} / [pins] / sepia = a",
            '5: [pins] is no site, as it has no cores; did you mean "pin"?',
        ),
    ],
)
def test_a_wrong_file_of_sites(weir, sites, message):
    assert f"sites.ini:{message}" in plan_sepia(weir, sites, status=2).stderr


def test_bandwidths_as_people_write_them(weir):
    sepia_times()
    meanings = {"100Mbps": 12.5e6, "100 Mb/s": 12.5e6, "0.1 gbit": 12.5e6, "12 MB/s": 12e6}
    for text, size in (meanings | {"2 MiB/s": 2**21, "9600 kbit/s": 1.2e6}).items():
        sites = f"{PAIR} / [a → b] / bandwidth = {text} / [place] / outputs = b"
        (link,) = json.loads(plan_sepia(weir, sites, "--json", rate=1).stdout)["plan"]["links"]
        assert link["bandwidth"] == approx(size)


def test_names_stay_text(weir):
    sepia_times()
    name = 'Zürich "%s" \x1b gpu'
    sites = f"[{name}] / cores = 2 / [pin] / sepia = {name}"
    assert places(json.loads(plan_sepia(weir, sites, "--json").stdout)["plan"])["sepia"][0] == name
    printed = plan_sepia(weir, sites).stdout.decode()
    assert "\x1b" not in printed and 'Zürich "%s" \\x1b gpu' in printed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"op": "negative"}, "times.json: there are no times for [sepia]"),
        ({"bytes": "many"}, "times.json: in [sepia], bytes must be a number"),
        ({"cpu": {"core_seconds": -1}}, "in [sepia], cpu.core_seconds must be a number"),
        ({"fused": True}, "[sepia] was fused, which this pipeline does not allow"),
        ({"fuse": True}, 'in [sepia], a stage has no member "fuse"; did you mean "fused"?'),
        ({"cpu": {"core_seconds": 1, "gpu_seconds": 1}}, 'cpu has no member "gpu_seconds"'),
        ({"gpu": {"gpu_second": 1}}, 'no member "gpu_second"; did you mean "gpu_seconds"?'),
    ],
)
def test_wrong_times(weir, change, message):
    sepia_times(**change)
    assert message in plan_sepia(weir, ROW, status=2).stderr


def test_a_misspelt_limit_is_not_dropped(weir):
    sepia_times()
    times = json.loads(Path("times.json").read_text())
    Path("times.json").write_text(json.dumps(times | {"bus_bytes_per_second": 1}))
    message = 'no member "bus_bytes_per_second"; did you mean "bus_bytes_a_second"?'
    assert message in plan_sepia(weir, ROW, status=2).stderr


def test_times_of_other_keys_get_a_warning(weir):
    sepia_times(keys={})
    assert not plan_sepia(weir, ROW).stderr
    assert (
        "[sepia] was measured with other" in plan_sepia(weir, ROW, "--set", "sepia.amount=0").stderr
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sepia --rate 1", "needs a pipeline and a file of sites"),
        ("sepia s.ini", "needs --rate"),
        ("sepia s.ini --rate 0", "--rate needs a number"),
        ("sepia s.ini --rate 1 --max-latency soon", "--max-latency needs a time"),
        ("sepia s.ini --rate 1 --budget 2", "has no option --budget"),
        ("sepia none.ini --rate 1", "cannot read none.ini"),
        ("sepia s.ini --rate 1 --times s.ini", "s.ini is not the JSON that --save-times writes"),
        ("sepia s.ini a.jpg --rate 1 --times t", "a sample has a use only with --verify"),
        ("sepia s.ini --rate 1 --save-times s.ini", "would overwrite s.ini"),
        ("sepia s.ini - --rate 1", "samples are read many times"),
        ("sepia s.ini missing --rate 1", "no input found"),
    ],
)
def test_wrong_usage(weir, words, message):
    pipeline(PAIR, "s.ini")
    assert message in weir("place", *words.split(), status=2).stderr


def measure(weir, *words, **options):
    """The report, and each stage's record in the file of times."""
    words = [*words, "--rate", 1, "--json", "--save-times", "times.json", *BRIEFLY]
    done = weir("place", *words, **options)
    assert not list(Path("tmp").iterdir())
    stages = json.loads(Path("times.json").read_text())["stages"]
    return done, {stage["name"]: stage for stage in stages}


def test_measuring_a_graph_and_verifying_its_plan(kit):
    for index, width in enumerate([40, 40, 40, 80]):
        save(f"in/{index}.png", noise(width, 10, seed=index))
    stages = """[read] / [negative] / [sepia] / [filter] / where = width > 50 / [write]
    [report] / from = sepia"""
    sites = f"{PAIR} / [a -> b] / bandwidth = 1 MB/s / [pin] / filter = a / write = b / report = b"
    words = [pipeline(stages), pipeline(sites, "sites.ini")]
    done, times = measure(kit, *words, "in", "--verify", "--device", kit.real_cpu)
    kit("run", "p.ini", "in", "-o", "out")
    assert times["read"]["loaded_bytes"] == approx(sum(map(len, files("in").values())) / 4, abs=9)
    assert [name for name, stage in times.items() if stage["fused"]] == ["sepia"]
    assert [
        (times[name]["items"], times[name]["bytes"]) for name in ["sepia", "filter", "write"]
    ] == [
        (1, 50 * 10 * 3),
        (1 / 4, 80 * 10 * 3 / 4),
        (1 / 4, len(files("out")["3.png"]) / 4),
    ]
    assert all(stage["cpu"]["core_seconds"] > 0 and "gpu" not in stage for stage in times.values())

    report = json.loads(done.stdout)
    (link,) = report["plan"]["links"]
    assert link["carries"] == [
        {"stage": "sepia", "what": "fields"},
        {"stage": "filter", "what": "items"},
    ]
    assert link["measured_bytes_a_second"] == link["bytes_a_second"] == approx(600, abs=20)
    verified = report["verified"]
    core_seconds = sum(stage["cpu"]["core_seconds"] for stage in times.values())
    assert verified["cores"] == min(2, len(os.sched_getaffinity(0)))
    assert verified["rate"]["predicted"] == approx(verified["cores"] / core_seconds)
    assert verified["rate"]["measured"] > 0 and verified["core_seconds"]["measured"] > 0

    again = json.loads(kit("place", *words, "--rate", 1, "--json", "--times", "times.json").stdout)
    del link["measured_bytes_a_second"]
    assert again["plan"] == report["plan"]


def test_a_gpu_is_measured_and_verified_on(kit):
    save("a.png", noise(64, 48))
    sites = pipeline("[a] / cores = 1 / gpus = 1 / [pin] / negative = gpu", "sites.ini")
    devices = ["--device", f"{kit.real_cpu},as-gpu"]
    done, times = measure(kit, "negative", sites, "a.png", "--verify", *devices)
    assert [name for name, stage in times.items() if "gpu" in stage] == ["negative"]
    assert times["negative"]["gpu"]["gpu_seconds"] > 0 < times["negative"]["cpu"]["core_seconds"]
    assert json.loads(Path("times.json").read_text())["bus_bytes_a_second"] > 0
    assert json.loads(done.stdout)["verified"]["gpu"] == "as-gpu"

    words = ["negative", sites, "a.png", "--rate", 1, "--times", "times.json", "--verify", *BRIEFLY]
    assert "on 1 core and as-gpu" in kit("place", *words, *devices).stdout.decode()
    without = kit("place", *words, "--device", kit.real_cpu, status=3)
    assert "there is none here" in without.stderr and b"The cheapest plan" in without.stdout


def test_measuring_leaves_no_trace(weir):
    save("in/a.jpg", jpeg_bytes())
    save("in/cut.jpg", jpeg_bytes()[:700])
    stages = """[read] / path = in / done_dir = done / failed_dir = failed / [write]
    [report] / path = kept.csv / [copy] / op = report / path = -"""
    words = [pipeline(stages), pipeline(PAIR, "sites.ini"), "--device", "cpu"]
    before = files(".")
    done, times = measure(weir, *words, status=1)
    assert done.stderr.count("cut.jpg") == 1 and "plan" in json.loads(done.stdout)
    assert times["write"]["items"] == 1
    Path("times.json").unlink()
    assert files(".") == before


def test_files_stand_in_for_sockets(weir):
    Path("words.txt").write_text("one two three\nfour\n" * 50)
    with socket.create_server(("127.0.0.1", 0)) as peer:
        port = peer.getsockname()[1]
        stages = f"socket port={port} mode=connect ! split ! socket port={port}"
        _, times = measure(weir, "-e", stages, pipeline(PAIR), "words.txt", "--device", "cpu")
        assert not select.select([peer], [], [], 0)[0]
    assert [stage["items"] for stage in times.values()] == [1, 2, 2]


def test_a_video_is_measured_by_the_frame(weir):
    frame = b"FRAME\n" + np.full(16 * 8 * 3, 128, np.uint8).tobytes()
    Path("a.y4m").write_bytes(b"YUV4MPEG2 W16 H8 F25:1 C444\n" + 5 * frame)
    _, times = measure(weir, "-e", "write format=png", pipeline(PAIR), "a.y4m", "--device", "cpu")
    assert (times["read"]["items"], times["read"]["bytes"]) == (1, 16 * 8 * 3)

    require((weir.prefix / "lib/weir/video.so").exists(), "the video plugin")
    stages = ["-e", "video ! video path=b.mkv codec=ffv1", "--device", "cpu"]
    _, times = measure(weir, *stages, "p.ini", "a.y4m")
    weir("run", *stages, "a.y4m", "-o", "out")
    assert times["video"]["loaded_bytes"] == Path("a.y4m").stat().st_size / 5
    assert times["video2"]["bytes"] == approx(Path("out/b.mkv").stat().st_size / 5)


@pytest.mark.plain
def test_the_example_needs_no_samples(weir):
    example = weir.prefix / "share/weir/sites.ini"
    done, times = measure(weir, "sepia", example, "--device", "cpu")
    assert "a painted JPEG of 1920 x 1080 stands in" in done.stderr
    assert times["sepia"]["bytes"] == 1920 * 1080 * 3
    assert example.read_text() in (ROOT / "docs/placement.md").read_text()


def test_a_signal_clears_the_scratch_folder(weir):
    save("a.jpg", jpeg_bytes())
    words = ["-e", "write", pipeline(PAIR), "a.jpg", "--rate", 1, "--seconds", 100]
    with weir.start("place", *words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: list(Path("tmp").glob("*/list")) or process.poll() is not None)
        process.send_signal(signal.SIGTERM)
        assert process.communicate()[0] == b""
    assert process.returncode == 143 and not list(Path("tmp").iterdir())


@pytest.mark.plain
def test_only_this_program_loads_glpk(weir):
    programs = [weir.prefix / "bin/weir", *weir.prefix.glob("libexec/weir/weir-*")]
    programs += weir.prefix.glob("lib/**/*.so")
    assert [path.name for path in programs if b"libglpk.so" in path.read_bytes()] == ["weir-place"]
