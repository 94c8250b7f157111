"""A picture looks as its source did. Pillow's Little CMS is the viewer."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from containers import with_chunks
from pictures import convert, decode
from PIL import Image
from profiles import ADOBE, GREY, P3, PROPHOTO, as_shown, delta_e, ghostscripts, pq_signal, srgb_signal
from program import assert_same, load, noise, pixfuse, refused, save


def tagged(path, pixels, profile, **options):
    Image.fromarray(pixels).save(path, icc_profile=profile, **options)
    return path


def inks(path, pixels):
    Image.frombytes("CMYK", pixels.shape[1::-1], pixels.tobytes()).save(
        path, icc_profile=ghostscripts("default_cmyk.icc"), quality=100
    )
    return path


def profile_in(path):
    with Image.open(path) as image:
        return image.info.get("icc_profile")


def worst(first, second):
    return np.abs(first.astype(int) - second).max()


def hdr_greys(nits, **chunks):
    save("hdr.png", np.round(65535 * pq_signal([nits])).astype("u2"))
    Path("hdr.png").write_bytes(
        with_chunks(Path("hdr.png").read_bytes(), cICP=bytes([9, 16, 0, 1]), **chunks)
    )
    return "hdr.png"


def test_display_p3_becomes_srgb_in_a_ppm():
    tagged("in.jpg", np.full((8, 8, 3), (200, 80, 60), "u1"), P3, quality=100)
    assert convert("in.jpg", "out.ppm") == ""
    assert worst(load("out.ppm"), as_shown("in.jpg")) <= 1
    assert worst(load("out.ppm"), (216, 69, 50)) <= 1


@pytest.mark.parametrize("profile", [P3, ADOBE, PROPHOTO], ids=["p3", "adobe", "prophoto"])
def test_matrix_profiles_are_within_a_code_of_little_cms(profile):
    pixels = noise(128, 128, 3)
    tagged("in.png", pixels, profile)
    for output, *options in (["a.ppm"], ["b.png", "--strip"], ["c.tif", "--profile", "srgb"]):
        assert convert("in.png", output, *options) == ""
        assert worst(load(output), as_shown("in.png")) <= 1
        assert not profile_in(output)
    assert worst(decode("in.png", "--profile", "srgb"), as_shown("in.png")) <= 1
    convert("in.png", "kept.png")
    assert profile_in("kept.png") == profile
    assert_same(load("kept.png"), pixels)
    assert_same(decode("in.png"), pixels)


def test_a_profile_that_says_srgb_changes_no_sample():
    pixels = noise(64, 64, 3)
    convert(tagged("in.png", pixels, ghostscripts("srgb.icc")), "out.ppm")
    assert_same(load("out.ppm"), pixels)


def test_another_space_can_be_asked_for():
    convert(tagged("in.png", noise(32, 32, 3), ADOBE), "out.tif", "--profile", "p3")
    assert worst(load("out.tif"), as_shown("in.png", P3)) <= 1
    assert worst(as_shown("out.tif", P3), load("out.tif")) <= 1
    assert "no profile 'adobe'; use srgb, p3" in refused(
        2, "run", "", "in.png", "--profile", "adobe", "-o", "never.png"
    )


@pytest.mark.parametrize("name", ["in.jpg", "in.tif"])
def test_inks_are_converted_by_their_profile(name):
    pixels = noise(96, 96, 4)
    pixels[:16, :16] = (255, 0, 0, 0)
    assert convert(inks(name, pixels), "out.png") == ""
    assert delta_e(load("out.png"), as_shown(name)).mean() < 0.5
    assert worst(load("out.png")[0, 0], as_shown(name)[0, 0]) <= 1
    assert load("out.png")[0, 0, 1] < 200
    assert not profile_in("out.png")
    assert tuple(decode(name, note="it is for CMYK")[0, 0]) == (0, 255, 255)
    assert "1 kernel," in pixfuse("explain", "invert", name)


def test_inks_keep_their_alpha():
    pixels = noise(20, 20, 5)
    tifffile.imwrite(
        "in.tif",
        pixels,
        photometric="separated",
        extrasamples=["unassalpha"],
        iccprofile=ghostscripts("default_cmyk.icc"),
    )
    convert("in.tif", "out.png")
    assert_same(load("out.png")[..., 3], pixels[..., 4])
    assert delta_e(load("out.png")[..., :3], as_shown(inks("plain.tif", pixels[..., :4].copy()))).mean() < 0.5


def test_an_rgb_profile_of_tables_is_within_one_delta_e():
    convert(tagged("in.png", noise(96, 96, 3), ghostscripts("esrgb.icc")), "out.ppm")
    assert delta_e(load("out.ppm"), as_shown("in.png")).mean() < 1


def test_grey_is_converted_where_it_becomes_rgb():
    ramp = np.arange(256, dtype="u1").reshape(16, 16)
    tagged("in.png", ramp, GREY)
    for output, pipeline, *options in (
        ["a.png", "rgb"],
        ["b.webp", "", "--compression", "lossless"],
        ["c.pgm", ""],
    ):
        assert convert("in.png", output, *options, pipeline=pipeline) == ""
        assert worst(as_shown(output), as_shown("in.png")) <= 1
    assert load("c.pgm").shape == (16, 16)
    convert("in.png", "kept.png")
    assert profile_in("kept.png") == GREY


def test_a_palette_is_converted_and_its_indices_stay():
    image = Image.fromarray(noise(16, 16, 3)).quantize(50)
    image.save("in.png", icc_profile=ADOBE)
    convert("in.png", "out.png", "--strip")
    assert_same(load("out.png"), np.asarray(image))
    assert worst(as_shown("out.png"), as_shown("in.png")) <= 1


@pytest.mark.parametrize(("main", "other"), [(P3, None), (None, ADOBE), (ADOBE, P3)])
def test_a_further_input_comes_into_the_colours_of_the_main_one(main, other):
    tagged("in.png", np.zeros((40, 40, 3), "u1"), main)
    tagged("logo.png", noise(40, 40, 3), other)
    convert("in.png", "out.png", "--in", "logo=logo.png", pipeline="input logo; overlay(logo)")
    assert profile_in("out.png") == main
    assert worst(load("out.png"), as_shown("logo.png", main or b"")) <= 1


def test_a_mask_in_pixel_code_keeps_its_numbers():
    mask = noise(9, 9)
    tagged("in.png", noise(9, 9, 3), ADOBE)
    convert("in.png", "out.png", "--in", f"m={tagged('m.png', mask, GREY)}", pipeline="input m; map(vec3(m))")
    assert_same(load("out.png")[..., 1], mask)


@pytest.mark.parametrize("output", ["out.png", "out.tif"])
def test_colorspace_retags_the_file(output):
    save("in.png", noise(32, 32, 3))
    convert("in.png", output, pipeline="colorspace(srgb, p3) | to(u16)")
    assert worst(decode(output, "--profile", "srgb") / 257 + 0.5, load("in.png")) <= 1


def test_hdr_is_tone_mapped_only_for_a_file_that_cannot_hold_it():
    source = hdr_greys([0, 1, 20, 80, 203, 600, 1000, 4000])
    for output in ("out.pgm", "out.tif"):
        convert(source, output)
        shown = load(output)[0] / 65535
        np.testing.assert_allclose(shown[:4], srgb_signal(np.array([0, 1, 20, 80]) / 203), atol=2e-4)
        assert 0.85 < shown[4] < shown[5] < 1
        np.testing.assert_allclose(shown[6:], 1, atol=1e-4)
    assert_same(decode(source), load(source))
    convert(source, "out.png")
    assert_same(load("out.png"), load(source))
    convert(source, "asked.png", pipeline="tonemap")
    assert_same(load("asked.png"), load("out.tif"))
    convert("asked.png", "again.png", "--profile", "srgb", pipeline="tonemap")
    assert_same(load("again.png"), load("asked.png"))


def test_the_peak_is_the_files_own():
    convert(hdr_greys([1000, 4000], cLLI=(40_000_000).to_bytes(4, "big") + bytes(4)), "out.tif")
    assert load("out.tif")[0, 0] < 65000 < 65530 < load("out.tif")[0, 1]


def test_tonemap_leaves_an_ordinary_photograph_alone():
    save("in.png", noise(9, 9, 3))
    convert("in.png", "out.png", pipeline="tonemap")
    assert_same(load("out.png"), load("in.png"))
