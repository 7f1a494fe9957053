"""The cells that several tables spell in the same way."""

from __future__ import annotations

from collections.abc import Iterable

from layout import cell, duration, figure
from results import MIB, Machine, Result, spell_size


def usual_size(machine: Machine, section: str, lines: bool = False) -> int:
    found = [result for result in machine.section(section) if result.returns != "nothing"]
    return max((r.bytes for r in found if section != "rows" or (r.returns == "lines") == lines), default=0)


def rate(machine: Machine, result: Result | None) -> str:
    """Says what sets a figure apart from its table: less text, tallies, or runs that disagree."""

    def spell(found: Result) -> str:
        usual = usual_size(machine, found.section, found.returns == "lines")
        spread = (found.high_rate - found.low_rate) / found.rate
        remarks = ["tallied"] * (found.returns == "tallies")
        remarks += [spell_size(found.bytes)] * (found.bytes < 0.99 * usual)
        remarks += [f"±{spread / 2:.0%}"] * (spread > 0.1)
        return figure(found.rate) + (f" ({', '.join(remarks)})" if remarks else "")

    return cell(result, spell)


def times(found: Iterable[Result | None]) -> list[str]:
    return [cell(result, lambda each: duration(each.seconds)) for result in found]


def search_rates(found: Iterable[Result | None]) -> list[str]:
    return [figure(result.search_rate if result else 0) for result in found]


def list_times(found: Iterable[Result | None]) -> list[str]:
    return [duration(result.build_seconds if result else 0) for result in found]


def peaks(found: Iterable[Result | None]) -> list[str]:
    return [figure(result.memory / MIB if result else 0) for result in found]
