"""PNG and JPEG files, against OpenCV and Pillow."""

import io
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from containers import by_pillow, png_chunk
from pictures import SRGB, convert, decode, encode, profile_for, refusal
from PIL import Image, ImageOps, JpegImagePlugin
from program import Array, assert_same, call, load, noise, pixfuse, refused, run_on_file, samples, save


def png(width: int, height: int, depth: int, color_type: int, rows: bytes, **chunks: bytes) -> bytes:
    header = struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0)
    chunks = {"IHDR": header, **chunks, "IDAT": zlib.compress(rows), "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(name, body) for name, body in chunks.items())


def assert_near(actual: Array, expected: Image.Image) -> None:
    pixels = np.asarray(expected.convert("L" if expected.mode == "L" else "RGB"))
    assert (actual.shape, actual.dtype) == (pixels.shape, pixels.dtype)
    assert np.abs(actual.astype(int) - pixels).max() <= 1  # Builds of libjpeg round differently.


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
    assert_same(decode(path), opencv_png(path))


@pytest.mark.parametrize("path", samples("*/*.jpg"))
def test_valid_jpeg_reads_as_in_pillow(path: Path) -> None:
    with Image.open(path) as image:
        assert_near(decode(path), ImageOps.exif_transpose(image))


@pytest.mark.parametrize("path", samples("png/x*.png"))
def test_invalid_files_are_refused(path: Path) -> None:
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


def test_inks_become_rgb_however_they_are_stored() -> None:
    red = Image.new("CMYK", (8, 8), (0, 255, 255, 0))
    adobe = by_pillow(red, quality=100)
    assert decode(adobe)[0, 0].tolist() == [255, 0, 0]
    plain = by_pillow(Image.new("CMYK", (8, 8), (255, 0, 0, 255)), quality=100).replace(b"Adobe", b"Other")
    assert decode(plain)[0, 0].tolist() == [255, 0, 0]
    ycck = bytearray(by_pillow(Image.fromarray(noise(20, 9, 4), "CMYK")))
    ycck[ycck.index(b"Adobe") + 11] = 2
    assert_near(decode(bytes(ycck)), Image.open(io.BytesIO(ycck)))
    decode(by_pillow(red, icc_profile=profile_for(b"CMYK")), note="profile is dropped: it is for CMYK")


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize(("shrink_to", "factor"), [(101, 1), (100, 2), (51, 2), (50, 4), (1, 8)])
def test_jpeg_shrinks_as_in_pillow(shrink_to: int, factor: int, progressive: bool) -> None:
    data = by_pillow(noise(201, 83, 3), progressive=progressive)
    image = Image.open(io.BytesIO(data))
    image.draft("RGB", (83 // factor, 201 // factor))
    assert image.height == -(-201 // factor)
    assert_near(decode(data, "--shrink-to", str(shrink_to)), image)


@pytest.mark.parametrize(
    ("start", "form"),
    [
        (b"\xc1\0\x0b\x0c", "12-bit JPEG"),
        (b"\xc3\0\x0b\x08", "lossless JPEG"),
        (b"\xf7\0\x0b\x08", "JPEG-LS"),
    ],
)
def test_rare_forms_of_jpeg_are_refused_by_name(start: bytes, form: str) -> None:
    assert f"{form} is not read" in refusal(by_pillow(noise(8, 8)).replace(b"\xc0\0\x0b\x08", start))


def test_a_small_jpeg_cannot_ask_for_much_work() -> None:
    data = by_pillow(noise(8, 8), progressive=True)
    last_scan = data[data.rindex(b"\xff\xda") : -2]
    assert "106 scans are over the limit of 100" in refusal(data[:-2] + 100 * last_scan + data[-2:])
    for process in (b"\xc2", b"\xca"):
        vast = process + struct.pack(">HBHH", 11, 8, 30000, 30000)
        assert "takes at least" in refusal(data.replace(b"\xc2" + struct.pack(">HBHH", 11, 8, 8, 8), vast))


def test_zeros_may_pad_a_scan_and_anything_may_follow_the_picture() -> None:
    data = by_pillow(noise(16, 16))
    assert_near(decode(data[:-2] + bytes(30) + data[-2:] + b"\xff\xdavideo"), Image.open(io.BytesIO(data)))


@pytest.mark.parametrize(
    ("kind", "options"),
    [("MPO", {}), ("PNG", {}), ("PNG", {"default_image": True})],
    ids=["mpo", "apng", "still"],
)
def test_further_frames_are_noted(kind: str, options: dict[str, bool]) -> None:
    first, *others = (Image.new("L", (8, 8), grey) for grey in (10, 100, 200))
    data = by_pillow(first, kind, save_all=True, append_images=others, **options)
    assert (decode(data, note="in: only the first of its 3 pages or frames") == 10).all()


def test_a_preview_or_a_gain_map_is_no_frame() -> None:
    data = by_pillow(noise(16, 16, 3), "MPO", save_all=True, append_images=[Image.new("L", (8, 8))])
    assert decode(data).shape == (16, 16, 3)


@pytest.mark.parametrize(("source", "output"), [("JPEG", "out.png"), ("PNG", "out.jpg")])
@pytest.mark.parametrize(("shape", "space"), [((8, 8), b"GRAY"), ((8, 8, 3), b"RGB ")])
def test_a_long_profile_and_the_resolution_carry_over(
    source: str, output: str, shape: tuple[int, ...], space: bytes
) -> None:
    profile = profile_for(space, 140_000)
    assert convert(by_pillow(noise(*shape), source, icc_profile=profile, dpi=(254, 127)), output) == ""
    with Image.open(output) as image:
        assert (image.info["icc_profile"], image.info["dpi"]) == (profile, (254, 127))


@pytest.mark.parametrize(
    ("profile", "output", "cause"),
    [
        (SRGB[:200], "out.png", "it is damaged"),
        (SRGB[:128] + bytes(len(SRGB) - 128), "out.ppm", "PPM holds none"),
    ],
    ids=["cut", "no tags"],
)
def test_a_profile_that_cannot_be_used_is_noted(profile, output, cause):
    notes = convert(by_pillow(noise(8, 8, 3), icc_profile=profile), output)
    assert f"the colour profile is dropped: {cause}" in notes
    with Image.open(output) as image:
        assert "icc_profile" not in image.info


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


def test_each_png_compression_keeps_the_pixels_in_fewer_bytes_than_the_last() -> None:
    pixels, sizes = np.tile(noise(20, 30, 3) // 16, (3, 3, 1)), []
    for word in ("none", "fast", "best"):
        assert encode(pixels, "out.png", "--compression", word) == ""
        assert_same(load("out.png"), pixels)
        sizes.append(Path("out.png").stat().st_size)
    assert sizes[0] > pixels.size > sizes[1] > sizes[2]


@pytest.mark.parametrize(("quality", "subsampling"), [(1, 2), (89, 2), (90, 0)])
def test_jpeg_quality_sets_the_tables_and_the_chroma(quality: int, subsampling: int) -> None:
    encode(noise(16, 16, 3), "out.jpg", "--quality", str(quality))
    with Image.open("out.jpg") as image:
        assert image.quantization == Image.open(io.BytesIO(by_pillow(image, quality=quality))).quantization
        assert JpegImagePlugin.get_sampling(image) == subsampling


def test_jpeg_compressions_differ_only_in_their_coding() -> None:
    for word in ("baseline", "optimized", "progressive"):
        encode(noise(64, 64, 3), f"{word}.jpg", "--compression", word)
        assert_same(load(f"{word}.jpg"), load("baseline.jpg"))
        with Image.open(f"{word}.jpg") as image:
            assert ("progressive" in image.info) == (word == "progressive")
    assert Path("optimized.jpg").stat().st_size < Path("baseline.jpg").stat().st_size


@pytest.mark.parametrize("source", ["testcard(99, 70)", "testcard(99, 70) | gray"])
def test_pillow_reads_written_jpeg(source: str) -> None:
    for name in ("out.png", "out.jpg"):
        pixfuse("run", source, "-o", name)
    assert load("out.jpg").shape == load("out.png").shape
    assert np.abs(load("out.jpg").astype(int) - load("out.png")).mean() < 3


@pytest.mark.parametrize(
    ("pipeline", "output", "loss"),
    [
        ("to(rgba)", "out.jpg", "alpha"),
        ("to(u16)", "out.bmp", "depth"),
        ("to(u16)", "out.jpg", "depth"),
        ("to(f32)", "out.png", "8 bits"),
    ],
)
def test_losses_are_noted(pipeline: str, output: str, loss: str) -> None:
    save("in.png", noise(4, 4, 3))
    result = call("run", pipeline, "in.png", "-o", output)
    assert result.returncode == 0
    assert result.stderr.decode().startswith(f"pixfuse: note: {output}: ")
    assert loss in result.stderr.decode()
