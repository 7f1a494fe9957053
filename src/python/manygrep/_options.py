"""The options of a list: their names, defaults and checks, and the library's form of them."""

from __future__ import annotations

import operator
from array import array
from collections.abc import Sequence
from typing import Literal, TypedDict

from ._results import Choices

_ENGINES = Choices("engine", "auto", "cpu", "gpu")
_TRIM = 32
_MOST = 2**31 - 1


class Options(TypedDict, total=False):
    ignore_case: bool
    whole_words: bool
    whole_lines: bool
    word_chars: str
    utf8: bool
    strict: bool
    engine: Literal["auto", "cpu", "gpu"]
    threads: int | None
    devices: Sequence[int] | None


def complete(given: Options) -> Options:
    """Every option, as a plain value that is safe to keep and to pickle."""
    threads, devices = given.get("threads"), given.get("devices")
    options: Options = {
        "ignore_case": bool(given.get("ignore_case")),
        "whole_words": bool(given.get("whole_words")),
        "whole_lines": bool(given.get("whole_lines")),
        "word_chars": given.get("word_chars", ""),
        "utf8": bool(given.get("utf8", True)),
        "strict": bool(given.get("strict")),
        "engine": given.get("engine", "auto"),
        "threads": None if threads is None else _number("threads", threads, 1),
        "devices": None if devices is None else tuple(_number("a device", each, 0) for each in devices),
    }
    for name in given:
        if name not in options:
            raise TypeError(f"unknown option {name!r} (there are: {', '.join(options)})")
    if not isinstance(options["word_chars"], str):
        raise TypeError("word_chars must be a str")
    if options["word_chars"] and not options["whole_words"]:
        raise ValueError("word_chars needs whole_words=True")
    return options


def translate(options: Options, trim: bool) -> tuple[int, str, int, int, bytes]:
    """The last arguments of NativeList. The flags have the values of manygrep.h."""
    flags = (
        1 * options["ignore_case"]
        | 2 * options["whole_words"]
        | 4 * options["whole_lines"]
        | 8 * options["utf8"]
        | 16 * options["strict"]
        | _TRIM * trim
    )
    devices = array("i", options["devices"] or ()).tobytes()
    return flags, options["word_chars"], _ENGINES[options["engine"]], options["threads"] or 0, devices


def _number(name: str, given: int, least: int) -> int:
    number = operator.index(given)
    if not least <= number <= _MOST:
        raise ValueError(f"{name} must be from {least} to {_MOST}, not {number}")
    return number
