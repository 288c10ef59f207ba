"""What can go wrong."""

from collections.abc import Sequence
from typing import NamedTuple


class Failure(NamedTuple):
    path: str
    stage: str
    cause: str


class Error(RuntimeError):
    """A run cannot start or go on."""


class Invalid(Error, ValueError):
    """Wrong usage, or a mistake in a pipeline."""


class Failed(Error):
    """Some inputs failed. The others were done, or go on."""

    def __init__(self, message: str, failures: Sequence[Failure] = ()) -> None:
        super().__init__(message)
        self.failures = list(failures)


class ForkError(Error):
    """A process uses Weir after its parent did."""


class FailureWarning(UserWarning):
    """An input failed, and a loop goes on without it."""
