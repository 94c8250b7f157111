"""Alpha on the way to a file that has none, and the last channel of an array."""

import numpy as np
import pytest
from pictures import convert, decode
from program import assert_same, call, load, noise, pixfuse, run_on_array, save

HALF_ERASED = np.repeat(np.array([[[71, 112, 76, 0], [0, 0, 0, 255]]], "u1"), 16, axis=1).repeat(16, axis=0)


@pytest.mark.parametrize("pipeline", ["", "resize(64, 32)"])
@pytest.mark.parametrize(
    ("last", "output"),
    [("flip(vertical)", output) for output in ("out.jpg", "out.ppm", "out.y4m")]
    + [(last, "out.png") for last in ("gray", "to(rgb)")],
)
def test_what_was_erased_is_white_in_a_file_without_alpha(pipeline, last, output):
    save("in.png", HALF_ERASED)
    convert("in.png", output, pipeline=f"{pipeline} | {last}".lstrip(" |"))
    convert(output, "out.npy")
    pixels = np.load("out.npy")
    assert pixels[:, :8].min() >= 254
    assert pixels[:, -8:].max() <= 1


def test_raw_frames_are_flattened_and_arrays_are_not():
    save("in.png", np.array([[[100, 0, 200, 51]]], "u1"))
    frame = call("run", "", "in.png", "--out-format", "rgb24", "-o", "-").stdout
    assert list(frame) == [100 // 5 + 204, 204, 200 // 5 + 204]
    assert "laid over white" in convert("in.png", "out.jpg")
    pixfuse("run", "to(rgb)", "in.png", "-o", "out.npy")
    assert np.load("out.npy").tolist() == [[[100, 0, 200]]]


def test_an_array_of_floats_is_data_unless_it_is_said_to_have_alpha():
    flow = np.array([[[3, -1], [5, 2]]], "f4")
    assert run_on_array("resize(1, 1, filter=area)", flow).tolist() == [[[4, 0.5]]]
    assert run_on_array("resize(1, 1, filter=area)", flow, "--alpha", "straight").tolist() == [[[7, 0.5]]]
    pixfuse("run", "input flow; flow | resize(1, 1, filter=area)", "--in", "flow=in.npy", "-o", "out.npy")
    assert np.load("out.npy").tolist() == [[[4, 0.5]]]


def test_a_picture_file_takes_its_last_channel_for_alpha():
    pixels = noise(4, 5, 4)
    np.save("in.npy", (pixels / 255).astype("f4"))
    for output in ("out.png", "out.tif", "out.ppm"):
        convert("in.npy", output)
    assert_same(load("out.png"), pixels)
    assert_same(decode("out.tif"), np.load("in.npy"))
    alpha = pixels[..., 3:] / 255
    np.testing.assert_allclose(load("out.ppm"), pixels[..., :3] * alpha + 255 * (1 - alpha), atol=0.51)
