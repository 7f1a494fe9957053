"""Runs the commands of a page of the manual, as a reader who pastes them would.

A `sh` block is a script. In a `console` block, each command starts with `$ ` and is followed by its output.
"""

import re
import shlex
import subprocess
from pathlib import Path

from command import ENVIRONMENT, UTF8

ROOT = Path(__file__).resolve().parents[3]
DOCS = ROOT / "docs"
SAMPLE = ROOT / "data/sample"


def blocks(page, heading=None, kind="sh"):
    """The blocks of a page, or of its one section whose heading starts with these words."""
    text = (DOCS / page).read_text(encoding="utf-8")
    parts = re.findall(r"^#+ ([^\n]*)|^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    found, section = [], ""
    for title, its_kind, block in parts:
        section = title or section
        if its_kind == kind and section.startswith(heading or ""):
            found.append(block)
    assert found or not heading, f"{page} has no {kind} block under {heading}"
    return found


def examples(page, heading=None):
    """Each command of the console blocks, with the output that is shown for it."""
    return [
        re.fullmatch(r"((?:[^\n]*\\\n)*[^\n]*)\n(.*)", example, re.DOTALL).groups()
        for block in blocks(page, heading, "console")
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
    ]


def run_shell(script, folder, command, env=None):
    """`manygrep` in the script stands for the words of `command`."""
    wrapper = folder / "bin/manygrep"
    wrapper.parent.mkdir(exist_ok=True)
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    wrapper.chmod(0o755)
    env = ENVIRONMENT | {"LC_ALL": UTF8, "PATH": f"{wrapper.parent}:{ENVIRONMENT['PATH']}"} | (env or {})
    return subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )


def run_block(block, folder, command, env=None):
    """Every command of the block must succeed, and manygrep must have nothing to say."""
    result = run_shell(f"set -e -o pipefail\n{block}", folder, command, env)
    assert result.returncode == 0 and b"manygrep:" not in result.stderr, (block, result)
    return result


def shown_by(example, folder, command):
    """What a terminal would show: standard output and standard error together."""
    return run_shell(f"exec 2>&1\n{example}", folder, command).stdout.decode()
