"""`evolve` beside the same algorithm in C on one core, for 2,100 rows of 11 features."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from .contenders import Machine, capture
from .race import seconds

HEADER = [
    "Degree",
    "Device",
    "µs a generation",
    "Over plain C",
    "Over `-O3` C with the basis",
    "Over `-O3` C with the moments too",
    "Fitness, Weir and C",
]
ROWS, FEATURES, GENERATIONS = 2100, 11, 20000
OPTIMISED = ["-O3", "-march=native", "-ffp-contract=fast"]
# How each finds a chromosome's error: its compiler's flags, and the generations that are timed.
PEERS = {"plain": (["-O2"], 2), "basis": (OPTIMISED, 300), "moments": (OPTIMISED, 5000)}


def make_table(path: Path) -> Any:
    random = np.random.default_rng(1)
    features = random.normal(size=(ROWS, FEATURES))
    sums = np.sin(features + np.arange(FEATURES)).sum(axis=1) + random.normal(size=ROWS)
    table = np.column_stack([features, sums > np.median(sums)]).round(5)
    np.savetxt(path, table, fmt="%g", delimiter=",")
    return table


def scaled(table: Any, model: dict[str, Any]) -> bytes:
    low, high = (np.array([one[end] for one in model["features"]]) for end in ("low", "high"))
    angles = (2 * np.clip((table[:, :-1] - low) / (high - low), 0, 1) - 1) * 0.75 * np.pi
    return np.column_stack([angles, table[:, -1]]).astype(np.float32).tobytes()


def run_peer(machine: Machine, way: str, degree: int, angles: bytes) -> list[float]:
    """Seconds for a generation, and the fitness that it reached."""
    flags, generations = PEERS[way]
    program, source = machine.scratch / f"serial-{way}", Path(__file__).with_name("serial_evolve.c")
    if not program.exists():
        capture(["cc", *flags, str(source), "-o", str(program), "-lm"])
    command = [str(word) for word in (program, way, ROWS, FEATURES, degree, generations)]
    return [float(word) for word in subprocess.check_output(command, input=angles).split()]


def run_weir(machine: Machine, device: dict[str, Any], degree: int, generations: int) -> float:
    """Seconds for a generation, with start-up, reading and writing counted in."""
    command = machine.weir_run("train", machine.scratch / "table.csv", device)
    for key in (f"degree={degree}", f"generations={generations}", "holdout=0"):
        command += ["--set", f"evolve.{key}"]
    return seconds(machine, lambda: capture(command)) / generations


def measure(machine: Machine, kinds: list[str], rounds: int, scale: float) -> Iterator[list[str]]:
    table = make_table(machine.scratch / "table.csv")
    devices = [device for device in machine.devices() if device["type"] in kinds]
    for degree in (1, 2, 4, 8):
        for device in devices:
            run_weir(machine, device, degree, 1)  # compiles
            ours, ratios, theirs = [], [], []
            for _ in range(rounds):
                ours.append(run_weir(machine, device, degree, round(GENERATIONS * scale)))
                model = json.loads((machine.output / "model.json").read_text())
                theirs = [run_peer(machine, way, degree, scaled(table, model)) for way in PEERS]
                ratios.append([time / ours[-1] for time, _ in theirs])
            yield [
                str(degree),
                device["type"].upper(),
                f"{median(ours) * 1e6:.1f}",
                *(
                    f"{ratio:,.0f}" if ratio > 100 else f"{ratio:.2f}"
                    for ratio in np.median(ratios, 0)
                ),
                f"{model['training']['fitness']:.4f}, {theirs[-1][1]:.4f}",
            ]
