"""What --hosts should find and what a feed should give, by docs/hosts.md and docs/lists.md, with `ipaddress`.

Text is a string with one character for each byte, and words are those of ASCII."""

import bisect
import contextlib
import functools
import ipaddress
import re
import string
from typing import NamedTuple


def pattern(expression):
    return re.compile(expression, re.ASCII | re.IGNORECASE)


SIGNS = "|".join(f"{ord(sign):02x}" for sign in string.whitespace + string.punctuation)
WORD_START = pattern(rf"(?<!\w)(?!(?<=%)(?:{SIGNS})[a-z0-9:])|(?-i:(?<=\\[nrt]))|(?<=%[0-9a-f]{{2}})")
WORD_END = pattern(r"(?!\w)")
NAME = pattern(r"(?P<dot>\*?\.)?(?P<name>(?:[\w\x80-\xff-]+\.)+(?!\d+\.?$)[\w\x80-\xff-]+)\.?")
LABEL_GOES_ON = pattern(r"\.?-{0,62}\w")
HYPHENS = pattern(r"-{0,62}\Z")
IPV4 = pattern(r"(?<!\d\.)\d+(?:\.\d+){3}(?!\w|(?:\.\d+){2})")
GROUP = r"(?:[0-9a-f]{1,4}(?!\w))"
GROUPS = pattern(rf"(?:{GROUP}|(?=::))(?:::?{GROUP})*(?:::)?")
IPV4_TAIL = pattern(r"(?:\.\d+){3}")


class Match(NamedTuple):
    line: int
    offset: int
    text: str
    entry: int  # its place in the list


def lower(text):
    return text.encode("latin-1").lower().decode("latin-1")


def network(entry):
    if re.fullmatch(r"[0-9A-Fa-f.:]+(/[0-9]+)?", entry):
        with contextlib.suppress(ValueError):
            return ipaddress.ip_network(entry, strict=False)
    return None


def meaning(entry):
    """Entries are one if this is equal."""
    if name := NAME.fullmatch(entry):
        return ("subdomains", "." + lower(name["name"])) if name["dot"] else ("name", lower(name["name"]))
    return network(entry) or ("word", lower(entry))


@functools.cache
def address(spelling):
    try:
        return ipaddress.ip_address(spelling)
    except ValueError:
        return None


def ipv6_ends(line, start):
    """Where an address from `start` could end: without a port after it, and with one."""
    groups = GROUPS.match(line, start)
    if not groups or ":" not in groups[0]:
        return [], []
    last = groups[0].rpartition(":")[2]
    tail = last.isdigit() and IPV4_TAIL.match(line, groups.end())
    return [(tail or groups).end()], [groups.end() - len(last) - 1] if last.isdigit() else []


def addresses(line, starts):
    """The start and the end of each."""

    def sound(start, ends):
        return [end for end in ends if address(line[start:end]) and WORD_END.match(line, end)]

    inside_until = 0
    for start in starts:
        if ipv4 := IPV4.match(line, start):
            yield from ((start, end) for end in sound(start, [ipv4.end()]))
        alone, before_port = (sound(start, ends) for ends in ipv6_ends(line, start))
        if start >= inside_until or line[start - 1] != ":":
            yield from ((start, end) for end in (alone or before_port))
        if alone and line[start] != ":":
            inside_until = max(inside_until, *alone)


class Hosts:
    def __init__(self, entries):
        self.entries = entries
        self.equals = {}  # from a meaning to the places of the entries that have it
        for place, entry in enumerate(entries):
            self.equals.setdefault(meaning(entry), []).append(place)
        self.spellings = sorted(each[1] for each in self.equals if isinstance(each, tuple))
        self.lengths = {(each.version, each.prefixlen) for each in self.equals if not isinstance(each, tuple)}
        self.ranges_of = functools.cache(self.ranges_holding)

    def distinct(self):
        return [places[0] for places in self.equals.values()]

    def ranges_holding(self, spelling):
        """The narrowest first."""
        found = address(spelling)
        lengths = sorted(
            (length for version, length in self.lengths if version == found.version), reverse=True
        )
        ranges = (ipaddress.ip_network((found, length), strict=False) for length in lengths)
        return [self.equals[each][0] for each in ranges if each in self.equals]

    def spelt_from(self, line, start):
        """Each stretch from `start` that some entry begins with, and that ends a word."""
        for end in WORD_END.finditer(line, start + 1):
            stretch = line[start : end.start()]
            at = bisect.bisect_left(self.spellings, stretch)
            if at == len(self.spellings) or not self.spellings[at].startswith(stretch):
                return
            yield stretch, end.start()

    def in_line(self, line):
        """The start, the end and the entry of each occurrence."""
        starts = [found.start() for found in WORD_START.finditer(line) if found.start() < len(line)]
        found = [
            (*span, each) for span in addresses(line, starts) for each in self.ranges_of(line[slice(*span)])
        ]
        lowered, word_starts = lower(line), set(starts)
        for start in word_starts | {dot.start() for dot in re.finditer(r"\.", line)}:
            for stretch, end in self.spelt_from(lowered, start):
                ends_name = not LABEL_GOES_ON.match(line, end)
                starts_name = HYPHENS.search(line, 0, start).start() in word_starts
                fits = {
                    "word": start in word_starts,
                    "name": starts_name and ends_name,
                    "subdomains": ends_name,
                }
                meanings = [(kind, stretch) for kind in fits if fits[kind]]
                found += [(start, end, self.equals[each][0]) for each in meanings if each in self.equals]
        return sorted(found, key=lambda each: each[:2])

    def occurrences(self, lines):
        """By offset, then length. One byte ends each line."""
        found, offset = [], 0
        for number, line in enumerate(lines, 1):
            found += [
                Match(number, offset + at, line[at:end], entry) for at, end, entry in self.in_line(line)
            ]
            offset += len(line) + 1
        return found


DISGUISES = {"[.]": ".", "(.)": ".", "[dot]": ".", "[:]": ":", "[://]": "://", "[@]": "@"}
DISGUISE = pattern("|".join(map(re.escape, DISGUISES)))
OWN_NAME = pattern(r"(?:localhost|ip6-)[^.]*|broadcasthost|localhost\.localdomain")
ADBLOCK_RULE = pattern(
    r"^\||^@@|\^$|^[^/]*#(?:#.|[@?$%]#)"
    r"|\$(?:domain=|~|(?:third-party|script|image|popup|(?:sub)?document|stylesheet|xmlhttprequest|important)(?:,|$))"
)


def restored(text):
    text = DISGUISE.sub(lambda found: DISGUISES[found[0].lower()], text)
    return pattern("hxxp(?=s?:)").sub(
        lambda found: "HTTP" if found[0][::3] == "HP" else f"{found[0][0]}tt{found[0][3]}", text
    )


def feed_line(line, is_adblock=False):
    """The entries of a line, or None for an adblock rule that is skipped."""
    line = line.removeprefix("\xef\xbb\xbf").strip(" \t")
    line = restored(pattern(r"^(?:[#;!]|\[Adblock).*|[ \t]+[#;].*").sub("", line))
    if blocked := re.fullmatch(r"\|\|([\w\x80-\xff.-]+)\^", line):
        return [blocked[1]]
    first, *rest = re.split(r"[ \t]+", line)
    if rest and first in ("0.0.0.0", "127.0.0.1", "0", "::"):
        hosts = re.split(r"[ \t]+", line.partition("#")[0])[1:]
        return [
            each
            for each in hosts
            if "." in each and not network(each) and lower(each) != "localhost.localdomain"
        ]
    if ADBLOCK_RULE.search(line) or (is_adblock and pattern(r"^[^a-z0-9:\x80-\xff]|[$^*]").search(line)):
        return None
    if rest and network(first.partition("%")[0]) and OWN_NAME.fullmatch(rest[0]):
        return []
    if len(rest) == 1 and network(first) and re.fullmatch("[0-9]+", rest[0]):
        return [first]
    return [line] if line else []


def feed(text):
    """The line and the text of each entry, and how many rules are skipped."""
    lines, is_adblock = [], False
    for line in re.split("\r\n|\r|\n", text):
        is_adblock |= bool(pattern(r"(?:\xef\xbb\xbf)*[ \t]*\[Adblock").match(line))
        lines.append(feed_line(line, is_adblock))
    return [
        (number, entry) for number, entries in enumerate(lines, 1) for entry in entries or []
    ], lines.count(None)
