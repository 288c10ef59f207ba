"""Running the weir command."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LEAN_POCL = ROOT / "build/lean-pocl"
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


class Weir:
    def __init__(self, build):
        self.build = build
        self.prefix = build / "install"
        self.device = os.environ.get("WEIR_DEVICE", "cpu")
        self.env = {name: value for name, value in os.environ.items() if name != "WEIR_PLUGIN_PATH"}
        self.env |= {
            "XDG_CACHE_HOME": str(ROOT / "build/test-cache"),
            "ASAN_OPTIONS": "exitcode=99:protect_shadow_gap=0",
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
        if self.device and words[:1] in (["run"], ["check"], ["graph"]) and "--device" not in words:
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
