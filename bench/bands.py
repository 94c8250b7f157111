"""Times images of many channels on a GPU, beside three channels.

    python bench/bands.py [--json FILE]

docs/performance.md has the method.
"""

import argparse
import functools
import json
from pathlib import Path
from typing import Any, Literal

import pixfuse as pf
import torch
from gpu_jobs import copy_microseconds, microseconds, sets_for

TEXT = "resize(224, 224) | normalize(0.45, 0.225)"
IMAGES, SIDE = 16, 512


def measure(layout: Literal["nchw", "nhwc"], channels: int) -> dict[str, Any]:
    shape = [{"n": IMAGES, "c": channels}.get(axis, SIDE) for axis in layout]
    images = torch.randint(0, 2**15, shape, dtype=torch.int16, device="cuda").view(torch.uint16)
    run = functools.partial(pf.Pipeline(TEXT), layout=layout)
    result = run(images)
    if not torch.equal(result.cpu(), run(images.cpu())):
        raise SystemExit(f"{layout}, {channels} channels: the GPU's result is not the CPU's")
    moved = images.nbytes + result.nbytes
    calls = [functools.partial(run, images.clone(), out=result.clone()) for _ in range(sets_for(moved))]
    times = {"pixfuse": microseconds(calls)[0], "copy": copy_microseconds(moved)}
    return {"layout": layout, "channels": channels, "bytes": moved} | times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()
    rows = [measure(layout, channels) for layout in ("nchw", "nhwc") for channels in (3, 13, 64)]
    for row in rows:
        print("{layout} {channels:3} channels {pixfuse:8.1f} microseconds, a copy {copy:8.1f}".format(**row))
    if arguments.json:
        report = {"description": torch.cuda.get_device_name(), "pipeline": TEXT, "rows": rows}
        arguments.json.write_text(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
