"""The stages of each transform of torchvision and timm, from its settings."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

from ._stages import chain, filter_name, filter_of, normalized, not_covered, stage

_BORDERS = {"constant": "constant", "edge": "replicate", "reflect": "reflect101", "symmetric": "reflect"}
_TYPES = {"uint8": "u8", "float16": "f16", "bfloat16": "bf16", "float32": "f32"}


class Translation:
    """Follows what kind of image the transforms so far have made."""

    def __init__(self) -> None:
        self.is_tensor = self.is_float = False
        self.declarations = ""
        self.mask_fill = 0
        self.previous: Any = None
        """The transform before the one in hand."""
        self._conditions: list[str] = []

    def of(self, transform: Any) -> str:
        kind = type(transform)
        library = kind.__module__.partition(".")[0]
        write = {"torchvision": _TORCHVISION, "timm": _TIMM, "torch": _TORCH}.get(library, {}).get(
            kind.__name__
        )
        if write is None:
            raise not_covered(f"the transform {getattr(transform, '__name__', kind.__name__)}")
        text = write(self, transform)
        self.previous = transform
        return text

    def stage(self, op: str, /, *values: Any, **named: Any) -> str:
        """One that keeps the size, for the images that have passed each chance around it."""
        if not self._conditions:
            return stage(op, *values, **named)
        worst = functools.reduce("max({}, {})".format, self._conditions)
        return stage(op, *values, **named, when=f"{worst} < 0")

    def sometimes(self, p: float, op: str, *values: Any) -> str:
        return self._under("random(0, 1)", p, lambda: self.stage(op, *values))

    def always(self, op: str, *values: Any, **named: Any) -> str:
        """A stage that could not be left out for some images."""
        if self._conditions:
            raise not_covered(f"RandomApply around a transform that needs {op}")
        return stage(op, *values, **named)

    def under_chance(self, p: float, transforms: list[Any]) -> str:
        """A draw that several stages share has to be an image."""
        draw = "random(0, 1)"
        if len(transforms) > 1 or type(transforms[0]).__name__ in ("Compose", "Sequential", "RandomApply"):
            draw = f"draw{self.declarations.count(';') // 2}"
            self.declarations += f"{draw} = generate(1, 1) {{ return random(); }};\n"
        return self._under(draw, p, lambda: chain(*map(self.of, transforms)))

    def _under(self, draw: str, p: float, write: Callable[[], str]) -> str:
        self._conditions.append(f"{draw} - {float(p)!r}")
        text = write()
        self._conditions.pop()
        return text

    def fill(self, given: Any) -> Any:
        if isinstance(given, dict):
            by_name = {getattr(key, "__name__", key): value for key, value in given.items()}
            self.mask_fill = by_name.get("Mask", by_name.get("others")) or 0
            given = by_name.get("Image", by_name.get("others"))
        numbers = list(given) if hasattr(given, "__len__") else [given or 0]
        return [it if self.is_float else int(it) / 255 for it in numbers] if any(numbers) else None

    def outside(self, mode: str, fill: Any) -> dict[str, Any]:
        return {"border": _BORDERS[mode], "fill": self.fill(fill) if mode == "constant" else None}

    def rounded(self, text: str) -> str:
        return text if self.is_float else chain(text, "to(u8)")


def _sides(size: Any) -> list[int]:
    """The width first."""
    return [size] if isinstance(size, int) else list(size or ())[::-1]


def _resize(made: Translation, t: Any) -> str:
    sides, name = _sides(t.size), filter_name(t.interpolation)
    size = (
        {"width": sides[0], "height": sides[1]}
        if len(sides) == 2
        else {"shorter": sides[0] if sides else None, "max_size": t.max_size, "round": "down"}
    )
    if name == "nearest-exact":
        return made.always("resize", **size, filter="nearest", like=None if made.is_tensor else "pillow")
    if not made.is_tensor or (t.antialias and not made.is_float and name != "nearest"):
        return made.always("resize", **size, filter=filter_of(name), like="pillow")
    return made.rounded(
        made.always("resize", **size, filter=filter_of(name), like="torch", antialias=bool(t.antialias))
    )


def _sampling(mode: Any) -> str:
    if isinstance(mode, (tuple, list)):
        if sorted(map(filter_name, mode)) != ["bicubic", "bilinear"]:
            raise not_covered(f"a choice among the filters {mode}")
        return "random"
    if (name := filter_name(mode)) not in ("nearest", "bilinear", "bicubic"):
        raise not_covered(f"the filter {name}, in a random transform,")
    return filter_of(name)


def _random_resized_crop(made: Translation, t: Any) -> str:
    if made.is_tensor and not getattr(t, "antialias", True):
        raise not_covered("RandomResizedCrop without antialias")
    return made.always(
        "random_resized_crop",
        *_sides(t.size),
        scale=t.scale,
        ratio=t.ratio,
        filter=_sampling(t.interpolation),
    )


def _pad(made: Translation, t: Any) -> str:
    sides = [t.padding] if isinstance(t.padding, int) else t.padding
    if min(sides) < 0:
        raise not_covered("a negative padding")
    return made.always("pad", sides, **made.outside(t.padding_mode, t.fill))


def _random_crop(made: Translation, t: Any) -> str:
    outside, padding = made.outside(t.padding_mode, t.fill), t.padding
    if padding and "v2" in type(t).__module__:
        padding = [padding[i] for i in (0, 2, 1, 3)]
    pad = made.always("pad", padding, **outside) if padding else ""
    return chain(pad, made.always("random_crop", *_sides(t.size), **(outside if t.pad_if_needed else {})))


def _center_crop(made: Translation, t: Any) -> str:
    """Without a border, it fuses with the resize before it."""
    outside = made.outside(getattr(t, "padding_mode", "constant"), getattr(t, "fill", 0))
    before = made.previous
    is_resized = type(before).__name__ == "Resize" and before.max_size is None
    fits = is_resized and all(
        side <= least for side, least in zip(_sides(t.size), _sides(before.size) * 2, strict=False)
    )
    return made.always("center_crop", *_sides(t.size), round="even", **({} if fits else outside))


def _random_affine(made: Translation, t: Any) -> str:
    shear = list(t.shear or ())
    ranges = {
        "translate": t.translate,
        "scale": t.scale,
        "shear": shear[:2] or None,
        "shear_y": shear[2:] or None,
    }
    return made.stage(
        "random_affine",
        t.degrees,
        **ranges,
        filter=_sampling(t.interpolation),
        fill=made.fill(t.fill),
        center=t.center,
    )


def _random_rotation(made: Translation, t: Any) -> str:
    if t.expand:
        raise not_covered("RandomRotation with expand")
    clockwise = [-t.degrees[1], -t.degrees[0]]
    return made.stage(
        "random_affine",
        clockwise,
        filter=_sampling(t.interpolation),
        fill=made.fill(t.fill),
        center=t.center,
    )


def _gaussian_blur(made: Translation, t: Any) -> str:
    if t.kernel_size[0] != t.kernel_size[1]:
        raise not_covered("a GaussianBlur whose kernel is no square")
    sigma = f"random({float(t.sigma[0])!r}, {float(t.sigma[1])!r})"
    return made.rounded(made.stage("gaussian", sigma, radius=t.kernel_size[0] // 2))


def _random_erasing(made: Translation, t: Any) -> str:
    is_noise = t.value is None or t.value == "random"
    if is_noise and not made.is_float:
        raise not_covered("RandomErasing with noise, before the image is of floats,")
    filling = {"noise": "pixel"} if is_noise else {"fill": made.fill(t.value)}
    return made.stage("random_erase", t.p, t.scale, t.ratio, **filling)


def _grayscale(made: Translation, t: Any) -> str:
    if t.num_output_channels == 1:
        return made.always("gray", "pillow")
    return chain(made.stage("gray", "pillow"), "rgb")


def _to_tensor(made: Translation, is_float: bool) -> str:
    made.is_tensor, made.is_float = True, made.is_float or is_float
    return made.always("to", *(["f32"] if is_float else []), "planar")


def _to_dtype(made: Translation, t: Any) -> str:
    name = str(t.dtype).removeprefix("torch.")
    if name not in _TYPES or (name == "uint8" and made.is_float):
        raise not_covered(f"a conversion to {name}")
    if not made.is_tensor and "v2" in type(t).__module__:
        return ""  # It passes a Pillow image through.
    made.is_float = name != "uint8"
    return made.always("to", _TYPES[name], scale=getattr(t, "scale", True))


def _normalize(made: Translation, t: Any) -> str:
    made.always("normalize")
    return normalized(t.mean, t.std)


def _policy(made: Translation, t: Any, op: str, *values: Any) -> str:
    return made.stage(
        op, *values, filter=_sampling(t.interpolation), fill=made.fill(t.fill), bins=t.num_magnitude_bins
    )


def _timm_rand_augment(made: Translation, t: Any) -> str:
    from timm.data.auto_augment import rand_augment_choices

    names, first = [op.name for op in t.ops], t.ops[0]
    increases = "ColorIncreasing" in names
    if t.choice_weights is not None or names != rand_augment_choices("", increasing=increases):
        raise not_covered("a RandAugment with its own choice of transforms")
    if first.hparams.get("translate_pct", 0.45) != 0.45:
        raise not_covered("a RandAugment with its own translate_pct")
    amounts = {
        "std": min(first.magnitude_std, 101),
        "max_magnitude": first.magnitude_max or None,
        "increasing": increases,
    }
    warps = {"filter": _sampling(first.kwargs["resample"]), "fill": made.fill(first.kwargs["fillcolor"])}
    return (
        made.stage("rand_augment", t.num_layers, first.magnitude, "timm", p=first.prob, **amounts, **warps)
        if t.num_layers
        else ""
    )


def _timm_random_erasing(made: Translation, t: Any) -> str:
    if t.min_count != 1 or t.num_splits > 1:
        raise not_covered("a RandomErasing with min_count or num_splits")
    noise = "pixel" if t.per_pixel else "box" if t.rand_color else "none"
    ratio = list(map(math.exp, t.log_aspect_ratio))
    return made.stage(
        "random_erase", t.probability, [t.min_area, t.max_area], ratio, noise=noise, count=t.max_count
    )


def _resize_keeping_ratio(made: Translation, t: Any) -> str:
    if (
        t.random_scale_prob
        or t.random_aspect_prob
        or t.longest not in (0, 1)
        or isinstance(t.interpolation, tuple)
    ):
        raise not_covered("a ResizeKeepRatio that is random, or between its two fits,")
    fit = "inside" if t.longest else "outside"
    return made.always(
        "resize", *_sides(t.size), filter=filter_of(t.interpolation), like="pillow", fit=fit, round="timm"
    )


_Table = dict[str, Callable[[Translation, Any], str]]
_TORCH: _Table = {"Sequential": lambda made, t: chain(*map(made.of, t)), "Identity": lambda made, t: ""}
_TORCHVISION: _Table = {
    "Compose": lambda made, t: chain(*map(made.of, t.transforms)),
    "RandomApply": lambda made, t: made.under_chance(t.p, list(t.transforms)),
    "Identity": lambda made, t: "",
    "ToPureTensor": lambda made, t: "",
    "ToTensor": lambda made, t: _to_tensor(made, True),
    "PILToTensor": lambda made, t: _to_tensor(made, False),
    "ToImage": lambda made, t: _to_tensor(made, False),
    "ToDtype": _to_dtype,
    "ConvertImageDtype": _to_dtype,
    "RGB": lambda made, t: made.always("rgb"),
    "Grayscale": _grayscale,
    "Normalize": _normalize,
    "Resize": _resize,
    "CenterCrop": _center_crop,
    "Pad": _pad,
    "RandomCrop": _random_crop,
    "RandomResizedCrop": _random_resized_crop,
    "RandomHorizontalFlip": lambda made, t: made.stage("random_flip", t.p),
    "RandomVerticalFlip": lambda made, t: made.stage("random_flip", t.p, "vertical"),
    "RandomAffine": _random_affine,
    "RandomRotation": _random_rotation,
    "ColorJitter": lambda made, t: made.stage(
        "color_jitter", brightness=t.brightness, contrast=t.contrast, saturation=t.saturation, hue=t.hue
    ),
    "RandomGrayscale": lambda made, t: made.sometimes(t.p, "gray", "pillow"),
    "RandomInvert": lambda made, t: made.sometimes(t.p, "invert"),
    "RandomPosterize": lambda made, t: made.sometimes(t.p, "posterize", t.bits),
    "RandomSolarize": lambda made, t: made.sometimes(
        t.p, "solarize", t.threshold / (1 if made.is_float else 255)
    ),
    "RandomAdjustSharpness": lambda made, t: made.sometimes(t.p, "sharpness", t.sharpness_factor),
    "RandomAutocontrast": lambda made, t: made.sometimes(t.p, "autocontrast"),
    "RandomEqualize": lambda made, t: made.sometimes(t.p, "equalize"),
    "GaussianBlur": _gaussian_blur,
    "RandomErasing": _random_erasing,
    "RandAugment": lambda made, t: (
        _policy(made, t, "rand_augment", t.num_ops, t.magnitude) if t.num_ops else ""
    ),
    "TrivialAugmentWide": lambda made, t: _policy(made, t, "trivial_augment"),
}
_TIMM: _Table = {
    "MaybeToTensor": lambda made, t: "" if made.is_tensor else _to_tensor(made, True),
    "MaybePILToTensor": lambda made, t: _to_tensor(made, False),
    "RandomResizedCropAndInterpolation": _random_resized_crop,
    "ResizeKeepRatio": _resize_keeping_ratio,
    "CenterCropOrPad": _center_crop,
    "RandAugment": _timm_rand_augment,
    "RandomErasing": _timm_random_erasing,
}
