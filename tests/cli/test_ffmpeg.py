"""YUV files go both ways between pixfuse and ffmpeg, whose zscale filter converts in floating point."""

import shutil
import subprocess

import numpy as np
import pytest
from program import Array, call, noise

# Each format, and the one with the same samples that zscale takes.
PLANAR = {
    "nv12": "yuv420p",
    "nv21": "yuv420p",
    "p010le": "yuv420p10le",
    "yuyv422": "yuv422p",
    "uyvy422": "yuv422p",
}
PLANAR |= {name: name for chroma in (420, 422, 444) for name in (f"yuv{chroma}p", f"yuv{chroma}p10le")}
MATRICES = {"bt601": "170m", "bt709": "709", "bt2020": "2020_ncl"}
WIDTH, HEIGHT = 64, 36
SIZE = f"{WIDTH}x{HEIGHT}"


def has_zscale() -> bool:
    if shutil.which("ffmpeg") is None:
        return False
    return b" zscale " in subprocess.run(["ffmpeg", "-filters"], capture_output=True).stdout


pytestmark = pytest.mark.skipif(not has_zscale(), reason="no ffmpeg with the zscale filter")


def ffmpeg(frames: bytes, source: str, filters: str, target: str) -> bytes:
    command = f"ffmpeg -v error -f rawvideo -s {SIZE} -pix_fmt {source} -i - -vf {filters}"
    command += f" -f rawvideo -pix_fmt {target} -"
    return subprocess.run(command.split(), input=frames, stdout=subprocess.PIPE, check=True).stdout


def convert(frames: bytes, source: str, target: str, options: str) -> bytes:
    command = f"- --size {SIZE} --format {source} --out-format {target} -o - {options}"
    result = call("run", "", *command.split(), stdin=frames)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout


def codes(frames: bytes, name: str) -> Array:
    """A row for each frame, which holds its planes in turn."""
    planes = ffmpeg(frames, name, "null", PLANAR[name])
    return np.frombuffer(planes, "<u2" if "10" in name else "u1").reshape(2, -1).astype(float)


# Two frames of noise, which shows any shift of the chroma.
RGB = (noise(2, 3, HEIGHT, WIDTH) / 255).astype("<f4").tobytes()
CASES = [(name, "bt709", "limited") for name in PLANAR] + [
    ("yuv422p", matrix, scale) for matrix in MATRICES for scale in ("limited", "full")
]


def encoded_by_ffmpeg(name: str, matrix: str, scale: str) -> bytes:
    zscale = f"zscale=m={MATRICES[matrix]}:r={scale}:c=left:f=bilinear,format={PLANAR[name]}"
    return ffmpeg(RGB, "gbrpf32le", zscale, name)


@pytest.mark.parametrize(("name", "matrix", "scale"), CASES)
def test_decoding_agrees(name: str, matrix: str, scale: str) -> None:
    frames = encoded_by_ffmpeg(name, matrix, scale)
    zscale = f"format={PLANAR[name]},zscale=min={MATRICES[matrix]}:rin={scale}:cin=left:f=bilinear"
    theirs = np.frombuffer(ffmpeg(frames, name, zscale + ",format=gbrpf32le", "gbrpf32le"), "<f4")
    ours = np.frombuffer(convert(frames, name, "gbrpf32le", f"--matrix {matrix} --range {scale}"), "<f4")
    assert np.abs(ours - theirs.clip(0, 1)).max() < 1e-6  # 1.2e-7 with ffmpeg 5.1.


@pytest.mark.parametrize(("name", "matrix", "scale"), CASES)
def test_encoding_agrees(name: str, matrix: str, scale: str) -> None:
    ours = codes(convert(RGB, "gbrpf32le", name, f"--out-matrix {matrix} --out-range {scale}"), name)
    # Down the columns, 4:2:0 takes the mean of two rows, where zscale weighs four.
    all_rows = PLANAR[name].replace("420", "422")
    theirs = codes(encoded_by_ffmpeg(all_rows, matrix, scale), all_rows)
    if all_rows != PLANAR[name]:
        luma, chroma = np.split(theirs, 2, axis=1)
        theirs = np.hstack([luma, chroma.reshape(2, -1, 2, WIDTH // 2).mean(axis=2).reshape(2, -1)])
    assert np.abs(ours - theirs).max() <= 1
    assert np.mean(np.abs(ours - theirs) > 0.5) < 0.001  # At most 0.00011 with ffmpeg 5.1.
