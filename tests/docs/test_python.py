"""Python blocks run, each after those above it on its page."""

import contextlib

import numpy as np
import pytest
from pages import NEEDS_GPU, Example, examples, for_each

pf = pytest.importorskip("pixfuse", reason="the Python package is not built")

BLOCKS = examples("python")


def run(block: Example, names: dict[str, object]) -> None:
    if "import ray" in block.text:
        pytest.skip("the example needs a Ray cluster")
    for library in ("transformers", "timm"):
        if f"from {library}" in block.text:
            pytest.importorskip("torchvision")
            pytest.importorskip(library)
    try:
        exec(compile("\n" * (block.line - 1) + block.text, block.page, "exec"), names)
    except pf.DeviceError:
        pytest.skip(NEEDS_GPU)


@for_each(BLOCKS)
@pytest.mark.usefixtures("in_samples")
def test_a_block_runs(example: Example) -> None:
    photo = pf.read("photo.png")
    names = {"photo": photo, "frames": np.stack([photo] * 2)}  # What a page may take as given.
    for block in BLOCKS:
        if block.page == example.page and block.line < example.line:
            with contextlib.suppress(pytest.skip.Exception):
                run(block, names)
    run(example, names)
