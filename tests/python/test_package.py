"""The Python package. tests/e2e/test_python.py installs it, and runs these in a process apart."""

import gc
import io
import os
import resource
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import weir
from PIL import Image

CPU = weir.Options(device="cpu")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def noise(seed, shape=(5, 7, 3)):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def start(stages, *inputs):
    return weir.Pipeline.expression(stages).start(*inputs, options=CPU)


def test_files_to_files():
    Path("in").mkdir()
    Image.fromarray(noise(0)).save("in/good.png")
    pipeline = weir.Pipeline.open("negative")
    assert pipeline.run("in", output=Path("out"), options=CPU)["items"]["done"] == 1
    assert np.array_equal(Image.open("out/good.png"), 255 - noise(0))

    Path("in/bad.png").write_text("no picture")
    with pytest.raises(weir.Failed, match="1 input failed: in/bad.png") as raised:
        pipeline.set("write.format", "jpeg").run("in", output="out", options=CPU)
    assert [one[:2] for one in raised.value.failures] == [("in/bad.png", "read")]
    assert Path("out/good.jpg").exists()


def test_mistakes_have_weirs_messages():
    with pytest.raises(weir.Invalid, match='mine.ini:3: .* did you mean "amount"'):
        weir.Pipeline.parse("[push]\n[sepia]\namuont = 1\n[pull]", "mine.ini").start()
    with pytest.raises(weir.Invalid, match="for programs"):
        weir.Pipeline.expression("push ! pull").run()
    with pytest.raises(weir.Invalid, match="zero byte"):
        weir.Pipeline.open("sepia\0")
    with pytest.raises(weir.Error, match="no such"):
        weir.Pipeline.expression("push ! negative ! pull").start(
            options=weir.Options(device="no such")
        )
    assert "cpu" in [device["type"] for device in weir.devices()]


def test_map_keeps_going_when_the_queues_are_full():
    images = [noise(seed, (600, 800, 3)) for seed in range(3)] * 30
    results = weir.Pipeline.expression("push ! negative ! pull").map(images, CPU)
    for place, (image, result) in enumerate(zip(images, results, strict=True)):
        assert (result.key, result.input) == (str(place), place)
        assert np.array_equal(result.array, 255 - image)


@pytest.mark.parametrize(
    "array, tensor",
    [
        (noise(1)[::-1, ::2], False),
        (noise(1)[..., 0], False),
        (noise(1, (3, 2, 4)).astype(">u2"), False),
        (np.asfortranarray(noise(1) / np.float32(255)), False),
        (noise(1, (2, 3, 4, 5)).astype(np.int64), True),
        (np.float64(3), True),
    ],
)
def test_an_array_and_its_fields_come_back(array, tensor):
    with start("push ! pull") as run:
        run.push(array, "é", {"label": np.int64(3), "box": [0.5, None]}, tensor=tensor)
        item = run.pull()
    assert np.array_equal(item.array.reshape(array.shape), array)
    assert item.array.dtype.name == array.dtype.name and not item.array.flags.writeable
    assert (item.key, item.fields) == ("é", {"label": 3, "box": [0.5, None]})


@pytest.mark.parametrize("array", [np.zeros((2, 2)), noise(0, (3, 9, 9)), noise(0, (0, 2))])
def test_an_array_that_is_no_image(array):
    with start("push ! pull") as run, pytest.raises(weir.Invalid):
        run.push(array)


def test_a_bad_file_fails_alone():
    good = io.BytesIO()
    Image.fromarray(noise(2)).save(good, "png")
    with start("push ! pull") as run:
        for key in "abcd":
            run.push(good.getvalue() if key in "bd" else b"no picture", key)
        run.end_input()
        with pytest.raises(weir.Failed, match="^a: "):
            run.pull()
        with pytest.warns(weir.FailureWarning, match="^c: "):
            assert [np.array_equal(item.array, noise(2)) for item in run] == [True, True]


@pytest.mark.parametrize("kind", [bytearray, memoryview])
def test_any_kind_of_bytes_is_a_file(kind):
    with start("push decode=no ! pull") as run:
        run.push(kind(b"abc"))
        assert run.pull().array.tobytes() == b"abc"


def test_a_push_says_why_the_run_has_given_up():
    with weir.Pipeline.expression("push ! report append=yes path=full.txt").start(
        output=".", options=CPU
    ) as run:
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
        try:
            with pytest.raises(weir.Error, match="full.txt"):
                while True:
                    run.push(noise(0))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_batches_outlast_everything_and_are_no_copies():
    images = [noise(seed, (200, 200, 3)) for seed in range(5)] + [noise(5)]

    def batches(images):
        with start("push ! negative ! pull stack=2") as run:
            for number, image in enumerate(images):
                run.push(image, f"key {number}", {"number": number})
            run.end_input()
            return list(run.batches())

    found = batches(images)
    assert [batch.inputs for batch in found] == [[0, 1], [2, 3], [4], [5]]
    assert (found[1].keys, found[1].fields) == (["key 2", "key 3"], [{"number": 2}, {"number": 3}])
    assert not any(batch.array.flags.owndata for batch in found)
    rows = [row for batch in found for row in batch.array]
    del found
    gc.collect()
    batches(images[::-1])  # would reuse the memory
    assert all(np.array_equal(row, 255 - image) for row, image in zip(rows, images, strict=True))


def test_batches_need_a_size():
    with start("push ! pull") as run, pytest.raises(weir.Invalid, match="stack="):
        run.batches()


def test_one_thread_waits_while_another_pushes_and_closes():
    run, seen, pulled = start("push ! pull"), [], threading.Event()

    def pull():
        seen.append(run.pull().key)
        pulled.set()
        try:
            run.pull()
        except weir.Invalid as error:
            seen.append(str(error))

    with pytest.raises(TimeoutError):
        run.pull(timeout=0.01)
    (puller := threading.Thread(target=pull)).start()
    run.push(noise(0), "one")
    pulled.wait()
    run.close()
    puller.join()
    assert seen == ["one", "the run is closed"]


def test_a_forked_child_is_told():
    with start("push ! negative ! pull") as run:
        run.push(noise(0))
        item = run.pull()
        if not (child := os.fork()):
            told = 0
            for use in (run.pull, run.stats, weir.devices, lambda: weir.Pipeline.open("sepia")):
                try:
                    use()
                except weir.ForkError:
                    told += 1
            run.close()
            os._exit(told if np.array_equal(item.array, 255 - noise(0)) else 0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 4
        run.push(noise(1))
        assert np.array_equal(run.pull().array, 255 - noise(1))


def test_an_interrupt_ends_a_wait_and_an_open_run_ends_with_python():
    script = """if True:
        import numpy, weir
        run = weir.Pipeline.expression("push ! negative ! pull").start()
        run.push(numpy.zeros((5, 7, 3), "uint8"))
        kept = run.pull()
        try:
            print("waiting", flush=True)
            run.pull()
        except KeyboardInterrupt:
            print("interrupted")
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"waiting\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate() == (b"interrupted\n", None) and process.returncode == 0


@pytest.mark.parametrize("handler", ["raise KeyboardInterrupt", "run.close()"])
def test_a_signal_may_come_anywhere_in_a_call(handler):
    """A profiler's hook stands in for the signal, wherever the interpreter would look for one."""
    script = f"""if True:
        import contextlib, itertools, sys, weir
        def strike(frame, event, argument):
            if event in ("call", "c_return") and next(points) == chosen:
                struck.append(chosen)
                {handler}
        pipeline, struck = weir.Pipeline.expression("push ! pull"), []
        for chosen in itertools.count():
            points, ends = itertools.count(), (KeyboardInterrupt, TimeoutError, weir.Invalid)
            with contextlib.suppress(*ends), pipeline.start() as run:
                try:
                    sys.setprofile(strike)
                    run.pull(timeout=0)
                finally:
                    sys.setprofile(None)
            if chosen not in struck:
                break
        assert chosen > 10
    """
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
