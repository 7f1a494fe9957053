"""The section on compressed text: manygrep over each form, beside other greps and beside decoders alone."""

from __future__ import annotations

import os
import shlex
import shutil
from dataclasses import replace
from functools import partial

import forms
from commands import ENGINES, Search, in_shell, time_command, time_runs
from results import Result
from runner import Runner, Step
from workloads import Workload

WORKLOADS = ["ioc1m", "w100k"]
PRINTING = ["-n", "-v"]  # beside -c, over one gzip file with ioc1m's few hits

# Each line is for a shell. Those that count lines get the list and the files, and the others only the files.
RIVALS = {
    "ripgrep-z": ("rg", "rg --no-config --no-unicode -z {search} {files}"),
    "ugrep-z": ("ugrep", "ugrep -U -z {search} {files}"),
    "rapidgzip-pipe": ("rapidgzip", "rapidgzip -d -c {files} | {manygrep} {search}"),
    "rapidgzip": ("rapidgzip", "rapidgzip -d -o /dev/null {files}"),
    "zstd": ("zstd", "printf '%s\\0' {files} | xargs -0 -n4 -P{cores} zstd -q -t"),
    "pzstd": ("pzstd", "pzstd -q -t -p{cores} {files}"),
}
DECODERS = {"gz": "rapidgzip", "zst": "zstd", "zst-64": "zstd", "pzstd": "pzstd"}
GREPS = ["ripgrep-z", "ugrep-z"]


def search_in(runner: Runner, workload: Workload, form: str, size: int, times: int = 1) -> Search:
    text = workload.prefix(size)
    folder = forms.provide(form, text)
    texts = [folder] if form == "gz-small" else sorted(folder.iterdir())
    return Search("compressed", workload, texts * times, form, stats=True, size=text.stat().st_size * times)


def time_rival(runner: Runner, search: Search, tool: str) -> list[Result]:
    result = Result(search.section, search.workload.name, tool, search.case)
    program, line = RIVALS[tool]
    if not shutil.which(program):
        return [replace(result, state="cannot", note="not installed")]
    command = line.format(
        search=shlex.join(["-a", "-F", "-c", *search.workload.flags.split(), "-f", search.workload.list]),
        files=shlex.join(map(str, search.texts)),
        manygrep=shlex.quote(str(runner.settings.programs / "manygrep")),
        cores=len(os.sched_getaffinity(0)),
    )
    return time_runs(runner, search, result, in_shell(runner, command), counts="{search}" in line)


def steps_for(runner: Runner, workload: Workload, form: str) -> list[tuple[Search, str]]:
    """Compressing takes far longer than searching, so all forms but the first hold a quarter of the text."""
    quarter = workload.size // 4
    if form == "gz":
        search = search_in(runner, workload, form, workload.size)
        search.lines = [] if workload.lines is None else [workload.lines]
        short = search_in(runner, workload, form, min(runner.settings.grep_size, workload.size))
        short.case = "gz-short"
        steps = [(search, tool) for tool in (*ENGINES, "rapidgzip", "rapidgzip-pipe")]
        steps += [(short, tool) for tool in ("auto", "cpu-one", "cpu-two", *GREPS)]
        for flag in PRINTING if workload.name == "ioc1m" else []:
            printing = Search(
                "compressed", workload, search.texts, f"gz {flag}", flag, True, size=search.size
            )
            steps.append((printing, "gpu"))
        return steps
    if form == "gz-small":
        search = search_in(runner, workload, form, min(forms.SMALL_FILE * forms.MOST_SMALL_FILES, quarter))
    else:
        search = search_in(runner, workload, form, quarter, 1 if form == "zst" else 4)
    return [(search, tool) for tool in ("gpu", "cpu", DECODERS.get(form)) if tool]


def run(runner: Runner, workloads: list[Workload]) -> None:
    steps: list[tuple[str, Step]] = []
    for workload in workloads:
        for form in runner.settings.forms:
            if forms.WRITERS[form] and not shutil.which(forms.WRITERS[form]):
                note = f"{forms.WRITERS[form]} is not installed"
                runner.keep([Result("compressed", workload.name, "cpu", form, "cannot", note)])
                continue
            runner.say(f"compressed: providing {workload.name} as {form}")
            steps += [
                (
                    f"{workload.name} {search.case}",
                    partial(time_rival if tool in RIVALS else time_command, runner, search, tool),
                )
                for search, tool in steps_for(runner, workload, form)
                if tool in runner.settings.tools
            ]
    runner.take_steps("compressed", steps)
