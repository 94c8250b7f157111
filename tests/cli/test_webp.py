"""WebP files, against Pillow."""

import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps
from program import assert_same, call, load, noise, pixfuse, refused, run_on_file, samples, save

ORIENTATION, ARTIST = 0x112, 0x13B


def chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def in_three_bytes(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


def animation(side: int) -> str:
    """Two frames of 5x3 noise, at (2, 4) on a square canvas."""
    Image.fromarray(noise(3, 5, 3)).save("in.webp", lossless=True)
    frame = chunk(b"ANMF", in_three_bytes(1, 2, 4, 2, 100) + b"\0" + Path("in.webp").read_bytes()[12:])
    head = chunk(b"VP8X", b"\2\0\0\0" + in_three_bytes(side - 1, side - 1)) + chunk(b"ANIM", bytes(6))
    Path("in.webp").write_bytes(chunk(b"RIFF", b"WEBP" + head + 2 * frame))
    return "in.webp"


@pytest.mark.parametrize("path", samples("webp/*"))
def test_sample_reads_as_in_pillow(path: Path) -> None:
    result = call("run", "", path, "-o", "out.npy")
    assert (result.returncode, b"first" in result.stderr) == (0, "animated" in path.name)
    with Image.open(path) as image:
        assert_same(np.load("out.npy"), np.asarray(ImageOps.exif_transpose(image)))


@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize("channels", [3, 4])
def test_what_pillow_writes_reads_as_in_pillow(channels: int, lossless: bool) -> None:
    Image.fromarray(noise(21, 19, channels)).save("in.webp", lossless=lossless)
    assert_same(run_on_file("", "in.webp"), load("in.webp"))


def test_first_frame_lies_on_a_transparent_canvas() -> None:
    result = call("run", "", animation(9), "-o", "out.npy")
    assert b" 2 " in result.stderr
    expected = np.zeros((9, 9, 4), "u1")
    expected[4:7, 2:7] = np.dstack([noise(3, 5, 3), np.full((3, 5), 255)])
    assert_same(np.load("out.npy"), expected)


@pytest.mark.parametrize(("side", "cause"), [(40000, "over the limit"), (6, "damaged")])
def test_canvas_is_checked(side: int, cause: str) -> None:
    assert cause in refused(1, "run", "", animation(side), "-o", "out.png")


@pytest.mark.parametrize("lossless", [False, True])
def test_cut_file_is_refused_even_with_sizes_that_agree(lossless: bool) -> None:
    Image.fromarray(noise(64, 64, 3)).save("in.webp", lossless=lossless)
    data = Path("in.webp").read_bytes()
    for size in (12, 25, len(data) // 2, len(data) - 1):
        Path("cut").write_bytes(data[:size])
        assert "cut short" in refused(1, "run", "", "cut", "-o", "out.png")
    Path("cut").write_bytes(chunk(b"RIFF", b"WEBP" + chunk(data[12:16], data[20 : len(data) // 2])))
    assert "cut: bad WebP: its pixel data" in refused(1, "run", "", "cut", "-o", "out.png")


@pytest.mark.parametrize("word", ["lossless", "best"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_lossless_keeps_even_hidden_colour(channels: int, word: str) -> None:
    pixels = noise(21, 19, channels)
    pixels[0, :, -1] = 0
    np.save("in.npy", pixels)
    pixfuse("run", "", "in.npy", "-o", "out.webp", "--compression", word)
    assert_same(load("out.webp"), pixels[..., [0, 0, *range(channels)]] if channels < 3 else pixels)


def test_quality_trades_size_for_error_and_spares_alpha() -> None:
    pixels = np.dstack([noise(32, 32)] * 3 + [noise(32, 32).T | 1])
    save("in.png", pixels)
    pixfuse("run", "", "in.png", "-o", "good.webp")
    pixfuse("run", "", "in.png", "-o", "poor.webp", "--quality", "10")
    good, poor = (np.abs(load(name).astype(int) - pixels) for name in ("good.webp", "poor.webp"))
    assert good.mean() < 3 < poor.mean()
    assert not poor[..., 3].any()
    assert Path("poor.webp").stat().st_size < Path("good.webp").stat().st_size
    lossless = ("--compression", "lossless", "--quality", "10")
    assert "no quality" in refused(1, "run", "", "in.png", "-o", "out.webp", *lossless)


def test_profile_carries_over_and_exif_on_request() -> None:
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif = Image.Exif()
    exif.update({ORIENTATION: 6, ARTIST: "Ada"})
    Image.fromarray(noise(3, 5, 4)).save("in.webp", lossless=True, icc_profile=profile, exif=exif)
    for options, artist in [((), None), (("--keep-metadata",), "Ada")]:
        pixfuse("run", "", "in.webp", "-o", "out.webp", "--compression", "lossless", *options)
        with Image.open("out.webp") as image:
            assert (image.info["icc_profile"], image.getexif().get(ARTIST)) == (profile, artist)
            assert_same(np.asarray(ImageOps.exif_transpose(image)), np.rot90(load("in.webp"), -1))


def test_limits_are_named() -> None:
    assert "at most 16,383" in refused(1, "run", "testcard(16384, 1)", "-o", "out.webp")
    assert b"depth is lost" in call("run", "testcard(16383, 1) | to(u16)", "-o", "out.webp").stderr
    assert load("out.webp").shape == (1, 16383, 3)
