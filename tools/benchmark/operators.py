"""Each operator's kernel alone, beside the copy ceiling and beside OpenCV on every core."""

import json
import multiprocessing
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from PIL import Image

from .contenders import Machine, capture
from .corpus import Corpus
from .probes import PHOTO_BYTES, copy_ceiling

HEADER = ["Device", "Stage", "us a photo", "GB/s", "Of the copy", "OpenCV, us", "Weir over it"]
BATCH = 32
BOX = np.ones((3, 3), np.uint8)
CRISP = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)

Call = Callable[[Any, np.ndarray, np.ndarray], object]


def blur(cv2: Any, image: np.ndarray, to: np.ndarray, sigma: float = 2) -> np.ndarray:
    cv2.GaussianBlur(image, (0, 0), sigma, to, borderType=cv2.BORDER_REPLICATE)
    return to


def edges(cv2: Any, image: np.ndarray, _to: np.ndarray) -> object:
    across, down = (cv2.Sobel(image, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    return cv2.convertScaleAbs(cv2.magnitude(across, down))


# The same in OpenCV, from an image and room for one. Its only antialiasing resize is by area.
STAGES: dict[str, Call] = {
    "resize width=400": lambda cv2, a, _: cv2.resize(a, (400, 225), interpolation=cv2.INTER_AREA),
    "blur sigma=2": blur,
    "median": lambda cv2, a, b: cv2.medianBlur(a, 3, b),
    "median radius=2": lambda cv2, a, b: cv2.medianBlur(a, 5, b),
    "sharpen": lambda cv2, a, b: cv2.addWeighted(a, 2, blur(cv2, a, b, 1), -1, 0, b),
    "convolve weights=0,-1,0,-1,5,-1,0,-1,0": lambda cv2, a, b: cv2.filter2D(a, -1, CRISP, b),
    "edges": edges,
    "erode": lambda cv2, a, b: cv2.erode(a, BOX, b),
    "flip": lambda cv2, a, b: cv2.flip(a, 1, b),
    "rotate angle=90": lambda cv2, a, b: cv2.rotate(
        a, cv2.ROTATE_90_CLOCKWISE, b.reshape(1920, 1080, 3)
    ),
    "rotate angle=10 expand=no": lambda cv2, a, b: cv2.warpAffine(
        a, cv2.getRotationMatrix2D((959.5, 539.5), -10, 1), (1920, 1080), b
    ),
}


def time_opencv(stage: str, photos: list[Path], barrier: Any, results: Any) -> None:
    import cv2

    cv2.setNumThreads(1)
    images = [np.array(Image.open(photo)) for photo in photos[:4]]
    room = np.empty_like(images[0])
    STAGES[stage](cv2, images[0], room)
    barrier.wait()
    start, count = time.perf_counter(), 0
    while time.perf_counter() < start + 0.5:
        STAGES[stage](cv2, images[count % len(images)], room)
        count += 1
    results.put(count / (time.perf_counter() - start))


def opencv_seconds(stage: str, photos: list[Path], cores: int) -> float:
    """For one photo in memory, with a process on each core."""
    context = multiprocessing.get_context("fork")
    barrier, results = context.Barrier(cores), context.Queue()
    for _ in range(cores):
        context.Process(target=time_opencv, args=(stage, photos, barrier, results)).start()
    return 1 / float(sum(results.get(timeout=120) for _ in range(cores)))


def weir_seconds(machine: Machine, stage: str, source: Path, device: dict[str, Any]) -> float:
    """By the device's clock. One job leaves the cores to the kernel, and the first launch, which
    faults its memory in, does not count."""
    stages, trace = (
        f"read shrink=off decoder=host ! {stage} ! write format=copy",
        machine.scratch / "trace",
    )
    machine.clear_output()
    command = machine.weir_run(["-e", stages], source, device)
    capture([*command, "--jobs", "1", "--batch", str(BATCH), "--trace", str(trace)])
    events = json.loads(trace.read_text())["traceEvents"]
    launches = [event["dur"] for event in events if event.get("cat") == "kernel"]
    return float(median(launches[1:]) / BATCH / 1e6)


def measure(
    machine: Machine, corpus: Corpus, stages: list[str], rounds: int
) -> Iterator[list[str]]:
    source, photos = corpus.repeated("1080p", (rounds + 1) * BATCH), corpus.originals("1080p")
    peers = {
        stage: median(opencv_seconds(stage, photos, machine.cores) for _ in range(rounds))
        for stage in stages
    }
    for device in machine.devices():
        ceiling = median(copy_ceiling(machine, device, BATCH) for _ in range(rounds))
        for stage in stages:
            ours = weir_seconds(machine, stage, source, device)
            written = 400 * 225 * 3 if stage.startswith("resize") else PHOTO_BYTES
            rate = (PHOTO_BYTES + written) / ours
            yield [
                device["name"] if stage == stages[0] else "",
                f"`{stage.partition(' weights')[0]}`",
                f"{ours * 1e6:.1f}",
                f"{rate / 1e9:.1f}",
                f"{rate / ceiling:.0%}",
                f"{peers[stage] * 1e6:.0f}",
                f"{peers[stage] / ours:.1f}",
            ]
