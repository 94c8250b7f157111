"""The Python programs in examples/."""

import pixfuse as pf
import pytest
from kinds import ROOT, photos, python


def test_the_classifier_gets_the_tensor_of_torchvision():
    pytest.importorskip("torchvision")
    lines = python(ROOT / "examples/classifier_input.py", *photos()).splitlines()
    assert len(lines) == len(photos())
    assert max(float(line.split()[-1]) for line in lines) <= 1e-6


def test_the_detector_gets_a_letterboxed_batch(tmp_path):
    printed = python(ROOT / "examples/detector_batch.py", tmp_path / "first.png")
    assert "float16 (8, 3, 640, 640)" in printed
    assert "(960, 540)" in printed
    first = pf.read(tmp_path / "first.png")
    assert (first[:140] == 114).all()
    assert (first[500:] == 114).all()
    assert first[140:500].std() > 30
