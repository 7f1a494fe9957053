"""-E, -G and -P against written answers: docs/expressions.md, and their part of docs/from-grep.md."""

import gzip
import json
import re
from random import Random
from string import ascii_lowercase

import libraries
import pytest
from command import UTF8, assert_one_message, tiny_chunks
from pcre2_alone import has_wide_classes


@pytest.fixture(autouse=True)
def _needs_pcre2(build):
    libraries.require(build, "PCRE2_HEADER")


def each_of(examples):
    return pytest.mark.parametrize(("flags", "entries", "text", "out"), examples.values(), ids=examples)


# Flags, the list, the text, and what is printed in a UTF-8 locale.
SYNTAX = {
    "long flags choose the syntax": ("--extended-regexp", "a+b", "aab\na+b\n", "aab\n"),
    "basic syntax has plain plus and bar": ("--basic-regexp", "a+|b", "aa\na+|b\nb\n", "a+|b\n"),
    "-P takes many expressions": ("--perl-regexp", "^\\d+$\n(?i)oak", "12\nOAK\nd\n", "12\nOAK\n"),
    "basic syntax has GNU's operators": ("-Go", r"a\+b\?\|\(cd\)\{2\}", "aab cdcd cd\n", "aab\ncdcd\n"),
    "a star that opens a basic expression is plain": ("-G", r"^*a\|\(*b\)", "*a\na\n*b\nb\n", "*a\n*b\n"),
    "anchors inside a basic expression are plain": ("-G", "a^b$c", "a^b$c\nabc\n", "a^b$c\n"),
    "a brace that starts no count is plain": ("-E", "a{x}|b{1", "a{x}\nb{1\nb\n", "a{x}\nb{1\n"),
    "a count may lack its least": ("-Ex", "a{,2}b", "b\naab\naaab\n", "b\naab\n"),
    "a plus after a repeat gives back": ("-E", "^a*+a$", "aaa\n", "aaa\n"),
    "word edges are GNU's": ("-Eob", r"\<in\>|\Bon\b", "in tin on ton éin\n", "0:in\n11:on\n"),
    "a backslash in brackets is plain": ("-Eo", r"[\d]+", "12 d\\\n", "d\\\n"),
    "classes reach beyond ASCII": ("-Eo", "[[:upper:]][[:alpha:]]+", "ёж Ёлка 7\n", "Ёлка\n"),
    "a back-reference repeats its group": ("-E", r"^(\w+) \1$", "la la\nla lo\n", "la la\n"),
    "each expression numbers its own groups": ("-E", "(a)\\1\n(b)\\1", "aa\nba\nbb\n", "aa\nbb\n"),
    "a back-reference ignores case under -i": ("-Gi", r"\(é\)\1", "éÉ\née\n", "éÉ\n"),
    "no match crosses a line end": ("-Ec", "a[^x]*b\na\\s+b\nc", "a\nb\nc\n", "1\n"),
    "under -z a newline is an ordinary character": ("-Ezo", "a.b|^c|d$", "a\nb\0d\nc\0", "a\nb\0"),
    "under -z a literal may hold a newline": ("-Pzc", r"one\ntwo", "one\ntwo\0one two\0", "1\n"),
    "-w tries a shorter match": ("-Ewo", "ab(-c)?", "ab-cd\n", "ab\n"),
    "-w knows the user's word characters": ("-Ewo --word-chars=-", "a[0-9]", "a1-b a2\n", "a2\n"),
    "-x holds for every branch": ("-Px", "a|b", "a\nab\nb\n", "a\nb\n"),
    "-x disregards a BOM and a CR": ("-Exc", "key=[0-9]", "\ufeffkey=1\r\nkey=2\r\nkey=\r\n", "2\n"),
    "-x keeps them out of a match": ("-Ex --replace=X", ".*=.*", "\ufeffa=1\r\nb=2\r\n", "\ufeffX\r\nX\r\n"),
    "-x lets an expression ask for the CR": ("-Pxn", r".*\r", "a\nb\r\n", "2:b\r\n"),
    "-x counts each expression once for such a line": (
        "-Px --count-entries",
        ".*\nab\nab\\r",
        "ab\r\n",
        "1\t.*\n1\tab\n1\tab\\r\n",
    ),
    "an empty line of a list is skipped": ("-E", "a+\r\n\r\nb\r\n", "a\nb\nc\n", "a\nb\n"),
}

FILTER = {
    "an optional literal is not required": ("-E", "(prefix)?[0-9]{3}z", "123z\nprefix\n", "123z\n"),
    "a branch without a literal is tried": ("-En", "foo(barbaz)*qu|^$", "fooqu\n\nx\n", "1:fooqu\n2:\n"),
    "a literal in a look-ahead is not required": ("-P", r"(?!secret)\w=", "a=\n", "a=\n"),
    "the start of a long line is in sight": (
        "-Pn -o",
        r"^(?!not ).*\b\Kkey=\w+$",
        f"not {'a' * 9000} key=v\n{'a' * 9000} key=w\n",
        "2:key=w\n",
    ),
    "a look-behind sees what is before the window": ("-Po", r"(?<=id )key\d", "id key1 no key2\n", "key1\n"),
    "a match may start after its literal": (
        "-Pob",
        r"(?<=clé=)\w+|\d(?<=id \d)x",
        "clé=ab clé=c id 7x\n",
        "5:ab\n13:c\n18:7x\n",
    ),
    "a match may end before its literal": ("-Po", r"\w+(?=\.exe)", "a.txt bc.exe\n", "bc\n"),
    "look-aheads may ask for several words": (
        "-Pn",
        "^(?=.*oak)(?=.*elm)",
        "elm oak\noak\nelm\n",
        "1:elm oak\n",
    ),
    "a look-ahead may lie in a look-behind": ("-Pob", "(?<=a(?=..long))b", "ab-long ab-short\n", "1:b\n"),
    "(*UCP) makes digits wide": ("-Po", r"(*UCP)\bn\d\b", "n٣ én1\n", "n٣\n"),
    "under -Pi a k is also the Kelvin sign": (
        "-Pic",
        "kelvin[0-9]",
        "\u212aelvin1\nKELVIN2\nkelvin\n",
        "2\n",
    ),
    "one expression may ignore case alone": (
        "-P",
        "(?i)token\nSecret",
        "TOKEN\nSECRET\nSecret\n",
        "TOKEN\nSecret\n",
    ),
    "a verb is obeyed": ("-Po", r'"[^"]*"(*SKIP)(*F)|key\d', '"key1" key2\n', "key2\n"),
    "a condition is obeyed": ("-Px", r"(<)?key(?(1)>)", "<key>\n<key\nkey\n", "<key>\nkey\n"),
    "an expression's own callouts change nothing": ("-Pc", "a(?C1)(?C2)(?C3)(?C4)(?C99)b", "ab\n", "1\n"),
}

PRINTING = {
    "-o takes the longest branch": ("-Eo", "ab|abcd\nx(y|yz)(zw)?", "abcd xyzw\n", "abcd\nxyzw\n"),
    "-o takes the longest with a back-reference": ("-Eo", r"(a|aab)\1?", "aabaab.\n", "aabaab\n"),
    "under -P an expression offers its first match": ("-Po", "ab|abcd", "abcd\n", "ab\n"),
    "under -P the longest offer wins": ("-Po", "ab\nabc+", "abccd\n", "abcc\n"),
    "the leftmost wins and the other goes on after it": ("-Eo", "b+c\nab", "abbbc\n", "ab\nbbc\n"),
    "an empty match selects its line and is not printed": ("-Eon", "x*", "ab\naxxb\n", "2:xx\n"),
    "a tally counts what the expression finds alone": (
        "-E --count-entries",
        "a+\naa\nb?a\nz",
        "aaa ba\n",
        "2\ta+\n1\taa\n4\tb?a\n",
    ),
    "only equal bytes make one entry": (
        "-Ei --count-entries",
        "\\w\n\\W\n\\w\na\nA",
        "a-\n",
        "1\t\\w\n1\t\\W\n1\ta\n1\tA\n",
    ),
    "--unmatched names expressions whose literal occurs": (
        "-E --unmatched",
        "id=[0-9]\nid=[a-z]",
        "id=1\n",
        "id=[a-z]\n",
    ),
    "a replacement is literal": ("-E --replace='<\\1$0&>'", "(a+)b", "aab-ab\n", "<\\1$0&>-<\\1$0&>\n"),
    "a table gives expressions and replacements": (
        "-P --passthru --list-column=rule --replace-column=name",
        'name,rule\nNUMBER,"\\d{2,}"\nMAIL,\\w+@\\w+\n',
        "7 42 a@b\nnone\n",
        "7 NUMBER MAIL\nnone\n",
    ),
}

FIELDS = {
    "anchors hold at the ends of a string": (
        "-Eo --field=a",
        "^x+$",
        '{"a":["xx","x\\nx"],"b":"x"}\n',
        "xx\n",
    ),
    "no match leaves its string": ("-Ec --field=.", "x.*y|z", '{"a":"x","b":"y"}\n{"a":"z"}\n', "1\n"),
    "a string is decoded first": ("-Po --field=a", r"caf.\s\d", '{"a":"caf\\u00e9\\n1"}\n', "café\n1\n"),
    "-w knows all letters in a string": ("-Pwo --field=a", "t.?", '{"a":"\\u00e9t\\u00e9 to"}\n', "to\n"),
    "a NUL is one character": ("-Pxc --field=a", r"ab\x00c.d", '{"a":"ab\\u0000c\\u0000d"}\n', "1\n"),
    "a match after a NUL is replaced in its place": (
        "-E --field=a --replace=#",
        "key[0-9].",
        '{"a":"\\u0000key1\\u0000 key22"}\n',
        '{"a":"\\u0000# #"}\n',
    ),
    "a match crosses the line breaks of a sequence": (
        "-Eo --records=fasta",
        "GA+T",
        ">s\nCGA\nAAT\n",
        "GAAAT\n",
    ),
}

STRAY_BYTES = {
    "nothing matches an invalid byte": ("-Eac", "a.b|a[^x]b|a\\Wb|c", "a\udcffb\nc\n", "1\n"),
    "the rest of its line is searched": ("-Pao", r"\w+\d", "a1\udcffb2\udce4\udcb8c3\n", "a1\nb2\nc3\n"),
    "an invalid byte is no end of the line": ("-Eao", "^b|a$|^c|d$", "ca\udcffbd\n", "c\nd\n"),
    "-w takes an invalid byte for no letter": ("-Eawo", "caf+", "caf\udce9\n", "caf\n"),
    "word edges take an invalid byte for Latin-1": (
        "-Eaon",
        r"\<cole|caf\>|\Btat",
        "\udce9cole caf\udce9 \udce9tat\n\udcabcole caf\udcbb \udcabtat\n",
        "1:tat\n2:cole\n2:caf\n",
    ),
}

PCRE2_TRAPS = {
    "negated classes match beyond ASCII": ("-Pao", r"<\D\W\S>", "<é«é>\n\udcff<é«é>\n", "<é«é>\n<é«é>\n"),
    "a long repeat of a group has stack enough": ("-Pc", "^(a|b)*$", "ab" * 100_000 + "\n", "1\n"),
    "an opening repeat is tried where a match has ended": (
        "-Pob",
        "[a=]{2,}?=",
        "aa=aa=\n",
        "0:aa=\n3:aa=\n",
    ),
    "and after a newline that its dot does not take": ("-Pzo", r".*(a|bc)\d*x", "b\nbcx\0", "bcx\0"),
    "nested repeats are no trouble to -E": (
        "-Eo",
        "(a+)+b|(x|xx)+y",
        f"{'a' * 300}-b aab {'x' * 300}-y\n",
        "aab\n",
    ),
    "a repeat is tried again after a shorter branch": ("-Eo", "(https|http)[0-9]*s:", "https:\n", "https:\n"),
    "a repeat is tried again after a later start": ("-Po", "(?:a|xab)c*bd", "xabd\n", "abd\n"),
    "so it is beside a verb": ("-Po", "(ab|a)c*b|z(*SKIP)(*F)", "ab\n", "ab\n"),
    "an atomic group is tried from each start": ("-Po", "(?>a+?)b\n(?>.*x|.)y", "aab\naayx\n", "ab\n"),
    "a character in a look-ahead is needed once": ("-Po", "(?=c)b?c", "c\n", "c\n"),
    "an expression may forbid empty matches": ("-Pc", "(*NOTEMPTY)a*", "a\nb\n", "1\n"),
    "a possessive count gives back inside itself": ("-Po", r"\w([ A]|\w8){2,}+", "ZA8 \n", "ZA8 \n"),
}

DIFFERENCES = {
    "-ow finds a shorter match after the first": ("-Ewob", "[ ]+", "   cc   c\n", "0:  \n6: \n"),
    "-oxw adds no blank line": ("-Ewxo", "ab+", "abb\n", "abb\n"),
    "a lone parenthesis is plain under -x": ("-Ex", "a)b", "a)b\nab)\n", "a)b\n"),
    "-o prints a brace that opens an expression": ("-Eo", "{a", "{a\n", "{a\n"),
    "a dollar before a plain parenthesis is plain": ("-G", "a$)b", "a$)b\n", "a$)b\n"),
    "a repeat of an assertion repeats it": ("-Go", r"a\<*", "a*\n", "a\n"),
    "a range goes by code points": ("-Eo", "[а-я]+", "ёлка\n", "лка\n"),
    "-i adds to a range as it is written": ("-Eic", "[A-z]", "_\n", "1\n"),
    "an equivalence class is its one character": ("-Eo", "[[=é=]]+", "eéè\n", "é\n"),
}


@each_of(SYNTAX | FILTER | PRINTING | FIELDS | STRAY_BYTES | PCRE2_TRAPS | DIFFERENCES)
def test_a_written_search(plain, flags, entries, text, out):
    assert plain.search(flags, entries, text, locale=UTF8) == (out, 0, "")


@pytest.mark.parametrize(
    "entry", [r"(?<=token=)\w+", r"^(?=.*oak)(?=.*elm)", r"(*UCP)\boak\b", r"(?^i)oak\N", "(?i)ạảấ"]
)
def test_an_expression_has_a_literal(plain, entry):
    assert re.search("^no literal: +0$", plain.search("-P --stats", entry, "", locale=UTF8).err, re.MULTILINE)


@pytest.mark.parametrize(
    ("flags", "entry", "word"),
    [
        ("-Ec", "[A-Z]{40,}=", "QUJD"),
        ("-Pc", "([A-Z]{40,})=", "QUJD"),
        ("-Pc", r"(?i).*\.(exe|py)\s*$", "a.py b"),
    ],
)
def test_a_long_run_is_not_read_from_each_of_its_starts(plain, flags, entry, word):
    """That would take hours."""
    assert plain.search(flags, entry, f"= {word * 1_000_000} =\n") == ("0\n", 1, "")


def test_an_expression_that_cannot_take_w_is_refused_by_that_name(plain):
    assert_one_message(plain.search("-Pw", "(*NO_JIT)oak", "oak\n"), "where -w puts it")


def test_without_utf8_every_byte_is_a_character(plain):
    assert plain.search("-Eob", "a..b|\udcff+|\\w+=", "aéb \udcff éx=\n").out == "0:aéb\n5:\udcff\n9:x=\n"


def test_the_classes_of_p_are_wide_only_with_a_new_pcre2(plain):
    assert plain.search("-Po", r"\w+\d", "éa1 a٣\n", locale=UTF8).out == "é" * has_wide_classes() + "a1\n"


def test_of_equal_matches_the_earlier_expression_wins(plain):
    result = plain.search("-E --json --list-column=rule", "rule,level\nb+,1\n[a-z]b+,2\nab*,3\n", "-abb\n")
    place = {"file": "text", "line": 1, "offset": 1, "length": 3}
    assert json.loads(result.out) == place | {"entry": "[a-z]b+", "match": "abb", "fields": {"level": "2"}}


def test_a_line_that_matches_with_and_without_its_cr_counts_once(plain):
    result = plain.search("-Px --count-entries", "a\\Kb\\r?\nab\\r?\nab\\r\n", "ab\r\n")
    assert result.out == "1\ta\\Kb\\r?\n1\tab\\r?\n1\tab\\r\n"


@pytest.mark.parametrize("filler", ["alpha 12\n", "12 omega\n", "\0lpha 12\n"])
def test_the_sample_of_a_large_file_changes_no_match(plain, filler):
    half = filler * 1_000_000
    result = plain.search("-Eaob", "alpha [0-9]+ omega\n", f"{half}alpha 7 omega\n{half}")
    assert result.out == f"{len(half)}:alpha 7 omega\n"


# Both engines.


@pytest.mark.parametrize("flags", ["-En", "-Pvc", "-Eob", "-P --count-entries"])
def test_thousands_of_expressions_find_their_planted_matches(manygrep, flags):
    random = Random(1)
    names = ["".join(random.choices(ascii_lowercase, k=8)) for _ in range(3000)]
    entries = [rf"[a-z]+\.{name}\.(com|net)" for name in names] + ["[0-9]{12}"]
    planted = {line: random.randrange(len(entries)) for line in range(0, 6000, 7)} | {7: len(names)}
    found = {line: f"ab.{names[at]}.net" if at < len(names) else "1" * 12 for line, at in planted.items()}
    lines = [
        f"> {found.get(line, f'{line}.{names[line // 2]}.com')}".ljust(29) + "\n" for line in range(6000)
    ]
    counts = [[*planted.values()].count(at) for at in range(len(entries))]
    wanted = {
        "-En": [f"{line + 1}:{lines[line]}" for line in found],
        "-Pvc": [f"{len(lines) - len(found)}\n"],
        "-Eob": [f"{30 * line + 2}:{match}\n" for line, match in found.items()],
        "-P --count-entries": [
            f"{count}\t{entry}\n" for count, entry in zip(counts, entries, strict=True) if count
        ],
    }
    text = gzip.compress("".join(lines).encode()) if flags == "-En" else "".join(lines)
    result = manygrep.search(flags, "\n".join(entries), text, env=tiny_chunks(50_000, 700))
    assert result == ("".join(wanted[flags]), 0, "")


def test_a_list_with_no_literal_needs_no_hit(manygrep):
    assert (
        manygrep.search("-En", "^$\n^(.)\\1$\n[0-9a-f]{16}", f"ab\n\nzz\n{'c' * 16}\n").out
        == f"2:\n3:zz\n4:{'c' * 16}\n"
    )


def test_fields_of_small_files_are_searched_on_each_engine(manygrep):
    manygrep.write(
        {f"tree/{number}": f'{{"a":"\\u0000K\\u00c9Y={number}","b":"kéy=1"}}\n' for number in range(30)}
    )
    result = manygrep(r"-rPio --field=a 'kéy=2\d' tree")
    assert sorted(result.out.split()) == [f"tree/{number}:KÉY={number}" for number in range(20, 30)]


# Size.


@pytest.mark.parametrize(("flags", "shape"), [("-Eo", "{}"), ("-Eoiw", "{}"), ("-Eo", r"\<({})?\>")])
def test_8000_alternatives_are_one_expression(plain, flags, shape):
    random = Random(2)
    words = ["".join(random.choices(ascii_lowercase, k=8)) for _ in range(8000)]
    longer = words[1] + "zz"
    wanted = [*words[::997], words[-1], longer]
    result = plain.search(flags, shape.format("|".join([*words, longer])), " é ".join(wanted), locale=UTF8)
    assert result == ("".join(f"{word}\n" for word in wanted), 0, "")


@pytest.mark.parametrize("flags", ["-Ec", "-Eo", "-Pc", "-Po"])
def test_a_long_line_is_not_read_to_its_end_from_each_literal(plain, flags):
    """That would take hours."""
    line = "key " * 500_000
    result = plain.search(flags, 'key.*[0-9]\nkey[^"]*"x', f'{line}\n{line}" key"x\n')
    assert result == ("1\n" if "c" in flags else 'key"x\n', 0, "")


# Faults.


@pytest.mark.parametrize(
    ("flags", "entry", "cause"),
    [
        ("-E", "bad(", "never closed"),
        ("-G", r"bad\)", "closes no group"),
        ("-E", "[a-", "never closed"),
        ("-E", "[z-a]", "range"),
        ("-Ei", "[a-Z]", "range"),
        ("-E", "[[:vowel:]]", "no class [:vowel:]"),
        ("-E", "[:space:]", "[[:space:]]"),
        ("-E", "a{2,1}", "count"),
        ("-E", "a{40000}", "32767"),
        ("-E", r"(a)\2", "no group"),
        ("-E", "a\\", "backslash"),
        ("-E", "(" * 201 + ")" * 201, "nested"),
        ("-E", "((ab){300}c){300}", "too large"),
        ("-P", "(?<=a+)b", "lookbehind"),
        ("-Pw", "a)(b", "parenthesis"),
        ("-P", r"\C", r"\C"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_expression_is_refused_with_its_file_line_and_cause(plain, flags, entry, cause):
    plain.write({"first": "good\n"})
    result = plain.search(f"{flags} -f first", f"good\n\n{entry}\n[\n", "good\n", locale=UTF8)
    assert result[:2] == ("", 2)
    assert_one_message(result, "list: line 3: ", entry[:20], cause)


def test_the_first_bad_expression_is_named_whatever_thread_checks_it(plain):
    entries = [f"a{number}" + "(" * (number >= 2900) for number in range(6000)]
    assert_one_message(plain.search("-E -j4", "\n".join(entries), ""), "line 2901: ")


@pytest.mark.parametrize("flag", ["-E", "-P"])
def test_an_expression_that_is_not_utf8_is_refused(plain, flag):
    result = plain.search(f"--strict {flag}", "a\udcff", "a\udcff\n", locale=UTF8)
    assert result[:2] == ("", 2)
    assert_one_message(result, "line 1: ", "UTF-8")


@pytest.mark.parametrize("flag", ["-E", "-G"])
def test_a_backslash_before_a_letter_with_no_meaning_gets_a_warning(plain, flag):
    result = plain.search(flag, "\\w-\\.\nid\\d", "id1\nidd\n")
    assert result[:2] == ("idd\n", 0)
    assert_one_message(result, "line 2", "warning", r"\d is just d")


HARD_LINE = "a" * 60 + "-b"
HARD = [("-P", "(a|aa)+.b?$(?<!b)|ok"), ("-E", r"(a*)*\1b$|ok")]


@pytest.mark.parametrize(("flag", "entry"), HARD)
@pytest.mark.parametrize("mode", ["", "-o", "-s"])
def test_a_limit_ends_the_file_before_its_line(plain, flag, entry, mode):
    result = plain.search(f"{flag} {mode}", entry, f"ok\nno\n{HARD_LINE}\nok\n")
    assert result[:2] == ("ok\n", 2)
    assert_one_message(result, "text: line 3 ", entry, "limit")


def test_a_limit_ends_only_its_own_of_many_small_files(manygrep):
    files = {f"{number}": f"ok\n{HARD_LINE * (number == 11)}\nok\n" for number in range(30)}
    manygrep.write(files)
    result = manygrep([*HARD[0], "-n", *files])
    lines = [f"{name}:{line}:ok\n" for name in files for line in (1, 3) if (name, line) != ("11", 3)]
    assert result[:2] == ("".join(lines), 2)
    assert_one_message(result, "11: line 2 ", "limit")


@pytest.mark.parametrize("env", [{}, tiny_chunks()])
def test_a_limit_in_a_field_names_the_line_of_its_record(plain, env):
    text = f'{{"a":["x","y","ok"]}}\n\n{{"a":["x","{HARD_LINE}"]}}\n{{"a":"ok"}}\n'
    result = plain.search("-Pv --field=a", HARD[0][1], '{"a":"no"}\n' + text, env=env)
    assert result[:2] == ('{"a":"no"}\n', 2)
    assert_one_message(result, "text: line 4 ", "limit")


def test_a_line_that_another_expression_selects_needs_no_verdict(plain):
    assert plain.search("-Pc", f"{HARD[0][1]}\n-b", f"{HARD_LINE}\n") == ("1\n", 0, "")


@pytest.mark.parametrize(
    "other",
    [
        "--normalize=space",
        "--ngrams=3",
        "--kmers=3",
        "--both-strands",
        "--hosts",
        "--overlap",
        "--list-format=feed",
        "--list-format=fasta",
        "-F",
        "-G",
    ],
)
@pytest.mark.parametrize("flag", ["-E", "-P"])
def test_flags_for_fixed_strings_and_a_second_syntax_are_refused(plain, flag, other):
    result = plain.search(f"{flag} {other}", ">a\nAC\n", "a\n")
    assert result[:2] == ("", 2)
    message = result.err.splitlines()[0]
    assert flag in message and other.split("=")[0] in message


def test_stats_name_the_expressions_with_no_literal_and_the_costliest(plain):
    entries = "never=[0-9]\n[0-9a-f]{32}\nid=[0-9]+\n(*SKIP)word\n"
    report = plain.search("-P --stats", entries, "id=1\n").err
    keyless, costliest = report.split("no literal:")[1].split("costliest:")
    assert re.findall(r"list: line (\d)", keyless) == ["2", "4"]
    assert 'list: line 3: "id=[0-9]+"' in costliest and "never" not in costliest


@pytest.mark.parametrize(
    ("syntax", "expression"), [("-E", "done$"), ("-G", r"done$\|x"), ("-P", "(done$)"), ("-E", r"\\$|done$")]
)
def test_an_end_anchor_that_a_cr_keeps_from_matching_gets_one_warning(manygrep, syntax, expression):
    manygrep.write({"unix": "start\n", "one": "done\r\n", "two": "done\r\n"})
    result = manygrep([syntax, expression, "unix", "one", "two"])
    assert result[:2] == ("", 1)
    assert_one_message(result, "one: warning", "CRLF", "done$", r"write \s*$")


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        (r"-E 'done\s*$'", 1),
        (r"-P 'done\r?$'", 1),
        ("-G 'do.*$'", 1),
        ("-Ex 'done$'", 1),
        (r"-E 'done\$'", 0),
        ("-E 'done[$]'", 0),
        ("-F 'done$'", 0),
        ("-Es 'done$'", 0),
        ("-E --strict 'done$'", 0),
    ],
)
def test_crlf_gets_no_warning_where_it_hides_nothing_or_none_is_wanted(plain, arguments, count):
    assert plain(f"-c {arguments}", "done\r\n") == (f"{count}\n", 1 - count, "")


@pytest.mark.parametrize("flags", ["-Eoh", "-Eh"])
def test_control_bytes_are_printed_as_they_are_beside_a_table_with_long_rows(plain, flags):
    """Output that waits for its turn has marks in it only under --json."""
    text = "".join(f"hit\x01{number}\x01\x00\x00\x00\x00{'x' * 20}\n" for number in range(20_000))
    plain.write({"list": f"rule,note\nhit.*,{'n' * 600}\n", "a": text, "b": text})
    result = plain(f"{flags} -a -j4 --list-column=rule -f list a b", env=tiny_chunks(4096, 1000))
    assert result == (text * 2, 0, "")


def test_the_names_of_a_table_are_no_matter_without_json(plain):
    assert plain.search("-E --list-column=rule", b"rule,caf\xe9\nhi+t,x\n", "hit\n") == ("hit\n", 0, "")
