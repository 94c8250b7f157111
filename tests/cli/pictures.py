"""Has the program read and write picture files, and gives what it said."""

from pathlib import Path

import numpy as np
from PIL import ImageCms
from program import Array, call, refused

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def profile_for(space: bytes, padding: int = 0) -> bytes:
    """Only the header is true of that space."""
    size = len(SRGB) + padding
    return size.to_bytes(4, "big") + SRGB[4:16] + space + SRGB[20:] + np.random.default_rng(1).bytes(padding)


def convert(source: bytes | Path | str, output: str, *options: str, pipeline: str = "") -> str:
    """The notes of a run that has to succeed. Bytes go through a file called `in`."""
    if isinstance(source, bytes):
        Path("in").write_bytes(source)
    result = call("run", pipeline, "in" if isinstance(source, bytes) else source, "-o", output, *options)
    assert result.returncode == 0, result.stderr.decode()
    return result.stderr.decode()


def decode(source: bytes | Path | str, *options: str, note: str = "") -> Array:
    """The pixels, which have to come with that note or with none, besides that an array has no profile."""
    lines = convert(source, "out.npy", *options).splitlines()
    notes = [line for line in lines if not line.endswith("profile is dropped: .npy holds none")]
    assert [note in line for line in notes] == ([True] if note else []), notes
    return np.asarray(np.load("out.npy"))


def encode(pixels: Array, output: str, *options: str) -> str:
    np.save("in.npy", pixels)
    return convert("in.npy", output, *options)


def refusal(data: bytes, *options: str) -> str:
    Path("bad").write_bytes(data)
    message = refused(1, "run", "", "bad", "-o", "never.png", *options)
    assert message.startswith("pixfuse: bad: ")
    return message


def rescaled(codes: Array, most: int, dtype: str) -> Array:
    return np.asarray(np.floor(codes.astype(float) * np.iinfo(dtype).max / most + 0.5).astype(dtype))
