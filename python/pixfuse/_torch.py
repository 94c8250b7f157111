"""A call as an operator, so that torch.compile keeps it in its graph. Tracing one imports this."""

import ast
import functools
from typing import Any

import torch

from . import _call, _native
from ._frame import MEANING, describe
from ._pipeline import Pipeline

_IN_GRAPH = (*MEANING, "params", "fast", "threads")


@functools.lru_cache(maxsize=256)
def _parsed(text: str, origin: str, options: str) -> tuple[_native.Pipeline, dict[str, Any]]:
    return _native.Pipeline.parse(text, origin), ast.literal_eval(options)


@torch.library.custom_op("pixfuse::run", mutates_args=())  # type: ignore[untyped-decorator, unused-ignore]
def _run(image: torch.Tensor, text: str, origin: str, options: str) -> torch.Tensor:
    pipeline, given = _parsed(text, origin, options)
    result: torch.Tensor = _call.run(pipeline, image, dict(given))
    return result


@_run.register_fake  # type: ignore[untyped-decorator, unused-ignore]
def _(image: torch.Tensor, text: str, origin: str, options: str) -> torch.Tensor:
    pipeline, given = _parsed(text, origin, options)
    picture = _native.imagined(
        [int(n) for n in image.shape], str(image.dtype).removeprefix("torch."), describe(given)
    )
    results = _native.Call(pipeline, [picture], False, {"params": given.get("params")}).results()
    assert results is not None
    return image.new_empty(results[0].extents, dtype=getattr(torch, results[0].dtype))


@torch.compiler.disable  # type: ignore[untyped-decorator, unused-ignore]
def _outside_graph(pipeline: Pipeline, image: Any, options: dict[str, Any]) -> Any:
    return _call.run(pipeline._native, image, options)


def call_in_graph(pipeline: Pipeline, image: Any, options: dict[str, Any]) -> Any:
    """One tensor in and one out, with plain options, stay in the graph. Anything else breaks it."""
    if (
        isinstance(image, torch.Tensor)
        and pipeline._has_one_output
        and all(key in _IN_GRAPH for key in options)
    ):
        params = options.get("params") or {}
        if all(isinstance(value, (bool, int, float, list, tuple)) for value in params.values()):
            return _run(image, pipeline._text, pipeline._origin, repr(options))
    return _outside_graph(pipeline, image, options)
