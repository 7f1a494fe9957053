"""manygrep-bench's baselines, PCRE2 and Hyperscan: they are measured fairly, or get no figure."""

import random
import re
import subprocess

import libraries
import pytest
from benchmarking import make_text, rows_of

BASELINES = ["pcre2-one", "pcre2-all", "hyperscan-one", "hyperscan-all"]


@pytest.mark.parametrize("name", ["pcre2-all", "hyperscan-all"])
def test_a_baseline_starts_no_thread_in_a_timed_run(bench, spy, name):
    few, many = (
        bench("--json", f"--rows={name}", f"--budget={seconds}", LD_PRELOAD=spy)
        for seconds in (0.000001, 0.5)
    )
    assert rows_of(many)[name]["state"] == "measured"
    assert many.stderr.count("thread\n") == few.stderr.count("thread\n") > 0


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
