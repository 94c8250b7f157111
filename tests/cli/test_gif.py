"""GIF, and the frames of animations, beside Pillow."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from pictures import convert, decode, refusal
from PIL import Image, ImageSequence
from program import assert_same, call, load, noise, refused, save

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="no ffmpeg")


def animation(path, transparent=False, **options):
    frames = []
    for i in range(4):
        pixels = np.full((20, 30, 4), (9, 9, 200, 0 if transparent else 255), "u1")
        pixels[3 * i : 3 * i + 6, 5 * i : 5 * i + 7] = (250, 60 * i, 0, 255)
        frames.append(Image.fromarray(pixels))
    frames[0].save(
        path, save_all=True, append_images=frames[1:], duration=[40, 100, 20, 70], lossless=True, **options
    )
    return path


def visible(image):
    pixels = np.array(image.convert("RGBA"))
    pixels[pixels[..., 3] == 0] = 0
    return pixels


def frames_of(path):
    with Image.open(path) as image:
        return np.stack([visible(frame) for frame in ImageSequence.Iterator(image)])


@pytest.mark.parametrize("interlace", [False, True])
def test_a_still_gives_its_colours_or_keeps_its_indices(interlace):
    image = Image.fromarray(noise(37, 21, 3)).quantize(200)
    image.save("in.gif", interlace=interlace)
    assert_same(decode("in.gif"), np.asarray(image.convert("RGB")))
    convert("in.gif", "out.png", pipeline="flip")
    assert_same(load("out.png"), load("in.gif")[:, ::-1])


@pytest.mark.parametrize(
    ("name", "transparent", "disposal"),
    [
        ("in.gif", False, 1),
        ("in.gif", True, 2),
        ("in.gif", False, [1, 3, 3, 1]),
        ("in.webp", True, 0),
        pytest.param("in.png", True, 1, marks=needs_ffmpeg),
    ],
)
def test_every_frame_can_be_had(name, transparent, disposal):
    expected = frames_of(animation(name, transparent, disposal=disposal))
    assert convert(name, "f{frame}.png") == ""
    assert_same(np.concatenate([frames_of(path) for path in sorted(Path().glob("f*.png"))]), expected)
    assert "only the first of its 4" in convert(name, "still.png")
    assert_same(frames_of("still.png"), expected[:1])


@needs_ffmpeg
@pytest.mark.parametrize("transparent", [False, True])
def test_a_gif_stays_an_animated_gif(transparent):
    convert(animation("in.gif", transparent, disposal=2), "out/", pipeline="flip")
    assert_same(frames_of("out/in.gif"), frames_of("in.gif")[:, :, ::-1])
    with Image.open("out/in.gif") as image:
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(image)] == [40, 100, 20, 70]


def test_damage_is_refused_but_for_a_missing_last_byte():
    save("in.gif", noise(30, 30))
    whole = Path("in.gif").read_bytes()
    assert_same(decode(whole[:-1]), decode(whole))
    assert "cut short" in refusal(whole[:-9])
    assert "bad GIF" in refusal(whole[:-200] + b"\xff" * 50 + whole[-150:])
    assert "over the limit" in refusal(whole[:6] + b"\xff" * 4 + whole[10:])
    assert call("run", "", "-", "-o", "{frame}.png", stdin=whole * 2).returncode == 0
    assert_same(load("1.png"), load("0.png"))


def test_a_gif_under_another_name_is_not_replaced():
    save("in.gif", noise(9, 9))
    Path("in.gif").rename("in.png")
    assert "name another output" in refused(1, "run", "flip", "in.png", "-o", "in.png", "--overwrite")
