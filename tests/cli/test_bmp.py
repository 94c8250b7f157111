"""BMP files, against Pillow and against files put together here."""

import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from pictures import SRGB, convert, decode, encode, refusal, rescaled
from PIL import Image
from program import assert_same, load, noise, samples

COLORS = np.array([[0, 0, 9], [10, 20, 30], [40, 50, 60], [70, 80, 90]], "u1")
PALETTE = np.pad(COLORS[:, ::-1], ((0, 0), (0, 1))).tobytes()
RLE8, RLE4, BIT_FIELDS, ALPHA_BIT_FIELDS = 1, 2, 3, 6


def bmp(width, height, depth, pixels, compression=0, table=b"", header_bytes=40, fields=b""):
    """`fields` follow the first 40 bytes of the header, and `table` follows the header."""
    if header_bytes == 12:
        header = struct.pack("<IHHHH", 12, width, height, 1, depth)
    else:
        header = struct.pack("<IiiHHI20x", header_bytes, width, height, 1, depth, compression) + fields
        header = header.ljust(header_bytes, b"\0")[:header_bytes]
    start = 14 + len(header) + len(table)
    return b"BM" + struct.pack("<III", start + len(pixels), 0, start) + header + table + pixels


@pytest.mark.parametrize("path", samples("bmp/*"))
def test_valid_files_read_as_in_pillow_and_cut_ones_are_refused(path):
    actual = decode(path)
    with Image.open(path) as image:
        expected = np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB"))
    if path.name == "pal4rle.bmp":  # Pillow misreads a literal of odd length.
        expected = cv2.imread(str(path))[..., ::-1]
    assert actual.shape == expected.shape
    assert np.abs(actual.astype(int) - expected).max() <= ("565" in path.name)  # Pillow rounds down.
    assert "cut short" in refusal(path.read_bytes()[:-1])


@pytest.mark.parametrize("header_bytes", [12, 16, 40, 64, 108, 124])
def test_each_version_of_the_header(header_bytes):
    table = COLORS[:, ::-1].tobytes() if header_bytes == 12 else PALETTE
    data = bmp(3, 2, 4, b"\x01\x20\0\0\x32\x10\0\0", table=table, header_bytes=header_bytes)
    assert_same(decode(data), COLORS[[[3, 2, 1], [0, 1, 2]]])


def test_a_negative_height_runs_downwards():
    assert_same(decode(bmp(2, -2, 2, b"\x10\0\0\0\xb0\0\0\0", table=PALETTE)), COLORS[[[0, 1], [2, 3]]])


def test_runs_repeat_spell_out_and_skip():
    runs8 = bytes([2, 1, 0, 3, 3, 2, 1, 0, 0, 0, 0, 2, 3, 1, 1, 2, 0, 1])
    runs4 = bytes([2, 0x11, 0, 3, 0x32, 0x10, 0, 0, 0, 2, 3, 1, 1, 0x20, 0, 1])
    expected = COLORS[[[0, 0, 0, 2, 0], [0] * 5, [1, 1, 3, 2, 1]]]
    assert_same(decode(bmp(5, 3, 8, runs8, RLE8, PALETTE)), expected)
    assert_same(decode(bmp(5, 3, 4, runs4, RLE4, PALETTE)), expected)
    assert_same(decode(bmp(3, 1, 4, bytes([4, 0x12, 0, 1]), RLE4, PALETTE)), COLORS[[[1, 2, 1]]])


@pytest.mark.parametrize(
    ("depth", "masks", "compression", "dtype"),
    [
        (16, (0x7C00, 0x3E0, 0x1F), 0, "u1"),
        (16, (0xF800, 0x7E0, 0x1F), BIT_FIELDS, "u1"),
        (16, (0xF, 0xF0, 0xF00, 0xF000), ALPHA_BIT_FIELDS, "u1"),
        (32, (0xFF000000, 0xFF0, 0xFF0000), BIT_FIELDS, "u1"),
        (32, (0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000), ALPHA_BIT_FIELDS, "u2"),
    ],
)
def test_bit_fields_are_scaled_to_full_range(depth, masks, compression, dtype):
    words = np.random.default_rng(1).integers(0, 2**depth, (1, 200))
    table = struct.pack(f"<{len(masks)}I", *masks) if compression else b""
    channels = [rescaled(words & mask, mask, dtype) for mask in masks]
    data = bmp(200, 1, depth, words.astype(f"<u{depth // 8}").tobytes(), compression, table)
    assert_same(decode(data), np.dstack(channels))


def test_the_spare_byte_is_alpha_unless_it_is_all_clear_or_all_set():
    for spare in (0, 255):
        assert decode(bmp(2, 1, 32, bytes([1, 2, 3, spare] * 2))).tolist() == [[[3, 2, 1]] * 2]
    assert decode(bmp(2, 1, 32, bytes([1, 2, 3, 0, 4, 5, 6, 255]))).tolist() == [
        [[3, 2, 1, 0], [6, 5, 4, 255]]
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (bmp(1, 1, 8, b"\4\0\0\0", table=PALETTE), "colour 4 of a palette of 4"),
        (bmp(1, 1, 8, bytes([5, 1, 0, 1]), RLE8, PALETTE), "leaves the picture"),
        (bmp(1, 1, 8, bytes([0, 0, 1, 1, 0, 1]), RLE8, PALETTE), "leaves the picture"),
        (bmp(1, 1, 8, bytes([1, 1]), RLE8, PALETTE), "cut short"),
        (bmp(30000, 30000, 8, bytes([0, 1]), RLE8, PALETTE), "takes at least"),
        (bmp(30000, 30000, 24, b""), "takes at least 2,700,000,054 bytes"),
        (bmp(70000, -70000, 32, b""), "over the limit"),
        (bmp(1, -(2**31), 24, b""), "its size is 1x2147483648"),
        (bmp(1, 1, 16, bytes(4), BIT_FIELDS, struct.pack("<3I", 5, 8, 16)), "mask 0x5 is not one run"),
        (bmp(1, 1, 24, bytes(4), RLE8), "does not go with 24 bits"),
        (bmp(1, 1, 64, bytes(8)), "with 64 bits a pixel is not read"),
        (bmp(1, 1, 0, bytes(8), 5), "that wraps a PNG is not read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_and_rare_files_are_refused_with_the_cause(data, cause):
    assert cause in refusal(data)


@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 2), (5, 7, 3), (5, 7, 4), (1, 70001, 3)])
def test_peers_read_what_is_written(shape):
    pixels = noise(*shape)
    assert encode(pixels, "out.bmp") == ""
    expected = pixels[..., [0, 0, 0, 1]] if shape[2:] == (2,) else pixels
    assert_same(load("out.bmp"), expected)
    assert_same(decode("out.bmp"), expected)
    if expected.ndim == 3:
        assert_same(cv2.imread("out.bmp", cv2.IMREAD_UNCHANGED)[..., 2::-1], expected[..., :3])


def test_the_profile_and_the_resolution_go_through():
    Image.fromarray(noise(3, 5, 3)).save("in.png", icc_profile=SRGB, dpi=(254, 127))
    assert convert("in.png", "out.bmp") == ""
    data = Path("out.bmp").read_bytes()
    start, size = struct.unpack_from("<II", data, 14 + 112)
    assert (data[14 + 56 : 14 + 60], data[14 + start :], size) == (b"DEBM", SRGB, len(SRGB))
    assert convert("out.bmp", "back.png") == ""
    with Image.open("out.bmp") as written, Image.open("back.png") as back:
        assert_same(np.asarray(written), noise(3, 5, 3))
        assert written.info["dpi"] == pytest.approx((254, 127), abs=0.01)
        assert (back.info["icc_profile"], back.info["dpi"]) == (SRGB, (254, 127))
    assert "cut short" in refusal(data[:-1])
