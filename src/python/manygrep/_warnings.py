"""The package's warnings. Each names the line that called the package, however deep in it the cause was."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ._wording import reword

# As the extension module gives one: its message, code, file and line.
Heard = tuple[bytes, str, bytes | None, int]

_collected: ContextVar[list[Heard]] = ContextVar("collected")


class InputWarning(UserWarning):
    """Something in a list or a text is probably not meant. `code` names its kind, and never changes."""

    __module__ = "manygrep"

    def __init__(
        self, message: str, code: str = "", file: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(message)
        self.code, self.file, self.line = code, file, line


def to_warning(heard: Heard) -> InputWarning:
    message, code, file, line = heard
    return InputWarning(reword(message), code, None if file is None else os.fsdecode(file), line or None)


@contextmanager
def hearing() -> Iterator[list[Heard]]:
    """Gives the warnings that are put in the list, also before an exception, which they may explain."""
    heard: list[Heard] = []
    try:
        yield heard
    finally:
        if (collected := _collected.get(None)) is not None:
            collected += heard
        else:
            for each in heard:
                warn(to_warning(each))


@contextmanager
def collecting() -> Iterator[list[Heard]]:
    """This thread's warnings go to the list instead, for a process that has someone to read them."""
    collected: list[Heard] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)


def warn(warning: Warning) -> None:
    frame, level = inspect.currentframe(), 1
    while frame is not None and (
        frame.f_globals.get("__package__") == __package__ or frame.f_globals.get("__name__") == "contextlib"
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)


def warn_of_unused_gpu(problem: str) -> None:
    cause = problem.replace("the CPU engine", 'engine="cpu"')
    warn(RuntimeWarning(f"manygrep is going on without the GPU: {cause}"))
