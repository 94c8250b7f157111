"""One call of a pipeline: its arrays as pictures, its stream, and the arrays that its results go to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from . import _native
from ._errors import PipelineError, ViewError
from ._frame import MEANING, PLAIN, Frame, describe, picture_of, picture_to_write
from ._frameworks import HOST, Framework, framework_named, framework_of


class Call:
    """It holds all that a run reads and writes. It takes the options for its own."""

    __slots__ = (
        "_further",
        "_gpu",
        "_out",
        "_outputs",
        "_stream",
        "framework",
        "home",
        "main",
        "native",
        "output",
        "result",
    )

    def __init__(self, pipeline: _native.Pipeline, image: Any, options: dict[str, Any]) -> None:
        description, inputs, into, stream, self._out = PLAIN, None, None, None, None
        if options:
            if not options.keys().isdisjoint(MEANING):
                description = describe({key: options.pop(key, None) for key in MEANING})
            inputs, into = options.pop("inputs", None), options.pop("into", None)
            stream, self._out = options.pop("stream", None), options.pop("out", None)

        self._gpu, self._stream = HOST, stream
        is_list = isinstance(image, (list, tuple))
        if is_list:
            found = [picture_of(item, description) for item in image]
        else:
            found = [] if image is None else [picture_of(image, description)]
        self.main = [picture for picture, _ in found]
        self.native = _native.Call(pipeline, self.main, is_list, options)
        self._further = {name: picture_of(array) for name, array in inputs.items()} if inputs else {}
        for name, further in self._further.items():
            self.native.add_input(name, further[0])
            found.append(further)
        for picture, framework in found:
            if picture.gpu != HOST:
                self._join(framework, picture.gpu)
                break

        # Results go beside the input, unless they are asked for in another framework.
        if into is None and self.main:
            self.framework, self.home = found[0][1], self.main[0].gpu
        else:
            self.framework = (
                framework_named(into) if into else found[0][1] if found else framework_named("numpy")
            )
            self.home = max(self.native.gpu, self._gpu) if self.framework.uses_gpus else HOST
        if self._out is None and options.get("region") is not None:
            raise ViewError("a region is a part of an image that exists; give out= too")

    def place_outputs(self, results: list[_native.Result]) -> None:
        """Finds each result its array: one of the caller's, or a new one."""
        given = self._out
        if given is not None and not isinstance(given, Mapping):
            given = {results[-1].name: given}
        if given and (unknown := given.keys() - {result.name for result in results}):
            raise PipelineError(
                f"the pipeline has no output {unknown.pop()!r}, only {', '.join(r.name for r in results)}"
            )
        self._outputs: list[tuple[_native.Result, Any, Any, _native.Picture]] = []
        for result in results:
            target = given.get(result.name) if given else None
            if target is None:
                framework = self.framework
                array, picture = framework.allocate(result, self.home)
            else:
                framework, array, picture = self._write_to(target, result)
            if self._gpu == HOST and picture.gpu != HOST:
                self._join(framework, picture.gpu)
            if result is not results[-1]:
                self.native.add_output(result.name, picture)
            self._outputs.append((result, target, array, picture))
        self.result, self.output = result, picture
        if self._stream:
            self.native.set_stream(self._stream)

    def finish(self) -> Any:
        """Once the run is under way or done: its one result, or all by name."""
        if self._gpu != HOST and not self.framework.follows_streams:
            _native.wait(self._gpu, self._stream or 0)
        made = {}
        for result, target, array, _ in self._outputs:
            if target is None:
                target = self.framework.finish(array, result)
            elif array is not None:
                target[...] = array
            made[result.name] = target
        return target if len(made) == 1 else made

    def _join(self, framework: Framework, gpu: int) -> None:
        self._gpu = gpu
        if self._stream is None:
            self._stream = framework.stream(gpu)

    @staticmethod
    def _write_to(target: Any, result: _native.Result) -> tuple[Framework, Any, _native.Picture]:
        """With an array to write in its place, if no view has its strides."""
        if isinstance(target, Frame):
            return framework_of(target.planes[0]), None, picture_to_write(target)
        framework = framework_of(target)
        if (picture := result.within(framework.export_to_write(target))) is not None:
            return framework, None, picture
        packed = framework.pack(target)
        picture = result.within(framework.export_to_write(packed))
        assert picture is not None
        return framework, packed, picture


def planned(pipeline: _native.Pipeline, image: Any, options: dict[str, Any]) -> Call:
    """For what takes one run alone."""
    call = Call(pipeline, image, options)
    results = call.native.results()
    if results is None:
        raise ViewError("the images come out at different sizes or formats; give them one at a time")
    call.place_outputs(results)
    return call


def run(pipeline: _native.Pipeline, image: Any, options: dict[str, Any]) -> Any:
    call = Call(pipeline, image, options.copy())
    results = call.native.results()
    if results is None:
        return _run_each(pipeline, image, options)
    call.place_outputs(results)
    call.native.run(call.output)
    return call.finish()


def _run_each(pipeline: _native.Pipeline, image: Any, options: dict[str, Any]) -> Any:
    """Images that come out unlike each other: a list of results, or one for each output."""
    if options.get("out") is not None:
        raise ViewError(
            "the images come out at different sizes or formats, so no one out= holds them; "
            "bring all to one, with resize or letterbox"
        )
    item_params = options.pop("item_params", None)
    images = len(item_params or image)
    is_list = isinstance(image, (list, tuple))
    if layout := options.get("layout"):
        options["layout"] = layout.removeprefix("n")

    def own(whole: Any, index: int) -> Any:
        if isinstance(whole, Frame):
            layout = whole.meaning["layout"]
            meaning: Any = whole.meaning | {"layout": layout and str(layout).removeprefix("n")}
            return Frame(*(plane[index] for plane in whole.planes), **meaning)
        return whole[index]

    further = options.get("inputs") or {}
    batches = {name: array for name, array in further.items() if picture_of(array)[0].batch > 1}
    results = []
    for index in range(images):
        inputs = {**further, **{name: own(array, index) for name, array in batches.items()}}
        params = {**(options.get("params") or {}), **(item_params[index] if item_params else {})}
        item = None if image is None else image[index] if is_list else own(image, index)
        results.append(run(pipeline, item, options | {"inputs": inputs, "params": params}))
    if isinstance(results[0], dict):
        return {name: [result[name] for result in results] for name in results[0]}
    return results
