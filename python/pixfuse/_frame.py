"""An array, or several planes, together with what the samples mean."""

from __future__ import annotations

from typing import Any

from ._errors import ViewError
from ._meaning import Alpha, Layout, Meaning


class Frame:
    """An array, or the planes of a YUV frame, with what its samples mean.

    A call's own `layout=`, `order=`, `format=`, `alpha=`, `bits=` and `labels=` say the same of its main
    input, where a Frame leaves them out.

    Args:
        planes: One array, or one for each plane of `format`.
        layout: The axes, where the shape does not tell, as with more than four channels.
        order: The channels as they lie in the array, such as "bgr" for OpenCV, or "argb".
        format: One of ffmpeg's names, with any tags, such as "nv12 bt709".
        alpha: What the last of two or four channels is. By default it is straight alpha for uint8, uint16
            and int32, and data for other types.
        bits: How many low bits of a uint16 are used.
        labels: Whether the samples are class numbers, which no op may blend. bool and int64 always are.
    """

    def __init__(
        self,
        *planes: Any,
        layout: Layout | None = None,
        order: str | None = None,
        format: str | None = None,
        alpha: Alpha | None = None,
        bits: int | None = None,
        labels: bool | None = None,
    ) -> None:
        if not planes:
            raise ViewError("a Frame needs an array")
        self.planes = planes
        self.meaning = Meaning(layout, order, format, alpha, bits, labels)._asdict()


def planes_of(image: Any) -> tuple[Any, ...]:
    return image.planes if isinstance(image, Frame) else (image,)


def meaning_of(frame: Frame) -> Meaning:
    meaning: dict[str, Any] = frame.meaning
    return Meaning(**meaning)
