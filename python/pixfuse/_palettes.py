"""Whether a call takes the indices of Pillow's palette images, or their colours."""

from __future__ import annotations

from typing import Any

from . import _native
from ._frame import Frame, meaning_of
from ._meaning import Meaning
from ._pillow import has_palette, indices_of


def with_indices(
    pipeline: _native.Pipeline, image: Any, meaning: Meaning, options: dict[str, Any], gives_pillow: bool
) -> Any:
    """It takes them as labels if it is told to, or if it only moves them into another Pillow image."""

    def taken(item: Any) -> Any:
        if isinstance(item, Frame):
            is_told = has_palette(item.planes[0]) and (meaning_of(item).labels or meaning.labels)
            return Frame(indices_of(item.planes[0]), labels=True) if is_told else item
        if not has_palette(item):
            return item
        may_keep = gives_pillow and not any(meaning) and options.get("item_params") is None
        keeps = may_keep and pipeline.keeps_palette(item.width, item.height, options.get("params"))
        return (
            Frame(indices_of(item), labels=True)
            if keeps or meaning.labels or pipeline.takes_labels()
            else item
        )

    if not isinstance(image, (list, tuple)):
        return taken(image)
    is_of_arrays = not image or hasattr(image[0], "__dlpack__")  # A long list of those has no time to spare.
    return image if is_of_arrays and not meaning.labels else list(map(taken, image))
