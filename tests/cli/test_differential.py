"""Random searches print what GNU grep prints. MANYGREP_TEST_SEED and MANYGREP_TEST_EFFORT vary them."""

import os
import shlex
from random import Random

import pytest
from random_searches import draw_search

SEED = os.environ.get("MANYGREP_TEST_SEED", "0")
EFFORT = int(os.environ.get("MANYGREP_TEST_EFFORT", "100"))
BATCHES = 12


@pytest.fixture
def batch_size(engine, on_standin):
    usual = 200 if engine.name == "cpu" else 40 if on_standin else 15
    return max(1, usual * EFFORT // 100)


def shell_line(search, command):
    settings = [f"{name}={value}" for name, value in ({"LC_ALL": search.locale} | search.env).items()]
    words = ["env", *settings, str(command.program), *command.flags, *search.own_flags, *search.arguments]
    feed = "" if "input" not in search.files else "<input " if search.stdin_is_file else "cat input | "
    return ascii(f"cd {command.folder}; {feed}{shlex.join(words)}")[1:-1]


@pytest.mark.parametrize("batch", range(BATCHES))
def test_random_searches_agree_with_grep(manygrep, grep, engine, batch, batch_size):
    for index in range(batch_size):
        search = draw_search(Random(f"{SEED} {engine.name} {batch} {index}"))
        manygrep.write(search.files)
        got, wanted = search.run(manygrep, search.own_flags), search.run(grep)
        assert got[:2] == wanted[:2], f"{shell_line(search, manygrep)}\n{got.err}"
