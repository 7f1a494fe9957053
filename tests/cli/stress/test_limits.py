"""Limits are met early and within a cap on memory, and no list makes the tables quadratic."""

import itertools
import resource
import subprocess
import time
import zlib
from random import Random

import pytest
from command import HANG_SECONDS, assert_one_message
from packing import zstd
from processes import GIB, MIB, bytes_read, measure

MILLION = 1_000_000


def within(size):
    """The option that caps a program's address space."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size))}


@pytest.mark.memory
@pytest.mark.parametrize("name", ["/dev/zero", "bomb", "sparse"])
def test_an_endless_entry_is_refused_long_before_its_end(plain, name):
    plain.write({"bomb": zstd(b"a\n") + zstd(b"a" * 16 * MIB) * 4000})
    with open(plain.folder / "sparse", "wb") as file:
        file.truncate(40 * GIB)
    result = plain(f"-j1 -f {name}", **within(GIB))
    assert result[:2] == ("", 2)
    assert_one_message(result, name, f"line {2 if name == 'bomb' else 1} ", "16 MiB")


def test_a_list_file_that_is_read_in_portions_loses_no_entry(plain):
    padding = b" " * (300 * MIB // 4) + b"\n"
    entries = [b"entry %d\n" % number for number in range(5)]
    assert plain.search("-c", padding.join(entries), b"".join(entries)) == ("5\n", 0, "")
    (plain.folder / "list").unlink()


def test_an_entry_one_byte_too_long_is_refused(plain):
    result = plain.search("", b"a\n" + b"b" * (16 * MIB + 1) + b"\nc\n", "a\n")
    assert result[:2] == ("", 2)
    assert_one_message(result, "line 2 ", "16 MiB")


def test_entries_at_the_limit_pass_a_pipe_and_blanks_do_not_count(plain):
    entry = Random(1).randbytes(8 * MIB).hex().encode()
    plain.write({"text": entry + b"\n"})
    padded = b" " * 40 * MIB + entry + b"\t" * 40 * MIB + b"\r\n"
    assert plain("--trim -cx -f - text", stdin=entry + b"\n" + padded) == ("1\n", 0, "")


@pytest.mark.memory
def test_a_list_file_past_the_limit_is_refused_unread(plain):
    with open(plain.folder / "sparse", "wb") as file:
        file.truncate(64 * GIB + 1)
    result = plain("-j1 -f sparse", **within(200 * MIB))
    assert result[:2] == ("", 2)
    assert_one_message(result, "64 GiB")


@pytest.mark.memory
def test_a_list_that_outgrows_memory_gives_status_2(plain):
    plain.write({"bomb": zstd(b"entry\n" * MILLION) * 1000})
    result = plain("-j1 -f bomb", **within(200 * MIB))
    assert result[:2] == ("", 2)
    assert_one_message(result, "memory")


@pytest.mark.memory
def test_an_endless_line_that_must_be_printed_is_refused(plain):
    result = plain("--engine=cpu -j1 -a needle /dev/zero", **within(2 * GIB))
    assert result[:2] == ("", 2)
    assert_one_message(result, "1 GiB")


def gzip_run(mebibytes):
    packer = zlib.compressobj(wbits=31)
    return b"".join(packer.compress(b"." * MIB) for _ in range(mebibytes)) + packer.flush()


@pytest.mark.memory
@pytest.mark.parametrize("form", ["gzip", "zstd", "gzip in zstd"])
def test_an_archive_that_expands_a_thousandfold_streams(plain, form):
    if form == "zstd":
        bomb = zstd(b"." * 32 * MIB) * 32 + zstd(b"needle")
    else:
        bomb = gzip_run(32) * 32 + zlib.compress(b"needle", wbits=31)
    plain.write({"bomb": zstd(bomb) if form == "gzip in zstd" else bomb})
    result, peak = measure(plain, "--engine=cpu -j2 -ob needle bomb")
    assert result == (f"{GIB}:needle\n", 0, "") and peak < 300 * MIB


@pytest.mark.parametrize("flags", ["", "-ob", "-n -C1", "--json"])
def test_a_reader_that_stalls_holds_the_search_back(plain, flags):
    """A pause that is too short can only let a fault pass, never fail a sound program."""
    plain.write({"text": b"needle in a line\n" * MILLION})
    with plain.start(
        f"--engine=cpu -j2 -h {flags} needle {'text ' * 40}", stdin=subprocess.DEVNULL
    ) as process:
        assert process.stdout.read(1)
        before, deadline = -1, time.monotonic() + HANG_SECONDS
        while before != (before := bytes_read(process)) and time.monotonic() < deadline:
            time.sleep(0.3)
        assert before < 100 * MIB and process.poll() is None


def colliding_entries():
    """Thue-Morse blocks, which every polynomial hash modulo 2^64 confuses, in all 4096 arrangements."""
    block = bytes(b"ab"[index.bit_count() % 2] for index in range(1024))
    blocks = (block, block.translate(bytes.maketrans(b"ab", b"ba")))
    return [b"".join(parts) for parts in itertools.product(blocks, repeat=12)]


HARD_LISTS = {
    "duplicates": lambda: [b"one and the same entry"] * MILLION,
    "short-duplicates": lambda: [b"ab"] * MILLION,
    "last-bytes": lambda: [b"p" * 60 + b"%06d" % number for number in range(MILLION)],
    "middles": lambda: [b"p" * 30 + b"%06d" % number + b"s" * 30 for number in range(MILLION)],
    "one-sum": lambda: [b"%06d__%06d__" % (number, MILLION - 1 - number) for number in range(MILLION)],
    "one-xor": lambda: [b"%08d" % number * 2 for number in range(MILLION)],
    "word-orders": lambda: [
        b"".join(parts) for parts in itertools.permutations(b"%08d" % n for n in range(9))
    ],
    "polynomial": colliding_entries,
    "nested": lambda: [b"ab" * length + b"c" for length in range(1, 5000)],
}


@pytest.mark.parametrize("flags", ["", "-x", "-i"])
@pytest.mark.parametrize("shape", HARD_LISTS)
def test_a_hard_list_is_built_and_searched_before_the_hang_guard(plain, shape, flags):
    """Linear work takes about a second. Quadratic work would take hours."""
    entries = HARD_LISTS[shape]()
    chosen = entries[:: len(entries) // 1000]
    text = b"".join(entry + b"\n" + entry[:-1] + b"!\n" for entry in chosen)
    assert plain.search(f"--engine=cpu -c {flags}", b"\n".join(entries), text) == (f"{len(chosen)}\n", 0, "")
