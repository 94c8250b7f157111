"""The values of params: those for each image of a batch, and those that stay on a GPU."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sized
from typing import Any

from . import _native
from ._errors import PipelineError
from ._frame import Frame
from ._frameworks import HOST, framework_of

_MOST_ON_GPU = 512


def is_on_gpu(value: Any) -> bool:
    return hasattr(value, "__dlpack_device__") and framework_of(value).gpu(value) != HOST


def take_arrays(options: dict[str, Any]) -> dict[str, Frame]:
    """Takes the params that are arrays on a GPU out of a call's options, as images of one row."""
    arrays = {}
    for key in ("params", "item_params"):
        given = options.get(key)
        if not isinstance(given, Mapping):
            continue
        for name in [name for name, value in given.items() if is_on_gpu(value)]:
            array, images = (
                given[name],
                given[name].shape[0] if key == "item_params" and given[name].ndim else 1,
            )
            numbers = math.prod(array.shape) // max(images, 1)
            if 0 < numbers <= _MOST_ON_GPU and (key == "params" or array.ndim):
                framework_of(array).refuse_gradient(array, "a param")
                arrays[name] = Frame(array.reshape(images, 1, numbers), layout="nhw")
    for key in ("params", "item_params") if arrays else ():
        if isinstance(given := options.get(key), Mapping):
            options[key] = {name: value for name, value in given.items() if name not in arrays} or None
    return arrays


def rows_of(item_params: Any) -> list[Mapping[str, Any]]:
    """A mapping of names to values for each image, from those or from a mapping of names to columns."""
    if not hasattr(item_params, "items"):
        return list(item_params)
    columns = {name: _column(name, column) for name, column in item_params.items()}
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name!r} has {len(column)}" for name, column in columns.items())
        raise PipelineError(f"each column of item_params has a row for each image, but {lengths}")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _column(name: str, given: Any) -> Any:
    column = _native.plain(given)
    if isinstance(column, (str, Mapping)) or not isinstance(column, Sized) or len(column) == 0:
        raise PipelineError(
            f"item_params[{name!r}] is {column!r}, but needs a row for each image; "
            "one value for all goes in params"
        )
    return column
