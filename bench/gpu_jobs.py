"""What the everyday benchmark and the sweep share: pictures, and timing beside a copy."""

import math
import statistics
import time
from collections.abc import Callable, Sequence

import pixfuse as pf
import torch

ROUNDS = 7
Call = Callable[[], object]


def picture(width: int, height: int, images: int = 1, device: str = "cuda") -> torch.Tensor:
    """Smooth rgb24 with mild noise, so that it reads a LUT as a photograph does."""
    random = torch.Generator(device).manual_seed(width)
    coarse = torch.rand(images, 3, height // 64 + 2, width // 64 + 2, generator=random, device=device)
    smooth = torch.nn.functional.interpolate(coarse * 255, (height, width), mode="bicubic")
    noisy = smooth + 2 * torch.randn(smooth.shape, generator=random, device=device)
    return noisy.clamp(0, 255).byte().permute(0, 2, 3, 1).contiguous().squeeze(0)


def sets_for(moved: int) -> int:
    """So many sets of buffers fill the L2 cache eight times."""
    return max(2, math.ceil(8 * torch.cuda.get_device_properties(0).L2_cache_size / moved))


def microseconds(calls: Sequence[Call]) -> tuple[float, float]:
    """Of one call, on the GPU and on the host. They queue behind a wait, which keeps the GPU fed."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for call in calls:
        call()
    on_gpu: list[float] = []
    on_host: list[float] = []
    for _ in range(1 + ROUNDS):
        torch.cuda._sleep(int(4000 * len(calls) * max(on_host[-1:], default=0)) + 200_000)
        start.record()
        began = time.perf_counter()
        for call in calls:
            call()
        on_host.append((time.perf_counter() - began) * 1e6 / len(calls))
        end.record()
        end.synchronize()
        on_gpu.append(start.elapsed_time(end) * 1000 / len(calls))
    return statistics.median(on_gpu[1:]), statistics.median(on_host[1:])


def copy_microseconds(moved: int) -> float:
    """The quicker of torch's copy and pixfuse's."""
    pairs = [
        torch.empty(2, moved // 8192, 4096, dtype=torch.uint8, device="cuda") for _ in range(sets_for(moved))
    ]
    empty = pf.Pipeline("")
    by_torch = [lambda pair=tuple(pair): pair[1].copy_(pair[0]) for pair in pairs]
    by_pixfuse = [lambda pair=tuple(pair): empty(pair[0], out=pair[1]) for pair in pairs]
    return min(microseconds(calls)[0] for calls in (by_torch, by_pixfuse))
