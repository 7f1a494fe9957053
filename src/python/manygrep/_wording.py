"""The library's messages name the constants of manygrep.h. Here they get the package's names instead."""

from __future__ import annotations

import os
import re

_FLAGS = "STRICT|TRIM|HOSTS|BOTH_STRANDS|NULL_DATA|WHOLE_WORDS|WHOLE_LINES|INVERT|OVERLAP|ARCHIVES"
_CHOICES = {"LIST": "format", "SYNTAX": "syntax", "NORMALIZE": "normalize"}
_OTHERS = {"NO_DECODING": "decode=False", "KEEP_SOURCES": "sources=True", "ALL": 'kind="all"'}


def reword(message: bytes) -> str:
    text = re.sub(rf"MANYGREP_({_FLAGS})\b", lambda found: f"{found[1].lower()}=True", os.fsdecode(message))
    text = re.sub(
        rf"MANYGREP_({'|'.join(_CHOICES)})_([A-Z]+)",
        lambda found: f'{_CHOICES[found[1]]}="{found[2].lower()}"',
        text,
    )
    return re.sub(rf"MANYGREP_({'|'.join(_OTHERS)})\b", lambda found: _OTHERS[found[1]], text)
