"""Seeded inputs for the comparisons with other libraries. PIXFUSE_TEST_DEVICE says where pixfuse runs."""

import os
from collections.abc import Iterator

import numpy as np
from program import Array, run_on_array

DEVICE = os.environ.get("PIXFUSE_TEST_DEVICE", "cpu")
# Each run starts a process, which on a GPU takes most of a second.
PAIRS = int(os.environ.get("PIXFUSE_TEST_PAIRS", "60"))


def run(pipeline: str, image: Array, *options: str) -> Array:
    return run_on_array(pipeline, image, "--device", DEVICE, *options)


def random_side(rng: np.random.Generator) -> int:
    return int(rng.integers(1, rng.choice([8, 60, 300])))


def cases(seed: str, pairs: int = PAIRS) -> Iterator[tuple[Array, int, int]]:
    """8-bit noise, grey or RGB, and a width and a height to resize it to. Simple ratios are common."""
    rng = np.random.default_rng(list(seed.encode()))
    for _ in range(pairs):
        source = [random_side(rng), random_side(rng)]
        if rng.random() < 0.15:
            source[rng.integers(2)] = int(rng.integers(1000, 4100))
        related = [max(1, int(side * rng.choice([1 / 3, 0.5, 1, 1.5, 2]))) for side in source]
        height, width = (side if rng.random() < 0.3 else random_side(rng) for side in related)
        shape = source if rng.random() < 0.5 else [*source, 3]
        image = rng.integers(0, 256, shape, dtype=np.uint8)
        yield (image if rng.random() < 0.7 else (image >> 7) * np.uint8(255)), width, height


def assert_within(actual: Array, expected: Array, limit: float, what: str) -> None:
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), what
    error = np.abs(actual.astype("f8") - expected).max()
    assert error <= limit, what


def assert_resizes_to(expected: Array, pipeline: str, image: Array, limit: float = 0) -> None:
    assert_within(run(pipeline, image), expected, limit, f"{pipeline} of {image.shape}")
