"""Hosts and expressions for naive_search.py, so that it can tell what they print in records and in lines."""

import re

import naive_hosts
from naive_keys import Keys, Match
from naive_records import text_of


def leftmost_longest(spans):
    """A span is a start, an end and an entry. Of equal ones the first wins."""
    chosen = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not chosen or span[0] >= chosen[-1][1]:
            chosen.append(span)
    return chosen


def matches_of(string, spans):
    characters = string.characters
    return [
        Match(string, characters[start].start, characters[end - 1].end, {entry: "+"})
        for start, end, entry in spans
    ]


class Hosts(Keys):
    """For text in Latin-1's range, and entries that all differ in meaning."""

    def __init__(self, entries, rules):
        super().__init__(entries, rules)
        self.hosts = naive_hosts.Hosts([entry.text for entry in self.entries])

    def matches(self, string, overlap):
        text = text_of(string.characters)
        spans = [
            (start, end, entry)
            for start, end, entry in self.hosts.in_line(text)
            if not set(text[:start][-1:] + text[end:][:1]) & set(self.rules.word_chars)
        ]
        return matches_of(string, spans if overlap else leftmost_longest(spans))


class Expressions(Keys):
    """For expressions that match no empty text, and whose only signs are . + ( | ), which `re` knows too."""

    def __init__(self, entries, rules):
        super().__init__(entries, rules)
        self.patterns = [
            re.compile(
                re.sub(r"[+(|)]", r"\\\g<0>", entry.text) if rules.has("G") else entry.text,
                (re.IGNORECASE if rules.has("i") else 0) | (0 if rules.has("P") else re.DOTALL),
            )
            for entry in self.entries
        ]

    def offers(self, pattern, text):
        """For each start, the allowed end that Perl would choose, or else the furthest."""
        for start in range(len(text)):
            if first := pattern.match(text, start):
                ends = [end for end in range(len(text), start, -1) if pattern.fullmatch(text, start, end)]
                ends = [first.end()] * self.rules.has("P") + ends
                allowed = [end for end in ends if self.allows(text[:start][-1:] + text[end:][:1])]
                yield from ((start, end) for end in allowed[:1])

    def matches(self, string, overlap):
        """Only tallies ask for `overlap`, and they count each expression alone."""
        text = text_of(string.characters)
        each = [
            [(*offer, entry) for offer in self.offers(pattern, text)]
            for entry, pattern in enumerate(self.patterns)
        ]
        groups = each if overlap else [[span for spans in each for span in spans]]
        return matches_of(string, [span for group in groups for span in leftmost_longest(group)])
