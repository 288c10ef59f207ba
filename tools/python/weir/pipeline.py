"""Loading a pipeline, and starting it."""

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from ._library import checked, library, made, text
from .items import Item, Payload
from .run import Options, Path, Run, run_options

DEFAULTS = Options()


def devices() -> list[dict[str, Any]]:
    """What `weir devices --json` prints."""
    weir = library()
    return list(weir.take(made(weir.engine_devices, weir.engine)))


def keys_of(operator: str) -> set[str]:
    weir = library()
    (described,) = weir.take(made(weir.engine_operators, weir.engine, text(operator)))
    return {key["name"] for key in described["keys"]}


class Pipeline:
    """Made by `open`, `parse` or `expression`. It may start any number of runs."""

    def __init__(self, pipeline: ctypes.c_void_p) -> None:
        self._weir, self._pipeline = library(), pipeline

    def __del__(self) -> None:
        if not self._weir.is_inherited:
            self._weir.pipeline_free(self._pipeline)

    @classmethod
    def open(cls, name: Path) -> "Pipeline":
        """A file, or an installed pipeline such as "sepia"."""
        weir = library()
        return cls(made(weir.pipeline_open, weir.engine, text(name)))

    @classmethod
    def parse(cls, ini: str, name: str = "pipeline") -> "Pipeline":
        weir = library()
        return cls(made(weir.pipeline_parse, weir.engine, text(name), text(ini)))

    @classmethod
    def expression(cls, stages: str) -> "Pipeline":
        """As for `weir run -e`, such as "push ! sepia amount=0.5 ! pull"."""
        weir = library()
        return cls(made(weir.pipeline_expression, weir.engine, text(stages)))

    def set(self, key: str, value: object) -> "Pipeline":
        """Overrides "STAGE.KEY". Not while another thread starts this pipeline."""
        checked(library().pipeline_set, self._pipeline, text(f"{key}={value}"))
        return self

    def stages(self) -> list[dict[str, Any]]:
        """Checks it, and gives each stage's `name`, `op`, `role`, `from` and `keys`."""
        weir = library()
        return list(weir.take(made(weir.pipeline_stages, self._pipeline)))

    def start(self, *inputs: Path, output: Path | None = None, options: Options = DEFAULTS) -> Run:
        """Inputs are files, folders or @lists, as on the command line."""
        return Run(self._pipeline, run_options(inputs, output, options), self._stacks)

    def _stacks(self, name: str | None) -> bool:
        pulls = [one for one in self.stages() if one["op"] == "pull"]
        named = [one for one in pulls if not name or one["name"].lower() == name.lower()]
        return all("stack" in one["keys"] for one in named)

    def run(
        self, *inputs: Path, output: Path | None = None, options: Options = DEFAULTS
    ) -> dict[str, Any]:
        """From files to files. Gives the statistics, or raises Failed once the others are done."""
        standalone = run_options(inputs, output, options)
        standalone.standalone = True
        with Run(self._pipeline, standalone, self._stacks) as run:
            run.wait()
            return run.stats()

    def map(self, images: Iterable[Payload], options: Options = DEFAULTS) -> Iterator[Item]:
        """Pushes each, keyed by its place, and gives the results. Raises Failed if one fails."""
        with self.start(options=options) as run:
            for place, image in enumerate(images):
                while not offer(run, image, str(place)):
                    yield from results(run, timeout=0)
                yield from results(run, timeout=0)
            run.end_input()
            yield from results(run, timeout=None)


def offer(run: Run, image: Payload, key: str) -> bool:
    """False if there is no room, perhaps because results have to be pulled."""
    with suppress(TimeoutError):
        run.push(image, key, timeout=0.05)
        return True
    return False


def results(run: Run, timeout: float | None) -> Iterator[Item]:
    with suppress(TimeoutError):
        while item := run.pull(timeout=timeout):
            yield item
