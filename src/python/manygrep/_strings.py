"""The form in which the library takes many strings: their bytes end to end, and offsets into those."""

from __future__ import annotations

from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

# For a column of lists: the number of each row's first string, and then the number of all strings.
Starts = NDArray[np.int64]


class Strings(NamedTuple):
    """The first five members are the arguments of `search_column`."""

    data: object
    offsets: object
    offset_width: int
    is_null: object  # a bool for each string, or None
    is_str: bool
    size: int  # how many strings there are

    def offset_array(self) -> NDArray[Any]:
        return np.frombuffer(cast(Any, self.offsets), f"i{self.offset_width}")


def empty_strings(size: int) -> Strings:
    return Strings(b"", np.zeros(size + 1, np.int32), 4, None, True, size)
