"""A call on image files, which decodes them where it computes."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from . import _native
from ._call import Call, options_for_each
from ._errors import Error, ViewError
from ._files import MAX_PIXELS, is_file
from ._frame import planes_of
from ._frameworks import HOST, framework_named, framework_of
from ._meaning import Meaning
from ._params import take_arrays
from ._streams import Streams

_PER_THREAD_STREAM = 2


def is_encoded(pipeline: _native.Pipeline, image: Any, options: Mapping[str, Any]) -> bool:
    """Whether it is a file, or a list of nothing else. Labels are read first, as arrays of their indices."""
    are_files = (
        bool(image) and all(map(is_file, image)) if isinstance(image, (list, tuple)) else is_file(image)
    )
    return are_files and not options.get("labels") and not pipeline.takes_labels()


class EncodedCall:
    """Making one only notes the caller's streams, so that any thread can do the rest."""

    def __init__(self, pipeline: _native.Pipeline, image: Any, options: dict[str, Any]) -> None:
        for key in Meaning._fields:
            if options.pop(key, None) is not None:
                raise ViewError(f"{key}= describes an array, and this is a file; read it first")
        self._pipeline, self._options = pipeline, options
        self._is_list = isinstance(image, (list, tuple))
        self._sources = [_source(file) for file in (image if self._is_list else [image])]
        self._on_error: Callable[[int, Error], object] | None = options.pop("on_error", None)
        self._streams = _streams_for(options)
        self._made: Any = None

    def run(self, guesses: bool = True) -> Any:
        """A wrong guess that all results are alike starts the run anew, which no pipe or `out` could bear."""
        guesses &= self._options.get("out") is None and all(type(it) is bytes for it in self._sources)
        files, whole = self._open()
        if (results := whole.native.results(guesses)) is None:
            return self._run_each(files, whole)
        whole.place_outputs(results)
        try:
            self._finish(files, [whole])
        except ViewError:
            if whole.native.results() is not None:
                raise
            return self.run(guesses=False)
        return whole.deliver()

    def run_each(self) -> Any:
        """Gives a list of what a call on each file alone would, and None for one that fails."""
        return self._run_each(*self._open())

    def inspect(self, look: Callable[[_native.Files, _native.Call, _native.Picture], Any]) -> Any:
        files, whole = self._open()
        whole.place_alike()
        return look(files, whole.native, whole.output)

    def submit(self, queue: _native.Queue, done: Callable[[BaseException | None], None], _: object) -> None:
        """As `Call.submit`, but `_source` has already copied what the caller could change."""

        def work() -> None:
            self._made = self.run()
            if self._streams.gpu != HOST:
                _native.wait(self._streams.gpu, self._streams.stream)

        if self._streams.stream == _PER_THREAD_STREAM:  # The default stream waits for each thread's.
            self._streams.stream = 0
        queue.submit(work, done)

    def collect(self) -> Any:
        return self._made

    def _open(self) -> tuple[_native.Files, Call]:
        options, streams = self._options, self._streams
        wanted = {key: options.get(key) for key in ("device", "threads", "max_gpu_bytes")}
        tolerates = self._on_error is not None
        files = _native.Files(
            self._pipeline, self._sources, wanted, streams.gpu, streams.stream, MAX_PIXELS, tolerates
        )
        self.whole = self._call(_native.FileRange(files, 0, len(self._sources), self._is_list), options)
        return files, self.whole

    def _call(self, images: _native.FileRange, options: dict[str, Any]) -> Call:
        return Call(self._pipeline, images, options.copy(), self._streams)

    def _run_each(self, files: _native.Files, whole: Call) -> Any:
        """Images that come out unlike each other are still decoded together."""
        calls: dict[int, Call] = {}
        for index, options in enumerate(options_for_each(whole, len(self._sources), self._options)):
            if files.is_good(index):
                calls[index] = self._call(_native.FileRange(files, index, 1, False), options)
                calls[index].place_alike()
        for index in self._finish(files, list(calls.values())):
            calls.pop(index, None)
        made = [calls[index].deliver() if index in calls else None for index in range(len(self._sources))]
        if isinstance(first := next((result for result in made if result is not None), None), dict):
            return {name: [result and result[name] for result in made] for name in first}
        return made

    def _finish(self, files: _native.Files, calls: list[Call]) -> list[int]:
        """Returns the images that have failed."""
        for call in calls:
            call.start()
        try:
            notes, errors = files.finish([(call.native, call.output) for call in calls])
        finally:
            if self._streams.gpu != HOST:
                self._streams.after_run()
        for note in notes:
            warnings.warn(note, stacklevel=5)
        for index, error in errors:
            assert self._on_error is not None
            self._on_error(index, error)
        return [index for index, _ in errors]


def _source(file: Any) -> bytes | str:
    """What the caller could change meanwhile is copied."""
    if type(file) is bytes:  # The test for a path takes far longer.
        return file
    return os.fsdecode(file) if isinstance(file, (str, os.PathLike)) else bytes(file)


def _streams_for(options: dict[str, Any]) -> Streams:
    """The decoder starts before any result has its array, so the stream has to be settled first."""
    device, out, into = options.get("device"), options.get("out"), options.get("into")
    streams = Streams(HOST if device is None else _native.gpu_named(str(device)), options.pop("stream", None))
    outs = out.values() if isinstance(out, Mapping) else () if out is None else (out,)
    arrays = take_arrays(options.copy())
    for array in (*(options.get("inputs") or {}).values(), *arrays.values(), *outs):
        for plane in () if is_file(array) else planes_of(array):
            framework = framework_of(plane)
            streams.add(framework, framework.gpu(plane))
    if into:
        framework = framework_named(into)
        streams.add(framework, framework.home(streams.gpu))
    return streams
