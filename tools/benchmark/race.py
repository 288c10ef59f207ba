"""Rates after start-up, for programs whose start-up would swamp a run."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median

from .contenders import Machine, capture

HEADER = [
    "Workload",
    "Program",
    "Files a second after start-up",
    "Range",
    "Start-up, s",
    "Weir over it",
    "Output",
]


@dataclass(frozen=True)
class Timing:
    startup: float
    rest: float


@dataclass
class Entry:
    name: str
    run: Callable[[], Timing]
    timings: list[Timing] = field(default_factory=list)
    agreement: str = ""


def seconds(machine: Machine, action: Callable[[], object]) -> float:
    machine.clear_output()
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def after_startup(machine: Machine, name: str, one: list[str], every: list[str]) -> Entry:
    """Its start-up is a whole run on one file. Growing its pools counts among the rest."""

    def run() -> Timing:
        startup = seconds(machine, lambda: capture(one))
        return Timing(startup, seconds(machine, lambda: capture(every)) - startup)

    return Entry(name, run)


def format_rate(rate: float) -> str:
    return f"{rate:,.{int(rate < 100)}f}"


def format_row(title: str, count: int, entry: Entry, ours: Entry) -> list[str]:
    rates = sorted(count / timing.rest for timing in entry.timings)
    startup = median(timing.startup for timing in entry.timings)
    our_rate = median(count / timing.rest for timing in ours.timings)
    return [
        title if entry is ours else "",
        entry.name,
        format_rate(median(rates)),
        f"{format_rate(rates[0])} to {format_rate(rates[-1])}" if len(rates) > 1 else "one run",
        f"{startup:.2f}" if startup else "",
        "" if entry is ours else f"{our_rate / median(rates):.2f}",
        entry.agreement,
    ]
