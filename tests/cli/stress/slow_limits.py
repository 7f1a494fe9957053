"""Tests that take minutes or gigabytes. `make test-slow` runs them."""

import subprocess

import command
import pytest
from processes import GIB, MIB, measure


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(command, "HANG_SECONDS", 1200)


@pytest.mark.parametrize("through", ["file", "pipe"])
@pytest.mark.parametrize(
    ("flags", "out"), [("-ac", "1\n"), ("-aob", f"{10 * GIB}:needle\n")], ids=["c", "ob"]
)
def test_10_gib_without_a_newline_take_under_300_mib(plain, through, flags, out):
    path = plain.folder / "sparse"
    with open(path, "wb") as file:
        file.seek(10 * GIB)
        file.write(b"needle")
    if through == "file":
        result, peak = measure(plain, f"--engine=cpu {flags} needle sparse")
    else:
        feed = f"head -c {10 * GIB} /dev/zero; printf needle"
        with subprocess.Popen(["sh", "-c", feed], stdout=subprocess.PIPE) as writer:
            result, peak = measure(plain, f"--engine=cpu {flags} needle", stdin=writer.stdout)
    path.unlink()
    print(f"peak: {peak / MIB:.0f} MiB")
    assert result == (out, 0, "") and peak < 300 * MIB


def test_endless_entries_are_refused_soon_after_the_limit(plain):
    plain.write({"text": ""})
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as yes:
        result, peak = measure(plain, "-f - text", stdin=yes.stdout)
    assert result[:2] == ("", 2) and peak < 4 * GIB
    command.assert_one_message(result, "1000000000 entries")
