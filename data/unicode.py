#!/usr/bin/env python3
"""Writes src/list/builders/unicode_data.h from the C library's C.UTF-8 locale, which is what grep goes by.

python3 data/unicode.py > src/list/builders/unicode_data.h
"""

import ctypes
import locale
import platform
import textwrap
from collections import defaultdict

CODES = range(0x110000)
LIBC = ctypes.CDLL(None)


def word_intervals() -> list[list[int]]:
    """[first, last] for each run of alphanumeric characters."""
    intervals: list[list[int]] = []
    for code in filter(LIBC.iswalnum, CODES):
        if intervals and intervals[-1][1] == code - 1:
            intervals[-1][1] = code
        else:
            intervals.append([code, code])
    return intervals


def folds() -> dict[int, int]:
    """Characters with one upper case all fold to the shortest of them, and among those to the lower case."""
    classes = defaultdict(list)
    for code in CODES:
        if (upper := LIBC.towupper(code)) != code:
            classes[upper].append(code)
    result = {}
    for upper, others in classes.items():
        members = [upper, *others]
        target = min((len(chr(code).encode()), code != LIBC.towlower(upper), code) for code in members)[2]
        result |= {code: target for code in members if code != target}
    return result


def fold_intervals() -> list[list[int]]:
    """[first, last, step, distance] for each evenly spaced run of characters that move by one distance."""
    intervals: list[list[int]] = []
    for code, target in sorted(folds().items()):
        if intervals:
            first, last, step, distance = intervals[-1]
            if distance == target - code and code - last in ((1, 2) if first == last else (step,)):
                intervals[-1] = [first, code, code - last, distance]
                continue
        intervals.append([code, code, 1, target - code])
    return intervals


def array(declaration: str, rows: list[list[int]]) -> str:
    cells = " ".join("{" + ",".join(map(str, row)) + "}," for row in rows)
    return f"static const {declaration} = {{\n{textwrap.fill(cells, 110)}\n}};"


def main() -> None:
    locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
    library = " ".join(platform.libc_ver())
    print(f"/* Made by data/unicode.py from the Unicode character properties in {library}. Do not edit. */")
    print("/* clang-format off */\n#include <stdint.h>\n")
    print(array("struct { int32_t first, last; } word_intervals[]", word_intervals()), end="\n\n")
    print(array("struct { int32_t first, last, step, distance; } fold_intervals[]", fold_intervals()))


if __name__ == "__main__":
    main()
