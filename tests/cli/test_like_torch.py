"""like=torch against the installed torch, and the recipes for torchvision."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest
from peers import PAIRS, Claim, assert_hold, cases
from PIL import Image
from program import Array, noise

torch = pytest.importorskip("torch", reason="no torch; docs/building.md says how to run these")
torch.set_num_threads(1)  # The images are small.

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


def interpolated(codes: Array, arguments: str, **options: Any) -> Claim:
    image = codes / np.float32(255)
    expected = as_array(torch.nn.functional.interpolate(as_tensor(image), **options))
    return Claim(f"resize({arguments}, like=torch)", image, expected)


def cases_for(seed: str, method: str, pairs: int = PAIRS) -> Iterator[tuple[Array, int, int]]:
    """Torch 2.13 gets an antialiased result wrong if it is one pixel wide: every row is the first."""
    for codes, width, height in cases(f"{seed} {method}", pairs):
        yield codes, max(width, 2) if "antialias" in method else width, height


def by_size(codes: Array, width: int, height: int, method: str) -> Claim:
    return interpolated(codes, f"{width}, {height}, {method}", size=(height, width), **METHODS[method])


def by_factor(codes: Array, width: int, height: int, method: str) -> Claim:
    fx, fy = (width + 0.3) / codes.shape[1], (height + 0.8) / codes.shape[0]
    return interpolated(codes, f"scale=[{fx}, {fy}], {method}", scale_factor=(fy, fx), **METHODS[method])


@each_method
def test_floats_are_within_1e_5(method: str) -> None:
    assert_hold((by_size(*case, method) for case in cases_for("torch", method)), 1e-5)


@each_method
def test_a_factor_sets_both_the_size_and_the_positions(method: str) -> None:
    assert_hold((by_factor(*case, method) for case in cases_for("torch scale", method)), 1e-5)


def test_antialias_drops_the_taps_that_torch_does_far_along_a_side() -> None:
    method, rng = "filter=linear, antialias=true", np.random.default_rng(1)
    sizes = [(3003, 1501), *rng.integers(2000, 8000, (PAIRS // 4, 2)).tolist()]
    assert_hold((by_size(noise(2, source), width, 2, method) for source, width in sizes), 1e-5)


def test_the_default_is_interpolates() -> None:
    assert_hold([interpolated(noise(50, 70, 4), "31, 64", size=(64, 31))], 1e-5)


def test_torchvisions_resize_and_center_crop() -> None:
    transforms = pytest.importorskip("torchvision.transforms")
    prepare = transforms.Compose([transforms.Resize(32, antialias=True), transforms.CenterCrop(27)])
    crop = "center_crop(27, round=even)"
    photos = [noise(*shape, 3) for shape in np.random.default_rng(1).integers(20, 200, (PAIRS // 4, 2))]
    chain = f"resize(shorter=32, filter=linear, like=pillow, round=down) | {crop}"
    assert_hold(Claim(chain, codes, np.asarray(prepare(Image.fromarray(codes)))) for codes in photos)
    chain = f"resize(shorter=32, filter=linear, antialias=true, like=torch) | {crop}"
    floats = (codes / np.float32(255) for codes in photos)
    assert_hold((Claim(chain, image, as_array(prepare(as_tensor(image)))) for image in floats), 1e-5)
