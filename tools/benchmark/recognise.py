"""ResNet-50: Weir's rate after start-up beside its peers', and what fp16 does to its labels."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .contenders import PROBES, Machine, capture, version_by
from .corpus import Corpus
from .race import Entry, Timing, after_startup, format_row
from .resnet import random_weights, save_resnet50

AGREEMENT_HEADER = ["Device", "Crops", "Same top label in fp16 as in fp32", "Distinct labels"]
FILES = {"cpu": 100, "gpu": 800}  # for each core
CROPS = 1000
MODEL = "microsoft/resnet-50"
RUNTIME_PROBE = "import onnxruntime; print(onnxruntime.__version__)"


def command(machine: Machine, device: dict[str, Any], source: Path, **keys: object) -> list[str]:
    settings = [word for key in keys for word in ("--set", f"classify.{key}={keys[key]}")]
    return [*machine.weir_run("recognize", source, device), *settings]


def peer(name: str, *arguments: object) -> Entry:
    words = [sys.executable, "-m", "benchmark.model_peers", *map(str, arguments)]

    def trials() -> Iterator[Timing]:
        with subprocess.Popen(words, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdin and process.stdout
            while True:
                process.stdin.write(b"\n")
                yield Timing(0, float(process.stdout.readline()))

    return Entry(name, trials().__next__)


def peers(machine: Machine, kind: str, precision: str, pictures: str, source: Path) -> list[Entry]:
    """All but torchvision take tensors that are in memory already."""
    count = len(list(source.iterdir()))
    if kind == "cpu" and (version := version_by(RUNTIME_PROBE)):
        model = machine.scratch / "model.onnx"
        return [peer(f"ONNX Runtime {version}", "runtime", model, machine.cores, count)]
    if kind == "gpu" and (version := version_by(PROBES["torchvision"])):
        if pictures == "1080p":
            return [peer(f"torchvision {version}", "torchvision", precision, source)]
        return [peer("PyTorch with cuDNN", "cudnn", precision, count)]
    return []


def measure(
    machine: Machine,
    corpus: Corpus,
    kinds: list[str],
    cases: list[str] | None,
    rounds: int,
    scale: float,
) -> Iterator[list[str]]:
    model = machine.scratch / "model.onnx"
    save_resnet50(model, random_weights)
    sets = [name for name in ("256 x 256", "1080p") if not cases or f"recognise {name}" in cases]
    for device in machine.devices():
        kind = device["type"]
        count = max(round(FILES.get(kind, 0) * machine.cores * scale), 2)
        for pictures in sets if kind in kinds else []:
            source = corpus.repeated(pictures, count)
            for precision in ["fp32", "fp16"] if kind == "gpu" else ["fp32"]:
                keys = {"model": model, "precision": precision}
                one, every = (
                    command(machine, device, what, **keys)
                    for what in (min(source.iterdir()), source)
                )
                capture(one)  # fills the cache
                entries = [after_startup(machine, f"Weir, {kind.upper()}", one, every)]
                entries += peers(machine, kind, precision, pictures, source)
                for entry in entries * rounds:
                    entry.timings.append(entry.run())
                title = f"{precision}, {count:,} x {pictures}"
                yield from (format_row(title, count, entry, entries[0]) for entry in entries)


def save_crops(corpus: Corpus, folder: Path) -> None:
    """Squares of a half to all of a photo's shorter side, no two alike."""
    folder.mkdir()
    random = np.random.default_rng(2)
    for number in range(CROPS):
        photo = corpus.photos[number % len(corpus.photos)]
        side = random.uniform(0.5, 1) * min(photo.size)
        left, top = (random.uniform(0, whole - side) for whole in photo.size)
        crop = photo.resize((256, 256), box=(left, top, left + side, top + side), reducing_gap=2)
        crop.save(folder / f"{number:04}.jpg", quality=95)


def agreement(machine: Machine, corpus: Corpus) -> Iterator[list[str]]:
    """With the real weights, which are pulled if need be; nothing if they cannot be."""
    pull = [machine.weir, "model", "pull", MODEL, "--quiet"]
    is_here = MODEL in capture([machine.weir, "model", "list"])
    if not is_here and subprocess.run(pull, stdout=subprocess.DEVNULL, check=False).returncode:
        return
    crops, device = (
        machine.scratch / "crops",
        max(machine.devices(), key=lambda d: d["type"] == "gpu"),
    )
    save_crops(corpus, crops)
    found = []
    for precision in ("fp32", "fp16"):
        capture(command(machine, device, crops, precision=precision))
        lines = (machine.output / "labels.jsonl").read_text().splitlines()
        found.append(np.array([json.loads(line)["labels"][0]["index"] for line in lines]))
    same = (found[0] == found[1]).mean()
    yield [device["type"].upper(), f"{len(found[0]):,}", f"{same:.1%}", f"{len(set(found[0]))}"]
