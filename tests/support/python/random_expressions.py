"""Random regular expressions, and lines that match them or nearly do.

An expression is drawn together with a function that spells a text for it. The function need not be right:
a reference says what matches, and the function only makes matches and near misses common."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

ASCII_ALPHABETS = ["ab", "abc ", "abAB_1 -", "kKsS09 .", "abcdefxyzQZ0189 =:", "ab]^$*+?{},|()[\\.-#& \t"]
WIDE_ALPHABETS = ["aéÉяЯ «", "sSſkK\u212aiIıİ ", "σςΣßẞµμåÅ\u212bθϑϴ", "a中😀𐐀𐐨\u00a0 1", "ɐⱯⱥȺǆǅвᲀa"]
DEEPEST = 3  # group


def words(text):
    return text.split()


class Piece(NamedTuple):
    text: str
    spell: Callable[[], str] = str


def joined(pieces):
    return Piece("".join(each.text for each in pieces), lambda: "".join(each.spell() for each in pieces))


class Drawer:
    """What the syntaxes have in common. They differ in `draw_atom` and in `escape`."""

    escape = ""  # before each of ( ) | { } + ?
    specials = ""

    def __init__(self, random, alphabet):
        self.random, self.alphabet = random, alphabet
        self.groups = []  # what each that has ended has last spelt

    def chance(self, share):
        return self.random.random() < share

    def pick(self, *choices):
        return self.random.choice(choices)

    def any_of(self, text, characters):
        return Piece(text, lambda: self.random.choice(characters))

    def noise(self, longest):
        return "".join(self.random.choices(self.alphabet, k=self.random.randint(0, longest)))

    def quote(self, character):
        return "\\" * (character in self.specials) + character

    def draw_word(self):
        word = "".join(self.random.choices(self.alphabet, k=self.pick(1, 1, 2, 3, 4, 6, 9, 17, 35)))
        return [Piece(self.quote(character), lambda character=character: character) for character in word]

    def draw_count(self):
        """Its text, and how often to spell the atom."""
        least = self.pick(0, 0, 1, 1, 2, 3, 4, 8, 33)
        most, escape = least + self.pick(0, 1, 2, 5), self.escape
        return self.pick(
            ("*", 0, 3),
            (f"{escape}+", 1, 3),
            (f"{escape}?", 0, 1),
            (f"{escape}{{{least}{escape}}}", least, least),
            (f"{escape}{{{least},{escape}}}", least, least + 3),
            (f"{escape}{{{least},{most}{escape}}}", least, most),
        )

    def repeat(self, atom, is_group):
        text, least, most = self.draw_count()
        while is_group and least > 3:
            text, least, most = self.draw_count()
        return Piece(
            atom.text + text, lambda: "".join(atom.spell() for _ in range(self.random.randint(least, most)))
        )

    def draw_sequence(self, depth):
        pieces = []
        for _ in range(self.pick(1, 1, 2, 2, 3, 4) if depth else self.pick(1, 2, 3, 4, 6)):
            is_group = depth < DEEPEST and self.chance(0.25 / (depth + 1))
            pieces += [self.draw_group(depth + 1)] if is_group else self.draw_atom()
            if self.chance(0.35) and self.may_repeat(pieces[-1]):
                pieces[-1] = self.repeat(pieces[-1], is_group)
        return joined(pieces)

    def may_repeat(self, piece):
        return piece.spell is not str

    def draw_choice(self, depth):
        count = self.pick(1, 1, 2, 2, 3, 5) if depth else self.pick(1, 1, 1, 1, 2, 3)
        branches = [
            Piece("") if count > 1 and self.chance(0.06) else self.draw_sequence(depth) for _ in range(count)
        ]
        text = f"{self.escape}|".join(branch.text for branch in branches)
        return Piece(text, lambda: self.random.choice(branches).spell())

    def draw_group(self, depth, opening="("):
        inside, last = self.draw_choice(depth), [""]
        if opening == "(":
            self.groups.append(last)

        def spell():
            last[0] = inside.spell()
            return last[0]

        return Piece(f"{self.escape}{opening}{inside.text}{self.escape})", spell)

    def draw_reference(self, *spellings):
        number = self.random.randint(1, min(len(self.groups), 9))
        last = self.groups[number - 1]
        return Piece(self.pick(*spellings).replace("N", str(number)), lambda: last[0])

    def draw(self):
        self.groups = []
        return self.draw_choice(0)

    def draw_line(self, pieces):
        """Some texts for the expressions, a few of them spoilt."""
        line = self.noise(self.pick(0, 0, 2, 9))
        for _ in range(self.pick(0, 1, 1, 1, 1, 1, 2, 3)):
            text = self.random.choice(pieces).spell()[:90]
            if text and self.chance(0.3):
                at = self.random.randrange(len(text))
                text = text[:at] + self.pick("", self.noise(1), text[at] * 2) + text[at + 1 :]
            if self.chance(0.15):
                text = "".join(self.pick(each, each.swapcase()[0]) for each in text)
            line += text + self.pick("", "", " ", self.noise(5))
        return line


CLASS_NAMES = words("alpha upper lower alnum digit xdigit space blank cntrl graph print punct")
ODD_TOKENS = [
    *"aaabb*+?{}()|^$[]-,1.:\\",
    *words(r"\( \) \{ \} \| \+ \? {1} {,2} {2,1} \{1\} \{,\} {99999} \b \< \1 \d [:alpha:] [. .] [= =] [^"),
]
OTHERS = "aZ5_ \t-~\x01\x0b"


class PosixDrawer(Drawer):
    """The C library, to which grep leaves back-references and -o, has faults where they meet repeats or
    assertions. So a group that is referred to opens its expression, and no group has an assertion."""

    def __init__(self, random, alphabet, is_basic):
        super().__init__(random, alphabet)
        self.is_in_group = False
        self.escape = "\\" * is_basic
        self.specials = "\\.*[^$" if is_basic else "\\.*[^$+?{|()"

    def draw_bracket(self):
        members = self.random.sample(self.alphabet, self.random.randint(1, min(len(self.alphabet), 4)))
        inside = "]" * ("]" in members) + "".join(each for each in members if each not in "]^-[.:=")
        if self.chance(0.3):
            inside += self.pick("a-c", "0-9", "A-Z", "a-z", "b-k", "[=a=]", "[.b.]", "[.a.]-c", "!-/")
        if self.chance(0.3) or not inside:
            inside += f"[:{self.random.choice(CLASS_NAMES)}:]"
        inside += "".join(each for each in "[^-" if each in members)
        if self.chance(0.25):
            return self.any_of(f"[^{inside}]", self.alphabet)
        return self.any_of(f"[{inside}]", members * 3 + list(self.alphabet))

    def draw_atom(self):
        kind = self.random.choices(range(4), [10, 4, 3, 0 if self.is_in_group else 3])[0]
        if kind == 0:
            return self.draw_word()
        if kind == 1:
            return [self.draw_bracket()]
        if kind == 2:
            return [self.any_of(self.pick(".", ".", r"\w", r"\W", r"\s", r"\S"), self.alphabet)]
        return [Piece(self.pick("^", "$", r"\<", r"\>", r"\b", r"\B", r"\`", r"\'"))]

    def draw_group(self, depth, opening="("):
        was_in_group, self.is_in_group = self.is_in_group, True
        group = super().draw_group(depth, opening)
        self.is_in_group = was_in_group
        return group

    def draw(self):
        if self.chance(0.88):
            return super().draw()
        self.groups, self.is_in_group = [], True
        pieces = [self.draw_group(DEEPEST) for _ in range(self.pick(1, 1, 2))]
        pieces += [*self.draw_atom(), self.draw_reference(r"\N"), *self.draw_atom() * self.pick(0, 1)]
        self.is_in_group = False
        return joined(pieces)

    def draw_odd(self):
        """Operators in any order, so that most are invalid or stand for themselves."""
        text = "".join(self.random.choices(ODD_TOKENS, k=self.random.randint(1, 6)))
        return Piece(
            text, lambda: self.pick(text.replace("\\", ""), "".join(self.random.choices(text, k=3)), "ab")
        )


PERL_CLASSES = {
    r"\d": "0159٣",
    r"\w": "aZ_5é",
    r"\s": " \t\x0b\r\u00a0\u0085",
    r"\h": " \t\u00a0\u2003",
    r"\v": "\x0b\x0c\r\u0085\u2028",
    r"\pL": "aZé中",
    r"\p{Lu}": "AÉ",
    r"\P{Ll}": "A1 ",
    r"\p{^Greek}": "aя",
    **{rf"\{letter}": OTHERS + "é" for letter in "DWSHV"},
}
PERL_ASSERTIONS = [
    *words(
        r"^ $ \A \z \Z \b \B (?i) (?-i) (?s) (?m) (?U) (?n) (?J) (?x) (?-x) (?xx) (?^) (?^i) (?i-x) (?#a|b)"
    ),
    *words(
        r"\E \Q\E (?C1) (?C) (?C'x') [[:<:]] [[:>:]] (?<=a) (?<!b) (?<=a|\d\w) (?<!\s) (?(DEFINE)zz) (?:)"
    ),
]
PERL_GROUPS = words(
    "( ( ( (?: (?: (?> (?| (?i: (?-i: (?x: (?m: (?s-i: (?<n> (?P<m> (?'o' (*atomic: (?(1) (?(?=a)"
)
PERL_LOOKS = words("(?= (?! (?* (*pla: (*nla:")
PERL_ODDITIES = {
    **{
        text: text for text in ("{", "}", "]", "{a}", "{1", "{1,x}", "{,2}", "{ 2}", "{}", "#", " ", "\u0085")
    },
    **{r"\R": "\r", r"\X": "a", r"\N": "b", r"\N{2}": "ab", r"\N{U+61}": "a", r"\cA": "\x01", r"\c!": "a"},
    **{r"\e": "\x1b", r"\a": "\a", r"\f": "\f", r"\t": "\t", r"\r": "\r", r"\011": "\t", r"\11": "\t"},
    **{r"\018": "\x018", r"\x9": "\t", r"\x414": "A4", r"\_": "_", r"[\b]": "\b", "(?x) a b#c": "ab"},
}
# What these match depends on where the search starts.
PERL_STEERING = words(r"\K \K \G (*SKIP) (*PRUNE) (*COMMIT) (*ACCEPT) (*THEN) (*F) (*SKIP)(*F)")
PERL_OPENINGS = words("(*NO_JIT) (*UCP) (*NO_START_OPT) (*NOTEMPTY) (*ANYCRLF) (*NO_AUTO_POSSESS)")


class PerlDrawer(Drawer):
    specials = "\\.*[^$+?{|()"

    def __init__(self, random, alphabet, utf8, may_steer):
        super().__init__(random, alphabet)
        self.utf8, self.may_steer = utf8, may_steer

    def quote(self, character):
        code = ord(character)
        if self.chance(0.9) or (code > 0x7F and not self.utf8):
            return super().quote(character)
        short = [rf"\x{code:02x}", rf"\{code:03o}"] if code < 0x100 else []
        return self.pick(*short, rf"\x{{{code:x}}}", rf"\o{{{code:o}}}", rf"\Q{character}\E")

    def draw_count(self):
        text, least, most = super().draw_count()
        filling = self.pick("(?#)", r"\E", r"\Q\E", " ") if self.chance(0.05) else ""
        return filling + text + self.pick("", "", "", "?", "+"), least, most

    def draw_class(self):
        inside, members = self.pick("]", "-", r"\E", "[") if self.chance(0.08) else "", ""
        for _ in range(self.pick(1, 1, 2, 3, 8)):
            first, last = sorted(self.random.choices(self.alphabet, k=2))
            low, high = ("\\" + each if each in "]-" else self.quote(each) for each in (first, last))
            name = self.pick(*PERL_CLASSES)
            text, held = self.pick(
                *[(low, first)] * 5,
                *[(f"{low}-{high}", first + last)] * 2,
                (name, PERL_CLASSES[name]),
                (f"[:{self.pick('', '', '^')}{self.pick(*CLASS_NAMES, 'word', 'ascii')}:]", OTHERS),
            )
            inside, members = inside + text, members + held
        if self.chance(0.2):
            return self.any_of(f"[^{inside}]", self.alphabet + OTHERS)
        return self.any_of(f"[{inside}{self.pick('', '', '', '-')}]", members)

    def draw_group(self, depth, opening=None):
        if self.chance(0.15):
            look = super().draw_group(depth, self.random.choice(PERL_LOOKS))
            return Piece(look.text + self.pick("", ".", ".*"), look.spell)
        return super().draw_group(depth, self.random.choice(PERL_GROUPS))

    def draw_look_behind(self):
        """It sees a word that is before the match, or one that the match has taken."""
        seen = [joined(self.draw_word()) for _ in range(self.pick(1, 1, 2))]
        inner = self.pick("", "", "", f"(?={joined(self.draw_word()).text})", "(?<=..)")
        look = f"(?<{self.pick('=', '=', '=', '!')}{'|'.join(each.text for each in seen)}{inner})"
        return Piece(self.pick("", "", ".+", ".") + look, lambda: self.random.choice(seen).spell())

    def draw_atom(self):
        if self.chance(0.08):
            return [self.draw_look_behind()]
        weights = [24, 8, 5, 4, 1, 1, 3 * bool(self.groups), self.may_steer]
        kind = self.random.choices(range(len(weights)), weights)[0]
        if kind == 0:
            return self.draw_word()
        if kind == 1:
            return [self.draw_class()]
        if kind == 2:
            return [self.any_of(*self.pick(*PERL_CLASSES.items(), *[(".", self.alphabet)] * 5))]
        if kind == 3:
            return [Piece(self.random.choice(PERL_ASSERTIONS))]
        if kind == 4:
            text, spelt = self.pick(*PERL_ODDITIES.items())
            return [Piece(text, lambda: spelt)]
        if kind == 5:
            word = self.noise(6)
            return [Piece(rf"\Q{word}\E", lambda: word)]
        if kind == 6:
            named = words(r"\k<n> \k{m} \k'o' (?P=n) .(?&n) .(?P>m)")
            return [
                self.draw_reference(*words(r"\N \N \gN \g{N} \g{-N} .(?N) .(?-N) .\g<N>"), self.pick(*named))
            ]
        return [Piece(self.random.choice(PERL_STEERING))]

    def draw(self):
        piece = super().draw()
        opening = self.random.choice(PERL_OPENINGS) if self.chance(0.02) else "(?i)" * self.chance(0.1)
        return Piece(opening + piece.text, piece.spell)


def draw_dense(random, is_perl, depth=0):
    """A short expression over three letters, with more structure than literals."""
    atoms = ["a", "a", "b", "b", "c", ".", "[ab]", "[^a]", r"\w", *[r"\b", "^", "$"] * (is_perl or not depth)]
    openings = ["(", "(", "(?:", "(?>", "(?=", "(?!"] if is_perl else ["("]
    text = ""
    for _ in range(random.choice([0, 1, 1, 2, 2, 3] if depth else [2, 3, 4])):
        atom = random.choice(atoms)
        if depth < 2 and random.random() < 0.35:
            branches = (draw_dense(random, is_perl, depth + 1) for _ in range(random.choice([1, 2, 2, 3])))
            atom = f"{random.choice(openings)}{'|'.join(branches)})"
        text += atom
        if atom not in (r"\b", "^", "$") and random.random() < 0.4:
            text += random.choice(["*", "*", "+", "+", "?", "{2}", "{2,}", "{0,2}"])
            text += random.choice(["", "", "", "?", "+"]) * is_perl
    return text


def all_lines(letters, longest):
    return ["".join(each) for size in range(longest + 1) for each in itertools.product(letters, repeat=size)]
