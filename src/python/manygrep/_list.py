"""The class List."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

import numpy as np

from . import _columns, _device
from ._files import Path, Readable, naming_errors, with_descriptor
from ._native import NativeList
from ._options import Options, complete, translate
from ._results import KINDS, MATCH, NO_MATCHES, Kind, Mask, Matches, Tallies

if TYPE_CHECKING:
    from typing import Unpack

Entry = TypeVar("Entry", str, bytes)

# Users store pickles. Every later release must read this form; a new form takes the next number.
_PICKLE_VERSION = 1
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
        engine: "auto" (the default), "cpu" or "gpu".
        threads: at most so many for the build and for each search; by default, all cores.
        devices: CUDA's numbers of the GPUs to use; by default, the first that is usable.
    """

    __module__ = "manygrep"  # for pickles, which must not depend on the package's private files

    def __init__(self, entries: Iterable[Entry] | ArrowColumn, **options: Unpack[Options]) -> None:
        self._options = complete(options)
        rows = _columns.join_entries(entries)
        self._is_str = rows.is_str
        self._native = NativeList(
            rows.data, rows.offsets, rows.offset_width, *translate(self._options, False)
        )

    @classmethod
    def from_file(cls, path: Path, *, trim: bool = False, **options: Unpack[Options]) -> List[str]:
        """Reads one entry a line, as `manygrep -f` does. `trim` strips white space from the edges of each."""
        self: List[str] = object.__new__(cast(Any, cls))
        self._options = complete(options)
        self._is_str = True
        with open(path, "rb") as file, naming_errors(path):
            self._native = NativeList(file.read(), None, 0, *translate(self._options, bool(trim)))
        return self

    def find(self, text: object, *, kind: Kind = "all") -> Matches:
        """The matches in a str, a buffer or an array on a GPU, as an array of (offset, length, entry).

        They come by offset, then length. Both count characters in a str, and bytes in anything else.
        `kind` is "all" for every occurrence, or "leftmost-longest" for those that `grep -o` prints.
        """
        if type(text) is not str and hasattr(text, "__cuda_array_interface__"):
            return _device.find(self._native, text, KINDS[kind])
        found = self._native.search_text(text, KINDS[kind], None)
        return NO_MATCHES if found is None else np.frombuffer(found, MATCH)

    def find_file(self, file: Path | Readable, *, kind: Kind = "all", decode: bool = True) -> Matches:
        """As `find`, in a path or in the rest of a binary file object.

        With `decode`, compressed data and UTF-16 are decoded, and offsets count the decoded bytes.
        """
        found = self._search_file(file, decode, KINDS[kind], None)
        return NO_MATCHES if found is None else np.frombuffer(found, MATCH)

    def find_column(self, column: Iterable[Any] | ArrowColumn, *, kind: Kind = "all") -> Matches:
        """As `find` in each row of a column, as one array of (row, offset, length, entry).

        The column is Arrow's, pandas' or Polars', or any iterable of str or of bytes. Missing rows match
        nothing. If the rows are lists of strings, `item` follows `row`, and is the string's place in its list.
        """
        return _columns.find(self._native, column, KINDS[kind])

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

    def tally_file(self, file: Path | Readable, *, decode: bool = True) -> Tallies:
        """How often each entry occurs in what `find_file` takes."""
        tallies = np.zeros(len(self), np.int64)
        self._search_file(file, decode, _ALL, tallies)
        return tallies

    def tally_column(self, column: Iterable[Any] | ArrowColumn) -> Tallies:
        """How often each entry occurs in what `find_column` takes."""
        tallies = np.zeros(len(self), np.int64)
        _columns.tally(self._native, column, tallies)
        return tallies

    def _search_file(self, file: Path | Readable, decode: bool, kind: int, tallies: Tallies | None) -> Any:
        return with_descriptor(file, lambda opened: self._native.search_file(opened, decode, kind, tallies))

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
        entries, lengths = self._native.pack_entries()
        return {
            "version": _PICKLE_VERSION,
            "entries": entries,
            "lengths": lengths,
            "is_str": self._is_str,
            "options": self._options,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != _PICKLE_VERSION:
            raise ValueError(f"the list was pickled in form {state['version']}; upgrade manygrep to load it")
        lengths = np.frombuffer(state["lengths"], "<u4")
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
        options = state["options"]
        # A stored list may have word_chars without whole_words, where they have no effect.
        self._options = complete(options if options["whole_words"] else options | {"word_chars": ""})
        self._is_str = state["is_str"]
        self._native = NativeList(state["entries"], offsets, 8, *translate(self._options, False))
