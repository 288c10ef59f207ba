"""Order, identity, markers and back-pressure, on test plugins."""

import subprocess
import time
from pathlib import Path

import pytest
from harness import files, pipeline, wait_until
from pictures import noise, save, save_set

every_plan = pytest.mark.parametrize(
    "plan", ["--batch 1 --jobs 1", "--batch 3 --jobs 8", "--jobs 4"]
)


def story(lines):
    """An item as (input, part), an input's marker as (kind, input), and others as their kind."""

    def tell(line):
        if "key" in line:
            return line["input"], line["part"]
        of_input = line["marker"] in ("finished", "failed", "filtered")
        return (line["marker"], line["number"]) if of_input else line["marker"]

    return [tell(line) for line in lines]


@every_plan
def test_markers_travel_in_order_with_none_one_or_many_items(kit, plan):
    stages = "numbers end=6 mark_every=3 ! sieve drop=4 fail=3 ! multiply ! dump"
    assert story(kit.lines("-e", stages, *plan.split(), status=1)) == [
        *[("filtered", 0), (1, 0), ("finished", 1), (2, 0), (2, 1), ("finished", 2)],
        *["watermark", "checkpoint", ("failed", 3), ("filtered", 4)],
        *[(5, part) for part in range(5)],
        *[("finished", 5), "watermark", "checkpoint", "end"],
    ]


@every_plan
def test_a_join_matches_parts_merges_fields_and_waits_for_nothing(kit, plan):
    pipeline(
        "[numbers] / end = 6 / [multiply] / [left] / op = sieve / drop = 2 / "
        "[right] / op = sieve / from = multiply / fail = 4 / drop = 5 / "
        "[pair] / from = left, right / [dump]"
    )
    joined = [line for line in kit.lines("p.ini", *plan.split(), status=1) if "key" in line]
    assert story(joined) == [(1, 0), (3, 0), (3, 1), (3, 2)]
    assert all(line["left"] == line["right"] == line["n"] for line in joined)
    assert all(line["copy"] == line["part"] for line in joined)


@every_plan
def test_a_reduce_sees_everything_in_order(kit, plan):
    stages = "numbers end=3000 mark_every=700 ! sieve fail=5 ! total ! round_trip ! dump"
    totals = [line for line in kit.lines("-e", stages, *plan.split(), status=1) if "total" in line]
    expected = [sum(range(end)) - 5 for end in (700, 1400, 2100, 2800, 3000)]
    assert [(line["part"], line["total"]) for line in totals] == list(enumerate(expected))


def test_an_input_that_fails_on_one_branch_leaves_nothing_on_another(kit):
    save_set(sizes=[(4, 4)] * 3)
    pipeline("[read] / [write] / [sieve] / fail = 1 / [second] / op = write / dir = b")
    kit("run", "p.ini", "in", "-o", "out", status=1)
    assert list(files("out")) == ["000.png", "002.png", "b/000.png", "b/002.png"]


@pytest.mark.parametrize("limit", [1, 2])
def test_parallelism_limits_a_stage(kit, limit):
    lines = kit.lines(
        "-e", f"numbers end=60 ! crowd parallelism={limit} ! dump", "--batch", 1, "--jobs", 8
    )
    assert max(line.get("crowd", 0) for line in lines) == limit


def test_memory_limits_the_batches_in_flight(kit):
    save_set(sizes=[(100, 100)] * 30)
    arguments = ["-e", "crowd ! dump_fields", "in", "--jobs", 8, "--batch", 1]
    assert max(line.get("crowd", 0) for line in kit.lines(*arguments, "--memory", "130K")) <= 3
    assert max(line.get("crowd", 0) for line in kit.lines(*arguments)) > 3


def test_one_slow_item_holds_the_source_back(kit):
    stages = "numbers end=20000 tally=tally ! sieve stall=0 until=go ! total ! dump"
    with kit.start(
        "run", "-e", stages, "--jobs", 2, "--batch", 8, stdout=subprocess.PIPE
    ) as process:

        def emitted():
            return Path("tally").stat().st_size if Path("tally").exists() else 0

        wait_until(lambda: emitted() > 1000)
        time.sleep(0.5)
        held_at = emitted()
        Path("go").touch()
        assert b'"total": %d' % sum(range(20000)) in process.stdout.read()
    assert held_at < 1300 and process.returncode == 0


def test_the_budget_goes_by_the_largest_shape_on_the_way(weir):
    for index in range(6):
        save(f"in/{index}.png", noise(20, 20))
    arguments = ("-e", "resize scale=10", "in", "-o", "out", "--batch", 6)
    assert weir.stats(*arguments)["batches"] == 1
    assert weir.stats(*arguments, "--memory", "500K")["batches"] == 3
    log = weir("run", *arguments, "--memory", "100K").stderr
    assert log.count("over the memory budget") == 1 and "6 done" in log
