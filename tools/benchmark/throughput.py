"""Files a second, whole process and folder to folder, with a check that the outputs agree."""

import hashlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from .contenders import Contender, Machine, contenders
from .corpus import Corpus

HEADER = ["Workload", "Program", "Files a second", "Range", "Start-up, s", "Weir over it", "Output"]
SAMPLES = 12


@dataclass(frozen=True)
class Case:
    workload: str
    pictures: str
    files_a_core: int
    every_peer: bool = False
    tolerance: float = 2.0  # mean levels; peers round differently, and JPEG spreads that


CASES = [
    Case("sepia", "1080p", 600, every_peer=True),
    Case("sepia", "mixed", 360),
    Case("sepia", "12 MP", 32),
    # OpenCV rounds its weights to ten bits, which adds up over a hundred stages.
    Case("chain", "1080p", 60, tolerance=8.0),
    # The peers filter by area, or in several steps.
    Case("thumbnail", "1080p", 600, every_peer=True, tolerance=5.0),
    Case("thumbnail", "mixed", 360, tolerance=5.0),
    Case("thumbnail", "12 MP", 48, tolerance=5.0),
    Case("develop", "1080p", 120, every_peer=True),
    Case("develop", "mixed", 120),
    Case("develop", "12 MP", 12),
    Case("png", "1080p", 60),
]


@dataclass
class Result:
    contender: Contender
    seconds: list[float] = field(default_factory=list)
    startups: list[float] = field(default_factory=list)
    agreement: str = ""


@dataclass
class Outputs:
    digest: bytes
    size: int
    samples: list[np.ndarray]

    @classmethod
    def read(cls, folder: Path, count: int, every_byte: bool = True) -> "Outputs":
        files = sorted(folder.iterdir())
        if len(files) != count:
            raise SystemExit(f"{len(files)} outputs for {count} inputs")
        files = files if every_byte else files[:SAMPLES]
        digest = hashlib.sha256()
        for file in files:
            digest.update(file.read_bytes())
        size = sum(file.stat().st_size for file in files)
        return cls(
            digest.digest(), size, [np.asarray(Image.open(file)) for file in files[:SAMPLES]]
        )

    def compare(self, other: "Outputs", contender: Contender, tolerance: float) -> str:
        if contender.kind == "ceiling":
            return "unchanged pictures"
        if other.digest == self.digest:
            return "same bytes"
        if contender.kind == "weir":
            raise SystemExit(f"{contender.name} gives other bytes")
        return self.distance(other, contender.name, tolerance)

    def distance(self, other: "Outputs", name: str, tolerance: float) -> str:
        pairs = zip(self.samples, other.samples, strict=True)
        difference = max(np.abs(a.astype(np.int16) - b).mean() for a, b in pairs)
        if difference > tolerance:
            raise SystemExit(f"{name} differs from Weir by {difference:.2f} levels")
        if not difference:
            return f"same pixels, {other.size / self.size:.2f} times the size"
        return f"{difference:.2f} levels apart"


def race(machine: Machine, case: Case, results: list[Result], source: Path, rounds: int) -> None:
    """The contenders take turns, so that a slow spell of the machine hits them all."""
    count = len(list(source.iterdir()))
    reference = None
    for _ in range(rounds):
        for result in results:
            machine.clear_output()
            start = time.perf_counter()
            startup = result.contender.run(source)
            result.seconds.append(time.perf_counter() - start)
            if startup is not None:
                result.startups.append(startup)
            if not result.agreement:
                outputs = Outputs.read(machine.output, count)
                reference = reference or outputs
                result.agreement = reference.compare(outputs, result.contender, case.tolerance)


def format_row(title: str, count: int, result: Result, best: Result) -> list[str]:
    rates = sorted(count / seconds for seconds in result.seconds)
    ratios = [theirs / ours for theirs, ours in zip(result.seconds, best.seconds, strict=True)]
    return [
        title,
        result.contender.name,
        f"{median(rates):.1f}",
        f"{rates[0]:.1f} to {rates[-1]:.1f}",
        f"{median(result.startups):.2f}" if result.startups else "",
        "" if result is best else f"{median(ratios):.2f}",
        result.agreement,
    ]


def measure(
    machine: Machine, corpus: Corpus, cases: list[Case], rounds: int, scale: float
) -> Iterator[list[str]]:
    """Ratios are for Weir on a GPU if there is one."""
    for case in cases:
        results = [Result(entry) for entry in contenders(machine, case.workload, case.every_peer)]
        ours = [result for result in results if result.contender.kind == "weir"]
        for result in ours:  # fills the kernel cache
            machine.clear_output()
            result.contender.run(corpus.repeated(case.pictures, 1))
        count = max(round(case.files_a_core * machine.cores * scale), 1)
        race(machine, case, results, corpus.repeated(case.pictures, count), rounds)
        best = next((result for result in ours if "GPU" in result.contender.name), ours[0])
        title = f"{case.workload}, {count} x {case.pictures}"
        for result in results:
            yield format_row(title if result is results[0] else "", count, result, best)
