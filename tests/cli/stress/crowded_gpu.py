"""A real card that others use too. These tests fill it, so `make test-gpu-crowded` runs them alone."""

import contextlib
import subprocess

import pytest
from command import HANG_SECONDS, Command, assert_one_message, read_exactly

pytestmark = pytest.mark.gpu

ALL = 1 << 30  # MiB

# With so many threads the buffers are at their largest, over 130 MiB for the text alone.
THREADS = "-j16"
SHORTAGE = 64  # MiB

LINES = [f"{'needle' if number % 7 == 0 else 'hay':8}{number:07}\n" for number in range(500_000)]
RIGHT = {
    "-n": "".join(f"{number + 1}:{LINES[number]}" for number in range(0, len(LINES), 7)),
    "-ob": "".join(f"{16 * number}:needle\n" for number in range(0, len(LINES), 7)),
}


@pytest.fixture
def eager(build, tmp_path):
    """Its `auto` starts the GPU for any text."""
    command = Command(build / "faults/manygrep-eager", [THREADS], tmp_path)
    command.write({"text": "".join(LINES)})
    return command


@pytest.fixture(scope="module")
def leave_free(build):
    """Has another process take all but so many MiB of the card, and returns how many are free."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([build / "faults/fill-card"], **pipes) as filler:

        def ask(mebibytes):
            print(mebibytes, file=filler.stdin, flush=True)
            return int(filler.stdout.readline())

        yield ask


def test_eight_searches_share_one_card(eager):
    flag_sets = [*RIGHT] * 4
    with contextlib.ExitStack() as stack:
        searches = [
            stack.enter_context(eager.start(f"--engine=gpu {flags} needle text")) for flags in flag_sets
        ]
        # None can end before its output is read, so all are on the card once each has printed a byte.
        firsts = [read_exactly(search.stdout, 1) for search in searches]
        for flags, search, first in zip(flag_sets, searches, firsts, strict=True):
            out, err = search.communicate(timeout=HANG_SECONDS)
            assert (search.returncode, err) == (0, b"") and first + out.decode() == RIGHT[flags]


@pytest.mark.parametrize("flags", RIGHT)
def test_with_less_memory_than_it_would_take_the_gpu_uses_smaller_buffers(eager, leave_free, flags):
    arguments = f"--engine=gpu {flags} needle text"
    free = leave_free(ALL)
    with eager.start(arguments) as search:
        assert read_exactly(search.stdout, 1)
        usual = free - leave_free(ALL)
        search.communicate(timeout=HANG_SECONDS)
    assert usual > 2 * SHORTAGE and leave_free(usual - SHORTAGE) < usual - SHORTAGE // 2
    result = eager(arguments)
    assert result[1:] == (0, "") and result.out == RIGHT[flags]


def test_on_a_full_card_auto_finishes_with_one_notice_and_gpu_fails(eager, leave_free):
    assert leave_free(0) < SHORTAGE
    finished = eager("-ob needle text")
    assert finished.status == 0 and finished.out == RIGHT["-ob"]
    assert_one_message(finished, "going on without the GPU", program=eager.program.name)
    failed = eager("--engine=gpu -ob needle text")
    assert failed[:2] == ("", 2)
    assert_one_message(failed, "GPU", program=eager.program.name)
