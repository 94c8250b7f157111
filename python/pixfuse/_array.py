"""A NumPy array that remembers what its last channel is. Pickles name this module and its two names."""

from __future__ import annotations

from typing import Any

import numpy


class ImageArray(numpy.ndarray[Any, Any]):
    """What `read` gives where a plain array's last channel would be mistaken.

    `alpha` is as for a `Frame`. It lasts through views, copies, arithmetic, stacking and pickling, and turns
    None where those change the number of channels, or move an alpha from the last place.
    """

    alpha: str | None = None

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, ImageArray) and _channels(source) == _channels(self):
            self.alpha = source.alpha

    def __array_wrap__(self, array: Any, *context: Any, **keywords: Any) -> Any:
        # Or a sum would be an array, where a plain array's is a number.
        return array[()] if array.ndim == 0 else super().__array_wrap__(array, *context, **keywords)

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        result = super().__array_function__(function, types, args, keywords)
        if function not in (numpy.copy, numpy.stack, numpy.concatenate) or not args:
            return result
        parts = [args[0]] if function is numpy.copy else args[0]
        alike = all(
            isinstance(part, ImageArray) and (part.alpha, _channels(part)) == (self.alpha, _channels(result))
            for part in parts
        )
        return remembering(result, self.alpha) if alike else result

    def __getitem__(self, key: Any) -> Any:
        part: Any = super().__getitem__(key)
        if isinstance(part, ImageArray) and part.alpha not in (None, "none"):
            places = numpy.arange(_channels(self), dtype="uint8").reshape(-1, *[1] * (-1 - _axis(self)))
            taken = numpy.broadcast_to(places, self.shape)[key]
            if taken.size and taken[(-1,) * taken.ndim] != len(places) - 1:
                part.alpha = None
        return part

    def __reduce__(self) -> tuple[Any, ...]:
        return remembering, (self.view(numpy.ndarray), self.alpha)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return self.__reduce__()


def remembering(array: Any, alpha: str | None) -> ImageArray:
    view: ImageArray = array.view(ImageArray)
    view.alpha = alpha
    return view


def _axis(array: Any) -> int:
    """Of the channels, which come last unless there would be too many."""
    return -1 if array.shape[-1] <= 4 else -3


def _channels(array: Any) -> int:
    return int(array.shape[_axis(array)]) if array.ndim >= 3 else 1
