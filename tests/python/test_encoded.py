"""Calls on the names and bytes of files, held to calls on Pillow's pixels."""

import io
import os
import threading

import numpy as np
import pixfuse as pf
import pytest
from kinds import ROOT, need_gpu, noise, same

Image = pytest.importorskip("PIL.Image")
ImageOps = pytest.importorskip("PIL.ImageOps")

prep = pf.Pipeline("to(rgb) | resize(shorter=24, like=pillow) | center_crop(16) | to(f32, planar)")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        need_gpu()
    return request.param


def encoded(width=50, height=37, mode="RGB", kind="JPEG", orientation=1, **options):
    picture = Image.fromarray(noise(height // 4 + 1, width // 4 + 1, 3)).resize((width, height)).convert(mode)
    exif = Image.Exif()
    exif[0x112] = orientation
    file = io.BytesIO()
    picture.save(file, kind, exif=exif, **options)
    return file.getvalue()


def pixels(file):
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))))


def test_a_list_of_any_kinds_gives_the_batch_of_pillows_pixels(device, tmp_path):
    files = [encoded(subsampling=0), encoded(61, subsampling=1), encoded(mode="L"), encoded(progressive=True)]
    files += [encoded(kind="PNG"), encoded(kind="WEBP", lossless=True), encoded(optimize=True, quality=30)]
    (tmp_path / "a.jpg").write_bytes(files[0])
    given = [tmp_path / "a.jpg", bytearray(files[1]), memoryview(files[2]), *files[3:]]
    same(prep(given, device=device), prep([pixels(file) for file in files]))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_one_file_comes_out_upright_and_is_no_batch(device, orientation):
    file = encoded(orientation=orientation)
    same(pf.Pipeline("")(file, device=device), pixels(file))


def test_a_grey_file_has_no_channel_axis(device, tmp_path):
    (tmp_path / "grey.jpg").write_bytes(file := encoded(mode="L"))
    same(pf.invert()(str(tmp_path / "grey.jpg"), device=device), 255 - pixels(file))


def test_files_that_come_out_unlike_give_a_list(device):
    files = [encoded(), encoded(20, 30), encoded(mode="L")]
    made = pf.Pipeline("param k = 0; crop(k, 0, 9, 9)")(files, item_params={"k": [40, 2, 5]}, device=device)
    for result, file, k in zip(made, files, (40, 2, 5), strict=True):
        same(result, pixels(file)[:9, k : k + 9])


def test_one_late_file_of_another_size_makes_a_list_too(device):
    files = [encoded()] * 11 + [encoded(20)]
    for given in (files, [pixels(file) for file in files]):
        made = pf.invert()(given, device=device)
        assert isinstance(made, list)
        same(made[-1], 255 - pixels(files[-1]))


def test_several_outputs_and_further_inputs_follow_their_images(device):
    files, mask = [encoded(quality=40), encoded(quality=90)], noise(2, 37, 50, 3)
    pipeline = pf.Pipeline("input m; out small = in | resize(8, 8); in | map { return min(p, m); }")
    made = pipeline(files, inputs={"m": mask}, device=device)
    expected = pipeline(np.stack([pixels(file) for file in files]), inputs={"m": mask})
    for name in ("small", "out"):
        same(made[name], expected[name])
    same(pipeline(files[0], inputs={"m": files[0]}, device=device)["out"], pixels(files[0]))


def test_files_may_stand_among_arrays():
    file = encoded()
    same(prep([file, pixels(file)]), prep([pixels(file)] * 2))


def test_results_go_into_any_framework_or_the_callers_array(kind):
    files = [encoded(), encoded(70)]
    expected = prep([pixels(file) for file in files])
    out = kind.make(np.zeros_like(expected))
    if kind.name == "jax":
        out = prep(files, into="jax", device="cpu" if out.device.platform == "cpu" else "cuda")
    else:
        assert prep(files, out=out) is out
    same(kind.fetch(out), expected)


def test_a_cut_file_is_named_and_the_rest_can_be_had(device):
    good = encoded(height=200)
    files = [good, good[:-30], b"", encoded()]
    with pytest.raises(pf.FileError, match=r"^image 1: bad JPEG: the file is cut short$"):
        prep(files[:2], device=device)

    heard = {}
    made = prep(files, device=device, on_error=heard.__setitem__)
    assert {index: str(error) for index, error in heard.items()} == {
        1: "image 1: bad JPEG: the file is cut short",
        2: "image 2: the file is empty",
    }
    same(made[[0, 3]], prep([pixels(good), pixels(files[3])]))
    assert not made[1:3].any()

    unlike = pf.Pipeline("")(files, device=device, on_error=heard.__setitem__)
    assert [result is None for result in unlike] == [False, True, True, False]
    with pytest.raises(pf.FileError, match="empty"):
        prep([b"", b""], device=device, on_error=heard.__setitem__)


def test_options_that_do_not_suit_files_are_refused():
    with pytest.raises(pf.ViewError, match="order= describes an array"):
        prep(encoded(), order="bgr")
    with pytest.raises(pf.ViewError, match="on_error goes with files"):
        prep(noise(30, 30, 3), on_error=print)
    with pytest.raises(pf.PipelineError, match="item_params has 1 entries for 2 images"):
        prep([encoded()] * 2, item_params=[{}])
    with pytest.raises(pf.FileError, match=r"no/such\.jpg: cannot read"):
        prep(["no/such.jpg"])


def test_a_queue_takes_lists_of_files_and_opens_them_on_its_own_threads(device):
    batches = [[encoded(50 + i), encoded(kind="PNG")] for i in range(5)]
    with pf.FrameQueue(prep) as queue:
        for made, files in zip(queue.map(iter(batches), device=device), batches, strict=True):
            same(made, prep([pixels(file) for file in files]))

        threads = []
        future = queue.submit([batches[0][0], b""], on_error=lambda *_: threads.append(threading.get_ident()))
        assert future.result().shape == (2, 3, 16, 16)
        assert len(threads) == 1
        assert threads != [threading.get_ident()]
        with pytest.raises(pf.FileError, match="cut short"):
            queue.submit(encoded()[:-30], device=device).result()


def test_explain_and_prepare_take_files(device):
    files = [encoded(), encoded(60)]
    prep.prepare(files, device=device)
    assert "16x16 f32 rgb planar" in prep.explain(files, device=device)
    assert ("jpeg" in prep.explain(files[0], device=device)) == (device == "cuda")


def test_the_shared_jpegs_give_pillows_pixels(device):
    paths = sorted((ROOT.parent / "shared/images").rglob("*.jpg")) or pytest.skip(
        "../shared/images is not here"
    )
    paths = [path for path in paths if "cmyk" not in path.name and "testimgari" not in path.name]
    for path, made in zip(paths, pf.Pipeline("")(paths, device=device), strict=True):
        same(made, pixels(path.read_bytes()))


def test_a_failed_first_file_does_not_hide_unlike_channels(device):
    files = [b"x", *[encoded(mode="RGBA", kind="PNG")] * 8, encoded()]
    made = pf.resize(16, 16)(files, device=device, on_error=lambda *_: None)
    assert [result.shape[-1] for result in made[1:]] == [4] * 8 + [3]


def test_a_list_that_does_not_fit_out_leaves_it_as_it_was(device):
    out = np.full((10, 37, 50, 3), 7, np.uint8)
    with pytest.raises(pf.ViewError):
        pf.Pipeline("")([encoded()] * 9 + [encoded(20)], out=out, device=device)
    assert (out == 7).all()


def test_a_pipe_is_read_once():
    reader, writer = os.pipe()
    os.write(writer, file := encoded(20))
    os.close(writer)
    same(pf.Pipeline("")([encoded()] * 9 + [f"/dev/fd/{reader}"])[9], pixels(file))
    os.close(reader)


def test_exif_behind_the_pixels_fails_its_own_file_alone(device):
    turned = encoded(orientation=6)
    start = turned.index(b"\xff\xe1")
    end = start + 2 + int.from_bytes(turned[start + 2 : start + 4], "big")
    late = turned[:start] + turned[end:-2] + turned[start:end] + turned[-2:]
    heard = {}
    made = prep([late, turned], device=device, on_error=heard.__setitem__)
    assert "image 0: EXIF data behind its pixels" in str(heard[0])
    same(made[1], prep(pixels(turned)))


@pytest.mark.parametrize("name", ["", "a\0b"])
def test_a_name_that_no_file_can_have_is_refused(name):
    with pytest.raises(pf.FileError, match=r"image 1: .* is no file's name"):
        prep([encoded(), name])
