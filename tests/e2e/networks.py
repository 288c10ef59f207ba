"""Making ONNX models, and running tensors through `infer`."""

import struct
from pathlib import Path

import numpy as np


def save_tensor(path, array):
    sides = [*array.shape, *[0] * (6 - array.ndim)]
    Path(path).write_bytes(struct.pack("=7Q", array.ndim, *sides) + array.astype("f4").tobytes())


def load_tensor(path):
    data = Path(path).read_bytes()
    rank, *sides = struct.unpack("=7Q", data[:56])
    return np.frombuffer(data, "f4", offset=56).reshape(sides[:rank])


def make_model(onnx, nodes, sides, weights=(), opset=17):
    """From "x" to "y". A node is an operator, its inputs, its output and perhaps attributes."""
    from onnx import helper, numpy_helper

    graph = helper.make_graph(
        [
            helper.make_node(op, inputs.split(), [output], **(rest[0] if rest else {}))
            for op, inputs, output, *rest in nodes
        ],
        "test",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, sides)],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(array), name) for name, array in dict(weights).items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])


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
