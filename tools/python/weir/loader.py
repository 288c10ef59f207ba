"""Batches of labelled pictures for training, from a folder for each class."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import NamedTuple

import numpy as np

from .errors import Invalid
from .items import Array, Batch
from .pipeline import DEFAULTS, Pipeline, keys_of
from .run import Options, Path

EXTENSIONS = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff")


class Sample(NamedTuple):
    key: str  # its path below the root
    label: int


def visible(folder: str) -> list[os.DirEntry[str]]:
    entries = (entry for entry in os.scandir(folder) if not entry.name.startswith("."))
    return sorted(entries, key=lambda entry: entry.name)


def is_folder(entry: os.DirEntry[str]) -> bool:
    """Asks the disk only about a link, which may be broken in any way."""
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


def subfolders(entries: list[os.DirEntry[str]], entered: list[str]) -> list[os.DirEntry[str]]:
    """But for links that lead back up to one of the folders `entered`, and so in a circle."""

    def leads_up(link: str) -> bool:
        target = os.path.join(os.path.realpath(link), "")
        return any(f"{os.path.realpath(folder)}/".startswith(target) for folder in entered)

    folders = (entry for entry in entries if is_folder(entry))
    return [entry for entry in folders if not (entry.is_symlink() and leads_up(entry.path))]


def pictures_in(folder: os.DirEntry[str], key: str, above: list[str]) -> Iterator[str]:
    entries, entered = visible(folder.path), [*above, folder.path]
    for entry in entries:
        if entry.name.lower().endswith(EXTENSIONS) and not is_folder(entry):
            yield f"{key}/{entry.name}"
    for entry in subfolders(entries, entered):
        yield from pictures_in(entry, f"{key}/{entry.name}", entered)


def signed(seed: int) -> int:
    """A key's whole numbers have 64 bits with a sign, and PyTorch's seeds 64 without."""
    return (int(seed) + 2**63) % 2**64 - 2**63


def listed(root: str, key: str) -> str:
    """A line of an @list. It gives the key, which would otherwise depend on the other lines."""
    names = {"path_hex": f"{root}/{key}", "key_hex": key}
    return json.dumps({member: os.fsencode(name).hex() for member, name in names.items()}) + "\n"


@dataclass(eq=False)
class Loader:
    """Each loop over it is one pass. What it gives depends only on `seed`, `epoch` and the keys."""

    root: Path
    stages: str  # as for `weir run -e`; they must leave every picture the same size
    _: KW_ONLY
    batch_size: int = 64
    shuffle: bool = False
    seed: int = 0
    epoch: int = 0
    shard: int = 0
    shards: int = 1
    drop_last: bool = False  # gives every shard the same number of batches, all full
    channels: str = "rgb"  # and `sample`: as for convert
    sample: str = "u8"
    options: Options = DEFAULTS
    classes: list[str] = field(init=False, repr=False)
    samples: list[Sample] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not 0 <= self.shard < self.shards or self.batch_size < 1:
            raise Invalid("shard must be from 0 to below shards, and batch_size at least 1")
        self._root = root = os.path.abspath(self.root)
        folders = subfolders(visible(root), [root])
        self.classes = [folder.name for folder in folders]
        self.samples = [
            Sample(key, label)
            for label, folder in enumerate(folders)
            for key in pictures_in(folder, folder.name, [root])
        ]
        if not self.samples:
            raise Invalid(f"{root} has no folder with pictures in it")

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def _count(self) -> int:
        if self.drop_last:
            return len(self.samples) // self.shards // self.batch_size * self.batch_size
        return len(range(self.shard, len(self.samples), self.shards))

    def __len__(self) -> int:
        return -(-self._count() // self.batch_size)

    def _lot(self, sample: Sample) -> bytes:
        drawn = os.fsencode(f"{self.seed} {self.epoch} {sample.key}")
        return hashlib.blake2b(drawn, digest_size=8).digest()

    def order(self) -> list[Sample]:
        """This shard's samples, in this epoch's order."""
        every = sorted(self.samples, key=self._lot) if self.shuffle else self.samples
        return every[self.shard :: self.shards][: self._count()]

    def _pipeline(self) -> Pipeline:
        convert = f"convert channels={self.channels} sample={self.sample}"
        parts = ["read", self.stages.strip(), convert, f"pull stack={self.batch_size}"]
        pipeline = Pipeline.expression(" ! ".join(filter(None, parts)))
        for stage in pipeline.stages():
            if keys_of(stage["op"]) >= {"seed", "epoch"}:
                pipeline.set(f"{stage['name']}.seed", stage["keys"].get("seed", signed(self.seed)))
                pipeline.set(f"{stage['name']}.epoch", self.epoch)
        return pipeline

    def batches(self) -> Iterator[tuple[Batch, Array]]:
        """With their labels. A picture that fails is left out, with a FailureWarning."""
        if not (order := self.order()):
            return
        labels = np.array([sample.label for sample in order], np.int64)
        with tempfile.NamedTemporaryFile("w", prefix="weir-") as names:
            names.writelines(listed(self._root, sample.key) for sample in order)
            names.flush()
            run = self._pipeline().start(f"@{names.name}", options=self.options)
        with run:
            first = None
            for batch in run.batches():
                first = first or (batch.keys[0], batch.array.shape[1:])
                if batch.array.shape[1:] != first[1]:
                    raise Invalid(
                        f"{batch.keys[0]} comes out as {batch.array.shape[1:]}, and {first[0]} as "
                        f"{first[1]}; give them one size with random_crop, or resize with fit=cover"
                    )
                keys = [order[place].key for place in batch.inputs]  # even if they are not UTF-8
                yield replace(batch, keys=keys), labels[batch.inputs]

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        """Pictures as count by height by width by channels, and labels."""
        return ((batch.array, labels) for batch, labels in self.batches())
