"""Timing whole commands, manygrep's and other greps', and the sections that do so over plain text."""

from __future__ import annotations

import math
import re
import shutil
import statistics
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from process import Outcome
from results import KIB, Result
from runner import Runner, Step
from workloads import Workload

MOST_RUNS = 25

BOTH_ENGINES = ["gpu", "cpu"]
ENGINES = ["auto", *BOTH_ENGINES]
OWN = {engine: [f"--engine={engine}"] for engine in ENGINES}
OWN |= {"cpu-one": ["--engine=cpu", "-j1"], "cpu-two": ["--engine=cpu", "-j2"]}
OTHERS = {
    "grep": ["grep"],
    "ripgrep": ["rg", "--no-config", "--no-unicode", "-j1"],
    "ugrep": ["ugrep", "-U", "-J1"],
}
TOOLS = [*OWN, *OTHERS]

OUTPUTS = {"ioc100k": "-v", "w100k": "-ob", "ioc1m": "-n"}
TALLIES = ["--count-entries", "--unmatched"]


@dataclass
class Search:
    """What the tools of one comparison all do. Every count must equal the first in `lines`, and joins them."""

    section: str
    workload: Workload
    texts: list[Path]
    case: str = ""
    flag: str = "-c"
    stats: bool = False  # whether the search is also timed without the start-up
    lines: list[int] = field(default_factory=list)
    size: int = 0  # of the text, where the files are compressed


def counting(section: str, workload: Workload, text: Path, case: str = "") -> Search:
    lines = [] if workload.lines is None else [workload.lines]
    return Search(section, workload, [text], case, stats=True, lines=lines, size=workload.size)


def note_version(runner: Runner, tool: str, command: list[str]) -> None:
    version = re.search(r"\d+(\.\d+)+", runner.run(command, math.inf).output)
    runner.sitting.versions[tool] = version[0] if version else "of unknown version"


def program_for(runner: Runner, tool: str) -> list[str] | None:
    if tool in OWN:
        return [str(runner.settings.programs / "manygrep"), *OWN[tool]]
    name, *flags = OTHERS[tool]
    path = shutil.which(name)
    if path and tool not in runner.sitting.versions:
        note_version(runner, tool, [path, "--version"])
    return [path, *flags] if path else None


def in_shell(runner: Runner, line: str) -> list[str]:
    """Under `timeout`, because a shell that is stopped would leave its children running."""
    limit = f"{runner.settings.command_limit + 1:g}"
    return ["/usr/bin/env", "timeout", "--signal=KILL", limit, "sh", "-c", line]


def counted_lines(outcome: Outcome) -> int:
    """With several files, each count follows a name. ripgrep prints none for 0."""
    return sum(int(line.rpartition(":")[2]) for line in outcome.output.splitlines())


def check_counts(result: Result, search: Search, outcomes: list[Outcome]) -> Result:
    for count in map(counted_lines, outcomes):
        search.lines.append(count)
        if count != search.lines[0]:
            return replace(result, state="failed", note=f"counts {count} lines, not {search.lines[0]}")
    return replace(result, returns="lines", count=search.lines[0])


def stated_seconds(stage: str, outcomes: list[Outcome]) -> float:
    """The median of what --stats says, or 0 without it."""
    stated = re.findall(rf"^{stage}: +([\d.]+) s", "".join(each.errors for each in outcomes), re.MULTILINE)
    return statistics.median(map(float, stated)) if stated else 0


def summarise(result: Result, search: Search, outcomes: list[Outcome]) -> Result:
    if not result.measured:
        return result
    result.bytes = search.size or sum(text.stat().st_size for text in search.texts)
    rates = sorted(float(f"{result.bytes / outcome.seconds / 1e9:.6g}") for outcome in outcomes)
    result.runs = len(rates)
    result.rate = statistics.median(rates)
    result.low_rate, result.high_rate = rates[len(rates) // 4], rates[-1 - len(rates) // 4]
    result.memory = max(outcome.peak_memory for outcome in outcomes)
    result.search_seconds = stated_seconds("search", outcomes)
    result.build_seconds = stated_seconds("list", outcomes)
    return result


def time_runs(
    runner: Runner, search: Search, result: Result, command: list[str], counts: bool
) -> list[Result]:
    settings = runner.settings
    # CUDA reserves far more addresses than memory, so only the other greps can be limited in them.
    memory = settings.memory_limit if result.name.removesuffix("-z") in OTHERS else 0
    # The first reading of a new file can take several times as long as later ones.
    is_cold = result.name in OWN and not runner.warm_texts.issuperset(search.texts)
    if is_cold and runner.run(command, settings.command_limit, discard=True).status in (0, 1):
        runner.warm_texts.update(search.texts)
    outcomes: list[Outcome] = []
    while len(outcomes) < MOST_RUNS and sum(outcome.seconds for outcome in outcomes) < settings.budget:
        outcome = runner.run(command, settings.command_limit, memory, discard=not counts)
        if outcome.timed_out:
            return [replace(result, state="over", note=f"over {settings.command_limit:g} s")]
        if outcome.status not in (0, 1):
            excused = result.name not in OWN or (result.name == "gpu" and not runner.has_gpu)
            return [replace(result, state="cannot" if excused else "failed", note=outcome.complaint)]
        outcomes.append(outcome)
    return [summarise(check_counts(result, search, outcomes) if counts else result, search, outcomes)]


def command_for(runner: Runner, search: Search, tool: str) -> list[str] | None:
    program = program_for(runner, tool)
    if not program:
        return None
    flags = search.workload.flags.split()
    command = [*program, "-a", *["-F"] * {"-E", "-P"}.isdisjoint(flags), search.flag, *flags]
    command += ["--stats"] * search.stats + ["-r"] * search.texts[0].is_dir()
    entries = search.workload.list
    command += [f"--lists-in={entries}"] if Path(entries).is_dir() else ["-f", entries]
    return [*command, *map(str, search.texts)]


def time_command(runner: Runner, search: Search, tool: str) -> list[Result]:
    result = Result(search.section, search.workload.name, tool, search.case)
    command = command_for(runner, search, tool)
    if not command:
        return [replace(result, state="cannot", note="not installed")]
    return time_runs(runner, search, result, command, counts=search.flag == "-c")


def take(runner: Runner, section: str, steps: list[tuple[Search, str, Step]], jobs: int = 1) -> None:
    """Takes the steps whose tool is among those that were asked for."""
    chosen = [
        (f"{search.workload.name} {search.case}".strip(), step)
        for search, tool, step in steps
        if tool in runner.settings.tools
    ]
    runner.take_steps(section, chosen, jobs)


def with_tools(runner: Runner, search: Search, tools: list[str]) -> list[tuple[Search, str, Step]]:
    return [(search, tool, partial(time_command, runner, search, tool)) for tool in tools]


def on_both_engines(runner: Runner, search: Search) -> list[tuple[Search, str, Step]]:
    return with_tools(runner, search, BOTH_ENGINES)


def compare(runner: Runner, searches: list[tuple[Search, list[str]]], jobs: int = 1) -> None:
    steps = [step for search, tools in searches for step in with_tools(runner, search, tools)]
    take(runner, searches[0][0].section, steps, jobs)


def run_whole(runner: Runner, workloads: list[Workload]) -> None:
    searches = [
        Search("whole", each, [Path(each.text)], lines=[] if each.lines is None else [each.lines])
        for each in workloads
    ]
    compare(runner, [(search, ENGINES) for search in searches])


def run_greps(runner: Runner, workloads: list[Workload]) -> None:
    """Each command takes one thread, so several can run at a time."""
    searches = [Search("greps", each, [each.prefix(runner.settings.grep_size)]) for each in workloads]
    compare(runner, [(search, ["cpu-one", *OTHERS]) for search in searches], runner.settings.jobs)


def run_output(runner: Runner, workloads: list[Workload]) -> None:
    searches = [
        Search(
            "output", each, [Path(each.text)], case=OUTPUTS[each.name], flag=OUTPUTS[each.name], stats=True
        )
        for each in workloads
    ]
    compare(runner, [(search, ENGINES) for search in searches])


def run_tallies(runner: Runner, workloads: list[Workload]) -> None:
    searches = [
        Search("tallies", each, [Path(each.text)], case=flag, flag=flag, stats=True)
        for each in workloads
        for flag in ("-c", *TALLIES)
    ]
    compare(runner, [(search, ["gpu"]) for search in searches])


def run_auto(runner: Runner, workloads: list[Workload]) -> None:
    """A size past the text's is made up by naming the text several times."""
    searches = []
    for workload in workloads:
        for size in runner.settings.auto_sizes:
            texts = [workload.prefix(size)] * max(1, round(size / workload.size))
            tools = ENGINES + ["grep"] * (size <= KIB)
            searches.append((Search("auto", workload, texts, case=str(size)), tools))
    compare(runner, searches)
