"""PNG's gAMA, cHRM, sRGB and cICP, against Little CMS through Pillow."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from containers import by_pillow, chunks_of, with_chunks
from pictures import SRGB, convert
from PIL import Image, ImageCms

LINEAR = {"gAMA": struct.pack(">I", 100000)}
P3 = struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)
BT709 = struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)


def flat(color, **chunks):
    return with_chunks(
        by_pillow(Image.new("L" if isinstance(color, int) else "RGB", (8, 8), color), "PNG"), **chunks
    )


def srgb_code(light):
    return 255 * (1.055 * light ** (1 / 2.4) - 0.055)


def test_they_go_from_png_to_png():
    chunks = LINEAR | {"cHRM": P3, "sRGB": b"\1", "cICP": bytes([9, 16, 0, 1]), "cLLI": bytes(range(8))}
    assert convert(flat(55, **chunks), "out.png", pipeline="resize(4, 4)") == ""
    assert chunks_of(Path("out.png").read_bytes()).items() >= chunks.items()


@pytest.mark.parametrize("output", ["out.jpg", "out.tif", "out.webp"])
@pytest.mark.parametrize(
    ("color", "chunks", "shown"),
    [
        (55, LINEAR, srgb_code(55 / 255)),
        ((55, 55, 55), LINEAR, srgb_code(55 / 255)),
        ((200, 80, 60), {"cHRM": P3}, (217, 69, 52)),
        ((200, 80, 60), LINEAR | {"cICP": bytes([12, 13, 0, 1])}, (217, 69, 52)),
        (126, {"cICP": bytes([1, 8, 0, 0])}, srgb_code((126 - 16) / 219)),
        (128, {"cICP": bytes([1, 1, 0, 1])}, srgb_code(((128 / 255 + 0.099) / 1.099) ** (1 / 0.45))),
    ],
)
def test_other_files_get_a_profile_that_shows_the_same(color, chunks, shown, output):
    assert convert(flat(color, **chunks), output) == ""
    with Image.open(output) as image:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(image.info["icc_profile"]))
        result = ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"), outputMode="RGB")
    np.testing.assert_allclose(result.getpixel((0, 0)), shown, atol=2.5)


@pytest.mark.parametrize(
    "chunks",
    [
        {"sRGB": b"\0"} | LINEAR,
        {"gAMA": struct.pack(">I", 45455), "cHRM": BT709},
        {"cICP": bytes([1, 13, 0, 1])},
    ],
)
def test_tags_that_say_srgb_need_no_profile_and_no_note(chunks):
    assert convert(flat(55, **chunks), "out.jpg") == convert("in", "out.pgm") == ""
    assert b"ICC_PROFILE" not in Path("out.jpg").read_bytes()


def test_a_file_without_tags_gets_srgb():
    assert convert(flat(55, **LINEAR), "out.pgm") == convert("in", "out.png", "--strip") == ""
    assert (
        Image.open("out.pgm").getpixel((0, 0))
        == Image.open("out.png").getpixel((0, 0))
        == round(srgb_code(55 / 255))
    )
    assert "gAMA" not in chunks_of(Path("out.png").read_bytes())


def test_a_profile_beside_them_is_the_one_that_is_carried():
    convert(with_chunks(by_pillow(Image.new("RGB", (8, 8)), "PNG", icc_profile=SRGB), **LINEAR), "out.jpg")
    with Image.open("out.jpg") as image:
        assert image.info["icc_profile"] == SRGB


@pytest.mark.parametrize(
    ("chunks", "pipeline", "output", "cause"),
    [
        (LINEAR, "linear_to_srgb", "out.png", "the pipeline changes what the samples mean"),
        ({"cHRM": b"\xff" * 32}, "", "out.jpg", "cHRM is damaged"),
        ({"cICP": bytes([1, 17, 0, 1])}, "", "out.jpg", "the transfer function 17"),
    ],
)
def test_tags_that_cannot_stay_are_noted(chunks, pipeline, output, cause):
    notes = convert(flat((1, 2, 3), **chunks), output, pipeline=pipeline)
    assert cause in notes
    assert "the colour tags are dropped" in notes
    assert b"gAMA" not in Path(output).read_bytes()
