"""Every spelling of a long flag that release 0.1 accepts still means that flag.

A new flag can make an old abbreviation ambiguous, or take it over. To learn which flag the command takes a
spelling for, each is misused: the value is left out, or a senseless one is given. The refusal names the flag.
"""

import re
import subprocess
from pathlib import Path

import pytest

TABLE = Path(__file__).parent / "0.1/long_flags.txt"
ROWS = [line.split() for line in TABLE.read_text().splitlines() if not line.startswith("#")]


def flags_named_in_refusal(program, word):
    result = subprocess.run(
        [program, word], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    assert result.returncode == 2, word
    return set(re.findall(r"--([a-z][a-z-]*)", result.stderr.partition("\n")[0]))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_abbreviations_keep_their_meaning(build, row):
    name, value, *spellings = row
    misuse = "" if value == "required" else "=?"
    meanings = {each: flags_named_in_refusal(build / "manygrep", f"--{each}{misuse}") for each in spellings}
    assert meanings == {each: {name} for each in spellings}
