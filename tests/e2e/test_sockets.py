"""socket, as a source and as a sink, with peers on the loopback address."""

import io
import json
import socket
import struct
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from harness import PATIENCE, outputs, records
from pictures import load, noise, png_bytes, save
from PIL import Image

HOST = "127.0.0.1"


@pytest.fixture
def reserved():
    """Bound but not listening, so that the port is ours, and yet Weir may listen on it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((HOST, 0))
        holder.settimeout(PATIENCE)
        yield holder


@pytest.fixture
def port(reserved):
    return reserved.getsockname()[1]


def connect(run, port):
    made = []

    def succeeds():
        with suppress(ConnectionRefusedError):
            made.append(socket.create_connection((HOST, port), PATIENCE))
        return made

    run.until(succeeds)
    return made[0]


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def framed(data):
    return struct.pack(">I", len(data)) + data


def texts():
    return [line["text"] for line in records("r.jsonl")]


def test_wordcount(weir, port):
    def totals():
        return sum(
            (Counter({line["key"]: line["count"]}) for line in records("r.jsonl")), Counter()
        )

    text = "to be or not\nto be\n"
    with weir.serve("wordcount", "--set", f"socket.port={port}", "-o", "r.jsonl") as run:
        with connect(run, port) as peer:
            peer.sendall(text.encode())
        run.until(lambda: totals() == Counter(text.split()))
        listening = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        assert [
            row[1] for row in listening if row[3] == "0A" and row[1].endswith(f":{port:04X}")
        ] == [f"0100007F:{port:04X}"]
        run.stop()
    assert all(line["end"] - line["start"] == 3 for line in records("r.jsonl"))


def test_peers_come_and_go_and_one_harms_no_other(weir, port):
    with weir.serve("-e", f"socket port={port} max_size=100 ! report", "-o", "r.jsonl") as run:
        slow, rude = connect(run, port), connect(run, port)
        slow.sendall(b"ha")
        rude.sendall(b"x" * 300_000 + b"\nafter\ncut sh")
        run.until(texts)
        reset(rude)
        run.until(lambda: "broke within a line" in run.log)
        with slow:
            slow.sendall(b"lves\r\nlast")
        run.until(lambda: len(texts()) == 3)
        assert (
            "Address already in use"
            in weir("run", "-e", f"socket port={port} ! report", status=3).stderr
        )
        assert "longer than max_size" in run.stop()
    assert texts() == ["after", "halves", "last"]


def test_a_source_that_connects_waits_for_its_peer_and_comes_back(weir, reserved, port):
    keys = f"port={port} mode=connect"
    assert "refused" in weir("run", "-e", f"socket {keys} reconnect=no ! report", status=3).stderr
    with weir.serve("-e", f"socket {keys} ! report", "-o", "r.jsonl") as run:
        run.until(lambda: "keeps trying" in run.log)
        reserved.listen()
        for line in (b"one\n", b"two\n"):
            with reserved.accept()[0] as peer:
                peer.sendall(line)
        run.until(lambda: len(texts()) == 2)
        run.stop()
    assert texts() == ["one", "two"]


def test_frames_in(weir, port):
    images = [noise(300, 200, seed=seed) for seed in range(2)]
    good = [framed(png_bytes(image)) for image in images]
    with weir.serve(
        "-e", f"socket port={port} format=frames max_size=1M ! negative", "-o", "out"
    ) as run:
        for data, failures in [
            (good[0] + framed(b"no picture") + good[1][:999], 2),
            (b"GET / HTTP/1.1\r\n", 3),
        ]:
            with connect(run, port) as peer:
                peer.sendall(data)
            run.until(lambda failures=failures: run.log.count(HOST) == failures)
        with connect(run, port) as peer:
            peer.sendall(good[1])
        run.until(Path("out/frame-000004.png").exists)
        log = run.stop()
    assert "ended within it" in log and "more than max_size" in log
    for name, image in zip(outputs("out"), images, strict=True):
        assert (load(f"out/{name}") == 255 - image).all()


def test_frames_out(weir, port):
    images = [save(f"in/{seed}.png", noise(300, 200, seed=seed)) for seed in range(5)]
    with weir.serve("-e", f"negative ! socket port={port} mode=listen format=frames", "in") as run:
        with connect(run, port) as peer, peer.makefile("rb") as stream:
            peer.shutdown(socket.SHUT_WR)  # as some netcats do
            for image in images:
                (size,) = struct.unpack(">I", stream.read(4))
                assert (np.asarray(Image.open(io.BytesIO(stream.read(size)))) == 255 - image).all()
            assert stream.read() == b""
        run.ends(0)


@pytest.mark.parametrize("leave", [socket.socket.close, reset])
def test_a_sink_goes_on_with_the_next_peer(weir, reserved, port, leave):
    reserved.listen()
    stages = f"lines ! socket port={port} format=json"
    with weir.serve("-e", stages, "-", stdin=subprocess.PIPE, bufsize=0) as run:
        for word in ("one", "two", "three"):
            run.process.stdin.write(f"{word}\n".encode())
            peer = reserved.accept()[0]
            assert json.loads(peer.recv(999))["text"] == word
            leave(peer)
        reserved.close()
        run.process.stdin.write(b"unheard\n")
        run.until(lambda: "keeps trying" in run.log)
        assert "takes the last items" in run.stop(3)


def test_a_slow_reader_holds_the_sender_back_and_loses_nothing(weir, port):
    line, sent = b"x" * 9999 + b"\n", 0
    with socket.create_server((HOST, 0)) as far:
        stages = f"socket port={port} reconnect=no ! socket port={far.getsockname()[1]}"
        with weir.serve("-e", stages, "--batch", 8, "--jobs", 2) as run:
            with connect(run, port) as near, suppress(TimeoutError):
                near.settimeout(0.5)
                while sent < 1 << 30:
                    sent += near.send(line[sent % len(line) :])
            assert sent < 1 << 27
            with far.accept()[0] as peer, peer.makefile("rb") as stream:
                received = stream.read()
            run.ends(0)
    assert received.rstrip() == (line * (sent // len(line) + 1))[:sent].rstrip()


@pytest.mark.parametrize("stays", [True, False])
def test_a_sink_ends_only_once_a_peer_that_answers_has_everything(weir, reserved, port, stays):
    save("a.txt", b"".join(b"%0100d\n" % n for n in range(3000)))
    reserved.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    reserved.listen()
    with weir.serve("-e", f"lines ! socket port={port} reconnect=no", "a.txt") as run:
        with reserved.accept()[0] as peer:
            taken = peer.recv(100)
            time.sleep(0.5)
            while stays and (piece := peer.recv(4096)):
                taken += piece
                peer.sendall(b"ok\n")
        run.ends(0 if stays else 3)
    assert not stays or taken == Path("a.txt").read_bytes()
