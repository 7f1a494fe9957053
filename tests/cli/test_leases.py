"""Files under a lease, as a file server takes one for a client. Opening such a file asks the holder to write
what it has and let go, and waits for that."""

import contextlib
import fcntl
import os
import signal
import time

import pytest
from command import HANG_SECONDS, read_exactly


@contextlib.contextmanager
def leased(name, **where):
    with open(os.open(name, os.O_WRONLY | os.O_APPEND, **where), "wb", buffering=0) as file:
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # which is ignored, unlike the usual SIGIO
        try:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        except OSError:
            pytest.skip("this file system has no leases")
        yield file


def let_go_when_asked(file, last_words=b""):
    deadline = time.monotonic() + HANG_SECONDS
    while fcntl.fcntl(file, fcntl.F_GETLEASE) == fcntl.F_WRLCK:
        assert time.monotonic() < deadline, "nobody has opened the file"
        time.sleep(0.001)
    file.write(last_words)
    file.close()


def ending(process):
    out, err = process.communicate(timeout=HANG_SECONDS)
    return out.decode(), process.returncode, err.decode()


@pytest.mark.parametrize("threads", [1, 4])
def test_earlier_files_are_printed_while_the_search_waits_for_the_holder(plain, threads):
    plain.write({"a": "hit a\n", "b": "", "c": "hit c\n"})
    with leased(plain.folder / "b") as file, plain.start(f"-j{threads} -h hit a b c") as process:
        assert read_exactly(process.stdout, 6) == "hit a\n"
        let_go_when_asked(file, b"hit b\n")
        assert ending(process) == ("hit b\nhit c\n", 0, "")


def test_a_search_that_is_over_before_the_files_turn_does_not_wait(plain):
    plain.write({"a": "hit\n", "b": ""})
    with leased(plain.folder / "b") as file:
        assert plain("-j1 -q hit a b") == ("", 0, "")
        assert fcntl.fcntl(file, fcntl.F_GETLEASE) != fcntl.F_UNLCK


def test_a_file_that_is_split_among_shards_is_waited_for(plain):
    plain.write({"text": "hit 1\nhit 2\n"})
    with leased(plain.folder / "text") as file, plain.start("--shard=0/2 hit text") as process:
        let_go_when_asked(file)
        first = ending(process)
    assert first[1:] == (0, "")
    assert first[0] + plain("--shard=1/2 hit text").out == "hit 1\nhit 2\n"


def test_a_file_whose_path_is_too_long_to_open_at_once_is_waited_for(plain):
    with contextlib.ExitStack() as stack:
        folder = os.open(plain.folder, os.O_RDONLY)
        for _ in range(20):
            stack.callback(os.close, folder)
            os.mkdir("d" * 250, dir_fd=folder)
            folder = os.open("d" * 250, os.O_RDONLY, dir_fd=folder)
        stack.callback(os.close, folder)
        os.mknod("text", dir_fd=folder)
        with leased("text", dir_fd=folder) as file, plain.start("-rh hit .") as process:
            let_go_when_asked(file, b"hit\n")
            assert ending(process) == ("hit\n", 0, "")
