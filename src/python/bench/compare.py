"""Times the package on one thread against the C library, pyahocorasick and ahocorasick_rs.

Usage: compare.py TEXT LIST...   Prints a table of CPU times, each the best of several runs.
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable, Sized
from functools import partial
from pathlib import Path

import ahocorasick
import ahocorasick_rs
import manygrep
from timing import best

Search = Callable[[str], Sized]
LINES = 20_000


def with_manygrep(entries: list[str]) -> Search:
    return manygrep.List(entries, engine="cpu", threads=1).find


def with_pyahocorasick(entries: list[str]) -> Search:
    automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
    for index, entry in enumerate(entries):
        automaton.add_word(entry, index)
    automaton.make_automaton()
    return lambda text: list(automaton.iter(text))


def with_ahocorasick_rs(entries: list[str]) -> Search:
    return partial(ahocorasick_rs.AhoCorasick(entries).find_matches_as_indexes, overlapping=True)


def search_each(search: Search, lines: list[str]) -> None:
    for line in lines:
        search(line)


def c_library_scan(contents: bytes, text: bytes) -> Callable[[], object]:
    """manygrep_find_all takes every core, so this scans on one, with a callback that drops the matches."""
    library = ctypes.CDLL(str(Path(manygrep.__file__).with_name("libmanygrep.so.0")))
    words, scanner, size = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_size_t
    options = (ctypes.c_uint32 * 14)(56, 0, 0, 1, 1)  # manygrep_scanner_options: the CPU, one thread
    drop = ctypes.CFUNCTYPE(ctypes.c_int)(int)
    if library.manygrep_list_parse(
        contents, size(len(contents)), None, ctypes.byref(words)
    ) or library.manygrep_scanner_create(words, options, ctypes.byref(scanner)):
        sys.exit("the C library refused the list")
    return partial(library.manygrep_scan, scanner, text, size(len(text)), 0, drop, None)


def main(text_path: str, *list_paths: str) -> None:
    text = Path(text_path).read_bytes().decode("ascii", "ignore")
    lines = [text[start : start + 100] for start in range(0, 100 * LINES, 100)]
    print(
        "| List | Searcher | Build, ms | One text, MB/s | 100 characters, µs | Matches |\n|---|---|---|---|---|---|"
    )
    for path in map(Path, list_paths):
        entries = path.read_text(encoding="utf-8").splitlines()
        for build in (with_manygrep, with_pyahocorasick, with_ahocorasick_rs):
            search = build(entries)
            print(
                f"| {path.stem} | {build.__name__.removeprefix('with_')} | {best(build, entries) * 1e3:.2f} "
                f"| {len(text) / best(search, text) / 1e6:.0f} "
                f"| {best(search_each, search, lines) / LINES * 1e6:.2f} | {len(search(text))} |"
            )
        # In turns, so that a change in the machine's load falls on both.
        scan, search = c_library_scan(path.read_bytes(), text.encode()), with_manygrep(entries)
        in_c, in_python = map(
            min, zip(*[(best(scan, runs=1), best(search, text, runs=1)) for _ in range(15)])
        )
        print(f"| {path.stem} | manygrep's time over the C library's | | {in_python / in_c:.2f}× | | |")


if __name__ == "__main__":
    main(*sys.argv[1:])
