"""Where outputs go, and that nothing is lost or overwritten."""

import os
from pathlib import Path

import pytest
from harness import files, pipeline
from pictures import jpeg_bytes, load, noise, save
from PIL import Image

JPEG = jpeg_bytes()


@pytest.fixture
def photos(weir):
    for seed, name in enumerate(["in/a.jpg", "in/trip/b.jpg", "in/trip/day/c.jpg"]):
        save(name, jpeg_bytes(seed=seed))
    return files("in")


@pytest.mark.parametrize(
    ("inputs", "keys"),
    [
        ("in/", "a.jpg trip/b.jpg trip/day/c.jpg"),
        ("in/trip/b.jpg", "b.jpg"),
        ("./in/trip/../a.jpg in/trip/day", "a.jpg trip/day/c.jpg"),
        ("@list.txt", "b.jpg day/c.jpg"),
    ],
)
def test_keys_are_below_the_common_folder(weir, photos, inputs, keys):
    save("list.txt", b"\xef\xbb\xbfin/trip/b.jpg\r\n\r\nin/trip/day\r\n")
    weir("run", "sepia", *inputs.split(), "-o", "out")
    assert list(files("out")) == keys.split()


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        ("format=png dir=x", "x/a.png x/trip/b.png x/trip/day/c.png"),
        ("name={index:3}-{stem}", "000-a.jpg 001-b.jpg 002-c.jpg"),
        ("dir={folder}/small", "small/a.jpg trip/day/small/c.jpg trip/small/b.jpg"),
        ("name={sieve}/{stem}.png", "0/a.png 1/b.png 2/c.png"),
    ],
)
def test_templates(kit, photos, keys, names):
    kit("run", "-e", f"sieve ! write {keys}", "in", "-o", "out")
    assert list(files("out")) == names.split()
    for name in files("out"):
        assert Image.open(f"out/{name}").format == ("PNG" if "png" in name else "JPEG")


def test_copy_writes_the_original_bytes(weir, photos):
    weir("run", "-e", "negative ! write format=copy", "in", "-o", "out")
    assert files("out") == photos


def test_streams_and_single_files(weir, photos):
    weir("run", "sepia", "in/a.jpg", "-o", "new/one.jpg")
    streamed = weir("run", "sepia", "-", "-o", "-", input=photos["a.jpg"]).stdout
    assert streamed == Path("new/one.jpg").read_bytes()
    weir("run", "sepia", "-", "-o", "out", input=photos["a.jpg"])
    assert files("out") == {"stdin.jpg": streamed}
    weir("run", "sepia", "in", "-o", "many.jpg")
    assert weir("run", "sepia", "in", "-o", "-").stdout == b"".join(files("many.jpg").values())


def test_paths_in_a_file_are_relative_to_it(weir, photos):
    Path("in/trip/p.ini").write_text("[read]\npath = day\n[write]\n")
    weir("run", "in/trip/p.ini", "-o", "own")
    weir("run", "in/trip/p.ini", "in/a.jpg", "-o", "given")
    assert (list(files("own")), list(files("given"))) == (["c.jpg"], ["a.jpg"])


@pytest.mark.parametrize("existing", ["replace", "skip", "fail", "number"])
def test_the_later_of_two_with_one_name_fails(weir, existing):
    first = save("in/a.jpg", noise(900, 900))  # slower than the second
    save("in/a.png", noise(1, 1))
    options = ["--batch", 1, "--jobs", 4, "--existing", existing]
    log = weir("run", "-e", "write format=png", "in", "-o", "out", *options, status=1).stderr
    assert "in/a.png: its output out/a.png is already that of in/a.jpg" in log
    assert list(files("out")) == ["a.png"] and (load("out/a.png") == first).all()


def test_a_clash_is_found_among_very_many(weir):
    save("first.jpg", JPEG)
    Path("in").mkdir()
    for index in range(5000):
        os.link("first.jpg", f"in/{index:0200}.jpg")
    inputs = ["first.jpg", "in", "./first.jpg"]
    log = weir("run", "-e", "write format=copy", *inputs, "-o", "out", status=1).stderr
    assert "./first.jpg: its output out/first.jpg is already that of first.jpg" in log
    assert "5001 done, 1 failed" in log


def test_two_sinks_or_two_linked_folders_do_not_overwrite_each_other(weir):
    for name in ["in/x/a.jpg", "in/y/a.jpg", "out/x/old"]:
        save(name, JPEG)
    Path("out/y").symlink_to("x")
    assert "already that of in/x/a.jpg" in weir("run", "sepia", "in", "-o", "out", status=1).stderr
    twice = pipeline("[read] / [write] / [again] / op = write")
    assert (
        "[again] would write two/a.jpg for it a second time"
        in weir("run", twice, "in/x", "-o", "two", status=1).stderr
    )


@pytest.mark.parametrize(
    "arguments",
    ["in -o in", "in -o link/", "in/a.jpg -o in", "in/a.jpg -o in/a.jpg", "link/a.jpg -o in"],
)
def test_overwriting_the_inputs_is_wrong_usage(weir, photos, arguments):
    Path("link").symlink_to("in")
    assert "overwrite" in weir("run", "sepia", *arguments.split(), status=2).stderr
    assert files("in") == photos


def test_an_input_is_safe_under_any_name(weir, photos):
    save("in/in/a.jpg", JPEG)  # would become ./in/a.jpg
    save("trip/b.jpg", JPEG)
    Path("in/z.jpg").symlink_to("../trip/b.jpg")  # listed after the output of that name is due
    log = weir("run", "sepia", "in", "-o", ".", status=1).stderr
    assert log.count("would overwrite an input") == 2
    assert Path("in/a.jpg").read_bytes() == photos["a.jpg"]
    assert Path("trip/b.jpg").read_bytes() == JPEG


def test_an_output_folder_inside_the_input_is_passed_over(weir, photos):
    for replaced in (0, 3):
        assert weir.stats("sepia", "in", "-o", "in/z")["items"]["replaced"] == replaced
        assert list(files("in/z")) == list(photos)


@pytest.mark.parametrize(
    ("existing", "status", "count", "kept", "added"),
    [
        ("replace", 0, "replaced", False, []),
        ("skip", 0, "skipped", True, []),
        ("fail", 1, "failed", True, []),
        ("number", 0, None, True, ["a-2.jpg"]),
    ],
)
def test_existing(weir, photos, existing, status, count, kept, added):
    save("out/a.jpg", b"old")
    save("out/a-1.jpg", b"old")
    items = weir.stats("sepia", "in", "-o", "out", "--existing", existing, status=status)["items"]
    assert not count or items[count] == 1
    assert (files("out")["a.jpg"] == b"old") == kept
    assert set(files("out")) == {*photos, "a-1.jpg", *added}


def test_a_file_in_the_way_fails_only_what_it_blocks(weir, photos):
    save("out/trip/day", b"a file")
    Path("out/a.jpg").mkdir()
    weir("run", "sepia", "in", "-o", "out", status=1)
    assert list(files("out")) == ["trip/b.jpg", "trip/day"]


@pytest.mark.parametrize("folder", ["", "out/"])
def test_a_numbered_file_beside_out_is_not_written_again(weir, folder):
    save("a.jpg", JPEG)
    save(f"{folder}x.jpg", b"earlier")
    for _ in range(2):
        weir("run", "sepia", "a.jpg", "-o", f"{folder}x.jpg", "--resume", "--existing", "number")
    assert sorted(found.name for found in Path(folder).glob("x*")) == ["x-1.jpg", "x.jpg"]


def test_a_dry_run_only_names_the_outputs(weir, photos):
    listed = weir("run", "sepia", "in", "-o", "out", "--dry-run").stdout.decode()
    assert listed == "".join(f"in/{key} -> out/{key}\n" for key in photos)
    assert not Path("out").exists()


@pytest.mark.parametrize("folder", ["", "{width}/"])
def test_a_dry_run_shows_a_name_that_waits_for_fields(weir, folder):
    save("a.jpg", JPEG)
    stages = f'stats ! write dir="{folder[:-1]}" name={{height}}'
    listed = weir("run", "-e", stages, "a.jpg", "-o", "out", "--dry-run").stdout.decode()
    assert listed == f"a.jpg -> {folder}{{height}}.{{ext}}\n"


def test_a_dry_run_numbers_as_a_real_one_does(weir):
    for name in ["in/a.jpg", "in/a-1.jpg", "out/a.jpg"]:
        save(name, JPEG)
    arguments = ["run", "sepia", "in/a.jpg", "in/a-1.jpg", "-o", "out", "--existing", "number"]
    foreseen = weir(*arguments, "--dry-run").stdout.decode()
    assert foreseen == "in/a.jpg -> out/a-1.jpg\nin/a-1.jpg -> out/a-1-1.jpg\n"
    assert foreseen in weir(*arguments, "--verbose").stderr


@pytest.mark.parametrize("batch", [1, 2])
def test_a_clash_between_sinks_fails_the_later_input_on_all_of_them(weir, batch):
    save("in/a-s.jpg", JPEG)
    save("in/a.jpg", JPEG)
    pipeline("[read] / [x] / op = write / dir = x / [write] / name = {stem}-s / [y] / op = write")
    log = weir("run", "p.ini", "in", "-o", "out", "--batch", batch, status=1).stderr
    assert "in/a.jpg: its output out/a-s.jpg is already that of in/a-s.jpg" in log
    assert list(files("out")) == ["a-s-s.jpg", "a-s.jpg", "x/a-s.jpg"]


def test_skipping_does_not_hide_a_clash(weir):
    save("in/a.jpg", JPEG)
    save("in/a.png", JPEG)
    for _ in range(2):
        arguments = ["-e", "write format=png", "in", "-o", "out", "--existing", "skip"]
        assert "already that of in/a.jpg" in weir("run", *arguments, status=1).stderr


def test_running_failures_again_overwrites_nothing_that_was_protected(weir, photos):
    save("in/in/a.jpg", JPEG)
    weir("run", "sepia", "in", "-o", ".", "--failures", "f", status=1)
    for _ in range(2):
        weir("run", "sepia", "@f", "-o", ".", "--failures", "f", status=1)
    assert Path("in/a.jpg").read_bytes() == photos["a.jpg"]


def test_running_failures_again_keeps_their_index(weir, photos):
    save("in/trip/b.jpg", b"")
    numbered = ["run", "-e", "write name={index}", "-o", "out", "--failures", "out/logs/f"]
    weir(*numbered, "in", status=1)
    save("in/trip/b.jpg", JPEG)
    assert "0 replaced" in weir(*numbered, "@out/logs/f").stderr
    assert list(files("out")) == ["0.jpg", "1.jpg", "2.jpg", "logs/f"]


@pytest.mark.parametrize("option", ["--stats", "--trace", "--failures"])
def test_a_record_never_goes_over_a_picture(weir, photos, option):
    save("bare", JPEG)
    for name in ["in/a.jpg", "bare"]:
        weir("run", "sepia", option, name, "in/trip", "-o", "out", status=2)
    assert files("in") == photos and Path("bare").read_bytes() == JPEG


@pytest.mark.parametrize("option", ["--stats", "--trace", "--failures", "--metrics"])
def test_a_record_never_goes_over_an_input_or_the_pipeline(weir, option):
    save("log.txt", b"a line\n")
    save("p.ini", b"[lines]\n[report]\n")
    before = files(".")
    for name in ["./log.txt", "p.ini"]:
        done = weir("run", "p.ini", "log.txt", "-o", "out", option, name, status=2)
        assert f"{option} would write over {name}" in done.stderr
    assert files(".") == before
