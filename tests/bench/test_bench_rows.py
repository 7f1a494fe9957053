"""manygrep-bench: what its rows count, check and refuse. No test depends on a speed."""

import fcntl
import json
import os
import re
import subprocess

import pytest
from benchmarking import ENTRIES, TEXT, make_text, matching_lines, occurrences, rows_of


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


def test_a_slow_row_takes_a_prefix_and_is_checked_on_it(bench):
    text = make_text(12000)
    rows = rows_of(bench("--json", "--rows=cpu,pcre2", "--budget=0.000001", text=text))
    for row in rows.values():
        assert row["bytes"] == 65536 < len(text)
    assert rows["pcre2-all"]["count"] == rows["cpu-one"]["count"] == len(occurrences(ENTRIES, text[:65536]))
    assert rows["cpu-file"]["count"] == matching_lines(ENTRIES, text[-65536:])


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
