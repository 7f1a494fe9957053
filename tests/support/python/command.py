"""Runs a program in a folder of its own, as a user's shell would."""

import contextlib
import os
import select
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

HANG_SECONDS = 120
PIPE_SIZE = 1 << 16
UTF8 = "C.UTF-8"

# The caller's own settings would change what is printed.
UNWANTED = ("LC_", "LANG", "GREP_", "NO_COLOR", "POSIXLY_CORRECT", "MANYGREP_CHUNK_SIZE", "MANYGREP_CAPACITY")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(UNWANTED)}


def to_bytes(data):
    """Strings are UTF-8, in which "\\udcff" stands for the stray byte 0xff."""
    return data if isinstance(data, bytes) else data.encode(errors="surrogateescape")


def to_text(data):
    return (data or b"").decode(errors="surrogateescape")


class Result(NamedTuple):
    out: str
    status: int
    err: str = ""


def read_exactly(stream, size):
    """Returns fewer bytes only at the stream's end, and fails if they do not come."""
    data = b""
    while len(data) < size:
        assert select.select([stream], [], [], HANG_SECONDS)[0], f"no output after {data!r}"
        more = os.read(stream.fileno(), size - len(data))
        if not more:
            break
        data += more
    return to_text(data)


@contextlib.contextmanager
def filled_pipe(data):
    """A pipe that holds all its data already, so that what the first read sees does not depend on timing."""
    reader, writer = os.pipe()
    with open(reader, "rb") as source:
        with open(writer, "wb") as sink:
            sink.write(data)
        yield source


@dataclass
class Command:
    program: Path
    flags: list
    folder: Path

    def write(self, files):
        for name, data in files.items():
            path = self.folder / os.fsdecode(to_bytes(name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(to_bytes(data))

    @contextlib.contextmanager
    def start(self, arguments, locale="C", env=None, **options):
        """`arguments` is a list, or a string with a shell's quoting. Streams are pipes unless given."""
        words = shlex.split(arguments) if isinstance(arguments, str) else arguments
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(
            [self.program, *self.flags, *map(to_bytes, words)],
            cwd=self.folder,
            env=ENVIRONMENT | {"LC_ALL": locale} | (env or {}),
            bufsize=0,
            **pipes | options,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def __call__(self, arguments, stdin=b"", **options):
        """`stdin` is the data for a pipe, or an open file."""
        with contextlib.ExitStack() as stack:
            data = None
            if isinstance(stdin, (str, bytes)):
                data, stdin = to_bytes(stdin), subprocess.PIPE
                if len(data) <= PIPE_SIZE:
                    data, stdin = None, stack.enter_context(filled_pipe(data))
            process = stack.enter_context(self.start(arguments, stdin=stdin, **options))
            out, err = process.communicate(data, timeout=HANG_SECONDS)
            return Result(to_text(out), process.returncode, to_text(err))

    def under_shell(self, setup):
        """The same command, started by a shell that first runs `setup`."""
        return Command("/bin/sh", ["-c", f'{setup}; exec "$@"', "sh", self.program, *self.flags], self.folder)

    def search(self, flags, entries, text, **options):
        """Searches the file `text` with the file `list`."""
        self.write({"list": entries, "text": text})
        return self(f"{flags} -f list text", **options)


def tiny_chunks(size=64, capacity=1):
    return {"MANYGREP_CHUNK_SIZE": str(size), "MANYGREP_CAPACITY": str(capacity)}


def assert_one_message(result, *words, program="manygrep"):
    """Standard error is one line that starts with the program's name and holds all these words."""
    assert result.err.startswith(f"{program}: ") and result.err.count("\n") == 1, result.err
    assert all(word.lower() in result.err.lower() for word in words), result.err
