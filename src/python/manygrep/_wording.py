"""The library's messages name the constants of manygrep.h. Here they get the package's names instead."""

from __future__ import annotations

import os
import re

_FLAGS = "STRICT TRIM HOSTS BOTH_STRANDS NULL_DATA WHOLE_WORDS WHOLE_LINES INVERT OVERLAP ARCHIVES"
_CHOICES = {"LIST": "format", "SYNTAX": "syntax", "NORMALIZE": "normalize"}
_OTHERS = {"NO_DECODING": "decode=False", "KEEP_SOURCES": "sources=True", "ALL": 'kind="all"'}

# What lies between the first and the last quote is the user's own, and may hold quotes itself.
_QUOTED_OR_NAME = re.compile(r'".*"|MANYGREP_([A-Z_]+)\b', re.DOTALL)


def _own_name(found: re.Match[str]) -> str:
    name = found[1] or ""
    group, _, choice = name.partition("_")
    if name in _FLAGS.split():
        return f"{name.lower()}=True"
    if group in _CHOICES and choice.isalpha():
        return f'{_CHOICES[group]}="{choice.lower()}"'
    return _OTHERS.get(name, found[0])


def reword(message: bytes) -> str:
    return _QUOTED_OR_NAME.sub(_own_name, os.fsdecode(message))
