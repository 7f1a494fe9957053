"""A program that searches arrays on the stand-in's second card, while their text is still on its way."""

from ctypes import CDLL, byref, c_int, c_size_t, c_void_p
from types import SimpleNamespace

import manygrep
from plain_search import occurrences, tallies

HOST_TO_DEVICE = NON_BLOCKING = 1
cuda = CDLL("libcuda.so.1")


def upload(text, names_stream):
    address, stream, size = c_void_p(), c_void_p(), c_size_t(len(text))
    assert cuda.cudaSetDevice(1) == cuda.cudaMalloc(byref(address), size) == 0
    assert cuda.cudaStreamCreateWithFlags(byref(stream), NON_BLOCKING) == 0
    assert cuda.cudaMemcpyAsync(address, text, size, HOST_TO_DEVICE, stream) == cuda.cudaSetDevice(0) == 0
    interface = {"shape": (len(text),), "typestr": "|u1", "data": (address.value or 0, False)}
    return SimpleNamespace(
        __cuda_array_interface__=interface | {"stream": stream.value if names_stream else None}
    )


entries = [b"he", b"she", b"hers"]
words = manygrep.List(entries)
for names_stream in (True, False):
    for text in (b"", b"nothing", b"ushers" * 2000):
        expected = occurrences(entries, text)
        assert words.find(upload(text, names_stream)).tolist() == expected
        assert words.tally(upload(text, names_stream)).tolist() == tallies(entries, expected)
assert words.find(upload(b"ushers", True), kind="leftmost-longest").tolist() == [(1, 3, 1)]
assert manygrep.List(entries, engine="gpu", devices=[1]).find("éhe").tolist() == [(1, 2, 0)]
device = c_int(-1)
cuda.cudaGetDevice(byref(device))
print("current device:", device.value)
