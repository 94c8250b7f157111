"""What Pillow images keep, and the keywords that describe them."""

import io

import numpy as np
import pixfuse as pf
import pytest
from kinds import noise, same
from PIL import Image, ImageCms, ImageOps

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
ORIENTATION, ARTIST = 0x112, 0x13B
PIXELS = noise(6, 8, 3)


def photo(orientation=1, icc=SRGB):
    exif, file = Image.Exif(), io.BytesIO()
    exif.update({ORIENTATION: orientation, ARTIST: "Ada"})
    Image.fromarray(PIXELS).save(file, "PNG", exif=exif, icc_profile=icc)
    return Image.open(file)


@pytest.mark.parametrize(
    ("text", "keeps"),
    [
        ("resize(4, 3)", True),
        ("srgb_to_linear | resize(4, 3) | linear_to_srgb | to(u8)", True),
        ("srgb_to_linear | to(u8)", False),
        ("normalize(0, 2) | to(u8)", False),
        ("gray", False),
    ],
)
def test_a_result_keeps_the_profile_while_it_holds(text, keeps):
    assert pf.Pipeline(text)(photo()).info.get("icc_profile") == (SRGB if keeps else None)


def test_each_image_of_a_list_keeps_its_own_profile():
    for images in ([photo(), photo(icc=None)], [photo(), photo(icc=None).resize((3, 3))]):
        assert [result.info.get("icc_profile") for result in pf.flip()(images)] == [SRGB, None]


def test_a_profile_for_inks_does_not_go_with_rgb(tmp_path):
    image = photo().convert("CMYK")
    image.info["icc_profile"] = SRGB[:16] + b"CMYK" + SRGB[20:]
    assert "icc_profile" not in pf.flip()(image).info
    pf.write(tmp_path / "a.png", image)
    assert "icc_profile" not in Image.open(tmp_path / "a.png").info


@pytest.mark.parametrize("name", ["a.png", "a.webp"])
def test_write_stores_the_profile_and_the_orientation_alone(tmp_path, name):
    pf.write(tmp_path / name, pf.invert()(photo(6)))
    with Image.open(tmp_path / name) as written:
        assert written.info["icc_profile"] == SRGB
        assert dict(written.getexif()) == {ORIENTATION: 6}
    pf.write(tmp_path / name, photo(6), metadata=pf.Metadata())
    with Image.open(tmp_path / name) as written:
        assert not written.info.get("icc_profile")
        assert not written.getexif()


@pytest.mark.parametrize(
    ("orientation", "upright"),
    [
        (2, "flip(horizontal)"),
        (3, "rotate(180)"),
        (4, "flip(vertical)"),
        (5, "transpose"),
        (6, "rotate(-90, expand=true)"),
        (7, "transpose | flip(both)"),
        (8, "rotate(90, expand=true)"),
    ],
)
def test_a_result_is_shown_upright_whether_or_not_the_pipeline_turns_it(orientation, upright):
    expected = 255 - np.asarray(ImageOps.exif_transpose(photo(orientation)))
    for pipeline in (pf.invert(), pf.invert() | pf.Pipeline(upright)):
        same(np.asarray(ImageOps.exif_transpose(pipeline(photo(orientation)))), expected)


def test_damaged_exif_data_spoil_no_pixel():
    image = Image.fromarray(PIXELS)
    image.info["exif"] = b"Exif\0\0nonsense"
    same(np.asarray(pf.invert()(image)), 255 - PIXELS)


def test_keywords_describe_a_pillow_image(tmp_path):
    image = Image.fromarray(PIXELS)
    for keywords in ({"order": "bgr"}, {"format": "bgr24"}):
        luma = np.asarray(pf.gray()(image, **keywords))
        np.testing.assert_allclose(luma, PIXELS @ [0.114, 0.587, 0.299], atol=0.51)
        assert pf.Pipeline()(image, **keywords) == image
    assert pf.to("rgb")(pf.Frame(image, order="bgr")) == Image.fromarray(PIXELS[..., ::-1])
    pf.write(tmp_path / "a.png", image, order="bgr")
    same(pf.read(tmp_path / "a.png"), PIXELS[..., ::-1])

    rgba = Image.new("RGBA", (3, 3), (55, 55, 55, 55))
    assert pf.invert()(rgba).getpixel((0, 0)) == (200, 200, 200, 55)
    assert pf.invert()(rgba, alpha="none").getpixel((0, 0)) == (200,) * 4
    assert pf.invert()(Image.fromarray(np.uint16([[23]])), bits=10).getpixel((0, 0)) == 1000


@pytest.mark.parametrize(
    ("mode", "keyword", "value"),
    [
        ("RGB", "layout", "chw"),
        ("RGB", "bits", 10),
        ("RGB", "alpha", "premultiplied"),
        ("L", "order", "bgr"),
        ("CMYK", "order", "bgr"),
        ("RGBa", "alpha", "none"),
        ("YCbCr", "format", "rgb24"),
    ],
)
def test_a_keyword_that_cannot_hold_is_refused(mode, keyword, value):
    with pytest.raises(pf.ViewError, match=f"{keyword}={value!r} cannot describe .* mode {mode}"):
        pf.invert()(Image.new(mode, (5, 5)), **{keyword: value})


def test_a_result_for_which_pillow_has_no_mode_is_an_array():
    for text in ("to(bgr)", "to(f32)", "to(planar)", "to(argb)", "to(nv12)"):
        assert type(pf.Pipeline(text)(photo())) is np.ndarray, text


def test_an_array_or_a_generator_gives_a_pillow_image_on_request():
    for pixels in (PIXELS, PIXELS[..., 0], noise(6, 8, 4), noise(6, 8, dtype="float32")):
        assert pf.Pipeline()(pixels, into="pillow") == Image.fromarray(pixels)
    assert pf.Pipeline()(np.stack([PIXELS] * 2), into="pillow") == [Image.fromarray(PIXELS)] * 2
    assert (pf.testcard(8, 6) | pf.to("u8"))(into="pillow").size == (8, 6)
    assert pf.to("u8", "rgb")(Image.new("L", (8, 9)), format="nv12").size == (8, 6)
