"""Pipelines that name a plugin's C source."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import files, pipeline, records
from pictures import load, noise, save

# Host code alone, so that only the C compiler has work.
TAG = r"""#include <weir/operator.h>
#include "../common/number.h"

static weir_status process(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                           weir_error *error)
{
    weir_item *copy = weir_item_copy(inputs[0]);
    weir_item_set_field(copy, "number", weir_int(NUMBER));
    weir_item_set_field(copy, "text", weir_text(words_cl));
    return weir_emit(out, copy, error);
}

static const weir_operator tag = {sizeof tag, "tag", .map.process = process};
"""
ONE = TAG + "WEIR_PLUGIN(.operators = WEIR_OPERATORS(&tag));\n"
TWO = (
    TAG
    + """static const weir_operator other = {sizeof other, "other", .map.process = process};
WEIR_PLUGIN(.operators = WEIR_OPERATORS(&other, &tag));\n"""
)
WORDS = 'a "quote", a \\, a trigraph??/ and é\r\nno last newline'


def set_number(number):
    save("common/number.h", f'#include "words.cl.h"\n#define NUMBER {number}\n'.encode())


@pytest.fixture
def project(weir):
    """A source, a header elsewhere that embeds a kernel, and a compiler that counts its runs."""
    save("own/tag.c", ONE.encode())
    set_number(1)
    save("common/words.cl", WORDS.encode())
    save("a.png", noise(4, 3))
    save("bin/counting", b'#!/bin/sh\necho >> "$0.runs"\nexec cc "$@"\n')
    Path("bin/counting").chmod(0o755)
    Path("scratch").mkdir()
    weir.env["POCL_CACHE_DIR"] = f"{weir.env['XDG_CACHE_HOME']}/pocl/kcache"
    for name, path in {
        "CC": "bin/counting",
        "XDG_CACHE_HOME": "cache",
        "TMPDIR": "scratch",
    }.items():
        weir.env[name] = os.path.abspath(path)
    yield pipeline("[read] / [tag] / op = tag.c / [report]", "own/p.ini")
    assert not os.listdir("scratch")


def tagged(weir, *arguments, **options):
    weir("run", *arguments, "a.png", "-o", "out", **options)
    (record,) = records("out/report.jsonl")
    return record


def compiled():
    """Since it was last asked."""
    runs = Path("bin/counting.runs")
    existed = runs.exists()
    runs.unlink(missing_ok=True)
    return existed


def test_every_spelling_shares_one_compile(weir, project):
    assert tagged(weir, project)["text"].endswith(f'/common/words.cl"\n{WORDS}\n') and compiled()
    for stage in [
        "[tag.c]",
        "[any] / op = tag.c:tag",
        "[any] / plugin = ./tag.c",
        f"[any] / op = Tag / plugin = {Path.cwd()}/own/tag.c",
        "[tag] / [pipeline] / plugin = tag.c, ../own/tag.c",
    ]:
        assert tagged(weir, pipeline(f"[read] / {stage} / [report]", "own/q.ini"))["number"] == 1
    assert tagged(weir, "-e", "own/tag.c ! tag plugin=own/tag.c ! report")["number"] == 1
    assert tagged(weir, project, "--set", "tag.op=own/tag.c")["number"] == 1
    weir("check", project)
    assert b"tag2" in weir("graph", "-e", "own/tag.c ! own/tag.c ! report").stdout
    assert json.loads(weir("ops", "own/tag.c", "--json").stdout)[0]["role"] == "map"
    assert not compiled()


def test_whatever_it_is_made_of_is_in_the_key(weir, project):
    save("common/words.cl.h", b'#define words_cl "left by an earlier make"\n')
    save("system/extra.h", b"#define EXTRA 10\n")
    weir.env["WEIR_CFLAGS"] = "-isystem system -include extra.h"
    set_number("EXTRA")
    assert tagged(weir, project)["text"].endswith(f"{WORDS}\n")
    save("common/words.cl", b"other words")
    assert tagged(weir, project)["text"].endswith("other words\n")
    set_number("EXTRA + 1")
    assert tagged(weir, project)["number"] == 11
    save("system/extra.h", b"#ifdef SURPRISE\n#define EXTRA 30\n#else\n#define EXTRA 20\n#endif\n")
    assert tagged(weir, project)["number"] == 21
    Path("bin/counting").write_text('#!/bin/sh\nexec cc -DSURPRISE "$@"\n')
    assert tagged(weir, project)["number"] == 31


def test_a_changed_source_redoes_the_work_and_a_new_compiler_does_not(weir, project):
    def done():
        return weir.stats(project, "a.png", "-o", "out", "--resume")["items"]["done"]

    assert done() == 1
    weir.env["CC"] = "cc"
    assert done() == 0
    set_number(2)
    assert done() == 1 and records("out/report.jsonl")[0]["number"] == 2


def test_a_file_with_several_operators(weir, project):
    save("own/tag.c", TWO.encode())
    assert b'"tag"' in weir("ops", "own/tag.c:tag", "--json").stdout
    weir("check", project)
    for stage, message in {
        "op = tag.c": "q.ini:3: tag.c has the operators other, tag; choose one, as in tag.c:other",
        "op = tag.c:tga": 'q.ini:3: tag.c has no operator "tga", only other, tag',
    }.items():
        stages = pipeline(f"[read] / [any] / {stage} / [report]", "own/q.ini")
        assert message in weir("check", stages, status=2).stderr


@pytest.mark.parametrize(
    ("source", "messages"),
    [
        (ONE.replace("inputs[0]", "input"), ["cannot compile own/tag.c:\n", "/own/tag.c:7:"]),
        ('#include "absent.cl.h"\n', ["/own/tag.c:1:", "absent.cl.h"]),
        ("int other;\n", ["own/tag.c: not a Weir plugin"]),
        ("#include <weir/plugin.h>\nWEIR_PLUGIN();\n", ["no operator", "WEIR_PLUGIN_PATH"]),
        (None, ["cannot read own/tag.c: No such file"]),
    ],
    ids=["syntax", "include", "no plugin", "no operator", "missing"],
)
def test_a_mistake_is_shown_at_the_line_of_the_pipeline(weir, project, source, messages):
    os.remove("own/tag.c")
    if source:
        save("own/tag.c", source.encode())
    log = weir("check", project, status=2).stderr
    assert log.startswith("own/p.ini:3: ") and all(message in log for message in messages), log


def test_no_compiler(weir, project):
    log = weir("check", project, status=2, env={"CC": "", "PATH": "bin"}).stderr
    assert 'own/p.ini:3: cannot compile own/tag.c: there is no C compiler "cc"; install' in log


def test_names_that_a_shell_or_make_would_misread(weir, project):
    odd = "-a b;$(touch oops)#'\"é:"
    Path(odd).mkdir()
    for folder in ["own", "common"]:
        shutil.move(folder, f"./{odd}/{folder}")
    assert tagged(weir, f"./{odd}/{project}")["number"] == 1 and compiled()
    assert tagged(weir, f"./{odd}/{project}")["number"] == 1 and not compiled()
    save(f"./{odd}/common/words.cl", b"other words")
    assert tagged(weir, f"./{odd}/{project}")["text"].endswith("other words\n")
    assert not list(Path().rglob("oops"))


def test_trouble_with_the_cache_costs_only_a_compile(weir, project):
    runs = [weir.start("run", project, "a.png", "-o", f"out{number}") for number in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0] and len(files("cache")) == 2
    library = max(Path("cache/weir/programs").iterdir(), key=lambda path: path.stat().st_size)
    library.write_bytes(library.read_bytes()[:2000])
    assert "is damaged" in weir("check", project).stderr
    shutil.rmtree("cache")
    Path("cache").touch()
    assert tagged(weir, project)["number"] == 1


def test_a_kernel_is_embedded_and_fused(weir):
    weir("new", "operator", "dim")
    image = save("a.png", noise(20, 10))
    stages = "dim/dim.c factor=0.25 ! negative"
    assert weir.stats("-e", stages, "a.png", "-o", "b.png")["kernel_launches"] == 1
    assert (load("b.png") == 255 - (image / 4).round()).all()
    Path("dim/dim.cl").write_text("void apply(pixel *p, float factor)\n{\n    p->green = 0;\n}\n")
    assert "/dim/dim.cl:3:" in weir("check", "-e", stages, status=2).stderr


def test_it_is_tuned_and_a_built_library_may_be_named(weir, project):
    assert json.loads(weir("tune", project, "a.png", "--budget", 0.1, "--json").stdout)["after"]
    save("common/words.cl.h", b'#define words_cl "built"\n')
    flags = [f"-I{weir.prefix}/include", f"-L{weir.prefix}/lib", "-lweir"]
    subprocess.run(["cc", "-shared", "-fPIC", "own/tag.c", "-o", "own/tag.so", *flags], check=True)
    assert tagged(weir, "-e", "own/tag.so ! report")["text"] == "built"


EMBEDDER = r"""
#include <signal.h>
#include <stdio.h>
#include <weir/weir.h>

int main(void)
{
    weir_error error;
    weir_engine *engine;
    weir_pipeline *pipeline;
    signal(SIGCHLD, SIG_IGN);
    if (weir_engine_new(NULL, &engine, &error) ||
        weir_pipeline_open(engine, "own/p.ini", &pipeline, &error))
        return puts(error.message);
    for (const char *const *out = (const char *[]){"first", "second", NULL}; *out; out++) {
        weir_run *run;
        weir_run_options options = {sizeof options, NULL, (const char *[]){"a.png"}, 1, *out};
        if (weir_run_start(pipeline, &options, &run, &error) ||
            weir_run_wait(run, WEIR_FOREVER, &error))
            return puts(error.message);
        weir_run_free(run);
        rename("later.cl", "common/words.cl");
    }
    weir_pipeline_free(pipeline);
    weir_engine_free(engine);
}
"""


@pytest.mark.plain
def test_a_program_that_reaps_no_children_gets_each_version(weir, project):
    save("main.c", EMBEDDER.encode())
    save("later.cl", b"later")
    lib = weir.prefix / "lib"
    flags = [f"-I{weir.prefix}/include", f"-L{lib}", f"-Wl,-rpath,{lib}", "-lweir"]
    subprocess.run(["cc", "main.c", *flags], check=True)
    subprocess.run(["./a.out"], env=weir.env, check=True)
    assert records("first/report.jsonl")[0]["text"].endswith(f"{WORDS}\n")
    assert records("second/report.jsonl")[0]["text"].endswith("later\n")


def test_a_kernel_wins_over_its_built_header_wherever_and_whenever_it_is(weir, project):
    save("elsewhere/words.cl.h", b'#define words_cl "built"\n')
    Path("own/linked").symlink_to("../elsewhere")
    save(
        "own/tag.c",
        ONE.replace('"../common/number.h"', '"linked/words.cl.h"').replace("NUMBER", "1").encode(),
    )
    assert tagged(weir, project)["text"] == "built"
    for words in ("first", "second"):
        save("elsewhere/words.cl", words.encode())
        assert words in tagged(weir, project)["text"]
