"""One pipeline on several ranks."""

from collections.abc import Iterator

from .contenders import Machine
from .corpus import Corpus

FILTERS_HEADER: list[str] = []
RANKS_HEADER: list[str] = []


def filters(
    machine: Machine, corpus: Corpus, kinds: list[str], rounds: int, scale: float
) -> Iterator[list[str]]:
    yield from ()


def ranks(machine: Machine, corpus: Corpus, rounds: int, scale: float) -> Iterator[list[str]]:
    yield from ()
