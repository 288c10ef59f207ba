"""What the planner's choices are worth: every device at once, tuning, and a change of plan."""

import itertools
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from math import inf
from operator import truediv
from pathlib import Path
from statistics import median
from typing import Any

from .contenders import Machine, capture, pipeline_words
from .corpus import Corpus
from .race import format_rate
from .resnet import random_weights, save_resnet50
from .throughput import Outputs

ALL_HEADER = ["Workload", "Best single device", "Files a second", "`all`", "Ratio", "Its shares"]
TUNE_HEADER = [
    "Workload",
    "Default",
    "Tuned",
    "Best of all",
    "Over default",
    "Over best",
    "Choices",
]
REPLAN_HEADER = ["Slowdown", "Best fixed plan", "Unchanged", "From then on", "Last half", "Change"]

# Files for each core: with only a CPU, and beside a GPU.
FILES = {
    "sepia 1080p": (300, 1500),
    "sepia mixed": (300, 1000),
    "sepia 12 MP": (32, 100),
    "thumbnail 1080p": (500, 1500),
    "thumbnail mixed": (400, 1000),
    "thumbnail 12 MP": (48, 100),
    "develop 1080p": (120, 1000),
    "develop mixed": (120, 800),
    "develop 12 MP": (16, 80),
    "chain 1080p": (50, 400),
    "png 1080p": (60, 40),
    "recognize 1080p": (40, 400),
}
HOST_CODECS = ["--set", "read.decoder=host", "--set", "write.encoder=host"]
TUNING_SECONDS = 40
FINALISTS = 4
SOUND_LAUNCHES = 200
FIXED_SECONDS = 10


def seconds(machine: Machine, command: list[str], limit: float | None = None) -> float:
    """Infinite if it takes longer than the limit."""
    machine.clear_output()
    start = time.perf_counter()
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(command, check=True, timeout=limit)
        return time.perf_counter() - start
    return inf


def take_turns(machine: Machine, commands: list[list[str]], rounds: int) -> list[list[float]]:
    """The seconds of each. The order is reversed every round, so that a trend favours none."""
    times: list[list[float]] = [[] for _ in commands]
    for turn in range(rounds):
        for command, own in list(zip(commands, times, strict=True))[:: -1 if turn % 2 else 1]:
            own.append(seconds(machine, command))
    return times


def ratio(ours: list[float], theirs: list[float]) -> str:
    return f"{median(b / a for a, b in zip(ours, theirs, strict=True)):.2f}"


def with_faults(machine: Machine, *devices: str) -> list[str]:
    """The words that give a command these devices of docs/examples/faulty, and no other."""
    prefix, folder = machine.build / "install", machine.scratch / "faulty"
    if not folder.exists():
        folder.mkdir()
        sources = map(str, (Path(__file__).parents[2] / "docs/examples/faulty").glob("*.c"))
        build = ["cc", "-shared", "-fPIC", "-O2", "-D_GNU_SOURCE", f"-I{prefix}/include", *sources]
        capture([*build, '-DFAULTY_NAME="opencl"', "-o", f"{folder}/opencl.so"])
        capture([*build, '-DFAULTY_NAME="cuda"', "-DFAULTY_EMPTY", "-o", f"{folder}/cuda.so"])
    cpu = next(device["index"] for device in machine.devices() if device["type"] == "cpu")
    return [
        "env",
        f"WEIR_PLUGIN_PATH={folder}",
        f"FAULTY_WRAPS={prefix}/lib/weir/opencl.so",
        "FAULTY_DEVICES=" + ";".join(f"wraps={cpu} {device}" for device in devices),
    ]


def run(machine: Machine, words: list[str], source: Path, spec: object) -> list[str]:
    return machine.weir_run(words, source, {"index": spec})


def digest(machine: Machine, count: int) -> bytes:
    is_pictures = not (machine.output / "labels.jsonl").exists()
    return Outputs.read(machine.output, count, every_byte=False).digest if is_pictures else b""


def every_device(
    machine: Machine, corpus: Corpus, cases: list[str] | None, rounds: int, scale: float
) -> Iterator[list[str]]:
    """With only a CPU, the other device is that CPU again, with 0.1 s added to each launch."""
    model = machine.scratch / "model.onnx"
    save_resnet50(model, random_weights)
    kinds = [device["type"] for device in machine.devices()]
    singles, before = kinds, []
    if len(kinds) == 1:
        singles, before = (
            ["sound"],
            with_faults(machine, "name=sound", "name=slow launch_delay=0.1"),
        )
    for case in (case for case in FILES if not cases or case in cases):
        workload, pictures = case.split(" ", 1)
        words = pipeline_words(workload)
        words += ["--set", f"classify.model={model}"] * (workload == "recognize")
        count = max(round(FILES[case][len(kinds) > 1] * machine.cores * scale), 2)
        source = corpus.repeated(pictures, count)
        commands = {spec: before + run(machine, words, source, spec) for spec in [*singles, "all"]}
        for spec in singles:  # fills the cache
            capture(before + run(machine, words, min(source.iterdir()), spec))
        machine.clear_output()
        stats = json.loads(capture([*commands["all"], "--stats", "-"]))
        shared = digest(machine, count)
        best = min(singles, key=lambda spec: seconds(machine, commands[spec], 1 + stats["seconds"]))
        together, alone = take_turns(machine, [commands["all"], commands[best]], rounds | 1)
        if digest(machine, count) != shared:
            raise SystemExit(f"{workload} gives other bytes on every device than on one")
        rates = [format_rate(count / median(times)) for times in (alone, together)]
        shares = " and ".join(f"{device['items']:,}" for device in stats["devices"])
        yield [f"{workload}, {count:,} x {pictures}", best, *rates, ratio(together, alone), shares]


def small_space(cores: int) -> list[list[str]]:
    sizes = ["512K", "1M", "2M", "4M", "8M", "16M", "32M"]
    counts = {max(cores // 2, 1), cores, cores * 3 // 2, 2 * cores - 1, 2 * cores, 3 * cores}
    return [
        ["--set", f"pipeline.batch_bytes={size}", "--set", f"pipeline.jobs={jobs}"]
        for size, jobs in itertools.product(sizes, sorted(counts))
    ]


def tune_case(
    machine: Machine, corpus: Corpus, case: tuple[str, dict[str, Any]], rounds: int, scale: float
) -> list[str]:
    """On a CPU, only batch and threads are left open, and every pair of them is run too."""
    workload, device = case
    on_cpu = device["type"] == "cpu"
    fixed = [*HOST_CODECS, "--set", "pipeline.span=32768", "--set", "pipeline.fuse=yes"]
    words = [workload, *fixed * on_cpu]
    home = ["env", f"XDG_CACHE_HOME={machine.scratch}/cache"]
    samples = corpus.originals("1080p")[0].parent
    options = ["--device", str(device["index"]), "-o", str(machine.scratch), "--json"]
    budget = ["--budget", str(TUNING_SECONDS * min(scale, 1))]
    report = json.loads(
        capture([*home, machine.weir, "tune", *words, str(samples), *options, *budget])
    )

    count = max(round(FILES[f"{workload} 1080p"][not on_cpu] * machine.cores * scale), 2)
    default = home + machine.weir_run(words, corpus.repeated("1080p", count), device)
    tuned = [word for word in default if word != "--untuned"]
    space = [default + keys for keys in small_space(machine.cores) * on_cpu]
    leaders = sorted(space, key=lambda command: seconds(machine, command))[:FINALISTS]
    if leaders:  # the winner is timed afresh, so that its luck does not count
        medians = map(median, take_turns(machine, leaders, rounds))
        leaders = [min(zip(medians, leaders, strict=True))[1]]
    usual, ours, *best = take_turns(machine, [default, tuned, *leaders], 3 * rounds)
    return [
        f"{workload}, {device['type'].upper()}",
        *(format_rate(count / median(times)) for times in (usual, ours)),
        format_rate(count / median(best[0])) if best else "",
        ratio(ours, usual),
        ratio(ours, best[0]) if best else "",
        " ".join(f"`{choice}`" for choice in report["choices"]) or "none",
    ]


def tuning(
    machine: Machine, corpus: Corpus, kinds: list[str], rounds: int, scale: float
) -> Iterator[list[str]]:
    for device in machine.devices():
        for workload in ["sepia", "develop"] if device["type"] in kinds else []:
            yield tune_case(machine, corpus, (workload, device), rounds, scale)


def written_rates(
    machine: Machine, command: list[str], skipped: int, limit: float | None = None
) -> tuple[float, float]:
    """Files a second by their own times, after the first few: over all, and in the last half.
    With none skipped, the clock starts with the run, since a whole batch appears at once."""
    machine.clear_output()
    start = time.time()
    seconds(machine, command, limit)
    times = [start, *sorted(path.stat().st_mtime for path in machine.output.iterdir())][skipped:]
    half = len(times) // 2
    return (len(times) - 1) / (times[-1] - times[0]), half / (times[-1] - times[-1 - half])


def replan_case(machine: Machine, source: Path, devices: list[str], rounds: int) -> list[str]:
    """The first device slows. Fixed plans have it slow from the start, since large batches would
    otherwise finish within the sound launches."""

    def sepia(sound: int) -> list[str]:
        slowed = f"{devices[0]} slow_after={sound} launch_delay=0.08"
        words = run(machine, ["sepia", *HOST_CODECS], source, "auto")
        return with_faults(machine, slowed, *devices[1:]) + words

    def fixed_rate(options: list[str]) -> float:
        return written_rates(machine, [*sepia(0), "--no-replan", *options], 0, FIXED_SECONDS)[0]

    plans = [["--device", "cores", "--batch", str(batch)] for batch in (1, 4, 16, 64)]
    plan = max(plans, key=fixed_rate)
    stats = machine.scratch / "stats.json"
    free = [*sepia(SOUND_LAUNCHES), "--stats", str(stats)]
    turns = [
        (fixed_rate(plan), *written_rates(machine, free, SOUND_LAUNCHES)) for _ in range(rounds)
    ]
    best, *ours = zip(*turns, strict=True)
    changes = [line.partition(": ")[2] for line in json.loads(stats.read_text())["replans"]]
    return [
        format_rate(median(best)),
        format_rate(fixed_rate([])),
        *(
            f"{format_rate(median(rates))}, or {median(map(truediv, rates, best)):.0%}"
            for rates in ours
        ),
        "; ".join(change.partition(", at")[0] for change in changes),
    ]


def replanning(machine: Machine, corpus: Corpus, rounds: int, scale: float) -> Iterator[list[str]]:
    """Sepia, on a CPU that poses as a GPU or as itself."""
    source = corpus.repeated("1080p", max(round(1000 * machine.cores * scale), 2 * SOUND_LAUNCHES))
    scenes = {
        "a GPU, beside a CPU": ["name=card type=gpu units=1", "name=cores"],
        "the only device": ["name=cores"],
    }
    for title, devices in scenes.items():
        yield [title, *replan_case(machine, source, devices, rounds)]
