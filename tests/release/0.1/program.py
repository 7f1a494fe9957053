"""A user's program, written against release 0.1. Later releases must run it as it is, in an empty folder."""

import gzip
import importlib.util
import inspect
import io
from pathlib import Path

import manygrep

words = manygrep.List(["he", "she", "hers"], engine="cpu", threads=2)
assert isinstance(manygrep.__version__, str)
assert (len(words), words[1], list(words)) == (3, "she", ["he", "she", "hers"])

found = words.find("é ushers")
assert found.dtype.descr == [("offset", "<i8"), ("length", "<i4"), ("entry", "<i4")]
assert found.tolist() == [(3, 3, 1), (4, 2, 0), (4, 4, 2)]
assert words.find(text="é ushers".encode(), kind="leftmost-longest").tolist() == [(4, 3, 1)]
tallies = words.tally(text="she he")
assert (tallies.dtype, tallies.tolist()) == ("int64", [2, 1, 0])

rows = words.find_column(column=["us", "hers", None, "she"], kind="leftmost-longest")
assert rows.dtype.names == ("row", "offset", "length", "entry")
assert rows.tolist() == [(1, 0, 4, 2), (3, 0, 3, 1)]
assert words.tally_column(column=[b"us", b"hers"]).tolist() == [1, 0, 1]

Path("text.gz").write_bytes(gzip.compress(b"ushers"))
assert words.find_file(file="text.gz", kind="leftmost-longest").tolist() == [(1, 3, 1)]
assert words.find_file(io.BytesIO(b"\xff\xfehe"), decode=False).tolist() == [(2, 2, 0)]
assert words.tally_file(file=Path("text.gz"), decode=True).tolist() == [1, 1, 1]

Path("list").write_bytes(b" Bad.example \r\n\r\nb\r\n")
hosts = manygrep.List.from_file(path="list", trim=True, ignore_case=True, whole_words=True, word_chars=".-")
assert list(hosts) == ["Bad.example", "b"]
assert hosts.find("not-bad.example BAD.EXAMPLE").tolist() == [(16, 11, 0)]

for error, mistake in [
    (ValueError, lambda: manygrep.List([""])),
    (TypeError, lambda: manygrep.List(["a"], no_such_option=True)),
    (ValueError, lambda: words.find("a", kind="shortest")),
    (FileNotFoundError, lambda: words.find_file("absent")),
    (OSError, lambda: words.find_file(io.BytesIO(gzip.compress(b"ushers")[:-9]))),
    (IndexError, lambda: words[3]),
]:
    try:
        mistake()
    except error:
        continue
    raise AssertionError(f"expected {error.__name__}")

if importlib.util.find_spec("distributed"):
    from manygrep.dask import Sweep, sweep

    inspect.signature(sweep).bind(None, entries=words, paths=[], kind="all", decode=True, keep_matches=False)
    assert Sweep(matches=found, tallies=tallies).tallies is tallies

print("all is as in 0.1")
