"""What docs/records.md says of normal forms and parts of entries, and docs/lists.md of lists of records."""

import gzip
import json
import sys
import unicodedata

import libraries
import naive_forms
import pytest
from command import UTF8, assert_one_message, to_bytes

JSON_LIST = "--list-format=jsonl --list-column=q"


@pytest.fixture
def unicode(plain, build):
    """The command, if it can normalise accents and punctuation."""
    libraries.require(build, "UTF8PROC")
    return plain


def objects(result, *keys):
    assert result[1:] == (0, "")
    return [tuple(json.loads(line)[key] for key in keys) for line in to_bytes(result.out).splitlines()]


# Normal forms.


@pytest.mark.parametrize(
    ("parts", "entry", "text", "match"),
    [
        ("punct,space", "dont stop now", "Oh, don’t  stop - now!", "don’t  stop - now"),
        ("space,punct", "a b", "a - b", "a - b"),
        ("punct", "a b", "a - b", None),
        ("punct", "5", "($5€+😀)", "5"),
        ("space", " a\u3000b ", "a \t\xa0\x85b", "a \t\xa0\x85b"),
        ("space", "a b", "a\x1cb a\u200bb", None),
        ("accents", "cafe", "café!", "café"),
        ("accents", "café", "\u0301cafe\u0301\u0323!", "cafe\u0301\u0323"),
        ("accents", "カラス", "ガラス", None),
        ("accents", "ガラス", "カ\u3099ラス", "カ\u3099ラス"),
        ("accents", "कल", "क्ल", None),
        ("accents", "각", "\u1100\u1161\u11a8", "\u1100\u1161\u11a8"),
        ("accents", "א\u05b0\u05bc", "א\u05bc\u0301\u05b0\u034f!", "א\u05bc\u0301\u05b0\u034f"),
        ("accents", "\u05bc", "\u05bc\u05b0\u034f", "\u05bc\u05b0\u034f"),
        ("accents", "fi", "ﬁ", None),
        ("accents,punct", "ab", "a≠b", "a≠b"),
        ("accents,punct,space", "a\udcff b", "à\udcff,  b", "à\udcff,  b"),
    ],
)
def test_a_normal_form_finds_a_match_and_prints_it_as_the_text_has_it(unicode, parts, entry, text, match):
    out = f"{match}\n" if match else ""
    assert unicode(["-ao", f"--normalize={parts}", entry], text)[:2] == (out, 0 if match else 1)


@pytest.mark.parametrize("parts", ["accents", "punct", "space", "accents,punct,space"])
def test_every_character_has_the_normal_form_that_unicodedata_gives_it(unicode, parts):
    """Entries are normalised too, so a line also gets an entry that it matches only if its character is dropped."""
    known = [
        chr(code)
        for code in range(sys.maxunicode + 1)
        if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")
    ]
    forms = [naive_forms.normal_text(f"q{each}q", parts.split(",")) for each in known]
    text = "".join(f'"q{json.dumps(each)[1:-1]}q"\n' for each in known)
    for entries in {"qq"}, {"q q"}, set(forms):
        listed = "".join(json.dumps({"q": entry}) + "\n" for entry in entries)
        out = unicode.search(f"-nx --records=jsonl --normalize={parts} {JSON_LIST}", listed, text).out
        found = {known[int(line.partition(":")[0]) - 1] for line in out.splitlines()}
        assert found == {each for each, form in zip(known, forms) if form in entries}


def test_white_space_is_dropped_at_the_edges_of_lines_and_fields(manygrep):
    assert manygrep("-cx --normalize=space 'a b'", " a  b\t\r\n")[:2] == ("1\n", 0)
    assert manygrep("-cx --normalize=space --field=t 'a b'", '{"t": "\\na\\r\\nb "}')[:2] == ("1\n", 0)


def test_the_locale_still_says_which_lines_are_binary(plain):
    assert plain("--normalize=space 'a b'", b"caf\xe9 a  b\n", locale="C") == ("caf\udce9 a  b\n", 0, "")
    assert_one_message(
        plain("--normalize=space 'a b'", b"caf\xe9 a  b\n", locale=UTF8), "binary file matches"
    )


def test_a_late_nul_makes_the_rest_of_a_normalised_text_binary(plain):
    plain.write({"text": "a  b\n" + "hay\n" * 40_000 + "a\tb\nhay\0a b\n"})
    result = plain("-n --normalize=space 'a b' text")
    assert result[:2] == ("1:a  b\n40002:a\tb\n", 0)
    assert_one_message(result, "binary file matches")


def test_overlap_replaces_all_of_a_match_although_a_shorter_one_starts_in_its_first_character(unicode):
    assert unicode("--normalize=accents --overlap --replace=X -e 각니 -e \u1161", "각니!\n").out == "X!\n"


def test_an_entry_of_which_nothing_is_left_is_skipped_with_a_warning(unicode):
    result = unicode.search("--normalize=punct", "a\n?!\n...\n", "a\nb?!\n\n")
    assert result[:2] == ("a\n", 0)
    assert_one_message(result, "warning: 2 entries", '"?!"')


# Parts of entries.


@pytest.mark.parametrize(
    ("text", "match"),
    [
        ("x two\t three  four y", "two\t three  four"),
        ("one two three", "one two three"),
        ("one two four", None),
        ("(one two three", None),
        ("one two three-four", None),
        ("one two three\udcff", None),
        ("one two\nthree four", None),
    ],
)
@pytest.mark.parametrize("case", ["", "-i"])
def test_an_ngram_matches_whole_words_that_end_at_white_space(plain, text, match, case):
    assert plain(f"-ao {case} --ngrams=3 'one two  three four'", text).out == (f"{match}\n" if match else "")


def test_a_kmer_is_any_run_of_so_many_bytes(manygrep):
    assert manygrep("-ob --overlap --kmers=3 ACGTA", "CGTAC TAC\nAC\nG").out == "0:CGT\n1:GTA\n"


@pytest.mark.parametrize(
    ("flag", "entry"), [("--kmers", "ACG" * 334), ("--ngrams", "a b c " * 334)], ids="KN"
)
def test_a_key_may_have_1000_bytes_or_words(plain, flag, entry):
    units = 1 if flag == "--kmers" else 2
    text = f"{entry[units : 1001 * units]}\n{entry[: 999 * units]}\n"
    assert plain.search(f"-c {flag}=1000", entry, text) == ("1\n", 0, "")


def test_a_key_that_entries_share_counts_for_each_and_json_names_the_first(plain):
    entries, text = "TTACG\nGGG\nACGACG\n", "ACG\n"
    assert plain.search("--kmers=3 --count-entries", entries, text).out == "1\tTTACG\n1\tACGACG\n"
    assert objects(plain.search("--kmers=3 --json", entries, text), "entry") == [("TTACG",)]
    assert objects(plain.search("--kmers=3 --json --overlap", entries, text), "entry") == [
        ("TTACG",),
        ("ACGACG",),
    ]


@pytest.mark.parametrize("flag", ["--ngrams=3", "--kmers=5"])
def test_entries_that_are_too_short_are_counted_in_one_warning_and_are_unmatched(plain, flag):
    result = plain.search(f"{flag} --unmatched", "a b c\na b\nyes\n", "yes a b c\n")
    assert result[:2] == ("a b\nyes\n", 0)
    assert_one_message(result, "warning: 2 entries", "too short", '"a b"')


@pytest.mark.parametrize(
    ("entry", "other"),
    [
        ("ACGTRYKMBVDHSWN", "NWSDHBVKMRYACGT"),
        ("AAacgtrykmbvdhswn-", "-nwsdhbvkmryacgtTT"),
        ("AaCUu", "aAGuU"),
        ("AACUt", "aAGTT"),
        ("AAC", "GTT"),
    ],
)
def test_the_other_strand_has_the_complements_of_iupac_in_their_case(plain, entry, other):
    result = plain.search("--json -x --both-strands", entry, f"{entry}\n{other.swapcase()}\n{other}\n")
    assert objects(result, "line", "strand", "entry") == [(1, "+", entry), (3, "-", entry)]


@pytest.mark.parametrize("flags", ["ACGT", "--kmers=3 ACGTA"])
def test_a_key_that_is_on_both_strands_counts_once_as_plus(plain, flags):
    text = "ACG\n" if "kmers" in flags else "ACGT\n"
    assert objects(plain(f"--json --overlap --both-strands {flags}", text), "strand") == [("+",)]
    assert plain(f"--count-entries --both-strands {flags}", text).out.startswith("1\t")


# Lists of records.


def test_the_entries_of_a_json_list_are_the_strings_at_or_below_a_path(plain):
    listed = '\ufeff{"q": "\\u00e9", "a": "no"}\r\n\n{"q": [{"x": "b"}, null, " "]}\n{"a": "no"}\n{"q": "c"}'
    result = plain.search(f"--unmatched {JSON_LIST}", gzip.compress(listed.encode()), "")
    assert result == ("é\nb\nc\n", 0, "")


def test_a_key_of_a_json_list_may_be_a_number(plain):
    assert plain.search("--list-format=jsonl --list-column=2", '{"2": "b", "1": "a"}', "a\nb\n").out == "b\n"


def test_tallies_keep_an_entry_of_a_json_list_on_one_line(plain):
    result = plain.search(f"--count-entries --ngrams=2 {JSON_LIST}", '{"q": "a\\r\\nb\\tc"}', "b c\n")
    assert result == ("1\ta\\r\\nb\\tc\n", 0, "")


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("7", "only strings"),
        ('"b "', "blank"),
        ('"b\\u00a0"', "U+00A0"),
        ('"\\u200bb"', "U+200B"),
        ('"b\udcff"', "not valid UTF-8"),
        ('"b\\nc"', "line break"),
    ],
)
def test_an_entry_of_a_json_list_that_may_miss_unnoticed_gets_a_warning(plain, value, words):
    result = plain.search(JSON_LIST, f'{{"q": "a"}}\n{{"q": {value}}}\n', "a\n", locale=UTF8)
    assert result[:2] == ("a\n", 0)
    assert_one_message(result, "list: warning: line 2 ", words)


def test_a_sequence_of_a_fasta_list_is_reported_by_its_id(plain):
    listed = ">one first\nAC\r\nGT\n\n>two\nACGT\n>one\nACGT\n>one\nGG\n>one\nGG\n>none\nTTT"
    assert plain.search("--count-entries --list-format=fasta", listed, "ACGT ACGT GG\n") == (
        "2\tone\n2\ttwo\n1\tone\n",
        0,
        "",
    )


def test_an_empty_sequence_of_a_list_matches_nothing(plain):
    result = plain.search("--list-format=fasta", ">empty\n>\n", "AC\n\n")
    assert result[:2] == ("", 1)
    assert_one_message(result, "warning: 2 entries", '"empty"')


def test_an_indented_sequence_of_a_list_gets_a_warning_or_is_trimmed(plain):
    listed = ">a\nAC \n \nGT\n>b\n\nGAT\n \tTACA\n"
    result = plain.search("--count-entries --list-format=fasta", listed, "ACGT GATTACA\n")
    assert result[:2] == ("1\ta\n", 0)
    assert_one_message(result, "list: warning: line 8 ", "--trim")
    assert plain("--count-entries --list-format=fasta --trim -f list text") == ("1\ta\n1\tb\n", 0, "")


def test_an_entry_beside_a_fasta_list_is_its_own_name(plain):
    assert (
        plain.search("--count-entries --list-format=fasta -e GG", ">a\nAC\n", "ACGG\n").out == "1\tGG\n1\ta\n"
    )


def test_a_sequence_past_16_mib_can_be_cut_into_kmers_but_not_matched_whole(plain):
    listed = ">long\n" + "A" * (16 << 20) + "C\n"
    refused = plain.search("--list-format=fasta", listed, "AAC\n")
    assert refused[:2] == ("", 2)
    assert_one_message(refused, "16 MiB", "--kmers")
    assert plain("--list-format=fasta --kmers=3 -f list text") == ("AAC\n", 0, "")


@pytest.mark.parametrize(
    ("flags", "listed", "words"),
    [
        (JSON_LIST, '{"q": "a"}\n\n{"q": "a"\n', "line 3 is not JSON"),
        (JSON_LIST, '{"question": "a", "answer": 1}\n', '"q" (the first has: question, answer)'),
        ("--list-format=fasta", "\na\n", "line 2 "),
        ("--list-format=fasta", ">a\na\n>b\ra\r", "line 3 "),
    ],
)
def test_a_list_of_records_that_cannot_be_read_is_an_error(plain, flags, listed, words):
    result = plain.search(flags, listed, "a\n")
    assert result[:2] == ("", 2)
    assert_one_message(result, "list: ", words)


def test_one_of_several_keys_that_no_list_has_gets_a_warning(plain):
    result = plain.search(f"{JSON_LIST} --list-column=other", '{"q": "a"}', "a\n")
    assert result[:2] == ("a\n", 0)
    assert_one_message(result, "warning", '"other"')


@pytest.mark.parametrize(
    ("name", "form"),
    [("t.jsonl", "jsonl"), ("t.ndjson.gz", "jsonl"), ("t.fa", "fasta"), ("T.FASTA", "fasta")],
)
def test_a_list_that_is_named_like_a_format_gets_a_hint(plain, name, form):
    plain.write({name: "a\n"})
    result = plain(f"-f {name}", "a\n")
    assert result[:2] == ("a\n", 0)
    assert_one_message(result, f"{name}: warning", f"--list-format={form}")
    assert plain(f"--strict -f {name}", "a\n") == ("a\n", 0, "")
