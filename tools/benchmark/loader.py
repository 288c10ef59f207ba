"""The Python package's data loader, beside PyTorch's with Pillow."""

import sys
from collections.abc import Iterator
from operator import truediv
from pathlib import Path
from statistics import median

from .contenders import KEEP_MEMORY, Machine, capture, version_by
from .corpus import Corpus
from .race import format_rate

HEADER = ["Workload", "Loader", "Pictures a second", "Range", "Over `DataLoader`"]
FILES = {"500 x 375": 1280, "1080p": 192}  # for each core
TOOLS = Path(__file__).resolve().parents[1]
VERSIONS = (
    "import PIL, torch; print(torch.__version__.split('+')[0], 'with Pillow', PIL.__version__)"
)


def rate(machine: Machine, name: str, root: Path, *device: str) -> float:
    settings = [
        f"PYTHONPATH={TOOLS}:{TOOLS}/python",
        f"WEIR_LIBRARY={machine.build}/install/lib/libweir.so.0",
        *KEEP_MEMORY * (name == "pillow"),
    ]
    command = [sys.executable, "-m", "benchmark.loader_peers", name, str(root), str(machine.cores)]
    return float(capture(["env", *settings, *command, *device]))


def measure(
    machine: Machine, corpus: Corpus, kinds: list[str], rounds: int, scale: float
) -> Iterator[list[str]]:
    root = machine.scratch / "classes"
    root.mkdir()
    (root / "only").symlink_to(machine.scratch / "in")
    peer = f"`DataLoader` {version_by(VERSIONS)}, malloc tuned"
    devices = [device["type"] for device in machine.devices() if device["type"] in kinds]
    for pictures, files in FILES.items():
        count = max(round(files * machine.cores * scale), 2)
        corpus.repeated(pictures, count)
        rates: dict[str, list[float]] = {}
        for _ in range(rounds):
            rates.setdefault(peer, []).append(rate(machine, "pillow", root))
            for device in devices:
                own = rates.setdefault(f"Weir, {device.upper()}", [])
                own.append(rate(machine, "weir", root, device))
        for name, own in rates.items():
            yield [
                f"{count:,} x {pictures}" if name == peer else "",
                name,
                format_rate(median(own)),
                f"{format_rate(min(own))} to {format_rate(max(own))}",
                "" if name == peer else f"{median(map(truediv, own, rates[peer])):.2f}",
            ]
