"""A pipeline as a stage of Ray Data. It needs `pip install 'pixfuse[ray]'`."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy

from ._array import remembering
from ._encoded import EncodedCall
from ._errors import Error, FileError, ViewError
from ._files import read
from ._frame import planes_of
from ._frameworks import framework_of
from ._pipeline import Pipeline, RunOptions

if TYPE_CHECKING:
    from ray.data import Dataset
    from typing_extensions import Unpack

_ALPHA_COLUMN = "{}_alpha"
"""Ray stores plain arrays, so what those of a column remember of their last channel goes beside it."""


def _log(message: str) -> None:
    logging.getLogger("pixfuse").warning("skipped %s", message)


class Stage:
    """What each actor runs: it keeps one pipeline, and so its plans and kernels, from batch to batch."""

    def __init__(
        self,
        pipeline: Pipeline,
        column: str,
        result: str,
        report: Callable[[str], None] | None,
        options: RunOptions,
    ) -> None:
        self._pipeline, self._column, self._result, self._report, self._options = (
            pipeline,
            column,
            result,
            report,
            options,
        )

    def __call__(self, batch: dict[str, Any]) -> Iterator[dict[str, Any]]:
        if self._column not in batch:
            raise KeyError(f"the dataset has no column {self._column!r}, only {', '.join(batch)}")
        sources, kept, outputs = batch[self._column], [], []
        if sources.ndim == 1 and sources.dtype.kind in "biufc":
            raise ViewError(f"the column {self._column!r} holds numbers, not paths, bytes or arrays")
        alpha_column = _ALPHA_COLUMN.format(self._column)
        ready = self._run_on_jpegs(sources)
        for row, source in enumerate(sources):
            image = None
            try:
                if (made := ready.get(row)) is None:
                    image = _image_in(source, batch[alpha_column][row] if alpha_column in batch else None)
                    made = self._pipeline(image, **self._options)
            except Error as error:
                name = source if _is_path(source) else batch["path"][row] if "path" in batch else "an image"
                message = str(error) if str(error).startswith(str(name)) else f"{name}: {error}"
                # Any other error lies with the pipeline, its options or the machine, and may strike all.
                is_bad_row = image is None and isinstance(error, (FileError, ViewError))
                if self._report is None or not is_bad_row:
                    raise type(error)(message) from None
                self._report(message)
            else:
                outputs.append(made if isinstance(made, dict) else {self._result: made})
                kept.append(row)
        if not kept:
            return
        dropped = () if _is_path(sources[kept[0]]) else (self._column, alpha_column)
        columns = {name: values[kept] for name, values in batch.items() if name not in dropped}
        for name in outputs[0]:
            arrays = [output[name] for output in outputs]
            columns[name] = _column_of(arrays)
            columns.pop(_ALPHA_COLUMN.format(name), None)
            if any(alphas := [getattr(array, "alpha", None) or "" for array in arrays]):
                columns[_ALPHA_COLUMN.format(name)] = numpy.array(alphas, object)
        yield columns

    def _run_on_jpegs(self, sources: Any) -> dict[int, Any]:
        """One call decodes them all. A row that fails is left out, and so goes alone, to get its message."""
        rows = [row for row, source in enumerate(sources) if _is_jpeg(source)]
        if not rows or any(self._options.get(key) is not None for key in ("out", "item_params")):
            return {}
        failed: set[int] = set()
        options = {**self._options, "on_error": lambda index, _: failed.add(index)}
        try:
            made = EncodedCall(self._pipeline._native, [sources[row] for row in rows], options).run_each()
        except Error:
            return {}
        return {row: _item_of(made, index) for index, row in enumerate(rows) if index not in failed}


def _item_of(made: Any, index: int) -> Any:
    return {name: results[index] for name, results in made.items()} if isinstance(made, dict) else made[index]


def _is_jpeg(source: Any) -> bool:
    if isinstance(source, bytes):
        return source.startswith(b"\xff\xd8")
    return _is_path(source) and os.fspath(source).lower().endswith((".jpg", ".jpeg"))


def _is_path(source: Any) -> bool:
    return isinstance(source, (str, os.PathLike))


def _image_in(source: Any, alpha: Any) -> Any:
    """Raises for a file that cannot be read, and for what no options would make an image."""
    if _is_path(source) or isinstance(source, bytes):
        return read(source)
    if not isinstance(source, numpy.ndarray):
        try:
            framework_of(planes_of(source[0] if source and isinstance(source, list) else source)[0])
        except TypeError:
            raise ViewError(f"the row holds {source!r:.40}, which is no image") from None
        return source
    if source.size == 0 or source.ndim == 0 or source.dtype.kind not in "biufc":
        raise ViewError(
            f"the row holds an array of {source.dtype} and shape {source.shape}, which is no image"
        )
    return remembering(source, alpha) if isinstance(alpha, str) and alpha else source


def _column_of(arrays: list[Any]) -> Any:
    if len({(array.shape, array.dtype) for array in arrays}) == 1:
        return numpy.asarray(numpy.stack(arrays))
    column = numpy.empty(len(arrays), object)
    for row, array in enumerate(arrays):
        column[row] = array
    return column


def map_images(
    dataset: Dataset,
    pipeline: Pipeline,
    column: str,
    *,
    result: str = "image",
    on_error: Literal["raise", "skip"] = "raise",
    report: Callable[[str], None] = _log,
    actors: int | None = None,
    cpus: int = 1,
    gpus: float = 0,
    batch_size: int = 32,
    **options: Unpack[RunOptions],
) -> Dataset:
    """Runs each row's image through the pipeline, on a pool of actors.

    Args:
        dataset: Its other columns are kept, as is a column of paths.
        pipeline: With several outputs, each becomes a column under its own name.
        column: The one that holds paths, the bytes of files, or arrays.
        result: The column to make.
        on_error: Whether a bad file, or a row that is no image, ends the job or is reported and left out.
            Any other error ends it, also that of an image that does not suit the pipeline.
        report: Gets the message for each row that is left out, in the actor. By default it is logged.
        actors: How many. By default, as many as there is work and room for.
        cpus: The cores for each, which are also its threads.
        gpus: The GPUs for each, such as 1 or 0.25. With any, it computes on its GPU.
        batch_size: The rows that an actor takes at a time.
        options: Those of a call, such as `params`.
    """
    from ray.data import ActorPoolStrategy

    if on_error not in ("raise", "skip"):
        raise ValueError(f'on_error is "raise" or "skip", not {on_error!r}')
    defaults: RunOptions = {"device": "cuda" if gpus else "cpu", "threads": cpus}
    return dataset.map_batches(
        Stage,
        fn_constructor_args=(
            pipeline,
            column,
            result,
            report if on_error == "skip" else None,
            defaults | options,
        ),
        compute=ActorPoolStrategy(size=actors) if actors else ActorPoolStrategy(min_size=1),
        batch_format="numpy",
        batch_size=batch_size,
        num_cpus=cpus,
        num_gpus=gpus,
    )
