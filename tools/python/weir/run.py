"""A pipeline at work."""

import ctypes
import math
import os
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from . import _abi
from ._library import checked, library, made, text
from .errors import Error, Failed, Failure, FailureWarning, Invalid
from .items import Batch, Held, Item, Payload, fill

Path = str | os.PathLike[str]

PATIENCE = 0.1  # seconds in one call, during which Python cannot act on a signal
GRACE = 1  # seconds for a run that has given up to come to its end


@dataclass(frozen=True, kw_only=True)
class Options:
    """As the flags of `weir run`. Zero or None leaves the choice to Weir."""

    device: str | None = None
    jobs: int = 0
    memory: int = 0
    existing: Literal["replace", "skip", "fail", "number"] | None = None
    resume: bool = False
    watch: bool = False


class Handle:
    """A weir_run, with all that it points to. It is freed only between calls.

    A signal's handler may raise, or close the run, at almost any point of a call. So there is no
    lock to be left held, and a call is struck off by a single step of the interpreter."""

    def __init__(self, pipeline: object, options: Any) -> None:
        self.weir, self.options, self.closed = library(), options, False
        self.calls: dict[object, int] = {}  # those under way, and their threads
        self.run = made(self.weir.run_start, pipeline, options)

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """For a function whose first parameter is the run."""
        library()  # refuses a child
        ticket = object()
        try:
            self.calls[ticket] = threading.get_ident()
            if self.closed:
                raise Invalid("the run is closed")
            return function(self.run, *arguments)
        finally:
            self.calls.pop(ticket, None)

    def close(self) -> None:
        if self.weir.is_inherited:
            return
        self.closed = True
        within_call = threading.get_ident() in self.calls.copy().values()
        within_callback = type(threading.current_thread()).__name__ == "_DummyThread"
        if within_call or within_callback:
            # A signal or the collector has struck, and a thread cannot wait for itself.
            threading.Thread(target=self._free, daemon=False).start()
        else:
            self._free()

    def _free(self) -> None:
        while self.calls:
            time.sleep(0.001)
        self.weir.run_free(self.run)


def note_failures(failures: list[Failure]) -> Any:
    def note(_user: object, pointer: Any) -> None:
        marker = pointer.contents
        words = (marker.path, marker.stage, marker.cause)
        failures.append(Failure(*(os.fsdecode(word or b"") for word in words)))

    return _abi.OnFailure(note)


def run_options(inputs: Sequence[Path], output: Path | None, options: Options) -> Any:
    if options.existing not in _abi.EXISTING:
        raise Invalid(f"existing is replace, skip, fail or number, and not {options.existing!r}")
    if not (0 <= options.jobs < 1 << 32 and 0 <= options.memory < 1 << 64):
        raise Invalid("jobs or memory is out of range")
    plan = _abi.sized(_abi.PlanOptions, device=text(options.device) if options.device else None)
    return _abi.sized(
        _abi.RunOptions,
        plan=ctypes.pointer(plan),
        inputs=(ctypes.c_char_p * len(inputs))(*map(text, inputs)),
        input_count=len(inputs),
        output=None if output is None else text(output),
        existing=_abi.EXISTING.index(options.existing),
        jobs=options.jobs,
        memory=options.memory,
        resume=options.resume,
        watch=options.watch,
    )


class Run:
    """From `Pipeline.start`. Any thread may use it. Results stay valid after it is closed.

    Wherever a `stage` may be named, None means the only `push` or `pull` stage."""

    def __init__(
        self, pipeline: object, options: Any, stacks: Callable[[str | None], bool]
    ) -> None:
        self.failures: list[Failure] = []
        options.on_failure = note_failures(self.failures)
        self._handle, self._stacks = Handle(pipeline, options), stacks
        self._close = weakref.finalize(self, self._handle.close)

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Gives up what is not yet in flight. To have all of it done, `wait` first."""
        self._close()

    def _await(self, function: Any, *arguments: object, timeout: float | None) -> int:
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        while True:
            left = max(deadline - time.monotonic(), 0)
            status = checked(partial(self._handle.call, function), *arguments, min(left, PATIENCE))
            if status != _abi.TIMEOUT:
                return status
            if left <= PATIENCE:
                raise TimeoutError

    def push(
        self,
        payload: Payload,
        key: str = "",
        fields: dict[str, Any] | None = None,
        *,
        tensor: bool = False,
        stage: str | None = None,
        timeout: float | None = None,
    ) -> None:
        """An image, a tensor or the bytes of a file. Waits while results have to be pulled."""
        weir = library()
        held = Held(weir, self._handle.call(weir.run_new_item, text(key)))
        fill(held, payload, tensor, fields or {})
        name = text(stage) if stage else None
        if self._await(weir.run_push, name, held.item, timeout=timeout) == _abi.END:
            with suppress(Failed, TimeoutError):
                self.wait(GRACE)  # raises the cause, if the run could not go on
            raise Error("the run takes no more input")

    def end_input(self) -> None:
        self._handle.call(library().run_end_input)

    def stop(self) -> None:
        """Takes no more input, which is how a watch ends. Does not wait."""
        self._handle.call(library().run_stop)

    def _pull(self, stage: str | None, timeout: float | None) -> Held | None:
        weir, item = library(), ctypes.c_void_p()
        name = text(stage) if stage else None
        while (
            status := self._await(weir.run_pull, name, ctypes.byref(item), timeout=timeout)
        ) == _abi.DROPPED:
            pass
        return Held(weir, item.value) if status == _abi.OK else None

    def pull(self, stage: str | None = None, timeout: float | None = None) -> Item | None:
        """The next result, or None after the last. Raises Failed in the turn of a failed input."""
        held = self._pull(stage, timeout)
        return held.as_item() if held else None

    def _results(self, stage: str | None) -> Iterator[Held]:
        while True:
            try:
                held = self._pull(stage, None)
            except Failed as failure:
                warnings.warn(str(failure), FailureWarning, stacklevel=3)
                continue
            if not held:
                return
            yield held

    def items(self, stage: str | None = None) -> Iterator[Item]:
        """In input order, with a FailureWarning in place of each input that failed."""
        return (held.as_item() for held in self._results(stage))

    def __iter__(self) -> Iterator[Item]:
        return self.items()

    def batches(self, stage: str | None = None) -> Iterator[Batch]:
        """Likewise, from a `pull` stage with the key `stack`."""
        if not self._stacks(stage):
            raise Invalid("batches come from a pull stage with a size, such as `pull stack=64`")
        return (held.as_batch() for held in self._results(stage))

    def wait(self, timeout: float | None = None) -> None:
        """Until the run has ended. Raises Failed if any input did."""
        try:
            self._await(library().run_wait, timeout=timeout)
        except Failed as failed:
            first = "; ".join(f"{one.path}: {one.cause}" for one in self.failures[:3])
            raise Failed(f"{failed}: {first}", self.failures) from None

    def stats(self) -> dict[str, Any]:
        """What `--stats` writes."""
        weir = library()
        return dict(weir.take(self._handle.call(weir.run_stats)))
