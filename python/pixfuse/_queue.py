"""Many frames through one pipeline, several at a time."""

from __future__ import annotations

import collections
import threading
import weakref
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from . import _call, _native
from ._errors import Error, PipelineError
from ._pipeline import Options, Pipeline

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _close(queue: _native.Queue) -> None:
    try:
        queue.wait()
    except PipelineError:  # The garbage collector has run in one of the queue's own threads.
        threading.Thread(target=queue.wait).start()


class FrameQueue:
    """While one frame goes up to the GPU, another is computed and a third comes down.

    Frames complete in order, but run side by side, so none may read what another writes. Leaving a `with`
    block waits for them.

    Args:
        pipeline: What each frame goes through.
        depth: The most frames in flight.
    """

    def __init__(self, pipeline: Pipeline, depth: int = 4) -> None:
        self._pipeline, self._depth = pipeline, depth
        self._native = _native.Queue(pipeline._native, depth)
        weakref.finalize(self, _close, self._native)  # Also at exit, while callbacks can still run.

    def submit(self, image: Any = None, /, **options: Unpack[Options]) -> Future[Any]:
        """Starts what calling the pipeline would do, once there is room. Leave its arrays alone meanwhile."""
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        call = _call.planned(self._pipeline._native, image, dict(options))

        def done(error: BaseException | None) -> None:
            try:
                if error is not None:
                    raise error
                future.set_result(call.finish())
            except BaseException as failure:
                future.set_exception(failure)

        call.native.submit(self._native, call.output, done)
        return future

    def map(self, images: Iterable[Any], /, **options: Unpack[Options]) -> Iterator[Any]:
        """Yields the result of each image in turn, and reads only `depth` images ahead."""
        pending: collections.deque[Future[Any]] = collections.deque()
        for image in images:
            try:
                pending.append(self.submit(image, **options))
            except Error:
                yield from (future.result() for future in pending)  # The earlier frames come before an error.
                raise
            if len(pending) == self._depth:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)

    def wait(self) -> None:
        """Returns when no frame is in flight."""
        self._native.wait()

    def __enter__(self) -> FrameQueue:
        return self

    def __exit__(self, *_: object) -> None:
        self.wait()
