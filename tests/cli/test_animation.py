"""--frames, and the params `time` and `frame`."""

import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from program import assert_same, call, load, noise, peak_kilobytes, pixfuse, refused, save

# Red is time / 10, and green is the frame's number in codes.
CLOCK = "param time = 7; param frame = 7; matrix(0,0,0,time/10, 0,0,0,frame/255, 0,0,1,0)"
CARD = "param time = 0; testcard(8, 6)"
RAW = ("--size", "3x2", "--format", "rgb24")


def clock_frames(blue, fps=30.0, time=0.0, frame=0):
    frames = np.array(blue)
    for n, pixels in enumerate(frames):
        pixels[..., 0] = round((time + n / fps) * 25.5)
        pixels[..., 1] = frame + n
    return frames


@pytest.fixture
def still():
    save("in.png", noise(2, 3, 3))
    return noise(2, 3, 3)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", {}),
        ("--fps 4/3", {"fps": 4 / 3}),
        ("--fps 4 --set time=2.1 --set frame=50", {"fps": 4, "time": 2.1, "frame": 50}),
    ],
)
def test_frames_set_time_and_frame(still, options, expected):
    pixfuse("run", CLOCK, "in.png", "--frames", "3", *options.split(), "-o", "new/{frame:04}.png")
    assert sorted(path.name for path in Path("new").iterdir()) == ["0000.png", "0001.png", "0002.png"]
    assert_same(np.array([load(f"new/000{n}.png") for n in range(3)]), clock_frames([still] * 3, **expected))


def test_a_still_keeps_the_declared_values(still):
    pixfuse("run", CLOCK.replace("time = 7", "time = 2"), "in.png", "-o", "out.png")
    assert_same(load("out.png"), clock_frames([still], time=2, frame=7)[0])


def test_frames_go_to_an_array_raw_frames_and_a_pipe(still):
    expected = clock_frames([still] * 3, fps=4)
    command = ("run", CLOCK, "in.png", "--frames", "3", "--fps", "4", "-o")
    pixfuse(*command, "out.npy")
    assert_same(np.load("out.npy"), expected)
    pixfuse(*command, "out.raw", "--out-format", "rgb24")
    assert Path("out.raw").read_bytes() == expected.tobytes()
    assert call(*command, "-", "--out-format", "bgr24").stdout == expected[..., ::-1].tobytes()
    pictures = call(*command, "-").stdout.split(b"\x89PNG")[1:]
    assert_same(np.array([Image.open(io.BytesIO(b"\x89PNG" + rest)) for rest in pictures]), expected)


@pytest.mark.parametrize("frames", [1, 2, 3, 11])
@pytest.mark.parametrize(("layout", "shape"), [("hw", (2, 5)), ("chw", (3, 2, 5)), ("nhwc", (4, 2, 5, 3))])
def test_frames_make_the_same_array_in_a_file_and_on_a_pipe(frames, layout, shape):
    array = noise(*shape, dtype="u2")
    np.save("in.npy", array)
    each = 65535 - {"hw": array[None, ..., None], "chw": array[None], "nhwc": array}[layout]
    command = ("run", "invert", "in.npy", "--layout", layout, "--frames", str(frames), "-o")
    pixfuse(*command, "out.npy")
    assert_same(np.load("out.npy"), 65535 - array if frames == 1 else np.concatenate([each] * frames))
    assert call(*command, "-").stdout == Path("out.npy").read_bytes()


@pytest.mark.skipif("PIXFUSE_SANITIZED" in os.environ, reason="sanitizers keep freed memory")
@pytest.mark.parametrize(("output", "copies"), [("out.npy", 0), ("-", 1)])
def test_frames_for_an_array_are_held_only_for_a_pipe(output, copies):
    np.save("in.npy", noise(500, 1000))

    def peak(frames):
        return peak_kilobytes("run", "invert", "in.npy", "--frames", str(frames), "-o", output)

    further_kilobytes = 200 * 500
    assert peak(210) - peak(10) < (copies + 0.2) * further_kilobytes


def test_raw_frames_set_time_and_frame():
    video = noise(4, 2, 3, 3)
    expected = clock_frames(video, fps=4)
    command = ("run", CLOCK, "-", *RAW, "--fps", "4", "-o")
    assert call(*command, "-", stdin=video.tobytes()).stdout == expected.tobytes()
    assert call(*command, "-", "--frames", "2", stdin=video.tobytes()).stdout == expected[:2].tobytes()
    call(*command, "out.npy", stdin=video.tobytes())
    assert_same(np.load("out.npy"), expected)
    call(*command, "{frame}.png", stdin=video.tobytes())
    assert_same(np.array([load(f"{n}.png") for n in range(4)]), expected)


def test_numbered_files_may_differ_in_size_and_serve_as_inputs():
    pixfuse("run", "param frame = 0; testcard(8 + frame, 6)", "--frames", "2", "-o", "a{frame:02}.png")
    pixfuse("run", "input a; a | invert", "--in", "a=a{frame:02}.png", "--frames", "2", "-o", "b{frame}.png")
    for n in range(2):
        assert load(f"a0{n}.png").shape == (6, 8 + n, 3)
        assert_same(load(f"b{n}.png"), 255 - load(f"a0{n}.png"))


def test_a_failing_frame_is_named_and_leaves_no_part_of_a_video():
    pipeline = "param frame = 0; testcard(8, 6) | gamma(2 - frame)"
    assert "frame 2: " in refused(2, "run", pipeline, "--frames", "4", "--out-format", "rgb24", "-o", "x.raw")


def test_a_shader_follows_the_clock():
    Path("a.glsl").write_text("void mainImage(out vec4 c, in vec2 at) { c = vec4(iTime, iFrame, 0, 1); }")
    pixfuse("run", 'shader("a.glsl", 1, 1)', "--frames", "3", "--fps", "4", "-o", "out.npy")
    assert np.load("out.npy")[:, 0, 0].tolist() == [[0, 0, 0], [0.25, 1, 0], [0.5, 2, 0]]


def test_a_run_out_of_steps_writes_nothing():
    count = "param rounds = 100; generate(2, 2) { float n = 0; while (n < rounds) n += 1; return n; }"
    assert "max_steps" in refused(1, "run", count, "--max-steps", "50", "-o", "new/{out}.npy")
    pixfuse("run", count, "--max-steps", "150", "-o", "out.npy")
    assert_same(np.load("out.npy"), np.full((2, 2), 100, "f4"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--frames 3 -o out.png", "all 3 frames would be written to out.png; put {frame:04} in -o"),
        ("-o {frame}.png", "add --frames N"),
        ("--fps 25 -o out.png", "add --frames N"),
        ("--frames 3 -o {frame:x}.png", "write {frame}, or {frame:04}"),
        ("--frames 0 -o {frame}.png", "--frames"),
        ("--frames 2 --fps 0 -o {frame}.png", "--fps takes a number"),
        ("--frames 2 --fps [1,2] -o {frame}.png", "--fps takes a number"),
        ("--max-steps 0 -o out.png", "--max-steps"),
    ],
)
def test_refusals(options, words):
    assert words in refused(2, "run", CARD, *options.split())


def test_frames_of_two_inputs_never_share_a_file(still):
    save("in1.png", still)
    both = ("run", "", "in.png", "in1.png", "--frames", "11", "-o")
    assert "in.png and in1.png would both" in refused(2, *both, "{frame}.png")
    result = call(*both, "out/{stem}{frame}.png")
    assert result.returncode == 2
    assert b"would both be written to out/in10.png" in result.stderr
