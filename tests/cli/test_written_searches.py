"""The searches of written_searches.py: on each engine, with --strict, and by GNU grep itself."""

import pytest
from written_searches import EXAMPLES

pytestmark = pytest.mark.parametrize(
    "example", EXAMPLES.values(), ids=[name.replace(" ", "_") for name in EXAMPLES]
)


def expected(example):
    return example.out, example.status, "manygrep: text: binary file matches\n" if example.binary else ""


def test_the_default_gives_the_written_answer(manygrep, example):
    result = example.run(manygrep)
    if "\0" in example.entries:
        warning, _, rest = result.err.partition("\n")
        assert "holds a NUL" in warning
        result = result._replace(err=rest)
    assert result == expected(example)


def test_strict_gives_the_written_answer(plain, example):
    assert example.run(plain, "--strict") == expected(example)


def test_grep_gives_the_written_answer(grep, example):
    assert example.run(grep)[:2] == (example.out, example.status)
