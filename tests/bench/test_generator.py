"""manygrep-generate: the same seed gives the same bytes, and the hits that it announces are there."""

import filecmp
import gzip
import json
import os
import re
import shutil
import subprocess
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


@pytest.fixture(scope="module")
def made(build, tmp_path_factory):
    if not all(path.exists() for path in DICTIONARIES):
        pytest.skip("needs dict-gcide, wamerican and wamerican-insane")
    folder = tmp_path_factory.mktemp("workloads")
    yield generate(build, folder, "--threads=3", *NAMES)
    shutil.rmtree(folder)


def test_bytes_depend_on_the_seed_and_not_on_the_threads(made, build, tmp_path):
    for name, again in generate(build, tmp_path, "--threads=1", *NAMES).items():
        assert filecmp.cmp(again.list, made[name].list, shallow=False), name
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
    for name in ["w10k", "ioc100k", "ids1m", "urls1m", "ngrams1m", "russian10k"]:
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


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["w10"], "wamerican-insane"), (["w11"], '"w11"'), (["--size=8X", "runs"], "--size=8X"), ([], "--help")],
)
def test_a_mistake_is_named(build, tmp_path, arguments, words):
    result = run_generator(build, f"--dictionaries={tmp_path}", tmp_path, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr
