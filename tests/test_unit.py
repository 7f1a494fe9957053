"""Runs each case of the C test programs (see support/check.h) as a test of its own."""

import os
import platform
import subprocess
from pathlib import Path

import pytest

EXIT_SKIPPED = 77
HANG_SECONDS = 900

# The flags in /proc/cpuinfo that each value of MANYGREP_ISA needs in order to mean anything.
INSTRUCTION_SETS = {"portable": set(), "avx2": {"avx2"}, "avx512": {"avx512f", "avx512bw", "avx512_vbmi2"}}

# Percent of the usual rounds. Processes take turns on a real GPU, racecheck slows a kernel down far more than
# memcheck does, and the stand-in's time grows with the threads of a block.
GPU_EFFORT = 50
SANITIZER_EFFORT = {"memcheck": 17, "racecheck": 9}
SANITIZER_PROCESSES = {"memcheck": 1, "racecheck": 5}
SANITIZER_STEPS = 2  # chunks in a text
# racecheck looks only within a block, and this much text gives a block all that it takes at a time.
RACECHECK_TEXT_SIZE = 64 * 1024
# This case compares long entries at nearly every position, so racecheck gives it less text, in its own process.
RACECHECK_SLOW_CASE = "entries_that_go_on_after_a_run/gpu"
RACECHECK_SLOW_TEXT_SIZE = 8 * 1024
FULL_BLOCK_EFFORT = 5

# The stand-in's blocks are small. These cases fill shared memory, so they also run on a real card's blocks.
FULL_BLOCK_CASES = (
    "engines/tens_of_thousands",
    "engines/many_entries",
    "engines/every_output",
    "engines/entries_that_go_on",
)

# Its shared memory is small too. These cases also run with that of a larger card, which has room for a gate.
LARGER_CARD = {"MANYGREP_STANDIN_SHARED": str(99 * 1024)}
LARGER_CARD_CASES = ("engines/tens_of_thousands", "engines/more_entries")


def effort(percent):
    return {"MANYGREP_TEST_EFFORT": os.environ.get("MANYGREP_TEST_EFFORT", str(percent))}


def cpu_flags():
    return set(Path("/proc/cpuinfo").read_text().split()) if platform.system() == "Linux" else set()


def c_cases(folder, pattern="*.c"):
    for source in sorted((Path(__file__).parent / "unit").glob(pattern)):
        listing = subprocess.check_output([folder / source.stem, "--list"], text=True)
        assert listing, f"{source.name} defines no test"
        for name in listing.split():
            yield source.stem, name


def runs_without_gpu(build):
    flags = cpu_flags()
    for program, name in [*c_cases(build / "tests"), *c_cases(build / "standin/tests", "*.cpp")]:
        label = f"{program}/{name}"
        folder = "standin/tests" if name.endswith(("/gpu", "/standin")) else "tests"
        command = [build / folder / program, name]
        if name.endswith("/gpu") and label.startswith(FULL_BLOCK_CASES):
            settings = effort(FULL_BLOCK_EFFORT) | {"MANYGREP_STANDIN_THREADS": "1024"}
            yield pytest.param(command, settings, id=f"{label}-1024-threads")
        if name.endswith("/gpu") and label.startswith(LARGER_CARD_CASES):
            yield pytest.param(command, LARGER_CARD, id=f"{label}-larger-card")
        if not name.endswith("/cpu") or "MANYGREP_ISA" in os.environ:
            yield pytest.param(command, {}, id=label)
            continue
        for isa, needed in INSTRUCTION_SETS.items():
            skip = pytest.mark.skipif(not needed <= flags, reason=f"this CPU has no {isa}")
            yield pytest.param(command, {"MANYGREP_ISA": isa}, id=f"{label}-{isa}", marks=skip)


def runs_on_gpu(build):
    for program, name in c_cases(build / "tests"):
        if name.endswith("/gpu"):
            command = [build / "tests" / program, name]
            yield pytest.param(command, effort(GPU_EFFORT), id=f"{program}/{name}", marks=pytest.mark.gpu)


def sanitizer_processes(tool, cases):
    """The cases and settings of each. They are few, since those that share a card wait for a time slice at
    every launch."""
    settings = effort(SANITIZER_EFFORT[tool]) | {"MANYGREP_TEST_STEPS": str(SANITIZER_STEPS)}
    if tool == "racecheck":
        settings["MANYGREP_TEST_TEXT_SIZE"] = str(RACECHECK_TEXT_SIZE)
        if RACECHECK_SLOW_CASE in cases:
            yield [RACECHECK_SLOW_CASE], settings | {"MANYGREP_TEST_TEXT_SIZE": str(RACECHECK_SLOW_TEXT_SIZE)}
            cases = [case for case in cases if case != RACECHECK_SLOW_CASE]
    parts = min(SANITIZER_PROCESSES[tool], len(cases))
    for part in range(parts):
        yield cases[part::parts], settings


def runs_under_compute_sanitizer(build):
    for program in ("engines", "input_inflate"):
        cases = [name for _, name in c_cases(build / "tests", f"{program}.c") if name.endswith("/gpu")]
        for tool in SANITIZER_EFFORT:
            sanitizer = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1"]
            for number, (some, settings) in enumerate(sanitizer_processes(tool, cases), 1):
                command = [*sanitizer, build / "tests" / program, *some]
                yield pytest.param(command, settings, id=f"{program}-{tool}-{number}", marks=pytest.mark.gpu)


def pytest_generate_tests(metafunc):
    config = metafunc.config
    if config.getoption("compute_sanitizer"):
        runs = runs_under_compute_sanitizer(config.build)
    elif config.getoption("gpu"):
        runs = runs_on_gpu(config.build)
    else:
        runs = runs_without_gpu(config.build)
    metafunc.parametrize(("command", "settings"), list(runs))


def test_c(command, settings, tmp_path):
    result = subprocess.run(
        command,
        env=os.environ | settings | {"TMPDIR": str(tmp_path)},
        cwd=Path(__file__).parent.parent,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=HANG_SECONDS,
        check=False,
    )
    output = result.stdout.decode(errors="replace").strip()
    if result.returncode == EXIT_SKIPPED:
        pytest.skip(output)
    if result.returncode != 0:
        pytest.fail(f"{' '.join(map(str, command))}: status {result.returncode}\n{output}", pytrace=False)
