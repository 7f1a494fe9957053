"""Here the fixture `manygrep` is the Python package."""

from built_package import environment, manygrep

__all__ = ["environment", "manygrep"]
