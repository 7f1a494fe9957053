"""Searching many files on a Dask cluster. This needs the package `distributed`."""

from __future__ import annotations

import math
import os
import pickle
import threading
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from distributed import Client, WorkerPlugin, as_completed, get_worker

from ._files import Path
from ._list import List
from ._results import KINDS, MATCH_FIELDS, Kind, Matches, Tallies, concatenate

__all__ = ["Sweep", "sweep"]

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
    kind: Kind = "all",
    decode: bool = True,
    keep_matches: bool = True,
) -> Sweep:
    """Runs `find_file` on the workers for each path, and merges the results.

    Each worker builds the list once. Without `keep_matches`, only tallies come back.
    """
    if not isinstance(entries, List):
        raise TypeError(f"expected a manygrep.List, not {type(entries).__name__}")
    if isinstance(paths, (str, bytes, os.PathLike)):
        raise TypeError("expected many paths, not one; put it in a list")
    KINDS[kind]  # refuses an unknown kind before any work is sent
    files = list(enumerate(os.fspath(path) for path in paths))
    step = max(1, math.ceil(len(files) / _MOST_TASKS))
    job = _Job(pickle.dumps(entries), kind, decode, keep_matches)
    tallies = np.zeros(len(entries), np.int64)
    parts: dict[int, Matches] = {}
    futures = []
    try:
        client.register_plugin(job)
        tasks = [_Task(job.name, files[first : first + step]) for first in range(0, len(files), step)]
        futures = client.map(_run_task, tasks, key="manygrep", pure=False)
        places = {future.key: place for place, future in enumerate(futures)}
        for future in as_completed(futures, loop=client.loop):
            parts[places[future.key]], found, counts = future.result()
            tallies[found] += counts
            future.release()
    finally:
        client.cancel(futures)
        # A worker that is dying or still starting has no list to drop.
        with suppress(OSError, KeyError, ValueError):
            client.unregister_worker_plugin(job.name)
    return Sweep(concatenate([parts[place] for place in sorted(parts)], _FILE_MATCH), tallies)


class _Job(WorkerPlugin):  # type: ignore[misc]
    """What the tasks of one sweep share. Unlike scattered data, a plugin outlives the workers that hold it."""

    def __init__(self, pickled: bytes, kind: Kind, decode: bool, keep_matches: bool) -> None:
        self.name = f"manygrep-{uuid.uuid4().hex}"
        self.pickled, self.kind, self.decode, self.keep_matches = pickled, kind, decode, keep_matches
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


def _run_task(task: _Task) -> tuple[Matches, Any, Tallies]:
    """The matches, the entries that occur, and their tallies."""
    job: _Job = get_worker().plugins[task.job_name]
    entries = job.entries()
    tallies = np.zeros(len(entries), np.int64)
    parts = []
    for index, path in task.files:
        if job.kind == "all" and not job.keep_matches:
            tallies += entries.tally_file(path, decode=job.decode)
            continue
        matches = entries.find_file(path, kind=job.kind, decode=job.decode)
        np.add.at(tallies, matches["entry"], 1)
        if job.keep_matches:
            part = np.empty(len(matches), _FILE_MATCH)
            part["file"] = index
            for name, _ in MATCH_FIELDS:
                part[name] = matches[name]
            parts.append(part)
    found = np.flatnonzero(tallies)
    return concatenate(parts, _FILE_MATCH), found, tallies[found]
