"""--progress. A search is made to last by a pipe that stays open, or by a reader that waits."""

import contextlib
import gzip
import os
import random
import re
import select
import signal
import subprocess
import time

import pytest
from command import HANG_SECONDS, read_exactly

BAR_IS_DUE = 1.6  # seconds


@contextlib.contextmanager
def terminal():
    """The descriptor to read the screen from, and the file for a program to write to."""
    screen, device = os.openpty()
    try:
        with open(device, "wb") as file:
            yield screen, file
    finally:
        os.close(screen)


def read_until(descriptor, pattern):
    data = b""
    deadline = time.monotonic() + HANG_SECONDS
    while not re.search(pattern, data):
        assert select.select([descriptor], [], [], max(deadline - time.monotonic(), 0))[0], data
        data += os.read(descriptor, 4096)
    return data


def read_rest(screen, file):
    os.write(file.fileno(), b"\0")
    return read_until(screen, b"\0")[:-1]


def shown(data):
    """The lines that a terminal is left with."""
    lines = []
    for line in data.decode().split("\n"):
        text = ""
        for part in line.split("\r"):
            text = part + text[len(part) :]
        lines.append(text.rstrip())
    return lines


def test_the_bar_makes_way_for_results_and_messages_and_leaves_no_trace(plain):
    with terminal() as (screen, file), plain.start("-h hit - absent", stdout=file, stderr=file) as process:
        data = b""
        for number in range(2):
            data += read_until(screen, rb"\r\d+ B  \d+ B/s")
            process.stdin.write(b"hit %d\n" % number)
            data += read_until(screen, rb"hit \d")
        process.stdin.close()
        assert process.wait() == 2
        lines = shown(data + read_rest(screen, file))
    assert lines == ["hit 0", "hit 1", "manygrep: absent: No such file or directory", ""]


def test_an_interrupt_erases_the_bar(plain):
    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with terminal() as (screen, file), plain.start("hit", stderr=file, preexec_fn=heed_interrupts) as process:
        data = read_until(screen, rb"B/s")
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
        assert shown(data + read_rest(screen, file)) == [""]


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 1)], ids=["plain", "gzip"])
def test_the_bar_of_a_file_tells_the_time_left(plain, pack):
    text = random.Random(0).randbytes(4 << 20).hex("\n", 30).encode() + b"\n"
    plain.write({"text": pack(text)})
    env = {"MANYGREP_CHUNK_SIZE": "65536"}
    with plain.start("--progress=always -j2 -v absent text", env=env) as process:
        head = b""
        while len(head) < len(text) // 2:
            head += process.stdout.read(65536)
        bar = read_until(
            process.stderr.fileno(), rb"[4-6]\.\d MB  [\d.]+ .B/s  0:\d\d:\d\d left +[4-7]\d% \[#+ +\]"
        )
        out, err = process.communicate()
    assert head + out == text and shown(bar + err) == [""]


@pytest.mark.parametrize(("flags", "on_terminal"), [("", False), ("--progress=never", True), ("-e a", True)])
def test_no_bar_in_a_log_when_unwanted_or_after_results_went_down_a_pipe(plain, flags, on_terminal):
    with terminal() as (screen, file):
        with plain.start(f"{flags} -e hit", stderr=file if on_terminal else subprocess.PIPE) as process:
            if flags == "-e a":
                process.stdin.write(b"a\n")
                assert read_exactly(process.stdout, 2) == "a\n"
            time.sleep(BAR_IS_DUE)
            assert process.communicate(b"hit\n") == (b"hit\n", None if on_terminal else b"")
        assert read_rest(screen, file) == b""


def test_a_short_search_shows_no_bar(plain):
    assert plain("--progress hit", "hit\n") == ("hit\n", 0, "")
