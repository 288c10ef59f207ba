"""The loader, for PyTorch."""

from collections.abc import Iterator
from typing import Any

import torch

from . import loader


class Loader(loader.Loader):
    """Takes the place of a DataLoader, its dataset and its sampler. It needs no worker process."""

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        """Tensors of count by channels by height by width, with channels last in memory."""
        for images, labels in super().__iter__():
            yield torch.from_numpy(images).permute(0, 3, 1, 2), torch.from_numpy(labels)
