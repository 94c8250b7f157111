"""A pipeline as a stage of Ray Data. It needs `pip install 'pixfuse[ray]'`."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy

from ._errors import DeviceError, Error
from ._files import read
from ._pipeline import Options, Pipeline

if TYPE_CHECKING:
    from ray.data import Dataset
    from typing_extensions import Unpack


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
        options: Options,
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
        kept, outputs = [], []
        for row, source in enumerate(batch[self._column]):
            try:
                outputs.append(self._run(source))
                kept.append(row)
            except Error as error:
                named = isinstance(source, str) and str(error).startswith(source)
                name = (
                    source
                    if isinstance(source, str)
                    else batch["path"][row]
                    if "path" in batch
                    else "an image"
                )
                message = str(error) if named else f"{name}: {error}"
                if self._report is None or isinstance(error, DeviceError):  # The next would fare no better.
                    raise type(error)(message) from None
                self._report(message)
        if not kept:
            return
        is_path = isinstance(batch[self._column][0], str)
        columns = {name: values[kept] for name, values in batch.items() if is_path or name != self._column}
        for name in outputs[0]:
            columns[name] = _column_of([output[name] for output in outputs])
        yield columns

    def _run(self, source: Any) -> dict[str, Any]:
        image = read(source) if isinstance(source, (str, bytes, os.PathLike)) else source
        made = self._pipeline(image, **self._options)
        return made if isinstance(made, dict) else {self._result: made}


def _column_of(arrays: list[Any]) -> Any:
    if len({(array.shape, array.dtype) for array in arrays}) == 1:
        return numpy.stack(arrays)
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
    **options: Unpack[Options],
) -> Dataset:
    """Runs each row's image through the pipeline, on a pool of actors.

    Args:
        dataset: Its other columns are kept, as is a column of paths.
        pipeline: With several outputs, each becomes a column under its own name.
        column: The one that holds paths, the bytes of files, or arrays.
        result: The column to make.
        on_error: Whether a bad file ends the job, or is reported and left out. A failing GPU always ends it.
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
    defaults: Options = {"device": "cuda" if gpus else "cpu", "threads": cpus}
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
