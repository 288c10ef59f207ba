"""--resume: what is redone and what is not, and runs that are killed or crash."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from harness import files, outputs, pipeline, records, require
from pictures import load, noise, save

RESUME = ["in", "-o", "out", "--resume"]
TWO_SINKS = "[read] / [write] / [negative] / from = read / [dark] / op = write / dir = dark"


def fill(count=4, folder="in"):
    for number in range(count):
        save(f"{folder}/{'sub/' * (number % 3 == 2)}{number:03}.png", noise(8, 6, seed=number))


def counts(weir, *arguments, **options):
    items = weir.stats(*arguments, **options)["items"]
    return items["done"], items["skipped"]


def inodes(folder="out"):
    return {name: os.stat(f"{folder}/{name}").st_ino for name in outputs(folder)}


def rewritten(before):
    return sorted(name for name, inode in inodes().items() if before.get(name) != inode)


def query(sql, journal="out/.weir/journal.sqlite"):
    with closing(sqlite3.connect(journal, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def test_only_what_is_new_changed_or_deleted_is_redone(weir):
    fill()
    assert counts(weir, "negative", *RESUME) == (4, 0)
    assert counts(weir, "negative", *RESUME) == (0, 4)
    before = inodes()
    changed = save("in/000.png", noise(9, 9))
    os.utime("in/001.png", ns=(0, os.stat("in/001.png").st_mtime_ns + 1))
    save("in/new.png", noise(3, 3))
    os.rename("out/sub/002.png", "taken.png")
    assert b"003" not in weir("run", "negative", *RESUME, "--dry-run").stdout
    assert counts(weir, "negative", *RESUME) == (4, 1)
    assert rewritten(before) == ["000.png", "001.png", "new.png", "sub/002.png"]
    assert (load("out/000.png") == 255 - changed).all()


def test_each_sink_goes_by_the_stages_above_it(weir):
    fill(2)
    weir("run", pipeline(TWO_SINKS), *RESUME)
    before = inodes()
    same = pipeline(f"# a comment / {TWO_SINKS} / quality = 90 / encoder = host / parallelism = 1")
    assert counts(weir, same, *RESUME, "--jobs", 1, "--no-fuse", "--batch", 1) == (0, 2)
    weir("run", same, *RESUME, "--set", "negative.op=sepia")
    assert rewritten(before) == ["dark/000.png", "dark/001.png"]
    assert counts(weir, same, *RESUME) == (2, 0)  # what it made the first time has been replaced
    assert (load("out/dark/000.png") == 255 - load("in/000.png")).all()


def test_a_file_that_a_stage_loads_is_part_of_it(weir):
    fill(1)
    save("mark.png", noise(2, 2))
    run = ["-e", "overlay file=mark.png", *RESUME]
    weir("run", *run)
    os.utime("mark.png", (1, 1))
    assert counts(weir, *run) == (0, 1)
    save("mark.png", noise(2, 2, seed=1))
    assert counts(weir, *run) == (1, 0)


def test_a_pipeline_that_does_not_compile_costs_nothing(weir):
    fill(1)
    weir("run", "negative", *RESUME)
    weir("run", "-e", 'pixel code="r = nonsense"', *RESUME, status=2)
    assert counts(weir, "negative", *RESUME) == (0, 1)


def test_a_pipeline_that_does_not_compile_is_not_taken_for_a_kill(weir):
    fill(1)
    stages, run = "stats ! report append=yes", ["in", "-o", "r.jsonl", "--resume"]
    weir("run", "-e", stages, *run)
    with open("r.jsonl", "a") as report:
        report.write('{"path": "mine"}\n')
    weir("run", "-e", f'pixel code="r = nonsense" ! {stages}', *run, status=2)
    weir("run", "-e", stages, *run)
    assert [line["path"] for line in records("r.jsonl")] == ["in/000.png", "mine"]


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv"])
def test_a_report_stays_whole_and_in_order(weir, name):
    fill()
    run = ["-e", "stats ! report", "in"]
    weir("run", *run, "-o", name, "--resume")
    os.remove("in/001.png")
    save("in/0.png", noise(5, 5, 1))
    save("in/003.png", noise(7, 7))
    assert counts(weir, *run, "-o", name, "--resume") == (2, 2)
    weir("run", *run, "-o", f"plain/{name}")
    assert Path(name).read_bytes() == Path(f"plain/{name}").read_bytes()


def test_names_that_clash_or_shift_are_as_in_a_plain_run(weir):
    fill(2)
    save("in/000.jpg", Path("in/000.png").read_bytes())
    for _ in range(2):
        said = weir("run", "-e", "write format=png", *RESUME, status=1).stderr
        assert "is already that of in/000.jpg" in said
    numbered = ["-e", "write name={index}.png", "in", "-o"]
    weir("run", *numbered, "numbered", "--resume")
    save("in/000.a.png", noise(4, 4))
    weir("run", *numbered, "numbered", "--resume")
    weir("run", *numbered, "plain")
    assert outputs("numbered") == files("plain")


def test_a_failure_is_tried_again_and_a_skipped_output_is_not_taken_for_done(weir):
    fill(2)
    save("in/bad.png", b"no picture")
    save("out/000.png", b"older")
    assert counts(weir, "negative", *RESUME, "--existing", "skip", status=1) == (1, 1)
    assert counts(weir, "negative", *RESUME, status=1) == (1, 1)
    assert (load("out/000.png") == 255 - load("in/000.png")).all()


KILLED = """[pipeline] / checkpoint = 0.02 / [read] / [trap] / pause = 0.003 / [write] / [report]
[table] / op = report / path = table.csv / append = yes / rotate = 600
[negative] / [dark] / op = write / dir = dark
[window] / from = trap / count = 7 / slide = 3 / [sums] / op = report"""


def bytes_written():
    total = 0
    for folder, _, names in os.walk("out"):
        for name in names if ".weir" not in folder else []:
            with suppress(FileNotFoundError):
                total += 0 if name.startswith(".") else os.stat(f"{folder}/{name}").st_size
    return total


def kill_until_done(weir, arguments, seed, is_done):
    """Most kills come soon after the lock is taken, so that many fall in the midst of the work.
    After two lives in vain the next may get on, since six kills would condemn a sound input."""
    chance, kills, most, in_vain = random.Random(seed), 0, 0, 0
    lock = Path("out/.weir/lock")
    while not is_done():
        before = lock.exists() and lock.stat().st_mtime_ns
        with weir.serve(*arguments) as run:
            if chance.random() < 0.9:
                run.until(lambda old=before: lock.exists() and lock.stat().st_mtime_ns != old)
            time.sleep(chance.uniform(0, 0.05 + kills / 2000))
            if in_vain >= 2:
                patience = time.monotonic() + 3
                while bytes_written() <= most and not is_done() and time.monotonic() < patience:
                    time.sleep(0.005)
            assert run.process.poll() in (None, 0), run.log
        written = bytes_written()
        kills, most, in_vain = kills + 1, max(most, written), 0 if written > most else in_vain + 1
        assert in_vain < 20, run.log
    return kills


@pytest.mark.plain
@pytest.mark.parametrize("existing", ["replace", "number", "fail"])
def test_killed_at_random_it_ends_like_an_undisturbed_run(kit, existing):
    fill(300)
    run = [pipeline(KILLED), "in", "--resume", "--existing", existing, "--jobs", 2, "--batch", 2]
    kit("run", *run, "-o", "undisturbed")
    done = Path("out/report.jsonl").exists
    assert kill_until_done(kit, [*run, "-o", "out"], existing, done) >= 10
    kit("run", *run, "-o", "out")
    assert outputs("out") == outputs("undisturbed")
    assert len(records("out/report.jsonl")) == 300 and "table.9.csv" in outputs("out")


@pytest.mark.plain
def test_a_watch_that_is_killed_at_random_moves_and_reports_each_input_once(kit):
    fill(300)
    originals = files("in")
    text = "[pipeline] / checkpoint = 0.02 / [read] / settle = 0 / done_dir = done / [trap]"
    text += " / pause = 0.003 / [write] / [report]"
    run = [pipeline(text), "in", "-o", "out", "--jobs", 2]
    assert (
        kill_until_done(kit, [*run, "--watch"], 1, lambda: not any(Path("in").rglob("*.png"))) >= 10
    )
    kit("run", *run)
    assert files("done") == originals
    assert sorted(outputs("out")) == sorted([*originals, "report.jsonl"])
    assert [line["name"] for line in records("out/report.jsonl")] == list(originals)


@pytest.mark.plain
def test_lines_and_their_windows_go_on_from_where_they_were_killed(kit):
    chance = random.Random(0)
    for name in "ab":
        lines = (
            f'{{"t": {n / 7}, "k": {chance.randrange(5)}, "v": {chance.random()}}}\n'
            for n in range(250)
        )
        save(f"in/{name}.jsonl", "".join(lines).encode())
    text = (
        "[pipeline] / checkpoint = 0.02 / [lines] / format = json / [trap] / pause = 0.002 / [all]"
    )
    text += " / op = report / [window] / seconds = 2 / slide = 1 / time = t / lateness = 30"
    run = [pipeline(text + " / key = k / value = v / [report]"), "in", "--jobs", 2, "--batch", 4]
    kit("run", *run, "-o", "plain")
    kills = kill_until_done(
        kit, [*run, "-o", "out", "--resume"], 2, lambda: len(records("out/all.jsonl")) == 500
    )
    kit("run", *run, "-o", "out", "--resume")
    assert kills >= 5 and outputs("out") == files("plain")


@pytest.mark.plain
@pytest.mark.parametrize(
    ("death", "lives"), [(signal.SIGSEGV, 2), (signal.SIGABRT, 2), (signal.SIGKILL, 6)]
)
def test_an_input_that_crashes_is_failed_until_it_changes(kit, death, lives):
    fill(9)
    save("in/004-poison.png", noise(4, 4))
    run = ["run", "-e", f"trap signal={death:d}", *RESUME, "--batch", 4]
    no_core = ["prlimit", "--core=0"]
    for _ in range(lives):
        kit(*run, status=-death, through=no_core)
    for _ in range(2):
        said = kit(*run, status=1).stderr
        assert "004-poison.png: Weir has crashed on it" in said and " 1 failed" in said
    assert len(outputs("out")) == 9
    os.utime("in/004-poison.png", (1, 1))
    kit(*run, status=-death, through=no_core)


def test_a_signal_keeps_what_is_finished_and_a_second_run_is_refused(kit):
    fill(60)
    run = ["-e", "sieve stall=3 until=go", *RESUME, "--batch", 1, "--jobs", 2]
    with kit.serve(*run) as first:
        first.until(Path("out/001.png").exists)
        for other in (run, ["negative", "in", "-o", "./out/"]):
            assert "another run is writing to" in kit("run", *other, status=2).stderr
        first.process.send_signal(signal.SIGINT)
        first.until(lambda: "stopping" in first.log)
        Path("go").touch()
        first.ends(130)
    finished = len(outputs("out"))
    assert 4 <= finished < 60 and counts(kit, *run) == (60 - finished, finished)


def test_after_a_full_disk_it_goes_on(weir):
    require(
        shutil.which("unshare") and not subprocess.call(["unshare", "-rm", "true"]),
        "user namespaces",
    )
    for number in range(30):
        save(f"in/{number}.png", noise(100, 100, seed=number))
    run = [
        pipeline("[pipeline] / checkpoint = 0 / [read] / [write] / [report] / append = yes"),
        "in",
    ]
    script = """mount -t tmpfs -o size=9700k none out; head -c 9000k /dev/zero >out/ballast
        "$@"; echo "first: $?" >&2
        rm out/ballast; "$@" && cp -r out kept"""
    Path("out").mkdir()
    small_disk = ["unshare", "-rm", "sh", "-c", script, "sh"]
    said = weir(
        "run",
        *run,
        "-o",
        "out",
        "--resume",
        "--batch",
        1,
        "--existing",
        "number",
        through=small_disk,
    ).stderr
    assert "No space left on device" in said and "first: 3" in said
    weir("run", *run, "-o", "plain")
    assert outputs("kept") == files("plain")


def test_rows_of_vanished_inputs_expire(weir):
    fill(300)
    run = ["-e", "report", *RESUME]
    weir("run", *run)
    shutil.rmtree("in/sub")
    query("UPDATE journal SET swept = 0")
    weir("run", *run)
    assert query("SELECT count(*), count(missing_since) FROM inputs") == [(300, 100)]
    query("UPDATE inputs SET missing_since = missing_since - 86400")
    query("UPDATE journal SET swept = 0")
    weir("run", *run)
    assert query("SELECT count(*), count(missing_since) FROM inputs") == [(200, 0)]


def test_a_journal_that_cannot_be_read_is_named_and_left_alone(weir):
    fill(1)
    weir("run", "negative", *RESUME)
    assert query("PRAGMA user_version") == [(1,)]
    save("out/.weir/trail.sqlite", b"damage" * 1000)
    assert counts(weir, "negative", *RESUME) == (0, 1)
    query("PRAGMA user_version = 2")
    assert "has format 2" in weir("run", "negative", *RESUME, status=3).stderr
    assert query("SELECT count(*) FROM inputs") == [(1,)]
    save("out/.weir/journal.sqlite", b"damage" * 1000)
    assert "journal.sqlite is damaged" in weir("run", "negative", *RESUME, status=3).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["negative", "in", "-o", "-"], "name one with -o"),
        (["-e", "report append=no rotate=1K", "in", "-o", "out"], "has to append"),
        (["two.ini", "-o", "out"], "several sources"),
    ],
)
def test_what_cannot_be_resumed(weir, arguments, message):
    fill(1)
    read = "op = read / path = in"
    pipeline(f"[a] / {read} / [b] / {read} / [blend] / from = a, b / [write]", "two.ini")
    assert message in weir("run", *arguments, "--resume", status=2).stderr
    assert not Path("out").exists()
