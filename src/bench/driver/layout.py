"""Spelling figures, and laying them out as Markdown."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable

from results import Result

ABSENT = "–"


def figure(value: float, unit: str = "") -> str:
    """Three significant digits, and never an exponent. 0 stands for no value."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}{unit}" if value > 0 else ABSENT


def percent(fraction: float) -> str:
    return f"{fraction:.0%}" if fraction > 0 else ABSENT


def duration(seconds: float) -> str:
    return figure(seconds * 1e3, " ms") if seconds < 1 else figure(seconds, " s")


def cell(result: Result | None, spell: Callable[[Result], str]) -> str:
    if not result:
        return ABSENT
    if result.measured:
        return spell(result)
    return {"over": result.note, "cannot": "cannot run", "failed": "**failed**"}[result.state]


def ratio(result: Result | None, *others: Result | None) -> float:
    """How much faster than the fastest of the others; 0 if there is nothing to compare."""
    rates = [other.rate for other in others if other and other.measured]
    return result.rate / max(rates) if result and result.measured and rates else 0


def geometric_mean(what: str, ratios: list[float]) -> str:
    known = [value for value in ratios if value > 0]
    if not known:
        return ""
    return f" {what}: {figure(statistics.geometric_mean(known), '×')} in the geometric mean of {len(known)}."


def table(title: str, caption: str, heading: list[str], rows: list[list[str]]) -> str:
    """Leaves out the rows and columns with nothing in them, and so perhaps the whole."""
    rows = [row for row in rows if any(text != ABSENT for text in row[1:])]
    columns = [i for i in range(len(heading)) if any(row[i] != ABSENT for row in rows)]
    rule = ["---", *["--:"] * (len(heading) - 1)]
    lines = ["| " + " | ".join(row[i] for i in columns) + " |\n" for row in [heading, rule, *rows]]
    return f"### {title}\n\n{caption}\n\n{''.join(lines)}\n" if rows else ""
