"""The pipeline recognize with its real model, which is pulled once into the tests' cache."""

import json
import shutil
import socket
from pathlib import Path

import numpy as np
import pytest
from harness import require
from networks import by_onnx_runtime, prepared, softmax
from pictures import noise, save
from PIL import Image

DEFAULT = "microsoft/resnet-50"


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
    records = [json.loads(line) for line in Path("out/labels.jsonl").read_text().splitlines()]
    assert [Path(record["path"]) for record in records] == photos and len(photos) == 36
    best = [record["labels"][0] for record in records if len(record["labels"]) == 3]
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
    save("a.png", noise(4, 4))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        weir.env |= {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "no_proxy": "*"}
        said = weir("run", "recognize", "a.png", "--set", "classify.model=a/b", status=3).stderr
    assert "pulls a/b from the Hugging Face hub" in said and "model = FOLDER" in said
