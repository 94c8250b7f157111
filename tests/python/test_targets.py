"""Masks, boxes, keypoints and matrices, which follow an image's geometry."""

import numpy as np
import pixfuse as pf
import pytest
from kinds import noise, same
from PIL import Image

GEOMETRY = [
    "random_resized_crop(48, 40, scale=[0.3, 1]) | random_flip | brightness(random(1, 1))",
    "random_crop(50, 44) | random_affine(40, 0.1, [0.8, 1.2], 10, filter=linear) | pad(7) | transpose",
    "letterbox(90, 90, linear) | gaussian(0.3) | map(p * 1.0) | rotate(25, when=random(0, 1) < 0.5)",
    "warp_perspective([1, 0.1, 2, 0, 0.9, 1, 0.001, 0, 1]) | crop(random_int(0, 9), 3, 55, 50)",
]
SIZES = [(80, 64), (70, 90), (64, 64)]


def coordinates(width, height):
    """Each pixel holds its own centre, and 1 to tell it from a fill."""
    x, y = np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5)
    return np.dstack([x, y, np.ones_like(x)]).astype("float32")


@pytest.mark.parametrize("text", GEOMETRY)
def test_all_follow_the_pixels(text):
    pipeline, images = pf.Pipeline(text), [coordinates(*size) for size in SIZES]
    masks = [np.arange(w * h, dtype="int32").reshape(h, w) for w, h in SIZES]
    points = [np.array([[30.5, 28.5, 7], [41.5, 33.5, 8]], "float32")] * 3
    made = pipeline(images, masks=masks, mask_fill=-1, keypoints=points, seed=4)
    for index, (width, height) in enumerate(SIZES):
        image, mask = made.images[index], made.masks[index]
        is_whole = np.abs(image[..., 2] - 1) < 1e-4
        assert (mask[is_whole] >= 0).all()
        assert (mask[image[..., 2] == 0] < 0).all()
        assert np.abs(np.dstack([mask % width, mask // width]) + 0.5 - image[..., :2])[is_whole].max() < 1.3
        matrix = pipeline.matrix(width, height, seed=4, index=index)
        for given, (x, y, extra), inside in zip(
            points[index], made.keypoints[index], made.keypoints_inside[index], strict=True
        ):
            u, v, w = matrix @ (*given[:2], 1)
            assert (x, y, extra) == pytest.approx((u / w, v / w, given[2]), abs=1e-4)
            assert not inside or np.abs(image[int(y), int(x), :2] - given[:2]).max() < 1.5
    assert np.concatenate(made.keypoints_inside).any()


def test_a_call_without_a_seed_still_shares_its_draws(kind):
    batch = noise(16, 20, 24, 3)
    pipeline = pf.Pipeline("random_crop(12) | random_flip | random_affine(90)")
    made = pipeline(kind.make(batch), masks=kind.make(batch[..., 0].copy()))
    assert (kind.fetch(made.images)[..., 0] == kind.fetch(made.masks)).mean() > 0.99


def test_boxes_are_cut_and_marked():
    boxes = np.array([[2, 4, 10, 8], [15, 0, 40, 30], [30, 0, 40, 5]])
    made = pf.Pipeline("crop(0, 0, 20, 20) | resize(scale=2) | flip | pad(100)")(
        noise(30, 40, 3), boxes=boxes
    )
    same(made.boxes[:2], np.array([[120, 108, 136, 116], [100, 100, 110, 140]], "float32"))
    assert made.boxes_inside.tolist() == [True, True, False]
    assert made.masks is None
    made = pf.flip()([noise(30, 40, 3)] * 2, boxes=[[], boxes[:1]], keypoints=[[[1, 2]], []])
    assert [own.tolist() for own in (*made.boxes, *made.keypoints)] == [[], [[30, 4, 38, 8]], [[39, 2]], []]


def test_boxes_equal_torchvisions():
    torch = pytest.importorskip("torch")
    v2, tv_tensors = (
        pytest.importorskip("torchvision.transforms.v2"),
        pytest.importorskip("torchvision.tv_tensors"),
    )
    transform = v2.Compose(
        [
            v2.Resize(90),
            v2.RandomHorizontalFlip(1),
            v2.CenterCrop(80),
            v2.RandomAffine((20, 20), fill={tv_tensors.Mask: 255, "others": 0}),
        ]
    )
    image, mask = Image.fromarray(noise(60, 70, 3)), tv_tensors.Mask(torch.ones(60, 70, dtype=torch.uint8))
    boxes = tv_tensors.BoundingBoxes(
        [[10.0, 12, 30, 40], [40, 2, 69, 33]], format="XYXY", canvas_size=(60, 70)
    )
    made, (_, their_boxes, their_mask) = (
        pf.from_torchvision(transform)(image, boxes=boxes, masks=mask),
        transform(image, boxes, mask),
    )
    assert torch.allclose(made.boxes, their_boxes.as_subclass(torch.Tensor), atol=1e-3)
    assert isinstance(made.masks, tv_tensors.Mask)
    assert torch.equal(made.masks, their_mask)
    with pytest.raises(pf.ViewError, match="XYWH"):
        pf.flip()(image, boxes=v2.ConvertBoundingBoxFormat("XYWH")(boxes))


@pytest.mark.parametrize("objects", [0, 1, 2, 3, 4, 7])
def test_each_object_may_have_a_mask(objects):
    images, masks = [noise(12, 16, 3), noise(9, 20, 3)], [noise(objects, 12, 16) > 99, noise(5, 9, 20) > 99]
    made = pf.Pipeline("flip | pad_to")(images, masks=masks)
    assert made.images.shape == (2, 12, 20, 3)
    same(made.masks[0], np.pad(masks[0][..., ::-1], ((0, 0), (0, 0), (0, 4))))
    same(made.masks[1], np.pad(masks[1][..., ::-1], ((0, 0), (0, 3), (0, 0))))


def test_files_and_several_views(tmp_path):
    image = noise(40, 50, 3)
    Image.fromarray(image).save(tmp_path / "image.png")
    palette = Image.fromarray(image[..., 0])
    palette.putpalette(noise(768).tobytes())
    palette.save(tmp_path / "mask.png")
    views = pf.Pipeline("out large = in | random_crop(30); out small = in | random_crop(9) | random_flip;")
    made = views(
        [tmp_path / "image.png"] * 4, masks=[tmp_path / "mask.png"] * 4, boxes=[[[0, 0, 50, 40]]] * 4
    )
    for name, side in (("large", 30), ("small", 9)):
        same(made[name].masks, made[name].images[..., 0])
        assert made[name].boxes[3].tolist() == [[0, 0, side, side]]


def test_the_matrix_maps_detections_back():
    at = pf.letterbox_placement(1920, 1080, 640, 640)
    np.testing.assert_allclose(
        pf.letterbox(640, 640).matrix(1920, 1080),
        [[at.scale_x, 0, at.x], [0, at.scale_y, at.y], [0, 0, 1]],
        atol=1e-9,
    )


def test_what_cannot_follow_is_refused():
    image = noise(20, 24, 3)
    for text, words in [
        ("m = in | swizzle(rg) | to(f32); in | remap(m)", "no matrix"),
        ("map(at(p, p.r * 9.0, 0.0))", "no matrix"),
        ("patchify(4)", "no matrix"),
        ("m = in | gray | mean; in | rotate(m * 90)", "depends on pixels"),
    ]:
        for targets in ({"masks": image[..., 0]}, {"boxes": [[0, 0, 1, 1]]}):
            with pytest.raises(pf.PipelineError, match=words):
                pf.Pipeline(text)(image, **targets)
    with pytest.raises(pf.PipelineError, match="seed"):
        pf.random_flip().matrix(9, 9)
    for targets, words in [
        ({"masks": image[:9, :, 0]}, "24x9, but its image is 24x20"),
        ({"boxes": [1, 2, 3, 4]}, "rows"),
        ({"masks": image[..., 0], "mask_fill": 300}, "300"),
    ]:
        with pytest.raises(pf.ViewError, match=words):
            pf.flip()(image, **targets)
    with pytest.raises(pf.ViewError, match="1 entries for 2 images"):
        pf.flip()([image, image], boxes=[[[0, 0, 1, 1]]])
