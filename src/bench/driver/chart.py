"""Throughput against list size, as SVG. It has no background, and its colours suit light and dark pages."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from xml.sax.saxutils import escape

from layout import figure
from results import Machine, Result, Sitting, Trouble, by_hardware
from workloads import INDICATORS, WORDS

WIDTH, TOP, BOTTOM, LEGEND = 880, 64, 384, 660
INSET = 22  # keeps the outer points and their figures inside a panel
INK = "#7a8390"
LEADING = 16


@dataclass(frozen=True)
class Line:
    label: str
    detail: str
    section: str
    name: str
    colour: str
    dashes: str = "none"
    own: bool = False


LINES = [
    Line("manygrep, GPU", "text on the device, all matches", "rows", "gpu-device", "#1f9d55", own=True),
    Line("manygrep, GPU", "from a file, line count", "rows", "gpu-file", "#1f9d55", "7 4", own=True),
    Line("manygrep, CPU", "all threads, all matches", "rows", "cpu-all", "#2f81f7", own=True),
    Line("Hyperscan", "all threads, all matches", "rows", "hyperscan-all", "#d9730d"),
    Line("PCRE2 JIT", "all threads, all matches", "rows", "pcre2-all", "#a371f7"),
    Line("manygrep -c", "one thread, whole command", "greps", "cpu-one", "#2f81f7", "2 4", own=True),
    Line("ripgrep -c", "one thread, whole command", "greps", "ripgrep", "#e5484d", "2 4"),
    Line("ugrep -c", "one thread, whole command", "greps", "ugrep", "#b08800", "2 4"),
    Line("GNU grep -c", "one thread, whole command", "greps", "grep", INK, "2 4"),
]


@dataclass(frozen=True)
class Panel:
    title: str
    workloads: list[str]
    left: int
    right: int
    powers: range  # of ten, along the axis

    def x(self, entries: float) -> float:
        fraction = (math.log10(entries) - self.powers[0]) / (len(self.powers) - 1)
        return self.left + INSET + fraction * (self.right - self.left - 2 * INSET)


PANELS = [
    Panel("Words in prose", WORDS, 64, 400, range(1, 6)),
    Panel("Host names and hashes in logs", INDICATORS, 420, 640, range(5, 8)),
]


def points(machine: Machine, line: Line, workloads: list[str]) -> list[Result]:
    found = (machine.get(line.section, workload, line.name) for workload in workloads)
    return [result for result in found if result and result.measured]


def choose_sources(machines: list[Machine]) -> dict[Line, Machine]:
    """A line comes from one kind of hardware: that with the most points, and of those the latest."""
    sources = {}
    for line in LINES:
        counts = {machine: len(points(machine, line, WORDS + INDICATORS)) for machine in machines[::-1]}
        if any(counts.values()):
            sources[line] = max(counts, key=counts.__getitem__)
    return sources


def height_of(rate: float, powers: range) -> float:
    return BOTTOM - (math.log10(rate) - powers[0]) / (len(powers) - 1) * (BOTTOM - TOP)


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def stroke(line: Line, places: list[tuple[float, float]]) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
    return (
        f'<polyline points="{path}" fill="none" stroke="{line.colour}" stroke-width="{2.6 if line.own else 1.8}" '
        f'stroke-dasharray="{line.dashes}" stroke-linejoin="round"/>'
    )


def grid(panel: Panel, powers: range) -> list[str]:
    rules = [f"M{panel.left} {height_of(10.0**power, powers):.1f}H{panel.right}" for power in powers]
    middle = (panel.left + panel.right) / 2
    parts = [f'<path d="{"".join(rules)}" stroke="{INK}" stroke-opacity="0.25"/>']
    parts.append(text(middle, TOP - 16, panel.title, "middle", ' font-weight="600"'))
    for power in panel.powers:
        label = f"{10 ** (power % 3)}{['', 'k', 'M'][power // 3]}"
        parts.append(text(panel.x(10**power), BOTTOM + 18, label, "middle"))
    return [*parts, text(middle, BOTTOM + 36, "entries in the list", "middle")]


def curve(panel: Panel, line: Line, found: list[Result], powers: range) -> list[str]:
    places = [(panel.x(result.entries), height_of(result.rate, powers)) for result in found]
    parts = [stroke(line, places)] if len(places) > 1 else []
    for (x, y), result in zip(places, found):
        parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{line.colour}"/>')
        if line is LINES[0]:
            parts.append(
                text(x, y - 8, figure(result.rate), "middle", f' fill="{line.colour}" font-weight="600"')
            )
    return parts


def legend(lines: list[Line]) -> list[str]:
    parts = []
    for i, line in enumerate(lines):
        y = TOP + 4 + 37 * i
        parts.append(stroke(line, [(LEGEND, y - 4), (LEGEND + 28, y - 4)]))
        parts.append(text(LEGEND + 36, y, line.label, style=f' fill="{line.colour}" font-weight="600"'))
        parts.append(text(LEGEND + 36, y + 14, line.detail, style=' font-size="11"'))
    return parts


def footnotes(sources: dict[Line, Machine]) -> list[str]:
    labels: dict[str, dict[str, None]] = defaultdict(dict)
    for line, machine in sources.items():
        labels[machine.hardware][line.label] = None
    notes = [f"{hardware}: {'; '.join(names)}" for hardware, names in labels.items()]
    missing = "A missing point was not measured, passed the time limit, or could not run."
    return [*(notes if len(labels) > 1 else labels), missing]


def draw(sittings: list[Sitting]) -> str:
    sources = choose_sources(by_hardware(sittings))
    rates = [r.rate for line, machine in sources.items() for r in points(machine, line, WORDS + INDICATORS)]
    if not rates:
        raise Trouble(f"nothing to draw: the chart takes the workloads {', '.join(WORDS + INDICATORS)}")
    powers = range(math.floor(math.log10(min(rates))), math.floor(math.log10(max(rates))) + 2)
    title = "Throughput in GB/s against the size of the list"
    parts = [text(8, 20, title, style=' font-size="15" font-weight="600"')]
    for power in powers:
        label = f"{10.0**power:,.{max(0, -power)}f}"
        parts.append(text(PANELS[0].left - 6, height_of(10.0**power, powers) + 4, label, "end"))
    for panel in PANELS:
        parts += grid(panel, powers)
        for line, machine in reversed(sources.items()):
            parts += curve(panel, line, points(machine, line, panel.workloads), powers)
    parts += legend(list(sources))
    notes = footnotes(sources)
    parts += [
        text(8, BOTTOM + 60 + LEADING * i, note, style=' font-size="11"') for i, note in enumerate(notes)
    ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {BOTTOM + 54 + LEADING * len(notes)}" '
        f'width="{WIDTH}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join([opening, f"<title>{title}</title>", *parts, "</svg>\n"])
