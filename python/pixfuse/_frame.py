"""Arrays, with what they cannot say for themselves, as the pictures that the native module takes."""

from __future__ import annotations

from typing import Any, Literal

from . import _native
from ._errors import ViewError
from ._frameworks import Framework, Pillow, framework_of

Layout = Literal["w", "hw", "hwc", "chw", "nhw", "nhwc", "nchw"]
Alpha = Literal["straight", "premultiplied", "none"]

MEANING = ("layout", "order", "format", "alpha", "bits")
"""The keywords that describe an array."""

PLAIN = _native.Description("", "", "", "", 0)


class Frame:
    """An array, or the planes of a YUV frame, with what its samples mean.

    A call's own `layout=`, `order=`, `format=`, `alpha=` and `bits=` say the same of its main input.

    Args:
        planes: One array, or one for each plane of `format`.
        layout: The axes, where the shape does not tell.
        order: The channels as they lie in the array, such as "bgr" for OpenCV, or "argb".
        format: One of ffmpeg's names, with any tags, such as "nv12 bt709".
        alpha: What the last of two or four channels is.
        bits: How many low bits of a uint16 are used.
    """

    def __init__(
        self,
        *planes: Any,
        layout: Layout | None = None,
        order: str | None = None,
        format: str | None = None,
        alpha: Alpha | None = None,
        bits: int | None = None,
    ) -> None:
        if not planes:
            raise ViewError("a Frame needs an array")
        self.planes = planes
        self.meaning = {"layout": layout, "order": order, "format": format, "alpha": alpha, "bits": bits}


def describe(meaning: dict[str, Any]) -> _native.Description:
    layout, order, format, alpha = (meaning.get(key) or "" for key in ("layout", "order", "format", "alpha"))
    return _native.Description(layout, order, format, alpha, meaning.get("bits") or 0)


def picture_of(image: Any, description: _native.Description = PLAIN) -> tuple[_native.Picture, Framework]:
    """Copies only an array whose strides no view has."""
    planes: tuple[Any, ...] = (image,)
    if isinstance(image, Frame):
        planes, description = image.planes, describe(image.meaning)
    framework = framework_of(planes[0])
    if isinstance(framework, Pillow):
        exported: Any = framework.export(planes[0])
        description = describe({"layout": "hwc"[: exported.ndim]})
        return picture_of(exported, description)[0], framework
    picture = _native.picture_of(list(map(framework.export, planes)), description, False)
    if picture is None:
        picture = _native.picture_of(
            [framework.export(framework.pack(p)) for p in planes], description, False
        )
    assert picture is not None
    return picture, framework


def picture_to_write(frame: Frame) -> _native.Picture:
    framework = framework_of(frame.planes[0])
    exported = list(map(framework.export_to_write, frame.planes))
    picture = _native.picture_of(exported, describe(frame.meaning), True)
    if picture is None:
        raise ViewError("the pixels of each row of a Frame given as out have to lie side by side")
    return picture
