"""Makes the JPEGs that benchmarks decode, from a folder of photographs."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from PIL import Image

GRAIN = 5.0  # In codes.


def photograph(photos: Sequence[Image.Image], number: int, size: tuple[int, int], subsampling: str) -> bytes:
    random = numpy.random.default_rng(number)
    pixels = numpy.asarray(photos[number % len(photos)].resize(size, Image.Resampling.BICUBIC), "float32")
    pixels += GRAIN * random.standard_normal(pixels.shape, "float32")
    file = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype("uint8")).save(
        file, "JPEG", quality=92, subsampling=subsampling
    )
    return file.getvalue()


def photographs_in(folder: Path) -> list[Image.Image]:
    return [Image.open(path).convert("RGB") for path in sorted(folder.glob("*.[jp][pn]g"))]


def small_files(photos: Sequence[Image.Image]) -> list[bytes]:
    sizes = numpy.random.default_rng(0).integers((440, 310), (560, 390), (256, 2)).tolist()
    with ThreadPoolExecutor() as pool:
        return list(
            pool.map(
                lambda i: photograph(photos, i, (sizes[i][0], sizes[i][1]), ("4:2:0", "4:4:4")[i // 7 % 2]),
                range(256),
            )
        )


def large_files(photos: Sequence[Image.Image]) -> list[bytes]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda i: photograph(photos, i, (4000, 3000), "4:2:0"), range(16)))
