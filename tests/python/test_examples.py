"""The Python programs in examples/."""

import itertools

import pixfuse as pf
import pytest
from kinds import ROOT, noise, photos, python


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


def test_a_loader_of_bytes_feeds_a_model(tmp_path):
    pytest.importorskip("torchvision")
    for label, shape in enumerate([(30, 40, 3), (50, 20), (33, 33, 3)]):
        (tmp_path / str(label)).mkdir()
        pf.write(tmp_path / f"{label}/a.jpg", noise(*shape))
    assert python(ROOT / "examples/loader_batches.py", tmp_path).startswith("(3, 3, 224, 224) on ")


def test_a_network_learns_from_jpeg_bytes(tmp_path):
    pytest.importorskip("torchvision")
    for label, index in itertools.product(range(2), range(3)):
        (tmp_path / str(label)).mkdir(exist_ok=True)
        pixels = noise(80 + index, 90, 3) // 4
        pixels[..., 2 * label] += 150
        pf.write(tmp_path / f"{label}/{index}.jpg", pixels)
    losses = [
        float(line.split()[-1])
        for line in python(ROOT / "examples/train_from_bytes.py", tmp_path).splitlines()
    ]
    assert sum(losses[-5:]) < sum(losses[:5]) * 0.7
