"""Fused image pipelines, with the same bits on a GPU and on the CPU.

import pixfuse as pf

prep = pf.resize(224, 224) | pf.normalize(mean, std) | pf.to("f16", "planar")
batch = prep(frames)
"""

from . import _native, _ops, glsl
from ._arguments import Expression, Param, param, random, random_int, random_normal
from ._cuda import cuda_function
from ._devices import DeviceInfo, devices, nvrtc_folders, pinned, release_temporaries
from ._errors import DeviceError, Error, FileError, OutOfMemoryError, PipelineError, RunError, ViewError
from ._files import Metadata, read, read_with_metadata, write
from ._frame import Frame
from ._native import Status
from ._ops import *  # noqa: F403
from ._pipeline import Options, Pipeline, TuneResult
from ._placement import Placement, letterbox_placement
from ._queue import FrameQueue
from ._streams import wait
from ._targets import Sample
from ._torchvision import Transform, from_torchvision
from ._transformers import from_transformers

__version__ = _native.version
__all__ = [
    "DeviceError",
    "DeviceInfo",
    "Error",
    "Expression",
    "FileError",
    "Frame",
    "FrameQueue",
    "Metadata",
    "Options",
    "OutOfMemoryError",
    "Param",
    "Pipeline",
    "PipelineError",
    "Placement",
    "RunError",
    "Sample",
    "Status",
    "Transform",
    "TuneResult",
    "ViewError",
    "cuda_function",
    "devices",
    "from_torchvision",
    "from_transformers",
    "glsl",
    "letterbox_placement",
    "param",
    "pinned",
    "random",
    "random_int",
    "random_normal",
    "read",
    "read_with_metadata",
    "release_temporaries",
    "wait",
    "write",
]
__all__ += _ops.__all__

_native.seek_nvrtc_in(nvrtc_folders())
