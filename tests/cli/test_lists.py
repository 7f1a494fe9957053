"""Lists as people save them, and the warnings about them."""

import gzip

import packing
import pytest
from command import UTF8, assert_one_message

TEXT = "a plum\nno fruit\n\n \nmango, ripe\nçilek 🍓\n"
FOUND = "1:plum\n5:mango\n6:çilek 🍓\n"
CLEAN = "plum\nmango\nçilek 🍓\n"
WINDOWS = CLEAN.replace("\n", "\r\n")

SAVED = {
    "crlf": WINDOWS,
    "cr": CLEAN.replace("\n", "\r"),
    "mixed-ends": "plum\rmango\r\nçilek 🍓\n",
    "doubled-cr": CLEAN.replace("\n", "\r\r\n"),
    "cr-at-the-end": WINDOWS[:-1],
    "bom": "\ufeff" + CLEAN,
    "boms-of-joined-files": "\ufeffplum\r\n\ufeff\r\n\ufeffmango\r\n\ufeffçilek 🍓",
    "empty-lines": "\nplum\n\n\nmango\nçilek 🍓\n\n",
    "blank-lines": "plum\n \nmango\n\t \r\nçilek 🍓\n ",
    "utf-16le": packing.utf16(WINDOWS, "le"),
    "utf-16be": packing.utf16(CLEAN[:-1], "be"),
    "gzip": packing.gzip_members(WINDOWS.encode(), 7),
    "zstd": packing.pzstd(CLEAN.encode(), 7),
    "utf-16-in-gzip": gzip.compress(packing.utf16(WINDOWS, "le")),
}
saved_forms = pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)


@saved_forms
def test_a_saved_list_is_read_as_the_clean_one(manygrep, saved):
    assert manygrep.search("-on", saved, TEXT, locale=UTF8) == (FOUND, 0, "")


@saved_forms
def test_a_saved_list_is_read_from_a_pipe_and_in_the_c_locale(plain, saved):
    plain.write({"text": TEXT})
    assert plain("-on -f - text", stdin=saved) == (FOUND, 0, "")


@saved_forms
def test_strict_reads_a_list_as_grep_does(plain, grep, saved):
    assert plain.search("--strict -n", saved, TEXT) == grep.search("-n", saved, TEXT)


def test_each_list_file_has_its_own_form(manygrep):
    manygrep.write(
        {"one": "plum", "two": packing.utf16("mango", "le"), "three": "\ufeffçilek 🍓", "text": TEXT}
    )
    assert manygrep("-on -f one -f two -f /dev/null -f three text") == (FOUND, 0, "")


def test_a_long_windows_list_loses_no_entry(manygrep):
    lines = "".join(f"id{number}\n" for number in range(300_000))
    saved = "\ufeff" + lines.replace("\n", "\r\n")
    assert manygrep.search("-xvn --threads=3", saved, lines + "id300000\n") == ("300001:id300000\n", 0, "")


def test_under_x_a_blank_line_matches_only_its_like(manygrep):
    assert manygrep.search("-xn", "plum\r\n\r\n  \r\n", "\n \n  \nplum\nfig\n")[:2] == (
        "1:\n3:  \n4:plum\n",
        0,
    )


def test_an_inline_entry_is_taken_as_typed(plain):
    assert plain(["-n", "-e", "a\r", "-e", " "], stdin="a\na\r\nb c\n")[:2] == ("2:a\r\n3:b c\n", 0)


@pytest.mark.parametrize("entry", ["fig ", " fig", "fig\t"])
def test_blanks_at_an_edge_are_literal_with_one_warning(plain, entry):
    result = plain.search("-n", f"plum\n\n\n\n\n\n{entry}\nlime \n", f"fig\n{entry}\nlime\n")
    assert result[:2] == (f"2:{entry}\n", 0)
    assert_one_message(result, "list", "7", "--trim")


def test_the_warning_names_the_file_that_has_the_blanks(plain):
    plain.write({"first": "a\nb\nc\n", "second": "d\ne \n", "third": " f\n"})
    result = plain("-f first -f second -f third", stdin="a\n")
    assert result[:2] == ("a\n", 0)
    assert_one_message(result, "second", "2", "--trim")


def test_trim_strips_the_edges_and_keeps_the_inside(manygrep):
    result = manygrep.search("--trim -o", " fig\t\r\n \n\tred  lime \n", "figs\nred lime\nred  limes\n")
    assert result == ("fig\nred  lime\n", 0, "")


@pytest.mark.parametrize("saved", ["", "\n", " \r\n\r\n", "\ufeff", gzip.compress(b"")], ids=range(5))
def test_a_list_without_entries_matches_nothing_and_warns(plain, saved):
    result = plain.search("", saved, TEXT)
    assert result[:2] == ("", 1)
    assert_one_message(result, "list", "entr")


def test_a_list_without_entries_leaves_every_line_to_v(manygrep):
    assert manygrep.search("-v", "", TEXT)[:2] == (TEXT, 0)


def test_a_latin_1_list_is_searched_as_is_with_one_warning_in_utf8(plain):
    saved = "plum\npêche\nmûre\n".encode("latin-1")
    result = plain.search("-ac", saved, b"p\xeache\nplum\n" + "mûre\n".encode(), locale=UTF8)
    assert result[:2] == ("2\n", 0)
    assert_one_message(result, "list", "UTF-8")
    assert plain("-ac -f list text") == ("2\n", 0, "")


@pytest.mark.parametrize("flags", ["", "-a", "-z", "--list-column=1"])
@pytest.mark.parametrize(
    ("saved", "line"),
    [
        ("plum\nmango".encode("utf-16-le"), 1),
        ("plum\nmango".encode("utf-16-be"), 1),
        ("plum\0mango\0", 1),
        (gzip.compress(b"fig\r\nlime\r\nplum\0"), 3),
    ],
    ids=["utf-16le", "utf-16be", "print0", "later"],
)
def test_a_list_with_nuls_gets_one_warning_with_the_likely_causes(plain, flags, saved, line):
    result = plain.search(flags, saved, TEXT, locale=UTF8)
    assert result[:2] == ("", 1)
    assert_one_message(result, f"list: warning: line {line} ", "NUL", "iconv -f UTF-16", "tr '\\0' '\\n'")
    assert plain(f"--strict {flags} -f list text") == ("", 1, "")


def test_a_nul_is_noticed_at_the_end_of_a_large_list(plain):
    result = plain.search("-c", " \n" * 10_000_000 + "plum\nfig\0\n", TEXT)
    assert result[:2] == ("1\n", 0)
    assert_one_message(result, "line 10000002 ", "NUL")


@pytest.mark.parametrize("flags", ["", "--list-column=1"])
def test_a_list_in_utf_32_is_to_be_converted(plain, flags):
    assert_one_message(plain.search(flags, CLEAN.encode("utf-32"), TEXT), "UTF-32", "convert it")


@pytest.mark.parametrize(("saved", "status"), [("", 1), ("plum \n", 1), (b"plum\n\xea\n", 0)])
def test_strict_gives_no_warning(plain, saved, status):
    assert plain.search("--strict -q", saved, TEXT, locale=UTF8) == ("", status, "")


@pytest.mark.parametrize("compress", [gzip.compress, packing.zstd], ids=["gzip", "zstd"])
def test_a_list_that_is_cut_short_is_refused(plain, compress):
    result = plain.search("", compress(CLEAN.encode())[:-3], TEXT)
    assert result[:2] == ("", 2)
    assert_one_message(result, "list: ")


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), ("folder", "directory")])
@pytest.mark.parametrize("flags", ["", "-s", "-qv", "--strict"])
def test_an_unreadable_list_is_an_error(plain, flags, name, cause):
    plain.write({"text": TEXT, "folder/list": CLEAN})
    result = plain(f"{flags} -e plum -f {name} text")
    assert result[:2] == ("", 2)
    assert_one_message(result, name, cause)
