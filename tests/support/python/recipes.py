"""Runs the jobs of docs/recipes.md on generated data, checks the planted answers, and prints the times.

A text is a few megabytes of near misses, repeated, with planted lines between the repeats. So it is
compressed only once, and gigabytes take seconds to write.
"""

import argparse
import collections
import gzip
import hashlib
import json
import random
import shlex
import string
import tempfile
import time
from pathlib import Path

import packing
import pages

LARGEST_FILLER = 4 << 20
BGZF_BLOCK = 65280


class Job:
    """`prepare` writes the inputs; `check` looks at what the page's commands have left."""

    def __init__(self, folder, size):
        self.folder = folder
        self.rng = random.Random(1)
        self.filler_size = min(size // 16, LARGEST_FILLER)
        self.repeats = size // self.filler_size
        self.entry_count = min(size // 1000, 1_000_000)
        self.words = ["".join(self.rng.choices(string.ascii_lowercase, k=2 + n % 8)) for n in range(20_000)]

    def prose(self, count):
        return " ".join(self.rng.choices(self.words, k=count))

    def filler(self, make_line):
        data = bytearray()
        while len(data) < self.filler_size:
            data += make_line().encode()
        return bytes(data)

    def write(self, name, parts):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as file:
            file.writelines(parts)

    def write_lines(self, name, lines):
        self.write(name, ["\n".join(lines).encode(), b"\n"])

    def read_lines(self, name):
        return (self.folder / name).read_text().splitlines()

    def expect(self, name, parts):
        with (self.folder / name).open("rb") as file:
            for number, part in enumerate(parts):
                same = file.read(len(part)) == part
                assert same, f"{name} differs in part {number}"
            assert file.read(1) == b"", f"{name} is too long"


class Indicators(Job):
    heading = "Indicators"

    def indicator(self, number):
        if number % 2:
            return hashlib.sha256(b"%d" % number).hexdigest()
        return f"{self.words[number % 19997]}{number}.example"

    def log_line(self, value):
        return f"2025-03-01T10:00:00Z 10.0.{self.rng.randrange(256)}.7 seen={value} {self.prose(8)}\n"

    def near_miss(self):
        value = self.rng.choice(self.entries)
        return self.log_line(self.rng.choice([f"not-{value}", f"{value}.org", value[:-1], self.prose(1)]))

    def prepare(self):
        self.entries = [self.indicator(number) for number in range(self.entry_count)]
        rows = (
            f'{("host", "sha256")[n % 2]},{entry},"Team {n % 7}, Inc."'
            for n, entry in enumerate(self.entries)
        )
        self.write_lines("feed.csv", ["# Indicators of the week", "type,indicator,source", *rows])
        filler = self.filler(self.near_miss)
        packed, filler_lines = gzip.compress(filler, 1), filler.count(b"\n")
        self.hits = []
        file_count = min(self.repeats // 4, 32)
        for index in range(file_count):
            name, parts, line = f"logs/{index:02}.log.gz", [], 0
            for _ in range(index, self.repeats, file_count):
                numbers = self.rng.choices(range(0, self.entry_count, 37), k=20)
                planted = "".join(self.log_line(self.entries[number].upper()) for number in numbers)
                parts += [packed, gzip.compress(planted.encode())]
                self.hits += [(name, line + filler_lines + n, number) for n, number in enumerate(numbers, 1)]
                line += filler_lines + len(numbers)
            self.write(name, parts)

    def check(self):
        found = map(json.loads, self.read_lines("hits.jsonl"))
        assert sorted((hit["file"], hit["line"], hit["entry"], hit["fields"]["source"]) for hit in found) == [
            (name, line, self.entries[number], f"Team {number % 7}, Inc.") for name, line, number in self.hits
        ]
        counts = collections.Counter(number for _, _, number in self.hits)
        assert self.read_lines("counts.tsv") == [f"{counts[n]}\t{self.entries[n]}" for n in sorted(counts)]
        assert self.read_lines("never-seen.txt") == [e for n, e in enumerate(self.entries) if n not in counts]


class Corpus(Job):
    heading = "A corpus"

    def document(self, shared):
        """Quotes so many words of the test set, between two words that it lacks."""
        passage = self.rng.choice(self.passages).split()
        start = self.rng.randrange(len(passage) - shared)
        quote = " ".join(passage[start : start + shared]).title()
        return json.dumps({"text": f"{self.prose(150)} 1 {quote} 2 {self.prose(150)}"}) + "\n"

    def prepare(self):
        self.passages = [self.prose(62) for _ in range(self.entry_count // 50)]
        self.write_lines("test-set.txt", self.passages)
        filler = self.filler(lambda: self.document(self.rng.choice([0, 0, 0, 12])))
        packed, parts, self.kept = packing.zstd(filler), [], []
        for _ in range(self.repeats):
            kept = self.document(12)
            parts += [packed, packing.zstd((self.document(13) + kept + self.document(30)).encode())]
            self.kept += [filler, kept.encode()]
        self.write("corpus.jsonl.zst", parts)

    def check(self):
        self.expect("clean.jsonl", self.kept)


class Reads(Job):
    heading = "Reads"
    PREFIX = "A00123:45:HXXXXDSXY:1:1101:"
    BASES = bytes(b"ACGT"[byte % 4] for byte in range(256))

    def read(self, number):
        bases = self.rng.randbytes(150).translate(self.BASES).decode()
        return f"@{self.PREFIX}{number} 1:N:0:ACGT\n{bases}\n+\n@{'F' * 149}\n"

    def prepare(self):
        """Every third number is listed, so 3 is a prefix of 30, which is listed, and of 31, which is not."""
        listed = range(3, 3 * self.entry_count + 3, 3)
        self.write_lines("ids.txt", (f"{self.PREFIX}{number}" for number in listed))
        filler = self.filler(lambda: self.read(self.rng.choice(listed) + 1))
        packed = b"".join(map(packing.bgzf_block, packing.portions(filler, BGZF_BLOCK)))
        self.picked = [
            "".join(map(self.read, self.rng.choices(listed, k=20))).encode() for _ in range(self.repeats)
        ]
        parts = [part for picked in self.picked for part in (packed, packing.bgzf_block(picked))]
        self.write("reads.fastq.gz", [*parts, packing.bgzf_block(b"")])

    def check(self):
        self.expect("picked.fastq", self.picked)


class Redaction(Job):
    heading = "Names"

    def secret(self, number):
        """Names come in pairs, of which one starts the other."""
        if number % 4 > 1:
            return "sk_" + hashlib.sha256(b"%d" % number).hexdigest()[:32]
        return f"{self.words[number // 4 % 19997].title()}{number // 4} Lee" + " Jones" * (number % 2)

    def prepare(self):
        secrets = [self.secret(number) for number in range(self.entry_count)]
        self.write_lines("secrets.txt", secrets)
        self.write_lines("aliases.csv", ["name,alias", *(f"{s},user-{n}" for n, s in enumerate(secrets))])
        lines = [
            (f"10:00:00 {self.prose(12)} by ", self.rng.randrange(len(secrets)) if n % 10 == 0 else None)
            for n in range(self.filler_size // 100)
        ]

        def text(shown):
            filler = "".join(f"{start}{'nobody' if n is None else shown(n)}.\r\n" for start, n in lines)
            return [filler.encode()] * self.repeats + [b"\0\xff cut short: " + shown(1).encode()]

        self.write("app.log", text(secrets.__getitem__))
        self.redacted, self.renamed = text(lambda _: "[REDACTED]"), text(lambda number: f"user-{number}")

    def check(self):
        self.expect("redacted.log", self.redacted)
        self.expect("renamed.log", self.renamed)


JOBS = [Indicators, Corpus, Reads, Redaction]


def run(job, command):
    """Returns the seconds that each of the job's blocks took, with the block and its standard error."""
    job.prepare()
    times = []
    for block in pages.blocks("recipes.md", job.heading):
        start = time.monotonic()
        result = pages.run_block(block, job.folder, command)
        times.append((time.monotonic() - start, block, result.stderr.decode()))
    job.check()
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=1, help="of text for each job, once decoded")
    parser.add_argument("--folder", help="for the data, which takes up to three times that size")
    parser.add_argument(
        "--flags", default="", help="added to each command, as in --flags='--engine=gpu --stats'"
    )
    parser.add_argument("program", type=Path)
    arguments = parser.parse_args()
    for kind in JOBS:
        start = time.monotonic()
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            job = kind(Path(folder).resolve(), int(arguments.gigabytes * 1e9))
            times = run(job, [arguments.program.resolve(), *shlex.split(arguments.flags)])
        total = sum(seconds for seconds, _, _ in times)
        print(
            f"{kind.heading}: correct, {total:.2f} s ({time.monotonic() - start:.1f} s with data and checks)"
        )
        for seconds, block, messages in times:
            print(f"  {seconds:6.2f} s  {block.splitlines()[0]}\n{messages}", end="", flush=True)


if __name__ == "__main__":
    main()
