"""Which CUDA compiler setup.sh and pip fetch for a machine. Its driver, nvcc and package managers are mocks."""

import os
import sys

import pytest
from programs import ROOT, attempt

NO_CARD = "No devices were found"
REQUIREMENT = "cuda-toolkit[nvcc,crt,nvvm,cudart,cccl]==13.0.*"


class Machine:
    """With a checkout in which nothing is built or fetched yet."""

    def __init__(self, folder):
        self.folder = folder
        for name in ("Makefile", "include", "make", "packaging", "setup.sh"):
            (folder / name).symlink_to(ROOT / name)
        self.mock("dpkg-query", "printf installed")
        self.mock("apt-get", "exit 1")
        self.mock_nvcc("bin/nvcc", "11.8")  # too old to use, and it hides this machine's own

    def mock(self, name, script):
        path = self.folder / (name if "/" in name else f"bin/{name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def mock_nvcc(self, name, release):
        self.mock(
            name, f"[ $1 != --version ] || echo 'Cuda compilation tools, release {release}, V{release}.0'"
        )

    def __call__(self, driver, *command, **settings):
        self.mock("nvidia-smi", f"echo '{driver}'")
        settings["PATH"] = f"{self.folder}/bin:{os.environ['PATH']}"
        words = ["env", "-i", *(f"{name}={value}" for name, value in settings.items()), *command]
        return attempt(*words, cwd=self.folder)

    def ask_backend(self, driver, call, **settings):
        if sys.version_info < (3, 11):
            pytest.skip("the package needs Python 3.11")
        command = [sys.executable, "-BS", "-c", f"import backend; print(backend.{call})"]
        return self(driver, *command, PYTHONPATH=f"{ROOT}/src/python:{self.folder}/site", **settings)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize(
    ("driver", "nvcc", "settings", "fetched"),
    [
        ("580.65.06", None, {}, "13"),
        ("579.01", None, {}, "12"),
        ("525.60.13", None, {}, "12"),
        ("520.61.05", None, {}, ""),
        (NO_CARD, None, {}, ""),
        ("580.65.06", "13.0", {}, ""),
        ("580.65.06", "12.9", {}, ""),
        ("580.65.06", "11.8", {}, "13"),
        ("535.54.03", "12.9", {}, ""),
        ("535.54.03", "13.0", {}, "12"),
        ("580.65.06", None, {"NVCC": ""}, ""),
        ("535.54.03", "13.0", {"NVCC": "nvcc"}, ""),
        (NO_CARD, None, {"MANYGREP_CUDA": "13"}, "13"),
        ("580.65.06", "13.0", {"MANYGREP_CUDA": "12"}, "12"),
    ],
)
def test_the_driver_chooses_the_compiler(machine, driver, nvcc, settings, fetched):
    machine.mock_nvcc("bin/nvcc", nvcc)
    result = machine(driver, "packaging/toolkit-to-fetch.sh", *(["nvcc"] if nvcc else []), **settings)
    assert (result.returncode, result.stdout.strip()) == (0, fetched)
    assert ("525 or later" in result.stderr) == driver.startswith("520")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"MANYGREP_CUDA": "yes"}, "12 or 13"), ({"MANYGREP_CUDA": "13", "NVCC": ""}, "NVCC=")],
)
def test_settings_that_make_no_sense_are_refused(machine, settings, cause):
    for result in (
        machine(NO_CARD, "./setup.sh", "--no-build", **settings),
        machine.ask_backend(NO_CARD, "get_requires_for_build_wheel()", **settings),
    ):
        assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize(
    ("driver", "settings", "required"),
    [
        ("580.65.06", {}, [REQUIREMENT]),
        ("580.65.06", {"NVCC": ""}, []),
        ("535.54.03", {}, []),
        (NO_CARD, {}, []),
        (NO_CARD, {"MANYGREP_CUDA": "13"}, [REQUIREMENT]),
    ],
)
def test_pip_is_asked_for_the_compiler_of_cuda_13(machine, driver, settings, required):
    assert machine.ask_backend(driver, "get_requires_for_build_wheel()", **settings).stdout == f"{required}\n"


def test_pip_builds_with_the_compiler_that_it_has_fetched(machine):
    machine.mock_nvcc("site/nvidia/cu13/bin/nvcc", "13.0")
    assert (
        machine.ask_backend("580.65.06", "fetched_toolkit()").stdout == f"{machine.folder}/site/nvidia/cu13\n"
    )


@pytest.mark.parametrize(
    ("driver", "cuda", "cure"), [("535.54.03", 12, "setup.sh"), ("580.65.06", 13, REQUIREMENT)]
)
def test_without_a_compiler_pip_says_what_to_do_and_fails_if_the_gpu_is_forced(machine, driver, cuda, cure):
    going_on = machine.ask_backend(driver, "fetched_toolkit()")
    assert going_on.returncode == 0 and "will not use the GPU" in going_on.stderr and cure in going_on.stderr
    forced = machine.ask_backend(NO_CARD, "fetched_toolkit()", MANYGREP_CUDA=cuda)
    assert forced.returncode == 1 and cure in forced.stderr


@pytest.mark.parametrize(
    ("driver", "flags", "release"), [("535.54.03", [], "12.9"), (NO_CARD, ["--cuda=13"], "13.0")]
)
def test_setup_fetches_once_and_then_make_and_pip_use_that_compiler(machine, driver, flags, release):
    machine.mock_nvcc("offered/cuda/bin/nvcc", release)
    machine.mock("micromamba", 'echo "$@" >>calls; mkdir -p build; cp -r offered/cuda build')
    for _ in range(2):
        assert machine(driver, "./setup.sh", "--no-build", *flags).returncode == 0
    (call,) = (machine.folder / "calls").read_text().splitlines()
    assert f"--prefix {machine.folder}/build/cuda " in call and f"conda-forge cuda-version={release} " in call
    shown = machine(driver, "make", "-s", "--eval=shown: ; @echo $(NVCC)", "shown")
    assert shown.stdout == f"{machine.folder}/build/cuda/bin/nvcc\n"
    for_pip = machine.ask_backend(driver, "fetched_toolkit()")
    assert for_pip.stdout == "build/cuda\n" and "manygrep:" not in for_pip.stderr


def test_a_fetch_that_fails_leaves_no_half_of_a_toolkit(machine):
    machine.mock("micromamba", "mkdir -p build/cuda/bin; exit 1")
    result = machine("580.65.06", "./setup.sh", "--no-build")
    assert result.returncode == 2 and "NVCC=" in result.stderr
    assert not (machine.folder / "build/cuda").exists()
