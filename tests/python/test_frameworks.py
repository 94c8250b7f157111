"""Each framework's arrays, in any arrangement, give what a formula says."""

import numpy as np
import pixfuse as pf
import pytest
from kinds import noise, same
from PIL import Image

LUMA = np.array([0.299, 0.587, 0.114])


@pytest.mark.parametrize(
    "shape", [(40,), (9, 13), (9, 13, 1), (9, 13, 3), (3, 9, 13), (5, 9, 13, 3), (1, 3, 9, 13)]
)
def test_the_same_kind_and_shape_come_out_on_the_same_device(kind, shape):
    given = kind.make(image := noise(*shape))
    result = pf.invert()(given)
    assert type(result) is type(given)
    assert result.device == given.device
    same(kind.fetch(result), 255 - image)


@pytest.mark.parametrize("dtype", ["uint16", "int32", "float16", "float32"])
def test_types_are_kept(kind, dtype):
    image = noise(6, 7, 3, dtype=dtype)
    same(kind.fetch(pf.flip()(kind.make(image))), image[:, ::-1])


ARRANGEMENTS = {
    "crop": lambda a: a[1:, 3:-2, 1:-4, :3],
    "every-other-row": lambda a: a[:, ::2, :, :3],
    "every-other-column": lambda a: a[:, :, ::2, :3],
    "every-other-image": lambda a: a[::2],
    "one-channel": lambda a: a[0, :, :, 1],
    "rows-for-columns": lambda a: a.swapaxes(1, 2),
    "channels-first": lambda a: a.swapaxes(1, 3).swapaxes(2, 3),
    "rows-backwards": lambda a: a[:, ::-1],
    "columns-backwards": lambda a: a[:, :, ::-1],
    "channels-backwards": lambda a: a[..., ::-1],
    "images-backwards": lambda a: a[::-1],
}


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_strides_give_the_result_of_a_packed_copy(kind, arrangement):
    if kind.name == "torch" and arrangement.endswith("backwards"):
        pytest.skip("torch has no negative strides")
    arrange, image = ARRANGEMENTS[arrangement], noise(4, 22, 19, 4)
    packed = np.ascontiguousarray(arrange(image))
    same(kind.fetch(pf.Pipeline()(arrange(kind.make(image)))), packed)
    chain = pf.gaussian(1.5) | pf.gray() | pf.resize(9, 7)
    same(kind.fetch(chain(arrange(kind.make(image)))), chain(packed, device="reference"))


def test_a_reversed_row_and_planes_seen_as_pixels(kind):
    planes = noise(3, 5, 7)
    pixels = kind.make(planes).swapaxes(0, 1).swapaxes(1, 2)
    same(kind.fetch(pf.invert()(pixels)), 255 - planes.transpose(1, 2, 0))
    if kind.name != "torch":  # It has no negative strides.
        assert kind.fetch(pf.invert()(kind.make(np.uint8([1, 2, 3]))[::-1])).tolist() == [252, 253, 254]


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_out_may_have_any_strides(kind, arrangement):
    if kind.name == "jax" or (kind.name == "torch" and arrangement.endswith("backwards")):
        pytest.skip("the framework cannot write so")
    arrange, expected = ARRANGEMENTS[arrangement], noise(4, 22, 19, 4)
    whole = kind.make(expected)
    image, out = noise(*arrange(expected).shape), arrange(whole)
    assert pf.Pipeline()(kind.make(image), out=out) is out
    arrange(expected)[...] = image
    same(kind.fetch(whole), expected)


def test_calls_like_earlier_ones_see_their_own_arrays_and_options(kind):
    """NumPy's, torch's and CuPy's are replayed from their addresses."""
    corner = pf.crop(0, 0, pf.param("w", 5), 4) | pf.to("rgb")
    for arrange in list(ARRANGEMENTS.values())[:4]:
        for offset, width, order in [
            (0, 5, "rgb"),
            (1, 5, "rgb"),
            (2, 6, "rgb"),
            (3, 6, "bgr"),
            (0, 5, "bgr"),
        ]:
            image = noise(4, 22, 19, 4) + np.uint8(offset)
            given, expected = (arrange(a)[..., :3] for a in (kind.make(image), image))
            expected = expected[:, :4, :, :: 1 if order == "rgb" else -1]
            same(kind.fetch(corner(given, order=order, params={"w": width})), expected[:, :, :width])
            same(kind.fetch(corner(given, order=order)), expected[:, :, :5])
            if kind.name != "jax":
                out = kind.make(np.zeros((len(expected), 4, 16, 3), "uint8"))[:, :, offset : offset + 10 : 2]
                for target in (out, kind.make(kind.fetch(out))):
                    same(kind.fetch(corner(given, order=order, out=target)), expected[:, :, :5])


def test_a_numpy_array_that_differs_only_in_its_flags_or_byte_order_is_no_replay():
    invert, image = pf.invert(), noise(5, 7).astype(np.uint16)
    shifted = np.zeros(2 * image.size + 1, np.uint8)[1:].view(np.uint16).reshape(image.shape)
    shifted[...] = image
    for given in (image, shifted, image.astype(">u2"), image[::-1, ::-1], image[::-1]):
        for _ in range(3):
            same(invert(given), 65535 - given)
    out = np.empty_like(image)
    for _ in range(3):
        invert(image, out=out)
    out.flags.writeable = False
    with pytest.raises(pf.ViewError):
        invert(image, out=out)


def test_in_place(kind):
    given = kind.make(image := noise(30, 40, 3))
    if kind.name == "jax":
        with pytest.raises(pf.ViewError, match="in place"):
            pf.invert()(given, out=given)
    else:
        pf.invert()(given, out=given)
        same(kind.fetch(given), 255 - image)


def test_read_only_broadcast_and_foreign_arrays():
    image = noise(8, 9, 3, dtype="uint16")
    image.flags.writeable = False
    unaligned = np.frombuffer(b"\0" + image.tobytes(), "uint16", offset=1).reshape(image.shape)
    repeated = [np.broadcast_to(part, image.shape) for part in (image[0], image[..., :1], image[:, :1])]
    for array in (image, image.astype(">u2"), unaligned, np.asfortranarray(image), *repeated):
        same(pf.invert()(array), (65535 - array).astype("uint16"))
    with pytest.raises(pf.ViewError, match="read-only"):
        pf.invert()(image, out=image)


def test_a_list_gives_a_batch_or_a_list(kind):
    images = [noise(20, 30, 3), noise(11, 17, 3)]
    given = list(map(kind.make, images))
    batch = pf.resize(8, 6, like="pillow")(given)
    same(kind.fetch(batch), np.stack([Image.fromarray(image).resize((8, 6)) for image in images]))
    for result, image in zip(pf.invert()(given), images, strict=True):
        same(kind.fetch(result), 255 - image)


def test_order_names_the_channels(kind):
    image = noise(9, 8, 3, dtype="float32")
    np.testing.assert_allclose(
        kind.fetch(pf.gray()(kind.make(image), order="bgr")), image[..., ::-1] @ LUMA, atol=1e-6
    )
    same(kind.fetch(pf.Pipeline()(kind.make(image), order="bgr")), image)
    same(kind.fetch(pf.to("rgb")(kind.make(image), order="bgr")), image[..., ::-1])


def test_yuv_as_one_array_or_as_planes(kind):
    frame = noise(18, 16)
    luma, chroma = frame[:12], frame[12:].reshape(6, 8, 2)
    y, (u, v) = (luma - 16.0) / 219, np.moveaxis((chroma.repeat(2, 0).repeat(2, 1) - 128.0) / 224, 2, 0)
    r, b = y + 1.402 * v, y + 1.772 * u
    expected = np.stack([r, (y - LUMA[0] * r - LUMA[2] * b) / LUMA[1], b], 2).clip(0, 1)
    planar = [luma, chroma[..., 0], chroma[..., 1]]
    for name, planes in [
        ("nv12", [frame]),
        ("nv12", [luma, chroma]),
        ("yuv420p", planar),
        ("yuv420p", [np.concatenate([plane.ravel() for plane in planar]).reshape(18, 16)]),
    ]:
        result = pf.to("f32", "rgb")(pf.Frame(*map(kind.make, planes), format=f"{name} bt601 nearest"))
        np.testing.assert_allclose(kind.fetch(result), expected, atol=2e-6)


def test_yuv_comes_out_as_one_array(kind):
    white = kind.make(np.full((6, 8, 3), 255, "uint8"))
    same(kind.fetch(pf.to("nv12")(white)), np.array([[235] * 8] * 6 + [[128] * 8] * 3, "uint8"))


@pytest.mark.parametrize("mode", ["L", "RGB", "P", "1"])
def test_pillow_images(mode):
    image = Image.fromarray(noise(3, 4, 3)).convert(mode)
    result = pf.resize(9, 7, like="pillow")(image)
    assert result == image.convert({"P": "RGB", "1": "L"}.get(mode, mode)).resize((9, 7))


def test_layout_settles_an_ambiguous_shape():
    image = noise(3, 8, 3)
    same(pf.flip()(image, layout="hwc"), image[:, ::-1])
    same(pf.flip()(image, layout="chw"), image[:, :, ::-1])
    same(pf.flip()(image, layout="nhw"), image[:, :, ::-1])


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (noise(3, 8, 3), {}, "layout="),
        (noise(7, 8, 9), {}, "layout='nhw'"),
        (noise(7, 8, 3), {"layout": "hw"}, "names 2 axes"),
        (noise(7, 8, 3), {"order": "argb"}, "3 channels"),
        (noise(7, 8, 3), {"out": noise(7, 9, 3)}, r"shape \(7, 8, 3\)"),
        (noise(7, 8), {"format": "nv12"}, "no nv12 frame"),
        (np.zeros((7, 8), "uint64"), {}, "uint64"),
        (np.zeros((7, 8), object), {}, "object"),
        (np.zeros((0, 8), "uint8"), {}, "8x0"),
        ([], {}, "no images"),
    ],
)
def test_bad_arrays_are_named(image, options, message):
    with pytest.raises(pf.ViewError, match=message):
        pf.invert()(image, **options)


@pytest.mark.parametrize("seed", range(40))
def test_each_tensor_of_a_list_is_read_as_it_would_be_alone(seed):
    """Those that are like the first take a quicker way."""
    torch = pytest.importorskip("torch")
    random = np.random.default_rng(seed)
    forms = [
        lambda t: t,
        lambda t: t[2:, 1:],
        lambda t: t.permute(2, 0, 1),
        lambda t: t.permute(2, 0, 1).contiguous()[:, 1:],
        lambda t: t[..., 0].contiguous(),
        lambda t: t[:, ::2],
        lambda t: t[:1].expand(9, -1, -1),
        lambda t: t.float(),
        lambda t: torch.complex(t.float(), t.float()).conj().imag,
        lambda t: t[:2],
    ]
    usual, odd = forms[seed % len(forms)], forms[random.integers(len(forms))]
    tensors = [usual(torch.tensor(noise(*random.integers(12, 30, 2).tolist(), 3))) for _ in range(3)]
    if seed >= len(forms):
        tensors.append(odd(torch.tensor(noise(20, 21, 3))))
    pipeline = pf.Pipeline("resize(6, 5) | to(f32, interleaved, rgb)")
    same(pipeline(tensors).numpy(), np.stack([pipeline(tensor).numpy() for tensor in tensors]))


def test_a_later_tensor_of_a_list_may_not_require_a_gradient():
    torch = pytest.importorskip("torch")
    with pytest.raises(pf.ViewError, match="requires a gradient"):
        pf.invert()([torch.zeros(8, 8), torch.zeros(8, 8, requires_grad=True)])
