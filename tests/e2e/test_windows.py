"""lines, split and window, against references that keep every event."""

import json
import math
import random
import subprocess
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import pytest
from harness import pipeline, records
from pictures import noise, save


def as_lines(events):
    return "".join(f"{json.dumps(event)}\n" for event in events).encode()


def windows(weir, keys, events, **options):
    run = ["-e", f"lines format=json ! window {keys} ! report", "-"]
    return weir.lines(*run, input=as_lines(events), **options)


def summary(values):
    total = sum(values)
    return {
        "count": len(values),
        "sum": total,
        "mean": total / len(values),
        "min": min(values),
        "max": max(values),
    }


def random_events(count=600):
    chance = random.Random(0)
    return [
        {
            "t": (n - 100 + chance.randint(-20, 20)) / 4,
            "k": chance.choice("abc"),
            "v": chance.randint(-99, 99) / 8,
        }
        for n in range(count)
    ]


@pytest.mark.parametrize(("size", "slide", "lateness"), [(5, 5, 0), (5, 2, 3), (1.5, 0.25, 20)])
def test_windows_by_event_time(weir, size, slide, lateness):
    held, late, latest = defaultdict(list), 0, -math.inf
    for event in random_events():
        latest = max(latest, event["t"])
        starts = [n * slide for n in range(-200, 600) if 0 <= event["t"] - n * slide < size]
        still_open = [start for start in starts if start + size > latest - lateness]
        late += not still_open
        for start in still_open:
            held[start, event["k"]].append(event["v"])
    expected = [
        {"start": start, "end": start + size, "key": key, **summary(held[start, key])}
        for start, key in sorted(held)
    ]
    keys = f"seconds={size} slide={slide} lateness={lateness} time=t key=k value=v"
    assert windows(weir, keys, random_events()) == expected
    save("events", as_lines(random_events()))
    run = ["-e", f"lines format=json ! window {keys} ! report", "events", "-o", "r.jsonl"]
    assert (
        weir.stats(*run, "--batch", 7)["items"]["late"] == late and records("r.jsonl") == expected
    )
    assert (late > 0) == (lateness < 10)


@pytest.mark.parametrize(("size", "slide"), [(1, 1), (7, 7), (10, 3)])
def test_windows_by_count(weir, size, slide):
    found = windows(weir, f"count={size} slide={slide} key=k value=v", random_events(100))
    for key in "abc":
        values = [event["v"] for event in random_events(100) if event["k"] == key]
        expected = [
            {"key": key, **summary(values[at : at + size])} for at in range(0, len(values), slide)
        ]
        assert [line for line in found if line["key"] == key] == expected


def test_a_window_by_arrival_closes_with_no_further_item(weir):
    run = ["-e", "lines ! window seconds=0.2 ! report", "-", "-o", "r.jsonl"]
    with weir.serve(*run, stdin=subprocess.PIPE, bufsize=0) as service:
        for total in (3, 6):
            before = datetime.now().timestamp()
            service.process.stdin.write(b"a\nb\nc\n")
            service.until(
                lambda total=total: sum(line["count"] for line in records("r.jsonl")) == total
            )
            assert before < records("r.jsonl")[-1]["end"] <= datetime.now().timestamp()
        service.process.stdin.close()
        service.ends(0)


def test_a_stopped_watch_keeps_its_windows(weir):
    text = "[read] / settle = 0 / [write] / [window] / count = 3 / [report]"
    for names in ("ab", "cd"):
        for name in names:
            save(f"in/{name}.png", noise(2, 2))
        with weir.serve(pipeline(text), "in", "-o", "out", "--watch") as run:
            run.until(Path(f"out/{names[1]}.png").exists)
            run.stop()
    assert records("out/report.jsonl") == [{"count": 3}]


def test_keys_beyond_the_cap_count_as_one(weir):
    events = [{"t": t, "k": k} for t in (0, 1) for k in [1, "1", None, [2], 1, "x"]]
    found = windows(weir, "seconds=1 time=t key=k max_keys=3", events)
    assert [(line["key"], line["count"], line.get("overflow")) for line in found] == 2 * [
        (None, 2, True), ("1", 1, None), (1, 2, None), (None, 1, None)
    ]  # fmt: skip


def test_dates(weir):
    dates = ["1969-12-31T23:59:59.5Z", "2024-02-29", "2026-03-01 12:30", "2026-03-01T12:30:05-0130"]
    dates += ["2026-03-02T12:30:05.25+01:00"]
    moments = [datetime.fromisoformat(date) for date in dates]
    expected = [
        datetime.fromisoformat(f"{m}Z" if not m.tzinfo else str(m)).timestamp() for m in moments
    ]
    wrong = ["2026-02-30", "2026-03-01T25:00", "soon", 1.7e12, None]
    found = windows(weir, "seconds=0.25 time=t", [{"t": t} for t in wrong + dates], status=1)
    assert [line["start"] for line in found] == expected


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("", "needs either seconds or a count"),
        ("count=4 slide=1.5", "whole items"),
        ("seconds=1 slide=2", "at most its size"),
        ("seconds=1 lateness=1", "has no time field"),
        ("seconds=86400 slide=1", "windows open at once"),
    ],
)
def test_windows_that_make_no_sense(weir, keys, message):
    assert message in weir("check", "-e", f"lines ! window {keys} ! report", status=2).stderr


def test_lines_as_people_save_them(weir):
    save("in/a.txt", b"\xef\xbb\xbfone\r\n\n" + b"x" * 200_000 + b"\nn\0l\n\xff" + "é".encode())
    save("in/b.txt", b"y" * 11)
    done = weir("run", "-e", "lines max_size=10 ! report", "in", "missing", status=1)
    found = [tuple(json.loads(line).values()) for line in done.stdout.splitlines()]
    assert found == [("in/a.txt", 1, "one"), ("in/a.txt", 2, ""), ("in/a.txt", 5, "\ufffdé")]
    for cause in (
        "a.txt: line 3 is longer",
        "line 4 is not text",
        "b.txt: line 1 is longer",
        "missing: ",
    ):
        assert cause in done.stderr
    done = weir(
        "run", "-e", "lines format=json ! report", "-", input=b'[1]\n \n{"a": 1}\n{', status=1
    )
    assert (
        done.stdout == b'{"path": "stdin", "a": 1}\n' and done.stderr.count("no JSON object") == 2
    )
    said = weir("run", "-e", "lines ! report", "in/b.txt", "-o", "in/b.txt", status=2).stderr
    assert "would overwrite an input" in said


def test_split(weir):
    def pieces(keys, event, **options):
        run = ["-e", f"lines format=json ! split {keys} ! report", "-"]
        return [line["word"] for line in weir.lines(*run, input=as_lines([event]), **options)]

    assert pieces("", {"text": " To be,\tor É "}) == ["To", "be,", "or", "É"]
    assert pieces("separators=', ' lowercase=yes", {"text": "To be,,or"}) == ["to", "be", "or"]
    assert pieces("field=a.b", {"a": {"b": [1, {"c": 2}]}}) == [1, {"c": 2}]
    assert pieces("", {"text": 5}, status=1) == []


def test_a_stopped_watch_with_no_lasting_journal_gives_its_windows(weir):
    save("in/a.png", noise(2, 2))
    stages = "read settle=0 done_dir=done ! window count=9 ! report"
    with open("said", "wb") as said, weir.serve("-e", stages, "in", "--watch", stdout=said) as run:
        run.until(Path("done/a.png").exists)
        run.stop()
    assert records("said") == [{"count": 1}]


def test_a_time_far_ahead_is_warned_of_once(weir):
    stages = "lines format=json ! window seconds=1 time=t ! report"
    said = weir("run", "-e", stages, "-", input=b'{"t": 900}\n{"t": 1}\n{"t": 2}\n').stderr
    assert said.count("leaves out late items") == 1 and "899 s behind" in said


def test_lines_from_a_pipe_with_a_name(weir):
    lines = weir.lines("-e", "lines ! report", "/dev/stdin", input=b"a\nb\n")
    assert [line["text"] for line in lines] == ["a", "b"]


def test_a_lost_report_of_resumed_lines_is_warned_of(weir):
    save("a.txt", b"a\n")
    run = ["run", "-e", "lines ! report", "a.txt", "-o", "out", "--resume"]
    assert "delete the journal" not in weir(*run).stderr
    Path("out/report.jsonl").unlink()
    assert "delete the journal" in weir(*run).stderr
