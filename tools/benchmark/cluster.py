"""One pipeline on several ranks: beside hand-written MPI and OpenCL, and as the ranks grow."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from .contenders import Machine, capture
from .corpus import Corpus, remove_folder
from .race import format_rate, seconds

FILTERS_HEADER = [
    "Pipeline",
    "Device",
    "Files",
    "Weir, s",
    "By hand, s",
    "Weir over it",
    "Range",
    "Start-up of each, s",
    "Weir over it after start-up",
    "Output",
]
RANKS_HEADER = [
    "Workload",
    "Ranks",
    "Files a second after start-up",
    "Efficiency",
    "With start-up",
    "Of separate processes",
    "Rank 0, µs a file",
]
MPIRUN = """mpirun --oversubscribe --bind-to none --stdin none --timeout 120
    --mca mpi_yield_when_idle 0 --mca pml ob1 --mca btl self,vader"""
ROWS = 30_000  # of a right-hand side
FEW = 16  # files, in a run that is nearly all start-up
SMALL_MACHINE = 4  # cores; with no more, there is time for longer runs


@dataclass(frozen=True)
class Case:
    pipeline: str
    keys: list[str]
    files_to_a_core: dict[str, int]  # of one rank


CASES = [
    Case(
        "chain",
        ["sepia51.rank=1", "read.decoder=host", "write.encoder=host"],
        {"cpu": 30, "gpu": 150},
    ),
    Case("solver", ["again.rank=1"], {"cpu": 1000, "gpu": 1000}),
]


def has_mpi(machine: Machine) -> bool:
    return bool(shutil.which("mpirun")) and (machine.build / "install/lib/weir/mpi.so").exists()


def on_cores(machine: Machine, commands: list[list[str]], cores_each: int) -> list[str]:
    """Each command as a rank with cores of its own, to which PoCL keeps too."""
    cores = sorted(os.sched_getaffinity(0))
    line = ["env", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"]
    line += [f"POCL_MAX_PTHREAD_COUNT={cores_each}", f"POCL_CPU_MAX_CU_COUNT={cores_each}"]
    line += ["HWLOC_COMPONENTS=-opencl", *MPIRUN.split()]
    for rank, command in enumerate(commands):
        own = [cores[(rank * cores_each + core) % machine.cores] for core in range(cores_each)]
        line += [":"] * bool(rank) + ["-n", "1", "taskset", "-c", ",".join(map(str, own)), *command]
    return line


def timed(machine: Machine, command: list[str]) -> float:
    return seconds(machine, partial(capture, command))


def linked(folder: Path, originals: list[Path], count: int) -> Path:
    """So many names for the same few files."""
    remove_folder(folder)
    folder.mkdir()
    for index in range(count):
        original = originals[index % len(originals)]
        os.link(original, folder / f"{index:08}{original.suffix}")
    return folder


def right_hand_sides(machine: Machine) -> list[Path]:
    random = np.random.default_rng(1)
    paths = [machine.scratch / f"side {index}.npy" for index in range(FEW)]
    for path in paths:
        np.save(path, random.standard_normal(ROWS))
    return paths


def race(
    machine: Machine,
    programs: list[Callable[[Path], list[str]]],
    few: Path,
    many: Path,
    rounds: int,
) -> list[str]:
    """Weir, and then its peer. The first run of each compiles."""
    results, startups = [], []
    for program in programs:
        timed(machine, program(few))
        results.append({path.name: path.read_bytes() for path in machine.output.iterdir()})
        startups.append(timed(machine, program(few)))
    times: list[list[float]] = [[], []]
    for number in range(rounds):
        for which in [number % 2, 1 - number % 2]:
            times[which].append(timed(machine, programs[which](many)))
    ratios = [ours / theirs for ours, theirs in zip(*times, strict=True)]
    ours, theirs = map(median, times)
    return [
        f"{ours:.2f}",
        f"{theirs:.2f}",
        f"{median(ratios):.3f}",
        f"{min(ratios):.2f} to {max(ratios):.2f}",
        f"{startups[0]:.2f} and {startups[1]:.2f}",
        f"{(ours - startups[0]) / (theirs - startups[1]):.3f}",
        "the same bytes" if results[0] == results[1] and len(results[0]) == FEW else "DIFFERENT",
    ]


def programs_for(
    machine: Machine, case: Case, device: dict[str, Any], cores: int
) -> list[Callable[[Path], list[str]]]:
    def weir(source: Path) -> list[str]:
        keys = [word for key in case.keys for word in ["--set", key]]
        return on_cores(
            machine, [machine.weir_run([case.pipeline, *keys], source, device)] * 2, cores
        )

    def by_hand(source: Path) -> list[str]:
        program = str(machine.build / f"bin/ranks-{case.pipeline}")
        command = [program, device["type"], str(cores), str(source), str(machine.output)]
        return on_cores(machine, [command] * 2, cores)

    return [weir, by_hand]


def patience(machine: Machine, scale: float) -> float:
    return scale * (4 if machine.cores <= SMALL_MACHINE else 1)


def filters(
    machine: Machine, corpus: Corpus, kinds: list[str], rounds: int, scale: float
) -> Iterator[list[str]]:
    """Two ranks with half of the cores each, and half of the stages."""
    cores = max(machine.cores // 2, 1)
    for case in CASES if has_mpi(machine) else []:
        is_chain = case.pipeline == "chain"
        originals = corpus.originals("1080p") if is_chain else right_hand_sides(machine)
        few = linked(machine.scratch / "few", originals, FEW)
        for device in machine.devices():
            if device["type"] not in kinds:
                continue
            count = round(case.files_to_a_core[device["type"]] * cores * patience(machine, scale))
            many = linked(machine.scratch / "many", originals, count)
            figures = race(machine, programs_for(machine, case, device, cores), few, many, rounds)
            yield [case.pipeline, device["type"].upper(), f"{count:,}", *figures]


def separately(
    machine: Machine, run: Callable[[Path], list[str]], share: Path, count: int
) -> float:
    """Seconds for so many processes that each do a share, and know nothing of each other."""
    folders = [machine.scratch / f"out {rank}" for rank in range(count)]
    commands = [[*run(share), "--alone", "-o", str(folder)] for folder in folders]
    taken = timed(machine, on_cores(machine, commands, 1))
    for folder in folders:
        remove_folder(folder)
    return taken


def coordinator(machine: Machine, run: list[str], title: str, count: int, ranks: int) -> list[str]:
    """With a rank 0 that does nothing but find, load, send, receive and write."""
    machine.clear_output()
    command = [*run, "--set", "read.rank=1-", "--stats", str(machine.scratch / "stats.json")]
    capture(on_cores(machine, [command] * ranks, 1))
    stats = json.loads((machine.scratch / "stats.json").read_text())
    rate = count / (stats["seconds"] - stats["startup_seconds"])
    cost = stats["ranks"][0]["cpu_seconds"] / count
    return [title, f"1 + {ranks - 1}", format_rate(rate), "", "", "", f"{cost * 1e6:.0f}"]


def ranks(machine: Machine, corpus: Corpus, rounds: int, scale: float) -> Iterator[list[str]]:
    """Each rank has one core, and the files grow with the ranks."""
    if not has_mpi(machine):
        return
    cpu = next(device for device in machine.devices() if device["type"] == "cpu")
    run = partial(machine.weir_run, "sepia", device=cpu)
    photos, each = corpus.originals("1080p"), round(144 * patience(machine, scale))
    share = linked(machine.scratch / "share", photos, each)
    counts = [count for count in [1, 2, 4, 8, 16] if count <= machine.cores]
    timed(machine, run(linked(machine.scratch / "few", photos, 1)))
    alone = None
    for count in counts:
        few = linked(machine.scratch / "few", photos, count)
        many = linked(machine.scratch / "many", photos, each * count)
        startup = timed(machine, on_cores(machine, [run(few)] * count, 1))
        command = on_cores(machine, [run(many)] * count, 1)
        whole = median(timed(machine, command) for _ in range(rounds))
        alone = alone or (whole, whole - startup)
        yield [
            "sepia 1080p",
            str(count),
            format_rate((each - 1) * count / (whole - startup)),
            f"{alone[1] / (whole - startup):.0%}",
            f"{alone[0] / whole:.0%}",
            f"{alone[0] / separately(machine, run, share, count):.0%}" if count > 1 else "",
            "",
        ]
    most = max(counts[-1], 2)
    for kind, files in [("1080p", each * (most - 1)), ("tiny", 100 * each)]:
        many = linked(machine.scratch / "many", corpus.originals(kind), files)
        yield coordinator(machine, run(many), f"sepia {kind}", files, most)
