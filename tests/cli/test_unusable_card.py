"""A search that would gain from the machine's card, and cannot use it, says why once."""

import mock_driver
import pytest
from command import Command, assert_one_message

OLD_DRIVER = {"MANYGREP_STANDIN_DRIVER": "12080"}
OLD_CARD = {"MANYGREP_STANDIN_CAPABILITY": "61"}


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    return mock_driver.with_one_card(tmp_path_factory.mktemp("driver"))


@pytest.fixture
def eager(build, tmp_path):
    """On the stand-in. It takes every search for one that would gain from a GPU."""
    return Command(build / "faults/manygrep", [], tmp_path)


@pytest.mark.parametrize(
    ("env", "words"),
    [(OLD_DRIVER, ["12.8", "update the driver", "CUDA 12"]), (OLD_CARD, ["6.1", "newer card"])],
    ids=["old-driver", "old-card"],
)
def test_the_cause_and_the_cure_are_said_once(eager, card, env, words):
    eager.write({"a": "hit\n", "b": "hit\n"})
    result = eager("-h hit a b", env=card | env)
    assert result[:2] == ("hit\nhit\n", 0)
    assert_one_message(result, "going on without the GPU", *words)


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        ("--strict", OLD_DRIVER),
        ("--strict", OLD_CARD),
        ("--engine=cpu", OLD_CARD),
        ("", OLD_DRIVER | {"MOCK_CARDS": "0"}),
        ("", OLD_DRIVER | {"CUDA_VISIBLE_DEVICES": ""}),
        ("", OLD_DRIVER | {"CUDA_VISIBLE_DEVICES": "-1"}),
        ("", {"MANYGREP_STANDIN_DRIVER": "0"}),
        ("", {"MANYGREP_STANDIN_DEVICES": "0"}),
    ],
)
def test_nothing_is_said_where_no_card_is_present_or_wanted(eager, card, flags, env):
    assert eager(f"{flags} hit", stdin="hit\n", env=card | env) == ("hit\n", 0, "")


def test_nothing_is_said_of_a_search_too_small_to_gain(standin, card):
    assert standin("hit", stdin="hit\n", env=card | OLD_DRIVER) == ("hit\n", 0, "")


@pytest.mark.parametrize(
    ("flags", "is_started"),
    [("-c", True), ("--count-entries", True), ("--unmatched", True), ("-l", False), ("-c -m1", False)],
)
def test_a_large_list_and_text_start_the_card_at_once_unless_the_search_may_end_early(
    standin, card, flags, is_started
):
    """The text is judged by its name and size. It is plain, and too quickly searched for a later start."""
    entries = "".join(f"{number:063}\n" for number in range(9000))
    standin.write({"list": f"hit\n{entries}", "text.gz": b"hit\n" + bytes(26 << 20)})
    result = standin(f"-a -j1 {flags} -f list text.gz", env=card | OLD_DRIVER)
    assert result.status == 0
    assert ("going on without the GPU" in result.err) == is_started
