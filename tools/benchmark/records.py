"""The examples on records, beside hand-written OpenCL on flat arrays."""

import filecmp
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from .contenders import Machine, capture

HEADER = [
    "Example",
    "Device",
    "Weir, ms",
    "By hand, ms",
    "Weir over it",
    "Range",
    "Weir, lines",
    "By hand, lines",
]
EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
FLAT = Path(__file__).resolve().parent / "flat"


@dataclass(frozen=True)
class Case:
    example: str
    size: int
    repeats: int  # in one process, after one that compiles and allocates
    steps: int = 1

    @property
    def title(self) -> str:
        steps = f", {self.steps} steps" if self.example == "similarity" else ""
        return f"{self.example} {self.size:,}{steps}"


# The first of addition and of salesman are short, and so show what a trip through the engine costs.
CASES = {
    "cpu": [
        Case("addition", 1_000_000, 200),
        Case("addition", 50_000_000, 15),
        Case("salesman", 1, 100),
        Case("salesman", 32, 5),
        Case("similarity", 3_000, 5, steps=10),
        Case("similarity", 4_000, 3, steps=10),
        Case("similarity", 10_000, 1, steps=10),
    ],
    "gpu": [
        Case("addition", 1_000_000, 200),
        Case("addition", 50_000_000, 15),
        Case("salesman", 1, 200),
        Case("salesman", 8_192, 7),
        Case("similarity", 3_000, 15, steps=100),
        Case("similarity", 4_000, 15, steps=100),
        Case("similarity", 10_000, 5, steps=100),
    ],
}


def count_lines(paths: list[Path]) -> int:
    """Those that are neither blank nor comment."""
    count = 0
    for path in paths:
        comment = r"(?m)^#.*" if path.suffix == ".ini" else r"(?s)/\*.*?\*/"
        lines = re.sub(comment, "", path.read_text()).splitlines()
        count += sum(1 for line in lines if line.strip())
    return count


def lines_of_code(example: str) -> tuple[int, int]:
    """With Weir and by hand. Neither has the problem or the options, which both share."""
    folder = EXAMPLES / example
    shared = list(folder.glob("orders.cl"))
    ours = [folder / name for name in ["main.c", "operator.c", f"{example}.cl"]]
    ours += [*folder.glob("*.ini"), EXAMPLES / "common/start.h"]
    theirs = [FLAT / f"{example}.c", FLAT / f"flat_{example}.cl", FLAT / "opencl.h"]
    return count_lines(ours + shared), count_lines(theirs + shared)


def seconds(machine: Machine, version: str, case: Case, device: dict[str, Any]) -> float:
    """From the data on the host to the result on the host, packing and transfers included."""
    # The programs know where they were built, but the build may have been copied since.
    libraries = [str(machine.build / "install/lib"), os.environ.get("LD_LIBRARY_PATH", "")]
    command = ["env", "LD_LIBRARY_PATH=" + ":".join(filter(None, libraries))]
    command += [str(machine.build / f"bin/{version}-{case.example}"), "-d", device["type"]]
    command += ["-n", str(case.size), "-s", str(case.steps), "-r", str(case.repeats + 1)]
    printed = capture([*command, "-o", str(machine.scratch / version)])
    return median(float(time) for time in re.findall(r"(?m)^(\S+) s$", printed)[1:])


def race(machine: Machine, case: Case, device: dict[str, Any], rounds: int) -> list[str]:
    times: dict[str, list[float]] = {"example": [], "flat": []}
    for number in range(rounds):
        for version in sorted(times, reverse=number % 2 == 1):
            times[version].append(seconds(machine, version, case, device))
    results = [machine.scratch / version for version in times]
    filecmp.clear_cache()
    if not filecmp.cmp(results[0], results[1], shallow=False):
        raise RuntimeError(f"the two versions of {case.title} give different results")
    for result in results:
        result.unlink()
    ratios = [ours / theirs for ours, theirs in zip(*times.values(), strict=True)]
    return [
        case.title,
        device["type"].upper(),
        *(f"{1000 * median(own):,.3f}" for own in times.values()),
        f"{median(ratios):.3f}",
        f"{min(ratios):.2f} to {max(ratios):.2f}",
        *map(str, lines_of_code(case.example)),
    ]


def measure(
    machine: Machine, kinds: list[str], names: list[str] | None, rounds: int
) -> Iterator[list[str]]:
    for device in machine.devices():
        for case in CASES[device["type"]] if device["type"] in kinds else []:
            if not names or {case.example, f"{case.example} {case.size}"} & set(names):
                yield race(machine, case, device, rounds)
