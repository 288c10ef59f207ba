"""The manual's pipelines and `weir run` lines. Longer examples are tested with their topic."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import PATIENCE, ROOT, files, require
from pictures import jpeg_bytes, save

pytestmark = pytest.mark.plain
PAGES = [
    "../README",
    "conditions",
    "devices",
    "journal",
    "learning",
    "pipelines",
    "streams",
    "tables",
]
# These never end, or need a model or a camera, and so are only planned.
ONLY_PLANNED = re.compile("--watch|socket|wordcount|/dev/video")


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / f"docs/{page}.md").read_text())


@pytest.fixture
def desk(weir, every_codec):
    """The files that the examples name."""
    require(shutil.which("ffmpeg"), "ffmpeg")
    weir.env["PATH"] = f"{weir.prefix}/bin:{weir.env['PATH']}"
    save("photos/lake.jpg", jpeg_bytes(720, 400))
    rows = "".join(f"{n},{n % 7},{'well' if n % 7 < 3 else 'ill'}\n" for n in range(40))
    texts = {
        "look.cube": "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n",
        "log.jsonl": '{"at": 1, "host": "a", "ms": 20}\n',
        "stiffness.mtx": "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 2\n2 2 4\n",
    }
    texts |= dict.fromkeys(["table.csv", "patients.csv", "new.csv"], f"id,dose,diagnosis\n{rows}")
    texts |= dict.fromkeys(["exports/a.csv", "numbers.csv", "loads.csv"], "load\n1\n2\n")
    for name, text in texts.items():
        save(name, text.encode())
    np.save("b.npy", np.ones(5))
    movie = "ffmpeg -v error -f lavfi -i testsrc=size=64x48:duration=0.2 -pix_fmt yuv420p in.mp4"
    subprocess.run(movie.split(), check=True)
    return weir


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [line for line in lines if re.search(r"(^|\| )weir run ", line)]


@pytest.mark.parametrize("page", list(filter(commands, PAGES)))
def test_the_commands(desk, page):
    for line in commands(page):
        if ONLY_PLANNED.search(line):
            words = shlex.split(line, comments=True)
            desk("graph", *words[2 : 4 if words[2] == "-e" else 3])
            continue
        before = files(".")
        shell = ["bash", "-o", "pipefail", "-c", line]
        done = subprocess.run(shell, env=desk.env, capture_output=True, timeout=PATIENCE)
        assert done.returncode == 0, (line, done.stderr)
        assert done.stdout or files(".") != before, line


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(one, id=page)
        for page in PAGES
        for one in blocks(page, "ini")
        if "[read]" in one
    ],
)
def test_a_pipeline(desk, text):
    Path("p.ini").write_text(text)
    if "--watch" in text:
        desk("graph", "p.ini")
        return
    desk("run", "p.ini", "photos", "-o", "out")
    assert "lake.jpg" in files("out")
