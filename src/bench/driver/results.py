"""Results as they are stored: sittings, each with its hardware, in one JSON file."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

FORMAT = 1
KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30


class Trouble(Exception):
    """Ends the driver with a message and status 2."""


@dataclass
class Result:
    """A row of manygrep-bench, or a whole command. Only the state `measured` comes with figures."""

    section: str
    workload: str
    name: str
    case: str = ""  # tells apart what a section runs more than once on a workload
    state: str = "measured"  # or cannot, over, failed
    note: str = ""
    entries: int = 0
    list_bytes: int = 0
    returns: str = ""
    bytes: int = 0
    runs: int = 0
    rate: float = 0  # GB/s: the median, and then the quartiles
    low_rate: float = 0
    high_rate: float = 0
    build_seconds: float = 0
    search_seconds: float = 0  # of a command, without its start-up
    memory: int = 0  # a row's tables, or a command's peak
    count: int = 0

    @property
    def measured(self) -> bool:
        return self.state == "measured"

    @property
    def seconds(self) -> float:
        return self.bytes / self.rate / 1e9

    @property
    def search_rate(self) -> float:
        """GB/s of a command without its start-up, or 0 where that was not timed."""
        return self.bytes / self.search_seconds / 1e9 if self.search_seconds else 0


@dataclass
class Sitting:
    hardware: str
    date: str
    command: str
    versions: dict[str, str] = field(default_factory=dict)
    results: list[Result] = field(default_factory=list)


def load(paths: Iterable[Path]) -> list[Sitting]:
    sittings = []
    for path in paths:
        try:
            stored = json.loads(path.read_text())
            if stored["format"] != FORMAT:
                raise Trouble(f"{path}: has format {stored['format']}, and this driver reads {FORMAT}")
            for sitting in stored["sittings"]:
                results = [Result(**result) for result in sitting.pop("results")]
                sittings.append(Sitting(**sitting, results=results))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise Trouble(f"{path}: not a file of results: {error}") from error
    return sittings


def spell_result(result: Result) -> str:
    defaults = asdict(Result("", "", ""))
    return json.dumps({name: value for name, value in asdict(result).items() if value != defaults[name]})


def spell_sitting(sitting: Sitting) -> str:
    heading = json.dumps({name: value for name, value in vars(sitting).items() if name != "results"})
    return heading[:-1] + ', "results": [\n' + ",\n".join(map(spell_result, sitting.results)) + "\n]}"


def spell(sittings: list[Sitting]) -> str:
    """JSON with a result a line, so that it makes readable diffs."""
    return f'{{"format": {FORMAT}, "sittings": [\n' + ",\n".join(map(spell_sitting, sittings)) + "\n]}\n"


def save(sittings: list[Sitting], path: Path) -> None:
    draft = path.with_name(path.name + ".new")
    draft.write_text(spell(sittings))
    draft.replace(path)


class Machine:
    """All that was measured on one kind of hardware. A later result replaces an earlier one."""

    def __init__(self, sittings: list[Sitting]) -> None:
        self.hardware = sittings[0].hardware
        self.sittings = sittings
        self.results = {(r.section, r.workload, r.name, r.case): r for s in sittings for r in s.results}

    def get(self, section: str, workload: str, name: str, case: str = "") -> Result | None:
        return self.results.get((section, workload, name, case))

    def section(self, section: str) -> list[Result]:
        return [result for result in self.results.values() if result.section == section]


def by_hardware(sittings: list[Sitting]) -> list[Machine]:
    kinds = dict.fromkeys(sitting.hardware for sitting in sittings)
    return [Machine([sitting for sitting in sittings if sitting.hardware == kind]) for kind in kinds]


def spell_size(size: int) -> str:
    """Rounded, since a text ends with its last whole line a few bytes short of a round size."""
    for unit, name in (GIB, "GiB"), (MIB, "MiB"):
        if size >= unit * 0.9995:
            return f"{size / unit:.4g} {name}"
    return f"{size / KIB:.4g} KiB"
