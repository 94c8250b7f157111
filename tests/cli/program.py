"""Runs the real program, which the environment variable PIXFUSE names, and makes inputs for it."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]

ROOT = Path(__file__).absolute().parents[2]
IMAGES = ROOT.parent / "shared" / "images"
PROGRAM = Path(os.environ.get("PIXFUSE", ROOT / "build/release/bin/pixfuse")).absolute()


def call(*args: str | Path, stdin: bytes = b"", **env: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [PROGRAM, *args], input=stdin, capture_output=True, env=os.environ | env, timeout=300
    )


def pixfuse(*args: str | Path) -> str:
    """The output of a command that has to succeed with nothing on standard error."""
    result = call(*args)
    assert (result.returncode, result.stderr.decode()) == (0, "")
    return result.stdout.decode()


def refused(status: int, *args: str | Path, **env: str) -> str:
    """The message of a command that has to fail and to leave the folder as it was."""
    before = sorted(Path().rglob("*"))
    result = call(*args, stdin=b"", **env)
    message = result.stderr.decode()
    assert result.returncode == status, message
    assert message.startswith("pixfuse: ")
    assert result.stdout == b""
    assert sorted(Path().rglob("*")) == before
    return message


def peak_kilobytes(*args: str | Path) -> int:
    """The most memory that a command holds. It inherits the peak of its parent, so that has to be small."""
    script = (
        "import os, sys; _, status, usage = os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0);"
        "print(usage.ru_maxrss, file=sys.stderr); sys.exit(status != 0)"
    )
    result = subprocess.run(
        [sys.executable, "-S", "-c", script, PROGRAM, *args], capture_output=True, check=True
    )
    return int(result.stderr.split()[-1])


def run_on_file(pipeline: str, path: str | Path, *options: str) -> Array:
    pixfuse("run", pipeline, path, "-o", "out.npy", *options)
    return np.asarray(np.load("out.npy"))


def run_on_array(pipeline: str, array: Array, *options: str) -> Array:
    np.save("in.npy", array)
    return run_on_file(pipeline, "in.npy", *options)


def noise(*shape: int, dtype: str = "u1") -> Array:
    return np.random.default_rng(1).integers(0, 256 if dtype == "u1" else 60000, shape).astype(dtype)


def save(path: str, array: Array) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(array).save(path)


def load(path: str | Path) -> Array:
    with Image.open(path) as image:
        return np.asarray(image)


def assert_same(actual: Array, expected: Array) -> None:
    np.testing.assert_array_equal(actual, expected, strict=True)


def samples(*patterns: str) -> list[Any]:
    """Files of the sample collection as test parameters, or one skipped case without it."""
    paths = sorted(path for pattern in patterns for path in IMAGES.glob(pattern))
    missing = pytest.param(None, marks=pytest.mark.skip(reason="no ../shared/images"))
    return [pytest.param(path, id=path.name) for path in paths] or [missing]


def usable_gpus() -> list[str]:
    lines = pixfuse("devices").splitlines()
    return [line.split()[0] for line in lines if line.startswith("cuda") and "not usable" not in line]
