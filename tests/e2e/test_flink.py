"""Exported jobs on a real Flink cluster. Starting it costs far more than using it, and the tests of
one file may run in different processes, so all the jobs are in one test."""

import csv
import json
import os
import random
import signal
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from flink_cluster import Cluster, children, parent_of
from harness import files, pipeline
from pictures import encoded, noise, photo
from test_recognize import color_model

# The test then says when there is a checkpoint, and so knows what a kill has to undo.
NO_CHECKPOINTS = ["--", "-Dexecution.checkpointing.interval=10000d"]


def lines_in(folder, extension="jsonl"):
    """Of a report's parts that are committed."""
    parts = Path(folder).glob(f"part-*.{extension}")
    return sorted(line for part in parts for line in part.read_text().splitlines())


def lines_of(file):
    return sorted(Path(file).read_text().splitlines())


def causes(lines):
    return sorted((line["path"], line["stage"], line["cause"]) for line in map(json.loads, lines))


def pictures_in(folder):
    found = files(folder).items()
    return {name: data for name, data in found if name.endswith((".png", ".jpg"))}


class Job:
    """Gets its input in waves. `weir run` over all of it is the reference."""

    options = NO_CHECKPOINTS

    def __init__(self, weir, *arguments):
        self.weir, self.arguments = weir, arguments
        self.folder = Path(type(self).__name__).absolute()
        self.inbox, self.out, self.expected = (self.folder / n for n in ("in", "out", "expected"))
        self.inbox.mkdir(parents=True)
        weir("export", "flink", *arguments, "-o", self.folder / "job")

    def submit(self, cluster):
        folders = [self.folder / "job", self.inbox, self.out]
        self.id = cluster.submit(*folders, "--device", self.weir.device, *self.options)

    def drop(self, name, content):
        """Dated long ago, so that it need not settle."""
        draft = self.inbox / ".draft"
        draft.write_bytes(content)
        os.utime(draft, (1e9, 1e9))
        (self.inbox / name).parent.mkdir(exist_ok=True)
        draft.rename(self.inbox / name)

    def has_uncommitted(self, report):
        return any((self.out / report).glob(".part-*"))

    def run_alone(self):
        """Checks that the same inputs have failed, for the same causes."""
        failures = self.folder / "failures.jsonl"
        where = [self.inbox, "-o", self.expected, "--failures", failures]
        self.weir("run", *self.arguments, *where, status=1)
        assert causes(lines_in(self.out / "failures")) == causes(lines_of(failures))


class Recognition(Job):
    report = "labels"

    def __init__(self, weir, onnx):
        super().__init__(weir, "recognize", *color_model(onnx), "--set", "classify.parallelism=2")

    def feed(self, wave):
        for number, name in enumerate(["a.png", "b: 100% + \\.png", "é/ü.png", "\udcff.png", "c"]):
            color = np.uint8([9, 9, 9])
            color[number % 3] = 100 + 50 * wave
            self.drop(f"{wave}{name}", encoded(noise(8, 8) // 32 + color, "png"))
        self.drop(f"{wave}broken.png", b"\x89PNG\r\n\x1a\n and no more")
        self.drop(f"{wave}notes.txt", b"no picture")

    def has(self, waves):
        counts = [len(lines_in(self.out / name)) for name in ("labels", "failures")]
        return counts[0] >= 5 * waves and counts[1] >= waves

    def check(self):
        self.run_alone()
        labels = lines_in(self.out / "labels")
        assert labels == lines_of(self.expected / "labels.jsonl")
        best = Counter(json.loads(line)["labels"][0]["label"] for line in labels)
        assert best == {"red": 6, "green": 6, "blue": 3}


class Skyline(Job):
    report = "skyline"

    def __init__(self, weir):
        super().__init__(weir, "skyline", "--set", "skyline.parallelism=2")

    def feed(self, wave):
        for number in range(4):
            land = noise(48, 40, seed=number) // 4
            land[: 10 + 5 * wave + number] = (120, 170, 250)
            self.drop(f"day {wave}/{number}.png", encoded(land, "png"))
        self.drop(f"day {wave}/empty.jpg", b"")

    def has(self, waves):
        counts = [len(lines_in(self.out / "skyline")), len(list(self.out.glob("day */*")))]
        return min(counts) >= 4 * waves and len(lines_in(self.out / "failures")) >= waves

    def check(self):
        self.run_alone()
        assert lines_in(self.out / "skyline") == lines_of(self.expected / "skyline.jsonl")
        assert pictures_in(self.out) == pictures_in(self.expected)
        assert len(pictures_in(self.out)) == 12
        assert not [file for file in self.out.glob(".weir-flink/*-*/**/*") if file.is_file()]


class WordCount(Job):
    report = "report"

    def __init__(self, weir):
        keys = ["window.seconds=0.25", "window.parallelism=2", "split.parallelism=2"]
        super().__init__(weir, "wordcount", *[f"--set={key}" for key in keys])
        self.words = Counter()

    def feed(self, wave):
        """Long enough to be cut into several parcels."""
        choose = random.Random(wave).choices
        known = ["the", "weir", 'a"b\\', "größe", "w" * 200]
        lines = [" ".join(choose(known, k=5)) for _ in range(400)]
        self.words.update(" ".join(lines).split())
        self.drop(f"{wave}.txt", "\r\n".join(lines).encode())

    def windows(self):
        return [json.loads(line) for line in lines_in(self.out / "report")]

    def has(self, waves):
        return sum(window["count"] for window in self.windows()) >= 2000 * waves

    def check(self):
        counts = Counter()
        for window in self.windows():
            assert list(window) == ["start", "end", "key", "count"]
            assert window["end"] - window["start"] == 0.25 and window["start"] % 0.25 == 0
            counts[window["key"]] += window["count"]
        assert counts == self.words
        assert len({(w["start"], w["key"]) for w in self.windows()}) == len(self.windows())


class Windows(Job):
    report = "rows"
    PIPELINE = r"""[lines] / format = json / max_size = 100
        [by "time" \u000a */] / op = window / seconds = 2.5 / slide = 1 / lateness = 2 / time = at
        key = host / value = ms
        [timed] / op = report
        [totals] / op = window / from = by "time" \u000a */ / seconds = 10 / time = end
        value = count / ensure = count > 0
        [summed] / op = report / format = txt
        [by count] / op = window / from = lines / count = 5 / slide = 2 / key = host / value = ms
        [counted] / op = report
        [filter] / from = lines / where = has(at) and host != "it's" and host != 'a # "b"'
        [report] / path = rows.csv"""

    def __init__(self, weir):
        super().__init__(weir, pipeline(self.PIPELINE, "windows.ini"))

    def feed(self, wave):
        """Each wave begins with an item for a window that closed long ago."""
        chance = random.Random(wave)
        times = [-19] + [20 * (wave - 1) + n / 2 - chance.uniform(0, 5) for n in range(40)]
        hosts = ["a", "it's", "7", "=1+1"]
        items = [{"at": at, "host": chance.choice(hosts), "ms": chance.random()} for at in times]
        items[20]["extra"] = [wave] * (wave + 1)
        lines = [json.dumps(item) for item in items] + ["", "no JSON", "x" * 70_000]
        self.drop(f"{wave}.jsonl", "\n".join(lines).encode())

    def has(self, waves):
        return len(lines_in(self.out / "failures")) >= 2 * waves

    def check(self):
        self.run_alone()
        for name, extension in [("timed", "jsonl"), ("counted", "jsonl"), ("summed", "txt")]:
            expected = lines_of(self.expected / f"{name}.{extension}")
            assert lines_in(self.out / name, extension) == expected and len(expected) > 5

        def rows(tables):
            read = [row for t in tables for row in csv.DictReader(t.read_text().splitlines())]
            return sorted([cell for cell in sorted(row.items()) if cell[1]] for row in read)

        assert rows(self.out.glob("rows/part-*.csv")) == rows([self.expected / "rows.csv"])


class TwoOperators(Job):
    options = ["--once"]

    def __init__(self, weir):
        text = "resize width=20 parallelism=2 ! sepia parallelism=1 ! write name={stem}"
        super().__init__(weir, "-e", text)
        for name in ["a.jpg", "b.jpg", "other/c.jpg"]:
            self.drop(name, encoded(photo(160, 120 + len(name)), "jpeg"))
        self.drop("cut.jpg", encoded(photo(160, 120), "jpeg")[:900])
        self.out.mkdir()
        (self.out / "b.jpg").write_bytes(b"from an earlier job")

    def check(self):
        self.run_alone()
        expected = pictures_in(self.expected)
        expected |= {"b.jpg": b"from an earlier job", "b-1.jpg": expected["b.jpg"]}
        assert pictures_in(self.out) == expected and len(expected) == 4


def commit(cluster, jobs, waves):
    def has_all(job):
        if not job.has(waves):
            cluster.checkpoint(job.id)
        return job.has(waves)

    for job in jobs:
        cluster.until(lambda job=job: has_all(job), pause=0.5)


@pytest.mark.plain
def test_every_result_is_there_once_after_a_task_manager_is_killed(kit, onnx, tmp_path):
    jobs = [Recognition(kit, onnx), Skyline(kit), WordCount(kit), Windows(kit)]
    recognition, skyline, words, windows = jobs
    bounded = TwoOperators(kit)
    Path("m.onnx").rename("away.onnx")  # the job has its own copy
    with Cluster(tmp_path / "cluster", kit.env) as cluster:
        doomed = cluster.start_task_manager()
        for job in jobs:
            job.feed(0)
            job.submit(cluster)
        commit(cluster, jobs, waves=1)
        workers = children(doomed)
        assert cluster.parallelism(recognition.id, "Weir: classify") == 2
        assert cluster.parallelism(words.id, "window") == 2

        # The second wave has been through the sinks, but is in no checkpoint.
        for job in jobs:
            job.feed(1)
        cluster.until(lambda: all(job.has_uncommitted(job.report) for job in jobs))
        cluster.until(lambda: any(skyline.out.glob(".weir-flink/*-*/*/[0-9]*")))
        assert not (skyline.out / "day 1").exists()
        assert children(doomed) == workers and len(workers) == 11
        doomed.send_signal(signal.SIGKILL)
        survivor = cluster.start_task_manager()
        cluster.until(lambda: not any(map(parent_of, workers)))
        for job in jobs:
            job.feed(2)
        commit(cluster, jobs, waves=3)
        for job in (skyline, words):
            cluster.stop(job.id)
        savepoint = cluster.stop(windows.id, drain=False)

        # A worker that dies while it has nothing to do also fails its task.
        os.kill(children(survivor)[0], signal.SIGKILL)
        told = "the worker of Weir: classify, report ended with status 137"
        cluster.until(lambda: told in str(cluster.ask(f"{recognition.id}/exceptions")))
        cluster.stop(recognition.id)

        # What came while no job was running goes into the windows that were left open.
        windows.feed(3)
        windows.options = ["--once", "--", "-s", savepoint]
        windows.submit(cluster)

        bounded.submit(cluster)
        assert cluster.parallelism(bounded.id, "Weir: resize") == 2
        assert cluster.parallelism(bounded.id, "Weir: sepia") == 1
        cluster.until(lambda: not children(survivor))
    Path("away.onnx").rename("m.onnx")
    for job in [*jobs, bounded]:
        job.check()
