"""Paths and file objects as descriptors for the library."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol, TypeVar, Union

Result = TypeVar("Result")
Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]

# Bytes to a read. More cost less each, and take memory.
_READ_SIZE = 1 << 20


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@contextmanager
def naming_errors(path: Path | None) -> Iterator[None]:
    """Adds the path to the library's messages, and puts Python's names for its flags."""
    try:
        yield
    except OSError as error:
        if error.errno is None and len(error.args) == 1:
            cause = str(error).replace("MANYGREP_NO_DECODING", "decode=False")
            cause = cause.replace("MANYGREP_STRICT", "strict=True")
            error.args = (cause if path is None else f"{os.fsdecode(path)}: {cause}",)
        raise


def with_descriptor(file: Path | Readable, search: Callable[[int], Result]) -> Result:
    if isinstance(file, (str, bytes, os.PathLike)):
        with open(file, "rb", buffering=0) as opened, naming_errors(file):
            is_regular = stat.S_ISREG(os.fstat(opened.fileno()).st_mode)
            return search(opened.fileno()) if is_regular else _relay(opened, search)
    if not hasattr(file, "read"):
        raise TypeError(f"expected a path or a binary file, not {type(file).__name__}")
    with naming_errors(None):
        return _relay(file, search)


def _relay(file: Readable, search: Callable[[int], Result]) -> Result:
    """Reads on this thread, where Ctrl-C ends a wait for a silent pipe, while another thread searches.

    A socket joins the two, because unlike a pipe it can be ended while a forked child holds a copy.
    """
    import socket
    from concurrent.futures import ThreadPoolExecutor

    ours, theirs = socket.socketpair()

    def search_and_hang_up() -> Result:
        try:
            return search(theirs.fileno())
        finally:
            theirs.shutdown(socket.SHUT_RDWR)

    with ours, theirs, ThreadPoolExecutor(1) as executor:
        ours.setblocking(True)
        theirs.setblocking(True)
        try:
            result = executor.submit(search_and_hang_up)
            while (data := file.read(_READ_SIZE)) != b"":
                if not isinstance(data, (bytes, bytearray, memoryview)):
                    raise TypeError("the file must be binary and blocking; open it with mode 'rb'")
                try:
                    ours.sendall(data, socket.MSG_NOSIGNAL)
                except BrokenPipeError:
                    break  # The search has failed, and its result says why.
        finally:
            with suppress(OSError):
                ours.shutdown(socket.SHUT_WR)
        return result.result()
