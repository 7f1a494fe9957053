"""What all tests share: the build folder, the engines, and the closing count."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("MANYGREP_BUILD", Path(__file__).parent.parent / "build")).resolve()


@dataclass(frozen=True)
class Engine:
    name: str
    program: Path
    flags: list


def pytest_addoption(parser):
    parser.addoption("--gpu", action="store_true", help="run only the GPU tests, on a real GPU")
    parser.addoption("--compute-sanitizer", action="store_true", help="with --gpu: check the C tests with it")


def pytest_configure(config):
    config.build = BUILD


def pytest_sessionstart(session):
    """Without a GPU, `--gpu` fails once and says why, rather than in every test."""
    if session.config.getoption("gpu") and not hasattr(session.config, "workerinput"):
        command = [BUILD / "manygrep", "--engine=gpu", "-q", "-e", "word"]
        probe = subprocess.run(command, input="word\n", capture_output=True, text=True, check=False)
        if probe.returncode != 0:
            pytest.exit(f"the GPU tests need a working GPU: {probe.stderr.strip()}", returncode=1)


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames:
        gpu_program = BUILD / ("manygrep" if metafunc.config.getoption("gpu") else "standin/manygrep")
        engines = [
            pytest.param(Engine("cpu", BUILD / "manygrep", ["--engine=cpu"]), id="cpu"),
            pytest.param(Engine("gpu", gpu_program, ["--engine=gpu"]), id="gpu", marks=pytest.mark.gpu),
        ]
        metafunc.parametrize("engine", engines, indirect=True, scope="session")


def pytest_collection_modifyitems(config, items):
    if config.getoption("gpu"):
        items[:] = [item for item in items if item.get_closest_marker("gpu")]


@pytest.fixture(scope="session")
def engine(request):
    """A program and the flags that make it use one engine. Without `--gpu` the GPU is the stand-in."""
    return request.param


@pytest.fixture(scope="session")
def build():
    return BUILD


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats and not hasattr(config, "workerinput"):
        passed, failed, broken, skipped = (
            len(reporter.stats.get(outcome, ())) for outcome in ("passed", "failed", "error", "skipped")
        )
        reporter.write_line(f"{passed} passed, {failed + broken} failed, {skipped} skipped")
