"""PNM, PAM and PFM files, against Pillow, OpenCV and the formula for a maxval."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from pictures import decode, encode, refusal, rescaled
from PIL import Image
from program import assert_same, load, noise, refused, samples


def pam(width, height, depth, maxval, kind="RGB"):
    fields = f"WIDTH {width}\nHEIGHT {height}\nDEPTH {depth}\nMAXVAL {maxval}\nTUPLTYPE {kind}"
    return f"P7\n{fields}\nENDHDR\n".encode()


@pytest.mark.parametrize("path", samples("pnm/*"))
def test_valid_files_read_as_in_a_peer_and_cut_ones_are_refused(path):
    actual = decode(path, note="scale of 2.5 is not applied" if path.name == "hopper_be.pfm" else "")
    if path.suffix == ".pam":
        expected = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)  # It keeps a PAM's own order.
    else:
        with Image.open(path) as image:
            expected = np.asarray(image.convert("L") if image.mode == "1" else image)
    assert_same(actual, expected.astype("u2") if expected.dtype == "i4" else expected)
    assert "cut short" in refusal(path.read_bytes()[:-4])


@pytest.mark.parametrize("maxval", [1, 2, 100, 255, 256, 1023, 65534, 65535])
def test_each_code_of_a_maxval_is_scaled_to_full_range(maxval):
    codes, dtype = np.arange(maxval + 1)[None], "u1" if maxval < 256 else "u2"
    binary, plain = codes.astype(f">{dtype}").tobytes(), " ".join(map(str, codes[0])).encode()
    size = f"{maxval + 1} 1 {maxval}\n".encode()
    for data in (
        b"P5 " + size + binary,
        b"P2 " + size + plain,
        pam(maxval + 1, 1, 1, maxval, "GRAYSCALE") + binary,
    ):
        assert_same(decode(data), rescaled(codes, maxval, dtype))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"P1 3 2 01#comment\n0\t1 10", [[255, 0, 255], [0, 0, 255]]),
        (b"P4 3 2\n\x5f\xc0", [[255, 0, 255], [0, 0, 255]]),
        (b"P3#a\n1#b\n 1\n#c 9\n15 1 #d\n2 3 # end", [[[17, 34, 51]]]),
        (b"P5 2 1 255#comment\n\n#", [[10, 35]]),
        (b"P5\r\n2 1\r\n255\r\n\n ", [[10, 32]]),
        (b"P5\r2 1\r255\r\n ", [[10, 32]]),
        (
            b"P7\n# comment\n\n" + pam(2, 1, 2, 1, "BLACKANDWHITE_ALPHA")[3:] + b"\0\1\1\0",
            [[[0, 255], [255, 0]]],
        ),
        (b"Pf 1 2 -1\n" + np.array([1.5, -2], "<f4").tobytes(), [[-2], [1.5]]),
        (b"PF\n1 1\n1.0\n" + np.array([1.5, -2, 300], ">f4").tobytes(), [[[1.5, -2, 300]]]),
    ],
    ids=lambda value: repr(value[:12]) if isinstance(value, bytes) else "",
)
def test_spacing_comments_and_byte_orders(data, expected):
    assert decode(data).tolist() == expected


def test_whatever_follows_the_image_is_told_of():
    first = b"P5 1 1 255 P"
    assert decode(first + b"P2 1 1 9 9\nP4 1 1 \0\n", note="first of its 3 pages or frames").tolist() == [
        [80]
    ]
    assert decode(first + b"Peter", note="5 bytes after the image are ignored").tolist() == [[80]]
    assert "cut short" in refusal(first + first[:-1])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"P5 1 1 15 \x10", "a sample is 16, over the maxval of 15"),
        (b"P2 1 1 15 -1\n", "a sample is '-1'"),
        (b"P2 2 1 255 255 25", "may be cut short within its last number"),
        (b"P5 1 1 65536 \0\0", "its maxval is '65536'"),
        (b"P6 0 1 255 ", "its width is '0'"),
        (b"P6 4294967297 1 255 abc", "its width is '4294967297'"),
        (b"P3 30000 30000 255 1 2 3\n", "takes at least"),
        (b"PF 30000 30000 -1 ", "takes at least 10,800,000,018 bytes"),
        (b"P4 70000 70000 ", "over the limit"),
        (b"Pf 1 1 0 \0\0\0\0", "its scale is '0'"),
        (pam(1, 1, 4, 255, "CMYK") + bytes(4), "CMYK is not read"),
        (pam(1, 1, 5, 255) + bytes(5), "its DEPTH is '5'"),
        (b"P7\nWIDTH 1\nENDHDR\n\0", "needs each of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_with_the_cause(data, cause):
    assert cause in refusal(data)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize(
    ("name", "shape"), [("pgm", (5, 7)), ("ppm", (5, 7, 3)), ("pnm", (5, 7)), ("pnm", (5, 7, 3))]
)
def test_opencv_reads_written_pnm(name, shape, dtype):
    pixels = noise(*shape, dtype=dtype)
    assert encode(pixels, f"out.{name}") == ""
    assert_same(
        cv2.imread(f"out.{name}", cv2.IMREAD_UNCHANGED), pixels[..., ::-1] if len(shape) == 3 else pixels
    )


@pytest.mark.parametrize(("depth", "kind"), [(2, "GRAYSCALE_ALPHA"), (4, "RGB_ALPHA")])
def test_pam_keeps_alpha_and_depth(depth, kind):
    pixels = noise(5, 7, depth, dtype="u2")
    assert encode(pixels, "out.pam") == ""
    assert Path("out.pam").read_bytes() == pam(7, 5, depth, 65535, kind) + pixels.astype(">u2").tobytes()


def test_opencv_reads_written_pfm():
    pixels = noise(5, 7, 3, dtype="f4") / 7 - 100
    assert encode(pixels, "out.pfm") == ""
    assert_same(cv2.imread("out.pfm", cv2.IMREAD_UNCHANGED)[..., ::-1], pixels)
    assert encode(noise(5, 7), "out.pfm") == ""
    assert_same(load("out.pfm"), noise(5, 7).astype("f4") / 255)


def test_each_extension_gets_its_own_kind_and_losses_are_noted():
    assert "1 bit a pixel" in encode(noise(5, 11), "out.pbm")
    assert_same(load("out.pbm"), noise(5, 11) >= 128)
    assert "PGM has no colour; add gray" in refused(1, "run", "to(rgb)", "in.npy", "-o", "out.pgm")
    assert "no alpha" in encode(np.array([[[7, 99]]], "u1"), "out.ppm")
    assert load("out.ppm").tolist() == [[3 * [round(7 * 99 / 255 + 255 - 99)]]]
    assert "no alpha" in encode(noise(2, 2, 4), "out.pfm")
