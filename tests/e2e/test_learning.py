"""evolve and predict, against least squares and against the model in NumPy."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import files, outputs, pipeline, records
from learning import (
    best_fitness,
    curved,
    fitness_of,
    graded,
    model_in,
    predictions_of,
    read_csv,
    save_table,
    write_csv,
)
from operators import under_oclgrind
from pictures import save

QUICK = {"population": 64, "generations": 300}


def settings(stage, keys):
    return [word for key, value in keys.items() for word in ("--set", f"{stage}.{key}={value}")]


def train(weir, table="t.csv", *more, out="out", status=0, **keys):
    weir.log = weir(
        "run", "train", table, "-o", out, *settings("evolve", keys), *more, status=status
    ).stderr
    return weir.log if status else model_in(out)


def predict(weir, table="t.csv", status=0, model="out/model.json"):
    done = weir(
        "run", "predict", table, "--set", f"predict.model={model}", "-o", "p", status=status
    )
    return done.stderr if status else read_csv("p/predictions.csv")


def heights(folder="out"):
    """Of the fitness curve, upwards."""
    line = ElementTree.parse(f"{folder}/fitness.svg").find("{*}polyline")
    return np.array([-int(point.split(",")[1]) for point in line.get("points").split()])


@pytest.mark.parametrize(
    ("name", "keys", "rows", "least"),
    [
        ("magic04-every3rd.csv", {}, 6340, 0.84),
        ("wdbc.data", {"label": 2, "ignore": 1}, 569, 0.93),
    ],
)
def test_public_tables(weir, shared_data, name, keys, rows, least):
    model = train(weir, shared_data / "tables" / name, **keys)
    held_out, confusion = model["held_out"], np.array(model["held_out"]["confusion"])
    assert held_out["accuracy"] >= least
    assert f"accuracy {held_out['accuracy']:.1%} on {held_out['rows']} held-out rows" in weir.log
    assert (
        abs(held_out["rows"] - rows / 5) < 2
        and model["training"]["rows"] + held_out["rows"] == rows
    )
    assert confusion.trace() / confusion.sum() == held_out["accuracy"]
    assert [
        list(map(int, row[1:])) for row in read_csv("out/confusion.csv")[1:]
    ] == confusion.tolist()

    header, *table = predict(weir, shared_data / "tables" / name)
    features = np.array([[float(row[f["column"] - 1]) for f in model["features"]] for row in table])
    assert header[-1] == "prediction" and len(table) == rows
    assert np.mean(predictions_of(model, features) == [row[-1] for row in table]) > 0.999
    assert np.mean([row[-1] == row[model["label"]["column"] - 1] for row in table]) >= least


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"selection": "rank"},
        {"selection": "roulette"},
        {"survival": "child", "generations": 600},
        {"shared": "yes", "degree": 9},
        {"degree": 1, "population": 37},
    ],
    ids=str,
)
def test_it_comes_close_to_least_squares(weir, keys):
    features, numbers = curved()
    labels = graded(numbers, ["low", "high"])
    model = train(weir, save_table("t.csv", features, labels), holdout=0, **(QUICK | keys))
    fitness, best = model["training"]["fitness"], best_fitness(model, features, labels)
    assert fitness == pytest.approx(fitness_of(model, features, labels), abs=1e-5)
    assert best - 1e-3 < fitness < best + 1e-5
    assert len(model["coefficients"][0]) == 1 + 2 * model["degree"] * (1 if "shared" in keys else 3)
    assert sorted(files("out")) == ["fitness.svg", "model.json"]


def test_a_regressor_and_its_held_out_rows(weir):
    features, numbers = curved(9000)  # more than are summed at once
    model = train(weir, save_table("t.csv", features, numbers), **QUICK)
    predicted = np.float64([row[-1] for row in predict(weir)[1:]])
    assert predicted == pytest.approx(predictions_of(model, features), abs=0.01)
    span = model["label"]["high"] - model["label"]["low"]
    learnt, held_out = model["training"], model["held_out"]
    squares = learnt["rows"] * (1 - learnt["fitness"]) * span**2 + 1800 * held_out["rmse"] ** 2
    assert squares == pytest.approx(np.sum((predicted - numbers) ** 2), rel=0.005)
    assert held_out["rows"] == 1800 and held_out["r2"] > 0.99


def test_held_out_rows_are_not_learnt(weir):
    """Noise can be learnt by heart, and then does no better than chance."""
    random = np.random.default_rng(0)
    save_table("t.csv", random.normal(size=(160, 60)), random.integers(0, 2, 160))
    model = train(weir, holdout=0.5)
    assert model["degree"] == 1 and model["training"]["fitness"] > 0.95
    assert 0.3 < model["held_out"]["accuracy"] < 0.7


@pytest.mark.parametrize(
    "names", [['a, "b"', "=c", "d", "é"], [7, -1, 30]], ids=["text", "numbers"]
)
def test_several_classes(weir, names):
    random = np.random.default_rng(1)
    which = random.integers(0, len(names), 500)
    features, labels = np.eye(4)[which] + random.normal(0, 0.2, (500, 4)), np.array(names)[which]
    model = train(weir, save_table("t.csv", features, labels), **QUICK)
    assert model["classes"] == sorted(names) and model["held_out"]["accuracy"] > 0.95
    assert read_csv("out/confusion.csv")[0][1:] == [f"predicted {name}" for name in sorted(names)]
    sizes = [np.sum(labels == name) / 5 for name in sorted(names)]
    assert np.sum(model["held_out"]["confusion"], axis=1) == pytest.approx(sizes, abs=1)
    predicted = [row[-1].lstrip("'") for row in predict(weir)[1:]]
    assert predicted == [str(name) for name in predictions_of(model, features)]


def test_what_each_operator_of_the_algorithm_does(weir):
    save_table("t.csv", *curved())

    def curve(**keys):
        train(weir, population=32, generations=60, **keys)
        return heights()

    assert len(set(curve(crossover=0, mutation=0))) == 1
    assert len(set(curve(crossover=0))) > 5 and len(set(curve(mutation=0))) > 5
    assert np.diff(curve(survival="child")).min() >= 0
    assert np.diff(curve(survival="child", elite=0)).min() < 0
    assert train(weir, goal=0.99)["training"]["generations"] < 200
    train(weir, population=8, generations=5000)
    assert 500 < len(heights()) <= 1025


def test_a_seed_repeats_a_run_on_any_device(kit):
    features, numbers = curved(300, 9)
    save_table("t.csv", features, graded(numbers, ["a", "b", "c"]))
    keys = {"population": 70, "generations": 30, "degree": 4, "selection": "roulette"}
    first = train(kit, **keys)
    train(kit, "t.csv", "--device", "as-gpu", "--stats", "stats.json", out="other", **keys)
    assert files("other") == files("out")
    assert train(kit, seed=2, **keys)["coefficients"] != first["coefficients"]

    stats = json.loads(Path("stats.json").read_text())
    train(kit, "t.csv", "--device", "as-gpu", "--stats", "stats.json", **keys | {"generations": 40})
    longer = json.loads(Path("stats.json").read_text())
    assert longer["kernel_launches"] - stats["kernel_launches"] == 20
    assert longer["bytes_to_device"] == stats["bytes_to_device"]
    assert longer["bytes_from_device"] - stats["bytes_from_device"] == 10 * 3 * 4  # the curve
    assert [stage["device"] for stage in stats["stages"]] == ["host", "as-gpu", "host"]


@pytest.mark.plain
@pytest.mark.parametrize("device", ["as-cpu", "as-gpu"])
def test_oclgrind_finds_nothing_and_agrees(kit, device):
    features, numbers = curved(12, 11)  # at degree 3, more genes than a strip
    save_table("t.csv", features, graded(numbers, ["a", "b"]))
    keys = {"population": 10, "generations": 1, "degree": 3, "selection": "roulette"}
    train(kit, **keys)
    under_oclgrind(
        kit, "run", "train", "t.csv", "-o", "checked", *settings("evolve", keys), "--device", device
    )
    assert files("checked") == files("out")


@pytest.mark.parametrize("after", [0, 25])
def test_training_moves_when_its_device_is_lost(faulty, after):
    save_table("t.csv", *curved())
    weir = faulty(f"name=frail type=gpu lost_after={after}", "name=sound")
    train(weir, "t.csv", "--device", "sound", out="expected", **QUICK)
    train(weir, "t.csv", "--device", "frail,sound", **QUICK)
    assert files("out") == files("expected") and "its work goes to sound" in weir.log
    assert "lost" in train(weir, "t.csv", "--device", "frail", out="none", status=3, **QUICK)
    assert not files("none")


def test_columns_by_name_or_number(weir):
    features, numbers = curved(200)
    labels = graded(numbers, ["no", "yes"])
    rows = [
        [f"n{i}", y, *x, 1, 2]
        for i, (x, y) in enumerate(zip(features.tolist(), labels, strict=True))
    ]
    rows[5][3], features[5, 1], rows[9][1] = "", np.nan, ""
    header = ["id", "Answer", "a", "b", "c", "d", "e"]
    write_csv("t.csv", header, rows)
    by_number = train(weir, label=2, ignore="1, 6-7", **QUICK)
    model = train(weir, label="answer", ignore="id,d , e", **QUICK)
    assert model == by_number and [f["name"] for f in model["features"]] == ["a", "b", "c"]
    assert "leaves out 1 of 200 rows" in weir.log

    expected = predictions_of(model, features).tolist()
    for places, has_header in [
        ([4, 0, 3, 2], True),
        (range(7), False),
        ([0, 2, 3, 4, 5, 6], False),
        ([2, 3, 4], False),
    ]:
        table = [[row[i] for i in places] for row in [header] * has_header + rows]
        assert [row[-1] for row in predict(weir, write_csv("u.csv", None, table))[1:]] == expected
    assert 'no column "b"' in predict(weir, write_csv("u.csv", ["a", "c"], [[1, 2]]), status=1)
    assert "has 2 columns" in predict(weir, write_csv("u.csv", None, [[1, 2]]), status=1)
    assert "predict.column" in predict(
        weir, write_csv("u.csv", [*"abc", "prediction"], [[1] * 4]), status=1
    )


def test_tables_and_arrays_add_up(weir):
    features, numbers = curved(200)
    whole = train(weir, save_table("t.csv", features, numbers, header=False), **QUICK)
    save_table("in/a.csv", features[:90], numbers[:90])
    write_csv("in/b.csv", ["x1", "y"], [[1, 2]])
    np.save("in/c.npy", np.column_stack([features, numbers])[90:])
    assert 'b.csv: it has no column "x0"' in train(weir, "in", status=1, **QUICK)
    assert model_in("out")["coefficients"] == whole["coefficients"]


def test_mistakes_are_named(weir):
    write_csv("t.csv", ["name", "size", "price"], [[f"n{i}", i, i / 3] for i in range(300)])
    for keys, status, message in [
        ({}, 1, 'record 1 has "n0" in column 1 (name), which is a feature'),
        ({"label": "prize"}, 1, 'no column "prize"; did you mean "price"?'),
        ({"ignore": 4}, 1, "no column 4, but only 3"),
        ({"ignore": "1-2"}, 1, "no column to learn from"),
        ({"label": "name"}, 2, "more than 256 classes"),
        ({"label": "name", "task": "regress"}, 2, 'holds "n0"'),
        ({"elite": 256}, 2, "no place in the population"),
        ({"fields": "size"}, 2, "needs a label too"),
    ]:
        assert message in train(weir, status=status, **keys)
    save_table("t.csv", *curved(10, 70))
    assert "4480 coefficients" in train(weir, status=2, degree=32)
    assert not files("out")


def test_a_damaged_model_is_refused(weir):
    model = train(weir, save_table("t.csv", *curved(50)), generations=1)
    damage = [
        ({"format": "other"}, "not a model"),
        ({"version": 2}, "version 2, and needs a later Weir"),
        ({"takes": "x"}, '"takes"'),
        ({"degree": 0}, "learnt nothing"),
        ({"degree": -1}, '"degree"'),
        ({"degree": 2}, '"coefficients"'),
        ({"coefficients": [[1e99] * 7]}, '"coefficients"'),
        ({"classes": [[]]}, '"classes"'),
        ({"features": [{"name": "a", "column": 9, "low": 0, "high": 1, "mean": 0}]}, '"features"'),
        ({"label": 1}, '"label"'),
    ]
    texts = [(json.dumps(model | change), message) for change, message in damage]
    for text, message in [*texts, (json.dumps(model)[:-9], "cut short")]:
        Path("m.json").write_text(text)
        log = predict(weir, status=2, model="m.json")
        assert "m.json" in log and message in log
    assert "--set predict.model=FILE" in weir("run", "predict", "t.csv", "-o", "p", status=2).stderr


@pytest.mark.parametrize("memory", [1, 0.25])
def test_windows_go_on_learning_and_take_new_classes(weir, memory):
    features, numbers = curved(500)
    labels = graded(numbers, ["m", "n", "a"])
    labels[:200][labels[:200] == "a"] = "n"
    model = train(
        weir, save_table("t.csv", features, labels), window=200, holdout=0, memory=memory, **QUICK
    )
    first = model_in("out", "windows/000001.json")
    assert first["classes"] == ["m", "n"] and model["classes"] == ["m", "n", "a"]
    assert (
        model == model_in("out", "windows/000003.json") and model["features"] == first["features"]
    )
    assert model["training"]["generations"] == 900
    best = best_fitness(model, features, labels, float(memory) ** (2 - np.arange(500) // 200))
    assert best - 1e-3 < model["training"]["fitness"] < best + 1e-5


def test_ranges_follow_a_sorted_stream_while_it_is_short(weir):
    features, numbers = curved(12000, 1)
    order = np.argsort(features[:, 0])
    features, numbers = features[order], numbers[order]
    save_table("t.csv", features[::10], numbers[::10])
    model = train(weir, window=100, holdout=0, degree=4, population=32, generations=200)
    assert model["features"][0]["high"] > 7.6 and model["training"]["fitness"] > 0.995
    fitness = fitness_of(model, features[::10], numbers[::10])
    assert model["training"]["fitness"] == pytest.approx(fitness, abs=1e-5)

    features[10000:] += 5
    train(weir, save_table("t.csv", features, numbers), window=2000, holdout=0, generations=1)
    assert "finds x0 far outside the range" in weir.log


def test_a_corrected_table_is_not_learnt_on_top_of_itself(weir):
    train(weir, save_table("t.csv", *curved(50)), "--resume", generations=1)
    before = outputs("out")
    log = train(weir, save_table("t.csv", *curved(60)), "--resume", generations=1, status=2)
    assert "t.csv has changed since [evolve] took it in" in log and outputs("out") == before


def test_empty_cells_and_words_for_truth(weir):
    features, numbers = curved(200)
    features[:, 2] = features[:, 2] > 7
    labels = graded(numbers, ["a", "b"]).tolist()
    rows = [
        [a, b, ["False", "TRUE"][int(c)], y]
        for (a, b, c), y in zip(features.tolist(), labels, strict=True)
    ]
    model = train(
        weir,
        write_csv("t.csv", [*"abcy"], [*rows, [1, 1, "no", "?"], [1, 1, "yes", "NA"]]),
        **QUICK,
    )
    assert model["classes"] == ["a", "b"] and "leaves out 2 of 202 rows" in weir.log
    features[:, 0] = np.nan
    found = predict(weir, write_csv("u.csv", None, [["", *row[1:]] for row in rows]))
    assert [row[-1] for row in found[1:]] == predictions_of(model, features).tolist()


def test_a_watch_goes_on_where_it_stopped(weir):
    features, numbers = curved(300)
    keys = {"window": 100, "population": 16, "generations": 20}
    train(weir, save_table("t.csv", features, numbers), out="expected", **keys)
    for name, part, awaited in [("a", slice(150), 1), ("b", slice(150, 300), 3)]:
        save_table(f"in/{name}.csv", features[part], numbers[part])
        with weir.serve("train", "in", "--watch", "-o", "out", *settings("evolve", keys)) as run:
            run.until(Path(f"out/windows/00000{awaited}.json").exists)
            run.stop()
    assert outputs("out") == {k: v for k, v in files("expected").items() if k.startswith("windows")}


def test_an_interrupted_training_leaves_no_model_and_is_resumed(faulty):
    save_table("t.csv", *curved())
    keys = {"population": 16, "generations": 1500}
    Path("log").mkdir()
    weir = faulty("name=slow launch_delay=0.002 log=log", "name=quick")
    train(weir, "t.csv", "--device", "quick", out="expected", **keys)
    arguments = ["train", "t.csv", "--resume", "-o", "out", *settings("evolve", keys)]
    with weir.serve(*arguments, "--device", "slow") as run:
        run.until(lambda: b"breed" in files("log").get("launches", b""))
        run.stop(143)
    assert not outputs("out")
    stats = weir.stats(*arguments, "--device", "quick")
    assert outputs("out") == files("expected") and stats["kernel_launches"] < 2 * 1500


@pytest.mark.parametrize(
    ("stage", "keys"),
    [("stats", "fields = deviation, means"), ("tensor", "")],
    ids=["fields", "tensors"],
)
def test_it_learns_from_pictures_in_folders(weir, onnx, stage, keys):
    random = np.random.default_rng(2)
    for i in range(40):
        tint = np.roll([120, 0, 0], i % 2 * 2)
        save(
            f"in/{['red', 'blue'][i % 2]}/{i}.png",
            np.uint8(random.integers(0, 100, (4, 4, 3)) + tint),
        )
    start = f"[read] / [{stage}] / {'size = 2 2' * (stage == 'tensor')}"
    weir(
        "run",
        pipeline(f"{start} / [evolve] / label = folder / {keys} / [write_bytes]"),
        "in",
        "-o",
        "out",
    )
    assert len(model_in("out")["features"]) == (4 if stage == "stats" else 12)
    assert model_in("out")["held_out"]["confusion"] == [[4, 0], [0, 4]]
    weir(
        "run", pipeline(f"{start} / [predict] / model = out/model.json / [report]"), "in", "-o", "p"
    )
    found = records("p/report.jsonl")
    assert len(found) == 40 and all(f"/{one['prediction']}/" in one["path"] for one in found)
