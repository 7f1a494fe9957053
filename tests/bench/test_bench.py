"""manygrep-bench and its driver: what they count, check and refuse. No test depends on a speed."""

import fcntl
import gzip
import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import libraries
import pytest

DRIVER = Path(__file__).parents[2] / "src/bench/driver"
BASELINES = ["pcre2-one", "pcre2-all", "hyperscan-one", "hyperscan-all"]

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


@pytest.fixture
def bench(build, tmp_path):
    def run(*flags, entries=ENTRIES, text=TEXT, program="manygrep-bench", **variables):
        (tmp_path / "list").write_bytes(b"\n".join(entries) + b"\n")
        (tmp_path / "text").write_bytes(text)
        command = [build / program, "--budget=0.001", "-j2", *flags, "list", "text"]
        environment = {**os.environ, **variables}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )

    return run


def rows_of(result, status=0):
    assert result.returncode == status, result.stderr
    rows = {row["name"]: row for row in json.loads(result.stdout)["rows"]}
    for name, row in rows.items():
        if row["note"].startswith("built without it"):
            pytest.skip(f"{name}: {row['note']}")
        assert ("rate" in row) == (row["state"] == "measured")
    return rows


# Logs each start of a thread, and takes the files about cgroups from the working folder.
SPY = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A baseline's process silences its standard error. */
static int errors;
__attribute__((constructor)) static void keep_errors(void) { errors = dup(2); }

int pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *argument) {
    dprintf(errors, "thread\n");
    return ((typeof(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create"))(thread, how, run, argument);
}

FILE *fopen64(const char *path, const char *mode) {
    return ((typeof(fopen64) *)dlsym(RTLD_NEXT, "fopen64"))(path + !!strstr(path, "/cgroup"), mode);
}
"""


@pytest.fixture(scope="session")
def spy(tmp_path_factory):
    library = tmp_path_factory.mktemp("spy") / "spy.so"
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", library, "-ldl"]
    subprocess.run(command, input=SPY, text=True, check=True)
    return str(library)


@pytest.mark.parametrize("name", ["pcre2-all", "hyperscan-all"])
def test_a_baseline_starts_no_thread_in_a_timed_run(bench, spy, name):
    few, many = (
        bench("--json", f"--rows={name}", f"--budget={seconds}", LD_PRELOAD=spy)
        for seconds in (0.000001, 0.5)
    )
    assert rows_of(many)[name]["state"] == "measured"
    assert many.stderr.count("thread\n") == few.stderr.count("thread\n") > 0


@pytest.mark.parametrize(
    "quota",
    [
        {"cpu.max": "100 100"},
        {"outer/cpu.max": "100 100", "outer/inner/cpu.max": "max 100"},
        {"cpu/cpu.cfs_quota_us": "100", "cpu/cpu.cfs_period_us": "100"},
    ],
    ids=["root", "nested", "version-1"],
)
def test_the_default_threads_keep_within_a_cgroups_quota(build, tmp_path, spy, quota):
    files = {f"sys/fs/cgroup/{name}": text for name, text in quota.items()}
    for name, text in (files | {"proc/self/cgroup": "0::/outer/inner", "list": "a", "text": "a"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    command = [build / "manygrep-bench", "--json", "--budget=0.001", "--rows=cpu-all", "list", "text"]
    printed = subprocess.check_output(command, cwd=tmp_path, env={**os.environ, "LD_PRELOAD": spy})
    assert json.loads(printed)["threads"] == 1


def gpu_program(request):
    return "manygrep-bench" if request.config.getoption("gpu") else "standin/manygrep-bench"


@pytest.mark.parametrize("flags", ["", "-i", "-w", "-x", "-i -w", "-i -x"])
@pytest.mark.parametrize("group", ["cpu", "pcre2", "hyperscan"])
def test_every_row_finds_what_python_finds(bench, group, flags):
    rows = rows_of(bench("--json", f"--rows={group},cpu-all", *flags.split()))
    expected = {
        "matches": len(occurrences(ENTRIES, TEXT, flags)),
        "lines": matching_lines(ENTRIES, TEXT, flags),
    }
    assert expected["matches"] > 0
    for name, row in rows.items():
        assert (row["count"], row["bytes"]) == (expected[row["returns"]], len(TEXT))
        assert row["check"] == ("reference" if name in ("cpu-all", "cpu-file") else "same")
        assert row["low_rate"] <= row["rate"] <= row["high_rate"] and row["runs"] >= 3
    assert len({row["digest"] for row in rows.values() if row["returns"] == "matches"}) == 1


def test_the_digest_tells_places_apart(bench):
    first, second = (
        rows_of(bench("--json", "--rows=cpu-one", text=text))["cpu-one"] for text in (b"a.c-", b"-a.c")
    )
    assert first["count"] == second["count"] == 1 and first["digest"] != second["digest"]


@pytest.mark.gpu
def test_the_gpu_rows_find_what_python_finds(bench, request):
    text = TEXT.replace(b"\xff", b"-")
    rows = rows_of(bench("--json", "--rows=gpu,variants,ceilings", text=text, program=gpu_program(request)))
    for name in "gpu-device", "gpu-pinned", "gpu-memory":
        assert (rows[name]["returns"], rows[name]["count"]) == ("matches", len(occurrences(ENTRIES, text)))
    for flag in "-i", "-w", "-x":
        assert rows[f"device{flag}"]["count"] == len(occurrences(ENTRIES, text, flag))
    assert rows["gpu-file"]["count"] == matching_lines(ENTRIES, text)
    for name, ceiling in ("gpu-device", "device-memory"), ("gpu-file", "reader"), ("reader", "link"):
        assert rows[name]["share"] == pytest.approx(rows[name]["rate"] / rows[ceiling]["rate"], rel=1e-4)


@pytest.mark.gpu
def test_matches_too_dense_to_store_are_tallied(bench, request):
    dense = {"entries": [b"a", b"aa", b"aaa"], "text": b"a" * 10000}
    row = rows_of(bench("--json", "--rows=gpu-device", **dense, program=gpu_program(request)))["gpu-device"]
    assert (row["returns"], row["count"], row["check"]) == ("tallies", 10000 + 9999 + 9998, "same")


def test_a_missing_gpu_is_shown_and_is_no_error(bench):
    result = bench(
        "--json", "--rows=gpu,ceilings", program="standin/manygrep-bench", MANYGREP_STANDIN_DRIVER="0"
    )
    rows = rows_of(result)
    assert len(rows) == 7
    assert all(row["state"] == "cannot" and "no NVIDIA driver" in row["note"] for row in rows.values())


@pytest.mark.parametrize(
    ("row", "call"),
    [
        ("gpu-device", "cudaLaunchKernel"),
        ("gpu-file", "cudaLaunchKernel"),
        ("reader", "cudaStreamCreateWithFlags"),
    ],
)
def test_a_failing_gpu_is_an_error(bench, row, call):
    result = bench(
        "--json", f"--rows={row}", program="standin/manygrep-bench", MANYGREP_STANDIN_FAIL=f"{call}:1+"
    )
    assert rows_of(result, status=2)[row]["state"] == "failed"
    assert result.stderr.startswith(f"manygrep-bench: {row}: ")


def test_a_count_that_differs_fails_the_run(bench):
    lines = matching_lines(ENTRIES, TEXT)
    assert rows_of(bench("--json", "--rows=cpu-file", f"--lines={lines}"))["cpu-file"]["check"] == "same"
    result = bench("--json", "--rows=cpu-file", f"--lines={lines + 1}")
    assert rows_of(result, status=1)["cpu-file"]["state"] == "failed"
    assert f"found {lines} in {len(TEXT)} bytes, where --lines has {lines + 1}" in result.stderr


def test_a_baseline_that_finds_other_matches_fails_the_run(bench, tmp_path):
    """A library is put in front of Hyperscan that reports one match of the right entry in the wrong place."""
    source = """typedef int taker(unsigned, unsigned long long, unsigned long long, unsigned, void *);
        int hs_scan(void *database, char *text, unsigned size, unsigned flags, void *scratch, taker *take,
                    void *context) { return take(0, 0, 3, 0, context); }"""
    compiler = ["cc", "-shared", "-fPIC", "-o", tmp_path / "wrong.so", "-xc", "-"]
    subprocess.run(compiler, input=source, text=True, check=True)
    search = {"entries": [b"abc"], "LD_PRELOAD": str(tmp_path / "wrong.so")}
    rows_of(bench("--json", "--rows=hyperscan-one", text=b"abc-", **search))
    result = bench("--json", "--rows=hyperscan-one", text=b"-abc", **search)
    assert "but not the same" in rows_of(result, status=1)["hyperscan-one"]["note"]


def test_a_slow_row_takes_a_prefix_and_is_checked_on_it(bench):
    text = make_text(12000)
    rows = rows_of(bench("--json", "--rows=cpu,pcre2", "--budget=0.000001", text=text))
    for row in rows.values():
        assert row["bytes"] == 65536 < len(text)
    assert rows["pcre2-all"]["count"] == rows["cpu-one"]["count"] == len(occurrences(ENTRIES, text[:65536]))
    assert rows["cpu-file"]["count"] == matching_lines(ENTRIES, text[-65536:])


def random_words(count):
    draw = random.Random(2)
    return sorted({bytes(draw.choices(b"abcdefghijklmnopqrstuvwxyz", k=12)) for _ in range(count)})


def test_pcre2_takes_a_list_that_is_too_large_for_one_pattern(bench):
    words = random_words(6000)
    row = rows_of(bench("--json", "--rows=pcre2-all", entries=words, text=b" ".join(words[::2])))["pcre2-all"]
    assert row["count"] == 3000
    # An entry compiles to about 30 bytes, and a pattern holds 65,535.
    assert re.search(r", [34] patterns", row["note"])


def test_pcre2_takes_entries_that_nest_deeply(bench):
    entries = [b"a" * length for length in range(1, 1201)]
    row = rows_of(bench("--json", "--rows=pcre2-one", entries=entries, text=b"a" * 50))["pcre2-one"]
    assert row["count"] == 50 * 51 // 2


@pytest.mark.parametrize("group", ["pcre2", "hyperscan"])
@pytest.mark.parametrize(
    ("flag", "state", "note"),
    [
        ("--time-limit=0.000001", "over", "over 1e-06 s to build"),
        ("--memory-limit=1", "cannot", "fails to build|refuses the list"),
        ("--utf8", "cannot", "lacks the rules of --utf8"),
    ],
)
def test_a_baseline_that_cannot_finish_gets_no_number(bench, group, flag, state, note):
    rows = rows_of(bench("--json", f"--rows={group},cpu-one", flag, entries=random_words(20000)))
    assert rows["cpu-one"]["state"] == "measured" and "ratio" not in rows["cpu-one"]
    for row in rows[f"{group}-one"], rows[f"{group}-all"]:
        assert row["state"] == state and re.search(note, row["note"])


# Some could match across lines. Hyperscan takes the back-reference only as a prefilter, and the last not at all.
EXPRESSIONS = [rb"she\s+he", rb"^two[^_]*abc$", rb"(her|SHE) \1", rb"\A_.*e\Z", rb"(?i)HERS_", rb"^ *$"]
EXPRESSIONS += [rb"^.{0,2}(abc_|^SHE_)"]


@pytest.mark.parametrize("group", ["pcre2", "hyperscan"])
@pytest.mark.parametrize(
    "text",
    [make_text(9000), b"\n" + b"-" * 300_000 + b"hers_\nshe\nhe\nher SHE\n\nher her"],
    ids=["short-lines", "long-line"],
)
def test_a_baseline_counts_the_lines_that_an_expression_matches_alone(bench, build, group, text):
    libraries.require(build, "PCRE2_HEADER")
    rows = rows_of(bench("--json", "-P", f"--rows={group}", "--budget=0.02", entries=EXPRESSIONS, text=text))
    for row in rows.values():
        lines = text[: row["bytes"]].removesuffix(b"\n").split(b"\n")
        expected = sum(any(re.search(each, line) for each in EXPRESSIONS) for line in lines)
        assert (row["returns"], row["check"], row["count"]) == ("lines", "none", expected) and expected > 0
        assert row["note"].endswith(", 1 confirmed by PCRE2, 1 left to it") == (group == "hyperscan")


@pytest.mark.parametrize("name", ["pcre2-one", "hyperscan-one"])
def test_a_baseline_refuses_a_bad_expression(bench, name):
    row = rows_of(bench("--json", "-P", f"--rows={name}", entries=[b"good", b"(bad"]))[name]
    assert row["state"] == "cannot" and "refuses" in row["note"]


def test_one_thread_is_held_against_one(bench):
    rows = rows_of(bench("--json", "--rows=cpu,pcre2,hyperscan"))
    for name, others in ("cpu-one", BASELINES[::2]), ("cpu-all", BASELINES):
        best = max(rows[other]["rate"] for other in others)
        assert rows[name]["ratio"] == pytest.approx(rows[name]["rate"] / best, rel=1e-4)
    assert "ratio" not in rows["cpu-file"]


def test_the_table_says_what_each_row_returns(bench):
    result = bench("--rows=cpu,pcre2-one", "--utf8", "--progress")
    assert re.search(
        rf"^CPU, one thread +all matches .* {len(TEXT) / 1024:.1f} KiB .* same", result.stdout, re.M
    )
    assert re.search(r"^CPU, from the file +line count ", result.stdout, re.M)
    assert re.search(r"^PCRE2 JIT, one thread +cannot run: ", result.stdout, re.M)
    assert "measuring: CPU, one thread\n" in result.stderr


def test_nothing_is_measured_while_another_run_builds(build, tmp_path):
    (tmp_path / "word").write_text("word\n")
    command = [build / "manygrep-bench", "--rows=cpu-one", "--progress", "--lock=lock", "word", "word"]
    with (tmp_path / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        steps = [process.stderr.readline() for _ in range(4)]
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
    assert steps[2:] == [b"building the list\n", b"waiting for lock\n"]
    assert b"CPU, one thread" in process.communicate(timeout=60)[0]


@pytest.mark.parametrize(
    ("flags", "files", "message"),
    [
        (["--rows=cpu,fast"], {}, 'no row or group "fast"'),
        (["--size=1T"], {}, "--size=1T: expected a whole number"),
        (["--budget=nan"], {}, "--budget=nan: expected seconds"),
        (["-j0"], {}, "--threads=0: expected from 1 to"),
        (["-P", "-i"], {}, "-P does not go with -i"),
        (["-P", "--rows=cpu"], {}, "-P: no row cpu-one"),
        (["third"], {}, "name a list and a text"),
        ([], {"text": b""}, "text: the file is empty"),
        ([], {"entries": [b""]}, "list: the list has no entry"),
    ],
)
def test_a_mistake_is_named(bench, flags, files, message):
    result = bench(*flags, **files)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


# ---- The driver ----


def drive(*arguments, status=0, **variables):
    command = [sys.executable, "-B", DRIVER, *arguments]
    environment = {**os.environ, **variables}
    result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == status, result.stderr
    return result


@pytest.fixture
def sit(build, tmp_path):
    """Runs a tiny sitting with the stand-in as its GPU, and returns all results so far."""
    if not Path("/usr/share/dictd/gcide.dict.dz").exists():
        pytest.skip("needs the dictionaries that docs/workloads.md names")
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


def store(path, hardware, *results):
    sitting = {"hardware": hardware, "date": "2000-01-01", "command": "run", "results": list(results)}
    path.write_text(json.dumps({"format": 1, "sittings": [sitting]}))
    return path


def row(workload, name, rate=0, **more):
    figures = {"rate": rate, "low_rate": rate, "high_rate": rate, "bytes": 1 << 30} if rate else {}
    entries = {"w10": 10, "w1k": 1000, "w100k": 100000}[workload]
    return {"section": "rows", "workload": workload, "name": name, "entries": entries, **figures, **more}


def test_merged_sittings_keep_their_hardware(tmp_path):
    slow = row("w1k", "hyperscan-one", state="over", note="over 9 s to build")
    files = [
        store(
            tmp_path / "1",
            "Alpha",
            row("w10", "cpu-one", 1),
            row("w10", "hyperscan-one", 2, bytes=1 << 20),
            slow,
        ),
        store(tmp_path / "2", "Beta", row("w10", "gpu-device", 800)),
        store(tmp_path / "3", "Alpha", row("w10", "cpu-one", 6)),
    ]
    (tmp_path / "merged").write_text(drive("merge", *files).stdout)
    alpha, beta = drive("tables", tmp_path / "merged").stdout.split("## Beta\n")
    assert "| w10 | 6.00 | 2.00 (1 MiB) | 3.00× |\n| w1k | – | over 9 s to build | – |\n" in alpha
    assert "| w10 | 800 |\n" in beta and "800" not in alpha


def test_the_chart_has_logarithmic_axes(tmp_path):
    points = [row("w10", "cpu-all", 100), row("w1k", "cpu-all", 10), row("w100k", "cpu-all", 1)]
    missing = row("w10", "pcre2-all", state="cannot", note="no")
    chart = ElementTree.fromstring(drive("chart", store(tmp_path / "1", "A & B", *points, missing)).stdout)
    circles = list(chart.iter("{http://www.w3.org/2000/svg}circle"))
    for axis in "cx", "cy":
        first, second, third = (float(circle.get(axis)) for circle in circles)
        assert 0 < second - first == pytest.approx(third - second, abs=0.2)
    words = list(chart.itertext())
    assert "A & B" in words and "manygrep, CPU" in words and "PCRE2 JIT" not in words


def test_the_tables_of_hosts_give_a_share_and_the_bytes_of_a_line(tmp_path):
    def result(workload, **figures):
        return {"section": "hosts", "workload": workload, "name": "cpu", "bytes": 10**9, "rate": 1, **figures}

    results = [
        result("names1m", search_seconds=0.3),
        result("hosts1m", search_seconds=0.4),
        result("feeds1m", entries=1 << 20, memory=100 << 20, build_seconds=0.25),
        result("feeds4m", entries=4 << 20, memory=250 << 20, build_seconds=2),
    ]
    tables = drive("tables", store(tmp_path / "1", "Alpha", *results)).stdout
    assert "names1m: 75% on the CPU." in tables
    assert "| 1,048,576 | 250 ms | 100 | – |\n| feeds4m, `-c` | 4,194,304 | 2.00 s | 250 | 50.0 |\n" in tables


def test_expressions_are_held_against_hyperscan_without_their_builds(tmp_path):
    def pair(workload, seconds):
        both = {"section": "expressions", "workload": workload, "case": "one thread", "bytes": 10**9}
        own = {**both, "name": "cpu-one", "rate": 0.01, "search_seconds": seconds}
        return own, {**both, "name": "hyperscan", "rate": 0.5, "build_seconds": 9}

    results = *pair("ua", 1), *pair("regex100k", 0.25), *pair("regex4k", 0.001)
    tables = drive("tables", store(tmp_path / "1", "Alpha", *results)).stdout
    assert "| ua | 1,000 | 500 | 2.00× | 9.00 s |\n" in tables
    assert "4.00× in the geometric mean of 2." in tables


def test_a_file_that_holds_no_results_is_named(tmp_path):
    (tmp_path / "other").write_text("[1]")
    assert "other: not a file of results" in drive("tables", tmp_path / "other", status=2).stderr
