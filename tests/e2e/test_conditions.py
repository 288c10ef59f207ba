"""The language of conditions, the operator filter, and contracts."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from harness import files, pipeline
from hypothesis import HealthCheck, given, settings, strategies
from operators import any_noise, save_pix
from pictures import jpeg_bytes, noise, save

generated = settings(
    max_examples=150, deadline=None, database=None, derandomize=True,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip


def spelled(form, *parts):
    return strategies.tuples(*parts).map(lambda words: form.format(*words))


def one_of(words):
    return strategies.sampled_from(words.split())


NUMBERS = strategies.recursive(
    one_of("n n n 0 1 2 3 7 0.5 .25 2. 1e1 15e-1"),
    lambda inner: (
        spelled("{} {} {}", inner, one_of("+ - * / %"), inner)
        | spelled("{}{}{}", inner, one_of("+ - *"), inner)
        | spelled("{}({})", strategies.sampled_from(["", "-", "abs"]), inner)
        | spelled("{}({}, {})", one_of("min max"), inner, inner)
    ),
    max_leaves=5,
)
COMPARISON = one_of("== != < <= > >=")
CONDITIONS = strategies.recursive(
    spelled("{} {} {}", NUMBERS, COMPARISON, NUMBERS)
    | spelled("{} {} {} {} {}", NUMBERS, one_of("< <="), NUMBERS, one_of("< <="), NUMBERS)
    | spelled("key {} {}", COMPARISON, one_of("""'n3' "n5" '' 'n'"""))
    | one_of("True False"),
    lambda inner: (
        spelled("{} {} {}", inner, one_of("and or"), inner)
        | spelled("not {}", inner)
        | spelled("({})", inner)
        | spelled("({}) {} ({})", inner, one_of("== !="), inner)
    ),
    max_leaves=5,
)


def failures():
    return [json.loads(line) for line in Path("failed.jsonl").read_text().splitlines()]


def sift(kit, condition, **options):
    """The numbers from 0 to 9 that meet it, and those that fail."""
    arguments = ["-e", "numbers ! filter ! report", "--set", f"filter.where={condition}"]
    kept = kit.lines(*arguments, "--failures", "failed.jsonl", status=(0, 1), **options)
    return [record["n"] for record in kept], [failure["index"] for failure in failures()]


@generated
@given(CONDITIONS)
def test_a_condition_means_what_it_does_in_python(kit, condition):
    kit.device = None
    kept, failed = [], []
    for n in range(10):
        try:
            kept += [n] * eval(condition, {"n": n, "key": f"n{n}"})
        except ZeroDivisionError:
            failed.append(n)
    assert sift(kit, condition) == (kept, failed)


@generated
@given(strategies.lists(one_of("""n 1 . e ( ) [ ] , ' " - < = ! & not or has min pixels é""")))
def test_any_text_is_a_condition_or_a_located_error(kit, words):
    kit.device = None
    pipeline(f"[numbers] / [filter] / where = | /   {''.join(words)} / [report]")
    done = kit("run", "p.ini", status=(0, 1, 2))
    assert done.returncode < 2 or done.stderr.startswith("p.ini:3: [filter] ")


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("n = 3", [3]),
        ("n > 1 && n < 4 || n == 9", [2, 3, 9]),
        ("NOT n > 0 Or n >= 9 AND TRUE", [0, 9]),
        ("7 > n >= 5", [5, 6]),
        ("has(m) and m > 1 or has(n) and n < 1", [0]),
        ("matches(path, '*[27]')", [2, 7]),
        ("has(width) or has(format) or has(n.a) or has(n[0])", []),
    ],
)
def test_other_spellings_and_functions(kit, condition, kept):
    assert sift(kit, condition) == (kept, [])


def test_the_locale_changes_nothing(kit, german):
    assert sift(kit, "n * 0.5 < 1.25", env=german) == ([0, 1, 2], [])


@pytest.mark.parametrize(
    ("condition", "column", "cause"),
    [
        ("mean <", 7, "expected a value"),
        ("(mean < 1", 10, 'or ")"'),
        ("mean < 0,5", 9, "decimal point"),
        ("width > 100px", 9, "expected a number"),
        ("mean => 1", 7, "expected a value"),
        ("mean > 1 & max > 1", 10, '"and"'),
        ("!a == b", 1, '"not"'),
        ("a < b > c", 7, "chained"),
        ("a == b == c", 8, "chained"),
        ("width == 1 or 2", 12, '"or" cannot take a number'),
        ("width == '1'", 7, "cannot compare a number with text"),
        ("width", 6, "expected a comparison"),
        ("key == 'é' and key == “a”", 23, "quotes are straight"),
        ("key == 'a", 8, "not closed"),
        ("format == 'jepg'", 11, "no codec"),
        ("labels[-1].score > 0", 7, "index"),
        ("sqrt(mean) > 1", 1, "the functions are"),
        ("has('mean')", 5, "without quotes"),
        ("pixels.reds.max > 0", 1, "pixels.red.max"),
        pytest.param("(" * 100000, 66, "64 deep", id="deep"),
        pytest.param("a" + "+a" * 100000, 1000, "1000 parts", id="long"),
    ],
)
def test_an_error_is_found_before_the_run_and_placed(weir, condition, column, cause):
    pipeline(f"[read] / [negative] / ensure = {condition} / [write]")
    message = weir("check", "p.ini", status=2).stderr
    assert message.startswith("p.ini:3: [negative] ensure: ")
    assert cause in message
    assert f"at column {column} of: {condition[:100]}" in message


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("not m > 1", 'has no field "m" (it has n)'),
        ("n == 'one'", "cannot compare a number with text; n = 0"),
        ("n or true", '"or" cannot take a number'),
        ("n", "it gives a number, not true or false"),
        ("width > 0", 'has no field "width"'),
        ("len(n) > 0", '"len" cannot take a number'),
        ("1e308 * 10 > n", "overflows"),
    ],
)
def test_what_has_no_meaning_fails_and_is_never_false(kit, condition, cause):
    assert sift(kit, condition) == ([], list(range(10)))
    assert failures()[0]["stage"] == "filter"
    assert f'where "{condition}"' in failures()[0]["cause"]
    assert cause in failures()[0]["cause"]


@pytest.mark.parametrize(
    ("stages", "kept"),
    [
        ('stats ! filter where="sharpness < 100"', "b"),
        ("stats ! filter where='len(means) == 3 and means[2] > 1'", "ac"),
        ("filter where=width!=40", "bc"),
        ("filter where='format == \"jpg\"'!filter where=bits=8", "c"),
        ("filter where=\"key != 'a.png' and key != '!'\"", "bc"),
        ("filter where='channels == 1 and bits == 16 and path == \"in/b.png\"'", "b"),
    ],
)
def test_filter_in_an_expression(weir, stages, kept):
    save("in/a.png", noise(40, 30))
    save("in/b.png", noise(9, 9, 1, np.uint16) // 1000)
    save("in/c.jpg", jpeg_bytes(64, 48))
    done = weir("run", "-e", f"{stages} ! report", "in")
    assert "".join(json.loads(line)["path"][3] for line in done.stdout.splitlines()) == kept
    assert f"{len(kept)} done, 0 failed, {3 - len(kept)} filtered" in done.stderr


@pytest.mark.parametrize(
    ("value", "kept"),
    [
        ("key != 'a # b' and n < 1 # it's a comment", [0]),
        ("'n1' == key or key == 'n2' ; n > 0", [1, 2]),
        ("\"key == 'n3'\"", [3]),
        ("| /   n > 7 /     or n < 1", [0, 8, 9]),
    ],
)
def test_conditions_in_a_file(kit, value, kept):
    pipeline(f"[numbers] / [filter] / where = {value} / [report]")
    assert [record["n"] for record in kit.lines("p.ini")] == kept


def test_pixels_are_refused_where_there_are_none(kit):
    assert "[stats]" in kit("check", "-e", "filter where=pixels.max>0", status=2).stderr
    assert "no image" in kit("check", "-e", "numbers ensure=pixels.max>0 ! report", status=2).stderr


EVERY_ROLE = (
    "[read] / [negative] / [again] / op = negative / [stats] / [pair] / from = stats, read"
    " / [write] / [report]"
)


@pytest.mark.parametrize("key", ["require", "ensure"])
@pytest.mark.parametrize("stage", ["read", "negative", "again", "stats", "pair", "write", "report"])
def test_a_broken_contract_fails_that_item_at_that_stage(kit, stage, key):
    for name, width in ("a", 12), ("b", 5), ("c", 13):
        save(f"in/{name}.png", noise(width, 7))
    arguments = ["--set", f"{stage}.{key}=width * height > 50", "--failures", "failed.jsonl"]
    done = kit("run", pipeline(EVERY_ROLE), "in", "-o", "out", *arguments, status=1)
    cause = f'[{stage}] {key} "width * height > 50": the contract is broken; width = 5, height = 7'
    assert f"in/b.png: {cause}\n" in done.stderr
    assert [(f["path"], f["stage"], f["cause"]) for f in failures()] == [("in/b.png", stage, cause)]
    assert list(files("out")) == ["a.png", "c.png", "report.jsonl"]
    assert b"b.png" not in files("out")["report.jsonl"]


def test_require_sees_every_input_and_ensure_the_output(kit):
    save("a.jpg", jpeg_bytes(200, 160))
    pipeline(
        "[read] / [stats] / require = not has(mean) / ensure = has(mean)"
        " / [corner] / require = width == 200 / ensure = width == 8"
        " / [pair] / from = read, corner / [report]"
    )
    kit("run", "p.ini", "a.jpg", "--set", "pair.ensure=width == 200")
    done = kit("run", "p.ini", "a.jpg", "--set", "pair.require=width == 200", status=1)
    assert "width = 8" in done.stderr


@pytest.mark.parametrize("device", [None, "as-gpu", "as-small"])
def test_pixel_ranges(kit, device):
    image = any_noise(70, 90) // 2 + 20
    save_pix("in/a.pix", image)
    image[-1, -1, 2] = 201
    save_pix("in/b.pix", image)
    kit.device = device or kit.device
    red = image[..., 0]
    holds = f"pixels.min == 20 and pixels.alpha.min == 255 and pixels.red.max == {red.max()}"
    holds += f" and abs(pixels.red.mean - {red.mean()}) < 1e-9"
    stages = f"negative require='{holds}' ensure='55 <= pixels.blue.min'"
    done = kit("run", "-e", stages, "in", "-o", "out", status=1)
    assert re.search(r"in/b.pix: \[negative\] ensure .*; pixels.blue.min = 54\n", done.stderr)
    assert list(files("out")) == ["a.pix"]


def test_pixel_ranges_have_one_scale(kit):
    save_pix("in/a.pix", np.uint16([[[0, 65535], [257 * 200, 257 * 3]]]))
    save_pix("in/b.pix", np.float32([[[0, 1], [200 / 255, 3 / 255]]]))
    holds = "pixels.max == 200 and pixels.green.min == 0 and pixels.alpha.min == 3"
    assert len(kit.lines("-e", f"contract require='{holds}' ! report", "in")) == 2


def test_a_contract_on_sizes_needs_no_device_and_no_transfer(kit):
    save("a.png", noise(30, 20))
    Path("none").mkdir()
    kit.device = None
    kit(
        "run",
        "-e",
        "write require=width>1",
        "a.png",
        "-o",
        "b.png",
        env={"OCL_ICD_VENDORS": "none"},
    )
    stages = "negative ensure=width>1 ! negative ensure=height>1 ! report"
    assert kit.stats("-e", stages, "a.png", "--device", "as-gpu")["bytes_from_device"] == 0


@pytest.mark.parametrize(
    "stages",
    [
        "[read] / ensure = width == 200 and height == 160 / [corner] / ensure = width == 8",
        "[read] / [corner] / require = width == 200 and pixels.max > 0",
        "[read] / [filter] / where = width == 200 / [corner]",
        "[read] / [report] / path = - / [corner]",
    ],
)
def test_a_reduced_decode_is_neither_seen_nor_lost(kit, stages):
    save("in/a.jpg", jpeg_bytes(200, 160))
    kit("run", "-e", "corner", "in", "-o", "reduced")
    kit("run", "-e", "read shrink=off ! corner", "in", "-o", "full")
    kit("run", pipeline(f"{stages} / [write]"), "in", "-o", "out")
    assert files("out") == files("reduced") != files("full")


def test_nothing_shrinks_unless_a_stage_asks_for_it(weir):
    assert b"shrink" not in weir("graph", "-e", "read ensure=pixels.max>0 ! report").stdout


def test_graph_shows_contracts(weir):
    pipeline(
        "[read] / [sepia] / require = | /   width > 1 /   or true"
        " / ensure = pixels.max < 250 / [write]"
    )
    plan = weir("graph", "p.ini").stdout.decode()
    assert "process sepia.require on host; require width > 1 or true" in plan
    assert re.search("kernel sepia.ensure on .*; ensure pixels.max < 250", plan)
