"""A pipeline holds the files that it names, as they were when it was made."""

import copy
import pickle
import shutil

import numpy as np
import pixfuse as pf
import pytest
from kinds import ROOT, noise

IMAGE = noise(6, 8, 3, dtype="float32")
STORED = ROOT / "tests/python/pickles"


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=2e-6)


def dimming(gain):
    return f"LUT_1D_SIZE 2\n0 0 0\n{gain} {gain} {gain}\n"


def in_folder(folder, text, name, content):
    folder.mkdir()
    (folder / "p.pf").write_text(text)
    (folder / name).write_text(content)
    return pf.Pipeline.from_file(folder / "p.pf")


def duplicates(pipeline):
    return [
        pipeline,
        pickle.loads(pickle.dumps(pipeline)),
        copy.copy(pipeline),
        copy.deepcopy(pipeline),
        pf.Pipeline(pipeline.text, files=pipeline.files),
    ]


def test_a_table_outlasts_a_change_to_its_file(tmp_path):
    half = in_folder(tmp_path / "a", 'lut("look.cube")  # Half.', "look.cube", dimming(0.5))
    (tmp_path / "a/look.cube").write_text(dimming(0.1))
    for duplicate in duplicates(half):
        close(duplicate(IMAGE), IMAGE * 0.5)
        assert duplicate.text == half.text
    close(pf.Pipeline.from_file(tmp_path / "a/p.pf")(IMAGE), IMAGE * 0.1)


def test_joined_pipelines_keep_different_files_of_one_name(tmp_path):
    code = "void mainImage(out vec4 color, vec2 at) { color = vec4(0.8); }"
    flat = in_folder(tmp_path / "s", 'shader("flat.glsl", 8, 6)', "flat.glsl", code)
    a = in_folder(tmp_path / "a", 'lut("look.cube")', "look.cube", dimming(0.5))
    b = in_folder(tmp_path / "b", "dim = in | lut(file='look.cube'); dim", "look.cube", dimming(0.75))
    c = in_folder(tmp_path / "c", 'lut("look.cube", trilinear)', "look.cube", dimming(0.9))
    shutil.rmtree(tmp_path)
    joined = (flat | a | b) | (c | a | b)
    assert len(set(joined.files.values())) == 4
    for duplicate in duplicates(joined):
        close(duplicate(), np.full((6, 8, 3), 0.8 * 0.5**2 * 0.75**2 * 0.9))


def test_given_bytes_are_checked_like_a_file():
    with pytest.raises(pf.FileError, match=r"look\.cube:2: "):
        pf.Pipeline('lut("look.cube")', files={"look.cube": b"LUT_1D_SIZE 2\n0 0"})


@pytest.mark.parametrize("format", [1, 2])
def test_stored_pickles_load(format, tmp_path, monkeypatch):
    """Format 1 has no files in it, and so reads them."""
    monkeypatch.chdir(tmp_path)
    if format == 1:
        (tmp_path / "look.cube").write_text(dimming(0.5))
    pipeline = pickle.loads((STORED / f"format-{format}.pickle").read_bytes())
    close(pipeline(IMAGE, params={"gain": 0.25}), (1 - IMAGE * 0.5) * 0.25)
