"""Running one program under a time and a memory limit, and taking its time and peak memory."""

from __future__ import annotations

import contextlib
import os
import resource
import signal
import tempfile
import threading
import time
from dataclasses import dataclass

from results import KIB


@dataclass
class Outcome:
    status: int  # negative for a signal
    timed_out: bool
    seconds: float
    peak_memory: int
    output: str
    errors: str

    @property
    def complaint(self) -> str:
        lines = self.errors.strip().splitlines()
        if lines:
            return lines[0][:200]
        return f"ended by signal {-self.status}" if self.status < 0 else f"ended with status {self.status}"


def run(command: list[str], seconds: float, memory: int = 0, discard: bool = False) -> Outcome:
    """Output goes to a file unless it is discarded, since grep stops at the first match for /dev/null."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDWR, 0),
            (os.POSIX_SPAWN_DUP2, 0 if discard else output.fileno(), 1),
            (os.POSIX_SPAWN_DUP2, errors.fileno(), 2),
        ]
        environment = {**os.environ, "LC_ALL": "C"}
        timed_out = threading.Event()

        def stop() -> None:
            timed_out.set()
            os.kill(process, signal.SIGKILL)

        start = time.perf_counter()
        process = os.posix_spawn(command[0], command, environment, file_actions=streams)
        if memory:
            with contextlib.suppress(ProcessLookupError):
                resource.prlimit(process, resource.RLIMIT_AS, (memory, memory))
        timer = threading.Timer(seconds, stop)
        timer.daemon = True
        timer.start()
        # The process is reaped only after the timer has ended, so that its number cannot be another's.
        os.waitid(os.P_PID, process, os.WEXITED | os.WNOWAIT)
        elapsed = time.perf_counter() - start
        timer.cancel()
        timer.join()
        _, status, usage = os.wait4(process, 0)

        output.seek(0)
        errors.seek(0)
        return Outcome(
            status=os.waitstatus_to_exitcode(status),
            timed_out=timed_out.is_set(),
            seconds=elapsed,
            peak_memory=usage.ru_maxrss * KIB,
            output=output.read().decode(errors="replace"),
            errors=errors.read().decode(errors="replace"),
        )
