"""The tables of lists of expressions."""

from __future__ import annotations

from dataclasses import replace

import expressions
from commands import BOTH_ENGINES
from layout import ABSENT, cell, duration, figure, geometric_mean, ratio, table
from results import Machine, Result, spell_size
from workloads import EXPRESSIONS

from tables.cells import list_times, peaks

# The targets for expressions: GB/s on the GPU, and the seconds until a list of up to so many is ready.
EXPRESSION_RATE = 25
EXPRESSION_RATES = {"ua": 5}
READY_SECONDS = {4000: 0.1, 100_000: 1, 1_000_000: 10}


def expression_workloads(machine: Machine) -> dict[str, int]:
    """With the size of each list."""
    return {result.workload: result.entries for result in machine.section("expressions")}


def expression_searches(machine: Machine) -> str:
    rows = []
    for workload, entries in expression_workloads(machine).items():
        found = [machine.get("expressions", workload, engine) for engine in BOTH_ENGINES]
        if not any(found):
            continue
        on_gpu, on_cpu = (cell(result, lambda each: figure(each.search_rate)) for result in found)
        target = str(EXPRESSION_RATES.get(workload, EXPRESSION_RATE))
        ready = next((seconds for most, seconds in READY_SECONDS.items() if entries <= most), 0)
        count = next((f"{result.count:,}" for result in found if result and result.measured), ABSENT)
        rows.append([workload, f"{entries:,}", on_gpu, target, on_cpu, *list_times(found), duration(ready)])
        rows[-1] += [*peaks(found), count]
    size = spell_size(max((r.bytes for r in machine.section("expressions") if not r.case), default=0))
    caption = f"`-c` over {size} of text in the page cache, on all threads. As `--stats` times them, the search is in "
    caption += "GB/s, and the list is the time until it is ready. Peak resident memory is in MiB; its target is 2,048."
    heading = ["", "Expressions", "Search, GPU", "Target", "Search, CPU", "List, GPU", "List, CPU", "Target"]
    return table("Expressions", caption, [*heading, "Peak, GPU", "Peak, CPU", "Lines"], rows)


def expression_peers(machine: Machine) -> str:
    """Rates are in MB/s, since some peers are very slow."""
    size = max((result.bytes for result in machine.section("expressions") if result.case), default=0)

    def spell(result: Result) -> str:
        return figure(result.rate * 1e3) + f" ({spell_size(result.bytes)})" * (result.bytes < 0.99 * size)

    rows, gains = [], []
    for workload in expression_workloads(machine):
        own, hyperscan, *others = (
            machine.get("expressions", workload, tool, expressions.ONE_THREAD)
            for tool in ("cpu-one", *expressions.BASELINES, *expressions.GREPS)
        )
        own = own and replace(own, rate=own.search_rate)
        gain = ratio(own, hyperscan)
        gains += [gain] * (workload == "regex100k" or workload not in EXPRESSIONS)
        rates = [cell(result, spell) for result in (own, hyperscan, *others)]
        rows.append([workload, *rates, figure(gain, "×"), *list_times([own, hyperscan, others[0]])])
    caption = (
        f"MB/s of counting the matching lines in {spell_size(size)}. The greps are whole commands, and the "
    )
    caption += (
        "others leave out building the list. The target is no list under 1× Hyperscan, and 3× in the mean."
    )
    caption += geometric_mean("The given lists and regex100k", gains)
    heading = ["", "manygrep", "Hyperscan", "PCRE2", "ripgrep", "ugrep", "To Hyperscan"]
    heading += ["List, manygrep", "List, Hyperscan", "List, PCRE2"]
    return table("Expressions on one thread", caption, heading, rows)
