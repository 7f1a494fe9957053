"""Searching a column. The library knows only strings, so a column is taken part by part, and a part whose rows
are lists is searched as the strings in them. The results are then led back to the rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _arrow
from ._native import NativeList
from ._objects import join_objects
from ._results import ITEM_MATCH, KINDS, MATCH_FIELDS, ROW_MATCH, Mask, Matches, Tallies, concatenate
from ._strings import Starts, Strings, empty_strings


def join_entries(entries: object) -> Strings:
    column = _arrow.import_column(entries)
    if column is None:
        strings, starts, first_missing = join_objects(entries)
        if starts is not None:
            raise TypeError("an entry must be a str or bytes, not a list of them")
        if first_missing >= 0:
            raise ValueError(
                f"entry {first_missing} is empty: it is None, NaN or NA; drop such entries first"
            )
        return strings
    if len(column) == 0:
        return empty_strings(0)
    # A dictionary's own nulls show only once it is decoded.
    if column.null_count > 0 or (array := _arrow.concatenate(column)).null_count > 0:
        raise ValueError("some entries are null; drop them first")
    return _arrow.to_strings(array)


def find(native: NativeList, column: object, kind: int) -> Matches:
    results, first_row, dtype = [], 0, ROW_MATCH
    for part, starts in _split(column):
        strings = _as_strings(part)
        found = native.search_column(*strings[:5], first_row if starts is None else 0, kind, None)
        matches = np.frombuffer(found or bytearray(), ROW_MATCH)
        if starts is not None:
            matches, dtype = _place_in_lists(matches, starts, first_row), ITEM_MATCH
        if len(matches) > 0:
            results.append(matches)
        first_row += strings.size if starts is None else len(starts) - 1
    return concatenate(results, dtype)


def tally(native: NativeList, column: object, tallies: Tallies) -> None:
    for part, _ in _split(column):
        native.search_column(*_as_strings(part)[:5], 0, KINDS["all"], tallies)


def tally_as_lines(native: NativeList, column: object, terminator: int, tallies: Tallies) -> None:
    """For expressions, whose tallies are no sum of matches. Each stays within a line, so rows can be joined."""
    for part, _ in _split(column):
        strings: Any = _as_strings(part)
        offsets = strings.offset_array()
        text = np.frombuffer(strings.data, np.uint8)[offsets[0] : offsets[-1]]
        lengths = np.diff(offsets)
        if strings.is_null is not None:
            text, lengths = text[np.repeat(~strings.is_null, lengths)], lengths * ~strings.is_null
        native.search_text(np.insert(text, np.cumsum(lengths), terminator), KINDS["all"], tallies)


def contains(native: NativeList, column: object) -> Mask:
    masks = []
    for part, starts in _split(column):
        mask = _contains(native, part)
        masks.append(mask if starts is None else _any_in_lists(mask, starts))
    return concatenate(masks, np.dtype(bool))


def _split(column: object) -> Iterator[tuple[Any, Starts | None]]:
    """Each part is Strings or an Arrow array."""
    imported = _arrow.import_column(column)
    if imported is None:
        yield join_objects(column)[:2]
    else:
        yield from _arrow.split(imported)


def _as_strings(part: Any) -> Strings:
    return part if isinstance(part, Strings) else _arrow.to_strings(part)


def _contains(native: NativeList, part: Any) -> Mask:
    if not isinstance(part, Strings):
        if views := _arrow.to_views(part):
            return np.frombuffer(native.contains_by_views(*views), bool)
        if dictionary := _arrow.to_dictionary(part):
            values, indexes = dictionary
            mask: Mask = np.append(_contains(native, values), False)[indexes]
            return mask
    return np.frombuffer(native.contains_by_offsets(*_as_strings(part)[:4]), bool)


def _place_in_lists(matches: Matches, starts: Starts, first_row: int) -> Matches:
    """The `row` of each match is the number of its string."""
    rows = np.searchsorted(starts, matches["row"], "right") - 1
    placed = np.empty(len(matches), ITEM_MATCH)
    placed["row"] = first_row + rows
    placed["item"] = matches["row"] - starts[rows]
    for name, _ in MATCH_FIELDS:
        placed[name] = matches[name]
    return placed


def _any_in_lists(mask: Mask, starts: Starts) -> Mask:
    found_before = np.concatenate([[0], np.cumsum(mask)])
    return np.diff(found_before[starts]) > 0
