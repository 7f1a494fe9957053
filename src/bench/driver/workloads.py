"""The lists and texts: generating those that a folder lacks, and cutting prefixes."""

from __future__ import annotations

import json
import os
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from results import GIB, MIB, Trouble

WORDS = ["w10", "w1k", "w10k", "w100k"]
INDICATORS = ["ioc100k", "ioc1m", "ioc10m"]
STANDARD = [*WORDS, "dict", *INDICATORS, "ids1m", "runs", "mixed1m", "ngrams1m"]
SPARSE = [*WORDS, *INDICATORS, "ids1m"]
FURTHER = ["runs10", "nested", "nested10", "urls1m", "kmers1m", "russian10k", "chinese10k"]
PLAIN = STANDARD + FURTHER  # whose flags manygrep-bench and other greps take too
READS = ["reads1m", "genome5m"]
RECORDS = ["field100k", "rare100k", "leaks100k", "leaks10m", *READS]
FEEDS = ["feeds250k", "feeds1m", "feeds4m"]
HOSTS = ["names1m", "hosts1m", *FEEDS]
EXPRESSIONS = ["regex4k", "regex100k", "regex1m"]
LISTS = ["identifiers", "lines", "phrases", "addresses", "hashes", "hashes-short", "padded"]
GIVEN = "given"  # stands for the lists of --expressions, which are not generated
ALL = PLAIN + RECORDS + HOSTS + EXPRESSIONS + LISTS + [GIVEN]

# Each has a text to itself, which is not worth a full size on the disk.
SHORT = ["urls1m", "russian10k", "chinese10k"]
SHORT_SIZE = GIB


@dataclass
class Workload:
    name: str
    list: str  # a file, or a folder of them
    text: str
    flags: str
    lines: int | None  # that match, where the generator knows
    entries: int  # the list's lines

    @property
    def size(self) -> int:
        return Path(self.text).stat().st_size

    @property
    def list_bytes(self) -> int:
        return sum(os.path.getsize(path) for path in files_of(self.list))

    def prefix(self, size: int) -> Path:
        """A file with the start of the text. It is kept until the text is written again."""
        text = Path(self.text)
        if size >= self.size:
            return text
        path = text.with_name(f"{text.name}.{size}")
        if not path.exists() or path.stat().st_size != size or path.stat().st_mtime < text.stat().st_mtime:
            with text.open("rb") as source, path.open("wb") as copy:
                for at in range(0, size, MIB):
                    copy.write(source.read(min(MIB, size - at)))
        return path


def files_of(path: str) -> list[str]:
    return [entry.path for entry in os.scandir(path)] if os.path.isdir(path) else [path]


def count_lines(path: str) -> int:
    """In blocks, because this process's peak memory is the least that its children can show."""
    with open(path, "rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(MIB), b""))


def generate(
    programs: Path, folder: Path, size: int, names: list[str], sources: Path | None
) -> list[Workload]:
    command = [str(programs / "manygrep-generate"), f"--size={size}", str(folder), *names]
    if (programs / "gcide.dict.dz").exists():
        command.append(f"--dictionaries={programs}")
    if sources:
        command.append(f"--sources={sources}")
    made = subprocess.run(command, capture_output=True, text=True, check=False)
    if made.returncode != 0:
        raise Trouble(made.stderr.strip() or f"manygrep-generate ended with status {made.returncode}")
    rows = (line.split("\t") for line in made.stdout.splitlines())
    return [
        Workload(
            name,
            entries,
            text,
            flags.rstrip("-"),
            None if lines == "-" else int(lines),
            sum(map(count_lines, files_of(entries))),
        )
        for name, entries, text, flags, lines in rows
    ]


def provide(
    programs: Path, folder: Path, size: int, names: list[str], sources: Path | None = None
) -> dict[str, Workload]:
    """The folder's index says what it holds, at which size, and from which sources."""
    folder.mkdir(exist_ok=True)
    made_with = {"size": size, "sources": str(sources.resolve()) if sources else None}
    index = folder / "index.json"
    stored = json.loads(index.read_text() if index.exists() else "{}")
    is_current = all(stored.get(key) == value for key, value in made_with.items())
    held = [Workload(**workload) for workload in stored["workloads"]] if is_current else []
    held = [workload for workload in held if Path(workload.list).exists() and Path(workload.text).exists()]
    missing = [name for name in names if all(name != workload.name for workload in held)]

    # Without an index, a text that is left half written is not trusted next time.
    index.unlink(missing_ok=True)
    for is_short, text_size in (False, size), (True, min(size, SHORT_SIZE)):
        alike = [name for name in missing if (name in SHORT) == is_short]
        held += generate(programs, folder, text_size, alike, sources) if alike else []
    index.write_text(json.dumps({**made_with, "workloads": [asdict(workload) for workload in held]}))
    return {workload.name: workload for workload in held}
