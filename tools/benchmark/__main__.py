"""Measures Weir beside its peers and the machine's ceilings, and prints Markdown tables."""

import argparse
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from . import (
    cluster,
    cuda,
    learning,
    loader,
    nvjpeg,
    offload,
    operators,
    placement,
    planning,
    probes,
    race,
    recognise,
    records,
    streams,
    tables,
    throughput,
)
from .contenders import Machine
from .corpus import Corpus

PARTS = ["throughput", "nvjpeg", "profile", "kernel", "operators", "startup", "memory"]
PARTS += ["recognise", "fp16", "streams", "growth", "cuda", "place"]
PARTS += ["evolve", "records", "tables", "loader"]
PARTS += ["all", "tune", "replan"]
PARTS += ["filters", "ranks", "offload"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__)
    add = parser.add_argument
    add("--only", action="append", choices=PARTS, help="run just this part; repeatable")
    add("--case", action="append", help="such as 'sepia 1080p' or 'decode mixed'; repeatable")
    add("--stage", action="append", choices=operators.STAGES, help="of operators; repeatable")
    add(
        "--on",
        action="append",
        choices=["cpu", "gpu"],
        help="of recognise, evolve, records, tune, place, filters and offload; repeatable",
    )
    add("--opencv-only", action="store_true", help="leave out the other peers")
    add("--rounds", type=int, default=3, help="runs to take the median of (3)")
    add("--scale", type=float, default=1.0, help="multiplies the numbers of files (1)")
    add("--build", type=Path, default="build/release", help="a folder made by tools/build")
    add("--photos", type=Path, default="/usr/share/backgrounds/mate/nature")
    add("--scratch", type=Path, default="/dev/shm", help="on tmpfs, with 2 GB free for each core")
    add("--disk", type=Path, default="build", help="on a real disk, for streams")
    return parser.parse_args()


def describe(machine: Machine) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    lines = [f"{machine.cores} cores of {model[1] if model else os.uname().machine}."]
    lines += [f"{device['type'].upper()}: {device['identity']}." for device in machine.devices()]
    return "\n".join(lines)


def print_table(header: list[str], rows: Iterator[list[str]]) -> None:
    for number, row in enumerate(rows):
        if not number:
            print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
        print(f"| {' | '.join(row)} |", flush=True)


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="weir-bench-", dir=arguments.scratch) as scratch:
        machine = Machine(arguments.build.resolve(), Path(scratch), len(os.sched_getaffinity(0)))
        corpus = Corpus(arguments.photos, machine.scratch)
        rounds, scale = arguments.rounds, arguments.scale
        cases = [
            replace(case, every_peer=case.every_peer and not arguments.opencv_only)
            for case in throughput.CASES
            if not arguments.case or f"{case.workload} {case.pictures}" in arguments.case
        ]
        stages = arguments.stage or list(operators.STAGES)
        kinds = arguments.on or ["cpu", "gpu"]
        parts = {
            "throughput": (
                throughput.HEADER,
                throughput.measure(machine, corpus, cases, rounds, scale),
            ),
            "nvjpeg": (
                race.HEADER,
                nvjpeg.measure(machine, corpus, arguments.case, rounds, scale),
            ),
            "profile": (nvjpeg.PROFILE_HEADER, nvjpeg.profile(machine, corpus, rounds, scale)),
            "kernel": (probes.KERNEL_HEADER, probes.kernel(machine, corpus, rounds)),
            "operators": (operators.HEADER, operators.measure(machine, corpus, stages, rounds)),
            "startup": (probes.STARTUP_HEADER, probes.startup(machine, corpus)),
            "memory": (probes.MEMORY_HEADER, probes.memory(machine, corpus, scale)),
            "recognise": (
                race.HEADER,
                recognise.measure(machine, corpus, kinds, arguments.case, rounds, scale),
            ),
            "fp16": (recognise.AGREEMENT_HEADER, recognise.agreement(machine, corpus)),
            "streams": (
                streams.HEADER,
                streams.measure(machine, corpus, arguments.disk, rounds, scale),
            ),
            "growth": (streams.GROWTH_HEADER, streams.growth(machine, corpus, scale)),
            "evolve": (learning.HEADER, learning.measure(machine, kinds, rounds, scale)),
            "records": (records.HEADER, records.measure(machine, kinds, arguments.case, rounds)),
            "loader": (loader.HEADER, loader.measure(machine, corpus, kinds, rounds, scale)),
            "cuda": (race.HEADER, cuda.measure(machine, corpus, rounds, scale)),
            "place": (placement.HEADER, placement.measure(machine, corpus, kinds, rounds, scale)),
            "all": (
                planning.ALL_HEADER,
                planning.every_device(machine, corpus, arguments.case, rounds, scale),
            ),
            "tune": (planning.TUNE_HEADER, planning.tuning(machine, corpus, kinds, rounds, scale)),
            "tables": (tables.HEADER, tables.measure(machine, rounds, scale)),
            "replan": (planning.REPLAN_HEADER, planning.replanning(machine, corpus, rounds, scale)),
            "filters": (
                cluster.FILTERS_HEADER,
                cluster.filters(machine, corpus, kinds, rounds, scale),
            ),
            "ranks": (cluster.RANKS_HEADER, cluster.ranks(machine, corpus, rounds, scale)),
            "offload": (
                offload.HEADER,
                offload.measure(machine, kinds, arguments.case, rounds, scale),
            ),
        }
        print(describe(machine))
        for part in arguments.only or PARTS:
            print_table(*parts[part])


main()
