"""--watch, the folders that finished inputs move to, reports that grow, and --metrics."""

import os
import re
import shutil
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
from harness import files, outputs, pipeline, records, require
from pictures import load, noise, png_bytes, save

WATCH = ["in", "-o", "out", "--watch"]
REPORT = "out/report.jsonl"
BOTH_WAYS = pytest.mark.parametrize("keys", ["", "poll = 0.02"], ids=["inotify", "polling"])


@pytest.fixture(autouse=True)
def inbox(weir):
    Path("in").mkdir()


def watching(weir, keys="", settle=0.05, report="", options=()):
    text = f"[pipeline] / checkpoint = 0.02 / [read] / settle = {settle} / {keys} / [write]"
    return weir.serve(pipeline(f"{text} / [report] / {report}"), *WATCH, *options)


def drop(name, seed=0):
    """Renames it into place."""
    image = save("staging.png", noise(8, 6, seed=seed))
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    os.rename("staging.png", name)
    return image


def reported():
    return [line["path"] for line in records(REPORT)]


def await_start(run):
    """The second comes after the first scan."""
    for name in ("in/0.png", "in/1.png"):
        drop(name)
        run.until(lambda name=name: name in reported())


@BOTH_WAYS
def test_it_takes_what_is_there_and_then_what_comes(weir, keys):
    drop("in/old.png")
    with watching(weir, keys) as run:
        run.until(reported)
        save("in/new/deep/a.png", noise(5, 5))
        for other in (".hidden.png", "upload.png.part"):
            drop(f"in/{other}")
        save("in/notes.txt", b"text")
        save("in/bad.png", b"no picture")
        save("elsewhere/moved/b.png", noise(5, 5))
        os.rename("elsewhere/moved", "in/moved")
        run.until(lambda: len(reported()) == 3 and "bad.png" in run.log)
        os.rename("in/moved", "in/renamed")
        second = drop("in/old.png", seed=1)
        drop("in/renamed/c.png")
        run.until(lambda: len(reported()) == 6)
        log = run.stop()
    assert log.count("bad.png") == 1 and "stopped: 6 done, 1 failed" in log
    assert (load("out/old-1.png") == second).all()
    made = [
        "moved/b.png",
        "new/deep/a.png",
        "old-1.png",
        "old.png",
        "renamed/b.png",
        "renamed/c.png",
    ]
    assert list(outputs("out")) == [*made, "report.jsonl"]

    os.remove("out/old-1.png")
    with watching(weir, keys) as run:
        drop("in/z.png")
        run.until(lambda: len(reported()) == 7 and "bad.png" in run.log)
        run.stop()
    assert reported()[6:] == ["in/z.png"] and not Path("out/old-1.png").exists()


@BOTH_WAYS
def test_a_slow_writer_is_waited_for(weir, keys):
    image = noise(40, 40)
    data = png_bytes(image)
    with watching(weir, keys, settle=1) as run:
        run.until(Path(REPORT).exists)
        with open("in/slow.png", "wb", buffering=0) as file:
            for start in range(0, len(data), len(data) // 30):
                file.write(data[start : start + len(data) // 30])
                time.sleep(0.05)
        run.until(reported)
        assert "1 done, 0 failed" in run.stop()
    assert (load("out/slow.png") == image).all()


def test_a_rename_waits_neither_to_settle_nor_for_a_batch(weir):
    with watching(weir, settle=86400, options=["--batch", 100]) as run:
        run.until(lambda: any("inotify wd" in path.read_text() for path in descriptors(run)))
        save("in/written.png", noise(4, 4))
        run.until(lambda: drop("in/a.png") is None or reported())
        run.stop()
    assert set(reported()) == {"in/a.png"}


def descriptors(run):
    found = []
    for link in Path(f"/proc/{run.process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):  # closed meanwhile
            found += [link] * ("inotify" in os.readlink(link))
    return [link.parent.with_name("fdinfo") / link.name for link in found]


@pytest.mark.plain
def test_a_burst_that_overflows_inotify_loses_and_repeats_nothing(weir):
    count = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 3 + 1000
    require(count < 30000, "the usual fs.inotify.max_queued_events")
    data = png_bytes(noise(1, 1))
    with weir.serve("-e", "read settle=0.05 ! report", *WATCH) as run:
        await_start(run)
        run.process.send_signal(signal.SIGSTOP)
        for number in range(count):  # three events each
            Path(f"in/{number}-burst.png").write_bytes(data)
        save("in/unheard/last.png", data)
        run.process.send_signal(signal.SIGCONT)
        run.until(lambda: Path(REPORT).read_bytes().count(b"\n") >= count + 3)
        drop("in/unheard/later.png")
        run.until(lambda: b"later" in Path(REPORT).read_bytes())
        run.stop()
    assert sorted(reported()) == sorted(f"in/{name}" for name in files("in"))


@BOTH_WAYS
@pytest.mark.parametrize("vanish", [shutil.rmtree, lambda name: os.rename(name, "gone")])
def test_a_vanished_folder_ends_it(weir, keys, vanish):
    with watching(weir, keys) as run:
        await_start(run)
        vanish("in")
        assert "the watched folder in has vanished" in run.ends(3)


@pytest.mark.plain
def test_an_idle_watch_does_not_wake(weir):
    weir.device = "cpu"  # a GPU's driver may have threads that tick

    def wakings():
        threads = Path(f"/proc/{run.process.pid}/task").glob("*/status")
        return sum(
            int(re.search(r"\nvoluntary\S+\s+(\d+)", path.read_text())[1]) for path in threads
        )

    def is_still():
        before = wakings()
        time.sleep(1.2)
        return wakings() == before

    with watching(weir) as run:
        await_start(run)
        assert any(is_still() for _ in range(10))


@pytest.mark.parametrize("base", [".", "/dev/shm"], ids=["same disk", "another"])
def test_finished_inputs_move_away(weir, base):
    with tempfile.TemporaryDirectory(dir=base) as done:
        with watching(weir, f"done_dir = {done} / failed_dir = in/failed") as run:
            for number in range(3):
                drop("in/sub/a.png", seed=number)
                run.until(lambda: not Path("in/sub/a.png").exists())
            shutil.copy2(f"{done}/sub/a-2.png", "again.png")  # with the same size and time
            os.rename("again.png", "in/sub/a.png")
            save("in/bad.png", b"no picture")
            run.until(lambda: not os.listdir("in/sub") and Path("in/failed/bad.png").exists())
            assert "4 done, 1 failed" in run.stop()
        names = ["sub/a-1.png", "sub/a-2.png", "sub/a-3.png", "sub/a.png"]
        assert list(files(done)) == names and list(outputs("out")) == ["report.jsonl", *names]
        assert all((load(f"{done}/{name}") == load(f"out/{name}")).all() for name in names)


def test_a_file_that_is_still_open_is_not_moved_for_failing(weir):
    data = png_bytes(noise(40, 40))
    with watching(weir, "done_dir = done / failed_dir = failed") as run:
        with open("in/a.png", "wb", buffering=0) as file:
            file.write(data[:999])
            run.until(lambda: "a.png" in run.log)
            drop("in/b.png")
            run.until(Path("done/b.png").exists)
            file.write(data[999:])
        run.until(Path("done/a.png").exists)
    assert files("failed") == {} and reported() == ["in/b.png", "in/a.png"]


def test_done_dir_needs_no_watch(weir):
    for name in ["a", "a", None]:
        if name:
            drop(f"in/{name}.png")
        weir("run", pipeline("[read] / done_dir = done / [write] / [report]"), "in", "-o", "out")
    assert list(files("done")) == ["a-1.png", "a.png"] and reported() == ["in/a.png"] * 2


def test_a_report_rotates_and_survives_being_taken_away(weir):
    with watching(weir, report="rotate = 30 / keep = 2") as run:
        for number in range(10, 19):
            drop(f"in/{number}.png")
            run.until(lambda number=number: f"in/{number}.png" in reported())
        os.rename(REPORT, "taken")
        drop("in/last.png")
        run.until(reported)
        run.stop()
    kept = {
        path.name: [line["path"][3:5] for line in records(path)]
        for path in Path("out").glob("*.jsonl")
    }
    assert kept == {
        "report.3.jsonl": ["14", "15"],
        "report.4.jsonl": ["16", "17"],
        "report.jsonl": ["la"],
    }
    assert records("taken") == [{"path": "in/18.png"}]


def test_an_earlier_report_is_kept_and_a_new_column_starts_a_new_file(weir):
    save("t.csv", b"older\r\n")
    run = ["run", "-e", "lines format=json ! report", "-", "-o", "t.csv", "--existing", "number"]
    said = weir(*run, input=b'{"a": 1, "b": 2}\n{"b": 3}\n{"a": 4, "c": 5}\n').stderr
    assert "has new columns" in said
    assert [Path(name).read_text() for name in ("t.1.csv", "t.2.csv", "t.csv")] == [
        "older\n",
        "path,a,b\nstdin,1,2\nstdin,,3\n",
        "path,a,c,b\nstdin,4,5,\n",
    ]
    for _ in range(2):
        weir("run", "-e", "lines ! report append=yes", "-", "-o", "u.csv", input="é\n".encode())
    assert Path("u.csv").read_text() == "\ufeffpath,line,text\nstdin,1,é\nstdin,1,é\n"


def metrics():
    lines = Path("m.prom").read_text().splitlines() if Path("m.prom").exists() else []
    typed = {line.split()[2] for line in lines if line.startswith("# TYPE ")}
    values = dict(line.split() for line in lines if not line.startswith("#"))
    assert all(re.sub(r"{.*|_sum$|_count$", "", name) in typed for name in values)
    return {name.removeprefix("weir_"): float(value) for name, value in values.items()}


def test_metrics_follow_the_run(kit):
    started = time.time()
    for name in "abc":
        drop(f"in/{name}.png")
    text = "[read] / settle = 0 / [sieve] / stall = 0 / until = go / fail = 2 / [write]"
    with kit.serve(pipeline(text), *WATCH, "--metrics", "m.prom") as run:
        run.until(lambda: metrics().get("backlog") == 3)
        assert metrics()["last_success_timestamp_seconds"] == 0
        Path("go").touch()
        run.until(lambda: metrics()["backlog"] == 0)
        run.stop()
    last = metrics()
    assert [last[f'inputs_total{{outcome="{kind}"}}'] for kind in ("done", "failed")] == [2, 1]
    assert started < last["last_success_timestamp_seconds"] < time.time()
    assert 0 < last["latency_seconds_sum"] < 2 * (time.time() - started)
    assert last["latency_seconds_count"] == 2 and not list(Path().glob(".*.tmp"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["negative", "in/a.png", "-o", "out"], "--watch needs folders"),
        (["negative", "in", "in/.", "-o", "out"], "is watched already"),
        (["negative", "in", "-o", "in"], "would overwrite the inputs"),
        (["-e", "read settle=0 ! write dir=in", "in", "-o", "."], "would become an input"),
        (["-e", "read done_dir=in", "in", "-o", "out"], "has a done_dir that is an input"),
        (["-e", "lines ! report", "in"], "has no folder to watch"),
    ],
)
def test_wrong_usage(weir, arguments, message):
    drop("in/a.png")
    assert message in weir("run", *arguments, "--watch", status=2).stderr
    assert list(files("in")) == ["a.png"]


def test_recovery_leaves_reports_that_someone_else_has_numbered(weir):
    with watching(weir, "done_dir = done") as run:
        for name, number in [("a", 2), ("b", 20261226), ("c", 1)]:
            drop(f"in/{name}.png")
            run.until(Path(f"done/{name}.png").exists)
            os.rename(REPORT, f"out/report.{number}.jsonl")
    with watching(weir, "done_dir = done") as run:
        drop("in/d.png")
        run.until(Path("done/d.png").exists)
        run.stop()
    kept = {path.name[7:-5]: records(path) for path in Path("out").glob("report.*")}
    assert kept == {
        number: [{"path": f"in/{name}.png"}]
        for name, number in zip("abcd", ["2.", "20261226.", "1.", ""], strict=True)
    }


def test_recovery_undoes_its_own_rotations(weir):
    def lines():
        return [line["path"] for path in Path("out").glob("*.jsonl") for line in records(path)]

    run = ["-e", "read settle=0 ! report rotate=1", *WATCH, "--set"]
    for names, checkpoint in [("a", 0.02), ("bcd", 1000), ("e", 0.02)]:
        for name in names:
            drop(f"in/{name}.png")
        with weir.serve(*run, f"pipeline.checkpoint={checkpoint}") as service:
            service.until(lambda: len(set(lines())) == len(files("in")))
            if checkpoint < 1:
                service.stop()
    assert sorted(lines()) == [f"in/{name}.png" for name in "abcde"]


def test_what_was_done_before_the_folder_vanished_is_committed(weir):
    run = ["-e", "read settle=0 ! report", *WATCH, "--set", "pipeline.checkpoint=1000"]
    for name in "ab":
        drop(f"in/{name}.png")
        with weir.serve(*run) as service:
            service.until(lambda name=name: f"in/{name}.png" in reported())
            os.rename("in", f"gone-{name}")
            service.ends(3)
    assert reported() == ["in/a.png", "in/b.png"]
