"""Times the drop-ins for transformers' image processors and for timm's augmentation, beside those libraries.

    python bench/models.py FOLDER_OF_PHOTOGRAPHS [--device cuda] [--json FILE]

It needs torch, torchvision, transformers and timm. docs/performance.md has the method.
"""

import argparse
import io
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy
import pixfuse as pf
import timm.data
import torch
import transformers
from jpeg_files import photographs_in, small_files
from PIL import Image

ROUNDS = 9
WORKERS = 16
Row = dict[str, Any]

PROCESSORS: dict[str, tuple[str, dict[str, Any]]] = {
    "ViT": ("ViT", {}),
    "ConvNeXt": ("ConvNext", {"size": {"shortest_edge": 224}}),
    "DINOv2": ("Bit", {"size": {"shortest_edge": 256}}),
    "CLIP": ("CLIP", {}),
    "SigLIP": ("Siglip", {"size": {"height": 384, "width": 384}}),
    "SigLIP 2": ("Siglip2", {}),
    "Gemma 3": ("Gemma3", {"size": {"height": 896, "width": 896}}),
    "Qwen2-VL": ("Qwen2VL", {}),
    "LLaVA-NeXT": ("LlavaNext", {"size": {"shortest_edge": 336}, "crop_size": {"height": 336, "width": 336}}),
    "InternVL": ("GotOcr2", {"crop_to_patches": True, "size": {"height": 448, "width": 448}}),
    "SAM": ("Sam", {}),
    "DETR": ("Detr", {}),
}
DEIT = timm.data.create_transform(
    224,
    is_training=True,
    auto_augment="rand-m9-mstd0.5-inc1",
    interpolation="bicubic",
    re_prob=0.25,
    re_mode="pixel",
)


def milliseconds(call: Callable[[], object], device: str, calls: int = 5) -> float:
    """Of one of several calls in a row, until the device is done."""
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    times = []
    for _ in range(1 + ROUNDS):
        wait()
        began = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        times.append((time.perf_counter() - began) / calls)
    return 1000 * statistics.median(times[1:])


def time_processor(name: str, image: Any, device: str) -> Row:
    kind, settings = PROCESSORS[name]
    theirs = getattr(transformers, f"{kind}ImageProcessor")(**settings)
    ours = pf.from_transformers(theirs)
    options = {"return_tensors": "pt", "device": device}
    exact = getattr(transformers, f"{kind}ImageProcessorPil")(**settings)(image, return_tensors="pt")
    if (ours(image, **options).pixel_values.cpu() - exact.pixel_values).abs().max() > 1e-6:
        sys.exit(f"{name}: the result is not that of the Pillow back end")
    own = milliseconds(lambda: ours(image, **options, threads=1 if device == "cpu" else None), device)
    return {"name": name, "pixfuse": own, "peer": milliseconds(lambda: theirs(image, **options), device)}


class Files(torch.utils.data.Dataset[torch.Tensor]):  # type: ignore[misc]
    def __init__(self, files: list[bytes]) -> None:
        self.files = files

    def __len__(self) -> int:
        return 4 * WORKERS * len(self.files)

    def __getitem__(self, index: int) -> Any:
        return DEIT(Image.open(io.BytesIO(self.files[index % len(self.files)])).convert("RGB"))


def loader_milliseconds(files: list[bytes]) -> float:
    """For a batch, once each worker has given its first."""
    batches = iter(torch.utils.data.DataLoader(Files(files), len(files), num_workers=WORKERS))
    for _ in range(WORKERS):
        next(batches)
    began = time.perf_counter()
    rest = sum(1 for _ in batches)
    return 1000 * (time.perf_counter() - began) / rest


def time_augmentation(files: list[bytes], device: str) -> Iterator[Row]:
    ours = pf.from_torchvision(DEIT)
    images = [Image.open(io.BytesIO(file)).convert("RGB") for file in files]
    if device == "cpu":
        own = milliseconds(lambda: all(ours(image, threads=1) is not None for image in images), device, 1)
        peer = milliseconds(lambda: all(DEIT(image) is not None for image in images), device, 1)
        yield {"name": "Pillow images", "images": len(files), "pixfuse": own, "peer": peer}
        return
    if not torch.equal(ours(files, device=device, seed=1).cpu(), ours(images, seed=1)):
        sys.exit("the GPU's augmentation is not the CPU's")
    decoded = [torch.tensor(numpy.array(image), device=device) for image in images]
    own = milliseconds(lambda: ours(decoded, layout="hwc"), device)
    yield {"name": "Decoded, on the GPU", "images": len(files), "pixfuse": own}
    own = milliseconds(lambda: ours(files, device=device, threads=4), device)
    yield {"name": "JPEG bytes", "images": len(files), "pixfuse": own, "peer": loader_milliseconds(files)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()
    if arguments.device == "cpu":
        torch.set_num_threads(1)

    photos = photographs_in(arguments.photographs)
    image = numpy.array(photos[0].resize((1024, 1024)))
    rows = [time_processor(name, image, arguments.device) for name in PROCESSORS]
    training = list(time_augmentation(small_files(photos), arguments.device))
    for row in rows + training:
        beside = f"{row['peer']:10.3f} ms{row['pixfuse'] / row['peer']:7.2f}" if "peer" in row else ""
        print(f"{row['name']:22}{row['pixfuse']:10.3f} ms{beside}")
    if arguments.json:
        machine = next(
            device for device in pf.devices() if device.name.startswith(arguments.device)
        ).description
        versions = {"transformers": transformers.__version__, "timm": timm.__version__}
        arguments.json.write_text(
            json.dumps(
                {"description": machine, **versions, "processors": rows, "training": training}, indent=1
            )
        )


if __name__ == "__main__":
    main()
