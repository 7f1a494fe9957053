"""The extension module that src/python/native builds."""

from collections.abc import Callable
from typing import Any

from ._results import Tallies
from ._warnings import Heard

VERSION: str

def join(rows: object, simplify: Callable[[Any], object], /) -> tuple[Any, Any, Any, bool, bool, int]:
    """The strings' bytes and int64 offsets, the rows' int64 starts if one is a list, whether there are str and
    bytes, and the first string that is missing or -1. `simplify` gets each value that is not a str, bytes, a
    list, None or NaN."""

def list_paths(folder: bytes, /) -> Any:
    """A buffer with the path of each list file under a folder, and a NUL after each."""

class NativeList:
    """A search adds to `tallies` if it is given them. Otherwise it returns a buffer of matches, or None."""

    def __new__(
        cls,
        data: object,
        offsets: object,
        offset_width: int,
        flags: int,
        word_chars: str,
        engine: int,
        threads: int,
        devices: bytes,
        recipe: tuple[object, ...],
        warnings: list[Heard],
        /,
    ) -> NativeList:
        """With None for `offsets`, `data` is a tuple of list files, each its name and contents. `devices`
        holds C ints. Warnings are appended to `warnings`."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> bytes: ...
    def pack_entries(self) -> tuple[bytes, bytes]:
        """The entries end to end, and their lengths as uint32."""

    def search_text(self, text: object, kind: int, tallies: Tallies | None, /) -> Any: ...
    def sources(self, index: int, /) -> list[tuple[bytes | None, int, list[tuple[bytes, bytes]]]]: ...
    def search_inputs(
        self,
        inputs: tuple[tuple[int, bytes, object], ...],
        wanted: int,
        decode: bool,
        forgives: bool,
        flags: int,
        max_count: int,
        encoding: str | None,
        tallies: Tallies,
        replacements: object,
        write: Callable[[bytes], None] | None,
        warnings: list[Heard],
        /,
    ) -> tuple[Any, Any, int]:
        """A buffer of rows, one of bytes, and the count of selected records."""

    def replace_in_column(
        self, data: object, offsets: object, offset_width: int, replacements: object, overlap: bool, /
    ) -> tuple[Any, Any]:
        """For each row that changes, its index and the end of its new text as int64; and those texts."""

    def search_column(
        self,
        data: object,
        offsets: object,
        offset_width: int,
        is_null: object,
        in_characters: bool,
        first_row: int,
        kind: int,
        tallies: Tallies | None,
        /,
    ) -> Any: ...
    def contains_by_offsets(
        self, data: object, offsets: object, offset_width: int, is_null: object, /
    ) -> Any:
        """A buffer with a bool for each row."""

    def contains_by_views(self, views: object, buffers: tuple[object, ...], is_null: object, /) -> Any: ...
    def find_on_device(
        self, text: int, size: int, kind: int, matches: int, capacity: int, stream: int, /
    ) -> int: ...
    def tally_on_device(self, text: int, size: int, tallies: int, stream: int, /) -> None: ...
