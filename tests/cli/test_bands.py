"""Files of many bands, of other sample types, with a palette, or with a place on the Earth."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from program import assert_same, call, noise, pixfuse, refused, run_on_array

SCALE, TIEPOINTS, TRANSFORMATION, KEYS, NO_DATA = 33550, 33922, 34264, 34735, 42113


@pytest.mark.parametrize("planar", ["contig", "separate"])
@pytest.mark.parametrize("tile", [None, (16, 16)])
def test_a_tiff_keeps_every_band(planar, tile):
    bands = (noise(20, 18, 8, dtype="u2") // 64 + np.arange(1000, 9000, 1000)).astype("u2")
    stored = bands if planar == "contig" else bands.transpose(2, 0, 1)
    tifffile.imwrite("in.tif", stored, photometric="minisblack", planarconfig=planar, tile=tile)
    pixfuse("run", "resize(9, 10, area)", "in.tif", "-o", "out.tif")
    np.testing.assert_allclose(
        tifffile.imread("out.tif"), bands.reshape(10, 2, 9, 2, 8).mean((1, 3)), atol=0.5
    )
    assert "8 channels" in refused(1, "run", "flip", "in.tif", "-o", "out.png")
    pixfuse("run", "swizzle(3, 2, 1) | to(u8)", "in.tif", "-o", "out.png")
    assert_same(np.asarray(Image.open("out.png")), np.rint(bands[..., 3:0:-1] / 257).astype("u1"))


@pytest.mark.parametrize("dtype", ["i1", "i2", "u4", "i8", "f8"])
def test_a_type_that_goes_in_comes_out(dtype):
    array = noise(5, 7 * np.dtype(dtype).itemsize).view(dtype)
    assert run_on_array("flip", array).tobytes() == array[:, ::-1].tobytes()
    assert np.load("out.npy").dtype == dtype
    for order in "<>":
        tifffile.imwrite("in.tif", array, byteorder=order, compression="zlib")
        pixfuse("run", "flip", "in.tif", "-o", "out.tif")
        result = tifffile.imread("out.tif")
        assert (result.dtype, result.tobytes()) == (dtype, array[:, ::-1].tobytes())


def test_an_array_keeps_its_leading_axes():
    video = noise(2, 3, 6, 4, 5)
    assert_same(run_on_array("flip", video, "--layout", "btchw"), video[..., ::-1])
    assert "layout nchw for 6 channels of 5x4" in refused(1, "run", "flip", "in.npy", "-o", "no.npy")


@pytest.mark.parametrize("source", ["png", "tif", "bmp"])
@pytest.mark.parametrize("target", ["png", "tif", "bmp"])
def test_a_palette_image_that_is_only_moved_keeps_its_indices(source, target):
    image = Image.frombytes("P", (4, 1), bytes([0, 1, 2, 255]))
    image.putpalette(noise(768).tobytes())
    image.save(f"in.{source}")
    pixfuse("run", "resize(8, 1, nearest)", f"in.{source}", "-o", f"moved.{target}")
    with Image.open(f"moved.{target}") as moved:
        assert (moved.mode, moved.getpalette()) == ("P", image.getpalette())
        assert list(moved.tobytes()) == [0, 0, 1, 1, 2, 2, 255, 255]
    pixfuse("run", "invert", f"in.{source}", "-o", f"inverted.{target}")
    assert_same(np.asarray(Image.open(f"inverted.{target}")), 255 - np.asarray(image.convert("RGB")))
    pixfuse("run", "labels | resize(8, 1)", f"in.{source}", "-o", "classes.npy")
    assert np.load("classes.npy").tolist() == [[0, 0, 1, 1, 2, 2, 255, 255]]


def write_geotiff():
    """Each sample is the east and the north of its pixel's centre."""
    y, x = np.mgrid[:12, :16] + 0.5
    tags = [
        (SCALE, "d", 3, (10, 20, 0)),
        (TIEPOINTS, "d", 6, (0, 0, 0, 5000, 9000, 0)),
        (KEYS, "H", 12, (1, 1, 0, 2, 1025, 0, 1, 1, 3072, 0, 1, 32633)),
        (NO_DATA, "s", 0, "-9999"),
    ]
    places = np.dstack([5000 + 10 * x, 9000 - 20 * y, 0 * x]).astype("f4")
    tifffile.imwrite("in.tif", places, photometric="minisblack", planarconfig="contig", extratags=tags)


@pytest.mark.parametrize(
    "text",
    ["", "crop(3, 2, 8, 6)", "resize(8, 4, area)", "flip", "rotate(90, expand=true) | crop(1, 2, 5, 5)"],
)
def test_a_geotiffs_pixels_stay_where_they_are_on_the_earth(text):
    write_geotiff()
    pixfuse("run", text, "in.tif", "-o", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        places, tags = file.asarray(), {tag.code: tag.value for tag in file.pages.first.tags}
    y, x = np.mgrid[: places.shape[0], : places.shape[1]] + 0.5
    if TRANSFORMATION in tags:
        east, north = np.reshape(tags[TRANSFORMATION], (4, 4))[:2]
    else:
        (column, row, _, left, top, _), (across, down, _) = tags[TIEPOINTS], tags[SCALE]
        east, north = (across, 0, 0, left - column * across), (0, -down, 0, top + row * down)
    np.testing.assert_allclose(
        places[..., :2], np.dstack([m[0] * x + m[1] * y + m[3] for m in (east, north)]), atol=1e-2
    )
    assert (tags[KEYS][-1], tags[NO_DATA]) == (32633, "-9999")


def test_a_place_that_no_transform_can_give_is_dropped_with_a_note():
    write_geotiff()
    result = call("run", "warp_perspective([1, 0, 0, 0, 1, 0, 0.01, 0, 1])", "in.tif", "-o", "out.tif")
    assert (result.returncode, b"the georeferencing is dropped" in result.stderr) == (0, True)
    with tifffile.TiffFile("out.tif") as file:
        assert not {SCALE, TIEPOINTS, TRANSFORMATION} & {tag.code for tag in file.pages.first.tags}
