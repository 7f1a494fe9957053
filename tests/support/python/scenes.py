"""One small search, dressed for any set of flags: the files that those flags call for, and what it must print.

The entries and strings below are chosen so that every flag about matching changes what is found. A flag about
reading changes only how they are stored, so the reference gets the clean text and the clean list."""

import fnmatch
import gzip
import json
from typing import NamedTuple

import archiving
import naive_matchers
import naive_records
import naive_search
from command import to_bytes, to_text
from naive_keys import Entry, Keys
from naive_rules import Rules


class Row(NamedTuple):
    """Of a list. Without --list-column, only `ioc` is written."""

    ioc: str
    alias: str
    mask: str


ROWS = [
    Row("bad.example", "evil.test", "<host>"),
    Row("192.0.2.0/24", "", "<range>"),
    Row("GATTACA", "", ""),
    Row("cafe au lait", "", "<a\\b>"),
    Row("au lait chaud", "absent", "<milk>"),
    Row("thé", "", "<tea>"),
    Row("x(y|yz)+", "", "<signs>"),
    Row("never", "", "<never>"),
]
MORE_ROWS = [Row("plain", "words", "<more>")]

STRINGS = [
    "nothing",
    "cdn.bad.example:80 at 192.0.2.7",
    "GATTACA\r",
    "none",
    "plain words",
    "zero",
    "bad_example",
    "nil",
    "null",
    "not-bad.example BAD.EXAMPLE bad_example",
    "cafe au lait chaud",
    "un café au lait, the end",
    "cafe, au lait! cafe  au\tlait",
    "TGTAATC GATTACAT",
    "void",
    "xyz",
    "x(y|yz)+",
    "un thé",
    "-GATTACA",
    "bad.examples",
    "(cafe) au lait",
    "cafe au  lait",
    "192.0.2.70",
    "evil.test",
    "192.0.2.0/24",
    "TGTAATC",
    "TTACA",
    "Gattaca",
    "needle",
    "cafe au",
    "last",
]


class Scene:
    def __init__(self, words):
        """Each word is a flag in its short form, or `--name` or `--name=value`."""
        self.words = words
        self.rules = self.read_rules()
        self.files, self.links, self.stdin = {}, {}, b""
        self.arguments = list(words)
        self.entries, self.sources = [], []  # a source is None, or a list's name, a line, a row and a column
        self.texts = {}  # as they are once decoded, by the names that are printed
        self.add_lists()
        self.add_texts()

    def values(self, name):
        return [word.partition("=")[2] for word in self.words if word.partition("=")[0] == name]

    def value(self, name, default=""):
        return [default, *self.values(name)][-1]

    def has(self, *flags):
        return any(flag in self.words or self.values(flag) for flag in flags)

    def parts_of(self, name):
        return [part for value in self.values(name) for part in value.split(",")]

    def read_rules(self):
        letters = [word[1] for word in self.words if len(word) == 2]
        cases = [word for word in self.words if word in ("-i", "--no-ignore-case")]
        context = self.value("--context", 0)
        outputs = [name for name in ("json", "count-entries", "unmatched") if self.has(f"--{name}")]
        separator = "" if self.has("--no-group-separator") else self.value("--group-separator", "--") + "\n"
        return Rules(
            kind=self.value("--records", "jsonl" if self.has("--field") else "lines"),
            fields=self.values("--field"),
            normalize=self.parts_of("--normalize"),
            ngrams=int(self.value("--ngrams", 0)),
            kmers=int(self.value("--kmers", 0)),
            both_strands=self.has("--both-strands"),
            letters="".join(each for each in letters if each != "i" or cases[-1] == "-i"),
            output="".join(outputs),
            overlap=self.has("--overlap"),
            replace=self.value("--replace", None),
            passthru=self.has("--passthru"),
            colour=self.has("--color"),
            max_count=int(self.value("--max-count", 0)) or None,
            before=int(self.value("--before-context", context)),
            after=int(self.value("--after-context", context)),
            utf8_locale=True,
            word_chars=self.value("--word-chars"),
            strict=self.has("--strict"),
            group_separator=to_bytes(separator),
        )

    # The lists.

    def disguised(self, text):
        return text.replace(".", "[.]") if self.has("--list-format=feed") else text

    def spell_cell(self, text):
        return f" {self.disguised(text)}\t" if text and self.has("--trim") else self.disguised(text)

    def spell_list(self, rows):
        """The lines above the rows, and those of each row."""
        if self.has("--list-format=fasta"):
            bodies = [f"{self.spell_cell(row.ioc[:1])}\n{row.ioc[1:]}\n" for row in rows]
            return "", [f">{sequence_id(row)} a note\n{body}" for row, body in zip(rows, bodies)]
        if self.has("--list-format=jsonl"):
            cells = [
                {key: self.spell_cell(cell) for key, cell in row._asdict().items() if cell} for row in rows
            ]
            return "", [json.dumps(each) + "\n" for each in cells]
        comment = "# A feed\n" * self.has("--list-format=feed")
        if self.has("--list-column"):
            join = self.value("--list-separator", ",").join
            cells = [(self.spell_cell(row.ioc), self.spell_cell(row.alias), row.mask) for row in rows]
            return comment + join(Row._fields) + "\n", [join(each) + "\n" for each in cells]
        return comment, [self.spell_cell(row.ioc) + " ; why" * bool(comment) + "\n" for row in rows]

    def add_list(self, name, rows):
        text, spelt_rows = self.spell_list(rows)
        columns = [each for each in Row._fields if each in (self.values("--list-column") or ["ioc"])]
        for row, spelt in zip(rows, spelt_rows):
            for column in columns:
                if cell := getattr(row, column):
                    self.entries.append(
                        Entry(sequence_id(row) if self.has("--list-format=fasta") else cell, cell)
                    )
                    self.sources.append((name, text.count("\n") + 1, row, column))
            text += spelt
        self.files[name] = text

    def add_lists(self):
        if not self.has("--lists-in"):
            self.arguments.insert(0, "--file=list")
        for flag, _, value in (word.partition("=") for word in self.arguments):
            if flag == "--file":
                self.add_list(value, ROWS if value == "list" else MORE_ROWS)
            elif flag == "--lists-in":
                self.add_list(f"{value}/1", ROWS[:3])
                self.add_list(f"{value}/below/2", ROWS[3:])
            elif flag == "--regexp":
                self.entries.append(Entry(value, value))
                self.sources.append(None)
        if self.has("--replace-column"):
            self.rules.replace = [source and source[2].mask for source in self.sources]

    # The texts.

    def spell_text(self, strings):
        """A record has one string as its name, and the next as its sequence."""
        kind = self.rules.kind
        if kind == "lines":
            return b"".join(to_bytes(each) + self.rules.terminator for each in strings)
        records = []
        for name, body in zip(strings, [*strings[1:], "end"]):
            spellings = {
                "jsonl": json.dumps({"name": name, "seq": [body], "bad.example": 1}) + "\n",
                "fasta": f">{name}\n{body[:3]}\n{body[3:]}\n",
                "fastq": f"@{name}\n{body}\n+\n{'I' * len(to_bytes(body.rstrip()))}\n",
            }
            records.append(spellings[kind])
        return to_bytes("".join(records))

    def is_chosen(self, path):
        name = path.rpartition("/")[2]
        excluded = self.values("--exclude") + ["b.log"] * self.has("--exclude-from")
        in_excluded_folder = any(path.startswith(f"{folder}/") for folder in self.values("--exclude-dir"))
        is_included = fnmatch.fnmatch(name, self.value("--include", "*"))
        return is_included and name not in excluded and not in_excluded_folder

    def add_text(self, path, strings, pack=bytes, is_binary=False):
        """Under --archives, each file is an archive that has the text as its member."""
        text = b"\0" * is_binary + self.spell_text(strings)
        stored = pack(to_text(text).encode(self.value("--encoding", "utf-8")))
        is_piped = path == "a.log" and self.has("--label") and not self.has("--shard")
        file = f"{path}.tar" if self.has("--archives") else path
        name = self.value("--label") if is_piped else file
        if self.has("--archives"):
            stored, name = archiving.tar({path: stored}), f"{name}{{{path}}}"
        if self.is_chosen(path) or (is_piped and not self.has("--archives")):
            self.texts[name] = b"" if is_binary else text
        if is_piped:
            self.stdin = stored
        elif self.has("-R"):
            self.files[f"target{len(self.links)}"] = stored
            self.links[file] = f"target{len(self.links)}"
        else:
            self.files[file] = stored
        is_walked = self.has("-r", "-R", "--directories=recurse")
        self.arguments.append("-" if is_piped else file.partition("/")[0] if is_walked else file)

    def add_texts(self):
        has_nul = self.has("-a", "--binary-files=text") and not self.has("-z")
        self.add_text("a.log", STRINGS[:14] + ["a\0 GATTACA"] * has_nul)
        self.add_text("old/b.log", STRINGS[14:], bytes if self.has("--strict") else gzip.compress)
        self.add_text("c.txt", ["cafe au lait", "bad.example"])
        self.add_text("none.log", ["nothing", "at all"])
        if self.has("-I") and not self.has("-z"):
            self.add_text("binary.log", STRINGS[:3], is_binary=True)
        self.files["globs"] = "b.log\n"
        self.arguments += ["missing.log"] * self.has("-s") + ["/dev/null"] * self.has("--devices=skip")

    # The result.

    def add_json_keys(self, told):
        source = next(self.sources[at] for at, each in enumerate(self.entries) if each.name == told["entry"])
        is_table = self.has("--list-column") and not self.has("--list-format=jsonl")
        fields = {}
        if is_table and source:
            fields = {
                key: self.disguised(cell) for key, cell in source[2]._asdict().items() if key != source[3]
            }
        if is_table:
            told["fields"] = fields
        if "sources" in self.parts_of("--json"):
            told["sources"] = [{"list": source[0], "line": source[1], "fields": fields}] if source else []
        if "text" in self.parts_of("--json"):
            records, _ = naive_records.records_of(self.texts[told["file"]], self.rules)
            data = [record.data for record in records if record.start <= told["offset"]][-1]
            has_cr = data.endswith(b"\r\n") and not self.rules.strict
            told["text"] = to_text(data[: -1 - has_cr])

    def expected(self):
        """The output, which under --json is a list of objects, and the status."""
        matcher = naive_matchers.Expressions if self.rules.has("EGP") else Keys
        keys = (naive_matchers.Hosts if self.has("--hosts") else matcher)(self.entries, self.rules)
        outcome = naive_search.search_by(keys, self.texts, self.has("--list-format=jsonl"), is_alone=False)
        if self.has("-q"):
            return [] if self.has("--json") else "", outcome.status()
        for told in outcome.out if self.has("--json") else []:
            self.add_json_keys(told)
        out = outcome.out if self.has("--json") else to_text(outcome.out or b"")
        return out, 2 if self.has("-s") else outcome.status()


def sequence_id(row):
    return f"s{[*ROWS, *MORE_ROWS].index(row)}"
