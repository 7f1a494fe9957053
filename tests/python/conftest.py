"""Here the fixture `manygrep` is the Python package."""

import warnings

import pytest
from built_package import environment, manygrep

__all__ = ["environment", "manygrep"]


@pytest.fixture(autouse=True)
def _keep_input_warnings_from_pytest(manygrep):
    """It would send them to its main process, which cannot import their class."""
    warnings.simplefilter("ignore", manygrep.InputWarning)
