"""The programs that the command's tests run, each in the test's own folder."""

import os
import re
import shutil
import subprocess

import pytest
from command import Command


@pytest.fixture
def manygrep(engine, tmp_path):
    """Once for each engine. A start on a real GPU takes half a second, so a test makes only a few."""
    return Command(engine.program, engine.flags, tmp_path)


@pytest.fixture
def plain(build, tmp_path):
    """With no flag added, for what is settled before or apart from the engines."""
    return Command(build / "manygrep", [], tmp_path)


@pytest.fixture
def standin(build, tmp_path):
    """With no flag added, on the stand-in for CUDA, whose driver and cards a test can choose."""
    return Command(build / "standin/manygrep", [], tmp_path)


@pytest.fixture(scope="session")
def on_standin(engine, build):
    return engine.program == build / "standin/manygrep"


@pytest.fixture(scope="session")
def grep_program():
    name = os.environ.get("MANYGREP_REFERENCE_GREP", "grep")
    program = shutil.which(name)
    assert program, f"cannot run {name}"
    return os.path.abspath(program)


@pytest.fixture(scope="session")
def grep_version(grep_program):
    banner = subprocess.run([grep_program, "--version"], capture_output=True, text=True, check=False).stdout
    found = re.search(r"\(GNU grep\) (\d+)\.(\d+)", banner)
    version = (int(found[1]), int(found[2])) if found else ()
    if version < (3, 8):
        pytest.skip("needs GNU grep 3.8 or later; name one in MANYGREP_REFERENCE_GREP")
    return version


@pytest.fixture
def grep(grep_program, grep_version, tmp_path):
    return Command(grep_program, ["-F"], tmp_path)
