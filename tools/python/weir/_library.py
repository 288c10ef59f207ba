"""The library and its one engine, which start when first needed and last as long as the process.

ctypes lets go of the interpreter's lock during every call."""

import ctypes
import json
import logging
import os
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import _abi
from .errors import Error, Failed, ForkError, Invalid

SONAME = "libweir.so.0"
ERRORS = {_abi.FAILED: Failed, _abi.INVALID: Invalid, _abi.FATAL: Error}


def locate() -> str:
    """That of the `weir` command, if there is one, so that both run the same plugins."""
    if named := os.environ.get("WEIR_LIBRARY"):
        return named
    command = shutil.which("weir")
    beside = Path(command).resolve().parents[1].glob(f"lib*/{SONAME}") if command else []
    return str(next(iter(beside), SONAME))


def text(value: "str | os.PathLike[str]") -> bytes:
    encoded = os.fsencode(value)
    if 0 in encoded:
        raise Invalid(f"{value!r} has a zero byte")
    return encoded


def checked(function: Callable[..., int], *arguments: object) -> int:
    """For a function whose last parameter is an error. Gives any status that is none."""
    error = _abi.Error()
    status = function(*arguments, error)
    if status in ERRORS:
        raise ERRORS[status](os.fsdecode(error.message))
    return status


def made(function: Callable[..., int], *arguments: object) -> ctypes.c_void_p:
    """The same, for one that gives an object through the parameter before that."""
    result = ctypes.c_void_p()
    checked(function, *arguments, ctypes.byref(result))
    return result


def log(_user: object, level: int, message: bytes) -> None:
    logging.getLogger("weir").log(logging.DEBUG if level else logging.WARNING, os.fsdecode(message))


class Library:
    """Has the functions of `_abi.FUNCTIONS`."""

    def __init__(self) -> None:
        try:
            self._functions = ctypes.CDLL(locate())
        except OSError as cause:
            advice = "install Weir, put its command on PATH, or name the library in WEIR_LIBRARY"
            raise Error(f"{cause}; {advice}") from None
        self._options = _abi.sized(_abi.EngineOptions, log=_abi.Log(log))
        self._free = ctypes.CDLL(None).free
        self.engine = made(self.engine_new, self._options)
        self.process = os.getpid()

    def __getattr__(self, name: str) -> Any:
        function = self._functions[f"weir_{name}"]
        function.restype, function.argtypes = _abi.FUNCTIONS[name]
        setattr(self, name, function)
        return function

    @property
    def is_inherited(self) -> bool:
        return self.process != os.getpid()

    def read(self, value: object) -> Any:
        """A weir_value, as Python has it."""
        line = self.to_json(value)
        if not line:
            raise MemoryError
        try:
            return json.loads(ctypes.string_at(line))
        finally:
            self._free(ctypes.c_void_p(line))

    def take(self, value: object) -> Any:
        """The same, and frees it."""
        try:
            return self.read(value)
        finally:
            self.value_free(value)


_library: Library | None = None
_starting = threading.Lock()


def library() -> Library:
    global _library
    if not _library:
        with _starting:
            _library = _library or Library()
    if _library.is_inherited:
        raise ForkError(
            "Weir cannot be used in a process that was forked after its parent had used it, since "
            'its threads and devices stay behind; use the start method "spawn", or num_workers=0'
        )
    return _library
