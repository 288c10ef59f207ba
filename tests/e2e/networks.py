"""Making ONNX models, and running tensors through `infer`."""

import struct
import subprocess
from pathlib import Path

import numpy as np
from harness import ROOT, require
from PIL import Image

RUNTIME = ROOT / "build/test-env/bin/python"


def save_tensor(path, array):
    sides = [*array.shape, *[0] * (6 - array.ndim)]
    Path(path).write_bytes(struct.pack("=7Q", array.ndim, *sides) + array.astype("f4").tobytes())


def load_tensor(path):
    data = Path(path).read_bytes()
    rank, *sides = struct.unpack("=7Q", data[:56])
    return np.frombuffer(data, "f4", offset=56).reshape(sides[:rank])


def make_model(onnx, nodes, sides, weights=(), opset=17):
    """From "x" to "y". A node is an operator, its inputs, its output and perhaps attributes.
    An input of "-" is left out."""
    from onnx import helper, numpy_helper

    graph = helper.make_graph(
        [
            helper.make_node(
                op,
                [name.strip("-") for name in inputs.split()],
                [output],
                **(rest[0] if rest else {}),
            )
            for op, inputs, output, *rest in nodes
        ],
        "test",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, sides)],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(array), name) for name, array in dict(weights).items()],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", opset)])


def by_onnx_runtime(inputs):
    """From the inputs for each model's file to its outputs."""
    require(RUNTIME.exists(), "ONNX Runtime, which tools/test installs")
    for path, arrays in inputs.items():
        np.save(f"{path}.in.npy", np.asarray(arrays, "f4"))
    subprocess.run([RUNTIME, ROOT / "tests/e2e/onnx_runtime.py", *inputs], check=True)
    return [np.load(f"{path}.out.npy") for path in inputs]


def prepared(picture, size, crop=0, mean=0, std=1, resample=Image.BILINEAR):
    """As torchvision does it, with channels first."""
    picture = picture.convert("RGB")
    width, height = size
    if crop:
        least = [int(side / crop) for side in size]
        width = max(least[0], least[1] * picture.width // picture.height)
        height = max(least[1], least[0] * picture.height // picture.width)
    left, top = (width - size[0]) // 2, (height - size[1]) // 2
    cut = picture.resize((width, height), resample).crop((left, top, left + size[0], top + size[1]))
    return ((np.asarray(cut) / 255 - mean) / std).transpose(2, 0, 1)[None]


def softmax(logits, axis=-1):
    raised = np.exp(logits - logits.max(axis, keepdims=True))
    return raised / raised.sum(axis, keepdims=True)


def infer_all(run, cases, *options):
    """Each case is a model's file, its input and further keys. All go in one run, for speed."""
    Path("a.pix").write_bytes(struct.pack("=4s4IB", b"PIX ", 1, 1, 1, 0, 0))
    text = "[read]\n"
    for number, (model, array, keys) in enumerate(cases):
        save_tensor(f"{number}.in", array)
        text += f"[in{number}]\nop=load_tensor\nfrom=read\nfile={number}.in\n"
        text += f"[infer{number}]\nop=infer\nmodel={model}\n{keys}\n"
        text += f"[out{number}]\nop=save_tensor\nfile={number}.out\n"
    Path("p.ini").write_text(text)
    run("run", "p.ini", "a.pix", *options)
    return [load_tensor(f"{number}.out.0") for number in range(len(cases))]
