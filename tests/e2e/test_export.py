"""weir export flink, and its worker, without Flink; test_flink.py has the cluster."""

import json
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import PATIENCE, files, pipeline
from networks import make_model
from pictures import encoded, noise, photo, save

INPUT, BATCH_END, FAILURE, PICTURE = -1, -2, -3, -4
HEADER = struct.Struct(">iqII")


def export(weir, text, *options, status=0):
    return weir("export", "flink", pipeline(text), "-o", "job", *options, status=status).stderr


def parcel(name=b"", data=b"", number=0, channel=INPUT):
    return HEADER.pack(channel, number, len(name), len(data)) + name + data


def worker_arguments(weir, operator=1):
    return "export", "flink-worker", "1", f"job/operators/{operator}/pipeline.ini", weir.device


def serve(weir, *parcels, operator=1):
    """One batch through a worker. Gives the channel, number, name and data of each answer."""
    sent = parcel(b"in", b"staging") + b"".join(parcels) + parcel(channel=BATCH_END)
    rest, answers = weir(*worker_arguments(weir, operator), input=sent).stdout, []
    while rest:
        channel, number, name_size, size = HEADER.unpack_from(rest)
        body, rest = rest[HEADER.size :][: name_size + size], rest[HEADER.size + name_size + size :]
        answers.append((channel, number, body[:name_size], body[name_size:]))
    assert answers.pop()[0] == BATCH_END
    return answers


def staged_files(answers):
    assert {channel for channel, *_ in answers} == {PICTURE}
    return {name.decode(): Path(staged.decode()).read_bytes() for *_, name, staged in answers}


@pytest.mark.parametrize(
    "text, expected",
    [
        ("[read_table] / [report]", "1: [read_table] cannot be exported: read_table cannot take"),
        ("[lines] / [out] / port=1 / op=socket", "4: [out] cannot be exported: socket_sink cannot"),
        ("[read] / [b] / op=read / [blend] / from=read,b / [write]", "2: [b] cannot be exported"),
        ("[read] / done_dir=done / [write]", "2: [read] cannot be exported: Flink reads an input"),
        ("[read] / [write] / dir=a / name={index:3}", "4: [write] cannot be exported: Flink's"),
        ("[lines] / [window] / seconds=1.0005 / [report]", "3: [window] cannot be exported: Flink"),
        ("[lines] / [failures] / op=report", "2: [failures] cannot be exported: it cannot have"),
        ("[lines] / [report] / [b] / op=report / path=report.jsonl", "5: [b] cannot be exported"),
        ("[lines] / [report] / path=a\\..\\..\\b.csv", "3: [report] cannot be exported: it cannot"),
        ("[read] / [sepia] / amuont=1 / [write]", '3: [sepia] has no key "amuont"'),
    ],
)
def test_what_cannot_be_exported_is_named_with_its_line(weir, text, expected):
    assert f"p.ini:{expected}" in export(weir, text, status=2)
    assert os.listdir() == ["p.ini"]


def test_a_source_is_told_that_its_own_path_is_not_read(weir):
    assert "[lines] reads the job's INPUT, and not log" in export(
        weir, "[lines] / path=log / [report]"
    )


def test_a_socket_that_becomes_a_folder_is_named_with_its_line(weir):
    said = export(weir, "[feed] / port=9000 / op=socket / [report]")
    assert "p.ini:3: [feed] cannot stay a socket" in said and "monitors the folder INPUT" in said


def test_code_may_have_line_breaks_from_anywhere(weir):
    export(weir, "[read] / [pixel] / [write]", "--set", "pixel.code=r = 0; // none\ng = 1;")


def test_a_stage_with_state_of_its_own_is_refused(kit):
    kit("new", "operator", "sum", "--role", "reduce")
    said = export(kit, "[read] / [count] / op=sum/sum.c / [report]", status=2)
    assert "p.ini:3: [count] cannot be exported: sum keeps state" in said


def test_a_refusal_says_where_the_stage_came_from(weir):
    def said(*arguments):
        return weir("export", "flink", *arguments, "-o", "job", status=2).stderr

    assert re.search(r"pipelines/train.ini:\d+: \[read_table] cannot", said("Train"))
    assert said("sepia", "--set", "write.name={index}").startswith("--set: [write] cannot")
    assert said("-e", "write name={index}").startswith("-e: [write] cannot")
    for value in ("'\" # ", ",\n;"):
        assert "cannot hold its separators" in said("wordcount", f"--set=split.separators={value}")
    assert os.listdir() == []


def test_wrong_usage_leaves_a_folder_as_it_was(weir):
    assert "only to flink" in weir("export", "spark", "sepia", "-o", "job", status=2).stderr
    assert "-o DIR" in weir("export", "flink", "sepia", status=2).stderr
    assert b"DIR/submit" in weir("export", "--help").stdout
    Path("job").mkdir()
    weir("export", "flink", "sepia", "-o", "job/")
    before = files(".")
    assert "already there" in weir("export", "flink", "edges", "-o", "job", status=2).stderr
    assert files(".") == before


@pytest.mark.plain
def test_submit_refuses_before_it_builds(weir):
    weir("export", "flink", "sepia", "-o", "a $(job)")
    Path("out/in").mkdir(parents=True)
    for arguments, expected in [
        (["out/in"], "name two folders"),
        (["absent", "out"], "absent is not a folder"),
        (["out/in", "out"], "could become inputs"),
        (["out", "out/."], "could become inputs"),
        (["out/in", "o\\p"], "backslash"),
        (["out/in", "o", "-p", "2"], "go after --"),
        (["out/in", "o"], "cannot find Flink"),
    ]:
        env = weir.env | {"FLINK_HOME": "out"}
        done = subprocess.run(["a $(job)/submit", *arguments], env=env, capture_output=True)
        assert done.returncode == 2 and expected in done.stderr.decode()


@pytest.mark.parametrize(
    "text, expected",
    [
        ("resize width=9 ! sepia", ["Flow.DEFAULT"]),
        ("read parallelism=3 ! sepia", ["3"]),
        ("resize width=9 parallelism=4 ! blur sigma=1 ! sepia parallelism=2", ["4", "2"]),
        ("lines ! split parallelism=4 ! window count=2 parallelism=3 ! report", ["4", "1"]),
        # A cut here would change how a JPEG is decoded, or lose the bytes that are to be copied.
        ("filter where=width>1 parallelism=4 ! resize width=9 parallelism=2", ["2"]),
        ("stats parallelism=2 ! write format=copy parallelism=4", ["2"]),
    ],
)
def test_stages_share_an_operator_unless_their_parallelism_differs(weir, text, expected):
    weir("export", "flink", "-e", text, "-o", "job")
    assert re.findall(r"flow.weir\(.*, (\S+)\);", Path("job/src/Job.java").read_text()) == expected


def test_branches_stay_together_so_that_an_input_fails_on_all(weir):
    text = "[read] / [sepia] / parallelism=3 / [report] / [write] / parallelism=2"
    assert "[write] has to share an operator" in export(weir, text)
    assert os.listdir("job/operators") == ["1"]


def test_only_an_operators_own_key_rank_is_exported(kit):
    export(kit, "[read] / [negative] / rank = 1 / [own_rank] / rank = 0.5 / [write]")
    lines = Path("job/operators/1/pipeline.ini").read_text().replace('"', "").splitlines()
    assert [line for line in lines if line.startswith("rank")] == ["rank = 0.5"]


def test_a_job_has_the_plugins_and_files_that_it_names(kit):
    Path("own").mkdir()
    kit("new", "operator", "own/dim")
    save("own/my mark.png", noise(3, 3, 4))
    save("in/a.png", noise(9, 9))
    text = """[read] / [overlay] / file = my mark.png / [dim/dim.c] / factor = 0.25
        [pixel] / code = | /   #define HALF 0.5f ; /   r *= HALF; / [write] / dir = {stem}"""
    kit("export", "flink", pipeline(text, "own/p.ini"), "-o", "job")
    kit("run", "own/p.ini", "in", "-o", "out")
    shutil.rmtree("own")
    assert staged_files(serve(kit, parcel(b"a.png"))) == files("out") != {}


@pytest.mark.plain
@pytest.mark.parametrize("name", ["web-sizes", "watermark"])
def test_a_worker_gives_the_bytes_of_a_run(kit, name):
    """The JPEG is large enough to be reduced as it is decoded."""
    save("in/trip/a.jpg", encoded(photo(640, 480), "jpeg"))
    sizes = ["--set=large.width=100", "--set=medium.width=50", "--set=small.width=25"]
    options = sizes if name == "web-sizes" else []
    kit("export", "flink", name, *options, "-o", "job")
    kit("run", name, *options, "in", "-o", "out")
    assert staged_files(serve(kit, parcel(b"trip/a.jpg"))) == files("out") != {}


def test_a_model_goes_with_its_settings_and_weights(weir, onnx):
    nodes = [("GlobalAveragePool", "x", "a"), ("Flatten", "a", "b"), ("Mul", "b w", "y")]
    for weights, status in [("elsewhere.bin", 2), ("m.onnx.data", 0)]:
        model = make_model(onnx, nodes, [1, 3, 4, 4], {"w": np.float32([1, 2, 3])})
        onnx.save(model, "m.onnx", save_as_external_data=True, location=weights, size_threshold=0)
        save("config.json", b'{"id2label": {"0": "r", "1": "g", "2": "b"}}')
        said = export(weir, "[read] / [classify] / model=m.onnx / [report]", status=status)
        assert ("name a model's folder" in said) == bool(status)
    assert list(files("job/operators/1/files/1")) == ["config.json", "m.onnx", "m.onnx.data"]


def test_an_item_that_a_window_cannot_take_fails_as_it_does_in_a_run(weir):
    lines = [
        {"at": "1970-01-01T00:00:01.5Z", "host": ["a", 1], "ms": "2.5"},
        {"at": 1.9999996, "host": None, "ms": 3},
        {"at": -0.0001, "host": 1.0, "ms": -1e300},
        {"host": "a", "ms": 1},
        {"at": 2, "ms": 1},
        {"at": 2, "host": "a", "ms": "much"},
        {"at": 2, "host": "a" * 1023, "ms": 1},
    ]
    text = "\n".join(map(json.dumps, lines)).encode()
    save("in/log", text)
    export(
        weir,
        "[lines] / format=json / [window] / seconds=1 / time=at / key=host / value=ms / [report]",
    )
    answers = serve(weir, parcel(b"log", text), parcel(b"gone", b"no such file", number=-1))
    events = [(n, key, *struct.unpack(">d", v)) for channel, n, key, v in answers if channel == 0]
    assert events == [(1500, b'["a", 1]', 2.5), (2000, b"null", 3), (-1, b"1.0", -1e300)]

    weir("run", "p.ini", "in", "--failures", "failed.jsonl", status=1)
    expected = [json.loads(line) for line in Path("failed.jsonl").read_text().splitlines()]
    *failures, unreadable = [
        json.loads(line) for channel, *_, line in answers if channel == FAILURE
    ]
    assert failures == [{k: v for k, v in line.items() if k != "index"} for line in expected]
    assert len(failures) == 4 and unreadable["cause"] == "cannot be read: no such file"


def test_items_pass_from_one_worker_to_the_next(weir):
    text = """[lines] / [split] / separators = " ," / parallelism=2
        [filter] / where = word != "b" / parallelism=1 / [report] / path=w.csv / bom=yes"""
    export(weir, text)
    items = serve(weir, parcel(b"t", b"a b,=c", number=6))
    answers = serve(weir, *[parcel(data=item) for *_, item in items], operator=2)
    header = "\ufeffpath,line,text,word\r\n".encode()
    assert answers == [
        (0, 1, header, b'in/t,7,"a b,=c",a\r\n'),
        (0, 0, header, b'in/t,7,"a b,=c",\'=c\r\n'),
    ]


def test_a_worker_ends_when_nobody_reads_it(weir):
    export(weir, "[lines] / [report]")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with weir.start(*worker_arguments(weir), **pipes) as worker:
        worker.stdin.write(parcel(b"in", b"staging") + parcel(channel=BATCH_END))
        worker.stdin.flush()
        assert HEADER.unpack(worker.stdout.read(HEADER.size))[0] == BATCH_END
        worker.stdout.close()
        assert worker.wait(PATIENCE) == 3


def test_a_worker_refuses_a_job_for_another_protocol(weir):
    assert "export it again" in weir("export", "flink-worker", "0", "p.ini", status=2).stderr
