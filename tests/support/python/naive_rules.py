"""The flags of a search by their meaning, as naive_search.py takes them, and as the command does."""

from dataclasses import dataclass

# For GREP_COLORS: only matches are painted.
COLOURS = "ms=1:mc=1:fn=:ln=:bn=:se=:ne"


@dataclass
class Rules:
    kind: str = "lines"
    fields: tuple = ()
    normalize: tuple = ()
    ngrams: int = 0
    kmers: int = 0
    both_strands: bool = False
    letters: str = ""  # the short flags without a value, as in "iw"
    output: str = ""  # "json", "count-entries" or "unmatched"
    overlap: bool = False
    replace: object = None  # a text, or a list with one for each entry
    passthru: bool = False
    colour: bool = False
    max_count: object = None
    before: int = 0
    after: int = 0
    utf8_locale: bool = False

    # These are left out of `flags`.
    word_chars: str = ""
    strict: bool = False
    group_separator: bytes = b"--\n"

    def has(self, letters):
        return any(letter in self.letters for letter in letters)

    @property
    def parts(self):
        return {*self.normalize, *(["space"] if self.ngrams else [])}

    @property
    def follows_unicode(self):
        return self.utf8_locale or self.kind == "jsonl" or bool(self.parts)

    @property
    def is_sequence(self):
        return self.kind in ("fasta", "fastq")

    @property
    def terminator(self):
        return b"\0" if self.has("z") else b"\n"

    def replacement(self, match):
        return self.replace if isinstance(self.replace, str) else self.replace[next(iter(match.owners))]

    def flags(self):
        values = {
            "records": self.kind != "lines" and self.kind,
            "normalize": ",".join(self.normalize),
            "ngrams": self.ngrams,
            "kmers": self.kmers,
            "color": self.colour and "always",
            "max-count": self.max_count,
            "before-context": self.before,
            "after-context": self.after,
        }
        switches = {"both-strands": self.both_strands, "overlap": self.overlap, "passthru": self.passthru}
        return [
            *(f"-{letter}" for letter in self.letters),
            *(f"--{name}={value}" for name, value in values.items() if value),
            *(f"--{name}" for name, is_on in (switches | {self.output: self.output}).items() if is_on),
            *(f"--field={name}" for name in self.fields),
            *([] if self.replace is None else [f"--replace={self.replace}"]),
        ]
