"""The options of a list: their names, defaults and checks, and the library's form of them."""

from __future__ import annotations

import operator
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, cast

from ._results import Choices

_ENGINES = Choices("engine", "auto", "cpu", "gpu")
_SYNTAXES = Choices("syntax", "fixed", "basic", "extended", "perl")
_NORMAL_PARTS = Choices("normalize", "accents", "punct", "space")
_RECORDS = Choices("records", "lines", "jsonl", "fasta", "fastq")
_FORMATS = Choices("format", "lines", "jsonl", "fasta", "feed")
_MOST = 2**31 - 1


class Options(TypedDict, total=False):
    ignore_case: bool
    whole_words: bool
    whole_lines: bool
    word_chars: str
    utf8: bool
    strict: bool
    syntax: Literal["fixed", "basic", "extended", "perl"]
    hosts: bool
    normalize: str | Iterable[str]
    ngrams: int | None
    kmers: int | None
    both_strands: bool
    records: Literal["lines", "jsonl", "fasta", "fastq"]
    fields: str | Iterable[str]
    null_data: bool
    engine: Literal["auto", "cpu", "gpu"]
    threads: int | None
    devices: Sequence[int] | None


class Loading(NamedTuple):
    """How list files are read."""

    trim: bool = False
    format: str = "lines"
    columns: tuple[str, ...] = ()
    replacement_column: str | None = None
    separator: str | None = None
    sources: bool = False


def names(given: str | int | Iterable[str | int]) -> tuple[str, ...]:
    each = [given] if isinstance(given, (str, bytes)) or not isinstance(given, Iterable) else given
    return tuple(name if isinstance(name, str) else str(operator.index(cast(Any, name))) for name in each)


def complete(given: Options) -> Options:
    """Every option, as a plain value that is safe to keep and to pickle."""
    threads, devices = given.get("threads"), given.get("devices")
    ngrams, kmers = given.get("ngrams"), given.get("kmers")
    options: Options = {
        "ignore_case": bool(given.get("ignore_case")),
        "whole_words": bool(given.get("whole_words")),
        "whole_lines": bool(given.get("whole_lines")),
        "word_chars": given.get("word_chars", ""),
        "utf8": bool(given.get("utf8", True)),
        "strict": bool(given.get("strict")),
        "syntax": given.get("syntax", "fixed"),
        "hosts": bool(given.get("hosts")),
        "normalize": tuple(part for each in names(given.get("normalize", ())) for part in each.split(",")),
        "ngrams": None if ngrams is None else checked_number("ngrams", ngrams, 1),
        "kmers": None if kmers is None else checked_number("kmers", kmers, 1),
        "both_strands": bool(given.get("both_strands")),
        "records": given.get("records", "lines"),
        "fields": names(given.get("fields", ())),
        "null_data": bool(given.get("null_data")),
        "engine": given.get("engine", "auto"),
        "threads": None if threads is None else checked_number("threads", threads, 1),
        "devices": None
        if devices is None
        else tuple(checked_number("a device", each, 0) for each in devices),
    }
    for name in given:
        if name not in options:
            raise TypeError(f"unknown option {name!r} (there are: {', '.join(options)})")
    if not isinstance(options["word_chars"], str):
        raise TypeError("word_chars must be a str")
    if options["word_chars"] and not (options["whole_words"] or options["hosts"]):
        raise ValueError("word_chars needs whole_words=True")
    return options


def translate(options: Options, loading: Loading) -> tuple[int, str, int, int, bytes, tuple[object, ...]]:
    """The arguments of NativeList from `flags` to `recipe`. The flags have the values of manygrep.h."""
    flags = (
        1 * options["ignore_case"]
        | 2 * options["whole_words"]
        | 4 * options["whole_lines"]
        | 8 * options["utf8"]
        | 16 * options["strict"]
        | 32 * loading.trim
        | 64 * options["hosts"]
        | 128 * options["both_strands"]
        | 256 * options["null_data"]
        | 512 * loading.sources
    )
    recipe = (
        _SYNTAXES[options["syntax"]],
        sum({1024 << _NORMAL_PARTS[part] for part in options["normalize"]}),
        options["ngrams"] or 0,
        options["kmers"] or 0,
        _RECORDS[options["records"]],
        tuple(name.encode("utf-8", "surrogateescape") for name in options["fields"]),
        _FORMATS[loading.format],
        tuple(name.encode("utf-8", "surrogateescape") for name in loading.columns),
        loading.replacement_column,
        loading.separator,
    )
    devices = array("i", options["devices"] or ()).tobytes()
    return flags, options["word_chars"], _ENGINES[options["engine"]], options["threads"] or 0, devices, recipe


def checked_number(name: str, given: int, least: int, most: int = _MOST) -> int:
    number = operator.index(given)
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number
