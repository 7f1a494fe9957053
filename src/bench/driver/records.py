"""The sections on records and hosts: whole commands that search fields, reads and logs, with their lists' times."""

from __future__ import annotations

import itertools
import shlex
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import forms
from commands import (
    Search,
    check_counts,
    command_for,
    counting,
    in_shell,
    note_version,
    on_both_engines,
    take,
    time_runs,
)
from results import Result
from runner import Runner
from workloads import FEEDS, READS, Workload

PEER = "seqkit"
SOURCES = "--json=text,sources"


def time_printing(runner: Runner, search: Search, tool: str, command: list[str]) -> list[Result]:
    """The timed runs print to /dev/null. One more prints to `wc -l`, for the check."""
    result = Result(search.section, search.workload.name, tool, search.case)
    (timed,) = time_runs(runner, search, result, command, counts=False)
    if not timed.measured:
        return [timed]
    counted = runner.run(in_shell(runner, f"{shlex.join(command)} | wc -l"), runner.settings.command_limit)
    if counted.timed_out:
        return [replace(result, state="over", note=f"over {runner.settings.command_limit:g} s")]
    result = check_counts(result, search, [counted])
    return [replace(timed, returns=result.returns, count=result.count) if result.measured else result]


def time_own_printing(runner: Runner, search: Search, tool: str) -> list[Result]:
    return time_printing(runner, search, tool, command_for(runner, search, tool) or [])


def time_peer(runner: Runner, search: Search) -> list[Result]:
    path = shutil.which(PEER)
    if not path:
        return [Result(search.section, search.workload.name, PEER, search.case, "cannot", "not installed")]
    note_version(runner, PEER, [path, "version"])
    command = [path, "grep", "-j", "1", "-f", search.workload.list, str(search.texts[0])]
    return time_printing(runner, search, PEER, command)


def whole_reads(workload: Workload, size: int) -> Path:
    """A prefix that ends with a read. All reads are as long as the first."""
    with open(workload.text, "rb") as file:
        read_size = sum(map(len, itertools.islice(file, 4)))
    return workload.prefix(max(1, size // read_size) * read_size)


def run_records(runner: Runner, workloads: list[Workload]) -> None:
    steps = []
    for workload in workloads:
        text = Path(workload.text)
        steps += on_both_engines(runner, counting("records", workload, text))
        if workload.name in READS and "gz" in runner.settings.forms:
            runner.say(f"records: providing {workload.name} as gz")
            (packed,) = forms.provide("gz", text).iterdir()
            steps += on_both_engines(runner, counting("records", workload, packed, "gz"))
        if workload.name == "reads1m":
            start = whole_reads(workload, runner.settings.grep_size)
            search = Search("records", workload, [start], "printing", "-h", stats=True)
            steps.append((search, "cpu-one", partial(time_own_printing, runner, search, "cpu-one")))
            steps.append((search, PEER, partial(time_peer, runner, search)))
    take(runner, "records", steps)


def run_hosts(runner: Runner, workloads: list[Workload]) -> None:
    """A planted line has one match, so JSON has as many lines as -c counts."""
    steps = []
    for workload in workloads:
        steps += on_both_engines(runner, counting("hosts", workload, Path(workload.text)))
        if workload.name in FEEDS:
            search = replace(counting("hosts", workload, Path(workload.text), "sources"), flag=SOURCES)
            steps.append((search, "cpu", partial(time_own_printing, runner, search, "cpu")))
    take(runner, "hosts", steps)
