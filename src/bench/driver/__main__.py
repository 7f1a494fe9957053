"""Runs the benchmarks over the workloads, and writes tables and a chart from what they stored."""

from __future__ import annotations

import argparse
import math
import os
import re
import shlex
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import chart
import commands
import compressed
import engines
import expressions
import forms
import given
import records
import results
import tables
import workloads
from results import GIB, Sitting, Trouble
from runner import Runner, Settings

# Each section, and the workloads that it takes.
SECTIONS: dict[str, tuple[Callable[[Runner, list[workloads.Workload]], None], list[str]]] = {
    "gpu": (engines.run_gpu, workloads.PLAIN),
    "cpu": (engines.run_cpu, workloads.STANDARD),
    "lists": (engines.run_lists, workloads.LISTS),
    "whole": (commands.run_whole, workloads.STANDARD),
    "greps": (commands.run_greps, workloads.STANDARD),
    "output": (commands.run_output, list(commands.OUTPUTS)),
    "tallies": (commands.run_tallies, workloads.SPARSE),
    "auto": (commands.run_auto, ["w1k", "ioc1m"]),
    "compressed": (compressed.run, compressed.WORKLOADS),
    "records": (records.run_records, workloads.RECORDS),
    "hosts": (records.run_hosts, workloads.HOSTS),
    "expressions": (expressions.run, [*workloads.EXPRESSIONS, workloads.GIVEN]),
}
TOOLS = [*commands.TOOLS, *compressed.RIVALS, records.PEER, *expressions.BASELINES]

# A sitting keeps its flags, but for these paths, which mean nothing on another machine.
PLACES = ("--programs=", "--folder=", "--expressions=", "--sources=")

PRINTERS: dict[str, tuple[Callable[[list[Sitting]], str], str]] = {
    "merge": (results.spell, "print several files of results as one"),
    "tables": (tables.write, "print the results as Markdown tables"),
    "chart": (chart.draw, "print throughput against list size as SVG"),
}


def size(text: str) -> int:
    parts = re.fullmatch(r"([1-9]\d*)([KMG]?)", text)
    if not parts:
        raise argparse.ArgumentTypeError(f"{text}: expected a number above 0, perhaps with K, M or G")
    return int(parts[1]) << 10 * " KMG".index(parts[2] or " ")


def sizes(text: str) -> list[int]:
    return [size(part) for part in text.split(",")]


def seconds(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"{text}: expected seconds above 0")
    return float(text)


def names(known: list[str], text: str) -> list[str]:
    for name in text.split(","):
        if name not in known:
            raise argparse.ArgumentTypeError(f'no "{name}" (there are: {", ".join(known)})')
    return text.split(",")


def workload_names(text: str) -> list[str]:
    return names(workloads.ALL, text.replace("standard", ",".join(workloads.STANDARD)))


def sections(text: str) -> dict[str, float]:
    parts = (part.partition(":") for part in text.split(","))
    return {names(list(SECTIONS), name)[0]: seconds(limit) if limit else math.inf for name, _, limit in parts}


def add_run_flags(parser: argparse.ArgumentParser) -> None:
    def flag(name: str, parse: Callable[[str], object], default: object, meaning: str) -> None:
        parser.add_argument(name, type=parse, default=default, help=f"{meaning} (default: {default})")

    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") // GIB
    jobs = max(1, min(len(os.sched_getaffinity(0)) // 2, gibibytes // 16))
    parser.add_argument("output", type=Path, help="the file of results, to which a sitting is added")
    flag("--programs", Path, "build", "holds manygrep, manygrep-bench and manygrep-generate")
    flag("--folder", Path, "build/bench", "for the workloads, which are kept")
    flag("--expressions", Path, None, "a folder of lists of expressions, each with a sample of text")
    flag("--sources", Path, "/usr/include", "a folder of source code for identifiers and lines")
    flag("--sections", sections, ",".join(SECTIONS), "in order, each perhaps with :SECONDS as its most")
    flag(
        "--workloads",
        workload_names,
        ",".join(["standard", *workloads.ALL[len(workloads.STANDARD) :]]),
        "to run",
    )
    flag("--rows", partial(names, engines.ROWS), ",".join(engines.ROWS), "of gpu, cpu and lists")
    flag("--tools", partial(names, TOOLS), ",".join(TOOLS), "of the other sections")
    flag("--forms", partial(names, list(forms.WRITERS)), ",".join(forms.WRITERS), "of compressed and records")
    flag("--size", size, "8G", "of each text")
    flag("--memory-size", size, "1G", "of the text for the rows that hold it in memory")
    flag("--grep-size", size, "256M", "of the text for greps and seqkit")
    flag("--lists-size", size, "256M", "of the texts for lists, unless --size is less")
    flag("--auto-sizes", sizes, "1K,1M,64M,1G,8G,32G", "of the texts for auto")
    flag("--budget", seconds, 0.3, "seconds of timed runs for each figure")
    flag("--build-limit", seconds, 90, "seconds for a baseline's build")
    flag("--command-limit", seconds, 30, "seconds for a command")
    flag("--memory-limit", size, f"{max(1, min(16, gibibytes // 2))}G", "for a baseline or another grep")
    flag("--jobs", size, jobs, "workloads whose baselines build at a time, and greps that run at a time")


def generated(settings: Settings, needed: list[str]) -> dict[str, workloads.Workload]:
    """The workloads of `lists` have a folder to themselves, since their texts have another size."""
    usual = [name for name in needed if name not in workloads.LISTS]
    smaller = [name for name in needed if name in workloads.LISTS]
    made = workloads.provide(settings.programs, settings.folder, settings.size, usual) if usual else {}
    if smaller:
        most = min(settings.size, settings.lists_size)
        made |= workloads.provide(
            settings.programs, settings.folder / "lists", most, smaller, settings.sources
        )
    return made


def run(settings: Settings) -> int:
    taken = {
        section: [name for name in dict.fromkeys(settings.workloads) if name in SECTIONS[section][1]]
        for section in settings.sections
    }
    lists = []
    if workloads.GIVEN in taken.get("expressions", []):
        taken["expressions"].remove(workloads.GIVEN)
        lists = given.lists_in(settings.expressions) if settings.expressions else []
        taken["expressions"] += [entries.stem for entries in lists]
    if not any(taken.values()):
        raise Trouble(
            "these sections take none of these workloads; docs/internals/benchmark.md says which do"
        )
    settings.folder = settings.folder.resolve()
    settings.folder.mkdir(parents=True, exist_ok=True)
    earlier = results.load([settings.output] if settings.output.exists() else [])
    flags = [word for word in sys.argv[2:] if word.startswith("--") or Path(word) != settings.output]
    flags = [word for word in flags if not word.startswith(PLACES)]
    sitting = Sitting("", time.strftime("%Y-%m-%d"), shlex.join(["run", *flags]))
    runner = Runner(settings, [*earlier, sitting])
    engines.describe_hardware(runner)
    runner.keep([])

    runner.say(f"{sitting.hardware}; generating what {settings.folder} lacks")
    needed = [name for name in workloads.ALL if any(name in chosen for chosen in taken.values())]
    runner.workloads = generated(settings, needed)
    runner.workloads |= given.provide(lists, settings.folder, settings.size)
    for section, limit in settings.sections.items():
        runner.deadline = time.monotonic() + limit
        if taken[section]:
            SECTIONS[section][0](runner, [runner.workloads[name] for name in taken[section]])

    failures = [result for result in sitting.results if result.state == "failed"]
    for result in failures:
        runner.say(f"FAILED: {result.workload}, {result.name}: {result.note}")
    return 1 if failures else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="driver", description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    add_run_flags(actions.add_parser("run", help="measure, and store the results as JSON"))
    for name, (_, meaning) in PRINTERS.items():
        actions.add_parser(name, help=meaning).add_argument("files", type=Path, nargs="+")
    arguments = vars(parser.parse_args())
    action = arguments.pop("action")
    try:
        if action == "run":
            return run(Settings(**arguments))
        sys.stdout.buffer.write(PRINTERS[action][0](results.load(arguments["files"])).encode())
    except (Trouble, OSError) as error:
        print(f"driver: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
