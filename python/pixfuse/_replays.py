"""The short way for a call like an earlier one, which looks up only its arrays' addresses and its stream."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from . import _call, _native
from ._frame import MEANING
from ._frameworks import HOST, Addressed, by_type

_FIXED = (*MEANING, "fast", "threads")
_ALLOWED = frozenset((*_FIXED, "out", "params"))
_MOST = 64


class Replays:
    """Those of one pipeline. It holds no array."""

    __slots__ = ("_known", "_pipeline", "_suits")

    def __init__(self, pipeline: _native.Pipeline) -> None:
        self._pipeline, self._suits = pipeline, pipeline.has_one_output()
        self._known: dict[Hashable, tuple[_native.Replay, Callable[[], Any], int]] = {}

    def run(self, image: Any, options: dict[str, Any]) -> Any:
        framework = by_type.get(type(image))
        if not (self._suits and isinstance(framework, Addressed)):
            return _call.run(self._pipeline, image, options)
        key, out, params = framework.signature(image), None, None
        if options:
            out, params = options.get("out"), options.get("params")
            if not _ALLOWED.issuperset(options) or not (out is None or type(out) is type(image)):
                return _call.run(self._pipeline, image, options)
            # Without params, a result has the shape that their declared values give.
            key = key, out is None or framework.signature(out), params is None, *map(options.get, _FIXED)

        if known := self._known.get(key):
            replay, allocate, gpu = known
            made = allocate() if out is None else out
            stream = 0 if gpu == HOST else framework.stream(gpu)
            if replay.run(framework.address(image), framework.address(made), stream, params):
                return made
        return self._record(key, framework, image, options)

    def _record(self, key: Hashable, framework: Addressed, image: Any, options: dict[str, Any]) -> Any:
        call = _call.planned(self._pipeline, image, options.copy())
        call.native.run(call.output)
        made = call.finish()
        if replay := call.native.replay(
            call.main[0], framework.address(image), call.output, framework.address(made)
        ):
            if len(self._known) >= _MOST:
                self._known.clear()
            self._known[key] = (
                replay,
                framework.allocator(call.result, call.home),
                max(call.home, call.output.gpu),
            )
        return made
