"""A bad item fails alone, by name, and leaves no output."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import Weir, files, require
from pictures import jpeg_bytes, noise, png_bytes, save

GOOD = jpeg_bytes(200, 160)
PROGRESSIVE = jpeg_bytes(200, 160, progressive=True)
PNG = png_bytes(noise(30, 30))
FRAME = GOOD.index(b"\xff\xc0")
SCAN = GOOD.index(b"\xff\xda")
LAST_SCAN = PROGRESSIVE.rindex(b"\xff\xda")
BAD = {
    "scans.jpg": (PROGRESSIVE[:-2] + PROGRESSIVE[LAST_SCAN:-2] * 300, "more than 100 scans"),
    "comments.jpg": (GOOD[:2] + b"\xff\xfe\0\3x" * 10000 + GOOD[2:], "more than 10000 segments"),
    "bomb.jpg": (GOOD[: FRAME + 5] + b"\xf0\0\xf0\0" + GOOD[FRAME + 9 :], "more than max_pixels"),
    "jpeg-ls.jpg": (GOOD[: FRAME + 1] + b"\xf7" + GOOD[FRAME + 2 :], "lossless JPEG"),
    "zero-filled.jpg": (GOOD[:5000] + bytes(10 * len(GOOD)), "ends early"),
    "no-end.png": (PNG[:-12], "ends early"),
    "nikon.nef": (b"MM\0*" + bytes(20), "this is camera raw"),
    "canon.cr3": (b"\0\0\0\x18ftypcrx " + bytes(20), "this is camera raw"),
    "really-gif.png": (b"GIF89a" + bytes(20), "this is GIF"),
    "empty.jpg": (b"", "the file is empty"),
    "text.png": (b"hello", "not an image"),
    "half.jpg": (GOOD[: len(GOOD) // 2], "of 160 rows"),
    "nearly-whole.jpg": (GOOD[:-20], "of 160 rows"),
    "header.jpg": (GOOD[:200], "ends early"),
    "progressive.jpg": (PROGRESSIVE[:-300], "ends early"),
    "between-scans.jpg": (PROGRESSIVE[:LAST_SCAN], "ends early"),
    "hole.jpg": (GOOD[:3000] + b"\xff\xd9" + GOOD[3000:], "premature end"),
    "repeated.jpg": (GOOD[:9000] + GOOD[5000:], "extraneous bytes"),
    "large-junk.jpg": (bytes(5 << 20), "not an image"),
    "half.png": (PNG[:1500], "ends early"),
    "flipped.png": (PNG[:900] + bytes([PNG[900] ^ 1]) + PNG[901:], "IDAT"),
    "bomb.png": (png_bytes(noise(1, 1), (900_000, 900_000)), "more than max_pixels"),
    "phone.heic": (b"\0\0\0\x18ftypheic" + bytes(20), "this is HEIC"),
}


@pytest.mark.parametrize("batch", [1, 100])
def test_bad_files_fail_alone(weir, batch):
    for name, (content, _) in BAD.items():
        save(f"in/{name}", content)
        save(f"in/{name}-good.jpg", GOOD)
    Path("in/dangling.jpg").symlink_to("nowhere")
    log = weir("run", "sepia", "in", "missing.jpg", "-o", "out", "--batch", batch, status=1).stderr
    causes = dict(line.split(": ", 1) for line in log.splitlines()[:-1])
    for name, (_, cause) in BAD.items():
        assert cause in causes[f"in/{name}"]
    assert "No such file" in causes["in/dangling.jpg"] and "No such file" in causes["missing.jpg"]
    assert log.splitlines()[-1].startswith(f"{len(BAD)} done, {len(BAD) + 2} failed")
    assert set(files("out")) == {f"in/{name}-good.jpg" for name in BAD}
    assert len(set(files("out").values())) == 1


def test_unreadable_files_and_folders_fail_alone(weir):
    require(os.geteuid() or shutil.which("setpriv"), "setpriv")
    for name in ["good.jpg", "locked.jpg", "shut/a.jpg"]:
        save(f"in/{name}", GOOD)
    for name in ["in/locked.jpg", "in/shut"]:
        Path(name).chmod(0)
    mortal = [] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    log = weir("run", "sepia", "in", "-o", "out", status=1, through=mortal).stderr
    Path("in/shut").chmod(0o700)
    assert "in/locked.jpg: cannot be read: Permission denied" in log
    assert "in/shut: cannot list the folder: Permission denied" in log
    assert list(files("out")) == ["good.jpg"]


def test_harmless_oddities_give_the_same_picture(weir):
    scan_end = SCAN + 2 + GOOD[SCAN + 3]
    odd = {
        "clean": GOOD,
        "no-end-marker": GOOD[:-2],
        "padding": GOOD[:-2] + bytes(5000) + GOOD[-2:],
        "stray-end": GOOD[:-2] + bytes(range(1, 60)) + GOOD[-2:],
        "trailing-data": GOOD + b"more",
        "trailing-pictures": GOOD + PROGRESSIVE * 20,
        "stray-bytes": GOOD[:SCAN] + b"\0\0\0" + GOOD[SCAN:],
        "scan-parameters": GOOD[: scan_end - 2] + b"\0" + GOOD[scan_end - 1 :],
        "jfif-version": GOOD[:11] + b"\x09" + GOOD[12:],
        "progressive-no-end-marker": PROGRESSIVE[:-2],
    }
    for name, content in odd.items():
        save(f"in/{name}.jpg", content)
    weir("run", "sepia", "in", "-o", "out")
    assert list(files("out").values()) == [files("out")["clean.jpg"]] * len(odd)


def test_mutated_files_never_harm_the_run(weir):
    random = np.random.default_rng(7)
    for index in range(600):
        content = bytearray(
            [jpeg_bytes(24, 24), jpeg_bytes(24, 24, progressive=True), PNG][index % 3]
        )
        for at in random.integers(2, min(len(content), 700), 2):
            content[at] = random.integers(256)
        save(f"in/{index}.jpg", bytes(content))
    arguments = ["-e", "read max_pixels=100000 ! write", "in", "-o", "out"]
    items = weir.stats(*arguments, status=1)["items"]
    assert items["done"] + items["failed"] == 600
    assert 0 < items["done"] == len(files("out"))


def test_odd_names(weir):
    names = ["a b.jpg", "été/ça.JPG", "100%s%n.jpeg", "two\nlines.Jpg", "{stem}.jpg", "-x.jpg"]
    names += [os.fsdecode(b"\xe9.jpg"), "n" * 251 + ".jpg"]
    for name in names:
        save(f"in put/{name}", GOOD)
    weir("run", "sepia", "in put", "-o", "{out} %d")
    assert set(files("{out} %d")) == set(names)


def test_a_name_cannot_drive_the_terminal(weir):
    save("in/a\n\x1b[2J.jpg", b"")
    assert "in/a\\n\\x1b[2J.jpg: " in weir("run", "sepia", "in", "-o", "out", status=1).stderr


def test_loops_and_other_things_are_passed_over(weir):
    for name in ["in/sub/a.jpg", "in/.hidden.jpg", "in/.git/b.jpg", "beside/c.jpg", "linked/d.jpg"]:
        save(name, GOOD)
    save("in/notes.txt", b"notes")
    os.mkfifo("in/pipe.jpg")
    for link, target in {"sub/loop": "..", "up": "..", "self": "self", "more": "../linked"}.items():
        Path("in", link).symlink_to(target)
    assert weir.stats("sepia", "in", "-o", "out")["items"]["passed_over"] == 7
    assert list(files("out")) == ["more/d.jpg", "sub/a.jpg"]
    log = weir("run", "sepia", "in/pipe.jpg", "-o", "out", status=1).stderr
    assert "not a regular file" in log


def test_failures_can_be_run_again(weir):
    names = ["trip/a\nb.jpg", os.fsdecode(b"trip/\xff.jpg")]
    save("in/good.jpg", GOOD)
    for name in names:
        save(f"in/{name}", GOOD[:1000])
    weir("run", "sepia", "in", "-o", "out", "--failures", "f.jsonl", status=1)
    first = json.loads(Path("f.jsonl").read_text().splitlines()[0])
    assert (first["path"], first["stage"]) == (f"in/{names[0]}", "read")
    assert "ends" in first["cause"]
    for name in names:
        save(f"in/{name}", GOOD)
    weir("run", "sepia", "@f.jsonl", "-o", "out", "--failures", "f.jsonl", "--dry-run")
    weir("run", "sepia", "@f.jsonl", "-o", "out", "--failures", "f.jsonl")
    assert set(files("out")) == {"good.jpg", *names}
    assert Path("f.jsonl").read_text() == ""


@pytest.mark.parametrize("name", ["missing", "empty", "@missing.txt", "@blank.txt"])
def test_no_input_is_wrong_usage(weir, name):
    Path("empty").mkdir()
    Path("blank.txt").write_text("\n")
    assert name.lstrip("@") in weir("run", "sepia", name, "-o", "out", status=2).stderr
    assert not Path("out").exists()


def test_an_item_too_large_for_memory_fails_alone(plain_build, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    weir = Weir(plain_build)
    weir.device = None
    for index in range(40):
        save(f"in/{index:02}.png", PNG if index != 20 else png_bytes(noise(1, 1), (22000, 22000)))
    limited = ["prlimit", f"--as={1 << 30}"]
    arguments = ["-e", "write", "in", "-o", "out", "--batch", 40, "--jobs", 1]
    log = weir("run", *arguments, status=1, through=limited).stderr
    assert "in/20.png: there is not memory enough" in log and "39 done" in log
