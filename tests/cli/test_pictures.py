"""PNG and JPEG files, against OpenCV and Pillow."""

import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from program import Array, assert_same, call, load, noise, pixfuse, refused, run_on_file, samples, save


def png(width: int, height: int, depth: int, color_type: int, rows: bytes, **chunks: bytes) -> bytes:
    header = struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0)
    data = b"\x89PNG\r\n\x1a\n"
    for name, body in {"IHDR": header, **chunks, "IDAT": zlib.compress(rows), "IEND": b""}.items():
        tagged = name.encode() + body
        data += struct.pack(">I", len(body)) + tagged + struct.pack(">I", zlib.crc32(tagged))
    return data


def opencv_png(path: Path) -> Array:
    """OpenCV keeps 16 bits, but spreads grey with alpha over four channels and ignores tRNS on grey."""
    data = path.read_bytes()
    depth, color_type = data[24:26]
    pixels = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
    if pixels.ndim == 3:
        return pixels[..., [0, 3] if color_type == 4 else [2, 1, 0, 3][: pixels.shape[2]]]
    if b"tRNS" not in data:
        return pixels
    top = np.iinfo(pixels.dtype).max
    key = struct.unpack_from(">H", data, data.index(b"tRNS") + 4)[0] * top // (2**depth - 1)
    return np.dstack([pixels, np.where(pixels == key, 0, top).astype(pixels.dtype)])


@pytest.mark.parametrize("path", samples("png/[!x]*.png", "photos/*.png"))
def test_valid_png_reads_as_in_opencv(path: Path) -> None:
    assert_same(run_on_file("", path), opencv_png(path))


@pytest.mark.parametrize("path", samples("*/*.jpg"))
def test_valid_jpeg_reads_as_in_pillow(path: Path) -> None:
    with Image.open(path) as image:
        expected = np.asarray(image.convert("L" if image.mode == "L" else "RGB"))
    actual = run_on_file("", path)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    assert np.abs(actual.astype(int) - expected).max() <= 1  # Builds of libjpeg round differently.


@pytest.mark.parametrize(
    "path", samples("png/x*.png", "tiff/seq-3c*", "webp/hopper*", "bmp/rgb24*", "pnm/*.ppm")
)
def test_invalid_and_foreign_files_are_refused(path: Path) -> None:
    assert str(path) in refused(1, "run", "", path, "-o", "out.png")


@pytest.mark.parametrize("path", samples("photos/*", "jpeg/*.jpg", "png/basi*"))
def test_cut_files_are_refused(path: Path) -> None:
    data = path.read_bytes()
    for size in (len(data) // 2, len(data) - 3):
        Path("cut").write_bytes(data[:size])
        message = refused(1, "run", "", "cut", "-o", "out.png")
        assert message.startswith("pixfuse: cut: ")
        assert "cut short" in message


def test_jpeg_with_a_hole_in_its_scan_is_refused() -> None:
    save("in.jpg", noise(64, 64, 3))
    data = Path("in.jpg").read_bytes()
    Path("in.jpg").write_bytes(data[:1000] + data[2000:])
    assert "in.jpg: bad JPEG" in refused(1, "run", "", "in.jpg", "-o", "out.png")


def test_palette_transparency_becomes_alpha_and_damage_to_it_is_an_error() -> None:
    data = png(1, 1, 8, 3, b"\0\0", PLTE=bytes([10, 20, 30]), tRNS=b"\x80")
    Path("in.png").write_bytes(data)
    assert run_on_file("", "in.png").tolist() == [[[10, 20, 30, 128]]]
    assert run_on_file("to(rgb)", "in.png").tolist() == [[[10, 20, 30]]]
    Path("in.png").write_bytes(data.replace(b"tRNS\x80", b"tRNS\x81"))
    assert "tRNS: CRC error" in refused(1, "run", "", "in.png", "-o", "out.png")


def test_sixteen_bits_stay_until_converted() -> None:
    save("in.png", np.array([[1000, 32768, 65535]], "u2"))
    assert run_on_file("", "in.png").tolist() == [[1000, 32768, 65535]]
    assert run_on_file("to(u8)", "in.png").tolist() == [[4, 128, 255]]


def test_cmyk_becomes_rgb() -> None:
    Image.new("CMYK", (8, 8), (0, 255, 255, 0)).save("in.jpg", quality=100)
    assert run_on_file("", "in.jpg")[0, 0].tolist() == [255, 0, 0]


@pytest.mark.parametrize(("side", "cause"), [(40000, "over the limit of 1,073,741,824"), (30000, "at least")])
def test_sizes_in_headers_are_checked_before_they_are_allocated(side: int, cause: str) -> None:
    Path("in.png").write_bytes(png(side, side, 16, 6, b"\0"))
    save("in.jpg", noise(9, 7, 3))
    data = Path("in.jpg").read_bytes()
    Path("in.jpg").write_bytes(data.replace(struct.pack(">BHH", 8, 9, 7), struct.pack(">BHH", 8, side, side)))
    for name in ("in.png", "in.jpg"):
        assert cause in refused(1, "run", "", name, "-o", "out.png")


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 2), (5, 7, 3), (5, 7, 4)])
def test_opencv_reads_written_png(shape: tuple[int, ...], dtype: str) -> None:
    pixels = noise(*shape, dtype=dtype)
    np.save("in.npy", pixels)
    pixfuse("run", "", "in.npy", "-o", "out.png")
    assert_same(opencv_png(Path("out.png")), pixels)


@pytest.mark.parametrize("source", ["testcard(99, 70)", "testcard(99, 70) | gray"])
def test_pillow_reads_written_jpeg(source: str) -> None:
    for name in ("out.png", "out.jpg"):
        pixfuse("run", source, "-o", name)
    assert load("out.jpg").shape == load("out.png").shape
    assert np.abs(load("out.jpg").astype(int) - load("out.png")).mean() < 3


@pytest.mark.parametrize(
    ("pipeline", "output", "loss"),
    [("to(rgba)", "out.jpg", "alpha"), ("to(u16)", "out.jpg", "depth"), ("to(f32)", "out.png", "8 bits")],
)
def test_losses_are_noted(pipeline: str, output: str, loss: str) -> None:
    save("in.png", noise(4, 4, 3))
    result = call("run", pipeline, "in.png", "-o", output)
    assert result.returncode == 0
    assert result.stderr.decode().startswith(f"pixfuse: note: {output}: ")
    assert loss in result.stderr.decode()
