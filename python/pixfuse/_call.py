"""One call of a pipeline: its arrays as pictures, its streams, and the arrays that its results go to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from . import _native
from ._errors import PipelineError, ViewError
from ._files import as_image
from ._frame import Frame, meaning_of, planes_of
from ._frameworks import HOST, Framework, RememberingNumPy, by_type, framework_named, framework_of
from ._meaning import PLAIN, Meaning
from ._palettes import with_indices
from ._params import rows_of, take_arrays
from ._pictures import packed, picture_of, picture_to_write
from ._streams import Streams


class Call:
    """Holds all that a run reads and writes. It changes the dict of options that it is given."""

    __slots__ = (
        "_finish",
        "_kept",  # A list's arrays, of which the native call has only the addresses.
        "_out",
        "_outputs",
        "_read",
        "arrays",
        "framework",
        "further",
        "home",
        "item_params",
        "main",
        "native",
        "output",
        "result",
        "streams",
    )

    def __init__(
        self, pipeline: _native.Pipeline, image: Any, options: dict[str, Any], streams: Streams | None = None
    ) -> None:
        meaning, inputs, into, gpu, stream, self._out = PLAIN, None, None, HOST, None, None
        arrays: dict[str, Frame] = {}
        self.arrays: dict[str, Frame] = {}
        if options:
            as_given = {key: options.get(key) for key in ("params", "item_params")}
            arrays = take_arrays(options)
            if not options.keys().isdisjoint(Meaning._fields):
                meaning = Meaning._make(options.pop(key, None) for key in Meaning._fields)
            inputs, into = options.pop("inputs", None), options.pop("into", None)
            stream, self._out = options.pop("stream", None), options.pop("out", None)
            if (device := options.get("device")) is not None:
                gpu = _native.gpu_named(str(device))
            if (item_params := options.get("item_params")) is not None:
                options["item_params"] = rows_of(item_params)
            if options.pop("on_error", None) is not None:
                raise ViewError("on_error goes with files, and not all of these images are files")
            if self._out is None and options.get("region") is not None:
                raise ViewError("a region is a part of an image that exists; give out= too")

        image = with_indices(
            pipeline, image, meaning, options, into in (None, "pillow") and self._out is None
        )
        self.streams = streams = streams or Streams(gpu, stream)
        self.item_params: list[Mapping[str, Any]] | None = options.get("item_params")
        if isinstance(image, _native.FileRange):
            images: list[Any] = []
            found: list[tuple[_native.Picture, Framework]] = []
            self.native = _native.Call(pipeline, image, options)
        elif isinstance(image, (list, tuple)):
            images, found = self._take_list(pipeline, list(image), meaning, options)
        else:
            images = (
                [] if image is None else [as_image(image, indices=True)]
            )  # Other files are decoded in the run.
            found = [picture_of(item, meaning, streams) for item in images]
            self.native = _native.Call(pipeline, [picture for picture, _ in found], False, options)
        self.main = [picture for picture, _ in found]
        self._read, self.further = images, {}
        if inputs:
            inputs = {name: as_image(given) for name, given in inputs.items()}
            self._read = [*images, *inputs.values()]
            for name, array in inputs.items():
                found.append(picture_of(array, PLAIN, streams))
                self.further[name] = found[-1][0]
                self.native.add_input(name, found[-1][0])
        if arrays:
            self._take_arrays(arrays, as_given)

        # Results go beside the input, unless they are asked for in another framework.
        self.framework = found[0][1] if found else framework_named("numpy")
        if into and into != self.framework.name:
            self.framework = framework_named(into)
        if not self.main and self.framework.name == "numpy" and self.native.has_unusual_alpha():
            self.framework = RememberingNumPy(self.framework.module)
        self.home = self.main[0].gpu if self.main and not into else self.framework.home(streams.gpu)
        self._finish = self.framework.finisher(pipeline, self.native, images, self.main)

    def _take_arrays(self, arrays: dict[str, Frame], as_given: dict[str, Any]) -> None:
        """Params stay on their GPU, unless the pipeline turns out to need one on the host."""
        pictures = {name: picture_of(array, PLAIN, self.streams)[0] for name, array in arrays.items()}
        for name, picture in pictures.items():
            self.native.add_input(name, picture)
        try:
            self.native.results(guesses=True)
        except PipelineError:
            self.item_params = None if as_given["item_params"] is None else rows_of(as_given["item_params"])
            self.native.set_params(as_given | {"item_params": self.item_params})
        else:
            self.further |= pictures
            self.arrays = arrays
            self._read = [*self._read, *arrays.values()]

    def _take_list(
        self, pipeline: _native.Pipeline, images: list[Any], meaning: Meaning, options: dict[str, Any]
    ) -> tuple[list[Any], list[tuple[_native.Picture, Framework]]]:
        """Gives the arrays that are left to look at, and their pictures. The first may speak for all."""
        framework = by_type.get(type(images[0])) if images else None
        if framework is not None and framework.are_plain(images):
            first = picture_of(images[0], meaning, self.streams)
            self.native, self._kept = _native.Call(pipeline, [first[0]], True, options), images
            if self.native.add_rest(first[0], images):
                return images[:1], [first]
        indices = bool(meaning.labels) or pipeline.takes_labels()
        images = [as_image(item, indices) for item in images]
        found = [picture_of(item, meaning, self.streams) for item in images]
        self.native = _native.Call(pipeline, [picture for picture, _ in found], True, options)
        return images, found

    def place_outputs(self, results: list[_native.Result]) -> None:
        """Finds each result its array: one of the caller's, or a new one."""
        given, streams = self._out, self.streams
        if given is not None and not isinstance(given, Mapping):
            given = {results[-1].name: given}
        if given and (unknown := given.keys() - {result.name for result in results}):
            raise PipelineError(
                f"the pipeline has no output {unknown.pop()!r}, only {', '.join(r.name for r in results)}"
            )
        self._outputs: list[tuple[_native.Result, Any, Any, _native.Picture]] = []
        for result in results:
            target = given.get(result.name) if given else None
            if target is not None:
                array, picture = self._write_to(target, result)
            elif self.home == HOST:
                array, picture = self.framework.allocate(result, HOST)
            else:
                with streams.of(self.framework, self.home):
                    array, picture = self.framework.allocate(result, self.home)
            if result is not results[-1]:
                self.native.add_output(result.name, picture)
            self._outputs.append((result, target, array, picture))
        self.result, self.output = result, picture
        if streams.gpu != HOST:
            self.native.set_stream(streams.gpu, streams.stream)

    def place_alike(self) -> None:
        """Places the outputs of a call that cannot be split into a run for each image."""
        if (results := self.native.results()) is None:
            raise ViewError("the images come out at different sizes or formats; give them one at a time")
        self.place_outputs(results)

    def run(self) -> Any:
        """Returns the one result, or all by name."""
        self.start()
        try:
            self.native.run(self.output)
        finally:
            if self.streams.gpu != HOST:
                self.streams.after_run()
        return self.deliver()

    def submit(
        self,
        queue: _native.Queue,
        done: Callable[[BaseException | None], None],
        buffer: _native.Buffer | None,
    ) -> None:
        """With a buffer, the main input is copied to that, and is free for other use on return."""
        self.start()
        if buffer is not None:
            self.native.copy_input(buffer)
        self.native.submit(queue, self.output, done)

    def collect(self) -> Any:
        """What `run` would return, once a queue's run is complete. Then so are all the caller's arrays."""
        made = self.deliver()
        if any(target is not None and array is not None for _, target, array, _ in self._outputs):
            self.streams.wait()
        return made

    def start(self) -> None:
        for image in self._read:
            for plane in planes_of(image):
                framework_of(plane).refuse_gradient(plane, "an input")
        if self._out is not None:
            written = [
                p for _, target, _, _ in self._outputs if target is not None for p in planes_of(target)
            ]
            for plane in written:
                framework_of(plane).refuse_gradient(plane, "out")
            for plane in written:
                framework_of(plane).mark_changed(plane)
        if self.streams.gpu != HOST:
            self.streams.before_run()

    def deliver(self) -> Any:
        made = {}
        for index, (result, target, array, picture) in enumerate(self._outputs):
            if target is None:
                target = self._finish(array, result, index)
            elif array is not None:
                framework = framework_of(target)
                with self.streams.of(framework, picture.gpu):
                    framework.assign(target, array)
            made[result.name] = target
        return target if len(made) == 1 else made

    def _write_to(self, target: Any, result: _native.Result) -> tuple[Any, _native.Picture]:
        """The picture to write, after an array to write in the target's place if no view has its strides."""
        if isinstance(target, Frame):
            return None, picture_to_write(target, self.streams)
        framework, copy = framework_of(target), None
        if (picture := result.within(framework.export_to_write(target))) is None:
            copy = packed(target, self.streams)
            picture = result.within(framework.export_to_write(copy))
            assert picture is not None
        self.streams.add(framework, picture.gpu)
        return copy, picture


def planned(pipeline: _native.Pipeline, image: Any, options: dict[str, Any]) -> Call:
    """A call with its outputs in place, which is refused if its images come out unlike."""
    call = Call(pipeline, image, options)
    call.place_alike()
    return call


def run(pipeline: _native.Pipeline, image: Any, options: dict[str, Any]) -> Any:
    return complete(pipeline, Call(pipeline, image, options.copy()), image, options)


def complete(pipeline: _native.Pipeline, call: Call, image: Any, options: dict[str, Any]) -> Any:
    """Runs a call that was made of those."""
    if (results := call.native.results(guesses=True)) is not None:
        call.place_outputs(results)
        try:
            return call.run()
        except ViewError:
            if call.native.results() is not None:
                raise
    return _run_each(pipeline, call, image, options)


def _run_each(pipeline: _native.Pipeline, whole: Call, image: Any, options: dict[str, Any]) -> Any:
    """Images that come out unlike each other: a list of results, or one for each output."""
    is_list = isinstance(image, (list, tuple))
    results = []
    for index, own in enumerate(options_for_each(whole, len(whole.item_params or image), options)):
        item = image and image[index] if is_list or image is None else _item_of(image, whole.main[0], index)
        item = as_image(item, own.get("labels") or pipeline.takes_labels())
        results.append(run(pipeline, item, own | {"layout": _one_image(options.get("layout"))}))
    if isinstance(results[0], dict):
        return {name: [result[name] for result in results] for name in results[0]}
    return results


def options_for_each(whole: Call, images: int, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Those of a call on each image alone."""
    if options.get("out") is not None:
        raise ViewError(
            "the images come out at different sizes or formats, so no one out= holds them; "
            "bring all to one, with resize or letterbox"
        )
    further = {name: as_image(given) for name, given in (options.get("inputs") or {}).items()} | whole.arrays
    batches = {name: picture for name, picture in whole.further.items() if picture.batch > 1}
    shared = whole.native.padded_params()
    for index in range(images):
        inputs = {**further, **{name: _item_of(further[name], it, index) for name, it in batches.items()}}
        params = {**shared, **(whole.item_params[index] if whole.item_params else {})}
        params = {name: value for name, value in params.items() if name not in whole.arrays}
        first_index = (options.get("first_index") or 0) + index
        yield options | {"inputs": inputs, "params": params, "item_params": None, "first_index": first_index}


def _item_of(batch: Any, picture: _native.Picture, index: int) -> Any:
    place: tuple[int, ...] = ()
    for extent in reversed(picture.batch_extents[1:]):
        index, rest = divmod(index, extent)
        place = (rest, *place)
    if isinstance(batch, Frame):
        meaning: Any = batch.meaning | {"layout": _one_image(meaning_of(batch).layout)}
        return Frame(*(plane[(index, *place)] for plane in batch.planes), **meaning)
    return batch[(index, *place)]


def _one_image(layout: str | None) -> str | None:
    return layout and layout.lower().lstrip("nbtdz")
