"""Arrays of each framework, and what the tests share."""

import os
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pixfuse as pf
import pytest

ROOT = Path(__file__).resolve().parents[2]
NAMES = ("numpy", "torch-cpu", "torch-cuda", "cupy-cuda", "jax-cpu", "jax-cuda")


class Kind(NamedTuple):
    name: str
    make: Callable
    fetch: Callable


def need_gpu():
    gpu = next(device for device in pf.devices() if device.name.startswith("cuda"))
    if not gpu.usable:
        (pytest.fail if os.environ.get("PIXFUSE_REQUIRE_GPU") else pytest.skip)(gpu.description)


def kind_named(name):
    framework, _, device = name.partition("-")
    if device == "cuda":
        need_gpu()
    module = pytest.importorskip(framework)
    if framework == "torch":
        return Kind(framework, lambda a: module.tensor(np.array(a), device=device), lambda t: t.cpu().numpy())
    if framework == "cupy":
        return Kind(framework, module.array, module.asnumpy)
    if framework == "jax":
        try:
            home = module.devices(device)[0]
        except RuntimeError:
            pytest.skip(f"this JAX has no {device} back end")
        return Kind(framework, lambda a: module.device_put(np.array(a), home), np.asarray)
    return Kind(framework, np.array, np.asarray)


def noise(*shape, dtype="uint8"):
    random = np.random.default_rng(shape)
    if np.dtype(dtype).kind == "f":
        return random.random(shape).astype(dtype)
    return random.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def photos():
    folder = Path(os.environ.get("PIXFUSE_PHOTOS", ROOT.parent / "shared/images/photos"))
    found = sorted(path for path in folder.glob("*") if path.suffix in (".jpg", ".png"))
    return found or pytest.skip("the photographs in ../shared/images are not here")


def python(*args):
    """What a fresh interpreter prints."""
    done = subprocess.run([sys.executable, *map(str, args)], capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def script(code):
    return python("-c", textwrap.dedent(code))
