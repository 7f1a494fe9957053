"""The tables of whole commands over plain text."""

from __future__ import annotations

from commands import ENGINES, OTHERS, TALLIES
from layout import figure, ratio, table
from results import MIB, Machine, spell_size
from workloads import ALL, STANDARD

from tables.cells import peaks, rate, search_rates, times, usual_size

# The target for host memory, beside the list's own bytes.
BYTES_PER_ENTRY = 64
SPARE_MEMORY = 256 * MIB


def whole(machine: Machine) -> str:
    rows = []
    for workload in STANDARD:
        found = [machine.get("whole", workload, engine) for engine in ENGINES]
        allowed = [r.list_bytes + BYTES_PER_ENTRY * r.entries + SPARE_MEMORY for r in found if r]
        rows.append([workload, *times(found), *peaks(found), figure(max(allowed, default=0) / MIB)])
    caption = f"`manygrep -c` over {spell_size(usual_size(machine, 'whole'))} in the page cache, from start to exit. "
    caption += "Peak resident memory is in MiB; its target leaves out what CUDA itself takes."
    heading = ["", *(f"`{engine}`" for engine in ENGINES), *(f"Peak, `{engine}`" for engine in ENGINES)]
    return table("Whole command", caption, [*heading, "Target"], rows)


def greps(machine: Machine) -> str:
    rows = []
    for workload in STANDARD:
        found = [machine.get("greps", workload, tool) for tool in ("cpu-one", *OTHERS)]
        rows.append([workload, *(rate(machine, result) for result in found), figure(ratio(*found), "×")])
    size = spell_size(usual_size(machine, "greps"))
    caption = f"GB/s of whole commands, `-a -c -F -f` on one thread in the C locale, over the first {size}."
    return table(
        "Other greps", caption, ["", "manygrep", "GNU grep", "ripgrep", "ugrep", "To the best"], rows
    )


def output(machine: Machine) -> str:
    rows = []
    for workload, flag in dict.fromkeys(
        (result.workload, result.case) for result in machine.section("output")
    ):
        found = [machine.get("output", workload, engine, flag) for engine in ENGINES]
        searches = search_rates(found)
        rows.append([f"{workload}, `{flag}`", *(rate(machine, result) for result in found), *searches])
    caption = f"GB/s of input over {spell_size(usual_size(machine, 'output'))}, printing to `/dev/null`: "
    caption += "the whole command, and the search alone as `--stats` times it."
    heading = ["", *(f"`{engine}`" for engine in ENGINES), *(f"Search, `{engine}`" for engine in ENGINES)]
    return table("Output", caption, heading, rows)


def tallies(machine: Machine) -> str:
    rows = []
    for workload in STANDARD:
        found = [machine.get("tallies", workload, "gpu", flag) for flag in ("-c", *TALLIES)]
        rows.append([workload, *times(found), *search_rates(found)])
    caption = f"On the GPU over {spell_size(usual_size(machine, 'tallies'))}: the whole command's time, "
    caption += "and the GB/s of the search alone."
    flags = [f"`{flag}`" for flag in ("-c", *TALLIES)]
    return table("Tallies", caption, ["", *flags, *(f"Search, {flag}" for flag in flags)], rows)


def auto(machine: Machine) -> str:
    rows = []
    for workload, size in sorted({(ALL.index(r.workload), int(r.case)) for r in machine.section("auto")}):
        found = [machine.get("auto", ALL[workload], tool, str(size)) for tool in (*ENGINES, "grep")]
        speeds = ratio(found[0], found[1], found[2]), ratio(found[0], found[3])
        searched = max(result.bytes for result in found if result) or size
        costs = [figure(speed and 1 / speed, "×") for speed in speeds]
        rows.append([f"{ALL[workload]}, {spell_size(searched)}", *times(found), *costs])
    heading = [
        "",
        *(f"`{engine}`" for engine in ENGINES),
        "GNU grep",
        "Time to the better engine's",
        "To grep's",
    ]
    return table(
        "Choice of engine", "Whole commands with `-c`, and the time of `auto` to others'.", heading, rows
    )
