"""The tables of records, hosts and feeds."""

from __future__ import annotations

import records
from commands import BOTH_ENGINES
from layout import ABSENT, cell, figure, percent, ratio, table
from results import Machine, spell_size
from workloads import FEEDS, HOSTS, RECORDS

from tables.cells import list_times, peaks, search_rates, times, usual_size


def by_stage(machine: Machine, title: str, section: str, workloads: list[str], remark: str = "") -> str:
    rows = []
    for workload in workloads:
        for case, label in ("", workload), ("gz", f"{workload}, `gz`"):
            found = [machine.get(section, workload, engine, case) for engine in BOTH_ENGINES]
            count = next((f"{result.count:,}" for result in found if result and result.measured), ABSENT)
            rows.append(
                [label, *search_rates(found), *times(found), *list_times(found), *peaks(found), count]
            )
    caption = f"`-c` over {spell_size(usual_size(machine, section))} of text in the page cache. As `--stats` times them, "
    caption += "the search is in GB/s of that text, and the list is the time until it is ready. "
    caption += f"Peak resident memory is in MiB.{remark}"
    stages = ["Search", "Whole command", "List", "Peak"]
    heading = [f"{stage}, {engine.upper()}" for stage in stages for engine in BOTH_ENGINES]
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
    for engine in BOTH_ENGINES:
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
