"""The benchmark's jobs as pipeline text, and as a user of torch or Kornia would write them."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pixfuse as pf
import torch
from torch import Tensor
from torch.nn import functional

Function: TypeAlias = Callable[[Tensor], Tensor]

M = [1.574090, 0.088825, -0.1909, -0.344198, 1.579802, -1.677604, -1.012951, -1.781485, 2.404436]
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
TAPS = [1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16]


@dataclass
class Workload:
    name: str
    text: str
    make_input: Callable[[], Tensor]
    in_torch: Function
    in_kornia: Function | None = None
    options: pf.Options = field(default_factory=pf.Options)


def noise(*shape: int, dtype: Any = torch.uint8) -> Callable[[], Tensor]:
    scale = 1 if dtype.is_floating_point else 256
    return lambda: (torch.rand(shape, device="cuda") * scale).to(dtype)


def to_u8(x: Tensor) -> Tensor:
    return x.clamp(0, 255).round().to(torch.uint8)


def matrix(r: Tensor, g: Tensor, b: Tensor) -> list[Tensor]:
    return [M[i] * r + M[i + 1] * g + M[i + 2] * b for i in (0, 3, 6)]


def luma(r: Tensor, g: Tensor, b: Tensor) -> Tensor:
    return 0.299 * r + 0.587 * g + 0.114 * b


def binomial(planes: Tensor, step: int) -> Tensor:
    """As sums of shifted views, which torch.compile fuses, where it leaves conv2d to cuDNN."""
    height, width = planes.shape[-2:]
    padded = functional.pad(planes, (2, 2, 2, 2), mode="reflect")
    across: Tensor = sum(tap * padded[..., i : i + width : step] for i, tap in enumerate(TAPS))
    return sum(tap * across[..., i : i + height : step, :] for i, tap in enumerate(TAPS))


def normalized(batch: Tensor) -> Tensor:
    return torch.stack([(batch[:, c] - MEAN[c]) / STD[c] for c in range(3)], 1).half()


def matrix_of_bgr(x: Tensor) -> Tensor:
    return to_u8(torch.stack(matrix(*x.float().unbind(2)[::-1])[::-1], 2))


def gray(x: Tensor) -> Tensor:
    return to_u8(luma(*x[..., :3].float().unbind(2)))


def pack(x: Tensor) -> Tensor:
    return functional.pad(to_u8(x.flip(2) * 255), (0, 1), value=255)


def blur(x: Tensor) -> Tensor:
    return to_u8(binomial(x.permute(2, 0, 1).float(), 1)).permute(1, 2, 0).contiguous()


def grade(x: Tensor) -> Tensor:
    graded = [plane.clamp(0, 1) ** (1 / 2.2) for plane in matrix(*(x / 255).unbind(2))]
    return to_u8(binomial(luma(*graded)[None], 2)[0] * 255)


def detect(x: Tensor) -> Tensor:
    y = (x[:, :1080].float() - 16) / 219
    chroma = (x[:, 1080:].unflatten(2, (960, 2)).permute(0, 3, 1, 2).float() - 128) / 224
    u, v = functional.interpolate(chroma, scale_factor=2).unbind(1)
    rgb = torch.stack([y + 1.5748 * v, y - 0.187324 * u - 0.468124 * v, y + 1.8556 * u], 1).clamp(0, 1)
    small = functional.interpolate(rgb, (360, 640), mode="bilinear")
    return normalized(functional.pad(small, (0, 0, 140, 140), value=114 / 255))


def classify(x: Tensor) -> Tensor:
    return normalized(
        functional.interpolate(x.permute(0, 3, 1, 2) / 255, (224, 224), mode="bicubic", antialias=True)
    )


def kornia_functions() -> dict[str, Function]:
    """For the jobs that it has a function for. It takes float planes."""
    if importlib.util.find_spec("kornia") is None:
        return {}
    from kornia import color, filters

    taps, weights = (torch.tensor(numbers, device="cuda") for numbers in ([TAPS], [0.299, 0.587, 0.114]))

    def planes(x: Tensor) -> Tensor:
        return x[None, ..., :3].permute(0, 3, 1, 2).float()

    return {
        "gray": lambda x: to_u8(color.rgb_to_grayscale(planes(x), weights))[0, 0],
        # Its pyrdown averages pairs of blurred pixels, which is another job.
        "pyrdown": lambda x: filters.filter2d_separable(x[None, None], taps, taps)[
            0, 0, ::2, ::2
        ].contiguous(),
        "blur": lambda x: (
            to_u8(filters.filter2d_separable(planes(x), taps, taps))[0].permute(1, 2, 0).contiguous()
        ),
    }


def workloads() -> list[Workload]:
    kornia = kornia_functions().get
    norm = f"normalize(mean={MEAN}, std={STD}) | to(f16, planar)"
    chain = f"matrix({M}) | clamp | gamma(2.2) | gray | pyrdown"
    letterbox = "letterbox(640, 640, filter=linear, antialias=false, fill=114/255)"
    bgr: pf.Options = {"order": "bgr"}

    def halve(x: Tensor) -> Tensor:
        return binomial(x[None], 2)[0]

    return [
        Workload("matrix-1080p", f"matrix({M})", noise(1080, 1920, 3), matrix_of_bgr, None, bgr),
        Workload("matrix-8k", f"matrix({M})", noise(4320, 7680, 3), matrix_of_bgr, None, bgr),
        Workload("negate", "invert(max=255)", noise(19_224_000, dtype=torch.int32), lambda x: 255 - x),
        Workload("gray-557x313", "gray", noise(313, 557, 4), gray, kornia("gray")),
        Workload("gray-4k", "gray", noise(2160, 3840, 4), gray, kornia("gray")),
        Workload("pack", "to(u8, bgra)", noise(1080, 1920, 3, dtype=torch.float32), pack),
        Workload("pyrdown-1024", "pyrdown", noise(1024, 1024, dtype=torch.float32), halve, kornia("pyrdown")),
        Workload("pyrdown-8192", "pyrdown", noise(8192, 8192, dtype=torch.float32), halve, kornia("pyrdown")),
        Workload("blur", f"separable({TAPS})", noise(2160, 3840, 3), blur, kornia("blur")),
        Workload("grade", chain, noise(2160, 3840, 3), grade),
        Workload("grade-fast", chain, noise(2160, 3840, 3), grade, None, {"fast": True}),
        Workload(
            "detect",
            f"{letterbox} | {norm}",
            noise(32, 1620, 1920),
            detect,
            None,
            {"format": "nv12 bt709 nearest"},
        ),
        Workload("classify", f"resize(224, 224) | {norm}", noise(32, 1080, 1920, 3), classify),
    ]
