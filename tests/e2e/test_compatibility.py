"""What was written against a release, or stored with it, still works. See tests/compat."""

import json
import platform
import re
import shutil
import subprocess
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import ROOT, files, outputs, records, require
from pictures import load, noise, save

RELEASES = sorted((ROOT / "tests/compat").glob("*.tar.xz"))
pytestmark = pytest.mark.plain


@pytest.fixture(params=RELEASES, ids=lambda path: path.name, autouse=True)
def release(request, weir):
    with tarfile.open(request.param) as archive:
        archive.extractall()


def build(weir, target, *words):
    """With the headers of then, and the library of today."""
    link = [f"-L{weir.prefix}/lib", f"-Wl,-rpath,{weir.prefix}/lib", "-lweir"]
    subprocess.run(["cc", "-D_GNU_SOURCE", "-Iinclude", *words, "-o", target, *link], check=True)


def test_its_plugins_run(weir, devices):
    Path("plugins").mkdir()
    build(weir, "plugins/dim.so", "-shared", "-fPIC", "dim.c")
    build(weir, "plugins/streams.so", "-shared", "-fPIC", "streams.c")
    build(weir, "plugins/faulty.so", "-shared", "-fPIC", *Path("device").glob("*.c"))
    cpu = next(device["index"] for device in devices if device["type"] == "cpu")
    weir.env |= {"WEIR_PLUGIN_PATH": "plugins", "FAULTY_DEVICES": f"wraps={cpu} name=veteran"}
    weir.env["FAULTY_WRAPS"] = str(weir.prefix / "lib/weir/opencl.so")

    stats = weir.stats("-e", "dim factor=0.25", "in", "-o", "dim", "--device", "veteran")
    assert [(one["name"], one["items"]) for one in stats["devices"]] == [("veteran", 3)]
    assert (load("dim/a.png") == (load("in/a.png") / 4).round()).all()
    lines = weir.lines("-e", "numbers end=5 ! total ! dump_fields")
    assert [line["total"] for line in lines if "total" in line] == [10]


def test_its_program_runs(weir):
    build(weir, "tone", "tone.c")
    assert subprocess.check_output("./tone", env=weir.env) == b"135 120 94\n"


def test_its_journal_is_resumed(weir):
    before, lines = outputs("out"), records("out/report.jsonl")
    save("in/d.png", noise(8, 6))
    items = weir.stats("p.ini", "in", "-o", "out", "--resume")["items"]
    assert (items["skipped"], items["done"]) == (3, 1)
    assert records("out/report.jsonl")[:-1] == lines and len(lines) == 3
    weir("run", "p.ini", "in", "-o", "anew")
    assert outputs("out") == files("anew") and files("anew")["a.png"] == before["a.png"]


def test_its_tuning_profile_is_followed(weir):
    """Under this hardware's half of the name."""
    weir.env["POCL_CACHE_DIR"] = weir.env["XDG_CACHE_HOME"] + "/pocl/kcache"
    weir.env["XDG_CACHE_HOME"] = str(Path("cache").absolute())
    fresh = json.loads(weir("tune", "-e", "write", "in", "--budget", 0.01, "--json").stdout)["file"]
    (stored,) = Path("tuning").iterdir()
    name = f"{stored.name.split('-')[0]}-{fresh.split('-')[-1]}"
    shutil.copy(stored, Path(fresh).with_name(name))
    described = weir("graph", "p.ini").stdout.decode()
    choices = json.loads(stored.read_text())["choices"]
    assert name in described and choices and all(choice in described for choice in choices)


def test_its_model_predicts_the_same(weir):
    weir("run", "predict", "table.csv", "--set", "predict.model=learnt/model.json", "-o", "today")
    assert files("today")["predictions.csv"] == files("learnt")["predictions.csv"]


def test_abidiff_finds_only_additions(weir):
    require(shutil.which("abidiff"), "abigail-tools")
    if platform.machine() != "x86_64":
        pytest.skip("the record is of x86-64")
    command = ["abidiff", "--no-added-syms", "--exported-interfaces-only", "--drop-private-types"]
    command += ["--suppressions", ROOT / "tests/compat/growth.abignore"]
    command += ["--headers-dir2", weir.prefix / "include/weir"]
    done = subprocess.run(
        [*command, "libweir.abi", weir.prefix / "lib/libweir.so"], capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()


def spelled(types, node):
    """A type as a caller meets it, and so without const or the names of typedefs."""
    parts = [node, *node.findall("parameter"), *node.findall("return")]
    inner = [spelled(types, types[one.get("type-id")]) for one in parts if one.get("type-id")]
    if node.tag in ("var-decl", "typedef-decl", "qualified-type-def"):
        return inner[0]
    if node.get("is-anonymous") or not node.get("name"):
        return f"{node.tag}({', '.join(inner)}) of {node.get('size-in-bits')}"
    return node.get("name")


def layout(include):
    """Members' places and types, constants' values, and the sizes of structs that cannot grow."""
    names = sorted(path.name for path in Path(include, "weir").iterdir())
    Path("all.c").write_text("".join(f"#include <weir/{name}>\n" for name in names) + "int any;")
    debugging = ["-g", "-fno-eliminate-unused-debug-types"]
    subprocess.run(
        ["cc", "-shared", *debugging, f"-I{include}", "all.c", "-o", "all.so"], check=True
    )
    types = ElementTree.fromstring(subprocess.check_output(["abidw", "--load-all-types", "all.so"]))
    facts = {(one.get("name"), one.get("value")) for one in types.iter("enumerator")}
    by_id = {one.get("id"): one for one in types.iter()}
    for struct in types.iter("class-decl"):
        places = {
            one.get("name"): (member.get("layout-offset-in-bits"), spelled(by_id, one))
            for member in struct.iter("data-member")
            for one in member.findall("var-decl")
        }
        name = struct.get("name")
        facts |= {(f"{name}.{member}", at) for member, at in places.items() if member != "reserved"}
        if (
            places
            and places.get("size", [None])[0] != "0"
            and name not in ("weir_param", "weir_form")
        ):
            facts.add((name, struct.get("size-in-bits")))
    return {fact for fact in facts if re.match("(?i)weir_", fact[0])}


def test_its_structs_keep_their_layout(weir):
    """abidiff sees only what a function reaches, which leaves out the plugins' descriptors."""
    require(shutil.which("abidw"), "abigail-tools")
    then = layout("include")
    assert {"weir_operator.kernels", "weir_shape", "WEIR_DROPPED"} <= {name for name, _ in then}
    assert not then - layout(weir.prefix / "include")

    header = Path("include/weir/operator.h")
    broken = header.read_text().replace("(*count)(weir_stage", "(*count)(int more, weir_stage")
    header.write_text(broken.replace("fuses_load, fuses_store", "fuses_store, fuses_load"))
    changed = {"weir_source.count", "weir_form.fuses_load", "weir_form.fuses_store"}
    assert {name for name, _ in then - layout("include")} == changed
