"""One card through the cuda plugin and through OpenCL, with a check that the outputs agree."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .contenders import Machine, capture
from .corpus import Corpus
from .race import Entry, after_startup, format_row
from .resnet import random_weights, save_resnet50
from .throughput import Outputs

# The words of the command, the pictures, and how many of them for each core.
WORKLOADS = {
    "sepia": (["sepia"], "1080p", 1000),
    "thumbnail": (["thumbnail"], "1080p", 1000),
    "develop": (["develop"], "1080p", 1000),
    "chain": (["chain"], "1080p", 400),
    "recognise, fp32": (["recognize", "--set", "classify.precision=fp32"], "256 x 256", 400),
    "recognise, fp16": (["recognize", "--set", "classify.precision=fp16"], "256 x 256", 1000),
}


def both_ways(machine: Machine) -> list[dict[str, Any]]:
    """The first card that both plugins offer, through cuda and then through OpenCL."""
    devices = json.loads(capture([machine.weir, "devices", "--json"]))
    for ours in devices:
        for other in devices:
            plugins = ours["plugin"], other["plugin"]
            if plugins == ("cuda", "opencl") and ours["name"] == other["name"]:
                return [ours, other]
    return []


def result(machine: Machine, count: int) -> object:
    """A model's scores may differ in their last bits, so only its best labels count."""
    labels = machine.output / "labels.jsonl"
    if labels.exists():
        return [json.loads(line)["labels"][0]["index"] for line in labels.read_text().splitlines()]
    return Outputs.read(machine.output, count, every_byte=False).digest


def enter(machine: Machine, words: list[str], source: Path, device: dict[str, Any]) -> Entry:
    one = machine.weir_run(words, min(source.iterdir()), device)
    capture(one)  # fills the cache
    name = f"Weir, {device['plugin']}"
    return after_startup(machine, name, one, machine.weir_run(words, source, device))


def measure(machine: Machine, corpus: Corpus, rounds: int, scale: float) -> Iterator[list[str]]:
    if not (devices := both_ways(machine)):
        return
    model = machine.scratch / "model.onnx"
    save_resnet50(model, random_weights)
    for workload, (words, pictures, files_a_core) in WORKLOADS.items():
        is_model = words[0] == "recognize"
        words = [*words, "--set", f"classify.model={model}"] if is_model else words
        count = max(round(files_a_core * machine.cores * scale), 2)
        source = corpus.repeated(pictures, count)
        entries = [enter(machine, words, source, device) for device in devices]
        results = []
        for entry in entries * rounds:
            entry.timings.append(entry.run())
            results.append(result(machine, count))
        if any(other != results[0] for other in results):
            raise SystemExit(f"{workload} gives other results through cuda than through OpenCL")
        entries[1].agreement = "same labels" if is_model else "same bytes"
        title = f"{workload}, {count:,} x {pictures}"
        yield from (format_row(title, count, entry, entries[0]) for entry in entries)
