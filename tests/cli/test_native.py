"""Device functions and compiled pipelines. NVRTC is real here, and the GPU is real or else a stand-in."""

import struct
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, assert_same, call, noise, pixfuse, refused, usable_gpus

ALLOW = "--allow-native-code"
STORED = Path(__file__).with_name("stored")
SHIM = PROGRAM.parent.parent / "lib" / "libcuda_shim.so"
WITHOUT_NVRTC = {"PIXFUSE_NVRTC": "/nowhere", "PIXFUSE_CACHE_DIR": ""}
GRADE = """\
#include <cuda_runtime.h>
#include <cstdint>
// Comments may hold 0.5 * x, or a brace: }
inline __device__ float3 operator*(float3 a, float k) { return make_float3(a.x * k, a.y * k, a.z * k); }
inline __device__ float3 fminf(float3 a, float k) {
  return make_float3(fminf(a.x, k), fminf(a.y, k), fminf(a.z, k));
}
__device__ float3 grade(float3 p, float gain) {
  const float limit = 0.75;
  p.x = LINE;
  return fminf(p * gain, limit);
}
"""


@pytest.fixture
def nvrtc():
    if "registers: unknown" in pixfuse("explain", "invert"):
        pytest.skip("no NVRTC")


def function(source=GRADE, line="sqrtf(p.x)", name="grade", args="2"):
    Path("grade.cu").write_text(source.replace("LINE", line))
    return f'cuda_function("grade.cu", {name}{", " if args else ""}{args})'


def warned_lines(text):
    lines = pixfuse("explain", text, ALLOW).splitlines()
    return [int(line.split(":")[2]) for line in lines if line.startswith("  warning: grade.cu:")]


def test_native_code_has_to_be_allowed_and_needs_a_gpu():
    Path("grade.pf").write_text(function())
    np.save("in.npy", noise(4, 4, 3))
    assert f"if you trust it, give {ALLOW}" in refused(2, "explain", "-f", "grade.pf")
    assert ALLOW in refused(2, "explain", "-f", STORED / "format-1.pfk")
    assert "on a GPU alone" in refused(
        2, "run", function(), "in.npy", ALLOW, "--device", "cpu", "-o", "out.npy"
    )


@pytest.mark.usefixtures("nvrtc")
def test_explain_finds_doubles_by_their_line():
    assert warned_lines(function()) == []
    for line in ("p.x * 0.5", "0.299 * p.x + p.y", "pow(p.x, 2.2)", "p.x * M_PI", "sin((double)p.x)"):
        assert warned_lines(function(line=line)) == [10], line


@pytest.mark.usefixtures("nvrtc")
def test_what_nvccs_headers_give_is_there():
    source = """
    #include <algorithm>
    #include <cfloat>
    __device__ float f(float p, int x) {
      const int16_t whole = sqrt(x * x + 1) + pow(x, 2) + hypot(x, x) + atan2(p, 1.0) + floor(x);
      const float least = std::min(std::sqrt(p), FLT_MAX);
      return std::clamp(std::pow(least, 2.f), -INFINITY, 1.f) + std::abs(p) + min(p, 1.f) + whole * M_PI;
    }"""
    assert warned_lines(function(source, name="f", args="")) == [5, 7]


@pytest.mark.usefixtures("nvrtc")
def test_the_compilers_errors_point_at_the_users_line():
    message = refused(2, "explain", function(line="p.q"), ALLOW)
    assert "grade.cu(10): error" in message
    assert "p.x = p.q;" in message


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("__device__ float g(float v) { return v; }", "grade.cu defines no function 'f'"),
        (
            "\n__device__ float f(Pixel v) { return v; }",
            "grade.cu:2:20: pixfuse cannot pass the type 'Pixel'",
        ),
        ("__global__ void f(float* v) {}", "f is a kernel"),
        ("__device__ void f(float v) {}", "has to return a pixel"),
        ("__device__ int f(float v) { return v; }", "a pixel is a float"),
        ("__device__ float f(float v, float2 k) { return v; }", "takes 2 numbers besides its pixel, for k"),
        ("__device__ float f(float v) { return v;", "this is never closed"),
        ("float f(float v) { return v; } float3 f(float3 v) { return v; }", "defined twice"),
        ("__device__ float3 f(float v) { return {v, v, v}; }", "takes a float, and the image has 3 channels"),
    ],
)
def test_a_function_that_cannot_be_called_is_refused(source, cause):
    assert cause in refused(2, "explain", function(source, name="f", args=""), ALLOW)


def test_a_file_of_format_1_still_opens():
    np.save("in.npy", np.array([[0, 51, 255]], "u1"))
    pixfuse(
        "run",
        "-f",
        STORED / "format-1.pfk",
        ALLOW,
        "--set",
        "gain=0.5",
        "in.npy",
        "-o",
        "out.npy",
        "--device",
        "cpu",
    )
    assert np.load("out.npy").tolist() == [[[100, 0, 0], [80, 0, 20], [0, 0, 100]]]


def test_a_damaged_or_foreign_file_is_refused_by_name():
    whole = (STORED / "format-1.pfk").read_bytes()
    for data, cause in [
        (whole[:-1], "damaged or cut short"),
        (whole[:12], "damaged or cut short"),
        (whole[:-99] + bytes([whole[-99] ^ 1]) + whole[-98:], "damaged or cut short"),
        (whole[:8] + struct.pack("<Q", 2) + whole[16:], "has the version 2"),
        (b"gamma(2)", "this is no compiled pipeline"),
        (b"", "this is no compiled pipeline"),
    ]:
        Path("bad.pfk").write_bytes(data)
        message = refused(1, "explain", "-f", "bad.pfk", ALLOW)
        assert message.startswith("pixfuse: bad.pfk: ")
        assert cause in message


@pytest.mark.usefixtures("nvrtc")
def test_compile_refuses_what_it_cannot_do():
    Path("a.pf").write_text("invert")
    assert "--arch takes names" in refused(
        2, "compile", "a.pf", "--format", "bgr24", "--arch", "h100", "-o", "a.pfk"
    )
    assert "give the input's format" in refused(2, "compile", "a.pf", "--arch", "sm_90", "-o", "a.pfk")
    assert "own file" in refused(2, "compile", "a.pf", "--format", "bgr24", "--arch", "sm_90", "-o", "a.pf")
    assert "cannot compile for sm_99" in refused(
        1, "compile", "a.pf", "--format", "bgr24", "--arch", "sm_99", "-o", "a.pfk"
    )


@pytest.mark.skipif(not SHIM.exists(), reason="no stand-in for the driver")
def test_without_nvrtc_a_missing_kernel_names_what_to_add():
    np.save("in.npy", noise(4, 6, 3))
    command = ("run", "-f", STORED / "format-1.pfk", ALLOW, "in.npy", "--device", "cuda", "-o", "out.npy")
    message = refused(1, *command, PIXFUSE_CUDA_DRIVER=str(SHIM), **WITHOUT_NVRTC)
    assert "format-1.pfk lacks a kernel for this run" in message
    assert "--format 'u8 rgb' --size 6x4 --out-format 'u8 rgb' --arch sm_90" in message


@pytest.mark.parametrize(
    "text", ["gamma(g) | gray | pyrdown", "resize(224, 224) | equalize | brightness(g)", None]
)
def test_a_compiled_file_runs_at_any_size_without_nvrtc(text):
    if not usable_gpus():
        pytest.skip("no GPU")
    Path("a.pf").write_text(f"param g = 2; {text or function(args='g') + ' | pyrdown'}")
    architecture = pixfuse("devices").split(", sm_")[1].split(",")[0]
    pixfuse("compile", "a.pf", ALLOW, "--format", "bgr24", "--arch", f"sm_{architecture}", "-o", "a.pfk")
    Path("in").mkdir()
    for height, width in np.exp(np.random.default_rng(1).uniform(0, 8.2, (30, 2))).astype(int):
        np.save(f"in/{width}x{height}.npy", noise(height, width, 3))
    options = (ALLOW, "--order", "bgr", "--set", "g=0.7", "in")
    result = call("run", "-f", "a.pfk", *options, "--device", "cuda", "-o", "out/", **WITHOUT_NVRTC)
    assert (result.returncode, result.stderr) == (0, b"")
    pixfuse("run", "-f", "a.pf", *options, "--device", "cpu" if text else "cuda", "-o", "expected/")
    for path in Path("in").iterdir():
        assert_same(np.load(f"out/{path.name}"), np.load(f"expected/{path.name}"))
