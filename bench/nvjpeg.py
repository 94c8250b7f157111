"""Decodes batches on a GPU's JPEG engines, through the nvJPEG library of the CUDA toolkit."""

import ctypes
import ctypes.util
from collections.abc import Sequence
from typing import Any

import torch

_HARDWARE_BACK_END = 3
_INTERLEAVED_RGB = 5


class _Image(ctypes.Structure):
    _fields_ = (("channels", ctypes.c_void_p * 4), ("pitches", ctypes.c_size_t * 4))


class Engines:
    """Raises an OSError where the library or the engines are missing. `images` gets the pixels."""

    def __init__(self, files: Sequence[bytes], sizes: Sequence[tuple[int, int]], threads: int) -> None:
        self._library = ctypes.CDLL(ctypes.util.find_library("nvjpeg") or "libnvjpeg.so")
        self._handle, self._state = ctypes.c_void_p(), ctypes.c_void_p()
        self._call("nvjpegCreateEx", _HARDWARE_BACK_END, None, None, 0, ctypes.byref(self._handle))
        self._call("nvjpegJpegStateCreate", self._handle, ctypes.byref(self._state))
        self._call(
            "nvjpegDecodeBatchedInitialize", self._handle, self._state, len(files), threads, _INTERLEAVED_RGB
        )
        self.images = [torch.empty(h, w, 3, dtype=torch.uint8, device="cuda") for w, h in sizes]
        self._arguments = (
            (ctypes.c_char_p * len(files))(*files),
            (ctypes.c_size_t * len(files))(*map(len, files)),
            (_Image * len(files))(*(_Image((it.data_ptr(),), (it.stride(0),)) for it in self.images)),
        )

    def __call__(self) -> None:
        stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
        self._call("nvjpegDecodeBatched", self._handle, self._state, *self._arguments, stream)

    def _call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self._library, name)(*arguments):
            raise OSError(f"{name} gave the status {status}")
