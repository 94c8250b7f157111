"""The jobs of bench/cpu_sweep.py: single 8-bit calls, each with the peers that have it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import cv2
import numpy as np
import pixfuse as pf
from PIL import Image

Array = np.ndarray[Any, Any]
Size = tuple[int, int]
# A function of OpenCV's. It is given the image, and `dst`.
Function = Callable[..., Array]


@dataclass
class Peer:
    call: Callable[[], object]
    result: Callable[[], Array]


@dataclass
class Job:
    family: str
    name: str  # The same at every size.
    text: str
    image: Array
    peers: list[Callable[[], Peer]]  # The quickest counts.
    options: pf.Options = field(default_factory=pf.Options)


def square(side: int) -> Array:
    return np.ones((side, side), np.uint8)


def filters(channels: int) -> dict[str, Function]:
    sharpen = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)
    ramp = np.arange(25, dtype=np.float32).reshape(5, 5) / 300
    functions: dict[str, Function] = {
        "sharpen": partial(cv2.filter2D, ddepth=-1, kernel=sharpen),
        f"correlate({list(range(25))} / 300)": partial(cv2.filter2D, ddepth=-1, kernel=ramp),
        "sobel(x)": partial(cv2.Sobel, ddepth=-1, dx=1, dy=0),
        "pyrdown": cv2.pyrDown,
        "pyrup": cv2.pyrUp,
    }
    for side in (5, 9, 15) if channels != 4 else ():
        bilateral = partial(cv2.bilateralFilter, d=side, sigmaColor=50, sigmaSpace=3)
        functions[f"bilateral({side}, 50/255, 3)"] = bilateral
    for side in (3, 5, 15, 101, 1001):
        functions[f"box({side})"] = partial(cv2.blur, ksize=(side, side))
    for sigma in (0.3, 0.6, 1, 2, 8):
        side = 2 * math.ceil(3 * sigma) + 1
        functions[f"gaussian({sigma})"] = partial(cv2.GaussianBlur, ksize=(side, side), sigmaX=sigma)
    return functions


def ranks() -> dict[str, Function]:
    medians = {f"median({side}, replicate)": partial(cv2.medianBlur, ksize=side) for side in (3, 5, 7)}
    erosions = {f"erode({side})": partial(cv2.erode, kernel=square(side)) for side in (3, 7, 31, 101)}
    return {**medians, **erosions, "dilate(5)": partial(cv2.dilate, kernel=square(5))}


def moves(channels: int) -> dict[str, Function]:
    pad = partial(cv2.copyMakeBorder, top=16, bottom=16, left=16, right=16)
    functions: dict[str, Function] = {
        "flip": partial(cv2.flip, flipCode=1),
        "flip(vertical)": partial(cv2.flip, flipCode=0),
        "transpose": cv2.transpose,
        "rotate(90, expand=true)": partial(cv2.rotate, rotateCode=cv2.ROTATE_90_COUNTERCLOCKWISE),
        "pad(16)": partial(pad, borderType=cv2.BORDER_CONSTANT),
        "pad(16, border=reflect)": partial(pad, borderType=cv2.BORDER_REFLECT),
    }
    conversions = {
        1: {"to(rgb)": cv2.COLOR_GRAY2RGB},
        3: {"swizzle(bgr)": cv2.COLOR_RGB2BGR, "to(rgba)": cv2.COLOR_RGB2RGBA},
        4: {"swizzle(bgra)": cv2.COLOR_RGBA2BGRA, "to(rgb)": cv2.COLOR_RGBA2RGB},
    }
    return functions | {text: partial(cv2.cvtColor, code=it) for text, it in conversions[channels].items()}


def tones(channels: int) -> dict[str, Function]:
    curve = np.round(255 * np.linspace(0, 1, 256) ** (1 / 2.2)).astype(np.uint8)
    mixture = np.array([[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.1, 0.3, 0.6]])
    functions: dict[str, Function] = {
        "threshold(127/255)": lambda image, dst: cv2.threshold(image, 127, 255, cv2.THRESH_BINARY, dst)[1],
        "invert": cv2.bitwise_not,
        "gamma(2.2)": partial(cv2.LUT, lut=curve),
        "contrast(1.2, 0)": partial(cv2.convertScaleAbs, alpha=1.2),
    }
    if channels == 1:
        functions["demosaic(rggb)"] = partial(cv2.cvtColor, code=cv2.COLOR_BayerBG2RGB)
    if channels == 3:
        functions["gray"] = partial(cv2.cvtColor, code=cv2.COLOR_RGB2GRAY)
        functions[f"matrix({mixture.ravel().tolist()})"] = partial(cv2.transform, m=mixture)
    if channels == 4:
        functions["premultiply"] = partial(cv2.cvtColor, code=cv2.COLOR_RGBA2mRGBA)
    return functions


def in_opencv(function: Function, image: Array) -> Peer:
    out = function(image, dst=None)
    return Peer(lambda: function(image, dst=out), lambda: out)


def beside_opencv(family: str, name: str, text: str, image: Array, function: Function) -> Job:
    return Job(family, name, text, image, [partial(in_opencv, function, image)])


def size_of(image: Array, scale: float = 1) -> Size:
    return round(image.shape[1] * scale), round(image.shape[0] * scale)


def statistics(image: Array) -> Iterator[Job]:
    def histogram(pixels: Array, dst: Array | None = None) -> Array:
        return cv2.calcHist([pixels], [0], None, [256], [0, 256]).reshape(1, -1)

    def otsu(pixels: Array, dst: Array | None = None) -> Array:
        return cv2.threshold(pixels, 0, 255, cv2.THRESH_OTSU, dst)[1]

    functions: dict[str, Function] = {
        "histogram": histogram,
        "equalize": cv2.equalizeHist,
        "clahe(2, 8)": cv2.createCLAHE(2, (8, 8)).apply,
        "threshold(otsu)": otsu,
    }
    for text, function in functions.items():
        yield beside_opencv("Statistics", text, text, image, function)
    for text in ("histogram", "clahe(2, 8)"):
        yield beside_opencv("Statistics", f"{text}, flat", text, np.full_like(image, 77), functions[text])


def warps(image: Array) -> Iterator[Job]:
    width, height = size = size_of(image)
    flags = {"nearest": cv2.INTER_NEAREST, "linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC}
    for degrees, kind in ((30, "nearest"), (30, "linear"), (30, "cubic"), (3, "linear")):
        turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)
        text = f"rotate({degrees}, filter={kind})"
        function = partial(cv2.warpAffine, M=turn, dsize=size, flags=flags[kind])
        yield beside_opencv("Warps", text, text, image, function)
    tilt = np.array(
        [[1.1, 0.15, -0.05 * width], [0.02, 1.2, -0.05 * height], [0.05 / width, 0.2 / height, 1]]
    )
    function = partial(cv2.warpPerspective, M=tilt, dsize=size, borderMode=cv2.BORDER_REPLICATE)
    text = f"warp_perspective({tilt.ravel().tolist()}, border=replicate)"
    yield beside_opencv("Warps", "warp_perspective", text, image, function)


def resizes(image: Array) -> Iterator[Job]:
    for kind, flag, scales in (
        ("nearest", cv2.INTER_NEAREST, (0.37, 1.5)),
        ("linear", cv2.INTER_LINEAR, (0.2, 0.5, 0.71, 1.5)),
        ("area", cv2.INTER_AREA, (0.25, 0.5, 0.71)),
        ("cubic", cv2.INTER_CUBIC, (0.37, 0.71, 1.5)),
        ("lanczos", cv2.INTER_LANCZOS4, (0.71,)),
    ):
        for scale in scales:
            width, height = size = size_of(image, scale)
            name = f"resize(scale={scale}, filter={kind}, like=opencv)"
            text = f"resize({width}, {height}, {kind}, like=opencv)"
            yield beside_opencv(
                "Resizes", name, text, image, partial(cv2.resize, dsize=size, interpolation=flag)
            )


def video(rgb: Array) -> Iterator[Job]:
    planes = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    luma, chroma = np.split(planes, [len(rgb)])
    nv12 = np.vstack([luma, chroma.reshape(2, -1).T.reshape(chroma.shape)])
    for source, frame, order, code in (
        ("nv12", nv12, "rgb", cv2.COLOR_YUV2RGB_NV12),
        ("nv12", nv12, "bgra", cv2.COLOR_YUV2BGRA_NV12),
        ("yuv420p", planes, "rgb", cv2.COLOR_YUV2RGB_I420),
    ):
        decode = partial(cv2.cvtColor, code=code)
        job = beside_opencv("YUV", f"to({order}) from {source}", f"to(u8, {order})", frame, decode)
        job.options["format"] = f"{source} bt601 nearest"
        yield job
    encode = partial(cv2.cvtColor, code=cv2.COLOR_RGB2YUV_I420)
    yield beside_opencv("YUV", "to(yuv420p)", "to(yuv420p, matrix=bt601)", rgb, encode)


def opencv_jobs(image: Array, channels: int) -> Iterator[Job]:
    for family, functions in (
        ("Filters", filters(channels)),
        ("Ranks", ranks()),
        ("Moves", moves(channels)),
        ("Tones", tones(channels)),
    ):
        for text, function in functions.items():
            name = text.partition("([")[0]
            yield beside_opencv(family, name, text, image, function)
    if channels == 1:
        yield from statistics(image)
    yield from warps(image)
    yield from resizes(image)
    if channels == 3:
        yield from video(image)


def in_pic_scale(image: Array, size: Size, kind: str, threads: int) -> Peer:
    import pic_scale

    source = Image.fromarray(image)
    name = {"linear": "BILINEAR", "cubic": "CATMULL_ROM", "lanczos": "LANCZOS"}[kind]
    plan = pic_scale.Plan(
        source.size, size, getattr(pic_scale.Resampling, name), source.mode, workers=threads
    )
    return Peer(lambda: plan.resize(source), lambda: np.asarray(plan.resize(source)))


def in_fast_image_resize(image: Array, size: Size, kind: str, threads: int) -> Peer:
    import cykooz_resizer as fir

    pixel = fir.PixelType["U8" if image.ndim == 2 else f"U8x{image.shape[2]}"]
    source, target = fir.ImageData(*size_of(image), pixel, image.tobytes()), fir.ImageData(*size, pixel)
    name = {"linear": "bilinear", "cubic": "catmull_rom", "lanczos": "lanczos3"}[kind]
    pool = fir.ResizerThreadPool(threads) if threads > 1 else None
    options = fir.ResizeOptions(fir.ResizeAlg.convolution(fir.FilterType[name]), thread_pool=pool)
    call = partial(fir.Resizer().resize, source, target, options)
    call()
    return Peer(call, lambda: np.frombuffer(target.get_buffer(), np.uint8).reshape(*size[::-1], -1))


def in_pillow(image: Array, size: Size, kind: str) -> Peer:
    name = {"linear": "BILINEAR", "cubic": "BICUBIC", "lanczos": "LANCZOS"}[kind]
    call = partial(Image.fromarray(image).resize, size, Image.Resampling[name])
    return Peer(call, lambda: np.asarray(call()))


def antialiased_jobs(image: Array, threads: int) -> Iterator[Job]:
    for kind, scale in (("linear", 0.2), ("linear", 0.6), ("cubic", 0.45), ("cubic", 1.5), ("lanczos", 0.3)):
        width, height = size = size_of(image, scale)
        name, text = f"resize(scale={scale}, filter={kind}", f"resize({width}, {height}, {kind}"
        resizers = [partial(it, image, size, kind, threads) for it in (in_pic_scale, in_fast_image_resize)]
        yield Job("Antialiased", f"{name})", f"{text})", image, [*resizers])
        if threads == 1:
            pillow = partial(in_pillow, image, size, kind)
            yield Job("Pillow", f"{name}, like=pillow)", f"{text}, like=pillow)", image, [pillow])
