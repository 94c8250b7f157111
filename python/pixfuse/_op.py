"""Makes the pipeline of one op, for the functions in _ops.py."""

from __future__ import annotations

import os
from typing import Any

from . import _native, glsl
from ._arguments import Param, as_argument
from ._errors import PipelineError
from ._pipeline import Pipeline


def op(name: str, /, *words: str, **arguments: Any) -> Pipeline:
    if callable(code := arguments.get("code")):
        if name != "map" or any(
            value is not None for key, value in arguments.items() if key not in ("code", "when")
        ):
            raise PipelineError(f"{name} takes a function only as map(function); write its code as text")
        traced, condition = glsl._trace(code), arguments.get("when")
        return Pipeline._of(traced if condition is None else traced.when(condition))
    if isinstance(arguments.get("file"), os.PathLike):
        arguments["file"] = os.fspath(arguments["file"])
    if "taps" in arguments and arguments.get("width", 0) is None:
        arguments["width"] = _row_length(arguments["taps"])
    return Pipeline._of(
        _native.Pipeline.op(name, words, {key.rstrip("_"): as_argument(it) for key, it in arguments.items()})
    )


def _row_length(rows: Any) -> int | None:
    """Of a table of numbers, which would otherwise be lost when it is flattened."""
    table: Any = rows.initial if isinstance(rows, Param) else rows
    try:
        lengths = {len(row) for row in table}
    except TypeError:
        return None
    if len(lengths) > 1:
        raise PipelineError(
            f"the rows of taps have from {min(lengths)} to {max(lengths)} numbers; make them alike"
        )
    return max(lengths, default=None)
