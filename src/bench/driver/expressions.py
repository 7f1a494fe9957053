"""The section on lists of expressions: manygrep over the whole text, and on one thread beside its peers.

Everything counts matching lines. A peer may have searched less than the others, so its count is held
against manygrep's over just those bytes.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import engines
from commands import (
    Search,
    command_for,
    counted_lines,
    counting,
    on_both_engines,
    program_for,
    take,
    time_command,
    time_runs,
)
from results import MIB, Result
from runner import Runner, Step
from workloads import Workload

SECTION = "expressions"
BASELINES = ["hyperscan", "pcre2"]
GREPS = ["ripgrep", "ugrep"]
ONE_THREAD = "one thread"
ONE_THREAD_SIZE = 32 * MIB
SHORTER = 32  # a grep that passes the time limit tries again on one part in so many

# ripgrep turns to PCRE2 for syntax that its own engine lacks, and its usual limits are too low for a list.
RIPGREP_FLAGS = ["--engine=auto", "--regex-size-limit=2G", "--dfa-size-limit=2G"]

ESCAPE_OR_BRACKETS = re.compile(rb"\\.|\[(\^?)(\]?(?:\[:\w+:\]|[^]])*)\]")
GNU_ESCAPES = {rb"\<": rb"\b(?=\w)", rb"\>": rb"\b(?<=\w)", rb"\`": b"^", rb"\'": b"$"}

# ripgrep 13 refuses a backslash before these.
NEEDLESS_ESCAPES = {b"\\%c" % byte: b"\\x%02x" % byte for byte in b" !\"%',/:;<=>@_`"}


def in_perl_syntax(part: re.Match[bytes]) -> bytes:
    """In the brackets of -E, a backslash or a bracket stands for itself. Hyperscan takes `[:` for a name."""
    if part[2] is None:
        return GNU_ESCAPES.get(part[0], part[0])
    members = re.sub(rb"(\[:\w+:\])|[][\\]|^[:.=]", lambda member: member[1] or b"\\" + member[0], part[2])
    return b"[" + part[1] + members + b"]"


def for_greps(expression: bytes) -> bytes:
    """They join a list with `|`, so a group keeps a flag such as (?i) to its own expression."""
    spelt = re.sub(rb"\\.", lambda escape: NEEDLESS_ESCAPES.get(escape[0], escape[0]), expression)
    return b"(?:%s)" % spelt if b"(?" in spelt else spelt


def list_for_peers(runner: Runner, workload: Workload, respell: Callable[[bytes], bytes] = bytes) -> str:
    path = runner.settings.folder / "peers.list"
    with open(workload.list, "rb") as lines, path.open("wb") as copy:
        for line in filter(None, (line.rstrip(b"\r\n") for line in lines)):
            spelt = ESCAPE_OR_BRACKETS.sub(in_perl_syntax, line) if workload.flags == "-E" else line
            copy.write(respell(spelt) + b"\n")
    return str(path)


class Comparison:
    """The searches of one workload on one thread. It keeps manygrep's count for each size of text."""

    def __init__(self, runner: Runner, workload: Workload) -> None:
        self.runner = runner
        self.workload = workload
        self.size = min(ONE_THREAD_SIZE, runner.settings.grep_size, workload.size)
        self.counts: dict[int, list[int]] = (
            {} if workload.lines is None else {workload.size: [workload.lines]}
        )

    def search(self, size: int) -> Search:
        lines = self.counts.setdefault(size, [])
        return Search(
            SECTION, self.workload, [self.workload.prefix(size)], ONE_THREAD, stats=True, lines=lines
        )

    def checked(self, result: Result) -> Result:
        if not result.measured:
            return result
        search = self.search(result.bytes)
        if not search.lines:
            outcome = self.runner.run(command_for(self.runner, search, "cpu") or [], math.inf)
            if outcome.status not in (0, 1):
                return replace(result, state="failed", note=f"not checked: {outcome.complaint}")
            search.lines.append(counted_lines(outcome))
        if result.count != search.lines[0]:
            return replace(result, state="failed", note=f"counts {result.count} lines, not {search.lines[0]}")
        return result

    def time_own(self) -> list[Result]:
        return time_command(self.runner, self.search(self.size), "cpu-one")

    def time_baseline(self, tool: str) -> list[Result]:
        settings = self.runner.settings
        entries = list_for_peers(self.runner, self.workload)
        text = str(self.workload.prefix(self.size))
        job = replace(self.workload, list=entries, text=text, flags="-P", lines=None)
        limits = [f"--time-limit={settings.build_limit}", f"--memory-limit={settings.memory_limit}"]
        (row,) = engines.measure(self.runner, job, [f"{tool}-one"], math.inf, limits)
        return [self.checked(replace(row, section=SECTION, name=tool, case=ONE_THREAD))]

    def time_grep(self, tool: str) -> list[Result]:
        blank = Result(SECTION, self.workload.name, tool, ONE_THREAD)
        program = program_for(self.runner, tool)
        if not program:
            return [replace(blank, state="cannot", note="not installed")]
        program += RIPGREP_FLAGS if tool == "ripgrep" else [self.workload.flags]
        program += ["-a", "-c", "-f", list_for_peers(self.runner, self.workload, for_greps)]
        for size in self.size, max(1, self.size // SHORTER):
            search = replace(self.search(size), lines=[])
            (result,) = time_runs(self.runner, search, blank, [*program, str(search.texts[0])], counts=True)
            if result.state != "over":
                break
        return [self.checked(result)]


def run(runner: Runner, workloads: list[Workload]) -> None:
    """The peers come last, since they take far the longest."""
    own: list[tuple[Search, str, Step]] = []
    peers: list[tuple[Search, str, Step]] = []
    for workload in workloads:
        whole = counting(SECTION, workload, Path(workload.text))
        comparison = Comparison(runner, workload)
        own += [*on_both_engines(runner, whole), (whole, "cpu-one", comparison.time_own)]
        peers += [(whole, tool, partial(comparison.time_baseline, tool)) for tool in BASELINES]
        peers += [(whole, tool, partial(comparison.time_grep, tool)) for tool in GREPS]
    take(runner, SECTION, own + peers)
