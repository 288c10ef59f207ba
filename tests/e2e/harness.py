"""Running the weir command."""

import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LEAN_POCL = ROOT / "build/lean-pocl"
CACHE = ROOT / "build/test-cache"
PATIENCE = 300  # seconds; only a hang takes this long


def require(present, what):
    """Skips a test whose optional dependency is missing, except in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def files(folder):
    """Everything in a folder, hidden files too."""
    found = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def outputs(folder):
    """The same without the journal."""
    return {name: data for name, data in files(folder).items() if not name.startswith(".weir/")}


def records(path):
    """The whole lines of a report that may still be growing, or not be there yet."""
    try:
        return [json.loads(line) for line in Path(path).read_text().split("\n")[:-1]]
    except FileNotFoundError:
        return []


class Service:
    """A run that goes on beside the test."""

    def __init__(self, process, log):
        self.process, self.log_file = process, log

    @property
    def log(self):
        return os.pread(self.log_file.fileno(), 1 << 24, 0).decode(errors="replace")

    def until(self, condition):
        def holds():
            alive = self.process.poll() is None
            met = condition()
            assert met or alive, self.log
            return met

        wait_until(holds)

    def ends(self, status):
        assert self.process.wait(PATIENCE) == status, self.log
        return self.log

    def stop(self, status=0):
        self.process.send_signal(signal.SIGTERM)
        return self.ends(status)


class Weir:
    def __init__(self, build):
        self.build = build
        self.prefix = build / "install"
        self.device = os.environ.get("WEIR_DEVICE", "cpu")
        self.env = {name: value for name, value in os.environ.items() if name != "WEIR_PLUGIN_PATH"}
        self.env |= {
            "XDG_CACHE_HOME": str(CACHE),
            # Up to GCC 13, that interceptor misreads some thread-local blocks, and LSan crashes.
            "ASAN_OPTIONS": "exitcode=99:protect_shadow_gap=0:intercept_tls_get_addr=0",
            "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
            "LSAN_OPTIONS": f"suppressions={ROOT}/tests/lsan.supp:print_suppressions=0",
        }
        vendors = Path("/etc/OpenCL/vendors")
        if LEAN_POCL.exists():
            vendors = LEAN_POCL / "vendors"
            self.env.setdefault("OCL_ICD_VENDORS", str(vendors))
        if build.name == "sanitized":  # other drivers leak in code that they then unload
            self.env["OCL_ICD_VENDORS"] = str(vendors / "pocl.icd")

    def command(self, *arguments):
        words = [str(argument) for argument in arguments]
        if (
            self.device
            and words[:1] in (["run"], ["check"], ["graph"], ["tune"])
            and "--device" not in words
        ):
            words[1:1] = ["--device", self.device]
        return [str(self.prefix / "bin/weir"), *words]

    def __call__(self, *arguments, status=0, env=None, through=(), **options):
        """Asserts the exit status. `through` is a command that runs the one after it."""
        options.setdefault("stdout", subprocess.PIPE)
        command = [*through, *self.command(*arguments)]
        env = self.env | (env or {})
        done = subprocess.run(command, env=env, stderr=subprocess.PIPE, timeout=PATIENCE, **options)
        done.stderr = done.stderr.decode(errors="surrogateescape")
        allowed = status if isinstance(status, tuple) else (status,)
        assert done.returncode in allowed, f"exit {done.returncode}: {done.stderr}"
        return done

    def start(self, *arguments, **options):
        return subprocess.Popen(self.command(*arguments), env=self.env, **options)

    @contextmanager
    def serve(self, *arguments, **options):
        """Kills the run at the end, if it is still going."""
        with (
            tempfile.TemporaryFile() as log,
            self.start("run", *arguments, stderr=log, **options) as process,
        ):
            try:
                yield Service(process, log)
            finally:
                process.kill()

    def stats(self, *arguments, **options):
        self("run", *arguments, "--stats", "stats.json", **options)
        return json.loads(Path("stats.json").read_text())

    def lines(self, *arguments, **options):
        """What a run prints as JSON Lines."""
        return [json.loads(line) for line in self("run", *arguments, **options).stdout.splitlines()]


def pipeline(text, name="p.ini"):
    """Writes a pipeline file, with " / " for a line break."""
    Path(name).write_text(text.replace(" / ", "\n") + "\n")
    return name
