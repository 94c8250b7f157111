"""Moves boxes and keypoints, step by step, so that what a crop has cut off stays outside."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import ViewError
from ._frameworks import framework_of

Steps = list[list[float]]
"""For each image, and for each step in turn: the matrix by rows, and the width and height of its result."""
_NUMBERS_IN_STEP = 11
_Floats = NDArray[np.float64]
_Moved = tuple[list[Any], list[Any]]


def move_boxes(given: list[Any], steps: Steps) -> _Moved:
    """Each becomes the box around its corners. Gives them by image, and whether each is still inside."""
    for boxes in given:
        if (form := getattr(getattr(boxes, "format", None), "name", "XYXY")) != "XYXY":
            raise ViewError(
                f"boxes are left, top, right and bottom, so convert these from {form} to XYXY first"
            )
    arrays = [_as_array(boxes, "boxes have 4 numbers each", lambda length: length == 4) for boxes in given]
    boxes = np.concatenate([own.reshape(-1, 4) for own in arrays])
    inside = np.ones(len(boxes), bool)
    for matrices, sizes in _steps_of_each(arrays, steps):
        corners, in_front = _apply(matrices, boxes[:, [[0, 1], [2, 1], [0, 3], [2, 3]]])
        boxes = np.concatenate([corners.min(1), corners.max(1)], 1).clip(0, np.tile(sizes, 2))
        inside &= (boxes[:, 2:] > boxes[:, :2]).all(1) & in_front
    return _split(given, arrays, boxes, inside)


def move_keypoints(given: list[Any], steps: Steps) -> _Moved:
    """Numbers past x and y stay as they are."""
    arrays = [
        _as_array(points, "keypoints start with x and y", lambda length: length >= 2) for points in given
    ]
    points = np.concatenate([own[..., :2].reshape(-1, 2) for own in arrays])
    inside = np.ones(len(points), bool)
    for matrices, sizes in _steps_of_each(arrays, steps):
        moved, in_front = _apply(matrices, points[:, None])
        points = moved[:, 0]
        inside &= ((points >= 0) & (points <= sizes)).all(1) & in_front & (sizes > 0).all(1)
    return _split(given, arrays, points, inside)


def _as_array(given: Any, rule: str, suits: Callable[[int], bool]) -> _Floats:
    array = np.array(_native.plain(given), np.float64)
    if array.size == 0:
        return array.reshape(
            getattr(given, "shape", ()) if getattr(given, "ndim", 0) > 1 else (0, 4 if not suits(2) else 2)
        )
    if array.ndim < 2 or not suits(array.shape[-1]):
        raise ViewError(f"{rule}, in rows, but these of one image have the shape {array.shape}")
    return array


def _steps_of_each(arrays: list[_Floats], steps: Steps) -> Iterator[tuple[_Floats, _Floats]]:
    """For each step, the matrix and the size of each row's image. An image that has failed has no size."""
    table = np.zeros((len(steps), max(map(len, steps)) // _NUMBERS_IN_STEP, _NUMBERS_IN_STEP))
    table[..., [0, 4, 8]] = 1
    for padded, numbers in zip(table, steps, strict=True):
        padded.flat[: len(numbers)] = numbers
        if numbers:
            padded[len(numbers) // _NUMBERS_IN_STEP :, 9:] = numbers[-2:]
    rows = np.repeat(table, [own[..., 0].size for own in arrays], axis=0)
    for step in rows.swapaxes(0, 1):
        yield step[:, :9].reshape(-1, 3, 3), step[:, 9:]


def _apply(matrices: _Floats, points: _Floats) -> tuple[_Floats, NDArray[np.bool_]]:
    """Also says of each row whether all its points lie on this side of a perspective's horizon."""
    moved = points @ matrices[:, :, :2].swapaxes(1, 2) + matrices[:, None, :, 2]
    with np.errstate(divide="ignore", invalid="ignore"):
        return moved[..., :2] / moved[..., 2:], np.all(moved[..., 2] > 0, axis=1)


def _split(given: list[Any], arrays: list[_Floats], moved: _Floats, inside: NDArray[np.bool_]) -> _Moved:
    results: _Moved = [], []
    first = 0
    for like, array in zip(given, arrays, strict=True):
        rows, columns = slice(first, first + array[..., 0].size), moved.shape[1]
        array[..., :columns] = moved[rows].reshape(*array.shape[:-1], columns)
        is_double = str(getattr(like, "dtype", "float64")).endswith("float64")
        results[0].append(_beside(like, array if is_double else array.astype(np.float32)))
        results[1].append(_beside(like, inside[rows].reshape(array.shape[:-1])))
        first = rows.stop
    return results


def _beside(like: Any, array: NDArray[Any]) -> Any:
    """In the framework of `like`, and on its device."""
    if not hasattr(like, "__dlpack__") or isinstance(like, np.ndarray):
        return array
    module = framework_of(like).module
    return module.asarray(array, device=like.device) if module.__name__ == "torch" else module.asarray(array)
