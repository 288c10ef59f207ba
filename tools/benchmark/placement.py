"""The throughput that `weir place` predicts from samples, beside that of a long `weir run`."""

import json
import os
import resource
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from .contenders import Machine, capture
from .corpus import Corpus
from .race import format_rate

HEADER = [
    "Workload",
    "Plan",
    "Predicted, files a second",
    "Measured",
    "Error",
    "Measured by CPU time",
    "Error",
]
WORKLOADS = ["sepia", "thumbnail", "develop", "chain"]
SECONDS = 4  # of each long run
MOST_FILES_A_CORE = 2000
MOST_RATE = 1e9


@dataclass(frozen=True)
class Usage:
    seconds: float
    core_seconds: float


def place(machine: Machine, workload: str, cores: int, words: list[str]) -> dict[str, Any]:
    sites = machine.scratch / "sites.ini"
    sites.write_text(f"[here]\ncores = {cores}\ngpus = 1\n")
    command = [machine.weir, "place", workload, str(sites), *words, "--json", "--quiet"]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"TMPDIR": str(machine.scratch)}
    )
    if not done.stdout:
        raise SystemExit(done.stderr)
    return dict(json.loads(done.stdout))


def measure_stages(machine: Machine, workload: str, samples: Path, device: dict[str, Any]) -> Path:
    """Gives the file of times."""
    times = machine.scratch / "times.json"
    words = [str(samples), "--device", str(device["index"]), "--save-times", str(times)]
    place(machine, workload, machine.cores, [*words, "--rate", "1"])
    return times


def busiest_plan(machine: Machine, workload: str, cores: int, times: Path) -> dict[str, Any]:
    """A rate that cannot be met gives the plan for the highest that can."""
    words = ["--times", str(times), "--rate", str(MOST_RATE)]
    return dict(place(machine, workload, cores, words)["nearest"])


def run(machine: Machine, command: list[str], cores: int) -> Usage:
    held = ",".join(str(core) for core in sorted(os.sched_getaffinity(0))[:cores])
    machine.clear_output()
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    capture(["taskset", "--cpu-list", held, *command])
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Usage(seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def compare(predicted: list[float], measured: list[float]) -> list[str]:
    errors = [guess / rate - 1 for guess, rate in zip(predicted, measured, strict=True)]
    spread = f" ({min(errors):+.0%} to {max(errors):+.0%})" if len(errors) > 1 else ""
    return [format_rate(median(measured)), f"{median(errors):+.0%}{spread}"]


def measure_case(
    machine: Machine,
    corpus: Corpus,
    case: tuple[str, dict[str, Any], int],
    rounds: int,
    scale: float,
) -> list[str]:
    """Start-up is a whole run on one file, and is taken off."""
    workload, device, cores = case
    samples = corpus.originals("1080p")
    predicted, by_clock, by_cpu = [], [], []
    for _ in range(rounds):
        times = measure_stages(machine, workload, samples[0].parent, device)
        plan = busiest_plan(machine, workload, cores, times)
        wanted = min(plan["rate"] * SECONDS, MOST_FILES_A_CORE * machine.cores) * scale
        count = max(round(wanted / len(samples)), 1) * len(samples)
        source = corpus.repeated("1080p", count + 1)
        one = run(machine, machine.weir_run(workload, samples[0], device), cores)
        every = run(machine, machine.weir_run(workload, source, device), cores)
        predicted.append(plan["rate"])
        by_clock.append(count / (every.seconds - one.seconds))
        by_cpu.append(cores * count / (every.core_seconds - one.core_seconds))
    title = f"{cores} core{'s' * (cores > 1)}{' and the GPU' * (device['type'] != 'cpu')}"
    # CPU time leaves out what other programs took, but says nothing of a run that a GPU limits.
    of_cores = "cores" in plan["bottleneck"]
    row = [workload, title, format_rate(median(predicted)), *compare(predicted, by_clock)]
    return row + (compare(predicted, by_cpu) if of_cores else ["", ""])


def measure(
    machine: Machine, corpus: Corpus, kinds: list[str], rounds: int, scale: float
) -> Iterator[list[str]]:
    for device in machine.devices():
        for workload in WORKLOADS if device["type"] in kinds else []:
            for cores in sorted({max(machine.cores // 2, 1), machine.cores}):
                yield measure_case(machine, corpus, (workload, device, cores), rounds, scale)
