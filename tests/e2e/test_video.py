"""Y4M and MJPEG in pipes, and the video plugin, beside FFmpeg's own programs."""

import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import files, outputs, pipeline, records, require
from pictures import load, noise, photo, save
from PIL import Image

WIDTH, HEIGHT, FRAMES = 66, 46, 6
EXACT = ["-sws_flags", "bilinear+accurate_rnd+full_chroma_int+full_chroma_inp"]


def ffmpeg(*arguments, data=None):
    require(shutil.which("ffmpeg"), "ffmpeg")
    command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, input=data or b"", stdout=subprocess.PIPE, check=True).stdout


def scenes():
    wide = np.asarray(photo(WIDTH + 10 * FRAMES, HEIGHT))
    return np.stack([wide[:, 10 * n : 10 * n + WIDTH] for n in range(FRAMES)])


def film(*options):
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{WIDTH}x{HEIGHT}", "-r", "30000/1001"]
    return ffmpeg(*raw, "-i", "-", *EXACT, *options, data=scenes().tobytes())


def watched(name="-", data=None, width=WIDTH, height=HEIGHT):
    raw = ffmpeg(
        "-i",
        name,
        *EXACT,
        "-fps_mode",
        "passthrough",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-",
        data=data,
    )
    return np.frombuffer(raw, np.uint8).reshape(-1, height, width, 3).astype(int)


def times(name):
    probe = ["ffprobe", "-v", "error", "-show_entries", "frame=pts_time", "-of", "json", name]
    return [
        float(frame["pts_time"]) for frame in json.loads(subprocess.check_output(probe))["frames"]
    ]


def gray_y4m(levels, size=4):
    header = f"YUV4MPEG2 W{size} H{size} F5:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n".encode()
    return header + b"".join(b"FRAME\n" + bytes([level]) * size * size for level in levels)


def jpeg(image, **options):
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", **options)
    return file.getvalue()


@pytest.fixture
def video(weir):
    require((weir.prefix / "lib/weir/video.so").exists(), "the video plugin")
    return weir


@pytest.mark.plain
@pytest.mark.parametrize(
    "pixels", ["yuv420p", "yuvj420p", "yuv422p", "yuv444p", "yuv420p10le", "gray"]
)
def test_y4m_between_two_ffmpegs(weir, pixels):
    stream = film("-pix_fmt", pixels, "-strict", -1, "-f", "yuv4mpegpipe", "-")
    result = weir("run", "negative", "-", "-o", "-", "--batch", 2, input=stream).stdout
    before, after = (data.split(b"\n")[0].split() for data in (stream, result))
    assert after[:7] == before[:7] and after[7] == before[-1] and b"F30000:1001" in after
    difference = np.abs(watched(data=result) - (255 - watched(data=stream)))
    assert difference.mean() < 1 and difference.max() <= 8


@pytest.mark.parametrize("layout", ["420jpeg", "420mpeg2", "422p12", "444"])
@pytest.mark.parametrize(("width", "height"), [(1, 1), (7, 5), (8, 2)])
def test_y4m_follows_bt601_at_any_size(weir, layout, width, height):
    across, down = 1 + (layout != "444"), 1 + layout.startswith("420")
    unit, kind = (16, "<u2") if layout.endswith("p12") else (1, "u1")
    chance = np.random.default_rng(0)
    luma = chance.integers(0, 256 * unit, (height, width))
    colors = chance.integers(0, 256 * unit, (2, -(-height // down), -(-width // across)))
    header = f"YUV4MPEG2 W{width} H{height} F1:1 C{layout}\nFRAME Xa\n".encode()
    save("a.y4m", header + luma.astype(kind).tobytes() + colors.astype(kind).tobytes())
    weir("run", "-e", "write format=png", "a.y4m", "-o", "out")

    def enlarge(plane):
        columns = (np.arange(width) - (layout == "420jpeg") / 2) / across
        rows = (np.arange(height) - (down - 1) / 2) / down
        plane = np.array([np.interp(columns, range(len(row)), row) for row in plane])
        return np.array([np.interp(rows, range(len(line)), line) for line in plane.T]).T

    y = (luma / unit - 16) / 219
    u, v = ((enlarge(plane) / unit - 128) / 224 for plane in colors)
    expected = np.stack([y + 1.402 * v, y - 0.344136 * u - 0.714136 * v, y + 1.772 * u], 2).clip(
        0, 1
    )
    image = load("out/a-000000.png")
    assert np.abs(image - expected * np.iinfo(image.dtype).max).max() < 0.6
    again = weir("run", "-e", "write", "a.y4m", "-o", "-").stdout
    assert len(again.split(b"FRAME\n", 1)[1]) == (luma.size + colors.size) * np.dtype(kind).itemsize


def test_photos_become_a_y4m(weir):
    for number, scene in enumerate(scenes()):
        save(f"in/{number}.png", scene)
    save("in/odd.png", noise(5, 5))
    done = weir("run", "-e", "write format=y4m subsampling=444", "in", "-o", "-", status=1)
    assert "does not fit a stream" in done.stderr
    assert np.abs(watched(data=done.stdout) - scenes()).max() <= 2


def test_a_frame_that_fails_is_stood_in_for_and_one_that_is_filtered_is_not(kit):
    stages = "sieve fail=0 ! sieve fail=2 drop=3"
    done = kit("run", "-e", stages, "-", "-o", "a.y4m", input=gray_y4m(range(7))[:-1], status=1)
    assert "ends within a frame" in done.stderr
    assert Path("a.y4m").read_bytes() == gray_y4m([1, 1, 1, 4, 5, 5])
    lines = kit.lines("-e", "report", "a.y4m")
    assert [(line["frame"], line["time"]) for line in lines] == [(n, n / 5) for n in range(6)]


@pytest.mark.parametrize(
    ("stream", "message"),
    [
        (b"YUV4MPEG2 W4 H0\n", "no usable size"),
        (b"YUV4MPEG2 W4 H4 C411\n", "C411 cannot be read"),
        (b"YUV4MPEG2 W999999 H999999\nFRAME\n", "more than max_pixels"),
        (b"YUV4MPEG2 " + b"W" * 5000, "does not end"),
        (gray_y4m([1]) + b"rubbish\n", "frame 1: the stream is damaged"),
    ],
    ids=range(5),
)
def test_damaged_y4m(weir, stream, message):
    assert message in weir("run", "-e", "report", "-", input=stream, status=1).stderr


def test_mjpeg_is_cut_at_each_picture(weir):
    inner = jpeg(noise(8, 8))  # as a thumbnail is, inside a segment
    frames = [jpeg(scene, comment=inner, progressive=n % 2) for n, scene in enumerate(scenes())]
    stream = frames[0] + b"\0\0" + frames[1][:-300] + b"\r\n--boundary\r\n".join(frames[2:])
    weir("run", "-e", "write format=copy", "-", "-o", "out", input=stream, status=1)
    assert files("out") == {f"stdin-{n:06}.jpg": frames[n] for n in (0, 2, 3, 4, 5)}
    result = weir("run", "negative", "-", "-o", "-", input=film("-q", 1, "-f", "mjpeg", "-")).stdout
    assert np.abs(watched(data=result) - (255 - scenes())).mean(axis=(1, 2, 3)).max() < 4


def test_one_jpeg_with_more_after_it_is_no_video(weir):
    pictures = [Image.fromarray(scene) for scene in scenes()[:2]]
    pictures[0].save("two.mpo", save_all=True, append_images=pictures[1:])
    for data in (Path("two.mpo").read_bytes(), jpeg(scenes()[0]) + b"trailer"):
        weir("run", "-e", "write format=copy", "-", "-o", "out", input=data)
        assert files("out") == {"stdin.jpg": data}


@pytest.mark.parametrize("drop", ["no", "yes"])
def test_frames_are_dropped_only_if_asked_and_are_counted(kit, drop):
    stages = f"read drop={drop} ! trap pause=0.005"
    stream = gray_y4m(range(100))
    items = kit.stats("-e", stages, "-", "-o", "a.y4m", "--jobs", 1, input=stream)["items"]
    assert items["done"] + items["dropped"] == 100 and (items["dropped"] > 0) == (drop == "yes")
    shown = [frame[0] for frame in Path("a.y4m").read_bytes().split(b"FRAME\n")[1:]]
    assert len(set(shown)) == items["done"] and len(shown) == 100
    assert all(level in (number, shown[number - 1]) for number, level in enumerate(shown))


@pytest.mark.parametrize("stages", ["write", "report"])
def test_a_closed_pipe_ends_a_stream_that_would_not(weir, stages):
    reader, writer = os.pipe()
    os.close(reader)
    with weir.serve(
        "-e", stages, "-", "-o", "-", stdin=subprocess.PIPE, stdout=writer, bufsize=0
    ) as run:
        os.close(writer)
        run.process.stdin.write(gray_y4m([1, 2]))
        assert "cannot write to standard output: Broken pipe" in run.ends(3)


def test_a_signal_ends_a_quiet_pipe_with_a_whole_video(weir):
    run = ["-e", "write", "-", "-o", "a.y4m"]
    with weir.serve(*run, stdin=subprocess.PIPE, bufsize=0) as service:
        service.process.stdin.write(gray_y4m([1]) + b"FRA")
        service.until(lambda: list(Path().glob(".weir-*")))
        service.stop(143)
    assert files(".") == {"a.y4m": gray_y4m([1])}


def test_a_video_file_keeps_its_order_and_its_uneven_times(video):
    uneven = [
        "-vf",
        "settb=1/1000,setpts=N*N*50",
        "-fps_mode",
        "passthrough",
        "-enc_time_base",
        "1/1000",
    ]
    film(*uneven, "-pix_fmt", "yuv420p", "-colorspace", "bt709", "-crf", 5, "file:a:b.mp4")
    video("run", "-e", "video ! negative ! video option.crf=1", "a:b.mp4", "-o", "out.mkv")
    assert times("out.mkv") == times("file:a:b.mp4") == [n * n / 20 for n in range(FRAMES)]
    assert (
        np.abs(watched("out.mkv") - (255 - watched("file:a:b.mp4"))).mean(axis=(1, 2, 3)).max() < 2
    )
    assert [line["time"] for line in video.lines("-e", "video ! report", "out.mkv")] == times(
        "out.mkv"
    )
    assert (
        "overwrite an input"
        in video("run", "-e", "video ! video", "out.mkv", "-o", "out.mkv", status=2).stderr
    )


def test_frames_of_a_turned_video_are_upright_and_can_be_resumed(video):
    film("-pix_fmt", "yuv444p", "plain.mp4")
    ffmpeg("-i", "plain.mp4", "-c", "copy", "-metadata:s:v", "rotate=90", "a.mp4")
    run = ["-e", "video", "a.mp4", "-o", "out", "--resume"]
    assert [video.stats(*run)["items"]["done"] for _ in range(2)] == [FRAMES, 0]
    frames = np.stack([load(f"out/{name}") for name in outputs("out")])
    assert np.abs(frames - watched("a.mp4", width=HEIGHT, height=WIDTH)).max() <= 1


def test_check_warns_of_two_videos_with_one_path(video):
    said = video("check", "-e", "read ! video ! video").stderr
    assert "[video2] writes to video.mp4, as [video] does" in said


def test_photos_become_a_video(video):
    for number, scene in enumerate(scenes()):
        save(f"in/{number}.png", scene[:-1, :-1])
    video("run", "-e", "read ! video rate=2 option.crf=1", "in", "-o", "out")
    assert times("out/video.mp4") == [n / 2 for n in range(FRAMES)]
    shown = watched("out/video.mp4", width=WIDTH - 2, height=HEIGHT - 2)
    assert np.abs(shown - scenes()[:, :-2, :-2]).mean() < 2
    said = video("run", "-e", "read ! video option.crff=1", "in", "-o", "typo", status=2).stderr
    assert "option.crff" in said and files("typo") == {}
    save("bad.mp4", b"no video")
    assert "cannot read bad.mp4" in video("run", "-e", "video ! report", "bad.mp4", status=2).stderr


def test_a_camera_runs_until_it_is_stopped(video):
    """FFmpeg's test pattern stands in for one: it is a device, too."""
    camera = "[video] / format = lavfi / path = testsrc=size=32x24:rate=100,realtime"
    with video.serve(pipeline(f"{camera} / [report] / [film] / op = video"), "-o", "out") as run:
        run.until(lambda: len(records("out/report.jsonl")) >= 5)
        run.stop()
    assert times("out/video.mp4") == [line["time"] for line in records("out/report.jsonl")]


def test_videos_by_name(weir):
    save("a.y4m", gray_y4m(range(3)))
    weir("run", "negative", "a.y4m", "-o", "in/a.mjpeg")
    assert len(weir.lines("-e", "report", "in/a.mjpeg")) == 3
    assert "this is a video" in weir("run", "negative", "in", "-o", "out", status=1).stderr
    weir("run", "-e", "read frames=first ! write", "in", "-o", "out")
    for options in (["-o", "a.mp4"], ["-o", "out", "--resume"]):
        assert "the operator video" in weir("run", "negative", "a.y4m", *options, status=2).stderr


def test_a_video_from_a_pipe_with_a_name(weir):
    os.mkfifo("a.y4m")
    with weir.serve("-e", "report", "a.y4m", "-o", "r.jsonl") as run:
        Path("a.y4m").write_bytes(gray_y4m(range(3)))
        run.ends(0)
    assert [line["frame"] for line in records("r.jsonl")] == [0, 1, 2]
