"""Times the steps from a hand-written kernel to pixfuse, a device function beside an op, and a compiled file.

    python bench/own_kernel.py [--json FILE]

It needs a GPU, CuPy, and the pixfuse program on the PATH. docs/from-a-kernel.md has the method.
"""

import argparse
import functools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import cupy
import numpy as np
import pixfuse as pf
import torch
from gpu_jobs import copy_microseconds, microseconds, picture, sets_for

EXAMPLES = Path(__file__).absolute().parents[1] / "examples"
WITH_DOUBLES = (EXAMPLES / "own_kernel/grade.cu").read_text()
WITH_FLOATS = re.sub(r"\d+\.\d+", r"\g<0>f", WITH_DOUBLES)
WIDTH, HEIGHT, BLOCK, GAMMA = 3840, 2160, 16, 1.4
MATRIX = """
__device__ float dot(const float* m, float3 p) { return fmaf(m[2], p.z, fmaf(m[1], p.y, m[0] * p.x)); }
__device__ float3 mix(float3 p, const float m[9]) { return {dot(m, p), dot(m + 3, p), dot(m + 6, p)}; }
"""
FIRST_FRAME = """
import sys, time, torch, pixfuse as pf
frame = torch.zeros(1080, 1920, 3, dtype=torch.uint8, device="cuda")
torch.cuda.synchronize()
began = time.perf_counter()
pf.Pipeline.load(sys.argv[1])(frame, order="bgr")
torch.cuda.synchronize()
print(1000 * (time.perf_counter() - began))
"""

Stage = Callable[[torch.Tensor, torch.Tensor], object]


def by_hand(source: str, name: str, shrinks: int, *more: object) -> Stage:
    kernel = cupy.RawKernel(source + (EXAMPLES / "own_kernel/kernels.cu").read_text(), name)
    grid = tuple(-(-side // (BLOCK * shrinks)) for side in (WIDTH, HEIGHT))
    sizes = np.int32(WIDTH), np.int32(HEIGHT)
    return lambda image, out: kernel(grid, (BLOCK, BLOCK), (image.data_ptr(), out.data_ptr(), *sizes, *more))


def by_pixfuse(pipeline: pf.Pipeline) -> Stage:
    return lambda image, out: pipeline(image, out=out)


def through_memory(first: Stage, second: Stage) -> Stage:
    between = torch.empty(HEIGHT, WIDTH, 3, dtype=torch.uint8, device="cuda")
    return lambda image, out: (first(image, between), second(between, out))


def times(stages: dict[str, Stage], shrinks: int) -> dict[str, float]:
    """Their results have to agree within a code."""
    image = picture(WIDTH, HEIGHT)
    shape = (HEIGHT // shrinks, WIDTH // shrinks, 3)
    moved = image.nbytes + image.nbytes // shrinks**2
    sets = [(image.clone(), image.new_empty(shape)) for _ in range(sets_for(moved))]
    took, results = {}, []
    for name, stage in stages.items():
        sets[0][1].zero_()
        took[name] = microseconds([functools.partial(stage, *it) for it in sets])[0]
        results.append(sets[0][1].int())
        if (results[-1] - results[0]).abs().max() > 1:
            raise SystemExit(f"{name}: its result is not that of the first")
    return took | {"copy": copy_microseconds(moved)}


def steps() -> dict[str, float]:
    halve = by_hand(WITH_FLOATS, "halve_kernel", 2)
    naive = [by_hand(it, "grade_kernel", 1, np.float32(GAMMA)) for it in (WITH_DOUBLES, WITH_FLOATS)]
    doubles, floats = (pf.cuda_function(it, "grade", GAMMA) for it in (WITH_DOUBLES, WITH_FLOATS))
    stages = {
        "start": through_memory(naive[0], halve),
        "start with floats": through_memory(naive[1], halve),
        "function": through_memory(by_pixfuse(doubles), halve),
        "floats": through_memory(by_pixfuse(floats), halve),
        "fused": by_pixfuse(floats | pf.clamp() | pf.pyrdown()),
    }
    return times(stages, 2)


def beside_the_op(then: str, shrinks: int) -> dict[str, float]:
    weights = [0.7, 0.2, 0.1, 0.1, 0.8, 0.1, 0.05, 0.45, 0.5]
    both = {"op": pf.matrix(weights), "function": pf.cuda_function(MATRIX, "mix", weights)}
    return times({name: by_pixfuse(it | pf.Pipeline(then)) for name, it in both.items()}, shrinks)


def first_frame_ms() -> float:
    """The median over five processes, with no NVRTC and no cache."""
    architecture = "sm_{}{}".format(*torch.cuda.get_device_capability())
    with tempfile.TemporaryDirectory() as folder:
        file = f"{folder}/grade.pfk"
        options = ["--format", "bgr24", "--arch", architecture, "-o", file]
        subprocess.run(["pixfuse", "compile", EXAMPLES / "grade.pf", *options], check=True)
        bare = os.environ | {"PIXFUSE_NVRTC": "/nowhere", "PIXFUSE_CACHE_DIR": ""}
        command = [sys.executable, "-c", FIRST_FRAME, file]
        return statistics.median(float(subprocess.check_output(command, env=bare)) for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()
    report = {
        "description": torch.cuda.get_device_name(),
        "steps": steps(),
        "matrix": beside_the_op("", 1),
        "matrix | pyrdown": beside_the_op("pyrdown", 2),
        "first_frame_ms": first_frame_ms(),
    }
    print(text := json.dumps(report, indent=1))
    if arguments.json:
        arguments.json.write_text(text)


if __name__ == "__main__":
    main()
