"""Under --archives an archive is a folder. Without the flag it gets a warning."""

import gzip
import io
import json
import lzma
import struct
import tarfile
import zipfile
from functools import partial
from random import Random

import libraries
import packing
import pytest
from archiving import cpio, seven_zip, tar, zip_of
from command import HANG_SECONDS, assert_one_message, read_exactly

KINDS = {
    "tar": tar,
    "tar-gnu": partial(tar, format=tarfile.GNU_FORMAT),
    "tar.gz": partial(tar, mode="w:gz", compresslevel=1),
    "zip": zip_of,
    "zip-piped": partial(zip_of, piped=True),
    "zip-stored": partial(zip_of, method=zipfile.ZIP_STORED),
    "7z": seven_zip,
    "cpio": cpio,
    "cpio-crc": partial(cpio, kind="crc"),
    "cpio-odc": partial(cpio, kind="odc"),
    "cpio-bin": partial(cpio, kind="bin"),
}
MAIN_KINDS = ["tar", "tar.gz", "zip", "7z", "cpio"]
MEMBERS = {"a": b"hit 1\nmiss\nhi", "dir/é.log": b"t\nhit 2", "b.gz": gzip.compress(b"x\ny\nhit 3\n")}
HITS = ["{a}:1:hit 1\n", "{dir/é.log}:2:hit 2\n", "{b.gz}:3:hit 3\n"]

# More than is copied to memory, and it compresses quickly.
LARGE = b"hit first\n" + b"0123456789 filler\n" * 300_000 + b"hit last\n"
NOISE = Random(1).randbytes(2_500_000).hex().encode()


@pytest.fixture(autouse=True)
def has_libarchive(build):
    libraries.require(build, "ARCHIVE", "LZMA")


def hits_in(name, hits=HITS):
    return "".join(name + hit for hit in hits)


@pytest.mark.parametrize("kind", KINDS)
def test_each_member_is_an_input_of_its_own(manygrep, kind):
    data = KINDS[kind](MEMBERS)
    manygrep.write({"first": "hit 0\n", "x": data, "last": "hit 4\n"})
    expected = "first:1:hit 0\n" + hits_in("x") + "last:1:hit 4\n"
    assert manygrep("--archives -n hit first x last") == (expected, 0, "")
    assert manygrep("--archives -n --label=in hit", stdin=data) == (hits_in("in"), 0, "")


@pytest.mark.parametrize("kind", KINDS)
def test_without_the_flag_an_archive_gets_a_warning_that_names_it(plain, kind):
    plain.write({"x": KINDS[kind](MEMBERS)})
    result = plain("-c absent x")
    assert result[:2] == ("0\n", 1)
    assert_one_message(result, "x: warning", kind.split("-")[0].split(".")[0], "--archives")
    assert plain("--strict -c absent x") == ("0\n", 1, "")


@pytest.mark.parametrize(
    "flags", ["", "--include=*.log", "--encoding=latin1", "-I", "--shard=0/2", "--shard=1/2"]
)
def test_a_zip_that_unpacks_itself_gets_a_warning_however_it_is_read(plain, flags):
    plain.write({"x.exe": b"the program\n" * 20_000 + zip_of({"a.log": b"hit\n" * 100})})
    result = plain(f"--archives -ac {flags} -e hit -e absent x.exe")
    assert_one_message(result, "x.exe: warning", "self-unpacking zip", "unpack it")


def test_parquet_gets_a_warning_that_names_python(plain):
    assert_one_message(
        plain.search("--archives", "a\n", b"PAR1\x15\x04" + bytes(20) + b"PAR1"), "Parquet", "Python"
    )


@pytest.mark.parametrize(
    ("flags", "out"),
    [
        ("-c", "x{a}:2\nx{empty}:0\nx{nul}:1\n"),
        ("-l", "x{a}\nx{nul}\n"),
        ("-L", "x{empty}\n"),
        ("-ahm1", "hit\n\0hit\n"),
        ("-Ib", "x{a}:0:hit\nx{a}:4:hit\n"),
        ("--count-entries", "3\thit\n"),
        ("-q", ""),
    ],
)
def test_the_kinds_of_output_are_those_of_a_folder(manygrep, flags, out):
    manygrep.write({"x": tar({"a": b"hit\nhit\n", "empty": b"", "nul": b"\0hit\n"})})
    assert manygrep(f"--archives {flags} hit x") == (out, 0, "")


def test_only_regular_members_are_searched(plain):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as writer:
        for kind in tarfile.DIRTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, tarfile.REGTYPE:
            entry = tarfile.TarInfo(f"n{kind.decode()}")
            entry.type, entry.linkname = kind, "hit" if kind in (tarfile.SYMTYPE, tarfile.LNKTYPE) else ""
            writer.addfile(entry)
    assert plain.search("--archives -c", "hit\n", archive.getvalue()) == ("text{n0}:0\n", 1, "")


def test_a_name_stays_text_and_nothing_is_written(plain):
    name = '../a"\x1b\nb'
    plain.write({"in/x": tar({name: b"hit\n", name + "z": b"\x1f\x8b\x08"})})
    result = plain("--archives --json hit in/x")
    assert json.loads(result.out)["file"] == f"in/x{{{name}}}" and "\x1b" not in result.err
    assert_one_message(result, "cut short")
    assert [path.name for path in plain.folder.rglob("*")] == ["in", "x"]


@pytest.mark.parametrize("kind", [*MAIN_KINDS, "zip-piped", "cpio-crc"])
@pytest.mark.parametrize("threads", [1, 3])
def test_large_members_are_searched_and_may_be_left_early(plain, kind, threads):
    inner = tar({"deep": LARGE, "after": b"hit\n"})
    plain.write({"x": KINDS[kind]({"one": LARGE, "small": b"hit\n", "inner": inner, "two": LARGE})})
    counts = {"one": 2, "small": 1, "inner}{deep": 2, "inner}{after": 1, "two": 2}
    assert plain(f"--archives -j{threads} -c hit x") == (
        "".join(f"x{{{n}}}:{c}\n" for n, c in counts.items()),
        0,
        "",
    )
    assert plain(f"--archives -j{threads} -l hit x") == ("".join(f"x{{{name}}}\n" for name in counts), 0, "")
    assert plain(f"--archives -j{threads} -q hit x") == ("", 0, "")


def test_the_gzip_members_of_a_tar_are_inflated_on_the_gpu(manygrep, engine):
    member = packing.short_blocks(NOISE * 2 + b"\nhit\n")
    manygrep.write({"x": tar({"large.gz": member, "small.gz": packing.short_blocks(NOISE[:900_000])})})
    result = manygrep("--archives --stats -j2 -c hit x")
    assert result[:2] == ("x{large.gz}:1\nx{small.gz}:0\n", 0)
    inflated = [int(line.split()[-1]) for line in result.err.splitlines() if "GPU inflated" in line]
    assert (sum(inflated) > 2 * len(NOISE)) == (engine.name == "gpu")


@pytest.mark.parametrize("descriptors", [8, 1000])
def test_many_archives_come_out_in_order(plain, descriptors):
    files, lines = {}, []
    for number in range(24):
        texts = {f"{index}": b"hit %d %d\n" % (number, index) for index in range(150)}
        members = {name: gzip.compress(text) if int(name) % 7 == 0 else text for name, text in texts.items()}
        files[f"{number:02}"] = KINDS[MAIN_KINDS[number % 5]]({"in": zip_of(members), **members})
        lines += [*texts.values()] * 2
    plain.write(files)
    result = plain.under_shell(f"ulimit -n {descriptors}")(["--archives", "-hj4", "hit", *files])
    assert result == (b"".join(lines).decode(), 0, "")


def test_archives_nest_to_eight_levels(plain):
    data = b"hit\n"
    for level in range(8):
        data = lzma.compress(KINDS[MAIN_KINDS[level % 5]]({"n": data}))
    assert plain.search("--archives", "hit\n", data) == ("text" + "{n}" * 8 + ":hit\n", 0, "")
    result = plain.search("--archives", "hit\n", tar({"n": data, "next": b"hit\n"}))
    assert result[:2] == ("text{next}:hit\n", 2)
    assert_one_message(result, "text" + "{n}" * 8 + ": ", "too deep")


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("--include=*.log", ["a.log", "x.tar{d/b.log}", "x.tar{in.zip}{c.log}"]),
        ("--include=*.log --exclude=in.zip", ["a.log", "x.tar{d/b.log}"]),
        ("--exclude=*.log", ["a.txt.gz", "x.tar{b.txt}", "x.tar{in.zip}{c.txt}"]),
        ("--exclude=*.tar", ["a.log", "a.txt.gz"]),
        ("--exclude-dir=d --exclude=[ac]*", ["x.tar{b.txt}"]),
    ],
)
def test_globs_choose_among_members_and_only_exclude_rejects_an_archive(plain, flags, names):
    hit = b"hit\n"
    inner = zip_of({"c.log": hit, "c.txt": hit})
    plain.write(
        {
            "a.log": hit,
            "a.txt.gz": gzip.compress(hit),
            "x.tar": tar({"d/b.log": hit, "b.txt": hit, "in.zip": inner}),
        }
    )
    for operands in "-r", "a.log a.txt.gz x.tar":
        result = plain(f"--archives -c {flags} hit {operands}")
        assert sorted(result.out.splitlines()) == sorted(f"{name}:1" for name in names) and not result.err


def test_members_are_converted_from_a_named_encoding(plain):
    plain.write({"x": zip_of({"a": "café\n".encode("latin1")})})
    assert plain("--archives --encoding=latin1 café x") == ("x{a}:café\n", 0, "")


@pytest.mark.parametrize("kind", KINDS)
def test_joined_archives_are_all_searched_and_garbage_is_named(plain, kind):
    data = KINDS[kind](MEMBERS)
    assert plain.search("--archives -n", "hit\n", data + bytes(512) + data) == (2 * hits_in("text"), 0, "")
    result = plain.search("--archives -n", "hit\n", data + b"hit in appended text\n" * 50)
    assert result[:2] == (hits_in("text"), 2)
    assert_one_message(result, "text: ")


@pytest.mark.parametrize("kind", KINDS)
def test_no_cut_and_no_damage_loses_a_member_in_silence(plain, kind):
    """Where a format has no checksum, damage to a member's text or its name cannot show."""
    data = KINDS[kind]({"a": b"hit\n", "b": b"hit\n", "c": b"hit\n"})
    end = len(data.rstrip(b"\0"))
    first = 512 if data.startswith(b"a\0") else 110
    faults = {f"cut{size}": data[:size] for size in range(first, end, 7)}
    for index in range(first, end, 3):
        if data[index] not in b"hit\n":
            faults[f"flip{index}"] = packing.flip(data, index)
    plain.write(faults)
    result = plain(["--archives", "-aZ", "hit", *faults])
    for name in faults:
        is_named = f" {name}: " in result.err or f" {name}{{" in result.err
        # A cpio's damaged mode can make a member into something other than a file.
        least = 2 if kind.startswith("cpio") and name.startswith("flip") else 3
        assert is_named or result.out.count(name + "{") >= least, name


def with_zip_field(data, name, offset, value):
    at = data.index(name.encode()) - 30 + offset
    return data[:at] + struct.pack("<H", value) + data[at + 2 :]


THREE = {"first": b"hit 1\n", "second": b"miss\n" * 40, "third": b"hit 3\n"}
FAULTS = {
    "encrypted": (with_zip_field(zip_of(THREE), "second", 6, 1), "x{second}: is encrypted"),
    "deflate64": (with_zip_field(zip_of(THREE), "second", 8, 9), "x{second}: zip"),
    "zip-checksum": (with_zip_field(zip_of(THREE), "second", 14, 0), "x{second}: zip"),
    "zip-data": (with_zip_field(zip_of(THREE), "second", 36, 0xFFFF), "x{second}: zip"),
    "zip-header": (with_zip_field(zip_of(THREE), "second", 0, 0), "x: zip data is damaged"),
    "zip-sizes": (with_zip_field(with_zip_field(zip_of(THREE), "second", 18, 0), "second", 22, 0), "x: zip"),
    "cpio-checksum": (cpio(THREE, "crc").replace(b"miss", b"mist", 1), "x{second}: cpio"),
    "cpio-header": (cpio(THREE).replace(b"07070100000002", b"0707??00000002"), "x: cpio"),
    "tar-header": (tar(THREE).replace(b"second", b"sec0nd"), "x: tar"),
    "tar-without-its-end": (tar(THREE)[:3072], "x: tar data is cut short"),
    "gzip-round-it": (packing.flip(gzip.compress(tar(THREE)), -6), "x: gzip data is damaged"),
    "gzip-in-it": (tar(THREE | {"second": gzip.compress(b"miss\n")[:-3]}), "x{second}: gzip"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_and_the_other_members_are_searched(manygrep, fault):
    data, message = FAULTS[fault]
    manygrep.write({"x": data})
    result = manygrep("--archives hit x")
    assert result[:2] == ("x{first}:hit 1\nx{third}:hit 3\n", 2) and message in result.err


def test_a_large_member_that_is_cut_gives_its_start(plain):
    result = plain.search("--archives", "hit\n", tar({"a": LARGE})[:5_000_000])
    assert result[:2] == ("text{a}:hit first\n", 2) and "text{a}: tar data is cut short" in result.err


def test_a_7z_that_must_be_held_in_memory_has_a_limit(plain):
    data = seven_zip(THREE)
    result = plain("--archives hit", stdin=data[:12] + struct.pack("<Q", 1 << 30) + data[20:] + bytes(512))
    assert result.status == 2
    assert_one_message(result, "7z", "512 MiB")


def test_an_empty_archive_has_nothing_to_search(plain):
    assert plain.search("--archives -c", "hit\n", zip_of({})) == ("", 1, "")


def test_a_line_on_a_pipe_is_not_held_back_without_the_flag(plain):
    with plain.start("--line-buffered hit") as process:
        process.stdin.write(b"070701 hit\n")
        assert read_exactly(process.stdout, 11) == "070701 hit\n"


@pytest.mark.parametrize("threads", [1, 3])
def test_a_member_that_has_come_does_not_wait_for_the_rest_of_a_pipe(plain, threads):
    with plain.start(f"--archives -q -j{threads} hit") as process:
        process.stdin.write(zip_of({"a": b"hit\n", "b": NOISE[:2000]})[:900])
        assert process.wait(HANG_SECONDS) == 0


def test_what_was_packed_from_a_pipe_is_searched(plain):
    data = cpio({"dump": b"hit\n"}).replace(b"%08X" % 0o100644, b"%08X" % 0o010600, 1)
    assert plain.search("--archives", "hit\n", data) == ("text{dump}:hit\n", 0, "")


def test_a_hard_link_that_alone_is_included_is_not_lost_in_silence(plain):
    link = tarfile.TarInfo("x.log")
    link.type, link.linkname = tarfile.LNKTYPE, "x.bak"
    data = tar({"x.bak": b"hit\n"})[:1024] + link.tobuf() + bytes(1024)
    assert plain.search("--archives -c", "hit\n", data) == ("text{x.bak}:1\n", 0, "")
    result = plain("--archives --include=*.log hit text")
    assert result[:2] == ("", 2)
    assert_one_message(result, "text{x.log}: ", "hard link to x.bak")


def test_a_zip_behind_a_program_and_a_tar_in_unclosed_bgzf_get_warnings(plain):
    assert_one_message(plain.search("--archives", "hit\n", b"#!/bin/sh\n" + zip_of(THREE)), "warning", "zip")
    assert_one_message(
        plain.search("--archives", "hit\n", packing.bgzf(tar(THREE), 900)[:-28]), "warning", "BGZF"
    )


def test_an_empty_member_in_lzma_is_no_fault(plain):
    data = zip_of({"a": b"", "b": b"hit\n"}, zipfile.ZIP_LZMA)
    assert plain.search("--archives -c", "hit\n", data) == ("text{a}:0\ntext{b}:1\n", 0, "")


def test_stale_bytes_before_the_directory_of_a_zip_are_no_fault(plain):
    data = zip_of({"a": b"hit\n"}).replace(b"PK\x01\x02", b"stale bytes PK\x01\x02")
    assert plain.search("--archives", "hit\n", data) == ("text{a}:hit\n", 0, "")


def test_a_zip_that_was_updated_by_appending_is_sound_and_a_joined_one_is_still_checked(plain):
    archive = io.BytesIO(zip_of(THREE))
    with zipfile.ZipFile(archive, "a") as writer:
        writer.start_dir = len(archive.getvalue())
        writer.writestr("later", b"hit 4\n")
    assert plain.search("--archives -h", "hit\n", archive.getvalue()) == ("hit 1\nhit 3\nhit 4\n", 0, "")
    assert_one_message(
        plain.search("--archives", "hit\n", zip_of(THREE) + FAULTS["zip-header"][0]), "damaged"
    )


def test_an_empty_member_whose_size_is_left_to_zip64_is_no_fault(plain):
    data = zip_of({"a": b"", "b": b"hit\n"})
    size = data.index(b"PK\x01\x02") + 24
    data = data[:size] + b"\xff" * 4 + data[size + 4 :]
    assert plain.search("--archives", "hit\n", data) == ("text{b}:hit\n", 0, "")
