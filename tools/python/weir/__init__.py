"""Weir's pipelines, from Python. See docs/python.md."""

from .errors import Error, Failed, Failure, FailureWarning, ForkError, Invalid
from .items import Batch, Item
from .loader import Loader
from .pipeline import Pipeline, devices
from .run import Options, Run

__all__ = [
    "Batch",
    "Error",
    "Failed",
    "Failure",
    "FailureWarning",
    "ForkError",
    "Invalid",
    "Item",
    "Loader",
    "Options",
    "Pipeline",
    "Run",
    "devices",
]
