"""Runs the jobs of docs/guide.md on generated data, checks the planted answers, and prints the times.

A text is a few megabytes of near misses, repeated, with planted lines between the repeats. So it is
compressed only once, and gigabytes take seconds to write. The files have the names of the guide's samples,
which does not keep them from being compressed.
"""

import argparse
import collections
import gzip
import hashlib
import ipaddress
import json
import operator
import random
import shlex
import string
import tempfile
import time
from pathlib import Path

import packing
import pages
from naive_keys import reverse_complement

LARGEST_FILLER = 4 << 20
BGZF_BLOCK = 65280


class Job:
    """`prepare` writes the inputs; `check` looks at what the page's commands have left."""

    heading: str  # of the job's section in the guide
    outputs: dict  # for each file that `check` reads, the words by which its command is known in that section
    needs = ()  # the optional libraries, as libraries.py names them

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
        path.parent.mkdir(parents=True, exist_ok=True)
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
    heading = "Sweeping logs"
    outputs = {"hits.jsonl": "--json", "counts.tsv": "--count-entries", "never-seen.txt": "--unmatched"}

    # Entries are dealt out to these in turn. Each has two lines of heading.
    FEEDS = ("feeds/drop.txt", "feeds/hashes.txt", "feeds/hosts.gz", "feeds/names.txt")
    FIRST_ADDRESS = ipaddress.IPv4Address("240.0.0.0")

    def indicator(self, number):
        if number % 4 == 0:
            return f"{self.FIRST_ADDRESS + 64 * number}/25"
        if number % 4 == 1:
            return hashlib.sha256(b"%d" % number).hexdigest()
        return f"{self.words[number % 19997]}{number}.example"

    def write_feeds(self):
        forms = ["{} ; SBL1\n", "{}\r\n", "0.0.0.0 {}\n", "{} # phishing\n"]
        for index, (name, form) in enumerate(zip(self.FEEDS, forms)):
            text = "# Indicators of the week\n#\n" + "".join(map(form.format, self.entries[index::4]))
            data = (text.replace(".", "[.]") if "names" in name else text).encode()
            self.write(name, [gzip.compress(data, 1) if name.endswith(".gz") else data])

    def log_line(self, value):
        return f"2025-03-01T10:00:00Z 10.0.{self.rng.randrange(256)}.7 seen={value} {self.prose(8)}\n"

    def hit(self, number):
        if number % 4 == 0:
            return self.log_line(f"{self.FIRST_ADDRESS + 64 * number + self.rng.randrange(128)}:443")
        return self.log_line(self.rng.choice(["", "cdn.", "http%3A%2F%2F"]) + self.entries[number].upper())

    def near_miss(self):
        number = self.rng.randrange(self.entry_count)
        value = self.entries[number]
        if number % 4 == 0:
            return self.log_line(self.FIRST_ADDRESS + 64 * number + 128)
        look_alikes = [f"not-{value}", f"{value}.org"] if number % 4 > 1 else [f"{value}0"]
        return self.log_line(self.rng.choice([*look_alikes, value[:-1], self.prose(1)]))

    def prepare(self):
        self.entries = [self.indicator(number) for number in range(self.entry_count)]
        self.write_feeds()
        filler = self.filler(self.near_miss)
        packed, filler_lines = gzip.compress(filler, 1), filler.count(b"\n")
        self.hits = []
        file_count = min(self.repeats // 4, 32)
        for index in range(file_count):
            name, parts, line = f"logs/{index:02}.log.gz", [], 0
            for _ in range(index, self.repeats, file_count):
                numbers = self.rng.choices(range(0, self.entry_count, 37), k=20)
                planted = [self.hit(number) for number in numbers]
                parts += [packed, gzip.compress("".join(planted).encode())]
                line += filler_lines
                for number, text in zip(numbers, planted):
                    line += 1
                    self.hits.append((name, line, text[:-1], number))
            self.write(name, parts)

    def sources(self, number):
        return [{"list": self.FEEDS[number % 4], "line": number // 4 + 3, "fields": {}}]

    def check(self):
        keys = operator.itemgetter("file", "line", "text", "entry", "sources")
        found = sorted(keys(json.loads(line)) for line in self.read_lines("hits.jsonl"))
        assert found == [(*place, self.entries[number], self.sources(number)) for *place, number in self.hits]
        counts = collections.Counter(number for *_, number in self.hits)
        order = sorted(range(self.entry_count), key=lambda number: number % 4)
        assert self.read_lines("counts.tsv") == [
            f"{counts[n]}\t{self.entries[n]}" for n in order if counts[n]
        ]
        assert self.read_lines("never-seen.txt") == [self.entries[n] for n in order if not counts[n]]


class Corpus(Job):
    """Documents are written as Python writes them, with every letter beyond ASCII escaped."""

    def document(self, middle):
        """What is planted stands between two words that no list has."""
        text = f"{self.prose(150)} 1\n{middle}\n2 {self.prose(150)}"
        return json.dumps({"url": f"https://example.org/{self.decoy}", "text": text}) + "\n"

    def write_corpus(self, name, pack):
        filler = self.filler(lambda: self.document(self.near_miss()))
        packed, parts, self.kept = pack(filler), [], []
        for _ in range(self.repeats):
            kept = self.document(self.near_miss())
            parts += [packed, pack((self.document(self.hit()) + kept + self.document(self.hit())).encode())]
            self.kept += [filler, kept.encode()]
        self.write(name, parts)

    def check(self):
        self.expect("clean.jsonl", self.kept)


class ListedWords(Corpus):
    heading = "Documents with a listed word"
    outputs = {"clean.jsonl": "-v -iw"}

    def hit(self):
        return self.rng.choice(self.listed).upper()

    def near_miss(self):
        return self.rng.choice(self.listed) + "é"

    def prepare(self):
        self.listed = [f"{self.words[n % 19997]}{'öя_'[n % 3]}{n}" for n in range(self.entry_count // 10)]
        self.decoy = self.listed[2]
        self.write_lines("unwanted.txt", self.listed)
        self.write_corpus("corpus.jsonl", lambda data: gzip.compress(data, 1))


class LeakedItems(Corpus):
    heading = "Documents that overlap a test set"
    outputs = {"clean.jsonl": "-v -i", "leaked.tsv": "--count-entries"}
    needs = ("UTF8PROC",)

    def quote(self, item, count):
        """So many of an item's words, with other case, punctuation and line breaks."""
        start = self.rng.randrange(len(self.items[item]) - count)
        words = self.items[item][start : start + count]
        return "".join(word.title() + self.rng.choice([" ", ", ", "’\n", " — "]) for word in words)

    def hit(self):
        item, count = self.rng.randrange(len(self.items)), self.rng.choice([13, 30])
        self.runs[item] += count - 12
        return self.quote(item, count)

    def near_miss(self):
        return self.quote(self.rng.randrange(len(self.items)), self.rng.choice([0, 0, 0, 12]))

    def prepare(self):
        self.items = [self.prose(62).split() for _ in range(self.entry_count // 50)]
        self.questions = [" ".join(words).capitalize() + "?" for words in self.items]
        self.decoy, self.runs = self.questions[0], collections.Counter()
        self.write_lines(
            "test.jsonl", (json.dumps({"question": each, "answer": "1"}) for each in self.questions)
        )
        self.write_corpus("corpus.jsonl", packing.zstd)

    def check(self):
        super().check()
        assert self.read_lines("leaked.tsv") == [
            f"{self.runs[n]}\t{self.questions[n]}" for n in sorted(self.runs)
        ]


class Reads(Job):
    """The header is repeated on the + line, and the qualities start with @."""

    outputs = {"picked.fastq": "--records=fastq"}

    PREFIX = "A00123:45:HXXXXDSXY:1:1101:"
    BASES = bytes(b"ACGT"[byte % 4] for byte in range(256))

    def bases(self, count):
        return self.rng.randbytes(count).translate(self.BASES).decode()

    def read(self, number, planted=""):
        name = f"{self.PREFIX}{number} 1:N:0:ACGT"
        return f"@{name}\n{self.bases(50)}{planted}{self.bases(100 - len(planted))}\n+{name}\n@{'F' * 149}\n"

    def write_reads(self):
        packed = b"".join(map(packing.bgzf_block, packing.portions(self.filler(self.near_miss), BGZF_BLOCK)))
        self.picked = ["".join(self.hit() for _ in range(20)).encode() for _ in range(self.repeats)]
        parts = [part for picked in self.picked for part in (packed, packing.bgzf_block(picked))]
        self.write("reads.fastq", [*parts, packing.bgzf_block(b"")])

    def check(self):
        self.expect("picked.fastq", self.picked)


class ReadsById(Reads):
    heading = "Reads by id"

    def hit(self):
        return self.read(self.rng.choice(self.listed))

    def near_miss(self):
        return self.read(self.rng.choice(self.listed) + 1)

    def prepare(self):
        """Every third number is listed, so 3 is a prefix of 30, which is listed, and of 31, which is not."""
        self.listed = range(3, 3 * self.entry_count + 3, 3)
        self.write_lines("ids.txt", (f"{self.PREFIX}{number}" for number in self.listed))
        self.write_reads()


class ReadsFromGenome(Reads):
    heading = "Reads from a genome"

    def sharing(self, count):
        """An N on either side keeps chance from adding a base."""
        start = self.rng.randrange(len(self.genome) - count)
        bases = self.genome[start : start + count]
        return self.read(start, f"N{self.rng.choice([bases, reverse_complement(bases)])}N")

    def hit(self):
        return self.sharing(31)

    def near_miss(self):
        return self.sharing(30)

    def prepare(self):
        self.genome = self.bases(5 * self.entry_count)
        self.write_lines("genome.fa", [">chromosome 1", *packing.portions(self.genome, 60)])
        self.write_reads()


class Redaction(Job):
    heading = "Redacting"
    outputs = {"redacted.log": "[REDACTED]", "renamed.log": "--replace-column"}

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


class SourceTree(Job):
    heading = "Finding secrets"
    outputs = {"findings.jsonl": "--json"}
    needs = ("ARCHIVE", "PCRE2_HEADER")

    def token(self, number, digits):
        return f"{self.words[number % 19997]}{number}_" + hashlib.sha256(b"%d" % number).hexdigest()[:digits]

    def prepare(self):
        count = self.entry_count // 10
        rules = (rf"service {number},\b{self.token(number, 0)}[0-9a-f]{{32}}\b" for number in range(count))
        self.write_lines("rules.csv", [*(pages.SAMPLE / "rules.csv").read_text().splitlines(), *rules])
        filler = self.filler(
            lambda: (
                f'{self.prose(9)} = "{self.token(self.rng.randrange(count), self.rng.choice([31, 33]))}"\n'
            )
        )
        line, self.findings = filler.count(b"\n") + 2, []
        for index in range(self.repeats):
            number = self.rng.randrange(count)
            before, secret, name = [
                ('key = "', self.token(number, 32), f"service {number}"),
                ('PassWd: "', "tulip-93-ox", "password"),
                ("\0\1", "shop_live_" + "0f" * 16, "shop key"),
                ('password = "', "short", None),
            ][index % 4]
            self.write(f"project/{index}.src", [filler, f'\n{before}{secret}"\n'.encode()])
            self.findings += [(f"project/{index}.src", line, secret, name)] if name else []
        self.write("project/.git/old", [b'password = "never-reported"\n'])

    def check(self):
        found = map(json.loads, self.read_lines("findings.jsonl"))
        findings = [(each["file"], each["line"], each["match"], each["fields"]["name"]) for each in found]
        assert sorted(findings) == sorted(self.findings)


JOBS = [Indicators, ListedWords, LeakedItems, ReadsById, ReadsFromGenome, Redaction, SourceTree]


def run(job, command):
    """Returns the seconds that each of the job's commands took, with the command and its standard error."""
    job.prepare()
    times = []
    examples = pages.examples("guide.md", job.heading)
    for output, words in job.outputs.items():
        (block,) = (example for example, _ in examples if words in example)
        start = time.monotonic()
        result = pages.run_block(f"{block} > {output}", job.folder, command)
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
