"""The tables of compressed text."""

from __future__ import annotations

import compressed
from commands import ENGINES
from forms import WRITERS
from layout import cell, figure, table
from results import Machine, spell_size

from tables.cells import peaks, search_rates, times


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
