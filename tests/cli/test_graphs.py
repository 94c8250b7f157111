"""Pipelines with further inputs and with several outputs."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from program import assert_same, call, load, noise, pixfuse, refused, save

TWO_OUTPUTS = "out negative = in | invert; in | to(u16)"
MEAN = "input other; in | mix(other, 0.5)"
A = noise(5, 7, 3) & 0xFE  # Even, so that means are whole.
B = A[::-1].copy()


@pytest.fixture(autouse=True)
def _files(_in_empty_folder: None) -> None:
    save("a.png", A)
    save("sub/b.png", B)


def test_a_further_input_is_named_after_each_input() -> None:
    save("a-other.png", B)
    save("sub/b-other.png", np.zeros_like(A))
    pixfuse("run", MEAN, "a.png", "sub/b.png", "--in", "other={dir}/{stem}-other.{ext}", "-o", "out/")
    assert_same(load("out/a.png"), A // 2 + B // 2)
    assert_same(load("out/b.png"), B // 2)


def test_a_piped_further_input_serves_all_inputs() -> None:
    piped = Path("sub/b.png").read_bytes()
    result = call("run", MEAN, "a.png", "sub/b.png", "--in", "other=-", "-o", "out/", stdin=piped)
    assert result.returncode == 0, result.stderr
    assert_same(load("out/a.png"), A // 2 + B // 2)
    assert_same(load("out/b.png"), B)


def test_each_output_goes_to_the_file_of_its_name() -> None:
    pixfuse("run", TWO_OUTPUTS, "a.png", "sub/b.png", "-o", "{out}/{stem}.npy")
    for stem, pixels in (("a", A), ("b", B)):
        assert_same(np.load(f"negative/{stem}.npy"), 255 - pixels)
        assert_same(np.load(f"out/{stem}.npy"), pixels.astype("u2") * 257)


def test_each_output_gets_every_raw_frame() -> None:
    frames = np.stack([A, B])
    frames.tofile("in.raw")
    pixfuse("run", TWO_OUTPUTS, "in.raw", "--size", "7x5", "--format", "rgb24", "-o", "{out}.raw")
    assert Path("negative.raw").read_bytes() == (255 - frames).tobytes()
    assert Path("out.raw").read_bytes() == (frames.astype("<u2") * 257).tobytes()


@pytest.mark.parametrize(("good", "bad"), [("negative", "out"), ("out", "negative")])
def test_no_output_changes_unless_all_can_be_written(good: str, bad: str) -> None:
    Path(f"{good}.png").write_text("old")
    Path(f"{bad}.png").symlink_to("/dev/full")
    message = refused(1, "run", TWO_OUTPUTS, "a.png", "-o", "{out}.png")
    assert message == f"pixfuse: {bad}.png: cannot write: No space left on device\n"
    assert Path(f"{good}.png").read_text() == "old"


def test_a_named_output_does_not_replace_another_input() -> None:
    save("a-negative.png", B)
    result = call("run", TWO_OUTPUTS, "a.png", "a-negative.png", "-o", "{stem}-{out}.png")
    assert (result.returncode, b"would replace a-negative.png" in result.stderr) == (2, True)
    assert_same(load("a-negative.png"), B)


def test_explain_counts_further_inputs_and_outputs() -> None:
    np.save("other.npy", A.astype("f4"))
    for args, moved in (([MEAN], 3), ([MEAN, "--in", "other=other.npy"], 6), ([TWO_OUTPUTS], 4)):
        assert f"1 kernel, {moved * A.size} bytes" in pixfuse("explain", *args, "a.png", "--device", "cpu")


@pytest.mark.parametrize(
    ("status", "pipeline", "options", "cause"),
    [
        (2, TWO_OUTPUTS, "-o x.png", "2 outputs (negative, out); tell them apart with {out}"),
        (2, TWO_OUTPUTS, "-o -", "tell them apart with {out}"),
        (2, MEAN, "-o x.png", "give it with --in other=FILE"),
        (2, MEAN, "-o x.png --in a.png", "NAME=FILE"),
        (2, MEAN, "-o x.png --in otter=a.png", "no such input; use other"),
        (2, MEAN, "-o x.png --in other=a.png --in other=a.png", "given twice"),
        (2, MEAN, "-o x.png --in other={out}.png", "--in has an unknown field, {out}"),
        (2, MEAN, "- -o x.png --in other=-", "only once"),
        (2, MEAN, "sub/b.png -o {stem}2.png --in other=a2.png", "would replace a2.png"),
        (2, "gray", "-o x.png --in other=a.png", "declare one with 'input other;'"),
        (1, MEAN, "-o x.png --in other=missing.png", "missing.png: cannot read"),
    ],
)
def test_bad_commands_are_refused(status: int, pipeline: str, options: str, cause: str) -> None:
    assert cause in refused(status, "run", pipeline, "a.png", *shlex.split(options))


def test_a_pipeline_file_finds_its_files_beside_it_and_then_here() -> None:
    def cube(path: str, value: float) -> None:
        Path(path).write_text(f"LUT_1D_SIZE 2\n{value} 0 0\n{value} 0 0\n")

    Path("looks").mkdir()
    Path("looks/flat.pf").write_text('testcard(1, 1) | lut("flat.cube")')
    for path, value in (("flat.cube", 0.25), ("looks/flat.cube", 0.5)):
        cube(path, value)
        pixfuse("run", "-f", "looks/flat.pf", "-o", "out.npy")
        assert np.load("out.npy")[0, 0, 0] == value
