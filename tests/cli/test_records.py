"""What docs/records.md says of records and fields: JSON Lines, FASTA and FASTQ, their faults and their limits."""

import gzip
import json
import time

import pytest
from command import HANG_SECONDS, UTF8, assert_one_message, read_exactly, tiny_chunks, to_bytes
from processes import bytes_read

READ_1, READ_2, READ_3 = (
    "@S.1 x\nACGTT\n+S.1 x\nIIIII\n",
    "@S.12\ty\nGGGCC\n+\n@S.1I\n",
    "@7\nTTACG\n+\n+7@##\n",
)
READS = READ_1 + READ_2 + READ_3
SEQUENCE_A, SEQUENCE_B = ">a first one\nAACC \r\nGGTA\n\nC\n", ">b\nCC\n"
SEQUENCES = f"{SEQUENCE_A}\n{SEQUENCE_B}>c\nGG\n"

chunkings = pytest.mark.parametrize("env", [{}, tiny_chunks(1)], ids=["whole", "tiny"])


def objects(result, *keys):
    assert result[1:] == (0, "")
    return [tuple(json.loads(line)[key] for key in keys) for line in to_bytes(result.out).splitlines()]


# JSON Lines.


def test_a_record_is_selected_and_printed_byte_for_byte(manygrep):
    records = ['{ "text" :"caf\\u00E9" }\r\n', '{"text": "tea", "caf\xe9": "caf\xe9"}\n']
    assert manygrep("--field=text café", "".join(records)) == (records[0], 0, "")
    assert manygrep("-v --field=text café", "".join(records)) == (records[1], 0, "")


@pytest.mark.parametrize(
    ("fields", "found"),
    [
        ("--field=m.c", ["x1", "x2", "x3"]),
        ("--field=m", ["x0", "x1", "x2", "x3"]),
        ("--field=id.h", ["x4"]),
        ("--field=id", ["x4"]),
        ("--field=c --field=m.r", ["x0", "x5"]),
        ("--field=.", ["x0", "x1", "x2", "x3", "x4", "x5", "x6"]),
        ("--records=jsonl", ["x0", "x1", "x2", "x3", "x4", "x5", "x6"]),
    ],
)
def test_a_field_is_every_value_at_or_below_a_path(plain, fields, found):
    text = '{"m": [{"r": "x0", "c": "x1"}, {"c": [["x2"], {"x7": "x3"}]}], "id.h": "x4", "\\u0063": "x5", "mc": "x6"}'
    assert plain.search(f"-o {fields}", "".join(f"x{n}\n" for n in range(8)), text).out.split() == found


def test_a_key_that_comes_twice_hides_neither_value(plain):
    assert plain("-o --field=t -e one -e two", '{"t": "one", "t": "two"}').out == "one\ntwo\n"


def test_each_string_is_a_text_of_its_own(plain):
    text = '{"t": ["a", "b"]}\n{"t": "a\\nb"}\n{"t": "ab"}\n'
    assert plain("-n --field=t ab", text).out == '3:{"t": "ab"}\n'
    assert plain("-nx --field=t a", text).out == '1:{"t": ["a", "b"]}\n'
    plain.write({"list": '{"q": "a\\nb"}'})
    assert plain("-c --field=t --list-format=jsonl --list-column=q -f list", text) == ("1\n", 0, "")


def test_an_empty_entry_selects_the_records_that_have_a_string(plain):
    assert plain("-n --field=t -e ''", '{"t": ""}\n{"u": 1}\n{"t": []}\n').out == '1:{"t": ""}\n'


def test_every_escape_is_decoded_and_half_a_pair_becomes_the_replacement_character(plain):
    plain.write({"list": json.dumps({"q": '"\\/\b\f\n\r\t\0😀\ufffd\ufffd!\ufffd'})})
    text = '{"t": "\\"\\\\\\/\\b\\f\\n\\r\\t\\u0000\\uD83D\\ude00\\ude00\\ud83d!\\ud83d"}'
    assert plain("-cx --field=t --list-format=jsonl --list-column=q -f list", text) == ("1\n", 0, "")


@pytest.mark.parametrize("value", ["-1.50E+3", "true", "false", "null", "NaN", "Infinity", "-Infinity"])
def test_other_values_are_searched_as_they_are_spelt(plain, value):
    assert plain(f"-ox --field=t -e {value}", f'{{"t": {value}}}') == (f"{value}\n", 0, "")


def test_case_and_words_follow_unicode_in_any_locale(plain):
    text = json.dumps({"t": "Мой КОТ."}) + "\n" + json.dumps({"t": "котлета"}) + "\n"
    assert plain("-noiw --field=t кот", text, locale="C") == ("1:КОТ\n", 0, "")


@chunkings
@pytest.mark.parametrize(
    ("flags", "records"),
    [
        ("--field=t", ['{"t": "AC"}\r\n', '{"t": "GG"}\r\n']),
        ("--records=fasta", [">a\r\nA\r\nC\r\n", ">b\r\nGG\r\n"]),
        ("--records=fastq", ["@a\r\nAC\r\n+\r\nII\r\n", "@b\r\nGG\r\n+\r\nII\r\n"]),
    ],
)
def test_crlf_a_bom_and_blank_lines_are_no_fault_and_no_record(plain, flags, records, env):
    text = f"\ufeff{records[0]}\r\n \t\n\ufeff{records[1]}\n"
    assert plain(f"-x {flags} AC", text, env=env) == (f"\ufeff{records[0]}", 0, "")
    assert plain(f"-vx {flags} AC", text, env=env) == (f"\ufeff{records[1]}", 0, "")
    assert plain(f"-vc {flags} TT", text, env=env) == ("2\n", 0, "")


def test_a_record_is_printed_although_it_is_not_valid_utf8(plain):
    assert plain("--field=t x", b'{"t": "x\xff"}\n', locale=UTF8) == ('{"t": "x\udcff"}\n', 0, "")


def test_a_replacement_keeps_the_json_valid(plain):
    text = '{"t": "hi\\nJos\\u00e9", "u": "José"}\n{"t": [142.42, 7]}\n'
    result = plain(["--passthru", "--field=t", '--replace=<"\\\n>', "-e", "José", "-e", "42"], text)
    assert [json.loads(line) for line in result.out.splitlines()] == [
        {"t": 'hi\n<"\\\n>', "u": "José"},
        {"t": ['1<"\\\n>.<"\\\n>', 7]},
    ]


@pytest.mark.parametrize("escapes", [False, True])
def test_a_match_in_json_takes_whole_characters(plain, escapes):
    """The three bytes of the k-mer end inside the second letter."""
    text = json.dumps({"t": "пра"}, ensure_ascii=escapes)
    assert plain("--field=t --kmers=3 --replace=X пс", text).out == '{"t": "пра"}\n'.replace(
        "пра", "X" + text[-8:-2] if escapes else "Xа"
    )
    assert objects(plain(["--json", "--field=t", b"\xbf\xd1"], text), "match", "position") == [("пр", 0)]


def test_a_match_is_decoded_but_its_place_is_in_the_input(plain):
    text = '\n{"m": [{"c": "a\\n\\ud83d\\ude00 cr\\u00e8me!"}]}\n'
    assert plain(["-nbo", "--field=m", "😀 crème"], text).out == "2:18:😀 crème\n"
    assert json.loads(plain(["--json", "--field=m", "😀 crème"], text).out) == {
        "file": "(standard input)",
        "line": 2,
        "offset": 18,
        "length": 23,
        "entry": "😀 crème",
        "match": "😀 crème",
        "field": "m.c",
        "position": 2,
    }


@chunkings
def test_matches_in_context_are_decoded_too(plain, env):
    text = '{"t": "\\u00e9"}\n' * 9 + '{"t": "x"}\n'
    assert plain("-nov -B2 --field=t é", text, env=env) == ("8-é\n9-é\n", 0, "")


# FASTA and FASTQ.


@pytest.mark.parametrize(
    ("flags", "out"),
    [
        ("ACG", READ_1 + READ_3),
        ("--field=seq -v ACG", READ_2),
        ("--field=id -x S.1", READ_1),
        ("--field=id -x S.12", READ_2),
        ("--field=id -e x -e y -e @", ""),
        ("--field=name -x 'S.1 x'", READ_1),
        ("--field=id --field=seq -x -e 7 -e GGGCC", READ_2 + READ_3),
        ("-e II -e + -e S", ""),
    ],
)
def test_a_read_has_a_sequence_an_id_and_a_name(plain, flags, out):
    assert plain(f"--records=fastq {flags}", READS) == (out, 0 if out else 1, "")


def test_a_sequence_is_searched_across_its_lines_but_not_into_the_next(manygrep):
    assert manygrep("--records=fasta -x -e AACCGGTAC -e CCGG", SEQUENCES) == (SEQUENCE_A, 0, "")
    result = manygrep("--json --records=fasta CGGTAC", SEQUENCES)
    keys = "id", "field", "position", "match", "line", "offset", "length"
    assert objects(result, *keys) == [("a", "seq", 3, "CGGTAC", 2, 16, 11)]


def test_a_read_has_a_prefix_before_its_first_line_and_a_name_only_if_asked(plain):
    plain.write({"a": READS, "b": gzip.compress(READ_2.encode())})
    assert plain("--records=fastq GGG a b").out == READ_2 * 2
    assert plain("--records=fastq -Hnb GGG a b").out == f"a:5:{len(READ_1)}:{READ_2}b:1:0:{READ_2}"
    assert plain("--records=fastq -c GGG a b").out == "a:1\nb:1\n"


def test_standard_input_is_left_after_the_last_record_of_max_count(plain):
    plain.write({"text": READS})
    with open(plain.folder / "text", "rb", buffering=0) as file:
        assert plain("--records=fastq -vm1 GGG", file).out == READ_1
        assert file.read().decode() == READ_2 + READ_3


# Faults.


@chunkings
@pytest.mark.parametrize(
    "line",
    [
        '{"t": "bad',
        '{"t": "bad"',
        '{"t": "bad"},',
        '{"t": "bad"} {"t": 1}',
        "{'t': 'bad'}",
        '{"t": "bad",}',
        '{"t" "bad"}',
        '{"t": ["bad"}',
        '{"t": "bad\\x"}',
        '{"t": "bad\\u12"}',
        '{"t": "bad\tly"}',
        '{"t": "bad\0"}',
        '{"bad": 01}',
        '{"bad": 1.}',
        '{"bad": tru}',
        "bad",
    ],
)
def test_a_line_that_is_not_json_is_searched_as_a_plain_line(plain, line, env):
    result = plain("-n --field=t bad", f'{{"t": "ok"}}\n{line}\n{{"t": "bad"}}\n', env=env)
    assert result[:2] == (f'2:{line}\n3:{{"t": "bad"}}\n', 2)
    assert_one_message(result, "line 2 is not JSON")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{\n", "jq -c"), ('{"t": 1}\r{"t": 2}\r', "CR"), ('{\0"\0t\0"\0', "UTF-16")],
    ids=["indented", "CR", "UTF-16"],
)
def test_the_message_names_a_likely_cause(plain, text, cause):
    assert_one_message(plain("-c --field=t x", text + '\n{"t": 1}\n'), "line 1 is not JSON", cause)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (">c\nGG\n", "joined"),
        ("\r>c\rGG\r", "CR"),
        ("\n@c\nGG\n+\nII\n", "FASTQ"),
        ("\n;note\nGG\n", "comment"),
    ],
)
def test_a_fasta_sequence_that_runs_on_into_something_else_is_broken(plain, rest, cause):
    fasta = f">a\nTT\r\r\nT\n>b\n{'C' * 40}{rest}"
    text, entries = plain("-s -c --records=fasta TTT", fasta), plain.search("--list-format=fasta", fasta, "")
    assert (text[:2], entries.status) == (("1\n", 2), 2)
    for result in text, entries:
        assert_one_message(result, "line 4 ", cause)


def test_a_dos_end_mark_is_no_part_of_a_sequence(plain):
    assert plain("-cx --records=fasta ACGT", ">a\nAC\r\nGT\r\n\x1a") == ("1\n", 0, "")


def test_one_message_a_file_names_the_first_such_line_and_counts_them(plain):
    plain.write({"a": '{"t": 1}\n\n{\n{"t": 1}\nx\ny\n', "b": "[\n"})
    result = plain("-c --field=t 1 a b", env=tiny_chunks(8))
    assert result[:2] == ("a:2\nb:0\n", 2)
    first, second = result.err.splitlines()
    assert "a: line 3 " in first and " 3 such lines" in first and "b: line 1 " in second


def test_a_match_in_such_a_line_has_no_field(plain):
    assert json.loads(plain("--json --field=t b", "a b\n").out)["field"] is None


@chunkings
@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("@b\nAC\n", "cut short"),
        ("@b\nAC\n+\n", "cut short"),
        ("@b\nAC\n+\nI", "length"),
        (f"@b\nAC\n+\nIII\n{READS}", "length"),
        (f"@b\nAC\nGT\n+\nII\nII\n{READS}", "four lines"),
        (f"b\nAC\n+\nII\n{READS}", "lacks the @"),
        (f">b\nAC\n{READS}", "FASTA"),
        (f"@b\rAC\r+\rII\r{READS}", "CR"),
    ],
    ids=range(8),
)
def test_a_file_of_reads_ends_at_a_broken_record(plain, broken, cause, env):
    plain.write({"a": READS + broken, "b": READ_1})
    result = plain("--records=fastq AC a b", env=env)
    assert result[:2] == (READ_1 + READ_3 + READ_1, 2)
    assert_one_message(result, "a: line 13 ", cause)
    assert plain("--records=fastq --count-entries AC a", env=env)[:2] == ("2\tAC\n", 2)


@pytest.mark.parametrize(("text", "cause"), [("AC\n>a\nAC\n", ">"), (READS, "FASTQ"), (">a\rAC\r", "CR")])
def test_a_file_that_does_not_start_as_fasta_is_broken(plain, text, cause):
    result = plain("--records=fasta AC", "\n" + text)
    assert result[:2] == ("", 2)
    assert_one_message(result, "line 2 ", cause)


def test_gzip_that_is_cut_inside_a_read_is_blamed_for_it(plain):
    result = plain("-c --records=fastq AC", gzip.compress((READ_1 + READ_3[:9]).encode())[:-4])
    assert result[:2] == ("1\n", 2)
    assert_one_message(result, "gzip", "cut short")


@pytest.mark.parametrize(
    "flags", ["", "-v", "-c", "-q", "-qv", "-sq", "-lv", "-L", "-vm1", "--unmatched", "--json"]
)
def test_a_field_that_no_record_has_never_passes_a_text_as_clean(plain, flags):
    text = '\n{"id": 1, "body": {"text": "bad"}}\n{"other": 1}\n'
    result = plain(f"{flags} --field=id --field=text bad", text)
    assert result.status == 2
    assert_one_message(result, '"text"', "(the first has: id, body.text)")


def test_the_keys_in_that_message_cannot_hide_or_cut_it(plain):
    result = plain("--field=t x", json.dumps({"a\n\0\33": 1, "b": 2} | {f"key{n}": n for n in range(999)}))
    assert_one_message(result, "a\\n", "\\x1b, b, key0, key1, ", "...)")


@pytest.mark.parametrize("flags", ["-q", "-l", "-m1"])
def test_a_search_reads_on_until_each_field_has_been_seen(plain, flags):
    plain.write({"a": '{"t": "x"}\n' * 500, "b": '{"t": "x"}\n' * 500 + '{"rare": []}\n'})
    assert plain(f"{flags} --field=t --field=rare x a b", env=tiny_chunks())[1:] == (0, "")


def test_a_text_without_records_lacks_no_field(plain):
    assert plain("--field=t x", "\n") == ("", 1, "")


@chunkings
@pytest.mark.parametrize(("flags", "text"), [("--field=t", '{"t": "AC"}\n'), ("--records=fastq", READ_1)])
def test_a_fault_after_the_last_record_that_is_needed_is_none(plain, flags, text, env):
    assert plain(f"-m1 {flags} AC", f"{text}broken\n", env=env) == (text, 0, "")


# Limits and refusals.


@pytest.mark.parametrize(("opener", "closer"), [("[", "]"), ('{"t":', "}")])
def test_2000_levels_are_json_and_more_are_not(plain, opener, closer):
    assert plain("-c --records=jsonl é", opener * 2000 + '"\\u00e9"' + closer * 2000) == ("1\n", 0, "")
    for depth in 2001, 1_000_000:
        result = plain("-c --records=jsonl é", opener * depth + '"\\u00e9"' + closer * depth)
        assert result[:2] == ("0\n", 2)
        assert_one_message(result, "line 1 ", "2000")


def test_64_fields_may_be_given_and_no_more(plain):
    text = json.dumps({f"k{n}": f"v{n}" for n in range(65)})
    fields = [f"--field=k{n}" for n in range(65)]
    assert plain([*fields[:64], "-ox", "-ev0", "-ev63", "-ev64"], text) == ("v0\nv63\n", 0, "")
    assert '"k64"' in plain([*fields[1:], "v"], text.replace("k64", "other")).err
    refused = plain([*fields, "v"], text)
    assert refused[:2] == ("", 2) and "64 times" in refused.err


@pytest.mark.parametrize(
    "flags",
    [
        *(f"--records=fasta {other}" for other in ["-A1", "-B1", "-C1", "--passthru", "--replace=x"]),
        "--records=fastq --replace-column=r --list-column=e",
        *(f"{one} -z" for one in ["--records=jsonl", "--field=t"]),
        *(f"{one} --strict" for one in ["--records=fasta", "--field=t", "--normalize=space", "--ngrams=2"]),
        "--list-format=fasta --strict",
        "--ngrams=2 --kmers=2",
        "--ngrams=2 --both-strands",
        "--ngrams=2 --word-chars=- -w",
        "--list-format=fasta --list-column=e",
        "--list-format=jsonl --list-separator=, --list-column=e",
        "--list-format=jsonl --replace-column=r --list-column=e",
    ],
)
def test_flags_that_cannot_go_together_are_both_named(plain, flags):
    result = plain.search(flags, "x\n", "x\n")
    assert result[:2] == ("", 2) and "cannot be used with" in result.err
    assert all(flag.partition("=")[0].rstrip("1") in result.err for flag in flags.split()[:2]), result.err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--records=csv", "fastq"),
        ("--records=fastq --field=qual", "seq, id, name"),
        ("--field=", "name of a field"),
        ("--normalize=case", "accents punct space"),
        ("--normalize=space,", "accents punct space"),
        *((f"--{flag}={n}", "1 to 1000") for flag in ("ngrams", "kmers") for n in ("0", "1001", "x")),
        ("--list-format=jsonl -f -", "--list-column"),
        ("--list-format=fasta", "-f"),
    ],
)
def test_a_bad_value_is_refused_with_what_would_do(plain, flags, words):
    result = plain(f"{flags} x", "x\n")
    assert result[:2] == ("", 2) and words in result.err


# Pipes and shards.


@pytest.mark.parametrize(
    ("flags", "record", "next_start"),
    [
        ("--field=t", '{"t": "\\u0041C"}\n', ""),
        ("--records=fastq", "@a\nAC\n+\n@I\n", ""),
        ("--records=fasta", ">a\nA\nC\n", ">a\n"),
    ],
)
def test_a_record_from_a_slow_pipe_is_shown_as_soon_as_it_is_whole(manygrep, flags, record, next_start):
    """The second record comes a byte a read."""
    with manygrep.start(f"{flags} AC") as process:
        process.stdin.write((record + next_start).encode())
        assert read_exactly(process.stdout, len(record)) == record
        for byte in (record + next_start)[len(next_start) :]:
            before, deadline = bytes_read(process), time.monotonic() + HANG_SECONDS
            process.stdin.write(byte.encode())
            while bytes_read(process) == before:
                assert time.monotonic() < deadline
        assert read_exactly(process.stdout, len(record)) == record


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("fastq", "@a\nAC\n+\n@@\n@b\nAC\n+b\n+@\n\n@\n\n+\n\n@d\nAC\n+\n@I\n\ufeff@e\nA\n+\n@\n"),
        ("fasta", ">a >x\nAC\nAC\n\n>b\n\ufeff>c\nA\n>\n"),
    ],
    ids=["fastq", "fasta"],
)
def test_shards_that_are_cut_at_every_byte_hold_each_record_once(plain, kind, text):
    plain.write({"text": text})
    count = len(text.encode())
    parts = [plain(f"--shard={part}/{count} -v --records={kind} none text") for part in range(count)]
    assert "".join(part.out for part in parts) == text.replace("\n\n@\n", "\n@\n").replace("\n\n>", "\n>")
    assert {part.err for part in parts} == {""} and sum(part.status == 0 for part in parts) > 2


def test_a_shard_that_finds_no_sure_start_of_a_read_is_refused(plain):
    plain.write({"text": "@a\n@C\n+\n@I\n" * 1000})
    assert plain("-c --records=fastq C text") == ("1000\n", 0, "")
    for part in range(2):
        result = plain(f"--shard={part}/2 --records=fastq C text")
        assert result[:2] == ("", 2)
        assert_one_message(result, "text: ", "--shard", "no sure start")


def test_a_shard_tells_from_where_it_counts_the_line_of_a_fault(plain):
    plain.write({"text": '{"t": 1}\n' * 3 + "not JSON\n"})
    assert_one_message(plain("--shard=1/2 --field=t x text"), "text, from byte 18 on: line 2 ")
