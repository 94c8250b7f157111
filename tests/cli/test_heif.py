"""HEIC and AVIF, beside Pillow's libavif and libheif's own programs."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pictures import convert, decode, encode, refusal
from PIL import Image, features
from profiles import P3, as_shown
from program import assert_same, call, load, noise, save

pytestmark = pytest.mark.skipif(
    "avif" not in features.get_supported() or not shutil.which("heif-enc"),
    reason="no AVIF in Pillow, or no heif-enc",
)
FLAT = np.full((64, 64, 3), (200, 80, 60), "u1")
SMOOTH = np.asarray(Image.fromarray(noise(3, 4, 4)[..., :3]).resize((131, 97), Image.Resampling.BICUBIC))


def heif_enc(source, output, *options):
    subprocess.run(["heif-enc", *options, source, "-o", output], check=True, capture_output=True)
    return output


def distance(first, second):
    return np.abs(first.astype(int) - second)


def test_flat_files_give_their_colour():
    save("in.png", FLAT)
    save("in.avif", FLAT)
    assert distance(decode(heif_enc("in.png", "in.heic", "-q", "95")), FLAT).max() <= 1
    assert distance(decode("in.avif"), FLAT).max() <= 1


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_picture_is_turned_upright_once(orientation):
    exif = Image.Exif()
    exif[0x112], exif[0x10F] = orientation, "a maker"
    for name in ("in.avif", "in.png"):
        Image.fromarray(SMOOTH).save(name, exif=exif.tobytes(), quality=100, subsampling="4:4:4")
    upright = decode("in.png")
    assert distance(decode("in.avif"), upright).max() <= 3
    convert("in.avif", "out.jpg", "--keep-metadata")
    assert dict(Image.open("out.jpg").getexif()).items() >= {0x10F: "a maker"}.items()
    assert Image.open("out.jpg").getexif().get(0x112, 1) == 1
    convert("in.png", "stored.avif", "--no-orient", "--compression", "lossless")
    assert_same(decode("stored.avif"), upright)


def test_profile_and_alpha_are_read():
    pixels = np.dstack([SMOOTH, SMOOTH[..., 0]])
    Image.fromarray(pixels).save("in.avif", icc_profile=P3, quality=100, subsampling="4:4:4")
    convert("in.avif", "out.png")
    assert Image.open("out.png").info["icc_profile"] == P3
    assert distance(load("out.png"), pixels).max() <= 3


def test_ten_bits_are_read_as_sixteen():
    deep = np.tile(np.linspace(0, 65535, 1024).astype("u2")[:, None], (64, 1, 3))
    encode(deep, "in.png")
    read = decode(heif_enc("in.png", "in.heic", "-b", "10", "-q", "100"))
    assert read.dtype == "u2"
    assert distance(read, deep).max() <= 200


@pytest.mark.parametrize(
    ("options", "limit"), [((), 2), (("--quality", "100"), 0.6), (("--compression", "lossless"), 0)]
)
@pytest.mark.parametrize("channels", [3, 4])
def test_pillow_reads_our_avif(options, limit, channels):
    pixels = np.dstack([SMOOTH, SMOOTH[..., 1]])[..., :channels]
    Image.fromarray(pixels).save("in.png", icc_profile=P3)
    assert convert("in.png", "out.avif", *options) == ""
    assert distance(load("out.avif"), pixels).mean() <= limit
    assert distance(as_shown("out.avif"), as_shown("in.png")).mean() <= 1.5 * limit


def test_a_folder_keeps_its_heic_files_heic():
    save("in.png", SMOOTH)
    Path("phone").mkdir()
    heif_enc("in.png", "phone/a.HEIC", "-q", "95")
    convert("phone", "out/", pipeline="flip")
    subprocess.run(["heif-convert", "out/a.HEIC", "back.png"], check=True, capture_output=True)
    assert distance(load("back.png"), SMOOTH[:, ::-1]).mean() < 4


def test_avif_holds_hdr():
    save("in.png", SMOOTH // 2)
    convert("in.png", "hdr.avif", "--quality", "100", pipeline="colorspace(srgb, pq) | to(u16)")
    assert b"nclx\0\x09\0\x10\0\x09" in Path("hdr.avif").read_bytes()
    convert("hdr.avif", "back.bmp")
    assert distance(load("back.bmp"), SMOOTH // 2).mean() < 1.5


def test_a_sequence_gives_its_first_frame_or_all():
    frames = [Image.fromarray(np.full((32, 32, 3), level, "u1")) for level in (10, 100, 200)]
    frames[0].save("in.avif", save_all=True, append_images=frames[1:], duration=50)
    convert("in.avif", "first.png")
    convert("in.avif", "{frame}.png")
    found = [load(f"{name}.png")[9, 9, 1] for name in ("first", 0, 1, 2)]
    assert distance(np.array(found), [10, 10, 100, 200]).max() <= 2


def test_damage_and_size_are_refused():
    save("in.avif", SMOOTH)
    whole = Path("in.avif").read_bytes()
    assert "bad AVIF" in refusal(whole[: len(whole) // 2])
    assert "bad AVIF" in refusal(whole[:40])
    assert "over the limit" in refusal(whole, "--max-pixels", "100")


def test_a_missing_library_is_named_with_its_package():
    save("in.avif", FLAT)
    save("in.png", FLAT)
    Path("libheif.so.1").touch()
    result = call("run", "", "in.avif", "-o", "out.png", LD_LIBRARY_PATH=".")
    assert (result.returncode, b"the package libheif1" in result.stderr) == (1, True)
    assert call("run", "", "in.png", "-o", "out.jpg", LD_LIBRARY_PATH=".").returncode == 0
