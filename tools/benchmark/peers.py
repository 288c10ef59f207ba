"""The workloads as each peer does them best: in process, with a process for each core.

Usage: python -m benchmark.peers PEER WORKLOAD PROCESSES IN OUT
Prints the wall-clock time at which start-up ended.
"""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SEPIA = [[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]]
QUALITY = 90
THUMBNAIL = 400  # pixels wide

Convert = Callable[[str, str], None]


def thumbnail_size(width: int, height: int) -> tuple[int, int]:
    return (
        (THUMBNAIL, int(height * THUMBNAIL / width + 0.5)) if width > THUMBNAIL else (width, height)
    )


def opencv_thumbnail(margin: int) -> Convert:
    """Decodes at the smallest scale that leaves `margin` times the width. Weir's margin is 2."""
    import cv2
    from PIL import Image

    modes = {
        8: cv2.IMREAD_REDUCED_COLOR_8,
        4: cv2.IMREAD_REDUCED_COLOR_4,
        2: cv2.IMREAD_REDUCED_COLOR_2,
    }

    def convert(source: str, target: str) -> None:
        with Image.open(source) as header:
            width, height = header.size
        usable = (mode for by, mode in modes.items() if width // by >= margin * THUMBNAIL)
        image = cv2.imread(source, next(usable, cv2.IMREAD_COLOR))
        image = cv2.resize(image, thumbnail_size(width, height), interpolation=cv2.INTER_AREA)
        cv2.imwrite(target, image, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])

    return convert


def opencv(workload: str) -> Convert:
    import cv2
    import numpy as np

    cv2.setNumThreads(1)
    if workload.endswith("thumbnail"):
        return opencv_thumbnail(2 if workload == "thumbnail" else 1)
    full = np.array(SEPIA, np.float32)[::-1, ::-1].copy()  # its order is blue, green, red
    faint = (0.98 * np.eye(3) + 0.02 * full).astype(np.float32)

    def convert(source: str, target: str) -> None:
        image = cv2.imread(source)
        if workload == "png":
            cv2.imwrite(target.replace(".jpg", ".png"), image)
            return
        other = np.empty_like(image)
        if workload == "develop":
            cv2.medianBlur(image, 3, other)
            cv2.GaussianBlur(other, (0, 0), 2, image, borderType=cv2.BORDER_REPLICATE)
            cv2.GaussianBlur(image, (0, 0), 1, other, borderType=cv2.BORDER_REPLICATE)
            cv2.addWeighted(image, 2, other, -1, 0, image)
        if workload == "chain":
            for _ in range(100):
                cv2.transform(image, faint, other)
                cv2.bitwise_not(other, image)
        else:
            image = cv2.transform(image, full, other)
        cv2.imwrite(target, image, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])

    return convert


def pillow(workload: str) -> Convert:
    from PIL import Image

    matrix = tuple(weight for row in SEPIA for weight in (*row, 0))

    def convert(source: str, target: str) -> None:
        image = Image.open(source)
        if workload == "thumbnail":
            image.thumbnail((THUMBNAIL, image.height), Image.Resampling.LANCZOS)
            image.save(target, quality=QUALITY)
        else:
            image.convert("RGB", matrix).save(target, quality=QUALITY)

    return convert


def libvips(workload: str) -> Convert:
    """Its blurs are the default ones, which are cut off sooner than Weir's and OpenCV's."""
    os.environ["VIPS_CONCURRENCY"] = "1"
    import pyvips

    pyvips.cache_set_max(0)
    # Twice the pixel less its own mask for a sigma of 1, so that sharpening is one integer pass.
    weights = [[-7, -12, -7], [-12, 172, -12], [-7, -12, -7]]
    unsharp = pyvips.Image.new_from_array(weights, scale=96)

    def convert(source: str, target: str) -> None:
        if workload == "thumbnail":
            image = pyvips.Image.thumbnail(source, THUMBNAIL, height=10**6, size="down")
        else:
            image = pyvips.Image.jpegload(source, access="sequential")
            if workload == "develop":
                image = image.median(3).gaussblur(2).conv(unsharp, precision="integer")
            image = image.recomb(SEPIA).cast("uchar")
        image.jpegsave(target, Q=QUALITY, subsample_mode="on")

    return convert


def torchvision(jobs: list[tuple[str, str]]) -> None:
    """nvJPEG both ways, in batches, with files read and written on other threads. Writes 4:4:4."""
    import torch
    from torchvision import io

    matrix = torch.tensor(SEPIA, device="cuda")
    print(time.time())
    batches = [jobs[start : start + 64] for start in range(0, len(jobs), 64)]
    with ThreadPoolExecutor(4) as pool:
        loaded = pool.map(lambda batch: [io.read_file(source) for source, _ in batch], batches)
        for batch, files in zip(batches, loaded, strict=True):
            toned = [
                (matrix @ image.flatten(1).float()).round_().clamp_(max=255).byte().view_as(image)
                for image in io.decode_jpeg(files, device="cuda")
            ]
            torch.cuda.synchronize()  # its encoder has a stream of its own
            for (_, target), data in zip(batch, io.encode_jpeg(toned, QUALITY), strict=True):
                pool.submit(io.write_file, target, data.cpu())


def share_out(convert: Convert, jobs: list[tuple[str, str]], processes: int) -> None:
    context = multiprocessing.get_context("fork")
    taken = context.Value("l", 0)

    def work() -> None:
        while True:
            with taken.get_lock():
                index = taken.value
                taken.value += 1
            if index >= len(jobs):
                return
            convert(*jobs[index])

    workers = [context.Process(target=work) for _ in range(processes)]
    print(time.time(), flush=True)
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    sys.exit(any(worker.exitcode for worker in workers))


def main() -> None:
    peer, workload, processes, source, target = sys.argv[1:]
    Path(target).mkdir(exist_ok=True)
    jobs = [(f"{source}/{name}", f"{target}/{name}") for name in sorted(os.listdir(source))]
    if peer == "torchvision":
        torchvision(jobs)
    else:
        make = {"opencv": opencv, "pillow": pillow, "libvips": libvips}[peer]
        share_out(make(workload), jobs, int(processes))


if __name__ == "__main__":
    main()
