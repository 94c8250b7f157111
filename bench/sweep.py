"""Times every op on 4K images of five formats, as times a copy, worst first.

    python bench/sweep.py [--json FILE] ['resize*' ...]

It needs a GPU. docs/performance.md has the method.
"""

import argparse
import concurrent.futures
import contextlib
import fnmatch
import functools
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pixfuse as pf
import torch
from gpu_jobs import copy_microseconds, microseconds, picture, sets_for
from sweep_jobs import pipelines

FORMATS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "grey": lambda rgb: rgb[..., :1].contiguous(),
    "rgb24": lambda rgb: rgb,
    "rgba": lambda rgb: torch.cat([rgb, 255 - rgb[..., :1] // 2], -1),
    "rgb48": lambda rgb: (rgb.int() * 257).to(torch.uint16),
    "planar f32": lambda rgb: (rgb / 255).permute(2, 0, 1).contiguous(),
}


def takes_input(pipeline: pf.Pipeline) -> bool:
    return pipeline._native.takes_input()


def call_on(
    pipeline: pf.Pipeline, image: torch.Tensor, other: torch.Tensor
) -> Callable[[], list[torch.Tensor]]:
    inputs = dict.fromkeys(pipeline.inputs, other)
    run = functools.partial(
        pipeline, image if takes_input(pipeline) else None, inputs=inputs, device="cuda", into="torch"
    )
    return lambda: list(results.values()) if isinstance(results := run(), dict) else [results]


def bytes_moved(pipeline: pf.Pipeline, image: torch.Tensor) -> int | None:
    """None if the op does not take that format."""
    with contextlib.suppress(pf.PipelineError):
        written = sum(result.nbytes for result in call_on(pipeline, image, image)())
        return int(written + image.nbytes * (len(pipeline.inputs) + takes_input(pipeline)))
    return None


def measure(patterns: list[str], folder: Path) -> list[dict[str, Any]]:
    texts = [
        text for text in pipelines(folder) if any(fnmatch.fnmatch(text, pattern) for pattern in patterns)
    ]
    parsed = [pf.Pipeline(text, origin=str(folder / "sweep.pf")) for text in texts]
    copy = functools.cache(copy_microseconds)
    rows = []
    for number, (name, convert) in enumerate(FORMATS.items()):
        image = convert(picture(3840, 2160))
        images = [image.clone() for _ in range(2 * sets_for(2 * image.nbytes))]
        with concurrent.futures.ThreadPoolExecutor() as compilers:
            sizes = list(compilers.map(functools.partial(bytes_moved, image=image), parsed))
        for text, pipeline, moved in zip(texts, parsed, sizes, strict=True):
            if moved is None or (number > 0 and not takes_input(pipeline)):
                continue
            kept: dict[int, object] = {}  # So that each call writes to memory of its own.
            calls = [call_on(pipeline, *pair) for pair in zip(images[::2], images[1::2], strict=True)]
            time, _ = microseconds(
                [lambda i=i, call=call, kept=kept: kept.update({i: call()}) for i, call in enumerate(calls)]
            )
            rows.append({"pipeline": text, "format": name, "pixfuse": time, "copy": copy(moved)})
        print(f"{name}: done", file=sys.stderr)
    return sorted(rows, key=lambda row: row["copy"] / row["pixfuse"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = measure(arguments.patterns, Path(folder))
    print(f"{'x copy':>7}{'microseconds':>14}  {'format':12}pipeline")
    for row in rows:
        time, text = row["pixfuse"], row["pipeline"]
        print(f"{time / row['copy']:7.2f}{time:14.1f}  {row['format']:12}{text[:50]}")
    if arguments.json:
        arguments.json.write_text(
            json.dumps({"description": torch.cuda.get_device_name(), "rows": rows}, indent=1)
        )


if __name__ == "__main__":
    main()
