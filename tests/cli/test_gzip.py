"""Gzip that is inflated ahead, by many threads or on the GPU, gives what the same text gives as a plain file."""

import gzip
import re
import struct
import zlib
from random import Random

import packing
import pytest
from command import assert_one_message

BATCHES = {"MANYGREP_CHUNK_SIZE": "30000"}
MIB = 1 << 20


def make_text(seed, count):
    """Few lines match. Some of those are long, or stand together."""
    random = Random(seed)
    lines = [f"{number} {random.randbytes(random.randrange(40)).hex()} said\n" for number in range(count)]
    for number in random.sample(range(count), count // 150 + 1):
        lines[number] = "." * random.choice([0, 0, 0, 5, 50, 9000]) + "needle, é\n" * random.choice([1, 1, 3])
    return "".join(lines).encode()


TEXT = make_text(1, 12_000) + b"needle without an end"
FORMS = {"member": packing.short_blocks(TEXT), "bgzf": packing.bgzf(TEXT, 20_000)}
ENTRIES = "-e needle -e 'é' -e 7777"


def inflated_on_gpu(result):
    found = re.search(r"^GPU inflated: +(\d+)$", result.err, re.MULTILINE)
    return int(found[1]) if found else 0


@pytest.mark.parametrize(
    "flags",
    [
        "-c",
        "-nb",
        "-ob",
        "--json",
        "-v",
        "-nC2",
        "-cm50",
        "-vcm9000",
        "-nz",
        "--count-entries",
        "--color=always -e a",
    ],
)
def test_every_output_is_that_of_the_plain_text(manygrep, plain, engine, flags):
    plain.write({"text": TEXT})
    expected = plain(f"{flags} {ENTRIES} text")
    plain.write({"text": FORMS["member"]})
    result = manygrep(f"--stats -j3 {flags} {ENTRIES} text", env=BATCHES | {"MANYGREP_CAPACITY": "500"})
    assert expected.status == 0 and result[:2] == expected[:2]
    if engine.name == "gpu":
        assert inflated_on_gpu(result) > len(TEXT) // 4


@pytest.mark.parametrize("form", FORMS)
def test_a_pipe_is_inflated_like_a_file(manygrep, plain, form):
    assert manygrep(f"-n {ENTRIES}", stdin=FORMS[form], env=BATCHES) == plain(f"-n {ENTRIES}", stdin=TEXT)


def test_a_late_nul_makes_the_rest_binary(manygrep, plain):
    plain.write({"text": TEXT[:400_000] + b"\0" + TEXT[400_000:]})
    expected = plain(f"-n {ENTRIES} text")
    plain.write({"text": packing.short_blocks((plain.folder / "text").read_bytes())})
    assert "binary" in expected.err and manygrep(f"-n {ENTRIES} text", env=BATCHES) == expected


FAULTS = {
    "cut": FORMS["member"][:200_000],
    "damaged": packing.flip(FORMS["member"], 200_000),
    "checksum": packing.flip(FORMS["member"], -6),
    "length": packing.flip(FORMS["member"], -2),
    "one-block": packing.flip(FORMS["bgzf"], 200_000),
    "garbage": FORMS["member"] + bytes(100) + b"garbage",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_the_lines_and_the_message_of_one_thread(manygrep, plain, fault):
    plain.write({"text": FAULTS[fault]})
    expected = plain(f"--engine=cpu -j1 -an {ENTRIES} text")
    assert expected.status == 2 and expected.out
    assert_one_message(expected, "text", "gzip")
    assert manygrep(f"-j3 -an {ENTRIES} text", env=BATCHES) == expected


def small_files():
    """Sound files, and among them each kind that cannot be inflated together with others."""
    hit = gzip.compress(b"a needle\n")
    odd = [
        gzip.compress(b""),
        gzip.compress(b"needle without an end"),
        gzip.compress(b"\0needle\n"),
        gzip.compress(hit),
        gzip.compress(packing.utf16("needle\n", "le")),
        gzip.compress(b"BZh91AY&SY needle"),
        hit + bytes(7),
        hit + hit,
        gzip.compress(b"needle\n" + b"." * 5 * MIB) + hit,
        packing.bgzf(make_text(2, 500), 5000),
        b"a plain needle\n",
        packing.zstd(b"needle\n"),
        hit[:-3],
        packing.flip(hit, -6),
        hit + hit[:12],
        hit[12:],
    ]
    files = {f"tree/{number:03}": gzip.compress(make_text(number, 100)) for number in range(130)}
    return files | {f"tree/{40 + 5 * number:03}-odd": data for number, data in enumerate(odd)}


@pytest.mark.parametrize("flags", ["-n", "-c", "-l"])
def test_small_files_are_inflated_together_and_reported_apart(manygrep, plain, engine, flags):
    plain.write(small_files())
    expected = plain(f"--engine=cpu -j1 -r {flags} {ENTRIES} tree")
    result = manygrep(f"--stats -j3 -r {flags} {ENTRIES} tree")
    assert result[:2] == expected[:2] and result.err.startswith(expected.err + "engine:")
    assert (inflated_on_gpu(result) > 100_000) == (engine.name == "gpu")


@pytest.mark.parametrize(
    ("flags", "env", "on_gpu"),
    [
        ("--device=0,1", {"MANYGREP_STANDIN_DEVICES": "2"} | BATCHES, True),
        ("", {"MANYGREP_STANDIN_MEMORY": str(512 * MIB)}, True),
        ("", {"MANYGREP_STANDIN_MEMORY": str(64 * MIB)}, False),
    ],
    ids=["two-cards", "small-card", "no-room"],
)
def test_batches_follow_the_cards(standin, flags, env, on_gpu):
    standin.write({"text": FORMS["member"]})
    result = standin(f"--engine=gpu --stats -j2 {flags} -n {ENTRIES} text", env=env)
    assert result[:2] == standin(f"-n {ENTRIES}", stdin=TEXT)[:2]
    assert (inflated_on_gpu(result) > 0) == on_gpu


def test_a_member_passes_4_gib(manygrep, on_standin):
    if on_standin:
        pytest.skip("too much text for the stand-in; `make test-gpu` runs it")
    part, count = make_text(3, 200).replace(b"needle", b"thread") * 400, 0
    deflater = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    blocks, crc = deflater.compress(part) + deflater.flush(zlib.Z_FULL_FLUSH), 0
    with open(manygrep.folder / "text", "wb") as file:
        file.write(gzip.compress(b"")[:10])
        while count <= 1 << 32:
            file.write(blocks)
            crc, count = zlib.crc32(part, crc), count + len(part)
        file.write(deflater.compress(b"needle") + deflater.flush())
        file.write(struct.pack("<II", zlib.crc32(b"needle", crc), (count + 6) % (1 << 32)))
    assert manygrep("-ob needle text") == (f"{count}:needle\n", 0, "")


@pytest.mark.parametrize("flags", ["-nb", "-ob"])
@pytest.mark.parametrize("files", [1, 160])
def test_a_chunk_takes_several_lanes(manygrep, plain, flags, files):
    """One file gives chunks, and many give packs, with more text than a lane of the GPU holds."""
    data = packing.short_blocks((TEXT[:3000] * 95 + b"needle\n") * (160 // files))
    plain.write({f"tree/{number:03}": data for number in range(files)})
    expected = plain(f"--engine=cpu -j1 -r {flags} {ENTRIES} tree")
    assert expected.status == 0 and manygrep(f"-j2 -r {flags} {ENTRIES} tree") == expected


def test_more_files_than_batches_wait_for_the_card(standin):
    """The CPU would have to inflate a file that is begun while no batch is free."""
    text = make_text(4, 900)
    standin.write({f"tree/{number:02}": packing.short_blocks(text) for number in range(40)})
    result = standin(f"--engine=gpu --stats -j32 -rc {ENTRIES} tree", env=BATCHES)
    assert result[:2] == standin(f"--engine=cpu -j1 -rc {ENTRIES} tree")[:2]
    assert inflated_on_gpu(result) > 0.9 * 40 * len(text)


def test_threads_share_the_reading_of_a_large_batch(manygrep, engine):
    random = Random(5)
    text = b"".join(random.randbytes(MIB).hex().encode() + b"\nneedle\n" for _ in range(9))
    manygrep.write({"text.gz": gzip.compress(text, 1)})
    result = manygrep("--stats -j3 -ob needle text.gz")
    assert result[:2] == ("".join(f"{found.start()}:needle\n" for found in re.finditer(b"needle", text)), 0)
    assert (inflated_on_gpu(result) > 0.9 * len(text)) == (engine.name == "gpu")


@pytest.mark.parametrize(
    ("words", "gets_ready"),
    [("tree/a.gz", True), ("-r tree", True), ("-l tree/a.gz", False), ("tree/a", False)],
)
def test_batches_are_made_early_only_for_what_is_named_gzip(standin, words, gets_ready):
    """Both files hold plain text. Only a batch waits for an event."""
    standin.write(dict.fromkeys(["tree/a", "tree/a.gz"], b"hay\n" * MIB + b"needle\n"))
    log = standin.folder / "calls"
    env = {"MANYGREP_STANDIN_FAIL": "cudaEventSynchronize:1", "MANYGREP_STANDIN_FAIL_LOG": str(log)}
    result = standin(f"--engine=gpu -j2 needle {words}", env=env)
    assert result == standin(f"--engine=cpu needle {words}") and result.status == 0
    assert log.exists() == gets_ready


@pytest.mark.parametrize("call", ["cudaHostRegister:2", "cudaEventCreateWithFlags:5"])
def test_a_batch_that_could_not_be_made_early_is_made_later(standin, call):
    text = Random(6).randbytes(2 * MIB).hex().encode() + b"\nneedle\n"
    standin.write({"text.gz": gzip.compress(text, 1)})
    log = standin.folder / "calls"
    env = {"MANYGREP_STANDIN_FAIL": call, "MANYGREP_STANDIN_FAIL_LOG": str(log)}
    result = standin("--engine=gpu --stats -j2 -c needle text.gz", env=env)
    assert log.exists() and result[:2] == ("1\n", 0) and inflated_on_gpu(result) > len(text) // 2
