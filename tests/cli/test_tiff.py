"""TIFF files, against tifffile, Pillow and OpenCV."""

import io
import struct
import subprocess
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from program import PROGRAM, Array, assert_same, call, load, noise, pixfuse, refused, run_on_file, samples

WIDTH, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC, OFFSETS, SAMPLES, BYTE_COUNTS = (
    256, 257, 258, 259, 262, 273, 277, 279,
)  # fmt: skip
TILE_WIDTH, TILE_HEIGHT, EXTRA_SAMPLES, SAMPLE_FORMAT, SUBSAMPLING = 322, 323, 338, 339, 530
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def by_hand(width: int, height: int, data: bytes, tags: dict[int, int], next_page: int = 0) -> str:
    """A file of one strip, which is grey unless the tags say otherwise. Its directory lies at byte 8."""
    tags = {WIDTH: width, HEIGHT: height, BITS: 8, PHOTOMETRIC: 1, OFFSETS: 0, BYTE_COUNTS: len(data)} | tags
    tags[OFFSETS] = 14 + 12 * len(tags)
    entries = b"".join(
        struct.pack("<HHII", tag, *((3, 2) if tag == SUBSAMPLING else (4, 1)), value)
        for tag, value in sorted(tags.items())
    )
    head = b"II*\0" + struct.pack("<IH", 8, len(tags))
    Path("in.tif").write_bytes(head + entries + struct.pack("<I", next_page) + data)
    return "in.tif"


def written(array: Array, **options: Any) -> str:
    tifffile.imwrite("in.tif", array, **options)
    return "in.tif"


def read_with_notes(path: str | Path, *options: str) -> tuple[Array, str]:
    result = call("run", "", path, "-o", "out.npy", *options)
    assert result.returncode == 0, result.stderr.decode()
    return np.load("out.npy"), result.stderr.decode()


def refusal(path: str) -> str:
    return refused(1, "run", "", path, "-o", "refused.npy")


def without_inks(inks: Array) -> Array:
    top = np.iinfo(inks.dtype).max
    light = 1 - inks / top
    return np.asarray(np.rint(top * light[..., :3] * light[..., 3:4]), inks.dtype)


def as_peers_read(path: Path) -> Array:
    """tifffile gives the samples where it has the codec. OpenCV keeps deep colour, and Pillow odd depths."""
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        if page.photometric == tifffile.PHOTOMETRIC.PALETTE:
            colors = np.asarray(page.colormap).T
            are_bytes = not (colors % 257).any() or not (colors % 256).any()
            return np.asarray(((colors >> 8).astype("u1") if are_bytes else colors)[load(path)])
        if page.bitspersample < 8:
            with Image.open(path) as image:
                return np.asarray(image.convert("L"))
        if page.bitspersample == 12:
            return np.asarray(np.rint(load(path) / 4095 * 65535), "u2")
        if page.compression == tifffile.COMPRESSION.LZW or page.predictor == 3:
            pixels = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
            if page.axes == "SYX":  # OpenCV scrambles planes, and Pillow gives their high bytes.
                return load(path)
            return pixels[..., ::-1] if pixels.ndim == 3 else pixels
        pixels = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
        if page.photometric == tifffile.PHOTOMETRIC.SEPARATED:
            return without_inks(pixels)
        return np.asarray(pixels)


@pytest.mark.parametrize("path", samples("tiff/*"))
def test_sample_reads_as_in_peers(path: Path) -> None:
    pixels, notes = read_with_notes(path)
    if path.name == "tiff_tiled_planar_16bit_RGB.tiff":
        assert pixels.dtype == "u2"
        pixels = (pixels >> 8).astype("u1")
    assert_same(pixels, as_peers_read(path))
    assert bool(notes) == ("multipage" in path.name)


@pytest.mark.parametrize("path", samples("tiff/[!s]*"))
def test_cut_sample_is_refused(path: Path) -> None:
    Path("cut").write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "cut short" in refusal("cut")


def test_white_is_zero_is_no_negative() -> None:
    assert run_on_file("", by_hand(2, 1, bytes([0, 55]), {PHOTOMETRIC: 0})).tolist() == [[255, 200]]


def test_planes_are_interleaved() -> None:
    path = written(np.array([[[1, 2]], [[3, 4]], [[5, 6]]], "u2"), photometric="rgb", planarconfig="separate")
    assert run_on_file("", path).tolist() == [[[1, 3, 5], [2, 4, 6]]]


@pytest.mark.parametrize("bits", range(1, 16))
def test_any_depth_is_scaled_to_full_range(bits: int) -> None:
    top, dtype = 2**bits - 1, "u1" if bits <= 8 else "u2"
    codes = np.random.default_rng(bits).integers(0, top, (3, 5, 3), endpoint=True)
    rows = np.packbits((codes[..., None] >> np.arange(bits)[::-1] & 1).reshape(3, -1), axis=1)
    path = by_hand(5, 3, rows.tobytes(), {BITS: bits, PHOTOMETRIC: 2, SAMPLES: 3})
    assert_same(run_on_file("", path), np.rint(codes / top * np.iinfo(dtype).max).astype(dtype))


@pytest.mark.parametrize("stored", ["u1", "u2", "f2", "f4", "i1", "i4"])
@pytest.mark.parametrize(
    "layout",
    [
        {"tile": (16, 32), "bigtiff": True},
        {"tile": (32, 16), "planarconfig": "separate", "compression": "zlib"},
        {"rowsperstrip": 5, "planarconfig": "separate", "byteorder": ">"},
        {"rowsperstrip": 5, "compression": "zlib", "byteorder": ">"},
    ],
)
def test_strips_and_tiles_are_put_together(layout: dict[str, Any], stored: str) -> None:
    pixels = (noise(37, 41, 3, dtype="i4") - 30000).astype(stored)
    planes = np.moveaxis(pixels, -1, 0) if "planarconfig" in layout else pixels
    assert_same(run_on_file("", written(planes, photometric="rgb", **layout)), pixels)


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        ("RGB", "tiff_lzw"),
        ("RGB", "zstd"),
        ("LA", "packbits"),
        ("1", "group4"),
        ("P", "raw"),
        ("PA", "raw"),
        ("CMYK", "raw"),
        ("YCbCr", "tiff_lzw"),
        ("YCbCr", "jpeg"),
        ("L", "jpeg"),
    ],
)
def test_what_pillow_writes_reads_as_in_pillow(mode: str, compression: str) -> None:
    Image.fromarray(noise(40, 30, 3)).convert(mode).save("in.tif", compression=compression, strip_size=1440)
    with Image.open("in.tif") as image:
        expected = np.asarray(image.convert({"1": "L", "L": "L", "LA": "LA", "PA": "RGBA"}.get(mode, "RGB")))
    np.testing.assert_allclose(run_on_file("", "in.tif"), expected, atol=1 if compression == "jpeg" else 0)


def test_subsampled_chroma_is_shared_by_its_pixels() -> None:
    data = bytes([100, 110, 120, 130, 128, 178])
    path = by_hand(2, 2, data, {PHOTOMETRIC: 6, SAMPLES: 3, SUBSAMPLING: 0x20002})
    expected = np.array([[100, 110], [120, 130]])[..., None] + 50 * np.array([1.402, -0.714136, 0])
    np.testing.assert_allclose(run_on_file("", path), expected, atol=0.5)


@pytest.mark.parametrize(
    ("photometric", "stored", "kind", "straight"),
    [
        (2, [10, 20, 40, 51], 2, [10, 20, 40, 51]),
        (2, [10, 20, 40, 51], 1, [50, 100, 200, 51]),
        (0, [10, 51], 1, [205, 51]),
        (5, [55, 0, 255, 0, 51], 2, [200, 255, 0, 51]),
        (5, [11, 0, 51, 0, 51], 1, [200, 255, 0, 51]),
    ],
)
def test_alpha_of_either_kind(photometric: int, stored: list[int], kind: int, straight: list[int]) -> None:
    path = by_hand(1, 1, bytes(stored), {PHOTOMETRIC: photometric, SAMPLES: len(stored), EXTRA_SAMPLES: kind})
    pixfuse("run", "", path, "-o", "out.png")
    assert load("out.png").tolist() == [[straight]]


def test_further_samples_are_kept_as_data() -> None:
    bands = noise(4, 5, 6)
    pixels, notes = read_with_notes(written(bands[..., :4], photometric="rgb", extrasamples=[0]))
    assert_same(pixels, bands[..., :4])
    assert "not marked as alpha" in notes
    pixels, notes = read_with_notes(
        written(bands, photometric="rgb", planarconfig="contig", extrasamples=[0, 2, 0])
    )
    assert_same(pixels, bands)
    assert "its alpha is taken as data" in notes


def test_profile_of_cmyk_is_dropped_with_a_note() -> None:
    inks = noise(4, 5, 4, dtype="u2")
    result = call(
        "run",
        "",
        written(inks, photometric="separated", iccprofile=PROFILE.replace(b"RGB ", b"CMYK", 1)),
        "-o",
        "out.tif",
    )
    assert b"colour profile is dropped" in result.stderr
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages.first.iccprofile is None
        assert_same(file.asarray(), without_inks(inks))


def test_orientation_is_applied_unless_switched_off() -> None:
    path = written(np.array([[1, 2]], "u1"), extratags=[(274, "H", 1, 6, True)])
    assert run_on_file("", path).tolist() == [[1], [2]]
    assert run_on_file("", path, "--no-orient").tolist() == [[1, 2]]


def test_previews_are_no_pages() -> None:
    pages = noise(3, 4, 5)
    with tifffile.TiffWriter("in.tif") as file:
        for page in pages:
            file.write(page[::2, ::2], subfiletype=1)
            file.write(page)
    pixels, notes = read_with_notes("in.tif")
    assert_same(pixels, pages[0])
    assert " 3 " in notes


@pytest.mark.parametrize(
    ("shape", "dtype", "full"), [((4, 5, 3), "u1", 255), ((4, 5), "u2", 65535), ((4, 5), "f4", 1)]
)
def test_a_transparency_mask_becomes_alpha(shape: tuple[int, ...], dtype: str, full: int) -> None:
    pixels, mask = noise(*shape, dtype=dtype), noise(4, 5) > 128
    with tifffile.TiffWriter("in.tif") as file:
        file.write(pixels)
        file.write(mask, subfiletype=4, photometric="mask")
    assert_same(run_on_file("", "in.tif"), np.dstack([pixels, (full * mask).astype(dtype)]))


def test_page_that_follows_itself_counts_once() -> None:
    assert run_on_file("", by_hand(1, 1, b"\7", {}, next_page=8)).tolist() == [[7]]


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({PHOTOMETRIC: 8}, "Lab colour"),
        ({PHOTOMETRIC: 32803}, "raw samples"),
        ({PHOTOMETRIC: 2}, "takes 3 samples a pixel"),
        ({BITS: 64}, "64-bit integers"),
        ({BITS: 64, SAMPLE_FORMAT: 6}, "complex"),
        ({COMPRESSION: 34712}, "compression 34712"),
    ],
)
def test_rare_forms_are_refused_by_name(tags: dict[int, int], cause: str) -> None:
    assert cause in refusal(by_hand(1, 1, b"\xff" * 8, tags))


@pytest.mark.parametrize("compression", [4, 5, 7, 8, 32773, 50000])
def test_sizes_are_checked_before_they_are_allocated(compression: int) -> None:
    tags, data = {COMPRESSION: compression}, bytes(16)
    assert "over the limit" in refusal(by_hand(40000, 40000, data, tags))
    assert "cut short" in refusal(by_hand(30000, 30000, data, tags))
    assert "over the limit" in refusal(by_hand(1, 1, data, tags | {TILE_WIDTH: 40000, TILE_HEIGHT: 40000}))
    assert "cut short" in refusal(by_hand(1, 1, data, tags | {TILE_WIDTH: 30000, TILE_HEIGHT: 30000}))


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "jpeg"])
def test_file_cut_at_any_byte_is_refused(compression: str) -> None:
    first, second = (Image.fromarray(page) for page in noise(2, 3, 4))
    first.save("in.tif", compression=compression, dpi=(300, 300), save_all=True, append_images=[second])
    data = Path("in.tif").read_bytes()
    Path("cut").mkdir()
    sizes = range(4, len(data.rstrip(b"\0")))  # Pillow pads the file.
    for size in sizes:
        Path(f"cut/{size}.tif").write_bytes(data[:size])
    result = call("run", "", "cut", "-o", "out/{stem}.png")
    assert (result.returncode, list(Path().rglob("*.png"))) == (1, [])
    assert result.stderr.count(b"cut short") == len(sizes)


@pytest.mark.parametrize("compression", ["tiff_lzw", "tiff_adobe_deflate", "packbits", "jpeg", "group4"])
def test_strip_that_ends_early_is_refused(compression: str) -> None:
    image = Image.fromarray(noise(64, 64)).convert("1" if compression == "group4" else "L")
    image.save("in.tif", compression=compression)
    with tifffile.TiffFile("in.tif", mode="r+b") as file:
        counts = file.pages.first.tags["StripByteCounts"]
        counts.overwrite(counts.value[0] // 2)
    assert refusal("in.tif").startswith("pixfuse: in.tif: bad TIFF: ")


@pytest.mark.parametrize("dtype", ["u1", "u2", "f2", "f4", "i4"])
@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 2), (5, 7, 4), (2, 70000, 3), (70000, 2)])
def test_tifffile_reads_what_is_written(shape: tuple[int, ...], dtype: str) -> None:
    pixels = noise(*shape, dtype=dtype)
    np.save("in.npy", pixels)
    pixfuse("run", "", "in.npy", "-o", "out.tif")
    assert_same(tifffile.imread("out.tif"), pixels)


@pytest.mark.parametrize(
    ("word", "scheme"),
    [("none", 1), ("lzw", 5), ("deflate", 8), ("best", 8), ("zstd", 50000), ("packbits", 32773)],
)
def test_pillow_reads_each_compression(word: str, scheme: int) -> None:
    pixels = noise(400, 300, 3)
    pixfuse("run", "", written(pixels), "-o", "out.tiff", "--compression", word)
    assert_same(load("out.tiff"), pixels)
    with tifffile.TiffFile("out.tiff") as file:
        assert file.pages.first.compression == scheme


def test_quality_belongs_to_jpeg_compression() -> None:
    source = ("run", "testcard(400, 300) | to(u8, rgb)", "-o")
    pixfuse(*source, "exact.tif")
    pixfuse(*source, "good.tif", "--compression", "jpeg")
    pixfuse(*source, "poor.tif", "--compression", "jpeg", "--quality", "20")
    good, poor = (
        np.abs(load(name) - load("exact.tif").astype(int)).mean() for name in ("good.tif", "poor.tif")
    )
    assert good < 1 < poor
    assert "only with the compression jpeg" in refused(1, *source, "out.tif", "--quality", "20")
    assert "not u16" in refused(1, "run", "to(u16)", "exact.tif", "-o", "out.tif", "--compression", "jpeg")


@pytest.mark.parametrize(("alpha", "kind"), [("none", 0), ("premultiplied", 1), ("straight", 2)])
def test_kind_of_alpha_is_written(alpha: str, kind: int) -> None:
    np.save("in.npy", noise(4, 5, 4))
    pixfuse("run", "", "in.npy", "--alpha", alpha, "-o", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages.first.extrasamples == (kind,)
        assert_same(file.asarray(), noise(4, 5, 4))


def test_profile_and_resolution_carry_over() -> None:
    path = written(noise(4, 5, 3), iccprofile=PROFILE, resolution=(100, 50), resolutionunit="centimeter")
    pixfuse("run", "", path, "-o", "out.tif")
    with Image.open("out.tif") as image:
        assert (image.info["icc_profile"], image.info["dpi"]) == (PROFILE, (254, 127))


@pytest.mark.parametrize("byte_order", "<>")
def test_exif_goes_in_and_out_on_request(byte_order: str) -> None:
    artist, photo, gps, exposure, latitude = 0x13B, 0x8769, 0x8825, 0x829A, 2
    exif = Image.Exif()
    exif.endian = byte_order
    exif.update({artist: "Ada Lovelace", photo: {exposure: 0.25}, gps: {latitude: (51.0, 30.0, 0.5)}})
    pixels = noise(4, 5, dtype="u2")
    Image.fromarray(pixels).save("in.png", exif=exif)
    for source, target in [("in.png", "out.tif"), ("out.tif", "out.png")]:
        pixfuse("run", "", source, "-o", target, "--keep-metadata")
        with Image.open(target) as image:
            kept = image.getexif()
            assert (kept[artist], kept.get_ifd(photo)[exposure]) == ("Ada Lovelace", 0.25)
            assert kept.get_ifd(gps)[latitude] == (51, 30, 0.5)
            assert np.asarray(image).tolist() == pixels.tolist()
    pixfuse("run", "", "out.tif", "-o", "bare.tif")
    assert b"Ada" not in Path("bare.tif").read_bytes()


@pytest.mark.parametrize("offset", [8, 98], ids=["loop", "pixels"])
def test_exif_offset_that_leads_astray_costs_no_pixels(offset: int) -> None:
    pixels, notes = read_with_notes(by_hand(20, 1, b"\xff" * 20, {0x8769: offset}))
    assert pixels.tolist() == [[255] * 20]
    assert "EXIF data are dropped" in notes


def test_pipe_and_appended_file_get_a_whole_tiff() -> None:
    pixels = noise(400, 300, 3)
    Path("out.tif").symlink_to("/dev/stdout")
    command = ["run", "", written(pixels), "-o", "out.tif"]
    assert_same(tifffile.imread(io.BytesIO(call(*command).stdout)), pixels)
    with Path("log").open("ab") as log:
        subprocess.run([PROGRAM, *command], stdout=log, check=True, timeout=60)
    assert_same(tifffile.imread("log"), pixels)
