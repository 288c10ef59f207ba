"""Who takes part: Weir on each device, the codec ceiling, and the peers that are installed."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from .corpus import remove_folder
from .peers import QUALITY, SEPIA, THUMBNAIL

# Spares a peer the page faults of new buffers, as Weir and the ceiling spare themselves.
KEEP_MEMORY = [f"MALLOC_MMAP_THRESHOLD_={1 << 30}", f"MALLOC_TRIM_THRESHOLD_={1 << 30}"]


@dataclass(frozen=True)
class Machine:
    build: Path
    scratch: Path
    cores: int

    @property
    def weir(self) -> str:
        return str(self.build / "install/bin/weir")

    @property
    def output(self) -> Path:
        """The folder that every run writes to."""
        return self.scratch / "out"

    def devices(self) -> list[dict[str, Any]]:
        """The first CPU and the first GPU."""
        found = json.loads(capture([self.weir, "devices", "--json"]))
        return list({device["type"]: device for device in reversed(found)}.values())[::-1]

    def weir_run(
        self, pipeline: str | list[str], source: Path, device: dict[str, Any]
    ) -> list[str]:
        words = [pipeline] if isinstance(pipeline, str) else pipeline
        options = ["--quiet", "--untuned", "--device", str(device["index"])]
        return [self.weir, "run", *words, str(source), "-o", str(self.output), *options]

    def clear_output(self) -> None:
        remove_folder(self.output)


@dataclass(frozen=True)
class Contender:
    name: str
    kind: Literal["weir", "ceiling", "peer"]
    # Converts a folder into the machine's output, and gives its start-up in seconds if it knows it.
    run: Callable[[Path], float | None]


def capture(command: list[str], folder: Path | None = None) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=folder).stdout


def pipeline_words(workload: str) -> list[str]:
    return ["-e", "write format=png"] if workload == "png" else [workload]


def weir(machine: Machine, workload: str, device: dict[str, Any]) -> Contender:
    def run(source: Path) -> float:
        command = machine.weir_run(pipeline_words(workload), source, device)
        stats = capture([*command, "--stats", "-"])
        return float(json.loads(stats)["startup_seconds"])

    return Contender(f"Weir, {device['type'].upper()}", "weir", run)


def ceiling(machine: Machine, name: str, quality: int) -> Contender:
    def run(source: Path) -> None:
        program = str(machine.build / "bin/codec-ceiling")
        capture([program, str(machine.cores), str(quality), str(source), str(machine.output)])

    return Contender(name, "ceiling", run)


def file_ceiling(machine: Machine) -> Contender:
    return ceiling(machine, "Copying the files", 0)


def version_by(probe: str) -> str | None:
    found = subprocess.run(
        [sys.executable, "-c", probe], capture_output=True, text=True, check=False
    )
    return None if found.returncode else found.stdout.strip()


def python_peer(machine: Machine, workload: str, name: str, tuned: bool) -> Contender | None:
    version = version_by(PROBES[name])
    if not version:
        return None

    def run(source: Path) -> float:
        arguments = [name.lower(), workload, str(machine.cores), str(source), str(machine.output)]
        command = [
            "env",
            *(KEEP_MEMORY if tuned else []),
            sys.executable,
            "-m",
            "benchmark.peers",
            *arguments,
        ]
        start = time.time()
        return float(capture(command)) - start

    tuning = ", malloc tuned" if tuned else ""
    return Contender(f"{name} {version}{tuning}", "peer", run)


def command_peer(machine: Machine, name: str, command: list[str]) -> Contender:
    """A process for each core, with its share of the files."""

    def run(source: Path) -> None:
        machine.output.mkdir()
        names = sorted(os.listdir(source))
        shares = [names[core :: machine.cores] for core in range(machine.cores)]
        processes = [subprocess.Popen([*command, *share], cwd=source) for share in shares if share]
        if max(abs(process.wait()) for process in processes):
            raise SystemExit(f"{name} failed")

    return Contender(name, "peer", run)


def graphicsmagick(machine: Machine) -> Contender | None:
    if not shutil.which("gm"):
        return None
    matrix = " ".join(str(weight) for row in SEPIA for weight in row)
    command = ["gm", "mogrify", "-limit", "threads", "1", "-output-directory", str(machine.output)]
    command += ["-recolor", matrix, "-quality", str(QUALITY), "-sampling-factor", "2x2"]
    return command_peer(machine, f"GraphicsMagick {capture(['gm', 'version']).split()[1]}", command)


def vipsthumbnail(machine: Machine) -> Contender | None:
    if not shutil.which("vipsthumbnail"):
        return None
    version = capture(["vips", "--version"]).split("-")[1].strip()
    command = ["env", *KEEP_MEMORY, "VIPS_CONCURRENCY=1", "vipsthumbnail", "-s", f"{THUMBNAIL}x>"]
    command += ["-o", f"{machine.output}/%s.jpg[Q={QUALITY},subsample_mode=on,strip]"]
    return command_peer(machine, f"vipsthumbnail {version}, malloc tuned", command)


# Python that prints a peer's version, or fails if the peer cannot run.
PROBES = {
    "OpenCV": "import cv2; print(cv2.__version__)",
    "Pillow": "import PIL; print(PIL.__version__)",
    "libvips": "import pyvips; print(*map(pyvips.version, range(3)), sep='.')",
    "torchvision": "import torch, torchvision; assert torch.cuda.is_available(); "
    "print(torchvision.__version__.split('+')[0], 'with nvJPEG')",
}


OTHER_PEERS = {
    "sepia": ["Pillow", "libvips", "torchvision"],
    "thumbnail": ["Pillow", "libvips"],
    "develop": ["libvips"],
}


def contenders(machine: Machine, workload: str, every_peer: bool) -> list[Contender]:
    """Weir comes first. OpenCV, the fastest peer on a CPU, always runs, as it comes and tuned."""
    names = ["OpenCV", *(OTHER_PEERS[workload] if every_peer else [])]
    found: list[Contender | None] = [
        weir(machine, workload, device) for device in machine.devices()
    ]
    found.append(ceiling(machine, "Host codec ceiling", QUALITY) if workload == "sepia" else None)
    found.append(python_peer(machine, workload, "OpenCV", tuned=False))
    found += [python_peer(machine, workload, name, tuned=True) for name in names]
    if every_peer and workload == "sepia":
        found.append(graphicsmagick(machine))
    if every_peer and workload == "thumbnail":
        rough = python_peer(machine, "rough thumbnail", "OpenCV", tuned=True)
        found.append(rough and replace(rough, name=f"{rough.name}, smallest decode"))
        found.append(vipsthumbnail(machine))
    return [contender for contender in found if contender]
