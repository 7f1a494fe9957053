"""What a search by records, normal forms or parts of entries should print, worked out in the plainest way.

The steps are in naive_records.py, naive_forms.py, naive_keys.py and naive_output.py."""

import collections
from dataclasses import dataclass, field

from command import to_bytes
from naive_keys import Keys
from naive_output import json_objects, shown
from naive_records import lies_below, records_of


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
