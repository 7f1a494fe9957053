"""Random flags, lists and texts, from few characters so that matches are many and overlap.

A search is drawn freely, and dropped only if it meets a documented difference from GNU grep."""

import re
from dataclasses import dataclass, field

from command import PIPE_SIZE, UTF8, tiny_chunks, to_bytes

ALPHABETS = [
    "ab",
    "ab ",
    "aAbB -",
    "abcAB_1 .-\t",
    "abcdefghijklmnopqrstuvwxyzE  ",
    "a\\.*[^$ ",
    "aéÉя Я-«",
    "sSſkK\u212aiIıİ ",
    "σςΣßẞµμǆǅ ",
    "a中，😀𐐀𐐨 ",
    "ɐⱯⱥȺa-",
]
LONG_TEXT = 150_000  # past the 96 KiB that are held to look for a NUL, and past one read from a pipe
STRAY_BYTES = ["\udcff", "\udc80", "\udcc3", "\udce4\udcb8"]
COLOUR_SETTINGS = ["", "", "mt=4:ne", "sl=1:cx=2:mc=35", "rv:sl=1:cx=2", "ms=:fn=:ln=7:bn=8:se="]

# The chance of each, and its spellings.
FLAGS = [
    (0.30, ["-i", "--ignore-case"]),
    (0.30, ["-w", "--word-regexp"]),
    (0.15, ["-x", "--line-regexp"]),
    (0.25, ["-v", "--invert-match"]),
    (0.30, ["-o", "--only-matching"]),
    (0.35, ["-n", "--line-number"]),
    (0.30, ["-b", "--byte-offset"]),
    (0.12, ["-c", "--count"]),
    (0.04, ["-l", "--files-with-matches"]),
    (0.04, ["-L", "--files-without-match"]),
    (0.02, ["-q", "--quiet", "--silent"]),
    (0.10, ["-H", "--with-filename"]),
    (0.08, ["-h", "--no-filename"]),
    (0.08, ["-T", "--initial-tab"]),
    (0.06, ["-Z", "--null"]),
    (0.10, ["-z", "--null-data"]),
    (0.15, ["-a", "--text", "--binary-files=text"]),
    (0.05, ["-I", "--binary-files=without-match"]),
    (0.02, ["--binary-files=binary"]),
    (0.03, ["-s", "--no-messages"]),
    (0.02, ["-U", "--binary"]),
    (0.02, ["--no-ignore-case"]),
    (0.03, ["--line-buffered"]),
    (0.04, ["--label=piped"]),
    (0.15, ["--color=always"]),
    (0.15, ["-m{}", "--max-count={}"]),
    (0.12, ["-A{}", "--after-context={}"]),
    (0.12, ["-B{}", "--before-context={}"]),
    (0.08, ["-C{}", "--context={}", "-{}"]),
    (0.04, ["--group-separator=", "--group-separator=%%"]),
    (0.04, ["--no-group-separator"]),
]


@dataclass
class Search:
    strict: bool
    locale: str
    flags: dict  # from the first spelling in FLAGS to the word that is passed
    entries: list
    texts: list = field(default_factory=list)
    arguments: list = field(default_factory=list)
    own_flags: list = field(default_factory=list)  # those that grep does not have
    files: dict = field(default_factory=dict)
    stdin: str = ""
    stdin_is_file: bool = False
    env: dict = field(default_factory=dict)

    def has(self, *flags):
        return any(flag in self.flags for flag in flags)

    def run(self, command, more_flags=()):
        arguments = [*more_flags, *self.arguments]
        if not self.stdin_is_file:
            return command(arguments, stdin=self.stdin, locale=self.locale, env=self.env)
        with open(command.folder / "input", "rb") as file:
            return command(arguments, stdin=file, locale=self.locale, env=self.env)


def draw_word(random, alphabet, shortest, longest):
    return "".join(random.choices(alphabet, k=random.randint(shortest, longest)))


def draw_entries(random, alphabet):
    """The sizes reach each matching method: a few entries or hundreds, short, long or mixed."""
    shortest, longest = random.choice([(1, 2), (1, 4), (2, 6), (4, 9), (1, 20), (8, 40)])
    stem = draw_word(random, alphabet, 0, 12) if random.random() < 0.15 else ""
    count = random.choices([0, 1, 2, 4, 12, 70, 400], [1, 12, 12, 20, 15, 6, 3])[0]
    entries = [stem + draw_word(random, alphabet, shortest, longest) for _ in range(count)]
    entries += [entry[: random.randint(1, len(entry))] for entry in entries if random.random() < 0.15]
    if random.random() < 0.06:
        entries.append("")
    random.shuffle(entries)
    return entries


def draw_line(random, alphabet, entries):
    parts = []
    for _ in range(random.choices([0, 1, 2, 5, 40], [2, 8, 5, 5, 1])[0]):
        entry = random.choice(entries or [""])
        choices = [entry, entry.swapcase(), entry[:-1], draw_word(random, alphabet, 1, 6), " "]
        parts += random.choices(choices, [4, 1, 1, 5, 2])
    return "".join(parts)


def draw_text(random, alphabet, entries, ends):
    lines = [draw_line(random, alphabet, entries) for _ in range(random.choice([0, 1, 3, 10, 10, 40, 150]))]
    text = "".join(line + random.choice(ends) for line in lines)
    text = text[: PIPE_SIZE // 4]  # so that a NUL is in the first read, for grep too
    return text[:-1] if random.random() < 0.2 else text


def draw_inputs(random, search):
    """Puts the texts in files and on standard input, and returns the operands."""
    names = [f"text{index}" for index in range(len(search.texts))]
    if random.random() < 0.3:
        names[random.randrange(len(names))] = "-"
    for name, text in zip(names, search.texts):
        if name == "-":
            search.stdin, search.stdin_is_file = text, random.random() < 0.3
        search.files["input" if name == "-" else name] = text
    if random.random() < 0.04:
        names.insert(random.randint(0, len(names)), random.choice(["missing", "."]))
    return [] if names == ["-"] and random.random() < 0.5 else names


def draw_list_flags(random, search):
    """Divides the entries among -e and one or two files."""
    inline = [entry for entry in search.entries[: random.choice([0, 0, 0, 1, 3])] if "\0" not in entry]
    filed = [entry for entry in search.entries if entry not in inline]
    if not search.strict:  # by default a file's blank lines are skipped
        inline += [entry for entry in filed if not entry.strip(" \t")]
        filed = [entry for entry in filed if entry.strip(" \t")]
    cut = random.choice([len(filed), random.randint(0, len(filed))])
    flags = [f"--regexp={entry}" for entry in inline]
    for name, part in [("list", filed[:cut]), ("more", filed[cut:])]:
        if part or not flags:
            last_end = "" if part and part[-1] and random.random() < 0.2 else "\n"
            search.files[name] = "\n".join(part) + last_end if part else ""
            flags.append(f"-f{name}")
    return flags


def draw_freely(random):
    strict = random.random() < 0.6
    flags = {
        spellings[0]: random.choice(spellings).format(random.choice([0, 1, 1, 1, 2, 2, 3, 12]))
        for chance, spellings in FLAGS
        if random.random() < chance
    }
    alphabet = list(random.choice(ALPHABETS))
    if strict and random.random() < 0.1:
        alphabet += random.choice(["\r", "\ufeff", "\0"])
    strays = [random.choice(STRAY_BYTES)] if random.random() < 0.12 else []
    entries = draw_entries(random, alphabet + (strays if random.random() < 0.3 else []))
    search = Search(strict, random.choice(["C", UTF8]), flags, entries)

    ends = ["\0", "\0", "\n"] if search.has("-z") else ["\n"] * 9 + ["\0"] * (random.random() < 0.1)
    count = random.choice([1, 1, 1, 2, 3, 7])
    search.texts = [draw_text(random, alphabet + strays, entries, ends) for _ in range(count)]
    long = random.random() < 0.04 and not any("\0" in text and not search.has("-z") for text in search.texts)
    if long:
        search.texts[0] *= 1 + LONG_TEXT // max(1, len(search.texts[0]))

    words = [*flags.values(), *draw_list_flags(random, search)]
    random.shuffle(words)
    cut = random.choice([len(words), random.randint(0, len(words))])
    search.arguments = [*words[:cut], *draw_inputs(random, search), *words[cut:]]
    search.own_flags = ["--strict"] * strict + [f"--threads={random.choice([1, 2, 3, 8])}"]
    search.env = {"GREP_COLORS": random.choice(COLOUR_SETTINGS)}
    if long:
        search.env |= tiny_chunks(random.choice([5000, 70_000]), random.choice([500, 100_000]))
    elif random.random() < 0.8:
        search.env |= tiny_chunks(random.choice([1, 64, 100, 257, 4096]), random.choice([1, 2, 7, 1000]))
    return search


def is_valid(text):
    try:
        to_bytes(text).decode()
    except UnicodeDecodeError:
        return False
    return True


def words_may_touch(search):
    """Whether one match can end in a word character just where another starts without one."""
    word = re.compile(r"\w", 0 if search.locale == UTF8 else re.ASCII)
    entries = [entry for entry in search.entries if entry]
    return any(word.match(entry[-1]) for entry in entries) and not all(map(word.match, entries))


def a_word_starts_a_longer_entry(search):
    entries = {entry.upper() for entry in search.entries}
    return any(entry[: gap.start()] in entries for entry in entries for gap in re.finditer(r"\W", entry))


def meets_a_difference(search):
    """test_differences.py pins what manygrep does in each of these."""
    has, utf8 = search.has, search.locale == UTF8
    entries, text = "".join(search.entries), "\n".join(search.texts)
    shows_matches = has("-o", "--color=always")
    words = has("-w") and not has("-x")
    withholds = not has("-a") or has("-I", "--binary-files=binary")
    binary = ("\0" in text and not has("-z")) or (utf8 and not is_valid(text))
    return any(
        [
            words and shows_matches and words_may_touch(search),
            words and utf8 and "" in search.entries and (has("-i") or not text.isascii()),
            words and utf8 and has("-i") and shows_matches and a_word_starts_a_longer_entry(search),
            has("-w") and has("-x") and shows_matches,
            utf8 and has("-i") and (has("-w") or shows_matches) and "ɐ" in entries.lower(),
            has("-z") and "\0" in entries,
            withholds and binary and has("-A{}", "-B{}", "-C{}"),
            withholds and utf8 and has("-o") and not is_valid(entries),
            "-12" in search.arguments[1:],
        ]
    )


def draw_search(random):
    while meets_a_difference(search := draw_freely(random)):
        pass
    return search
