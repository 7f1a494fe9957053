"""The lists of expressions that the user gives: a folder of pairs, each a list and a sample of text."""

from __future__ import annotations

import gzip
import shutil
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from results import MIB, Trouble
from workloads import ALL, Workload, count_lines

SYNTAXES = {".ere": "-E", ".pcre": "-P"}


def sample_of(entries: Path) -> Path:
    for suffix in ".txt", ".txt.gz":
        if entries.with_suffix(suffix).is_file():
            return entries.with_suffix(suffix)
    raise Trouble(f"{entries}: has no sample; put {entries.stem}.txt or {entries.stem}.txt.gz beside it")


def lists_in(folder: Path) -> list[Path]:
    lists = sorted(path for path in folder.resolve().iterdir() if path.suffix in SYNTAXES)
    if not lists:
        raise Trouble(f"{folder}: has no list named NAME.ere or NAME.pcre; see docs/internals/benchmark.md")
    names = [*ALL, *(entries.stem for entries in lists)]
    for entries in lists:
        if names.count(entries.stem) > 1:
            raise Trouble(f'{entries}: another workload is named "{entries.stem}"; rename it')
        sample_of(entries)
    return lists


def repeat(sample: Path, text: Path, size: int) -> None:
    """In blocks, because this process's peak memory is the least that its children can show."""
    with tempfile.TemporaryFile(dir=text.parent) as unit, text.open("wb") as copies:
        try:
            with gzip.open(sample) if sample.suffix == ".gz" else sample.open("rb") as source:
                shutil.copyfileobj(source, unit)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise Trouble(f"{sample}: {error}") from error
        if unit.tell() == 0:
            raise Trouble(f"{sample}: the sample is empty")
        unit.seek(unit.tell() - 1)
        if unit.read() != b"\n":
            unit.write(b"\n")
        while copies.tell() < size:
            unit.seek(0)
            while block := unit.read(min(MIB, size - copies.tell())):
                copies.write(block)


def provide_one(folder: Path, size: int, entries: Path) -> Workload:
    text = folder / f"{entries.stem}.repeated"
    repeat(sample_of(entries), text, size)
    return Workload(
        entries.stem, str(entries), str(text), SYNTAXES[entries.suffix], None, count_lines(str(entries))
    )


def provide(lists: list[Path], folder: Path, size: int) -> dict[str, Workload]:
    """The texts are written anew each time, since a sample may have changed."""
    with ThreadPoolExecutor() as pool:
        return {each.name: each for each in pool.map(partial(provide_one, folder, size), lists)}
