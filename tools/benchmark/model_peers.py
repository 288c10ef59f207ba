"""ResNet-50 as ONNX Runtime and PyTorch run it best.

Usage: python -m benchmark.model_peers runtime MODEL CORES COUNT
       python -m benchmark.model_peers cudnn PRECISION COUNT
       python -m benchmark.model_peers torchvision PRECISION FOLDER
Rehearses, which may take half a minute. Then for each line that it is sent, it does the work
and prints the seconds that took.
"""

import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

BATCH = 256
Trial = Callable[[], float]


def timed(rehearse: Callable[[], object], work: Callable[[], object]) -> Trial:
    def trial() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    rehearse()
    return trial


def runtime(model: str, cores: str, count: str) -> Trial:
    """The faster of sharing each tensor among the cores, and giving each core its own."""
    import numpy as np
    import onnxruntime

    inputs = {"x": np.random.default_rng(0).random((1, 3, 224, 224), np.float32)}

    def attempt(sharers: int, callers: int) -> float:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = sharers
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        with ThreadPoolExecutor(callers) as pool:

            def run(times: int) -> None:
                list(pool.map(lambda _: session.run(None, inputs), range(times)))

            return timed(lambda: run(2 * callers), lambda: run(int(count)))()

    return lambda: min(attempt(int(cores), 1), attempt(1, int(cores)))


def torch_form(precision: str) -> dict[str, Any]:
    """With the channels where cuDNN is fastest for the precision."""
    import torch

    if precision == "fp16":
        return {"dtype": torch.float16, "memory_format": torch.channels_last}
    return {"dtype": torch.float32, "memory_format": torch.contiguous_format}


def torch_network(precision: str) -> Callable[[Any], Any]:
    """With its batch norms folded."""
    import torch
    import torchvision
    from torch.fx.experimental.optimization import fuse

    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    torch.set_grad_enabled(False)
    network = fuse(torchvision.models.resnet50().eval()).to("cuda", **torch_form(precision))
    return lambda batch: network(batch.to(**torch_form(precision)))


def cudnn(precision: str, count: str) -> Trial:
    import torch

    network = torch_network(precision)
    batch = torch.randn(BATCH, 3, 224, 224).to("cuda", **torch_form(precision))

    def run(times: int) -> None:
        for _ in range(times):
            network(batch)
        torch.cuda.synchronize()

    times = max(int(count) // BATCH, 1)
    trial = timed(lambda: run(3), lambda: run(times))
    return lambda: trial() * int(count) / (times * BATCH)


def torchvision(precision: str, folder: str) -> Trial:
    """For photos of one size. Other threads read and decode, on streams of their own."""
    import torch
    from torchvision import io
    from torchvision.transforms.v2 import functional

    network, paths = torch_network(precision), sorted(map(str, Path(folder).iterdir()))
    batches = [paths[start : start + BATCH] for start in range(0, len(paths), BATCH)]

    pool, own = ThreadPoolExecutor(3), threading.local()

    def prepare(batch: list[str]) -> Any:
        if not hasattr(own, "stream"):
            own.stream = torch.cuda.Stream()
        with torch.cuda.stream(own.stream):
            photos = io.decode_jpeg([io.read_file(path) for path in batch], device="cuda")
            small = [
                functional.resize(torch.stack(photos[start : start + 32]), [256])
                for start in range(0, len(photos), 32)
            ]
            tensors = functional.center_crop(torch.cat(small), [224]) / 255
            torch.cuda.current_stream().synchronize()
        return tensors

    def run(some: list[list[str]]) -> None:
        for tensors in pool.map(prepare, some):
            network(tensors).softmax(1).topk(3).indices.tolist()

    return timed(lambda: run(batches[:3] + batches[-1:]), lambda: run(batches))


if __name__ == "__main__":
    peers: dict[str, Callable[..., Trial]] = {
        "runtime": runtime,
        "cudnn": cudnn,
        "torchvision": torchvision,
    }
    trial = peers[sys.argv[1]](*sys.argv[2:])
    for _ in sys.stdin:
        print(trial(), flush=True)
