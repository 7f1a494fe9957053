"""Replacing in a column. The library gives the strings that change, and they are put into a copy of the column,
which is of the same kind as the original."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _arrow, _columns
from ._native import NativeList
from ._objects import is_instance, join_objects
from ._strings import Strings

Replacement = str | bytes | Iterable[str] | Iterable[bytes] | Mapping[str, str] | Mapping[bytes, bytes] | None


class Changes(NamedTuple):
    indexes: NDArray[np.int64]
    offsets: NDArray[np.int64]
    data: Any


def pack(replacement: Replacement, entries: Any) -> tuple[object, object] | None:
    """The bytes and int64 offsets of one replacement for all entries, or of one for each."""
    if replacement is None:
        return None
    if isinstance(replacement, (str, bytes)):
        data = replacement.encode("utf-8", "surrogatepass") if isinstance(replacement, str) else replacement
        return data, np.array([0, len(data)], np.int64)
    if isinstance(replacement, Set):
        raise TypeError("a set of replacements has no order; give a list, or a dict by entry")
    each = _look_up(replacement, entries) if isinstance(replacement, Mapping) else replacement
    try:
        strings = _columns.join_entries(each)
    except ValueError as error:
        raise ValueError('a replacement is missing; give "" to delete the matches of an entry') from error
    if strings.size != len(entries):
        raise ValueError(
            f"there are {strings.size} replacements for {len(entries)} entries; give one for each"
        )
    return strings.data, strings.offset_array().astype(np.int64)


def _look_up(replacements: Mapping[Any, Any], entries: Iterable[Any]) -> list[Any]:
    try:
        return [replacements[entry] for entry in entries]
    except KeyError as error:
        raise ValueError(f"there is no replacement for the entry {error}") from None


def replace(native: NativeList, column: Any, replacements: object, overlap: bool) -> Any:
    def find_changes(strings: Strings) -> Changes:
        rows, data = native.replace_in_column(*strings[:3], replacements, overlap)
        indexes, ends = np.frombuffer(rows, np.int64).reshape(-1, 2).T
        return Changes(indexes, np.concatenate([[0], ends]), data)

    imported = _arrow.import_column(column)
    result: Any = _in_objects(column, find_changes) if imported is None else _in_arrow(imported, find_changes)
    if is_instance(column, "polars", "Series"):
        polars = sys.modules["polars"]
        return polars.Series(column.name, result, dtype=polars.Object if imported is None else None)
    if is_instance(column, "pandas", "Series"):
        pandas = sys.modules["pandas"]
        if imported is None:
            return pandas.Series(result, index=column.index, name=column.name, dtype=object)
        if isinstance(column.dtype, pandas.CategoricalDtype):
            return pandas.Series(
                result.to_pandas().array, index=column.index, name=column.name, dtype="category"
            )
        dtype = (
            column.dtype if isinstance(column.dtype, pandas.StringDtype) else pandas.ArrowDtype(result.type)
        )
        return pandas.Series(dtype.__from_arrow__(result), index=column.index, name=column.name)
    return result.chunk(0) if is_instance(column, "pyarrow", "Array") else result


def _in_objects(column: Any, find_changes: Callable[[Strings], Changes]) -> list[Any]:
    is_lazy = isinstance(column, Iterable) and iter(column) is column
    column = list(column) if is_lazy else column
    strings, starts, _ = join_objects(column)
    rows = list(column)
    indexes, offsets, data = find_changes(strings)
    view = memoryview(data)
    places = indexes if starts is None else np.searchsorted(starts, indexes, "right") - 1
    copied = -1
    for index, row, start, end in zip(
        indexes.tolist(), places.tolist(), offsets.tolist(), offsets[1:].tolist()
    ):
        holder, place = rows, row
        if starts is not None and _is_many(rows[row]):
            holder = rows[row] = rows[row] if row == copied else list(rows[row])
            place, copied = index - int(starts[row]), row
        new = view[start:end]
        holder[place] = str(new, "utf-8", "surrogatepass") if isinstance(holder[place], str) else bytes(new)
    return rows


def _is_many(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "OSTU"
    return isinstance(value, (list, tuple, set, frozenset))


def _in_arrow(column: Any, find_changes: Callable[[Strings], Changes]) -> Any:
    import pyarrow as pa

    chunks = []
    for chunk, (part, starts) in zip(column.chunks, _arrow.split(column)):
        changed = _in_array(part, find_changes(_arrow.to_strings(part)))
        if starts is not None:
            changed = pa.LargeListArray.from_arrays(starts, changed, mask=chunk.is_null())
        chunks.append(changed)
    return pa.chunked_array(chunks) if chunks else column


def _in_array(array: Any, changes: Changes) -> Any:
    """Arrow lets a null row hold bytes, whose change must not count."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_null(array.type):
        return array
    old = _arrow.to_large(array)
    buffers = [None, pa.py_buffer(changes.offsets), pa.py_buffer(changes.data)]
    new = pa.Array.from_buffers(old.type, len(changes.indexes), buffers)
    is_valid = old.is_valid().to_numpy(zero_copy_only=False)[changes.indexes]
    mask = np.zeros(len(old), bool)
    mask[changes.indexes[is_valid]] = True
    result = pc.replace_with_mask(old, pa.array(mask), new.filter(pa.array(is_valid)))
    result.validate(full=True)  # an entry of bytes may have cut a character
    return result.cast(array.type) if array.type in (pa.string(), pa.binary()) else result
