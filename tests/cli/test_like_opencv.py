"""like=opencv, and the warps, against the installed OpenCV."""

import numpy as np
import pytest
from peers import PAIRS, assert_resizes_to, cases
from program import Array, noise

cv2 = pytest.importorskip("cv2")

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


@each_filter
def test_8_bit_is_within_one_code(name: str) -> None:
    for image, width, height in cases(f"opencv {name}"):
        expected = cv2.resize(image, (width, height), interpolation=FILTERS[name])
        assert_resizes_to(expected, f"resize({width}, {height}, {name}, like=opencv)", image, limit_for(name))


@each_filter
def test_a_factor_sets_both_the_size_and_the_positions(name: str) -> None:
    for image, width, height in cases(f"opencv scale {name}", PAIRS // 4):
        fx, fy = (width + 0.3) / image.shape[1], (height - 0.2) / image.shape[0]
        expected = cv2.resize(image, None, fx=fx, fy=fy, interpolation=FILTERS[name])
        assert_resizes_to(
            expected, f"resize(scale=[{fx}, {fy}], filter={name}, like=opencv)", image, limit_for(name)
        )


def test_the_default_is_opencvs_and_alpha_is_one_more_channel() -> None:
    image = noise(50, 70, 4)
    assert_resizes_to(cv2.resize(image, (31, 64)), "resize(31, 64, like=opencv)", image, 1)


def smooth_image() -> Array:
    """OpenCV 4 rounds a warp's coordinates to 1/32 pixel, which on noise is worth several codes."""
    y, x = np.mgrid[:60, :80]
    return np.asarray(128 + 60 * np.sin(x / 5) + 60 * np.cos(y / 4), np.uint8)


def test_warps_share_opencvs_conventions() -> None:
    image = smooth_image()
    m = np.array([[0.9, 0.2, -3.3], [-0.1, 1.1, 4.6], [0.001, -0.002, 1]])
    edge = {"borderMode": cv2.BORDER_REPLICATE}
    for expected, call in [
        (cv2.warpAffine(image, m[:2], (70, 50), **edge), f"warp_affine({m[:2].ravel().tolist()}, 70, 50"),
        (cv2.warpPerspective(image, m, (70, 50), **edge), f"warp_perspective({m.ravel().tolist()}, 70, 50"),
        (cv2.warpAffine(image, cv2.getRotationMatrix2D((39.5, 29.5), 25, 1), (80, 60), **edge), "rotate(25"),
    ]:
        assert_resizes_to(expected, f"{call}, border=replicate)", image, 1)
