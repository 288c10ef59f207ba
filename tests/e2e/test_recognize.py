"""The pipeline recognize with its real model, which is pulled once into the tests' cache."""

import json
import shutil
import socket
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import require
from networks import by_onnx_runtime, make_model, prepared, softmax
from pictures import noise, save
from PIL import Image

DEFAULT = "microsoft/resnet-50"


@pytest.fixture
def pulled(weir, onnx):
    done = weir("model", "pull", DEFAULT, status=(0, 2, 3))
    require(done.returncode == 0, f"the hub ({done.stderr})")
    return Path(done.stdout.decode().strip())


def read_safetensors(path):
    data = path.read_bytes()
    start = 8 + struct.unpack("<Q", data[:8])[0]
    return {
        name: np.frombuffer(data, "f4", np.prod(t["shape"]), start + t["data_offsets"][0]).reshape(
            t["shape"]
        )
        for name, t in json.loads(data[8:start]).items()
        if t.get("dtype") == "F32"
    }


def resnet50(onnx, weights):
    """As the paper has it, with the stride in each block's middle layer."""
    nodes = []

    def add(op, *inputs, **attributes):
        nodes.append((op, " ".join(inputs), f"n{len(nodes)}", attributes))
        return nodes[-1][2]

    def layer(x, name, stride=1):
        filters = f"resnet.{name}.convolution.weight"
        x = add("Conv", x, filters, strides=[stride] * 2, pads=[weights[filters].shape[2] // 2] * 4)
        parts = ["weight", "bias", "running_mean", "running_var"]
        return add("BatchNormalization", x, *(f"resnet.{name}.normalization.{p}" for p in parts))

    x = add("Relu", layer("x", "embedder.embedder", 2))
    x = add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, depth in enumerate([3, 4, 6, 3]):
        for block in range(depth):
            name, stride = f"encoder.stages.{stage}.layers.{block}", 2 if stage and not block else 1
            y = add("Relu", layer(x, f"{name}.layer.0"))
            y = layer(add("Relu", layer(y, f"{name}.layer.1", stride)), f"{name}.layer.2")
            x = add("Relu", add("Add", y, x if block else layer(x, f"{name}.shortcut", stride)))
    x = add("Flatten", add("GlobalAveragePool", x))
    nodes.append(("Gemm", f"{x} classifier.1.weight classifier.1.bias", "y", {"transB": 1}))
    return make_model(onnx, nodes, [1, 3, 224, 224], weights)


@pytest.mark.plain
def test_the_default_model_labels_as_the_reference_does(kit, onnx, pulled, shared_data):
    onnx.save(resnet50(onnx, read_safetensors(pulled / "model.safetensors")), "m.onnx")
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
    for content in (start, start[:5000], b"", b"\xff" * 16):
        save("m/model.safetensors", content)
        said = weir("check", "recognize", "--set", "classify.model=m", status=2).stderr
        assert "cannot use m: " in said and ("damaged" in said or "ends before" in said)


def test_with_no_network_it_tells_of_folders(weir, onnx):
    save("a.png", noise(4, 4))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        weir.env |= {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "no_proxy": "*"}
        said = weir("run", "recognize", "a.png", "--set", "classify.model=a/b", status=3).stderr
    assert "pulls a/b from the Hugging Face hub" in said and "model = FOLDER" in said
