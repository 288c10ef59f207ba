"""JPEG on a GPU: Weir's rate after start-up beside nvJPEG's, and where Weir's time goes."""

import json
import math
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from .contenders import Machine, capture, file_ceiling
from .corpus import Corpus
from .race import Entry, Timing, after_startup, format_row, seconds
from .throughput import SAMPLES, Outputs

PROFILE_HEADER = ["Where", "What", "µs a photo"]
FILES_A_CORE = {"1080p": 3000, "mixed": 1800, "12 MP": 150}
DECODE_ONLY = "[read]\n[report]\n"
LAUNCH = 256  # photos, which keep the GPU full in every kernel
PATIENCE = 120  # seconds
NO_SUCH_BACKEND = 3  # the peer's exit status

# The peer's mode, backend, threads and batch. Each is tried once, and the fastest goes on.
SETTINGS = {
    "sepia": ["sepia hardware 8 14", "sepia-fused hardware 8 14", "sepia-fused gpu 8 64"],
    "decode": ["decode gpu 8 64", "decode both-single 16 7", "decode-planar both-single 16 7"],
}


def weir(machine: Machine, gpu: dict[str, Any], workload: str, source: Path) -> Entry:
    pipeline = machine.scratch / "decode.ini"
    pipeline.write_text(DECODE_ONLY)

    def command(what: Path) -> list[str]:
        return machine.weir_run(workload if workload == "sepia" else str(pipeline), what, gpu)

    listed = machine.scratch / "originals"
    listed.write_text("".join(f"{path}\n" for path in sorted(source.iterdir())[:SAMPLES]))
    stats = json.loads(capture([*command(Path(f"@{listed}")), "--stats", "-"]))  # fills the cache
    done = stats["items"]["done"]
    if list(stats["jpeg"].values()) != [done, done * (workload == "sepia")]:
        raise SystemExit(f"{gpu['name']} leaves some of the photos to the host")
    return after_startup(machine, "Weir", command(min(source.iterdir())), command(source))


def build_peer(machine: Machine) -> Path | None:
    compiler = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not compiler:
        return None
    program, source = machine.scratch / "nvjpeg-peer", Path(__file__).with_name("nvjpeg_peer.cu")
    capture([compiler, "-O3", "-arch=native", "-o", str(program), str(source), "-lnvjpeg"])
    return program


def peer(machine: Machine, program: Path, settings: str, source: Path) -> Entry:
    """Its start-up includes a rehearsal on every thread, and its exit is not counted."""

    def run() -> Timing:
        machine.clear_output()
        machine.output.mkdir()
        command = [str(program), *settings.split(), str(source), str(machine.output)]
        start = time.time()
        done = subprocess.run(command, stdout=subprocess.PIPE, timeout=PATIENCE, check=False)
        if done.returncode == NO_SUCH_BACKEND:
            return Timing(0, math.inf)
        done.check_returncode()
        warm, end = map(float, done.stdout.split())
        return Timing(warm - start, end - warm)

    return Entry(f"nvJPEG, `{settings}`", run)


def race(machine: Machine, entries: list[Entry], count: int, writes: bool, rounds: int) -> None:
    """Of the peers, only the fastest in the first round takes part in the others."""
    peers = [entry for entry in entries if entry.name.startswith("nvJPEG")]
    reference = None
    for entry in entries:
        entry.timings.append(entry.run())
        if writes and entry.timings[0].rest < math.inf and (not reference or entry in peers):
            outputs = Outputs.read(machine.output, count, every_byte=False)
            reference = reference or outputs
            if entry in peers:
                entry.agreement = reference.distance(outputs, entry.name, tolerance=2.0)
    beaten = sorted(peers, key=lambda entry: entry.timings[0].rest)[1:]
    for _ in range(rounds - 1):
        for entry in entries:
            if entry not in beaten:
                entry.timings.append(entry.run())


def gpus(machine: Machine) -> list[dict[str, Any]]:
    return [device for device in machine.devices() if device["type"] == "gpu"]


def measure(
    machine: Machine, corpus: Corpus, cases: list[str], rounds: int, scale: float
) -> Iterator[list[str]]:
    """`cases` are such as "decode 1080p"; none means all."""
    for gpu in gpus(machine):
        program = build_peer(machine)
        for pictures, files in FILES_A_CORE.items():
            workloads = [name for name in SETTINGS if not cases or f"{name} {pictures}" in cases]
            count = max(round(files * machine.cores * scale), 2)
            source = corpus.repeated(pictures, count if workloads else 0)
            for workload in workloads:
                entries = [weir(machine, gpu, workload, source)]
                if workload == "sepia":
                    entries.append(copying(machine, source))
                if program:
                    entries += [peer(machine, program, one, source) for one in SETTINGS[workload]]
                race(machine, entries, count, workload == "sepia", rounds)
                title = f"{workload}, {count:,} x {pictures}"
                ran = [entry for entry in entries if entry.timings[0].rest < math.inf]
                yield from (format_row(title, count, entry, entries[0]) for entry in ran)


def copying(machine: Machine, source: Path) -> Entry:
    ceiling = file_ceiling(machine)
    return Entry(ceiling.name, lambda: Timing(0, seconds(machine, lambda: ceiling.run(source))))


def traced(machine: Machine, command: list[str], on_device: bool) -> Counter[str]:
    """Microseconds by name, on the device's tracks or the threads'."""
    machine.clear_output()
    trace = machine.scratch / "trace"
    capture([*command, "--trace", str(trace)])
    totals: Counter[str] = Counter()
    for event in json.loads(trace.read_text())["traceEvents"]:
        if event["ph"] == "X" and bool(event["pid"]) == on_device:
            totals[event["name"]] += event["dur"]
    return totals


def profile(machine: Machine, corpus: Corpus, rounds: int, scale: float) -> Iterator[list[str]]:
    """Sepia: the GPU with one batch to itself, and the threads in a long run."""
    for gpu in gpus(machine):
        long = max(round(FILES_A_CORE["1080p"] * machine.cores * scale), 1)
        for where, count, options in [
            ("GPU", LAUNCH, ["--batch", str(LAUNCH)]),
            ("Host", long, []),
        ]:
            command = [*machine.weir_run("sepia", corpus.repeated("1080p", count), gpu), *options]
            runs = [traced(machine, command, where == "GPU") for _ in range(rounds)]
            for name in runs[0]:
                share = median(run[name] for run in runs) / count
                if share >= 0.5:
                    yield [where, f"`{name}`", f"{share:.1f}"]
