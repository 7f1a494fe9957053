"""Normal forms by `unicodedata`, of a text and of characters that keep their place in the input."""

import itertools
import re
import unicodedata

from naive_records import Character, text_of

# Unicode's White_Space. Python's own idea of it has U+001C to U+001F too.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)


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
