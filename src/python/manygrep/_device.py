"""Searching arrays that are on a GPU.

The library runs on the thread's current device and fills memory there. Choosing that device and providing
that memory is done with CUDA's driver, which every producer of such arrays has loaded.
"""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int, c_size_t, c_ubyte, c_void_p
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._native import NativeList
from ._results import MATCH, NO_MATCHES, Matches, Tallies

_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9
_LEGACY_STREAM = 1

# The first search has room for a match in so many bytes, within these bounds. More room takes longer to
# allocate, and too little means a second search.
_BYTES_PER_MATCH = 256
_LEAST_ROOM = 1 << 12
_MOST_ROOM = 1 << 22


class _Text(NamedTuple):
    address: int
    size: int
    stream: int | None  # on which the text is written, if its producer tells


def find(native: NativeList, array: Any, kind: int) -> Matches:
    text = _describe(array.__cuda_array_interface__)
    if text.size == 0:
        return NO_MATCHES
    capacity = min(_LEAST_ROOM + text.size // _BYTES_PER_MATCH, _MOST_ROOM)
    with _on_device_of(text) as stream:
        while True:
            with _allocated(capacity * MATCH.itemsize) as room:
                count = native.find_on_device(text.address, text.size, kind, room, capacity, stream)
                if count <= capacity:
                    matches = np.empty(count, MATCH)
                    _download(matches, room, stream)
                    return matches
            capacity = count


def tally(native: NativeList, array: Any, tallies: Tallies) -> None:
    text = _describe(array.__cuda_array_interface__)
    if text.size == 0 or len(tallies) == 0:
        return
    with _on_device_of(text) as stream, _allocated(tallies.nbytes) as room:
        _call("cuMemsetD8Async", c_void_p(room), c_ubyte(0), c_size_t(tallies.nbytes), c_void_p(stream))
        native.tally_on_device(text.address, text.size, room, stream)
        _download(tallies, room, stream)


def _describe(interface: dict[str, Any]) -> _Text:
    shape, strides = interface["shape"], interface.get("strides")
    item_size = np.dtype(interface["typestr"]).itemsize
    size = math.prod(shape) * item_size
    if interface.get("mask") is not None:
        raise ValueError("a masked array cannot be searched")
    if size > 0 and strides is not None:
        for axis, stride in enumerate(strides):
            if shape[axis] > 1 and stride != math.prod(shape[axis + 1 :]) * item_size:
                raise ValueError("the array is not C-contiguous; search a contiguous copy")
    return _Text(interface["data"][0], size, interface.get("stream"))


@cache
def _driver() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise RuntimeError(f"an array on a GPU needs NVIDIA's driver: {error}") from error


def _call(name: str, *arguments: object) -> None:
    status = getattr(_driver(), name)(*arguments)
    if status != 0:
        cause = c_char_p()
        _driver().cuGetErrorString(status, byref(cause))
        raise RuntimeError(f"{name} failed: {cause.value.decode() if cause.value else status}")


@cache
def _primary_context(ordinal: int) -> c_void_p:
    """Held for good, as CUDA's runtime holds it."""
    device, context = c_int(), c_void_p()
    _call("cuDeviceGet", byref(device), ordinal)
    _call("cuDevicePrimaryCtxRetain", byref(context), device)
    return context


@contextmanager
def _on_device_of(text: _Text) -> Iterator[int]:
    """Makes the text's device current for a while, and yields a stream on which the text is ready."""
    ordinal = c_int()
    _call("cuPointerGetAttribute", byref(ordinal), _POINTER_ATTRIBUTE_DEVICE_ORDINAL, c_void_p(text.address))
    _call("cuCtxPushCurrent_v2", _primary_context(ordinal.value))
    try:
        if text.stream is None:
            # PyTorch names no stream, even while one is still writing the text.
            _call("cuCtxSynchronize")
        yield 0 if text.stream is None or text.stream == _LEGACY_STREAM else text.stream
    finally:
        _driver().cuCtxPopCurrent_v2(byref(c_void_p()))


@contextmanager
def _allocated(size: int) -> Iterator[int]:
    address = ctypes.c_uint64()
    _call("cuMemAlloc_v2", byref(address), c_size_t(size))
    try:
        yield address.value
    finally:
        _driver().cuMemFree_v2(address)


def _download(array: NDArray[Any], address: int, stream: int) -> None:
    if array.nbytes > 0:
        target = c_void_p(array.ctypes.data)
        _call("cuMemcpyDtoHAsync_v2", target, c_void_p(address), c_size_t(array.nbytes), c_void_p(stream))
        _call("cuStreamSynchronize", c_void_p(stream))
