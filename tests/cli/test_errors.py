"""Bad input gets a message that names the cause, the right exit status and no output file."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from program import noise, refused, save


@pytest.fixture(autouse=True)
def _files(_in_empty_folder: None) -> None:
    for name in ("in.png", "in.qoi", "in.ico"):
        save(name, noise(5, 7, 3))
    save("gray.png", noise(5, 7))
    np.save("ints.npy", noise(5, 7, dtype="i4"))
    np.save("batch.npy", noise(2, 5, 7, 3))
    Path("empty.png").touch()
    Path("folder").mkdir()
    Path("bad.pf").write_text("# A comment\ngray |\n  gama(2)\n")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run gray missing.png -o out.png", "missing.png: cannot read: No such file or directory"),
        ("run gray empty.png -o out.png", "empty.png: the file is empty"),
        ("run gray - -o out.png", "standard input: the file is empty"),
        ("run gray folder -o out.png", "there is no image in folder"),
        ("run gray in.qoi -o out/", "in.qoi: this is a QOI file, not PNG, JPEG, "),
        ("run gray in.ico -o out.png", "in.ico: this is "),
        ("run gray bad.pf -o out.png", "bad.pf: this is text"),
        ("run -f missing.pf in.png -o out.png", "missing.pf: cannot read"),
        ("run gray in.png -o missing/out.png", "missing/out.png: cannot write: No such file or directory"),
        ("run gray in.png -o /dev/full", "/dev/full: cannot write: No space left on device"),
        ("run '' ints.npy -o out.png", "out.png: PNG cannot hold i32"),
        ("run '' batch.npy -o out.jpg", "not a batch of 2"),
        ("run 'to(bf16)' in.png -o out.npy", "no dtype for bf16"),
        ("run '' ints.npy --layout chw -o out.npy", "layout chw names 3 axes"),
        ("run gray in.png --device cuda -o out/", "cuda:0 is not usable"),
        ("run gray in.png --device cuda:7 -o out.png", "cuda:7"),
    ],
)
def test_a_bad_file_or_device_exits_with_1(command: str, cause: str) -> None:
    assert cause in refused(1, *shlex.split(command), CUDA_VISIBLE_DEVICES="")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "give a command"),
        ("rnu", "did you mean 'run'?"),
        ("run gray in.png", "--output is required"),
        ("run -o out.png", "give a pipeline"),
        ("run gray -o out.png", "needs an input"),
        ("run gray in.png -o out.png --bogus", "--bogus"),
        ("run gray in.png -o ''", "empty"),
        ("run gray in.png -o out.jxl", "cannot write .jxl files"),
        ("run gray in.png -o out", "no extension"),
        ("run gray in.png -o {name}.png", "unknown field, {name}"),
        ("run gray - - -o out.png", "only once"),
        ("run gray - -o out/", "give a whole name"),
        ("run in.png -o out.png", "the pipeline comes first"),
        ("run bad.pf in.png -o out.png", "write -f bad.pf"),
        ("run -f bad.pf in.png -o out.png", "bad.pf:3:3: unknown op 'gama'; did you mean 'gamma'?"),
        ("run 'gray | gama(2)' in.png -o out.png", "\n  gray | gama(2)\n         ^"),
        ("run 'matrix(1, 2)' in.png -o out.png", "9 or 12 numbers"),
        ("run 'matrix(1,0,0, 0,1,0, 0,0,1)' gray.png -o out.png", "gray.png: pipeline:1:1: matrix needs R"),
        ("run 'invert(255)' in.png -o out.png", "255/255"),
        ("run 'testcard(8, 8)' in.png -o out.png", "takes no input"),
        ("run gray in.png -o out.png --set g", "NAME=VALUE"),
        ("run gray in.png -o out.png --set g=2", "no param 'g'"),
        ("run 'param g = 2; gamma(g)' in.png -o out.png --set g=2+", "--set g"),
        ("run 'param g = 2; gamma(g)' in.png -o out.png --set g=0", "above 0"),
        ("run gray in.png -o out.png --device gpu", "unknown device 'gpu'"),
        ("run gray in.png -o out.png --device cuda:x", "unknown device"),
        ("run gray in.png -o out.png --threads -1", "--threads"),
        ("run gray in.png -o out.png --alpha some", "use straight, premultiplied or none"),
        ("run gray in.png -o out.png --order bgr", "describe a .npy input"),
        ("run gray in.png -o out.png --bits 10", "16-bit samples"),
        ("explain gray --size 640", "WxH"),
        ("explain gray --format rgb42", "did you mean 'rgb24'?"),
        ("explain gray in.png --size 8x8", "both --size and --format"),
        ("explain '' --out-format gray --device cpu", "no room for colour"),
        ("explain gray --emit cuda --device cpu", "does not go with"),
        ("ops gama", "did you mean 'gamma'?"),
    ],
)
def test_a_bad_command_or_pipeline_exits_with_2(command: str, cause: str) -> None:
    assert cause in refused(2, *shlex.split(command))


def test_a_failure_leaves_the_old_output() -> None:
    Path("out.png").write_text("old")
    refused(1, "run", "", "ints.npy", "-o", "out.png")
    assert Path("out.png").read_text() == "old"
