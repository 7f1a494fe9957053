"""Characters that cannot be seen: at the edge of an entry, and in a message."""

import sys
import unicodedata

import pytest
from command import UTF8, assert_one_message

CHARACTERS = list(map(chr, range(sys.maxunicode + 1)))
# Python counts four separators of ASCII as white space too; Unicode does not.
WHITE_SPACE = [each for each in CHARACTERS if each.isspace() and each not in "\r\n\x1c\x1d\x1e\x1f"]
FORMAT = [each for each in CHARACTERS if unicodedata.category(each) == "Cf"]

# The flags, and how a line becomes a row.
list_or_table = pytest.mark.parametrize(
    ("flags", "row"), [("", "{}\n"), ("--list-column=2", "1,{},2\n")], ids=["list", "table"]
)


@list_or_table
@pytest.mark.parametrize("locale", ["C", UTF8])
def test_trim_strips_all_white_space_and_nothing_else(plain, flags, row, locale):
    kept = [f"\u00e0{number}\u3000\u0420\u00e0" for number in range(len(WHITE_SPACE))]
    lines = [f"{space} {entry}{space}{space}" for space, entry in zip(WHITE_SPACE, kept)] + WHITE_SPACE
    lines += [line for space in WHITE_SPACE for line in (space + kept[0], kept[0] + space)]
    saved = "".join(map(row.format, lines))
    result = plain.search(f"--trim --unmatched {flags}", saved, "", locale=locale)
    assert result == ("".join(f"{entry}\n" for entry in kept), 0, "")


@list_or_table
@pytest.mark.parametrize("entry", ["\u00a0fig", "fig\u202f", "fig\u3000", "\u00a0"])
def test_an_untrimmed_space_is_literal_with_one_warning(plain, flags, row, entry):
    result = plain.search(f"-n {flags}", row.format("plum") + row.format(entry) * 2, f"fig\n{entry}\n")
    assert result[:2] == (f"2:{entry}\n", 0)
    assert_one_message(result, "list: warning: line 2 ", f"U+{ord(entry.strip('fig')):04X}", "--trim")


@list_or_table
@pytest.mark.parametrize("form", ["\u00e9{}", "{}fig", " fig{} "])
def test_every_format_character_at_an_edge_gets_a_warning_even_with_trim(plain, flags, row, form):
    marks = [each for each in [*FORMAT, "\x1a"] if not form.format(each).startswith("\ufeff")]
    for number, mark in enumerate(marks):
        entry = form.format(mark)
        plain.write({f"{number}": row.format(f"in{mark}side") + row.format(entry) + row.format("end")})
    result = plain(f"--trim {flags} " + " ".join(f"-f {number}" for number in range(len(marks))), "fig\n")
    assert result[:2] == ("", 1)
    assert [line.partition(",")[0] for line in result.err.splitlines()] == [
        f"manygrep: {number}: warning: line 2 has an entry that starts or ends with U+{ord(mark):04X}"
        for number, mark in enumerate(marks)
    ]


def test_the_line_of_an_invisible_edge_is_right_in_a_long_list(plain):
    result = plain.search("--threads=3", "plum\n" * 200_000 + "fig\u200e\n" * 100_000, "fig\n")
    assert_one_message(result, "line 200001 ", "U+200E")


@pytest.mark.parametrize("ending", ["\x1a", "\r\n\x1a", "\r\n\x1a\x1a\x1a", "\x1a\r\n"])
def test_a_final_ctrl_z_is_dropped(plain, ending):
    assert plain.search("-x", f"plum\r\nfig{ending}", "fig\n\x1a\n\n") == ("fig\n", 0, "")


@pytest.mark.parametrize("saved", ["fig\x1a", "fig\u00a0\n", "\u200bfig\n"])
@pytest.mark.parametrize("flags", ["", "--trim"])
def test_strict_keeps_invisible_characters_in_silence(plain, saved, flags):
    assert plain.search(f"--strict -n {flags}", saved, f"fig\n{saved}") == (
        f"2:{saved.rstrip(chr(10))}\n",
        0,
        "",
    )


NAME = "a\nb\x1b[0m\x7f\u009b\udc9b\u202e\u00e9"
ESCAPED = "a\\nb\\x1b[0m\\x7f\\u009b\\x9b\\u202e\u00e9"


@pytest.mark.parametrize("arguments", [["hit"], ["-f"], ["hit", "--exclude-from"]])
def test_a_file_name_in_a_message_is_escaped(plain, arguments):
    assert plain([*arguments, NAME]).err == f"manygrep: {ESCAPED}: No such file or directory\n"


def test_strict_writes_a_file_name_as_grep_does(plain, grep):
    assert (
        plain(["--strict", "hit", NAME]).err.partition(": ")[2] == grep(["hit", NAME]).err.partition(": ")[2]
    )


@pytest.mark.parametrize("flags", ["", "--strict"])
def test_the_names_of_columns_in_a_message_are_escaped(plain, flags):
    result = plain.search(f"--list-column=x {flags}", f'n\0m,"{NAME}"\n', "")
    assert result.err.endswith(f'manygrep: list: no column "x" (it has: n\\x00m, {ESCAPED})\n')
