"""Stands in for an image processor of Hugging Face's transformers."""

from __future__ import annotations

import copy
import os
from types import SimpleNamespace
from typing import Any

from ._errors import ViewError
from ._files import is_file
from ._frame import Frame
from ._frameworks import HOST, framework_of
from ._native import gpu_named
from ._processors import FAMILIES, size_of
from ._stages import AS_PILLOW_OPENS_FILES, chain, not_covered, pipeline_of

_SIZES = ("size", "crop_size", "pad_size", "mask_size", "mask_pad_size")
_OVER_WHITE = "flatten | to(u8) | rgb"


class Batch:
    """The images of one call, with its settings and the place of its results."""

    def __init__(self, processor: Any, images: Any, settings: SimpleNamespace, threads: int | None) -> None:
        import numpy

        self.settings, self.numpy = settings, numpy
        self.images = [self._taken(processor, image) for image in _flattened(images)]
        if not self.images:
            raise ViewError("there are no images; a processor needs at least one")
        first = self.images[0]
        self.gpu = HOST if is_file(first) else framework_of(first.planes[0]).gpu(first.planes[0])
        if settings.device is not None:
            self.gpu = gpu_named(
                f"cuda:{settings.device}" if isinstance(settings.device, int) else str(settings.device)
            )
        self._place: Any = (
            {"into": "numpy", "device": "cpu"}
            if self.gpu == HOST
            else {"into": "torch", "device": f"cuda:{self.gpu}"}
        )
        self._place["threads"] = threads
        if not all(map(is_file, self.images)):
            self.decode()

    def _taken(self, processor: Any, image: Any) -> Any:
        if isinstance(image, str) and not os.path.exists(image):  # A URL, or base64.
            image = processor.fetch_images(image)
        if is_file(image):
            return image
        layout = getattr(self.settings.input_data_format, "value", self.settings.input_data_format)
        if not hasattr(image, "shape"):
            if self.settings.do_convert_rgb and (image.mode != "RGB" or "transparency" in image.info):
                image = image.convert("RGBA" if image.has_transparency_data else "RGB")
            image, layout = self.numpy.asarray(image), "channels_last"
        if not str(image.dtype).endswith("uint8"):
            raise not_covered(f"an image of {image.dtype}, in place of uint8,")
        if image.ndim == 2:
            return Frame(image[None], layout="chw")
        is_planar = layout == "channels_first" if layout else image.shape[0] in (1, 3, 4)
        if (channels := image.shape[0 if is_planar else 2]) not in (
            1,
            3,
        ) and not self.settings.do_convert_rgb:
            raise not_covered(f"an image of {channels} channels, without do_convert_rgb,")
        return Frame(image, layout="chw" if is_planar else "hwc")

    def decode(self) -> None:
        if indices := [index for index, image in enumerate(self.images) if is_file(image)]:
            decoded = pipeline_of(AS_PILLOW_OPENS_FILES)(
                [self.images[index] for index in indices], **self._place
            )
            for index, array in zip(indices, decoded, strict=True):
                self.images[index] = Frame(array, layout="hwc")

    def sizes(self) -> list[tuple[int, int]]:
        """The width and the height of each image."""
        self.decode()
        return list(map(size_of, self.images))

    def channels(self) -> int:
        self.decode()
        first = self.images[0]
        return (
            3
            if self.settings.do_convert_rgb
            else int(first.planes[0].shape[first.meaning["layout"].index("c")])
        )

    def start(self) -> str:
        """The stages that bring its images to what the processor would resize."""
        if is_file(self.images[0]):
            return AS_PILLOW_OPENS_FILES
        return _OVER_WHITE if self.settings.do_convert_rgb else ""

    def run(self, text: str, images: Any = None, **options: Any) -> Any:
        return pipeline_of(text)(self.images if images is None else images, **self._place, **options)

    def apply(self, *stages: str, images: Any = None, **options: Any) -> Any:
        return self.run(chain(self.start(), *stages), images, **options)

    def cut(self, index: int, stages: tuple[str, ...], out: Any, width: int) -> None:
        """Runs stages that end with a grey image of that width, on one image."""
        image = self.images[index]
        shape = (1, -1, width) if image.meaning["layout"] == "chw" else (-1, width)
        self.apply(*stages, images=image, out=out.reshape(shape))

    def empty(self, *shape: int) -> Any:
        """For pixel values."""
        kind = "float32" if self.settings.do_rescale or self.settings.do_normalize else "uint8"
        if self.gpu == HOST:
            return self.numpy.empty(shape, kind)
        import torch

        return torch.empty(shape, dtype=getattr(torch, kind), device=self._place["device"])

    def placed(self, array: Any) -> Any:
        """An array of NumPy, beside the other results."""
        return array if self.gpu == HOST else _as_torch(array).to(self._place["device"], non_blocking=True)


def _flattened(images: Any) -> list[Any]:
    if isinstance(images, (list, tuple)):
        return [image for item in images for image in _flattened(item)]
    return list(images) if getattr(images, "ndim", 0) == 4 and not is_file(images) else [images]


class Processor:
    """Call it as you would the processor. Its other attributes are the processor's own."""

    def __init__(self, processor: Any) -> None:
        kind = type(processor)
        name = kind.__name__.removesuffix("Pil").removesuffix("ImageProcessor")
        if not kind.__module__.startswith("transformers.models.") or name not in FAMILIES:
            raise not_covered(f"{kind.__name__}, unlike the image processors {', '.join(FAMILIES)},")
        if not hasattr(processor, "backend"):
            raise not_covered("this older release of transformers, whose processors name no backend,")
        vars(self).update(_processor=processor, _name=name)

    def __getattr__(self, name: str) -> Any:
        if name == "_processor":  # While it is unpickled.
            raise AttributeError(name)
        return getattr(self._processor, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._processor, name, value)

    def __call__(self, images: Any, segmentation_maps: Any = None, **overrides: Any) -> Any:
        from transformers.image_processing_base import BatchFeature

        if segmentation_maps is not None and self._name != "Sam":
            raise not_covered(f"a second argument of {type(self._processor).__name__}")
        threads = overrides.pop("threads", None)
        batch = Batch(self._processor, images, self._settings(overrides), threads)
        batch.settings.segmentation_maps = segmentation_maps
        arrays, numbers = FAMILIES[self._name](batch)

        wanted = getattr(batch.settings.return_tensors, "value", batch.settings.return_tensors)
        if batch.gpu != HOST and wanted == "np":
            raise ViewError('NumPy has no arrays on a GPU; ask for return_tensors="pt"')
        is_torch = wanted == "pt" or (wanted is None and self._processor.backend != "pil")
        arrays = {key: _as_torch(array) if is_torch else array for key, array in arrays.items()}
        if wanted is None and self._name != "Qwen2VL":
            arrays = {key: list(array) for key, array in arrays.items()}
        return BatchFeature(arrays | numbers, tensor_type=wanted)

    preprocess = __call__

    def _settings(self, overrides: dict[str, Any]) -> SimpleNamespace:
        processor = self._processor
        settings = {name: getattr(processor, name, None) for name in processor.valid_kwargs.__annotations__}
        for name, value in overrides.items():
            if name not in settings and value is not None:
                raise not_covered(f"the argument {name} of {type(processor).__name__}")
            settings[name] = value
        if not overrides.keys().isdisjoint((*_SIZES, "min_pixels", "max_pixels")):
            # Those of the processor's own are a part of its size already.
            settings |= {
                name: overrides.get(name) for name in ("min_pixels", "max_pixels") if name in settings
            }
            settings = processor._standardize_kwargs(**settings)
        return SimpleNamespace(**settings)


def _as_torch(array: Any) -> Any:
    import torch

    return list(map(torch.as_tensor, array)) if isinstance(array, list) else torch.as_tensor(array)


def from_transformers(processor: Any) -> Any:
    """Gives what an image processor gives with its Pillow back end, on the CPU or on a GPU.

    The result is called as the processor is, and takes files' names and bytes too. Of a processor that has an
    `image_processor` among its parts, it gives a copy with that part swapped. Raises PipelineError for a
    class or a setting that it does not cover.
    """
    if not hasattr(processor, "image_processor"):
        return Processor(processor)
    swapped = copy.copy(processor)
    swapped.image_processor = Processor(processor.image_processor)
    return swapped
