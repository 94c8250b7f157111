"""Times pixfuse on the CPU beside OpenCV, libvips, Pillow and a plain copy.

    python bench/cpu_peers.py ['pyrdown*' ...] [--threads N] [--json FILE]

docs/performance.md has the method.
"""

import argparse
import fnmatch
import json
import math
import os
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL
import pixfuse as pf
import pyvips
from cpu_workloads import Array, Calls, Workload, workloads
from PIL import Image

CONTENDERS = ("pixfuse", "copy", "OpenCV", "libvips", "Pillow")
TURN_SECONDS = 0.05
# A peer's filters, borders and rounding differ. This bounds its mean error, over the result's spread.
TOLERANCE = 0.15

Contender = Callable[[], Any]


def picture(row: Workload) -> Array:
    """Blotches under some noise, and opaque."""
    random = np.random.default_rng(0)
    height, width, *channels = row.shape
    coarse = random.integers(0, 240, (height // 40, width // 40, *channels), np.uint8)
    codes: Array = cv2.resize(coarse, (width, height)) + random.integers(0, 16, row.shape, np.uint8)
    if channels == [4]:
        codes[..., 3] = 255
    return codes / np.float32(255) if row.dtype == np.float32 else codes.astype(row.dtype)


def plain_copy(size: int, threads: int) -> Contender:
    """Each thread takes at least a megabyte."""
    parts = max(min(threads, size >> 20), 1)
    sources, targets = (np.array_split(np.full(size, 1, np.uint8), parts) for _ in range(2))
    pool = ThreadPoolExecutor(parts)

    def copy() -> None:
        others = pool.map(np.copyto, targets[1:], sources[1:])
        np.copyto(targets[0], sources[0])
        list(others)

    return copy


def contenders_for(row: Workload, threads: int) -> dict[str, Contender]:
    image, pipeline, calls = picture(row), pf.Pipeline(row.text), Calls()
    options = row.options | pf.Options(threads=threads)
    out = pipeline(image, **options)
    if row.spare_columns:
        out = np.pad(out, ((0, 0), (0, row.spare_columns), (0, 0)))[:, : -row.spare_columns]
    options["out"] = out
    contenders: dict[str, Contender] = {
        "pixfuse": lambda: pipeline(image, **options),
        "copy": plain_copy((image.nbytes + out.nbytes) // 2, threads),
        "OpenCV": lambda: calls.run(row.in_opencv, image),
    }
    if in_libvips := row.in_libvips:
        source = pyvips.Image.new_from_array(image)
        contenders["libvips"] = lambda: in_libvips(source).copy_memory()
    if in_pillow := row.in_pillow:
        converted = Image.fromarray(image)
        contenders["Pillow"] = lambda: in_pillow(converted)
    return contenders


def check(row: Workload, contenders: dict[str, Contender]) -> None:
    expected = contenders["pixfuse"]().astype(np.float32)
    for name in contenders.keys() - {"pixfuse", "copy"}:
        actual = np.asarray(contenders[name](), np.float32)
        if actual.shape != expected.shape:
            actual = actual.transpose(2, 0, 1)
        off = float(np.abs(actual - expected).mean() / expected[::7].std())
        if off > TOLERANCE:
            sys.exit(f"{row.name}: {name} is {off:.2f} deviations from pixfuse on average")


def milliseconds(contenders: dict[str, Contender], rounds: int) -> dict[str, float]:
    """Contenders take turns, each of several calls, so that no other's threads are still spinning."""
    best = dict.fromkeys(contenders, math.inf)
    for _ in range(rounds):
        for name, call in contenders.items():
            deadline = time.perf_counter() + TURN_SECONDS
            while (start := time.perf_counter()) < deadline:
                call()
                best[name] = min(best[name], 1000 * (time.perf_counter() - start))
    return best


def three_digits(number: float) -> str:
    return f"{number:.{max(2 - math.floor(math.log10(number)), 0)}f}"


def describe_machine(threads: int) -> dict[str, object]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    vectors = re.search(r"(\w+) vectors", pf.invert().explain(np.zeros((1, 1), np.uint8)))
    return {
        "cpu": model and model[1],
        "vectors": vectors and vectors[1],
        "threads": threads,
        "OpenCV": cv2.__version__,
        "libvips": f"{pyvips.version(0)}.{pyvips.version(1)}",
        "Pillow": PIL.__version__,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--json", type=Path)
    args = parser.parse_args()
    rows = [row for row in workloads() if any(fnmatch.fnmatch(row.name, p) for p in args.patterns)]
    if not rows:
        sys.exit(f"no row matches; they are {', '.join(row.name for row in workloads())}")
    cv2.setNumThreads(args.threads)
    pyvips.concurrency_set(args.threads)
    pyvips.cache_set_max(0)  # Or it would hand back its last result.

    machine = describe_machine(args.threads)
    print("Milliseconds;", ", ".join(f"{key} {value}" for key, value in machine.items()))
    print(f"\n| Row | {' | '.join(CONTENDERS)} | Over the quickest peer |")
    print(f"|---|{'--:|' * (len(CONTENDERS) + 1)}")
    results = []
    for row in rows:
        contenders = contenders_for(row, args.threads)
        check(row, contenders)
        times = milliseconds(contenders, args.rounds)
        ratio = times["pixfuse"] / min(times[name] for name in times.keys() - {"pixfuse", "copy"})
        cells = [three_digits(times[name]) if name in times else "" for name in CONTENDERS]
        print(f"| {row.name} | {' | '.join(cells)} | {ratio:.2f} |", flush=True)
        results.append({"name": row.name, "milliseconds": times})
    if args.json:
        args.json.write_text(json.dumps({"machine": machine, "rows": results}, indent=1) + "\n")


if __name__ == "__main__":
    main()
