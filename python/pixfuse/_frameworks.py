"""What differs between NumPy, torch, CuPy, JAX and Pillow. None is imported until its arrays turn up."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Hashable
from typing import Any

from . import _native
from ._errors import OutOfMemoryError, ViewError

HOST = -1
"""In place of a GPU's index."""

_LEGACY_STREAM = 1  # DLPack's name for the stream that CUDA calls 0.
_NO_WAIT = -1


class Framework:
    """The defaults suit any library that has DLPack and the array API, as JAX does."""

    uses_gpus = True
    follows_streams = False
    """Whether its later work on an array waits for ours, so that a run need not wait."""

    def __init__(self, module: Any) -> None:
        self.module = module

    def export(self, array: Any) -> object:
        """What the native module reads the array through."""
        on_host = array.__dlpack_device__()[0] == 1
        return array.__dlpack__() if on_host else array.__dlpack__(stream=_LEGACY_STREAM)

    def export_to_write(self, array: Any) -> object:
        raise ViewError(f"out cannot be a {type(array).__name__}, which is not to be changed in place")

    def pack(self, array: Any) -> Any:
        """A copy in C order."""
        return self.module.reshape(self.module.reshape(array, (-1,)), array.shape)

    def stream(self, gpu: int) -> int:
        return 0

    def allocate(self, result: _native.Result, gpu: int) -> tuple[Any, _native.Picture]:
        return result.allocate(gpu)

    def finish(self, array: Any, result: _native.Result) -> Any:
        """What the caller gets for something allocated."""
        return self.module.from_dlpack(array)


class NumPy(Framework):
    uses_gpus = False

    def export(self, array: Any) -> object:
        if array.dtype.kind not in "uifbc":
            raise ViewError(f"an array of {array.dtype} is no image; convert it to float32")
        return array if array.dtype.isnative and array.flags.aligned else self.pack(array)

    def export_to_write(self, array: Any) -> object:
        return array

    def pack(self, array: Any) -> Any:
        return self.module.array(array, array.dtype.newbyteorder("="), order="C")

    def allocate(self, result: _native.Result, gpu: int) -> tuple[Any, _native.Picture]:
        if result.dtype == "bfloat16":
            raise ViewError('NumPy has no bfloat16; ask for into="torch", or for another type')
        try:
            array = self.module.empty(result.extents, result.dtype)
        except MemoryError as error:
            raise OutOfMemoryError(f"out of host memory for the result: {error}") from None
        return array, result.at(array.ctypes.data, HOST)

    def finish(self, array: Any, result: _native.Result) -> Any:
        return array


class Pillow(NumPy):
    def export(self, array: Any) -> object:
        if array.mode not in ("L", "LA", "RGB", "RGBA", "I", "F") and not array.mode.startswith("I;16"):
            grey = array.mode in ("1", "La")
            has_alpha = array.mode in ("La", "PA", "RGBa") or "transparency" in array.info
            array = array.convert(("L" if grey else "RGB") + ("A" if has_alpha else ""))
        return super().export(self.module.asarray(array))

    def export_to_write(self, array: Any) -> object:
        return Framework.export_to_write(self, array)

    def finish(self, array: Any, result: _native.Result) -> Any:
        """Images where Pillow has a mode for the result, and otherwise the array."""
        from PIL import Image

        if result.format not in ("u8 y", "u8 ya", "u8 rgb", "u8 rgba", "u16 y", "i32 y", "f32 y"):
            return array
        if result.axes.startswith("n"):
            return [Image.fromarray(image[..., 0] if image.shape[2] == 1 else image) for image in array]
        return Image.fromarray(array)


class Addressed(Framework):
    """One with streams and an allocator of its own, whose arrays tell cheaply how and where they lie."""

    follows_streams = True

    def signature(self, array: Any) -> Hashable:
        """All that a call learns of the array, but its address."""
        raise NotImplementedError

    def address(self, array: Any) -> int:
        raise NotImplementedError

    def allocator(self, result: _native.Result, gpu: int) -> Callable[[], Any]:
        raise NotImplementedError

    def allocate(self, result: _native.Result, gpu: int) -> tuple[Any, _native.Picture]:
        array = self.allocator(result, gpu)()
        return array, result.at(self.address(array), gpu)

    def finish(self, array: Any, result: _native.Result) -> Any:
        return array


class Torch(Addressed):
    def __init__(self, module: Any) -> None:
        super().__init__(module)
        # The public ways to these two take several microseconds each.
        self._to_dlpack = module.utils.dlpack.to_dlpack
        self._raw_stream = getattr(module._C, "_cuda_getCurrentRawStream", None)
        self._device = functools.cache(lambda gpu: module.device("cpu" if gpu == HOST else f"cuda:{gpu}"))

    def export(self, array: Any) -> object:
        return self._to_dlpack(array.resolve_neg() if array.is_neg() else array)

    def export_to_write(self, array: Any) -> object:
        if array.requires_grad:
            raise ViewError("out requires a gradient, which pixfuse does not compute")
        return self._to_dlpack(array)

    def pack(self, array: Any) -> Any:
        return array.detach().contiguous()

    def stream(self, gpu: int) -> int:
        raw = self._raw_stream
        return int(raw(gpu) if raw else self.module.cuda.current_stream(gpu).cuda_stream)

    def signature(self, array: Any) -> Hashable:
        return array.shape, array.stride(), array.dtype, array.device, array.is_neg(), array.requires_grad

    def address(self, array: Any) -> int:
        return array.data_ptr()  # type: ignore[no-any-return]

    def allocator(self, result: _native.Result, gpu: int) -> Callable[[], Any]:
        torch = self.module
        return functools.partial(
            torch.empty, result.extents, dtype=getattr(torch, result.dtype), device=self._device(gpu)
        )


class CuPy(Addressed):
    def export(self, array: Any) -> object:
        return array.__dlpack__(stream=_NO_WAIT)

    export_to_write = export

    def pack(self, array: Any) -> Any:
        with array.device:
            return self.module.ascontiguousarray(array)

    def stream(self, gpu: int) -> int:
        return int(self.module.cuda.get_current_stream(gpu).ptr)

    def signature(self, array: Any) -> Hashable:
        return array.shape, array.strides, array.dtype, array.data.device_id

    def address(self, array: Any) -> int:
        return array.data.ptr  # type: ignore[no-any-return]

    def allocator(self, result: _native.Result, gpu: int) -> Callable[[], Any]:
        cupy, extents, dtype = self.module, result.extents, self.module.dtype(result.dtype)

        def allocate() -> Any:
            with cupy.cuda.Device(max(gpu, 0)):
                return cupy.empty(extents, dtype)

        return allocate

    def allocate(self, result: _native.Result, gpu: int) -> tuple[Any, _native.Picture]:
        return super().allocate(result, max(gpu, 0))  # CuPy has no arrays on the host.


_BY_NAME: dict[str, tuple[type[Framework], str]] = {
    "numpy": (NumPy, "numpy"),
    "torch": (Torch, "torch"),
    "cupy": (CuPy, "cupy"),
    "jax": (Framework, "jax.numpy"),
    "pillow": (Pillow, "numpy"),
}
_BY_BASE = {
    ("numpy", "ndarray"): "numpy",
    ("torch", "Tensor"): "torch",
    ("cupy", "ndarray"): "cupy",
    ("PIL", "Image"): "pillow",
}
by_type: dict[type, Framework] = {}


@functools.cache
def framework_named(name: str) -> Framework:
    if name not in _BY_NAME:
        raise ViewError(f"into={name!r} is none of {', '.join(_BY_NAME)}")
    kind, module = _BY_NAME[name]
    return kind(importlib.import_module(module))


def framework_of(array: Any) -> Framework:
    kind = type(array)
    if kind not in by_type:
        by_type[kind] = _identify(array)
    return by_type[kind]


def _identify(array: Any) -> Framework:
    for base in type(array).__mro__:
        if name := _BY_BASE.get((base.__module__.partition(".")[0], base.__name__)):
            return framework_named(name)
    if hasattr(array, "__dlpack__") and hasattr(array, "__array_namespace__"):
        return Framework(array.__array_namespace__())
    raise TypeError(
        f"an image is an array of NumPy, torch, CuPy or JAX, a Pillow image or a Frame, "
        f"not a {type(array).__name__}; pixfuse.read opens a file"
    )
