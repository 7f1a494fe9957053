"""xz, lzma, lzip, bzip2, lz4 and .Z give the text that went into them, and so does a named encoding."""

import bz2
import gzip
import lzma
import os
import subprocess
from pathlib import Path
from random import Random

import libraries
import packing
import pytest
from archiving import tar
from command import UTF8, Command, assert_one_message, read_exactly, tiny_chunks

RANDOM = Random(1)
TEXT = "".join(
    f"{number} {RANDOM.randbytes(RANDOM.randrange(30)).hex()}\n" for number in range(6000)
).encode()
SHORT = b"one\nhit\nthree\n"
ODD_LZMA = [{"id": lzma.FILTER_LZMA1, "preset": 0, "lc": 1, "lp": 1}]
LZMA_WITH_ZERO_FIRST = [{"id": lzma.FILTER_LZMA1, "preset": 0, "lc": 0, "lp": 0, "pb": 0}]

# The library that each needs, and how it is written.
FORMATS = {
    "xz": ("LZMA", lambda data: lzma.compress(data, preset=0)),
    "lzma": ("LZMA", lambda data: lzma.compress(data, lzma.FORMAT_ALONE, preset=0)),
    "lzma-odd": ("LZMA", lambda data: lzma.compress(data, lzma.FORMAT_ALONE, filters=ODD_LZMA)),
    "lzma-zero": ("LZMA", lambda data: lzma.compress(data, lzma.FORMAT_ALONE, filters=LZMA_WITH_ZERO_FIRST)),
    "lzip": ("LZMA", packing.lzip),
    "bzip2": ("BZIP2", lambda data: bz2.compress(data, 1)),
    "lz4": ("LZ4", packing.lz4),
    "lz4-legacy": ("LZ4", packing.legacy_lz4),
    "Z": ("ARCHIVE", packing.compress),
}
CHECKED = ["xz", "lzip", "bzip2", "lz4"]


@pytest.fixture
def encode(build, name):
    libraries.require(build, FORMATS[name][0])
    return FORMATS[name][1]


def text_of(command, data, flags="", piped=False, **options):
    command.write({"text": data})
    arguments = f"-a --passthru {flags} -e absent {'' if piped else 'text'}"
    return command(arguments, stdin=data if piped else b"", **options)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("piped", [False, True])
def test_a_text_is_decoded(manygrep, encode, piped):
    assert text_of(manygrep, encode(TEXT), piped=piped) == (TEXT.decode(), 1, "")


@pytest.mark.parametrize("name", FORMATS)
def test_joined_streams_are_all_decoded(plain, encode):
    parts = [TEXT[:70_001], b"", b"x", TEXT[70_001:], SHORT]
    joined = b"".join(map(encode, parts))
    assert text_of(plain, joined, env=tiny_chunks(1000, 100)) == (b"".join(parts).decode(), 1, "")


@pytest.mark.parametrize("name", FORMATS)
def test_lists_tables_and_nested_layers_are_decoded(plain, encode):
    plain.write({"list": encode(b"hit\n"), "table": encode(b"a,b\n1,hit\n"), "empty": encode(b"")})
    plain.write({"text": gzip.compress(encode(packing.utf16(SHORT.decode(), "le")))})
    assert plain("-n -f list text empty") == ("text:2:hit\n", 0, "")
    assert plain("-n --list-column=b -f table text") == ("2:hit\n", 0, "")
    assert plain("--strict -c three text") == ("0\n", 1, "")


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "Z"])
def test_a_cut_is_an_error_wherever_it_falls(plain, encode, name):
    data = encode(SHORT * 3)
    plain.write({f"cut/{size:03}": data[:size] for size in range(14, len(data))})
    result = plain("-rq absent cut")
    assert result.status == 2 and result.err.count("data is cut short\n") == len(data) - 14


@pytest.mark.parametrize("name", CHECKED)
def test_damage_is_an_error_and_what_came_before_is_searched(plain, encode, name):
    data = encode(TEXT)
    for index in len(data) // 2, -3:
        result = text_of(plain, encode(SHORT) + packing.flip(data, index))
        assert result.status == 2 and result.out.startswith(SHORT.decode())
        assert_one_message(result, "text: ", name)
    assert result.out == (SHORT + TEXT).decode()


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "Z"])
def test_zeros_may_follow_but_nothing_else(plain, encode):
    for zeros in 4, 512:
        assert text_of(plain, encode(SHORT) + bytes(zeros)) == (SHORT.decode(), 1, "")
    result = text_of(plain, encode(SHORT) + b"hit in appended text\n")
    assert result[:2] == (SHORT.decode(), 2)
    assert_one_message(result, "followed by bytes that are not")


@pytest.mark.parametrize("name", ["Z"])
def test_a_code_that_cannot_be_is_an_error(plain, encode):
    result = text_of(plain, encode(SHORT) + b"\xff" * 20)
    assert result.status == 2
    assert_one_message(result, "text: ", ".Z")


@pytest.mark.parametrize("name", ["lzma"])
def test_a_dictionary_past_the_limit_is_refused(plain, encode):
    data = encode(SHORT)
    assert_one_message(text_of(plain, data[:1] + b"\0\0\0\xc0" + data[5:]), "2 GiB")


@pytest.mark.parametrize("name", ["xz", "bzip2", "lz4"])
def test_a_stream_on_an_open_pipe_is_searched_at_once(plain, encode):
    with plain.start("--line-buffered hit") as process:
        process.stdin.write(encode(SHORT))
        assert read_exactly(process.stdout, 4) == "hit\n"


@pytest.mark.parametrize(
    "start",
    [
        b"]\0\0\0" + bytes(20),
        b"] ",
        b"\x1f\x9d ",
        b"LZIP is",
        b"PAR1 ",
        b"070701" * 30,
        b"q\xc7" + bytes(200),
        b"7z ",
    ],
    ids=range(8),
)
def test_data_that_only_starts_like_a_format_is_plain(plain, start):
    assert plain.search("-c", "hit\n", start + b"\nhit\n" + b"." * 600) == ("1\n", 0, "")


@pytest.mark.parametrize("piped", [False, True])
def test_bgzf_without_its_closing_block_gets_a_warning(manygrep, piped):
    whole, batches = packing.bgzf(TEXT, 5000), {"MANYGREP_CHUNK_SIZE": "30000"}
    for sound in whole, whole + bytes(100), gzip.compress(TEXT):
        assert text_of(manygrep, sound, "-j3", piped, env=batches) == (TEXT.decode(), 1, "")
    result = text_of(manygrep, whole + whole[:-28], "-j3", piped, env=batches)
    assert result[:2] == (2 * TEXT.decode(), 1)
    assert_one_message(result, "warning", "BGZF")


def test_so_does_a_small_file_among_others_and_a_list(manygrep):
    manygrep.write({"a": packing.bgzf(SHORT, 9), "b": packing.bgzf_block(SHORT), "c": packing.bgzf(SHORT, 9)})
    for arguments in "-c hit a b c", "-c -f b a c":
        assert_one_message(manygrep(arguments), "b: warning", "BGZF")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("windows-1252", "le café à 5 €\n"),
        ("koi8-r", "привет, мир\n"),
        ("UTF-16LE", "wörd 𝄞\r\n"),
        ("UTF-16", "wörd 𝄞\n"),
        ("UTF-32", "wörd 𝄞\n"),
        ("gb18030", "中文 𝄞\n"),
        ("iso-2022-jp", "日本語 and ASCII\n"),
        ("shift_jis", "C:\\表~\n"),
        ("cp1255", "שלום"),
    ],
)
def test_a_named_encoding_is_converted_across_every_seam(plain, encoding, text):
    data = (text * 30_000).encode(encoding)
    for stored in data, gzip.compress(data):
        assert text_of(plain, stored, f"--encoding={encoding}", env=tiny_chunks(4099)) == (
            text * 30_000,
            1,
            "",
        )


@pytest.mark.parametrize(
    ("encoding", "data", "text"),
    [
        ("cp1252", b"se\x81cret\n", "se\ufffdcret\n"),
        ("utf-8", b"\xef\xbb\xbfa\xffb\n\xef\xbb\xbf", "a\ufffdb\n\ufeff"),
        ("utf-16le", b"\xff\xfea\0\0\xdcb\0", "a\ufffdb"),
        ("utf-16le", b"a\0b", "a\ufffd"),
        ("utf-32le", b"a\0\0\0\xff\xff\xff\xffb\0\0\0", "a\ufffdb"),
        ("cp1255", b"\xe0\xff\xe1", "א\ufffdב"),
    ],
    ids=["invalid", "bom", "surrogate", "cut", "wide", "held-back"],
)
def test_what_is_invalid_is_replaced_in_its_place(plain, encoding, data, text):
    assert text_of(plain, data, f"--encoding={encoding}") == (text, 1, "")


def test_a_mark_of_another_encoding_changes_nothing_but_gets_a_warning(plain):
    result = text_of(plain, b"\xff\xfea", "--encoding=latin1")
    assert result[:2] == ("ÿþa", 1)
    assert_one_message(result, "text: warning", "byte order mark", "--encoding")
    assert text_of(plain, b"\xff\xfea", "--encoding=latin1 -s") == ("ÿþa", 1, "")


@pytest.mark.parametrize("marked", ["utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_only_a_mark_of_the_named_encoding_gets_no_warning(plain, marked, pack):
    data = pack("\ufeffword\n".encode(marked))
    for named in "cp1252", "cp932", "utf-8", "utf-16", "utf-16le", "utf-16be", "utf-32", "utf-32be":
        assert ("byte order mark" in text_of(plain, data, f"--encoding={named}").err) != marked.startswith(
            named
        ), named


def test_a_list_in_the_named_encoding_gets_a_warning_in_any_locale(plain):
    result = plain.search(
        "--encoding=latin1", "café\n".encode("latin1"), "café\n".encode("latin1"), locale="C"
    )
    assert result[:2] == ("", 1)
    assert_one_message(result, "list: warning: line 1", "UTF-8", "iconv")


def test_an_encoding_is_for_texts_and_not_for_lists(manygrep):
    manygrep.write({"list": "CAFÉ\n", "a": "thé\ncafé\n".encode("latin1") * 2000})
    assert manygrep("-ci --encoding=latin1 -f list a", locale=UTF8) == ("2000\n", 0, "")
    parts = [manygrep(f"-c --shard={index}/2 --encoding=latin1 café a").out for index in (0, 1)]
    assert parts == ["2000\n", ""]


@pytest.mark.parametrize("encoding", ["nonesuch", "utf-8//IGNORE", "''"])
def test_an_unknown_encoding_is_refused(plain, encoding):
    result = plain(f"--encoding={encoding} a")
    assert result.status == 2 and "iconv -l" in result.err


@pytest.mark.parametrize("flag", ["--archives", "--encoding=latin1"])
def test_strict_goes_with_neither_flag(plain, flag):
    result = plain(f"--strict {flag} a")
    assert result.status == 2 and "--strict" in result.err and flag.split("=")[0] in result.err


def test_a_build_without_the_libraries_says_so_and_refuses_their_formats(tmp_path):
    settings = [f"BUILD={tmp_path}", "NVCC=", "CFLAGS=-O0", "FORMAT_LIBRARIES=", "WERROR=1"]
    root, clean = Path(__file__).resolve().parents[2], {"PATH": os.environ["PATH"]}
    said = subprocess.check_output(["make", "-n", *settings], cwd=root, env=clean, text=True)
    assert "Built without lzma.h bzlib.h lz4frame.h archive.h utf8proc.h pcre2.h" in said
    subprocess.run(["make", "-sj2", *settings, tmp_path / "manygrep"], cwd=root, env=clean, check=True)
    command = Command(tmp_path / "manygrep", [], tmp_path)
    for library, data in [
        ("liblzma", lzma.compress(SHORT)),
        ("libbz2", bz2.compress(SHORT)),
        ("liblz4", b"\x04\x22\x4d\x18\x60\x40\x82\0\0\0\0"),
        ("libarchive", packing.compress(SHORT)),
        ("libarchive", tar({"a": SHORT})),
    ]:
        result = command.search("--archives", "hit\n", data)
        assert result[:2] == ("", 2)
        assert_one_message(result, "text: ", library, "built without")
    for part in "accents", "punct":
        result = command(f"--normalize={part} hit", "hit\n")
        assert result[:2] == ("", 2)
        assert_one_message(result, "libutf8proc", "built without")
    for flag in "-E", "-G", "-P":
        result = command(f"{flag} hit", "hit\n")
        assert result[:2] == ("", 2)
        assert_one_message(result, flag, "libpcre2", "built without")
    assert command("-i --field=t --ngrams=2 'é b'", '{"t": "\\u00c9\\nb"}\n') == (
        '{"t": "\\u00c9\\nb"}\n',
        0,
        "",
    )
