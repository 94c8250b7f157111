"""The values of params for each image of a batch."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from typing import Any

from . import _native
from ._errors import PipelineError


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
