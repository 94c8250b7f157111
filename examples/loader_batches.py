"""Feeds a model from a folder of class folders. The loader only reads bytes, and pixfuse works a batch ahead.

python examples/loader_batches.py imagenet/val
"""

import itertools
import sys
from pathlib import Path

import pixfuse as pf
import torch
import torchvision

prep = (
    pf.to("rgb")  # Some files are grey.
    | pf.resize(shorter=256, filter="linear", like="pillow", round="down")
    | pf.center_crop(224, round="even")
    | pf.normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    | pf.to("planar")
)


def read_bytes(path: str) -> bytes:
    return Path(path).read_bytes()


def collate(samples: list[tuple[bytes, int]]) -> tuple[list[bytes], torch.Tensor]:
    return [file for file, _ in samples], torch.tensor([label for _, label in samples])


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    dataset = torchvision.datasets.ImageFolder(sys.argv[1], loader=read_bytes)
    loader = torch.utils.data.DataLoader(dataset, batch_size=256, num_workers=2, collate_fn=collate)
    model = torchvision.models.resnet18(num_classes=len(dataset.classes)).to(device).eval()

    for_files, for_labels = itertools.tee(loader)
    with pf.FrameQueue(prep, depth=2) as queue, torch.no_grad():
        batches = queue.map((files for files, _ in for_files), device=device, into="torch")
        for images, (_, labels) in zip(batches, for_labels, strict=True):
            loss = torch.nn.functional.cross_entropy(model(images), labels.to(device))
            print(f"{tuple(images.shape)} on {images.device}: loss {loss:.3f}")


if __name__ == "__main__":
    main()
