"""Cuts a text into records, and a record into strings. JSON is judged by `json`.

A string is a list of characters, each of which knows where in the input it is spelt."""

import functools
import json
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from command import to_bytes, to_text

BOM = b"\xef\xbb\xbf"
BLANKS = b" \t\r\n"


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
