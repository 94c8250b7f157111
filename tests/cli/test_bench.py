"""pixfuse bench and tune, the reasons of --device auto, and the cache."""

import json
import re
from pathlib import Path

import pytest
from program import call, noise, pixfuse, refused, save, usable_gpus

needs_gpu = pytest.mark.skipif(not usable_gpus(), reason="no usable GPU")
SMALL = ("--size", "320x200")


def test_json_has_each_kernel_with_figures_that_agree():
    report = json.loads(pixfuse("bench", "pyrdown | pyrdown", *SMALL, "--device", "cpu", "--json"))
    first, second = report["kernels"]
    assert (first["route"], first["bytes"]) == ("input -> temporary 0", 320 * 200 * 3 + 160 * 100 * 12)
    assert report["runs"][0]["bytes"] == first["bytes"] + second["bytes"]
    for row in (first, second, *report["runs"]):
        assert row["gigabytes_per_second"] == pytest.approx(row["bytes"] / row["microseconds"] / 1000)
        assert row["ratio_to_copy"] == pytest.approx(row["microseconds"] / row["copy_microseconds"])
        assert row["bound"] in ("memory", "arithmetic", "launch")


def test_the_table_takes_a_file_a_generator_and_further_inputs():
    save("in.png", noise(50, 70, 3))
    assert pixfuse("bench", "gray", "in.png").startswith("70x50 u8 rgb -> 70x50 u8 y on ")
    assert re.search(
        r"kernel 1: nothing -> output +[\d.]+ +[\d.]+ +[\d.]+  \w", pixfuse("bench", "testcard(64, 64)")
    )
    assert "input, other -> output" in pixfuse("bench", "input other; mix(other, 0.5)", *SMALL)


def test_noise_suits_a_format_that_spells_out_its_full_depth():
    assert pixfuse("bench", "", "--size", "8x8", "--format", "f32 y 32-bit").startswith("8x8 f32 y 32-bit")


@pytest.mark.parametrize(
    ("status", "args", "cause"),
    [
        (2, ("bench", "gray", "--block", "32"), "--block takes WxH"),
        (2, ("bench", "gray", "--block", "64x32"), "more than the 1024 threads"),
        (2, ("bench", "gray", "--block", "32x8", "--device", "cpu"), "does not go with --device cpu"),
        (2, ("tune", "gray", "--device", "cpu"), "only a GPU is tuned"),
        (1, ("tune", "gray"), "cuda:0 is not usable"),
        (1, ("bench", "gray", "missing.png"), "missing.png: cannot read"),
    ],
)
def test_bad_commands_are_refused(status, args, cause):
    assert cause in refused(status, *args, CUDA_VISIBLE_DEVICES="")


def test_explain_says_when_a_gpu_would_pay():
    def verdict(pipeline, size):
        return re.search(
            "--device auto takes (.*)", pixfuse("explain", pipeline, "--size", size, "--threads", "1")
        )[1]

    assert verdict("invert", "16x16").startswith("cpu for 1 frame: a GPU never pays")
    assert re.match(r"cpu for 1 frame: a GPU pays from [\d,]+ frames on", verdict("gaussian(4)", "1920x1080"))
    assert "a GPU pays at once" in verdict("gaussian(20)", "30000x30000")


@needs_gpu
def test_a_sweep_and_an_own_block_are_timed():
    report = json.loads(pixfuse("bench", "pyrdown", *SMALL, "--sweep", "--block", "16x16", "--json"))
    sweeps = report["kernels"][0]["sweeps"]
    assert [point["setting"] for point in sweeps["data path"]] == ["direct", "registers", "shared memory"]
    assert sweeps["your block"][1]["setting"] == "16x16, direct"
    assert [run["memory"] for run in report["runs"]] == [
        "GPU memory",
        "pinned host memory",
        "pageable host memory",
    ]


@needs_gpu
def test_a_later_process_uses_what_tune_has_saved():
    def printed(command):
        return call(command, "resize(100, 70)", *SMALL, PIXFUSE_CACHE_DIR="cache").stdout.decode()

    assert "(tuned)" not in printed("explain")
    kernel = next(line for line in printed("tune").splitlines() if line.startswith("kernel 1"))
    assert ("(tuned)" in printed("explain")) == ("nothing beats the rules" not in kernel)


@needs_gpu
def test_a_cached_kernel_needs_no_nvrtc():
    def libraries_sought():
        args = ("run", "testcard(64, 64)", "--device", "cuda", "-o", "out.png")
        return call(*args, PIXFUSE_CACHE_DIR="cache", LD_DEBUG="libs").stderr

    assert b"libnvrtc" in libraries_sought()
    Path("out.png").unlink()
    assert b"libnvrtc" not in libraries_sought()
    assert Path("out.png").exists()
