"""What is not files a second: the kernel alone, start-up, and memory."""

import json
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from .contenders import Machine, capture
from .corpus import Corpus

KERNEL_HEADER = ["Device", "Photos a launch", "Sepia kernel, GB/s", "Copy ceiling, GB/s", "Share"]
STARTUP_HEADER = ["Device", "One small image, ms", "`clinfo -l`, ms", "Ratio"]
MEMORY_HEADER = ["Run on the CPU", "Peak resident memory, MB"]
PHOTO_BYTES = 1920 * 1080 * 3


def copy_ceiling(machine: Machine, device: dict[str, Any], photos: int) -> float:
    """Bytes a second, read plus written."""
    program = str(machine.build / "bin/copy-ceiling")
    return float(capture([program, device["name"], str(photos * PHOTO_BYTES)]))


def kernel(machine: Machine, corpus: Corpus, rounds: int) -> Iterator[list[str]]:
    """Bytes read plus written, by the device's clock. One job leaves the cores to the kernel."""
    source = corpus.repeated("1080p", 96)
    for device in machine.devices():
        for batch in (32, 1):
            command = machine.weir_run("sepia", source, device)
            command += ["--jobs", "1", "--batch", str(batch), "--stats", "-"]
            command += ["--set", "read.decoder=host", "--set", "write.encoder=host"]
            ours, ceilings = [], []
            for _ in range(rounds + 1):
                machine.clear_output()
                stats = json.loads(capture(command))
                ours.append(2 * PHOTO_BYTES * stats["items"]["done"] / stats["kernel_seconds"])
                ceilings.append(copy_ceiling(machine, device, batch))
            rate, ceiling = median(ours[1:]) / 1e9, median(ceilings[1:]) / 1e9
            yield [
                device["name"],
                str(batch),
                f"{rate:.1f}",
                f"{ceiling:.1f}",
                f"{rate / ceiling:.0%}",
            ]


def milliseconds(command: list[str]) -> float:
    start = time.perf_counter()
    capture(command)
    return 1000 * (time.perf_counter() - start)


def startup(machine: Machine, corpus: Corpus) -> Iterator[list[str]]:
    for device in machine.devices() if shutil.which("clinfo") else []:
        command = machine.weir_run("sepia", corpus.originals("tiny")[0], device)
        pairs = [(milliseconds(command), milliseconds(["clinfo", "-l"])) for _ in range(12)]
        ours, theirs = (median(times) for times in zip(*pairs[1:], strict=True))
        yield [device["name"], f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}"]


def peak_megabytes(command: list[str]) -> float:
    """From /proc, since the rusage of a child starts at the size of the process that forked it."""
    peak = 0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.002)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return peak * 1024 / 1e6


def memory(machine: Machine, corpus: Corpus, scale: float) -> Iterator[list[str]]:
    runs = [("1080p", 240, "photos"), ("1080p", 2400, "photos")]
    runs += [("tiny", 1000, "names in one folder"), ("tiny", 1_000_000, "names in one folder")]
    for device in [device for device in machine.devices() if device["type"] == "cpu"]:
        for pictures, full_count, what in runs:
            count = max(round(full_count * scale), 1)
            command = machine.weir_run("sepia", corpus.repeated(pictures, count), device)
            machine.clear_output()
            yield [f"sepia, {count:,} {what}", f"{peak_megabytes(command):.0f}"]
        yield ["the same, replacing its outputs", f"{peak_megabytes(command):.0f}"]
        enlarge = ["-e", "resize scale=2 ! convert sample=float ! blur"]
        command = machine.weir_run(enlarge, corpus.repeated("1080p", 24), device)
        capture(command)  # fills the kernel cache
        for budget in ("4G", "250M"):
            machine.clear_output()
            peak = peak_megabytes([*command, "--jobs", "8", "--memory", budget])
            yield [
                f"24 photos doubled and blurred in float, 8 jobs, `--memory {budget}`",
                f"{peak:.0f}",
            ]
        for workload in ("sepia", "chain"):
            command = machine.weir_run(workload, corpus.repeated("1080p", 48), device)
            cold = ["env", f"XDG_CACHE_HOME={machine.scratch / 'cold'}", *command]
            machine.clear_output()
            yield [f"{workload}, 48 photos, with an empty cache", f"{peak_megabytes(cold):.0f}"]
