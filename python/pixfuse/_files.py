"""Image files. What a file cannot hold, such as alpha in a JPEG, is told of by a warning."""

from __future__ import annotations

import os
import warnings
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from . import _native
from ._frame import planes_of
from ._frameworks import Pillow, by_type
from ._meaning import Alpha, Layout, Meaning
from ._pictures import picture_of
from ._pillow import Tags, has_palette, indices_of, mode_to_read
from ._streams import Streams

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_PIXELS = 2**30


@dataclass(frozen=True)
class Metadata:
    """What a file says besides its pixels.

    That is its colour profile, its EXIF data, its dots per inch, its XMP packet, its IPTC records, and the
    bodies of a PNG's chunks gAMA, cHRM, sRGB, cICP, mDCV and cLLI, by name. `palette` has R, G, B and alpha
    for each index of an image that was read as indices. `geo` has a GeoTIFF's tags by their numbers; they
    hold only for pixels that have not moved.
    """

    icc: bytes = field(default=b"", repr=False)
    exif: bytes = field(default=b"", repr=False)
    dpi: tuple[float, float] | None = None
    xmp: bytes = field(default=b"", repr=False)
    iptc: bytes = field(default=b"", repr=False)
    color_chunks: dict[str, bytes] = field(default_factory=dict, repr=False, hash=False)
    palette: bytes = field(default=b"", repr=False)
    geo: dict[int, list[float] | bytes] = field(default_factory=dict, repr=False, hash=False)


def read(
    source: str | os.PathLike[str] | bytes,
    *,
    layout: Layout | None = None,
    orient: bool = True,
    shrink_to: int | None = None,
    max_pixels: int = MAX_PIXELS,
    indices: bool = False,
    profile: str | None = None,
    all_frames: bool = False,
) -> NDArray[Any]:
    """Decodes a file, or the bytes of one, to HxW or HxWxC in RGB order.

    `layout` names a .npy's axes. `orient` turns the picture upright. `shrink_to` lets a JPEG's decoder halve
    it, up to three times, while its longer side keeps that many pixels. A file over `max_pixels` is refused.
    With `indices`, a palette image gives those, and not its colours. `profile`, such as "srgb", converts the
    colours to that space; otherwise they are the stored numbers. `all_frames` gives an animation as NxHxWxC.

    Premultiplied colours come out straight. Where a plain array's last channel would be mistaken, as a TIFF's
    channel of data would be for alpha, the array has an attribute `alpha`, which calls and `write` heed.
    """
    array, _, notes = _decode(source, layout, orient, shrink_to, max_pixels, indices, profile, all_frames)
    _warn(notes)
    return array


def read_with_metadata(
    source: str | os.PathLike[str] | bytes,
    *,
    layout: Layout | None = None,
    orient: bool = True,
    shrink_to: int | None = None,
    max_pixels: int = MAX_PIXELS,
    indices: bool = False,
    profile: str | None = None,
    all_frames: bool = False,
    all_metadata: bool = False,
) -> tuple[NDArray[Any], Metadata]:
    """As `read`, with the file's metadata as they hold for the array. `write` takes them.

    XMP and IPTC data come only with `all_metadata`. Otherwise only the EXIF data tell of dates and places.
    """
    array, metadata, notes = _decode(
        source, layout, orient, shrink_to, max_pixels, indices, profile, all_frames
    )
    _warn(notes)
    return array, metadata if all_metadata else replace(metadata, xmp=b"", iptc=b"")


def write(
    path: str | os.PathLike[str],
    image: Any,
    *,
    layout: Layout | None = None,
    order: str | None = None,
    format: str | None = None,
    alpha: Alpha | None = None,
    bits: int | None = None,
    quality: int | None = None,
    compression: str | None = None,
    metadata: Metadata | None = None,
) -> None:
    """Writes the kind of file that the extension names, whole or not at all.

    The first five keywords are a `Frame`'s. `quality`, from 1 to 100, is for lossy files, and `compression`
    is a word that the kind of file knows, such as "best". Without `metadata`, it stores none but a Pillow
    image's colour profile, orientation and palette.
    """
    if quality is not None and not 1 <= quality <= 100:
        raise ValueError(f"quality is from 1 to 100, not {quality}")
    if has_palette(image) and not (metadata and metadata.palette):
        image = indices_of(image)
        metadata = replace(metadata or _metadata_in(image), palette=_metadata_in(image).palette)
    streams = Streams()
    picture, framework = picture_of(image, Meaning(layout, order, format, alpha, bits), streams)
    streams.before_run()
    if metadata is None:
        metadata = _metadata_in(planes_of(image)[0]) if isinstance(framework, Pillow) else Metadata()
    dpi_x, dpi_y = metadata.dpi or (0, 0)
    fields = (metadata.icc, metadata.exif, dpi_x, dpi_y, metadata.xmp, metadata.iptc, metadata.color_chunks)
    all_fields = (*fields, metadata.palette, metadata.geo)
    _warn(_native.write(path, picture, streams.stream, quality or 0, compression or "", all_fields))


def is_file(image: Any) -> bool:
    """Whether it is the name of a file, or the bytes of one."""
    return isinstance(image, (bytes, str, bytearray, memoryview, os.PathLike))


def as_image(given: Any, indices: bool = False) -> Any:
    """Reads a file that stands among arrays."""
    if type(given) in by_type or not is_file(given):
        return given
    return read(given if isinstance(given, (str, os.PathLike)) else bytes(given), indices=indices)


def _metadata_in(image: Any) -> Metadata:
    tags = Tags.of(image).for_mode(mode_to_read(image))
    return Metadata(icc=tags.icc, exif=tags.exif(), palette=tags.palette.in_rgba() if tags.palette else b"")


def _decode(
    source: str | os.PathLike[str] | bytes,
    layout: Layout | None,
    orient: bool,
    shrink_to: int | None,
    max_pixels: int,
    indices: bool,
    profile: str | None,
    all_frames: bool,
) -> tuple[NDArray[Any], Metadata, list[str]]:
    if max_pixels < 1:
        raise ValueError(f"max_pixels is at least 1, not {max_pixels}")
    options = (
        layout or "",
        bool(orient),
        shrink_to or 0,
        min(max_pixels, 2**64 - 1),
        bool(indices),
        profile or "",
        bool(all_frames),
    )
    decoded = (
        _native.decode(source, *options) if isinstance(source, bytes) else _native.read(source, *options)
    )
    array, alpha, (icc, exif, dpi_x, dpi_y, xmp, iptc, color_chunks, palette, geo), notes = decoded
    if alpha and (
        alpha != "straight" or array.dtype.name not in ("uint8", "uint16", "int32")
    ):  # A plain array would be mistaken.
        from ._array import remembering

        array = remembering(array, alpha)
    dpi = (dpi_x, dpi_y) if dpi_x and dpi_y else None
    return array, Metadata(icc, exif, dpi, xmp, iptc, color_chunks, palette, geo), notes


def _warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
