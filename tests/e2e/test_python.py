"""Installs the Python package with pip, and tests it where it may load OpenCL, fork and die."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest
from harness import PATIENCE, ROOT, require

pytestmark = pytest.mark.plain


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    source = shutil.copytree(ROOT / "tools/python", folder / "source")  # pip builds in the tree
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    install = [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", folder / "site"]
    subprocess.run([*install, source], check=True)
    assert (folder / "site/weir/py.typed").exists()
    return folder / "site"


def python(weir, site, *arguments, status=0):
    env = weir.env | {"PYTHONPATH": str(site), "PATH": f"{weir.prefix}/bin:/usr/bin:/bin"}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_the_package(weir, site):
    require(find_spec("torch"), "python3-torch")
    tests = [ROOT / "tests/python", "-c", "/dev/null", "-p", "no:cacheprovider", "--tb=short"]
    assert "passed" in python(weir, site, "-m", "pytest", "-q", *tests)


def test_a_missing_library_is_explained(weir, site):
    weir.env["WEIR_LIBRARY"] = "/nowhere/libweir.so.0"
    assert "install Weir" in python(weir, site, "-c", "import weir; weir.devices()", status=1)


def test_the_examples_in_the_manual(weir, site):
    require(find_spec("torch"), "python3-torch")
    for folder in ("photos", "train/hills", "train/lakes"):
        os.makedirs(folder)
        subprocess.run([weir.build / "bin/make-samples", folder], env=weir.env, check=True)
    examples = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text())
    promised = re.findall(r"(?m)^ *print\(.*\)  # (.*)", "".join(examples))
    printed = python(weir, site, "-c", "\n".join(examples)).splitlines()
    assert promised and list(dict.fromkeys(printed)) == promised
