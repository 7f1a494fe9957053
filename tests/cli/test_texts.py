"""Texts as they come: compressed, damaged, in UTF-16, or from Windows."""

import gzip

import packing
import pytest
from archiving import zip_of
from command import UTF8, assert_one_message, tiny_chunks

LINES = [f"{number} {'wörd 𝄞' if number % 7 == 0 else 'other'} {number**3:x}\n" for number in range(1, 9001)]
TEXT = "".join(LINES)
DATA = TEXT.encode()


def numbered_hits(prefix=""):
    """What `-nb -e wörd` prints, with offsets in the decoded text."""
    printed, offset = [], 0
    for number, line in enumerate(LINES, 1):
        if "wörd" in line:
            printed.append(f"{prefix}{number}:{offset}:{line}")
        offset += len(line.encode())
    return "".join(printed)


ENCODED = {
    "gzip": packing.named_gzip(DATA),
    "gzip-members": gzip.compress(b"") + packing.gzip_members(DATA, 1001),
    "bgzf": packing.bgzf(DATA, 5003),
    "bgzf-then-gzip": packing.bgzf(DATA[:70_000], 5003) + gzip.compress(DATA[70_000:]),
    "zstd": packing.zstd(DATA),
    "zstd-frames": packing.zstd_frames(DATA, 1001) + packing.skippable_frame("wörd\n".encode()),
    "pzstd": packing.pzstd(DATA, 30_011),
    "zstd-long": packing.long_zstd(DATA),
    "utf-16le": packing.utf16(TEXT, "le"),
    "utf-16be": packing.utf16(TEXT, "be"),
    "utf-16-in-zstd": packing.zstd(packing.utf16(TEXT, "le")),
}
encoded_forms = pytest.mark.parametrize("encoded", ENCODED.values(), ids=ENCODED)


@encoded_forms
def test_an_encoded_file_is_decoded_whatever_its_name(manygrep, encoded):
    result = manygrep.search("-nb --threads=3", "wörd\n", encoded, locale=UTF8, env=tiny_chunks(10_007, 100))
    assert result == (numbered_hits(), 0, "")


@encoded_forms
def test_an_encoded_pipe_is_decoded(plain, encoded):
    assert plain("-nb wörd", stdin=encoded) == (numbered_hits(), 0, "")


@encoded_forms
def test_strict_searches_the_raw_bytes(plain, grep, encoded):
    assert plain.search("--strict -aob", "ot\n(\n", encoded) == grep.search("-aob", "ot\n(\n", encoded)


def test_files_of_all_forms_come_out_in_order(manygrep):
    files = ENCODED | {"plain.gz": DATA}
    manygrep.write(files)
    wanted = "".join(numbered_hits(f"{name}:") for name in files)
    assert manygrep(["-nb", "--threads=4", "wörd", *files]) == (wanted, 0, "")


@pytest.mark.parametrize(
    "empty", [gzip.compress(b""), packing.zstd(b""), packing.utf16("", "le")], ids=["gzip", "zstd", "utf-16"]
)
def test_an_encoded_empty_text_has_no_line(plain, empty):
    assert plain.search("-vc", "a\n", empty) == ("0\n", 1, "")


@pytest.mark.parametrize("start", ["\x1f", "(\udcb5/", "\udcff", "BZh is a word", "PK"], ids=range(5))
def test_a_text_that_only_starts_like_a_format_is_plain(plain, start):
    assert plain.search("", "a\n", f"{start} a\n") == (f"{start} a\n", 0, "")


def test_a_nul_counts_after_decoding(plain):
    result = plain.search("", "a\n", gzip.compress(b"a\n\0"))
    assert result == ("", 0, "manygrep: text: binary file matches\n")


def test_broken_utf16_hides_no_later_match(plain):
    saved = packing.utf16("a\n", "le") + b"\x00\xd8" + "\nhit\n".encode("utf-16-le")
    assert plain.search("-n", "hit\n", saved).out == "3:hit\n"


SOUND, REST = b"hit 1\nmiss\nhit 2\n", b"miss\n" * 50
DAMAGED = {
    "gzip-cut-in-the-data": gzip.compress(SOUND) + gzip.compress(REST)[:-12],
    "gzip-cut-in-the-trailer": gzip.compress(SOUND)[:-2],
    "gzip-cut-in-a-header": gzip.compress(SOUND) + gzip.compress(REST)[:5],
    "gzip-checksum": gzip.compress(SOUND) + packing.flip(gzip.compress(REST), -6),
    "bgzf-cut": packing.bgzf_block(SOUND) + packing.bgzf_block(REST)[:-12],
    "bgzf-checksum": packing.bgzf_block(SOUND) + packing.flip(packing.bgzf_block(REST), -6),
    "zstd-cut": packing.zstd(SOUND) + packing.zstd(REST)[:-6],
    "zstd-checksum": packing.zstd(SOUND) + packing.flip(packing.zstd(REST), -1),
    "zstd-without-its-last-block": packing.long_zstd(SOUND)[:-3],
}
damaged_forms = pytest.mark.parametrize("damaged", DAMAGED.values(), ids=DAMAGED)


@damaged_forms
def test_a_damaged_file_gives_its_matches_so_far_and_the_next_is_searched(manygrep, damaged):
    manygrep.write({"damaged": damaged, "next": "hit 3\n"})
    result = manygrep("-h hit damaged next")
    assert result[:2] == ("hit 1\nhit 2\nhit 3\n", 2)
    assert_one_message(result, "damaged: ")


@damaged_forms
def test_a_damaged_pipe_is_never_reported_as_clean(plain, damaged):
    result = plain("-q absent", stdin=damaged)
    assert result[:2] == ("", 2)
    assert_one_message(result, "(standard input): ")


@pytest.mark.parametrize("threads", [1, 3])
def test_a_zstd_window_past_the_limit_is_refused_on_any_number_of_threads(plain, threads):
    frame = packing.long_zstd(b"apple\n" * 50_000)
    plain.write({"text": frame * 2 + frame[:5] + b"\xa9" + frame[6:] + frame})
    result = plain(f"-j{threads} -c apple text")
    assert result[:2] == ("100000\n", 2) and "2 GiB" in result.err


def test_a_long_file_that_is_cut_gives_most_of_its_matches(plain):
    encoded = ENCODED["gzip"]
    result = plain.search("-o", "wörd\n", encoded[: len(encoded) * 9 // 10])
    assert result.status == 2
    assert 0.8 < result.out.count("wörd\n") / TEXT.count("wörd") < 1


UNDECODED = {"zip": zip_of({"member": DATA[:900]}), "UTF-32": TEXT[:900].encode("utf-32")}


@pytest.mark.parametrize(("name", "remedy"), [("zip", "unpack it"), ("UTF-32", "convert it")])
def test_a_format_that_is_not_decoded_is_named_with_its_remedy(plain, name, remedy):
    result = plain.search("-c", "wörd\n", UNDECODED[name])
    assert result[:2] == ("0\n", 1)
    assert_one_message(result, "text: ", name, remedy)
    assert plain("--strict -c -f list text") == ("0\n", 1, "")


def test_skipping_binary_files_skips_zip_in_silence_but_not_gzip(plain):
    plain.write({"text.zip": zip_of({"a": b"apple\n"}), "text.gz": gzip.compress(b"apple\n")})
    assert plain("-I apple text.zip") == ("", 1, "")
    assert plain("-I apple text.zip text.gz") == ("text.gz:apple\n", 0, "")


WINDOWS = "\ufeffelk\r\nelks\r\nelk\n\r\nelk\r\r\nelk\r\n"


def test_x_disregards_crlf_and_a_bom_and_prints_them(manygrep):
    assert manygrep.search("-xn", "elk\n", WINDOWS) == ("1:\ufeffelk\r\n3:elk\n6:elk\r\n", 0, "")


def test_xo_prints_the_entry_without_cr_or_bom(manygrep):
    assert manygrep.search("-xob", "elk\n", WINDOWS) == ("3:elk\n14:elk\n26:elk\n", 0, "")


def test_x_takes_a_lone_crlf_as_an_empty_line(manygrep):
    assert manygrep.search("-xn", "\n", WINDOWS)[:2] == ("4:\r\n", 0)


def test_x_disregards_crlf_at_every_seam(manygrep):
    assert manygrep.search("-xic", "ELK\n", "elk\r\n" * 200, env=tiny_chunks()) == ("200\n", 0, "")


def test_x_reads_utf16_from_windows(manygrep):
    assert manygrep.search("-xc", "elk\n", packing.utf16("elk\r\nelks\r\nelk", "le")) == ("2\n", 0, "")


def test_strict_x_takes_cr_and_bom_as_part_of_the_line(manygrep):
    assert manygrep.search("--strict -xn", "elk\n", WINDOWS) == ("3:elk\n", 0, "")
