"""What a journal costs, how soon a watch answers, and whether it grows."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from .contenders import Machine, capture
from .corpus import Corpus

HEADER = ["Measure", "Weir", "Beside", "Ratio"]
GROWTH_HEADER = ["Items through a watch", "Resident memory, MB", "Descriptors", "Journal, MB"]
SETTLE = 0.2
WAVE = 2000


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("the watch does not answer")
        time.sleep(0.00005)


def fill(folder: Path, originals: list[Path], numbers: range) -> Path:
    folder.mkdir(exist_ok=True)
    contents = [original.read_bytes() for original in originals]
    for number in numbers:
        (folder / f"photo-{number:08}.jpg").write_bytes(contents[number % len(contents)])
    return folder


@contextmanager
def on_disk(machine: Machine, disk: Path) -> Iterator[Machine]:
    with TemporaryDirectory(prefix="weir-bench-", dir=disk) as folder:
        yield replace(machine, scratch=Path(folder))


@contextmanager
def watch(machine: Machine, device: dict[str, Any], pipeline: list[str]) -> Iterator[int]:
    """Of the folder `in`; gives the process."""
    (machine.scratch / "in").mkdir()
    command = [*machine.weir_run(pipeline, machine.scratch / "in", device), "--watch"]
    with subprocess.Popen(command) as process:
        try:
            yield process.pid
        finally:
            process.send_signal(signal.SIGTERM)


def cost(machine: Machine, device: dict[str, Any], source: Path, rounds: int) -> list[str]:
    """Each run starts with nothing waiting to be written. The plain one leaves its outputs so."""
    command = machine.weir_run("sepia", source, device)
    capture(command)
    pairs = []
    for number in range(2 * rounds + 1):
        times = {}
        for resume in (number % 2 == 0, number % 2 == 1):
            shutil.rmtree(machine.output)
            os.sync()
            times[resume] = seconds([*command, *["--resume"] * resume])
        pairs.append((times[True], times[False]))
    ours, plain = (median(times) for times in zip(*pairs, strict=True))
    ratio = median(first / second for first, second in pairs)
    what = f"sepia with `--resume`, {len(os.listdir(source)):,} x 1080p"
    return [what, f"{ours:.2f} s", f"{plain:.2f} s without", f"{ratio:.3f}"]


def resumption(machine: Machine, device: dict[str, Any], source: Path) -> list[str]:
    command = [*machine.weir_run("sepia", source, device), "--resume"]
    capture(command)
    find = ["find", str(source), "-type", "f", "-printf", "%s %T@\n"]
    pairs = [(seconds(command), seconds(find)) for _ in range(9)]
    ours, theirs = (median(times) for times in zip(*pairs, strict=True))
    what = f"Resuming {len(os.listdir(source)):,} finished files"
    return [what, f"{ours:.3f} s", f"{theirs:.3f} s for `find`", f"{ours / theirs:.2f}"]


def latency(machine: Machine, device: dict[str, Any], photos: list[Path]) -> Iterator[list[str]]:
    """A photo's own time is what its stages take, one photo at a time, in a run with no journal."""
    source = fill(machine.scratch / "alone", photos, range(4 * len(photos)))
    command = [*machine.weir_run("sepia", source, device), "--jobs", "1", "--batch", "1"]
    stats = json.loads(capture([*command, "--stats", "-"]))
    own = (stats["seconds"] - stats["startup_seconds"]) / stats["items"]["done"]
    machine.clear_output()
    with watch(machine, device, ["sepia", "--set", f"read.settle={SETTLE}"]):
        for how, delay in [("renamed", 0.0), ("written", SETTLE)]:
            waits = []
            for number, photo in enumerate([photos[0], *photos, *photos]):
                name = f"{how}-{number}.jpg"
                shutil.copyfile(photo, machine.scratch / ("in" if delay else "") / name)
                start = time.perf_counter()
                if not delay:
                    (machine.scratch / name).rename(machine.scratch / "in" / name)
                until((machine.output / name).exists)
                waits.append(time.perf_counter() - start - delay)
                time.sleep(0.1)
            typical, worst = median(waits[1:]), max(waits[1:])
            yield [
                f"A 1080p photo, {how} into a watch" + ", after settling" * bool(delay),
                f"{1000 * typical:.1f} ms; at worst {1000 * worst:.1f}",
                f"{1000 * own:.1f} ms of its own",
                f"{typical / own:.2f}; {worst / own:.2f}",
            ]


def measure(
    machine: Machine, corpus: Corpus, disk: Path, rounds: int, scale: float
) -> Iterator[list[str]]:
    photos, tiny = corpus.originals("1080p"), corpus.originals("tiny")
    device = max(machine.devices(), key=lambda found: found["type"] == "gpu")
    with on_disk(machine, disk) as there:
        count = max(round(600 * machine.cores * scale), 1)
        yield cost(there, device, fill(there.scratch / "in", photos, range(count)), rounds)
    with on_disk(machine, disk) as there:
        count = max(round(100_000 * scale), 1)
        yield resumption(there, device, fill(there.scratch / "in", tiny, range(count)))
    with on_disk(machine, disk) as there:
        yield from latency(there, device, photos)


def growth(machine: Machine, corpus: Corpus, scale: float) -> Iterator[list[str]]:
    """Files come in waves, and someone takes inputs and outputs away, as on a drop folder."""
    tiny, waves = corpus.originals("tiny"), max(round(200_000 * scale / WAVE), 1)
    device = max(machine.devices(), key=lambda found: found["type"] == "gpu")
    stages = "read settle=0 ! sepia ! write ! window seconds=1 ! report"
    with (
        on_disk(machine, machine.scratch) as there,
        watch(there, device, ["-e", stages, "--set", "pipeline.expire=1"]) as process,
    ):
        for wave in range(1, waves + 1):
            inbox = fill(there.scratch / "in", tiny, range(wave * WAVE, (wave + 1) * WAVE))
            for name in os.listdir(inbox):
                until((there.output / name).exists)
                (there.output / name).unlink()
                (inbox / name).unlink()
            if wave in (1, waves // 10, waves // 4, waves // 2, waves):
                status = Path(f"/proc/{process}/status").read_text()
                memory = int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) * 1024
                journal = sum(file.stat().st_size for file in (there.output / ".weir").iterdir())
                descriptors = len(os.listdir(f"/proc/{process}/fd"))
                yield [
                    f"{wave * WAVE:,}",
                    f"{memory / 1e6:.1f}",
                    str(descriptors),
                    f"{journal / 1e6:.1f}",
                ]
