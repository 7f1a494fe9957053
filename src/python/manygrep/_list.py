"""The class List."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, Literal, Protocol, cast, overload

import numpy as np

from . import _columns, _device, _files, _replacing
from ._files import File, Files, Reading, Selecting, Wanted, Writable
from ._native import NativeList
from ._options import Loading, Options, complete, names, translate
from ._records import Entry, Finding, Record, Source, to_findings, to_records, to_source
from ._replacing import Replacement
from ._results import KINDS, MATCH, NO_MATCHES, Kind, Mask, Matches, Tallies
from ._warnings import Heard, InputWarning, hearing, to_warning

if TYPE_CHECKING:
    from typing import Unpack

# Users store pickles. Every later release must read this form and the earlier ones. A new form takes the
# next number.
_PICKLE_VERSION = 2
_ALL = KINDS["all"]


class ArrowColumn(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class List(Generic[Entry]):
    """Entries, and the tables that find them. A list never changes, and any thread may search with it.

    The entries are all str or all bytes, in an iterable or an Arrow column. None may be empty.

    Options:
        ignore_case, whole_words, whole_lines: as grep's -i, -w and -x.
        word_chars: with whole_words, more characters that belong to words, such as ".-".
        utf8: case and words are Unicode's (the default) rather than ASCII's.
        strict: CR and BOM are ordinary bytes, in whole lines and in list files.
        syntax: "basic", "extended" or "perl" makes the entries expressions, as -G, -E and -P do.
        hosts: the entries are domains, addresses and ranges, and match as what they are.
        normalize: any of "accents", "punct" and "space", which then do not matter to a match.
        ngrams, kmers: an entry matches through each run of so many of its words, or bytes.
        both_strands: the reverse complement of a sequence matches too.
        records, fields: texts are "jsonl", "fasta" or "fastq", and only these fields are searched.
        null_data: the lines of a text end at NUL, as under -z.
        engine: "auto" (the default), "cpu" or "gpu".
        threads: at most so many for the build and for each search; by default, all cores.
        devices: CUDA's numbers of the GPUs to use; by default, the first that is usable.
    """

    __module__ = "manygrep"  # for pickles, which must not depend on the package's private files

    def __init__(self, entries: Iterable[Entry] | ArrowColumn, **options: Unpack[Options]) -> None:
        self._options = complete(options)
        rows = _columns.join_entries(entries)
        self._is_str = rows.is_str
        self._files: tuple[tuple[bytes, bytes], ...] | None = None
        self._loading = Loading()
        with hearing() as self._heard:
            self._build(*rows[:3], self._heard)

    def _build(self, data: object, offsets: object, offset_width: int, heard: list[Heard]) -> None:
        self._native = NativeList(
            data, offsets, offset_width, *translate(self._options, self._loading), heard
        )
        self._usual_kind = _ALL if self._options["syntax"] == "fixed" else KINDS["leftmost-longest"]

    @classmethod
    def from_file(
        cls,
        path: Files,
        *,
        trim: bool = False,
        format: Literal["lines", "jsonl", "fasta", "feed"] = "lines",
        columns: str | int | Iterable[str] | Iterable[int] = (),
        replacement_column: str | int | None = None,
        separator: str | None = None,
        sources: bool = False,
        **options: Unpack[Options],
    ) -> List[str]:
        """Reads list files as `manygrep -f` does: a path, a folder, a binary file, or an iterable of them.

        `trim` strips white space from the edges of entries. With `columns`, by name or by number from 1, the
        files are tables, or JSON Lines with entries at those keys. `sources` lets the method of that name work.
        """
        self: List[str] = object.__new__(cast(Any, cls))
        self._options = complete(options)
        self._is_str = True
        replacing = None if replacement_column is None else names([replacement_column])[0]
        self._loading = Loading(bool(trim), format, names(columns), replacing, separator, bool(sources))
        files = _files.read_lists(path)
        with hearing() as self._heard:
            self._build(files, None, 0, self._heard)
        # A pickle needs the files, unless the entries tell all.
        self._files = None if self._loading == Loading(bool(trim)) else files
        return self

    @property
    def warnings(self) -> list[InputWarning]:
        """Those that were given while the list was made."""
        return [to_warning(each) for each in self._heard]

    def sources(self, index: int | np.integer[Any]) -> list[Source]:
        """Each line of the list's files that holds this entry, with the other cells of its row."""
        place = range(len(self))[operator.index(index)]
        return [to_source(*each) for each in self._native.sources(place)]

    def find(self, text: object, *, kind: Kind | None = None) -> Matches:
        """The matches in a str, a buffer or an array on a GPU, as an array of (offset, length, entry).

        They come by offset, then length. Both count characters in a str, and bytes in anything else.
        `kind` is "all" for every occurrence, or "leftmost-longest" for those that `grep -o` prints.
        The default is "all", except for expressions, which have only the other kind.
        """
        if type(text) is not str and hasattr(text, "__cuda_array_interface__"):
            return _device.find(self._native, text, self._usual_kind if kind is None else KINDS[kind])
        found = self._native.search_text(text, self._usual_kind if kind is None else KINDS[kind], None)
        return NO_MATCHES if found is None else np.frombuffer(found, MATCH)

    def find_file(
        self, file: File, *, kind: Kind | None = None, decode: bool = True, encoding: str | None = None
    ) -> Matches:
        """As `find`, in a path or in the rest of a binary file object.

        With `decode`, compressed data and UTF-16 are decoded, and offsets count the decoded bytes.
        """
        overlap = (self._usual_kind if kind is None else KINDS[kind]) == _ALL
        reading = {"decode": decode, "encoding": encoding}
        found = _files.search(self._native, [file], Wanted.MATCHES, reading, overlap=overlap)
        return np.frombuffer(found.rows, MATCH)

    def find_column(self, column: Iterable[Any] | ArrowColumn, *, kind: Kind | None = None) -> Matches:
        """As `find` in each row of a column, as one array of (row, offset, length, entry).

        The column is Arrow's, pandas' or Polars', or any iterable of str or of bytes. Missing rows match
        nothing. If the rows are lists of strings, `item` follows `row`, and is the string's place in its list.
        """
        return _columns.find(self._native, column, self._usual_kind if kind is None else KINDS[kind])

    def contains_column(self, column: Iterable[Any] | ArrowColumn) -> Mask:
        """Whether each row of what `find_column` takes holds a match, as an array of bool.

        This is much quicker than `find_column` where matches are many. A missing row gives False.
        """
        return _columns.contains(self._native, column)

    def tally(self, text: object) -> Tallies:
        """How often each entry occurs in what `find` takes. Every occurrence counts."""
        tallies = np.zeros(len(self), np.int64)
        if hasattr(text, "__cuda_array_interface__"):
            _device.tally(self._native, text, tallies)
        else:
            self._native.search_text(text, _ALL, tallies)
        return tallies

    def tally_file(self, file: Files, **reading: Unpack[Reading]) -> Tallies:
        """How often each entry occurs in what `select_file` takes."""
        tallies = np.zeros(len(self), np.int64)
        _files.search(self._native, file, Wanted.TALLIES, reading, tallies=tallies)
        return tallies

    def tally_column(self, column: Iterable[Any] | ArrowColumn) -> Tallies:
        """How often each entry occurs in what `find_column` takes."""
        tallies = np.zeros(len(self), np.int64)
        if self._options["syntax"] == "fixed":
            _columns.tally(self._native, column, tallies)
        else:
            self.find_column([""])  # refuses records, as every search of a column does
            _columns.tally_as_lines(
                self._native, column, 0 if self._options["null_data"] else ord("\n"), tallies
            )
        return tallies

    def select_file(self, file: Files, **selecting: Unpack[Selecting]) -> list[Record[Entry]]:
        """The lines or records that hold a match, in a path, a binary file, or an iterable of them.

        Options:
            invert: those without a match are selected.
            max_count: at most so many of each file.
            decode: compressed data and UTF-16 are decoded (the default).
            encoding: that of the text, as iconv names it.
            archives: each member of a tar, zip, 7z or cpio is searched as a file.
            recursive: so is each file under a folder.
            errors: with "warn", a file that fails gives a warning and no exception, so results are not lost.
        """
        return to_records(_files.search(self._native, file, Wanted.RECORDS, selecting), self._is_str)

    def count_file(self, file: Files, **selecting: Unpack[Selecting]) -> int:
        """How many records `select_file` would give."""
        return _files.search(self._native, file, Wanted.COUNT, selecting).selected

    def filter_file(self, file: Files, output: Writable, **selecting: Unpack[Selecting]) -> int:
        """Writes the records of `select_file` to a binary file as they come, and returns how many they were."""
        return _files.search(self._native, file, Wanted.SELECTED_TEXT, selecting, output=output).selected

    def locate_file(
        self, file: Files, *, overlap: bool = False, text: bool = False, **selecting: Unpack[Selecting]
    ) -> list[Finding[Entry]]:
        """The matches in the records of `select_file`, each with its line, field and strand.

        They are leftmost-longest, or with `overlap` every occurrence. With `text`, each has its whole record.
        """
        wanted = Wanted.FINDINGS_WITH_RECORDS if text else Wanted.FINDINGS
        return to_findings(
            _files.search(self._native, file, wanted, selecting, overlap=overlap), self._is_str
        )

    @overload
    def replace(self, text: str, replacement: Replacement = None, *, overlap: bool = False) -> str: ...

    @overload
    def replace(
        self, text: bytes | bytearray | memoryview, replacement: Replacement = None, *, overlap: bool = False
    ) -> bytes: ...

    def replace(self, text: object, replacement: Replacement = None, *, overlap: bool = False) -> str | bytes:
        """The text with its leftmost-longest matches replaced. A str gives a str, and a buffer gives bytes.

        `replacement` is one string for all entries, or one for each in a list or a dict by entry, or None for
        the list's `replacement_column`. With `overlap` every matched byte goes, and matches that overlap count
        as one.
        """
        data = self._replace(_files.Text(text), None, replacement, overlap, {})
        return str(data, "utf-8", "surrogatepass") if isinstance(text, str) else bytes(data)

    def replace_file(
        self,
        file: Files,
        output: Writable,
        replacement: Replacement = None,
        *,
        overlap: bool = False,
        **reading: Unpack[Reading],
    ) -> None:
        """As `replace` in what `select_file` takes. The text is written to a binary file as it comes."""
        self._replace(file, output, replacement, overlap, reading)

    def replace_column(
        self, column: Iterable[Any] | ArrowColumn, replacement: Replacement = None, *, overlap: bool = False
    ) -> Any:
        """As `replace` in each row of what `find_column` takes. Missing rows stay missing.

        A Series of Polars or pandas gives one of the same kind, an Arrow column gives one, and all else a list.
        """
        return _replacing.replace(self._native, column, _replacing.pack(replacement, self), overlap)

    def _replace(
        self,
        file: Files | _files.Text,
        output: Writable | None,
        replacement: Replacement,
        overlap: bool,
        reading: Reading,
    ) -> Any:
        packed = _replacing.pack(replacement, self)
        return _files.search(
            self._native,
            file,
            Wanted.REPLACED_TEXT,
            reading,
            overlap=overlap,
            replacements=packed,
            output=output,
        ).data

    def __len__(self) -> int:
        return len(self._native)

    def __getitem__(self, index: int | np.integer[Any]) -> Entry:
        """An entry as it was given. In a list from a file, bytes that are not UTF-8 are surrogate escapes."""
        entry: Any = self._native[operator.index(index)]
        if self._is_str:
            try:
                entry = entry.decode("utf-8", "surrogatepass")
            except UnicodeDecodeError:
                entry = entry.decode("utf-8", "surrogateescape")
        return cast(Entry, entry)

    def __iter__(self) -> Iterator[Entry]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        defaults = complete({})
        options = [
            f", {name}={value!r}" for name, value in self._options.items() if value != defaults.get(name)
        ]
        return f"<manygrep.List of {len(self)} entries{''.join(options)}>"

    def __getstate__(self) -> dict[str, Any]:
        state = {
            "version": _PICKLE_VERSION,
            "is_str": self._is_str,
            "options": self._options,
            "heard": self._heard,
        }
        if self._files is not None:
            return state | {"files": self._files, "loading": self._loading._asdict()}
        entries, lengths = self._native.pack_entries()
        return state | {"entries": entries, "lengths": lengths}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if not 1 <= state["version"] <= _PICKLE_VERSION:
            raise ValueError(f"the list was pickled in form {state['version']}; upgrade manygrep to load it")
        options = state["options"]
        # In form 1 a list may have word_chars without whole_words, where they have no effect.
        has_idle_chars = state["version"] == 1 and not options["whole_words"]
        self._options = complete(options | {"word_chars": ""} if has_idle_chars else options)
        self._is_str = state["is_str"]
        self._heard = state.get("heard", [])
        self._files = state.get("files")
        self._loading = Loading(**state.get("loading", {}))
        if self._files is not None:
            self._build(self._files, None, 0, [])
            return
        lengths = np.frombuffer(state["lengths"], "<u4")
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
        self._build(state["entries"], offsets, 8, [])
