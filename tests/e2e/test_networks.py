"""Whole networks and odd convolutions, against ONNX Runtime."""

import functools
import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from networks import by_onnx_runtime, infer_all, make_model
from operators import under_oclgrind

EXPORTS = Path(__file__).parent / "families"
FAMILIES = sorted(path.name.split(".")[0] for path in EXPORTS.glob("*.onnx.gz"))
# What keeps the differences between inputs alive in a network that was never trained.
GAINS = {"mobilenet3": 2.6, "efficientnet": 2.6, "vit": 1.0}


def with_random_weights(onnx, family):
    model = onnx.load_from_string(gzip.decompress((EXPORTS / f"{family}.onnx.gz").read_bytes()))
    random, gain = np.random.default_rng(1), GAINS.get(family.split("-")[0], 2.0)
    for tensor in model.graph.initializer:
        if not tensor.raw_data:
            sides = list(tensor.dims)
            numbers = random.random(sides, "f4") - 0.5
            if len(sides) > 1:
                numbers *= (12 * gain / np.prod(sides[1:])) ** 0.5
            else:
                numbers = 0.05 * numbers + ("ln" in tensor.name and "weight" in tensor.name)
            tensor.raw_data = numbers.astype("f4").tobytes()
    onnx.save(model, "m.onnx")
    return [side.dim_value for side in model.graph.input[0].type.tensor_type.shape.dim[1:]]


def relative_error(found, exact):
    assert found.shape == exact.shape
    return np.abs(found - exact).max() / np.abs(exact).max()


@pytest.mark.plain
@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_matches_onnx_runtime(kit, onnx, family):
    batch = np.random.default_rng(2).normal(size=[2, *with_random_weights(onnx, family)])
    batch[1] = batch[1].cumsum(2) / 4
    ((exact,),) = by_onnx_runtime({"m.onnx": [batch]})
    assert relative_error(exact[0], exact[1]) > 0.05
    for device in ("as-cpu", "as-gpu") if family[:3] in ("mob", "vit", "une") else (kit.device,):
        (found,) = infer_all(kit, [("m.onnx", batch, "")], "--device", device)
        assert relative_error(found, exact) < 1e-3, device


def test_mnist_gives_its_reference_outputs(kit, onnx, shared_data):
    folder = shared_data / "models/mnist_8"
    inputs, outputs = (
        [onnx.numpy_helper.to_array(onnx.load_tensor(str(p))) for p in sorted(folder.glob(pattern))]
        for pattern in ("*/input_0.pb", "*/output_0.pb")
    )
    found = infer_all(kit, [(folder, array, "") for array in inputs])
    assert len(found) == 3 and max(map(relative_error, found, outputs)) < 1e-5


# Images, rows and columns; channels in, between and out; taps, and further attributes.
BLOCKS = [
    ((1, 3, 4), (8, 16, 8), 3, {"pads": [1, 1, 1, 1]}),
    ((2, 3, 2), (3, 5, 7), 2, {"pads": [1, 0, 0, 1]}),
    ((3, 13, 11), (3, 64, 72), 3, {"pads": [1, 1, 1, 1]}),
    ((1, 20, 15), (16, 40, 136), 3, {"strides": [2, 1], "dilations": [1, 2]}),
    ((2, 9, 9), (8, 48, 16), 1, {"group": 2}),
    ((1, 7, 30), (4, 12, 20), 5, {"pads": [2, 3, 1, 0], "group": 4}),
    ((1, 2, 1), (100, 200, 2), 1, {}),
]


def save_block(onnx, path, block, halved):
    """Three convolutions with a residual. All sums are exact in fp32, so that rounding
    where Weir does gives Weir's very numbers."""
    (images, rows, columns), (first, second, third), taps, attributes = block
    random = np.random.default_rng(rows)
    shapes = {
        "u": (second, first, 1, 1),
        "v": (third, second // attributes.get("group", 1), taps, taps),
        "w": (third, third, 1, 1),
        "bias": (third,),
    }
    weights = {name: random.integers(-3, 4, shape).astype("f4") for name, shape in shapes.items()}
    weights |= {"low": np.float32(-40), "high": np.float32(2500), "w": weights["w"] / 1024}
    nodes = []

    def add(op, inputs, output, attributes=None, rounds=False):
        nodes.append((op, inputs, output + "." * (rounds and halved), attributes or {}))
        if rounds and halved:
            nodes.append(("Cast", f"{output}.", f"{output}..", {"to": onnx.TensorProto.FLOAT16}))
            nodes.append(("Cast", f"{output}..", output, {"to": onnx.TensorProto.FLOAT}))

    add("Conv", "x u", "a")
    add("Relu", "a", "b", rounds=True)
    add("Conv", "b v bias", "c", attributes)
    add("Clip", "c low high", "d", rounds=True)
    add("Conv", "d w", "e")
    add("Add", "e d", "y", rounds=True)
    onnx.save(make_model(onnx, nodes, None, weights), path)
    return random.integers(-9, 10, (images, first, rows, columns))


def check_blocks(onnx, run, blocks, precision, device):
    cases, inputs = [], {}
    for number, block in enumerate(blocks):
        array = save_block(onnx, f"{number}.onnx", block, False)
        cases.append((f"{number}.onnx", array, f"precision={precision}"))
        save_block(onnx, f"{number}.exact", block, precision == "fp16")
        inputs[f"{number}.exact"] = [array]
    found = infer_all(run, cases, "--device", device)
    for block, ours, (exact,) in zip(blocks, found, by_onnx_runtime(inputs), strict=True):
        assert relative_error(ours, exact) < 2e-6, block


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
@pytest.mark.parametrize("device", ["as-cpu", "as-gpu"])
def test_convolutions_of_odd_shapes(kit, onnx, device, precision):
    check_blocks(onnx, kit, BLOCKS, precision, device)


@pytest.mark.plain
@pytest.mark.parametrize("precision, block", [("fp16", BLOCKS[0]), ("fp32", BLOCKS[1])])
def test_oclgrind_finds_nothing_in_a_gpus_tiles(kit, onnx, precision, block):
    check_blocks(onnx, functools.partial(under_oclgrind, kit), [block], precision, "as-gpu")


def test_constants_fold_and_unused_operators_do_not_count(kit, onnx):
    nodes = [
        ("ReduceMean", "w", "mean", {"axes": [1, 3]}),
        ("Sub", "w mean", "centred"),
        ("Conv", "x centred", "a"),
        ("Shape", "a", "sides"),
        ("Mod", "sides seven", "wrapped"),
        ("Clip", "wrapped one", "wanted"),
        ("Resize", "a - - wanted", "y", {"coordinate_transformation_mode": "asymmetric"}),
        ("ArgMax", "y", "unused"),
    ]
    random = np.random.default_rng(6)
    weights = {"w": random.random((4, 3, 2, 2), "f4"), "seven": [7, 7, 7, -7], "one": 1}
    onnx.save(make_model(onnx, nodes, None, weights), "m.onnx")
    array = random.normal(size=(1, 3, 13, 10))
    (found,) = infer_all(kit, [("m.onnx", array, "")])
    assert found.shape == (1, 4, 5, 1)
    assert relative_error(found, by_onnx_runtime({"m.onnx": [array]})[0][0]) < 1e-5


SPELLINGS = {
    "Swish": [("Sigmoid", "c", "g"), ("Mul", "c g", "y")],
    "HardSwish": [("HardSigmoid", "c", "g", {"alpha": 1 / 6}), ("Mul", "c g", "y")],
    "Gelu": [
        ("Div", "c root", "q"),
        ("Erf", "q", "e"),
        ("Add", "e one", "g"),
        ("Mul", "c g", "p"),
        ("Mul", "p half", "y"),
    ],
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_norm_residual_and_activation_join_their_convolution(kit, onnx, name):
    random = np.random.default_rng(3)
    weights = {key: random.random(4, "f4") + 0.5 for key in ("scale", "shift", "mean", "variance")}
    weights |= {"w": random.random((4, 4, 1, 1), "f4") - 0.5, "root": np.float32(2**0.5)}
    weights |= {"one": np.float32(1), "half": np.float32(0.5)}
    nodes = [
        ("Conv", "x w", "a"),
        ("BatchNormalization", "a scale shift mean variance", "b"),
        ("Add", "b x", "c"),
    ]
    onnx.save(make_model(onnx, nodes + SPELLINGS[name], None, weights), "m.onnx")
    array = 2 * random.normal(size=(1, 4, 1, 1))
    (found,) = infer_all(kit, [("m.onnx", array, "")], "--stats", "stats.json")
    assert relative_error(found, by_onnx_runtime({"m.onnx": [array]})[0][0]) < 1e-5
    assert json.loads(Path("stats.json").read_text())["kernel_launches"] == 3  # in, it, and out
