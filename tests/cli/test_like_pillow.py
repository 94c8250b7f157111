"""like=pillow against the installed Pillow."""

import numpy as np
import pytest
from peers import PAIRS, Claim, assert_hold, cases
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


def resized(image: Array, width: int, height: int, name: str) -> Claim:
    expected = np.asarray(Image.fromarray(image).resize((width, height), FILTERS[name]))
    return Claim(f"resize({width}, {height}, {name}, like=pillow)", image, expected)


def has_tall_rule() -> bool:
    """Whether this Pillow goes down first on a tall image. Older ones always go across first."""
    image = Image.fromarray(noise(501, 5))
    return image.resize((8, 90)).tobytes() == image.resize((5, 90)).resize((8, 90)).tobytes()


@each_filter
def test_grey_and_rgb_are_exact(name: str) -> None:
    knows_tall = has_tall_rule()
    assert_hold(
        resized(image, width, height, name)
        for image, width, height in cases(f"pillow {name}")
        if knows_tall or image.shape[0] <= 100 * image.shape[1]
    )


@each_filter
def test_alpha_is_exact(name: str) -> None:
    sizes = [(17, 9), (90, 70), (40, 11), (40, 30)]
    assert_hold(resized(noise(30, 40, channels), *size, name) for channels in (2, 4) for size in sizes)


@each_filter
def test_floats_take_the_same_filter(name: str) -> None:
    claims = (
        resized(np.atleast_3d(image)[..., 0] / np.float32(255), width, height, name)
        for image, width, height in cases(f"pillow float {name}", PAIRS // 4)
    )
    assert_hold(claims, 4e-6)


@pytest.mark.skipif(not has_tall_rule(), reason="this Pillow always goes across first")
def test_only_a_tall_image_that_shrinks_goes_down_first() -> None:
    assert_hold(resized(noise(rows, 5), 8, to, "cubic") for rows, to in [(500, 90), (501, 90), (501, 600)])


def test_the_default_is_pillows_in_a_letterbox_too() -> None:
    image = noise(50, 70, 3)
    inner = np.asarray(Image.fromarray(image).resize((32, 23)))
    boxed = np.pad(inner, [(4, 5), (0, 0), (0, 0)], constant_values=114)
    assert_hold(
        [
            Claim("resize(32, 23, like=pillow)", image, inner),
            Claim("letterbox(32, 32, like=pillow, fill=114/255)", image, boxed),
        ]
    )


def test_rotate_turns_the_same_way() -> None:
    image = noise(6, 9, 4)
    assert_hold(
        Claim(
            f"rotate({angle}, expand=true)",
            image,
            np.asarray(Image.fromarray(image).rotate(angle, expand=True)),
        )
        for angle in (90, 180, 270)
    )
