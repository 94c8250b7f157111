"""Pipelines past a limit are refused in little memory, and the files that they name are found."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, assert_same, refused, run_on_array, samples

# A child's peak starts at its parent's size, so a small process stands between pytest and the program.
METER = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
status = subprocess.call(sys.argv[1:])
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""
measures_memory = pytest.mark.skipif(
    "PIXFUSE_SANITIZED" in os.environ, reason="a sanitizer's memory hides the program's"
)


def run_in_100_mb(file):
    """The exit status and the message."""
    command = [PROGRAM, "run", "-f", file, "-o", "out.npy", "--device", "cpu", "--threads", "1"]
    result = subprocess.run(
        [sys.executable, "-S", "-c", METER, *command], capture_output=True, text=True, timeout=300, check=True
    )
    status, peak = map(int, result.stdout.split())
    assert peak < 100e6
    return status, result.stderr


def doubling_macros(levels):
    macros = "".join(f"#define A{i + 1} A{i} A{i}\n" for i in range(levels))
    return f"| map {{\n#define A0 p++;\n{macros} A{levels} return p; }}"


def doubling_calls(levels, body, argument):
    calls = "".join(f"float f{i + 1}(float a) {{ return f{i}(f{i}(a)); }}" for i in range(levels))
    return f"| map {{ float f0(float a) {{ return {body}; }} {calls} return f{levels}({argument}); }} | rgb"


def ones(length):
    return f"[{'1,' * length}]"


CARD = "testcard(4, 4)"
LONG_LIST = f"param a = {ones(60_000)}; {CARD}"
TOO_MUCH = {
    "text": (" " * 5_000_000, "limited to 4,194,304 bytes"),
    "tokens": (f"gamma({ones(2_000_000)})", "limited to 300,000 tokens"),
    "brackets": ("gamma(" + "(" * 200_000, "nests at most 256"),
    "stages": (CARD + "| rgb" * 100_000, "at most 4,096 stages"),
    "names": ("".join(f"param a{i} = 1;" for i in range(50_000)), "at most 4,096 params and named images"),
    "outputs": (CARD + "".join(f"| pyramid(31, name=n{i}_)" for i in range(500)), "at most 1,024 outputs"),
    "list": (f"{LONG_LIST} | gamma([a, a, a, a, a])", "at most 262,144 numbers"),
    "list arithmetic": (f"{LONG_LIST} | gamma({'a + (' * 200}a{')' * 200})", "at most 2,500,000 numbers"),
    "taps": (f"{CARD} | separable({ones(140_000)})", "the limit is 65,535"),
    "radius": (f"{CARD} | gaussian(1e9)", "above the limit of 32,767"),
    "taps in all": (CARD + "| box(65535)" * 1000, "at most 2,500,000 numbers"),
    "host program": (f"param s = 1e4; {CARD}" + "| gaussian(s)" * 1000, "at most 2,500,000 numbers"),
    "instructions": (CARD + "| dilate(255)" * 1000, "at most 400,000 instructions"),
    "resize": (f"{CARD} | resize(2e9, 1) | resize(1, 1)", "the limit is 4,194,304 a side"),
    "pad": (f"{CARD} | pad(1e9)", "larger than any memory"),
    "code tokens": (f"{CARD} | map {{ {'p++;' * 1_000_000} }}", "at most 150,000 tokens"),
    "macros": (CARD + doubling_macros(40), "macros make this code too long"),
    "macros in all": (CARD + doubling_macros(15) * 100, "at most 150,000 tokens of pixel code"),
    "calls": (CARD + doubling_calls(40, "sin(a)", "p.r"), "this code is too large"),
    "constant calls": (CARD + doubling_calls(12, "a + 1", "0") * 300, "at most 3,000,000 steps"),
    "array": (f"{CARD} | map {{ float a[1000000000]; return p; }}", "at most 16,384 numbers"),
    "endless shader": ('shader("/dev/zero", 4, 4)', "a shader is limited to 4,194,304 bytes"),
    "endless LUT": (f'{CARD} | lut("/dev/zero")', "a .cube file is plain text"),
    "LUT size": (f'{CARD} | lut("large.cube")', "from 2 to 256, not 100000"),
}


@measures_memory
@pytest.mark.parametrize("case", TOO_MUCH)
def test_a_pipeline_past_a_limit_is_refused_in_little_memory(case):
    text, cause = TOO_MUCH[case]
    Path("large.pf").write_text(text)
    Path("large.cube").write_text("LUT_3D_SIZE 100000\n")
    status, message = run_in_100_mb("large.pf")
    assert status in (1, 2)
    assert cause in message
    assert not Path("out.npy").exists()


@measures_memory
def test_an_endless_pipeline_file_is_refused():
    assert "limited to 4,194,304 bytes" in run_in_100_mb("/dev/zero")[1]


@measures_memory
def test_the_mean_of_many_images_needs_little_memory():
    images = "".join(f"a{i} = ramp | map(sqrt(p + {i}));" for i in range(1200))
    mean = "a0" + "".join(f"| mix(a{i}, 1 / {i + 1})" for i in range(1, 1200))
    Path("mean.pf").write_text(f"ramp = generate(4, 1) {{ return 100 * x; }}; {images} {mean} | rgb")
    assert run_in_100_mb("mean.pf") == (0, "")
    expected = np.sqrt(100 * np.arange(4) + np.arange(1200)[:, None]).mean(axis=0)
    np.testing.assert_allclose(np.load("out.npy")[0, :, 0], expected, rtol=1e-5)


def test_the_names_of_luts_and_shaders_may_hold_spaces_and_any_script():
    folder = Path("Мои looks (2) 图")
    folder.mkdir()
    (folder / "é, №1.cube").write_text("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    (folder / "é 图.glsl").write_text("void mainImage(out vec4 c, vec2 at) { c = vec4(0.25); }")
    (folder / "é.pf").write_text('shader("é 图.glsl", 1, 1) | lut("é, №1.cube")', encoding="utf-8")
    subprocess.run([PROGRAM, "run", "-f", folder / "é.pf", "-o", "out.npy"], check=True, timeout=300)
    assert_same(np.load("out.npy"), np.full((1, 1, 3), 0.75, "f4"))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_is_named_in_every_kind_of_text(encoding):
    Path("text").write_text("gray", encoding=encoding)
    for status, *pipeline in [(2, "-f", "text"), (2, 'shader("text", 1, 1)'), (1, f'{CARD} | lut("text")')]:
        assert "UTF-16" in refused(status, "run", *pipeline, "-o", "out.npy")


def trilinear(entries, domain, colors):
    size = round(len(entries) ** (1 / 3))
    position = np.interp(colors, domain, (0, size - 1))
    weights = np.maximum(1 - np.abs(position[..., None] - np.arange(size)), 0)
    return np.einsum("nr,ng,nb,bgrc->nc", *weights.transpose(1, 0, 2), entries.reshape(size, size, size, 3))


@pytest.mark.parametrize("path", samples("cube/*.cube"))
def test_a_lut_from_elsewhere_gives_its_entries_at_its_knots(path):
    rows = [line.split("#")[0].split() for line in path.read_text().splitlines()]
    header = {row[0]: np.array(row[1:], float) for row in rows if row and row[0][:3] in ("LUT", "DOM")}
    entries = np.array([row for row in rows if row and not row[0][0].isalpha()], float)
    kind = "LUT_1D" if "LUT_1D_SIZE" in header else "LUT_3D"
    size = int(header[f"{kind}_SIZE"][0])
    low, high = header.get(f"{kind}_INPUT_RANGE", (header.get("DOMAIN_MIN", 0), header.get("DOMAIN_MAX", 1)))
    strides = np.array([1, 1, 1] if kind == "LUT_1D" else [1, size, size * size])
    index = np.arange(size if kind == "LUT_1D" else size**3)
    knots = low + (high - low) * (index[:, None] // strides % size) / (size - 1)
    expected = entries[index]
    if len(entries) > len(index):  # Those were a shaper's, and a lattice follows.
        expected = trilinear(entries[size:], header.get("LUT_3D_INPUT_RANGE", (0, 1)), expected)
    actual = run_on_array(f'lut("{path}", trilinear)', knots[None].astype("f4"))
    np.testing.assert_allclose(actual[0], expected, atol=1e-5 * np.abs(entries).max())
