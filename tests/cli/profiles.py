"""Colour profiles, and what Little CMS and the standards' formulas make of colours."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

GHOSTSCRIPT = Path("/usr/share/color/icc/ghostscript")


def fixed(*numbers):
    return struct.pack(f">{len(numbers)}i", *(round(65536 * it) for it in numbers))


def profile_of(space, tags):
    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(0.9642, 1, 0.8249)} | tags
    at, table, bodies = 132 + 12 * len(tags), struct.pack(">I", len(tags)), b""
    for name, body in tags.items():
        table += name + struct.pack(">II", at + len(bodies), len(body))
        bodies += body
    head = (
        struct.pack(">I", at + len(bodies)) + b"\0\0\0\0\4\0\0\0mntr" + space + b"XYZ " + bytes(12) + b"acsp"
    )
    return (head.ljust(68, b"\0") + fixed(0.9642, 1, 0.8249)).ljust(128, b"\0") + table + bodies


def rgb_profile(curve, *primaries):
    colorants = {
        name + b"XYZ": b"XYZ \0\0\0\0" + fixed(*xyz)
        for name, xyz in zip((b"r", b"g", b"b"), primaries, strict=True)
    }
    return profile_of(b"RGB ", colorants | dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), curve))


def power(gamma):
    return b"para\0\0\0\0\0\0\0\0" + fixed(gamma)


SRGB_CURVE = b"para\0\0\0\0\0\3\0\0" + fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
P3 = rgb_profile(
    SRGB_CURVE, (0.51512, 0.2412, -0.00105), (0.29198, 0.69225, 0.04189), (0.1571, 0.06657, 0.78407)
)
ADOBE = rgb_profile(
    power(2.19921875), (0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087), (0.14919, 0.06322, 0.74457)
)
PROPHOTO = rgb_profile(power(1.8), (0.79767, 0.28804, 0), (0.13519, 0.71188, 0), (0.03134, 0.00009, 0.82491))
GREY = profile_of(b"GRAY", {b"kTRC": power(1.8)})


def ghostscripts(name):
    if not (GHOSTSCRIPT / name).exists():
        pytest.skip("no profiles from the package libgs-common")
    return (GHOSTSCRIPT / name).read_bytes()


def opened(profile):
    return ImageCms.ImageCmsProfile(io.BytesIO(profile) if profile else ImageCms.createProfile("sRGB"))


def as_shown(path, target=b""):
    """What a colour-managed viewer shows of a file, in sRGB or the target."""
    with Image.open(path) as file:
        image = file if file.mode in ("L", "CMYK") else file.convert("RGB")
        profile = file.info.get("icc_profile")
        if not profile:
            image = image.convert("RGB")
        exact = ImageCms.Flags.NOOPTIMIZE
        shown = ImageCms.profileToProfile(
            image, opened(profile), opened(target), outputMode="RGB", flags=exact
        )
    return np.asarray(shown).astype(int)


def srgb_light(signal):
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def srgb_signal(light):
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * np.abs(light) ** (1 / 2.4) - 0.055)


def delta_e(first, second):
    def lab(codes):
        to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
        xyz = srgb_light(codes / 255) @ to_xyz.T / to_xyz.sum(1)
        x, y, z = np.moveaxis(np.where(xyz > 216 / 24389, np.cbrt(xyz), (841 * xyz + 432 / 29) / 108), -1, 0)
        return np.stack([116 * y, 500 * (x - y), 200 * (y - z)], -1)

    return np.linalg.norm(lab(first) - lab(second), axis=-1)


def pq_signal(nits):
    root = (np.asarray(nits) / 10000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * root) / (1 + 18.6875 * root)) ** 78.84375
