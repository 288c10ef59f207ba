"""Records what users of a release have, for test_compatibility.py to try on every later one.

Usage: python3 tests/compat/record.py SOURCES PREFIX ARCHIVE.tar.xz

SOURCES is the release's tree, and PREFIX its install, with debugging information. An archive never
changes once it is made.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

PIPELINE = """[read]
[flip]
[sepia]
amount = 0.8
[write]
[stats]
[report]
"""


def record_code(sources, prefix):
    shutil.copytree(prefix / "include", "include")
    shutil.copytree(sources / "docs/examples/faulty", "device")
    shutil.copy(sources / "tests/plugins/streams.c", ".")
    for page, names in {"plugins": ["dim.cl", "dim.c"], "embedding": ["tone.c"]}.items():
        blocks = re.findall(r"(?s)```c\n(.*?)```", (sources / f"docs/{page}.md").read_text())
        for name, block in zip(names, blocks, strict=False):
            Path(name).write_text(block)
    header = subprocess.check_output([prefix / "libexec/weir/embed-kernel", "dim.cl"])
    Path("dim.cl.h").write_bytes(header)
    terse = ["--no-corpus-path", "--no-comp-dir-path", "--short-locs", "--drop-private-types"]
    interface = ["--exported-interfaces-only", "--headers-dir", prefix / "include/weir"]
    library = prefix / "lib/libweir.so"
    subprocess.run(["abidw", *terse, *interface, "--out-file", "libweir.abi", library], check=True)


def record_stored(prefix):
    def weir(*words, **settings):
        env = os.environ | settings | {"XDG_CACHE_HOME": os.path.abspath("cache")}
        subprocess.run([prefix / "bin/weir", *words, "--device", "cpu"], env=env, check=True)

    random = np.random.default_rng(1)
    Path("p.ini").write_text(PIPELINE)
    Path("in").mkdir()
    for name in "abc":
        Image.fromarray(random.integers(0, 256, (6, 8, 3), np.uint8)).save(f"in/{name}.png")
        os.utime(f"in/{name}.png", (1e9, 1e9))  # an archive keeps whole seconds
    weir("run", "p.ini", "in", "-o", "out", "--resume")

    # On a device whose launches are slow, the winner has choices to keep.
    device = ["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", '-DFAULTY_NAME="opencl"', "-Iinclude"]
    Path("cache/plugins").mkdir()
    subprocess.run(
        [*device, *Path("device").glob("*.c"), "-o", "cache/plugins/slow.so"], check=True
    )
    Image.new("RGB", (1000, 700)).save("cache/large.png")
    slow = {"FAULTY_WRAPS": f"{prefix}/lib/weir/opencl.so", "FAULTY_DEVICES": "launch_delay=0.1"}
    weir(
        "tune",
        "p.ini",
        "cache/large.png",
        "--budget",
        "30",
        WEIR_PLUGIN_PATH="cache/plugins",
        **slow,
    )
    shutil.move("cache/weir/tuning", "tuning")

    rows = [
        f"{x:.3f},{y:.3f},{'in' if abs(x) < y else 'out'}" for x, y in random.normal(size=(99, 2))
    ]
    Path("table.csv").write_text("\n".join(["x,y,side", *rows, ""]))
    weir("run", "train", "table.csv", "-o", "learnt")
    weir("run", "predict", "table.csv", "--set", "predict.model=learnt/model.json", "-o", "learnt")
    shutil.rmtree("cache")


def main(sources, prefix, archive):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        record_code(sources, prefix)
        record_stored(prefix)
        with tarfile.open(archive, "x:xz") as tar:
            for name in sorted(os.listdir()):
                tar.add(name)


main(*(Path(word).resolve() for word in sys.argv[1:]))
