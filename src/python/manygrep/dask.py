"""Searching many files on a Dask cluster. This needs the package `distributed`."""

from __future__ import annotations

import math
import os
import pickle
import threading
import uuid
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from distributed import Client, WorkerPlugin, as_completed, get_worker

from ._files import Path, Selecting
from ._list import List
from ._records import Entry, Finding, Record
from ._results import KINDS, MATCH_FIELDS, Kind, Matches, Tallies, concatenate
from ._warnings import Heard, collecting, hearing

if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Unpack

__all__ = ["Sweep", "locate", "select", "sweep"]

# What a task does with the list and its files, each of which is its index and its path.
_Work = Callable[[List[Any], list[tuple[int, Any]]], Any]

_FILE_MATCH = np.dtype([("file", "i8"), *MATCH_FIELDS])

# Past this, a task takes several files. More tasks share the work more evenly, and load the scheduler.
_MOST_TASKS = 10_000


@dataclass(frozen=True, eq=False)
class Sweep:
    """`matches` holds (file, offset, length, entry) in that order, where `file` is an index into the paths.

    `tallies` holds the number of matches of each entry.
    """

    matches: Matches
    tallies: Tallies


def sweep(
    client: Client,
    entries: List[Any],
    paths: Iterable[Path],
    *,
    kind: Kind | None = None,
    decode: bool = True,
    keep_matches: bool = True,
) -> Sweep:
    """Runs `find_file` on the workers for each path, and merges the results.

    Each worker builds the list once. Without `keep_matches`, only tallies come back.
    """
    _check(entries, paths)
    if kind is not None:
        KINDS[kind]  # refuses an unknown kind before any work is sent
    tallies = np.zeros(len(entries), np.int64)
    parts: dict[int, Matches] = {}
    with closing(_run(client, entries, paths, partial(_find, kind, decode, keep_matches))) as results:
        for place, (matches, found, counts) in results:
            parts[place] = matches
            tallies[found] += counts
    return Sweep(concatenate([parts[place] for place in sorted(parts)], _FILE_MATCH), tallies)


def select(
    client: Client, entries: List[Entry], paths: Iterable[Path], **selecting: Unpack[Selecting]
) -> list[Record[Entry]]:
    """Runs `select_file` on the workers, and gives the records in the order of the paths."""
    return _gather(client, entries, paths, partial(_call, "select_file", selecting))


def locate(
    client: Client,
    entries: List[Entry],
    paths: Iterable[Path],
    *,
    overlap: bool = False,
    text: bool = False,
    **selecting: Unpack[Selecting],
) -> list[Finding[Entry]]:
    """The same for `locate_file`."""
    options = {"overlap": overlap, "text": text, **selecting}
    return _gather(client, entries, paths, partial(_call, "locate_file", options))


def _check(entries: object, paths: object) -> None:
    if not isinstance(entries, List):
        raise TypeError(f"expected a manygrep.List, not {type(entries).__name__}")
    if isinstance(paths, (str, bytes, os.PathLike)):
        raise TypeError("expected many paths, not one; put it in a list")


def _gather(client: Client, entries: List[Any], paths: Iterable[Path], work: _Work) -> list[Any]:
    _check(entries, paths)
    with closing(_run(client, entries, paths, work)) as results:
        parts = dict(results)
    return [each for place in sorted(parts) for each in parts[place]]


def _run(
    client: Client, entries: List[Any], paths: Iterable[Path], work: _Work
) -> Generator[tuple[int, Any], None, None]:
    """Each task's place among the others and its result, as they finish. Its warnings are given here."""
    files = list(enumerate(os.fspath(path) for path in paths))
    step = max(1, math.ceil(len(files) / _MOST_TASKS))
    job = _Job(pickle.dumps(entries), work)
    futures = []
    try:
        client.register_plugin(job)
        tasks = [_Task(job.name, files[first : first + step]) for first in range(0, len(files), step)]
        futures = client.map(_run_task, tasks, key="manygrep", pure=False)
        places = {future.key: place for place, future in enumerate(futures)}
        for future in as_completed(futures, loop=client.loop):
            result, warnings = future.result()
            with hearing() as heard:
                heard.extend(warnings)
            yield places[future.key], result
            future.release()
    finally:
        client.cancel(futures)
        # A worker that is dying or still starting has no list to drop.
        with suppress(OSError, KeyError, ValueError):
            client.unregister_worker_plugin(job.name)


class _Job(WorkerPlugin):  # type: ignore[misc]
    """What the tasks of one call share. Unlike scattered data, a plugin outlives the workers that hold it."""

    def __init__(self, pickled: bytes, work: _Work) -> None:
        self.name = f"manygrep-{uuid.uuid4().hex}"
        self.pickled, self.work = pickled, work
        self.built: List[Any] | None = None

    def setup(self, worker: object) -> None:
        self.lock = threading.Lock()

    def entries(self) -> List[Any]:
        """Built by the first task, because `setup` would hold up the worker's heartbeat."""
        with self.lock:
            if self.built is None:
                self.built = pickle.loads(self.pickled)
                self.pickled = b""
            return self.built


class _Task:
    """Not a list or a tuple, whose strings Dask would take for the names of tasks."""

    def __init__(self, job_name: str, files: list[tuple[int, Any]]) -> None:
        self.job_name, self.files = job_name, files


def _run_task(task: _Task) -> tuple[Any, list[Heard]]:
    job: _Job = get_worker().plugins[task.job_name]
    with collecting() as warnings:
        return job.work(job.entries(), task.files), warnings


def _call(method: str, options: Any, entries: List[Any], files: list[tuple[int, Any]]) -> Any:
    return getattr(entries, method)([path for _, path in files], **options)


def _find(
    kind: Kind | None, decode: bool, keep_matches: bool, entries: List[Any], files: list[tuple[int, Any]]
) -> tuple[Matches, Any, Tallies]:
    """The matches, the entries that occur, and their tallies."""
    takes_all = kind == "all" or (kind is None and entries._usual_kind == KINDS["all"])
    tallies = np.zeros(len(entries), np.int64)
    parts = []
    for index, path in files:
        if takes_all and not keep_matches:
            tallies += entries.tally_file(path, decode=decode)
            continue
        matches = entries.find_file(path, kind=kind, decode=decode)
        np.add.at(tallies, matches["entry"], 1)
        if keep_matches:
            part = np.empty(len(matches), _FILE_MATCH)
            part["file"] = index
            for name, _ in MATCH_FIELDS:
                part[name] = matches[name]
            parts.append(part)
    found = np.flatnonzero(tallies)
    return concatenate(parts, _FILE_MATCH), found, tallies[found]
