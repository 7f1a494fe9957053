"""What the benchmark's tests share: a small list and text with Python's own count of their matches, and ways
to read manygrep-bench's rows and to run the driver."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

DRIVER = Path(__file__).parents[3] / "src/bench/driver"


# With the same entry twice, in two cases, inside others, and made of what a regular expression would read.
ENTRIES = [
    b"he",
    b"she",
    b"hers",
    b"her",
    b"He",
    b"she",
    b"a.c",
    b"(x|y)*\\",
    b"\xff\x00z",
    b"two words",
    b"e",
]


def make_text(lines):
    draw = random.Random(1)
    pieces = [*ENTRIES, b"SHE", b"abc", b"_", b"\r", b"\xef\xbb\xbf", b"................", *[b" "] * 4]
    return b"".join(b"".join(draw.choices(pieces, k=draw.randrange(1, 6))) + b"\n" for _ in range(lines))


TEXT = make_text(1200)


def occurrences(entries, text, flags=""):
    """The starts of all matches, by Python's own search."""
    fold = bytes.lower if "-i" in flags else bytes
    before, after = (rb"(?<!\w)", rb"(?!\w)") if "-w" in flags else (b"", b"")
    if "-x" in flags:
        before, after = rb"(?:^|(?<=^\xef\xbb\xbf))", rb"\r?$"
    patterns = [before + b"(?=" + re.escape(entry) + after + b")" for entry in set(map(fold, entries))]
    return [found.start() for pattern in patterns for found in re.finditer(pattern, fold(text), re.MULTILINE)]


def matching_lines(entries, text, flags=""):
    return len({text.rfind(b"\n", 0, start) for start in occurrences(entries, text, flags)})


def rows_of(result, status=0):
    assert result.returncode == status, result.stderr
    rows = {row["name"]: row for row in json.loads(result.stdout)["rows"]}
    for name, row in rows.items():
        if row["note"].startswith("built without it"):
            pytest.skip(f"{name}: {row['note']}")
        assert ("rate" in row) == (row["state"] == "measured")
    return rows


def drive(*arguments, status=0, **variables):
    command = [sys.executable, "-B", DRIVER, *arguments]
    environment = {**os.environ, **variables}
    result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == status, result.stderr
    return result
