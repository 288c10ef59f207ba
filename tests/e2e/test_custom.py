"""pixel and kernel: the user's own code, and the examples in its manual."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, files, pipeline
from operators import RGB8, Case, assert_close, load_pix, save_pix, suite, white
from pictures import load, noise, save, save_set

SLOPE = """\
float4 filter(picture in)
{
    float4 slope = at(in, REACH, -1) - at(in, -1, REACH);
    return at(in, 0, 0) + gain * slope + (in.x == in.width - 1 && in.y > 0 ? 0.25 : 0.0);
}
"""


def rgba(image):
    """From 0 to 1."""
    unit = image / np.float64(white(image))
    color = unit[..., : 1 if image.shape[2] < 3 else 3] * np.ones(3)
    return np.dstack([color, unit[..., -1] if image.shape[2] % 2 == 0 else np.ones(unit.shape[:2])])


def as_color(result, image):
    return result[..., : 4 - image.shape[2] % 2] * white(image)


def shifted(image, dx, dy):
    height, width, _ = image.shape
    rows, columns = np.arange(height) + dy, np.arange(width) + dx
    return image[rows.clip(0, height - 1)][:, columns.clip(0, width - 1)]


def striped(image):
    r, g, b, a = rgba(image).transpose(2, 0, 1)
    y, x = np.indices(r.shape)
    changed = np.dstack([g * -0.75 + 1, b, (y == len(y) - 1) * r, a * 0.5])
    return as_color(np.where((x % 3 == 0)[..., None], rgba(image), changed), image)


def sloped(reach):
    def reference(image):
        unit = rgba(image)
        result = unit + 0.3 * (shifted(unit, reach, -1) - shifted(unit, -1, reach))
        result[1:, -1] += 0.25
        return as_color(result, image)

    return reference


def save_kernels():
    for reach in (2, 9):
        text = f"\ufeff#define REACH \\\n {reach}\n{SLOPE}"
        Path(f"{reach}.cl").write_bytes(text.replace("\n", "\r\n").encode())


TestCustom = suite(
    [
        Case(
            "pixel param.k=-0.75 code='if ((int)x % 3 == 0) return; float was = r; "
            "r = g * k + 1; g = b; b = y == height - 1 ? was : 0; a *= 0.5'",
            striped,
        ),
        Case("kernel file=2.cl radius=2 param.gain=0.3", sloped(2), files=save_kernels),
        Case("kernel file=9.cl radius=9 param.gain=0.3", sloped(9), [RGB8], files=save_kernels),
    ]
)


def test_code_that_changes_nothing_keeps_every_level(kit):
    for dtype in (np.uint8, np.uint16):
        levels = np.arange(np.iinfo(dtype).max + 1, dtype=dtype).reshape(-1, 64, 1)
        save_pix(f"in/{levels.itemsize}.pix", np.dstack([levels, levels[::-1]]))
    kit("run", "-e", "pixel channels=same code='r = r; // so'", "in", "-o", "out")
    assert files("out") == files("in")


def test_no_name_of_ours_is_in_the_users_way(weir):
    ours = "".join(path.read_text() for path in (ROOT / "cl_kernels/engine").glob("*.cl"))
    names = {*re.findall(r"^(?:#define|INLINE \w+) (\w+)", ours, re.M), "CPU", "LANES", "RUN"}
    names = sorted(names | {"apply", "real", "pixel", "image", "frame", "map", "p", "q", "max"})
    declared, used = f"float {', '.join(f'{n} = 1' for n in names)};", " * ".join(names)
    Path("k.cl").write_text(
        f"constant {declared}\ntypedef struct {{ float lo; }} lane_pixel;\n"
        "float4 filter(picture in) { lane_pixel s = {lo}; "
        f"return at(in, 0, 0).yzxw * step * s.lo * {used}; }}"
    )
    pipeline(
        f"[read] / [one] / op = pixel / code = | /  #define min 0.0 /  #define K 1 /  {declared} / "
        f" r = min * {used}; / "
        "[two] / op = pixel / param.K = 2 / param.U8 = 1 / code = g = min(g * K, U8); return / "
        "[kernel] / file = k.cl / param.step = 1 / param.lo = 1 / [write]"
    )
    image = save("a.png", noise(20, 9))
    weir("run", "p.ini", "a.png", "-o", "b.png")
    assert np.array_equal(load("b.png"), (image * [0, 2, 1]).clip(0, 255)[..., [1, 2, 0]])


def errors(weir, *arguments):
    """What both commands say, before any output."""
    save("a.png", noise(2, 2))
    log = weir("check", *arguments, status=2).stderr
    assert log.splitlines()[-1] in weir("run", *arguments, "a.png", "-o", "out", status=2).stderr
    assert not files("out") and not re.search(r"error.*(cl_kernels|\(generated|Spelling)", log)
    return log


@pytest.mark.parametrize(
    ("code", "line", "message"),
    [
        ("r = oops", 4, "oops"),
        ("| /  r = 1; /  /  g = oops;", 7, "oops"),
        ("r = sqrt(r, g)", 4, "'sqrt'"),
        ("| /  r = 1; /  g =", 6, "expected expression"),
        ("| /  float b = 1;", 5, "redefinition"),
        ("| /  r = 1; /  if (g) { /  b = 0; // }", 6, "a { on this line is never closed"),
        ("| /  r = 1; /  } { /  b = 0;", 6, "a } on this line closes nothing"),
        ("| /  if (g) { /  r = (1; /  }", 6, "a ( on this line is never closed"),
        ("| /  r = 1; /  /* so /  b = 0;", 6, "a comment that begins on this line"),
        ("| /  #if 1 /  r = 1;", 5, "has no #endif"),
        ('| /  #include "other.cl"', 5, "cannot be included"),
    ],
)
def test_an_error_in_pixel_points_at_its_line(weir, code, line, message):
    log = errors(weir, pipeline(f"[read] / [negative] / [pixel] / code = {code} / [write]"))
    assert set(re.findall(r"p\.ini:(\d+):\d+", log)) == {str(line)} and message in log
    assert "p.ini:3: [pixel]" in log


def test_an_error_on_the_command_line_says_so(weir):
    assert "-e:1:" in errors(weir, "-e", "pixel code='r = oops'")
    assert "--set:2:" in errors(weir, "-e", "pixel code=''", "--set", "pixel.code=;\nr = oops")


def test_an_error_has_names_as_they_were_written(weir):
    log = errors(weir, "-e", "pixel code='r = open_cl_level; g = sin(r, g)'")
    assert "open_cl_level" in log and "_cl_sin" not in log


def test_an_error_is_found_behind_a_stage_that_only_large_images_pass(weir):
    assert "oops" in errors(weir, "-e", "crop x=5000 ! flip ! pixel code='r = oops'")


@pytest.mark.plain
@pytest.mark.parametrize("thread", range(4))
def test_an_error_is_found_though_the_inputs_end_before_the_compiler_starts(weir, thread):
    weir.env["LD_PRELOAD"] = str(weir.build / "tests/preload/.libs/late_thread.so")
    weir.env["LATE_THREAD"] = str(thread)
    assert "oops" in errors(weir, "-e", "crop x=5000 ! pixel code='r = oops'")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("\ufefffloat4 filter(picture in)\r\n{\r\n    return oops;\r\n}", ":3:"),
        ("\nfloat4 filter(picture in)\n{\n    return 0;\n", ":3:"),
        ("\nfloat filter(int x) { return x; }", ":2:"),
        ("float4 filter(picture in)\n{ return filter(in); }", ":2:"),
        ("float4 other(picture in) { return 0; }", " to define float4 filter(picture in)"),
        ("float4 filter(picture in);\0", ": save it as UTF-8"),
    ],
)
def test_an_error_in_a_kernel_points_into_its_file(weir, text, place):
    name = 'it"s \\n %s ??-.cl'
    Path(name).write_bytes(text.encode())
    assert name + place in errors(weir, pipeline(f"[read] / [kernel] / file = {name} / [write]"))


@pytest.mark.parametrize("key", ["2x=1", "a-b=1", "k;r=1", "r=1", "float=1", "k=1;r=0", "k=1e99"])
def test_a_parameter_is_a_name_and_a_number(weir, key):
    log = weir("check", "-e", f"pixel code='' param.{key}", status=2).stderr
    assert "cannot have a parameter" in log or "param.k must be" in log


@pytest.mark.parametrize("device", ["as-cpu", "as-gpu", "as-small"])
def test_reading_beyond_the_radius_fails_that_item(kit, device):
    Path("k.cl").write_text("float4 filter(picture in) { return at(in, 0, in.x >= 70 ? 2 : 1); }")
    images = save_set(sizes=[(70, 50), (71, 50)])
    log = kit(
        "run", "-e", "kernel file=k.cl", "in", "-o", "out", "--device", device, status=1
    ).stderr
    assert "001.png: the kernel reads further" in log and list(files("out")) == ["000.png"]
    assert np.array_equal(load("out/000.png"), shifted(images["000.png"], 0, 1))


def test_pointwise_stages_fuse_into_a_kernel(kit):
    save_kernels()
    save_pix("a.pix", noise(9, 9))
    stages = "negative ! kernel file=2.cl radius=2 param.gain=0.3 ! negative"
    assert kit.stats("-e", stages, "a.pix", "-o", "b.pix")["kernel_launches"] == 1
    assert_close(255 - load_pix("b.pix"), sloped(2)(255 - load_pix("a.pix")))


def test_the_manuals_examples(weir):
    manual = (ROOT / "docs/kernels.md").read_text()
    for name, text in re.findall(r"here (?:in )?`(\S+)`.*?```\w+\n(.*?)```", manual, re.S):
        Path(name).write_text(text)
    image = save("photos/a.png", noise(40, 30))
    unit = rgba(image)
    r, g, b = image.astype(int).transpose(2, 0, 1)
    y, x = (np.indices((30, 40)) + 0.5) / [[[30]], [[40]]] - 0.5
    slope = (shifted(unit, 1, 1) - shifted(unit, -1, -1))[..., :3] @ [0.299, 0.587, 0.114]
    expected = [
        np.dstack([255 - r, g, b]),
        image * (1 - 2 * (x * x + y * y - 0.1).clip(0))[..., None],
        255 * (0.5 + 2 * slope)[..., None],
        np.dstack([image, np.where(g == r + b, np.nan, 255 * (g < r + b))]),
    ]
    for command, exact in zip(re.findall(r"```sh\nweir (.*)\n", manual), expected, strict=True):
        weir(*shlex.split(command))
        assert_close(load("out/a.png"), exact, what=command)
