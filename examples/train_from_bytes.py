"""Trains a small network for a few steps. The loader only reads bytes, and pixfuse decodes and augments them.

python examples/train_from_bytes.py FOLDER    # with a folder of pictures for each class
"""

import sys
from pathlib import Path

import pixfuse as pf
import torch
from torch import nn
from torchvision.transforms import v2

STEPS, BATCH = 30, 32

device = "cuda" if torch.cuda.is_available() else "cpu"
classes = sorted(path for path in Path(sys.argv[1]).iterdir() if path.is_dir())
files = [(path, label) for label, folder in enumerate(classes) for path in sorted(folder.iterdir())]

augment = pf.from_torchvision(
    v2.Compose(
        [
            v2.RandomResizedCrop(64),
            v2.RandomHorizontalFlip(),
            v2.RandAugment(),
            v2.ToImage(),
            v2.ToDtype(torch.float32, scale=True),
            v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
        ]
    )
)


def read(batch: list[tuple[Path, int]]) -> tuple[list[bytes], torch.Tensor]:
    return [path.read_bytes() for path, _ in batch], torch.tensor([label for _, label in batch])


torch.manual_seed(0)
sampler = torch.utils.data.RandomSampler(files, num_samples=STEPS * BATCH)
loader = torch.utils.data.DataLoader(files, BATCH, sampler=sampler, collate_fn=read)
network = nn.Sequential(
    nn.Conv2d(3, 16, 5, 4), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, len(classes))
).to(device)
optimizer = torch.optim.Adam(network.parameters(), 0.01)

for step, (encoded, labels) in enumerate(loader):
    loss = nn.functional.cross_entropy(network(augment(encoded, device=device)), labels.to(device))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {step}: loss {loss.item():.3f}")
