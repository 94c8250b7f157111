"""What an array cannot say for itself."""

from __future__ import annotations

import functools
from typing import Literal, NamedTuple

from . import _native

Layout = Literal["w", "hw", "hwc", "chw", "nhw", "nhwc", "nchw", "btchw", "bthwc"]
Alpha = Literal["straight", "premultiplied", "none"]


class Meaning(NamedTuple):
    """The keywords that describe an array. What is None follows from its shape and type."""

    layout: str | None = None
    order: str | None = None
    format: str | None = None
    alpha: str | None = None
    bits: int | None = None
    labels: bool | None = None

    def over(self, defaults: Meaning) -> Meaning:
        return Meaning._make(own or default for own, default in zip(self, defaults, strict=True))

    def tells_of_alpha(self) -> bool:
        return bool(self.alpha or self.format) or "a" in (self.order or "").lower()


PLAIN = Meaning()


@functools.lru_cache(maxsize=256)
def describe(meaning: Meaning) -> _native.Description:
    layout, order, format, alpha, bits, labels = meaning
    return _native.Description(layout or "", order or "", format or "", alpha or "", bits or 0, bool(labels))
