"""The cuda device: NVIDIA's own compiler, and a stand-in for the driver whose kernels do nothing.

With WEIR_DEVICE=cuda, the last tests run on a real card.
"""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, files, pipeline, require
from networks import make_model
from operators import load_pix, save_pix
from pictures import load, noise, save

NVRTC = sorted(ROOT.glob("build/test-env/lib/*/site-packages/nvidia/*/lib/libnvrtc.so.*"))
DIALECT = (ROOT / "tests/cuda/dialect.clc").read_text()
CORNERS = """
#define SAME(a, b) EXPECT(all((a) == (b)))
#define STEP (a++, 7)
#define VEC(T, n) (T##n)
#define VECTOR(T, n) VEC(T, n)
#define QUAD VECTOR(float, 4)
#define LIT(cast) cast(fabs(1.f), fabs(2.f), fabs(3.f), fabs(4.f))
#define PASS(unused, cast) cast(fabs(1.f), fabs(2.f), fabs(3.f), fabs(4.f))
#define FORWARD(...) PASS(__VA_ARGS__)
#define APPLY(function, x) function(x, 2)
#define FIRST(x, y) (x)

float4 filter(picture in)
{
    int a = 1;
    long wide = a ? (a++, 1L << 40) : 1;
    EXPECT(wide == 1L << 40 && a == 2);
    EXPECT((a ? (a++, 2.5f) : 1) == 2.5f && (!a ? 1 : (a++, 2.5f)) == 2.5f);
    EXPECT((a ? STEP : 1) == 7);

    float4 v = (float4)(1, 2, 3, 4);
    SAME(VEC(float, 4)(fabs(1.f), fabs(2.f), fabs(3.f), fabs(4.f)), v);
    SAME(VECTOR(float, 4)(fabs(1.f), fabs(2.f), fabs(3.f), fabs(4.f)), v);
    SAME(QUAD(fabs(1.f), fabs(2.f), fabs(3.f), fabs(4.f)), v);
    SAME(LIT((float4)), v);
    SAME(FORWARD(0, QUAD), v);
    EXPECT(APPLY(max, (1)) == 2 && APPLY(FIRST, 1) == 1 && FIRST(3, 4) == 3);

    typedef int number;
    bool no = false, yes = true;
    struct { bool on; } flags[] = {{true}};
    SAME((int4)true, -1);
    SAME((uchar2)yes, (uchar)255);
    SAME((int2)flags[0].on + (int2)no, -1);
    SAME((int4)(a > 0), 1);
    EXPECT((number)yes == 1);

    int4 n = (int4)(1, 2, 3, 4);
    int2 before = n.xy++;
    n.hi--;
    SAME(before, (int2)(1, 2));
    SAME(n, (int4)(2, 3, 2, 3));
    return 0;
}
"""
RUN = ["run", "negative", "a.png", "-o", "b.png"]

# Operators that share a program come together, so that there are few compiles.
EVERY_FAMILY = [
    "adjust gamma=2 saturation=2 ! sepia ! matrix values=0,1,0,1,0,0,0,0,1 ! lut file=3.cube ! "
    "lut file=1.cube ! convert channels=rgba ! flatten ! negative ! grayscale ! threshold ! "
    "pixel code='if (r > g) return; float was = r; r = g; g = was'",
    "resize width=9 ! crop x=1 ! rotate angle=90 ! rotate angle=9 ! flip ! pad all=2",
    "median ! median radius=3 ! blur sigma=2 ! sharpen sigma=5 ! erode radius=2 shape=disk ! edges",
    "convolve weights='1 2 1 / 2 4 2 / 1 2 1' ! kernel file=k.cl ! overlay file=a.png",
    "equalize ! profile ! stats ! skyline draw=yes",
    "tensor size=8 ! report",
    "read_table ! evolve ! write_bytes",
    "skyline model=m.onnx class=1 precision=fp16",
]


@pytest.fixture
def cuda(kit):
    require(NVRTC, "NVRTC, which tools/test installs")
    kit.env["LD_LIBRARY_PATH"] = str(kit.build / "tests/cuda/.libs")
    kit.env["WEIR_NVRTC"] = str(NVRTC[0])
    kit.env["WEIR_TEST_CUDA_LOG"] = "calls"
    kit.device = "cuda"
    save("a.png", noise(300, 200))
    return kit


@pytest.fixture
def cold(cuda):
    """The same with an empty cache."""
    cuda.env["XDG_CACHE_HOME"] = str(Path("cache").resolve())
    return cuda


def calls(kind):
    """What the stand-in has noted since this was last asked."""
    lines = Path("calls").read_text().splitlines()
    Path("calls").unlink()
    return [line.removeprefix(f"{kind} ") for line in lines if line.startswith(kind)]


def check_alone(cuda, stages, **options):
    """Spares the compiles of the JPEG codec."""
    return cuda("check", "-e", f"read decoder=host ! {stages} ! write encoder=host", **options)


def save_model(onnx):
    weights = {"w": np.ones((8, 3, 3, 3), "f4")}
    model = make_model(onnx, [("Conv", "x w", "y")], [1, 3, 16, 16], weights)
    onnx.save(model, "m.onnx")


@pytest.mark.plain
def test_every_shipped_kernel_compiles(cold, onnx):
    save_model(onnx)
    Path("1.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")
    Path("3.cube").write_text("LUT_3D_SIZE 2\n" + "0 0.5 1\n" * 8)
    Path("k.cl").write_text("float4 filter(picture in) { return at(in, 1, 0); }")
    for stages in EVERY_FAMILY:
        cold("check", "-e", stages)
    # A card before Ampere takes other branches.
    check_alone(cold, "segment model=m.onnx", env={"WEIR_TEST_CUDA_CARD": "75 13000"})
    cold("check", pipeline("[read] / [negative] / [blend] / from = read, negative / [write]"))
    cold("check", "solver")
    cold("selftest", "--device", "cuda", "order", status=1)  # the stand-in runs no kernel

    binaries = b"".join(files("cache/weir/programs").values())
    sources = [path for path in ROOT.glob("cl_kernels/*/*.cl") if not path.stem.endswith("_cpu")]
    # Those of weir offload are parts of other programs, which its own tests compile.
    text = "".join(path.read_text() for path in sources if path.parent.name != "offload")
    kernels = set(re.findall(r"^kernel (?:IN_GROUPS_OF.*\s)?void (\w+)", text, re.M))
    assert len(kernels) > 30
    assert {name for name in kernels if f".text.{name}\0".encode() not in binaries} == set()


@pytest.mark.plain
def test_opencl_c_keeps_its_meaning(cold):
    """The assembler refuses whatever the optimiser does not find to be true."""
    header = '#define EXPECT(fact) if (!(fact)) asm volatile("untrue_%0;" :: "n"(__LINE__))\n'
    header += "#define MEASURE(fact) if (!(fact)) return 1\n#line 1\n"
    Path("k.cl").write_text(header + DIALECT)
    check_alone(cold, "kernel file=k.cl")
    Path("k.cl").write_text(header + CORNERS)
    check_alone(cold, "kernel file=k.cl")
    Path("k.cl").write_text(header + "float4 filter(picture in) { EXPECT(1 > 2); return 0; }")
    assert "untrue" in check_alone(cold, "kernel file=k.cl", status=2).stderr


def test_a_stages_macros_end_with_it(cold):
    first = (
        "#define white 2 /  #define K 1 /  float U8 = white, FROM_ARRAY = K; r = U8 + FROM_ARRAY"
    )
    second = "#if defined(K) || defined(white) /  #error it has leaked /  #endif"
    text = f"[one] / op = pixel / code = | /  {first} / [two] / op = pixel / code = | /  {second}"
    text = f"[read] / decoder = host / {text} / [write] / encoder = host"
    assert "valid" in cold("check", pipeline(text)).stderr


def test_errors_point_at_their_lines_and_nothing_doubtful_compiles(cuda):
    mistakes = [
        "r = oops;",
        "r = ((float4)(r, g, b)).x;",
        "r = ((float4)(r, (float4)1)).x;",
        "r = (v > 0 ? v : -v).x;",
        "(v.xy) = 1;",
        "v.lo.x = 1;",
        "int4 n = 0; ++n.xy;",
        "r = v.xy.zz.x;",
        "r = abs(g);",
        "r = sqrt(r, g);",
        "r = mad(r, g);",
        "v = CAST(float4)(r, g, b);",
        "r = g > 0 ? ((b++, 2.5f)) : 1;",
    ]
    lines = " /  ".join(["#define CAST(type) (type)", "float4 v = r;", *mistakes])
    log = cuda("check", pipeline(f"[read] / [pixel] / code = | /  {lines} / [write]"), status=2)
    places = set(re.findall(r"^(\S+):(\d+): error", log.stderr, re.M))
    assert places == {("p.ini", str(line)) for line in range(6, 6 + len(mistakes))}
    assert 'p.ini:6: error: identifier "oops" is undefined' in log.stderr


def test_local_memory_that_cannot_be_told_apart_is_refused(cuda):
    lines = [
        "kernel void a(void) { local int cell, *pointer; }",
        "typedef local int cell;",
        "#define DECLARE(name) local int name",
        "kernel void b(void) { DECLARE(cell); }",
        "#define ROOM local int *room",
        "kernel void c(ROOM) {}",
        "typedef local float *scratch, (*rows)[4]; typedef scratch again;",
        "kernel void d(global float *out, scratch s) {}",
        "kernel void e(rows s) {}",
        "#define AGAIN again",
        "kernel void f(AGAIN s) {}",
        "#define POINTER(name) typedef local float *name",
        "POINTER(hidden);",
        "void g(scratch s) {} kernel void h(local float *s) { scratch t = s; g(t); }",
        "#define ENTRY(name) kernel void name(local float *s)",
        "ENTRY(i) {}",
    ]
    code = "\n".join(lines)
    log = cuda("check", "-e", "number", "--set", f"number.code={code}", status=2).stderr
    refused = re.findall(r"code:(\d+): error.*for CUDA", log)
    assert list(map(int, refused)) == [1, 2, 4, 6, 8, 9, 11, 13, 16]


def test_a_kernel_that_a_macro_starts_has_its_local_memory_placed(cold):
    code = "#define KERNEL kernel void\nKERNEL entry(local float *s) { *s = 1; }\n"
    Path("k.cl").write_text(code + "float4 filter(picture in) { return 0; }")
    check_alone(cold, "kernel file=k.cl")
    assert any(b".nv.shared.entry" in binary for binary in files("cache/weir/programs").values())


def test_pixels_go_to_the_card_and_back_and_are_timed(cuda):
    stats = cuda.stats(*RUN[1:])
    assert np.array_equal(load("b.png"), load("a.png"))
    assert stats["kernel_seconds"] == stats["kernel_launches"] == 1
    assert stats["transfer_seconds"] == 3  # the frames too
    assert calls("launch") == ["30 x 1 x 1 groups of 128, from 0 0 of 1 1, with 0 bytes"]


def test_a_run_does_without_pinned_memory(cuda):
    cuda(
        "run",
        "-e",
        "peak",
        "a.png",
        "-o",
        "b.png",
        env={"WEIR_TEST_CUDA_FAULT": "cuMemHostAlloc 2"},
    )
    assert np.array_equal(load("b.png"), load("a.png"))


def test_a_cached_program_needs_no_compiler(cold):
    assert "compiled a program" in cold(*RUN, "--verbose").stderr
    assert "loaded a program" in cold(*RUN, "--verbose", env={"WEIR_NVRTC": "/none"}).stderr


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"WEIR_NVRTC": "/none.so"}, "WEIR_NVRTC: /none.so: cannot open"),
        ({"WEIR_NVRTC": "libm.so.6"}, "libm.so.6 is not NVRTC"),
        ({"WEIR_TEST_CUDA_CARD": "90 12040"}, "is too new for NVIDIA's driver"),
        ({"WEIR_TEST_CUDA_CARD": "61 13000"}, "is too new for this card"),
        ({"WEIR_TEST_CUDA_CARD": "20 13000", "WEIR_NVRTC": ""}, "install cuda-nvrtc-12-0"),
        (
            {"WEIR_TEST_CUDA_CARD": "20 11040", "WEIR_NVRTC": ""},
            "install cuda-nvrtc-11-8 from NVIDIA's repository, or set WEIR_NVRTC to the path of a "
            "libnvrtc.so.11.2",
        ),
    ],
)
def test_a_compiler_that_will_not_do_is_explained(cold, env, message):
    assert message in cold(*RUN, env=env, status=3).stderr


def test_a_folder_from_the_environment_is_no_pattern(cold):
    folder = Path("env[1]\\*").absolute()
    library = folder / "lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.11.2"
    library.parent.mkdir(parents=True)
    library.symlink_to(NVRTC[0])
    env = {"WEIR_NVRTC": "", "VIRTUAL_ENV": str(folder), "WEIR_TEST_CUDA_CARD": "20 11040"}
    assert "cuda_nvrtc/lib/libnvrtc.so.11.2 is too new" in cold(*RUN, env=env, status=3).stderr


def test_nvrtc_is_found_unnamed_and_gives_a_newer_card_ptx(cold):
    env = {"WEIR_NVRTC": "", "VIRTUAL_ENV": str(ROOT / "build/test-env")}
    cold(*RUN, env=env | {"WEIR_TEST_CUDA_CARD": "88 13000"})
    cold(*RUN, env=env | {"WEIR_TEST_CUDA_CARD": "99 13000"})
    assert calls("load") == ["cubin", ".target sm_90"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("cuInit 100", "NVIDIA's driver finds no card"),
        ("cuInit 803", "NVIDIA's driver does not start: cuInit failed with CUDA's error 803"),
        ("cuDevicePrimaryCtxRetain 46", "Stand-in A: cuDevicePrimaryCtxRetain failed"),
        ("cuMemAlloc 2", "cuMemAlloc failed with CUDA_ERROR_OUT_OF_MEMORY"),
        ("cuStreamCreate 2", "cuStreamCreate failed"),
        ("cuEventCreate 2", "cuEventCreate failed"),
        ("cuEventRecord 999", "cuEventRecord failed"),
        ("cuModuleLoadData 2", "cuModuleLoadData failed"),
        ("cuModuleGetFunction 500", "kernel peak: cuModuleGetFunction failed"),
        ("cuMemcpyHtoDAsync 999", "cuMemcpyHtoDAsync failed"),
        ("cuLaunchKernel 701", "kernel peak: cuLaunchKernel failed"),
        ("cuMemcpyDtoHAsync 999", "cuMemcpyDtoHAsync failed"),
        ("cuStreamQuery 700", "a kernel or a transfer failed with CUDA's error 700"),
    ],
)
def test_a_failure_of_the_driver_is_named_and_leaves_nothing(cuda, fault, message):
    env = {"WEIR_TEST_CUDA_FAULT": fault}
    arguments = ["run", "-e", "peak", "a.png", "-o", "b.png", "--stats", "stats.json"]
    assert message in cuda(*arguments, env=env, status=3).stderr and not Path("b.png").exists()


@pytest.mark.parametrize(
    ("sizes", "status", "message"),
    [
        ("8 8 8 8", 0, ""),
        ("8 8 8 8 8", 3, "it has 5 parameters but is given 4"),
        ("8 4 8 8", 3, "parameter 2: it has 4 bytes but is given 8"),
    ],
)
def test_arguments_are_held_to_the_parameters(cuda, sizes, status, message):
    assert message in cuda(*RUN, env={"WEIR_TEST_CUDA_PARAMETERS": sizes}, status=status).stderr


def test_a_long_grid_goes_in_slices(cuda):
    save_pix("wide.pix", noise(70000, 2, 1))
    save_pix("tall.pix", noise(2, 65536, 1))
    for name in ("wide.pix", "tall.pix"):
        cuda("run", "-e", "number", name, "-o", "out")
    assert calls("launch") == [
        "1 x 65535 x 2 groups of 2, from 0 0 of 70000 2, with 144 bytes",
        "1 x 4465 x 2 groups of 2, from 65535 0 of 70000 2, with 144 bytes",
        "1 x 2 x 65535 groups of 2, from 0 0 of 2 65536, with 144 bytes",
        "1 x 2 x 1 groups of 2, from 0 65535 of 2 65536, with 144 bytes",
    ]


@pytest.mark.parametrize("are_peers", [True, False])
def test_two_cards_copy_directly_if_they_can(cuda, are_peers):
    stages = "negative device='Stand-in A' ! negative device='Stand-in B'"
    env = {"WEIR_TEST_CUDA_FAULT": "" if are_peers else "cuDeviceCanAccessPeer 801"}
    cuda.device = None
    stats = cuda.stats("-e", stages, "a.png", "-o", "b.png", env=env)
    assert np.array_equal(load("b.png"), load("a.png"))
    assert (stats["bytes_between_devices"] > 0) == are_peers
    assert calls("copy") == ["from 0 to 1"] * are_peers


def test_a_card_that_two_plugins_offer_is_used_once(cuda):
    listed = json.loads(cuda("devices", "--json").stdout)
    assert [d["name"] for d in listed if d["plugin"] == "cuda"] == ["Stand-in A", "Stand-in B"]
    stats = cuda.stats(*RUN[1:], "--device", "Stand-in A,Stand-in B,as-gpu")
    assert {device["name"] for device in stats["devices"]} == {"as-gpu", "Stand-in B"}


def test_it_is_started_only_where_no_other_plugin_has_a_card(cuda, devices):
    assert "as-gpu" in cuda("graph", "negative", "--device", "auto").stdout.decode()
    del cuda.env["WEIR_PLUGIN_PATH"]
    if all(device["type"] == "cpu" for device in devices):
        assert "Stand-in A" in cuda("graph", "negative", "--device", "auto").stdout.decode()


def test_without_the_driver_only_who_asks_for_it_is_told(weir, devices):
    if any(device["plugin"] == "cuda" for device in devices):
        pytest.skip("this machine has NVIDIA's driver")
    assert "cuda" not in weir("check", "negative", "--device", "auto").stderr
    assert "NVIDIA's driver" in weir("check", "negative", "--device", "cuda", status=3).stderr


@pytest.mark.plain
@pytest.mark.parametrize("source", [DIALECT, CORNERS], ids=["dialect", "corners"])
def test_the_device_agrees_on_what_opencl_c_means(weir, source):
    header = "#define EXPECT(fact) if (!(fact)) return __LINE__ / 255.0\n#define MEASURE EXPECT\n"
    Path("k.cl").write_text(f"{header}#line 1\n{source}")
    save("a.png", noise(1, 1))
    weir.env.pop("OCL_ICD_VENDORS", None)
    weir("run", "-e", "kernel file=k.cl", "a.png", "-o", "b.png")
    assert load("b.png").max() == 0, "this line is untrue"


@pytest.mark.plain
@pytest.mark.parametrize("size", [(70000, 2), (2, 65536)])
def test_the_device_numbers_a_long_grid_through_local_memory(kit, size):
    save_pix("a.pix", noise(*size, 1))
    kit("run", "-e", "number", "a.pix", "-o", "b.pix")
    y, x = np.indices(size[::-1])
    assert np.array_equal(load_pix("b.pix")[..., 0], (x + 3 * y + 5 * size[0] + 7 * size[1]) % 256)
