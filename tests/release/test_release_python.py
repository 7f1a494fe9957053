"""Python programs and pickles of release 0.1 work with today's package."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest

OLD = Path(__file__).parent / "0.1"
TEXT = "aé AÉ aé-b aéb\naé\r\naé\n"

# 0.1/lists.pickle holds a list under each of these names: its entries, its options, and where it finds them.
STORED = {
    "default": (["aé"], {}, [0, 6, 11, 15, 19]),
    "bytes": ([b"\xff\0", b"b\n", b"b\n"], {}, [13]),
    "empty": ([], {}, []),
    "ignore_case": (["aé"], {"ignore_case": True}, [0, 3, 6, 11, 15, 19]),
    "ascii": (["Aé"], {"ignore_case": True, "utf8": False}, [0, 6, 11, 15, 19]),
    "whole_words": (["aé"], {"whole_words": True}, [0, 6, 15, 19]),
    "word_chars": (["aé"], {"whole_words": True, "word_chars": "-"}, [0, 15, 19]),
    "whole_lines": (["aé"], {"whole_lines": True}, [15, 19]),
    "strict": (["aé"], {"whole_lines": True, "strict": True}, [19]),
    "machine": (["-"], {"engine": "cpu", "threads": 3, "devices": (1, 0)}, [8]),
}


def test_old_program_runs_with_todays_package(environment, tmp_path):
    command = [sys.executable, OLD / "program.py"]
    assert subprocess.check_output(command, env=environment, cwd=tmp_path, text=True) == "all is as in 0.1\n"


@pytest.mark.parametrize("name", STORED)
def test_stored_list_keeps_its_entries_and_options(manygrep, name):
    entries, options, offsets = STORED[name]
    stored = pickle.loads((OLD / "lists.pickle").read_bytes())[name]
    assert list(stored) == entries
    assert stored.find(TEXT)["offset"].tolist() == offsets
    assert all(f"{option}={value!r}" in repr(stored) for option, value in options.items())
