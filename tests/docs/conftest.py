"""Each example runs without a GPU, in a folder of its own that holds the files which the pages speak of."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from pages import BUILD, ROOT, shell
from PIL import Image

# So that an example does the same on every machine, and a stand-in for GPU memory never reaches a kernel.
os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["PIXFUSE_CACHE_DIR"] = ""
os.environ["PATH"] = f"{BUILD / 'bin'}:{os.environ['PATH']}"

PICTURES = """card.png logo.png paper.jpg photo.jpg photo.png new/a.png old/a.png
              photos/a.jpg photos/trip/b.jpg scans/a.tif"""
TEXTS = {
    "dev": '#!/bin/sh\nexec pixfuse "$@"\n',  # The program is built already.
    "look.cube": "LUT_1D_SIZE 2\n0.1 0 0\n1 1 0.9\n",
    "sea.glsl": "void mainImage(out vec4 color, in vec2 at) { color = vec4(at / iResolution.xy, iTime, 1); }",
}
VIDEOS = """
ffmpeg -f lavfi -i color=teal:1920x1080 -frames 2 -c:v mpeg4 in.mp4
ffmpeg -f lavfi -i color=teal:320x180 -frames 2 -pix_fmt yuv420p10le -c:v libx265 \\
  -color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc hdr.mp4
"""


@pytest.fixture(scope="session")
def samples(tmp_path_factory: pytest.TempPathFactory) -> Path:
    assert (BUILD / "bin/pixfuse").exists(), "build the program, or name its build folder in PIXFUSE_BUILD"
    folder = tmp_path_factory.mktemp("samples")
    picture = Image.fromarray(np.random.default_rng(1).integers(0, 256, (48, 64, 3), "u1"))
    for path in (folder / name for name in PICTURES.split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        picture.save(path)
    tifffile.imwrite(folder / "stack.tif", np.zeros((8, 8), "u1"), extratags=[(50838, "I", 1, 12)])
    tifffile.imwrite(
        folder / "scene.tif", np.ones((8, 8, 13), "u2"), photometric="minisblack", planarconfig="contig"
    )
    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    (folder / "dev").chmod(0o755)
    (folder / "clip.yuv").write_bytes(b"\x80" * (1920 * 1080 * 3 // 2))
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copy(ROOT / "examples/grade.pf", folder)
    shutil.copy(ROOT / "tests/cli/stored/format-1.pfk", folder / "grade.pfk")
    if shutil.which("ffmpeg"):
        made = shell(VIDEOS, cwd=folder)
        assert made.returncode == 0, made.stdout
    return folder


@pytest.fixture
def in_samples(samples: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
