"""ONNX's own test cases, for the operators and types that docs/models.md claims."""

import functools
import re
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, require
from networks import infer_all
from operators import under_oclgrind

DATA = Path("/usr/share/libonnx-testdata/data")
PAGE = (ROOT / "docs/models.md").read_text()
CLAIMED = set(re.findall(r"\w+", PAGE.partition("<!-- operators -->")[2].partition("\n\n")[0]))
FLOAT, INT32, INT64, BOOL = 1, 6, 7, 9
WINDOWS = {"AveragePool", "Conv", "ConvTranspose", "MaxPool"}


def read_arrays(onnx, folder, kind):
    from onnx import numpy_helper

    paths = sorted(folder.glob(f"test_data_set_0/{kind}_*.pb"))
    return [numpy_helper.to_array(onnx.load_tensor(str(path))) for path in paths]


def is_beyond_the_limits(node, rank):
    """The ones that the page lists beside the operators."""
    words = {attribute.name: attribute.s or attribute.i for attribute in node.attribute}
    return (
        (node.op_type in WINDOWS and rank > 4)
        or (node.op_type in ("MaxPool", "Dropout") and len(node.output) > 1)
        or words.get("training_mode")
        or (node.op_type == "Dropout" and len(node.input) > 2)
        or words.get("coordinate_transformation_mode") == b"tf_crop_and_resize"
        or (node.op_type == "Cast" and words["to"] != FLOAT)
    )


def adapt(onnx, folder):
    """Inputs after the first become constants. None for a case that is not claimed."""
    from onnx import numpy_helper

    model = onnx.load(str(folder / "model.onnx"))
    graph = model.graph
    constants = {tensor.name for tensor in graph.initializer}
    ports = [port for port in graph.input if port.name not in constants]
    types = [port.type.tensor_type.elem_type for port in [*ports, *graph.output]]
    if not {node.op_type for node in graph.node} <= CLAIMED or any(n.domain for n in graph.node):
        return None
    if FLOAT not in types[: len(ports)] or not set(types) <= {FLOAT, INT32, INT64, BOOL}:
        return None
    inputs, outputs = (read_arrays(onnx, folder, kind) for kind in ("input", "output"))
    first = 0 if graph.node[0].op_type != "Where" else 1
    if types[first] != FLOAT or graph.node[0].op_type == "Range":  # whose size depends on values
        return None
    if any(is_beyond_the_limits(node, inputs[0].ndim) for node in graph.node):
        return None
    if any(not array.size or array.ndim > 6 for array in [inputs[first], *outputs]):
        return None
    for number, (port, array) in enumerate(zip(ports, inputs, strict=True)):
        if number != first:
            graph.initializer.append(numpy_helper.from_array(array, port.name))
    return model, inputs[first], outputs


@functools.cache
def claimed_cases(onnx):
    require(DATA.exists(), "libonnx-testdata")
    found = {path.parent.name: adapt(onnx, path.parent) for path in DATA.glob("*/*/model.onnx")}
    return {name: case for name, case in sorted(found.items()) if case}


def check(onnx, run, names, *options):
    cases, expected = [], []
    for name in names:
        model, array, outputs = claimed_cases(onnx)[name]
        onnx.save(model, f"{name}.onnx")
        for port, output in zip(model.graph.output, outputs, strict=True):
            cases.append((f"{name}.onnx", array, f"output={port.name}"))
            expected.append((name, output))
    wrong = [
        name
        for (name, exact), found in zip(expected, infer_all(run, cases, *options), strict=True)
        if found.shape != exact.shape or not np.allclose(found, exact, 1e-3, 1e-5, equal_nan=True)
    ]
    assert wrong == []


@pytest.mark.parametrize("device", ["as-cpu", "as-gpu"])
def test_every_claimed_case_passes(kit, onnx, device):
    names = list(claimed_cases(onnx))
    check(onnx, kit, names, "--device", device)
    assert f"{len(names)} cases" in PAGE


@pytest.mark.plain
@pytest.mark.parametrize("device", ["as-cpu", "as-gpu"])
def test_oclgrind_finds_nothing(kit, onnx, device):
    names = """where_example Conv2d_depthwise_padded add_bcast averagepool_2d_ceil
        matmul_4d softmax_axis_1 resize_upsample_scales_cubic ReflectionPad2d concat_2d_axis_1"""
    if device == "as-cpu":  # a GPU's tiles take long, and have a test of their own
        names += " Conv1d_groups Conv2d_depthwise_with_multiplier ConvTranspose2d Linear"
    chosen = [f"test_{name}" for name in names.split()]
    check(onnx, functools.partial(under_oclgrind, kit), chosen, "--device", device)
