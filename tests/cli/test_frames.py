"""Raw frames in and out."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from program import assert_same, call, load, noise, pixfuse, refused, run_on_file, save

FRAMES = noise(3, 5, 7, 3)
BGR = ("--size", "7x5", "--format", "bgr24")
YUV = ("--size", "2x2", "--format", "nv12")
ORANGE = bytes([128, 128, 128, 128, 128, 178])


@pytest.fixture(autouse=True)
def _files(_in_empty_folder: None) -> None:
    FRAMES.tofile("three.bgr")
    FRAMES[0].tofile("one.bgr")
    Path("orange.yuv").write_bytes(ORANGE)
    Path("empty.bgr").touch()
    save("in.png", FRAMES[0])


@pytest.mark.parametrize("output", ["out.raw", "out.bgr", "three.bgr"])
def test_frames_come_out_in_the_format_they_had(output: str) -> None:
    pixfuse("run", "invert", "three.bgr", *BGR, "-o", output, "--overwrite")
    assert Path(output).read_bytes() == (255 - FRAMES).tobytes()


def test_frames_pass_through_pipes_into_another_format() -> None:
    result = call("run", "", "-", *BGR, "--out-format", "rgb24", "-o", "-", stdin=FRAMES.tobytes())
    assert (result.returncode, result.stdout) == (0, FRAMES[..., ::-1].tobytes())


def test_frames_become_a_batch_in_an_array_and_back() -> None:
    assert_same(run_on_file("to(rgb)", "three.bgr", *BGR), FRAMES[..., ::-1])
    pixfuse("run", "", "out.npy", "--out-format", "bgr24", "-o", "back.bin")
    assert Path("back.bin").read_bytes() == FRAMES.tobytes()


def test_one_frame_becomes_a_picture() -> None:
    pixfuse("run", "", "one.bgr", *BGR, "-o", "out.png")
    assert_same(load("out.png"), FRAMES[0, ..., ::-1])


@pytest.mark.parametrize("output", ["out.raw", "-"])
@pytest.mark.parametrize("source", ["cut.bgr", "-"])
def test_a_cut_frame_fails_after_the_whole_ones_are_written(source: str, output: str) -> None:
    cut = FRAMES.tobytes()[:-1]
    Path("cut.bgr").write_bytes(cut)
    result = call("run", "", source, *BGR, "-o", output, stdin=cut)
    assert (result.returncode, result.stdout or Path(output).read_bytes()) == (1, FRAMES[:2].tobytes())
    assert b": 314 bytes is not a whole number of 7x5" in result.stderr


def test_a_file_without_one_whole_frame_is_refused() -> None:
    Path("frame.yuv").write_bytes(bytes(3_110_400 - 1))
    assert refused(1, "run", "", "frame.yuv", "--size", "1920x1080", "--format", "nv12", "-o", "-") == (
        "pixfuse: frame.yuv: 3,110,399 bytes is not a whole number of 1920x1080 nv12 frames "
        "(3,110,400 each); check --size and --format\n"
    )


@pytest.mark.parametrize(
    ("options", "rgb", "note"),
    [
        ("", (210, 90, 130), "assuming BT.601 and limited range; --matrix and --range set them"),
        ("--matrix bt709", (220, 104, 130), "assuming limited range; --range sets it"),
        ("--range full", (198, 92, 128), "assuming BT.601; --matrix sets it"),
        ("--matrix bt709 --range full", (207, 105, 128), ""),
    ],
)
def test_what_is_assumed_of_yuv_is_said_once(options: str, rgb: tuple[int, ...], note: str) -> None:
    Path("again.yuv").write_bytes(ORANGE)
    result = call("run", "", "orange.yuv", "again.yuv", *YUV, *options.split(), "-o", "{stem}.npy")
    assert result.stderr.decode() == (note and f"pixfuse: note: orange.yuv: {note}\n")
    assert_same(np.load("again.npy"), np.full((2, 2, 3), rgb, "u1"))


def test_large_yuv_output_is_said_to_be_bt709() -> None:
    result = call("run", "testcard(1280, 2)", "--out-format", "nv12", "-o", "-")
    assert b"standard output: assuming BT.709 and limited range; --out-matrix" in result.stderr
    assert len(result.stdout) == 1280 * 3


def test_yuv_output_keeps_the_tags_of_the_input_unless_told() -> None:
    tags = ("--matrix", "bt2020", "--range", "full")
    pixfuse("run", "invert | invert", "orange.yuv", *YUV, *tags, "--out-format", "yuv444p", "-o", "out.yuv")
    assert list(Path("out.yuv").read_bytes()) == [128] * 8 + [178] * 4
    pixfuse("run", "", "orange.yuv", *YUV, *tags, "--out-range", "limited", "-o", "out.yuv")
    luma, red = round(16 + 128 * 219 / 255), round(128 + 50 * 224 / 255)
    assert list(Path("out.yuv").read_bytes()) == [luma] * 4 + [128, red]


def test_explain_takes_the_same_options() -> None:
    options = shlex.split("--matrix bt2020 --chroma nearest --out-format p010 --out-range full --device cpu")
    for operands in ([], ["orange.yuv"]):
        source, target = pixfuse("explain", "", *operands, *YUV, *options).splitlines()[0].split(" -> ")
        assert {"2x2", "nv12", "bt2020", "nearest"} <= set(source.split())
        assert {"p010", "bt2020", "full"} <= set(target.split())


@pytest.mark.parametrize(
    ("status", "command", "cause"),
    [
        (1, "empty.bgr --size 7x5 --format bgr24 -o out.raw", "empty.bgr: the file is empty"),
        (1, "- --size 7x5 --format bgr24 -o out.npy", "standard input: the file is empty"),
        (1, "three.bgr --size 7x5 --format bgr24 -o out.png", "several frames, and PNG holds one"),
        (1, "three.bgr --size 7x5 --format bgr24 -o /dev/full", "No space left on device"),
        (1, "one.bgr --size 2000000000x2000 --format bgr24 -o out.raw", "not a whole number"),
        (2, "one.bgr --size 7x5 -o out.raw", "both --size and --format"),
        (2, "one.bgr --format bgr24 -o out.raw", "both --size and --format"),
        (2, "one.bgr --size 7x5 --format nv13 -o out.raw", "--format: unknown format 'nv13'"),
        (2, "one.bgr --size 7x5 --format bgr24 -o out.bin", "give --out-format for raw frames"),
        (2, "one.bgr --size 7x5 --format bgr24 --layout chw -o out.raw", "describe a .npy input"),
        (2, "one.bgr --size 7x5 --format bgr24 --out-range full -o out.raw", "describe YUV frames"),
        (2, "in.png --matrix bt709 -o out.png", "describe YUV frames"),
        (2, "in.png --chroma nearest -o out.png", "goes with YUV frames"),
        (2, "in.png -o out.yuv", "give --out-format"),
        (2, "in.png --out-format nv12 -o out.png", "describe raw frames"),
        (2, "in.png --out-format nv12 -o out.y4m", "Y4M holds planar YUV or grey"),
        (2, "in.png --out-format nv13 -o out.yuv", "--out-format: unknown format"),
    ],
)
def test_bad_frames_and_options_are_refused(status: int, command: str, cause: str) -> None:
    assert cause in refused(status, "run", "", *shlex.split(command))
