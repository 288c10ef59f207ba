"""tensor, classify, segment and skyline with small models, and what is said of faulty ones."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from harness import pipeline
from networks import by_onnx_runtime, load_tensor, make_model, prepared, softmax
from operators import under_oclgrind
from pictures import load, noise, photo, save
from PIL import Image

NAMES = ["ant", 'b"ee', "cät", "dog, or wolf", "eel"]
SIZES = [(90, 60), (31, 77), (16, 12), (200, 9), (5, 5)]


def save_photos(sizes=SIZES):
    Path("in").mkdir()
    pictures = [photo(*size) for size in sizes]
    for number, picture in enumerate(pictures):
        picture.save(f"in/{number}.png")
    return pictures


def classifier(onnx, batch="n", last=False, ending=()):
    random = np.random.default_rng(4)
    weights = {
        "w": random.normal(size=(6, 3, 3, 3)),
        "v": random.normal(size=(5, 6 * 10 * 14)) / 40,
    }
    nodes = [
        ("Transpose", "x", "first", {"perm": [0, 3, 1, 2] if last else [0, 1, 2, 3]}),
        ("Conv", "first w", "a"),
        ("Relu", "a", "b"),
        ("Flatten", "b", "c"),
        ("Gemm", "c v", "d", {"transB": 1}),
        (ending or "Identity", "d", "y"),
    ]
    sides = [batch, 12, 16, 3] if last else [batch, 3, 12, 16]
    return make_model(onnx, nodes, sides, {key: w.astype("f4") for key, w in weights.items()})


def check_labels(onnx, kit, keys, top=3, names=None, **preparation):
    """Against the plain classifier, whatever form of it the keys name."""
    pictures = save_photos()
    onnx.save(classifier(onnx), "plain.onnx")
    tensors = [prepared(picture, (16, 12), **preparation) for picture in pictures]
    expected = softmax(by_onnx_runtime({"plain.onnx": tensors})[0][:, 0])
    assert np.ptp(expected, axis=0).max() > 0.1
    done = kit("run", pipeline(f"[read] / [classify] / {keys} / [report]"), "in", "-o", "-")
    for line, scores in zip(done.stdout.splitlines(), expected, strict=True):
        labels = json.loads(line)["labels"]
        found = [label["score"] for label in labels]
        assert np.allclose(found, np.sort(scores)[::-1][:top], atol=0.01)
        assert np.allclose(found, [scores[label["index"]] for label in labels], atol=0.01)
        assert all(label.get("label") == (names and names[label["index"]]) for label in labels)


@pytest.mark.parametrize(
    "form", [{}, {"batch": 1}, {"batch": 2}, {"last": True}, {"ending": "Softmax"}], ids=str
)
def test_any_form_of_a_model_gives_the_same_labels(kit, onnx, form):
    onnx.save(classifier(onnx, **form), "m.onnx")
    Path("names.txt").write_bytes("\ufeff".encode() + "\r\n".join([*NAMES, ""]).encode())
    check_labels(onnx, kit, "model = m.onnx / labels = names.txt", names=NAMES, crop=0.875)


def test_a_folder_gives_weights_settings_and_labels(kit, onnx):
    Path("m").mkdir()
    outside = {"save_as_external_data": True, "location": "weights", "size_threshold": 0}
    onnx.save(classifier(onnx), "m/model.onnx", **outside)
    assert Path("m/model.onnx").stat().st_size < 1000
    colors = {"mean": [0.2, 0.5, 0.4], "std": [0.9, 1.2, 1.0]}
    settings = {f"image_{key}": value for key, value in colors.items()} | {
        "size": 16,
        "resample": 3,
    }
    Path("m/preprocessor_config.json").write_text(json.dumps(settings))
    Path("m/config.json").write_text(json.dumps({"id2label": dict(enumerate(NAMES))}))
    check_labels(onnx, kit, "model = m / top = 9", 5, NAMES, resample=Image.BICUBIC, **colors)


@pytest.mark.plain
def test_oclgrind_finds_nothing_in_classify(kit, onnx):
    onnx.save(make_model(onnx, [("GlobalAveragePool", "x", "y")], [2, 3, 5, 7]), "m.onnx")
    for channel in range(3):
        save(f"in/{channel}.png", noise(9, 4 + channel) // 4 + np.uint8(99 * np.eye(3)[channel]))
    stages = pipeline("[read] / [classify] / model = m.onnx / [report]")
    done = under_oclgrind(kit, "run", stages, "in", "-o", "-", "--device", "as-peer")
    assert [json.loads(one)["labels"][0]["index"] for one in done.stdout.splitlines()] == [0, 1, 2]


@pytest.mark.parametrize(
    "keys, preparation, arrange",
    [
        ("size = 20 14", {}, lambda t: t),
        ("size = 20 14 / crop = 0.8 / order = bgr", {"crop": 0.8}, lambda t: t[:, ::-1]),
        (
            "size = 20 14 / mean = .1 .5 .9 / std = 2 / layout = nhwc / filter = bicubic",
            {"mean": [0.1, 0.5, 0.9], "std": 2, "resample": Image.BICUBIC},
            lambda t: t.transpose(0, 2, 3, 1),
        ),
        (
            "size = 20 14 / order = gray",
            {},
            lambda t: np.einsum("nchw,c->nhw", t, [0.299, 0.587, 0.114])[:, None],
        ),
    ],
)
def test_tensor_resizes_as_pillow_does(kit, onnx, keys, preparation, arrange):
    pictures = save_photos()
    kit("run", pipeline(f"[read] / [tensor] / {keys} / [save_tensor] / file = t"), "in")
    for number, picture in enumerate(pictures):
        expected = arrange(prepared(picture, (20, 14), **preparation))
        found = load_tensor(f"t.{number}")
        assert found.shape == expected.shape and np.abs(found - expected).max() < 1.1 / 255


def test_tensor_feeds_infer_in_a_fixed_batch(kit, onnx):
    pictures = save_photos()
    onnx.save(classifier(onnx, batch=3), "m.onnx")
    onnx.save(classifier(onnx), "plain.onnx")
    stages = "[tensor] / size = 16 12 / [infer] / model = m.onnx / [save_tensor] / file = t"
    kit("run", pipeline(f"[read] / {stages}"), "in")
    (expected,) = by_onnx_runtime({"plain.onnx": [prepared(one, (16, 12)) for one in pictures]})
    assert np.abs([load_tensor(f"t.{n}") for n in range(5)] - expected).max() < 0.03


def save_color_model(onnx, rows, bias, path="m.onnx", size=(16, 12)):
    """Each class's logit is a weighted sum of a pixel's channels."""
    weights = {"w": np.float32(rows)[..., None, None], "b": np.float32(bias)}
    onnx.save(make_model(onnx, [("Conv", "x w b", "y")], [1, 3, *size[::-1]], weights), path)


def enlarged_logits(picture, rows, bias):
    logits = np.einsum("chw,kc->khw", prepared(picture, (16, 12))[0], rows)
    planes = [
        Image.fromarray(np.float32(one)).resize(picture.size, Image.BILINEAR) for one in logits
    ]
    return np.dstack(planes) + bias


@pytest.mark.parametrize("classes, keys", [(1, ""), (3, "class=2"), (3, "")])
def test_segment_gives_a_mask_at_the_pictures_size(kit, onnx, classes, keys):
    rows, bias = [[4, -4, 0], [0, 4, -4], [-4, 0, 4]][:classes], [0.1, 0, -0.2][:classes]
    save_color_model(onnx, rows, bias)
    pictures = save_photos(SIZES[:3])
    kit("run", "-e", f"segment model=m.onnx {keys}", "in", "-o", "out")
    for number, picture in enumerate(pictures):
        logits, mask = enlarged_logits(picture, rows, bias), load(f"out/{number}.png")[..., 0]
        if classes == 1:
            assert np.abs(mask - 255 / (1 + np.exp(-logits[..., 0]))).max() < 2.5
        elif keys:
            assert np.abs(mask - 255 * softmax(logits)[..., 2]).max() < 2.5
        else:
            assert (mask == logits.argmax(2)).mean() > 0.98


def test_a_map_may_be_probabilities_with_its_classes_last(kit, onnx):
    nodes = [
        ("Mul", "x gain", "a"),
        ("Softmax", "a", "b", {"axis": 1}),
        ("Slice", "b zero two one", "c"),
        ("Transpose", "c", "y", {"perm": [0, 2, 3, 1]}),
    ]
    weights = {"gain": np.float32(20), "zero": [0], "one": [1], "two": [2]}
    onnx.save(make_model(onnx, nodes, [1, 3, 12, 16], weights), "m.onnx")
    green = np.arange(12 * 16).reshape(12, 16) % 5 == 0
    save("a.png", np.uint8(255 * np.dstack([~green, green, 0 * green])))
    kit("run", "-e", "segment model=m.onnx class=1", "a.png", "-o", "b.png")
    assert np.array_equal(load("b.png")[..., 0], 255 * green)


def test_transformers_rarer_settings_are_heeded(kit, onnx):
    Path("m/onnx").mkdir(parents=True)
    onnx.save(
        make_model(onnx, [("GlobalAveragePool", "x", "y")], [1, 3, 2, 2]), "m/onnx/model.onnx"
    )
    settings = {"image_mean": [0.25] * 3, "image_std": [0.5] * 3, "rescale_factor": 1 / 127.5}
    settings |= dict.fromkeys(["include_top", "rescale_offset", "do_flip_channel_order"], True)
    Path("m/onnx/preprocessor_config.json").write_text(json.dumps(settings))
    save("a.png", np.full((2, 2, 3), (255, 51, 0), np.uint8))
    (line,) = kit.lines("-e", "classify model=m scores=probabilities ! report", "a.png")
    assert [(one["index"], round(one["score"], 4)) for one in line["labels"]] == [
        (2, 3),
        (1, -3.4),
        (0, -5),
    ]


@pytest.mark.parametrize(
    "file, settings",
    [
        (
            "preprocessor_config",
            {
                "size": {"height": 20, "width": 20},
                "crop_size": 16,
                "image_mean": 0.5,
                "image_std": 0.25,
            },
        ),
        (
            "config",
            {
                "pretrained_cfg": {
                    "crop_mode": "squash",
                    "crop_pct": 0.8,
                    "mean": [0.5],
                    "std": [0.25],
                }
            },
        ),
    ],
)
def test_a_folder_may_stretch_before_it_crops(kit, onnx, file, settings):
    model = make_model(onnx, [("Identity", "x", "y")], [1, 3, 16, 16])
    save("m/model.onnx", model.SerializeToString())
    Path(f"m/{file}.json").write_text(json.dumps(settings))
    picture = photo(90, 30)
    picture.save("a.png")
    kit("run", pipeline("[read] / [tensor] / model = m / [save_tensor] / file = t"), "a.png")
    cut = picture.resize((20, 20), Image.BILINEAR).crop((2, 2, 18, 18))
    assert np.abs(load_tensor("t.0") - prepared(cut, (16, 16), 0, 0.5, 0.25)).max() < 4.1 / 255

    Path(f"m/{file}.json").write_text(json.dumps(settings).replace("0.25", "0"))
    assert "its std one above zero" in kit("check", "p.ini", status=2).stderr


def save_two_horizons():
    """A bold one that the picture suggests, and below it a faint one between green and blue."""
    y, x = np.ogrid[:40, :60]
    image = np.where((y < 10)[..., None], (220, 220, 240), (40, 40, 60)) + 0 * x[..., None]
    ridge = 22 + (x > 30) * 6
    image[y >= ridge] = (40, 55, 45)
    save("a.png", image.astype(np.uint8))
    return ridge[0].tolist()


def skyline_rows(run, *settings):
    options = [word for one in settings for word in ("--set", f"skyline.{one}")]
    run("run", "skyline", "a.png", "-o", "out", *options)
    return json.loads(Path("out/skyline.jsonl").read_text())["skyline"]


def test_skyline_follows_a_sky_model(kit, onnx):
    ridge = save_two_horizons()
    assert set(skyline_rows(kit)) == {10}
    save_color_model(onnx, [[0, -99, 99]], [0], size=(60, 40))
    assert skyline_rows(kit, "model=m.onnx") == ridge
    assert (load("out/a.png")[22, 5] == (255, 0, 0)).all()

    save_color_model(onnx, [[0, 0, 0], [0, -99, 99]], [0, 0], size=(60, 40))
    said = kit("check", "skyline", "--set", "skyline.model=m.onnx", status=2).stderr
    assert "give the sky's number with class" in said
    Path("config.json").write_text('{"id2label": {"0": "land", "1": "Sky"}}')
    assert skyline_rows(kit, "model=m.onnx") == ridge


@pytest.mark.plain
def test_oclgrind_finds_nothing_in_maps(kit, onnx):
    def run(*arguments):
        under_oclgrind(kit, *arguments, "--device", "as-peer")

    ridge = save_two_horizons()
    nodes = [("Mul", "x w", "a"), ("ReduceSum", "a axes", "y")]
    weights = {"w": np.float32([0, -99, 99])[:, None, None], "axes": [1]}
    onnx.save(make_model(onnx, nodes, [1, 3, 40, 2], weights), "m.onnx")
    assert skyline_rows(run, "model=m.onnx")[:9] == ridge[:9]
    run("run", "-e", "segment model=m.onnx", "a.png", "-o", "b.png")
    assert (load("b.png")[:22, :9] > 200).all() and (load("b.png")[22:, :9] < 50).all()


def refusal(weir, keys):
    save("a.png", noise(4, 4))
    done = weir("run", pipeline(f"[read] / [classify] / {keys} / [report]"), "a.png", status=2)
    assert done.stderr.startswith("p.ini:") and not done.stdout
    return done.stderr


def test_faults_are_named_before_any_photo_is_read(weir, onnx):
    model = classifier(onnx)
    save("cut.onnx", model.SerializeToString()[:-300])
    assert "cut.onnx: it is damaged" in refusal(weir, "model = cut.onnx")
    nested = b""
    for tag in b"\x32\x2a\x0a" * 3000 + b"\x3a":  # a graph in an attribute of a node of a graph
        size = len(nested)
        nested = bytes([tag, size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + nested
    save("deep.onnx", nested)
    assert "deep.onnx: it is damaged" in refusal(weir, "model = deep.onnx")
    assert "absent.onnx" in refusal(weir, "model = absent.onnx")

    onnx.save(model, "m.onnx")
    Path("names.txt").write_text("\n".join(NAMES[:4]))
    said = refusal(weir, "model = m.onnx / labels = names.txt")
    assert "5 classes, but" in said and "names.txt has 4 labels" in said
    assert "it takes ?x3x12x16, not 1x3x9x9" in refusal(weir, "model = m.onnx / size = 9")

    onnx.save(classifier(onnx, ending="Hardmax"), "odd.onnx")
    assert "operators that Weir lacks: Hardmax" in refusal(weir, "model = odd.onnx")
    lines = [
        line.split() for line in weir("model", "info", "odd.onnx").stdout.decode().splitlines()
    ]
    assert ["input", "x:", "?x3x12x16,", "floats"] in lines and ["unsupported", "Hardmax"] in lines


@pytest.mark.parametrize("location", ["../outside", "/etc/hostname", "absent"])
def test_external_weights_stay_in_the_models_folder(weir, onnx, location):
    model = classifier(onnx)
    save("outside", model.graph.initializer[0].raw_data)
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], location)
    model.graph.initializer[0].ClearField("raw_data")
    save("m/model.onnx", model.SerializeToString())
    assert location in refusal(weir, "model = m")


def test_mutated_models_are_used_or_refused(weir, onnx):
    model = classifier(onnx, last=True, ending="Softmax")
    onnx.save(model, "m.onnx", save_as_external_data=True, location="weights", size_threshold=0)
    original, chance = Path("m.onnx").read_bytes(), random.Random(5)
    pipeline("[read] / [classify] / model = m.onnx / [segment] / model = absent.onnx / [report]")
    refused = 0
    for _ in range(40):
        mutant = bytearray(original)
        mutant[chance.randrange(len(mutant))] = chance.choice([0, 1, 2, 7, 127, 255])
        Path("m.onnx").write_bytes(mutant)
        refused += "absent.onnx" not in weir("check", "p.ini", status=2).stderr
    assert 10 < refused < 40
