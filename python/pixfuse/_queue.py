"""Many frames through one pipeline, several at a time."""

from __future__ import annotations

import collections
import contextlib
import itertools
import os
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from . import _call, _native
from ._encoded import EncodedCall, is_encoded
from ._pipeline import Options, Pipeline

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Frames:
    """The frames in flight. It waits for them in Python, where Ctrl-C can end the wait and the frames."""

    def __init__(self, pipeline: _native.Pipeline, depth: int) -> None:
        self._native, self._depth = _native.Queue(pipeline, depth), depth
        self.start_afresh()
        _all_frames.add(self)

    def start_afresh(self) -> None:
        self._changed = threading.Condition()
        self._in_flight = 0
        self._reporter: int | None = None  # The thread that is running a future's callbacks.

    def submit(self, call: _call.Call | EncodedCall, buffer: _native.Buffer | None) -> Future[Any]:
        future = _Future(self)

        def done(error: BaseException | None) -> None:
            self._reporter = threading.get_ident()
            try:
                if error is not None:
                    raise error
                future.set_result(call.collect())
            except BaseException as failure:
                future.set_exception(failure)
            finally:
                self._reporter = None
                self._count(-1)

        with _ending_on_ctrl_c(self):
            if not self._is_in_callback():
                self._wait_until(self._depth - 1)
            call.submit(self._native, done, buffer)
            self._count(1)
        return future

    def wait(self) -> None:
        with _ending_on_ctrl_c(self):
            if not self._is_in_callback():  # Which the native queue refuses.
                self._wait_until(0)
            self._native.wait()

    def close(self) -> None:
        """When the queue is collected, or the program ends."""
        main = threading.main_thread()
        if threading.get_ident() != main.ident:  # It may be one of the queue's own threads.
            threading.Thread(target=self._native.wait).start()
            return
        if not main.is_alive() and isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
            self.interrupt()
        try:
            self.wait()
        finally:
            self._native.wait()  # After Ctrl-C too, or the last frame would destroy its own queue.

    def interrupt(self) -> None:
        self._native.interrupt()

    def _is_in_callback(self) -> bool:
        return self._reporter == threading.get_ident()

    def _count(self, change: int) -> None:
        with self._changed:
            self._in_flight += change
            self._changed.notify_all()

    def _wait_until(self, in_flight: int) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._in_flight <= in_flight)


@contextlib.contextmanager
def _ending_on_ctrl_c(frames: _Frames | None) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if frames is not None:
            frames.interrupt()
        raise


_all_frames: weakref.WeakSet[_Frames] = weakref.WeakSet()


def _leave_frames_to_parent() -> None:
    for frames in _all_frames:
        frames.start_afresh()


os.register_at_fork(after_in_child=_leave_frames_to_parent)


class _Future(Future[Any]):
    def __init__(self, frames: _Frames) -> None:
        super().__init__()
        self._frames = weakref.ref(frames)  # A future that is kept is not to keep the threads.
        self.set_running_or_notify_cancel()

    def result(self, timeout: float | None = None) -> Any:
        with _ending_on_ctrl_c(self._frames()):
            return super().result(timeout)

    def exception(self, timeout: float | None = None) -> BaseException | None:
        with _ending_on_ctrl_c(self._frames()):
            return super().exception(timeout)


def _frame(pipeline: _native.Pipeline, image: Any, options: dict[str, Any]) -> _call.Call | EncodedCall:
    return (EncodedCall if is_encoded(pipeline, image, options) else _call.planned)(pipeline, image, options)


class FrameQueue:
    """While one frame goes up to the GPU, another is computed and a third comes down.

    Frames complete in order, but run side by side, so none may read what another writes. Leaving a `with`
    block waits for them. Ctrl-C ends those that run on the CPU. A list of files is one frame.

    Args:
        pipeline: What each frame goes through.
        depth: The most frames in flight.
    """

    def __init__(self, pipeline: Pipeline, depth: int = 4) -> None:
        self._pipeline, self._depth = pipeline._native, depth
        self._frames = _Frames(self._pipeline, depth)
        weakref.finalize(self, self._frames.close)  # Also at exit, while callbacks can still run.

    def submit(self, image: Any = None, /, **options: Unpack[Options]) -> Future[Any]:
        """Starts what calling the pipeline would do, once there is room. Leave its arrays alone meanwhile."""
        return self._frames.submit(_frame(self._pipeline, image, dict(options)), None)

    def map(self, images: Iterable[Any], /, **options: Unpack[Options]) -> Iterator[Any]:
        """Yields the result of each image in turn, and reads only `depth` images ahead.

        An iterator may fill the same array again, as each image is copied before the next is asked for. Those
        of a list or a tuple are read where they lie. With `out`, which they all share, they go one at a time.
        """
        depth = self._depth if options.get("out") is None else 1
        needs_copies = depth > 1 and type(images) not in (list, tuple)
        buffers = itertools.cycle([_native.Buffer() if needs_copies else None for _ in range(depth)])
        pending: collections.deque[Future[Any]] = collections.deque()
        source = iter(images)
        with _ending_on_ctrl_c(self._frames):
            while True:
                try:
                    call = _frame(self._pipeline, next(source), dict(options))
                    pending.append(self._frames.submit(call, next(buffers)))
                except Exception as end:
                    yield from (future.result() for future in pending)  # Earlier frames come before an error.
                    if isinstance(end, StopIteration):
                        return
                    raise
                if len(pending) == depth:
                    yield pending.popleft().result()

    def wait(self) -> None:
        """Returns when no frame is in flight."""
        self._frames.wait()

    def __enter__(self) -> FrameQueue:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            self._frames.interrupt()
        self.wait()
