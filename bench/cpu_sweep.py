"""Times single 8-bit calls on the CPU beside the peers that have them, and lists them worst first.

    python bench/cpu_sweep.py ['median*' ...] [--sizes 224x224 1920x1080] [--channels 1 3 4]
                              [--threads 1 all] [--json FILE]

A pattern matches a job's name or its family. docs/performance.md has the method.
"""

import argparse
import fnmatch
import importlib.metadata
import itertools
import json
import math
import os
import re
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import pixfuse as pf
from cpu_sweep_jobs import Array, Job, antialiased_jobs, opencv_jobs

TURNS, TURN_SECONDS = 3, 0.008
# A peer's borders and rounding differ. This bounds its mean distance from pixfuse's result, in codes.
TOLERANCE = 2.5
FORMATS = {1: "grey", 3: "rgb24", 4: "rgba"}


class Row(NamedTuple):
    family: str
    name: str
    size: str
    format: str
    threads: int
    pixfuse: float  # In microseconds, as are the others.
    peer: float
    copy: float


def picture(size: str, channels: int) -> Array:
    """Blotches under some noise, and opaque."""
    width, height = map(int, size.split("x"))
    random = np.random.default_rng(0)
    coarse = random.integers(0, 240, (height // 40 + 1, width // 40 + 1, channels), np.uint8)
    codes: Array = cv2.resize(coarse, (width, height))
    codes += random.integers(0, 16, codes.shape, np.uint8)
    if channels == 4:
        codes[..., 3] = 255
    return codes


def microseconds(*calls: Callable[[], object]) -> list[float]:
    """The least of each. They take turns, so that a busy moment falls on all alike."""
    least = [math.inf] * len(calls)
    for _ in range(TURNS):
        for index, call in enumerate(calls):
            end = time.perf_counter() + TURN_SECONDS
            while (start := time.perf_counter()) < end:
                call()
                least[index] = min(least[index], time.perf_counter() - start)
    return [float(f"{1e6 * it:.3g}") for it in least]


def check(job: Job, ours: Array, theirs: Array) -> None:
    step = len(ours) // 64 + 1
    colors = [np.atleast_3d(it)[::step, :, :3].astype(np.int16) for it in (ours, theirs)]
    if (distance := np.abs(colors[0] - colors[1]).mean()) > TOLERANCE:
        raise SystemExit(f"{job.text} is {distance:.1f} codes from its peer's result")


def times_of(job: Job, threads: int) -> tuple[float, float, float]:
    pipeline, image, peers = pf.Pipeline(job.text), job.image, [make() for make in job.peers]
    out = pipeline(image, **job.options)
    for peer in peers:
        check(job, out, peer.result())
    options = job.options | pf.Options(out=out, threads=threads)
    source, target = np.ones((2, (image.nbytes + out.nbytes) // 2), np.uint8)
    ours, *theirs, copy = microseconds(
        lambda: pipeline(image, **options), *(it.call for it in peers), lambda: np.copyto(target, source)
    )
    return ours, min(theirs), copy


def sweep(patterns: list[str], size: str, channels: int, threads: int) -> Iterator[Row]:
    cv2.setNumThreads(threads)
    image = picture(size, channels)
    for job in (*opencv_jobs(image, channels), *antialiased_jobs(image, threads)):
        if any(fnmatch.fnmatch(word, pattern) for word in (job.name, job.family) for pattern in patterns):
            yield Row(job.family, job.name, size, FORMATS[channels], threads, *times_of(job, threads))


def describe_machine() -> dict[str, Any]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    vectors = re.search(r"(\w+) vectors", pf.invert().explain(np.zeros((1, 1), np.uint8)))
    peers = {it: importlib.metadata.version(it) for it in ("pic-scale", "cykooz.resizer", "Pillow")}
    return {"cpu": model and model[1], "vectors": vectors and vectors[1], "OpenCV": cv2.__version__, **peers}


def report(rows: list[Row]) -> None:
    print(" ratio  pixfuse µs   peer µs   copy µs  threads")
    for row in sorted(rows, key=lambda it: -it.pixfuse / it.peer):
        times = f"{row.pixfuse / row.peer:6.2f} {row.pixfuse:11g} {row.peer:9g} {row.copy:9g}"
        print(f"{times} {row.threads:8} {row.size:>10} {row.format:5}  {row.name}")
    for family in dict.fromkeys(row.family for row in rows):
        mean = statistics.geometric_mean(it.pixfuse / it.peer for it in rows if it.family == family)
        print(f"{mean:6.2f} is the geometric mean of: {family}")


def thread_count(word: str) -> int:
    return len(os.sched_getaffinity(0)) if word == "all" else int(word)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--sizes", nargs="+", default=["224x224", "1920x1080"])
    parser.add_argument("--channels", type=int, nargs="+", default=list(FORMATS), choices=FORMATS)
    parser.add_argument("--threads", type=thread_count, nargs="+", default=[1])
    parser.add_argument("--json", type=Path)
    args = parser.parse_args()
    machine = describe_machine()
    print(", ".join(f"{key} {value}" for key, value in machine.items()))
    runs = itertools.product(args.sizes, args.channels, args.threads)
    rows = [row for run in runs for row in sweep(args.patterns, *run)]
    report(rows)
    if args.json:
        head = json.dumps({"machine": machine, "columns": Row._fields})[:-1]
        args.json.write_text(head + ', "rows": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]}\n")


if __name__ == "__main__":
    main()
