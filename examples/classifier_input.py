"""Replaces torchvision's Resize, CenterCrop, ToTensor and Normalize with one pipeline, and compares the two.

python examples/classifier_input.py photo.jpg ...
"""

import sys

import pixfuse as pf
from PIL import Image
from torchvision import transforms

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]

theirs = transforms.Compose(
    [
        transforms.Resize(256),
        transforms.CenterCrop(224),
        transforms.ToTensor(),
        transforms.Normalize(MEAN, STD),
    ]
)
ours = (
    pf.resize(shorter=256, filter="linear", like="pillow", round="down")
    | pf.center_crop(224, round="even")
    | pf.normalize(MEAN, STD)
    | pf.to("planar")
)

for path in sys.argv[1:]:
    photo = Image.open(path).convert("RGB")
    tensor = ours(photo, into="torch")  # With device="cuda", the same bits come out on the GPU.
    print(f"{path}: {tuple(tensor.shape)}, largest difference {(tensor - theirs(photo)).abs().max():.1e}")
