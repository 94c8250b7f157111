"""The pipeline of each family of transformers' image processors, from its settings."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from types import SimpleNamespace as Settings
from typing import TYPE_CHECKING, Any

from ._errors import ViewError
from ._frame import Frame
from ._stages import chain, filter_of, normalized, not_covered, pipeline_of, stage

if TYPE_CHECKING:
    from ._transformers import Batch

Features = tuple[dict[str, Any], dict[str, Any]]
"""The arrays that pipelines have made, and the lists of numbers beside them."""

_PLANAR = "to(planar)"
_MOST_ASPECT_OF_QWEN = 200


def size_of(image: Frame) -> tuple[int, int]:
    shape = image.planes[0].shape
    return (shape[2], shape[1]) if image.meaning["layout"] == "chw" else (shape[1], shape[0])


def part_of(image: Frame, x: int, y: int, width: int, height: int) -> Frame:
    box = slice(y, y + height), slice(x, x + width)
    if image.meaning["layout"] == "chw":
        return Frame(image.planes[0][(..., *box)], layout="chw")
    return Frame(image.planes[0][box], layout="hwc")


def _pillows(s: Settings) -> dict[str, str]:
    return {"filter": filter_of(2 if s.resample is None else s.resample), "like": "pillow"}


def _resize(s: Settings, size: Any = None) -> str:
    size = size or s.size
    if not s.do_resize:
        return ""
    if size.shortest_edge or size.longest_edge:
        return stage(
            "resize",
            shorter=size.shortest_edge,
            max_size=size.longest_edge,
            round="transformers",
            **_pillows(s),
        )
    if size.max_height:
        return stage(
            "resize", size.max_width, size.max_height, fit="inside", round="transformers", **_pillows(s)
        )
    if not size.height:
        raise not_covered(f"size={dict(size)}")
    return stage("resize", size.width, size.height, **_pillows(s))


def _center_crop(width: int, height: int, least: tuple[int, int]) -> str:
    """Without a border it fuses with the resize, so it gets one only if the least size may be too small."""
    fits = width <= least[0] and height <= least[1]
    return stage("center_crop", width, height, round="transformers", border=None if fits else "constant")


def _crop(s: Settings) -> str:
    if not s.do_center_crop:
        return ""
    shortest = 0 if s.size.longest_edge else s.size.shortest_edge or 0
    least = (s.size.width or shortest, s.size.height or shortest) if s.do_resize else (0, 0)
    return _center_crop(s.crop_size.width, s.crop_size.height, least)


def _values(s: Settings) -> str:
    """It folds the factor of rescaling into the mean and the deviation."""
    if not s.do_rescale and not s.do_normalize:
        return ""
    gain = 255 * (s.rescale_factor if s.do_rescale else 1)
    numbers: tuple[Any, Any] = (s.image_mean, s.image_std) if s.do_normalize else (0, 1)
    mean, std = ([it / gain for it in own] if hasattr(own, "__len__") else own / gain for own in numbers)
    return chain("to(f32)", normalized(mean, std))


def _pad(size: Any, op: str = "pad_to") -> str:
    return stage(op, size.width, size.height) if size else op


def _plain(batch: Batch) -> Features:
    s = batch.settings
    padding = _pad(s.pad_size) if s.do_pad else ""
    return {"pixel_values": batch.apply(_resize(s), _crop(s), _values(s), padding, _PLANAR)}, {}


def _convnext(batch: Batch) -> Features:
    s = batch.settings
    if not (side := s.size.shortest_edge):
        raise not_covered(f"size={dict(s.size)}")
    if side < 384:
        shorter = int(side / s.crop_pct)
        resize = chain(
            stage("resize", shorter=shorter, round="down", **_pillows(s)),
            _center_crop(side, side, (shorter, shorter)),
        )
    else:
        resize = stage("resize", side, side, **_pillows(s))
    return {"pixel_values": batch.apply(resize if s.do_resize else "", _crop(s), _values(s), _PLANAR)}, {}


def _detr(batch: Batch) -> Features:
    s = batch.settings
    if not s.do_pad:
        return {"pixel_values": batch.apply(_resize(s), _values(s), _PLANAR)}, {}
    padding = _pad(s.pad_size) if s.pad_size or len(batch.images) > 1 else ""
    made = batch.run(
        f"sized = {chain('in', batch.start(), _resize(s))};"
        f"out pixel_mask = sized | {_pad(s.pad_size, 'pad_mask')} | to(i64);"
        f"out pixel_values = {chain('sized', _values(s), padding, _PLANAR)};"
    )
    values = made["pixel_values"]
    return {
        "pixel_mask": made["pixel_mask"].reshape(len(values), *values.shape[2:]),
        "pixel_values": values,
    }, {}


def _sam(batch: Batch) -> Features:
    s, sizes = batch.settings, batch.sizes()
    resized = [pipeline_of(_resize(s)).output_size(*size) for size in sizes]
    is_full = s.pad_size and not s.do_center_crop and set(resized) == {(s.pad_size.width, s.pad_size.height)}
    padding = _pad(s.pad_size) if s.do_pad and not is_full else ""
    arrays = {
        "pixel_values": batch.apply(
            _resize(s) if resized != sizes else "", _crop(s), _values(s), padding, _PLANAR
        )
    }
    if (maps := s.segmentation_maps) is not None:
        is_one = not isinstance(maps, (list, tuple)) and getattr(maps, "ndim", 2) == 2
        nearest = Settings(**vars(s) | {"resample": 0, "size": s.mask_size})
        stages = _resize(nearest), _crop(nearest), _pad(s.mask_pad_size) if s.do_pad else ""
        labels = batch.run(chain("labels", *stages, "to(i64)"), [maps] if is_one else list(maps), layout="hw")
        arrays["labels"] = labels if isinstance(labels, list) else labels[..., 0]
    numbers = {"original_sizes": sizes, "reshaped_input_sizes": resized}
    return arrays, {key: [size[::-1] for size in own] for key, own in numbers.items()}


def _siglip2(batch: Batch) -> Features:
    s, sizes = batch.settings, batch.sizes()
    side, most, numpy = s.patch_size, s.max_num_patches, batch.numpy
    resize = stage("resize", patches=most, multiple_of=side, **_pillows(s)) if s.do_resize else ""
    patches = batch.apply(
        resize, _values(s), stage("patchify", side), stage("pad_to", side * side, most), "to(interleaved)"
    )
    grids = [
        (height // side, width // side)
        for width, height in (pipeline_of(resize).output_size(*size) for size in sizes)
    ]
    mask = (numpy.arange(most) < numpy.prod(grids, axis=1)[:, None]).astype(numpy.int32)
    return {
        "pixel_values": patches.reshape(len(sizes), most, -1),
        "pixel_attention_mask": batch.placed(mask),
    }, {"spatial_shapes": grids}


def _qwen2_vl(batch: Batch) -> Features:
    s, sizes = batch.settings, batch.sizes()
    side, resize = s.patch_size, ""
    if s.do_resize:
        if any(max(size) / min(size) > _MOST_ASPECT_OF_QWEN for size in sizes):
            raise ViewError(
                f"an image's sides may differ at most {_MOST_ASPECT_OF_QWEN}-fold for this processor"
            )
        budget = {"min_pixels": s.size.shortest_edge, "max_pixels": s.size.longest_edge}
        resize = stage("resize", multiple_of=side * s.merge_size, **budget, **_pillows(s))
    grids = [
        (1, height // side, width // side)
        for width, height in (pipeline_of(resize).output_size(*size) for size in sizes)
    ]
    patchify = stage("patchify", side, "first", merge=s.merge_size, copies=s.temporal_patch_size)
    s.do_rescale, s.rescale_factor = (
        True,
        s.rescale_factor if s.do_rescale else 1,
    )  # Its patches are always floats.
    ends = list(itertools.accumulate(map(math.prod, grids), initial=0))
    values = batch.empty(ends[-1], batch.channels() * s.temporal_patch_size * side * side)
    for index, (first, end) in enumerate(itertools.pairwise(ends)):
        batch.cut(index, (resize, _values(s), patchify), values[first:end], side * side)
    return {"pixel_values": values, "image_grid_thw": batch.numpy.array(grids, "int64")}, {}


def _scanned_boxes(width: int, height: int, s: Settings) -> list[tuple[int, int, int, int]]:
    """Gemma 3's crops of a long image."""
    longer, shorter = max(width, height), min(width, height)
    if not s.do_pan_and_scan or longer / shorter < s.pan_and_scan_min_ratio_to_activate:
        return []
    wanted = min(longer // s.pan_and_scan_min_crop_size, math.floor(longer / shorter + 0.5))
    crops = min(max(wanted, 2), s.pan_and_scan_max_num_crops)
    step = math.ceil(longer / crops)
    if min(step, shorter) < s.pan_and_scan_min_crop_size:
        return []
    return [
        (i * step, 0, step, height) if width >= height else (0, i * step, width, step) for i in range(crops)
    ]


def _gemma3(batch: Batch) -> Features:
    s, images = batch.settings, batch.images
    crops = [0] * len(images)
    if s.do_pan_and_scan:
        boxes = [_scanned_boxes(*size, s) for size in batch.sizes()]
        crops = list(map(len, boxes))
        images = [
            part
            for i, own in enumerate(boxes)
            for part in (batch.images[i], *(part_of(batch.images[i], *box) for box in own))
        ]
    return {"pixel_values": batch.apply(_resize(s), _values(s), _PLANAR, images=images)}, {"num_crops": crops}


class _Tiles:
    """Cuts images into tiles of one size, beside a thumbnail of that size."""

    def __init__(self, batch: Batch, width: int, height: int, grids: list[tuple[int, int]], fit: str) -> None:
        self._batch, self._size, s = batch, (width, height), batch.settings
        self._fit = stage(
            "fit_tiles", width, height, [it for grid in grids for it in grid], fit=fit, **_pillows(s)
        )
        self._thumbnail = stage("resize", width, height, **_pillows(s))
        self.counts = [
            math.prod(pipeline_of(self._fit).output_size(*size)) // (width * height) for size in batch.sizes()
        ]
        self.shape = batch.channels(), height, width

    def cut(self, index: int, out: Any) -> None:
        batch, (width, height) = self._batch, self._size
        layout: Any = batch.images[index].meaning["layout"]
        whole = Frame(batch.apply(self._fit, images=batch.images[index]), layout=layout)
        corners = itertools.product(*map(range, (0, 0), size_of(whole)[::-1], (height, width)))
        tiles = [part_of(whole, x, y, width, height) for y, x in corners]
        batch.run(chain(_values(batch.settings), _PLANAR), tiles, out=out)

    def shrink(self, index: int, out: Any) -> None:
        self._batch.apply(
            self._thumbnail, _values(self._batch.settings), _PLANAR, images=self._batch.images[index], out=out
        )


def _llava_next(batch: Batch) -> Features:
    s = batch.settings
    side = s.size.shortest_edge or s.size.height
    sides = {side, s.size.width or side, *((s.crop_size.width, s.crop_size.height) if s.crop_size else ())}
    if len(sides) > 1 or any(length % side for canvas in s.image_grid_pinpoints for length in canvas):
        raise not_covered("a size, crop_size and image_grid_pinpoints that are not whole squares of one side")
    tiles = _Tiles(
        batch,
        side,
        side,
        [(width // side, height // side) for height, width in s.image_grid_pinpoints],
        "pad",
    )
    values = batch.empty(len(batch.images), 1 + max(tiles.counts), *tiles.shape)
    for index, (own, count) in enumerate(zip(values, tiles.counts, strict=True)):
        tiles.shrink(index, own[0])
        tiles.cut(index, own[1 : 1 + count])
        own[1 + count :] = 0
    if not s.do_pad and len(set(tiles.counts)) > 1:
        values = [own[: 1 + count] for own, count in zip(values, tiles.counts, strict=True)]
    return {"pixel_values": values}, {"image_sizes": [size[::-1] for size in batch.sizes()]}


def _got_ocr2(batch: Batch) -> Features:
    """InternVL has this processor too."""
    s = batch.settings
    if not s.crop_to_patches or s.max_patches <= 1:
        return {"pixel_values": batch.apply(_resize(s), _values(s), _PLANAR)}, {
            "num_patches": [1] * len(batch.images)
        }
    grids = itertools.product(range(1, s.max_patches + 1), repeat=2)
    allowed = sorted(
        ((across, down) for across, down in grids if s.min_patches <= across * down <= s.max_patches),
        key=math.prod,
    )
    tiles = _Tiles(batch, s.size.width, s.size.height, allowed, "stretch")
    patches = [count + (count > 1) for count in tiles.counts]
    values = batch.empty(sum(patches), *tiles.shape)
    for index, (count, first) in enumerate(
        zip(tiles.counts, itertools.accumulate(patches, initial=0), strict=False)
    ):
        tiles.cut(index, values[first : first + count])
        if count > 1:
            tiles.shrink(index, values[first + count])
    return {"pixel_values": values}, {"num_patches": patches}


FAMILIES: dict[str, Callable[[Batch], Features]] = {
    **dict.fromkeys(("Bit", "CLIP", "DeiT", "Siglip", "ViT"), _plain),
    "ConvNext": _convnext,
    "Detr": _detr,
    "Gemma3": _gemma3,
    "GotOcr2": _got_ocr2,
    "LlavaNext": _llava_next,
    "Qwen2VL": _qwen2_vl,
    "Sam": _sam,
    "Siglip2": _siglip2,
}
"""By the start of a class's name. DINOv2 has Bit's."""
