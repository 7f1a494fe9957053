"""manygrep-generate: the same seed gives the same bytes, and the hits that it announces are there."""

import base64
import filecmp
import gzip
import json
import os
import re
import shutil
import socket
import subprocess
import unicodedata
from collections import namedtuple
from pathlib import Path

import pytest

GREP = os.environ.get("MANYGREP_REFERENCE_GREP", "grep")
DICTIONARIES = [
    Path("/usr/share/dictd/gcide.dict.dz"),
    Path("/usr/share/dict/american-english"),
    Path("/usr/share/dict/american-english-insane"),
]
SIZE = 6_000_001
# One workload for each text and each kind of list.
NAMES = ["w10k", "dict", "ioc100k", "ioc1m", "mixed1m", "ids1m", "kmers1m", "urls1m", "ngrams1m"]
NAMES += ["runs", "nested", "russian10k", "chinese10k", "tree10"]
NAMES += ["rare100k", "leaks100k", "genome5m", "names1m", "hosts1m", "feeds250k", "regex4k", "regex100k"]
NAMES += ["phrases", "addresses", "hashes", "hashes-short", "padded"]

Workload = namedtuple("Workload", "list text flags hits")


def run_generator(build, *arguments):
    command = [build / "manygrep-generate", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def generate(build, folder, *arguments):
    result = run_generator(build, f"--size={SIZE}", folder, *arguments)
    assert (result.returncode, result.stderr) == (0, "")
    rows = (line.split("\t") for line in result.stdout.splitlines())
    return {name: Workload(Path(entries), Path(text), *rest) for name, entries, text, *rest in rows}


def grep_count(entries, text, *flags):
    command = [GREP, "-acF", *flags, "-f", "-", text]
    result = subprocess.run(
        command, input=b"\n".join(entries), capture_output=True, env=os.environ | {"LC_ALL": "C"}, check=False
    )
    return int(result.stdout)


def lines(path):
    return path.read_bytes().splitlines()


def contents(path):
    return [file.read_bytes() for file in (sorted(path.iterdir()) if path.is_dir() else [path])]


@pytest.fixture(scope="module")
def made(build, tmp_path_factory):
    if not all(path.exists() for path in DICTIONARIES):
        pytest.skip("needs dict-gcide, wamerican and wamerican-insane")
    folder = tmp_path_factory.mktemp("workloads")
    yield generate(build, folder, "--threads=3", *NAMES)
    shutil.rmtree(folder)


def test_bytes_depend_on_the_seed_and_not_on_the_threads(made, build, tmp_path):
    for name, again in generate(build, tmp_path, "--threads=1", *NAMES).items():
        assert contents(again.list) == contents(made[name].list), name
        assert again.text.is_dir() or filecmp.cmp(again.text, made[name].text, shallow=False), name
    other = generate(build, tmp_path, "--seed=2", "ioc100k")["ioc100k"]
    assert lines(other.list)[:9] != lines(made["ioc100k"].list)[:9]
    assert lines(other.text)[:9] != lines(made["ioc100k"].text)[:9]
    shutil.rmtree(tmp_path)


def test_dictionaries_come_from_a_named_folder_compressed_or_not(made, build, tmp_path):
    gcide, _, insane = DICTIONARIES
    (tmp_path / gcide.name).symlink_to(gcide)
    (tmp_path / f"{insane.name}.gz").write_bytes(gzip.compress(insane.read_bytes(), compresslevel=1))
    (tmp_path / "american-english").write_bytes(b"only\nthese\n")
    again = generate(build, tmp_path / "out", f"--dictionaries={tmp_path}", "w10k", "dict")
    assert lines(again["w10k"].list) == lines(made["w10k"].list)
    assert lines(again["dict"].list) == [b"only", b"these"]


def test_word_lists_and_runs_have_the_documented_entries(made):
    words = lines(made["w10k"].list)
    assert len(set(words)) == 10_000 and set(words) <= set(lines(DICTIONARIES[2]))
    assert all(re.fullmatch(b"[a-z]{6,}", word) for word in words)
    assert lines(made["runs"].list) == [b"a" * size + b"b" for size in range(8, 108)]
    assert lines(made["nested"].list) == [b"a" * size for size in range(1, 101)]


def test_a_text_is_whole_lines_within_the_size(made):
    for name in [
        "w10k",
        "ioc100k",
        "ids1m",
        "urls1m",
        "ngrams1m",
        "russian10k",
        "hosts1m",
        "addresses",
        "hashes",
        "padded",
    ]:
        text = made[name].text.read_bytes()
        assert SIZE - 10_000 < len(text) <= SIZE and text.endswith(b"\n"), name
    assert made["runs"].text.read_bytes() == b"a" * SIZE
    log = lines(made["ioc100k"].text)
    assert {len(line) + 1 for line in log} == {180}
    assert len(set(log)) == len(log)


def test_grep_finds_the_announced_hits(made):
    for name in ["ioc100k", "runs", "nested"]:
        assert grep_count(lines(made[name].list), made[name].text) == int(made[name].hits), name
    assert int(made["ioc100k"].hits) in (SIZE // 180 // 2000, SIZE // 180 // 2000 + 1)


def test_longer_indicator_lists_hold_the_shorter_and_add_only_planted_hits(made):
    short, long, mixed = (lines(made[name].list) for name in ["ioc100k", "ioc1m", "mixed1m"])
    assert (len(short), len(long), len(mixed)) == (100_000, 1_000_000, 1_100_020)
    assert long[::10] == short and mixed[: len(long)] == long
    # grep takes gigabytes for a million entries. A host name can only match the end of another.
    listed = set(long)
    hosts = (line.split()[2] for line in lines(made["ioc1m"].text))
    found = {host[i:] for host in hosts for i in range(len(host))} & listed
    assert found and found <= set(short)
    others = grep_count(mixed[len(long) :], made["mixed1m"].text)
    assert others > 0 and int(made["ioc1m"].hits) + others == int(made["mixed1m"].hits)


def test_announced_hits_among_reads_and_urls(made):
    reads = lines(made["ids1m"].text)
    ids, kmers, urls = (set(lines(made[name].list)) for name in ["ids1m", "kmers1m", "urls1m"])
    assert len(ids) == len(kmers) == len(urls) == 1_000_000
    assert len({entry[:20] for entry in ids}) == len({entry[:60] for entry in urls}) == 1
    found = {
        "ids1m": sum(header.split()[0][1:] in ids for header in reads[::4]),
        "kmers1m": sum(any(bases[i : i + 31] in kmers for i in range(120)) for bases in reads[1::4]),
        "urls1m": sum(line.split()[2] in urls for line in lines(made["urls1m"].text)),
    }
    assert found == {name: int(made[name].hits) for name in found}
    assert all(found.values())


def test_ngrams_are_quoted_from_valid_json_lines(made):
    workload = made["ngrams1m"]
    assert all(json.loads(line)["text"] for line in lines(workload.text))
    entries = lines(workload.list)
    assert len(entries) == 1_000_000 and {entry.count(b" ") for entry in entries} == {12}
    assert grep_count(entries[::2000], workload.text, *workload.flags.split()) > 0
    assert grep_count(entries[20::2000], workload.text, *workload.flags.split()) == 0


def test_documents_are_written_as_python_writes_them(made):
    written = made["rare100k"].text.read_text().splitlines()
    assert written == [json.dumps(json.loads(line)) for line in written]
    sizes = sorted(map(len, written))
    assert SIZE - 100_000 < sum(sizes) + len(sizes) <= SIZE and sizes[-1] > 50 * sizes[0]
    assert set('\n"é“”’—') <= {letter for line in written[:200] for letter in json.loads(line)["text"]}


def test_announced_hits_among_documents(made):
    texts = [json.loads(line)["text"].lower() for line in lines(made["rare100k"].text)]
    marks = {ord(c): None for c in set("".join(texts)) if unicodedata.category(c)[0] in "PS"}

    def ngrams(text):
        words = text.lower().translate(marks).split()
        return zip(*(words[i:] for i in range(13)))

    words = set(made["rare100k"].list.read_text().split())
    keys = {key for line in lines(made["leaks100k"].list) for key in ngrams(json.loads(line)["question"])}
    assert len(words) == 100_000 and 95_000 < len(keys) < 110_000
    found = {
        "rare100k": sum(not words.isdisjoint(re.findall(r"\w+", text)) for text in texts),
        "leaks100k": sum(not keys.isdisjoint(ngrams(text)) for text in texts),
    }
    assert found == {name: int(made[name].hits) for name in found}
    assert all(found.values())


def test_reads_come_from_both_strands_of_the_genome(made):
    genome = b"".join(lines(made["genome5m"].list)[1:])
    assert len(genome) == 5_000_000
    cut = set(lines(made["kmers1m"].list))
    reads = [bases for bases in lines(made["genome5m"].text)[1::4] if bases[:31] in cut]
    forward = sum(bases in genome for bases in reads)
    backward = sum(bases[::-1].translate(bytes.maketrans(b"ACGT", b"TGCA")) in genome for bases in reads)
    assert forward > 0 and backward > 0 and forward + backward == int(made["genome5m"].hits)


def network(address, length):
    packed = socket.inet_pton(socket.AF_INET6 if ":" in address else socket.AF_INET, address)
    return len(packed), length, int.from_bytes(packed, "big") >> 8 * len(packed) - length


def host_hits(entries, log):
    """The lines with a listed name or a subdomain of one, or with an address in a listed range."""
    ranges = (entry.split("/") for entry in entries if "/" in entry and "//" not in entry)
    listed = {*entries, *(network(address, int(length)) for address, length in ranges)}

    def matches(line):
        labels = re.search(r"(?:https://|query |sni=)([\w.-]+)", line)[1].split(".")
        address = re.search(r"(?:nginx: |answer |dst=)(\S+)", line)[1]
        lengths = range(32, 65, 4) if ":" in address else range(16, 33)
        names = [".".join(labels[i:]) for i in range(len(labels))]
        return not listed.isdisjoint(names + [network(address, length) for length in lengths])

    return sum(map(matches, log.read_text().splitlines()))


def test_announced_hits_among_names_and_ranges(made):
    names, hosts = (made[name].list.read_text().split() for name in ["names1m", "hosts1m"])
    assert (len(names), len(hosts)) == (1_000_000, 1_100_000) and hosts[: len(names)] == names
    assert 9000 < sum(":" in entry for entry in hosts) < 11_000
    assert host_hits(names, made["names1m"].text) == int(made["names1m"].hits) > 0
    assert host_hits(hosts, made["hosts1m"].text) == int(made["hosts1m"].hits) > int(made["names1m"].hits)


def test_announced_hits_among_host_names_and_near_misses_beside_them(made):
    short, long = lines(made["regex4k"].list), lines(made["regex100k"].list)
    assert (len(short), len(long)) == (4000, 100_000) and long[:4000] == short
    shape = re.compile(re.escape(rb"(^|\.)") + b"([a-z]+)" + re.escape(rb"[0-9]*\.(com|net)$"))
    hosts = [line.split(b".")[-2:] for line in lines(made["regex4k"].text)]
    for workload in made["regex4k"], made["regex100k"]:
        names = {shape.fullmatch(entry)[1] for entry in lines(workload.list)}
        endings = [ending for label, ending in hosts if label.rstrip(b"0123456789") in names]
        assert len(endings) > endings.count(b"com") + endings.count(b"net") == int(workload.hits) > 0


def test_feeds_hold_the_planted_entries_in_several_spellings(made):
    feeds = contents(made["feeds250k"].list)
    text = b"".join(feeds).decode()
    assert len(feeds) == 3000 and all(part in text for part in ["[.]", "hxxps", "\n0.0.0.0 ", "\n||", "\r\n"])
    rows = [row for row in text.replace("[.]", ".").splitlines() if row and row[0] not in "#!"]
    assert len(rows) == 250_000
    entries = [row.removeprefix("0.0.0.0 ").split()[0].strip("|^") for row in rows]
    assert host_hits(entries, made["feeds250k"].text) == int(made["feeds250k"].hits)


@pytest.mark.parametrize(("name", "letters"), [("russian10k", "Шш"), ("chinese10k", "的道")])
def test_other_scripts_match_in_the_same_lines_as_english(made, tmp_path, name, letters):
    other, english = made[name], made["w10k"]
    text = other.text.read_bytes().decode()
    assert all(letter in text for letter in letters) and "w" not in text
    start = tmp_path / "start"
    start.write_bytes(b"\n".join(english.text.read_bytes().split(b"\n")[: text.count("\n")]))
    assert grep_count(lines(other.list), other.text) == grep_count(lines(english.list), start) > 0


def test_the_tree_is_gcide_in_pieces_also_over_a_larger_tree(made, build, tmp_path):
    generate(build, tmp_path, "--size=1M", "tree10")
    tree = generate(build, tmp_path, "--size=300K", "tree10")["tree10"].text
    joined = b"".join(path.read_bytes() for path in sorted(tree.glob("*/*")))
    assert 290 << 10 < len(joined) <= 300 << 10
    assert made["w10k"].text.read_bytes().startswith(joined)


def test_phrases_are_distinct_runs_of_three_words_of_the_prose(made):
    phrases = lines(made["phrases"].list)
    prose = gzip.decompress(DICTIONARIES[0].read_bytes())
    possible = set(re.findall(rb"(?<![A-Za-z])(?=([A-Za-z]+ [A-Za-z]+ [A-Za-z]+))", prose))
    assert len(phrases) == len(set(phrases)) == 1_000_000 and set(phrases) <= possible
    assert prose.startswith(made["phrases"].text.read_bytes())


def test_addresses_are_distinct_and_spread_over_one_network(made):
    listed = set(made["addresses"].list.read_text().split())
    numbers = [int.from_bytes(socket.inet_aton(address), "big") for address in listed]
    assert len(listed) == 1_000_000 and {number >> 16 for number in numbers} == set(range(10 << 8, 11 << 8))
    logged = re.findall(r"=(10\.\d+\.\d+\.\d+):", made["addresses"].text.read_text())
    assert len(logged) == 2 * len(lines(made["addresses"].text))
    assert sum(each in listed for each in logged) / len(logged) == pytest.approx(1e6 / 2**24, rel=0.1)


def test_announced_hits_among_hashes_and_short_entries(made):
    hashes, both = lines(made["hashes"].list), lines(made["hashes-short"].list)
    assert both[:8000] == hashes and len(set(both)) == len(both) == 8200
    assert all(re.fullmatch(b"[0-9a-f]{64}", entry) for entry in hashes)
    assert all(re.fullmatch(b"[A-Z]{3}", entry) for entry in both[8000:])
    found = {name: grep_count(lines(made[name].list), made[name].text) for name in ["hashes", "hashes-short"]}
    assert found == {name: int(made[name].hits) for name in found}
    assert 0 < found["hashes"] < found["hashes-short"]


def test_padded_entries_are_planted_in_the_base64_of_mostly_zeros(made):
    entries, blocks = lines(made["padded"].list), lines(made["padded"].text)
    zeros = {len(entry) - len(entry.lstrip(b"A")) for entry in entries}
    assert len(set(entries)) == 3000 and zeros == set(range(64, 266))
    disk = base64.b64decode(b"".join(blocks), validate=True)
    assert 0.97 < disk.count(0) / len(disk) < 0.98
    assert grep_count(entries, made["padded"].text) == int(made["padded"].hits) > 0


def write_sources(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text)
    return f"--sources={folder}"


def test_sources_are_joined_in_order_and_give_their_identifiers_and_lines(build, tmp_path):
    wanted = {
        "Z.h": b"\tint one = 0x1234;\r\n    1234567\n    12345678\n",
        "a/inner.h": b"long _tail2;\n  long _tail2;\nlong _tail2;\n",
        "b.h": b"no newline",
    }
    others = {"binary": b"compiled code\0\n", "empty.h": b"", ".git/config": b"hidden settings\n"}
    sources = write_sources(tmp_path / "code", others | dict(reversed(wanted.items())))
    (tmp_path / "code/link.h").symlink_to("b.h")
    (tmp_path / "code/a/loop").symlink_to("..")
    made = generate(build, tmp_path / "out", sources, "--size=1K", "identifiers", "lines")
    repeated = (b"".join(wanted.values()) + b"\n") * 20
    assert made["lines"].text.read_bytes() == repeated[: repeated.rindex(b"\n", 0, 1024) + 1]
    assert sorted(lines(made["identifiers"].list)) == [b"_tail2", b"long", b"newline"]
    expected = [
        b"",
        b"\tint one = 0x1234;",
        b"    12345678",
        b"  long _tail2;",
        b"long _tail2;",
        b"no newline",
    ]
    assert sorted(made["lines"].list.read_bytes().split(b"\n")) == expected


@pytest.mark.parametrize(("name", "most"), [("identifiers", 100_000), ("lines", 200_000)])
def test_a_sample_of_the_sources_is_even_and_depends_on_the_seed_alone(build, tmp_path, name, most):
    pieces = [b"name%06d" % number for number in range(2 * most)]
    sources = write_sources(tmp_path / "code", {"a.h": b"\n".join(pieces + pieces[:most])})
    first, again, other = (
        lines(generate(build, tmp_path / "out", sources, *flags, name)[name].list)
        for flags in (["--threads=3"], ["--threads=1", "--size=1K"], ["--seed=2"])
    )
    assert first == again and len(first) == len(set(first)) == most and set(first) <= set(pieces)
    for half in pieces[:most], other:
        assert len(set(first) & set(half)) == pytest.approx(most / 2, rel=0.02)


@pytest.mark.parametrize(
    ("files", "name", "cause"),
    [
        ({}, "lines", "No such file or directory; name a readable folder of source code with --sources=DIR"),
        ({"a.o": b"binary\0"}, "lines", "has no text"),
        ({"a.c": b"        short\n"}, "lines", "has no line with 8 bytes or more after its indentation"),
        ({"a.c": b"int a = 12345;\n"}, "identifiers", "has no identifier of 4 bytes or more"),
    ],
)
def test_sources_that_give_no_list_are_named(build, tmp_path, files, name, cause):
    result = run_generator(build, write_sources(tmp_path / "code", files), tmp_path, name)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"{tmp_path / 'code'}: {cause}" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["w10"], "wamerican-insane"), (["w11"], '"w11"'), (["--size=8X", "runs"], "--size=8X"), ([], "--help")],
)
def test_a_mistake_is_named(build, tmp_path, arguments, words):
    result = run_generator(build, f"--dictionaries={tmp_path}", tmp_path, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr
