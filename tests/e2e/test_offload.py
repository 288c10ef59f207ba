"""weir offload: every result is held against the same program compiled as plain C.

The programs' comments say what must become of a loop: `moved`, `stays`, or how often it `runs` on
the device and on the host. With WEIR_DEVICE=gpu they run on a GPU.
"""

import math
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import random_nests
from harness import PATIENCE, ROOT, files, require, wait_until
from pictures import load, noise, save
from test_cuda import cuda  # noqa: F401

SOURCES = ROOT / "tests/offload"
PROGRAMS = sorted(path.stem for path in (SOURCES / "programs").iterdir() if path.suffix != ".h")
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?")
QUICKLY = ["CFLAGS=-O0", "SUPPORT_CFLAGS=-O0"]
SLOW = """#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(int argc, char **argv)
{
    int n, rounds = atoi(argv[1]);
    if (scanf("%d", &n) != 1) return 4;
    float *x = malloc(n * sizeof *x), total = START;
    srand(time(NULL));
    for (int i = 0; i < n; i++) x[i] = rand() % 100;
    clock_t start = clock();
    for (int i = 0; i < n; i++) {
        float own = x[i];
        for (int r = 0; r < rounds; r++) own = own * 0.5f + 1;
        total += own;
    }
    printf("%ld ticks\\n", (long)(clock() - start));
    fprintf(fopen(argv[2], "w"), "%.1f\\n", total - START);
}
"""


NO_DOUBLES = """#include <dlfcn.h>
#include <string.h>
int clGetDeviceInfo(void *device, unsigned what, size_t size, char *answer, size_t *length)
{
    __typeof__(clGetDeviceInfo) *real = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), __func__);
    int status = real(device, what, size, answer, length);
    char *found = answer && what == 0x1030 ? strstr(answer, "cl_khr_fp64") : NULL;
    if (found) *found = 'x';
    return status;
}
"""


@pytest.fixture
def offload(weir):
    """Gives the lines of the report."""
    require("needs libclang" not in weir("offload", status=(2, 3)).stderr, "libclang")
    weir.env |= {"POCL_WORK_GROUP_SPECIALIZATION": "0", "WEIR_DEVICE": weir.device}

    def run(*arguments, folder="out", flags=()):
        weir("offload", *arguments, "-o", folder, "--", *flags)
        return Path(folder, "report.txt").read_text().splitlines()

    return run


def sources_of(name):
    folder = SOURCES / "programs" / name
    return sorted(folder.glob("*.c")) or [folder.with_suffix(".c")]


def call(*command, env=None):
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout


def plain(*sources):
    call("cc", *sources, "-o", "plain", "-lm")
    return call("./plain")


def execute(weir, *through, **env):
    """Gives what out/program prints, its launches and bytes, and the log of each loop by name."""
    printed = call(*through, "out/program", env=weir.env | {"WEIR_OFFLOAD_LOG": "log"} | env)
    device, *rows = [row.split("\t") for row in Path("log").read_text().splitlines()]
    loops = {name: (int(moved), int(stayed), why) for name, moved, stayed, why in rows}
    return printed, [int(number) for number in device[1:4]], loops


def sandbox():
    """A library that forbids the direct way to copy memory."""
    Path("sandbox.c").write_text(
        "#include <errno.h>\nlong process_vm_readv() { errno = EPERM; return -1; }"
    )
    call("cc", "-shared", "-fPIC", "sandbox.c", "-o", "sandbox.so")
    return "./sandbox.so"


def under_oclgrind(weir):
    require(shutil.which("oclgrind"), "oclgrind")
    result = execute(weir, "oclgrind", "--data-races", "--log", "faults", WEIR_DEVICE="auto")
    assert Path("faults").read_text() == ""
    return result


@pytest.fixture(scope="session")
def support():
    """The object files that are the same for every program."""
    return {}


@pytest.fixture
def make(support):
    def run():
        for name, data in support.items():
            Path("out/offload", name).write_bytes(data)
        call("make", "-C", "out", *QUICKLY)
        for path in Path("out/offload").glob("*.o"):
            if path.stem not in {"loops", "plugin", "rehearsal"}:
                support[path.name] = path.read_bytes()

    return run


def marks(*sources):
    for source in sources:
        for number, line in enumerate(source.read_text().splitlines(), 1):
            if found := re.search(r"/\* (moved|stays|runs):? ?(.*) \*/", line):
                yield source.name, number, found[1], found[2]


def check_report(report, *sources):
    for name, number, mark, detail in marks(*sources):
        (line,) = (line for line in report if re.match(rf"(\w+/)?{name}:{number}: ", line))
        verdict = line.split(": ", 1)[1]
        assert verdict.startswith("not moved: " if mark == "stays" else "moved to kernels/"), line
        assert mark == "runs" or detail in verdict, line


def check_close(got, wanted):
    assert NUMBER.sub("", got) == NUMBER.sub("", wanted)
    for own, other in zip(NUMBER.findall(got), NUMBER.findall(wanted), strict=True):
        assert math.isclose(
            float(own), float(other), rel_tol=2e-5, abs_tol=2e-6 + 1e-4 * ("." in own[-5:])
        )


def test_the_usual_styles_are_understood(offload):
    assert len(PROGRAMS) >= 15
    for name in PROGRAMS:
        check_report(offload(*sources_of(name), "--all", folder=name), *sources_of(name))


@pytest.mark.plain
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_its_own_output(weir, offload, make, name):
    offload(*sources_of(name), "--all")
    make()
    printed, (launches, sent, _), loops = execute(weir)
    check_close(printed, plain(*sources_of(name)))
    assert len(loops) >= sum(mark[2] == "moved" for mark in marks(*sources_of(name)))
    assert launches and all(moved and not stayed for moved, stayed, _ in loops.values())
    # Its arrays cross a few times, and not for each step.
    held = {"heat": 2 * 4 * 14**3, "jacobi": 2 * 8 * 52**2, "lu": 8 * 40**2, "nbody": 2800}
    assert sent <= 3 * held.get(name, math.inf)


@pytest.mark.plain
@pytest.mark.parametrize("name", ["cnn", "matmul"])
def test_the_tiles_for_a_gpu_are_right(offload, make, faulty, name):
    offload(*sources_of(name), "--all")
    make()
    printed, (launches, *_), _ = execute(faulty("type=gpu"), WEIR_DEVICE="auto")
    check_close(printed, plain(*sources_of(name)))
    assert launches


@pytest.mark.plain
def test_the_kernels_compile_as_cuda(offload, make, cuda):  # noqa: F811
    """Every known block, in one program whose loops all lie in included files."""
    names = ["dft", "mandelbrot", "nbody", "rows"]
    shutil.copytree(SOURCES / "programs", "programs")
    parts = [f'#define main {name}\n#include "programs/{name}.c"\n#undef main\n' for name in names]
    calls = "".join(f"{name}(0, 0);" for name in names)
    Path("all.c").write_text("".join(parts) + f"int main(void) {{ {calls} }}")
    offload("all.c", "programs/cnn/layers.c", "programs/cnn/activation.c", "--all")
    make()
    _, (launches, *_), loops = execute(cuda, WEIR_DEVICE="cuda")
    assert launches and len(loops) == 5 and not any(stayed for _, stayed, _ in loops.values())


def test_unsafe_loops_are_left_alone(offload):
    source = SOURCES / "unsafe.c"
    report = offload(source, "--all")
    check_report(report, source)
    assert "left as it is" in report[0]
    assert len(report) - 2 == len(re.findall(r"\b(for|while) \(", source.read_text()))
    assert files("out").keys() == {"Makefile", "report.txt", "unsafe.c"}
    assert Path("out/unsafe.c").read_bytes() == source.read_bytes()


def test_old_code_that_only_clang_refuses_is_read(offload):
    Path("a.c").write_text(
        "int a[99];\nf(int i) { if (i) return; return 1; }\nmain() {\n"
        "for (int i = 0; i < 99; i++) a[i] = i;\nfor (int i = 0; i < 99; i++) f(i);\nreturn; }"
    )
    *_, first, second = offload("a.c", "--all", flags=["-std=gnu99", "-fpermissive"])
    assert "a.c:4: moved" in first and "a.c:5: not moved: f may return without a value" in second


def test_a_function_that_sets_errno_stays_where_errno_is_read(offload):
    Path("a.c").write_text(
        "#include <errno.h>\n#include <math.h>\ndouble a[99];\nint main(void) {\n"
        "for (int i = 0; i < 99; i++) a[i] = log(a[i]);\nreturn errno; }"
    )
    assert "a.c:5: not moved: log may set errno" in offload("a.c", "--all")[-1]


@pytest.mark.plain
@pytest.mark.parametrize("name", ["habits.c", "dialects.c"])
def test_other_habits_give_the_very_same(weir, offload, make, name):
    source = SOURCES / name
    check_report(offload(source, "--all"), source)
    make()
    printed, _, loops = execute(weir)
    assert printed == plain(source)
    assert all(moved and not stayed for moved, stayed, _ in loops.values())


@pytest.mark.plain
def test_checks_at_run_time_fall_back_on_the_loop(weir, offload, make):
    source = SOURCES / "corners.c"
    check_report(offload(source, "--all"), source)
    make()
    printed, _, loops = execute(weir)
    assert printed == plain(source)
    runs = {int(name.split("_")[-1]): f"{own[0]} {own[1]}" for name, own in loops.items()}
    assert runs == {number: detail for _, number, _, detail in marks(source)}

    assert execute(weir, LD_PRELOAD=sandbox())[::2] == (printed, loops)

    printed, (launches, *_), loops = execute(weir, WEIR_DEVICE="absent")
    assert printed == call("./plain") and not launches
    assert any("no device matches" in why for *_, why in loops.values())


@pytest.mark.plain
def test_a_program_keeps_its_own_use_of_the_librarys_names(weir, offload, make):
    names = "getpid initstate madvise memfd_create pread process_vm_readv qsort setstate sigaction"
    Path("a.c").write_text(
        "".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in names.split())
        + "int close[99], sigfillset, syscall;\nint main(void) {\n"
        + "for (int i = 0; i < 99; i++) close[i] = i;\nreturn close[7] != 7; }"
    )
    offload("a.c", "--all")
    make()
    _, _, loops = execute(weir, LD_PRELOAD=sandbox())
    assert list(loops.values()) == [(1, 0, "")]


@pytest.mark.plain
def test_the_profile_leaves_a_program_its_names(offload):
    Path("a.c").write_text("int backtrace, setitimer, sigaction; int main(void) {}")
    assert "no loop can be moved" in offload("a.c")[0]


@pytest.mark.plain
def test_the_report_tells_when_no_trial_can_be_linked(offload):
    Path("a.c").write_text(
        "int a[9][9];\nint main(void) {\nfor (int i = 0; i < 9; i++)\n"
        "for (int j = 0; j < 9; j++) a[i][j] = i;\nreturn a[7][7] != 7; }"
    )
    report = offload("a.c", "--budget", 0, flags=["-static"])
    assert "no trial could be built" in report[0]
    assert all("no trial with it could be built" in line for line in report[-2:])


@pytest.mark.plain
def test_a_device_that_fails_gives_no_wrong_output(weir, offload, make, faulty):
    offload(*sources_of("heat"), "--all")
    make()
    wanted = plain(*sources_of("heat"))
    for settings in ["lost_after=0", "max_buffer=4096"]:
        printed, _, loops = execute(faulty(f"type=gpu {settings}"), WEIR_DEVICE="auto")
        assert printed == wanted
        assert [own[:2] for own in loops.values()] == [(0, 20)]
    env = faulty("type=gpu lost_after=9").env | {"WEIR_DEVICE": "auto"}
    done = subprocess.run("out/program", env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "") and "results were lost" in done.stderr


@pytest.mark.plain
def test_a_kernel_that_does_not_build_keeps_only_its_own_loop(weir, offload, make):
    Path("a.c").write_text(
        "int a[99];\nint main(void) {\n"
        + "for (int i = 0; i < 99; i++) a[i] += i;\n" * 2
        + "return a[7] != 14; }"
    )
    offload("a.c", "--all")
    Path("out/kernels/main_3.cl").write_text("#error spoilt\n")
    make()
    _, _, loops = execute(weir)
    assert loops["main_3"][:2] == (0, 1) and loops["main_4"] == (1, 0, "")
    assert re.match("its kernels do not build: .*spoilt", loops["main_3"][2])


@pytest.mark.plain
def test_a_device_without_doubles_gets_no_loop_that_has_them(weir, offload, make):
    Path("hide.c").write_text(NO_DOUBLES)
    call("cc", "-shared", "-fPIC", "hide.c", "-o", "hide.so")
    offload(*sources_of("lu"), "--all")
    make()
    printed, _, loops = execute(weir, LD_PRELOAD="./hide.so")
    assert printed == plain(*sources_of("lu"))
    assert {own[::2] for own in loops.values()} == {(0, "the device has no doubles")}


@pytest.mark.plain
def test_random_nests_agree_with_plain_c(weir, offload, make):
    """Oclgrind also sees a race that happens to give the right result."""
    seed = int(os.environ.get("WEIR_SEED", "1"))
    Path("nests.c").write_text(random_nests.program(seed, 80))
    offload("nests.c", "--all")
    make()
    printed, _, loops = under_oclgrind(weir) if weir.device == "cpu" else execute(weir)
    assert printed == plain("nests.c")
    assert sum(moved > 0 for moved, *_ in loops.values()) > 50
    assert any(stayed for _, stayed, _ in loops.values())


def test_random_nests_are_analysed_the_same_every_time(offload):
    Path("nests.c").write_text(random_nests.program(2, 20))
    offload("nests.c", "--all", folder="first")
    offload("nests.c", "--all", folder="second")
    assert files("first") == files("second") and len(list(Path("first/kernels").iterdir())) > 10


@pytest.mark.plain
def test_a_program_that_is_too_small_is_left_as_it_is(offload):
    Path("slow.c").write_text(SLOW)
    Path("input").write_text("1000")
    report = offload(
        "slow.c", "--run", "5 'the result' < input", "--budget", 0, flags=["-DSTART=0"]
    )
    assert "left as it is" in report[0]
    assert "no loop went to the device" in report[0]
    assert any(re.match(r"slow.c:12: not moved: .*too little work", line) for line in report)
    assert Path("out/slow.c").read_text() == SLOW and Path("the result").exists()
    call("make", "-C", "out")
    assert "weir" not in call("ldd", "out/program")


@pytest.mark.plain
def test_another_output_is_rejected(offload):
    """In order, the float sum is stuck at its start. In a tree it is not."""
    Path("slow.c").write_text(SLOW)
    Path("input").write_text("1000000")
    report = offload("slow.c", "--run", "110 result < input", "--budget", 0, flags=["-DSTART=1e8f"])
    assert "left as it is" in report[0]
    assert any(re.match(r'Rejected.*slow.c:12.*result, line 1 has .* for "0.0"', x) for x in report)
    share = next(re.search(r"(\d+)% of the time", x) for x in report if x.startswith("slow.c:12:"))
    assert int(share[1]) > 0


@pytest.mark.plain
def test_the_search_moves_a_loop_that_it_finds_faster(weir, offload, make):
    """The clock has no say: this program sleeps unless it is linked with Weir. It also has a loop
    that does not build, since its counter has the name of one of a driver's macros."""
    Path("dawdle.c").write_text(
        "#include <dlfcn.h>\n#include <unistd.h>\n__attribute__((constructor))\n"
        'void dawdle(void) { if (!dlsym(0, "weir_version")) sleep(5); }\n'
        "#define I CL_VERSION_1_0\nvoid spare(int *a) { for (int I = 0; I < 99; I++) a[I] = 1; }"
    )
    source = sources_of("matmul")[0]
    report = offload(source, "dawdle.c", "--run", "320", "--budget", 0)
    assert re.match(r"weir offload: 1 loop nest moved; .* times as fast", report[0])
    assert any("matmul.c:6: moved to kernels/multiply_6.cl (matrix product)" in x for x in report)
    assert any("dawdle.c:6: not moved: its kernels do not build: " in x for x in report)
    assert not any(x.startswith("Rejected") for x in report)
    make()
    _, (launches, *_), loops = execute(weir)
    assert not launches and loops["multiply_6"] == (0, 1, "it has too little work")


@pytest.mark.plain
def test_a_function_becomes_an_operator(weir, offload, make):
    report = offload(SOURCES / "edges.c", "--operator", "Outline", "--run", "gain=3", "--all")
    assert "1 loop nest moved" in report[0]
    make()
    picture = noise(61, 40)
    save("in/color.png", picture)
    save("in/gray.png", picture[..., :1])
    env = {"WEIR_PLUGIN_PATH": str(Path("out").resolve()), "WEIR_OFFLOAD_LOG": "log"}
    done = weir("run", "-e", "outline gain=2", "in", "-o", "made", env=env, status=1)
    assert re.search("gray.png.*needs 3 channels", done.stderr)
    gray = picture.astype(int) @ [1, 2, 1] // 4
    own = gray[:-1, :-1]
    edges = np.minimum(2 * (abs(gray[:-1, 1:] - own) + abs(gray[1:, :-1] - own)), 255)
    assert np.array_equal(np.squeeze(load("made/color.png")), np.pad(edges, (0, 1)))
    assert "Outline_11\t1\t0" in Path("log").read_text()


@pytest.mark.plain
def test_paths_and_flags_stay_text(weir, offload, make):
    name, words = "a $(b) 'c' #%;.c", "$(shell touch x) `touch y` 'z' # \\\\"
    Path("my code/inc").mkdir(parents=True)
    Path("my code/inc/size.h").write_text("#define N 9\n")
    Path("my code", name).write_text(
        "\ufeff#include <stdio.h>\r\n#include <size.h>\r\nint a[N];\r\nint main(void) {\r\n"
        "  for (int i = 0; i < N; i++) a[i] = i * i;\r\n"
        '  printf("%s %d %d", WORDS, a[8], __LINE__); }'
    )
    before = files("my code")
    offload(Path("my code", name), "--all", flags=[f'-DWORDS="{words}"', "-I", "my code/inc"])
    assert files("my code") == before
    shutil.rmtree("my code")
    make()
    printed, (launches, *_), _ = execute(weir)
    assert (printed, launches) == (f"{words[:-1]} 64 6", 1)


@pytest.mark.parametrize(
    ("code", "arguments", "message"),
    [
        ("int main(void) { return missing; }", [], "a.c:1:25: error: "),
        ("int f(void); int main(void) { return f(); }", [], "undefined reference to `f'"),
        ("int main(void) { return 7; }", [], "exits with status 7; does it need --run"),
        ("int main(void) {}", ["b.c"], "b.c is not a file"),
        ("int main(void) {}", ["-o", "."], "did not write"),
        ("int main(void) {}", ["--budget", "soon"], "--budget needs a number"),
        ("int main(void) {}", ["--run", "a > b"], "--run takes no >"),
        ("int main(void) {}", ["-O2"], "no option -O; the compiler's flags go after --"),
        ("int main(void) {}", ["--operator", "f"], "defines a function f"),
        ("void f(float *p, int w, int h, int k) {}", ["--operator", "f"], "--run 'k=VALUE'"),
    ],
)
def test_a_mistake_is_explained(weir, offload, code, arguments, message):
    Path("a.c").write_text(code)
    assert message in weir("offload", "a.c", "-o", "out", *arguments, status=2).stderr
    assert files(".") == {"a.c": code.encode()}


def test_its_own_folder_is_never_a_source(weir, offload):
    Path("a.c").write_text("int main(void) {}")
    offload("a.c", "--all")
    assert "could be overwritten" in weir("offload", "out/a.c", "-o", "out", status=2).stderr


def test_a_header_is_never_replaced_by_one_of_its_own(weir, offload):
    Path("offload").mkdir()
    Path("offload/range.h").write_text("#define N 0\n")
    Path("a.c").write_text('#include "offload/range.h"\nint main(void) { return N; }')
    done = weir("offload", "a.c", "--all", "-o", "out", status=2)
    assert "offload/range.h has the name of a file that is to be written" in done.stderr


def test_an_interrupt_leaves_nothing(weir, offload):
    Path("a.c").write_text('#include <stdio.h>\nint main(void) { fopen("up", "w"); for (;;); }')
    Path("scratch").mkdir()
    weir.env["TMPDIR"] = "scratch"
    with weir.start("offload", "a.c", "-o", "out") as process:
        wait_until(Path("up").exists)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert not list(Path("scratch").iterdir()) and not Path("out").exists()
