"""Paths and file objects as inputs of the library, and the one call that searches them."""

from __future__ import annotations

import errno
import io
import os
import stat
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from enum import IntEnum
from typing import Any, Literal, NamedTuple, Protocol, TypedDict, Union

import numpy as np

from ._native import NativeList, list_paths
from ._options import checked_number
from ._results import Choices, Tallies
from ._warnings import hearing

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
_PATHS = (str, bytes, os.PathLike)

# The kinds of manygrep_input, and the flags of a search.
_PATH, _DESCRIPTOR, _MEMORY, _CALLBACK = range(4)
_FLAGS = {"invert": 8192, "overlap": 16384, "archives": 32768, "recursive": 65536}

_ERRORS = Choices("errors", "raise", "warn")


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


File = Path | Readable
Files = File | Iterable[File]


class Reading(TypedDict, total=False):
    decode: bool
    encoding: str | None
    archives: bool
    recursive: bool
    errors: Literal["raise", "warn"]


class Selecting(Reading, total=False):
    invert: bool
    max_count: int | None


class Wanted(IntEnum):
    """As in native/inputs.c."""

    MATCHES = 0
    TALLIES = 1
    COUNT = 2
    RECORDS = 3
    FINDINGS = 4
    FINDINGS_WITH_RECORDS = 5
    SELECTED_TEXT = 6
    REPLACED_TEXT = 7


class Gathered(NamedTuple):
    rows: Any
    data: Any  # what the rows point into, or the text if there was no file to write it to
    selected: int


class Text(NamedTuple):
    """A str or buffer that is searched in place of files."""

    value: object


def each_file(files: Any) -> list[Any]:
    is_one = isinstance(files, _PATHS) or hasattr(files, "read") or not isinstance(files, Iterable)
    each = [files] if is_one else list(files)
    for file in each:
        if not isinstance(file, _PATHS) and not hasattr(file, "read"):
            raise TypeError(f"expected a path or a binary file, not {type(file).__name__}")
    return each


def read_lists(files: Files) -> tuple[tuple[bytes, bytes], ...]:
    """The name and contents of each. A folder stands for the files under it, in the order of their names."""
    contents = []
    for file in each_file(files):
        if not isinstance(file, _PATHS):
            contents.append((b"", bytes(_checked(file.read(-1)))))
            continue
        for path in _files_under(os.fsencode(file)) if os.path.isdir(file) else [file]:
            with open(path, "rb") as opened:
                contents.append((os.fsencode(path), opened.read()))
    return tuple(contents)


def _files_under(folder: bytes) -> list[bytes]:
    return bytes(list_paths(folder)).split(b"\0")[:-1]


def search(
    native: NativeList,
    files: Files | Text,
    wanted: Wanted,
    options: Any,
    *,
    overlap: bool = False,
    tallies: Tallies | None = None,
    replacements: object = None,
    output: Writable | None = None,
) -> Gathered:
    """`options` are those of Reading, and of Selecting where records are selected."""
    known = (Reading if wanted in (Wanted.TALLIES, Wanted.REPLACED_TEXT) else Selecting).__annotations__
    for name in options:
        if name not in known:
            raise TypeError(f"unknown option {name!r} (there are: {', '.join(known)})")
    flags = sum(bit for name, bit in _FLAGS.items() if (options | {"overlap": overlap}).get(name))
    most = options.get("max_count")
    write = None if output is None else _writer(output)
    forgives = bool(_ERRORS[options.get("errors", "raise")])
    with ExitStack() as stack, hearing() as heard:
        return Gathered(
            *native.search_inputs(
                _inputs(files, options.get("recursive", False), forgives, stack),
                wanted,
                options.get("decode", True),
                forgives,
                flags,
                0 if most is None else checked_number("max_count", most, 1, 2**63 - 1),
                options.get("encoding"),
                np.zeros(0, np.int64) if tallies is None else tallies,
                replacements,
                write,
                heard,
            )
        )


def _inputs(
    files: Files | Text, recursive: bool, forgives: bool, stack: ExitStack
) -> tuple[tuple[int, bytes, object], ...]:
    if isinstance(files, Text):
        return ((_MEMORY, b"", files.value),)
    each = each_file(files)
    inputs = []
    for file in each:
        try:
            inputs.append(_input(file, len(each) == 1, recursive, stack))
        except OSError:
            if not forgives:
                raise
            inputs.append((_PATH, os.fsencode(file), None))  # the library fails on it too, in its turn
    return tuple(inputs)


def _input(file: Any, is_alone: bool, recursive: bool, stack: ExitStack) -> tuple[int, bytes, object]:
    """A pipe is read by Python, where Ctrl-C ends a wait. The library opens many files, one at a time."""
    if not isinstance(file, _PATHS):
        return _CALLBACK, b"", _reader(file)
    mode = os.stat(file).st_mode
    if (stat.S_ISREG(mode) and not is_alone) or (stat.S_ISDIR(mode) and recursive):
        return _PATH, os.fsencode(file), None
    opened = stack.enter_context(open(file, "rb", buffering=0))  # noqa: SIM115
    if stat.S_ISREG(mode):
        return _DESCRIPTOR, os.fsencode(file), opened.fileno()
    return _CALLBACK, os.fsencode(file), _reader(opened)


def _checked(data: object) -> bytes | bytearray | memoryview:
    if not isinstance(data, (bytes, bytearray, memoryview)):
        raise TypeError("the file must be binary and blocking; open it with mode 'rb'")
    return data


def _reader(file: Readable) -> Callable[[int], memoryview]:
    """A file may give more than it is asked for."""
    held = memoryview(b"")

    def read(size: int) -> memoryview:
        nonlocal held
        data = held or memoryview(bytes(_checked(file.read(size))))
        held = data[size:]
        return data[:size]

    return read


def _writer(output: Writable) -> Callable[[bytes], None]:
    """A file without a buffer may take less than it is given."""
    if not hasattr(output, "write"):
        raise TypeError(f"expected a binary file to write to, not {type(output).__name__}")

    def write(data: bytes) -> None:
        while data:
            taken = output.write(data)
            if taken is None and isinstance(output, io.RawIOBase):
                raise BlockingIOError(errno.EAGAIN, "the file to write to must be blocking")
            data = data[taken:] if isinstance(taken, int) else b""

    return write
