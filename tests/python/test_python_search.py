"""Lists, and what they find in texts, files and columns."""

import gzip
import io
import lzma
import pickle
import random

import libraries
import pytest
from archiving import tar
from plain_search import in_rows, occurrences, tallies

WORDS = ["he", "she", "hers", "é😀"]
ROWS = ["she", "ééhe", None, "", "h", "e é😀 and more than twelve bytes, hers"]

# Stored by release 0.1.0. It must load in every later one.
PINNED = (
    b"cmanygrep\nList\n)\x81}(Vversion\nK\x01Ventries\nC\x06he\xc3\xa9toVlengths\nC\x08\x02\0\0\0\x04\0\0\0"
    b"Vis_str\n\x88Voptions\n}(Vignore_case\n\x88Vwhole_words\n\x88Vwhole_lines\n\x89Vword_chars\nV-\n"
    b"Vutf8\n\x88Vstrict\n\x89Vengine\nVcpu\nVthreads\nK\x02Vdevices\nNuub."
)


@pytest.fixture
def words(manygrep):
    return manygrep.List(WORDS)


@pytest.mark.parametrize("size", [0, 50, 300_000])
@pytest.mark.parametrize("letters", ["abc", "aé€😀\ud83d\ude00\0"])
def test_a_str_is_counted_in_characters_and_bytes_in_bytes(manygrep, letters, size):
    draw = random.Random(size).choices
    entries = sorted({"".join(draw(letters, k=length)) for length in (1, 2, 2, 3, 5)})
    text = "".join(draw(letters, k=size))
    found = manygrep.List(entries)
    assert found.find(text).tolist() == occurrences(entries, text)
    assert found.tally(text).tolist() == tallies(entries, occurrences(entries, text))
    data, *encoded = (each.encode("utf-8", "surrogatepass") for each in [text, *entries])
    assert found.find(memoryview(data)).tolist() == occurrences(encoded, data)
    assert list(found) == list(pickle.loads(pickle.dumps(found))) == entries


@pytest.mark.parametrize(
    ("entries", "options", "text", "expected"),
    [
        (["s"], {"ignore_case": True}, "éſS", [(1, 1, 0), (2, 1, 0)]),
        (["s"], {"ignore_case": True, "utf8": False}, "éſS", [(2, 1, 0)]),
        (["a"], {"whole_words": True, "word_chars": "-"}, "aa a-b a", [(7, 1, 0)]),
        (["a"], {"whole_lines": True}, "a\r\naa\n", [(0, 1, 0)]),
        (["a"], {"whole_lines": True, "strict": True}, "a\r\naa\n", []),
        ([b"\x82", b"\xe2"], {}, "a€", [(1, 1, 1), (1, 1, 0)]),
        ([], {}, "a", []),
    ],
)
def test_options_reach_the_library_and_survive_a_pickle(manygrep, entries, options, text, expected):
    built = manygrep.List(entries, **options)
    assert built.find(text).tolist() == pickle.loads(pickle.dumps(built)).find(text).tolist() == expected


def test_leftmost_longest_is_what_grep_prints(words):
    assert words.find("ushers hers", kind="leftmost-longest").tolist() == [(1, 3, 1), (7, 4, 2)]
    assert words.find_column(["", "hers"], kind="leftmost-longest").tolist() == [(1, 0, 4, 2)]


def test_a_stored_pickle_loads_and_a_newer_one_is_refused(manygrep):
    stored = pickle.loads(PINNED)
    assert list(stored) == ["he", "éto"]
    assert stored.find("HE he-x ÉTO").tolist() == [(0, 2, 0), (8, 3, 1)]
    assert b"cmanygrep\nList\n" in pickle.dumps(stored, 2)
    assert len(pickle.loads(PINNED.replace(b"whole_words\n\x88", b"whole_words\n\x89")).find("he-x")) == 1
    with pytest.raises(ValueError, match="upgrade"):
        pickle.loads(PINNED.replace(b"version\nK\x01", b"version\nK\x03"))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda words: type(words)(["a", ""]), ValueError, "entry 1 is empty"),
        (lambda words: type(words)("abc"), TypeError, "not one str"),
        (lambda words: type(words)(["a", b"b"]), TypeError, "mixed"),
        (lambda words: type(words)(["a"], case=True), TypeError, "unknown option"),
        (lambda words: type(words)(["a"], word_chars="."), ValueError, "word_chars needs whole_words"),
        (lambda words: type(words)(["a"], threads=0), ValueError, "threads"),
        (lambda words: type(words)(["a"], engine="gpu", devices=[99]).find("a"), RuntimeError, "GPU|CUDA"),
        (lambda words: words.find("a", kind="first"), ValueError, "leftmost-longest"),
        (lambda words: words.find(["he"]), TypeError, "not list"),
        (lambda words: words.find(__import__("numpy").array(["he"])), TypeError, "column"),
        (lambda words: words.find(memoryview(b"hhee")[::2]), BufferError, "contiguous"),
        (lambda words: words.find_file(io.StringIO("he")), TypeError, "binary"),
        (lambda words: words.find_file(io.BytesIO(b"PK\x03\x04 he" * 999_999)), OSError, "zip"),
        (lambda words: words[4], IndexError, "only 4"),
    ],
)
def test_bad_input_raises_an_ordinary_exception(words, call, error, message):
    with pytest.raises(error, match=message):
        call(words)


def test_files_are_decoded_and_named_in_errors(words, tmp_path):
    path = tmp_path / "text.gz"
    path.write_bytes(packed := gzip.compress("éshe".encode(), 0))
    assert (
        words.find_file(path).tolist()
        == words.find_file(io.BytesIO(packed)).tolist()
        == [(2, 3, 1), (3, 2, 0)]
    )
    assert words.find_file(path, decode=False)["offset"][0] == packed.index(b"she")
    assert words.tally_file(str(path)).tolist() == [1, 1, 0, 0]
    path.write_bytes(packed[:-5])
    with pytest.raises(OSError, match="text.gz"):
        words.find_file(path)


def test_xz_is_decoded_and_a_tar_is_searched_as_it_is(manygrep, build, tmp_path):
    libraries.require(build, "LZMA")
    (tmp_path / "list").write_bytes(lzma.compress(b"he\n"))
    words = manygrep.List.from_file(tmp_path / "list")
    assert words.find_file(io.BytesIO(lzma.compress(b"she") * 2)).tolist() == [(1, 2, 0), (4, 2, 0)]
    assert words.find_file(io.BytesIO(tar({"a": b"she"}, format=0))).tolist() == [(513, 2, 0)]


def test_a_list_file_is_read_as_the_command_reads_it(manygrep, tmp_path):
    (tmp_path / "list").write_bytes(gzip.compress(b" he \r\n\r\n\xff\r\n"))
    assert list(manygrep.List.from_file(tmp_path / "list", trim=True)) == ["he", "\udcff"]


@pytest.mark.parametrize(
    "name", ["string", "large_string", "string_view", "binary", "large_binary", "binary_view"]
)
def test_arrow_columns_may_be_sliced_and_chunked(manygrep, words, name):
    pa = pytest.importorskip("pyarrow")
    encode = (lambda each: each) if "string" in name else (lambda each: each and each.encode())
    rows, entries = [encode(row) for row in ROWS], [encode(word) for word in WORDS]
    array = pa.array(rows, getattr(pa, name)())
    column = pa.chunked_array([array[1:], array[:0], array[2:3], array[:2]])
    expected = in_rows(entries, rows[1:] + rows[2:3] + rows[:2])
    assert words.find_column(column).tolist() == expected
    assert words.tally_column(column).tolist() == tallies(entries, expected)
    assert words.find_column(array[1:]).tolist() == in_rows(entries, rows[1:])
    assert list(manygrep.List(pa.chunked_array([array[:1], array[4:]]))) == rows[:1] + rows[4:]


def test_the_bytes_of_a_null_row_match_nothing(words):
    pa = pytest.importorskip("pyarrow")
    buffers = [pa.py_buffer(b"\x05"), *pa.array(["he"] * 3).buffers()[1:]]
    assert words.find_column(pa.Array.from_buffers(pa.string(), 3, buffers)[1:]).tolist() == [(1, 0, 2, 0)]


@pytest.mark.parametrize(("package", "dtype"), [("pandas", None), ("pandas", "category"), ("polars", None)])
def test_a_series_is_a_column(words, package, dtype):
    pytest.importorskip("pyarrow")
    series = pytest.importorskip(package).Series(ROWS, dtype=dtype)
    assert words.find_column(series).tolist() == words.find_column(ROWS).tolist() == in_rows(WORDS, ROWS)
