"""Where letterbox puts an image."""

from typing import NamedTuple

from . import _native


class Placement(NamedTuple):
    """A point (u, v) of the result lies at ((u - x) / scale_x, (v - y) / scale_y) in the source."""

    x: int
    y: int
    width: int
    height: int
    scale_x: float
    scale_y: float


def letterbox_placement(
    source_width: int, source_height: int, w: int, h: int, *, enlarge: bool = True
) -> Placement:
    """The box that `letterbox(w, h)` fills with such a source."""
    return Placement(*_native.letterbox_placement(source_width, source_height, w, h, enlarge))
