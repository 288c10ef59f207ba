"""Plugins built outside the tree, against the installed headers."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import ROOT
from pictures import load, noise, save

OPERATOR = r"""
#include <weir/operator.h>
static const weir_operator op = {
    .size = %s, .name = "blank",
    .pointwise = {.source = "void apply(pixel *p) { p->r = 7.0f; }"},
    .prepare = (void *)%s,
};
WEIR_PLUGIN(.operators = WEIR_OPERATORS(&op));
"""


@pytest.fixture
def shell(weir):
    weir.env["PKG_CONFIG_PATH"] = f"{weir.prefix}/lib/pkgconfig"
    return lambda script: subprocess.run(["sh", "-ec", script], env=weir.env, check=True)


@pytest.fixture
def plugin(weir, shell):
    def build(source):
        save("mine/p.c", source.encode())
        shell("cc -shared -fPIC mine/p.c -o mine/p.so $(pkg-config --cflags --libs weir)")
        weir.env["WEIR_PLUGIN_PATH"] = "missing::mine"

    return build


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int other;", "lacks the symbol weir_plugin_entry"),
        (
            "#include <weir/plugin.h>\nconst weir_plugin weir_plugin_entry = {16, 999};",
            "built for plugin ABI version 999, but this Weir has version 1",
        ),
        ("extern int gone; int *use = &gone;", "undefined symbol: gone"),
        (OPERATOR % ("0", 0), "lacks its size"),
        (OPERATOR % ("offsetof(weir_operator, source)", 0), "must have one role"),
        (OPERATOR % ("sizeof op, .map.reserved[0] = (void *)1", 0), "needs a later Weir"),
    ],
    ids=["symbol", "version", "link", "size", "role", "newer"],
)
def test_a_bad_plugin_is_a_clear_error(weir, plugin, source, message):
    plugin(source)
    log = weir("ops", status=2).stderr
    assert log.startswith("mine/p.so: ") and message in log


def test_a_descriptor_from_older_headers_works(weir, plugin):
    """What lies beyond its size, here a pointer that would crash, is not looked at."""
    plugin(OPERATOR % ("offsetof(weir_operator, map)", 1))
    save("a.png", noise(9, 9))
    weir("run", "-e", "blank", "a.png", "-o", "b.png")
    assert (load("b.png")[..., 0] == 7).all()


def test_the_current_folder_is_never_searched(weir, plugin):
    plugin("int other;")
    os.rename("mine/p.so", "p.so")
    assert b"sepia" in weir("ops").stdout


def test_only_the_plugins_that_are_needed_are_loaded(weir, plugin):
    plugin(OPERATOR % ("sizeof op", 0))
    save("mine/p.index", weir("index", "mine/p.so").stdout)
    save("in/a.png", noise(9, 9))
    save("in/notes.txt", b"notes")
    log = weir("run", "sepia", "in", "-o", "out", env={"LD_DEBUG": "files"}).stderr
    loaded = set(re.findall(r"calling init: \S*(?:/weir|mine)/(\w+)\.so", log))
    assert loaded == {"color", "cuda", "files", "opencl", "png"}
    assert b"blank" in weir("ops").stdout


def test_the_library_exports_its_public_names_and_keeps_its_manners(weir):
    def symbols(option):
        listing = subprocess.check_output(
            ["nm", "-D", option, weir.prefix / "lib/libweir.so"], text=True
        )
        return {line.split()[-1].split("@")[0] for line in listing.splitlines()}

    headers = "".join(path.read_text() for path in (weir.prefix / "include/weir").iterdir())
    assert symbols("--defined-only") == set(re.findall(r"WEIR_API [^(;=]*\b(weir_\w+)\(", headers))
    rude = {"exit", "_exit", "abort", "stdout", "stderr", "printf", "puts", "signal", "sigaction"}
    assert not symbols("--undefined-only") & (rude | {"setlocale", "setenv"})


def test_each_layer_includes_only_those_before_it():
    layers = ["base", "host", "pipeline", "plan", "run", "tune"]
    for depth, layer in enumerate(layers):
        for path in (ROOT / "core" / layer).iterdir():
            if path.suffix in (".c", ".h"):
                assert set(re.findall(r'#include "(\w+)/', path.read_text())) <= set(
                    layers[: depth + 1]
                )


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def test_the_operator_in_the_manual(weir, shell):
    fragment, descriptor = blocks("plugins.md", "c")[:2]
    Path("dim.cl").write_text(fragment)
    Path("dim.c").write_text(descriptor)
    image = save("photos/a.png", noise(20, 10))
    weir.env["PATH"] = f"{weir.prefix}/bin:{weir.env['PATH']}"
    shell(blocks("plugins.md", "sh")[0])
    assert (load("out/a.png") == (image / 4).round()).all()

    Path("dim.cl").write_text(fragment.replace("p->g", "p->green"))
    shell(blocks("plugins.md", "sh")[0].split("\nWEIR_PLUGIN_PATH")[0])
    line = next(n for n, text in enumerate(fragment.splitlines(), 1) if "p->g" in text)
    log = weir(
        "check", "-e", "negative ! dim", status=2, env={"WEIR_PLUGIN_PATH": str(Path.cwd())}
    ).stderr
    assert f"dim.cl:{line}:" in log


def test_the_program_in_the_manual(weir, shell):
    Path("tone.c").write_text(blocks("embedding.md", "c")[0])
    sanitizers = "-fsanitize=address,undefined" if weir.build.name == "sanitized" else ""
    weir.env["LD_LIBRARY_PATH"] = f"{weir.prefix}/lib:{weir.env.get('LD_LIBRARY_PATH', '')}"
    shell(f"cc {sanitizers} tone.c $(pkg-config --cflags --libs weir) && ./a.out > printed")
    assert Path("printed").read_text() == "135 120 94\n"
