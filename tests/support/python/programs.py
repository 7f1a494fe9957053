"""Running build tools, and the examples that they build."""

import gzip
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "examples"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
USHERS = "she at 1\nhe at 2\nhers at 2\n"

# What the make that runs the tests passes down would steer the builds that the tests start.
INHERITED = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "BUILD", "PREFIX", "DESTDIR", "LD_LIBRARY_PATH"}


def attempt(*command, env=None, **options):
    clean = {name: value for name, value in os.environ.items() if name not in INHERITED}
    clean |= env or {}
    # A test's own folder comes first, but the optional libraries may lie in those that the user named.
    if "LD_LIBRARY_PATH" in clean and os.environ.get("LD_LIBRARY_PATH"):
        clean["LD_LIBRARY_PATH"] += ":" + os.environ["LD_LIBRARY_PATH"]
    words = [str(word) for word in command]
    return subprocess.run(words, env=clean, capture_output=True, text=True, check=False, **options)


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, f"{' '.join(result.args)}\n{result.stdout}{result.stderr}"
    return result.stdout


def need(*tools):
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")


def make_variable(name):
    """As the make that runs the tests sees it."""
    flags = {"MAKEFLAGS": "-- " + os.environ.get("MAKEFLAGS", "").partition("-- ")[2]}
    return run("make", "-s", f"--eval=shown: ; @echo '$({name})'", "shown", cwd=ROOT, env=flags).strip()


def needed_libraries(binary):
    lines = run("readelf", "--dynamic", binary).splitlines()
    return {line.split("[")[1].split(".so")[0] for line in lines if "(NEEDED)" in line}


def check_example(name, program, **options):
    if name == "find_all":
        assert run(program, **options) == USHERS
    elif name == "sweep_logs":
        (program.parent / "feed").write_text("# hosts\nbad[.]example\n10.0.0.0/8\n")
        (program.parent / "log.gz").write_bytes(gzip.compress(b"not-bad.example\n10.1.2.3 bad.example\n"))
        assert run(program, "feed", "log.gz", cwd=program.parent, **options) == (
            "log.gz:2: 10.1.2.3, listed at feed:3\nlog.gz:2: bad.example, listed at feed:2\n"
        )
    elif name == "decontaminate":
        if "UTF8PROC" not in make_variable("FORMAT_LIBRARIES"):
            pytest.skip("this build is without the library for UTF8PROC")
        (program.parent / "tests").write_text('{"q": "a b c d e f g h i j k l m n"}\n')
        clean = '{"text": "a b c d e f g h i j k l"}\n'
        corpus = '{"text": "So: B, c d e f g\\nh i j k l m n."}\n' + clean
        assert run(program, program.parent / "tests", "q", input=corpus, **options) == clean
    else:
        found = run(
            program, "café", "au lait", "au", input="CAFÉ au lait\ncafés, au", encoding="utf-8", **options
        )
        assert found == "café at 0\nau lait at 6\nau at 22\n"
