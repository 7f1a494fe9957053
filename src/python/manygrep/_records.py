"""Records, findings and sources as named tuples, of which pandas and Polars make frames as they are."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ._files import Gathered

Entry = TypeVar("Entry", str, bytes)


class Record(NamedTuple, Generic[Entry]):
    """A line or record, with its line end. `line` counts from 1, and `offset` bytes from 0."""

    file: str | None
    line: int
    offset: int
    text: Entry


class Finding(NamedTuple, Generic[Entry]):
    """A match, with what the command's --json tells of it. `entry` is an index into the list."""

    file: str | None
    line: int
    offset: int
    length: int
    entry: int
    match: Entry
    field: str | None
    position: int | None
    id: str | None
    strand: str | None
    text: Entry | None


class Source(NamedTuple):
    """A line of a list file that holds an entry. `fields` has the other cells of its row."""

    file: str | None
    line: int
    fields: dict[str, str]


Record.__module__ = Finding.__module__ = Source.__module__ = "manygrep"


def decode(data: bytes | memoryview) -> str:
    return str(data, "utf-8", "surrogateescape")


def _columns(gathered: Gathered, width: int, *converters: Callable[[Any], object]) -> list[Any]:
    """A row starts with a slice for each converter, and goes on with numbers. Equal slices share one object."""
    numbers = np.frombuffer(gathered.rows, np.int64).reshape(-1, width).T.tolist()
    data = memoryview(gathered.data)
    columns = []
    for index, convert in enumerate(converters):
        slices = list(zip(numbers[2 * index], numbers[2 * index + 1]))
        values = {(at, size): None if at < 0 else convert(data[at : at + size]) for at, size in set(slices)}
        columns.append([values[each] for each in slices])
    return [*columns, *numbers[2 * len(converters) :]]


def _name(data: bytes | memoryview) -> str:
    return os.fsdecode(bytes(data))


def to_records(gathered: Gathered, is_str: bool) -> list[Record[Any]]:
    names, texts, lines, offsets = _columns(gathered, 6, _name, decode if is_str else bytes)
    return list(map(Record, names, lines, offsets, texts))


def to_findings(gathered: Gathered, is_str: bool) -> list[Finding[Any]]:
    text = decode if is_str else bytes
    names, matches, fields, ids, texts, *numbers = _columns(gathered, 16, _name, text, decode, decode, text)
    lines, offsets, lengths, entries, positions, strands = numbers
    positions = [None if field is None else each for field, each in zip(fields, positions)]
    strands = [(None, "+", "-")[each] for each in strands]
    return list(
        map(Finding, names, lines, offsets, lengths, entries, matches, fields, positions, ids, strands, texts)
    )


def to_source(file: bytes | None, line: int, cells: list[tuple[bytes, bytes]]) -> Source:
    fields = {decode(name): decode(value) for name, value in cells}
    return Source(None if file is None else _name(file), line, fields)
