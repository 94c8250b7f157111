"""Orientation, and EXIF data on their way to a new file, against Pillow."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from pictures import convert, decode
from PIL import Image, ImageOps
from PIL.ExifTags import IFD, Base
from program import assert_same, noise


def with_exif(exif, pixels=None, kind="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(noise(3, 5, 4) if pixels is None else pixels).save(file, kind, exif=exif, **options)
    return file.getvalue()


def exif_of(order="<", **fields):
    exif = Image.Exif()
    exif.endian = order
    exif.update({Base[name]: value for name, value in fields.items()})
    return exif


def directory(*entries, following=0):
    fields = b"".join(struct.pack("<HHII", *entry) for entry in entries)
    return struct.pack("<H", len(entries)) + fields + struct.pack("<I", following)


@pytest.mark.parametrize("orientation", range(9))
def test_each_orientation_is_applied_exactly(orientation):
    for order, pixels in (("<", noise(3, 5, 4)), (">", noise(3, 5, dtype="u2"))):
        data = with_exif(exif_of(order, Orientation=orientation), pixels)
        assert_same(decode(data), np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data)))))


def test_a_sideways_jpeg_stands_up_unless_told_not_to():
    data = with_exif(exif_of(Orientation=6), np.array([[50, 200]], "u1"), "JPEG", quality=100)
    assert decode(data).tolist() == [[50], [200]]
    assert decode(data, "--no-orient").tolist() == [[50, 200]]


@pytest.mark.parametrize(("options", "left", "dpi"), [((), 1, (400, 200)), (("--no-orient",), 8, (200, 400))])
def test_kept_data_hold_for_the_new_picture(options, left, dpi):
    exif = exif_of(">", Orientation=8, XResolution=200.0, YResolution=400.0, Artist="Ada Lovelace")
    exif[IFD.Exif] = {Base.ExifImageWidth: 50, Base.ExifImageHeight: 30, Base.SubjectLocation: (40, 20)}
    exif[IFD.GPSInfo] = {1: "N", 2: (51.0, 30.0, 0.5)}
    data = with_exif(exif, noise(30, 50, 3), "JPEG")
    assert convert(data, "out.jpg", "--keep-metadata", *options, pipeline="crop(0, 0, 7, 9)") == ""
    with Image.open("out.jpg") as image:
        kept = image.getexif()
        assert (kept[Base.Orientation], kept[Base.Artist]) == (left, "Ada Lovelace")
        assert (kept[Base.XResolution], kept[Base.YResolution]) == image.info["dpi"] == dpi
        assert kept.get_ifd(IFD.Exif) == {Base.ExifImageWidth: 7, Base.ExifImageHeight: 9}
        assert kept.get_ifd(IFD.GPSInfo) == exif[IFD.GPSInfo]


def test_a_resolution_that_no_longer_holds_leaves_the_data_too():
    data = with_exif(exif_of(XResolution=100.0, YResolution=50.0, ResolutionUnit=3, Artist="Ada"))
    assert convert(data, "same.png") == convert(data, "half.png", "--keep-metadata", pipeline="pyrdown") == ""
    with Image.open("same.png") as same, Image.open("half.png") as half:
        assert same.info["dpi"] == (254, 127)
        assert dict(half.getexif()) == {Base.Artist: "Ada"}


def test_no_byte_of_a_thumbnail_or_a_preview_is_kept():
    picture, name = b"\xff\xd8\xff\xdbsecret", b"Ada\x20L\0"
    first = directory(
        (Base.Artist, 2, 6, 130), (Base.ImageWidth, 3, 1, 5), (IFD.Exif, 4, 1, 80), following=50
    )
    second = directory((Base.JpegIFOffset, 4, 1, 110), (Base.JpegIFByteCount, 4, 1, 10))
    photo = directory((Base.MakerNote, 7, 10, 120), (IFD.Exif, 4, 1, 80))
    data = with_exif(b"II*\0\x08\0\0\0" + first + second + photo + picture + picture + name)
    assert Image.open(io.BytesIO(data)).getexif().get_ifd(IFD.IFD1)[Base.JpegIFOffset] == 110
    assert convert(data, "out.png", "--keep-metadata", pipeline="pad(0, 0, 70000, 0)") == ""
    with Image.open("out.png") as image:
        kept = image.getexif()
        assert b"secret" not in image.info["exif"]
        assert (kept[Base.Artist], kept[Base.ImageWidth]) == ("Ada L", image.width)
        assert kept.get_ifd(IFD.IFD1) == kept.get_ifd(IFD.Exif) == {}


@pytest.mark.parametrize(
    "exif",
    [b"nonsense", b"II*\0\xff\xff\xff\xff", b"MM\0*\0\0\0\x08\0\x09", exif_of(Orientation=9).tobytes()],
    ids=["header", "offset", "count", "orientation"],
)
def test_damage_is_a_note(exif):
    assert_same(decode(with_exif(exif), note="in: the EXIF data are dropped"), noise(3, 5, 4))


def test_data_too_long_for_a_jpeg_are_dropped_with_a_note():
    data = with_exif(exif_of(Artist="A" * 70000), noise(3, 5, 3))
    assert "JPEG holds at most 65,527 bytes" in convert(data, "out.jpg", "--keep-metadata")
    assert b"Exif" not in Path("out.jpg").read_bytes()
