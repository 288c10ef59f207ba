"""Programs that weir offload has moved, beside their originals."""

import math
import re
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .contenders import Machine, capture

HEADER = [
    "Program",
    "Size",
    "Device",
    "Original, s",
    "Offloaded, s",
    "Times as fast",
    "Nests moved",
]
PROGRAMS = Path(__file__).resolve().parents[2] / "tests/offload/programs"
BUDGET = 8  # seconds, of each search
QUICK_ROUNDS = 3  # at least, of an offloaded program, whose time is mostly the driver's start-up
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?")


@dataclass(frozen=True)
class Case:
    """Sized so that the original takes some seconds. `size` is the first argument, or else N."""

    name: str
    size: int
    more: tuple[int, ...] | None = ()

    def arguments(self, scale: float) -> tuple[list[str], list[str]]:
        """The compiler's, and the program's."""
        size = max(round(self.size * scale / 8) * 8, 16)
        return ([f"-DN={size}"], []) if self.more is None else ([], [*map(str, (size, *self.more))])

    @property
    def sources(self) -> list[str]:
        found = sorted((PROGRAMS / self.name).glob("*.c")) or [PROGRAMS / f"{self.name}.c"]
        return [str(path) for path in found]


CASES = [
    Case("gemm", 2800, None),
    Case("matmul", 1800),
    Case("three_products", 1504),
    Case("rows", 1600),
    Case("syrk", 2800, None),
    Case("correlation", 1704, None),
    Case("lu", 3600),
    Case("power", 4000, (300,)),
    Case("cnn", 64, (32, 60)),
    Case("jacobi", 2000, (400,)),
    Case("heat", 256, (200,)),
    Case("life", 2000, (40,)),
    Case("nbody", 16000, (5,)),
    Case("filter", 2400, (5,)),
    Case("mandelbrot", 2400, (2000,)),
    Case("dft", 16384),
    Case("butterflies", 1 << 23),
]


def prepare(machine: Machine, case: Case, device: int, scale: float) -> Path:
    """Gives a folder with `program` and `original`."""
    folder = machine.scratch / f"{case.name}-{device}"
    flags, arguments = case.arguments(scale)
    options = ["--device", str(device), "--budget", str(BUDGET), "--run", " ".join(arguments)]
    command = [machine.weir, "offload", *case.sources, "-o", str(folder), "--quiet", *options]
    empty = machine.scratch / f"run-{folder.name}"
    empty.mkdir()
    capture([*command, "--", *flags], empty)
    capture(["make", "-s"], folder)
    capture(["gcc", "-O3", "-march=native", *case.sources, *flags, "-o", "original", "-lm"], folder)
    return folder


def run(program: Path, arguments: list[str], rounds: int) -> tuple[float, list[float]]:
    """The median of its seconds, and the numbers that it prints."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        printed = subprocess.run([program, *arguments], check=True, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
    return median(times), [float(number) for number in NUMBER.findall(printed.stdout)]


def race(case: Case, folder: Path, kind: str, rounds: int, scale: float) -> list[str]:
    flags, arguments = case.arguments(scale)
    before, wanted = run(folder / "original", arguments, rounds)
    moved = len(list(folder.glob("kernels/*_*.cl")))
    row = [case.name, " ".join(flags + arguments), kind.upper(), f"{before:.2f}"]
    if not moved:
        return [*row, "left as it is", "1", "0"]
    after, got = run(folder / "program", arguments, max(rounds, QUICK_ROUNDS))
    pairs = zip(wanted, got, strict=True)
    if not all(math.isclose(a, b, rel_tol=1e-4, abs_tol=1.1e-4) for a, b in pairs):
        raise SystemExit(f"{case.name} gives another output")
    return [*row, f"{after:.2f}", f"{before / after:.1f}", str(moved)]


def measure(
    machine: Machine, kinds: list[str], cases: list[str] | None, rounds: int, scale: float
) -> Iterator[list[str]]:
    """Searches on a GPU run side by side. The programs are then timed one at a time."""
    chosen = [case for case in CASES if not cases or case.name in cases]
    for device in machine.devices():
        if device["type"] not in kinds:
            continue
        with ThreadPoolExecutor(1 if device["type"] == "cpu" else len(CASES)) as pool:
            searches = [pool.submit(prepare, machine, c, device["index"], scale) for c in chosen]
        for case, search in zip(chosen, searches, strict=True):
            yield race(case, search.result(), device["type"], rounds, scale)
