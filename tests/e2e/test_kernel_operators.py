"""What the ABIs promise to operators, codecs and devices that have kernels, on test plugins."""

import numpy as np
import pytest
from harness import files, pipeline
from pictures import (
    assert_rounds,
    box,
    grayscale,
    jpeg_bytes,
    load,
    negative,
    noise,
    save,
    save_set,
    through,
)
from PIL import Image

both_forms = pytest.mark.parametrize("device", ["as-cpu", "as-gpu"])
ONE_BATCH = ["--batch", 1000, "--set", "pipeline.linger=60"]


def items(lines):
    return [line for line in lines if "key" in line]


def checker(image):
    height, width, _ = image.shape
    y, x = np.mgrid[:height, :width]
    result = image.astype(np.float64)
    odd = (x + y) % 2 == 1
    result[..., 0] = np.where(odd, width - x, image[..., 0])
    result[..., 2] = np.where(~odd & (image[..., 1] > 100), height - y, image[..., 2])
    return result.clip(0, 255)


def rotate_red(image):
    return image + np.array([9, 0, 0], np.uint8)


@pytest.mark.parametrize("device", ["as-cpu", "as-gpu", "as-small"])
@pytest.mark.parametrize("rest", [0, 4], ids=["short", "long"])
def test_fragments_may_branch_and_use_positions_and_tables(kit, device, rest):
    images = save_set()
    stages = "rotate_red by=4 ! rotate_red by=5 ! checker" + " ! negative" * rest
    kit("run", "-e", stages, "in", "-o", "out", "--device", device)
    for name, image in images.items():
        assert np.array_equal(load(f"out/{name}"), through(image, rotate_red, checker))


@both_forms
def test_a_fragment_may_change_the_sample_type(kit, device):
    images = save_set(channels=(3, 4))
    stages = "retype to=f32 ! negative ! retype to=u16"
    for folder, options in {"fused": [], "apart": ["--no-fuse"]}.items():
        kit("run", "-e", stages, "in", "-o", folder, "--device", device, *options)
    assert files("fused") == files("apart")
    for name, image in images.items():
        assert np.array_equal(load(f"fused/{name}"), negative(image) * 257)


def test_a_fragment_may_come_from_the_pipeline(kit):
    image = save("a.png", noise(9, 9, 4))
    pipeline(
        "[read] / [statements] / param.level = 40 / code = | / "
        "  #define G p->g /   G = level; p->a = 0; / [write]"
    )
    kit("run", "p.ini", "a.png", "-o", "b.png")
    image[..., 1] = 40
    assert np.array_equal(load("b.png"), image)


@both_forms
def test_pointwise_stages_fuse_into_a_map_on_both_sides(kit, device):
    images = save_set(sizes=[(1, 1), (5, 40), (1030, 3), (33, 31)])
    arguments = [
        "-e",
        "rotate_red by=9 ! checker ! box ! negative ! checker",
        "in",
        "--device",
        device,
        *ONE_BATCH,
    ]
    assert kit.stats(*arguments, "-o", "fused")["kernel_launches"] == 1
    assert kit.stats(*arguments, "-o", "apart", "--no-fuse")["kernel_launches"] == 5
    assert files("fused") == files("apart")
    for name, image in images.items():
        expected = through(image, rotate_red, checker, box, negative, checker)
        assert np.array_equal(load(f"fused/{name}"), expected)


@both_forms
def test_hooks_serve_other_formats_with_a_launch_for_each(kit, device):
    images = save_set(channels=(2, 4), dtypes=(np.uint16,))
    stats = kit.stats("-e", "negative ! box", "in", "-o", "out", "--device", device, *ONE_BATCH)
    assert (stats["batches"], stats["kernel_launches"]) == (1, 2)
    for name, image in images.items():
        assert_rounds(load(f"out/{name}"), box(negative(image)))


def test_a_halo_lets_a_large_image_go_in_strips(kit):
    save_set()
    arguments = ["-e", "checker ! box radius=2 ! checker", "in", *ONE_BATCH]
    kit("run", *arguments, "-o", "whole")
    assert kit.stats(*arguments, "-o", "strips", "--device", "as-small")["kernel_launches"] > 20
    assert files("strips") == files("whole")


def test_a_strip_may_be_made_from_columns(kit):
    images = save_set()
    kit("run", "-e", "checker ! transpose", "in", "-o", "out", "--device", "as-small")
    for name, image in images.items():
        assert np.array_equal(load(f"out/{name}"), checker(image).swapaxes(0, 1))


def test_what_cannot_go_in_strips_fails_alone(kit):
    save_set()
    log = kit("run", "-e", "lift", "in", "-o", "out", "--device", "as-small", status=1).stderr
    assert "in/008.png: too large for [lift] on as-small" in log and len(files("out")) == 8


@both_forms
def test_branches_share_their_input_and_join_by_identity(kit, device):
    images = save_set()
    pipeline(
        "[read] / [sieve] / drop = 2 / [negative] / [box] / from = read / "
        "[difference] / from = negative, box / [grayscale] / [write] / "
        "[plain] / op = write / from = read / dir = plain"
    )
    kit("run", "p.ini", "in", "-o", "out", "--device", device, "--batch", 4)
    for name, image in images.items():
        assert np.array_equal(load(f"out/plain/{name}"), image)
        difference = (negative(image) - box(image).round()).clip(0, 255).astype(np.uint8)
        if name == "002.png":
            assert name not in files("out")
        else:
            assert_rounds(load(f"out/{name}"), grayscale(difference))


def test_two_sources_advance_in_step_and_a_shape_may_fail_an_item(kit):
    for name, size in {
        "a/1": 5,
        "a/2": 6,
        "a/3": 7,
        "a/4": 7,
        "b/x": 5,
        "b/y": 9,
        "b/z": 7,
    }.items():
        save(f"{name}.png", noise(size, size))
    pipeline(
        "[read] / [other] / op = read / path = b / [difference] / from = read, other / [write]"
    )
    log = kit("run", "p.ini", "a", "-o", "out", status=1).stderr
    assert "a/2.png: the two images differ in size" in log and "2 done, 1 failed, 1 filtered" in log
    assert list(files("out")) == ["1.png", "3.png"] and not load("out/3.png").any()


@both_forms
def test_an_operator_goes_on_after_a_read_back(kit, device):
    images = {f"{top}.png": save(f"in/{top}.png", noise(top, 9) % top) for top in (20, 50, 90)}
    kit(
        "run",
        "-e",
        "lift ! write name={peak}-{stem}",
        "in",
        "-o",
        "out",
        "--device",
        device,
        *ONE_BATCH,
    )
    for name, image in images.items():
        assert np.array_equal(load(f"out/{image.max()}-{name}"), image + (250 - image.max()))


def test_measuring_brings_back_fields_and_no_pixels(kit):
    image = save("a.png", noise(300, 200) // 2 + 20)
    arguments = ["-e", "negative ! peak ! sieve ! dump_fields", "a.png", "--device", "as-gpu"]
    assert items(kit.lines(*arguments))[0]["peak"] == 255 - image.min()
    assert kit.stats(*arguments)["bytes_from_device"] == 4


@both_forms
def test_a_kernel_refines_a_shape_or_sets_a_status(kit, device):
    images = [noise(11, 9) | 1 for _ in range(3)]
    for height, image in zip((4, 0, 9), images, strict=True):
        image[height:] = 0
        save(f"in/{height}.png", image)
    log = kit(
        "run", "-e", "trim ! negative", "in", "-o", "out", "--device", device, *ONE_BATCH, status=1
    ).stderr
    assert "in/0.png: it is all black" in log and list(files("out")) == ["4.png", "9.png"]
    assert np.array_equal(load("out/4.png"), 255 - images[0][:4])


@both_forms
def test_tensors_and_tables_live_on_a_device_and_serialise(kit, device):
    images = save_set()
    sums = items(kit.lines("-e", "row_sums ! round_trip ! dump", "in", "--device", device))
    assert [line["values"] for line in sums] == [
        i.sum(axis=(1, 2)).tolist() for i in images.values()
    ]
    tables = items(kit.lines("-e", "numbers ! twice ! round_trip ! dump", "--device", device))
    assert [(t["n"], t["values"]) for t in tables] == [
        (n, [2 * n, 2 * n + 2, 2 * n + 4]) for n in range(10)
    ]


def test_items_that_share_a_payload_are_each_changed_once(kit):
    images = list(save_set(sizes=[(20, 9)] * 4).values())
    kit("run", "-e", "multiply ! negative ! write name={index}-{part}", "in", "-o", "out")
    assert list(files("out")) == [f"{n}-{part}.png" for n in range(4) for part in range(n)]
    for name in files("out"):
        assert np.array_equal(load(f"out/{name}"), 255 - images[int(name[0])])


@pytest.mark.parametrize(
    ("side", "keys", "reduction"), [(8, "", 8), (40, "", 2), (41, "", 1), (8, "shrink=off", 1)]
)
def test_a_decode_shrinks_to_twice_what_is_needed(kit, side, keys, reduction):
    save("a.jpg", jpeg_bytes(200, 160))
    kit("run", "-e", f"read {keys} ! corner side={side}", "a.jpg", "-o", "b.png")
    expected = Image.open("a.jpg")
    expected.draft("RGB", (200 // reduction, 160 // reduction))
    assert np.array_equal(load("b.png"), np.asarray(expected)[:side, :side])


def test_a_decode_does_not_shrink_if_any_consumer_needs_it_all(kit):
    assert b"may shrink" in kit("graph", "-e", "corner").stdout
    pipeline("[read] / [write] / [corner] / [small] / op = write / dir = small")
    assert b"may shrink" not in kit("graph", "p.ini").stdout


@pytest.mark.parametrize(
    ("keys", "device", "form"),
    [
        ("", "as-gpu", "gpu"),
        ("", "as-peer", "special"),
        ("", "as-cpu", "gpu"),
        ("device=host", None, "host"),
        ("device=as-peer", None, "special"),
        ("device=abacus", "as-gpu", "gpu"),
    ],
)
def test_the_planner_picks_an_implementation(kit, keys, device, form):
    save("a.png", noise(3, 3))
    kit.device = device
    assert items(kit.lines("-e", f"which {keys} ! dump_fields", "a.png"))[0]["form"] == form


def test_a_device_runs_what_it_implements_and_the_rest_goes_elsewhere(kit):
    images = save_set()
    stats = kit.stats("-e", "negative ! box ! negative", "in", "-o", "out", "--device", "as-fixed")
    assert [stage["device"] for stage in stats["stages"]] == [
        "host",
        "as-fixed",
        "as-gpu",
        "as-fixed",
        "host",
    ]
    for name, image in images.items():
        assert np.array_equal(load(f"out/{name}"), through(image, negative, box, negative))


@pytest.mark.parametrize(("second", "direct"), [("as-peer", True), ("as-cpu", False)])
def test_a_pipeline_may_span_devices(kit, second, direct):
    image = save("a.png", noise(64, 64))
    kit.device = None
    stats = kit.stats("-e", f"negative device=as-gpu ! box device={second}", "a.png", "-o", "b.png")
    assert np.array_equal(load("b.png"), through(image, negative, box))
    assert stats["bytes_between_devices"] == direct * image.nbytes


@pytest.mark.parametrize(
    ("device", "side", "on_device"),
    [("as-gpu", "auto", 2), ("as-gpu", "host", 0), ("as-cpu", "auto", 0), ("as-cpu", "device", 2)],
)
def test_a_codec_may_have_device_forms_and_leave_items_to_the_host(kit, device, side, on_device):
    def raw(image):
        return b"RAW" + bytes(image.shape[1::-1]) + (image ^ 0x5A).tobytes()

    images = {f"{width}.raw": noise(width, 5) for width in (12, 13, 14)}
    for name, image in images.items():
        save(f"in/{name}", raw(image))
    other = save("in/13.png", noise(6, 6))
    stages = f"read decoder={side} ! negative ! write encoder={side}"
    stats = kit.stats("-e", stages, "in", "-o", "out", "--device", device, *ONE_BATCH)
    assert stats.get("raw", {}).get("device_decodes", 0) == on_device
    assert stats.get("raw", {}).get("device_encodes", 0) == on_device
    assert np.array_equal(load("out/13.png"), 255 - other)
    for name, image in images.items():
        assert files("out")[name] == raw(255 - image)
