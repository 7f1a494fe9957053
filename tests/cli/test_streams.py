"""The habits of a filter: live pipes, early stops, closed and failing outputs, and its own output file."""

import contextlib
import gzip
import os
import pty
import signal
import subprocess
import tty

import pytest
from command import HANG_SECONDS, assert_one_message, read_exactly, tiny_chunks

MANY_HITS = "hit and more\n" * 100_000


def finish(process):
    """Waits for the process to end by itself, with its input still open."""
    status = process.wait(HANG_SECONDS)
    return process.stdout.read().decode(), status


@pytest.mark.parametrize("flags", ["", "--line-buffered", "-ow"])
def test_a_line_is_shown_as_soon_as_it_arrives(manygrep, flags):
    with manygrep.start(f"-n {flags} -e a -e {'long' * 50}") as process:
        process.stdin.write(b"a\n")
        assert read_exactly(process.stdout, 4) == "1:a\n"
        process.stdin.write(b"b\na\nb")
        assert read_exactly(process.stdout, 4) == "3:a\n"
        process.stdin.close()
        assert finish(process) == ("", 0)


def test_a_match_may_arrive_in_two_writes(manygrep):
    with manygrep.start("-w -e first -e second") as process:
        process.stdin.write(b"first\nsec")
        assert read_exactly(process.stdout, 6) == "first\n"
        process.stdin.write(b"ond\nfirst")
        assert read_exactly(process.stdout, 7) == "second\n"
        process.stdin.write(b"ly\n")
        process.stdin.close()
        assert finish(process) == ("", 0)


def test_a_compressed_line_is_shown_as_soon_as_it_arrives(plain):
    with plain.start("hit") as process:
        for line in ["hit 1\n", "hit 2\n"]:
            process.stdin.write(gzip.compress(line.encode()))
            assert read_exactly(process.stdout, len(line)) == line


def test_files_are_shown_before_a_later_pipe_is_waited_for(plain):
    plain.write({"text": "hit\n"})
    with plain.start("hit text -") as process:
        assert read_exactly(process.stdout, 9) == "text:hit\n"


@pytest.mark.parametrize(
    ("flags", "out"),
    [
        ("-q", ""),
        ("-l", "(standard input)\n"),
        ("-L", ""),
        ("-m1", "hit\n"),
        ("-cm1", "1\n"),
        ("-m1 -A1", "hit\nb\n"),
    ],
)
def test_an_answer_that_is_known_ends_the_reading(manygrep, flags, out):
    with manygrep.start(f"{flags} hit") as process:
        process.stdin.write(b"a\nhit\nb\n")
        assert finish(process) == (out, 0)


def test_q_does_not_open_a_fifo_after_the_match(plain):
    plain.write({"text": "hit\n"})
    os.mkfifo(plain.folder / "fifo")
    assert plain("-q hit text fifo") == ("", 0, "")


def test_m0_reads_nothing(plain):
    with plain.start("-m0 hit") as process:
        assert finish(process) == ("", 1)


def test_l_stops_in_an_endless_device(manygrep):
    assert manygrep("-lzx -e '' /dev/zero") == ("/dev/zero\n", 0, "")


def test_a_named_pipe_is_searched(plain):
    os.mkfifo(plain.folder / "fifo")
    writer = subprocess.Popen(["sh", "-c", "echo hit >fifo"], cwd=plain.folder)
    try:
        assert plain("-H hit fifo") == ("fifo:hit\n", 0, "")
    finally:
        writer.kill()
        writer.wait()


def test_standard_input_takes_its_label(plain):
    assert plain("-H --label=live hit", stdin="hit\n") == ("live:hit\n", 0, "")


@pytest.mark.parametrize(
    ("flags", "out", "rest"),
    [
        ("-m1", "hit 1\n", "b\nhit 2\nc\n"),
        ("-m2 -c", "2\n", "c\n"),
        ("-m1 -o", "hit\n", "b\nhit 2\nc\n"),
        ("-m1 -A2", "hit 1\nb\nhit 2\n", "b\nhit 2\nc\n"),
        ("-m2 -v", "a\nb\n", "hit 2\nc\n"),
        ("-m3", "hit 1\nhit 2\n", ""),
    ],
)
def test_m_leaves_standard_input_after_the_last_selected_line(manygrep, flags, out, rest):
    manygrep.write({"text": "hit 0\na\nhit 1\nb\nhit 2\nc\n"})
    with open(manygrep.folder / "text", "rb", buffering=0) as text:
        text.seek(len("hit 0\n"))
        assert manygrep(f"{flags} hit", stdin=text) == (out, 0, "")
        assert text.read().decode() == rest


@pytest.mark.parametrize("flag", ["-l", "-L", "-q"])
def test_other_early_stops_leave_standard_input_at_its_end(plain, flag):
    plain.write({"text": MANY_HITS})
    with open(plain.folder / "text", "rb", buffering=0) as text:
        assert plain(f"{flag} hit", stdin=text, env=tiny_chunks(4096)).status == 0
        assert text.read() == b""


def test_m_leaves_standard_input_in_place_after_reading_far_ahead(manygrep):
    manygrep.write({"text": MANY_HITS})
    with open(manygrep.folder / "text", "rb", buffering=0) as text:
        result = manygrep("-c -m5000 --threads=4 hit", stdin=text, env=tiny_chunks(4096, 1000))
        assert (result, text.tell()) == (("5000\n", 0, ""), 5000 * len("hit and more\n"))


def test_a_closed_pipe_ends_the_search_quietly(manygrep):
    manygrep.write({"text": MANY_HITS})
    with manygrep.start("hit text") as process:
        assert read_exactly(process.stdout, 3) == "hit"
        process.stdout.close()
        assert (process.wait(HANG_SECONDS), process.stderr.read()) == (-signal.SIGPIPE, b"")


def test_a_closed_pipe_ends_an_endless_search_where_its_signal_is_ignored(plain):
    with plain.under_shell("trap '' PIPE").start("-z '' /dev/zero") as process:
        assert read_exactly(process.stdout, 1) == "\0"
        process.stdout.close()
        assert (process.wait(HANG_SECONDS), process.stderr.read()) == (2, b"")


@pytest.mark.parametrize("arguments", ["hit text", "-c hit text"])
def test_a_failed_write_gives_status_2(manygrep, arguments):
    manygrep.write({"text": MANY_HITS})
    result = manygrep.under_shell("exec >/dev/full")(arguments)
    assert result.status == 2
    assert_one_message(result, "No space left")


@pytest.mark.parametrize("arguments", ["hit", "-l hit", "-s hit", "--help", "--version"])
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_even_a_short_output_that_fails_gives_status_2(plain, redirection, arguments):
    result = plain.under_shell(f"exec {redirection}")(arguments, stdin="hit\n")
    assert result.status == 2
    assert_one_message(result, "write")


@pytest.mark.parametrize(("arguments", "status"), [("-q hit", 0), ("miss", 1)])
def test_an_output_that_is_never_written_does_not_fail(plain, arguments, status):
    assert plain.under_shell("exec >/dev/full")(arguments, stdin="hit\n") == ("", status, "")


def test_a_closed_standard_input_is_an_error(plain):
    result = plain.under_shell("exec <&-")("hit")
    assert result[:2] == ("", 2)
    assert_one_message(result, "(standard input)")


@pytest.mark.parametrize(("entry", "status"), [("hit", 0), ("miss", 1)])
def test_output_to_the_null_device_keeps_the_status(plain, entry, status):
    assert plain(entry, stdin="hit\n", stdout=subprocess.DEVNULL) == ("", status, "")


def test_its_own_output_file_is_not_searched(manygrep):
    manygrep.write({"logs/a": "hit a\n", "logs/found": "hit before\n"})
    result = manygrep.under_shell("exec >>logs/found")("-rh hit logs")
    assert result.status == 2
    assert_one_message(result, "logs/found: input file is also the output")
    assert (manygrep.folder / "logs/found").read_text() == "hit before\nhit a\n"


@pytest.mark.parametrize(
    "arguments", ["own", "<own", "-s own", "-q own", "-l own", "-c own", "-m1 own", "-m2 own"]
)
def test_its_own_output_is_refused_only_where_grep_refuses_it(plain, grep, arguments):
    outcomes = []
    for command in (plain, grep):
        command.write({"own": "hit\n"})
        redirection, operands = (arguments, "") if "<" in arguments else ("", arguments)
        result = command.under_shell(f"exec >>own {redirection}")(f"hit {operands}")
        outcomes.append((result.status, bool(result.err), (command.folder / "own").read_text()))
    assert outcomes[0] == outcomes[1]


def test_a_message_comes_between_the_files_around_it(plain):
    plain.write({"text": "hit\n"})
    lines = plain("hit text absent text", stderr=subprocess.STDOUT).out.splitlines()
    assert lines == ["text:hit", "manygrep: absent: No such file or directory", "text:hit"]


@contextlib.contextmanager
def terminal():
    screen, device = pty.openpty()
    tty.setraw(device)
    with open(screen, "rb", buffering=0) as reader, open(device, "wb", buffering=0) as writer:
        yield reader, writer


RED = "\x1b[01;31m\x1b[Khit\x1b[m\x1b[K\n"


@pytest.mark.parametrize(
    ("flags", "env", "out"),
    [
        ("", {}, "hit\n"),
        ("--color", {}, RED),
        ("--colour=auto", {}, RED),
        ("--color=never", {}, "hit\n"),
        ("--color=auto", {"TERM": "dumb"}, "hit\n"),
        ("--color=auto", {"NO_COLOR": "1"}, "hit\n"),
        ("--color=auto", {"NO_COLOR": ""}, RED),
        ("--color=always", {"NO_COLOR": "1"}, RED),
    ],
)
def test_colour_on_a_terminal(plain, flags, env, out):
    with terminal() as (screen, device):
        assert plain(f"{flags} hit", stdin="hit\n", stdout=device, env={"TERM": "xterm"} | env).status == 0
        assert read_exactly(screen, len(out)) == out


def test_the_older_grep_color_works_without_a_warning(plain):
    result = plain("--color=always hit", stdin="hit\n", env={"GREP_COLOR": "4"})
    assert result == (RED.replace("01;31", "4"), 0, "")


def test_automatic_colour_is_off_in_a_pipe(plain):
    assert plain("--color=auto hit", stdin="hit\n", env={"TERM": "xterm"}) == ("hit\n", 0, "")
