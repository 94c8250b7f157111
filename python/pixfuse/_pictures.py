"""Arrays and Frames as the pictures that the native module takes."""

from __future__ import annotations

from typing import Any

from . import _native
from ._errors import ViewError
from ._frame import Frame, meaning_of
from ._frameworks import HOST, Framework, framework_of
from ._meaning import Meaning, describe
from ._streams import Streams


def picture_of(image: Any, meaning: Meaning, streams: Streams) -> tuple[_native.Picture, Framework]:
    """Copies only an array whose strides no view has. `streams` learns of those on a GPU."""
    if isinstance(image, Frame):
        planes, meaning = image.planes, meaning_of(image).over(meaning)
        framework, exported = framework_of(planes[0]), [framework_of(p).export(p) for p in planes]
    else:
        planes, framework = (image,), framework_of(image)
        exported = [framework.export(image)]
    description = describe(framework.meaning(planes[0], meaning))
    picture = _native.picture_of(exported, description, False)
    if picture is None:
        copies = [packed(plane, streams) for plane in planes]
        picture = _native.picture_of([framework_of(c).export(c) for c in copies], description, False)
        assert picture is not None
    if (gpu := picture.gpu) != HOST:
        for plane in planes:
            streams.add(framework_of(plane), gpu)
    return picture, framework


def picture_to_write(frame: Frame, streams: Streams) -> _native.Picture:
    planes = frame.planes
    description = describe(framework_of(planes[0]).meaning(planes[0], meaning_of(frame)))
    picture = _native.picture_of([framework_of(p).export_to_write(p) for p in planes], description, True)
    if picture is None:
        raise ViewError("the pixels of each row of a Frame given as out have to lie side by side")
    for plane in planes:
        streams.add(framework_of(plane), picture.gpu)
    return picture


def packed(array: Any, streams: Streams) -> Any:
    """A copy in C order."""
    framework = framework_of(array)
    with streams.of(framework, framework.gpu(array)):
        return framework.pack(array)
