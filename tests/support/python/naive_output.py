"""What is printed for one record and its matches: as text, painted, replaced, or as JSON."""

import bisect
import itertools
import json

import naive
from command import to_bytes
from naive_keys import Match
from naive_records import text_of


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
