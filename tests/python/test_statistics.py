"""Statistics beside Pillow, OpenCV and NumPy, and numbers that live on a device."""

import os
import pickle

import cv2
import numpy as np
import pixfuse as pf
import pytest
from kinds import ROOT, kind_named, noise, same
from PIL import Image, ImageOps

PHOTOS = sorted((ROOT.parent / "shared/images/photos").glob("*"))
MADE = {
    "flat": np.full((40, 33, 3), 77, "uint8"),
    "two-level": np.where(noise(64, 48, 3) > 200, 190, 60).astype("uint8"),
    "1x1": noise(1, 1, 3),
    "dull": noise(97, 120, 3) // 5 + noise(97, 1, 1) // 3,
}


@pytest.fixture(
    params=[*MADE, *(PHOTOS or [pytest.param(None, marks=pytest.mark.skip("no ../shared/images"))])], ids=str
)
def picture(request):
    return (
        MADE[request.param] if request.param in MADE else np.asarray(Image.open(request.param).convert("RGB"))
    )


def test_levels_equal_pillows(picture):
    image = Image.fromarray(picture)
    same(pf.equalize()(picture), np.asarray(ImageOps.equalize(image)))
    for cutoff in (0, 2, 0.7, (10, 35), 50):
        same(pf.autocontrast(cutoff)(picture), np.asarray(ImageOps.autocontrast(image, cutoff)))
    assert pf.histogram()(picture)[0].T.ravel().tolist() == image.histogram()


def test_autocontrast_rounds_as_pillow_does_between_any_two_codes():
    ends = [(low, high) for low in range(0, 256, 3) for high in range(low, 256)]
    images = np.array([np.arange(256).clip(*pair) for pair in ends], "uint8")[:, None]
    expected = [np.asarray(ImageOps.autocontrast(Image.fromarray(image))) for image in images]
    same(pf.autocontrast()(images, layout="nhw"), np.array(expected))


@pytest.mark.parametrize("depth", ["uint8", "uint16"])
def test_clahe_is_within_a_code_of_opencvs(picture, depth):
    grey = picture[..., 1].astype(depth) * (1 if depth == "uint8" else 131)
    for clip, tiles in [(2, (8, 8)), (40, (3, 5)), (0, (1, 1))]:
        theirs = cv2.createCLAHE(clip, tiles).apply(grey)
        np.testing.assert_allclose(pf.clahe(clip, tiles)(grey), theirs.astype(int), atol=1, rtol=0)


def test_otsus_threshold_equals_opencvs(picture):
    theirs = [cv2.threshold(plane, 0, 255, cv2.THRESH_OTSU)[1] for plane in cv2.split(picture)]
    same(pf.threshold("otsu")(picture), np.dstack(theirs))


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_numbers_equal_numpys(picture, dtype):
    array = picture.astype(dtype)
    exact = array.reshape(-1, 3) / np.float64(255 if dtype == "uint8" else 1)
    for op, expected in [(pf.mean(), exact.mean(0)), (pf.stddev(), exact.std(0))]:
        np.testing.assert_allclose(op(array)[0, 0], expected, rtol=1e-7, atol=1e-12)
    np.testing.assert_allclose(
        pf.percentile([1, 50, 99.5])(array)[0], np.percentile(exact, [1, 50, 99.5], 0), rtol=2e-7
    )
    same(pf.minimum()(array)[0, 0], array.min((0, 1)))
    same(pf.maximum()(array)[0, 0], array.max((0, 1)))
    scale = np.divide(1, exact.std(0), out=np.zeros(3), where=exact.std(0) > 1e-9)
    np.testing.assert_allclose(
        pf.standardize()(array).reshape(-1, 3), (exact - exact.mean(0)) * scale, atol=4e-6
    )


AUGMENT = (
    pf.resize(12, 10, box=[pf.random_int(0, 9), 2, 8 + pf.random(0, 9), pf.param("height", 11)])
    | pf.flip(when=pf.random() < pf.param("odds", 0.5))
    | pf.map(lambda p: 1 - p, when=pf.random_normal() > 0)
    | pf.brightness(2 ** pf.random(-1, 1))
)


def test_draws_follow_the_seed_on_every_device(kind):
    images = np.repeat(noise(1, 20, 30, 3), 6, 0)
    expected = AUGMENT(images, seed=5, device="reference")
    assert len({image.tobytes() for image in expected}) == 6
    same(kind.fetch(AUGMENT(kind.make(images), seed=5)), expected)
    same(kind.fetch(AUGMENT([kind.make(image) for image in images[4:]], seed=5, first_index=4)), expected[4:])
    same(pickle.loads(pickle.dumps(AUGMENT))(images, seed=5), expected)
    assert len({kind.fetch(AUGMENT(kind.make(images))).tobytes() for _ in range(3)}) == 3


def test_images_that_come_out_unlike_keep_their_own_draws():
    jitter, images = pf.brightness(pf.random()), [np.ones((1, n), "float32") for n in (1, 2, 3)]
    together = jitter(np.ones((3, 1, 1, 1), "float32"), layout="nhwc", seed=1)
    assert [result[0, 0] for result in jitter(images, seed=1)] == together.ravel().tolist()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers_draw_anew():
    jitter, ones = pf.brightness(pf.random()), np.ones((1, 1), "float32")
    jitter(ones)
    reader, writer = os.pipe()
    for _ in range(3):
        if (child := os.fork()) == 0:
            os._exit(os.write(writer, jitter(ones).tobytes()) != 4)
        assert os.waitpid(child, 0)[1] == 0
    assert len(set(np.frombuffer(os.read(reader, 12), "float32"))) == 3


def test_a_random_number_is_no_bool():
    with pytest.raises(TypeError, match="when="):
        bool(pf.random() < 0.5)


@pytest.mark.parametrize("name", ["torch-cuda", "cupy-cuda", "jax-cuda"])
def test_params_may_lie_on_the_gpu(name):
    kind, images = kind_named(name), noise(4, 9, 8, 3)
    matrices, gain = noise(4, 3, 3, dtype="float32"), np.float32(0.5)
    grade = pf.matrix(pf.param("m", np.eye(3))) | pf.brightness(pf.param("gain", 1))
    result = grade(
        kind.make(images), item_params={"m": kind.make(matrices)}, params={"gain": kind.make(gain)}
    )
    same(kind.fetch(result), grade(images, item_params={"m": matrices}, params={"gain": gain}))
    # One that shapes the work is fetched.
    blur = pf.gaussian(pf.param("sigma", 1))
    same(
        kind.fetch(blur(kind.make(images), params={"sigma": kind.make(np.float32(2))})),
        pf.gaussian(2)(images),
    )


def test_a_cuda_graph_sees_new_params_and_draws_anew():
    kind, torch = kind_named("torch-cuda"), pytest.importorskip("torch")
    ones, gain = kind.make(np.ones((2, 8, 8, 1), "float32")), kind.make(np.float32(1))
    pipeline = pf.Pipeline("param gain = 1; m = in | mean; in | brightness(m * (gain + random(0, 1)))")
    pipeline(ones, params={"gain": gain})
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        free, seeded = (pipeline(ones, params={"gain": gain}, seed=seed) for seed in (None, 1))
    fractions = []
    for value in (10, 20, 30):
        gain.fill_(value)
        graph.replay()
        assert (free.floor() == value).all()
        assert torch.equal(seeded, pipeline(ones, params={"gain": value}, seed=1))
        fractions.append(round(float(free[0, 0, 0, 0]) - value, 4))
    assert len(set(fractions)) == 3
