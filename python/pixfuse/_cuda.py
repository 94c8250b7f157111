"""Your own CUDA code as an op."""

from __future__ import annotations

from . import _native
from ._arguments import Flag, Numbers, as_argument
from ._pipeline import Pipeline


def cuda_function(source: str, name: str, *arguments: Numbers | Flag, file: str = "function.cu") -> Pipeline:
    """Calls the `__device__` function of that name on each pixel, on a GPU alone.

    Args:
        source: CUDA C++ that defines it, as in `__device__ float3 grade(float3 p, float gain) { ... }`.
        name: The function's.
        arguments: For its further parameters, in their order: numbers, lists or params.
        file: What errors and warnings call the source.
    """
    return Pipeline._of(
        _native.Pipeline.cuda_function(source, name, [as_argument(it) for it in arguments], file)
    )
