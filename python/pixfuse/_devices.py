"""Devices, and the memory that goes with them."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray


class DeviceInfo(NamedTuple):
    name: str
    usable: bool
    description: str
    """What the device is or, where it is not usable, why."""


def devices() -> list[DeviceInfo]:
    """The CPU, the reference and each GPU. Without a GPU, one unusable entry gives the reason."""
    return [DeviceInfo(*info) for info in _native.devices()]


def pinned(shape: Sequence[int], dtype: DTypeLike = "uint8", *, gpu: int = 0) -> NDArray[Any]:
    """An unset NumPy array that a GPU copies at the speed of the link. It is slow to allocate: reuse it."""
    import numpy

    size = math.prod(shape) * numpy.dtype(dtype).itemsize
    return _native.pinned_bytes(size, gpu)[:size].view(dtype).reshape(shape)


def release_temporaries(gpu: int = 0) -> None:
    """Gives back the memory that is kept for the temporaries and transfers of later runs."""
    _native.release_temporaries(gpu)


def nvrtc_folders() -> str:
    """Where NVIDIA's wheels and torch's put NVRTC, with colons between."""
    places = ("nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib", "torch/lib")
    return ":".join(
        os.path.join(os.path.abspath(site), place) for site in sys.path if site for place in places
    )
