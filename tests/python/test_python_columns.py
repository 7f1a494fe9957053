"""The kinds of column that Python, NumPy, pandas, Polars and Arrow have, and what is refused."""

import random
import struct
from types import SimpleNamespace

import pytest
from plain_search import in_rows, occurrences, tallies

WORDS = ["he", "she", "é😀", "\ud800"]
ROWS = ["she", "ééhe", None, "", "h", "e", "more than twelve bytes, é😀", "more than twelve bytes", "h"]
LISTS = [["h", "e"], None, ["x", None, "éshe"], [], ["more than twelve bytes, he", "he"]]
LONE = ["a\ud800he", None, "\udc80"]


@pytest.fixture
def words(manygrep):
    return manygrep.List(WORDS)


@pytest.fixture(scope="module")
def packages(manygrep):
    names = {"np": "numpy", "pa": "pyarrow", "pd": "pandas", "pl": "polars"}
    return SimpleNamespace(**{short: pytest.importorskip(name) for short, name in names.items()})


def cases(table):
    return pytest.mark.parametrize("make", table.values(), ids=table)


def with_missing(rows, missing):
    return [missing if row is None else row for row in rows]


def in_chunks(p, rows, dtype):
    series = p.pl.concat([p.pl.Series(part, dtype=dtype) for part in (rows[:2], rows[2:])], rechunk=False)
    assert series.n_chunks() == 2
    return series


def enum_of(p, rows):
    return p.pl.Enum(sorted({row for row in rows if row is not None}))


def sliced(p, rows, kind):
    return p.pa.array([rows[0], *rows, rows[0]], kind)[1:-1]


def check_column(words, column, rows):
    expected = in_rows(WORDS, rows)
    assert words.find_column(column).tolist() == expected
    assert words.tally_column(column).tolist() == tallies(WORDS, expected)
    mask = words.contains_column(column)
    assert mask.dtype == bool and mask.flags.writeable
    assert mask.tolist() == [any(word in (row or "") for word in WORDS) for row in rows]


OF_PYTHON = {
    "list": lambda p, rows: rows,
    "nan": lambda p, rows: with_missing(rows, float("nan")),
    "numpy-nan": lambda p, rows: with_missing(rows, p.np.float32("nan")),
    "pandas-na": lambda p, rows: with_missing(rows, p.pd.NA),
    "pandas-nat": lambda p, rows: with_missing(rows, p.pd.NaT),
    "numpy-objects": lambda p, rows: p.np.array(rows, object),
    "numpy-masked": lambda p, rows: p.np.ma.array(
        with_missing(rows, "he"), mask=[row is None for row in rows]
    ),
    "pandas-objects": lambda p, rows: p.pd.Series(with_missing(rows, p.np.nan), dtype=object),
    "pandas-python-strings": lambda p, rows: p.pd.Series(rows, dtype="string[python]"),
    "polars-objects": lambda p, rows: p.pl.Series(rows, dtype=p.pl.Object),
}
OF_ARROW = {
    "pandas": lambda p, rows: p.pd.Series(rows),
    "pandas-index": lambda p, rows: p.pd.Index(rows),
    "pandas-category": lambda p, rows: p.pd.Series(rows, dtype="category"),
    "polars": lambda p, rows: in_chunks(p, rows, p.pl.String),
    "polars-categorical": lambda p, rows: in_chunks(p, rows, p.pl.Categorical),
    "polars-enum": lambda p, rows: in_chunks(p, rows, enum_of(p, rows)),
    "arrow": lambda p, rows: sliced(p, rows, p.pa.string()),
    "arrow-large": lambda p, rows: sliced(p, rows, p.pa.large_string()),
    "arrow-views": lambda p, rows: sliced(p, rows, p.pa.string_view()),
    "arrow-dictionary": lambda p, rows: p.pa.array(rows).dictionary_encode(null_encoding="encode"),
}


@cases(OF_PYTHON | OF_ARROW)
def test_a_column_is_searched_as_its_strings(words, packages, make):
    check_column(words, make(packages, ROWS), ROWS)


@cases(OF_PYTHON | OF_ARROW)
def test_a_column_makes_a_list_unless_an_entry_is_missing(manygrep, packages, make):
    entries = [row for row in ROWS if row]
    assert list(manygrep.List(make(packages, entries))) == entries
    with pytest.raises(ValueError, match="drop"):
        manygrep.List(make(packages, [*entries, None]))


@cases(OF_PYTHON)
def test_lone_surrogates_are_searched_and_found(manygrep, words, packages, make):
    check_column(words, make(packages, LONE), LONE)
    assert list(manygrep.List(make(packages, LONE[::2]))) == LONE[::2]


@pytest.mark.parametrize("rows", [[], [None], ["h", "he"]])
@cases({name: (OF_PYTHON | OF_ARROW)[name] for name in ("list", "pandas", "pandas-objects")})
def test_a_column_may_have_little_or_nothing(words, packages, make, rows):
    check_column(words, make(packages, rows), rows)
    check_column(words, packages.pl.Series(rows, dtype=packages.pl.String), rows)


@cases(
    {
        "lists": lambda p: LISTS,
        "tuples": lambda p: [row and tuple(with_missing(row, p.pd.NA)) for row in LISTS],
        "pandas": lambda p: p.pd.Series(LISTS),
        "pandas-of-arrays": lambda p: p.pa.array(LISTS).to_pandas(),
        "polars": lambda p: in_chunks(p, LISTS, p.pl.List(p.pl.String)),
        "polars-categorical": lambda p: in_chunks(p, LISTS, p.pl.List(p.pl.Categorical)),
        "arrow": lambda p: sliced(p, LISTS, p.pa.list_(p.pa.string())),
        "arrow-views": lambda p: sliced(p, LISTS, p.pa.list_view(p.pa.string())),
        "arrow-fixed": lambda p: sliced(
            p,
            [None if row is None else [*row, "", "", ""][:3] for row in LISTS],
            p.pa.list_(p.pa.string(), 3),
        ),
    }
)
def test_a_row_may_be_a_list_of_strings(words, packages, make):
    column = make(packages)
    expected = [(row, *match) for row, items in enumerate(LISTS) for match in in_rows(WORDS, items or [])]
    found = words.find_column(column)
    assert found.dtype.names == ("row", "item", "offset", "length", "entry")
    assert found.tolist() == expected
    assert words.tally_column(column).tolist() == tallies(WORDS, expected)
    assert words.contains_column(column).tolist() == [False, False, True, False, True]


def test_a_string_among_lists_is_a_list_of_one(words, packages):
    for column in (["x", "he", ["x", "he"], "he"], packages.pd.Series(["x", "he", ["x", "he"], "he"])):
        assert words.find_column(column).tolist() == [(1, 0, 0, 2, 0), (2, 1, 0, 2, 0), (3, 0, 0, 2, 0)]


def test_an_empty_column_of_lists_still_has_items(words, packages):
    column = packages.pa.chunked_array([], packages.pa.list_(packages.pa.string()))
    assert "item" in words.find_column(column).dtype.names
    assert words.contains_column(column).tolist() == []


def test_rows_of_raw_bytes_may_be_any_buffer_of_them(words, packages):
    rows = [bytearray(b"he"), memoryview(b"he"), packages.np.frombuffer(b"he", "u1"), packages.np.void(b"he")]
    assert words.contains_column(rows).tolist() == [True] * 4
    assert words.find_column(packages.pd.Series(["éhe", b"he"])).tolist() == [(0, 2, 2, 0), (1, 0, 2, 0)]


HE = 0x6568  # as bytes, this number spells "he"


@cases(
    {
        "numbers": lambda p: ["a", HE],
        "numpy-integers": lambda p: p.np.array([HE]),
        "numpy-bytes": lambda p: p.np.array([104], "u1"),
        "numpy-floats": lambda p: p.np.array([p.np.nan, 1.5]),
        "numpy-bools": lambda p: p.np.array([True]),
        "numpy-dates": lambda p: p.np.array([HE], "M8[s]"),
        "numpy-records": lambda p: p.np.array([("he",)], [("text", "U2")]),
        "numpy-table": lambda p: p.np.array([[HE]]),
        "pandas": lambda p: p.pd.Series([HE]),
        "pandas-objects": lambda p: p.pd.Series([p.np.int64(HE)], dtype=object),
        "polars": lambda p: p.pl.Series([HE] * 2),
        "polars-objects": lambda p: p.pl.Series([object()], dtype=p.pl.Object),
        "lists-of-numbers": lambda p: [[p.np.int64(HE)]],
        "polars-lists-of-numbers": lambda p: p.pl.Series([[HE]]),
        "lists-of-lists": lambda p: [[["he"]]],
        "polars-lists-of-lists": lambda p: p.pl.Series([[["he"]]]),
    }
)
def test_what_is_not_text_is_refused(manygrep, words, packages, make):
    for call in (words.find_column, words.tally_column, words.contains_column, manygrep.List):
        with pytest.raises(TypeError, match="expected"):
            call(make(packages))


def test_a_number_is_no_text_and_a_list_is_no_entry(manygrep, words, packages):
    for number in (packages.np.int64(HE), packages.np.uint8(1), packages.np.float64("nan")):
        with pytest.raises(TypeError, match="number"):
            words.find(number)
    assert words.find(packages.np.array([HE], "<u2")).tolist() == occurrences([b"he"], b"he")
    with pytest.raises(TypeError, match="not a list"):
        manygrep.List([["he"]])


def test_the_view_of_a_null_row_is_not_followed_and_a_damaged_one_is_refused(words, packages):
    pa = packages.pa
    views = pa.py_buffer(struct.pack("<i4sii", 13, b"he..", 0, 0) + struct.pack("<i4sii", 13, b"he..", 0, 1))
    data = pa.py_buffer(b"he" + b"." * 11)
    with_null = pa.Array.from_buffers(pa.string_view(), 2, [pa.py_buffer(b"\x01"), views, data])
    assert words.contains_column(with_null).tolist() == [True, False]
    with pytest.raises(ValueError, match="outside its buffer"):
        words.contains_column(pa.Array.from_buffers(pa.string_view(), 2, [None, views, data]))


def test_a_mask_of_many_rows_is_that_of_polars_and_selects_rows(manygrep, packages):
    draw = random.Random(0)
    kinds = ["".join(draw.choices("abcdé \n", k=draw.choice([0, 3, 12, 13, 40, 700]))) for _ in range(500)]
    frame = packages.pl.DataFrame({"text": draw.choices(kinds, k=270_000)})
    entries = ["abc", "dé d"]
    mask = manygrep.List(entries).contains_column(frame["text"])
    expected = frame["text"].str.contains_any(entries)
    assert 0 < expected.sum() < len(frame)
    assert packages.pl.Series(mask).equals(expected)
    assert len(frame.filter(mask)) == expected.sum()
