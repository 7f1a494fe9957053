"""What the flags that grep lacks should print, worked out in the slowest and plainest way, for ASCII rules."""

import base64
import random
import string
from typing import NamedTuple


class Match(NamedTuple):
    line: int
    offset: int
    text: bytes
    entry: bytes


def distinct(entries, flags):
    """The first of each set of equal entries."""
    first = {}
    for entry in entries:
        first.setdefault(entry.lower() if "-i" in flags else entry, entry)
    return first


def occurrences(entries, text, flags):
    """By offset, then length."""
    more = "".join(flag.partition("=")[2] for flag in flags if flag.startswith("--word-chars="))
    word = (string.ascii_letters + string.digits + "_" + more).encode()
    known = distinct(entries, flags)
    lengths = sorted({len(entry) for entry in entries})
    found, offset = [], 0
    for number, line in enumerate(text.split(b"\n"), 1):
        for start in range(len(line)):
            for end in (start + length for length in lengths if start + length <= len(line)):
                entry = known.get(line[start:end].lower() if "-i" in flags else line[start:end])
                neighbours = line[:start][-1:] + line[end:][:1]
                if not entry or ("-x" in flags and neighbours):
                    continue
                if "-w" not in flags or not any(byte in word for byte in neighbours):
                    found.append(Match(number, offset + start, line[start:end], entry))
        offset += len(line) + 1
    return found


def leftmost_longest(matches):
    chosen = []
    for match in sorted(matches, key=lambda match: (match.offset, -len(match.text))):
        if not chosen or match.offset >= chosen[-1].offset + len(chosen[-1].text):
            chosen.append(match)
    return chosen


def replaced(text, matches, replacement_of):
    parts, done = [], 0
    for match in leftmost_longest(matches):
        parts += [text[done : match.offset], replacement_of(match.entry)]
        done = match.offset + len(match.text)
    return b"".join(parts) + text[done:]


def members(key, value):
    """A value as JSON holds it. Each stray byte becomes one U+FFFD."""
    text = value.decode(errors="surrogateescape")
    shown = "".join("\ufffd" if "\udc80" <= character <= "\udcff" else character for character in text)
    return {key: shown} | ({} if shown == text else {f"{key}_base64": base64.b64encode(value).decode()})


def json_object(name, match):
    numbers = {"line": match.line, "offset": match.offset, "length": len(match.text)}
    return members("file", name) | numbers | members("entry", match.entry) | members("match", match.text)


def sample(seed, lines=300):
    """Entries that nest, overlap, repeat or never occur, and a text without a final newline."""
    rng = random.Random(seed)

    def word(longest):
        return bytes(rng.choices(b"aaabbAB.-", k=rng.randint(1, longest)))

    entries = [word(4) for _ in range(25)] + [word(90) for _ in range(15)]
    entries += [entries[0], entries[1].swapcase(), b"never", b"NEVER"]
    choices = entries[:40] + [word(6) for _ in range(40)] + [b"xyz", b"z" * 150] * 20
    rows = [
        rng.choice([b" ", b""]).join(rng.choices(choices, k=rng.choice([0, 1, 1, 5]))) for _ in range(lines)
    ]
    return entries, b"\n".join([*rows, entries[2]])
