"""A usual and a large use of every op. One that is not listed here is swept with its defaults."""

import itertools
from pathlib import Path

from pixfuse import _native

BOX = ", ".join(["1/49"] * 49)
USES = {
    "bilateral": ["bilateral(5)", "bilateral(15)"],
    "box": ["box(5)", "box(101)"],
    "brightness": ["brightness(1.2)"],
    "center_crop": ["center_crop(3001, 2001)"],
    "color_jitter": ["color_jitter(0.4, 0.4, 0.4, 0.1)"],
    "colorspace": ["colorspace(p3, srgb)", "colorspace(hlg, pq)"],
    "contrast": ["contrast(1.2)"],
    "correlate": ["correlate(0, 1, 0, 1, -4, 1, 0, 1, 0)", f"correlate({BOX})"],
    "crop": ["crop(101, 53, 3200, 1800)"],
    "demosaic": ["demosaic(rggb)"],
    "dilate": ["dilate(3)", "dilate(101)"],
    "erode": ["erode(5)", "erode(31)"],
    "fit_tiles": ["fit_tiles(448, 448, [1, 1, 2, 1, 4, 2])"],
    "flip": ["flip", "flip(vertical)"],
    "gamma": ["gamma(2.2)"],
    "gaussian": ["gaussian(1)", "gaussian(10)"],
    "generate": ["generate(3840, 2160) { return vec3(float(x) / 3840, float(y) / 2160, 0.5); }"],
    "hue": ["hue(30)"],
    "letterbox": ["letterbox(640, 640)"],
    "lut": ['lut("look.cube")'],
    "map": ["map(p * p)", "map(at(-1, 0) + at(1, 0) - at(0, -1))"],
    "matrix": ["matrix(0.9, 0.1, 0, 0.1, 0.8, 0.1, 0, 0.1, 0.9)"],
    "median": ["median(3)", "median(7)"],
    "mix": ["input other; mix(other)"],
    "normalize": ["normalize(0.45, 0.22)"],
    "over": ["input other; over(other)"],
    "overlay": ["input other; overlay(other, width=0.2, opacity=0.5)"],
    "pad": ["pad(16)"],
    "pad_mask": ["pad_mask(4096, 2304)"],
    "pad_to": ["pad_to(4096, 2304)"],
    "patchify": ["patchify(16)"],
    "percentile": ["percentile(50)"],
    "posterize": ["posterize(3)"],
    "pyramid": ["pyramid(4)"],
    "random_affine": ["random_affine(30, filter=linear)"],
    "random_crop": ["random_crop(3001, 2001)"],
    "random_resized_crop": ["random_resized_crop(1024)"],
    "remap": ["places = in | to(f32) | map(vec2(x + 0.1 * y, y - 0.1 * x)); in | remap(places)"],
    "resize": ["resize(1920, 1080)", "resize(224, 224, lanczos)", "resize(scale=1.5)"],
    "rotate": ["rotate(90, expand=true)", "rotate(30, filter=cubic)"],
    "saturation": ["saturation(1.2)"],
    "separable": ["separable([1, 2, 1] / 4)", f"separable([{BOX}])"],
    "shader": ['shader("plain.glsl", 3840, 2160)'],
    "sharpness": ["sharpness(2)"],
    "swizzle": ['swizzle("bgr")'],
    "testcard": ["testcard(3840, 2160)"],
    "to": ["to(f16, planar)"],
    "warp_affine": ["warp_affine([0.9, 0.2, 10, -0.2, 0.9, 300])"],
    "warp_perspective": ["warp_perspective([0.9, 0.2, 10, -0.2, 0.9, 300, 0.00002, 0, 1])"],
}


def pipelines(folder: Path) -> list[str]:
    """Writes the files that they name into `folder`."""
    steps = [i / 32 for i in range(33)]
    look = (
        f"{r**0.8:.6f} {(3 * g + r) / 4:.6f} {b * (1 + g) / 2:.6f}"
        for b, g, r in itertools.product(steps, repeat=3)
    )
    (folder / "look.cube").write_text("\n".join(["LUT_3D_SIZE 33", *look]))
    (folder / "plain.glsl").write_text(
        "void mainImage(out vec4 c, vec2 at) { c = vec4(at / iResolution.xy, 0, 1); }"
    )
    ops = (name for name, *_ in _native.registry() if name != "cuda_function")  # A CPU has to check each.
    return [text for name in ops for text in USES.get(name, [name])]
