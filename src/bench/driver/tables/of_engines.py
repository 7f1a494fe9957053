"""The tables of manygrep-bench's rows: the GPU, the CPU beside the baselines, building, and other lists."""

from __future__ import annotations

from functools import partial

from engines import CEILINGS, LIST_ROWS, VARIANTS
from layout import ABSENT, cell, duration, figure, geometric_mean, percent, ratio, table
from results import MIB, Machine, Result, spell_size
from workloads import ALL, LISTS, STANDARD

from tables.cells import list_times, rate, usual_size

BASELINES = ["hyperscan-one", "hyperscan-all", "pcre2-one", "pcre2-all"]

# A list, and a harder one that should cost at most twice as much.
CLIFFS = [("runs", "runs10"), ("nested", "nested10"), ("ioc1m", "urls1m"), ("ioc1m", "kmers1m")]


def ceiling(machine: Machine, name: str) -> Result | None:
    return next((r for s in machine.sittings[::-1] for r in s.results if r.name == name), None)


def caption_of_rows(machine: Machine) -> str:
    in_memory, in_file = (spell_size(usual_size(machine, "rows", lines)) for lines in (False, True))
    return f"GB/s. Text in memory ({in_memory}) returns all matches; the file ({in_file}) a count of lines."


def ceilings(machine: Machine) -> str:
    link, reader, memory = (ceiling(machine, name) for name in CEILINGS)
    reads = f", {reader.note}" if reader and reader.measured else ""
    rows = [
        [label, cell(result, lambda found: figure(found.rate)), percent(fraction)]
        for label, result, fraction in [
            ("Link, from pinned memory", link, 0),
            (f"Reader alone{reads}", reader, ratio(reader, link)),
            ("Device memory, read plus written", memory, 0),
        ]
    ]
    return table("Ceilings", "With no search.", ["", "GB/s", "Of the link"], rows)


def gpu(machine: Machine) -> str:
    rows = []
    for workload in ALL:
        row = partial(machine.get, "rows", workload)
        device, file = row("gpu-device"), row("gpu-file")
        rows.append(
            [
                workload,
                rate(machine, device),
                figure(ratio(device, *map(row, BASELINES)), "×"),
                percent(ratio(device, ceiling(machine, "device-memory"))),
                *(rate(machine, result) for result in (row("gpu-pinned"), row("gpu-memory"), file)),
                rate(machine, row("reader")),
                percent(ratio(file, row("reader"))),
            ]
        )
    caption = caption_of_rows(machine)
    heading = [
        "",
        "On the device",
        "To the best baseline",
        "Of device memory",
        "Pinned memory",
        "Host memory",
    ]
    return table("GPU", caption, [*heading, "File, `-c`", "Reader alone", "Of the reader"], rows)


def variants(machine: Machine) -> str:
    rows = []
    for workload in ALL:
        plain = machine.get("rows", workload, "gpu-device")
        found = [machine.get("rows", workload, name) for name in VARIANTS]
        cells = [text for each in found for text in (rate(machine, each), percent(ratio(each, plain)))]
        rows.append([workload, *cells])
    caption = "GB/s with the text on the device, all matches, by Unicode's rules; and the share of the plain figure."
    return table(
        "Case, words and lines", caption, ["", "`-i`", "Share", "`-w`", "Share", "`-x`", "Share"], rows
    )


def cliffs(machine: Machine) -> str:
    rows = []
    for easy, hard in CLIFFS:
        for name, label in ("gpu-device", "on the device"), ("gpu-file", "file, `-c`"):
            first, second = machine.get("rows", easy, name), machine.get("rows", hard, name)
            cells = [rate(machine, first), rate(machine, second), figure(ratio(first, second), "×")]
            rows += [[f"{easy}, {hard}: {label}", *cells]] if second else []
    caption = "GB/s on the GPU for a list and a harder one, and how many times longer the harder one takes."
    return table("Cliffs", caption, ["", "First", "Second", "Time"], rows)


def cpu(machine: Machine) -> str:
    rows, gains = [], []
    for workload in STANDARD:
        row = partial(machine.get, "rows", workload)
        one, every = row("cpu-one"), row("cpu-all")
        gains.append(ratio(one, row("hyperscan-one")))
        rows.append(
            [
                workload,
                *(rate(machine, row(f"{tool}-one")) for tool in ("cpu", "hyperscan", "pcre2")),
                figure(ratio(one, row("hyperscan-one"), row("pcre2-one")), "×"),
                *(rate(machine, row(f"{tool}-all")) for tool in ("cpu", "hyperscan", "pcre2")),
                figure(ratio(every, *map(row, BASELINES)), "×"),
                figure(ratio(every, one), "×"),
                rate(machine, row("cpu-file")),
            ]
        )
    caption = caption_of_rows(machine) + geometric_mean("One thread against Hyperscan", gains)
    heading = ["", "manygrep, 1 thread", "Hyperscan", "PCRE2", "To the best"]
    heading += ["manygrep, all threads", "Hyperscan", "PCRE2", "To the best", "All to one", "File, `-c`"]
    return table("CPU", caption, heading, rows)


def builds(machine: Machine) -> str:
    def spell(result: Result) -> str:
        return f"{duration(result.build_seconds)}, {figure(result.memory / MIB, ' MiB')}"

    rows = []
    for workload in STANDARD:
        row = partial(machine.get, "rows", workload)
        own, hyperscan, pcre2 = (row(f"{t}-all") or row(f"{t}-one") for t in ("cpu", "hyperscan", "pcre2"))
        gain = hyperscan.build_seconds / own.build_seconds if own and own.build_seconds and hyperscan else 0
        on_device = cell(row("gpu-device"), lambda result: duration(result.build_seconds))
        rows.append([workload, cell(own, spell), on_device, cell(hyperscan, spell), cell(pcre2, spell)])
        rows[-1].append(figure(gain, "×"))
    caption = (
        "Time and size of the tables. manygrep parses the list and takes all threads; the baselines take one."
    )
    heading = ["", "manygrep", "With the copy to the GPU", "Hyperscan", "PCRE2", "Faster than Hyperscan"]
    return table("Building the list", caption, heading, rows)


def lists(machine: Machine) -> str:
    rows = []
    for workload in LISTS:
        found = [machine.get("lists", workload, name) for name in LIST_ROWS]
        entries = next((f"{result.entries:,}" for result in found if result), ABSENT)
        longest = max((r for r in found if r and r.measured), key=lambda r: r.bytes, default=None)
        density = figure(longest.count / longest.bytes * 1e6 if longest else 0)
        rows.append(
            [workload, entries, density, *(rate(machine, each) for each in found), *list_times(found)]
        )
    caption = f"GB/s over {spell_size(usual_size(machine, 'lists'))} in memory, with all matches returned; "
    caption += "and the time to build the list, for the GPU with the copy to it."
    heading = ["", "Entries", "Matches a MB", "On the device", "CPU, all threads", "List, GPU", "List, CPU"]
    return table("Lists of other kinds", caption, heading, rows)
