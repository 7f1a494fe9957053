"""The kinds of match, and the arrays that hold the results."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["all", "leftmost-longest"]
Matches = NDArray[np.void]
Tallies = NDArray[np.int64]
Mask = NDArray[np.bool_]

# The layout of manygrep_match. The limits leave the top bits clear, and signed numbers stay integers when
# NumPy mixes them with others.
MATCH_FIELDS = [("offset", "i8"), ("length", "i4"), ("entry", "i4")]
MATCH = np.dtype(MATCH_FIELDS)
ROW_MATCH = np.dtype([("row", "i8"), *MATCH_FIELDS])
ITEM_MATCH = np.dtype([("row", "i8"), ("item", "i8"), *MATCH_FIELDS])

# Shared, because making an array takes as long as searching a line. It owns no memory, so it cannot grow.
NO_MATCHES: Matches = np.frombuffer(bytearray(), MATCH)


class Choices(dict[str, int]):
    """The library's numbers for the names that an argument may have."""

    def __init__(self, argument: str, *names: str) -> None:
        super().__init__((name, number) for number, name in enumerate(names))
        self.argument = argument

    def __missing__(self, name: str) -> int:
        raise ValueError(f"{self.argument} must be one of {', '.join(map(repr, self))}, not {name!r}")


KINDS = Choices("kind", "all", "leftmost-longest")


def concatenate(parts: list[NDArray[Any]], dtype: np.dtype[Any]) -> NDArray[Any]:
    """A lone part is not copied."""
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, dtype), *parts])
