"""The matrix, the interlacing and the pixel aspect of Y4M stay true of its frames."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pictures import convert
from program import assert_same, call, noise

STRIPES = np.tile(np.array([[235], [16]], "u1"), (4, 8))


def y4m(fields, *frames, size="W8 H8", parameters=()):
    lines = [f"FRAME{each}\n".encode() for each in parameters or [""] * len(frames)]
    body = b"".join(line + bytes(frame) for line, frame in zip(lines, frames, strict=True))
    return f"YUV4MPEG2 {size} F25:1 {fields}\n".encode() + body


def run(pipeline, data, *options):
    """The fields of the header, and all that follows it."""
    convert(data, "out.y4m", *options, pipeline=pipeline)
    header, frames = Path("out.y4m").read_bytes().split(b"\n", 1)
    return header.decode().split(), frames


def color_of(path, *options):
    convert(path, "color.npy", *options)
    return np.load("color.npy")[0, 0]


@pytest.mark.parametrize(("first", "second"), [("1280, 720", "640, 360"), ("640, 360", "1280, 720")])
def test_a_guessed_matrix_becomes_the_one_that_the_new_size_implies(first, second):
    call("run", f"generate({first}) {{ return vec3(0, 200 / 255.0, 0); }}", "-o", "in.y4m")
    header, _ = run(f"resize({second})", "in.y4m")
    assert not any("MATRIX" in field for field in header)
    np.testing.assert_allclose(color_of("out.y4m"), (0, 200, 0), atol=2)
    convert("in.y4m", "out.yuv", pipeline=f"resize({second})")  # Raw frames keep their codes.
    assert Path("out.yuv").read_bytes()[0] == Path("in.y4m").read_bytes().split(b"FRAME\n")[1][0]


@pytest.mark.parametrize(
    ("last", "options"), [("", ("--matrix", "bt709")), ("", ("--out-matrix", "bt709")), ("| to(bt709)", ())]
)
def test_a_matrix_that_is_given_is_kept_and_named(last, options):
    call("run", "generate(1280, 720) { return vec3(0, 200 / 255.0, 0); }", "-o", "in.y4m")
    header, frames = run(f"resize(640, 360) {last}", "in.y4m", *options)
    assert header[-1] == "XMATRIX=BT709"
    assert frames[6] == round(16 + 219 * 0.7152 * 200 / 255)
    np.testing.assert_allclose(color_of("out.y4m"), (0, 200, 0), atol=2)
    header, _ = run("resize(1280, 720)", Path("out.y4m").read_bytes())
    assert not any("MATRIX" in field for field in header)


@pytest.mark.skipif(shutil.which("ffmpeg") is None, reason="no ffmpeg")
def test_ffmpeg_takes_a_long_header_with_the_matrix():
    data = y4m("It A128:117 C420paldv", bytes(1920 * 1080 * 3 // 2), size="W1920 H1080")
    run("", data, "--matrix", "bt2020", "--fps", "30000/1001")
    assert subprocess.run(["ffmpeg", "-v", "error", "-i", "out.y4m", "-f", "null", "-"]).returncode == 0


@pytest.mark.parametrize("pipeline", ["resize(8, 4)", "gaussian(2)", "resize(5, 14)", "rotate(90)"])
@pytest.mark.parametrize("tag", ["It", "Ib"])
def test_no_op_blends_the_fields(pipeline, tag):
    header, frames = run(pipeline, y4m(f"{tag} Cmono", *5 * [STRIPES]))
    width, height = int(header[1][1:]), int(header[2][1:])
    assert tag in header
    assert frames == 5 * (b"FRAME\n" + bytes([235] * width + [16] * width) * (height // 2))
    convert("in", "out.yuv", "--out-format", "gray", pipeline=pipeline)
    assert Path("out.yuv").read_bytes() == frames.replace(b"FRAME\n", b"")


def test_a_field_is_filtered_as_a_picture_of_its_own():
    frame = noise(8, 8, dtype="u2") // 2 * 2
    _, frames = run("map((at(0, -1) + p) / 2)", y4m("It Cmono16", frame))
    result = np.frombuffer(frames[6:], "u2").reshape(8, 8)
    np.testing.assert_allclose(result[2:], 0.75 * frame[2:] + 0.25 * frame[:-2], atol=0.5)


def test_the_chroma_rows_of_420_alternate_too():
    luma, u, v = np.tile([[81], [145]], (8, 8)), np.tile([[90], [54]], (4, 4)), np.tile([[240], [34]], (4, 4))
    frame = np.concatenate([luma.ravel(), u.ravel(), v.ravel()]).astype("u1")  # One field red, one green.
    _, frames = run("resize(8, 8)", y4m("It C420mpeg2", frame, size="W8 H16"))
    expected = np.concatenate([luma[:8].ravel(), u[:4].ravel(), v[:4].ravel()])
    np.testing.assert_allclose(np.frombuffer(frames[6:], "u1"), expected, atol=1)


@pytest.mark.parametrize(
    ("pipeline", "tag", "moved"),
    [
        ("", "It", np.s_[:]),
        ("flip", "It", np.s_[:, :, ::-1]),
        ("flip(vertical)", "Ib", np.s_[:, ::-1]),
        ("rotate(180)", "Ib", np.s_[:, ::-1, ::-1]),
        ("crop(0, 1, 8, 6)", "Ib", np.s_[:, 1:7]),
        ("crop(0, 2, 8, 6)", "It", np.s_[:, 2:]),
        ("crop(0, 1, 8, 6) | flip(vertical)", "It", np.s_[:, 6:0:-1]),
    ],
)
def test_samples_move_exactly_and_the_tag_follows_the_fields(pipeline, tag, moved):
    planes = noise(3, 8, 8)  # Most of these lie outside RGB, and some outside 16 to 235.
    header, frames = run(pipeline, y4m("It C444", planes))
    assert tag in header
    assert frames[6:] == planes[moved].tobytes()


@pytest.mark.parametrize("tag", ["Ip", "It"])
@pytest.mark.parametrize(("direction", "axis"), [("horizontal", 1), ("vertical", 0)])
def test_a_flip_moves_the_samples_of_420(tag, direction, axis):
    planes = [noise(8, 8), noise(4, 4), 255 - noise(4, 4)]
    planes[0][0, :2] = 4, 250
    _, frames = run(
        f"flip({direction})", y4m(f"{tag} C420jpeg", b"".join(plane.tobytes() for plane in planes))
    )
    assert frames[6:] == b"".join(np.flip(plane, axis).tobytes() for plane in planes)


def test_each_frame_keeps_its_parameters_which_say_whether_it_is_interlaced():
    parameters = 2 * [" Itii", " I1pp Xnote", " IBii", ""]
    data = y4m("Im Cmono", *8 * [STRIPES], parameters=parameters)
    _, frames = run("resize(1, 4, filter=area)", data)
    rows = [bytes([235, 16, 235, 16]), bytes(4 * [126])]
    assert frames == b"".join(f"FRAME{each}\n".encode() + rows[n % 2] for n, each in enumerate(parameters))
    header, frames = run("flip(vertical)", data)
    assert "Im" in header
    swapped = 2 * [" Ibii", " I1pp Xnote", " ITii", ""]
    assert frames == y4m("", *8 * [STRIPES[::-1].copy()], parameters=swapped).split(b"\n", 1)[1]


def test_each_output_and_each_further_input_goes_with_both_fields():
    Path("in.y4m").write_bytes(y4m("It Cmono", *4 * [STRIPES]))
    np.save("add.npy", np.full((8, 8), 5, "u1"))
    pipeline = "input add; out still = add; out down = in | flip(vertical); in | map(p + add)"
    convert("in.y4m", "{out}.y4m", "--in", "add=add.npy", pipeline=pipeline)
    assert Path("out.y4m").read_bytes() == y4m("It Cmono", *4 * [STRIPES + 5])
    assert Path("down.y4m").read_bytes() == y4m("Ib Cmono", *4 * [STRIPES[::-1].copy()])
    assert Path("still.y4m").read_bytes() == y4m("It Cmono", *4 * [np.load("add.npy")])


def test_a_picture_holds_both_fields():
    assert "it is interlaced" in convert(y4m("It Cmono", STRIPES), "out.npy")
    assert_same(np.load("out.npy"), STRIPES)


@pytest.mark.parametrize(
    ("aspect", "pipeline", "expected"),
    [
        ("A64:45", "resize(1024, 576)", "A1:1"),
        ("A64:45", "resize(360, 288) | crop(0, 0, 100, 20)", "A64:45"),
        ("A64:45", "rotate(90)", "A45:64"),
        ("A64:45", "resize(854, 480)", "A1280:1281"),
        ("A16:15", "transpose | resize(576, 360)", "A15:32"),
        ("A1:1", "resize(1024, 576)", "A1:1"),
        ("A0:0", "resize(1024, 576)", "A0:0"),
    ],
)
def test_the_pixel_aspect_keeps_the_picture_in_shape(aspect, pipeline, expected):
    header, _ = run(pipeline, y4m(f"{aspect} Cmono", bytes(720 * 576), size="W720 H576"))
    assert expected in header
