"""The CPU benchmark's jobs as pipeline text, and as a careful user of each peer would write them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import cv2
import numpy as np
import pixfuse as pf
import pyvips
from PIL import Image, ImageEnhance, ImageFilter

Array: TypeAlias = np.ndarray[Any, Any]

M = np.array(
    [[1.574090, 0.088825, -0.1909], [-0.344198, 1.579802, -1.677604], [-1.012951, -1.781485, 2.404436]]
)
MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
LUMA = np.array([0.299, 0.587, 0.114])
GAMMA = np.rint(255 * (np.arange(256) / 255) ** (1 / 2.2)).astype(np.uint8)
BINOMIAL = np.array([1, 4, 6, 4, 1])
SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)
# For each channel, the bits of the f16 that each code is normalized to.
NORMALIZED = ((np.arange(256) / 255 - MEAN[:, None]) / STD[:, None]).astype(np.float16).view(np.uint16)


class Calls:
    """Gives each of a job's calls to OpenCV its last result to write to, so a warm job allocates nothing."""

    def __init__(self) -> None:
        self.results: dict[int, Array] = {}
        self.made = 0

    def __call__(self, function: Any, *args: object, into: str = "dst", **options: object) -> Array:
        self.made += 1
        self.results[self.made] = function(*args, **options, **{into: self.results.get(self.made)})
        return self.results[self.made]

    def run(self, job: "Callable[[Calls, Array], Array]", image: Array) -> Array:
        self.made = 0
        return job(self, image)


@dataclass
class Workload:
    name: str
    text: str
    shape: tuple[int, ...]
    in_opencv: Callable[[Calls, Array], Array]
    in_libvips: Callable[[Any], Any] | None = None
    in_pillow: Callable[[Image.Image], Image.Image | Array] | None = None
    dtype: type = np.uint8
    options: pf.Options = field(default_factory=pf.Options)
    spare_columns: int = 0  # After each row of pixfuse's output.


def planes_of(call: Calls, image: Array) -> Array:
    """Three lookups are quicker than OpenCV's arithmetic, or its blobFromImage."""
    planes = call(lambda dst: np.empty((3, *image.shape[:2]), np.uint16) if dst is None else dst)
    for c in range(3):
        cv2.LUT(call(cv2.extractChannel, image, c), NORMALIZED[c], planes[c])
    return planes.view(np.float16)


def opencv_grade(call: Calls, image: Array) -> Array:
    """Each call rounds to 8 bits, and the first clamps as it does so."""
    graded = call(cv2.LUT, call(cv2.transform, image, M), GAMMA)
    return call(cv2.pyrDown, call(cv2.cvtColor, graded, cv2.COLOR_RGB2GRAY))


def opencv_detect(call: Calls, frame: Array) -> Array:
    """It has only BT.601, which costs the same."""
    small = call(cv2.resize, call(cv2.cvtColor, frame, cv2.COLOR_YUV2RGB_NV12), (640, 360))
    return planes_of(
        call, call(cv2.copyMakeBorder, small, 140, 140, 0, 0, cv2.BORDER_CONSTANT, value=(114,) * 3)
    )


def opencv_sharpen(call: Calls, image: Array) -> Array:
    colours = np.eye(4, 5)
    colours[:3, :3] = 1.1 * (1.2 * np.eye(3) - 0.2 * LUMA)
    colours[:3, 4] = -0.05 * 255
    return call(cv2.transform, call(cv2.filter2D, image, -1, SHARPEN), colours)


def opencv_edges(call: Calls, image: Array) -> Array:
    smooth = call(cv2.medianBlur, call(cv2.cvtColor, image, cv2.COLOR_RGB2GRAY), 3)
    slopes = [call(cv2.Sobel, smooth, cv2.CV_32F, dx, 1 - dx) for dx in (0, 1)]
    return call(cv2.convertScaleAbs, call(cv2.magnitude, *slopes, into="magnitude"))


def binomial(image: Any, precision: str) -> Any:
    return image.convsep(pyvips.Image.new_from_array([BINOMIAL.tolist()], scale=16), precision=precision)


def vips_grade(image: Any) -> Any:
    graded = image.recomb(M.tolist()).cast("uchar").maplut(pyvips.Image.new_from_array(GAMMA[None]))
    return binomial(graded.recomb([LUMA.tolist()]).cast("uchar"), "integer").subsample(2, 2)


def vips_classify(image: Any) -> Any:
    """It has no f16 and no planes, so it stops at f32."""
    small = image.resize(224 / image.width, vscale=224 / image.height, kernel="cubic")
    return small.linear((1 / 255 / STD).tolist(), (-MEAN / STD).tolist())


def vips_sharpen(image: Any) -> Any:
    colours = np.eye(4)
    colours[:3, :3] = 1.1 * (1.2 * np.eye(3) - 0.2 * LUMA)
    sharp = image.conv(pyvips.Image.new_from_array(SHARPEN.tolist()), precision="integer")
    return sharp.recomb(colours.tolist()).linear([1] * 4, [-0.05 * 255] * 3 + [0], uchar=True)


def pillow_classify(image: Image.Image) -> Array:
    planes = image.resize((224, 224), Image.Resampling.BICUBIC).split()
    return np.stack([NORMALIZED[c][np.asarray(plane)] for c, plane in enumerate(planes)]).view(np.float16)


def pillow_sharpen(image: Image.Image) -> Image.Image:
    sharp = image.filter(ImageFilter.Kernel((3, 3), SHARPEN.ravel().tolist()))
    return ImageEnhance.Color(sharp).enhance(1.2).point([round(1.1 * v - 12.75) for v in range(256)] * 4)


def matrix(name: str, height: int, width: int) -> Workload:
    of_bgr = M[::-1, ::-1].copy()
    return Workload(
        name,
        f"matrix({M.ravel().tolist()})",
        (height, width, 3),
        lambda call, x: call(cv2.transform, x, of_bgr),
        lambda x: x.recomb(of_bgr.tolist()).cast("uchar"),
        lambda x: x.convert("RGB", tuple(np.pad(of_bgr, ((0, 0), (0, 1))).ravel())),
        options={"order": "bgr"},
    )


def gray(name: str, height: int, width: int) -> Workload:
    return Workload(
        name,
        "gray",
        (height, width, 4),
        lambda call, x: call(cv2.cvtColor, x, cv2.COLOR_RGBA2GRAY),
        lambda x: x.recomb([[*LUMA.tolist(), 0]]).cast("uchar"),
        lambda x: x.convert("L"),
    )


def pyrdown(side: int) -> Workload:
    return Workload(
        f"pyrdown-{side}",
        "pyrdown",
        (side, side),
        lambda call, x: call(cv2.pyrDown, x),
        lambda x: binomial(x, "float").subsample(2, 2),
        dtype=np.float32,
    )


def workloads() -> list[Workload]:
    norm = f"normalize(mean={MEAN.tolist()}, std={STD.tolist()}) | to(f16, planar)"
    return [
        matrix("matrix-1080p", 1080, 1920),
        matrix("matrix-8k", 4320, 7680),
        Workload(
            "negate",
            "invert(max=255)",
            (4005, 4800),
            lambda call, x: call(cv2.subtract, 255, x),
            lambda x: x.linear(-1, 255).cast("int"),
            lambda x: x.point(lambda v: v * -1 + 255),
            dtype=np.int32,
        ),
        gray("gray-557x313", 313, 557),
        gray("gray-4k", 2160, 3840),
        Workload(
            "pack",
            "to(u8, bgra)",
            (1080, 1920, 3),
            lambda call, x: call(cv2.cvtColor, call(cv2.convertScaleAbs, x, alpha=255), cv2.COLOR_RGB2BGRA),
            lambda x: x.recomb((255 * np.eye(3)[::-1]).tolist()).cast("uchar").bandjoin(255),
            dtype=np.float32,
            spare_columns=64,
        ),
        pyrdown(1024),
        pyrdown(8192),
        Workload(
            "blur",
            "separable([1, 4, 6, 4, 1] / 16)",
            (2160, 3840, 3),
            lambda call, x: call(cv2.GaussianBlur, x, (5, 5), 0),
            lambda x: binomial(x, "integer"),
            lambda x: x.filter(ImageFilter.Kernel((5, 5), np.outer(BINOMIAL, BINOMIAL).ravel().tolist())),
        ),
        Workload(
            "grade",
            f"matrix({M.ravel().tolist()}) | clamp | gamma(2.2) | gray | pyrdown",
            (2160, 3840, 3),
            opencv_grade,
            vips_grade,
        ),
        Workload(
            "detect",
            f"letterbox(640, 640, filter=linear, antialias=false, fill=114/255) | {norm}",
            (1620, 1920),
            opencv_detect,
            options={"format": "nv12 bt601 nearest"},
        ),
        Workload(
            "classify",
            f"resize(224, 224) | {norm}",
            (1080, 1920, 3),
            lambda call, x: planes_of(call, call(cv2.resize, x, (224, 224), interpolation=cv2.INTER_AREA)),
            vips_classify,
            pillow_classify,
        ),
        *everyday_workloads(),
        *single_calls(),
    ]


def everyday_workloads() -> list[Workload]:
    """Unlike the others and each other, to show that nothing is tuned to one job."""
    return [
        Workload(
            "sharpen",
            "sharpen | saturation(1.2) | contrast(1.1)",
            (1440, 2560, 4),
            opencv_sharpen,
            vips_sharpen,
            pillow_sharpen,
        ),
        Workload("edges", "gray | median(3) | sobel", (3000, 4000, 3), opencv_edges),
        Workload(
            "thumbnail",
            "resize(1024, 683, filter=lanczos)",
            (4000, 6000, 3),
            lambda call, x: call(cv2.resize, x, (1024, 683), interpolation=cv2.INTER_AREA),
            lambda x: x.resize(1024 / 6000, vscale=683 / 4000),
            lambda x: x.resize((1024, 683), Image.Resampling.LANCZOS),
        ),
        Workload(
            "upscale",
            "resize(3840, 2160)",
            (1080, 1920, 3),
            lambda call, x: call(cv2.resize, x, (3840, 2160), interpolation=cv2.INTER_CUBIC),
            lambda x: x.resize(2, kernel="cubic"),
            lambda x: x.resize((3840, 2160), Image.Resampling.BICUBIC),
        ),
        Workload(
            "turn",
            "rotate(90, expand=true)",
            (3000, 4000, 3),
            lambda call, x: call(cv2.rotate, x, cv2.ROTATE_90_COUNTERCLOCKWISE),
            lambda x: x.rot270(),
            lambda x: x.transpose(Image.Transpose.ROTATE_90),
        ),
        Workload(
            "decode",
            "to(u8, bgra)",
            (3240, 3840),
            lambda call, x: call(cv2.cvtColor, x, cv2.COLOR_YUV2BGRA_NV12),
            options={"format": "nv12 bt601 nearest"},
        ),
    ]


def single_calls() -> list[Workload]:
    """One 8-bit call of OpenCV's on a 4K frame, which leaves pixfuse nothing to fuse."""

    def row(name: str, text: str, function: Any, *args: object) -> Workload:
        return Workload(name, text, (2160, 3840, 3), lambda call, x: call(function, x, *args))

    return [
        row("flip", "flip", cv2.flip, 1),
        row("halve", "resize(1920, 1080, like=opencv)", cv2.resize, (1920, 1080)),
        row("gaussian-1.5", "gaussian(1.5, 5)", cv2.GaussianBlur, (11, 11), 1.5),
        row("gaussian-3", "gaussian(3, 9)", cv2.GaussianBlur, (19, 19), 3),
        row("erode-3", "erode(3)", cv2.erode, np.ones((3, 3), np.uint8)),
        row("erode-31", "erode(31)", cv2.erode, np.ones((31, 31), np.uint8)),
        row("median-5", "median(5, border=replicate)", cv2.medianBlur, 5),
        row("bilateral", "bilateral(5, 50/255, 3)", cv2.bilateralFilter, 5, 50, 3),
    ]
