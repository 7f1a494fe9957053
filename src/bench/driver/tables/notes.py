"""The text before and after the tables of one kind of hardware."""

from __future__ import annotations

from collections import defaultdict

from results import Machine, Result


def gaps(machine: Machine) -> str:
    """Why a cell has no figure."""
    reasons: dict[str, list[Result]] = defaultdict(list)
    for result in machine.results.values():
        if result.state in ("cannot", "failed"):
            reasons[result.note].append(result)
    lines = [
        f"- {', '.join(dict.fromkeys(r.name for r in found))} on "
        f"{', '.join(dict.fromkeys(r.workload for r in found))}: {note}\n"
        for note, found in reasons.items()
    ]
    return f"### Without a figure\n\n{''.join(lines)}\n" if lines else ""


def introduction(machine: Machine) -> str:
    versions = {name: version for sitting in machine.sittings for name, version in sitting.versions.items()}
    for prefix, name in ("hyperscan", "Hyperscan"), ("pcre2", "PCRE2"):
        for result in machine.results.values():
            if result.measured and result.name.startswith(prefix):
                versions[name] = result.note.removeprefix("version ").partition(",")[0]
    runs = dict.fromkeys(f"- {sitting.date}: `{sitting.command}`\n" for sitting in machine.sittings)
    tools = ", ".join(f"{name} {version}" for name, version in versions.items())
    return (
        f"## {machine.hardware}\n\n{tools}. Measured by `python3 src/bench/driver` with:\n\n{''.join(runs)}\n"
        "Figures are medians. Brackets give the text's size where it is less than the table's, and half the\n"
        "distance between the quartiles where that is over 5%.\n\n"
    )
