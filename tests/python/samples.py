"""Pictures of many sizes and modes, for the comparisons with other libraries."""

import functools

import numpy as np
from kinds import noise, photos
from PIL import Image

SIZES = [(500, 375), (333, 517), (224, 224), (61, 40), (900, 130), (150, 640)]
SOURCES = ["made", "photos"]


@functools.cache
def picture(width, height, source="made", index=0):
    """A made one is smooth in places, and has grain."""
    if source == "photos":
        return (
            Image.open(photos()[index % len(photos())])
            .convert("RGB")
            .resize((width, height), Image.Resampling.LANCZOS)
        )
    smooth = Image.fromarray(noise(5 + index, 7, 3)).resize((width, height), Image.Resampling.BICUBIC)
    return Image.fromarray(np.asarray(smooth) // 4 * 3 + noise(height, width, 3) // 8 + 9)


def pictures(source):
    return [picture(*size, source, index) for index, size in enumerate(SIZES)]


def in_mode(image, mode):
    """An alpha runs from clear to opaque."""
    if mode == "P":
        return image.quantize(64)
    converted = image.convert(mode)
    if mode.endswith("A"):
        converted.putalpha(Image.linear_gradient("L").resize(image.size))
    return converted


def distance(ours, theirs):
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    assert ours.shape == theirs.shape
    return np.abs(ours.astype("float64") - theirs).max()
