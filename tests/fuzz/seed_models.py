"""Tiny models, which between them have every kind of operator that Weir lowers."""

import json
import struct

import numpy as np
from networks import make_model


def ones(*sides):
    return np.ones(sides, "f4")


def reals(*values):
    return np.array(values, "f4")


WINDOW = {"strides": [2, 1], "pads": [1, 0, 1, 2], "dilations": [1, 2]}
POOL = {"kernel_shape": [2, 3], "ceil_mode": 1, **WINDOW}
CUBIC = {"mode": "cubic", "coordinate_transformation_mode": "align_corners", "exclude_outside": 1}

# Each is nodes, as make_model takes them, and their constants. The input is 1x2x4x4.
CASES = [
    ([("Identity", "x", "y")], {}),  # which takes no launch
    (
        [("Conv", "x w b", "c", WINDOW), ("BatchNormalization", "c b b b b", "n")]
        + [("Clip", "n - top", "y")],
        {"w": ones(2, 2, 2, 1), "b": ones(2), "top": ones()},
    ),
    (
        [("Conv", "x w", "c", {"group": 2, "auto_pad": "SAME_UPPER"}), ("Add", "c x", "y")],
        {"w": ones(2, 1, 2, 2)},
    ),
    (
        [("ConvTranspose", "x w", "y", {"output_padding": [1, 0], "group": 1, **WINDOW})],
        {"w": ones(2, 1, 2, 2)},
    ),
    ([("MaxPool", "x", "m", POOL), ("AveragePool", "x", "a", POOL), ("Div", "a m", "y")], {}),
    (
        [("Flatten", "x", "f", {"axis": 3}), ("Gemm", "f w b", "g", {"transB": 1, "alpha": 2.0})]
        + [("Softmax", "g", "y", {"axis": -1})],
        {"w": ones(2, 4), "b": ones(2)},
    ),
    (
        [("Transpose", "x", "t", {"perm": [1, 0, 3, 2]}), ("MatMul", "x t", "m")]
        + [("MatMul", "m w", "n"), ("LayerNormalization", "n s", "y", {"axis": 3})],
        {"w": ones(4, 2), "s": ones(2)},
    ),
    ([("LRN", "x", "y", {"size": 3})], {}),
    ([("Resize", "x - s", "y", CUBIC)], {"s": reals(1, 1, 2, 0.5)}),
    ([("Resize", "x - - s", "y", {"nearest_mode": "ceil"})], {"s": [1, 2, 3, 7]}),
    ([("Resize", "x - s", "y", {"mode": "linear"})], {"s": reals(1, 1, 0.5, 1)}),
    (
        [("Pad", "x p", "a", {"mode": "reflect"}), ("Pad", "a p v", "y")],
        {"p": [0, 0, 1, -1, 0, 0, 2, 1], "v": ones()},
    ),
    (
        [("Slice", "x s e a t", "c"), ("Concat", "c c", "d", {"axis": 2}), ("Tile", "d r", "y")],
        {"s": [3, 0], "e": [0, 9], "a": [2, -1], "t": [-2, 1], "r": [1, 2, 1, 2]},
    ),
    (
        [("Shape", "x", "s", {"start": 1}), ("Gather", "s i", "g"), ("Mul", "g g", "m")]
        + [("Unsqueeze", "m a", "u"), ("Concat", "u open", "c", {"axis": 0})]
        + [("Reshape", "x c", "y")],
        {"i": 1, "a": [0], "open": [-1]},
    ),
    (
        [("Range", "a b c", "r"), ("Gather", "x r", "g", {"axis": 3}), ("Squeeze", "g", "q")]
        + [("Split", "q s", "y", {"axis": 1})],
        {"a": 0, "b": 4, "c": 2, "s": [4]},
    ),
    (
        [("ConstantOfShape", "s", "c"), ("ReduceMax", "c", "m", {"axes": [0]})]
        + [("Cast", "m", "f", {"to": 1}), ("Expand", "f s", "e"), ("Less", "x e", "l")]
        + [("Where", "l x e", "y")],
        {"s": [4, 4]},
    ),
    (
        [("ReduceMean", "x", "m", {"axes": [1, 3], "keepdims": 0}), ("Pow", "m p", "q")]
        + [("Sigmoid", "q", "s"), ("Mul", "q s", "t"), ("Mod", "t p", "y", {"fmod": 1})],
        {"p": np.array(2, "f2")},
    ),
    (
        [("GlobalAveragePool", "x", "g"), ("PRelu", "g s", "p"), ("Dropout", "p", "d")]
        + [("Constant", "", "c", {"value_float": 2.0}), ("Sum", "d c x", "y")],
        {"s": np.ones((2, 1, 1))},
    ),
]


def onnx_models():
    import onnx

    models = [make_model(onnx, nodes, [1, 2, 4, 4], constants) for nodes, constants in CASES]
    for tensor in (tensor for model in models for tensor in model.graph.initializer):
        # As lists, whose members the target's mutator can change one by one.
        values = onnx.numpy_helper.to_array(tensor).ravel()
        if listed := {"int64": "int64_data", "float32": "float_data"}.get(values.dtype.name):
            getattr(tensor, listed).extend(values.tolist())
            tensor.ClearField("raw_data")
    return [model.SerializeToString() for model in models]


def resnet_weights():
    """One block of one channel. All the tensors share their bytes."""
    shapes = {"conv1.weight": [1, 3, 1, 1], "fc.weight": [2, 1], "fc.bias": [2]}
    shapes |= {f"layer1.0.conv{number}.weight": [1, 1, 1, 1] for number in (1, 2)}
    for norm in ["bn1", "layer1.0.bn1", "layer1.0.bn2"]:
        shapes |= {f"{norm}.{p}": [1] for p in ["weight", "bias", "running_mean", "running_var"]}
    header = {
        name: {"dtype": ["F32", "F16", "BF16"][number % 3], "shape": shape, "data_offsets": [0]}
        for number, (name, shape) in enumerate(shapes.items())
    }
    text = json.dumps(header, separators=(",", ":")).encode()
    return [struct.pack("<Q", len(text)) + text + ones(3).tobytes()]
