"""The command line: what it prints, and how it ends."""

import contextlib
import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE, files, wait_until
from pictures import load, save_set


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Usage"),
        ("rnu", 'no command "rnu"'),
        ("run", "needs a pipeline"),
        ("run sepai in -o out", 'did you mean "sepia"?'),
        ("run ./none.ini in -o out", "No such file"),
        ("run sepia -o out", "no input"),
        ("run sepia in", "-o"),
        ("run sepia in -o", "-o needs a value"),
        ("run sepia in -o out --fast", "no option --fast"),
        ("run sepia in -o out --jobs 0", "--jobs needs a whole number"),
        ("run sepia in -o out --batch 99999", "at most"),
        ("run sepia in -o out --memory lots", "--memory needs a size"),
        ("run sepia in -o out --existing maybe", "replace, skip, fail or number"),
        ("run sepia in -o out --set amount=1", "STAGE.KEY=VALUE"),
        ("run sepia in -o out --set sepai.amount=1", 'no stage [sepai]; did you mean "sepia"?'),
        (
            "run sepia in -o out --set sepia.amount=2",
            "--set: in [sepia], amount must be from 0 to 1",
        ),
        ("run -e sepia! in -o out", "-e:2: expected the name of an operator"),
        ("run -e push in -o out", "for programs that use weir.h"),
        ("run sepia in/000.png -o out.heic", "no codec is installed"),
        ("check sepia in", 'does not take "in"'),
        ("ops sepai", 'did you mean "sepia"?'),
    ],
)
def test_wrong_usage(weir, arguments, message):
    save_set(sizes=[(1, 1)])
    done = weir(*arguments.split(), status=2)
    assert message in done.stderr and not done.stdout and not Path("out").exists()


@pytest.mark.plain
@pytest.mark.parametrize(
    "command", ["run sepia", "export flink", "model list", "new", "schema", "selftest"]
)
def test_every_program_names_the_option_that_is_wrong(weir, command):
    def said(*options):
        return weir(*command.split(), *options, status=2).stderr

    assert said("--quiet=1") == "--quiet takes no value\n"
    assert "has no option -x; see weir " in said("--quiet", "-xq")
    assert "has no option --fast; see weir " in said("word", "--fast")


def test_devices_can_be_named_in_every_way(kit):
    devices = json.loads(kit("devices", "--json").stdout)
    assert [device["index"] for device in devices] == list(range(len(devices)))
    assert all(device["memory"] > 0 for device in devices)
    assert {device["plugin"] for device in devices} == {"disguise", "opencl"}
    assert "as-gpu  (default)" in kit("devices").stdout.decode()

    def chosen(spec):
        return re.findall(r", for (.*)", kit("graph", "sepia", "--device", spec).stdout.decode())

    assert chosen("auto") == chosen("gpu") == ["as-gpu"]
    assert chosen("cpu")[0] in [device["name"] for device in devices if device["type"] == "cpu"]
    assert chosen("3, PEER") == ["as-peer", "as-small"]
    assert sorted(chosen("all")) == sorted(device["name"] for device in devices)
    assert "as-gpu" in kit("run", "sepia", ".", "-o", "out", "--device", "abacus", status=3).stderr


def test_ops_prints_the_tables(weir):
    operators = {entry["name"]: entry for entry in json.loads(weir("ops", "--json").stdout)}
    assert {"read", "write", "sepia", "grayscale", "negative"} <= set(operators)
    assert all(
        entry["help"] and all(k["help"] for k in entry["keys"]) for entry in operators.values()
    )
    (amount,) = operators["sepia"]["keys"]
    assert (amount["name"], amount["default"], amount["min"], amount["max"]) == (
        "amount",
        "1",
        0,
        1,
    )
    assert "(float from 0 to 1; default 1)" in weir("ops", "SEPIA").stdout.decode()


def test_graph_shows_fusion_and_transfers(kit):
    arguments = ["graph", "-e", "sepia ! negative", "--device", "as-gpu"]
    text = kit(*arguments).stdout.decode()
    assert "kernel sepia + negative on as-gpu; 2 stages fused" in text
    assert re.findall(r"transfer from (\S+) to (\S+)", text) == [
        ("host", "as-gpu"),
        ("as-gpu", "host"),
    ]
    assert text.count("on host; for raw, jpeg on as-gpu") == 2 == text.count("); not for raw, jpeg")
    assert kit(*arguments, "--no-fuse").stdout.count(b"kernel") == 2
    drawing = kit(*arguments, "--dot").stdout.decode()
    assert drawing.startswith("digraph") and drawing.count('label="transfer"') == 2
    assert set(re.findall(r"v\d_\d", drawing)) == set(re.findall(r"^  (v\d_\d) \[", drawing, re.M))


def test_stats_trace_and_summary(weir, german):
    count = len(save_set())
    options = ["--stats", "s.json", "--trace", "t.json", "--batch", 1]
    done = weir("run", "sepia", "in", "-o", "out", *options, env=german)
    assert not done.stdout
    assert re.fullmatch(rf"{count} done, 0 failed, 0 filtered, .* 0 replaced in .*\n", done.stderr)
    stats = json.loads(Path("s.json").read_text())
    assert (
        stats["items"]["done"] == stats["kernel_launches"] == stats["devices"][0]["items"] == count
    )
    assert stats["startup_seconds"] > 0 and stats["seconds"] > 0
    places = [(stage["name"], stage["device"]) for stage in stats["stages"]]
    assert places == [("read", "host"), ("sepia", stats["devices"][0]["name"]), ("write", "host")]
    assert all(stage["seconds"] > 0 for stage in stats["stages"])
    spans = [e for e in json.loads(Path("t.json").read_text())["traceEvents"] if e["ph"] == "X"]
    for name in ["decode read", "kernel sepia: pointwise", "encode write"]:
        assert sum(span["name"] == name and span["dur"] > 0 for span in spans) == count
    assert weir("run", "sepia", "in", "-o", "out", "--quiet").stderr == ""


STALLED = ["run", "-e", "sieve stall=3 until=go sign=stalled", "in", "-o", "out"]
STALLED += ["--batch", 1, "--jobs", 2]


def written():
    return [name for name in os.listdir("out") if name[0] != "."] if Path("out").exists() else []


def test_a_terminal_gets_a_progress_bar(kit):
    save_set()
    ours, theirs = pty.openpty()
    with kit.start(*STALLED, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while not re.search(rb"\[#+-+\] 3/9  \d+/s  \d+:\d\d left", shown):
            shown += os.read(ours, 1000)
        Path("go").touch()
        with contextlib.suppress(OSError):
            while more := os.read(ours, 1000):
                shown += more
    os.close(ours)
    assert process.returncode == 0 and b"\r\x1b[K9 done" in shown


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_finishes_what_is_in_flight(kit, number):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # in case the tests run under nohup
    images = save_set(sizes=[(9, 9)] * 200)
    with kit.start(*STALLED, stderr=subprocess.PIPE) as process:
        wait_until(lambda: len(written()) == 3 and Path("stalled").exists())
        process.send_signal(number)
        assert b"stopping" in process.stderr.readline()
        Path("go").touch()
        assert process.wait(PATIENCE) == 128 + number
        assert process.stderr.read().startswith(b"interrupted: %d done" % len(written()))
    assert 3 < len(files("out")) < 200
    for name in files("out"):
        assert (load(f"out/{name}") == images[name]).all()


def test_a_second_signal_does_not_wait(kit):
    save_set()
    with kit.start(*STALLED, stderr=subprocess.PIPE) as process:
        wait_until(lambda: len(written()) == 3 and Path("stalled").exists())
        process.terminate()
        assert b"stopping" in process.stderr.readline()
        process.terminate()
        assert process.wait(PATIENCE) == 143


def test_a_signal_ends_the_wait_for_standard_input(weir):
    save_set(sizes=[(1, 1)])
    with weir.start("run", "sepia", "in", "-", "-o", "out", stdin=subprocess.PIPE) as process:
        wait_until(written)
        process.terminate()
        assert process.wait(PATIENCE) == 143
