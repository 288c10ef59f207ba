"""weir model pull and weir model list, against a mock hub."""

import json
import os
import pty
import random
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE, files, require, wait_until
from mock_hub import NAME, Hub

FOLDER = Path("cache/weir/models") / NAME
PARTIAL = FOLDER.with_name(f".{FOLDER.name}.partial") / "model.safetensors"
WEIGHTS = random.Random(1).randbytes(100_000)
MODEL = {"config.json": b"{}", "preprocessor_config.json": b"{ }", "model.safetensors": WEIGHTS}
WAY_OUT = "model = FOLDER"


@pytest.fixture
def hub(weir):
    require(b"libcurl.so" in (weir.prefix / "libexec/weir/weir-model").read_bytes(), "libcurl")
    hub = Hub()
    hub.files |= MODEL | {"README.md": b"unwanted"}
    weir.env = {name: value for name, value in weir.env.items() if not name.startswith("HF_")}
    weir.env |= {"HF_ENDPOINT": hub.url + "/", "no_proxy": "*"}
    weir.env["XDG_CACHE_HOME"] = str(Path("cache").resolve())
    yield hub
    hub.close()


@pytest.fixture
def store(hub):
    hub.store = Hub()
    hub.store.files, hub.store.is_store = hub.files, True
    yield hub.store
    hub.store.close()


def pull(weir, **options):
    return weir("model", "pull", NAME, **options)


def pulled():
    return {name: content for name, content in files(FOLDER).items() if name != ".revision"}


def start_stalled(weir, hub):
    """A pull that has 30,000 bytes of the weights, and waits for more."""
    hub.breaks = [30_000]
    hub.release.clear()
    process = weir.start("model", "pull", NAME, "--quiet", stdout=subprocess.DEVNULL)
    wait_until(lambda: PARTIAL.exists() and PARTIAL.stat().st_size == 30_000)
    return process


def leave_a_part(weir, hub):
    process = start_stalled(weir, hub)
    process.kill()
    process.wait()
    hub.release.set()


def field(number, content):
    length = len(content)
    prefix = [length] if length < 128 else [length % 128 + 128, length // 128]
    return bytes([number * 8 + 2, *prefix]) + content


def onnx(*locations):
    """A model whose tensors lie in these files, and whose metadata has a location too."""

    def entry(value):
        return field(1, b"location") + field(2, value.encode())

    graph = b"".join(field(5, field(13, entry(location))) for location in locations)
    return field(7, graph) + field(14, entry("Paris"))


def test_a_model_is_pulled_once_and_listed(weir, hub):
    assert weir("model", "list").stdout == b""
    done = pull(weir)
    assert done.stdout.decode() == f"{FOLDER.resolve()}\n"
    assert done.stderr == f"{NAME}: pulled\n"
    assert pulled() == MODEL

    hub.requests.clear()
    assert pull(weir).stderr == f"{NAME}: already pulled\n"
    assert not hub.requests
    words = weir("model", "list").stdout.decode().split()
    assert words == [NAME, "safetensors", "0.1", "MiB", "a" * 12]
    assert json.loads(weir("model", "list", "--json").stdout) == [
        {
            "name": NAME,
            "format": "safetensors",
            "bytes": sum(map(len, MODEL.values())),
            "revision": hub.revision,
            "folder": str(FOLDER.resolve()),
        }
    ]

    (FOLDER / "model.safetensors").unlink()
    pull(weir)
    assert pulled() == MODEL


@pytest.mark.parametrize(
    "offered, chosen",
    [
        ("onnx/model.onnx model.onnx", "model.onnx"),
        ("onnx/model_fp16.onnx onnx/model.onnx other.onnx", "onnx/model.onnx"),
        ("a/net#1?.onnx a/net_int8.onnx", "a/net#1?.onnx"),
        ("model_quantized.onnx ../../elsewhere.onnx", None),
        ("a.onnx b.onnx", None),
    ],
)
def test_plain_onnx_is_preferred(weir, hub, offered, chosen):
    hub.files = {path: path.encode() for path in offered.split()} | {"model.safetensors": b"s"}
    pull(weir)
    assert pulled() == ({"model.onnx": chosen.encode()} if chosen else {"model.safetensors": b"s"})


def test_a_repository_without_weights_is_refused(weir, hub):
    hub.files = {"pytorch_model.bin": b"p"}
    assert "neither an fp32 ONNX file nor model.safetensors" in pull(weir, status=2).stderr
    hub.files = {"a.onnx": b"a", "b.onnx": b"b"}
    assert "2 ONNX files" in pull(weir, status=2).stderr
    assert not Path("cache").exists()


def test_external_data_comes_along(weir, hub):
    data = {"net.onnx_data": WEIGHTS, "onnx::Conv 1": b"", "w" * 120: b"1", "w" * 200: b"2"}
    model = onnx(*data, "./net.onnx_data")
    beside = data | {"net.onnx": model, "config.json": b"{}", "unused.onnx_data": b"3"}
    hub.files = {f"export/{name}": content for name, content in beside.items()}
    pull(weir)
    assert pulled() == data | {"model.onnx": model, "config.json": b"{}"}


@pytest.mark.parametrize("location", ["../out", "sub/../../out", ".revision", "a\033b", "absent"])
def test_external_data_must_lie_beside_the_model(weir, hub, location):
    hub.files = {"model.onnx": onnx(location)} | ({} if location == "absent" else {location: b"x"})
    log = pull(weir, status=2).stderr
    assert "keeps weights in" in log and "\033" not in log
    assert not FOLDER.exists() and b"x" not in files(".").values()


@pytest.mark.parametrize("names_only", [False, True])
@pytest.mark.parametrize(
    "path, served",
    [
        ("config.json", b"[]"),
        ("model.safetensors", WEIGHTS[::-1]),
        ("model.safetensors", WEIGHTS[1:]),
        ("model.safetensors", WEIGHTS + b"more"),
    ],
    ids=["small", "large", "short", "long"],
)
def test_damage_is_found(weir, hub, names_only, path, served):
    hub.names_only, hub.served = names_only, {path: served}
    log = pull(weir, status=3).stderr
    assert log.startswith(f"{NAME}: {path}: ") and "checksum" in log
    assert not FOLDER.exists()


@pytest.mark.parametrize("names_only", [False, True])
def test_the_token_stays_with_the_hub(weir, hub, store, names_only):
    hub.names_only, store.breaks = names_only, [10]
    pull(weir, env={"HF_TOKEN": "made-up"})
    assert pulled() == MODEL
    assert {request.token for request in hub.requests} == {"Bearer made-up"}
    assert {request.token for request in store.requests} == {None}


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_connection_is_resumed(weir, hub, ranges):
    hub.ranges, hub.breaks = ranges, [10_000, 20_000]
    pull(weir)
    assert pulled() == MODEL
    last = "bytes=30000-" if ranges else None
    assert hub.ranges_asked("safetensors") == [None, "bytes=10000-", last]


def test_a_killed_pull_leaves_no_model_and_is_resumed(weir, hub):
    leave_a_part(weir, hub)
    assert not FOLDER.exists() and weir("model", "list").stdout == b""
    pull(weir)
    assert pulled() == MODEL and not PARTIAL.parent.exists()
    assert hub.ranges_asked("safetensors") == [None, "bytes=30000-"]
    assert hub.ranges_asked("/config.json") == [None]


def test_a_damaged_part_is_fetched_again(weir, hub):
    leave_a_part(weir, hub)
    PARTIAL.write_bytes(bytes(30_000))
    pull(weir)
    assert pulled() == MODEL


def test_revisions_are_not_mixed(weir, hub):
    leave_a_part(weir, hub)
    hub.revision, hub.files = "d" * 40, {"model.safetensors": WEIGHTS[::-1]}
    pull(weir)
    assert pulled() == hub.files
    assert hub.ranges_asked("safetensors") == [None, None]


def test_two_pulls_at_once_download_once(weir, hub):
    first = start_stalled(weir, hub)
    second = weir.start("model", "pull", NAME, "--quiet", stdout=subprocess.DEVNULL)
    wait_until(lambda: len(hub.ranges_asked("blobs=true")) == 2)
    hub.release.set()
    assert first.wait(PATIENCE) == 0 and second.wait(PATIENCE) == 0
    assert pulled() == MODEL
    assert hub.ranges_asked("safetensors") == [None, "bytes=30000-"]


def test_a_signal_stops_a_pull(weir, hub):
    process = start_stalled(weir, hub)
    process.send_signal(signal.SIGTERM)
    assert process.wait(PATIENCE) == 143
    assert PARTIAL.exists() and not FOLDER.exists()


@pytest.mark.plain
def test_a_stall_times_out(weir, hub):
    hub.breaks = [0]
    hub.release.clear()
    log = pull(weir, status=3, env={"HF_HUB_DOWNLOAD_TIMEOUT": "1"}).stderr
    assert "sent nothing for 1 s" in log and WAY_OUT in log


@pytest.mark.parametrize(
    "answer, status, words",
    [
        ((401,), 2, "HF_TOKEN"),
        ((403,), 2, "terms"),
        ((404,), 2, "check the name"),
        ((503,), 3, "try again later"),
        ((200, b"<html>"), 3, "HF_ENDPOINT"),
        ((200, b'{"sha": "../main"}'), 3, "HF_ENDPOINT"),
    ],
)
def test_a_refusal_names_the_way_out(weir, hub, answer, status, words):
    hub.answer = answer
    done = pull(weir, status=status)
    assert done.stderr.startswith(f"{NAME}: ") and words in done.stderr and WAY_OUT in done.stderr
    assert done.stdout == b"" and not Path("cache").exists()


def test_no_network_names_the_way_out(weir, hub):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        log = pull(weir, status=3, env={"HF_ENDPOINT": endpoint}).stderr
    assert endpoint in log and "check the network" in log and WAY_OUT in log


def test_a_cache_that_cannot_be_written_is_named(weir, hub):
    assert "File too large" in pull(weir, status=3, through=["prlimit", "--fsize=5000"]).stderr
    shutil.rmtree("cache")
    Path("cache").touch()
    assert "XDG_CACHE_HOME" in pull(weir, status=3).stderr


def test_wrong_usage_asks_the_hub_nothing(weir, hub):
    for name in ["net", "a/b/c", "../b", "a/..", "/b", "a/.b", "a/b?c", "a/" + "b" * 97]:
        assert "OWNER/NAME" in weir("model", "pull", name, status=2).stderr
    for words in ["", "push", "pull", f"pull {NAME} more", f"pull {NAME} --json", "list -x"]:
        assert weir("model", *words.split(), status=2).stderr
    assert b"pull OWNER/NAME" in weir("model", "pull", "--help").stdout
    assert not hub.requests


def test_a_terminal_gets_a_bar(weir, hub):
    ours, theirs = pty.openpty()
    process = weir.start("model", "pull", NAME, stdout=subprocess.DEVNULL, stderr=theirs)
    assert process.wait(PATIENCE) == 0
    shown = b""
    while b"pulled" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"left  model.safetensors" in shown and b"\r\033[K" + NAME.encode() in shown


@pytest.mark.plain
def test_the_command_does_not_load_libcurl(weir):
    loaded = weir(env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
    assert b"libweir" in loaded and b"libcurl" not in loaded


@pytest.mark.plain
def test_a_moved_install_runs_its_own_program(weir):
    without = shutil.ignore_patterns("include", "share", "*.so", "weir-model")
    weir.prefix = shutil.copytree(weir.prefix, Path("moved").resolve(), True, without)
    program = weir.prefix / "libexec/weir/weir-model"
    program.write_text('#!/bin/sh\necho moved "$@"\n')
    program.chmod(0o755)
    done = weir("model", "list", env={"LD_LIBRARY_PATH": str(weir.prefix / "lib")})
    assert done.stdout == b"moved list\n"
