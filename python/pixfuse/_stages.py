"""Writes pipeline text for the adapters of other libraries."""

from __future__ import annotations

import functools
from typing import Any

from . import _native
from ._errors import PipelineError
from ._pipeline import Pipeline

AS_PILLOW_OPENS_FILES = "rgb | to(u8)"
"""What `Image.open(file).convert("RGB")` gives, as loaders call it."""

_FILTERS = {
    "nearest": "nearest",
    "bilinear": "linear",
    "bicubic": "cubic",
    "lanczos": "lanczos",
    "box": "area",
}
_PILLOWS_FILTERS = ("nearest", "lanczos", "bilinear", "bicubic", "box", "hamming")


def stage(op: str, *values: Any, **named: Any) -> str:
    """A string stands as it is, so it must be the adapter's own. None is left out."""
    arguments = [
        *map(_text_of, values),
        *(f"{key}={_text_of(it)}" for key, it in named.items() if it is not None),
    ]
    return f"{op}({', '.join(arguments)})" if arguments else op


def chain(*stages: str) -> str:
    return " | ".join(filter(None, stages))


def _text_of(value: Any) -> str:
    value = _native.plain(value)
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(_text_of(float(it)) for it in value)}]"
    return repr(float(value)).removesuffix(".0")


def filter_name(mode: Any) -> str:
    """The lower-case name of one of Pillow's or torchvision's filters."""
    value = getattr(mode, "value", mode)
    return _PILLOWS_FILTERS[value] if isinstance(value, int) else str(value)


def filter_of(mode: Any) -> str:
    if (name := filter_name(mode)) not in _FILTERS:
        raise not_covered(f"the filter {name}")
    return _FILTERS[name]


def normalized(mean: Any, std: Any) -> str:
    """All channels, where the op `normalize` would pass over an alpha."""
    mean, std = (
        [float(it) for it in own] if hasattr(own, "__len__") else [float(own)] for own in (mean, std)
    )
    if 3 in (len(mean), len(std)):
        return stage("normalize", mean, std)
    numbers = [
        f"{'float' if len(own) == 1 else f'vec{len(own)}'}({', '.join(map(repr, own))})"
        for own in (mean, std)
    ]
    return "map((p - {}) / {}) | to(f32)".format(*numbers)


def not_covered(what: str) -> PipelineError:
    return PipelineError(f"{what} is not covered by pixfuse")


pipeline_of = functools.lru_cache(maxsize=64)(Pipeline)
