"""The CUDA streams of one call, and their order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from . import _native
from ._frame import planes_of
from ._frameworks import HOST, Framework, framework_of

_ALREADY_CURRENT = nullcontext()


class Streams:
    """The stream that a run joins, and the one on which each framework works on its arrays.

    The run takes the stream of the first framework that has an array on its GPU. It comes after the work on
    every other stream, and before their later work. So a framework may also free, on its own stream, an array
    that the run has yet to read.

    Args:
        gpu: The run's, if the caller has chosen one. Otherwise it is that of the first array on a GPU.
        given: A stream in place of that first framework's current one.
    """

    __slots__ = ("_by_place", "_given", "_has_first", "gpu", "stream")

    def __init__(self, gpu: int = HOST, given: int | None = None) -> None:
        self.gpu, self.stream, self._given, self._has_first = gpu, given or 0, given, False
        self._by_place: dict[tuple[Framework, int], int] = {}

    def add(self, framework: Framework, gpu: int) -> None:
        """Takes note of an array of the call."""
        if gpu == HOST or (framework, gpu) in self._by_place:
            return
        if self.gpu == HOST:
            self.gpu = gpu
        stream = framework.stream(gpu)
        if gpu == self.gpu and not self._has_first:
            self._has_first = True
            if self._given is None:
                self.stream = stream
            elif framework.follows_streams:
                stream = self._given
        self._by_place[framework, gpu] = stream

    def of(self, framework: Framework, gpu: int) -> AbstractContextManager[object]:
        """Within it, in any thread, the framework allocates and copies on its stream for this call."""
        if gpu == HOST:
            return _ALREADY_CURRENT
        self.add(framework, gpu)
        stream = self._by_place[framework, gpu]
        return _ALREADY_CURRENT if stream == framework.stream(gpu) else framework.use_stream(gpu, stream)

    def others(self) -> set[tuple[int, int]]:
        """Each GPU and stream, but for the run's own."""
        return {(gpu, stream) for (_, gpu), stream in self._by_place.items()} - {(self.gpu, self.stream)}

    def before_run(self) -> None:
        for gpu, stream in self.others():
            if gpu == self.gpu:
                _native.order_streams(gpu, stream, self.stream)
            else:  # The run copies from that GPU, and returns only once it is complete.
                _native.wait(gpu, stream)

    def after_run(self) -> None:
        if not all(framework.follows_streams for framework, _ in self._by_place):
            _native.wait(self.gpu, self.stream)
            return
        for gpu, stream in self.others():
            if gpu == self.gpu:
                _native.order_streams(gpu, self.stream, stream)

    def wait(self) -> None:
        """Returns when the work on every framework's stream is complete."""
        for (_, gpu), stream in self._by_place.items():
            _native.wait(gpu, stream)


def wait(result: Any, *, stream: int | None = None) -> None:
    """Returns when what a call has returned is complete, and raises the error of any run on its GPU.

    `stream` is the call's own `stream=`, if it had one. For arrays in host memory there is nothing to do.
    """
    streams = Streams(given=stream)
    for array in _arrays_in(result):
        framework = framework_of(array)
        streams.add(framework, framework.gpu(array))
    streams.wait()


def _arrays_in(result: Any) -> Iterator[Any]:
    if isinstance(result, (Mapping, list, tuple)):
        for part in result.values() if isinstance(result, Mapping) else result:
            yield from _arrays_in(part)
    else:
        yield from planes_of(result)
