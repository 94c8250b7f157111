"""Pictures that follow each other on a pipe."""

import io
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from containers import VIDEO, by_pillow, with_pictures, xmp
from PIL import Image
from PIL.ExifTags import Base
from program import IMAGES, PROGRAM, assert_same, call, load, noise, pixfuse, samples

FRAMES = noise(25, 6, 8, 3)
PNGS = [by_pillow(frame, "PNG") for frame in FRAMES]


def run(stream, output, *options, pipeline="", status=0):
    result = call("run", pipeline, "-", "-o", output, *options, stdin=stream)
    assert result.returncode == status, result.stderr.decode()
    return result


def numbered():
    return [load(path) for path in sorted(Path("out").iterdir())]


def test_each_picture_gets_its_file_its_place_in_a_batch_or_its_turn():
    assert run(b"".join(PNGS), "out/{frame:03}.png", pipeline="invert").stderr == b""
    assert_same(np.array(numbered()), 255 - FRAMES)
    run(b"".join(PNGS), "out.npy")
    assert_same(np.load("out.npy"), FRAMES)
    assert run(b"".join(PNGS), "-", "--out-format", "rgb24").stdout == FRAMES.tobytes()
    assert run(b"".join(PNGS), "-", "--out-format", "rgb24", "--frames", "3").stdout == FRAMES[:3].tobytes()
    assert b"it has several frames, and PNG holds one" in run(b"".join(PNGS), "one.png", status=1).stderr
    assert not Path("one.png").exists()


@pytest.mark.parametrize(
    "extension", ["png", "jpg", "tif", "webp", "bmp", "ppm", "pgm", "pbm", "pam", "pfm", "npy"]
)
def test_all_that_pixfuse_writes_is_read_back(extension):
    source = "param frame = 0; testcard(33 + frame, 20) | gray | to(u8)"
    call("run", source, "--frames", "4", "-o", f"in/{{frame}}.{extension}")
    files = sorted(Path("in").iterdir())
    pixfuse("run", "to(u8)", *files, "-o", "alone/{stem}.png")
    run(b"".join(file.read_bytes() for file in files), "out/{frame}.png", pipeline="to(u8)")
    assert [frame.shape[1] for frame in numbered()] == [33, 34, 35, 36]
    for number, frame in enumerate(numbered()):
        assert_same(frame, load(f"alone/{number}.png"))


@pytest.mark.skipif(shutil.which("ffmpeg") is None, reason="no ffmpeg")
@pytest.mark.parametrize(
    "codec", ["png", "mjpeg", "tiff", "bmp", "ppm", "pgm", "pbm", "pam", "pfm", "libwebp"]
)
def test_all_that_ffmpeg_writes_is_read(codec):
    source = f"ffmpeg -v error -f lavfi -i testsrc=size=66x38 -frames 5 -c:v {codec}".split()
    subprocess.run([*source, "-f", "image2", "%d.bin"], check=True)
    stream = subprocess.run([*source, "-f", "image2pipe", "-"], capture_output=True, check=True).stdout
    pixfuse("run", "", *(f"{number}.bin" for number in range(1, 6)), "-o", "{stem}.npy")
    assert run(stream, "out.npy").stderr == b""
    assert_same(np.load("out.npy").squeeze(), np.array([np.load(f"{number}.npy") for number in range(1, 6)]))


@pytest.mark.parametrize("folder", [*samples("bmp", "exif", "jpeg", "png", "pnm", "tiff", "webp")])
def test_the_samples_of_each_kind_make_one_stream(folder):
    call("run", "", IMAGES / folder, "-o", "alone/{stem}.{ext}.npy")
    files = [path for path in sorted(folder.iterdir()) if Path(f"alone/{path.name}.npy").exists()]
    run(b"".join(path.read_bytes() + b"\n" for path in files), "out/{frame}.npy")
    assert len(os.listdir("out")) == len(files) > 5
    for number, path in enumerate(files):
        assert Path(f"out/{number}.npy").read_bytes() == Path(f"alone/{path.name}.npy").read_bytes(), path


def test_frames_may_differ_where_each_is_a_picture():
    pictures = [PNGS[0], b"P2 2 1 255 7 9\n", by_pillow(noise(3, 4, 3), "BMP"), b"P1 3 1 101"]
    stream = run(b"".join(pictures), "-").stdout
    assert [stream.count(magic) for magic in (b"\x89PNG", b"P5\n", b"BM")] == [1, 2, 1]
    run(stream, "out/{frame}.png")
    assert [frame.shape for frame in numbered()] == [(6, 8, 3), (1, 2), (3, 4, 3), (1, 3)]

    assert (
        b"frame 1 comes out as 2x1 u8 y, and those before it as 8x6" in run(stream, "a.npy", status=1).stderr
    )
    assert_same(np.load("a.npy"), FRAMES[0])
    run(stream, "a.y4m", pipeline="resize(4, 2) | to(yuv444p)")
    assert Path("a.y4m").read_bytes().count(b"FRAME\n") == 4


def test_time_passes_in_a_stream_but_not_for_a_lone_picture():
    clock = "param frame = 9; map(0 * p + frame / 255.0)"
    for stream, options, expected in [
        (PNGS[:3], (), [0, 1, 2]),
        (PNGS[:1], (), [9]),
        (PNGS[:1], ("--frames", "2"), [0, 1]),
    ]:
        frames = run(b"".join(stream), "-", "--out-format", "rgb24", *options, pipeline=clock).stdout
        assert list(frames[:: FRAMES[0].size]) == expected
    run(PNGS[0], "out/{frame}.png", "--fps", "5")
    assert os.listdir("out") == ["0.png"]


@pytest.mark.parametrize("whole", [1, 2, 5])
@pytest.mark.parametrize(
    "damage", [b"garbage" + PNGS[0], PNGS[0][:-20], PNGS[0][:3]], ids=["garbage", "cut", "stump"]
)
def test_damage_is_an_error_after_the_frames_before_it(whole, damage):
    stream = b"".join(PNGS[:whole]) + damage
    assert run(stream, "out/{frame}.png", status=1).stderr.startswith(
        f"pixfuse: standard input, frame {whole}: ".encode()
    )
    assert_same(np.array(numbered()), FRAMES[:whole])
    run(stream, "out.raw", "--out-format", "rgb24", status=1)
    assert Path("out.raw").read_bytes() == FRAMES[:whole].tobytes()


def phone_photos():
    exif = Image.Exif()
    exif[Base.Make] = "A phone"
    photo, small = by_pillow(FRAMES[0], exif=exif), by_pillow(noise(3, 4))
    with_depth = by_pillow(
        FRAMES[0], exif=exif, xmp=xmp('xmlns:d="http://ns.google.com/photos/dd/1.0/device/"')
    )
    bare = small[:2] + small[small.index(b"\xff\xdb") :]
    return [
        with_pictures(photo, 0, small) + VIDEO,
        with_pictures(photo, 1, small, b"gap"),
        with_depth + small,
        photo + bare,
    ]


@pytest.mark.parametrize(
    "photo", phone_photos(), ids=["gain map and video", "preview", "depth map", "bare preview"]
)
def test_what_is_attached_to_a_photo_is_no_frame(photo):
    assert run(photo, "one.png").stderr == b""
    run(3 * photo, "out/{frame}.png")
    assert_same(np.array(numbered()), np.array(3 * [load("one.png")]))


def test_an_index_of_pictures_that_are_gone_does_not_take_the_next_frame():
    second = by_pillow(FRAMES[1])
    run(3 * with_pictures(by_pillow(FRAMES[0]), 1, second).removesuffix(second), "out/{frame}.png")
    assert len(numbered()) == 3


def test_other_bytes_behind_a_lone_picture_get_a_note():
    result = run(PNGS[0] + b"x" * 3_000_000, "one.png")
    assert result.stderr == b"pixfuse: note: standard input: 3,000,000 bytes after the image are ignored\n"


def test_a_note_is_given_once_and_for_a_later_frame_too():
    with_alpha = by_pillow(noise(2, 2, 4), "PNG")
    notes = run(PNGS[0] + 3 * with_alpha, "out/{frame}.jpg").stderr.decode().splitlines()
    assert [note.split(": ")[2] for note in notes] == ["out/1.jpg"]


def test_a_named_pipe_is_a_stream_and_a_named_file_is_not():
    os.mkfifo("pipe")
    with subprocess.Popen([PROGRAM, "run", "", "pipe", "-o", "out.npy"]):
        Path("pipe").write_bytes(b"".join(PNGS))
    assert_same(np.load("out.npy"), FRAMES)
    Path("file").write_bytes(b"".join(PNGS))
    assert b"only the first of its 25 pages or frames" in call("run", "", "file", "-o", "out.png").stderr


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "PPM"])
def test_a_picture_comes_out_without_waiting_for_the_next(kind):
    command = [PROGRAM, "run", "", "-", "--out-format", "rgb24", "-o", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for frame in FRAMES[:4]:
            data = by_pillow(frame, kind)
            for byte in data:
                process.stdin.write(bytes([byte]))
            result = np.frombuffer(process.stdout.read(frame.size), "u1").reshape(frame.shape)
            np.testing.assert_allclose(result, Image.open(io.BytesIO(data)), atol=1)
    assert process.returncode == 0


@pytest.mark.skipif("PIXFUSE_SANITIZED" in os.environ, reason="sanitizers keep freed memory")
def test_memory_does_not_grow_with_the_stream():
    picture = b"P5 1024 1024 255\n" + bytes(1 << 20)
    command = [PROGRAM, "run", "crop(0, 0, 1, 1)", "-", "--out-format", "gray", "-o", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def peak_kilobytes_after(frames):
            for _ in range(frames):
                process.stdin.write(picture)
            process.stdin.flush()
            assert process.stdout.read(frames) == bytes(frames)
            return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])

        early = peak_kilobytes_after(100)  # Until then, malloc may still leave gaps between the frames.
        assert peak_kilobytes_after(300) < early + 8000
