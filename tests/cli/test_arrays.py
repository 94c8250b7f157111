""".npy files and the options that describe them, against NumPy."""

from pathlib import Path

import numpy as np
import pytest
from program import Array, assert_same, load, noise, pixfuse, refused, run_on_array, run_on_file


@pytest.mark.parametrize("fortran", [False, True])
@pytest.mark.parametrize("dtype", ["u1", "<u2", ">u2", "<f2", ">f2", "<f4", ">f4", "<i4", ">i4"])
def test_every_dtype_byte_order_and_memory_order_keeps_its_values(dtype: str, fortran: bool) -> None:
    for shape in [(7,), (5, 7), (5, 7, 3), (2, 5, 7, 4)]:
        array = noise(*shape, dtype=dtype)
        stored = np.asfortranarray(array) if fortran else array
        assert_same(run_on_array("", stored), array.astype(array.dtype.newbyteorder("=")))


@pytest.mark.parametrize("major", [1, 2, 3])
def test_every_version_is_read(major: int) -> None:
    with Path("in.npy").open("wb") as file:
        np.lib.format.write_array(file, noise(3, 5), version=(major, 0))
    assert_same(run_on_file("", "in.npy"), noise(3, 5))


def test_integers_are_negated_exactly() -> None:
    array = np.array([0, 255, -7, 2**31 - 1, -(2**31), 2**24 + 1], "i4")
    assert_same(run_on_array("invert(max=255)", array), np.int32(255) - array)


@pytest.mark.parametrize(
    ("shape", "layout", "pipeline", "expected"),
    [
        ((9,), "", "pyrdown", (5,)),
        ((9,), "", "to(rgb)", (1, 9, 3)),
        ((1, 9), "hw", "", (1, 9)),
        ((6, 8, 1), "", "", (6, 8)),
        ((6, 8, 3), "hwc", "gray", (6, 8)),
        ((6, 8, 3), "", "to(planar)", (3, 6, 8)),
        ((3, 6, 8), "chw", "gray", (1, 6, 8)),
        ((3, 6, 8), "CHW", "to(interleaved)", (6, 8, 3)),
        ((5, 6, 8), "nhw", "pyrdown", (5, 3, 4, 1)),
        ((1, 6, 8, 3), "", "gray", (1, 6, 8, 1)),
        ((1, 3, 6, 8), "nchw", "pyrdown", (1, 3, 3, 4)),
        ((2, 6, 8, 3), "nhwc", "to(planar)", (2, 3, 6, 8)),
    ],
)
def test_shape_rules(shape: tuple[int, ...], layout: str, pipeline: str, expected: tuple[int, ...]) -> None:
    options = ["--layout", layout] if layout else []
    assert run_on_array(pipeline, noise(*shape), *options).shape == expected


def test_planes_are_channels() -> None:
    array = noise(2, 3, 4, 5)
    assert_same(run_on_array("to(interleaved)", array, "--layout", "nchw"), array.transpose(0, 2, 3, 1))


@pytest.mark.parametrize("channels", [3, 4])
def test_bgr_stays_in_an_array_and_turns_to_rgb_in_a_png(channels: int) -> None:
    array = noise(4, 5, channels)
    assert_same(run_on_array("swizzle(r)", array, "--order", "bgr"), array[..., 2])
    assert_same(run_on_array("", array, "--order", "bgr"), array)
    pixfuse("run", "", "in.npy", "--order", "bgr", "-o", "out.png")
    assert_same(load("out.png"), array[..., [2, 1, 0, 3][:channels]])


def test_alpha_says_what_the_last_channel_is() -> None:
    pixel = np.array([[[10, 20, 51, 51]]], "u1")
    assert run_on_array("invert", pixel).tolist() == [[[245, 235, 204, 51]]]
    assert run_on_array("invert", pixel, "--alpha", "none").tolist() == [[[245, 235, 204, 204]]]
    pixfuse("run", "", "in.npy", "--alpha", "premultiplied", "-o", "out.png")
    assert load("out.png").tolist() == [[[50, 100, 255, 51]]]


def test_bits_sets_full_scale() -> None:
    assert run_on_array("invert", np.array([0, 1000], "u2"), "--bits", "10").tolist() == [1023, 23]


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        *((np.zeros(3, name), f"dtype {name} ") for name in ["uint64", "complex64"]),
        (np.array([None]), "dtype object"),
        (np.zeros(3, [("shape", "u1")]), "structured"),
        (np.zeros((), "u1"), "at least one axis"),
        (np.zeros((0, 4), "u1"), "no pixels"),
        (np.zeros((3, 6, 8), "u1"), "give layout chw for 3 channels of 8x6"),
    ],
)
def test_arrays_that_are_no_images_are_refused(array: Array, cause: str) -> None:
    np.save("in.npy", array)
    assert cause in refused(1, "run", "", "in.npy", "-o", "out.npy")


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ("(30000, 30000)", "cut short"),
        ("(4294967296, 4294967296)", "over the limit"),
        ("(4294967297, 1, 1, 1)", "too many images"),
        ("(99999999999999999999,)", "no valid 'shape'"),
        ("(-1, 4)", "no valid 'shape'"),
        ("(4, 4", "no valid 'shape'"),
    ],
)
def test_shapes_in_headers_are_not_trusted(shape: str, cause: str) -> None:
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    Path("in.npy").write_bytes(b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header + bytes(16))
    assert cause in refused(1, "run", "", "in.npy", "-o", "out.npy")
