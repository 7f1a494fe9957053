"""Arrow columns and Python's own sequences as the library takes them: bytes and offsets."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ._native import join


class Rows(NamedTuple):
    """Consecutive rows. The first five members are the arguments of `search_column`."""

    data: object
    offsets: object
    offset_width: int
    is_null: object  # a bool for each row, or None
    is_str: bool
    row_count: int


def split_column(column: object) -> Iterator[Rows]:
    if not _is_arrow(column):
        yield _from_iterable(column)
        return
    for chunk in _import_arrow(column).chunks:
        if chunk.null_count < len(chunk):
            yield _from_arrow(chunk)
        elif len(chunk) > 0:
            yield Rows(b"", np.zeros(len(chunk) + 1, np.int32), 4, None, True, len(chunk))


def join_entries(entries: object) -> Rows:
    if not _is_arrow(entries):
        return _from_iterable(entries)
    column = _import_arrow(entries)
    if column.null_count > 0:
        raise ValueError("some entries are null; drop them first")
    if len(column) == 0:
        return _from_iterable(())
    if column.num_chunks == 1:
        return _from_arrow(column.chunk(0))
    return _from_arrow(column.cast(_large_type(column.type)).combine_chunks())


def _is_arrow(column: object) -> bool:
    return hasattr(column, "__arrow_c_stream__") or hasattr(column, "__arrow_c_array__")


def _from_iterable(rows: object) -> Rows:
    if isinstance(rows, (str, bytes, bytearray)):
        raise TypeError(f"expected many strings, not one {type(rows).__name__}; put it in a list")
    data, offsets, is_str = join(rows)
    return Rows(data, offsets, 8, None, is_str, len(memoryview(offsets)) // 8 - 1)


def _import_arrow(column: object) -> Any:
    try:
        import pyarrow as pa
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("such a column needs pyarrow; install it, or pass a list") from error
    if isinstance(column, pa.ChunkedArray):
        return column
    return pa.chunked_array(column if hasattr(column, "__arrow_c_stream__") else [pa.array(column)])


def _large_type(given: Any) -> Any:
    """The Arrow type with 64-bit offsets that holds the same values."""
    import pyarrow as pa

    values = given.value_type if pa.types.is_dictionary(given) else given
    if values in (pa.string(), pa.large_string(), pa.string_view()):
        return pa.large_string()
    if values in (pa.binary(), pa.large_binary(), pa.binary_view()) or pa.types.is_fixed_size_binary(values):
        return pa.large_binary()
    raise TypeError(f"expected a column of strings or bytes, not of {given}")


def _from_arrow(array: Any) -> Rows:
    """Copies the strings only if they do not lie end to end: for views, dictionaries and fixed sizes."""
    import pyarrow as pa

    large = _large_type(array.type)
    if pa.types.is_dictionary(array.type):
        array = array.dictionary.cast(large).take(array.indices)
    width = 4 if array.type in (pa.string(), pa.binary()) else 8
    if width == 8 and array.type != large:
        array = array.cast(large)
    _, offsets, data = array.buffers()
    return Rows(
        b"" if data is None else data,
        offsets.slice(array.offset * width, (len(array) + 1) * width),
        width,
        # Arrow lets a null row hold bytes.
        array.is_null().to_numpy(zero_copy_only=False) if array.null_count > 0 else None,
        large == pa.large_string(),
        len(array),
    )
