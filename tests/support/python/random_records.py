"""Random searches by records, normal forms and parts of entries, from few characters so that matches are many.

Every character here is older than Unicode 13, so Python, utf8proc and the C library agree about it."""

import gzip
import json
from dataclasses import dataclass, field

import naive_search
import packing
from command import UTF8, tiny_chunks, to_bytes
from naive_forms import WHITE_SPACE
from naive_keys import Entry, reverse_complement
from naive_rules import COLOURS, Rules

ASCII_PROSE = ["ab ", "aAbB  .,-_", "abcdefgh  \t!'", 'ab"\\/ \n', "12.e- truenl"]
PROSE = [
    *ASCII_PROSE,
    "aeéÉe\u0301\u0323ñ ’-",
    "aяЯйЙё «»\xa0\u2003\x85\x1c\u200b",
    "sSſkK\u212aiIıİσςΣ ",
    "ɐⱯⱥȺa- ",
    "가각나\u1100\u1161\u11a8 .",
    "aか\u3099が\u093c\u05b0\u0591\u0301\u034f\u0344\u0f73\u0958 .",
    "a中，😀𐐀𐐨≠\u2000\u0385\U0001d160\U0002f800\ufffd ",
    "ab\0\x01\x7f\r\v .",
    "abé\udcff\udcc3 .",
]
BASES = ["ACGT", "ACGT", "AC", "AT", "ACGU", "ACGTacgtN", "ACGTUacguRYKMBVDHSWNrykmbvdh-*"]
KEYS = ["a", "a", "b", "text", "text", "a.b", "b.a.text", "ab", "é", ""]
PATHS = ["a", "a", "b", "text", "text", "a.b", "b.a", "a.text", "é", "."]
BARE_VALUES = ["1", "12", "-0", "1.21e-12", "2E+1", "true", "false", "null", "NaN", "Infinity", "-Infinity"]
DAMAGE = ['"', "\\", "{", "}", "]", ",", ":", "\0", "\t", "0", "x", "\\u12", ""]
REPLACEMENTS = ["X", "", '<"\\é\t>']


@dataclass
class Search:
    rules: Rules
    entries: list
    texts: dict = field(default_factory=dict)  # as they are once decoded
    files: dict = field(default_factory=dict)
    arguments: list = field(default_factory=list)
    stdin: bytes = b""
    env: dict = field(default_factory=dict)

    @property
    def locale(self):
        return UTF8 if self.rules.utf8_locale else "C"

    def run(self, command, *more_flags):
        return command([*more_flags, *self.arguments], stdin=self.stdin, locale=self.locale, env=self.env)

    def expected(self):
        return naive_search.search(
            self.rules, self.entries, self.texts, "--list-format=jsonl" in self.arguments
        )


def chance(random, share):
    return random.random() < share


def draw_word(random, alphabet, shortest, longest):
    return "".join(random.choices(alphabet, k=random.randint(shortest, longest)))


def draw_matching(random, rules, normal_parts):
    """Returns the alphabet."""
    is_dna = chance(random, 0.85 if rules.is_sequence else 0.15)
    if is_dna or chance(random, 0.08):
        rules.kmers = random.choice([0, 1, 2, 3, 5, 31])
        rules.both_strands = is_dna and chance(random, 0.6)
    elif chance(random, 0.3):
        rules.ngrams = random.choice([1, 2, 2, 3, 13])
    is_ascii = rules.kmers or rules.both_strands
    if chance(random, 0.1 if is_dna else 0.55) or (
        rules.kind == "lines" and not is_ascii and not rules.ngrams
    ):
        rules.normalize = random.sample(normal_parts, random.randint(1, len(normal_parts)))
    if rules.kind == "jsonl":
        rules.fields = random.sample(PATHS, random.choice([0, 1, 1, 1, 2, 3]))
    elif rules.is_sequence:
        rules.fields = random.sample(["id", "name", "seq"], random.choice([0, 0, 0, 1, 1, 2, 3]))
    shares = {"i": 0.4, "w": 0.1 if is_dna else 0.3, "x": 0.15, "z": 0.15 * (rules.kind == "lines")}
    rules.letters = "".join(letter for letter, share in shares.items() if chance(random, share))
    rules.utf8_locale = chance(random, 0.5)
    return random.choice(BASES if is_dna else ASCII_PROSE if is_ascii else PROSE)


def draw_output(random, rules):
    style = random.choices(
        ["records", "o", "c", "l", "L", "json", "count-entries", "unmatched", "replace"],
        [8, 4, 2, 0.5, 0.5, 5, 2, 1, 0 if rules.is_sequence else 4],
    )[0]
    if style in ("count-entries", "unmatched"):
        rules.output = style
        return
    if style == "replace":
        rules.replace = random.choice(REPLACEMENTS)
        style = random.choice(["records", "records", "records", "o"])
    rules.output = style if style == "json" else ""
    rules.letters += style if len(style) == 1 else ""
    rules.overlap = (style in ("o", "json") or rules.replace is not None) and chance(random, 0.4)
    inverts = style != "json" and rules.replace is None and not rules.overlap
    shares = {"v": 0.3 * inverts, "n": 0.3, "b": 0.3, "H": 0.1}
    rules.letters += "".join(letter for letter, share in shares.items() if chance(random, share))
    rules.passthru = style == "records" and not rules.is_sequence and chance(random, 0.25)
    rules.max_count = random.choice([1, 2, 5]) if not rules.passthru and chance(random, 0.15) else None
    # An id lies in its name, so with both a byte may be in two matches of which only one can be painted.
    rules.colour = style in ("records", "o") and not {"id", "name"} <= {*rules.fields} and chance(random, 0.2)
    if style in ("records", "o") and not rules.is_sequence and not rules.passthru and chance(random, 0.3):
        rules.before, rules.after = random.choice([(1, 0), (0, 1), (2, 2), (5, 0)])


def draw_entries(random, alphabet, rules):
    shortest, longest = random.choice([(1, 2), (1, 4), (2, 6), (4, 12), (8, 70)])
    shares_keys = 0 < rules.kmers < 4 and rules.overlap  # then each entry has nearly every match
    count = random.choice([1, 2, 4] if shares_keys else [1, 2, 4, 12, 70])
    if rules.ngrams:
        words = [draw_word(random, alphabet, 1, 4) for _ in range(8)]
        return [" ".join(random.choices(words, k=rules.ngrams + random.randint(-1, 4))) for _ in range(count)]
    more = max(rules.kmers - 2, 0)
    return [draw_word(random, alphabet, shortest + more, longest + more) for _ in range(count)]


def draw_list(random, search, alphabet):
    rules = search.rules
    form = random.choice(["lines", "lines", "jsonl", "fasta" if alphabet in BASES else "jsonl"])
    unwanted = "" if form == "jsonl" and rules.kind == "jsonl" else "\r\n" + "\0" * rules.has("z")
    drawn = draw_entries(random, [each for each in alphabet if each not in unwanted + "\udcc3"], rules)
    drawn += [random.choice(drawn), random.choice(drawn).swapcase()]
    texts = [text for text in drawn if text.strip(WHITE_SPACE)] or ["a"]
    search.entries = [Entry(f"s{at}" if form == "fasta" else text, text) for at, text in enumerate(texts)]
    if form == "fasta":
        lines = [f">{name} a sequence\n{wrapped(text, 7, chr(10))}" for name, text in search.entries]
    elif form == "jsonl":
        lines = [f'{{"n": "ab", "q": {spell_string(random, text)}}}\n' for text in texts]
    else:
        lines = [f"{text}\n" for text in texts]
    search.files["list"] = "".join(lines)
    search.arguments += ["-flist", *[f"--list-format={form}"] * (form != "lines")]
    search.arguments += ["--list-column=q"] * (form == "jsonl")


def draw_string(random, alphabet, entries):
    parts = []
    for _ in range(random.choices([0, 1, 2, 5, 25], [1, 8, 5, 5, 1])[0]):
        entry = random.choice(entries).text
        cut = random.randint(0, len(entry))
        choices = [
            entry,
            entry.swapcase(),
            entry[:cut] + random.choice(alphabet) + entry[cut:],
            entry[cut:],
            reverse_complement(entry),
            draw_word(random, alphabet, 1, 6),
            draw_word(random, "abB  ,.\t" if " " in alphabet else alphabet, 30, 100),
        ]
        parts += random.choices(choices, [5, 1, 2, 1, 1, 4, 0.5])
    return random.choice(["", " " * (" " in alphabet)]).join(parts)


def spell_string(random, text, half=""):
    """`half` is half of a surrogate pair, for the edges."""
    share = random.choice([0, 0, 0.3, 1])

    def spell(character):
        if "\udc80" <= character <= "\udcff" or not chance(random, share):
            return json.dumps(character, ensure_ascii=False)[1:-1]
        units = character.encode("utf-16-be").hex(" ", 2).split()
        escape = "".join("\\u" + random.choice([unit, unit.upper()]) for unit in units)
        return random.choice([escape, {"/": "\\/", "\ufffd": "\\udc00"}.get(character, escape)])

    return '"' + random.choice([half, ""]) + "".join(map(spell, text)) + half + '"'


def draw_value(random, string, depth):
    """Keys may come twice."""
    shape = random.choices(
        "sbao", [1, 0.3, 1, 20] if depth == 0 else [6, 2, 2 * (depth < 3), 2 * (depth < 3)]
    )[0]
    if shape in "sb":
        half = random.choices(["", "\\ud83d", "\\ude00"], [60, 1, 1])[0]
        return spell_string(random, string(), half) if shape == "s" else random.choice(BARE_VALUES)
    space = random.choice(["", "", " ", " \t\r"])
    members = [draw_value(random, string, depth + 1) for _ in range(random.choice([0, 1, 2, 2, 4]))]
    if shape == "o":
        members = [f"{spell_string(random, random.choice(KEYS))}{space}:{space}{each}" for each in members]
    opener, closer = "{}" if shape == "o" else "[]"
    return f"{opener}{space}{f'{space},{space}'.join(members)}{space}{closer}"


def wrapped(text, width, end):
    return "".join(text[at : at + width] + end for at in range(0, len(text), width))


def draw_sequence(random, kind, string, end):
    name = string().replace("\n", "").replace("\r", "") + random.choice(["", " x>y", "\t@z", " "])
    bases = string().replace("\n", "").rstrip(" \t\r")
    if kind == "fasta":
        bases = "".join(each for each in bases if each not in ">@;\r")
        line_end = random.choice([end, end, end, " " + end, end * 2])
        return f">{name}{end}{wrapped(bases, random.choice([1, 3, 60]), line_end)}"
    qualities = "".join(random.choices(random.choice(["I", "@", "@+>I#AC"]), k=len(to_bytes(bases))))
    return f"@{name}{end}{bases}{end}+{random.choice(['', name])}{end}{qualities}{end}"


def draw_text(random, search, alphabet, damages):
    rules = search.rules
    end = "\0" if rules.has("z") else random.choice(["\n", "\n", "\r\n"])

    def string():
        return draw_string(random, alphabet, search.entries)

    records = []
    for _ in range(random.choice([0, 1, 3, 10, 10, 30])):
        if rules.is_sequence:
            record = draw_sequence(random, rules.kind, string, end)
        else:
            record = (draw_value(random, string, 0) if rules.kind == "jsonl" else string()) + end
        if damages and rules.kind != "lines" and chance(random, 0.15):
            cut = random.randrange(len(record))
            record = record[:cut] + random.choice(DAMAGE) + random.choice([record[cut + 1 :], end])
        has_bom = chance(random, 0.03) and not rules.has("z")
        records += ["\ufeff" * has_bom + record, random.choice(["", " \t"]) + end][: 1 + chance(random, 0.08)]
    text = "".join(records)
    keeps_end = chance(random, 0.8) or (rules.kind == "fastq" and text.endswith(end * 2))
    return to_bytes(text if keeps_end else text.removesuffix(end))


def draw_inputs(random, search, alphabet, for_shards):
    damages = chance(random, 0.2) and not (for_shards and search.rules.is_sequence)
    for index in range(random.choice([1, 1, 1, 2, 3])):
        text = draw_text(random, search, alphabet, damages)
        packers = [bytes, gzip.compress, lambda data: packing.bgzf(data, 300), packing.zstd]
        stored = random.choices(packers, [12, 2, 1, 1])[0](text)
        if index == 0 and not for_shards and chance(random, 0.25):
            search.texts["(standard input)"], search.stdin = text, stored
            search.arguments.append("-")
        else:
            search.texts[f"text{index}"], search.files[f"text{index}"] = text, stored
            search.arguments.append(f"text{index}")


def is_binary(text):
    return b"\0" in text or text.decode(errors="ignore").encode() != text


def draw_search(random, kind, normal_parts, for_shards=False):
    """`normal_parts` are those that the build has."""
    search = Search(Rules(kind), [])
    alphabet = draw_matching(random, search.rules, normal_parts)
    if for_shards:
        search.rules.letters += random.choice(["", "b", "v", "vb", "ob"])
    else:
        draw_output(random, search.rules)
    draw_list(random, search, alphabet)
    draw_inputs(random, search, alphabet, for_shards)
    if kind == "lines" and any(map(is_binary, search.texts.values())):
        search.rules.letters += "a"
    search.arguments = [*search.rules.flags(), f"--threads={random.choice([1, 2, 3, 8])}", *search.arguments]
    search.env = {"GREP_COLORS": COLOURS}
    if chance(random, 0.25):
        search.env["MANYGREP_ISA"] = "portable"
    if chance(random, 0.8):
        search.env |= tiny_chunks(random.choice([1, 64, 100, 257, 4096]), random.choice([1, 2, 7, 1000]))
    return search
