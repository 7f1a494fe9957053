"""Jobs that people bring, on small data. Each is run by the command, by a C program and from Python, and all three
answers are put in the same form, so that they can be compared."""

import gzip
import io
import json
import lzma
import os
import subprocess
import textwrap
from dataclasses import dataclass, field
from random import Random

from archiving import tar, zip_of
from command import ENVIRONMENT, UTF8, to_bytes, to_text

LIST_FLAGS = [
    "ignore_case",
    "whole_words",
    "whole_lines",
    "utf8",
    "strict",
    "trim",
    "hosts",
    "both_strands",
    "null_data",
    "sources",
]
SEARCH_FLAGS = ["invert", "overlap", "archives", "recursive"]
CHOICES = {
    "syntax": ["fixed", "basic", "extended", "perl"],
    "records": ["lines", "jsonl", "fasta", "fastq"],
    "format": ["lines", "jsonl", "fasta", "feed"],
}
NORMAL_PARTS = ["accents", "punct", "space"]
SPELLINGS = {
    "whole_words": "word-regexp",
    "whole_lines": "line-regexp",
    "format": "list-format",
    "columns": "list-column",
    "separator": "list-separator",
    "replacement_column": "replace-column",
    "replacement": "replace",
    "fields": "field",
    "invert": "invert-match",
}


@dataclass
class Job:
    """The options have their names in Python. `wanted` lists the kinds of result that make sense."""

    lists: list
    texts: list
    recipe: dict
    search: dict = field(default_factory=dict)
    wanted: str = "records findings count tallies"
    needs: tuple = ()


def each(value):
    return value if isinstance(value, list) else [value]


def command_answer(program, job, wanted, folder):
    words = [f"--lists-in={path}" if (folder / path).is_dir() else f"--file={path}" for path in job.lists]
    for name, value in (job.recipe | job.search).items():
        flag = "--" + SPELLINGS.get(name, name.replace("_", "-"))
        if name == "syntax":
            words.append(f"--{value}-regexp")
        elif name != "sources":
            words += [flag if item is True else f"{flag}={item}" for item in each(value)]
    words += {
        "records": ["-Hnb"],
        "findings": ["--json=sources" if job.recipe.get("sources") else "--json"],
        "count": ["-ch"],
        "outcomes": ["-cH"],
        "tallies": ["--count-entries"],
        "text": ["--passthru", "-h"],
    }[wanted]
    environment = ENVIRONMENT | {"LC_ALL": UTF8}
    result = subprocess.run(
        [program, "-a", *words, *job.texts], cwd=folder, env=environment, capture_output=True, check=False
    )
    assert result.returncode == 0, result.stderr
    out = to_text(result.stdout)
    if wanted == "findings":
        return "".join(finding_line(json.loads(line)) for line in out.split("\n")[:-1])
    if wanted == "tallies" and job.recipe.get("format") == "jsonl":
        return out.replace("\\n", "\n")
    return f"{sum(map(int, out.split()))}\n" if wanted == "count" else out


def finding_line(found):
    parts = [found[key] for key in ("file", "line", "offset", "length", "entry", "match")]
    parts += [
        found.get("field") or "",
        found.get("position") or 0,
        found.get("id") or "",
        found.get("strand") or "",
    ]
    for source in found.get("sources", ()):
        cells = "".join(f",{name}={value}" for name, value in source["fields"].items())
        parts.append(f"{source['list']}:{source['line']}{cells}")
    return "|".join(map(str, parts)) + "\n"


def c_words(job, wanted):
    """The arguments of tests/library/job.c."""
    options = {"utf8": True} | job.recipe | job.search
    values = {"list": job.lists, "text": job.texts, "wanted": wanted}
    for key, first, names in (("flags", 1, LIST_FLAGS), ("search_flags", 8192, SEARCH_FLAGS)):
        values[key] = sum(first << bit for bit, name in enumerate(names) if options.pop(name, False))
    if "normalize" in options:
        values["normalize"] = sum(
            1024 << NORMAL_PARTS.index(part) for part in options.pop("normalize").split(",")
        )
    values |= {
        name: CHOICES[name].index(value) if name in CHOICES else value for name, value in options.items()
    }
    return [f"{key}={item}" for key, value in values.items() for item in each(value)]


def python_answer(entries, job, wanted):
    """The paths count from the working folder."""
    if wanted == "records":
        records = entries.select_file(job.texts, **job.search)
        return "".join(f"{file}:{line}:{offset}:{text}" for file, line, offset, text in records)
    if wanted == "count":
        return f"{entries.count_file(job.texts, **job.search)}\n"
    if wanted == "tallies":
        tallies = entries.tally_file(job.texts, **job.search).tolist()
        return "".join(f"{count}\t{entries[index]}\n" for index, count in enumerate(tallies) if count)
    if wanted == "text":
        entries.replace_file(job.texts, output := io.BytesIO(), **job.search)
        return to_text(output.getvalue())
    lines = []
    for found in entries.locate_file(job.texts, **job.search):
        sources = entries.sources(found.entry) if job.recipe.get("sources") else []
        sources = [{"list": file, "line": line, "fields": fields} for file, line, fields in sources]
        lines.append(finding_line(found._asdict() | {"entry": entries[found.entry], "sources": sources}))
    return "".join(lines)


def make_files():
    random = Random(1)
    words = [f"w{number}" for number in range(300)] + ["Café,", "straße", "it's", "(so)"]

    def prose(count):
        return " ".join(random.choices(words, k=count))

    def bases(count):
        return "".join(random.choices("ACGU", k=count))

    def lines(items):
        return "".join(f"{item}\n" for item in items)

    tests = [prose(20) for _ in range(8)]
    tests.append(tests[0] + " and more")
    planted = [textwrap.fill(test, 30) for test in tests[:3]] + [tests[3].upper(), tests[4].replace(",", "")]
    documents = [f"{prose(30)} {random.choice(planted + [''] * 9)} {prose(9)}" for _ in range(120)]
    short = [bases(22) for _ in range(10)]
    turned = short[0][::-1].translate(str.maketrans("ACGU", "UGCA"))
    long = [bases(50) + random.choice([*short, turned, "", ""]) + bases(40) for _ in range(90)]
    hosts = [
        "cdn.bad.example",
        "not-bad.example",
        "192.0.2.77",
        "192.0.3.1",
        "x%2Fevil.test",
        "2001:DB8::5",
        "ok.test",
    ]
    log = lines(
        f"{n} GET {random.choice(hosts)} key={random.randrange(10**5)} {prose(4)}" for n in range(400)
    )
    log += "a long line " + "bad.example key=4455 " * 300 + "\nthe last has no end: bad.example"
    return {
        "tests.jsonl": lines(json.dumps({"question": test}) for test in tests),
        "corpus.jsonl": "\n" + lines(json.dumps({"n": n, "text": text}) for n, text in enumerate(documents)),
        "words": "café\nSTRAßE\nw17\nw17 w1\n11\n",
        "ids": "r3\nr30\nr77\n",
        "reads.fastq": lines(f"@r{n} x\n{bases(30)}\n+r{n} x\n{'I' * 30}" for n in range(99)),
        "short.fa": lines(f">s{n} x\n{sequence}" for n, sequence in enumerate([*short, short[1]])),
        "long.fa": lines(f">l{n} x\n{textwrap.fill(sequence, 60)}" for n, sequence in enumerate(long)),
        "feeds/a.txt": "# a feed\nbad[.]example\n192.0.2.0/24 ; a range\n",
        "feeds/more/b.txt": "0.0.0.0 evil.test\n2001:db8::/32\nbad.example\n",
        "iocs.csv": 'kind;value;mask\nhost;bad.example;"<a ""host"">"\nhost;cdn.bad;\nold;bad.example;x\n',
        "twins.csv": "a,,a,value,2,a_3,Value 2\n1,2,3,bad.example,5,6,7\n",
        "log": log,
        "log.gz": gzip.compress(log.encode()),
        "log.xz": lzma.compress(log.encode()),
        "log.cp1252": log.encode("cp1252"),
        "log.nul": log.replace("\n1", "\0"),
        "logs/all.tar.gz": gzip.compress(
            tar(
                {
                    "a": log.encode(),
                    "b.zip": zip_of({"c.gz": gzip.compress(log.encode()), "d": b"bad.example\n"}),
                    "e": b"",
                }
            )
        ),
        "logs/deep/plain": log,
        "rules.ere": "key=[0-9]*(44|55)\\b\nGET [a-z]+\\.test\n^[0-9] \n",
        "rules.pcre": "(?<=key=)\\d{4}(?!\\d)\n(?i)db8::\\d\n",
    }


def write_files(folder):
    for name, data in make_files().items():
        os.makedirs((folder / name).parent, exist_ok=True)
        (folder / name).write_bytes(to_bytes(data))


TESTS = {
    "format": "jsonl",
    "columns": "question",
    "fields": "text",
    "ngrams": 13,
    "normalize": "punct",
    "ignore_case": True,
}
WORDS = {"fields": "text", "ignore_case": True, "whole_words": True}
FASTA = {"format": "fasta", "records": "fasta"}
FEEDS = {"format": "feed", "hosts": True, "sources": True}
TABLE = {"columns": "value", "separator": ";"}
UNICODE, PCRE2 = ("UTF8PROC",), ("PCRE2_HEADER",)
SELECTED, ALL = "records count", "findings"

JOBS = {
    "contaminated documents": Job(["tests.jsonl"], ["corpus.jsonl"], TESTS, needs=UNICODE),
    "clean documents": Job(["tests.jsonl"], ["corpus.jsonl"], TESTS, {"invert": True}, SELECTED, UNICODE),
    "shared n-grams": Job(["tests.jsonl"], ["corpus.jsonl"], TESTS, {"overlap": True}, ALL, UNICODE),
    "words in JSON": Job(["words"], ["corpus.jsonl"], WORDS),
    "redacted JSON": Job(["words"], ["corpus.jsonl"], {"records": "jsonl"}, {"replacement": '"x"'}, "text"),
    "accents in lines": Job(["words"], ["log"], {"normalize": "accents,space"}, needs=UNICODE),
    "reads by id": Job(["ids"], ["reads.fastq"], {"records": "fastq", "fields": "id", "whole_lines": True}),
    "other reads": Job(
        ["ids"],
        ["reads.fastq"],
        {"records": "fastq", "fields": "id"},
        {"invert": True, "max_count": 50},
        SELECTED,
    ),
    "wrapped sequences": Job(["short.fa"], ["long.fa"], FASTA),
    "k-mers on both strands": Job(
        ["short.fa"], ["long.fa"], FASTA | {"kmers": 20, "both_strands": True}, {"overlap": True}, ALL
    ),
    "k-mers in lines": Job(["short.fa"], ["long.fa"], {"format": "fasta", "kmers": 12}),
    "feeds over logs": Job(["feeds"], ["log"], FEEDS),
    "a table with its rows": Job(["iocs.csv"], ["log", "long.fa", "log"], TABLE | {"sources": True}),
    "columns with one name": Job(["twins.csv"], ["log"], {"columns": "value", "sources": True}, wanted=ALL),
    "columns with no name": Job(["twins.csv"], ["log"], {"columns": "4", "sources": True}, wanted=ALL),
    "replacements from a table": Job(
        ["iocs.csv"], ["log"], TABLE | {"replacement_column": "mask"}, {"overlap": True}, "text"
    ),
    "the first few": Job(["feeds"], ["log", "log"], FEEDS, {"max_count": 7}, "records findings count"),
    "other lines": Job(["words"], ["log"], {}, {"invert": True, "max_count": 300}, SELECTED),
    "lines that end at NUL": Job(["words"], ["log.nul"], {"null_data": True}, wanted=SELECTED),
    "extended expressions": Job(["rules.ere"], ["log"], {"syntax": "extended"}, needs=PCRE2),
    "Perl's expressions": Job(["rules.pcre"], ["log"], {"syntax": "perl"}, needs=PCRE2),
    "redacted secrets": Job(["rules.pcre"], ["log"], {"syntax": "perl"}, {"replacement": ""}, "text", PCRE2),
    "compressed logs": Job(["words"], ["log.gz", "log.xz"], {}, needs=("LZMA",)),
    "another encoding": Job(["words"], ["log.cp1252"], {"ignore_case": True}, {"encoding": "CP1252"}),
    "archives": Job(["feeds"], ["logs/all.tar.gz", "log"], FEEDS, {"archives": True}, needs=("ARCHIVE",)),
    "a folder": Job(["words"], ["logs"], {}, {"archives": True, "recursive": True}, needs=("ARCHIVE",)),
}
