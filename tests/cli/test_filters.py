"""Filters against OpenCV, wherever it has the same op."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from program import Array, refused, run_on_array

BORDERS = {
    "reflect101": cv2.BORDER_REFLECT_101,
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "constant": cv2.BORDER_CONSTANT,
}


def codes(*shape: int) -> Array:
    return np.random.default_rng(1).integers(0, 256, shape, dtype=np.uint8)


def fractions() -> Array:
    return np.random.default_rng(2).random((23, 37, 3), dtype=np.float32)


def assert_near(pipeline: str, image: Array, expected: Array, tolerance: float) -> None:
    result = run_on_array(pipeline, image)
    np.testing.assert_allclose(result.astype(float), expected, rtol=0, atol=tolerance, err_msg=pipeline)


@pytest.mark.parametrize("border", BORDERS)
def test_linear_filters_match_opencv(border: str) -> None:
    image, mode = fractions(), BORDERS[border]
    taps = np.linspace(-0.5, 0.7, 12).reshape(3, 4)
    laplacian = np.array([[0.0, -1, 0], [-1, 5, -1], [0, -1, 0]])
    for call, expected in {
        "gaussian([2, 0.7]": cv2.GaussianBlur(image, (13, 7), 2, sigmaY=0.7, borderType=mode),
        "box([4, 7]": cv2.blur(image, (4, 7), borderType=mode),
        f"correlate({taps.ravel().tolist()}, width=4": cv2.filter2D(image, -1, taps, borderType=mode),
        "sobel(x": cv2.Sobel(image, -1, 1, 0, borderType=mode),
        "sobel(y": cv2.Sobel(image, -1, 0, 1, borderType=mode),
        "sharpen(1": cv2.filter2D(image, -1, laplacian, borderType=mode),
    }.items():
        assert_near(f"{call}, border={border})", image, expected, 4e-6)


@pytest.mark.parametrize("size", [3, 5, 7])
def test_median_equals_opencv(size: int) -> None:
    image = codes(61, 83, 4)
    assert_near(f"median({size}, replicate)", image, cv2.medianBlur(image, size), 0)


@pytest.mark.parametrize(("width", "height"), [(3, 3), (4, 2), (15, 9), (34, 5), (2, 66), (101, 48)])
def test_erode_and_dilate_equal_opencv(width: int, height: int) -> None:
    image, rectangle = codes(83, 137, 4), np.ones((height, width), np.uint8)
    assert_near(f"erode([{width}, {height}], replicate)", image, cv2.erode(image, rectangle), 0)
    assert_near(f"dilate([{width}, {height}], replicate)", image, cv2.dilate(image, rectangle), 0)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("diameter", [1, 4, 5, 9, 15])
def test_bilateral_is_within_a_code_of_opencv(diameter: int, border: str) -> None:
    for image in (codes(23, 37) // 2, codes(23, 37, 3) // 4):
        expected = cv2.bilateralFilter(image, diameter, 50, 3, borderType=BORDERS[border])
        assert_near(f"bilateral({diameter}, 50/255, 3, border={border})", image, expected, 1)


def test_pyrup_matches_opencv_up_to_the_edges() -> None:
    assert_near("pyrup", fractions(), cv2.pyrUp(fractions()), 1e-6)


@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        ("rggb", cv2.COLOR_BayerBG2RGB),
        ("grbg", cv2.COLOR_BayerGB2RGB),
        ("gbrg", cv2.COLOR_BayerGR2RGB),
        ("bggr", cv2.COLOR_BayerRG2RGB),
    ],
)
def test_demosaic_is_within_a_code_of_opencv_inside_the_edge(pattern: str, code: int) -> None:
    mosaic = codes(24, 37)
    difference = run_on_array(f"demosaic({pattern})", mosaic).astype(int) - cv2.cvtColor(mosaic, code)
    assert np.abs(difference[1:-1, 1:-1]).max() <= 1


def test_threshold_equals_opencv() -> None:
    image = codes(40, 50)
    assert_near("threshold(127/255)", image, cv2.threshold(image, 127, 255, cv2.THRESH_BINARY)[1], 0)


def test_a_lut_is_found_by_its_name_and_a_bad_one_is_a_bad_file() -> None:
    cube, image = Path("My Look é.cube"), codes(5, 7, 3)
    cube.write_text("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    assert_near(f'lut("{cube}")', image, 255 - image, 0)
    cube.write_text("LUT_1D_SIZE 2\n1,0 1,0 1,0\n")
    message = refused(1, "run", f'testcard(8, 8) | lut("{cube}")', "-o", "out.png")
    assert f"{cube}:2: '1,0' has a comma" in message
