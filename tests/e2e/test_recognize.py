"""The pipelines recognize and label-counts. The real model is pulled once into the tests' cache."""

import shutil
import socket
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from harness import records, require
from networks import by_onnx_runtime, make_model, prepared, softmax
from pictures import noise, save
from PIL import Image

DEFAULT = "microsoft/resnet-50"
LABELS = "out/labels.jsonl"


@pytest.fixture
def pulled(weir, onnx):
    done = weir("model", "pull", DEFAULT, status=(0, 2, 3))
    require(done.returncode == 0, f"the hub ({done.stderr})")
    return Path(done.stdout.decode().strip())


@pytest.mark.plain
def test_the_default_model_labels_as_the_reference_does(kit, onnx, pulled, shared_data):
    from benchmark.resnet import read_safetensors, save_resnet50

    save_resnet50(Path("m.onnx"), read_safetensors(pulled / "model.safetensors"))
    photos = sorted((shared_data / "imagenet").glob("*.JPEG"))
    colors = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
    tensors = [prepared(Image.open(p), (224, 224), 0.875, *colors, Image.BICUBIC) for p in photos]
    expected = softmax(by_onnx_runtime({"m.onnx": tensors})[0][:, 0])

    kit("run", "recognize", shared_data / "imagenet", "-o", "out")
    lines = records(LABELS)
    assert [Path(line["path"]) for line in lines] == photos and len(photos) == 36
    best = [line["labels"][0] for line in lines if len(line["labels"]) == 3]
    agreeing = ([label["index"] for label in best] == expected.argmax(1)).sum()
    print(agreeing, "of 36 agree")
    assert agreeing >= 34
    assert np.median(np.abs([label["score"] for label in best] - expected.max(1))) < 0.005
    assert best[0]["label"].startswith("goldfish")


def test_damaged_safetensors_are_refused(weir, pulled):
    Path("m").mkdir()
    shutil.copy(pulled / "config.json", "m")
    with open(pulled / "model.safetensors", "rb") as whole:
        start = whole.read(200_000)
    for content in (start, start[:5000], b"\xff" * 16):
        save("m/model.safetensors", content)
        said = weir("check", "recognize", "--set", "classify.model=m", status=2).stderr
        assert "cannot use m: " in said and ("damaged" in said or "ends before" in said)
    save("m/model.safetensors", b"")
    assert "is empty" in weir("check", "recognize", "--set", "classify.model=m", status=2).stderr


def test_with_no_network_it_tells_of_folders(weir, onnx):
    assert (
        "a/b is neither a folder"
        in weir("check", "recognize", "--set", "classify.model=a/b").stderr
    )
    save("a.png", noise(4, 4))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        weir.env |= {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "no_proxy": "*"}
        said = weir("run", "recognize", "a.png", "--set", "classify.model=a/b", status=3).stderr
    assert "pulls a/b from the Hugging Face hub" in said and "model = FOLDER" in said


def color_model(onnx, sign=1):
    """Labels a picture by its strongest channel, or its weakest. Gives the options to use it."""
    nodes = [("GlobalAveragePool", "x", "a"), ("Flatten", "a", "b"), ("Mul", "b sign", "y")]
    onnx.save(make_model(onnx, nodes, ["n", 3, 4, 4], {"sign": np.float32([sign])}), "m.onnx")
    save("names.txt", b"red\ngreen\nblue\n")
    Path("in").mkdir(exist_ok=True)
    return ["--set", "classify.model=m.onnx", "--set", "classify.labels=names.txt"]


def drop(name, color):
    Image.new("RGB", (8, 8), color).save("staging.png")
    Path("staging.png").rename(f"in/{name}.png")


def likeliest():
    return [line["labels"][0]["label"] for line in records(LABELS)]


def test_a_watch_appends_labels_as_photos_arrive(kit, onnx):
    options = color_model(onnx)
    for expected in (["blue"], ["blue", "red"]):
        with kit.serve("recognize", "in", "--watch", "-o", "out", *options) as run:
            drop(expected[-1], expected[-1])
            run.until(lambda expected=expected: likeliest() == expected)
            assert "1 done" in run.stop()


def test_another_model_is_another_pipeline(kit, onnx):
    for sign, expected, done in [(1, "red", 1), (1, "red", 0), (-1, "blue", 1)]:
        options = color_model(onnx, sign)
        if not Path("in/a.png").exists():
            drop("a", (250, 120, 10))
        stats = kit.stats("recognize", "in", "--resume", "-o", "out", *options)
        assert (likeliest(), stats["items"]["done"]) == ([expected], done)


def test_label_counts(kit, onnx):
    options = color_model(onnx)
    colors = ["red", "blue", "red", "green", "red", "blue"]
    for number, color in enumerate(colors):
        drop(number, color)
    kit("run", "label-counts", "in", "-o", "out", *options)
    counts = Counter()
    for line in records("out/label-counts.jsonl"):  # a minute may end meanwhile
        counts[line["key"]] += line["count"]
    assert counts == Counter(colors)
