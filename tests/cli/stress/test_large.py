"""Sizes that break careless code: long lists, long entries, long lines and offsets past 4 GiB."""

import re
from pathlib import Path
from random import Random

import pytest
from command import HANG_SECONDS, UTF8, tiny_chunks

MIB = 1 << 20


@pytest.fixture
def at_full_speed(manygrep, on_standin):
    if on_standin:
        pytest.skip("too much text for the stand-in; `make test-gpu` runs it")
    return manygrep


def test_offsets_pass_4_gib(at_full_speed):
    offsets = [7, (1 << 31) - 3, (1 << 32) - 3, (1 << 32) + 12_345]
    path = at_full_speed.folder / "sparse"
    with open(path, "wb") as file:
        for offset in offsets:
            file.seek(offset)
            file.write(b"needle\n")
    result = at_full_speed("-aonb needle sparse")
    path.unlink()
    assert result == ("".join(f"{line}:{at}:needle\n" for line, at in enumerate(offsets, 1)), 0, "")


def peak_memory(process):
    return int(re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())[1]) << 10


@pytest.mark.parametrize(
    ("flags", "out"), [("-c", "1\n"), ("-ob", f"{640 * MIB}:needle\n")], ids=["-c", "-ob"]
)
def test_an_endless_line_is_not_held(at_full_speed, flags, out):
    with at_full_speed.start(f"{flags} --threads=2 needle") as process:
        peaks = []
        for mebibytes in (128, 512):
            for _ in range(mebibytes):
                process.stdin.write(b"." * MIB)
            peaks.append(peak_memory(process))
        assert process.communicate(b"needle", HANG_SECONDS) == (out.encode(), b"")
    assert peaks[1] - peaks[0] < 256 * MIB


def test_a_match_is_found_across_every_power_of_two(manygrep):
    offsets = [(1 << power) - 4 for power in range(4, 24)]
    text = bytearray(b"." * (offsets[-1] + 20))
    for offset in offsets:
        text[offset : offset + 8] = b"haystack"
    result = manygrep.search("-ob", "haystack\nyst\n", bytes(text))
    assert result == ("".join(f"{offset}:haystack\n" for offset in offsets), 0, "")


def test_lines_of_many_chunks_are_printed_whole(manygrep):
    lines = ["hit" + "a" * 9000, "b" * 9000, "c" * 9000, "d" * 9000 + "hit"]
    result = manygrep.search("-nB1", "hit\n", "\n".join(lines), env=tiny_chunks(256))
    assert result == (f"1:{lines[0]}\n--\n3-{lines[2]}\n4:{lines[3]}\n", 0, "")


def test_a_match_at_every_byte_loses_none(manygrep):
    result = manygrep.search("-ob", "a\nb\n", "ab" * 50_000, env={"MANYGREP_CAPACITY": "5000"})
    assert result == ("".join(f"{offset}:{'ab'[offset % 2]}\n" for offset in range(100_000)), 0, "")


def test_an_entry_of_16_mib_is_matched(manygrep):
    entry = Random(1).randbytes(8 * MIB).hex().encode()
    assert manygrep.search("-c", entry, entry[:-1] + b"\n." + entry + b".\n") == ("1\n", 0, "")


def test_a_long_repetitive_entry_does_not_hang(at_full_speed):
    """Its start recurs a million times in the text, so work for each start must not grow with its length."""
    entry = b"0123456789abcdef" * (MIB - 1) + b"and so it ends!!"
    assert at_full_speed.search("-c", entry, entry[:-1] + b"\n." + entry + b".\n") == ("1\n", 0, "")


@pytest.mark.parametrize(("flags", "locale"), [("-xv", "C"), ("-iwv", UTF8)])
def test_a_million_entries_leave_exactly_the_new_lines(manygrep, flags, locale):
    old = "".join(f"ключ-{number}\n" for number in range(1_000_000))
    kept, new = range(0, 1_000_000, 37), range(1_000_000, 1_000_050)
    lines = [f"ключ-{number}\n" for number in [*kept, *new]]
    text = "".join(lines).upper() if "i" in flags else "".join(lines)
    assert manygrep.search(flags, old, text, locale=locale) == ("".join(text.splitlines(True)[-50:]), 0, "")
