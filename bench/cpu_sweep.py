"""Times single 8-bit calls on the CPU beside OpenCV's, and lists them worst first.

    python bench/cpu_sweep.py ['median*' ...] [--size 1920x1080] [--channels 1 3 4] [--threads 1]

Each time is the least of many calls into an array that exists, so other programs disturb it little.
"""

import argparse
import fnmatch
import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
import pixfuse as pf

Array = np.ndarray[Any, Any]
# It is given the image, and `dst`.
Peer = Callable[..., Array]

SECONDS = 0.06
# A peer's borders and rounding differ. This bounds its mean distance from pixfuse's result, in codes.
TOLERANCE = 2


def filters(channels: int) -> dict[str, Peer]:
    sharpen = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)
    peers: dict[str, Peer] = {
        "sharpen": partial(cv2.filter2D, ddepth=-1, kernel=sharpen),
        "sobel(x)": partial(cv2.Sobel, ddepth=-1, dx=1, dy=0),
        "pyrdown": cv2.pyrDown,
        "pyrup": cv2.pyrUp,
    }
    if channels != 4:
        peers["bilateral(5, 50/255, 3)"] = partial(cv2.bilateralFilter, d=5, sigmaColor=50, sigmaSpace=3)
    for size in (3, 5, 7):
        peers[f"median({size}, replicate)"] = partial(cv2.medianBlur, ksize=size)
    for size in (3, 7, 31, 101):
        peers[f"erode({size})"] = partial(cv2.erode, kernel=np.ones((size, size), np.uint8))
    for size in (3, 5, 15, 101, 1001):
        peers[f"box({size})"] = partial(cv2.blur, ksize=(size, size))
    for sigma in (0.6, 1, 2, 8):
        side = 2 * math.ceil(3 * sigma) + 1
        peers[f"gaussian({sigma})"] = partial(cv2.GaussianBlur, ksize=(side, side), sigmaX=sigma)
    return peers


def moves(width: int, height: int) -> dict[str, Peer]:
    turn = np.array([[0.866, 0.5, -0.07 * width], [-0.5, 0.866, 0.5 * height]])
    peers: dict[str, Peer] = {
        "flip": partial(cv2.flip, flipCode=1),
        "transpose": cv2.transpose,
        f"warp_affine({turn.ravel().tolist()})": partial(cv2.warpAffine, M=turn, dsize=(width, height)),
    }
    for name, flag in (("linear", cv2.INTER_LINEAR), ("cubic", cv2.INTER_CUBIC), ("area", cv2.INTER_AREA)):
        for size in ((width * 2 // 3, height * 2 // 3), (width // 2, height // 2), (width * 3 // 2, height)):
            text = f"resize({size[0]}, {size[1]}, {name}, like=opencv)"
            peers[text] = partial(cv2.resize, dsize=size, interpolation=flag)
    return peers


def tones(channels: int) -> dict[str, Peer]:
    curve = np.round(255 * np.linspace(0, 1, 256) ** (1 / 2.2)).astype(np.uint8)
    peers: dict[str, Peer] = {
        "threshold(127/255)": lambda image, dst: cv2.threshold(image, 127, 255, cv2.THRESH_BINARY, dst)[1],
        "invert": cv2.bitwise_not,
        "gamma(2.2)": partial(cv2.LUT, lut=curve),
        "contrast(1.2, 0)": partial(cv2.convertScaleAbs, alpha=1.2),
    }
    if channels == 3:
        peers["gray"] = partial(cv2.cvtColor, code=cv2.COLOR_RGB2GRAY)
        peers["swizzle(bgr)"] = partial(cv2.cvtColor, code=cv2.COLOR_RGB2BGR)
    return peers


def picture(width: int, height: int, channels: int) -> Array:
    """Blotches under some noise, and opaque."""
    random = np.random.default_rng(0)
    coarse = random.integers(0, 240, (height // 40 + 1, width // 40 + 1, channels), np.uint8)
    codes: Array = cv2.resize(coarse, (width, height))
    codes += random.integers(0, 16, codes.shape, np.uint8)
    if channels == 4:
        codes[..., 3] = 255
    return codes


def least_seconds(*calls: Callable[[], object]) -> list[float]:
    """They take turns, so that a busy moment falls on all alike."""
    least = [math.inf] * len(calls)
    for _ in range(2):
        for index, call in enumerate(calls):
            end = time.perf_counter() + SECONDS / 2
            while (start := time.perf_counter()) < end:
                call()
                least[index] = min(least[index], time.perf_counter() - start)
    return least


def times_of(text: str, peer: Peer, image: Array, threads: int) -> list[float]:
    pipeline = pf.Pipeline(text)
    ours, theirs = pipeline(image), peer(image, dst=None)
    colors = np.s_[..., :3] if image.ndim == 3 and ours.ndim == 3 else np.s_[...]
    distance = np.abs(ours[colors].squeeze().astype(np.int16) - theirs[colors]).mean()
    if distance > TOLERANCE:
        raise SystemExit(f"{text} is {distance:.1f} codes from OpenCV's result")
    return least_seconds(lambda: pipeline(image, out=ours, threads=threads), lambda: peer(image, dst=theirs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--channels", type=int, nargs="+", default=[1, 3], choices=[1, 3, 4])
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    width, height = map(int, arguments.size.split("x"))
    cv2.setNumThreads(arguments.threads)

    rows = []
    for channels in arguments.channels:
        image = picture(width, height, channels)
        for text, peer in (filters(channels) | moves(width, height) | tones(channels)).items():
            if any(fnmatch.fnmatch(text, pattern) for pattern in arguments.patterns):
                ours, theirs = times_of(text, peer, image, arguments.threads)
                rows.append((ours / theirs, ours, theirs, channels, text))
    print(f"{arguments.size}, threads={arguments.threads}, OpenCV {cv2.__version__}")
    print(" ratio  pixfuse ms  OpenCV ms  channels")
    for ratio, ours, theirs, channels, text in sorted(rows, reverse=True):
        print(f"{ratio:6.2f} {1e3 * ours:11.3f} {1e3 * theirs:10.3f} {channels:9}  {text[:50]}")
    print(f"{statistics.geometric_mean(row[0] for row in rows):6.2f} is the geometric mean")


if __name__ == "__main__":
    main()
