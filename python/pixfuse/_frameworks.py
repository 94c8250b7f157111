"""What differs between NumPy, torch, CuPy, JAX and Pillow. None is imported until its arrays turn up."""

from __future__ import annotations

import contextlib
import functools
import importlib
import operator
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager
from types import SimpleNamespace
from typing import Any

from . import _native, _pillow
from ._errors import DeviceError, OutOfMemoryError, ViewError
from ._frame import planes_of
from ._meaning import Meaning

HOST = -1
"""In place of a GPU's index."""

_LEGACY_STREAM = 1  # DLPack's name for the stream that CUDA calls 0.
_NO_WAIT = -1
_ON_GPU = (2, 13)  # DLPack's kinds of memory: CUDA's own, and managed.

Finisher = Callable[[Any, _native.Result, int], Any]
"""From what was allocated for a result, and the result's place among the outputs, what the caller gets."""


class Framework:
    """The defaults suit any library that has DLPack and the array API, as JAX does."""

    name = ""
    """As `into=` calls it, where the class serves one framework alone."""
    follows_streams = False
    """Whether its later work on an array waits for ours, so that a run need not wait."""

    def __init__(self, module: Any) -> None:
        self.module = module

    def gpu(self, array: Any) -> int:
        kind, index = array.__dlpack_device__()
        return int(index) if kind in _ON_GPU else HOST

    def meaning(self, array: Any, given: Meaning) -> Meaning:
        """What the caller says of the array, together with what it knows of itself."""
        return given

    def export(self, array: Any) -> object:
        """What the native module reads the array through."""
        return array.__dlpack__() if self.gpu(array) == HOST else array.__dlpack__(stream=_LEGACY_STREAM)

    def export_to_write(self, array: Any) -> object:
        raise ViewError(f"out cannot be a {type(array).__name__}, which is not to be changed in place")

    def are_plain(self, arrays: list[Any]) -> bool:
        """Whether it has nothing to do or to refuse for any that is like the first in its type and dtype."""
        return False

    def refuse_gradient(self, array: Any, role: str) -> None:
        """Raises if the framework expects a gradient through the array."""

    def mark_changed(self, array: Any) -> None:
        """Tells the framework that a run writes to the array."""

    def pack(self, array: Any) -> Any:
        """A copy in C order."""
        return self.module.reshape(self.module.reshape(array, (-1,)), array.shape)

    def assign(self, array: Any, values: Any) -> None:
        array[...] = values

    def stream(self, gpu: int) -> int:
        """The current one. Without such a thing, it is the default stream, which `export` makes wait."""
        return 0

    def use_stream(self, gpu: int, stream: int) -> AbstractContextManager[object]:
        raise NotImplementedError

    def home(self, gpu: int) -> int:
        """Where it keeps a result that is computed on that GPU, or on the host."""
        return gpu

    def allocate(self, result: _native.Result, gpu: int) -> tuple[Any, _native.Picture]:
        return result.allocate(gpu)

    def finisher(
        self,
        pipeline: _native.Pipeline,
        call: _native.Call,
        images: list[Any],
        pictures: list[_native.Picture],
    ) -> Finisher:
        """For a call on those main images, which may have changed by the time that it finishes."""
        return self.finish

    def finish(self, array: Any, result: _native.Result, index: int) -> Any:
        return self.module.from_dlpack(array)


class Addressed(Framework):
    """One with an allocator of its own, whose arrays tell cheaply how and where they lie."""

    follows_streams = True
    is_replayed = True
    """Whether a call depends on nothing but the `signature` and the `address` of its arrays."""
    address: Callable[[Any], int]

    def signature(self, array: Any) -> Hashable:
        """All that a call learns of the array, but its address."""
        raise NotImplementedError

    def allocator(self, result: _native.Result, gpu: int) -> Callable[[], Any]:
        raise NotImplementedError

    def allocate(self, result: _native.Result, gpu: int) -> tuple[Any, _native.Picture]:
        array = self.allocator(result, gpu)()
        return array, result.at(self.address(array), gpu)

    def finish(self, array: Any, result: _native.Result, index: int) -> Any:
        return array


class NumPy(Addressed):
    name = "numpy"
    follows_streams = False
    address = staticmethod(_native.address)

    def gpu(self, array: Any) -> int:
        return HOST

    def export(self, array: Any) -> object:
        if array.dtype.kind not in "uifbc":
            raise ViewError(f"an array of {array.dtype} is no image; convert it to float32")
        return array if array.dtype.isnative and array.flags.aligned else self.pack(array)

    def export_to_write(self, array: Any) -> object:
        return array

    def pack(self, array: Any) -> Any:
        return self.module.array(array, array.dtype.newbyteorder("="), order="C")

    def home(self, gpu: int) -> int:
        return HOST

    def signature(self, array: Any) -> Hashable:
        return (
            array.shape,
            array.strides,
            array.dtype,
            array.flags.num,
        )  # Whether it is aligned, or read-only.

    def allocator(self, result: _native.Result, gpu: int) -> Callable[[], Any]:
        if result.dtype == "bfloat16":
            raise ViewError('NumPy has no bfloat16; ask for into="torch", or for another type')
        empty, extents, dtype = self.module.empty, result.extents, self.module.dtype(result.dtype)

        def allocate() -> Any:
            try:
                return empty(extents, dtype)
            except MemoryError as error:
                raise OutOfMemoryError(f"out of host memory for the result: {error}") from None

        return allocate


class RememberingNumPy(NumPy):
    """For an `ImageArray`, whose results are such arrays too."""

    is_replayed = False

    def meaning(self, array: Any, given: Meaning) -> Meaning:
        return given if given.tells_of_alpha() else given._replace(alpha=array.alpha)

    def finish(self, array: Any, result: _native.Result, index: int) -> Any:
        from ._array import remembering

        return remembering(array, result.alpha) if result.alpha else array


class Pillow(NumPy):
    name = "pillow"
    is_replayed = False

    def meaning(self, array: Any, given: Meaning) -> Meaning:
        return _pillow.meaning_for(array, given)

    def export(self, array: Any) -> object:
        mode = _pillow.mode_to_read(array)
        return super().export(self.module.asarray(array if mode == array.mode else array.convert(mode)))

    def export_to_write(self, array: Any) -> object:
        return Framework.export_to_write(self, array)

    def tags(self, image: Any) -> _pillow.Tags:
        """Those of a Pillow image, or of one in a Frame. Any other image has none."""
        plane = planes_of(image)[0]
        return _pillow.Tags.of(plane) if framework_of(plane) is self else _pillow.Tags()

    def finisher(
        self,
        pipeline: _native.Pipeline,
        call: _native.Call,
        images: list[Any],
        pictures: list[_native.Picture],
    ) -> Finisher:
        """Results are images where Pillow has a mode for them, and otherwise arrays."""
        from_pillow = bool(images) and framework_of(planes_of(images[0])[0]) is self
        source_format = pictures[0].format if from_pillow else ""
        tags = list(map(self.tags, images)) if from_pillow else []
        if any(own.icc for own in tags) and not pipeline.keeps_color_meaning():
            tags = [own._replace(icc=b"") for own in tags]

        def finish(array: Any, result: _native.Result, index: int) -> Any:
            if not _pillow.has_mode(result, source_format):
                return array
            matrix = call.source_matrices()[index] if any(own.orientation != 1 for own in tags) else None
            kept = tags if result.format == "u8 y labels" else [own._replace(palette=None) for own in tags]
            return _pillow.images_of(array, result.axes, [own.after(matrix) for own in kept])

        return finish


class Torch(Addressed):
    name = "torch"

    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self.address = module.Tensor.data_ptr
        # The public ways to these two take several microseconds each.
        self._to_dlpack = module.utils.dlpack.to_dlpack
        self._raw_stream = getattr(module._C, "_cuda_getCurrentRawStream", None)
        # Before torch 2.1, an empty change is the only way.
        self._increment_version = getattr(
            module.autograd.graph, "increment_version", lambda tensor: tensor.detach()[:0].zero_()
        )
        self._device = functools.cache(lambda gpu: module.device("cpu" if gpu == HOST else f"cuda:{gpu}"))

    def gpu(self, array: Any) -> int:
        return int(array.get_device()) if array.is_cuda else HOST

    def export(self, array: Any) -> object:
        return self._to_dlpack(array.resolve_neg() if array.is_neg() else array)

    def export_to_write(self, array: Any) -> object:
        return self._to_dlpack(array)

    def are_plain(self, arrays: list[Any]) -> bool:
        if not arrays[0].is_floating_point():
            return True
        kind = type(arrays[0])
        return all(type(array) is kind and not array.requires_grad and not array.is_neg() for array in arrays)

    def refuse_gradient(self, array: Any, role: str) -> None:
        if array.requires_grad and self.module.is_grad_enabled():
            raise no_gradient(role)

    def mark_changed(self, array: Any) -> None:
        """So that a backward pass that has saved the old values raises, as after any change in place."""
        try:
            self._increment_version(array)
        except RuntimeError:
            if not array.is_inference():  # Such a tensor has no version, and is never saved.
                raise

    def pack(self, array: Any) -> Any:
        return array.detach().contiguous()

    def assign(self, array: Any, values: Any) -> None:
        with (
            self.module.inference_mode()
        ):  # Any tensor may change in this mode, and a queue's thread has none.
            array.copy_(values)

    def stream(self, gpu: int) -> int:
        raw = self._raw_stream
        try:
            return int(raw(gpu) if raw else self.module.cuda.current_stream(gpu).cuda_stream)
        except (AssertionError, RuntimeError) as error:
            raise DeviceError(f"cuda:{gpu} is not usable by torch: {error}") from None

    def use_stream(self, gpu: int, stream: int) -> AbstractContextManager[object]:
        cuda = self.module.cuda
        own = cuda.default_stream(gpu) if stream <= _LEGACY_STREAM else cuda.ExternalStream(stream, gpu)
        return cuda.stream(own)  # type: ignore[no-any-return]

    def signature(self, array: Any) -> Hashable:
        needs_gradient = array.requires_grad and self.module.is_grad_enabled()
        return array.shape, array.stride(), array.dtype, array.device, array.is_neg(), needs_gradient

    def allocator(self, result: _native.Result, gpu: int) -> Callable[[], Any]:
        torch = self.module
        return functools.partial(
            torch.empty, size=result.extents, dtype=getattr(torch, result.dtype), device=self._device(gpu)
        )


class TorchMask(Torch):
    """For torchvision's `Mask`, which holds labels. So is each result that still does."""

    is_replayed = False

    def __init__(self, module: Any, mask: type) -> None:
        super().__init__(module)
        self._mask = mask

    def meaning(self, array: Any, given: Meaning) -> Meaning:
        has_no_channels = array.ndim > 2 and min(array.shape[-3], array.shape[-1]) > 4
        return given._replace(
            layout=given.layout or ("nhw" if has_no_channels else None), labels=given.labels is not False
        )

    def finish(self, array: Any, result: _native.Result, index: int) -> Any:
        return array.as_subclass(self._mask) if result.holds_labels else array


class CuPy(Addressed):
    name = "cupy"
    address = operator.attrgetter("data.ptr")

    def export(self, array: Any) -> object:
        return array.__dlpack__(stream=_NO_WAIT)

    export_to_write = export

    def pack(self, array: Any) -> Any:
        with array.device:
            return self.module.ascontiguousarray(array)

    def assign(self, array: Any, values: Any) -> None:
        with array.device:
            array[...] = values

    def stream(self, gpu: int) -> int:
        return int(self.module.cuda.get_current_stream(gpu).ptr)

    @contextlib.contextmanager
    def use_stream(self, gpu: int, stream: int) -> Iterator[None]:
        cuda = self.module.cuda
        with cuda.Device(gpu):
            if hasattr(cuda.Stream, "from_external"):  # CuPy 14 warns against the older way.
                own = cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, stream)))
            else:
                own = cuda.ExternalStream(stream, gpu)
            with own:
                yield

    def home(self, gpu: int) -> int:
        return max(gpu, 0)  # CuPy has no arrays on the host.

    def signature(self, array: Any) -> Hashable:
        return array.shape, array.strides, array.dtype, array.data.device_id

    def allocator(self, result: _native.Result, gpu: int) -> Callable[[], Any]:
        cupy, extents, dtype = self.module, result.extents, self.module.dtype(result.dtype)

        def allocate() -> Any:
            with cupy.cuda.Device(gpu):
                return cupy.empty(extents, dtype)

        return allocate


def no_gradient(role: str) -> ViewError:
    return ViewError(
        f"{role} requires a gradient, which pixfuse does not compute; "
        "detach it, or make the call under torch.no_grad()"
    )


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
    try:
        return by_type[type(array)]
    except KeyError:
        pass
    return by_type.setdefault(type(array), _identify(array))


def _identify(array: Any) -> Framework:
    for base in type(array).__mro__:
        if (base.__module__, base.__name__) == ("pixfuse._array", "ImageArray"):
            return RememberingNumPy(importlib.import_module("numpy"))
        if (base.__module__.partition(".")[0], base.__name__) == ("torchvision", "Mask"):
            return TorchMask(importlib.import_module("torch"), base)
        if name := _BY_BASE.get((base.__module__.partition(".")[0], base.__name__)):
            return framework_named(name)
    if hasattr(array, "__dlpack__") and hasattr(array, "__array_namespace__"):
        return Framework(array.__array_namespace__())
    raise TypeError(
        f"an image is an array of NumPy, torch, CuPy or JAX, a Pillow image, a Frame or a file, "
        f"not a {type(array).__name__}"
    )
