"""A program may end, or unload the library, while a scanner lives."""

from pathlib import Path

import pytest
from programs import ROOT, run

SLOW_START = {"MANYGREP_STANDIN_START": "200"}


@pytest.fixture(scope="module")
def abandon(tmp_path_factory):
    program = tmp_path_factory.mktemp("abandon") / "abandon"
    run("cc", "-I", ROOT / "include", Path(__file__).with_name("abandon.c"), "-ldl", "-o", program)
    return program


@pytest.mark.parametrize(("ending", "printed"), [("return", ""), ("unload", "still loaded\n")])
def test_just_after_a_search_has_begun_to_start_cuda(abandon, build, ending, printed):
    assert run(abandon, build / "standin/python/libmanygrep.so.0", 1, ending, env=SLOW_START) == printed


def test_the_code_of_a_scanners_idle_threads_stays_loaded(abandon, build):
    assert run(abandon, build / "libmanygrep.so.0", 4, "unload") == "still loaded\n"
