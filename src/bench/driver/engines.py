"""The sections that run manygrep-bench: the GPU, its variants, the CPU beside the baselines, and other lists."""

from __future__ import annotations

import json
import math
from dataclasses import fields, replace
from functools import partial

from results import Result, Trouble
from runner import Runner, Settings
from workloads import STANDARD, Workload

CEILINGS = ["link", "reader", "device-memory"]
VARIANTS = ["device-i", "device-w", "device-x"]
GPU_ROWS = ["gpu-device", "gpu-pinned", "gpu-memory", "gpu-file"]
CPU_ROWS = ["cpu-one", "cpu-all", "cpu-file", "pcre2-one", "pcre2-all", "hyperscan-one", "hyperscan-all"]
ROWS = GPU_ROWS + VARIANTS + CEILINGS + CPU_ROWS
LIST_ROWS = ["gpu-device", "cpu-all"]

# With the budget, bounds a run of manygrep's own rows. Only a search that has fallen off a cliff meets it.
BUDGETS_PER_ROW = 10


def describe_hardware(runner: Runner) -> None:
    word = runner.settings.folder / "word.txt"
    word.write_text("word\n")
    program = str(runner.settings.programs / "manygrep-bench")
    outcome = runner.run([program, "--json", "--rows=link", "--budget=0.001", str(word), str(word)], math.inf)
    if outcome.status != 0:
        raise Trouble(outcome.complaint)
    found = json.loads(outcome.output)
    runner.has_gpu = bool(found["gpu"])
    cores = f"{found['cpu']}, {found['threads']} threads"
    runner.sitting.hardware = f"{found['gpu']}; {cores}" if found["gpu"] else cores
    runner.sitting.versions["manygrep"] = found["version"]


def measure(
    runner: Runner, workload: Workload, rows: list[str], limit: float, more: list[str]
) -> list[Result]:
    settings = runner.settings
    command = [str(settings.programs / "manygrep-bench"), "--json", f"--rows={','.join(rows)}", *more]
    command += [f"--size={settings.memory_size}", f"--budget={settings.budget}", *workload.flags.split()]
    if workload.lines is not None:
        command.append(f"--lines={workload.lines}")
    outcome = runner.run([*command, workload.list, workload.text], limit)
    result = partial(Result, "rows", workload.name)
    if outcome.timed_out:
        return [result(row, state="over", note=f"over {limit:g} s for all rows") for row in rows]
    if not outcome.output:
        return [result(row, state="failed", note=outcome.complaint) for row in rows]
    kept = {field.name for field in fields(Result)}
    return [
        result(**{key: row[key] for key in row.keys() & kept}) for row in json.loads(outcome.output)["rows"]
    ]


def limit_for(settings: Settings, rows: list[str]) -> float:
    return round(settings.command_limit + BUDGETS_PER_ROW * settings.budget * len(rows), 3)


def run_gpu(runner: Runner, workloads: list[Workload]) -> None:
    """The reader's speed drifts, so it goes with each workload, and the other ceilings with the first."""
    settings = runner.settings
    steps = []
    for workload in workloads:
        rows = GPU_ROWS if workload.name in STANDARD else ["gpu-device", "gpu-file"]
        rows = rows + (VARIANTS if workload.name in [*STANDARD, "russian10k", "chinese10k"] else [])
        rows = [
            row
            for row in rows + (CEILINGS if workload is workloads[0] else ["reader"])
            if row in settings.rows
        ]
        limit = limit_for(settings, rows)
        if rows:
            steps.append((workload.name, partial(measure, runner, workload, rows, limit, [])))
    runner.take_steps("gpu", steps)


def run_cpu(runner: Runner, workloads: list[Workload]) -> None:
    """The runs build their baselines at the same time, and the lock lets one at a time measure."""
    settings = runner.settings
    rows = [row for row in CPU_ROWS if row in settings.rows]
    more = [f"--lock={settings.folder / 'lock'}", f"--time-limit={settings.build_limit}"]
    more.append(f"--memory-limit={settings.memory_limit}")
    steps = [(each.name, partial(measure, runner, each, rows, math.inf, more)) for each in workloads if rows]
    runner.take_steps("cpu", steps, settings.jobs)


def run_lists(runner: Runner, workloads: list[Workload]) -> None:
    """The texts have a size of their own, so the results are kept apart from the other rows."""
    rows = [row for row in LIST_ROWS if row in runner.settings.rows]

    def step(workload: Workload) -> list[Result]:
        found = measure(runner, workload, rows, limit_for(runner.settings, rows), [])
        return [replace(result, section="lists") for result in found]

    runner.take_steps("lists", [(each.name, partial(step, each)) for each in workloads if rows])
