"""Arrays of any number of channels, leading axes and type, and labels."""

import io

import numpy as np
import pixfuse as pf
import pytest
from kinds import noise, same
from PIL import Image


@pytest.mark.parametrize("layout", ["hwc", "chw"])
def test_many_channels_are_each_an_image(kind, layout):
    bands = noise(6, 8, 13, dtype="float32")
    expected = (bands.reshape(3, 2, 4, 2, 13).mean((1, 3), dtype="float64") - np.arange(13)) / 2
    if layout == "chw":
        bands, expected = bands.transpose(2, 0, 1), expected.transpose(2, 0, 1)
    pipeline = pf.resize(4, 3, filter="area") | pf.normalize(list(range(13)), 2)
    for _ in range(2):
        np.testing.assert_allclose(kind.fetch(pipeline(kind.make(bands), layout=layout)), expected, atol=1e-6)


def test_an_unclear_channel_axis_names_the_layouts_that_would_do():
    with pytest.raises(pf.ViewError, match=r"'hwc' for 13 channels of 64x64.*'chw' for 64 channels of 13x64"):
        pf.flip()(noise(64, 64, 13))


def test_leading_axes_are_a_batch(kind):
    video = noise(2, 5, 3, 6, 8)
    for _ in range(2):
        same(kind.fetch(pf.flip()(kind.make(video))), video[..., ::-1])
    same(kind.fetch(pf.flip()(kind.make(video), layout="nhw")), video[..., ::-1])
    clips = noise(2, 2, 3, 6, 8, 7)
    same(kind.fetch(pf.crop(1, 2, 4, 3)(kind.make(clips), layout="nhwc")), clips[..., 2:5, 1:5, :])


def test_leading_axes_may_have_any_strides():
    video = noise(4, 5, 6, 8, 3)[::2, 1:4]
    same(pf.flip()(video), video[..., ::-1, :])
    same(pf.flip()(video.swapaxes(0, 1)), video.swapaxes(0, 1)[..., ::-1, :])
    out = np.zeros((3, 4, 6, 8, 3), "uint8")
    pf.flip()(video, out=out[:2, :3])
    same(out[:2, :3], video[..., ::-1, :])
    assert not out[2:].any()
    assert not out[:, 3:].any()


@pytest.mark.parametrize("dtype", ["bool", "int8", "int16", "uint32", "int64", "float64"])
def test_a_type_that_goes_in_comes_out(kind, dtype):
    if kind.name == "jax" and dtype.endswith("64"):
        pytest.skip("JAX narrows it before the call")
    bits = noise(4, 6, 3, np.dtype(dtype).itemsize)
    array = bits[..., 0] > 99 if dtype == "bool" else bits.view(dtype)[..., 0]
    for _ in range(2):
        result = kind.fetch(pf.flip()(kind.make(array)))
        assert result.dtype == dtype
        assert result.tobytes() == array[:, ::-1].tobytes()


def test_labels_are_never_blended():
    classes = np.array([[0, 1], [2, 70000]])
    same(pf.resize(4, 4)(classes), classes.repeat(2, 0).repeat(2, 1))
    same(pf.resize(4, 4)(classes > 1), (classes > 1).repeat(2, 0).repeat(2, 1))
    small = np.array([[0, 15]], "uint8")
    same(pf.resize(4, 1)(small, labels=True), small.repeat(2, 1))
    same(pf.pad(1, fill=1)(pf.Frame(small, labels=True)), np.pad(small, 1, constant_values=1))
    assert pf.resize(4, 1)(small)[0, 1] not in (0, 15)
    with pytest.raises(pf.PipelineError, match="would blend labels"):
        pf.gaussian(1)(small, labels=True)


def test_a_torchvision_mask_is_labels():
    torch = pytest.importorskip("torch")
    tv_tensors = pytest.importorskip("torchvision.tv_tensors")
    classes = noise(9, 7) // 128 * 15
    resize = pf.resize(14, 18)
    for mask in (classes, np.stack([classes] * 6)):
        resize(
            torch.tensor(mask), layout="hw" if mask.ndim == 2 else "chw"
        )  # Its replay must not serve a mask.
        result = resize(tv_tensors.Mask(torch.tensor(mask)))
        assert isinstance(result, tv_tensors.Mask)
        same(result.numpy(), mask.repeat(2, -1).repeat(2, -2))


def palette_image():
    image = Image.frombytes("P", (4, 1), bytes([0, 1, 2, 255]))
    image.putpalette(noise(768).tobytes())
    image.info["transparency"] = 2
    return image


def test_a_palette_image_that_is_only_moved_keeps_its_indices():
    image = palette_image()
    result = pf.Pipeline("flip | resize(8, 1, nearest) | pad(1, 0, 0, 0, fill=7)")(image)
    assert (result.mode, result.getpalette(), result.info["transparency"]) == ("P", image.getpalette(), 2)
    assert list(result.tobytes()) == [7, 255, 255, 2, 2, 1, 1, 0, 0]
    same(np.asarray(pf.invert()(image))[..., :3], 255 - np.asarray(image.convert("RGBA"))[..., :3])
    same(pf.flip()(image, into="numpy"), np.asarray(image.convert("RGBA"))[:, ::-1])


def test_a_files_indices_can_be_read_and_written(tmp_path):
    image, file = palette_image(), io.BytesIO()
    image.save(file, "PNG")
    indices, metadata = pf.read_with_metadata(file.getvalue(), indices=True)
    same(indices, np.asarray(image))
    same(pf.resize(8, 1)(file.getvalue(), labels=True), indices.repeat(2, 1))
    pf.write(tmp_path / "a.png", indices, metadata=metadata)
    pf.write(tmp_path / "b.png", image)
    for name in ("a.png", "b.png"):
        with Image.open(tmp_path / name) as written:
            same(np.asarray(written), indices)
            same(np.asarray(written.convert("RGBA")), np.asarray(image.convert("RGBA")))


def test_fill_takes_nan_and_colours():
    assert np.isnan(pf.pad(1, fill=float("nan"))(np.ones((1, 1)))).sum() == 8
    for fill in ("#ffa500", "orange"):
        assert pf.pad(1, fill=fill)(noise(1, 1, 3))[0, 0].tolist() == [255, 165, 0]
