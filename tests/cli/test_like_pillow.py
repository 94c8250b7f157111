"""like=pillow against the installed Pillow."""

import numpy as np
import PIL
import pytest
from peers import PAIRS, assert_resizes_to, cases
from PIL import Image
from program import Array, noise

FILTERS = {
    "nearest": Image.Resampling.NEAREST,
    "linear": Image.Resampling.BILINEAR,
    "cubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
    "area": Image.Resampling.BOX,
}
each_filter = pytest.mark.parametrize("name", FILTERS)


def check(image: Array, width: int, height: int, name: str, limit: float = 0) -> None:
    expected = np.asarray(Image.fromarray(image).resize((width, height), FILTERS[name]))
    assert_resizes_to(expected, f"resize({width}, {height}, {name}, like=pillow)", image, limit)


@each_filter
def test_grey_and_rgb_are_exact(name: str) -> None:
    for image, width, height in cases(f"pillow {name}"):
        check(image, width, height, name)


@each_filter
def test_alpha_is_exact(name: str) -> None:
    for channels in (2, 4):
        for width, height in [(17, 9), (90, 70), (40, 11), (40, 30)]:
            check(noise(30, 40, channels), width, height, name)


@each_filter
def test_floats_take_the_same_filter(name: str) -> None:
    for image, width, height in cases(f"pillow float {name}", PAIRS // 4):
        check(np.atleast_3d(image)[..., 0] / np.float32(255), width, height, name, 4e-6)


@pytest.mark.skipif(int(PIL.__version__.split(".")[0]) < 12, reason="older Pillows always go across first")
@pytest.mark.parametrize(("rows", "height"), [(500, 90), (501, 90), (501, 600)])
def test_only_a_tall_image_that_shrinks_goes_down_first(rows: int, height: int) -> None:
    check(noise(rows, 5), 8, height, "cubic")


def test_the_default_is_pillows() -> None:
    image = noise(50, 70, 3)
    assert_resizes_to(
        np.asarray(Image.fromarray(image).resize((31, 64))), "resize(31, 64, like=pillow)", image
    )


def test_letterbox_holds_pillows_resize() -> None:
    image = noise(50, 70, 3)
    expected = np.full((32, 32, 3), 114, np.uint8)
    expected[4:27] = np.asarray(Image.fromarray(image).resize((32, 23)))
    assert_resizes_to(expected, "letterbox(32, 32, like=pillow, fill=114/255)", image)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotate_turns_the_same_way(degrees: int) -> None:
    image = noise(6, 9, 4)
    expected = np.asarray(Image.fromarray(image).rotate(degrees, expand=True))
    assert_resizes_to(expected, f"rotate({degrees}, expand=true)", image)
