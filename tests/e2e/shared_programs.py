"""Lets every checkout's tests share their compiled kernels, through the user's cache.

Weir keys a program by its source and its driver, and checks it before use. What else could change
it, the code that compiles and PoCL's shortened header, chooses the folder. PoCL's own cache has no
checks, and so stays in the checkout.
"""

import contextlib
import hashlib
import os
import shutil
import time
from pathlib import Path

from harness import CACHE, LEAN_POCL, ROOT
from lean_pocl import HEADER

COMPILING_CODE = [
    "core/host/cache.c",
    "core/host/program.c",
    "docs/examples/faulty/*",
    "plugins/devices/**/*",
    "tests/cuda/libcuda.c",
    "tests/e2e/lean_pocl.py",
    "tests/plugins/disguise.c",
    "tests/requirements.txt",
]
KEPT = 7 * 86400  # seconds, for a folder that is no longer used


def folder_name():
    paths = sorted(path for pattern in COMPILING_CODE for path in ROOT.glob(pattern))
    contents = [path.read_bytes() for path in [*paths, LEAN_POCL / HEADER] if path.is_file()]
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:32]


def share_programs():
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weir-tests"
    folder, link = home.absolute() / folder_name(), CACHE / "weir/programs"
    with contextlib.suppress(OSError):  # then Weir makes a folder in the link's place
        if link.is_symlink() and (link.readlink() != folder or not link.exists()):
            link.unlink()
        folder.mkdir(0o700, parents=True, exist_ok=True)
        folder.touch()
        for other in home.iterdir():
            if other.stat().st_mtime < time.time() - KEPT:
                shutil.rmtree(other)
        if not link.is_symlink():
            shutil.rmtree(link, ignore_errors=True)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(folder)
