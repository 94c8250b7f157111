"""Times everyday 8-bit jobs from Python, beside a copy and, where it is installed, CV-CUDA.

    python bench/everyday.py [--json FILE] ['gaussian*' ...]

It needs a GPU. docs/performance.md has the method.
"""

import argparse
import fnmatch
import functools
import importlib.util
import json
import math
import random
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pixfuse as pf
import torch
from gpu_jobs import copy_microseconds, microseconds, picture, sets_for

NORMALIZE = "normalize(mean=[0.485, 0.456, 0.406], std=[0.229, 0.224, 0.225]) | to(f16, planar)"
EVALUATE = (
    "resize(shorter=256, filter=linear, like=pillow, round=down) | center_crop(224, round=even) | "
    + NORMALIZE
)
BILATERAL = """map {
  vec3 sum = vec3(0);
  float total = 0;
  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      vec3 q = at(dx, dy);
      float w = exp(-13 * dot(q - p, q - p) - float(dx * dx + dy * dy) / 18);
      sum += w * q;
      total += w;
    }
  }
  return sum / total;
}"""
COS, SIN = math.cos(math.pi / 6), math.sin(math.pi / 6)
TURN = [[COS, SIN, 1920 * (1 - COS) - 1080 * SIN], [-SIN, COS, 1080 * (1 - COS) + 1920 * SIN]]

Images: TypeAlias = torch.Tensor | list[torch.Tensor]
Peer = Callable[[Any, Any, Any], object]  # Given the module cvcuda, the target and the source.


def mixed_sizes() -> list[torch.Tensor]:
    sizes = random.Random(1)
    return [picture(sizes.randint(400, 600), sizes.randint(300, 450)) for _ in range(256)]


INPUTS: dict[str, Callable[[], Images]] = {
    "4K": lambda: picture(3840, 2160),
    "4K grey": lambda: picture(3840, 2160)[..., :1].contiguous(),
    "1080p": lambda: picture(1920, 1080),
    "32 of 1080p": lambda: picture(1920, 1080, 32),
    "256 of 500x375": lambda: picture(500, 375, 256),
    "256 of mixed sizes": mixed_sizes,
}


@dataclass(frozen=True)
class Job:
    name: str
    input: str
    text: str
    peer: Peer | None = None
    format: str | None = None  # Of a YUV input.


def gaussian(sigma: int) -> Peer:
    side = 6 * sigma + 1
    return lambda cv, to, source: cv.gaussian_into(
        to, source, (side, side), (sigma, sigma), cv.Border.REFLECT101
    )


def median(side: int) -> Peer:
    return lambda cv, to, source: cv.median_blur_into(to, source, (side, side))


def erode(side: int) -> Peer:
    return lambda cv, to, source: cv.morphology_into(
        to, source, cv.MorphologyType.ERODE, (side, side), (-1, -1), border=cv.Border.REFLECT101
    )


def resize(name: str) -> Peer:
    return lambda cv, to, source: cv.resize_into(to, source, getattr(cv.Interp, name))


def pillow(name: str) -> Peer:
    return lambda cv, to, source: cv.pillowresize_into(to, source, cv.Format.RGB8, getattr(cv.Interp, name))


def bilateral(cv: Any, to: Any, source: Any) -> object:
    return cv.bilateral_filter_into(to, source, 5, 50, 3, cv.Border.REFLECT101)


def warp(cv: Any, to: Any, source: Any) -> object:
    return cv.warp_affine_into(to, source, TURN, cv.Interp.LINEAR)


JOBS = [
    Job("gaussian-2", "4K", "gaussian(2)", gaussian(2)),
    Job("gaussian-8", "4K", "gaussian(8)", gaussian(8)),
    Job("gaussian-30", "4K", "gaussian(30)"),
    Job("box-101", "4K", "box(101)"),
    Job("median-3", "4K", "median(3)", median(3)),
    Job("median-5", "4K", "median(5)", median(5)),
    Job("erode-3", "4K", "erode(3)", erode(3)),
    Job("erode-31", "4K grey", "erode(31)", erode(31)),
    Job("bilateral-code", "4K", BILATERAL),
    Job("bilateral", "4K", "bilateral(5, 50/255, 3)", bilateral),
    Job("sobel", "4K grey", "sobel | to(u8)"),
    Job("warp-30", "4K", f"warp_affine({[*TURN[0], *TURN[1]]})", warp),
    Job("turn", "4K", "rotate(90, expand=true)"),
    Job("flip", "4K", "flip", lambda cv, to, source: cv.flip_into(to, source, 1)),
    Job("enlarge-linear", "1080p", "resize(3840, 2160, linear)", resize("LINEAR")),
    Job("enlarge-cubic", "1080p", "resize(3840, 2160, like=opencv, filter=cubic)", resize("CUBIC")),
    Job("shrink-linear", "256 of 500x375", "resize(224, 224, linear)", pillow("LINEAR")),
    Job("shrink-pillow", "256 of 500x375", "resize(224, 224, like=pillow)", pillow("CUBIC")),
    Job("evaluate", "256 of 500x375", EVALUATE),
    Job("evaluate-mixed", "256 of mixed sizes", EVALUATE),
    Job("shrink-1080p", "32 of 1080p", "resize(224, 224, like=pillow)", pillow("CUBIC")),
    Job("chain", "4K", "gaussian(1.5) | resize(1280, 720) | sharpen"),
]


def each(images: Images, function: Callable[[torch.Tensor], torch.Tensor]) -> Images:
    return [function(image) for image in images] if isinstance(images, list) else function(images)


def time_peer(job: Job, peer: Peer, sets: list[tuple[Images, torch.Tensor]]) -> float:
    import cvcuda

    ours = sets[0][1].clone()
    layout = "NHWC"[-ours.dim() :]
    tensors = [(cvcuda.as_tensor(to, layout), cvcuda.as_tensor(source, layout)) for source, to in sets]
    with cvcuda.as_stream(torch.cuda.current_stream()):
        peer_time, _ = microseconds([functools.partial(peer, cvcuda, *pair) for pair in tensors])
    if (off := float((sets[0][1].float() - ours).abs().mean())) > 1:
        sys.exit(f"{job.name}: CV-CUDA is {off:.2f} codes from pixfuse on average")
    return peer_time


def measure(job: Job, images: Images) -> dict[str, Any]:
    torch.cuda.synchronize()
    began = time.perf_counter()
    pipeline: Any = pf.Pipeline(job.text)
    pipeline = functools.partial(pipeline, format=job.format) if job.format else pipeline
    result = pipeline(images, seed=1)
    first_use = time.perf_counter() - began
    if not torch.equal(result.cpu(), pipeline(each(images, torch.Tensor.cpu), seed=1)):
        sys.exit(f"{job.name}: the GPU's result is not the CPU's")

    moved = result.nbytes + sum(image.nbytes for image in images)
    sets = [(each(images, torch.clone), result.clone()) for _ in range(sets_for(moved))]
    on_gpu, on_host = microseconds([functools.partial(pipeline, source, out=to) for source, to in sets])
    row = {"name": job.name, "input": job.input, "pipeline": job.text, "pixfuse": on_gpu, "host": on_host}
    if job.peer and importlib.util.find_spec("cvcuda"):
        row["CV-CUDA"] = time_peer(job, job.peer, sets)
    return row | {"copy": copy_microseconds(moved), "first_use_ms": first_use * 1000}


def run_jobs(description: str | None, jobs: list[Job], inputs: dict[str, Callable[[], Images]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()
    pf.invert()(picture(64, 64))  # This loads NVRTC.

    columns = ("pixfuse", "copy", "CV-CUDA", "host", "first_use_ms")
    print(f"{'microseconds':16}{'x copy':>8}" + "".join(f"{name:>14}" for name in columns))
    rows = []
    for job in jobs:
        if any(fnmatch.fnmatch(job.name, pattern) for pattern in arguments.patterns):
            with torch.cuda.stream(torch.cuda.Stream()):
                rows.append(row := measure(job, inputs[job.input]()))
            cells = (f"{row[name]:14.1f}" if name in row else " " * 14 for name in columns)
            print(f"{job.name:16}{row['pixfuse'] / row['copy']:8.2f}" + "".join(cells), flush=True)
    print(
        f"{'geometric mean':16}{statistics.geometric_mean(row['pixfuse'] / row['copy'] for row in rows):8.2f}"
    )
    if arguments.json:
        arguments.json.write_text(
            json.dumps({"description": torch.cuda.get_device_name(), "rows": rows}, indent=1)
        )


if __name__ == "__main__":
    run_jobs(__doc__, JOBS, INPUTS)
