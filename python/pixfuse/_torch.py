"""A call as an operator, so that torch.compile keeps it in its graph. Tracing one imports this.

A param that is a tensor, or that torch has seen change, travels as a tensor, so a new value compiles nothing.
The others are constants of the graph, as are all those that decide the result's size.
"""

from __future__ import annotations

import functools
import json
import urllib.parse
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
import torch._dynamo
from torch.fx.experimental import symbolic_shapes

from . import _native
from ._errors import Error, PipelineError
from ._frameworks import no_gradient
from ._identity import replays_of
from ._meaning import Meaning, describe
from ._replays import Replays

_Function = TypeVar("_Function", bound=Callable[..., Any])

_SETTINGS = (*Meaning._fields, "fast", "threads")
_HAS_OPERATORS = hasattr(torch.library, "custom_op")  # Since torch 2.4.
_FLOATS_VARY = torch.__version__ >= "2.6"
# Before torch 2.8, there is no telling which numbers it has seen change.
_has_static_value = getattr(symbolic_shapes, "has_static_value", lambda number: not _FLOATS_VARY)


def call(
    replays: Replays,
    identity: tuple[str, str, str],
    has_one_output: bool,
    image: Any,
    options: dict[str, Any],
) -> Any:
    """One tensor in and one out, with plain options, stay in the graph. Anything else breaks it."""
    params = options.get("params") or {}
    if not (
        _HAS_OPERATORS
        and has_one_output
        and isinstance(image, torch.Tensor)
        and type(image).__name__ != "Mask"  # An operator would see a plain tensor.
        and all(key == "params" or key in _SETTINGS or options[key] is None for key in options)
        and all(_can_travel(value) for value in params.values())
    ):
        return _outside_graph(replays, image, options)
    # The operator raises, since torch would take an exception here for a reason to stop compiling.
    needs_gradient = ""
    if torch.is_grad_enabled() and any(t.requires_grad for t in _tensors_in([image, *params.values()])):
        needs_gradient = "an input" if image.requires_grad else "a param"

    text, origin, digest = identity
    settings = _constant([options.get(key) for key in _SETTINGS])
    source = (text, origin, digest, _constant(list(image.shape)), str(image.dtype), settings)
    varying = tuple(name for name in params if not _is_constant(params[name]))
    while True:
        constants = tuple((name, _constant(params[name])) for name in params if name not in varying)
        needed, plan, extents, dtype = _trace(source, constants, varying, needs_gradient)
        if not needed:
            break
        if _tensors_in([params[name] for name in needed]):
            return _outside_graph(replays, image, options)
        varying = tuple(name for name in varying if name not in needed)

    values = [_as_tensor(params[name]) for name in varying]
    operator = torch.ops.pixfuse.run_with_values if values else torch.ops.pixfuse.run
    return operator(image.detach(), values, plan, list(extents), getattr(torch, dtype))


def _can_travel(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return all(_can_travel(item) for item in value)
    return isinstance(value, (bool, int, float, torch.Tensor))


def _tensors_in(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [tensor for item in value for tensor in _tensors_in(item)]
    return [value] if isinstance(value, torch.Tensor) else []


def _is_constant(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return all(_is_constant(item) for item in value)
    return isinstance(value, bool) or (not isinstance(value, torch.Tensor) and _has_static_value(value))


def _constant(value: Any) -> Any:
    """The same value, which torch now compiles in, and so compiles anew when it changes."""
    if isinstance(value, (list, tuple)):
        return tuple(_constant(item) for item in value)
    return next(iter({value: None}))  # Every version makes a constant of a dict's key.


def _as_tensor(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value.detach()
    if isinstance(value, (list, tuple)):
        return torch.cat([_as_tensor(item).reshape(-1).to("cpu", torch.float64) for item in value])
    # Arithmetic is the one use of a float that torch does not compile in.
    return torch.ones((), dtype=torch.float64, device="cpu") * value


def _while_tracing(function: _Function) -> _Function:
    """Has torch call the function as it traces, and compile its result in."""
    function.__name__ += "_result"  # Some versions put the result in a global of the function's name.
    return torch._dynamo.assume_constant_result(function)  # type: ignore[no-any-return]


@_while_tracing
def _trace(
    source: tuple[Any, ...],
    constants: tuple[tuple[str, Any], ...],
    varying: tuple[str, ...],
    needs_gradient: str,
) -> tuple[tuple[str, ...], str, tuple[int, ...], str]:
    """The varying params that have to be constants; without any, the operator's plan, extents and type."""
    text, origin, digest, extents, dtype, settings = source
    pipeline = replays_of(text, origin, digest).pipeline
    options = {key: value for key, value in zip(_SETTINGS, settings, strict=True) if value is not None}
    meaning = Meaning._make(settings[: len(Meaning._fields)])
    picture = _native.imagined(list(extents), dtype.removeprefix("torch."), describe(meaning))
    traced = _native.Call(pipeline, [picture], False, {"params": dict(constants)})
    try:
        results, sizing = traced.results(), traced.size_params()
    except Error:
        if not varying:
            raise
        return varying, "", (), ""  # Their declared values do not suit this image.
    assert results is not None
    flags = [name for name, value in pipeline.params().items() if isinstance(value, bool)]
    needed = tuple(name for name in varying if name in sizing or name in flags)
    return (
        needed,
        _write_plan([text, origin, digest, options, dict(constants), varying, needs_gradient]),
        tuple(results[0].extents),
        results[0].dtype,
    )


def _write_plan(parts: list[Any]) -> str:
    """Inductor pastes strings into the code that it writes, so this has no line break or quote."""
    return urllib.parse.quote(json.dumps(parts))


@functools.lru_cache(maxsize=256)
def _read_plan(plan: str) -> Any:
    return json.loads(urllib.parse.unquote(plan))


def _run(
    image: Any,
    values: list[Any],
    plan: str,
    extents: Sequence[int],
    dtype: Any,
) -> Any:
    text, origin, digest, options, constants, varying, needs_gradient = _read_plan(plan)
    if needs_gradient:
        raise no_gradient(needs_gradient)
    params = constants | dict(zip(varying, values, strict=True))
    result = replays_of(text, origin, digest).run(image, options | {"params": params} if params else options)
    if result.shape != tuple(extents) or result.dtype != dtype:
        raise PipelineError(
            f"{', '.join(varying)} gave the result another shape or type than torch.compile has planned for; "
            "make this call outside the compiled function"
        )
    return result


def _fake(
    image: Any,
    values: list[Any],
    plan: str,
    extents: Sequence[int],
    dtype: Any,
) -> Any:
    return image.new_empty(extents, dtype=dtype)


def _define(name: str, **keywords: Any) -> None:
    schema = "(Tensor image, Tensor[] values, str plan, int[] extents, ScalarType dtype) -> Tensor"
    torch.library.custom_op(name, _run, mutates_args=(), schema=schema, **keywords).register_fake(_fake)


if _HAS_OPERATORS:
    _define("pixfuse::run")
    # The values are read on the host, which the replay of a CUDA graph would not do again.
    if hasattr(torch.Tag, "cudagraph_unsafe"):
        _define("pixfuse::run_with_values", tags=(torch.Tag.cudagraph_unsafe,))
    else:
        _define("pixfuse::run_with_values")


@torch._dynamo.disable  # type: ignore[untyped-decorator, unused-ignore]
def _outside_graph(replays: Replays, image: Any, options: dict[str, Any]) -> Any:
    return replays.run(image, options)
