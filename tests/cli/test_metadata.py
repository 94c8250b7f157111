"""What pixfuse run carries from an input to its output, and how it takes --quality and --compression."""

from pathlib import Path

import pytest
from PIL import Image, ImageCms
from program import call, noise, pixfuse, refused, save

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
MAKE = 0x010F


@pytest.fixture(autouse=True)
def _with_a_photo(_in_empty_folder):
    exif = Image.Exif()
    exif[MAKE] = "A camera"
    Image.fromarray(noise(40, 60, 3)).save("in.jpg", icc_profile=PROFILE, dpi=(300, 150), exif=exif)


def result_of(pipeline, *options, output="out.jpg"):
    result = call("run", pipeline, "in.jpg", "-o", output, *options)
    assert result.returncode == 0
    with Image.open(output) as image:
        return image.info | {"make": image.getexif().get(MAKE), "notes": result.stderr.decode()}


@pytest.mark.parametrize(
    ("pipeline", "dpi"),
    [
        ("gamma(1.2) | crop(1, 1, 20, 20) | flip | pad(2)", (300, 150)),
        ("separable([1, 2, 1] / 4)", (300, 150)),
        ("separable([1, 2, 1] / 4, step=2)", None),
        ("resize(30, 20)", None),
        ("half = in | pyrdown; half | invert", None),
        ("warp_affine([2, 0, 0, 0, 2, 0])", None),
        ("warp_affine([1, 0, 3, 0, 1, 0])", (300, 150)),
        ("resize(60, 40)", (300, 150)),
        ("pyrdown | resize(60, 40)", (300, 150)),
        ("transpose", (150, 300)),
        ("rotate(90)", (150, 300)),
        ("rotate(180)", (300, 150)),
        ("rotate(30)", None),
        ("map(sample(in, vec2(x, y) * 0.5))", None),
    ],
)
def test_the_resolution_stays_while_pixels_keep_their_size(pipeline, dpi):
    assert result_of(pipeline).get("dpi", (72, 72)) == (dpi or (72, 72))


def test_square_pixels_keep_their_resolution_under_any_turn_and_each_output_has_its_own():
    Image.fromarray(noise(40, 60, 3)).save("in.jpg", dpi=(300, 300))
    pixfuse("run", "out half = in | pyrdown; in | rotate(30)", "in.jpg", "-o", "{out}.jpg")
    with Image.open("half.jpg") as half, Image.open("out.jpg") as turned:
        assert (half.info.get("dpi"), turned.info["dpi"]) == (None, (300, 300))


@pytest.mark.parametrize("output", ["out.jpg", "out.png", "out.tif", "out.webp"])
def test_the_profile_stays_through_a_resize_in_linear_light(output):
    result = result_of("srgb_to_linear | resize(30, 20) | linear_to_srgb", output=output)
    assert (result["icc_profile"], result["notes"]) == (PROFILE, "")


@pytest.mark.parametrize("pipeline", ["srgb_to_linear", "normalize(0.5, 0.5) | to(u8)"])
def test_a_profile_that_no_longer_holds_is_dropped_with_a_note(pipeline):
    result = result_of(pipeline)
    assert "icc_profile" not in result
    assert "profile" in result["notes"]


def test_exif_stays_only_on_request():
    assert result_of("")["make"] is None
    assert result_of("", "--keep-metadata")["make"] == "A camera"


def test_an_option_that_no_output_takes_is_refused_before_any_work():
    assert "--quality does not apply" in refused(2, "run", "", "in.jpg", "-o", "a.bmp", "--quality", "80")
    assert "no compression 'lzw'" in refused(2, "run", "", "in.jpg", "-o", "a.png", "--compression", "lzw")
    assert "not compressed" in refused(2, "run", "", "in.jpg", "-o", "a.y4m", "--quality", "80")


def test_in_a_mixed_batch_each_kind_takes_the_options_that_it_has():
    save("in.png", noise(4, 6, 3))
    pixfuse("run", "", ".", "-o", "default/")
    notes = call("run", "", "in.jpg", "in.png", "-o", "low/", "--quality", "20").stderr.decode()
    assert "in.png: --quality does not apply" in notes
    assert Path("low/in.png").read_bytes() == Path("default/in.png").read_bytes()
    assert Path("low/in.jpg").stat().st_size < Path("default/in.jpg").stat().st_size / 2
