"""Find the entries of a list of any size in text, on a GPU or on the CPU.

>>> import manygrep
>>> manygrep.List(["he", "she", "hers"]).find("ushers").tolist()
[(1, 3, 1), (2, 2, 0), (2, 4, 2)]
"""

from ._list import List
from ._native import VERSION
from ._records import Finding, Record, Source
from ._warnings import InputWarning

__all__ = ["Finding", "InputWarning", "List", "Record", "Source"]
__version__: str = VERSION
