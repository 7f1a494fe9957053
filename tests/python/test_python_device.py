"""Arrays on a GPU: the stand-in's, CuPy's and PyTorch's."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from plain_search import occurrences, tallies

ENTRIES, TEXT = [b"he", b"she", b"hers"], b"ushers" * 5000


def test_the_arrays_stream_and_device_are_honoured(environment, build):
    environment |= {"LD_LIBRARY_PATH": str(build / "standin/python"), "MANYGREP_STANDIN_DEVICES": "2"}
    command = [sys.executable, Path(__file__).with_name("standin_arrays.py")]
    assert subprocess.check_output(command, env=environment, timeout=120) == b"current device: 0\n"


def warnings_of_vast_searches(environment):
    command = [sys.executable, Path(__file__).with_name("vast_searches.py")]
    return subprocess.check_output(command, env=environment, text=True, timeout=300).splitlines()


def test_a_card_that_cannot_be_used_gives_one_warning(environment, build):
    environment |= {"LD_LIBRARY_PATH": str(build / "standin/python"), "MANYGREP_STANDIN_CAPABILITY": "61"}
    (warning,) = warnings_of_vast_searches(environment)
    assert warning.startswith("RuntimeWarning True manygrep is going on without the GPU: GPU 0 is too old")
    assert warning.endswith('engine="cpu"')


def test_an_array_with_gaps_is_refused(manygrep):
    interface = {"shape": (4,), "strides": (2,), "typestr": "|u1", "data": (0, False)}
    with pytest.raises(ValueError, match="contiguous"):
        manygrep.List(ENTRIES).find(SimpleNamespace(__cuda_array_interface__=interface))


@pytest.fixture
def words(manygrep, pytestconfig):
    if not pytestconfig.getoption("gpu"):
        pytest.skip("runs under make test-gpu")
    return manygrep.List(ENTRIES, engine="gpu")


def check(words, array):
    expected = occurrences(ENTRIES, TEXT)
    assert words.find(array).tolist() == words.find(TEXT).tolist() == expected
    assert words.tally(array).tolist() == tallies(ENTRIES, expected)
    assert words.find(array[1:6], kind="leftmost-longest").tolist() == [(0, 3, 1)]
    assert words.find(array[:0]).tolist() == []


@pytest.mark.gpu
def test_cupy_arrays(words):
    cupy = pytest.importorskip("cupy")
    text = cupy.asarray(__import__("numpy").frombuffer(TEXT, "u1"))
    check(words, text)
    with cupy.cuda.Stream(non_blocking=True):
        check(words, text.copy())


@pytest.mark.gpu
def test_pytorch_tensors_that_a_side_stream_is_still_writing(words):
    torch = pytest.importorskip("torch")
    text = torch.frombuffer(bytearray(TEXT), dtype=torch.uint8).cuda()
    check(words, text)
    late = torch.zeros_like(text)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        check(words, late.copy_(text))
