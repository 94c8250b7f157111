"""Takes masks, boxes and keypoints through the geometry of their images, with the same draws."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from . import _native
from ._call import Call, complete, options_for_each
from ._call import run as run_call
from ._encoded import EncodedCall, is_encoded
from ._errors import ViewError
from ._files import as_image
from ._frame import Frame
from ._frameworks import framework_of
from ._params import rows_of

KEYWORDS = frozenset(("masks", "mask_fill", "boxes", "keypoints"))
_SHARED_WITH_MASKS = ("item_params", "inputs", "device", "into", "stream", "threads", "seed", "first_index")


class Sample(NamedTuple):
    """The result of a call with masks, boxes or keypoints. What was not given is None."""

    images: Any
    masks: Any = None
    boxes: Any = None
    """They are cut to the image."""
    keypoints: Any = None
    boxes_inside: Any = None
    """For each box, whether any of it is left."""
    keypoints_inside: Any = None


def run(pipeline: _native.Pipeline, image: Any, options: dict[str, Any]) -> Any:
    """Gives a `Sample`, or for several outputs one for each by name."""
    masks, fill, boxes, keypoints = (
        options.pop(key, None) for key in ("masks", "mask_fill", "boxes", "keypoints")
    )
    if options.get("seed") is None:
        options["seed"] = int.from_bytes(os.urandom(8), "little")
    if is_encoded(pipeline, image, options):
        encoded = EncodedCall(pipeline, image, options.copy())
        images, call = encoded.run(), encoded.whole
    else:
        call = Call(pipeline, image, options.copy())
        images = complete(pipeline, call, image, options)
    if masks is None and boxes is None and keypoints is None:
        return images

    is_single = not isinstance(image, (list, tuple)) and not (call.main and call.main[0].batch_extents)
    outputs = _by_name(images)
    fields: dict[str, dict[str, Any]] = {name: {"images": made} for name, made in outputs.items()}
    if masks is not None:
        own = {key: options[key] for key in _SHARED_WITH_MASKS if key in options}
        own["params"] = call.native.padded_params() | dict(options.get("params") or {})
        own["masks_of"] = call.native.input_format(), fill or 0
        for name, moved in _by_name(_move_masks(pipeline, call, masks, is_single, own)).items():
            fields[name]["masks"] = moved
    if boxes is not None or keypoints is not None:
        from ._points import move_boxes, move_keypoints

        for name, steps in zip(outputs, _geometry(call, options), strict=True):
            for key, given, move in (("boxes", boxes, move_boxes), ("keypoints", keypoints, move_keypoints)):
                if given is not None:
                    moved, inside = move([given] if is_single else _for_each(key, given, len(steps)), steps)
                    fields[name] |= {key: moved[0] if is_single else moved}
                    fields[name] |= {f"{key}_inside": inside[0] if is_single else inside}
    samples = {name: Sample(**own) for name, own in fields.items()}
    return samples if isinstance(images, dict) else samples[""]


def _by_name(made: Any) -> dict[str, Any]:
    return made if isinstance(made, dict) else {"": made}


def _for_each(key: str, given: Any, images: int) -> list[Any]:
    if len(given) != images:
        raise ViewError(f"{key} has {len(given)} entries for {images} images; give one for each")
    return list(given)


def _geometry(call: Call, options: dict[str, Any]) -> list[list[list[float]]]:
    """It is worked out on the host, so params that are on a GPU are fetched."""
    if call.arrays:
        each = options.get("item_params")
        call.native.set_params({"params": options.get("params"), "item_params": each and rows_of(each)})
    return call.native.geometry()


def _check_size(mask: Any, size: tuple[int, int]) -> None:
    own = tuple(mask.shape[-2:])[::-1] if hasattr(mask, "shape") else mask.size
    if size != (0, 0) and own != size:
        raise ViewError(
            f"a mask is {'x'.join(map(str, own))}, but its image is {size[0]}x{size[1]}; "
            "as arrays, masks end with the height and the width"
        )


def _move_masks(
    pipeline: _native.Pipeline, call: Call, masks: Any, is_single: bool, options: dict[str, Any]
) -> Any:
    sizes = call.native.input_sizes()
    if is_single:
        _check_size(masks := as_image(masks, indices=True), sizes[0])
        return _move_alike(pipeline, masks, 0, options)
    sizes *= call.main[0].batch if call.main else 1
    if hasattr(masks, "shape") and len(set(sizes)) == 1 and len(masks) == len(sizes):
        _check_size(masks, sizes[0])
        return _move_alike(pipeline, masks, 1, options)
    masks = [as_image(mask, indices=True) for mask in _for_each("masks", masks, len(sizes))]
    for mask, size in zip(masks, sizes, strict=True):
        _check_size(mask, size)
    if all(getattr(mask, "ndim", 2) == 2 for mask in masks):
        moved = run_call(pipeline, [Frame(mask, layout="hw", labels=True) for mask in masks], options)
        return _without_channels(moved)
    each = [
        _move_alike(pipeline, mask, 0, own)
        for mask, own in zip(masks, options_for_each(call, len(masks), options), strict=True)
    ]
    return {name: [moved[name] for moved in each] for name in each[0]} if isinstance(each[0], dict) else each


def _without_channels(moved: Any) -> Any:
    """A list's batch has an axis for its one channel."""
    if isinstance(moved, dict):
        return {name: _without_channels(own) for name, own in moved.items()}
    return moved[..., 0] if getattr(moved, "ndim", 0) == 4 else moved


def _move_alike(pipeline: _native.Pipeline, masks: Any, batch_axes: int, options: dict[str, Any]) -> Any:
    """The masks of several objects go as channels."""
    batch = "n" * batch_axes
    if getattr(masks, "ndim", 2) == batch_axes + 2:
        return run_call(pipeline, masks, options | {"layout": batch + "hw", "labels": True})
    is_empty = masks.shape[batch_axes] == 0
    before = (slice(None),) * batch_axes
    if is_empty:
        masks = framework_of(masks).module.zeros_like(masks.sum(batch_axes), dtype=masks.dtype)[
            (*before, None)
        ]
    moved = run_call(pipeline, masks, options | {"layout": batch + "chw", "alpha": "none", "labels": True})
    if not is_empty:
        return moved
    none = {name: own[(*before, slice(0))] for name, own in _by_name(moved).items()}
    return none if isinstance(moved, dict) else none[""]
