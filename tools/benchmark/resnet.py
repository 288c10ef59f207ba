"""ResNet-50 as an ONNX model, from weights under the names that Transformers gives them."""

import json
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

Weights = Callable[[str, tuple[int, ...]], np.ndarray]


def read_safetensors(path: Path) -> Weights:
    data = path.read_bytes()
    start = 8 + struct.unpack("<Q", data[:8])[0]
    index = json.loads(data[8:start])

    def find(name: str, shape: tuple[int, ...]) -> np.ndarray:
        first, end = (start + offset for offset in index[name]["data_offsets"])
        kind = {"F32": "f4", "F16": "f2"}[index[name]["dtype"]]
        return np.frombuffer(data[first:end], kind).reshape(shape)

    return find


def random_weights(name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Scaled so that no layer's results leave the range of fp16."""
    if len(shape) == 1:
        return np.full(shape, float(name.endswith(("weight", "var"))))
    return np.random.default_rng(list(name.encode())).normal(0, np.prod(shape[1:]) ** -0.5, shape)


class Builder:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, op: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [output], **attributes))
        return output

    def constant(self, name: str, *shape: int) -> str:
        self.constants.append(numpy_helper.from_array(self.weights(name, shape).astype("f4"), name))
        return name

    def layer(self, x: str, name: str, taken: int, made: int, side: int, stride: int = 1) -> str:
        filters = self.constant(f"resnet.{name}.convolution.weight", made, taken, side, side)
        x = self.add("Conv", x, filters, strides=[stride] * 2, pads=[side // 2] * 4)
        parts = ["weight", "bias", "running_mean", "running_var"]
        norm = [self.constant(f"resnet.{name}.normalization.{part}", made) for part in parts]
        return self.add("BatchNormalization", x, *norm)

    def block(self, x: str, name: str, taken: int, narrow: int, stride: int) -> str:
        y = self.add("Relu", self.layer(x, f"{name}.layer.0", taken, narrow, 1))
        y = self.add("Relu", self.layer(y, f"{name}.layer.1", narrow, narrow, 3, stride))
        if taken != 4 * narrow:
            x = self.layer(x, f"{name}.shortcut", taken, 4 * narrow, 1, stride)
        y = self.layer(y, f"{name}.layer.2", narrow, 4 * narrow, 1)
        return self.add("Relu", self.add("Add", y, x))


def save_resnet50(path: Path, weights: Weights) -> None:
    """Its input is "x"."""
    made, taken = Builder(weights), 64
    x = made.add("Relu", made.layer("x", "embedder.embedder", 3, taken, 7, 2))
    x = made.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, depth in enumerate([3, 4, 6, 3]):
        for number in range(depth):
            name, stride = f"encoder.stages.{stage}.layers.{number}", 1 + (stage and not number)
            x, taken = made.block(x, name, taken, 64 << stage, stride), 256 << stage
    x = made.add("Flatten", made.add("GlobalAveragePool", x))
    last = (
        made.constant("classifier.1.weight", 1000, taken),
        made.constant("classifier.1.bias", 1000),
    )
    x = made.add("Gemm", x, *last, transB=1)
    graph = helper.make_graph(
        made.nodes,
        "ResNet-50",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", 3, 224, 224])],
        [helper.make_tensor_value_info(x, TensorProto.FLOAT, None)],
        made.constants,
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    path.write_bytes(model.SerializeToString())
