"""The commands that print: explain, ops, devices and help."""

import os
import re

import pytest
from program import ROOT, call, noise, pixfuse, save


@pytest.mark.parametrize(
    ("args", "route", "moved"),
    [
        (["gray"], "1920x1080 u8 rgb -> 1920x1080 u8 y", 1920 * 1080 * 4),
        (["gray", "in.png"], "7x5 u8 rgba -> 7x5 u8 y", 7 * 5 * 5),
        (["gray", "--size", "557x313", "--format", "bgra"], "557x313 u8 bgra -> 557x313 u8 y", 557 * 313 * 5),
        (["", "--size", "8x8", "--out-format", "rgbf32"], "8x8 u8 rgb -> 8x8 f32 rgb", 8 * 8 * 15),
        (["param w = 4; testcard(w, 2)", "--set", "w=6"], "nothing -> 6x2 f32 rgb", 6 * 2 * 12),
    ],
)
def test_explain_shows_shapes_and_traffic(args: list[str], route: str, moved: int) -> None:
    save("in.png", noise(5, 7, 4))
    assert pixfuse("explain", *args, "--device", "cpu").startswith(
        f"{route} on cpu\n1 kernel, {moved:,} bytes moved"
    )


def test_threads_keep_to_the_affinity_mask() -> None:
    cores = os.sched_getaffinity(0)
    assert re.search(rf"vectors, {len(cores)} threads?\n", pixfuse("devices"))
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert "vectors, 1 thread," in pixfuse("explain", "gamma(2.2)", "--device", "cpu", "--threads", "8")
    finally:
        os.sched_setaffinity(0, cores)


def test_explain_shows_the_cuda_plan_without_a_gpu() -> None:
    result = call("explain", "gamma(2.2) | gray | pyrdown", CUDA_VISIBLE_DEVICES="")
    assert b"960x540 u8 y on cuda:0\n1 kernel" in result.stdout, result.stderr


def test_explain_emits_cuda_source() -> None:
    assert "__global__" in pixfuse("explain", "gray", "--emit", "cuda")


def test_each_listed_op_has_an_entry() -> None:
    signatures = re.findall(r"^\w.*", pixfuse("ops"), re.MULTILINE)
    assert {"gamma(g)", "gray(weights=bt601, keep_alpha=false)", "invert([max])"} <= set(signatures)
    for signature in signatures:
        assert pixfuse("ops", signature.split("(")[0]).startswith(signature + "\n")
    assert "bt601, bt709, bt2020 or pillow" in pixfuse("ops", "GREY")


def test_the_ops_page_is_current() -> None:
    page = (ROOT / "docs/ops.md").read_text()
    assert pixfuse("ops", "--markdown") == page, "run: pixfuse ops --markdown > docs/ops.md"


def test_devices_gives_the_reason_that_a_gpu_is_unusable() -> None:
    text = call("devices", CUDA_VISIBLE_DEVICES="").stdout.decode()
    assert re.fullmatch(r"cpu +\S.*\ncuda:0 +not usable: \S.*\nreference +\S.*\n", text)


def test_version() -> None:
    assert re.fullmatch(r"pixfuse \d+\.\d+\.\d+\n", pixfuse("--version"))


@pytest.mark.parametrize("command", ["run", "explain", "bench", "tune", "ops", "devices"])
def test_the_manual_has_every_option_that_help_lists(command: str) -> None:
    assert f"\n  {command} " in pixfuse("--help")
    manual = (ROOT / "docs/command-line.md").read_text()
    for option in re.findall(r"--[a-z-]+", pixfuse(command, "--help")):
        assert option in manual
