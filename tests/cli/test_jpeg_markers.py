"""JPEGs whose markers are untidy are read, and those whose scans are cut or damaged are not."""

import re
from pathlib import Path

import numpy as np
import pytest
from containers import by_pillow
from pictures import decode, refusal
from PIL import Image
from program import assert_same, call, noise, samples

PIXELS = np.asarray(Image.fromarray(noise(9, 11, 3)).resize((67, 45), Image.Resampling.BICUBIC))
FORMS = {
    "baseline": {},
    "optimized": {"optimize": True, "subsampling": 0},
    "restarts": {"restart_marker_blocks": 4},
    "progressive": {"progressive": True},
    "progressive restarts": {"progressive": True, "restart_marker_rows": 1},
}
STRAYS = [b"x", b"x" * 30, bytes(200), b"\xff" * 9, b"\r\n--boundary\r\n\r\n"]


def markers_of(data):
    return [found.start() for found in re.finditer(rb"\xff[\xc0-\xfe]", data)]


def read_all(files):
    """The pixels of each file, or None if it is refused."""
    Path("all").mkdir()
    for number, data in enumerate(files):
        Path(f"all/{number}.jpg").write_bytes(data)
    call("run", "", "all", "-o", "out/{stem}.npy")
    return [
        np.load(path) if (path := Path(f"out/{number}.npy")).exists() else None
        for number in range(len(files))
    ]


@pytest.mark.parametrize("form", FORMS)
def test_untidy_markers_give_the_pixels_of_the_intact_file(form):
    data = by_pillow(PIXELS, **FORMS[form])
    files = [data[:-2], data[:-1], data[:-2] + data, *(data[:-2] + stray for stray in STRAYS)]
    files += [data[:at] + stray + data[at:] for at in markers_of(data)[1:] for stray in STRAYS]
    intact = decode(data)
    assert [n for n, pixels in enumerate(read_all(files)) if not np.array_equal(pixels, intact)] == []


@pytest.mark.parametrize("path", samples("jpeg/*.jpg"))
def test_samples_need_no_end_marker_unless_their_coding_is_arithmetic(path):
    data = path.read_bytes()
    data = data[: data.rindex(b"\xff\xd9")]
    if path.name == "testimgari.jpg":
        assert "cut short" in refusal(data)
    else:
        assert_same(*read_all([data, data + b"\xff\xd9"]))


def test_a_video_frame_without_huffman_tables_may_be_untidy_too():
    data = by_pillow(PIXELS)
    bare = data[: data.index(b"\xff\xc4")] + data[data.index(b"\xff\xda") : -2]
    assert_same(decode(bare + b"x" * 30), decode(data))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("fill", [0, 5000], ids=["cut", "filled with zeros"])
def test_a_file_cut_anywhere_in_or_between_its_scans_is_refused(form, fill):
    data = by_pillow(PIXELS, **FORMS[form])
    first = data.index(b"\xff\xda")
    # Zeros in place of the very last codes are ones that an encoder might have written.
    sizes = {
        *range(first, len(data) - (12 if fill else 2), 7),
        *(at for at in markers_of(data)[:-1] if at > first),
    }
    results = read_all([data[:size] + bytes(fill) for size in sizes])
    assert [size for size, pixels in zip(sizes, results, strict=True) if pixels is not None] == []


@pytest.mark.parametrize("form", ["baseline", "optimized"])
def test_the_remains_of_a_damaged_scan_are_not_taken_for_stray_bytes(form):
    """Coded data that are given twice make the decoder finish long before the marker."""
    data, random = by_pillow(PIXELS, **FORMS[form]), np.random.default_rng(1)
    cuts = random.integers(data.index(b"\xff\xda") + 320, len(data) - 200, 200)
    results = read_all([data[:at] + data[at - 300 :] for at in cuts])
    assert sum(pixels is not None for pixels in results) == 0
