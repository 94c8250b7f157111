"""The short way for a call like an earlier one, which looks up only its arrays' addresses and its stream."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from . import _call, _native
from ._encoded import EncodedCall, is_encoded
from ._frameworks import HOST, Addressed, by_type
from ._meaning import Meaning
from ._params import is_on_gpu

_FIXED = (*Meaning._fields, "fast", "threads")
_VARYING = frozenset(("out", "params"))
_ALLOWED = _VARYING.union(_FIXED)
_MOST = 64


class Replays:
    """The earlier calls of one pipeline, by the shapes and strides of their arrays. It holds no array."""

    __slots__ = ("__weakref__", "_known", "_suits", "pipeline")

    def __init__(self, pipeline: _native.Pipeline) -> None:
        self.pipeline, self._suits = pipeline, pipeline.has_one_output()
        self._known: dict[Hashable, tuple[Callable[..., bool], Callable[[], Any], int]] = {}

    def run(self, image: Any, options: dict[str, Any]) -> Any:
        framework = by_type.get(type(image))
        if not (self._suits and isinstance(framework, Addressed) and framework.is_replayed):
            if is_encoded(self.pipeline, image, options):
                return EncodedCall(self.pipeline, image, options.copy()).run()
            return _call.run(self.pipeline, image, options)
        key, out, params = framework.signature(image), None, None
        if options:
            out, params = options.get("out"), options.get("params")
            fixed = None if _VARYING.issuperset(options) else tuple(map(options.get, _FIXED))
            if isinstance(params, Mapping) and any(map(is_on_gpu, params.values())):
                return _call.run(self.pipeline, image, options)
            if (fixed and not _ALLOWED.issuperset(options)) or not (out is None or type(out) is type(image)):
                return _call.run(self.pipeline, image, options)
            # Without params, a result has the shape that their declared values give.
            key = key, out is None or framework.signature(out), params is None, fixed

        if known := self._known.get(key):
            replay, allocate, gpu = known
            if out is None:
                made = allocate()
            else:
                framework.mark_changed(made := out)
            stream = 0 if gpu == HOST else framework.stream(gpu)
            if replay(framework.address(image), framework.address(made), stream, params):
                return made
        return self._record(key, framework, image, options)

    def _record(self, key: Hashable, framework: Addressed, image: Any, options: dict[str, Any]) -> Any:
        call = _call.planned(self.pipeline, image, options.copy())
        made = call.run()
        replay = call.native.replay(
            call.main[0], framework.address(image), call.output, framework.address(made)
        )
        if replay and len({call.home, call.output.gpu} - {HOST}) < 2:  # Two GPUs have two streams.
            if len(self._known) >= _MOST:
                self._known.clear()
            self._known[key] = (
                replay.run,
                framework.allocator(call.result, call.home),
                max(call.home, call.output.gpu),
            )
        return made
