"""Programs that weir offload has moved, beside their originals."""

from collections.abc import Iterator

from .contenders import Machine

HEADER: list[str] = []


def measure(
    machine: Machine, kinds: list[str], cases: list[str] | None, rounds: int, scale: float
) -> Iterator[list[str]]:
    yield from ()
