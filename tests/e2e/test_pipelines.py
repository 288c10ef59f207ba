"""Pipeline files, and the errors in them."""

import re
import shutil
from pathlib import Path

import pytest
from harness import files, pipeline
from hypothesis import HealthCheck, given, settings, strategies
from pictures import assert_rounds, load, negative, noise, save, sepia

TEXT = """\
# Ein Kommentar: größer
[Pipeline]
description = "toned # twice"

[read]
[Warm] ; a comment
    OP = Sepia
    amount = 0.5 # half
[write]
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_files_as_editors_save_them(weir, german, encoding, newline):
    image = save("a.png", noise(20, 10))
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    save("p.ini", (mark + TEXT.replace("\n", newline)).encode(encoding))
    weir("run", "p.ini", "a.png", "-o", "out", env=german)
    assert_rounds(load("out/a.png"), sepia(image, 0.5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[read] / [sepia] / amuont = 1 / [write]",
            '3: [sepia] has no key "amuont"; did you mean "amount"?',
        ),
        ("[read] / [sepai] / [write]", '2: there is no operator "sepai"; did you mean "sepia"?'),
        ("[read] / [a] / op = wirte", '3: there is no operator "wirte"; did you mean "write"?'),
        ("[read] / [write] / from = raed", 'no such stage; did you mean "read"?'),
        (
            "[read] / [write] / quality = 101",
            "3: in [write], quality must be from 1 to 100, not 101",
        ),
        ("[read] / [write] / quality = 9.5", "3: in [write], quality must be a whole number"),
        (
            "[read] / [sepia] / amount = 0,5 / [write]",
            "3: in [sepia], amount must be a number with a decimal point",
        ),
        (
            "[read] / decoder = hots / [write]",
            'auto, host or device, not "hots"; did you mean "host"?',
        ),
        ("[read] / [write] / progressive = maybe", "3: in [write], progressive must be yes or no"),
        ("[read] / [write] / format = bmp", '3: [write] has no codec for the format "bmp"'),
        ("[read] / [write] / dir = ../x", "3: [write] has a dir that must stay inside"),
        ("[read] / [write] / name = /x", "3: [write] has a name that must stay inside"),
        ("[read] / [write] / name = {stem", "3: [write] has a name that has a brace"),
        (
            "[pipeline] / job = 2 / [read] / [write]",
            '2: [pipeline] has no key "job"; did you mean "jobs"?',
        ),
        ("[read] / [sepia] / from = negative / [negative] / [write]", "that is a cycle"),
        (
            "[read] / [sepia] / from = sepia / [write]",
            "3: [sepia] takes from [sepia], which depends",
        ),
        ("[sepia] / [write]", "1: [sepia] has no input"),
        ("[read] / [write] / [sepia]", "3: [sepia] leads nowhere"),
        (
            "[read] / [write] / [a] / op = write / from = write",
            "5: [a] takes from [write], which is a sink",
        ),
        (
            "[read] / [difference] / [write]",
            '2: [difference] takes 2 inputs, but "from" gives it 1',
        ),
        (
            "[numbers] / [sieve] / [sepia] / [write]",
            "3: [sepia] takes images, but [sieve] gives tables",
        ),
        ("[read] / [statements] / [write]", '2: [statements] needs the key "code"'),
        ("# nothing", "1: there are no stages"),
    ],
)
def test_errors_name_the_line_before_any_input_is_read(kit, text, message):
    save("in/a.png", noise(1, 1))
    for arguments in (["check", pipeline(text)], ["run", "p.ini", "in", "-o", "out"]):
        log = kit(*arguments, status=2).stderr
        assert log.startswith("p.ini:") and message in log
    assert not Path("out").exists()


def test_a_missing_device_is_blamed_on_the_line_that_names_it(weir):
    weir.device = None
    name = pipeline("[pipeline] / device = abacus / [read] / [sepia] / [write]")
    assert weir("check", name, status=3).stderr.startswith('p.ini:2: no device matches "abacus"')
    assert "p.ini" not in weir("check", name, "--device", "loom", status=3).stderr


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("write", "write / quality = 50", "{folder}/{stem}.{ext}"),
        ("write / dir = a", "write / dir = ./a/ / format = copy", "a/{folder}/{stem}.{ext}"),
        ("write / format = jpeg / name = {index}", "write / name = {index}.jpg", "{index}.jpg"),
        ("write_table / name = a / format = tsv", "report / path = a.tsv / format = txt", "a.tsv"),
        ("report", "report / path = one.jsonl", "one.jsonl"),
        ("write", "write / dir = a", None),
        ("write", "write / format = png", None),
        ("write / name = {ext}.1 / format = png", "write / name = {ext}.1 / format = jpeg", None),
        ("write / name = {stem}-{width}", "write / name = {stem}-{width}", None),
        ("write_table / format = npy", "write_table / format = csv", None),
        ("report", "report", None),
    ],
)
def test_check_warns_of_two_sinks_with_one_path(weir, first, second, shared):
    weir.device = None
    name = pipeline(f"[read] / [one] / op = {first} / [two] / op = {second}")
    *warnings, verdict = weir("check", name).stderr.splitlines()
    line = 4 + first.count(" / ")
    expected = f"weir: p.ini:{line}: [two] writes to {shared}, as [one] does"
    assert [warning.split(";")[0] for warning in warnings] == ([expected] if shared else [])
    assert verdict == "p.ini: valid"


@pytest.mark.parametrize(
    ("first", "second", "shared"), [("x.csv", "./x.csv", "x.csv"), ("-", "-", "standard output")]
)
def test_check_refuses_two_reports_with_one_path(weir, first, second, shared):
    name = pipeline(f"[read] / [report] / path = {first} / [two] / op = report / path = {second}")
    log = weir("check", name, status=2).stderr
    assert log.startswith(f"p.ini:6: [two] cannot share {shared} with [report]")


def test_two_sinks_that_no_item_reaches_both_of_run_in_silence(weir):
    save("in/a.png", noise(1, 1))
    save("in/b.png", noise(2, 2))
    name = pipeline(
        "[read] / [filter] / where = width < 2 / [write] / "
        "[wide] / op = filter / from = read / where = width >= 2 / [two] / op = write"
    )
    assert "writes to" not in weir("run", name, "in", "-o", "out").stderr
    assert list(files("out")) == ["a.png", "b.png"]


def test_a_build_log_points_at_the_users_line(kit):
    pipeline(
        "[read] / [negative] / [statements] / code = | /   p->r = 1; /  /   p->g = oops; / [write]"
    )
    save("a.png", noise(1, 1))
    for arguments in (["check", "p.ini"], ["run", "p.ini", "a.png", "-o", "out"]):
        log = kit(*arguments, status=2).stderr
        assert "p.ini:7:" in log and "oops" in log
    assert not files("out")


def test_from_defaults_to_the_nearest_stage_that_is_no_sink(weir):
    image = save("a.png", noise(20, 10))
    pipeline(
        "[first] / op = write / from = sepia / dir = 1 / "
        "[read] / [sepia] / [second] / op = write / dir = 2 / [third] / op = write / dir = 3 / "
        "[negative] / from = read / [write]"
    )
    weir("run", "p.ini", "a.png", "-o", "out")
    assert_rounds(load("out/1/a.png"), sepia(image))
    assert files("out/1") == files("out/2") == files("out/3")
    assert_rounds(load("out/a.png"), negative(image))


FRAGMENTS = ["[read]", "[write]", "[a]", "[", "]", "op", "from", "read", "a", "=", " ", "\n", "\n"]
FRAGMENTS += ["|", '"', "#", ";", ",", "\r", "\t", "\0", "é", "name={", "}", "quality", "-1"]


@settings(
    max_examples=150,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(strategies.lists(strategies.sampled_from(FRAGMENTS), max_size=30))
def test_any_text_is_a_pipeline_or_an_error_with_a_line(weir, pieces):
    weir.device = None
    save("p.ini", ("[read]\n" + "".join(pieces) + "\n[last]\nop = write\n").encode())
    log = weir("check", "p.ini", status=(0, 2)).stderr
    log = re.sub(r"weir: p\.ini:\d+: \[\w+\] writes to .*\n", "", log)  # [last] may have a twin
    assert log == "p.ini: valid\n" or log.split(":")[1].isdigit()


def test_an_install_can_be_moved(weir):
    shutil.copytree(weir.prefix, "moved", symlinks=True)
    weir.prefix = Path("moved").resolve()
    Path("moved/share/weir/pipelines/sepia.ini").rename("moved/share/weir/pipelines/only-here.ini")
    image = save("a.png", noise(20, 10))
    weir(
        "run",
        "only-here",
        "a.png",
        "-o",
        "out",
        env={"LD_LIBRARY_PATH": f"{weir.prefix}/lib:{weir.env.get('LD_LIBRARY_PATH', '')}"},
    )
    assert_rounds(load("out/a.png"), sepia(image))
