"""Puts the built package on the path, for this process and for those that it starts."""

import os
import sys

import pytest


@pytest.fixture(scope="session")
def manygrep(build):
    if not (build / "python/manygrep/_native.abi3.so").exists():
        pytest.skip("the package needs Python 3.11 and its headers")
    pytest.importorskip("numpy")
    sys.path.insert(0, str(build / "python"))
    return __import__("manygrep")


@pytest.fixture
def environment(manygrep, build):
    return {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "PYTHONDONTWRITEBYTECODE": "1"}
