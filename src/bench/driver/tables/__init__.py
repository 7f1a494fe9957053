"""The tables of stored results, in their order. A ratio never spans two kinds of hardware."""

from __future__ import annotations

from results import Sitting, by_hardware

from tables import notes, of_commands, of_compressed, of_engines, of_expressions, of_records


def write(sittings: list[Sitting]) -> str:
    parts = (
        notes.introduction,
        of_engines.gpu,
        of_engines.ceilings,
        of_engines.variants,
        of_engines.cliffs,
        of_engines.cpu,
        of_engines.builds,
        of_engines.lists,
        of_commands.whole,
        of_commands.greps,
        of_commands.output,
        of_commands.auto,
        of_commands.tallies,
        of_compressed.compressed_forms,
        of_compressed.one_gzip_file,
        of_records.record_searches,
        of_records.reads_by_id,
        of_records.host_searches,
        of_records.feeds,
        of_expressions.expression_searches,
        of_expressions.expression_peers,
        notes.gaps,
    )
    return "".join(part(machine) for machine in by_hardware(sittings) for part in parts).rstrip() + "\n"
