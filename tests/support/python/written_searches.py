"""Small searches with their answers written out. GNU grep gives the same, with any input here."""

from dataclasses import dataclass, field

from command import UTF8


@dataclass(frozen=True)
class Example:
    """The files `list` and `text` are searched with these flags, and then any `others`."""

    flags: str
    entries: str
    text: str
    out: str
    status: int = 0
    locale: str = "C"
    others: dict = field(default_factory=dict)
    env: dict = field(default_factory=dict)
    binary: bool = False  # standard error says that a binary file matches

    def run(self, command, more_flags=""):
        command.write({"list": self.entries, "text": self.text} | self.others)
        arguments = f"{more_flags} {self.flags} -f list text {' '.join(self.others)}"
        return command(arguments, locale=self.locale, env=self.env)


def utf8(*fields, **named):
    return Example(*fields, locale=UTF8, **named)


SELECTION = {
    "a line with any entry is printed once": Example(
        "", "tin\nzinc\n", "tin zinc tin\nlead\nzincs\n", "tin zinc tin\nzincs\n"
    ),
    "no match gives status 1": Example("", "gold\n", "gol\nd\nGOLD\n", "", 1),
    "an empty text has no line": Example("-v", "gold\n", "", "", 1),
    "a missing last newline is added": Example(
        "-in", "yew\n", "YEW\nbox\nan old Yew", "1:YEW\n3:an old Yew\n"
    ),
    "the last entry needs no newline": Example("", "pear\nlime", "lime\nlim\n", "lime\n"),
    "no character of an entry is special": Example(
        "-n",
        "\\Ea|b\n^.*$\n(?i)[\n#x\n",
        "b\n\\Ea|b\nany\n=^.*$=\n(?i)[\n#x\n",
        "2:\\Ea|b\n4:=^.*$=\n5:(?i)[\n6:#x\n",
    ),
    "equal entries match once": Example("-o", "rye\nrye\nrye\n", "rye rye\n", "rye\nrye\n"),
    "an entry may hold a NUL": Example("-an", "p\0q\n", "p\np\0r\np\0q\n", "3:p\0q\n"),
    "an entry may hold any byte": Example(
        "-ob", "\udc80\udcf5\x01\n", "..\udc80\udcf5\x01\n", "2:\udc80\udcf5\x01\n"
    ),
    "a long entry is compared to its last byte": Example(
        "-c", "xyz" * 9000 + "!\n", "xyz" * 9001 + "?\n" + "xyz" * 9001 + "!\n", "1\n"
    ),
    "-v selects the other lines": Example("-vn", "tin\n", "tin\n\nlead\nsatin", "2:\n3:lead\n"),
    "-v with every line matched gives status 1": Example("-v", "n\n", "tin\nzinc\n", "", 1),
    "an empty -e matches every line": Example("-n -e ''", "tin\n", "a\n\n", "1:a\n2:\n"),
    "-e splits at newlines and adds to -f": Example(
        "-e 'up\nin' -e on", "at\n", "up\nby\nin\non\nat\n", "up\nin\non\nat\n"
    ),
}

LONGEST = {
    "-o takes the longest in any list order": Example(
        "-ob", "sea\nseaside\nseas\n", "seasid seaside sear\n", "0:seas\n7:seaside\n15:sea\n"
    ),
    "-o follows the text and not the list": Example("-o", "1\n2\n33\n3\n", "33321\n", "33\n3\n2\n1\n"),
    "-o takes the first start and not the first end": Example(
        "-ob", "ante\nlanterns\n", "a lanterns\n", "2:lanterns\n"
    ),
    "-o goes on after the match and drops overlaps": Example(
        "-ob", "ice age\nage old\nold\n", "ice age old\n", "0:ice age\n8:old\n"
    ),
    "-o is not misled by a prefix that recurs": Example(
        "-ob", "ta\ntartan\n", "tartar tartan\n", "0:ta\n3:ta\n7:tartan\n"
    ),
    "-o cuts a run into whole entries": Example("-ob", "uuu\nuu\n", "uuuuuuuu\n", "0:uuu\n3:uuu\n6:uu\n"),
    "-o prints nothing for an empty entry": Example("-on -e ''", "b\n", "a\nab\n", "2:b\n"),
    "-o with -v prints nothing": Example("-ov", "b\n", "a\nb\n", ""),
}

WORDS = {
    "-w falls back to a shorter entry": Example(
        "-owb", "dock 7\ndock\n", "dock 71 dock 7\n", "0:dock\n8:dock 7\n"
    ),
    "-w tries a match that overlaps a rejected one": Example(
        "-owb", "new moo\nmoon\n", "a new moon\n", "6:moon\n"
    ),
    "-w finds a phrase inside the start of another": Example(
        "-ow", "cold sea air\nsea salt\n", "cold sea salt\n", "sea salt\n"
    ),
    "-w tries every occurrence in a line": Example(
        "-wnob", "is\nisle\n", "this isles mist is\nfish\n", "1:16:is\n"
    ),
    "-w looks at neighbours and not at the entry": Example(
        "-wn", "+1\n", "+1\nx=+1\n2+1\n+10\n", "1:+1\n2:x=+1\n"
    ),
    "-w lets punctuation matches touch": Example("-owb", "*\n", "***\n", "0:*\n1:*\n2:*\n"),
    "-w holds for each entry with digits and underscores": Example(
        "-w", "up\nin\non\n", "cup\npint\nonly\nin_\n9in\n(in)\n", "(in)\n"
    ),
    "-w ends a word at a dot or hyphen": Example(
        "-wn", "mail.test\n", "a.mail.test.b\ne-mail.test\nemail.test\n", "1:a.mail.test.b\n2:e-mail.test\n"
    ),
    "-w takes accented letters as letters": utf8("-wn", "se\n", "Käse\nseñor\n„se“\n", "3:„se“\n"),
    "-w rejects an inflected Cyrillic word": utf8("-owb", "дом\n", "дома дом\n", "9:дом\n"),
    "-w takes Chinese and astral letters as letters": utf8(
        "-wn", "火车\n", "坐火车\n火车2\n「火车」\n𐐀火车\n🚂火车\n", "3:「火车」\n5:🚂火车\n"
    ),
    "-w knows only ASCII in the C locale": Example("-wc", "se\n", "Käse\nseñor\nset\n", "2\n"),
    "-w with an empty entry needs a place between non-words": Example(
        "-wn -e ''", "q\n", "\nab\na b\na  b\nab.\n", "1:\n4:a  b\n5:ab.\n"
    ),
}

CASE = {
    "-i prints the text's own case": Example("-io", "oSlo\n", "OSLO oslo Osl\n", "OSLO\noslo\n"),
    "-i pairs only letters": Example("-in", "a[@\n", "a{@\nA[`\nA[@\n", "3:A[@\n"),
    "-i knows only ASCII in the C locale": Example("-in", "öl\n", "Öl\nöL\n", "2:öL\n"),
    "-i folds Cyrillic and Greek": utf8(
        "-in", "ЁЖ\nοδός\n", "ёж\nеж\nΟΔΌΣ\nοδόσ\n", "1:ёж\n3:ΟΔΌΣ\n4:οδόσ\n"
    ),
    "-i folds all of a long entry": utf8(
        "-in",
        "größenänderungsübersicht\n",
        "GRÖßENÄNDERUNGSÜBERSICHT\ngrößenänderungsubersicht\n",
        "1:GRÖßENÄNDERUNGSÜBERSICHT\n",
    ),
    "-i folds four-byte letters": utf8("-iob", "𐐨x\n", "-𐐀X\n", "1:𐐀X\n"),
    "-i finds a long s for an ASCII entry": utf8("-iob", "sass\n", "ſaſſ SASS\n", "0:ſaſſ\n8:SASS\n"),
    "-i finds ASCII for an entry with a long s": utf8("-iob", "ſo\n", "So so\n", "0:So\n3:so\n"),
    "-i keeps the Kelvin sign from k": utf8(
        "-in", "ok\n\u212am\n", "o\u212a\nOK\nkm\n\u212aM\n", "2:OK\n4:\u212aM\n"
    ),
    "-i keeps sharp s from ss and its capital": utf8("-in", "fuß\n", "FUSS\nFUẞ\nFUß\n", "3:FUß\n"),
    "-i pairs dotless i and leaves dotted I alone": utf8(
        "-ixn", "iz\nİt\n", "ız\nIZ\nİZ\nit\nİT\n", "1:ız\n2:IZ\n5:İT\n"
    ),
    "-i keeps offsets after letters that change length": utf8("-iwob", "bay\n", "İıſ ɐ BAY\n", "10:BAY\n"),
}

WHOLE_LINES = {
    "-x holds for each entry": Example(
        "-x", "one\ntwo\nsix\n", "one more\ntwo\nforty-two\nby six\nsix", "two\nsix\n"
    ),
    "-xv is a set difference": Example("-xv", "a\nab\nabcd\n", "a\nabc\nab\nb\nabcde\n", "abc\nb\nabcde\n"),
    "-x with an empty entry selects empty lines": Example(
        "-xn", "\nnut\n", "nut\n\n \nnuts\n", "1:nut\n2:\n"
    ),
    "-xo prints each line once": Example("-xo", "rye\noat\n", "rye\noats\noat\n", "rye\noat\n"),
    "-x wins over -w": Example("-xw", "rye\n", "rye bread\nrye\n", "rye\n"),
}

RECORDS = {
    "-z ends lines at NUL": Example("-zn", "b\nd\n", "a\nb\0c\0d", "1:a\nb\x003:d\0"),
    "-zx wants the whole record": Example("-zxb", "b\n", "a\nb\0b\n\0b\0", "7:b\0"),
    "-zo ends each match with NUL": Example("-zow", "b\n", "a\nb\nbb b\0", "b\0b\0"),
}

BINARY = {
    "a NUL withholds every line": Example("", "cog\n", "cog\nx\0\n", "", binary=True),
    "a binary file without a match is silent": Example("", "cog\n", "x\0\n", "", 1),
    "-a reads on past a NUL": Example("-an", "cog\n", "\0\ncog\0s\ncog\n", "2:cog\0s\n3:cog\n"),
    "-c counts with NUL as a line end": Example("-c", "cog\n", "cog\0cog\0\ncog cog\n", "3\n"),
    "-x takes NUL as a line end": Example("-xc", "cog\n", "a\0cog\0b\n", "1\n"),
    "-I takes a binary file as unmatched": Example(
        "-Ic", "cog\n", "cog\n\0", "text:0\nmore:1\n", others={"more": "cog\n"}
    ),
    "-l names a binary file": Example("-l", "cog\n", "\0cog\n", "text\n"),
    "a stray byte withholds only its line": utf8(
        "-n", "cog\n", "cog\ncog \udce9\ncogs\n", "1:cog\n3:cogs\n", binary=True
    ),
    "a stray byte in another line does no harm": utf8("", "cog\n", "\udce9\ncog\n", "cog\n"),
    "-o prints a valid match beside a stray byte": utf8("-o", "cog\n", "\udce9 cog\n", "cog\n"),
    "-a prints a line with a stray byte": utf8("-a", "cog\n", "cog \udce9\n", "cog \udce9\n"),
    "no byte is stray in the C locale": Example("", "cog\n", "cog \udce9\n", "cog \udce9\n"),
}

TWO_MORE = {"none": "dry\n", "empty": ""}
SUMMARIES = {
    "-c counts lines even with -o": Example("-co", "la\nli\n", "la la li\nlo\nli", "2\n"),
    "-cv counts the other lines": Example("-cv", "la\n", "la\nlo\n\nli", "3\n"),
    "-c prints zeros": Example("-c", "wet\n", "wet\n", "text:1\nnone:0\nempty:0\n", others=TWO_MORE),
    "-c stops at -m": Example("-c -m2", "a\n", "a\na\na\n", "2\n"),
    "-l wins over -c": Example("-lc", "wet\n", "wet\nwet\n", "text\n", others=TWO_MORE),
    "-lv names files with an unmatched line": Example("-lv", "wet\n", "wet\n", "none\n", others=TWO_MORE),
    "-L names files without a match": Example("-L", "wet\n", "wet\n", "none\nempty\n", others=TWO_MORE),
    "-L takes its status from the lines": Example("-L", "wet\n", "dry\n", "text\n", 1),
    "-L may succeed and print nothing": Example("-L", "wet\n", "wet\n", ""),
    "-q wins over -c and -l": Example("-qcl", "wet\n", "dry\nwet\n", ""),
    "-m counts in each file": Example(
        "-m2", "a\n", "a1\na2\na3\n", "text:a1\ntext:a2\nmore:a4\n", others={"more": "a4\n"}
    ),
    "-m counts lines and not matches": Example("-om1", "a\n", "a a\na\n", "a\na\n"),
    "-m counts unmatched lines under -v": Example("-vm1", "a\n", "a\nb\nc\n", "b\n"),
    "a negative -m is no limit": Example("-m -1", "a\n", "a\na\n", "a\na\n"),
}

PREFIXES = {
    "prefixes are name then line then offset": Example("-bnH", "b\n", "a\nab\n", "text:2:2:ab\n"),
    "-h drops the names": Example("-h", "a\n", "a1\n", "a1\na2\n", others={"more": "a2\n"}),
    "-Z ends a name with NUL": Example("-ZHn", "a\n", "a\n", "text\x001:a\n"),
    "-Z ends a listed name with NUL": Example("-Zl", "a\n", "a\n", "text\0"),
    "-T pads numbers to the file's size": Example("-Tnb", "b\n", "aaaaaaaaaa\nb\n", " 2:11:\tb\n"),
}

NINE = "1\n2\n3 x\n4\n5\n6\n7\n8 x\n9\n"
CONTEXT = {
    "-A adds later lines": Example("-nA1", "x\n", NINE, "3:3 x\n4-4\n--\n8:8 x\n9-9\n"),
    "-B stops at the first line": Example(
        "-bB3", "x\n", NINE, "0-1\n2-2\n4:3 x\n--\n10-5\n12-6\n14-7\n16:8 x\n"
    ),
    "groups that touch are joined": Example("-C2", "x\n", NINE, NINE),
    "-C0 still separates groups": Example("-C0", "x\n", NINE, "3 x\n--\n8 x\n"),
    "the separator can be chosen": Example("-0 --group-separator='~ ~'", "x\n", NINE, "3 x\n~ ~\n8 x\n"),
    "records come out whole without a separator": Example(
        "-wA1 --no-group-separator", "g1\ng3\n", ">g1\nAC\n>g12\nGG\n>g3\nTA\n", ">g1\nAC\n>g3\nTA\n"
    ),
    "files are separate groups": Example(
        "-A1", "x\n", "x\ny\n", "text:x\ntext-y\n--\nmore:x\n", others={"more": "x\n"}
    ),
    "-v has matched lines as context": Example(
        "-vn -B1", "x\n", "x\nx\na\nx\nx\nb\n", "2-x\n3:a\n--\n5-x\n6:b\n"
    ),
    "a match after the last of -m is only context": Example("-n -m1 -A1", "x\n", "x\nx\ny\n", "1:x\n2-x\n"),
    "-o keeps the separators of context": Example("-o -A1", "x\n", NINE, "x\n--\nx\n"),
}


def painted(code, text, erase="\x1b[K"):
    return f"\x1b[{code}m{erase}{text}\x1b[m{erase}"


RED_X = painted("01;31", "x")
COLON = painted("36", ":")
COLOURS = {
    "colour marks each longest match": Example(
        "--color=always", "x\nxx\n", "axxxb\n", f"a{painted('01;31', 'xx')}{RED_X}b\n"
    ),
    "colour marks the prefixes": Example(
        "--color=always -Hno",
        "x\n",
        "ax\n",
        f"{painted('35', 'text')}{COLON}{painted('32', '1')}{COLON}{RED_X}\n",
    ),
    "colour marks matches in the context of -v": Example(
        "--color=always -vA1", "x\n", "a\nx\n", f"a\n{RED_X}\n"
    ),
    "GREP_COLORS chooses the colours": Example(
        "--color=always -b",
        "x\n",
        "x\n",
        f"{painted('33', '0', '')}:{painted('4', 'x', '')}\n",
        env={"GREP_COLORS": "ms=4:bn=33:se=:ne"},
    ),
}

GROUPS = [
    SELECTION,
    LONGEST,
    WORDS,
    CASE,
    WHOLE_LINES,
    RECORDS,
    BINARY,
    SUMMARIES,
    PREFIXES,
    CONTEXT,
    COLOURS,
]
EXAMPLES = {name: example for group in GROUPS for name, example in group.items()}
