"""Tests that take minutes or gigabytes. `make test-slow` runs them."""

import subprocess

import command
import pytest
from processes import GIB, MIB, measure


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(command, "HANG_SECONDS", 1200)


@pytest.mark.parametrize("through", ["file", "pipe"])
@pytest.mark.parametrize(
    ("flags", "out"), [("-ac", "1\n"), ("-aob", f"{10 * GIB}:needle\n")], ids=["c", "ob"]
)
def test_10_gib_without_a_newline_take_under_300_mib(plain, through, flags, out):
    path = plain.folder / "sparse"
    with open(path, "wb") as file:
        file.seek(10 * GIB)
        file.write(b"needle")
    if through == "file":
        result, peak = measure(plain, f"--engine=cpu {flags} needle sparse")
    else:
        feed = f"head -c {10 * GIB} /dev/zero; printf needle"
        with subprocess.Popen(["sh", "-c", feed], stdout=subprocess.PIPE) as writer:
            result, peak = measure(plain, f"--engine=cpu {flags} needle", stdin=writer.stdout)
    path.unlink()
    print(f"peak: {peak / MIB:.0f} MiB")
    assert result == (out, 0, "") and peak < 300 * MIB


def test_endless_entries_are_refused_soon_after_the_limit(plain):
    plain.write({"text": ""})
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as yes:
        result, peak = measure(plain, "-f - text", stdin=yes.stdout)
    assert result[:2] == ("", 2) and peak < 4 * GIB
    command.assert_one_message(result, "1000000000 entries")


def write_long_record(path, start, size, end):
    """`size` counts all but the last byte of `end`, the record's line end."""
    with open(path, "ab") as file:
        file.write(start)
        for left in range(size + 1 - len(start) - len(end), 0, -MIB):
            file.write(b"x" * min(left, MIB))
        file.write(end)


@pytest.mark.parametrize(
    ("flags", "start", "end"),
    [
        ("--field=t", b'{"t": "', b' AC"}\n'),
        ("--records=fasta", b">a\n", b"A\nC\n"),
        ("--normalize=space", b"", b" AC\n"),
    ],
    ids=["jsonl", "fasta", "lines"],
)
@pytest.mark.parametrize("excess", [0, 1, 2 * MIB])
def test_a_record_may_have_1_gib_and_no_more(plain, flags, start, end, excess):
    path = plain.folder / "text"
    for size in 20, GIB + excess, 20:
        write_long_record(path, start, size, end)
    result = plain(f"--engine=cpu -c {flags} AC text")
    path.unlink()
    assert result[:2] == (("1\n", 2) if excess else ("3\n", 0))
    if excess:
        command.assert_one_message(result, f"line {(start + end).count(10) + 1} ", "1 GiB")


def test_reading_pauses_while_long_records_take_512_mib(plain):
    path = plain.folder / "text"
    for _ in range(24):
        write_long_record(path, b'{"t": "', 128 * MIB, b' AC"}\n')
    result, peak = measure(plain, "--engine=cpu -j16 -c --field=t AC text")
    path.unlink()
    print(f"peak: {peak / MIB:.0f} MiB")
    assert result == ("24\n", 0, "") and peak < 2 * GIB


def test_more_than_1000_million_keys_are_refused(plain):
    write_long_record(plain.folder / "list", b">a\n", 500_000_100, b"\n")
    result = plain("--list-format=fasta --kmers=31 --both-strands -f list", "")
    (plain.folder / "list").unlink()
    assert result[:2] == ("", 2)
    command.assert_one_message(result, "1000000000 keys")
