"""Pixel code means what it means to a real GLSL implementation, Mesa's llvmpipe.

Each file in shaders/ defines `check`, which tries one thing in each column of a picture, on arguments that
change from row to row.
"""

from pathlib import Path

import numpy as np
import pytest
from llvmpipe import Llvmpipe
from program import ROOT, pixfuse

SHADERS = sorted((Path(__file__).parent / "shaders").glob("*.glsl"))
# Mesa's inverse sine and cosine are good to only four digits.
TOLERANCES = {"inverse_trigonometry": 5e-4}
MAIN = """
void mainImage(out vec4 color, in vec2 at) {
  color = vec4(check(int(at.x), int(at.y), at.y / iResolution.y * 2.0 - 1.0), 1);
}"""


@pytest.fixture(scope="module")
def mesa():
    try:
        return Llvmpipe()
    except OSError as error:
        pytest.skip(f"no llvmpipe: {error}")


def both(mesa, source, width, height):
    Path("test.glsl").write_text(source)
    pixfuse("run", f'shader("test.glsl", {width}, {height})', "-o", "out.npy", "--device", "cpu")
    return np.load("out.npy")[..., :3], mesa.draw(source, width, height)


@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.stem)
def test_the_language_agrees(mesa, path):
    ours, theirs = both(mesa, path.read_text() + MAIN, 32, 64)
    assert np.isfinite(theirs).all()
    assert len(np.unique(theirs)) > 16
    tolerance = TOLERANCES.get(path.stem, 1e-5)
    wrong = ~np.isclose(ours, theirs, rtol=tolerance, atol=tolerance)
    assert not wrong.any(), f"columns {np.flatnonzero(wrong.any(axis=(0, 2)))} differ"


def test_the_ray_marched_example_agrees(mesa):
    ours, theirs = both(mesa, (ROOT / "examples/raymarch.glsl").read_text(), 320, 180)
    # A ray that grazes a surface may take one step more on either side.
    assert np.mean(np.abs(ours - theirs) < 0.5 / 255) > 0.998
