"""What a search by records, normal forms or parts of entries should print, worked out in the plainest way.

A text is cut into records, and a record into strings. A string is a list of characters, each of which knows
where in the input it is spelt. JSON is judged by `json`, normal forms by `unicodedata`, and case and words by
the C library. Keys are compared character by character, so k-mers and strands must be ASCII."""

import bisect
import collections
import ctypes
import functools
import itertools
import json
import re
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

import naive
from command import to_bytes, to_text

BOM = b"\xef\xbb\xbf"
BLANKS = b" \t\r\n"

# Unicode's White_Space. Python's own idea of it has U+001C to U+001F too.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)

# For GREP_COLORS: only matches are painted.
COLOURS = "ms=1:mc=1:fn=:ln=:bn=:se=:ne"

LIBC = ctypes.CDLL(None)
LIBC.newlocale.restype = ctypes.c_void_p
UNICODE_LOCALE = ctypes.c_void_p(LIBC.newlocale(1, b"C.UTF-8", None))


@dataclass
class Rules:
    """The flags of a search, by their meaning."""

    kind: str = "lines"
    fields: tuple = ()
    normalize: tuple = ()
    ngrams: int = 0
    kmers: int = 0
    both_strands: bool = False
    letters: str = ""  # the short flags without a value, as in "iw"
    output: str = ""  # "json", "count-entries" or "unmatched"
    overlap: bool = False
    replace: object = None  # a text, or a list with one for each entry
    passthru: bool = False
    colour: bool = False
    max_count: object = None
    before: int = 0
    after: int = 0
    utf8_locale: bool = False

    # These are left out of `flags`.
    word_chars: str = ""
    strict: bool = False
    group_separator: bytes = b"--\n"

    def has(self, letters):
        return any(letter in self.letters for letter in letters)

    @property
    def parts(self):
        return {*self.normalize, *(["space"] if self.ngrams else [])}

    @property
    def follows_unicode(self):
        return self.utf8_locale or self.kind == "jsonl" or bool(self.parts)

    @property
    def is_sequence(self):
        return self.kind in ("fasta", "fastq")

    @property
    def terminator(self):
        return b"\0" if self.has("z") else b"\n"

    def replacement(self, match):
        return self.replace if isinstance(self.replace, str) else self.replace[next(iter(match.owners))]

    def flags(self):
        values = {
            "records": self.kind != "lines" and self.kind,
            "normalize": ",".join(self.normalize),
            "ngrams": self.ngrams,
            "kmers": self.kmers,
            "color": self.colour and "always",
            "max-count": self.max_count,
            "before-context": self.before,
            "after-context": self.after,
        }
        switches = {"both-strands": self.both_strands, "overlap": self.overlap, "passthru": self.passthru}
        return [
            *(f"-{letter}" for letter in self.letters),
            *(f"--{name}={value}" for name, value in values.items() if value),
            *(f"--{name}" for name, is_on in (switches | {self.output: self.output}).items() if is_on),
            *(f"--field={name}" for name in self.fields),
            *([] if self.replace is None else [f"--replace={self.replace}"]),
        ]


# Records.


class Character(NamedTuple):
    text: str
    start: int  # in the input
    end: int


@dataclass(eq=False)
class String:
    field: object
    characters: list
    spelling: str = "plain"  # or "quoted" or "bare", in JSON

    @functools.cached_property
    def starts(self):
        return [each.start for each in self.characters]


@dataclass
class Record:
    start: int
    line: int
    data: bytes
    strings: list = field(default_factory=list)
    id: object = None
    paths: list = field(default_factory=list)  # of every key, in JSON
    is_gap: bool = False
    is_faulty: bool = False


def characters_of(data, start, units=r"(?s)."):
    characters = []
    for unit in re.findall(units, to_text(data)):
        text = unit if len(unit) == 1 else re.sub("[\ud800-\udfff]", "\ufffd", json.loads(f'"{unit}"'))
        characters.append(Character(text, start, start + len(to_bytes(unit))))
        start = characters[-1].end
    return characters


def text_of(characters):
    return "".join(character.text for character in characters)


def lines_of(data, terminator=b"\n"):
    lines, start = [], 0
    for number, line in enumerate(data.removesuffix(terminator).split(terminator) if data else [], 1):
        lines.append(Record(start, number, line + terminator))
        start += len(line) + 1
    return lines


def after_bom(line):
    """The bytes, and where they start."""
    data = line.data.removeprefix(BOM)
    return data, line.start + len(line.data) - len(data)


def is_blank(line):
    return not after_bom(line)[0].strip(BLANKS)


def plain_string(line, is_strict=False):
    if is_strict:
        return String(None, characters_of(line.data[:-1], line.start))
    data, start = after_bom(line)
    return String(None, characters_of(data[:-1].removesuffix(b"\r"), start))


def lies_below(path, wanted):
    return wanted == "." or (path is not None and f"{path}.".startswith(f"{wanted}."))


JSON_TOKEN = re.compile(rb'("(?:[^"\\]|\\.)*")([ \t\r]*:)?|[\[\]{}]|[^\s,\[\]{}]+')
JSON_UNITS = r"(?s)\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|."


def read_json(line, fields):
    data, start = after_bom(line)
    try:
        json.loads(to_text(data))
    except ValueError:
        line.is_gap = is_blank(line)
        line.is_faulty = not line.is_gap
        line.strings = [plain_string(line)] * line.is_faulty
        return
    keys = []  # one for each open bracket; None in an array
    for token in JSON_TOKEN.finditer(data):
        if token[0] in b"[{":
            keys.append(None)
            continue
        if token[0] in b"]}":
            keys.pop()
            continue
        spelt = token[1][1:-1] if token[1] else token[0]
        characters = characters_of(spelt, start + token.start() + bool(token[1]), JSON_UNITS)
        if token[2]:
            keys[-1] = text_of(characters)
        named = [key for key in keys if key is not None]
        path = ".".join(named) if named else None
        line.paths.append(path)
        if not token[2] and any(lies_below(path, wanted) for wanted in fields or ["."]):
            line.strings.append(String(path or "", characters, "quoted" if token[1] else "bare"))


def sequence_record(lines, body, fields):
    header, start = after_bom(lines[0])
    name = header[1:].rstrip(BLANKS)
    record = Record(lines[0].start, lines[0].line, b"".join(line.data for line in lines))
    record.id = re.split(rb"[ \t]", name)[0]
    strings = {
        "id": characters_of(record.id, start + 1),
        "name": characters_of(name, start + 1),
        "seq": [each for line in body for each in characters_of(line.data.rstrip(BLANKS), line.start)],
    }
    record.strings = [String(name, strings[name]) for name in strings if name in (fields or ["seq"])]
    return record


def starts_with(line, mark):
    return after_bom(line)[0].startswith(mark)


def sequence_lines(kind, lines, first):
    """The lines of the record that starts there, and those of its sequence. None if it is broken."""
    if not starts_with(lines[first], b">" if kind == "fasta" else b"@"):
        return None
    if b"\r" in lines[first].data.rstrip(BLANKS):
        return None
    if kind == "fasta":
        end = next((at for at in range(first + 1, len(lines)) if starts_with(lines[at], b">")), len(lines))
        while not lines[end - 1].data.strip(BLANKS):
            end -= 1
        body = lines[first + 1 : end]
        is_broken = any(re.search(rb"^[@;]|[>\r]", line.data.rstrip(BLANKS)) for line in body)
        return None if is_broken else (lines[first:end], body)
    own = lines[first : first + 4]
    if len(own) < 4 or not own[2].data.startswith(b"+"):
        return None
    return (own, own[1:2]) if len(own[1].data.rstrip(BLANKS)) == len(own[3].data.rstrip(BLANKS)) else None


def records_of(data, rules):
    """Also returns the line at which a file of sequences is broken, or None."""
    lines = lines_of(data, rules.terminator)
    if not rules.is_sequence:
        for line in lines:
            if rules.kind == "jsonl":
                read_json(line, rules.fields)
            else:
                line.strings = [plain_string(line, rules.strict)]
        return lines, None
    records, at = [], 0
    while at < len(lines):
        if is_blank(lines[at]):
            at += 1
        elif found := sequence_lines(rules.kind, lines, at):
            records.append(sequence_record(*found, rules.fields))
            at += len(found[0])
        else:
            return records, at + 1
    return records, None


# Normal forms.


def is_accent(text):
    return "\u0300" <= text <= "\u036f"


def is_punctuation(text):
    return unicodedata.category(text)[0] in "PS"


def normal_text(text, parts):
    if "accents" in parts:
        text = "".join(each for each in unicodedata.normalize("NFD", text) if not is_accent(each))
    if "punct" in parts:
        text = "".join(each for each in text if not is_punctuation(each))
    return re.sub(f"[{WHITE_SPACE}]+", " ", text).strip(" ") if "space" in parts else text


def without_accents(characters):
    """A character's parts stay together, with the accents after them. So do marks that change places."""
    pieces = [
        each._replace(text=part) for each in characters for part in unicodedata.normalize("NFD", each.text)
    ]
    tied = {each.start for each in characters[1:] if is_accent(unicodedata.normalize("NFD", each.text)[0])}
    ordered = []
    for _, group in itertools.groupby(pieces, lambda piece: unicodedata.combining(piece.text) > 0):
        run = [piece for piece in group if not is_accent(piece.text)]
        ordered += sorted(run, key=lambda piece: unicodedata.combining(piece.text))
        if run and ordered[-len(run) :] != run:
            tied |= set(range(run[0].start + 1, run[-1].end))
    starts, ends, start = {}, {}, 0
    for each in characters:
        start = starts[each.start] = start if each.start in tied else each.start
        ends[start] = each.end
    return [Character(piece.text, starts[piece.start], ends[starts[piece.start]]) for piece in ordered]


def normal_characters(characters, parts):
    text = text_of(characters)
    if "accents" in parts:
        characters = without_accents(characters)
    if "punct" in parts:
        characters = [each for each in characters if not is_punctuation(each.text)]
    if "space" in parts:
        runs = itertools.groupby(characters, lambda each: each.text in WHITE_SPACE)
        characters = [
            each for blank, run in runs for each in ([next(run)._replace(text=" ")] if blank else run)
        ]
        characters = characters[text_of(characters[:1]) == " " :]
        characters = characters[: -1 if text_of(characters[-1:]) == " " else None]
    assert text_of(characters) == normal_text(text, parts)
    return characters


# Entries and matches.


class Entry(NamedTuple):
    name: str
    text: str


class Match(NamedTuple):
    string: String
    start: int  # in the input
    end: int
    owners: dict  # from the index of each entry that has the key, to its strand


@functools.cache
def capital(character, follows_unicode):
    return (
        chr(LIBC.towupper_l(ord(character), UNICODE_LOCALE))
        if follows_unicode or character.isascii()
        else character
    )


@functools.cache
def is_word_character(character, follows_unicode):
    is_known = follows_unicode or character.isascii()
    return character == "_" or (is_known and LIBC.iswalnum_l(ord(character), UNICODE_LOCALE) != 0)


def folded(text, rules):
    follows_unicode = rules.follows_unicode
    return "".join(capital(each, follows_unicode) for each in text) if rules.has("i") else text


def reverse_complement(text):
    partner = "U" if "U" in text.upper() and "T" not in text.upper() else "T"
    letters, partners = "ATUCGRYKMBVDH", f"{partner}AAGCYRMKVBHD"
    return text[::-1].translate(str.maketrans(letters + letters.lower(), partners + partners.lower()))


def pieces_of(text, rules):
    if rules.ngrams:
        words = text.split(" ") if text else []
        return [" ".join(words[at : at + rules.ngrams]) for at in range(len(words) - rules.ngrams + 1)]
    length = rules.kmers or len(text)
    return [text[at : at + length] for at in range(len(text) - length + 1) if text]


class Keys:
    def __init__(self, entries, rules):
        self.rules = rules
        distinct = {}
        for entry in entries:
            distinct.setdefault(folded(entry.name, rules), entry)
        self.entries = list(distinct.values())
        self.owners = collections.defaultdict(dict)
        for index, entry in enumerate(self.entries):
            text = normal_text(entry.text, rules.parts)
            for strand, spelt in [("+", text), ("-", reverse_complement(text))][: 1 + rules.both_strands]:
                for key in pieces_of(spelt, rules):
                    self.owners[folded(key, rules)].setdefault(index, strand)
        self.lengths = sorted({len(key) for key in self.owners})

    def allows(self, neighbours):
        rules = self.rules
        if rules.has("x") or rules.ngrams:
            return neighbours.strip("" if rules.has("x") else " ") == ""
        return not rules.has("w") or not any(
            is_word_character(each, rules.follows_unicode) or each in rules.word_chars for each in neighbours
        )

    def matches(self, string, overlap):
        characters = normal_characters(string.characters, self.rules.parts)
        text = text_of(characters)
        searched, found, done = folded(text, self.rules), [], 0
        for start in range(len(text)):
            ends = [
                end
                for end in (start + length for length in self.lengths)
                if end <= len(text) and searched[start:end] in self.owners
                if self.allows(text[max(start - 1, 0) : start] + text[end : end + 1])
            ]
            for end in ends if overlap else ends[-1:] * (start >= done):
                owners = self.owners[searched[start:end]]
                found.append(Match(string, characters[start].start, characters[end - 1].end, owners))
                done = end
        return found


# Output.


def index_at(string, offset):
    return bisect.bisect_left(string.starts, offset)


def decoded(match):
    string = match.string
    return to_bytes(text_of(string.characters[index_at(string, match.start) : index_at(string, match.end)]))


def line_of(record, match, rules):
    return record.line + record.data[: match.start - record.start].count(b"\n") * rules.is_sequence


def json_objects(name, record, match, keys):
    rules, string = keys.rules, match.string
    told = naive.json_object(
        name, naive.Match(line_of(record, match, rules), match.start, decoded(match), b"")
    )
    told["length"] = match.end - match.start
    if rules.kind != "lines":
        told |= {"field": None} if string.field is None else naive.members("field", to_bytes(string.field))
        told["position"] = len(to_bytes(text_of(string.characters[: index_at(string, match.start)])))
    if rules.is_sequence:
        told |= naive.members("id", record.id)
    for index, strand in list(match.owners.items())[: None if rules.overlap else 1]:
        entry = naive.members("entry", to_bytes(keys.entries[index].name))
        yield told | entry | ({"strand": strand} if rules.both_strands else {})


def stretches(matches):
    """Matches that share a byte of the input become one, with the owners of the longest at its start."""
    joined = []
    for match in matches:
        if joined and match.start < joined[-1].end:
            leader = match if match.start == joined[-1].start and match.end > joined[-1].end else joined[-1]
            joined[-1] = leader._replace(end=max(joined[-1].end, match.end))
        else:
            joined.append(match)
    return joined


def painted(data, rules):
    return b"\33[1m" + data + b"\33[m" if rules.colour else data


def spliced(data, start, changes):
    parts, done = [], 0
    for match, new in changes:
        parts += [data[done : match.start - start], new]
        done = match.end - start
    return b"".join(parts) + data[done:]


def changes_of(record, matches, rules):
    if rules.replace is None:
        for match in stretches(matches):
            yield match, painted(record.data[match.start - record.start : match.end - record.start], rules)
        return
    for string, own in itertools.groupby(stretches(matches), lambda match: match.string):
        spell = str if string.spelling == "plain" else lambda new: json.dumps(new, ensure_ascii=False)[1:-1]
        changes = [(match, to_bytes(spell(rules.replacement(match)))) for match in own]
        if string.spelling == "bare":
            whole = Match(string, string.characters[0].start, string.characters[-1].end, {})
            changes = [(whole, b'"' + spliced(decoded(whole), whole.start, changes) + b'"')]
        yield from ((match, painted(new, rules)) for match, new in changes)


def shown(name, record, matches, is_selected, rules):
    """What is printed for a record that is selected, or is context. `name` may be None."""

    def prefix(line, offset):
        sign = b":" if is_selected else b"-"
        numbers = [b"%d" % line + sign] * rules.has("n") + [b"%d" % offset + sign] * rules.has("b")
        parts = [name + (b"\0" if rules.has("Z") else sign), *numbers] if name else numbers
        return b"".join(parts) + b"\t" * (bool(parts) and rules.has("T"))

    is_marked = is_selected != rules.has("v")
    if not rules.has("o"):
        changes = changes_of(record, matches, rules) if is_marked or rules.replace is not None else []
        return prefix(record.line, record.start) + spliced(record.data, record.start, changes)
    return b"".join(
        prefix(line_of(record, match, rules), match.start)
        + painted(decoded(match) if rules.replace is None else to_bytes(rules.replacement(match)), rules)
        + rules.terminator
        for match in (matches if rules.replace is None else stretches(matches))
        if is_marked
    )


@dataclass
class Outcome:
    out: object = b""  # under --json, a list of objects
    selects: bool = False
    faults: list = field(default_factory=list)  # for each message, some words of it

    def status(self):
        return 2 if self.faults else 1 - self.selects


class Searched:
    """One input."""

    def __init__(self, name, data, keys):
        rules = keys.rules
        self.name, self.data = name, data
        self.records, broken = records_of(data, rules)
        overlap = rules.overlap or rules.output in ("count-entries", "unmatched")
        self.matches = [
            [match for string in record.strings for match in keys.matches(string, overlap)]
            for record in self.records
        ]
        wanted = 1 if rules.has("lLq") else rules.max_count
        self.selected = [
            index
            for index, record in enumerate(self.records)
            if not record.is_gap and bool(self.matches[index]) != rules.has("v")
        ][:wanted]
        is_cut = len(self.selected) == wanted
        needed = self.records[: self.selected[-1] + 1] if is_cut else self.records
        faulty = [record.line for record in needed if record.is_faulty]
        self.fault = faulty[0] if faulty else None if is_cut else broken

    def printed(self, rules, is_alone, follows_a_group):
        by_default = not is_alone and (rules.has("oc") or not rules.is_sequence)
        name = to_bytes(self.name) if rules.has("H") or (by_default and not rules.has("h")) else None
        if rules.has("lL"):
            is_listed = bool(self.selected) == rules.has("l")
            return (to_bytes(self.name) + (b"\0" if rules.has("Z") else b"\n")) * is_listed
        if rules.has("c"):
            return (name + (b"\0" if rules.has("Z") else b":") if name else b"") + b"%d\n" % len(
                self.selected
            )
        near = {index + step for index in self.selected for step in range(-rules.before, rules.after + 1)}
        parts, last, selected = [], None, set(self.selected)
        for index, record in enumerate(self.records):
            if index in near or rules.passthru:
                if (rules.before or rules.after) and (follows_a_group if last is None else last < index - 1):
                    parts.append(rules.group_separator)
                parts.append(shown(name, record, self.matches[index], index in selected, rules))
                last = index
        is_stream = rules.passthru and is_alone and not (rules.has("Hnb") or rules.colour)
        return b"".join(parts)[: -1 if is_stream and not self.data.endswith(rules.terminator) else None]


def tallies(inputs, keys, one_line):
    counts = collections.Counter(
        index for each in inputs for matches in each.matches for match in matches for index in match.owners
    )
    escapes = str.maketrans({"\n": "\\n", "\r": "\\r", "\t": "\\t"} if one_line else {})
    return b"".join(
        to_bytes(f"{counts[index]}\t" * (counts[index] > 0) + entry.name.translate(escapes))
        + keys.rules.terminator
        for index, entry in enumerate(keys.entries)
        if (counts[index] > 0) == (keys.rules.output == "count-entries")
    )


def search(rules, entries, texts, list_is_json=False):
    """`texts` has the bytes of each input by its name."""
    return search_by(Keys(entries, rules), texts, list_is_json, len(texts) == 1)


def search_by(keys, texts, list_is_json, is_alone):
    """`keys` may be of another class, for entries that match in another way."""
    rules = keys.rules
    inputs = [Searched(name, data, keys) for name, data in texts.items()]
    outcome = Outcome(selects=any(each.selected for each in inputs))
    outcome.faults = [f"{each.name}: line {each.fault} " for each in inputs if each.fault]
    sound = [record for each in inputs for record in each.records if not (record.is_gap or record.is_faulty)]
    for wanted in rules.fields if rules.kind == "jsonl" and sound else []:
        if not any(lies_below(path, wanted) for record in sound for path in [None, *record.paths]):
            outcome.faults.append(f'no record has the field "{wanted}"')
    if rules.output == "json":
        outcome.out = [
            told
            for each in inputs
            for index in each.selected
            for match in each.matches[index]
            for told in json_objects(to_bytes(each.name), each.records[index], match, keys)
        ]
    elif rules.output:
        outcome.out = tallies(inputs, keys, list_is_json)
        outcome.selects = bool(outcome.out)
    else:
        for at, each in enumerate(inputs):
            outcome.out += each.printed(rules, is_alone, any(other.selected for other in inputs[:at]))
    return outcome
