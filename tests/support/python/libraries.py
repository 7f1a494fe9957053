"""A build may lack the optional libraries, and then the tests of their formats are skipped."""

import pytest


def require(build, *libraries):
    """The names are those of FORMAT_LIBRARIES in make/config.mk."""
    settings = (build / "settings").read_text().split()
    for library in libraries:
        if f"-DHAVE_{library}" not in settings:
            pytest.skip(f"this build is without the library for {library}")
