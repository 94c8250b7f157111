"""PNG, JPEG and .npy files. What a file cannot hold, such as alpha in a JPEG, is told of by a warning."""

from __future__ import annotations

import os
import warnings
from typing import TYPE_CHECKING, Any

from . import _native
from ._frame import Alpha, Layout, describe, picture_of
from ._frameworks import HOST

if TYPE_CHECKING:
    from numpy.typing import NDArray


def read(source: str | os.PathLike[str] | bytes, *, layout: Layout | None = None) -> NDArray[Any]:
    """Decodes a file, or the bytes of one, to HxW or HxWxC in RGB order. `layout` names a .npy's axes."""
    if isinstance(source, bytes):
        array, notes = _native.decode(source, layout or "")
    else:
        array, notes = _native.read(source, layout or "")
    _warn(notes)
    return array


def write(
    path: str | os.PathLike[str],
    image: Any,
    *,
    layout: Layout | None = None,
    order: str | None = None,
    format: str | None = None,
    alpha: Alpha | None = None,
    bits: int | None = None,
) -> None:
    """Writes the kind of file that the extension names, whole or not at all. The keywords are a `Frame`'s."""
    meaning = {"layout": layout, "order": order, "format": format, "alpha": alpha, "bits": bits}
    picture, framework = picture_of(image, describe(meaning))
    _warn(_native.write(path, picture, 0 if picture.gpu == HOST else framework.stream(picture.gpu)))


def _warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
