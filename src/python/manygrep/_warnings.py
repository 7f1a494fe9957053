"""The warnings that the extension module gives."""

from __future__ import annotations

import inspect
import warnings


def warn_of_unused_gpu(problem: str) -> None:
    """It names the line that called the package, however deep in it the search was."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    cause = problem.replace("the CPU engine", 'engine="cpu"')
    warnings.warn(f"manygrep is going on without the GPU: {cause}", RuntimeWarning, stacklevel=level)
