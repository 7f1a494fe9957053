"""What happens around a search while it runs: its file changes, the disk fills, the user presses Ctrl-C."""

import contextlib
import os
import resource
import signal

import pytest
from command import HANG_SECONDS, assert_one_message, read_exactly, tiny_chunks
from packing import zstd

LINE = "a needle and some hay beside it\n"
BLOCK = LINE * 1024
BLOCKS = 100

# The start of a file, and a part that can follow any number of times.
FORMS = {
    "plain": (b"", BLOCK.encode()),
    "utf16": (b"\xff\xfe", BLOCK.encode("utf-16-le")),
    "zstd": (b"", zstd(BLOCK.encode()) + b"\x50\x2a\x4d\x18\x00\x00\x01\x00" + bytes(1 << 16)),
}
forms = pytest.mark.parametrize(("start", "part"), FORMS.values(), ids=FORMS)


@contextlib.contextmanager
def held_up(command, data):
    """A search that has begun its file and cannot finish it, because nobody reads the output."""
    command.write({"text": data})
    with command.start("-j1 needle text", env=tiny_chunks(4096, 500)) as process:
        assert read_exactly(process.stdout, len(LINE)) == LINE
        yield process


def ending(process):
    out, err = process.communicate(timeout=HANG_SECONDS)
    return LINE + out.decode(), process.returncode, err.decode()


@forms
def test_a_file_that_is_cut_ahead_of_the_search_gives_status_2(plain, start, part):
    with held_up(plain, start + part * BLOCKS) as process:
        os.truncate(plain.folder / "text", len(start + part * 60))
        out, status, err = ending(process)
    assert (status, err) == (2, "manygrep: text: file was truncated while it was being searched\n")
    assert (BLOCK * 60).startswith(out[:-1]) and len(out) > 59 * len(BLOCK)


@forms
def test_a_file_that_is_emptied_gives_status_2(plain, start, part):
    with held_up(plain, start + part * BLOCKS) as process:
        os.truncate(plain.folder / "text", 0)
        _, status, err = ending(process)
    assert status == 2 and ("truncated" in err or "cut short" in err)


@forms
def test_a_file_that_grows_is_searched_to_its_new_end(plain, start, part):
    with held_up(plain, start + part * BLOCKS) as process:
        with open(plain.folder / "text", "ab") as file:
            file.write(part * 3)
        assert ending(process) == (BLOCK * (BLOCKS + 3), 0, "")


@forms
def test_a_file_that_is_replaced_is_searched_as_it_was_opened(plain, start, part):
    with held_up(plain, start + part * BLOCKS) as process:
        plain.write({"new": "another needle\n"})
        os.replace(plain.folder / "new", plain.folder / "text")
        assert ending(process) == (BLOCK * BLOCKS, 0, "")


def test_a_file_that_fills_up_keeps_a_prefix_and_gives_status_2(manygrep):
    room = 100_001

    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    with open(manygrep.folder / "out", "wb") as out:
        result = manygrep.search("", "needle\n", BLOCK * 8, stdout=out, preexec_fn=limit_files)
    assert result.status == 2 and (manygrep.folder / "out").read_text() == (BLOCK * 8)[:room]
    assert_one_message(result, "write error")


def test_output_that_does_not_block_loses_nothing(plain):
    plain.write({"text": BLOCK * BLOCKS})
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with open(reader, "rb") as out, plain.start("needle text", stdout=writer) as process:
        os.close(writer)
        assert out.read().decode() == BLOCK * BLOCKS and process.wait(HANG_SECONDS) == 0


@pytest.mark.parametrize("files", ["text /dev/zero", "text -", "text " * 50], ids=["busy", "idle", "blocked"])
def test_ctrl_c_ends_the_search_by_its_signal(manygrep, files):
    manygrep.write({"text": BLOCK})
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with manygrep.start(f"-h --line-buffered needle {files}", **options) as process:
        assert read_exactly(process.stdout, len(BLOCK)) == BLOCK
        process.send_signal(signal.SIGINT)
        assert (process.wait(HANG_SECONDS), process.stderr.read()) == (-signal.SIGINT, b"")
