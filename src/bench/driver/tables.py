"""The tables of stored results. A ratio never spans two kinds of hardware."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import compressed
import expressions
import records
from commands import ENGINES, OTHERS, TALLIES
from engines import CEILINGS, VARIANTS
from forms import WRITERS
from layout import ABSENT, cell, duration, figure, geometric_mean, percent, ratio, table
from results import MIB, Machine, Result, Sitting, by_hardware, spell_size
from workloads import ALL, EXPRESSIONS, FEEDS, HOSTS, RECORDS, STANDARD

BASELINES = ["hyperscan-one", "hyperscan-all", "pcre2-one", "pcre2-all"]

# A list, and a harder one that should cost at most twice as much.
CLIFFS = [("runs", "runs10"), ("nested", "nested10"), ("ioc1m", "urls1m"), ("ioc1m", "kmers1m")]

# The target for host memory, beside the list's own bytes.
BYTES_PER_ENTRY = 64
SPARE_MEMORY = 256 * MIB

# The targets for expressions: GB/s on the GPU, and the seconds until a list of up to so many is ready.
EXPRESSION_RATE = 25
EXPRESSION_RATES = {"ua": 5}
READY_SECONDS = {4000: 0.1, 100_000: 1, 1_000_000: 10}


def usual_size(machine: Machine, section: str, lines: bool = False) -> int:
    found = [result for result in machine.section(section) if result.returns != "nothing"]
    return max((r.bytes for r in found if section != "rows" or (r.returns == "lines") == lines), default=0)


def rate(machine: Machine, result: Result | None) -> str:
    """Says what sets a figure apart from its table: less text, tallies, or runs that disagree."""

    def spell(found: Result) -> str:
        usual = usual_size(machine, found.section, found.returns == "lines")
        spread = (found.high_rate - found.low_rate) / found.rate
        remarks = ["tallied"] * (found.returns == "tallies")
        remarks += [spell_size(found.bytes)] * (found.bytes < 0.99 * usual)
        remarks += [f"±{spread / 2:.0%}"] * (spread > 0.1)
        return figure(found.rate) + (f" ({', '.join(remarks)})" if remarks else "")

    return cell(result, spell)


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


def times(found: Iterable[Result | None]) -> list[str]:
    return [cell(result, lambda each: duration(each.seconds)) for result in found]


def search_rates(found: Iterable[Result | None]) -> list[str]:
    return [figure(result.search_rate if result else 0) for result in found]


def list_times(found: Iterable[Result | None]) -> list[str]:
    return [duration(result.build_seconds if result else 0) for result in found]


def peaks(found: Iterable[Result | None]) -> list[str]:
    return [figure(result.memory / MIB if result else 0) for result in found]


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


def compressed_forms(machine: Machine) -> str:
    rows = []
    for workload in compressed.WORKLOADS:
        for form in (*WRITERS, *(f"gz {flag}" for flag in compressed.PRINTING)):
            found = [machine.get("compressed", workload, engine, form) for engine in ("gpu", "cpu")]
            alone = machine.get("compressed", workload, compressed.DECODERS.get(form, ""), form)
            decoder = cell(alone, lambda result: f"{figure(result.rate)} ({result.name})")
            rows.append([f"{workload}, `{form}`", *search_rates(found), decoder, *peaks(found)])
    caption = "GB/s of decoded text: the search alone as `--stats` times it, with `-c` unless another flag is named, "
    caption += "and the whole command of a decoder that does not search. Peak resident memory is in MiB."
    heading = ["", "GPU", "CPU", "Decoding alone", "Peak, GPU", "Peak, CPU"]
    return table("Compressed text", caption, heading, rows)


def one_gzip_file(machine: Machine) -> str:
    tools = [*ENGINES, "rapidgzip-pipe", "cpu-one", "cpu-two", *compressed.GREPS]
    rows = []
    for workload in compressed.WORKLOADS:
        for case in "gz", "gz-short":
            found = [machine.get("compressed", workload, tool, case) for tool in tools]
            size = max((result.bytes for result in found if result), default=0)
            rows.append([f"{workload}, {spell_size(size)}", *times(found)])
    heading = ["", *(f"`{engine}`" for engine in ENGINES), "`rapidgzip` piped to manygrep"]
    heading += ["`cpu`, 1 thread", "`cpu`, 2 threads", "`rg -z`", "`ugrep -z`"]
    return table("One gzip file", "Whole commands with `-c`, from start to exit.", heading, rows)


def by_stage(machine: Machine, title: str, section: str, workloads: list[str], remark: str = "") -> str:
    rows = []
    for workload in workloads:
        for case, label in ("", workload), ("gz", f"{workload}, `gz`"):
            found = [machine.get(section, workload, engine, case) for engine in records.ENGINES]
            count = next((f"{result.count:,}" for result in found if result and result.measured), ABSENT)
            rows.append(
                [label, *search_rates(found), *times(found), *list_times(found), *peaks(found), count]
            )
    caption = f"`-c` over {spell_size(usual_size(machine, section))} of text in the page cache. As `--stats` times them, "
    caption += "the search is in GB/s of that text, and the list is the time until it is ready. "
    caption += f"Peak resident memory is in MiB.{remark}"
    stages = ["Search", "Whole command", "List", "Peak"]
    heading = [f"{stage}, {engine.upper()}" for stage in stages for engine in records.ENGINES]
    return table(title, caption, ["", *heading, "Selected"], rows)


def record_searches(machine: Machine) -> str:
    return by_stage(machine, "Records", "records", RECORDS)


def reads_by_id(machine: Machine) -> str:
    found = [machine.get("records", "reads1m", tool, "printing") for tool in ("cpu-one", records.PEER)]
    size = spell_size(max((result.bytes for result in found if result), default=0))
    caption = f"Whole commands on one thread that print the listed reads of the first {size} to `/dev/null`."
    row = ["reads1m", *times(found), figure(ratio(*found), "×")]
    return table("Reads by id", caption, ["", "manygrep", "`seqkit grep`", "Faster"], [row])


def host_searches(machine: Machine) -> str:
    shares = []
    for engine in records.ENGINES:
        hosts, names = (machine.get("hosts", workload, engine) for workload in ("hosts1m", "names1m"))
        if hosts and names and hosts.search_rate and names.search_rate:
            shares.append(f"{percent(hosts.search_rate / names.search_rate)} on the {engine.upper()}")
    remark = f" The search of hosts1m has this share of the speed of names1m: {', '.join(shares)}."
    return by_stage(machine, "Hosts", "hosts", HOSTS, remark if shares else "")


def feeds(machine: Machine) -> str:
    """Memory is linear in the rows if every step from one folder to the next costs the same for each."""
    rows = []
    for case, flag in ("", "-c"), ("sources", records.SOURCES):
        last = None
        for workload in FEEDS:
            result = machine.get("hosts", workload, "cpu", case)
            step = 0.0
            if result and result.measured:
                step = (result.memory - last.memory) / (result.entries - last.entries) if last else 0
                last = result
            lines = cell(result, lambda found: f"{found.entries:,}")
            rows.append(
                [f"{workload}, `{flag}`", lines, *list_times([result]), *peaks([result]), figure(step)]
            )
    caption = (
        "A folder of feeds on the CPU engine: the time until its list is ready, the command's peak resident "
    )
    caption += (
        "memory in MiB, and the bytes by which that grows for each line more than the folder above has."
    )
    return table("Feeds", caption, ["", "Lines", "List", "Peak", "Bytes a line"], rows)


def expression_workloads(machine: Machine) -> dict[str, int]:
    """With the size of each list."""
    return {result.workload: result.entries for result in machine.section("expressions")}


def expression_searches(machine: Machine) -> str:
    rows = []
    for workload, entries in expression_workloads(machine).items():
        found = [machine.get("expressions", workload, engine) for engine in records.ENGINES]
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


def gaps(machine: Machine) -> str:
    """Why a cell has no figure."""
    reasons: dict[str, list[Result]] = defaultdict(list)
    for result in machine.results.values():
        if result.state in ("cannot", "failed"):
            reasons[result.note].append(result)
    lines = [
        f"- {', '.join(dict.fromkeys(r.name for r in found))} on "
        f"{', '.join(dict.fromkeys(r.workload for r in found))}: {note}\n"
        for note, found in reasons.items()
    ]
    return f"### Without a figure\n\n{''.join(lines)}\n" if lines else ""


def introduction(machine: Machine) -> str:
    versions = {name: version for sitting in machine.sittings for name, version in sitting.versions.items()}
    for prefix, name in ("hyperscan", "Hyperscan"), ("pcre2", "PCRE2"):
        for result in machine.results.values():
            if result.measured and result.name.startswith(prefix):
                versions[name] = result.note.removeprefix("version ").partition(",")[0]
    runs = dict.fromkeys(f"- {sitting.date}: `{sitting.command}`\n" for sitting in machine.sittings)
    tools = ", ".join(f"{name} {version}" for name, version in versions.items())
    return (
        f"## {machine.hardware}\n\n{tools}. Measured by `python3 src/bench/driver` with:\n\n{''.join(runs)}\n"
        "Figures are medians. Brackets give the text's size where it is less than the table's, and half the\n"
        "distance between the quartiles where that is over 5%.\n\n"
    )


def write(sittings: list[Sitting]) -> str:
    parts = (
        introduction,
        gpu,
        ceilings,
        variants,
        cliffs,
        cpu,
        builds,
        whole,
        greps,
        output,
        auto,
        tallies,
        compressed_forms,
        one_gzip_file,
        record_searches,
        reads_by_id,
        host_searches,
        feeds,
        expression_searches,
        expression_peers,
        gaps,
    )
    return "".join(part(machine) for machine in by_hardware(sittings) for part in parts).rstrip() + "\n"
