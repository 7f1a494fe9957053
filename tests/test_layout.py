"""Includes run one way: from the fronts, through the search, down to the engines, the readers and the base.

A part is a folder of src/ with all below it, or kernels/. A header has the name by which it is included.
"""

import re
from graphlib import TopologicalSorter
from pathlib import Path, PurePosixPath

import pytest

ROOT = Path(__file__).resolve().parent.parent

# All that the two fronts see of the library. A * stays within one folder.
INTERFACES = "search/*.h input/*.h load/load.h load/loading.h load/recipe.h load/folders.h query/query.h record/record.h record/json_escape.h record/origins.h list/list.h codec/format.h codec/encoding.h gpu/devices.h gpu/resident.h"

# The parts, or single headers, that each part may include besides its own and the public header.
MAY_INCLUDE = {
    "base": "",
    "list": "base",
    "codec": "base",
    "record": "base",
    "query": "base list record",
    "input": "base codec record",
    "load": "base codec input list query record",
    "engine": "base list",
    "cpu": "base engine list",
    "kernels": "base codec engine list",
    "gpu": "base codec engine kernels list",
    "search": "base codec cpu engine gpu input list query record",
    "api": f"base {INTERFACES} engine/longest.h",
    "cli": f"base {INTERFACES}",
    "bench": "base",
    "python": "",
}


def name_of(path):
    return PurePosixPath(path.relative_to(ROOT).as_posix().removeprefix("src/"))


def part_of(name):
    return name.parts[0]


def is_among(header, allowed):
    return any(each == part_of(header) or ("/" / header).match(f"/{each}") for each in allowed.split())


@pytest.fixture(scope="module")
def includes():
    """For each C or CUDA file, the headers of src/ and kernels/ that it includes."""
    found = {}
    for path in [*ROOT.glob("src/**/*"), *ROOT.glob("kernels/**/*")]:
        if path.suffix in (".c", ".h", ".cpp", ".cu", ".cuh"):
            spellings = re.findall(r'^\s*#\s*include\s*["<]([^">]+)', path.read_text("utf-8"), re.MULTILINE)
            folders = [path.parent, ROOT / "src", ROOT / "kernels"]
            places = [
                [folder / each for folder in folders if (folder / each).is_file()] for each in spellings
            ]
            found[name_of(path)] = [name_of(candidates[0].resolve()) for candidates in places if candidates]
    return found


def test_the_table_has_every_part(includes):
    assert set(map(part_of, includes)) == set(MAY_INCLUDE)


@pytest.mark.parametrize("part", MAY_INCLUDE)
def test_a_part_includes_only_what_it_may(includes, part):
    pairs = [(file, header) for file in includes if part_of(file) == part for header in includes[file]]
    allowed = f"{part} {MAY_INCLUDE[part]}"
    assert pairs
    assert [f"{file} includes {header}" for file, header in pairs if not is_among(header, allowed)] == []


def test_no_parts_include_each_other_in_a_circle(includes):
    """The sorter raises an error that names the circle."""
    uses = {part: set() for part in MAY_INCLUDE}
    for file, headers in includes.items():
        uses[part_of(file)] |= set(map(part_of, headers)) - {part_of(file)}
    assert set(TopologicalSorter(uses).static_order()) == set(MAY_INCLUDE)


def test_the_stages_of_a_search_know_nothing_of_its_scheduling(includes):
    stages = [file for file in includes if str(file.parent) == "search"]
    scheduling = {file for file in includes if file.is_relative_to("search/schedule")}
    assert stages and scheduling
    assert [
        f"{file} includes {each}" for file in stages for each in includes[file] if each in scheduling
    ] == []
