"""The choice of engine, --list-devices and --stats, with good, old, failing and missing GPUs."""

import re

import pytest
from command import assert_one_message

# What the stand-in is told, and words that name the cause and the cure.
UNUSABLE = {
    "no-driver": ({"MANYGREP_STANDIN_DRIVER": "0"}, ["driver", "install"]),
    "old-driver": ({"MANYGREP_STANDIN_DRIVER": "12080"}, ["driver", "12.8"]),
    "no-card": ({"MANYGREP_STANDIN_DEVICES": "0"}, ["no", "GPU"]),
    "old-card": ({"MANYGREP_STANDIN_CAPABILITY": "61"}, ["6.1", "7.5"]),
}
unusable_gpus = pytest.mark.parametrize(("env", "words"), UNUSABLE.values(), ids=UNUSABLE)
OLD_AND_NEW = {"MANYGREP_STANDIN_DEVICES": "2", "MANYGREP_STANDIN_CAPABILITY": "61,90"}


def statistics(result):
    return dict(re.findall(r"^ *([\w ]+): +(.*)$", result.err, re.MULTILINE))


@unusable_gpus
def test_asking_for_an_unusable_gpu_gives_status_2_and_the_cause(standin, env, words):
    result = standin("--engine=gpu hit", stdin="hit\n", env=env)
    assert result[:2] == ("", 2)
    assert_one_message(result, *words)


@unusable_gpus
def test_list_devices_says_why_none_is_usable(standin, env, words):
    result = standin("--list-devices", env=env)
    assert all(word.lower() in (result.out + result.err).lower() for word in words), result


@pytest.mark.parametrize("env", [env for env, _ in UNUSABLE.values()], ids=UNUSABLE)
def test_by_default_an_unusable_gpu_goes_unmentioned(standin, env):
    assert standin("hit", stdin="hit\n", env=env) == ("hit\n", 0, "")


def test_the_real_program_refuses_the_gpu_engine_where_it_sees_no_gpu(plain):
    result = plain("--engine=gpu hit", stdin="hit\n", env={"CUDA_VISIBLE_DEVICES": ""})
    assert result[:2] == ("", 2)
    assert_one_message(result, "GPU")


def test_list_devices_gives_name_memory_and_capability(standin):
    out, status, err = standin("--list-devices", env=OLD_AND_NEW | {"MANYGREP_STANDIN_MEMORY": str(24 << 30)})
    old, new = out.splitlines()
    assert (status, err) == (0, "")
    assert all(word in new for word in ["1:", "Stand-in GPU", "24", "9.0"]) and "not usable" not in new
    assert "6.1" in old and "not usable" in old


@pytest.mark.gpu
def test_list_devices_shows_a_usable_card(plain, standin, pytestconfig):
    out, status, _ = (plain if pytestconfig.getoption("gpu") else standin)("--list-devices")
    assert status == 0 and re.search(r"GiB, compute capability \d+\.\d$", out, re.MULTILINE)


@pytest.mark.parametrize("flags", ["", "--device=1"])
def test_a_usable_card_is_found_beside_an_old_one(standin, flags):
    assert standin(f"--engine=gpu {flags} hit", stdin="hit\n", env=OLD_AND_NEW) == ("hit\n", 0, "")


@pytest.mark.parametrize(("device", "named"), [("0", "6.1"), ("7", "7"), ("1,", "1,"), ("first", "first")])
def test_a_device_that_cannot_be_used_is_refused(standin, device, named):
    result = standin(f"--engine=gpu --device={device} hit", stdin="hit\n", env=OLD_AND_NEW)
    assert result[:2] == ("", 2) and named in result.err


def test_two_cards_share_a_text_and_keep_its_order(standin):
    text = "".join(f"{number}\n" for number in range(3000))
    env = {"MANYGREP_STANDIN_DEVICES": "2", "MANYGREP_CHUNK_SIZE": "512"}
    result = standin.search("--engine=gpu --device=0,1", "7\n", text, env=env)
    assert result == ("".join(line for line in text.splitlines(True) if "7" in line), 0, "")


@pytest.mark.parametrize("plan", ["cudaMalloc:1", "cudaLaunchKernel:1", "cudaLaunchKernel:40+"])
def test_a_gpu_that_fails_gives_status_2_and_no_wrong_line(standin, plan):
    text = "".join(f"hit {number}\n" for number in range(5000))
    env = {"MANYGREP_STANDIN_FAIL": plan, "MANYGREP_CHUNK_SIZE": "512"}
    result = standin.search("--engine=gpu", "hit\n", text, env=env)
    assert result.status == 2 and text.startswith(result.out)
    assert_one_message(result, "GPU")


@pytest.mark.parametrize("flags", ["", "--engine=cpu"])
def test_a_small_job_never_touches_cuda(standin, flags):
    log = standin.folder / "calls"
    env = {"MANYGREP_STANDIN_FAIL": "1", "MANYGREP_STANDIN_FAIL_LOG": str(log)}
    assert standin.search(flags, "hit\n", "hit\n" * 250, env=env) == ("hit\n" * 250, 0, "")
    assert not log.exists()


def test_stats_report_the_work_on_standard_error(manygrep, engine):
    result = manygrep.search("--stats -o", "ab\nxyz\n", "ab ab\n" * 100 + "none\n")
    assert result[:2] == ("ab\n" * 200, 0)
    report = statistics(result)
    assert engine.name in report["engine"].lower()
    assert report["bytes"].startswith("605 ") and f"{engine.name.upper()} 605" in report["bytes"]
    assert (report["entries"], report["matches"]) == ("2", "200")
    assert "GB/s" in report["search"] and {"list", "read", "match", "print"} <= set(report)


def test_stats_say_why_the_default_stayed_on_the_cpu(standin):
    assert re.search(
        r"CPU\W+\w+", statistics(standin.search("--stats", "a\n", "a\n"))["engine"], re.IGNORECASE
    )
