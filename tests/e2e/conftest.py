"""Fixtures. WEIR_BUILDS lists the build folders to test, and WEIR_DEVICE may name the device."""

import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import LEAN_POCL, ROOT, Weir, require
from shared_programs import share_programs

BUILDS = [Path(p) for p in os.environ.get("WEIR_BUILDS", f"{ROOT}/build/checked").split(":")]


@pytest.fixture(scope="session", params=BUILDS, ids=lambda build: build.name)
def build(request):
    return request.param


@pytest.fixture(scope="session")
def plain_build():
    """For what the sanitizers cannot run beside."""
    return BUILDS[0]


@pytest.fixture
def weir(build, tmp_path, monkeypatch):
    """The installed command, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Weir(build)


@pytest.fixture(scope="session")
def devices(build):
    return json.loads(Weir(build)("devices", "--json").stdout)


@pytest.fixture
def kit(weir, devices):
    """The same with the test plugins, whose driver offers the device in disguises too."""
    cpu = next(device for device in devices if device["type"] == "cpu")
    real = next((device for device in devices if device["type"] == weir.device), cpu)
    weir.env["WEIR_PLUGIN_PATH"] = str(weir.build / "tests/plugins/.libs")
    weir.env["WEIR_TEST_OPENCL"] = str(weir.prefix / "lib/weir/opencl.so")
    weir.env["WEIR_TEST_DEVICE"] = str(real["index"])
    if not os.environ.get("WEIR_EVERY_FORMAT"):  # spares PoCL the second build of each kernel
        weir.env["POCL_WORK_GROUP_SPECIALIZATION"] = "0"
    if weir.device != "cuda":  # which cannot be disguised, and whose card's name is OpenCL's too
        weir.device = real["name"]
    weir.real_cpu = cpu["name"]
    return weir


@pytest.fixture(scope="session")
def faulty_plugins(build, tmp_path_factory):
    """Builds docs/examples/faulty against an install, as a driver of the name that is given."""
    example = ROOT / "docs/examples/faulty"

    @functools.cache
    def folder(name):
        made = tmp_path_factory.mktemp(name)
        sanitizers = "-fsanitize=address,undefined" if build.name == "sanitized" else ""
        env = os.environ | {"PKG_CONFIG_PATH": f"{build}/install/lib/pkgconfig"}
        for driver, flag in [(name, ""), *[("cuda", "-DFAULTY_EMPTY")] * (name == "opencl")]:
            script = f"""cc -shared -fPIC -D_GNU_SOURCE -DFAULTY_NAME='"{driver}"' {flag} *.c \
                {sanitizers} -o '{made}/{driver}.so' $(pkg-config --cflags --libs weir)"""
            subprocess.run(script, shell=True, cwd=example, env=env, check=True)
        return made

    return folder


@pytest.fixture
def faulty(weir, devices, faulty_plugins):
    """Gives `weir` a device for each text of settings, such as "name=a type=gpu lost_after=3", and
    returns it with no --device of its own. They hide the real devices, unless `beside` is set."""
    cpu = next(device for device in devices if device["type"] == "cpu")
    real = next((device for device in devices if device["type"] == weir.device), cpu)

    def offer(*settings, beside=False, with_kit=False):
        weir.env["WEIR_PLUGIN_PATH"] = str(faulty_plugins("faulty" if beside else "opencl"))
        if with_kit:
            weir.env["WEIR_PLUGIN_PATH"] += f":{weir.build}/tests/plugins/.libs"
            weir.env["WEIR_TEST_OPENCL"] = str(weir.prefix / "lib/weir/opencl.so")
        weir.env["FAULTY_WRAPS"] = str(weir.prefix / "lib/weir/opencl.so")
        weir.env["FAULTY_DEVICES"] = "; ".join(f"wraps={real['index']} {one}" for one in settings)
        if not os.environ.get("WEIR_EVERY_FORMAT"):
            weir.env["POCL_WORK_GROUP_SPECIALIZATION"] = "0"
        weir.device = None
        return weir

    return offer


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("the public test files in ../shared/data are absent")
    return folder


@pytest.fixture(scope="session")
def press_profile():
    path = Path("/usr/share/color/icc/ghostscript/default_cmyk.icc")
    require(path.exists(), "libgs-common")
    return path.read_bytes()


@pytest.fixture
def every_codec(weir):
    for name in ["webp", "tiff"]:
        require((weir.prefix / f"lib/weir/{name}.so").exists(), f"the {name} codec")


@pytest.fixture
def onnx(weir):
    require((weir.prefix / "lib/weir/neural.so").exists(), "the neural plugin")
    try:
        import onnx.numpy_helper
    except ImportError:
        require(False, "python3-onnx")
    return onnx


@pytest.fixture(scope="session")
def german(tmp_path_factory):
    """The environment of a locale that has a decimal comma."""
    require(shutil.which("localedef") and Path("/usr/share/i18n/locales/de_DE").exists(), "locales")
    folder = tmp_path_factory.mktemp("locale")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True)
    env = {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["locale", "decimal_point"], env=os.environ | env) == b",\n"
    return env


def pytest_configure(config):
    config.addinivalue_line("markers", "plain: runs on the first build alone, with no sanitizer")
    if not hasattr(config, "workerinput"):  # apart, since it loads LLVM
        subprocess.run([sys.executable, ROOT / "tests/e2e/lean_pocl.py", LEAN_POCL], check=True)
        share_programs()


def pytest_collection_modifyitems(items):
    def repeats(item):
        return item.get_closest_marker("plain") and item.callspec.params["build"] != BUILDS[0]

    items[:] = [item for item in items if not repeats(item)]


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        count = {kind: len(reports) for kind, reports in reporter.stats.items()}
        failed = count.get("failed", 0) + count.get("error", 0)
        skipped = f", {count['skipped']} skipped" if "skipped" in count else ""
        print(f"{count.get('passed', 0)} passed, {failed} failed{skipped}")
