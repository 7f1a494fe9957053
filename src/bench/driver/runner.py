"""What every section runs in: the settings, the clock, progress, and the storing of results."""

from __future__ import annotations

import math
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import process
import results
from results import Result, Sitting
from workloads import Workload

Step = Callable[[], list[Result]]


@dataclass
class Settings:
    """The flags of `run`."""

    programs: Path
    folder: Path
    output: Path
    expressions: Path | None
    sources: Path
    sections: dict[str, float]
    workloads: list[str]
    rows: list[str]
    tools: list[str]
    forms: list[str]
    size: int
    memory_size: int
    grep_size: int
    lists_size: int
    auto_sizes: list[int]
    budget: float
    build_limit: float
    command_limit: float
    memory_limit: int
    jobs: int


class OutOfTime(Exception):
    """The section's time is spent, which says nothing about the program that it cut short."""


class Runner:
    def __init__(self, settings: Settings, sittings: list[Sitting]) -> None:
        self.settings = settings
        self.sittings = sittings
        self.sitting = sittings[-1]
        self.workloads: dict[str, Workload] = {}
        self.has_gpu = False
        self.warm_texts: set[Path] = set()
        self.start = time.monotonic()
        self.deadline = math.inf
        self.lock = threading.Lock()

    def say(self, message: str) -> None:
        print(f"[{time.monotonic() - self.start:6.1f} s] {message}", file=sys.stderr, flush=True)

    def run(
        self, command: list[str], limit: float, memory: int = 0, discard: bool = False
    ) -> process.Outcome:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        outcome = process.run(command, min(limit, left, threading.TIMEOUT_MAX), memory, discard)
        if outcome.timed_out and left < limit:
            raise OutOfTime
        return outcome

    def keep(self, found: list[Result]) -> None:
        """Saves at once, so that a run that is stopped leaves what it had."""
        for result in found:
            result.entries = self.workloads[result.workload].entries
            result.list_bytes = self.workloads[result.workload].list_bytes
        self.sitting.results += found
        results.save(self.sittings, self.settings.output)

    def take_steps(self, section: str, steps: Sequence[tuple[str, Step]], jobs: int = 1) -> None:
        finished: list[str] = []

        def take(label: str, step: Step) -> None:
            try:
                found = step()
            except OutOfTime:
                found = []
            figures = (f"{r.name} {r.rate:.4g}" if r.measured else f"{r.name} ({r.note})" for r in found)
            with self.lock:
                self.keep(found)
                finished.append(label)
                outcome = ", ".join(figures) or "skipped, out of time"
                self.say(f"{section} {len(finished)}/{len(steps)}, {label}: {outcome}")

        self.say(f"{section}: {len(steps)} steps, {jobs} at a time; figures are GB/s")
        pool = ThreadPoolExecutor(jobs)
        try:
            for future in [pool.submit(take, label, step) for label, step in steps]:
                future.result()
        finally:
            pool.shutdown(cancel_futures=True)
