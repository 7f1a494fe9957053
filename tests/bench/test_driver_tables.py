"""The driver's tables and chart, from results that are written here."""

import json
from xml.etree import ElementTree

import pytest
from benchmarking import drive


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
