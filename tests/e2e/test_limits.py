"""Inputs beyond the limits in docs/limits.md, and others that fuzzing has found, are refused."""

import struct
from pathlib import Path

import pytest
from harness import pipeline
from networks import make_model
from pictures import noise, save

pytestmark = pytest.mark.plain


def check_model(weir, file):
    save("a.png", noise(4, 4))
    return weir("run", "-e", f"segment model={file}", "a.png", "-o", "out", status=2).stderr


def test_stages_and_keys_are_counted(weir):
    def refusal(stages, keys):
        section = "".join(f"k{key} = 1\n" for key in range(keys))
        text = "".join(f"[s{stage}]\n{section}" for stage in range(stages))
        return weir("check", pipeline(text), status=2).stderr

    assert "p.ini:4097: more than 4096 stages" in refusal(5000, 0)
    assert "p.ini:1026: more than 1024 keys in a stage" in refusal(1, 2000)
    assert "p.ini:101002: more than 100000 keys in all" in refusal(1100, 100)
    assert "more than 4096 stages" in weir("check", "-e", "sepia!" * 5000, status=2).stderr


def test_repeated_operators_take_the_first_free_name(weir):
    plan = weir("graph", "-e", "sepia ! negative ! SEPIA ! sepia ! sepia", "--no-fuse").stdout
    assert all(name in plan for name in [b"SEPIA2", b"sepia3", b"sepia4"])
    assert b"sepia5" not in plan


def test_an_operator_without_a_name_is_one_that_weir_lacks(weir, onnx):
    onnx.save(make_model(onnx, [("", "x", "y")], [1, 3, 4, 4]), "m.onnx")
    assert "operators that Weir lacks: (unnamed)" in check_model(weir, "m.onnx")


@pytest.mark.parametrize(
    "last",
    [
        ("Neg", "c", "y"),
        ("ReduceSum", "c", "y"),
        ("Pad", "x pads", "y"),
    ],
    ids=lambda node: node[0],
)
def test_a_small_model_cannot_ask_for_gigabytes_of_constants(weir, onnx, last):
    weights = {"sides": [1 << 30], "pads": [0] * 7 + [1 << 28]}
    nodes = [("ConstantOfShape", "sides", "c"), last]
    onnx.save(make_model(onnx, nodes, [1, 3, 4, 4], weights), "m.onnx")
    assert "far more constants than it holds" in check_model(weir, "m.onnx")


def test_nodes_are_counted(weir, onnx):
    model = make_model(onnx, [("Relu", "x", "y")], [1, 3, 4, 4])
    model.graph.MergeFromString(b"\x0a\0" * 100_000)  # empty nodes
    onnx.save(model, "m.onnx")
    assert "more than 100000 nodes" in check_model(weir, "m.onnx")


def test_a_huge_header_of_safetensors_is_not_read(weir, onnx):
    with Path("m.safetensors").open("wb") as file:
        file.write(struct.pack("<Q", 200 << 20))
        file.truncate(201 << 20)
    assert "more than 100 MiB of JSON" in check_model(weir, "m.safetensors")
