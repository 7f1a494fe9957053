"""Columns of Python objects. Many things have bytes that are no text, such as NumPy's numbers. Searching those
would miss every match without a word, so each kind of value is either known here or refused."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import numpy as np

from ._native import join
from ._strings import Starts, Strings


class Joined(NamedTuple):
    strings: Strings
    starts: Starts | None  # if a row is a list
    first_missing: int  # among the strings, or -1


def is_instance(value: object, package: str, name: str) -> bool:
    """Without importing the package: if nobody has, the value is not one of its own."""
    return isinstance(value, getattr(sys.modules.get(package), name, ()))


def join_objects(rows: object) -> Joined:
    if isinstance(rows, (str, bytes, bytearray)):
        raise TypeError(f"expected many strings, not one {type(rows).__name__}; put it in a list")
    data, offsets, starts, has_str, has_bytes, first_missing = join(rows, _simplify)
    # pandas lets a column mix the two, and Arrow takes such a column as bytes.
    if has_str and has_bytes and not is_instance(rows, "pandas", "Series"):
        raise TypeError("str and bytes are mixed; give only one of them")
    strings = Strings(data, offsets, 8, None, not has_bytes, len(memoryview(offsets)) // 8 - 1)
    return Joined(strings, np.frombuffer(starts, np.int64) if memoryview(starts) else None, first_missing)


def _simplify(value: Any) -> object:
    """None for a missing value, a list for many strings, or a buffer of bytes."""
    if _is_missing(value):
        return None
    if isinstance(value, np.ndarray) and value.dtype.kind in "OSTU":
        return value.tolist()
    if isinstance(value, (tuple, set, frozenset)):
        return list(value)
    if _holds_bytes(value):
        return value
    held = f" of {value.dtype}" if isinstance(value, np.ndarray) else ""
    raise TypeError(
        f"expected str or bytes, not {type(value).__name__}{held}; convert the values to str first"
    )


def _is_missing(value: Any) -> bool:
    if isinstance(value, (float, np.floating, np.datetime64, np.timedelta64)):
        return bool(np.isnan(value))
    pandas = sys.modules.get("pandas")
    return value is np.ma.masked or (pandas is not None and (value is pandas.NA or value is pandas.NaT))


def _holds_bytes(value: Any) -> bool:
    if isinstance(value, np.generic):
        return isinstance(value, np.void) and value.dtype.fields is None
    try:
        with memoryview(value) as view:
            return view.ndim > 0 and view.format.lstrip("@=<>!") in ("B", "b", "c")
    except (TypeError, ValueError):
        return False
