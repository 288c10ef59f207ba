"""A machine that is not as it should be: a working run, or a message that names the cause."""

import shutil
import subprocess
from pathlib import Path

import pytest
from harness import LEAN_POCL, files, require
from pictures import assert_rounds, load, noise, save, save_set, sepia

RUN = ["run", "sepia", "a.png", "-o", "out", "--verbose"]


@pytest.fixture
def toned(weir):
    """Runs sepia with a cache of its own, checks the picture, and returns the log."""
    image = save("a.png", noise(40, 30))
    weir.env["XDG_CACHE_HOME"] = str(Path("cache").resolve())

    def run():
        log = weir(*RUN).stderr
        assert_rounds(load("out/a.png"), sepia(image))
        Path("out/a.png").unlink()
        return log

    return run


def test_no_driver(weir):
    save("a.png", noise(4, 4))
    Path("none").mkdir()
    weir.env.pop("OCL_ICD_FILENAMES", None)
    weir.env["OCL_ICD_VENDORS"] = "./none"
    for arguments in (RUN, ["devices"], ["check", "sepia"]):
        assert (
            "no OpenCL driver is installed; for the CPU, install pocl"
            in weir(*arguments, status=3).stderr
        )
    weir.device = None
    weir("run", "-e", "write format=jpeg", "a.png", "-o", "out")  # needs no device


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: b"",
        lambda data: bytes(byte ^ (at % 97 == 50) for at, byte in enumerate(data)),
    ],
    ids=["cut", "empty", "flipped"],
)
def test_a_damaged_cache_is_rebuilt(toned, damage):
    assert "compiled a program" in toned()
    for name, data in files("cache").items():  # the driver's own files too
        Path("cache", name).write_bytes(damage(data))
    assert "is damaged; compiling it again" in toned()
    assert "loaded a program" in toned()


@pytest.mark.plain
def test_a_cached_program_under_another_name_is_not_used(weir, toned):
    toned()
    (own,) = Path("cache/weir/programs").iterdir()
    weir("check", "negative")
    next(path for path in own.parent.iterdir() if path != own).replace(own)
    assert "is damaged" in toned()


def test_a_cache_that_others_can_write_is_not_trusted(toned):
    toned()
    Path("cache/weir/programs").chmod(0o777)
    assert "compiled a program" in toned()


def test_an_unwritable_cache(weir, toned):
    save("cache/weir", b"in the way")
    assert "cannot cache programs in" in toned()
    save("blocked", b"in the way")
    env = {"XDG_CACHE_HOME": str(Path("blocked").resolve())}
    log = weir(*RUN, "--device", "cpu", env=env, status=3).stderr
    assert "blocked/pocl is not writable" in log


@pytest.mark.plain
def test_runs_can_share_a_cold_cache(weir, toned):
    runs = [weir.start("run", "sepia", "a.png", "-o", f"out{i}", "-q") for i in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert files("out0") == files("out1") == files("out2")
    assert "loaded a program" in toned()


@pytest.mark.plain
def test_the_lean_pocl_of_these_tests_makes_the_same_code(weir):
    if not LEAN_POCL.exists():
        pytest.skip("the tests use PoCL as it is installed")
    save("a.png", noise(40, 30))
    code = {}
    for name, folder in {"whole": Path("/etc/OpenCL"), "lean": LEAN_POCL}.items():
        env = {"OCL_ICD_VENDORS": f"{folder}/vendors", "XDG_CACHE_HOME": str(Path(name).resolve())}
        weir("run", "-e", "sepia ! flip", "a.png", "-o", f"{name}/out", "--device", "cpu", env=env)
        code[name] = sorted(path.read_bytes() for path in Path(name).rglob("*.so"))
    assert code["lean"] and code["lean"] == code["whole"]


def test_a_full_disk_leaves_only_whole_files(weir):
    require(
        shutil.which("unshare") and not subprocess.call(["unshare", "-rm", "true"]),
        "user namespaces",
    )
    images = save_set(sizes=[(100, 100)] * 20)
    Path("disk").mkdir()
    script = 'mount -t tmpfs -o size=200k none disk; "$@"; status=$?; cp -r disk kept; exit $status'
    small_disk = ["unshare", "-rm", "sh", "-c", script, "sh"]
    options = ["--batch", 1, "--jobs", 1]
    log = weir("run", "negative", "in", "-o", "disk", *options, status=3, through=small_disk).stderr
    assert "No space left on device" in log
    assert f"\n{len(files('kept'))} done" in log
    for name in files("kept"):
        assert (load(f"kept/{name}") == 255 - images[name]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o a.png/out", "cannot write to the folder a.png/out: Not a directory"),
        ("-o -", "cannot write to standard output: No space left"),
        ("-o out --stats /dev/full", "cannot write /dev/full: No space left"),
        ("-o out --trace /dev/full", "cannot write the trace /dev/full"),
        ("-o out --failures a.png/f", "cannot write a.png/f"),
    ],
)
def test_nowhere_to_write(weir, options, message):
    save("a.png", noise(4, 4))
    with open("/dev/full", "wb") as full:
        assert (
            message in weir("run", "sepia", "a.png", *options.split(), status=3, stdout=full).stderr
        )


def test_a_device_error_ends_the_run_by_name(kit):
    save_set()
    options = ["--device", "as-faulty", "--batch", 1, "--jobs", 1]
    log = kit("run", "negative", "in", "-o", "out", *options, status=3).stderr
    assert "as-faulty: kernel pointwise: clEnqueueNDRangeKernel failed with CL_INVALID_WORK" in log
    assert list(files("out")) == ["000.png", "001.png"]
