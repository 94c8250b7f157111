"""Making pipelines, and the options of a call."""

import pickle

import numpy as np
import pixfuse as pf
import pytest
from kinds import ROOT, noise, python, same
from PIL import Image
from pixfuse import glsl

IMAGE = noise(12, 16, 3, dtype="float32")


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=2e-6)


def test_the_functions_are_those_of_the_registry():
    assert python(ROOT / "scripts/write_ops.py") == (ROOT / "python/pixfuse/_ops.py").read_text().strip()


def test_functions_text_and_pickles_agree():
    matrix = np.array([[0.5, 0.25, 0], [0, 1, 0], [0.125, 0, 0.75]])
    made = pf.matrix(matrix) | pf.normalize([0.1, 0.2, 0.3], 0.5) | pf.to("planar")
    for pipeline in (made, pf.Pipeline(made.text), pickle.loads(pickle.dumps(made))):
        close(pipeline(IMAGE), ((IMAGE @ matrix.T - [0.1, 0.2, 0.3]) / 0.5).transpose(2, 0, 1))


def test_params():
    dim = pf.brightness(pf.param("gain", 0.5))
    assert dim.params == {"gain": 0.5}
    close(dim(IMAGE), IMAGE * 0.5)
    close(dim(IMAGE, params={"gain": np.float32(0.25)}), IMAGE * 0.25)
    close(dim(np.stack([IMAGE] * 2), item_params=[{"gain": 2}, {}]), [IMAGE * 2, IMAGE * 0.5])
    with pytest.raises(pf.PipelineError, match="gain"):
        dim(IMAGE, params={"gian": 1})


def test_item_params_as_columns(kind):
    tint = pf.brightness(pf.param("gain", 1)) | pf.crop(0, 0, pf.param("w", 16), 12)
    batch, gains = kind.make(np.stack([IMAGE] * 3)), np.float32([0.25, 0.5, 2])
    colors = np.float32([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 1]])
    for column in (gains.tolist(), gains, kind.make(gains), kind.make(colors)):
        expected = [IMAGE * gain for gain in (colors if np.ndim(column) == 2 else gains)]
        close(kind.fetch(tint(batch, item_params={"gain": column})), expected)
        with pf.FrameQueue(tint) as queue:
            close(kind.fetch(next(queue.map([batch], item_params={"gain": column}))), expected)
    unlike = tint(batch, item_params={"gain": gains, "w": range(5, 8)})
    for result, gain, w in zip(unlike, gains, range(5, 8), strict=True):
        close(kind.fetch(result), IMAGE[:, :w] * gain)
    assert "kernel" in tint.explain(batch, item_params={"gain": gains})


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"gain": [1, 2]}, "2 entries for 3 images"),
        ({"gain": [1, 2, 3], "w": [4, 5]}, "'gain' has 3, 'w' has 2"),
        ({"gain": 2}, r"item_params\['gain'\] is 2, but needs a row for each image"),
        ({"gain": np.float32(2)}, "needs a row"),
        ({"gain": []}, "needs a row"),
        ({"gian": [1, 2, 3]}, "did you mean 'gain'"),
    ],
)
def test_wrong_columns_are_named(columns, message):
    tint = pf.brightness(pf.param("gain", 1)) | pf.crop(0, 0, pf.param("w", 16), 12)
    with pytest.raises(pf.PipelineError, match=message):
        tint([IMAGE] * 3, item_params=columns)


def test_waiting_for_a_result(kind):
    results = pf.Pipeline("out a = in | invert; out b = in | flip")([kind.make(IMAGE), kind.make(IMAGE[1:])])
    pf.wait(results)
    close(kind.fetch(results["a"][0]), 1 - IMAGE)
    with pytest.raises(TypeError, match="not a str"):
        pf.wait("cuda")


def test_rows_of_taps_keep_their_shape():
    row = [[0, 0, 0, 1]]  # As a square, it would take the pixel itself.
    for taps in (row, np.array(row), pf.param("taps", row)):
        close(pf.correlate(taps)(IMAGE)[:, :-1], IMAGE[:, 1:])
    with pytest.raises(pf.PipelineError, match="from 2 to 4 numbers"):
        pf.correlate([[1, 2], [3, 4, 5, 6]])


def test_map_traces_a_function():
    close(pf.map(lambda p: 1 - p.bgr * [1, 0.5, 0.25])(IMAGE), 1 - IMAGE[..., ::-1] * [1, 0.5, 0.25])
    solarize = pf.map(lambda p: glsl.where(p > pf.param("level", 0.5), 1 - p, glsl.sqrt(p)))
    result = pickle.loads(pickle.dumps(solarize))(IMAGE, params={"level": 0.75})
    close(result, np.where(IMAGE > 0.75, 1 - IMAGE, IMAGE**0.5))
    close(pf.map(lambda p: p.at(1, 0) - p)(IMAGE)[:, :-1], np.diff(IMAGE, axis=1))
    with pytest.raises(pf.PipelineError, match="where"):
        pf.map(lambda p: p if p.r > 0.5 else 0)


def test_further_inputs_and_several_outputs(kind):
    other = noise(16, 12, 3, dtype="float32").reshape(IMAGE.shape)
    blend = pf.mix("other", 0.25)
    close(
        kind.fetch(blend(kind.make(IMAGE), inputs={"other": kind.make(other)})), 0.75 * IMAGE + 0.25 * other
    )
    results = pf.Pipeline("out dark = in | brightness(0.5); out turned = in | transpose")(kind.make(IMAGE))
    assert results.keys() == {"dark", "turned"}
    close(kind.fetch(results["dark"]), IMAGE * 0.5)
    close(kind.fetch(results["turned"]), IMAGE.swapaxes(0, 1))


def test_images_that_come_out_unlike_take_their_own_share_of_a_further_batch():
    corner = pf.mix("other", 0.25) | pf.crop(0, 0, pf.param("w", 4), 3)
    others = np.stack([IMAGE[::-1], IMAGE[:, ::-1]])
    for given in (others, others[0]):
        results = corner([IMAGE, IMAGE], inputs={"other": given}, item_params=[{}, {"w": 7}])
        for result, other, w in zip(results, np.broadcast_to(given, others.shape), (4, 7), strict=True):
            close(result, (0.75 * IMAGE + 0.25 * other)[:3, :w])


def test_a_generator_takes_no_image():
    ramp = pf.generate(4, 2, "vec3(0.25, 0.5, 1.0)") | pf.to("f32")
    close(ramp(), np.broadcast_to([0.25, 0.5, 1], (2, 4, 3)))


def test_explain():
    assert "1 kernel" in (pf.gamma(2.2) | pf.gray() | pf.pyrdown()).explain(device="cuda")


def test_errors_have_their_kinds():
    with pytest.raises(pf.PipelineError, match="gamma"):
        pf.Pipeline("gama(2)")
    with pytest.raises(pf.PipelineError, match="unknown filter"):
        pf.resize(4, 4, filter="best")
    with pytest.raises(TypeError, match="no option 'thread'"):
        pf.invert()(IMAGE, thread=1)
    with pytest.raises(TypeError, match="a Frame or a file, not a dict"):
        pf.invert()({})
    with pytest.raises(pf.DeviceError):
        pf.invert()(IMAGE, device="cuda:99")


def test_files(tmp_path):
    image, path = noise(12, 16, 3), tmp_path / "a.png"
    pf.write(path, image, order="bgr")
    same(np.asarray(Image.open(path)), image[..., ::-1])
    same(pf.read(path), image[..., ::-1])
    with pytest.raises(pf.FileError):
        pf.read(path.read_bytes()[:100])
    with pytest.raises(pf.FileError, match=r"missing\.png"):
        pf.read(tmp_path / "missing.png")


@pytest.mark.parametrize("taps", [[1, 2, 4, 7, 9, 7, 4, 2, 1], [-3, -2, 4, 9, 0, -9, -4, 2, 3]])
def test_two_filters_of_bytes_keep_to_their_formula(taps):
    def filtered(image, weights):
        for axis in (0, 1):
            shifts = range(len(weights) // 2, -len(weights) // 2, -1)
            image = sum(w * np.roll(image, shift, axis) for w, shift in zip(weights, shifts, strict=True))
        return image

    first, second = np.array(taps) / 37, np.array([1, 2, 1]) / 4
    image = np.kron(np.random.default_rng(1).integers(0, 2, (20, 30)) * 255, np.ones((3, 3))).astype("u1")
    chain = pf.separable(first.tolist(), border="wrap") | pf.separable(second.tolist(), border="wrap")
    result = (chain | pf.to("f16"))(image).astype(float).squeeze() * 255
    expected = filtered(filtered(image.astype(float), first), second)
    assert np.abs(result - expected).max() <= 0.05 + 1 / 128 + 255 * 2**-12  # The last is f16's rounding.
