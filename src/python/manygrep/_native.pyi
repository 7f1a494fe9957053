"""The extension module that src/python/native builds."""

from collections.abc import Callable
from typing import Any

from ._results import Tallies

VERSION: str

def join(rows: object, simplify: Callable[[Any], object], /) -> tuple[Any, Any, Any, bool, bool, int]:
    """The strings' bytes and int64 offsets, the rows' int64 starts if one is a list, whether there are str and
    bytes, and the first string that is missing or -1. `simplify` gets each value that is not a str, bytes, a
    list, None or NaN."""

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
        /,
    ) -> NativeList:
        """With None for `offsets`, `data` is the contents of a list file. `devices` holds C ints."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> bytes: ...
    def pack_entries(self) -> tuple[bytes, bytes]:
        """The entries end to end, and their lengths as uint32."""

    def search_text(self, text: object, kind: int, tallies: Tallies | None, /) -> Any: ...
    def search_file(self, descriptor: int, decode: bool, kind: int, tallies: Tallies | None, /) -> Any: ...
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
