"""The driver's sections, in tiny sittings: what they count, check and refuse. No test depends on a speed."""

import gzip
import json
import re
import shutil
import subprocess
from pathlib import Path

import libraries
import pytest
from benchmarking import drive


@pytest.fixture
def sit(build, tmp_path):
    """Runs a tiny sitting with the stand-in as its GPU, and returns all results so far."""
    if not Path("/usr/share/dictd/gcide.dict.dz").exists():
        pytest.skip("needs the dictionaries that docs/internals/benchmark.md names")
    for name in "standin/manygrep", "standin/manygrep-bench", "manygrep-generate":
        (tmp_path / Path(name).name).symlink_to(build / name)

    def run(*flags, **more):
        places = f"--programs={tmp_path}", f"--folder={tmp_path / 'workloads'}", tmp_path / "results.json"
        drive("run", "--size=32K", "--grep-size=16K", "--budget=0.0001", "--jobs=2", *flags, *places, **more)
        sittings = json.loads((tmp_path / "results.json").read_text())["sittings"]
        return [result for sitting in sittings for result in sitting["results"]]

    return run


def test_a_sitting_fills_every_table(sit, tmp_path):
    sit(
        "--workloads=w10,runs,runs10",
        "--sections=gpu,cpu,whole,greps,tallies",
        "--tools=gpu,cpu,cpu-one,grep",
    )
    found = sit(
        "--workloads=w1k,ioc100k", "--sections=output,auto", "--auto-sizes=1K,64K", "--tools=auto,cpu"
    )
    counts = {(r["name"], r["case"]): r for r in found if r["section"] == "auto"}
    twice = counts["auto", "65536"]
    assert twice["bytes"] == 2 * (tmp_path / "workloads/gcide.txt").stat().st_size
    assert counts["cpu", "1024"]["bytes"] == 1024
    tables = drive("tables", tmp_path / "results.json").stdout
    titles = (
        "GPU;Ceilings;Case, words and lines;Cliffs;CPU;Building the list;Whole command;Other greps;Output"
    )
    assert re.findall(r"^### (.*)", tables, re.M)[:11] == [*titles.split(";"), "Choice of engine", "Tallies"]
    assert tables.count("\n## ") == 0 and tables.count("`run --size=32K") == 2


def test_both_engines_find_the_matches_of_every_other_list(sit, tmp_path):
    """The sources have 32 bytes, with three distinct identifiers that match four times, and two lines."""
    (tmp_path / "code").mkdir()
    (tmp_path / "code/a.c").write_text("int *count;\n  return counts+10;\n")
    found = sit("--sections=lists", f"--sources={tmp_path / 'code'}", "--lists-size=16K")
    names = ["identifiers", "lines", "phrases", "addresses", "hashes", "hashes-short", "padded"]
    assert [(r["workload"], r["name"]) for r in found] == [
        (name, row) for name in names for row in ("gpu-device", "cpu-all")
    ]
    assert all(r["returns"] == "matches" and 16384 - 5461 < r["bytes"] <= 16384 for r in found)
    counts = [result.get("count", 0) for result in found]
    assert counts[::2] == counts[1::2] and counts[:4:2] == [4 * 512, 2 * 512] and all(counts[:8])
    tables = drive("tables", tmp_path / "results.json").stdout
    assert re.findall(r"^### (.*)", tables, re.M) == ["Lists of other kinds"]
    assert "| identifiers | 3 | 125,000 | " in tables and str(tmp_path) not in tables


def test_other_sources_replace_the_workloads_of_the_last(sit, tmp_path):
    for folder, code in ("first", "word\n"), ("second", "more words\n"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.c").write_text(code)
        found = sit("--workloads=identifiers", "--rows=cpu-all", f"--sources={tmp_path / folder}")
    assert [result["entries"] for result in found] == [1, 2]


def test_every_compressed_form_holds_the_text(sit, tmp_path):
    found = sit(
        "--workloads=w100k",
        "--sections=compressed",
        "--tools=gpu,cpu,cpu-two",
        "--forms=gz,bgzf,gz-64,gz-small",
    )
    counts = {(r["case"], r["name"]): r["count"] for r in found}
    assert counts["gz", "gpu"] == counts["gz", "cpu"] > counts["gz-short", "cpu-two"] > 0
    assert counts["bgzf", "gpu"] == counts["gz-64", "cpu"] == 4 * counts["gz-small", "gpu"] > 0
    tables = drive("tables", tmp_path / "results.json").stdout
    assert re.findall(r"^### (.*)", tables, re.M) == ["Compressed text", "One gzip file"]


def planted(tmp_path):
    index = json.loads((tmp_path / "workloads/index.json").read_text())
    return {workload["name"]: workload["lines"] for workload in index["workloads"]}


def test_both_engines_select_the_planted_documents(sit, build, tmp_path):
    command = [build / "manygrep", "--normalize=punct", "word"]
    probe = subprocess.run(command, input="word\n", capture_output=True, text=True, check=False)
    if "libutf8proc" in probe.stderr:
        pytest.skip(probe.stderr.strip())
    found = sit("--workloads=rare100k,leaks100k", "--sections=records", "--size=2500K")
    assert [result["name"] for result in found] == ["gpu", "cpu"] * 2
    assert all(result["count"] == planted(tmp_path)[result["workload"]] > 0 for result in found)
    tables = drive("tables", tmp_path / "results.json").stdout
    assert re.search(r"^### Records\n.*List, GPU.*^\| rare100k .*^\| leaks100k ", tables, re.M | re.S)


@pytest.mark.parametrize(("script", "state"), [(None, "cannot"), ("echo one line", "failed"), ("real", None)])
def test_seqkit_gets_a_number_only_for_as_many_reads(sit, tmp_path, script, state):
    if script == "real" and not shutil.which("seqkit"):
        pytest.skip("needs seqkit")
    for name in "timeout", "sh", "wc", *["seqkit"] * (script == "real"):
        (tmp_path / name).symlink_to(shutil.which(name))
    if state == "failed":
        (tmp_path / "seqkit").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "seqkit").chmod(0o755)
    flags = "--workloads=reads1m", "--sections=records", "--tools=cpu,cpu-one,seqkit"
    plain, packed, own, peer = sit(*flags, status=int(state == "failed"), PATH=str(tmp_path))
    assert packed["case"] == "gz" and plain["count"] == packed["count"] == planted(tmp_path)["reads1m"]
    assert 0 < own["count"] < 4 * plain["count"] and own["count"] % 4 == 0
    assert (peer.get("state"), peer.get("count")) == (state, None if state else own["count"])


def test_hosts_and_feeds_select_the_planted_lines(sit, tmp_path):
    found = sit("--workloads=names1m,hosts1m,feeds250k", "--sections=hosts", "--size=1M", "--tools=cpu")
    assert [result.get("case") for result in found] == [None, None, None, "sources"]
    assert all(result["count"] == planted(tmp_path)[result["workload"]] > 0 for result in found)
    tables = drive("tables", tmp_path / "results.json").stdout
    assert re.findall(r"^### (.*)", tables, re.M) == ["Hosts", "Feeds"]


@pytest.mark.parametrize(
    ("script", "status", "state", "note"),
    [
        ("echo 999999", 1, "failed", "counts 999999 lines, not "),
        ("exec /bin/sleep 60", 0, "over", "over 3 s"),
        ("echo too many patterns >&2; exit 2", 0, "cannot", "too many patterns"),
    ],
)
def test_another_grep_gets_a_number_only_for_the_right_count(sit, tmp_path, script, status, state, note):
    (tmp_path / "rg").write_text(f'#!/bin/sh\n[ "$1" != --version ] || exec echo 1.0\n{script}\n')
    (tmp_path / "rg").chmod(0o755)
    flags = "--workloads=w10", "--sections=greps", "--jobs=1", "--command-limit=3"
    found = {result["name"]: result for result in sit(*flags, status=status, PATH=str(tmp_path))}
    assert found["ripgrep"]["state"] == state and found["ripgrep"]["note"].startswith(note)
    assert "rate" not in found["ripgrep"] and "rate" in found["cpu-one"]
    assert found["ugrep"]["note"] == "not installed"


def give(tmp_path, files):
    (tmp_path / "given").mkdir()
    for name, contents in files.items():
        (tmp_path / "given" / name).write_bytes(contents)
    return "--sections=expressions", f"--expressions={tmp_path / 'given'}"


def test_both_engines_select_the_planted_host_names(sit, build, tmp_path):
    libraries.require(build, "PCRE2_HEADER")
    found = sit("--sections=expressions", "--workloads=regex4k", "--size=128K", "--tools=gpu,cpu")
    assert [result["count"] for result in found] == [planted(tmp_path)["regex4k"]] * 2


def test_every_tool_counts_the_lines_of_given_lists(sit, build, tmp_path):
    """Each sample has 32 bytes with its last newline, and two matching lines."""
    libraries.require(build, "PCRE2_HEADER")
    files = {
        "posix.ere": b"^a[\\d]$\n[:[:digit:]]{3}\n",
        "posix.txt": b"a\\\nad\na1\n12\n3\n" + b"-" * 17,
        "perl.pcre": b"(?i)key=\\d+\nab\\s+c\n",
        "perl.txt.gz": gzip.compress(b"KEY=1\nab\nc\nAB C\nab c\n" + b"-" * 10 + b"\n"),
    }
    found = sit(*give(tmp_path, files), "--workloads=given")
    assert len(found) == 2 * 7
    for result in found:
        if not result.get("note", "").startswith(("not installed", "built without it")):
            assert (result["bytes"], result["count"]) == (
                (16384, 1024) if "case" in result else (32768, 2048)
            )
    tables = drive("tables", tmp_path / "results.json").stdout
    assert re.findall(r"^### (.*)", tables, re.M)[:2] == ["Expressions", "Expressions on one thread"]


@pytest.mark.parametrize(("count", "state"), [(128, None), (127, "failed")])
def test_a_slow_grep_is_checked_on_a_shorter_text(sit, build, tmp_path, count, state):
    libraries.require(build, "PCRE2_HEADER")
    script = f'case "$*" in --version) echo 1.0;; *.512) echo {count};; *) exec /bin/sleep 60;; esac'
    (tmp_path / "rg").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "rg").chmod(0o755)
    flags = *give(tmp_path, {"a.ere": b"a+\n", "a.txt": b"a\nb\n"}), "--workloads=given", "--command-limit=1"
    (result,) = sit(*flags, "--tools=ripgrep", status=int(bool(state)), PATH=str(tmp_path))
    assert (result.get("state"), result["bytes"]) == (state, 512)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": b"a"}, "has no list named"),
        ({"a.ere": b"a"}, "a.ere: has no sample"),
        ({"a.ere": b"a", "a.txt": b""}, "a.txt: the sample is empty"),
        ({"a.ere": b"a", "a.txt.gz": b"plain"}, "a.txt.gz: Not a gzipped file"),
        ({"a.ere": b"a", "a.pcre": b"a", "a.txt": b"a"}, 'another workload is named "a"'),
    ],
)
def test_a_mistake_in_the_given_folder_is_named(build, tmp_path, files, message):
    places = f"--programs={build}", f"--folder={tmp_path}", tmp_path / "results.json"
    assert message in drive("run", *give(tmp_path, files), "--workloads=given", *places, status=2).stderr


def test_a_section_out_of_time_stores_nothing(sit):
    found = sit("--workloads=w10", "--sections=gpu:0.000001,whole", "--tools=cpu")
    assert [(result["section"], result["name"]) for result in found] == [("whole", "cpu")]
