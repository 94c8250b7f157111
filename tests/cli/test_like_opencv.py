"""like=opencv, and the warps, against the installed OpenCV."""

import cv2
import numpy as np
import pytest
from peers import Claim, assert_hold, cases
from program import Array, noise

FILTERS = {
    "nearest": cv2.INTER_NEAREST,
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "lanczos": cv2.INTER_LANCZOS4,
    "area": cv2.INTER_AREA,
}
each_filter = pytest.mark.parametrize("name", FILTERS)


def limit_for(name: str) -> int:
    return 0 if name == "nearest" else 1


def by_size(image: Array, width: int, height: int, name: str) -> Claim:
    expected = cv2.resize(image, (width, height), interpolation=FILTERS[name])
    return Claim(f"resize({width}, {height}, {name}, like=opencv)", image, expected)


def by_factor(image: Array, width: int, height: int, name: str) -> Claim:
    fx, fy = (width + 0.3) / image.shape[1], (height - 0.2) / image.shape[0]
    expected = cv2.resize(image, None, fx=fx, fy=fy, interpolation=FILTERS[name])
    return Claim(f"resize(scale=[{fx}, {fy}], filter={name}, like=opencv)", image, expected)


@each_filter
def test_8_bit_is_within_one_code(name: str) -> None:
    assert_hold((by_size(*case, name) for case in cases(f"opencv {name}")), limit_for(name))


@each_filter
def test_a_factor_sets_both_the_size_and_the_positions(name: str) -> None:
    assert_hold((by_factor(*case, name) for case in cases(f"opencv scale {name}")), limit_for(name))


def test_the_default_is_opencvs_and_alpha_is_one_more_channel() -> None:
    image = noise(50, 70, 4)
    assert_hold([Claim("resize(31, 64, like=opencv)", image, cv2.resize(image, (31, 64)))], 1)


def smooth_image() -> Array:
    """OpenCV 4 rounds a warp's coordinates to 1/32 pixel, which on noise is worth several codes."""
    y, x = np.mgrid[:60, :80]
    return np.asarray(128 + 60 * np.sin(x / 5) + 60 * np.cos(y / 4), np.uint8)


def test_warps_share_opencvs_conventions() -> None:
    image = smooth_image()
    m = np.array([[0.9, 0.2, -3.3], [-0.1, 1.1, 4.6], [0.001, -0.002, 1]])
    edge = {"borderMode": cv2.BORDER_REPLICATE}
    turn = cv2.getRotationMatrix2D((39.5, 29.5), 25, 1)
    warps = {
        f"warp_affine({m[:2].ravel().tolist()}, 70, 50": cv2.warpAffine(image, m[:2], (70, 50), **edge),
        f"warp_perspective({m.ravel().tolist()}, 70, 50": cv2.warpPerspective(image, m, (70, 50), **edge),
        "rotate(25": cv2.warpAffine(image, turn, (80, 60), **edge),
    }
    assert_hold((Claim(f"{call}, border=replicate)", image, theirs) for call, theirs in warps.items()), 1)
