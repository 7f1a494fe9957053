"""Turns entries into keys, and finds them in a string. Case and words are judged by the C library.

Keys are compared character by character, so k-mers and strands must be ASCII."""

import collections
import ctypes
import functools
from typing import NamedTuple

from naive_forms import normal_characters, normal_text
from naive_records import String, text_of

LIBC = ctypes.CDLL(None)
LIBC.newlocale.restype = ctypes.c_void_p
UNICODE_LOCALE = ctypes.c_void_p(LIBC.newlocale(1, b"C.UTF-8", None))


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
