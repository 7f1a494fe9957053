"""The clock of the package's benchmarks."""

from __future__ import annotations

import time
from collections.abc import Callable


def best(work: Callable[..., object], *arguments: object, runs: int = 5) -> float:
    """The least CPU time of several runs, in seconds."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)
