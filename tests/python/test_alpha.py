"""Whether the last of two or four channels is alpha or data."""

import copy
import pickle

import numpy as np
import pixfuse as pf
import pytest
from kinds import noise, same
from PIL import Image

HALVE = pf.resize(1, 1, filter="area")
FLOW = np.float32([[[3, -1], [5, 2]]])
AS_DATA, AS_ALPHA = [4, 0.5], [7, 0.5]


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=2e-6)


def test_a_bare_array_of_floats_is_data(kind):
    flow = kind.make(FLOW)
    for _ in range(2):  # The second is a replay.
        close(kind.fetch(HALVE(flow))[0, 0], AS_DATA)
    close(kind.fetch(HALVE([flow]))[0, 0, 0], AS_DATA)
    further = pf.Pipeline("input flow; flow | resize(1, 1, filter=area)")
    close(kind.fetch(further(inputs={"flow": flow}))[0, 0], AS_DATA)
    latent = noise(4, 8, 8, dtype="float32")
    close(kind.fetch(pf.normalize(0.5, 0.5)(kind.make(latent))), latent * 2 - 1)
    close(kind.fetch(pf.invert()(kind.make(latent), order="bgr")), 1 - latent)


@pytest.mark.parametrize("keywords", [{"alpha": "straight"}, {"order": "ya"}, {"format": "f32 ya"}])
def test_a_keyword_says_that_floats_have_alpha(keywords):
    close(HALVE(FLOW, **keywords)[0, 0], AS_ALPHA)
    close(HALVE(pf.Frame(FLOW, **keywords))[0, 0], AS_ALPHA)
    close(HALVE(pf.Frame(FLOW, layout="hwc"), **keywords)[0, 0], AS_ALPHA)


def test_integers_have_alpha():
    assert HALVE(np.uint8([[[200, 0], [100, 254]]])).tolist() == [[[100, 127]]]


def test_a_frame_of_floats_as_out_takes_data_as_they_are():
    out = np.empty((1, 1, 2), "float32")
    HALVE(FLOW, out=pf.Frame(out))
    close(out[0, 0], AS_DATA)


def test_what_needs_alpha_finds_it_in_floats(tmp_path):
    pixel = np.float32([[[0.8, 0.4, 0.2, 0.5]]])
    close(pf.premultiply()(pixel), [[[0.4, 0.2, 0.1, 0.5]]])
    close(pf.flatten(1)(pixel), [[[0.9, 0.7, 0.6]]])
    with pytest.warns(UserWarning, match="clamped"):
        pf.write(tmp_path / "a.png", pixel)
    assert Image.open(tmp_path / "a.png").mode == "RGBA"


@pytest.fixture
def tifffile():
    return pytest.importorskip("tifffile")


@pytest.fixture
def read_tiff(tifffile, tmp_path, recwarn):
    def read(pixels, extra):
        tifffile.imwrite(tmp_path / "in.tif", pixels, photometric="rgb", extrasamples=[extra])
        return pf.read(tmp_path / "in.tif")

    return read


def test_a_premultiplied_tiff_is_read_as_straight(read_tiff, tmp_path):
    image = read_tiff(np.full((5, 6, 4), (64, 64, 64, 128), "uint8"), "assocalpha")
    assert type(image) is np.ndarray
    pf.write(tmp_path / "a.png", image)
    np.testing.assert_allclose(Image.open(tmp_path / "a.png").getpixel((0, 0)), [127.5] * 3 + [128], atol=0.5)
    floats = read_tiff(np.full((5, 6, 4), (0.1, 0.2, 0.3, 0.5), "float32"), "assocalpha")
    close(pf.invert()(floats)[0, 0], [0.8, 0.6, 0.4, 0.5])


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_a_channel_of_data_stays_data_from_file_to_file(read_tiff, tifffile, tmp_path, dtype):
    pixels = np.tile(np.array([[200, 10, 20, 0], [100, 30, 40, 250]], dtype), (10, 4, 1))
    image = pf.flip()(pf.resize(4, 5, filter="area")(read_tiff(pixels, "unspecified")))
    pf.write(tmp_path / "out.tif", image)
    with tifffile.TiffFile(tmp_path / "out.tif") as file:
        assert file.pages[0].extrasamples == (0,)
        same(file.asarray(), np.full((5, 4, 4), (150, 20, 30, 125), dtype))


KEEPING = {
    "crop": lambda a: a[1:, 2:],
    "batch": lambda a: a[None],
    "blue-first": lambda a: a[..., [2, 1, 0, 3]],
    "planes": lambda a: a.transpose(2, 0, 1)[:, 1:],
    "mirror": lambda a: np.flip(a, 1),
    "copy": lambda a: a.copy(),
    "numpy-copy": np.copy,
    "deep-copy": copy.deepcopy,
    "arithmetic": lambda a: a * 1,
    "stack": lambda a: np.stack([a, a]),
    "side-by-side": lambda a: np.concatenate([a, a], axis=1),
    "old-pickle": lambda a: pickle.loads(pickle.dumps(a, 2)),
    "new-pickle": lambda a: pickle.loads(pickle.dumps(a, 5)),
    "result": pf.Pipeline(),
    "list-result": lambda a: pf.Pipeline()([a, a]),
    "numpy-result": lambda a: pf.Pipeline()(a, into="numpy"),
    "queue-result": lambda a: next(pf.FrameQueue(pf.Pipeline()).map(iter([a]))),
}


@pytest.mark.parametrize("change", KEEPING)
def test_an_array_remembers_what_its_file_said(read_tiff, change):
    codes, floats = np.full((7, 8, 4), 55, "uint8"), np.full((7, 8, 4), 0.25, "float32")
    data = pf.invert()(KEEPING[change](read_tiff(codes, "unspecified")))
    assert np.unique(data).tolist() == [200]
    with_alpha = np.asarray(pf.invert()(KEEPING[change](read_tiff(floats, "unassalpha"))))
    assert np.mean(with_alpha == 0.25) == 0.25


@pytest.mark.parametrize(
    "change", [lambda a: a[..., :2], lambda a: a[:4, :, :2], lambda a: a[..., ::-1], lambda a: a[..., 3]]
)
def test_an_array_forgets_an_alpha_that_is_no_longer_last(read_tiff, change):
    image = read_tiff(np.full((7, 8, 4), 0.25, "float32"), "unassalpha")
    assert np.unique(pf.invert()(change(image))).tolist() == [0.75]


def test_a_keyword_overrules_what_an_array_remembers(read_tiff):
    image = read_tiff(np.full((7, 8, 4), 55, "uint8"), "unspecified")
    assert pf.invert()(image, alpha="straight")[0, 0].tolist() == [200, 200, 200, 55]
    assert type(image.max()) is np.uint8


def test_a_npy_file_says_nothing_of_alpha(tmp_path):
    np.save(tmp_path / "flow.npy", FLOW)
    close(HALVE(pf.read(tmp_path / "flow.npy"))[0, 0], AS_DATA)
