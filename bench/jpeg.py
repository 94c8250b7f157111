"""Times JPEG bytes to a classifier's batch on a GPU, beside torchvision's and nvJPEG's decoders.

    python bench/jpeg.py FOLDER_OF_PHOTOGRAPHS [--json FILE] [--threads 4]

It needs a GPU, torch, torchvision and Pillow. docs/performance.md has the method.
"""

import argparse
import functools
import io
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import nvjpeg
import pixfuse as pf
import torch
import torchvision
from everyday import EVALUATE
from jpeg_files import large_files, photographs_in, small_files
from PIL import Image

ROUNDS = 9
ROUND_SECONDS = 0.05


def sets_of_files(folder: Path) -> dict[str, list[bytes]]:
    photos = photographs_in(folder)
    large = large_files(photos)
    return {"small": small_files(photos), "large": large, "one large": large[:1]}


def milliseconds(call: Callable[[], object]) -> float:
    """Of one of several calls in a row, until the GPU is done."""
    times: list[float] = []
    for _ in range(2 + ROUNDS):
        calls = max(1, int(ROUND_SECONDS / times[-1])) if times else 1
        torch.cuda.synchronize()
        began = time.perf_counter()
        for _ in range(calls):
            call()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - began) / calls)
    return 1000 * statistics.median(times[2:])


def measure(name: str, files: list[bytes], threads: int) -> dict[str, Any]:
    pillow = [numpy.asarray(Image.open(io.BytesIO(file)).convert("RGB")) for file in files]
    pipeline = pf.Pipeline(EVALUATE if len(files) > 1 else "")
    options: dict[str, Any] = {"device": "cuda", "into": "torch", "threads": threads}
    if not numpy.array_equal(pipeline(files, **options).cpu(), pipeline(pillow)):
        sys.exit(f"{name}: the result is not that of Pillow's pixels")

    def alone() -> None:
        pipeline(files, **options)
        torch.cuda.synchronize()

    tensors = [torch.frombuffer(bytearray(file), dtype=torch.uint8) for file in files]
    contenders: dict[str, Callable[[], object]] = {
        "pixfuse": functools.partial(pipeline, files, **options) if len(files) > 1 else alone,
        "pixfuse on the CPU": functools.partial(pipeline, files),
        "torchvision": functools.partial(torchvision.io.decode_jpeg, tensors, device="cuda"),
    }
    try:
        contenders["nvJPEG"] = nvjpeg.Engines(files, [it.shape[1::-1] for it in pillow], threads)
    except OSError as error:
        print(f"without nvJPEG: {error}")
    times = {contender: milliseconds(call) for contender, call in contenders.items()}
    return {"name": name, "files": len(files), "bytes": sum(map(len, files)), "milliseconds": times}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path)
    parser.add_argument("--threads", type=int, default=4, help="of the host, for the GPU's contenders")
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()

    rows = []
    for name, files in sets_of_files(arguments.photographs).items():
        rows.append(row := measure(name, files, arguments.threads))
        print(f"{name}: {len(files)} of {row['bytes'] // len(files):,} bytes")
        for contender, took in row["milliseconds"].items():
            print(
                f"  {contender:20}{took:9.2f} ms{1000 * len(files) / took:10,.0f} images a second", flush=True
            )
    if arguments.json:
        description = {"description": torch.cuda.get_device_name(), "threads": arguments.threads}
        arguments.json.write_text(json.dumps(description | {"rows": rows}, indent=1))


if __name__ == "__main__":
    main()
