"""Another build of the program gives this one's bits, for every op.

PIXFUSE_OTHER is its command, such as `qemu-aarch64 build/aarch64/bin/pixfuse`.
"""

import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import ROOT, noise, pixfuse

OTHER = shlex.split(os.environ.get("PIXFUSE_OTHER", ""))
SHADERS = ROOT / "examples"

FILTERS = [
    "",
    "matrix(1.57, 0.09, -0.19, -0.34, 1.58, -1.68, -1.01, -1.78, 2.4) | clamp | gamma(2.2) | gray | pyrdown",
    "brightness(1.3) | contrast(0.8) | saturation(1.4) | hue(33) | invert | flatten(0.3)",
    "gamma(0.45) | srgb_to_linear | mix(in, 0.3) | linear_to_srgb",
    'lut("look.cube") | lut("look.cube", trilinear)',
    "premultiply | gaussian(1.7) | unpremultiply | over(in)",
    "box(4) | sharpen(0.7) | correlate([1, -2, 3, 4, 0.5, -6], width=3) | separable([1, 2, 1] / 4)",
    "median(3) | erode(3) | dilate(5) | sobel",
    "median(7) | dilate([40, 9]) | bilateral | box(70)",
    "swizzle(rgb) | to(u8) | gaussian(2) | to(u8) | resize(40, 31) | to(u8)",
    "gray | demosaic(rggb) | swizzle(bgr) | threshold(0.4) | gray | rgb",
    "crop(3, 2, 61, 40) | pad(5, border=wrap) | flip | transpose | center_crop(30) | pyrup",
    "pyramid(1)",
    "m = in | mean; s = in | stddev; in | contrast(1 / s, pivot=m)",
    "autocontrast(1) | equalize | clahe | standardize",
    "a = in | minimum; b = in | maximum; c = in | percentile(50); in | clamp(a, b - c) | histogram",
    "labels | rotate(20) | to(i64) | to(f64) | swizzle(0, 1, 2, 2, 1) | gaussian(1)",
    "colorspace(p3, hlg) | tonemap(hlg) | unsharp | overlay(in, width=0.3) | dither",
    "rotate(9, antialias=true)",
    "to(u8) | color_jitter(0.4, 0.4, 0.4, 0.1) | posterize(5) | solarize | sharpness(2)",
    "to(u8) | rand_augment | trivial_augment",
    "random_resized_crop(40) | random_crop(30) | random_flip | random_affine(20) | random_erase",
    "fit_tiles(16, 16, [2, 1, 2, 2]) | pad_to(40, 40) | patchify(8) | pad_mask(300, 300)",
    "resize(23, 17)",
    "resize(201, 99, filter=lanczos)",
    "resize(40, 31, like=opencv) | resize(50, 21, like=pillow)",
    "letterbox(64, 64, filter=linear, antialias=false, fill=0.4) | normalize(0.45, 0.225) | to(f16, planar)",
    "rotate(17, filter=cubic) | warp_affine([0.9, 0.2, 1, -0.1, 1.1, 2])",
    "warp_perspective([1, 0.1, 0, 0.05, 1, 0, 0.001, 0.002, 1])",
    "field = in | gray | to(f32) | map(p * 40.0); in | remap(field, field)",
    "swizzle(rgb) | to(nv12) | to(u16, rgb)",
    "map(sin(9.0 * p) * exp(p) + atan(p, 1.0 - p) + log(p) / sqrt(p) + tan(p) + pow(p, p.yzwx))",
]
GENERATORS = [
    "testcard(97, 61)",
    "generate(97, 61) { return fract(sin(12.9898 * float(x) + 78.233 * float(y)) * 43758.5453); }",
    f'shader("{SHADERS}/raymarch.glsl", 97, 61, time=2)',
]

needs_other = pytest.mark.skipif(not OTHER, reason="no PIXFUSE_OTHER; ./dev cross sets it")


def assert_both_write_the_same(*args):
    for folder in ("ours", "theirs"):
        Path(folder).mkdir()
    pixfuse("run", *args, "--seed", "1", "--device", "cpu", "-o", "ours/out.npy")
    subprocess.run(
        [*OTHER, "run", *args, "--seed", "1", "--device", "cpu", "-o", "theirs/out.npy"],
        check=True,
        timeout=300,
    )
    ours, theirs = (
        {file.name: file.read_bytes() for file in Path(at).iterdir()} for at in ("ours", "theirs")
    )
    assert ours
    assert ours == theirs


def test_the_pipelines_here_use_every_op():
    ops = set(re.findall(r"^## (\w+)", pixfuse("ops", "--markdown"), re.MULTILINE))
    assert "resize" in ops
    assert ops - {"cuda_function"} <= set(re.findall(r"\w+", " ".join(FILTERS + GENERATORS)))


@needs_other
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("pipeline", FILTERS)
def test_filters(pipeline, dtype):
    image = noise(62, 98, 4, dtype=dtype)
    if dtype == "f4":
        image = image / np.float32(50000) - np.float32(0.1)
        image[7, 9:13, 0] = [np.nan, np.inf, -0.0, 1e-41]
    np.save("in.npy", image)
    Path("look.cube").write_text(
        "LUT_3D_SIZE 3\n" + "".join(f"{r} {g} {b}\n" for r, g, b in noise(27, 3) / 255)
    )
    assert_both_write_the_same(pipeline, "in.npy")


@needs_other
@pytest.mark.parametrize("pipeline", GENERATORS)
def test_generators(pipeline):
    assert_both_write_the_same(f"{pipeline} | to(f32)")
