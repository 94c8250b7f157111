"""Times statistics, tone mapping, random numbers and conditions on a GPU, as bench/everyday.py does its jobs.

    python bench/reductions.py [--json FILE] ['clahe*' ...]

It needs a GPU. docs/performance.md has the method.
"""

from typing import Any

import pixfuse as pf
import torch
from everyday import INPUTS, Job, run_jobs
from gpu_jobs import picture


def p010() -> torch.Tensor:
    frame = torch.empty(3240, 3840, dtype=torch.uint16, device="cuda")
    pf.Pipeline("")(INPUTS["4K"](), out=pf.Frame(frame, format="p010 bt2020"))
    return frame


MORE_INPUTS = {
    "4K p010": p010,
    "flat 4K": lambda: torch.full_like(INPUTS["4K"](), 77),
    "flat 4K grey": lambda: torch.full_like(INPUTS["4K grey"](), 77),
    "256 of 224x224": lambda: picture(224, 224, 256),
}


def equalize(cv: Any, to: Any, source: Any) -> object:
    return cv.histogrameq_into(to, source, method=cv.HistogramEq.PILLOW)


def autocontrast(cv: Any, to: Any, source: Any) -> object:
    return cv.autocontrast_into(to, source)


def clahe(cv: Any, to: Any, source: Any) -> object:
    return cv.clahe_into(to, source, 2, (8, 8))


JOBS = [
    *(Job("mean", images, "mean") for images in ("4K", "flat 4K")),
    *(
        Job(peer.__name__, images, peer.__name__, peer)
        for peer in (equalize, autocontrast)
        for images in ("4K grey", "flat 4K grey", "4K", "flat 4K")
    ),
    *(Job("clahe", images, "clahe(2, 8)", clahe) for images in ("4K grey", "flat 4K grey")),
    Job("standardize", "256 of 224x224", "standardize | to(f16, planar)"),
    Job("tonemap", "4K p010", "resize(1920, 1080) | tonemap | dither", format="p010 bt2020"),
    Job("random-gamma", "256 of 224x224", "gamma(random(0.5, 2))"),
    Job("random-flip", "256 of 224x224", "flip(when=random(0, 1) < 0.5)"),
    Job("random-blur", "256 of 224x224", "gaussian(2, when=random(0, 1) < 0.1)"),
]

if __name__ == "__main__":
    run_jobs(__doc__, JOBS, INPUTS | MORE_INPUTS)
