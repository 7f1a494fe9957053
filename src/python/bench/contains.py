"""Times List.contains_column against Polars' contains_any, on one thread and on the same Series.

Usage: contains.py TEXT LIST...   Prints a table of CPU times, each the best of several runs.

The rows are the text's lines, and then pieces of 2,000 characters. Polars builds its automaton in every call,
so manygrep's time includes building the list.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import manygrep
from timing import best

PIECE = 2000

# A list that is tiny and yet matches everywhere is the best case for Polars.
TINY_LISTS = {
    "10 common words": ["the", "of", "and", "to", "in", "is", "or", "as", "by", "an"],
    "the letter e": ["e"],
}


def with_manygrep(entries: list[str], series: Any) -> Any:
    return manygrep.List(entries, engine="cpu", threads=1).contains_column(series)


def with_polars(entries: list[str], series: Any) -> Any:
    return series.str.contains_any(entries)


def main(text_path: str, *list_paths: str) -> None:
    os.environ["POLARS_MAX_THREADS"] = "1"  # which Polars reads as it is imported
    import polars as pl

    text = Path(text_path).read_bytes().decode("ascii", "ignore")
    columns = {
        "lines": pl.Series(text.split("\n")),
        "pieces": pl.Series([text[start : start + PIECE] for start in range(0, len(text), PIECE)]),
    }
    lists = {Path(path).stem: Path(path).read_text(encoding="utf-8").splitlines() for path in list_paths}
    print("| Rows | List | Rows that match | manygrep, ms | Polars, ms |\n|---|---|--:|--:|--:|")
    for rows, series in columns.items():
        for name, entries in (lists | TINY_LISTS).items():
            mask = with_manygrep(entries, series)
            if mask.tolist() != with_polars(entries, series).to_list():
                sys.exit(f"the masks differ for {name} in {rows}")
            ours, theirs = (best(search, entries, series) * 1e3 for search in (with_manygrep, with_polars))
            print(f"| {rows} | {name} | {mask.mean():.1%} | {ours:.1f} | {theirs:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
