"""The options of read and write."""

import io

import numpy as np
import pixfuse as pf
import pytest
from kinds import noise, same
from PIL import Image, ImageCms

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
ORIENTATION, ARTIST = 0x112, 0x13B


def sideways_jpeg():
    exif, file = Image.Exif(), io.BytesIO()
    exif.update({ORIENTATION: 6, ARTIST: "Ada"})
    Image.fromarray(noise(32, 64, 3)).save(file, "JPEG", exif=exif, icc_profile=SRGB, dpi=(200, 400))
    return file.getvalue()


@pytest.mark.parametrize("from_file", [False, True])
def test_reading_orients_shrinks_and_limits(tmp_path, from_file):
    (tmp_path / "a.jpg").write_bytes(sideways_jpeg())
    source = tmp_path / "a.jpg" if from_file else sideways_jpeg()
    stored = pf.read(source, orient=False, max_pixels=64 * 32)
    assert stored.shape == (32, 64, 3)
    same(pf.read(source), np.rot90(stored, -1))
    assert pf.read(source, shrink_to=16).shape == (16, 8, 3)
    with pytest.raises(pf.FileError, match="64x32 is over the limit of 2,047 pixels"):
        pf.read(source, shrink_to=16, max_pixels=2047)
    with pytest.raises(pf.FileError, match="cannot shrink to -1"):
        pf.read(source, shrink_to=-1)


def test_metadata_go_from_one_file_to_another(tmp_path):
    image, metadata = pf.read_with_metadata(sideways_jpeg(), shrink_to=32)
    assert (metadata.icc, metadata.dpi) == (SRGB, (200, 100))
    pf.write(tmp_path / "a.png", image, metadata=metadata)
    with Image.open(tmp_path / "a.png") as written:
        assert dict(written.getexif()) == {ORIENTATION: 1, ARTIST: "Ada"}
        assert written.info["icc_profile"] == SRGB
        assert written.info["dpi"] == pytest.approx((200, 100), abs=0.02)
    with pytest.warns(UserWarning, match="EXIF data are dropped: BMP holds none"):
        pf.write(tmp_path / "a.bmp", image, metadata=metadata)
    pf.write(tmp_path / "b.png", image)
    assert pf.read_with_metadata(tmp_path / "b.png")[1] == pf.Metadata()


def test_colour_chunks_are_always_read_and_xmp_and_iptc_on_request(tmp_path):
    chunks = {"gAMA": (100000).to_bytes(4, "big")}
    metadata = pf.Metadata(xmp=b"<a/>", iptc=b"\x1c\2\x78\0\3Ada", color_chunks=chunks)
    pf.write(tmp_path / "a.png", np.zeros((2, 3), "u1"), metadata=metadata)
    with Image.open(tmp_path / "a.png") as written:
        assert (written.info["gamma"], written.info["xmp"]) == (1, b"<a/>")
    assert pf.read_with_metadata(tmp_path / "a.png")[1] == pf.Metadata(color_chunks=chunks)
    assert pf.read_with_metadata(tmp_path / "a.png", all_metadata=True)[1] == metadata


def test_quality_and_compression(tmp_path):
    image, path = noise(16, 16, 3), tmp_path / "a.jpg"
    pf.write(path, image, quality=50, compression="progressive")
    with Image.open(path) as written:
        assert written.info["progressive"]
        assert written.quantization[0][:3] == [16, 11, 10]  # The table of the standard.
    with pytest.raises(ValueError, match="from 1 to 100"):
        pf.write(path, image, quality=0)
    with pytest.raises(pf.FileError, match=r"a\.png: PNG has no compression 'lzw'; use none, fast or best"):
        pf.write(tmp_path / "a.png", image, compression="lzw")


def test_colours_are_converted_on_request_or_where_a_file_cannot_name_them(tmp_path):
    stored = np.full((2, 2, 3), (200, 80, 60), "u1")
    in_p3 = pf.Metadata(color_chunks={"cICP": bytes([12, 13, 0, 1])})
    for name in ("a.png", "a.ppm"):
        pf.write(tmp_path / name, stored, metadata=in_p3)
    assert pf.read(tmp_path / "a.png")[0, 0].tolist() == [200, 80, 60]
    assert pf.read(tmp_path / "a.ppm")[0, 0].tolist() == [216, 69, 50]
    converted, metadata = pf.read_with_metadata(tmp_path / "a.png", profile="srgb")
    assert (converted[0, 0].tolist(), metadata.color_chunks) == ([216, 69, 50], {})
    assert pf.colorspace(from_="p3", to="srgb")(stored)[0, 0].tolist() == [216, 69, 50]


def test_an_animation_comes_as_a_batch(tmp_path):
    frames = [Image.new("RGB", (3, 2), (level, 0, 9)) for level in (10, 200)]
    frames[0].save(tmp_path / "a.gif", save_all=True, append_images=frames[1:])
    frames[1].save(tmp_path / "still.png")
    np.testing.assert_array_equal(pf.read(tmp_path / "a.gif", all_frames=True), np.stack(frames), strict=True)
    assert pf.read(tmp_path / "still.png", all_frames=True).shape == (1, 2, 3, 3)
