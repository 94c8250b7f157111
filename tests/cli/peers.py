"""Seeded inputs for the comparisons with other libraries. PIXFUSE_TEST_DEVICE says where pixfuse runs."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from program import Array, pixfuse

DEVICE = os.environ.get("PIXFUSE_TEST_DEVICE", "cpu")
PAIRS = int(os.environ.get("PIXFUSE_TEST_PAIRS", "200"))


class Claim(NamedTuple):
    """That a chain makes of an image what a peer did."""

    chain: str
    image: Array
    expected: Array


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


def results_of(claims: list[Claim]) -> Iterator[Array]:
    """Runs the chains as one pipeline, since a process takes half a second to start a GPU."""
    text, files = "", []
    for i, (chain, image, _) in enumerate(claims):
        np.save(f"i{i}.npy", image)
        text += f"input i{i}; out o{i} = i{i} | {chain};\n" if i > 0 else f"out o0 = in | {chain};\n"
        files += ["--in", f"i{i}=i{i}.npy"] if i > 0 else ["i0.npy"]
    Path("all.pf").write_text(text)
    pixfuse("run", "-f", "all.pf", *files, "-o", "{out}.npy", "--device", DEVICE)
    yield from (np.load(f"o{i}.npy") for i in range(len(claims)))
    for path in Path().glob("*.npy"):
        path.unlink()


def assert_hold(given: Iterable[Claim], limit: float = 0) -> None:
    """No sample may be further than `limit` from the peer's. `pytest -rP` shows how far they were."""
    claims = list(given)
    worst, unequal, samples = 0.0, 0, 0
    for actual, (chain, image, expected) in zip(results_of(claims), claims, strict=True):
        what = f"{chain} of {image.shape}"
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), what
        errors = np.abs(actual.astype("f8") - expected)
        assert errors.max() <= limit, what
        worst = max(worst, errors.max())
        unequal += np.count_nonzero(errors)
        samples += errors.size
    print(f"{len(claims)} images: off by at most {worst:.2g}, in {unequal / samples:.2%} of the samples")
