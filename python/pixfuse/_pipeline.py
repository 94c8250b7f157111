"""The pipeline, and the options of a call."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from . import _call, _native, _targets
from ._encoded import EncodedCall, is_encoded
from ._errors import Error, FileError, ViewError
from ._identity import identify
from ._meaning import Alpha, Layout

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack


_MORE_THAN_ANY_TEXT = 8 << 20
"""So that the parser is the one to refuse a file that is too long, or endless."""


class RunOptions(TypedDict, total=False):
    """The keywords of a call that hold for arrays as for files."""

    out: Any
    """The array to write to, or for several outputs a mapping of names to arrays. It may be the input."""
    params: Mapping[str, Any] | None
    item_params: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
    """Values on top of `params`: for each name a column with a row for each image, or a mapping for each."""
    inputs: Mapping[str, Any] | None
    """An image for each further input."""
    layout: Layout | None
    order: str | None
    format: str | None
    alpha: Alpha | None
    bits: int | None
    labels: bool | None
    """These six describe the input, as for a `Frame`."""
    device: Any
    """Where to compute: "cpu", "cuda", "cuda:N", "auto" or "reference". By default, where the arrays are."""
    into: str | None
    """The kind of result: "numpy", "torch", "cupy", "jax" or "pillow". It stays where it is computed."""
    stream: int | None
    """The address of a CUDA stream, in place of the framework's current one."""
    threads: int | None
    fast: bool | None
    region: tuple[int, int, int, int] | None
    """The x, y, width and height of the part of `out` to make."""
    seed: int | None
    """With an image's index, this decides its random numbers. Without one, each call draws anew."""
    first_index: int | None
    """The index of the first image, for a call on a part of a batch."""
    max_steps: int | None
    status: _native.Status | None
    slices: int | None
    max_gpu_bytes: int | None


class Options(RunOptions, total=False):
    """The keywords of a call. None is as good as leaving one out."""

    on_error: Callable[[int, Error], object] | None
    """Gets the index and the error of each file that cannot be read, and the others are still made."""
    masks: Any
    """Labels of the image's size, as HxW or for N objects NxHxW. For several images, one such for each."""
    mask_fill: int | None
    """The label of pixels that show nothing of the image; 0 by default."""
    boxes: Any
    """Rows of left, top, right and bottom. For several images, such rows for each."""
    keypoints: Any
    """Likewise points, as rows that start with x and y. With any of the three, a call gives a `Sample`."""


class TuneResult(NamedTuple):
    """The microseconds of a run, by the rules and as tuned."""

    untuned: float
    tuned: float


def _is_old_torch_compiling(torch: Any) -> Any:
    """Before version 2.3, torch has the function elsewhere. While it is being imported, it has none."""
    return (
        "torch._dynamo" in sys.modules
        and hasattr(torch._utils, "is_compiling")
        and torch._utils.is_compiling()
    )


class Pipeline:
    """A chain or graph of ops. It is immutable, safe to share between threads, and can be pickled.

    Args:
        text: Pipeline text, such as "gamma(2.2) | gray". The empty pipeline only converts.
        origin: The name of the text's file, for errors and for the files that it names.
        files: The bytes of files that the text names, which are then not read.
        allow_native_code: Whether the text may hold `cuda_function`. Allow it only in text that you trust.
    """

    __slots__ = ("_digest", "_has_one_output", "_native", "_origin", "_replays", "_text")

    def __init__(
        self,
        text: str = "",
        origin: str | os.PathLike[str] = "",
        files: Mapping[str, bytes] | None = None,
        allow_native_code: bool = False,
    ) -> None:
        self._hold(
            _native.Pipeline.parse(text, os.fspath(origin), dict(files or {}), bool(allow_native_code)),
            text,
            os.fspath(origin),
        )

    def _hold(self, native: _native.Pipeline, text: str, origin: str) -> None:
        # These are plain values, which torch.compile can read as it traces.
        self._text, self._origin, self._has_one_output = text, origin, native.has_one_output()
        self._digest, self._replays = identify(native, text, origin)
        self._native = native

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], *, allow_native_code: bool = False) -> Pipeline:
        try:
            with Path(path).open(encoding="utf-8") as file:
                text = file.read(_MORE_THAN_ANY_TEXT)
        except (OSError, UnicodeDecodeError) as error:
            raise FileError(f"{os.fspath(path)}: cannot read: {getattr(error, 'strerror', error)}") from None
        return cls(text, Path(path).absolute(), allow_native_code=allow_native_code)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Pipeline:
        """Reads what `pixfuse compile` has made. That is native code, so trust it as you would a library."""
        return cls._of(_native.Pipeline.load(path))

    @classmethod
    def _of(cls, native: _native.Pipeline, origin: str = "") -> Pipeline:
        pipeline = cls.__new__(cls)
        pipeline._hold(native, native.text(), origin)
        return pipeline

    def __or__(self, then: Pipeline) -> Pipeline:
        if not isinstance(then, Pipeline):
            return NotImplemented
        return Pipeline._of(self._native | then._native, self._origin or then._origin)

    def __call__(self, image: Any = None, /, **options: Unpack[Options]) -> Any:
        """Runs the pipeline, and returns the same kind of array as `image`, on the same device.

        `image` is an array, a batch, a Pillow image, a `Frame`, a file's name or bytes, or a list of single
        images; a generator takes none. A list whose images come out alike gives one batch, and otherwise a
        list. Several outputs come as a dict. On a GPU, torch's and CuPy's arrays are only queued, on their
        current stream.
        """
        torch = sys.modules.get("torch")
        if torch is not None and (
            torch.compiler.is_compiling()
            if hasattr(torch, "compiler") and hasattr(torch.compiler, "is_compiling")
            else _is_old_torch_compiling(torch)
        ):
            from . import _torch

            identity = self._text, self._origin, self._digest
            return _torch.call(self._replays, identity, self._has_one_output, image, dict(options))
        if options and not _targets.KEYWORDS.isdisjoint(options):
            return _targets.run(self._native, image, dict(options))
        return self._replays.run(image, options)  # type: ignore[arg-type]

    def prepare(self, image: Any = None, /, **options: Unpack[Options]) -> None:
        """Plans and compiles what that call would, and reads no pixel of an array."""
        if is_encoded(self._native, image, options):
            EncodedCall(self._native, image, dict(options)).inspect(_native.Files.prepare)
            return
        call = _call.planned(self._native, image, dict(options))
        call.native.prepare(call.output)

    def tune(self, image: Any = None, /, **options: Unpack[Options]) -> TuneResult:
        """Finds and saves the fastest way to launch that call on its GPU. It touches none of your arrays."""
        if is_encoded(self._native, image, options):
            raise ViewError("only a call on arrays can be tuned, and these are files")
        call = _call.planned(self._native, image, dict(options))
        return TuneResult(*call.native.tune(call.output))

    def explain(self, image: Any = None, /, **options: Unpack[Options]) -> str:
        """Describes the kernels of that call; without an image, for 1920x1080 RGB. Arrays need no GPU."""
        if is_encoded(self._native, image, options):
            return str(EncodedCall(self._native, image, dict(options)).inspect(_native.Files.explain))
        if image is None and self._native.takes_input():
            import numpy

            image = numpy.empty((1080, 1920, 3), "uint8")
        call = _call.planned(self._native, image, dict(options))
        return call.native.explain(call.output)

    def output_size(
        self, width: int, height: int, *, params: Mapping[str, Any] | None = None
    ) -> tuple[int, int]:
        """The width and the height of the main output, for an RGB image of that size."""
        return self._native.output_size(width, height, params)

    def matrix(
        self,
        width: int,
        height: int,
        *,
        params: Mapping[str, Any] | None = None,
        seed: int | None = None,
        index: int = 0,
    ) -> NDArray[Any]:
        """The 3x3 matrix that takes a point (x, y, 1) of an RGB image of that size to the main output.

        Pixel (i, j) reaches from (i, j) to (i + 1, j + 1). Random geometry needs the call's `seed`, and the
        image's `index` in it. Raises PipelineError if no matrix tells where points go.
        """
        import numpy

        return numpy.array(self._native.matrix(width, height, params, seed, index))

    @property
    def text(self) -> str:
        """Text that makes the same pipeline, together with its `files`."""
        return self._text

    @property
    def files(self) -> dict[str, bytes]:
        """The files that the text names, as they were when the pipeline was made."""
        return self._native.files()

    @property
    def params(self) -> dict[str, Any]:
        """The params, with their declared values."""
        return self._native.params()

    @property
    def inputs(self) -> list[str]:
        """The names of the further inputs."""
        return self._native.input_names()

    def __repr__(self) -> str:
        return f"Pipeline({self.text!r})"

    def __reduce__(self) -> tuple[type[Pipeline], tuple[Any, ...]]:
        # This is format 2. Format 1 lacks the files, which are then read as it is loaded.
        # Whoever loads a pickle trusts it already, so one with native code allows that too.
        return Pipeline, (self.text, self._origin, self.files, *[True] * self._native.is_native())

    def __copy__(self) -> Pipeline:
        return self

    def __deepcopy__(self, memo: object) -> Pipeline:
        return self
