"""One pipeline on several ranks gives what a single process gives."""

import json
import os
import pty
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from harness import PATIENCE, files, pipeline
from pictures import jpeg_bytes, load, negative, noise, save
from ranks import mpirun, stats_file, with_mpi
from scipy.sparse.linalg import spsolve
from systems import tridiagonal
from test_cuda import cuda  # noqa: F401

# Names by index, a clash of names, a copy of the input, a filter, and a report of measured fields.
OUTPUTS = """[read] / [negative] / [write] / format = png
[numbered] / op = write / from = negative / dir = numbered / name = {index}
[originals] / op = write / from = read / dir = originals / format = copy
[sieve] / from = negative / drop = 3 / fail = 7 / [report] / path = report.jsonl"""
SHARED = pytest.param([], marks=pytest.mark.plain)
PLACED = ["read.rank=1-2", "negative.rank=3", "numbered.rank=all", "sieve.rank=1"]
# Markers, several items for one, a reduce that passes items on, and one that makes its own.
STREAM = """[numbers] / end = 12 / mark_every = 5 / [multiply] / [round_trip]
[sieve] / from = numbers / fail = 4 / [late] / op = round_trip
[total] / from = round_trip / [after] / op = round_trip / [totals] / op = dump_fields
[dump] / from = round_trip / [other] / op = dump / from = late"""


def settings(assignments):
    return [word for assignment in assignments for word in ["--set", assignment]]


def untimed(log):
    return [re.sub(r" in [\d.]+ s .*", "", line) for line in log.splitlines()]


def pictures(count, folder="in"):
    return [save(f"{folder}/{n:02}.png", noise(20 + n, 9, seed=n)) for n in range(count)]


@pytest.mark.parametrize("placed", [SHARED, PLACED], ids=["shared", "placed"])
def test_outputs_failures_and_summary_are_those_of_one_process(kit, placed):
    images = pictures(12)
    save("in/02.jpg", jpeg_bytes())
    save("in/05-cut.jpg", jpeg_bytes()[:-300])
    save("in/06-text.jpg", b"no picture")
    run = ["run", pipeline(OUTPUTS), "in", "-o", "out", "--batch", 2, *settings(placed)]
    run += ["--failures", "out/failures.jsonl"]
    alone = kit(*run, status=1)
    Path("out").rename("alone")
    assert (load("alone/11.png") == negative(images[11])).all()
    assert alone.stderr.splitlines()[-1].startswith("11 done, 4 failed")
    for count in [4] if kit.build.name == "sanitized" else [1, 2, 4]:
        together = with_mpi(kit)(*run, status=1, through=mpirun(count))
        assert files("out") == files("alone")
        assert untimed(together.stderr) == untimed(alone.stderr)
        Path("out").rename(f"on-{count}")


@pytest.mark.parametrize(
    "placed",
    [SHARED, ["multiply.rank=1-2", "sieve.rank=2", "after.rank=1"]],
    ids=["shared", "placed"],
)
def test_reduces_and_sinks_see_the_same_stream(kit, placed):
    run = [pipeline(STREAM), "--batch", 2, *settings(placed)]
    alone = kit.lines(*run, status=1)
    totals = [line["total"] for line in alone if "total" in line]
    assert totals == [sum(n * n for n in range(end) if n != 4) for end in (5, 10, 12)]
    assert with_mpi(kit).lines(*run, status=1, through=mpirun(3)) == alone


@pytest.mark.plain
def test_the_earlier_branch_names_the_failure(kit):
    text = """[numbers] / end = 1 / [a] / op = sieve / fail = 0 / rank = 1
    [b] / op = sieve / from = numbers / fail = 0 / rank = 0 / [pair] / from = b, a / [dump]"""
    with_mpi(kit)("run", pipeline(text), "--failures", "failed", status=1, through=mpirun(2))
    assert json.loads(Path("failed").read_text())["stage"] == "a"


@pytest.mark.plain
def test_stages_run_where_they_are_placed(kit):
    text = """[numbers] / end = 30 / [first] / op = whoami / rank = 1, 3 / [follows] / op = whoami
    [round] / op = whoami / rank = 6 / [own_rank] / rank = 0.5 / [last] / op = whoami / [dump]"""
    lines = with_mpi(kit).lines(pipeline(text), "--batch", 1, through=mpirun(4))
    items = [line for line in lines if "key" in line]
    assert [item["values"] for item in items] == [[n, n + 1, n + 2] for n in range(30)]
    places = {(item["first"], item["follows"], item["round"], item["last"]) for item in items}
    assert places == {(1, 1, 2, 2), (3, 3, 2, 2)}
    assert {item["own_rank"] for item in items} == {0.5}


@pytest.mark.plain
@pytest.mark.parametrize(
    ("name", "placed", "count"),
    [("diamond", [], 3), ("chain", ["sepia2.rank=1", "sepia100.rank=0"], 2)],
)
def test_shipped_pipelines(weir, name, placed, count):
    pictures(3)
    weir("run", name, "in", "-o", "alone")
    run = [name, "in", "-o", "out", *settings(placed)]
    stats = with_mpi(weir).stats(*run, through=mpirun(count))
    assert files("out") == files("alone")
    assert [(device["rank"], device["items"]) for device in stats["devices"]] == [
        (rank, 3) for rank in range(count)
    ]
    assert all(stage["device"] != "host" for stage in stats["stages"][1:-1])
    assert [rank["rank"] for rank in stats["ranks"]] == list(range(count))


@pytest.mark.plain
def test_the_solver(weir):
    sides = np.random.default_rng(1).standard_normal((5, 300))
    Path("in").mkdir()
    for number, side in enumerate(sides):
        np.save(f"in/{number}.npy", side)
    weir("run", "solver", "in", "-o", "alone")
    with_mpi(weir)("run", "solver", "in", "-o", "out", "--set", "again.rank=1", through=mpirun(2))
    assert files("out") == files("alone")
    matrix = tridiagonal(300)
    assert np.load("out/4.npy") == pytest.approx(
        spsolve(matrix, spsolve(matrix, sides[4])), abs=1e-8
    )


@pytest.mark.plain
def test_one_file_and_standard_streams(weir):
    image = save("a.png", noise(20, 9))
    run = ["run", "negative", "--set", "negative.rank=1"]
    with_mpi(weir)(*run, "a.png", "-o", "b.jpg", through=mpirun(2))
    placed = weir(*run, "--set", "write.rank=1", "a.png", "-o", "c.jpg", through=mpirun(2))
    assert placed.stderr.count("[write] encodes on rank 0 despite rank = 1, since OUT is one") == 1
    assert Path("c.jpg").read_bytes() == Path("b.jpg").read_bytes()
    assert Path("b.jpg").read_bytes().startswith(b"\xff\xd8")
    piped = weir(*run, "-", "-o", "-", input=Path("a.png").read_bytes(), through=mpirun(2))
    save("c.png", piped.stdout)
    assert (load("c.png") == negative(image)).all()


@pytest.mark.parametrize("count", [1, 3])
def test_host_operators_talk_by_stage_name(kit, count):
    text = """[numbers] / end = 6 / [tell] / partner = hear / rank = 1 / [report] / path = told.txt
    [hear] / from = numbers / partner = tell / rank = 2 / [dump_fields]"""
    through = mpirun(count) if count > 1 else []
    lines = with_mpi(kit).lines(pipeline(text), "-o", "out", "--batch", 6, through=through)
    assert [line["hear"] for line in lines if "key" in line] == list(range(6))


def test_talking_to_no_stage_or_to_one_that_never_listens(kit):
    run = ["run", pipeline("[numbers] / end = 99 / [tell] / partner = nobody / [dump]")]
    assert "[tell] talks to [nobody], but there is no" in kit(*run, status=2).stderr
    deaf = kit(*run, "--set", "tell.partner=dump", "--memory", "4K", status=3)
    assert "[dump] leaves more unreceived than the memory budget" in deaf.stderr


@pytest.mark.plain
def test_a_payload_of_over_2_gib(kit):
    size = 2**31 + 12345
    text = f"[numbers] / end = 1 / [inflate] / bytes = {size} / [marks] / rank = 1 / [dump_fields]"
    stats = with_mpi(kit)("run", pipeline(text), "--stats", "stats.json", through=mpirun(2))
    assert json.loads(stats.stdout.splitlines()[0])["marks"] == [*range(1, 23), 255]
    sent = [rank["bytes_sent"] for rank in stats_file()["ranks"]]
    assert sent[0] > size and sent[1] < 1000  # only fields come back


@pytest.mark.plain
def test_ranks_take_different_gpus_and_share_the_cores(faulty):
    weir = with_mpi(faulty("name=a type=gpu units=9", "name=b type=gpu units=8"))
    pictures(6)
    run = ["negative", "in", "-o", "out", "--batch", 1, "--set", "write.encoder=host"]
    stats = weir.stats(*run, through=mpirun(3))
    assert [device["name"] for device in stats["devices"]] == ["a", "b", "a"]
    assert sum(device["items"] for device in stats["devices"]) == 6
    cores = len(os.sched_getaffinity(0))
    assert [rank["cores"] for rank in stats["ranks"]] == [-(-cores // 3)] * 3


@pytest.mark.plain
def test_only_a_binding_that_was_asked_for_is_kept(weir):
    pictures(1)
    run = ["negative", "in", "-o", "out"]
    cores = len(os.sched_getaffinity(0))
    stats = with_mpi(weir).stats(*run, through=mpirun(2))
    assert [rank["cores"] for rank in stats["ranks"]] == [-(-cores // 2)] * 2
    stats = weir.stats(*run, through=[*mpirun(2), "--bind-to", "hwthread:overload-allowed"])
    assert [rank["cores"] for rank in stats["ranks"]] == [1, 1]


def test_a_helper_recovers_from_a_lost_device(faulty):
    weir = with_mpi(faulty("name=a type=gpu lost_after=2", "name=b type=cpu"))
    images = pictures(6)
    run = ["negative", "in", "-o", "out", "--batch", 1, "--set", "negative.rank=1"]
    done = weir("run", *run, through=mpirun(2))
    assert all((load(f"out/{n:02}.png") == negative(images[n])).all() for n in range(6))
    assert re.search(r"^weir: rank 1: a: .*; its work goes to b$", done.stderr, re.M)
    assert re.search(r"^6 done, .* redone, 1 device lost in", done.stderr, re.M)


def test_a_helper_that_cannot_go_on_ends_the_run(faulty):
    weir = with_mpi(faulty("name=a type=gpu lost_after=2"))
    images = pictures(12)
    run = [
        "negative",
        "in",
        "-o",
        "out",
        "--batch",
        1,
        *settings(["negative.rank=1", "write.rank=2"]),
    ]
    log = weir("run", *run, status=3, through=mpirun(3)).stderr.splitlines()
    assert len(log) == 2 and log[0].startswith("rank 1: a: ") and " 0 filtered" in log[1]
    assert len(files("out")) <= 2
    assert all(
        (load(f"out/{name}") == negative(images[int(name[:2])])).all() for name in files("out")
    )


@pytest.mark.plain
def test_a_wrong_start_is_told_once(weir):
    pictures(1)
    run = ["run", "negative", "in", "-o", "out"]
    assert (
        len(with_mpi(weir)(*run, "--set", "a.b=1", status=2, through=mpirun(3)).stderr.splitlines())
        == 1
    )
    for other, status, message in [
        (["--set", "write.quality=5"], 2, "rank 1: .*negative.ini, a file .* is not as on rank 0"),
        (["--device", "none"], 3, 'rank 1: no device matches "none"'),
    ]:
        first = [*mpirun(1), *weir.command(*run), ":", "-n", "1"]
        assert re.match(message, weir(*run, *other, status=status, through=first).stderr)
    assert not Path("out").exists()


@pytest.mark.plain
def test_a_wrong_option_is_told_once(weir):
    run, told = (
        ["run", "negative", "in", "-o", "out"],
        "run has no option --fast; see weir --help\n",
    )
    assert with_mpi(weir)(*run, "--fast", status=2, through=mpirun(3)).stderr == told
    pictures(1)
    first = [*mpirun(1), *weir.command(*run), ":", "-n", "1"]
    assert weir(*run, "--fast", status=2, through=first).stderr == f"rank 1: {told}"
    alone = weir(*run, "--fast", "--alone", status=2, env={"PMI_SIZE": "2", "LD_DEBUG": "files"})
    assert told in alone.stderr and "mpi.so" not in alone.stderr


@pytest.mark.plain
def test_one_progress_bar_on_the_terminal_of_mpirun(kit):
    pictures(4)
    ours, theirs = pty.openpty()
    run = kit.command("run", "-e", "trap pause=0.1", "in", "-o", "out", "--batch", 1)
    shown = ""
    with subprocess.Popen([*mpirun(2), *run], env=with_mpi(kit).env, stderr=theirs) as process:
        os.close(theirs)
        with suppress(OSError):  # which is how a terminal ends
            while more := os.read(ours, 1 << 16):
                shown += more.decode()
    os.close(ours)
    assert process.returncode == 0
    counts = [int(count) for count in re.findall(r"\] (\d+)/4 ", shown)]
    assert counts and counts == sorted(counts) and shown.count("4 done") == 1


@pytest.mark.plain
@pytest.mark.parametrize("size", ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_without_the_plugin_a_launched_run_is_refused(weir, size):
    pictures(1)
    Path("lib/weir").mkdir(parents=True)
    Path("share").symlink_to(weir.prefix / "share")
    Path("lib/libweir.so.0").write_bytes((weir.prefix / "lib/libweir.so.0").read_bytes())
    for plugin in (weir.prefix / "lib/weir").iterdir():
        if plugin.stem != "mpi":
            Path("lib/weir", plugin.name).symlink_to(plugin)
    run = ["run", "negative", "in", "-o", "out"]
    env = {"LD_PRELOAD": str(Path("lib/libweir.so.0").resolve()), size: "2"}
    assert "one of 2 processes" in weir(*run, env=env, status=2).stderr
    assert not Path("out").exists()
    weir(*run, "--alone", env=env)
    assert list(files("out")) == ["00.png"]


@pytest.mark.plain
def test_processes_that_mpi_does_not_connect_are_refused(weir):
    run = ["run", "negative", "in", "-o", "out"]
    pictures(1)
    assert "srun --mpi=pmix" in with_mpi(weir)(*run, env={"PMI_SIZE": "2"}, status=2).stderr
    batch_script = weir(*run, env={"SLURM_NTASKS": "2", "LD_DEBUG": "files"})
    assert "png.so" in batch_script.stderr and "mpi.so" not in batch_script.stderr


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ("[negative] / rank = one", 'p.ini:3: [negative] has the rank "one"'),
        ("[negative] / rank = 3-1", 'has the rank "3-1"'),
        ("[negative] / rank = -1", 'has the rank "-1"'),
        ("[negative] / rank = 1,", 'has the rank "1,"'),
        ("[negative] / rank = 99999999999", "has the rank"),
        ("[report] / rank = 1", "p.ini:3: [report] can only run on rank 0"),
    ],
)
def test_wrong_ranks(weir, stage, message):
    assert message in weir("check", pipeline(f"[read] / {stage} / [write]"), status=2).stderr


def test_the_graph_shows_what_crosses(kit):
    def graph(*words):
        return kit("graph", *words, "--device", "as-gpu").stdout.decode()

    diamond = graph("diamond")
    assert "rank 2: kernel sepia on as-gpu" in diamond
    assert "rank 1: send to rank 0 (through pinned memory)  <- $2" in diamond
    assert "rank" not in graph("diamond", "--ranks", 1).split("\n", 1)[1]
    assert graph("diamond", "--dot").count("between ranks") == 4
    assert "one of ranks 0-3: send to rank 0 (fields only)" in graph(
        "-e", "stats ! report", "--ranks", 4
    )


@pytest.mark.plain
def test_a_cuda_aware_mpi_gets_device_buffers(cuda):  # noqa: F811
    """The stand-in's kernels leave the pixels as they are."""
    text = "[read] / [negative] / [again] / op = negative / rank = 1 / [write] / encoder = host"
    run = [pipeline(text), "a.png", "-o", "out"]
    aware = {"LD_PRELOAD": str(cuda.build / "tests/cuda/.libs/aware_mpi.so")}
    plan = with_mpi(cuda)("graph", "p.ini", env=aware).stdout.decode()
    assert "send to rank 1 (directly from Stand-in A)" in plan
    assert "send to rank 1 (through pinned memory)" in cuda("graph", "p.ini").stdout.decode()
    direct = cuda.stats(*run, env=aware, through=mpirun(2))
    assert (load("out/a.png") == load("a.png")).all()
    assert [device["name"] for device in direct["devices"]] == ["Stand-in A", "Stand-in B"]
    size = load("a.png").size
    assert direct["bytes_from_device"] == size and direct["bytes_to_device"] < 1.1 * size
    assert cuda.stats(*run, through=mpirun(2))["bytes_from_device"] == 2 * size


@pytest.mark.plain
@pytest.mark.parametrize(
    ("stages", "pulled"),
    [
        ("negative ! pull", ["255", "254", "253", "252", "failed", "250", "249", "248"]),
        ("negative rank=1 ! pull stack=3", ["255 254 253", "failed", "252 250 249", "248"]),
    ],
)
def test_a_program_pushes_and_pulls_on_rank_0(weir, stages, pulled):
    command = [*mpirun(2), weir.build / "tests/cluster/push_pull", f"push ! {stages}"]
    done = subprocess.run(command, env=with_mpi(weir).env, capture_output=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    assert done.stdout.decode().splitlines() == pulled
