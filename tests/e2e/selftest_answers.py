"""Where the answers in tools/selftest/cases come from.

A picture's answer is the checksum of what Weir gives, and stands only if that picture agrees with
the reference that the operator's own tests use. A model's answer is ONNX Runtime's, and a
solver's is SciPy's.

Usage: selftest_answers.py BUILD    writes the cases' data and answers, by way of that build
"""

import json
import os
import sys
import tempfile
import zlib
from functools import partial
from pathlib import Path

import learning
import numpy as np
import systems
import test_color as color
import test_compose as compose
import test_custom as custom
import test_filters as filters
import test_geometry as geometry
import test_lut as lut
import test_profile as profile
import test_resize as resize
from harness import ROOT, Weir, files, records
from jpeg_writer import write_jpeg
from networks import by_onnx_runtime, make_model
from operators import any_noise, assert_close
from pictures import encoded, grayscale, load, negative, photo, save, sepia, through
from PIL import Image
from scipy.io import mmread, mmwrite
from scipy.sparse import coo_matrix
from skyline_reference import horizon
from test_skyline import drawn
from test_stats import assert_measured

CASES = ROOT / "tools/selftest/cases"
DATA = CASES / "data"
RIDGE = [5] * 6 + [8] * 9 + [4] * 5
SKY_SIZE = (len(RIDGE), 12)
JPEG_NEEDS = {"local_memory": 32768, "group_size": 256}


def long_run(image):
    unit = color.matrix(image / 65535)
    unit[:, :5, 0] = 1 - unit[:, :5, 0]
    unit[..., :3] = 1 - unit[..., :3]
    return color.flatten(unit) * 65535


# For each case that pulls pictures: the reference, and how far beyond rounding they may be from it.
PICTURES = {
    "adjust": (partial(color.adjust, gamma=0.7, contrast=0.8), 0),
    "blend": (lambda image: 255 * compose.composite(image, image[::-1, ::-1], "overlay", 0.5), 0),
    "blur": (partial(filters.blur, sigma=2), 0.15 / 255),
    "color": (long_run, 4e-6),
    "contract": (np.float64, 0),
    "convolve": (partial(filters.convolve, weights=filters.LOPSIDED / 13, offset=0.1), 0),
    "custom": (custom.sloped(2), 0),
    "dilate": (partial(filters.rank, pick=np.max, radius=4), 0),
    "edges": (partial(filters.edges, scale=0.3), 0),
    "equalize": (color.equalize, 0),
    "jpeg-decode": (np.float64, 0),
    "lut": (partial(lut.look, table=lut.grid), 0),
    "median": (partial(filters.rank, pick=np.median), 0),
    "overlay": (compose.overlaid(lambda w, h: (w - 2, h - 2), opacity=0.8), 0),
    "pad": (geometry.padded(5, 5, 5, 5), 0),
    "profile": (profile.wide_to_narrow, 0.2 / 255),
    "resize": (partial(resize.scale, factor=0.37), 5e-6),
    "rotate": (geometry.rotated(17.5), 1e-5),
    "sepia": (lambda image: 255 - sepia(image), 0),
    "sharpen": (partial(filters.sharpen, amount=1.5), 2e-6),
    "skyline": (lambda image: np.float64(drawn(image, horizon(image))), 0),
    "threshold": (lambda image: color.threshold(through(image, grayscale)), 0),
    "turn": (lambda image: np.float64(np.rot90(image)), 0),
    "turn-fused": (lambda image: np.rot90(negative(image)), 0),
    "wide": (lambda image: 255 - sepia(255 - image), 0),
}


def inputs_of(name):
    lines = (CASES / f"{name}.ini").read_text().splitlines()
    path = CASES / next(line for line in lines if line.startswith("path")).split(" = ")[1]
    return sorted(path.iterdir()) if path.is_dir() else [path]


def run_instead(weir, name, old, new):
    """Runs the case with a part of it replaced, into a folder of its name."""
    text = (CASES / f"{name}.ini").read_text().replace("= data/", f"= {DATA}/")
    Path("p.ini").write_text(text.replace(old, new))
    weir("run", "p.ini", "-o", name)


def checksum(data):
    return f"{zlib.crc32(data):08x}"


def picture_sheet(weir, name):
    reference, slack = PICTURES[name]
    run_instead(weir, name, "[pull]", "[write]\nformat = png")
    items = []
    for path in inputs_of(name):
        result = load(f"{name}/{path.stem}.png")
        assert_close(result, reference(load(path)), slack, name)
        items.append({"sides": list(result.shape), "crc32": checksum(result.tobytes())})
    if name == "jpeg-decode":  # the host would redo in silence what the device got wrong
        counts = {"jpeg": {"device_decodes": len(items)}}
        return {"needs": JPEG_NEEDS, "answer": {"items": items, "stats": counts}}
    return {"answer": {"items": items}}


def encoding_sheet(weir, name):
    run_instead(weir, name, "encoder = device", "encoder = host")
    sums = {file: checksum(data) for file, data in files(name).items()}
    counts = {"jpeg": {"device_encodes": len(sums)}}
    return {"needs": JPEG_NEEDS, "answer": {"files": sums, "stats": counts}}


def stats_sheet(weir, name):
    run_instead(weir, name, "[pull]", "[report]")
    items = []
    for path, record in zip(inputs_of(name), records(f"{name}/report.jsonl"), strict=True):
        assert_measured(record, load(path))
        items.append({"fields": {key: value for key, value in record.items() if key != "path"}})
    return {"answer": {"items": items}}


def evolution_sheet(weir, name):
    """Its two scores must add up to the errors that NumPy finds in its model."""
    run_instead(weir, name, "[pull]", "[write_bytes]")
    model, table = (
        learning.model_in(name),
        np.loadtxt(inputs_of(name)[0], delimiter=",", skiprows=1),
    )
    learnt, held_out = model["training"], model["held_out"]
    span = model["label"]["high"] - model["label"]["low"]
    squares = (
        learnt["rows"] * (1 - learnt["fitness"]) + held_out["rows"] * (held_out["rmse"] / span) ** 2
    )
    assert (
        abs(1 - squares / len(table) - learning.fitness_of(model, table[:, :-1], table[:, -1]))
        < 1e-6
    )
    return {"answer": {"items": [{"fields": {"training": learnt, "held_out": held_out}}, {}]}}


def by_model(name, model, size):
    """The case's picture, resized by Pillow in float, and then through ONNX Runtime."""
    planes = np.float32(load(inputs_of(name)[0]) / 255).transpose(2, 0, 1)
    tensor = [np.asarray(Image.fromarray(plane).resize(size, Image.BILINEAR)) for plane in planes]
    save(model, (DATA / model).read_bytes())
    return by_onnx_runtime({model: [[tensor]]})[0][0].astype(float)


def model_sheet(item, tolerance):
    return {"needs": {"operators": ["infer"]}, "tolerance": tolerance, "answer": {"items": [item]}}


def network_sheet(weir, name):
    output = by_model(name, "layers.onnx", (8, 6))
    item = {"sides": list(output.shape), "values": output.round(5).ravel().tolist()}
    return model_sheet(item, 0.01 if name.endswith("fp16") else 1e-4)


def segment_sheet(weir, name):
    mask = 255 / (1 + np.exp(-by_model(name, "sky.onnx", SKY_SIZE)))
    return model_sheet({"values": mask.round(1).ravel().tolist()}, 0.6)


def modelled_skyline_sheet(weir, name):
    rows = (by_model(name, "sky.onnx", SKY_SIZE)[0, 0] > 0).sum(0).tolist()
    return model_sheet({"fields": {"skyline": rows}}, 0)


def solver_sheet(item):
    return {"needs": {"extension": "cl_khr_fp64"}, "tolerance": 1e-8, "answer": {"items": [item]}}


def solution_sheet(weir, name):
    sides = np.loadtxt(DATA / "sides.csv", delimiter=",")
    once = systems.solution(mmread(DATA / "grid.mtx"), sides)
    twice = systems.solution(systems.tridiagonal(len(sides)), once)
    return solver_sheet({"sides": list(sides.shape), "values": twice.round(9).ravel().tolist()})


def shared_solution_sheet(weir, name):
    side = mmread(DATA / "long.mtx").toarray().ravel()
    *_, last = steps = systems.residuals(systems.tridiagonal(len(side), 40), side, 3)
    assert steps[-2] > 1e-4 > last
    return solver_sheet({"fields": {"iterations": len(steps), "residual": round(last, 12)}})


MODELS = {
    "network-fp16": network_sheet,
    "network-fp32": network_sheet,
    "segment": segment_sheet,
    "skyline-model": modelled_skyline_sheet,
    "solve": solution_sheet,
    "solve-shared": shared_solution_sheet,
}
EXACT = dict.fromkeys(PICTURES, picture_sheet) | {
    "evolve": evolution_sheet,
    "jpeg-encode": encoding_sheet,
    "stats": stats_sheet,
}


def write_models():
    import onnx

    random = np.random.default_rng(7)
    shapes = {"u": (16, 3, 3, 3), "v": (24, 16, 1, 3), "bias": (24,), "w": (24, 24, 1, 1)}
    weights = {
        name: np.float32(random.normal(size=shape) / np.prod(shape[1:]) ** 0.5)
        for name, shape in shapes.items()
    }
    weights |= {"scales": np.float32([1, 1, 2, 1]), "rows": [1, 4, 6, 24], "tenth": np.float32(0.1)}
    nodes = [
        ("Conv", "x u", "a", {"pads": [1] * 4}),
        ("Relu", "a", "b"),
        ("MaxPool", "b", "c", {"kernel_shape": [2, 2], "strides": [2, 2]}),
        ("Conv", "c v bias", "d", {"pads": [0, 1, 0, 1]}),
        ("Conv", "d w", "e"),
        ("Add", "e d", "f"),
        ("Resize", "f - scales", "g", {"mode": "linear"}),
        ("Reshape", "g rows", "h"),
        ("Tanh", "h", "i"),
        ("Transpose", "i", "j", {"perm": [0, 1, 3, 2]}),
        ("MatMul", "i j", "k"),
        ("ReduceMean", "k", "l", {"axes": [1]}),
        ("Mul", "l tenth", "m"),
        ("Softmax", "m", "n"),
        ("Add", "m n", "y"),
    ]
    onnx.save(make_model(onnx, nodes, [1, 3, 6, 8], weights), DATA / "layers.onnx")
    blue = {"w": np.float32([0, -4, 4]).reshape(1, 3, 1, 1)}
    sky = make_model(onnx, [("Conv", "x w", "y")], [1, 3, *SKY_SIZE[::-1]], blue)
    onnx.save(sky, DATA / "sky.onnx")


def write_systems():
    mmwrite(DATA / "grid.mtx", systems.grid(4, 3), precision=2)
    sides = np.random.default_rng(3).integers(-99, 99, (12, 2)) / [1, 8]
    np.savetxt(DATA / "sides.csv", sides, "%g", ",")
    spikes = ([3, -2, 5, 1], ([0, 255, 512, 1026], [0] * 4))
    mmwrite(DATA / "long.mtx", coo_matrix(spikes))


def write_data():
    above = np.arange(SKY_SIZE[1])[:, None, None] < np.array(RIDGE)[:, None]
    scene = np.asarray(photo(45, 35)) // 2 + any_noise(45, 35) // 8
    contents = {
        "rgb/large.png": any_noise(45, 13),
        "rgb/tiny.png": any_noise(3, 2),
        "deep/alpha.png": any_noise(19, 11, 4, np.uint16),
        "gray.png": any_noise(19, 11, 1, np.uint16),
        "small.png": any_noise(*SKY_SIZE),
        "ridge.png": np.uint8(np.where(above, [10, 20, 240], [30, 230, 20])),
        "mark.png": compose.MARKS["mark.png"],
        "jpeg/usual.jpg": encoded(scene, "JPEG", quality=90),
        "jpeg/shared.jpg": write_jpeg(
            scene[:19, :33], "422", np.random.default_rng(1), restart=3, tables=(3, 3, 3)
        ),
        "wide.icc": profile.PROFILES["wide"],
        "narrow.icc": profile.PROFILES["narrow"],
        "slope.cl": (
            "/* The slope along a diagonal, with the last column lightened. */\n"
            + custom.SLOPE.replace("REACH", "2")
        ).encode(),
    }
    for name, content in contents.items():
        save(DATA / name, content)
    lut.write_cube("LUT_3D_SIZE 5", lut.GRID)
    save(DATA / "look.cube", Path("a.cube").read_bytes())
    learning.save_table(DATA / "curves.csv", *learning.curved(20))
    write_models()
    write_systems()


def main(build):
    weir = Weir(build)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_data()
        for name, make in (EXACT | MODELS).items():
            (CASES / f"{name}.json").write_text(json.dumps(make(weir, name)) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
