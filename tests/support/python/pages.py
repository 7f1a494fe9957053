"""Runs the commands of a page of the manual, as a reader who pastes them would."""

import re
import shlex
import subprocess
from pathlib import Path

from command import ENVIRONMENT, UTF8

DOCS = Path(__file__).resolve().parents[3] / "docs"


def blocks(page, heading):
    """The shell blocks of the one section whose heading starts with these words."""
    (section,) = (part for part in re.split(r"\n#+ ", (DOCS / page).read_text()) if part.startswith(heading))
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)


def run_block(block, folder, command, env=None):
    """`manygrep` in the block stands for the words of `command`."""
    wrapper = folder / "bin/manygrep"
    wrapper.parent.mkdir(exist_ok=True)
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    wrapper.chmod(0o755)
    env = ENVIRONMENT | {"LC_ALL": UTF8, "PATH": f"{wrapper.parent}:{ENVIRONMENT['PATH']}"} | (env or {})
    shell = ["bash", "-e", "-o", "pipefail", "-c", block]
    result = subprocess.run(
        shell, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    assert result.returncode == 0 and b"manygrep:" not in result.stderr, (block, result)
    return result
