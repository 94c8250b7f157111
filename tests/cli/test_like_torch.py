"""like=torch against the installed torch, and the recipes for torchvision."""

from typing import Any

import numpy as np
import pytest
from peers import PAIRS, assert_resizes_to, cases
from PIL import Image
from program import Array, noise

torch = pytest.importorskip("torch")

METHODS = {
    "filter=nearest": {"mode": "nearest"},
    "filter=linear": {"mode": "bilinear"},
    "filter=cubic": {"mode": "bicubic"},
    "filter=area": {"mode": "area"},
    "filter=linear, antialias=true": {"mode": "bilinear", "antialias": True},
    "filter=cubic, antialias=true": {"mode": "bicubic", "antialias": True},
}
each_method = pytest.mark.parametrize("method", METHODS)


def as_tensor(image: Array) -> Any:
    return torch.from_numpy(np.atleast_3d(image)).permute(2, 0, 1)[None].contiguous()


def as_array(tensor: Any) -> Array:
    return np.asarray(tensor[0].permute(1, 2, 0).squeeze(2).numpy())


def check(codes: Array, arguments: str, **options: Any) -> None:
    image = codes / np.float32(255)
    expected = as_array(torch.nn.functional.interpolate(as_tensor(image), **options))
    assert_resizes_to(expected, f"resize({arguments}, like=torch)", image, 1e-5)


@each_method
def test_floats_are_within_1e_5(method: str) -> None:
    for codes, width, height in cases(f"torch {method}"):
        check(codes, f"{width}, {height}, {method}", size=(height, width), **METHODS[method])


@each_method
def test_a_factor_sets_both_the_size_and_the_positions(method: str) -> None:
    for codes, width, height in cases(f"torch scale {method}", PAIRS // 4):
        fx, fy = (width + 0.3) / codes.shape[1], (height + 0.8) / codes.shape[0]
        check(codes, f"scale=[{fx}, {fy}], {method}", scale_factor=(fy, fx), **METHODS[method])


def test_the_default_is_interpolates() -> None:
    check(noise(50, 70, 4), "31, 64", size=(64, 31))


@pytest.mark.parametrize("shape", [(75, 100), (100, 67), (53, 91), (64, 71), (40, 43)])
def test_torchvisions_resize_and_center_crop(shape: tuple[int, int]) -> None:
    transforms = pytest.importorskip("torchvision.transforms")
    prepare = transforms.Compose([transforms.Resize(32, antialias=True), transforms.CenterCrop(27)])
    crop = "center_crop(27, round=even)"
    codes = noise(*shape, 3)
    expected = np.asarray(prepare(Image.fromarray(codes)))
    assert_resizes_to(expected, f"resize(shorter=32, filter=linear, like=pillow, round=down) | {crop}", codes)
    image = codes / np.float32(255)
    expected = as_array(prepare(as_tensor(image)))
    assert_resizes_to(
        expected, f"resize(shorter=32, filter=linear, antialias=true, like=torch) | {crop}", image, 1e-5
    )
