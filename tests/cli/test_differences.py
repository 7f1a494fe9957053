"""Where GNU grep contradicts itself and the plain rule wins, with or without --strict."""

import pytest
from command import UTF8, tiny_chunks

BINARY = "manygrep: text: binary file matches\n"
HEAD_SIZE = 96 << 10


def test_w_looks_at_the_real_neighbour_after_a_match(manygrep):
    assert manygrep.search("--strict -ow", "a\n-b\n", "a-b\n") == ("a\n", 0, "")


def test_i_is_symmetric(manygrep):
    rounded_ve = "\u1c80"
    for entry in ["в", rounded_ve]:
        result = manygrep.search("--strict -ic", entry, f"в\nВ\n{rounded_ve}\n", locale=UTF8)
        assert result == ("3\n", 0, "")


def test_iw_finds_letters_whose_capitals_are_longer(manygrep):
    assert manygrep.search("--strict -iw", "ɐ-ɐɐ\n", "ɐ-ɐɐ\n", locale=UTF8) == ("ɐ-ɐɐ\n", 0, "")


def test_an_empty_entry_never_matches_inside_a_character(manygrep):
    assert manygrep.search("--strict -wn", "\n", "a«b\na««b\n", locale=UTF8) == ("2:a««b\n", 0, "")


def test_oxw_prints_no_blank_line(manygrep):
    assert manygrep.search("--strict -oxw", "a\n", "a\nb\na\n") == ("a\na\n", 0, "")


def test_xw_keeps_the_newline_out_of_the_colour(plain):
    assert plain("--strict -xw --color=always a", stdin="a\n") == ("\x1b[01;31m\x1b[Ka\x1b[m\x1b[K\n", 0, "")


def test_io_finds_letters_whose_capitals_are_longer(manygrep):
    assert manygrep.search("--strict -io", "ɐɐɐ\n", "ɐɐɐ\n", locale=UTF8) == ("ɐɐɐ\n", 0, "")


def test_iw_tries_the_empty_entry_where_a_longer_one_fails(manygrep):
    assert manygrep.search("--strict -iw", " \n\ns\n", " y\n", locale=UTF8) == (" y\n", 0, "")


def test_iwo_falls_back_to_a_shorter_entry_all_along_the_line(manygrep):
    assert manygrep.search("--strict -iwo", "s\ns \n", "s s x\n", locale=UTF8) == ("s\ns\n", 0, "")


def test_under_z_no_match_crosses_the_end_of_a_line(manygrep):
    assert manygrep.search("--strict -zc", "b\0c\nq\n", "b\0c\0") == ("0\n", 1, "")


def test_o_withholds_only_the_invalid_match(manygrep):
    assert manygrep.search("--strict -o", "b\n\udcff\n", "\udcffb\n", locale=UTF8) == ("b\n", 0, BINARY)


def test_a_sequence_past_the_last_code_point_is_invalid(plain):
    assert plain.search("--strict", "a\n", b"a\xf4\x90\x80\x80\n", locale=UTF8) == ("", 0, BINARY)


def test_a_number_of_context_lines_is_read_whole_after_an_operand(plain):
    assert plain("--strict a -12", stdin="a" + "\n" * 20) == ("a" + "\n" * 13, 0, "")


def test_a_withheld_line_does_not_cut_context_short(plain):
    assert plain.search("--strict -nA3", "x\n", "x\n1\n\udcff\n3\n4\n", locale=UTF8).out.endswith("\n4-3\n")


def test_a_withheld_line_leaves_no_stray_separator(manygrep):
    text = "x\udcff\n1\nx\n2\nx\udcff\n3\nx\n4\nx\udcff\n"
    assert manygrep.search("--strict -nA0", "x\n", text, locale=UTF8) == ("3:x\n--\n7:x\n", 0, BINARY)


def test_a_binary_file_leaves_no_stray_separator(manygrep):
    manygrep.write({"text": "x\0\n", "clean": "x\n"})
    assert manygrep("--strict -A1 x text clean text") == ("clean:x\n", 0, BINARY * 2)


@pytest.mark.parametrize("env", [{}, tiny_chunks(4099)], ids=["whole", "in-chunks"])
def test_a_late_nul_makes_the_input_binary_from_its_own_line(manygrep, env):
    text = "x first\n" + "filler\n" * 20_000 + "x last\nx before \0\nx after\n"
    assert manygrep.search("--strict", "x\n", text, env=env) == ("x first\nx last\n", 0, BINARY)


@pytest.mark.parametrize(("flags", "out"), [("-I", "x\n"), ("-Ic", "1\n")])
def test_under_capital_i_the_lines_before_a_late_nul_stay_selected(manygrep, flags, out):
    text = "x\n" + "\n" * HEAD_SIZE + "x\0\nx\n"
    assert manygrep.search(f"--strict {flags}", "x\n", text) == (out, 0, "")


@pytest.mark.parametrize(("filler", "out"), [(HEAD_SIZE, ""), (3 << 20, "x\n")])
def test_o_holds_back_only_a_mebibyte_of_a_line_that_may_have_a_nul(plain, filler, out):
    text = "x" + "." * filler + "\0x\n"
    assert plain.search("--strict -o", "x\n", text, env=tiny_chunks(4099)) == (out, 0, BINARY)


@pytest.mark.parametrize(("offset", "out"), [(HEAD_SIZE - 1, ""), (HEAD_SIZE, "x\n")])
def test_only_a_nul_in_the_first_96_kib_makes_all_of_it_binary(manygrep, offset, out):
    text = "x\n".ljust(offset, "\n") + "\0x\n"
    assert manygrep.search("--strict", "x\n", text, env=tiny_chunks(4099)) == (out, 0, BINARY)


@pytest.mark.parametrize("arguments", ["-m0 -e a", "-f /dev/null", "-v -e ''"])
def test_the_quirk_of_c_printing_nothing_is_kept(plain, arguments):
    assert plain(f"--strict -c {arguments}", stdin="a\n") == ("", 1, "")


def test_entries_are_fixed_strings_unless_a_flag_says_otherwise(plain):
    assert plain("--strict a.c", stdin="abc\na.c\n") == ("a.c\n", 0, "")


def test_the_undocumented_flag_for_a_syntax_is_refused(plain):
    result = plain("--strict -X egrep a", stdin="a\n")
    assert result[:2] == ("", 2) and "-X" in result.err
