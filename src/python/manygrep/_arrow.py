"""Arrow's columns, and those of pandas and Polars by way of Arrow. pyarrow is imported when one is met."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._objects import is_instance
from ._strings import Starts, Strings, empty_strings


def import_column(column: Any) -> Any:
    """A ChunkedArray, or None for a column that must be read as Python objects."""
    has_stream = hasattr(column, "__arrow_c_stream__")
    if not (has_stream or hasattr(column, "__arrow_c_array__")) or _holds_objects(column):
        return None
    try:
        import pyarrow as pa
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("such a column needs pyarrow; install it, or pass a list") from error
    if isinstance(column, pa.ChunkedArray):
        return column
    try:
        return pa.chunked_array(column if has_stream else [pa.array(column)])
    except (UnicodeEncodeError, pa.ArrowException):
        # pandas can hold what Arrow cannot, such as lone surrogates.
        if is_instance(column, "pandas", "Series"):
            return None
        raise


def _holds_objects(column: Any) -> bool:
    """Polars would give Arrow the addresses of such objects, as if they were bytes."""
    if is_instance(column, "polars", "Series"):
        return bool(column.dtype == sys.modules["polars"].Object)
    return is_instance(column, "pandas", "Series") and column.dtype == np.dtype(object)


def split(column: Any) -> Iterator[tuple[Any, Starts | None]]:
    """Each chunk as an array of strings, with the starts of its rows if those are lists."""
    import pyarrow as pa
    import pyarrow.compute as pc

    lists = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)
    if not isinstance(column.type, lists):
        yield from ((chunk, None) for chunk in column.chunks)
        return
    for chunk in column.chunks or [pa.nulls(0, column.type)]:
        starts = np.zeros(len(chunk) + 1, np.int64)
        np.cumsum(pc.list_value_length(chunk).fill_null(0).to_numpy(), out=starts[1:])
        yield chunk.flatten(), starts


def concatenate(column: Any) -> Any:
    """One array of all the strings. Chunks of dictionaries can be joined only once they are decoded."""
    import pyarrow as pa

    if column.num_chunks == 1:
        return _end_to_end(column.chunk(0))
    large = _large_type(column.type)
    return pa.concat_arrays([_end_to_end(chunk).cast(large) for chunk in column.chunks])


def to_large(array: Any) -> Any:
    """The same strings, end to end and with 64-bit offsets."""
    return _end_to_end(array).cast(_large_type(array.type))


def to_strings(array: Any) -> Strings:
    import pyarrow as pa

    if array.null_count == len(array):
        return empty_strings(len(array))
    array = _end_to_end(array)
    width = 4 if array.type in (pa.string(), pa.binary()) else 8
    _, offsets, data = array.buffers()
    return Strings(
        b"" if data is None else data,
        offsets.slice(array.offset * width, (len(array) + 1) * width),
        width,
        _null_flags(array),
        array.type in (pa.string(), pa.large_string()),
        len(array),
    )


def to_views(array: Any) -> tuple[object, tuple[object, ...], object] | None:
    """The arguments of `contains_by_views`, or None for an array that has no views."""
    import pyarrow as pa

    if array.type not in (pa.string_view(), pa.binary_view()) or len(array) == 0:
        return None
    _, views, *data = array.buffers()
    buffers = tuple(b"" if each is None else each for each in data)
    return views.slice(array.offset * 16, len(array) * 16), buffers, _null_flags(array)


def to_dictionary(array: Any) -> tuple[Any, Any] | None:
    """The values and each row's index into them, where a null has the index after the last. None unless the
    array has a dictionary that is shorter than itself."""
    import pyarrow as pa

    if not pa.types.is_dictionary(array.type) or len(array.dictionary) >= len(array):
        return None
    return array.dictionary, array.indices.cast(pa.int64()).fill_null(len(array.dictionary)).to_numpy()


def _null_flags(array: Any) -> object:
    """Arrow lets a null row hold bytes."""
    return array.is_null().to_numpy(zero_copy_only=False) if array.null_count > 0 else None


def _large_type(given: Any) -> Any:
    """The Arrow type with 64-bit offsets that holds the same values."""
    import pyarrow as pa

    values = given.value_type if pa.types.is_dictionary(given) else given
    if values in (pa.string(), pa.large_string(), pa.string_view()):
        return pa.large_string()
    if values in (pa.binary(), pa.large_binary(), pa.binary_view()) or pa.types.is_fixed_size_binary(values):
        return pa.large_binary()
    raise TypeError(f"expected a column of strings or bytes, not of {given}")


def _end_to_end(array: Any) -> Any:
    """Copies the strings only if they do not lie end to end: for views, dictionaries and fixed sizes."""
    import pyarrow as pa

    large = _large_type(array.type)
    if pa.types.is_dictionary(array.type):
        return array.dictionary.cast(large).take(array.indices)
    return array if array.type in (pa.string(), pa.binary(), large) else array.cast(large)
