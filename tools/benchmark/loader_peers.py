"""One epoch of a data loader, after another that warms it. Prints pictures a second.

Usage: python -m benchmark.loader_peers weir|pillow ROOT CORES [DEVICE]"""

import sys
import time
from collections.abc import Iterable
from typing import Any

import torch

SIDE, BATCH = 224, 64


def with_pillow(root: str, cores: int) -> Iterable[Any]:
    """Stays in 8 bits, as Weir does, which spares it the usual conversion to float."""
    from torchvision import datasets, transforms

    steps = [transforms.RandomResizedCrop(SIDE), transforms.RandomHorizontalFlip()]
    pictures = datasets.ImageFolder(root, transforms.Compose([*steps, transforms.PILToTensor()]))
    loader: Iterable[Any] = torch.utils.data.DataLoader(
        pictures, BATCH, shuffle=True, num_workers=cores, persistent_workers=True
    )
    return loader


def with_weir(root: str, device: str) -> Iterable[Any]:
    import weir.torch

    stages = f"random_crop width={SIDE} area=0.08,1 ! flip chance=0.5"
    options = weir.Options(device=device)
    return weir.torch.Loader(root, stages, batch_size=BATCH, shuffle=True, options=options)


def main(name: str, root: str, cores: str, device: str = "") -> None:
    torch.set_num_threads(1)
    loader = with_weir(root, device) if name == "weir" else with_pillow(root, int(cores))
    for _ in range(2):
        start, count = time.perf_counter(), 0
        for images, labels in loader:
            assert images.shape == (len(labels), 3, SIDE, SIDE) and images.dtype == torch.uint8
            count += len(labels)
    print(count / (time.perf_counter() - start))


if __name__ == "__main__":
    main(*sys.argv[1:])
