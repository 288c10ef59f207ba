"""The sink report."""

import csv
import io
import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from harness import files, pipeline, wait_until
from pictures import noise, save


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""), strict=True))


def paths(name):
    return [json.loads(line)["path"] for line in Path(name).read_text().splitlines()]


@pytest.fixture
def photos(weir):
    save("in/a.png", noise(4, 3, 1))
    save("in/b.png", noise(5, 3))
    return ["in/a.png", "in/b.png"]


def named(names):
    """Pictures with these names, and a list of them as they are."""
    save("model.png", noise(2, 2))
    for name in names:
        os.link("model.png", name)
    Path("list").write_text("".join(json.dumps({"path": name}) + "\n" for name in names))
    return "@list"


@pytest.mark.parametrize(
    ("keys", "output", "place", "start"),
    [
        ("", [], None, b'{"path": "in/a.png"}\n'),
        ("format=txt", ["-o", "-"], None, b"in/a.png\n"),
        ("path=x.csv", ["-o", "-"], None, b"path\r\nin/a.png\r\n"),
        ("path=-", ["-o", "out"], None, b"{"),
        ("", ["-o", "out"], "out/report.jsonl", b"{"),
        ("format=csv", ["-o", "out"], "out/report.csv", b"path\r\n"),
        ("path=sub/x.TXT", ["-o", "out"], "out/sub/x.TXT", b"in/a.png\n"),
        ("path=x.dat format=csv", [], "x.dat", b"path\r\n"),
        ("path=x.jsonl", ["-o", "out/y.csv"], "out/y.csv", b"path\r\n"),
    ],
)
def test_where_it_goes(weir, photos, keys, output, place, start):
    done = weir("run", "-e", f"report {keys}", "in", *output)
    made = {name: data for name, data in files(".").items() if name not in photos}
    assert list(made) == [place] * bool(place)
    assert (made[place] if place else done.stdout).startswith(start)


@pytest.mark.parametrize(
    ("stages", "output", "cause"),
    [
        ("report path=../x.csv", "out", "must stay inside"),
        ("report path=/x.csv", "out", "must stay inside"),
        ("report path={stem}.csv", "out", "one file"),
        ("report path=x.dat", "out", "cannot tell the format"),
        ("report", "x.json", "cannot tell the format"),
        ("report format=csv", "x.jsonl", "does not suit"),
        ("report path=x.csv ! report path=./x.csv", "out", "cannot share out/x.csv with [report]"),
        ("report ! report", "-", "cannot share standard output"),
        ("report path=a.png format=txt", "in", "would overwrite an input"),
        ("report", "list.txt", "would overwrite the list"),
    ],
)
def test_wrong_usage_writes_nothing(weir, photos, stages, output, cause):
    Path("list.txt").write_text("\n".join(photos))
    before = files(".")
    assert cause in weir("run", "-e", stages, "@list.txt", "-o", output, status=2).stderr
    assert files(".") == before


def test_existing_reports(weir, photos):
    def run(*options, **expected):
        return weir("run", "-e", "report", "in", "-o", "in/r.jsonl", *options, **expected)

    assert run("--dry-run").stdout == b"[report] -> in/r.jsonl\n"
    assert not Path("in/r.jsonl").exists()
    Path("in/r.jsonl").write_text("old")
    assert "2 skipped" in run("--existing", "skip").stderr
    assert "exists already" in run("--existing", "fail", status=2).stderr
    run("--existing", "number")
    assert (Path("in/r.jsonl").read_text(), paths("in/r-1.jsonl")) == ("old", photos)
    assert "1 replaced" in run().stderr
    assert paths("in/r.jsonl") == photos


@pytest.mark.parametrize("name", ["{stem}", "{stem}{empty}"])
def test_a_picture_never_takes_its_name(kit, photos, name):
    stages = (
        f"""annotate fields='{{"empty": ""}}' ! write name={name} ! report path=a.png format=txt"""
    )
    log = kit("run", "-e", stages, "in", "-o", "out", status=1).stderr
    assert "in/a.png: its output out/a.png is already that of [report]" in log
    assert list(files("out")) == ["a.png", "b.png"]
    assert files("out")["a.png"].split()[0] == b"in/b.png"


def test_an_empty_report_is_written(weir, photos):
    weir("run", "-e", "filter where=false ! report ! report path=r.csv", "in", "-o", "out")
    assert files("out") == {"r.csv": b"path\r\n", "report.jsonl": b""}


def test_an_input_that_fails_in_a_later_sink_has_no_line(kit, photos):
    save("in/c.png", noise(2, 2))
    pipeline("[read] / [report] / [multiply] / [write]")
    kit("run", "p.ini", "in", "-o", "out", status=1)
    assert paths("out/report.jsonl") == photos


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv"])
def test_many_items_keep_their_order(kit, name):
    kit("run", "-e", "numbers end=20000 ! report", "-o", name, "--jobs", 4)
    found = [row["path"] for row in rows(files(".")[name])] if "csv" in name else paths(name)
    assert found == [f"n{n}" for n in range(20000)]


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv"])
def test_a_full_disk_ends_the_run_and_leaves_the_old_report(kit, name):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    kit.device = None
    Path(name).write_text("old")
    for count in (200, 5000):
        stages = f"numbers end={count} ! report"
        done = kit("run", "-e", stages, "-o", name, status=3, preexec_fn=limit)
        assert f"cannot write {name}: File too large" in done.stderr
        assert files(".") == {name: b"old"}
    with open("/dev/full", "wb") as full:
        kit("run", "-e", f"numbers ! report path={name}", "-o", "-", status=3, stdout=full)


def test_an_interrupted_run_reports_what_it_finished(kit):
    stages = "numbers end=1000000000 ! report"
    with kit.start("run", "-e", stages, "-o", "out/r.csv", stderr=subprocess.PIPE) as run:
        wait_until(lambda: list(Path("out").glob(".*")))
        assert not Path("out/r.csv").exists()
        run.send_signal(signal.SIGINT)
        summary = run.communicate()[1].decode()
    assert (run.returncode, list(files("out"))) == (130, ["r.csv"])
    numbers = [int(row["n"]) for row in rows(files("out")["r.csv"])]
    assert numbers == list(range(len(numbers)))
    assert f"interrupted: {len(numbers)} done" in summary


def test_csv_has_the_columns_of_every_item(weir, photos):
    weir("run", "-e", "stats bins=2 ! report ! report path=r.csv", "in", "-o", "out")
    table = rows(files("out")["r.csv"])
    lists = [f"{name}[{i}]" for name in ("means", "deviations") for i in range(3)]
    assert list(table[0])[-8:] == [*lists, "histogram[0]", "histogram[1]"]
    for row, line in zip(table, files("out")["report.jsonl"].splitlines(), strict=True):
        flat = {}
        for name, value in json.loads(line).items():
            is_list = isinstance(value, list)
            flat |= {f"{name}[{i}]": v for i, v in enumerate(value)} if is_list else {name: value}
        assert {name: cell for name, cell in row.items() if cell} == {
            name: str(value) for name, value in flat.items()
        }


def test_csv_keeps_text_from_being_a_formula_or_a_number(weir):
    risky = ["=1+1.png", "+a", "-a", "@a", "\ta", "\ra", " =a", "＝a", "'a", '=a("b",1)']
    risky += ["00123", "1e5", "1.50", "3-4", "12:30 PM", "50%", "Mar1", "1 sept", "TRUE"]
    plain = ["001.png", "a-1", "e", "may", "marker1", 'a,"b".png', "a\nb", "a;=b", "é.png"]
    weir("run", "-e", "report", named(risky + plain), "-o", "r.csv")
    data = Path("r.csv").read_bytes()
    assert [row["path"] for row in rows(data)] == ["'" + name for name in risky] + plain
    assert data.startswith(b"\xef\xbb\xbfpath\r\n")
    assert b'"a;=b"' in data
    weir("run", "-e", "report bom=no", "@list", "-o", "r.csv")
    assert Path("r.csv").read_bytes() == data[3:]


def test_nested_fields(kit):
    fields = {"labels": [{"label": "-cat", "score": -0.5}], "=x": -3, "path": None, "ok": True}
    fields |= {"a": {"b": 1}, "a.b": 2}
    arguments = ["-e", "numbers end=1 ! annotate ! filter ! report format=csv"]
    arguments += ["--set", f"annotate.fields={json.dumps(fields)}"]
    arguments += ["--set", "filter.where=labels[0].score < 0 and labels[0].label == '-cat' and ok"]
    assert kit("run", *arguments).stdout.decode().splitlines() == [
        "path,n,labels[0].label,labels[0].score,'=x,field.path,ok,a.b,a.b_",
        "n0,0,'-cat,-0.5,-3,,true,1,2",
    ]


def test_names_cannot_forge_lines_or_command_a_terminal(weir):
    names = ["a\nb", "\x1b[2J", "\x9b2J\x7f", "a\u2028b\u202e", "é→"]
    text = weir("run", "-e", "report format=txt", named(names)).stdout.decode()
    assert text == "a\\nb\n\\u001b[2J\n\\u009b2J\\u007f\na\\u2028b\\u202e\né→\n"
    lines = weir("run", "-e", "report", "@list").stdout.decode().splitlines()
    assert all(line.isprintable() for line in lines)
    assert [json.loads(line)["path"] for line in lines] == names


def test_a_name_that_is_not_utf8_is_reported_and_can_be_read_back(weir):
    name = os.fsdecode(b"caf\xe9.png")
    save(f"in/{name}", noise(2, 2))
    weir("run", "-e", "report ! report path=r.csv ! report path=r.txt", "in", "-o", "out")
    assert all("in/caf\ufffd.png" in data.decode() for data in files("out").values())
    weir("run", "-e", "write", "@out/report.jsonl", "-o", "again")
    assert list(files("again")) == [name]
