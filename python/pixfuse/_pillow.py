"""Pillow images: their modes, and the tags that say how to show their pixels."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _native
from ._errors import ViewError
from ._meaning import Meaning

_ORIENTATION = 0x112
_PALETTE = "pixfuse.palette"
_TURNS = {
    (1, 0, 0, 1): 1,
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}
"""Each EXIF orientation, by the signs of the matrix that takes upright coordinates to stored ones."""


def mode_to_read(image: Any) -> str:
    """The image's own mode if pixfuse has its like, and otherwise the one that Pillow converts it to."""
    mode: str = image.mode
    if mode in ("L", "LA", "RGB", "RGBA", "I", "F") or mode.startswith("I;16"):
        return mode
    has_alpha = mode in ("La", "PA", "RGBa") or "transparency" in image.info
    return ("L" if mode in ("1", "La") else "RGB") + ("A" if has_alpha else "")


def has_palette(image: Any) -> bool:
    return getattr(image, "mode", None) == "P"


def indices_of(image: Any) -> Any:
    """Of a palette image, as a grey one whose tags hold the palette."""
    from PIL import Image

    grey = Image.frombytes("L", image.size, image.tobytes())
    grey.info = {key: value for key, value in image.info.items() if key != "transparency"}
    mode = "RGBA" if image.palette and image.palette.mode == "RGBA" else "RGB"
    grey.info[_PALETTE] = Palette(bytes(image.getpalette(mode) or ()), mode, image.info.get("transparency"))
    return grey


def meaning_for(image: Any, given: Meaning) -> Meaning:
    """What the keywords say of the pixels in that mode. Raises for one that cannot hold of such an image."""
    mode = mode_to_read(image)
    layout = "hwc" if mode in ("LA", "RGB", "RGBA") else "hw"
    is_premultiplied, is_other_space = (
        image.mode in ("La", "RGBa"),
        image.mode in ("CMYK", "YCbCr", "HSV", "LAB"),
    )
    order = (given.order or "").lower()
    possible = {
        "layout": (given.layout or "").lower() == layout,
        "order": not is_other_space and not (order == "bgr" and not mode.startswith("RGB")),
        "format": not is_other_space and not is_premultiplied,
        "alpha": given.alpha == "premultiplied"
        if is_premultiplied
        else mode.endswith("A") or given.alpha == "none",
        "bits": mode.startswith("I;16"),
        "labels": not is_other_space and not is_premultiplied,
    }
    for keyword, value in given._asdict().items():
        if value and not possible[keyword]:
            raise ViewError(f"{keyword}={value!r} cannot describe a Pillow image of mode {image.mode}")
    return given._replace(
        layout=layout if layout == "hwc" else None, alpha=None if is_premultiplied else given.alpha
    )


class Palette(NamedTuple):
    """As Pillow keeps one."""

    colors: bytes
    mode: str
    transparency: int | bytes | None

    def in_rgba(self) -> bytes:
        step, alphas = len(self.mode), self.transparency
        if isinstance(alphas, int):
            alphas = b"\xff" * alphas + b"\0"
        colors = [(self.colors[at : at + step] + b"\xff")[:4] for at in range(0, len(self.colors), step)]
        for index, alpha in enumerate((alphas or b"")[: len(colors)]):
            colors[index] = colors[index][:3] + bytes([alpha])
        return b"".join(colors)


class Tags(NamedTuple):
    """What an image's pixels need in order to look right."""

    icc: bytes = b""
    orientation: int = 1
    palette: Palette | None = None

    @classmethod
    def of(cls, image: Any) -> Tags:
        try:
            orientation = image.getexif().get(_ORIENTATION) if "exif" in image.info else 1
        except (OSError, SyntaxError, ValueError, struct.error):  # Damaged EXIF data spoil no pixel.
            orientation = 1
        icc = image.info.get("icc_profile") or b""
        return cls(icc, orientation if orientation in range(1, 9) else 1, image.info.get(_PALETTE))

    def for_mode(self, mode: str) -> Tags:
        """Without a profile that is for other colours, as a CMYK one is for RGB."""
        space = b"RGB " if mode.startswith("RGB") or self.palette else b"GRAY"
        return self if self.icc[16:20] == space else self._replace(icc=b"")

    def after(self, matrix: list[list[float]] | None) -> Tags:
        """Without the orientation, if the pipeline of that matrix has turned the picture upright."""
        signs = matrix and tuple((v > 0) - (v < 0) for row in matrix[:2] for v in row[:2])
        return self._replace(orientation=1) if _TURNS.get(signs) == self.orientation else self  # type: ignore[arg-type]

    def exif(self) -> bytes:
        """From the TIFF header on. It holds the orientation alone, and nothing for an upright picture."""
        from PIL import Image

        if self.orientation == 1:
            return b""
        exif = Image.Exif()
        exif[_ORIENTATION] = self.orientation
        return exif.tobytes().removeprefix(b"Exif\0\0")


def has_mode(result: _native.Result, source_format: str) -> bool:
    """Whether Pillow can hold the result, as it is or in the manner in which it held the source."""
    if " " not in result.format:  # YUV
        return False
    sample, order, *rest = result.format.split()
    _, source_order, *source_rest = source_format.split() if " " in source_format else ("u8", "rgb")
    return (
        order.replace("a", "") in ("y", "rgb", source_order.replace("a", ""))
        and (order.find("a") in (-1, len(order) - 1) or order == source_order)
        and set(rest) <= {*source_rest, "labels"}
        and (sample == "u8" or (sample in ("u16", "i32", "f32", "bool") and order == "y"))
    )


def images_of(array: Any, axes: str, tags: Sequence[Tags]) -> Any:
    """One image, or for a batch a list. There are tags for each, or none."""
    if not axes.startswith("n"):
        return _image_of(array, tags[0] if tags else Tags())
    array = array.reshape(-1, *array.shape[-len(axes) + 1 :])
    return [_image_of(*pair) for pair in zip(array, tags or [Tags()] * len(array), strict=True)]


def _image_of(array: Any, tags: Tags) -> Any:
    from PIL import Image

    image = Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array)
    if tags.palette:
        image.putpalette(tags.palette.colors, tags.palette.mode)
        if tags.palette.transparency is not None:
            image.info["transparency"] = tags.palette.transparency
    if icc := tags.for_mode(image.mode).icc:
        image.info["icc_profile"] = icc
    if exif := tags.exif():
        image.info["exif"] = b"Exif\0\0" + exif
    return image
