"""pixfuse run: pipelines, devices, streams and batches."""

import io
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from program import (
    PROGRAM,
    assert_same,
    call,
    load,
    noise,
    pixfuse,
    run_on_array,
    run_on_file,
    samples,
    save,
    usable_gpus,
)

MATRIX = [1.57, 0.09, -0.19, -0.34, 1.58, -1.68, -1.01, -1.78, 2.40]
GRADE = f"matrix({MATRIX}) | clamp | gamma(2.2) | gray | pyrdown"
PIXELS = noise(5, 7, 3)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("photo", samples("photos/*"))
def test_a_graded_photo_is_the_same_file_on_every_device(photo: Path, device: str) -> None:
    if device == "cuda":
        device = next(iter(usable_gpus()), "") or pytest.skip("no usable GPU")
    pipeline = GRADE if load(photo).ndim == 3 else f"to(rgb) | {GRADE}"
    for name in (device, "reference"):
        assert call("run", pipeline, photo, "-o", f"{name}.png", "--device", name).returncode == 0
    assert Path(f"{device}.png").read_bytes() == Path("reference.png").read_bytes()


def test_the_grade_equals_numpy_and_opencv() -> None:
    pixels = noise(45, 67, 3)
    graded = np.clip(pixels / 255 @ np.reshape(MATRIX, (3, 3)).T, 0, 1) ** (1 / 2.2)
    expected = 255 * np.asarray(cv2.pyrDown(graded @ [0.299, 0.587, 0.114]))
    assert np.abs(run_on_array(GRADE, pixels, "--threads", "1") - expected).max() < 0.6


def test_a_generator_needs_no_input() -> None:
    pixfuse("run", "testcard(64, 48)", "-o", "card.png")
    assert load("card.png").shape == (48, 64, 3)
    assert call("run", "testcard(64, 48)", "-o", "-").stdout == Path("card.png").read_bytes()


def test_a_pipeline_file_takes_settings() -> None:
    save("in.png", PIXELS)
    Path("p.pf").write_bytes(
        b"\xef\xbb\xbf# Negative\r\nparam top = 1;\r\nparam low = 0;\r\ninvert(top) | clamp(low)"
    )
    pixfuse(
        "run",
        "-f",
        "p.pf",
        "--set",
        "top=[100, 200, 255] / 255",
        "--set",
        "low=9/255",
        "in.png",
        "-o",
        "o.png",
    )
    assert_same(load("o.png"), np.maximum([100, 200, 255] - PIXELS.astype(int), 9).astype("u1"))


def test_standard_streams_keep_the_kind_of_the_input() -> None:
    pixels = noise(300, 400)  # More than a pipe holds.
    np.save("in.npy", pixels)
    save("in.png", pixels)
    array = call("run", "invert", "-", "-o", "-", stdin=Path("in.npy").read_bytes()).stdout
    assert_same(np.load(io.BytesIO(array)), 255 - pixels)
    Path("out.png").write_bytes(call("run", "-f", "-", "in.png", "-o", "-", stdin=b"invert").stdout)
    assert_same(load("out.png"), 255 - pixels)


def test_dev_stdout_reaches_the_file_that_is_already_open() -> None:
    np.save("in.npy", PIXELS)
    with Path("out").open("w+b") as file:
        subprocess.run([PROGRAM, "run", "", "in.npy", "-o", "/dev/stdout"], stdout=file, check=True)
        assert_same(np.load(file), PIXELS)


def test_a_small_job_does_not_look_for_cuda() -> None:
    def libraries_sought(device: str) -> bytes:
        return call("run", "testcard(64, 48)", "-o", "o.png", "--device", device, LD_DEBUG="libs").stderr

    assert b"libcuda" in libraries_sought("cuda")
    assert b"libcuda" not in libraries_sought("auto")


def test_a_large_job_looks_for_cuda_and_does_without() -> None:
    save("0.png", noise(1000, 1000))
    missing = [f"{i}.png" for i in range(1, 300)]  # They count towards the estimate, and take no time.
    pipeline = "soft = gaussian(50); in | map(p + 0 * soft)"
    result = call(
        "run",
        pipeline,
        "0.png",
        *missing,
        "-o",
        "out/",
        "--threads",
        "1",
        LD_DEBUG="libs",
        CUDA_VISIBLE_DEVICES="",
    )
    assert b"libcuda" in result.stderr
    assert_same(run_on_file("", "out/0.png"), noise(1000, 1000))
