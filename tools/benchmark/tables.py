"""Reading CSV beside NumPy, pandas and Arrow, and conjugate gradients beside SciPy."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from .contenders import Machine, capture

HEADER = ["Workload", "Program", "Seconds", "Rate", "Over Weir's time", "Result"]
TOLERANCE = 1e-8


def peer_seconds(action: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times)


def weir_seconds(machine: Machine, command: list[str], stage: str, rounds: int) -> float:
    """The stage's own, after a run that fills the caches."""
    times = []
    for _ in range(rounds + 1):
        machine.clear_output()
        stages = json.loads(capture([*command, "--stats", "-"]))["stages"]
        times.append(next(float(one["seconds"]) for one in stages if one["name"] == stage))
    return median(times[1:])


def csv_readers(path: Path) -> dict[str, Callable[[], Any]]:
    """On one thread, as Weir is for one file; but recent versions of pandas take every core."""
    import pandas
    from pyarrow import csv

    return {
        "NumPy loadtxt": partial(np.loadtxt, path, delimiter=",", skiprows=1),
        "pandas": partial(pandas.read_csv, path),
        "pandas, round trip": partial(pandas.read_csv, path, float_precision="round_trip"),
        "Arrow": partial(csv.read_csv, path, csv.ReadOptions(use_threads=False)),
    }


def reading(machine: Machine, digits: int, rounds: int, scale: float) -> Iterator[list[str]]:
    path = machine.scratch / "table.csv"
    values = np.random.default_rng(1).normal(0, 100, (int(500_000 * scale), 10))
    np.savetxt(path, values, f"%.{digits}g", ",", header=",".join("abcdefghij"), comments="")
    megabytes = path.stat().st_size / 1e6
    stages = ["-e", "read_table ! write_table format=npy"]
    command = machine.weir_run(stages, path, machine.devices()[0])
    ours = weir_seconds(machine, command, "read_table", rounds)
    read = np.load(machine.output / "table.npy")
    title = f"CSV, {megabytes:.0f} MB, {digits} digits"
    yield [title, "Weir", f"{ours:.3f}", f"{megabytes / ours:.0f} MB/s", "", ""]
    for name, reader in csv_readers(path).items():
        seconds, differing = peer_seconds(reader, rounds), np.asarray(reader()) != read
        result = f"{differing.mean():.0%} of numbers differ" if differing.any() else "the same"
        rate = f"{megabytes / seconds:.0f} MB/s"
        yield ["", name, f"{seconds:.3f}", rate, f"{seconds / ours:.2f}", result]


def solving(
    machine: Machine, title: str, matrix: Any, keys: str, rounds: int
) -> Iterator[list[str]]:
    """Both diagonals are constant, so Weir's scaling saves it no iterations."""
    from scipy.sparse import linalg

    side = np.random.default_rng(2).normal(size=matrix.shape[0])
    np.save(machine.scratch / "side.npy", side)

    def row(first: str, name: str, seconds: float, steps: int, ratio: str, x: Any) -> list[str]:
        residual = np.linalg.norm(side - matrix @ x) / np.linalg.norm(side)
        result = f"{steps} iterations, residual {residual:.1e}"
        return [
            first,
            name,
            f"{seconds:.3f}",
            f"{steps / seconds:,.0f} iterations/s",
            ratio,
            result,
        ]

    stages = ["-e", f"read_table ! solve {keys} tolerance={TOLERANCE} ! write_table ! report"]
    times = []
    for device in machine.devices():
        command = machine.weir_run(stages, machine.scratch / "side.npy", device)
        times.append(weir_seconds(machine, command, "solve", rounds))
        count = json.loads((machine.output / "report.jsonl").read_text())["iterations"]
        name, found = f"Weir, {device['type'].upper()}", np.load(machine.output / "side.npy")
        yield row("" if times[1:] else title, name, times[-1], count, "", found)
    solver = partial(linalg.cg, matrix, side, rtol=TOLERANCE)
    steps: list[None] = []
    found, _ = solver(callback=lambda _: steps.append(None))
    seconds = peer_seconds(solver, rounds)
    yield row("", "SciPy cg", seconds, len(steps), f"{seconds / min(times):.2f}", found)


def measure(machine: Machine, rounds: int, scale: float) -> Iterator[list[str]]:
    from scipy import io, sparse

    def line(size: int, diagonal: float) -> Any:
        return sparse.diags([-1.0, diagonal, -1.0], [-1, 0, 1], (size, size), format="csr")

    for digits in (6, 17):
        yield from reading(machine, digits, rounds, scale)
    for size in (10_000, int(1_000_000 * scale)):
        title = f"Tridiagonal, {size:,} rows"
        yield from solving(machine, title, line(size, 2.001), "diagonal=2.001", rounds)
    width, path = int(500 * scale**0.5), machine.scratch / "poisson.mtx"
    poisson = sparse.kronsum(line(width, 2), line(width, 2), format="csr")
    io.mmwrite(path, poisson)
    yield from solving(machine, f"Poisson, {width} by {width}", poisson, f"matrix={path}", rounds)
