"""Stands in for a transform of torchvision, v1 or v2, or of timm."""

from __future__ import annotations

from typing import Any

from ._files import is_file
from ._pipeline import Pipeline
from ._stages import AS_PILLOW_OPENS_FILES, chain, pipeline_of
from ._targets import Sample
from ._transforms import Translation


class Transform:
    """Call it on an image, a batch or a list, with the keywords of a pipeline's call.

    Without a `seed`, it takes one from torch's generator, which `manual_seed` and a DataLoader seed.
    """

    def __init__(self, transform: Any) -> None:
        made = Translation()
        text = made.of(transform)
        self._makes_tensors, self._is_random, self._mask_fill = (
            made.is_tensor,
            "rand" in text or "jitter" in text or "augment" in text,
            made.mask_fill,
        )
        self.pipeline = Pipeline(made.declarations + text)
        """What it runs on arrays and Pillow images."""
        self._on_files = pipeline_of(made.declarations + chain(AS_PILLOW_OPENS_FILES, text))

    def __call__(self, image: Any, /, **options: Any) -> Any:
        import torch

        first = image[0] if isinstance(image, (list, tuple)) and image else image
        if self._is_random and options.get("seed") is None:
            options["seed"] = int(torch.randint(2**63 - 1, ()))
        if options.get("masks") is not None:
            options.setdefault("mask_fill", self._mask_fill)
        if isinstance(first, torch.Tensor) and first.ndim > 2:
            options.setdefault("layout", "chw" if first.ndim == 3 else "nchw" if first.ndim == 4 else None)
        if not self._makes_tensors:
            return (self._on_files if is_file(first) else self.pipeline)(image, **options)
        options.setdefault("into", "torch")
        made = (self._on_files if is_file(first) else self.pipeline)(image, **options)
        return (
            made._replace(images=_with_channels(made.images))
            if isinstance(made, Sample)
            else _with_channels(made)
        )

    def __repr__(self) -> str:
        return f"Transform({self.pipeline.text!r})"


def _with_channels(made: Any) -> Any:
    """A grey image has had no axis for them."""
    if isinstance(made, list):
        return list(map(_with_channels, made))
    return made[None] if made is not None and made.ndim == 2 else made


def from_torchvision(transform: Any) -> Transform:
    """Gives what a transform, or a `Compose` of them, gives on a Pillow image, as one fused pipeline.

    Raises PipelineError for a class or a setting that it does not cover.
    """
    return Transform(transform)
