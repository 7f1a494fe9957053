"""A build may lack the optional libraries, and then the tests of their formats are skipped."""

import pytest


def has(build, library):
    """The names are those of FORMAT_LIBRARIES in make/config.mk."""
    return f"-DHAVE_{library}" in (build / "settings").read_text().split()


def require(build, *libraries):
    for library in libraries:
        if not has(build, library):
            pytest.skip(f"this build is without the library for {library}")
