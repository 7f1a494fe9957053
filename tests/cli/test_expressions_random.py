"""Random lists of expressions find what PCRE2 alone finds under -P, and what GNU grep finds under -E and -G.

MANYGREP_TEST_SEED and MANYGREP_TEST_EFFORT vary them."""

import gzip
import json
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass, replace
from random import Random

import libraries
import pytest
from command import UTF8, tiny_chunks, to_bytes, to_text
from pcre2_alone import Expression, RefusedError, printed_matches
from random_expressions import (
    ASCII_ALPHABETS,
    CLASS_NAMES,
    WIDE_ALPHABETS,
    PerlDrawer,
    PosixDrawer,
    all_lines,
    draw_dense,
)

SEED = os.environ.get("MANYGREP_TEST_SEED", "0")
EFFORT = int(os.environ.get("MANYGREP_TEST_EFFORT", "100"))


@pytest.fixture(autouse=True)
def _needs_pcre2(build):
    libraries.require(build, "PCRE2_HEADER")


@pytest.fixture(params=["cpu", "standin"])
def searcher(request, plain, standin):
    """Never a real GPU, whose starts are too slow for this many."""
    if request.param == "cpu":
        return replace(plain, flags=["--engine=cpu"])
    return replace(standin, flags=["--engine=gpu"])


def rounds(searcher, name, usual):
    """A source of chance for each round, and its seed."""
    count = usual if searcher.flags == ["--engine=cpu"] else usual // 10
    for index in range(max(1, count * EFFORT // 100)):
        seed = f"{SEED} {name} {searcher.flags[0]} {index}"
        yield Random(seed), seed


def draw_flags(random, **chances):
    return "".join(letter for letter, chance in chances.items() if random.random() < chance)


def draw_settings(random, searcher):
    sizes = [64, 300, 5000] if searcher.flags == ["--engine=cpu"] else [2000]
    chunks = tiny_chunks(random.choice(sizes), random.choice([1, 7, 500]) if len(sizes) > 1 else 100)
    return random.choice([{}, chunks]) | random.choice([{}, {}, {"MANYGREP_ISA": "portable"}])


# -P against PCRE2 alone.


@dataclass
class PerlSearch:
    locale: str
    flags: list
    entries: list
    lines: list
    selected: list  # whether each line is
    matches: list  # for each line, as printed_matches gives them
    tallies: Counter

    def run(self, command, more, env):
        command.write({"list": "".join(f"{entry}\n" for entry in self.entries)})
        result = command([*self.flags, *more.split(), "-f", "list"], locale=self.locale, env=env)
        assert result.status == int(not any(self.selected)) or "--count-entries" in more, result.err
        return result.out

    def printed(self):
        """Each match of -o, with the index of its line and its entry."""
        for index, (line, matches) in enumerate(zip(self.lines, self.matches, strict=True)):
            for start, end, entry in matches:
                yield index, to_text(line[start:end]), self.entries[entry]


def judge_lines(entries, lines, utf8, flags):
    """Leaves out the lines over which PCRE2 takes long."""
    expressions = [Expression(to_bytes(entry), utf8, flags) for entry in entries]
    search = PerlSearch(UTF8 if utf8 else "C", [f"-aP{flags}"], entries, [], [], [], Counter())
    for line in map(to_bytes, lines):
        try:
            found = [each.first_match(line) for each in expressions]
            matching = [each if match else None for each, match in zip(expressions, found, strict=True)]
            matches = printed_matches(expressions, line)
            counts = [len(printed_matches([each], line)) if each else 0 for each in matching]
        except RefusedError:
            continue
        search.lines.append(line)
        search.selected.append(any(found))
        search.matches.append(matches)
        search.tallies += Counter(dict(zip(entries, counts, strict=True)))
    return search


def draw_perl_search(random, utf8, flags, extra_characters=""):
    count = random.choice([1, 1, 3, 8, 20])
    drawer = PerlDrawer(random, random.choice(ASCII_ALPHABETS + WIDE_ALPHABETS), utf8, may_steer=count == 1)
    pieces = {}
    while len(pieces) < count:
        piece = drawer.draw()
        try:
            Expression(to_bytes(piece.text), utf8, flags)
        except RefusedError:
            continue
        pieces |= {piece.text: piece} if piece.text.strip() else {}
    drawer.alphabet += extra_characters
    lines = [drawer.draw_line(list(pieces.values())) for _ in range(15 + 3 * count)]
    return judge_lines(list(pieces), lines, utf8, flags)


def check_perl_search(command, search, env, note):
    command.write({"text": b"".join(line + b"\n" for line in search.lines)})
    lines = [
        f"{index + 1}:{to_text(line)}\n" for index, line in enumerate(search.lines) if search.selected[index]
    ]
    assert search.run(command, "--strict -n text", env) == "".join(lines), note
    matches = [f"{index + 1}:{match}\n" for index, match, _ in search.printed()]
    assert search.run(command, "--strict -on text", env) == "".join(matches), note
    tallies = [f"{search.tallies[entry]}\t{entry}\n" for entry in search.entries if search.tallies[entry]]
    assert search.run(command, "--strict --count-entries text", env) == "".join(tallies), note


def test_the_filtered_search_equals_pcre2_alone(searcher):
    for random, seed in rounds(searcher, "perl", 70):
        search = draw_perl_search(random, random.random() < 0.6, draw_flags(random, i=0.25, w=0.1, x=0.08))
        check_perl_search(searcher, search, draw_settings(random, searcher), f"{seed} {search.flags}")


def test_each_string_of_a_record_is_searched_as_pcre2_alone_would(searcher):
    for random, seed in rounds(searcher, "fields", 20):
        search = draw_perl_search(random, True, draw_flags(random, i=0.25, x=0.08), '\0\n"')
        escapes = random.random() < 0.5
        records = [{"other": search.entries[0], "text": to_text(line)} for line in search.lines]
        text = "".join(json.dumps(record, ensure_ascii=escapes) + "\n" for record in records)
        searcher.write({"text": gzip.compress(text.encode()) if escapes else text})
        env = draw_settings(random, searcher)
        assert search.run(searcher, "--field=text -c text", env) == f"{sum(search.selected)}\n", seed
        found = map(json.loads, search.run(searcher, "--field=text --json text", env).split("\n")[:-1])
        assert [(each["line"] - 1, each["match"], each["entry"]) for each in found] == [*search.printed()], (
            seed
        )


def test_small_files_are_searched_as_pcre2_alone_would(searcher):
    """Each has one line, which mostly lacks its newline, so a match or a run must not go on in the next."""
    for random, seed in rounds(searcher, "files", 10):
        search = draw_perl_search(random, random.random() < 0.5, draw_flags(random, i=0.25))
        files = {
            f"{index}": line + b"\n" * (not line or index % 3 == 0) for index, line in enumerate(search.lines)
        }
        searcher.write(files)
        found = search.run(searcher, f"--strict -Ho {' '.join(files)}", draw_settings(random, searcher))
        assert found == "".join(f"{index}:{match}\n" for index, match, _ in search.printed()), seed


def test_short_expressions_match_every_short_line_as_for_pcre2_alone(plain):
    """Most faults of machine code need little text, but much structure."""
    random, entries = Random(f"{SEED} dense"), set()
    while len(entries) < 1 + 400 * EFFORT // 100:
        entries.add(draw_dense(random, is_perl=True))
    search = judge_lines(sorted(entries), all_lines("abc", 4), False, "")
    check_perl_search(plain, search, {}, "dense")


@pytest.mark.parametrize("isa", ["portable", "avx2"])
def test_runs_of_a_class_are_found_at_every_length_and_place(plain, isa):
    random = Random(f"{SEED} runs")
    entries = [
        *(f"[0-9a-f]{{{length}}}" for length in (7, 31, 32, 33, 64, 70)),
        r"\b[A-Z]{12,}\b",
        r"(?i)[^ ]{90}",
        r"[!-/]{3}\w|key=|[g-zé]{20}",
        r"\w{0,9}\s{8}",
    ]
    classes = ["0123456789abcdef", "ABCXYZ", "ghijé", "!#/", " \t"]
    lengths = [1, 2, 3, 6, 7, 8, 11, 12, 19, 20, 31, 32, 33, 63, 64, 65, 69, 70, 140]
    lines = [
        "".join(
            "".join(random.choices(random.choice(classes), k=random.choice(lengths)))
            + random.choice(["", " "])
            for _ in range(random.randint(0, 5))
        )
        for _ in range(300)
    ]
    for some in (entries, entries[2:4], entries[5:6], entries[8:9]):
        search = judge_lines(some, lines, True, "")
        assert len(search.tallies) == len(some)
        check_perl_search(plain, search, {"MANYGREP_ISA": isa} | tiny_chunks(3000, 50), some)


def test_a_line_of_many_chunks_is_searched_as_pcre2_alone_would(searcher):
    random = Random(f"{SEED} long")
    entries = [r"^a.*?b{6}", r"[ab]+ c\d", r"(?<=1 )ab{2,}", r"\d{4}", r"cab[^2]*22a", r"c ?[ab]{0,40}$"]
    lines = ["".join(random.choices("aabbc 12", k=size)) for size in (20_000, 3, 9000)]
    search = judge_lines(entries, lines, False, "")
    assert len(search.lines) == len(lines)
    check_perl_search(searcher, search, tiny_chunks(4000, 200), "long")


def cased_characters():
    return [chr(code) for code in range(0x20000) if chr(code).lower() != chr(code).upper()]


@pytest.mark.parametrize("spelling", ["<{}>", "<[{}]>"])
def test_every_character_with_a_case_is_found_in_each_case_that_pcre2_knows(plain, spelling):
    characters = cased_characters()
    entries = [spelling.format(character) for character in characters]
    text = "".join(f"<{character}>\n" for character in characters)
    counts = [
        len(printed_matches([Expression(entry.encode(), True, "i")], text.encode())) for entry in entries
    ]
    result = plain.search("-Pi --count-entries", "\n".join(entries), text, locale=UTF8)
    assert result.out.splitlines() == [
        f"{count}\t{entry}" for count, entry in zip(counts, entries, strict=True)
    ]


# -E and -G against grep.


@pytest.fixture
def reference(grep, grep_version):
    """It is ended where it takes long, as it may over nested counts."""
    if grep_version < (3, 12):
        pytest.skip("needs GNU grep 3.12; name it in MANYGREP_REFERENCE_GREP")
    return replace(grep, flags=[]).under_shell("ulimit -t 1")


def check_against_grep(searcher, reference, flags, note, **options):
    arguments = [f"-an{flags}", "-f", "list", "text"]
    wanted = reference(arguments, **options)
    if wanted.status >= 0 and "overflow" not in wanted.err:
        got = searcher(["--strict", *arguments], **options)
        assert got[:2] == wanted[:2], f"{note}: {arguments} {options} in {searcher.folder}\n{got.err}"


def spoil(random, line, strays):
    at = random.randint(0, len(line))
    return line[:at] + random.choice(strays) + line[at:]


@pytest.mark.parametrize("syntax", "EG")
def test_random_expressions_agree_with_grep(searcher, reference, syntax):
    for random, seed in rounds(searcher, syntax, 80):
        flags = draw_flags(random, i=0.25, w=0.15, x=0.1, v=0.1, o=0.5, c=0.1, z=0.1)
        # With these docs/from-grep.md lists differences.
        flags = flags.replace("o", "") if "w" in flags else flags
        alphabets = ASCII_ALPHABETS + (["aéÉяЯ «", "σςΣßµμ", "a中😀𐐀𐐨"] if "i" in flags else WIDE_ALPHABETS)
        drawer = PosixDrawer(random, random.choice(alphabets), syntax == "G")
        pieces = [drawer.draw() for _ in range(random.choice([1, 1, 2, 5]))]
        strays = [""] + ["\n"] * ("z" in flags) + ["\udcff", "\udc80", "\udcd7"] * (random.random() < 0.3)
        lines = [spoil(random, drawer.draw_line(pieces), strays) for _ in range(25)]
        text = "".join(line + ("\0" if "z" in flags else "\n") for line in lines)
        searcher.write({"list": "".join(f"{piece.text}\n" for piece in pieces), "text": text})
        if "w" in flags and reference([f"-q{syntax}", "-f", "list"], stdin="\n").status == 0:
            flags = flags.replace("w", "")  # and so it does for an empty match
        settings = {"locale": random.choice(["C", UTF8, UTF8]), "env": draw_settings(random, searcher)}
        check_against_grep(searcher, reference, syntax + flags, seed, **settings)


def test_short_expressions_match_every_short_line_as_for_grep(plain, reference):
    random = Random(f"{SEED} dense")
    plain.write({"text": "\n".join(all_lines("abc", 4) + all_lines("a ", 4))})
    for _ in range(1 + 100 * EFFORT // 100):
        plain.write({"list": (entry := draw_dense(random, is_perl=False))})
        check_against_grep(plain, reference, "E" + random.choice("ooowx"), entry)


# grep's two matchers disagree on a repeat of nothing or of an assertion.
DISPUTED = {
    "E": re.compile(r"(^|[(|^$]|\\[b<])[*+?{]"),
    "G": re.compile(r"\\[b<](\*|\\[+?{])|\$(\)|\|)"),
}


@pytest.mark.parametrize("syntax", "EG")
def test_odd_syntax_is_read_or_refused_as_by_grep(plain, reference, syntax):
    for index in range(80 * EFFORT // 100 + 1):
        random = Random(seed := f"{SEED} odd {syntax} {index}")
        drawer = PosixDrawer(random, "ab", syntax == "G")
        piece = drawer.draw_odd()
        while DISPUTED[syntax].search(piece.text):
            piece = drawer.draw_odd()
        plain.write(
            {"list": piece.text, "text": "".join(f"{drawer.draw_line([piece])}\n" for _ in range(30))}
        )
        flags = syntax + draw_flags(random, o=0.5)
        check_against_grep(plain, reference, flags, seed, locale=random.choice(["C", UTF8]))


def test_classes_hold_the_characters_that_they_hold_for_grep(plain, reference):
    """Over all that are assigned, if the C library and PCRE2 have the same version of Unicode."""
    codes = [*range(1, 10), *range(11, 0xD800), *range(0xE000, sys.maxunicode + 1)]
    text = "\n".join(map(chr, codes)) + "\n"
    plain.write({"text": text})
    assigned = reference(["-a", "[[:print:][:cntrl:]]", "text"], locale=UTF8).out
    if assigned != plain(["-aP", r"\P{Cn}", "text"], locale=UTF8).out:
        pytest.skip("the C library and PCRE2 have different versions of Unicode")
    plain.write({"text": assigned + "\u0378\n\U0010ffff\n"})
    for entry in [*(f"[[:{name}:]]" for name in CLASS_NAMES), r"\w", r"\S", "[^[:alpha:][:punct:]]"]:
        got, wanted = (command(["-aE", entry, "text"], locale=UTF8) for command in (plain, reference))
        assert got.status == 0 and set(got.out) ^ set(wanted.out) == set(), entry


def test_every_character_with_a_case_is_found_in_the_cases_that_fixed_strings_have(plain):
    """test_differential.py compares those with grep."""
    entries = "".join(f"<{character}>\n" for character in cased_characters())
    fixed = plain.search("-i --json", entries, entries, locale=UTF8)
    assert (
        plain.search("-Ei --json", entries, entries, locale=UTF8).out.splitlines() == fixed.out.splitlines()
    )
