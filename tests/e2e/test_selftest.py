"""weir selftest passes on sound drivers, fails on faulty ones, and leaves no kernel out."""

import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
import selftest_answers as answers
from harness import ROOT, require
from operators import OCLGRIND
from selftest_answers import CASES

NAMES = sorted(path.stem for path in CASES.glob("*.ini"))


def verdicts(weir, *arguments, status=0, **options):
    """Each check's record by its name, for the one device that is tested."""
    device = ["--device", weir.device] if weir.device and "--device" not in arguments else []
    done = weir("selftest", "--json", *device, *arguments, status=(0, 1), **options)
    (report,) = json.loads(done.stdout)
    failures = [
        (one["name"], one["message"]) for one in report["checks"] if one["result"] == "failed"
    ]
    assert done.returncode == status == bool(failures), failures
    return {check["name"]: check for check in report["checks"]}


def having(result, checks):
    return {name.split("/")[1] for name, check in checks.items() if check["result"] == result}


def sheet(name):
    return json.loads((CASES / f"{name}.json").read_text())


def test_every_case_has_a_reference():
    assert sorted(answers.EXACT | answers.MODELS) == NAMES


@pytest.mark.plain
@pytest.mark.parametrize("name", answers.EXACT)
def test_an_exact_answer_agrees_with_its_reference(kit, name):
    assert answers.EXACT[name](kit, name) == sheet(name)


@pytest.mark.plain
@pytest.mark.parametrize("name", answers.MODELS)
def test_a_models_answer_is_onnx_runtimes(weir, name):
    (fresh,), (stored,) = (
        one["answer"]["items"] for one in (answers.MODELS[name](weir, name), sheet(name))
    )
    values = pytest.approx(stored.pop("values", []), abs=sheet(name)["tolerance"] / 4)
    assert fresh.pop("values", []) == values and fresh == stored


def test_the_device_passes(kit, onnx):
    checks = verdicts(kit)
    assert having("passed", checks) >= {*NAMES, "threads", "events", "saved-programs", "refusals"}


@pytest.mark.plain
@pytest.mark.skipif("avx512bw" not in Path("/proc/cpuinfo").read_text(), reason="no AVX-512")
def test_the_wide_kernels_pass_without_avx_512(weir):
    env = {"POCL_KERNELLIB_NAME": "avx2", "POCL_LLVM_CPU_NAME": "haswell"}
    names = {"blur", "sharpen", "median", "sepia"}
    assert having("passed", verdicts(weir, *names, "--device", "cpu", env=env)) == names


def test_the_optional_parts_of_a_driver_pass(kit):
    checks = verdicts(kit, "driver", "--device", "as-gpu")
    assert having("skipped", checks) == {"zero-copy"}


def kernel_files():
    """Those of weir offload are parts of users' programs, which no pipeline launches;
    test_offload.py runs them."""
    return set(ROOT.glob("cl_kernels/**/*.cl")) - set(ROOT.glob("cl_kernels/offload/*"))


def kernels_in_the_tree():
    """The file and line of each, also where a macro defines it."""
    places = set()
    for path in kernel_files():
        text = path.read_text()
        macros = re.findall(r"#define (\w+)\(.*\\\n\s+kernel ", text)
        for number, line in enumerate(text.splitlines(), 1):
            if re.match("|".join([r"kernel\b", *(rf"{macro}\(" for macro in macros)]), line):
                places.add((str(path.relative_to(ROOT)), number))
    return places


def kernels_of(source):
    """Where each comes from, by its name, once the preprocessor has chosen among the forms."""
    text = subprocess.check_output(["cpp", "-undef", "-w", "-x", "c", source], text=True)
    pieces = re.split(r'^# (\d+) "(.*)".*\n', text, flags=re.M)[1:]
    return {
        found[1]: (file, int(line) + body.count("\n", 0, found.start()))
        for line, file, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
        for found in re.finditer(r"\bkernel\s[^;{]*?\bvoid (\w+)\(", body)
    }


def launches_in(log):
    """The names of the kernels that were launched, for each source."""
    names = defaultdict(set)
    for number, name in map(str.split, Path(log, "launches").read_text().splitlines()):
        names[Path(log, f"{number}.cl")].add(name)
    return {path: found for path, found in names.items() if path.stem != "0"}


@pytest.mark.plain
def test_oclgrind_passes_in_both_forms_and_no_kernel_is_left_out(faulty, onnx):
    require(OCLGRIND, "oclgrind")
    weir = faulty(*(f"wraps=0 type={kind} log={kind}" for kind in ("cpu", "gpu")))
    weir.env |= {"OCL_ICD_VENDORS": str(OCLGRIND[0]), "OCLGRIND_LOG": "found"}
    weir.env["XDG_CACHE_HOME"] = os.devnull  # no cache, so that every source is seen
    launched, sources = set(), ""
    for kind in ("cpu", "gpu"):
        Path(kind).mkdir()
        assert having("passed", verdicts(weir, "--device", kind)) > set(NAMES)
        assert Path("found").read_text() == ""
        for path, names in launches_in(kind).items():
            places = kernels_of(path)
            launched |= {places[name] for name in names}
            sources += path.read_text()

    assert launched == kernels_in_the_tree()
    shipped = {str(path.relative_to(ROOT)) for path in kernel_files()}
    assert not {name for name in shipped if f'#line 1 "{name}"' not in sources}


@pytest.mark.plain
def test_rusticl_passes(weir, onnx):
    """Not in CI: its compiler takes minutes."""
    if not os.environ.get("WEIR_RUSTICL"):
        pytest.skip("needs WEIR_RUSTICL, the path of mesa-opencl-icd's rusticl.icd")
    weir.env |= {"OCL_ICD_VENDORS": os.environ["WEIR_RUSTICL"], "RUSTICL_ENABLE": "llvmpipe"}
    assert having("passed", verdicts(weir, "--device", "llvmpipe")) > {
        name for name in NAMES if "extension" not in sheet(name).get("needs", {})
    }


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_a_device_that_corrupts_results_fails(faulty, kind):
    weir = faulty(f"name=liar type={kind} corrupt_after=0")
    log = weir("selftest", "description", "memory", "order", "sepia", status=1).stdout.decode()
    assert re.fullmatch(
        rf"Device 0: liar \({kind}, opencl\)\n"
        r"  driver/description +passed\n"
        r"  driver/memory +FAILED: word 0 is 0x\w+ and should be 0x\w+\n"
        r"  driver/order +FAILED: word 0 is 0x\w+ and should be 0x\w+\n"
        r'  kernel/sepia +FAILED: items\[0\].crc32 is "\w+" and should be "\w+"\n'
        r"1 passed, 3 failed, 0 skipped\n",
        log,
    ), log


@pytest.mark.parametrize("fault", ["lost_after=0", "failing_finish=1", "total_allocation=8"])
def test_a_faulty_device_is_told_from_a_sound_one(faulty, fault):
    weir = faulty("name=sound", f"name=broken {fault}")
    reports = json.loads(weir("selftest", "--json", "order", "threads", status=1).stdout)
    found = {report["name"]: report["checks"][0]["result"] for report in reports}
    assert found == {"sound": "passed", "broken": "failed"}
    weir("selftest", "order", "--device", "sound")


@pytest.mark.parametrize("fault", ["lost_after=0", "largest_allocation=1000"])
def test_recovery_hides_no_fault(faulty, fault):
    weir = faulty(f"name=broken type=gpu {fault}", "name=spare")
    assert having("failed", verdicts(weir, "sepia", "--device", "broken", status=1)) == {"sepia"}


def test_what_a_device_cannot_run_is_skipped(kit):
    checks = verdicts(kit, "driver", "sepia", "--device", "as-fixed")
    assert having("passed", checks) >= {"memory", "offsets", "pinning", "events"}
    assert "no compiler" in checks["driver/order"]["message"]
    assert checks["kernel/sepia"]["message"] == "the device cannot run one of its stages"


def test_cases_of_your_own(kit):
    shutil.copytree(CASES / "data/rgb", "mine/data/rgb")
    right = sheet("sepia")
    sheets = {
        "right": right,
        "absent": right | {"needs": {"operators": ["teleport"]}},
        "roomy": right | {"needs": {"local_memory": 1 << 40}},
        "near": {"tolerance": 1, "answer": {"items": [{"sides": [13, 46, 3]}, {}]}},
        "far": {"tolerance": 1, "answer": {"items": [{"sides": [13, 47, 3]}, {}]}},
        "short": {"answer": {"items": [{}]}},
        "new": {},
        "list": [],
    }
    for name, content in sheets.items():
        shutil.copy(CASES / "sepia.ini", f"mine/{name}.ini")
        Path(f"mine/{name}.json").write_text(json.dumps(content))
    Path("scratch").mkdir()
    checks = verdicts(kit, "--cases", "mine", "kernel", status=1, env={"TMPDIR": "scratch"})
    assert {name.split("/")[1]: check.get("message") for name, check in checks.items()} == {
        "right": None,
        "absent": "the plugin with the operator teleport is missing",
        "roomy": "it needs 1099511627776 bytes of local memory",
        "near": None,
        "far": "items[0].sides[1] is 45 and should be 47",
        "short": "items has 2 elements and should have 1",
        "new": "new.json has no answer; --json shows what was found",
        "list": "mine/list.json is no JSON object",
    }
    assert having("skipped", checks) == {"absent", "roomy"}
    assert checks["kernel/new"]["found"]["items"][0].items() > right["answer"]["items"][0].items()
    assert not list(Path("scratch").iterdir())


def test_checks_are_chosen_by_name_group_or_pattern(weir):
    def listed(*words):
        return weir("selftest", "--list", *words).stdout.decode().split()

    assert listed("jpeg-*", "driver/order") == [
        "driver/order",
        "kernel/jpeg-decode",
        "kernel/jpeg-encode",
    ]
    assert sorted(listed("kernel/*")) == [f"kernel/{name}" for name in NAMES]
    assert listed() == listed("driver") + listed("kernel")
    assert 'no check matches "sepio"' in weir("selftest", "sepio", status=2).stderr
    assert "no option --fast" in weir("selftest", "--fast", status=2).stderr
    assert "cannot read the cases" in weir("selftest", "--cases", "gone", status=2).stderr
    assert "no device matches" in weir("selftest", "--device", "abacus", status=3).stderr
