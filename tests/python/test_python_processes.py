"""Threads, fork, Ctrl-C, Dask, and installing with pip."""

import lzma
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import libraries
import mock_driver
import pytest
from plain_search import occurrences, tallies

ROOT = Path(__file__).parents[2]
PATIENCE = 120  # only against hangs


def run(environment, *command):
    return subprocess.check_output(command, env=environment, text=True, timeout=3 * PATIENCE)


def test_threads_share_a_list(manygrep):
    words = manygrep.List(["needle"], threads=2)
    sizes = [size * 50_000 for size in range(40)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda size: words.find(b"." * size + b"needle").tolist(), sizes)
    assert list(found) == [[(size, 6, 0)] for size in sizes]


def test_a_forked_child_searches_with_its_parents_list(environment):
    script = """if True:
        import manygrep, os
        words, text = manygrep.List(["ab"], threads=2), b"ab." * 2_000_000
        words.tally(text)
        if os.fork():
            os.wait()
        print(words.tally(text)[0], flush=True)"""
    assert run(environment, sys.executable, "-c", script).split() == ["2000000"] * 2


@pytest.mark.parametrize("source", ["endless", "silent"])
def test_ctrl_c_from_another_thread_ends_a_search_that_finds_nothing(environment, tmp_path, source):
    """The thread can only run, and so send the signal, if the search has released the GIL."""
    with open(tmp_path / "endless", "wb") as file:
        file.truncate(1 << 42)
    os.mkfifo(tmp_path / "silent")
    script = """if True:
        import manygrep, os, signal, sys, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        words, writer = manygrep.List(["needle"], engine="cpu", threads=1), os.open(sys.argv[1], os.O_RDWR)
        try:
            threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
            words.find_file(sys.argv[1])
        except KeyboardInterrupt:
            print(words.find("a needle").tolist())"""
    assert run(environment, sys.executable, "-c", script, tmp_path / source) == "[(2, 6, 0)]\n"
    (tmp_path / "endless").unlink()


def test_ctrl_c_from_another_thread_ends_a_mask(environment):
    """The rows are views of one string, so they come to 64 TiB and take little memory."""
    pytest.importorskip("pyarrow")
    script = """if True:
        import manygrep, os, pyarrow as pa, signal, struct, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        words, size, count = manygrep.List(["needle"], engine="cpu", threads=1), 1 << 26, 1 << 20
        buffers = [pa.py_buffer(each) for each in (struct.pack("<4i", size, 0, 0, 0) * count, bytes(size))]
        column = pa.Array.from_buffers(pa.binary_view(), count, [None, *buffers])
        words.contains_column(column[:1])
        try:
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
            words.contains_column(column)
        except KeyboardInterrupt:
            print(words.contains_column(["a needle"]).tolist())"""
    assert run(environment, sys.executable, "-c", script) == "[True]\n"


def test_a_sweep_outlives_a_killed_worker(manygrep, tmp_path):
    distributed = pytest.importorskip("distributed")
    from manygrep.dask import sweep

    entries, texts = [b"he", b"she", b"never"], [b"ushers " * count for count in range(12)]
    words, paths = manygrep.List(entries), [tmp_path / str(index) for index in range(len(texts))]
    for path, text in zip(paths, texts):
        path.write_bytes(text)
    expected = [(index, *match) for index, text in enumerate(texts) for match in occurrences(entries, text)]
    paths[5].rename(tmp_path / "kept")
    os.mkfifo(paths[5])

    def watch_worker(log=tmp_path / "builds", reader=tmp_path / "reader", trap=str(paths[5])):
        import manygrep

        build, find = manygrep.List.__setstate__, manygrep.List.find_file

        def build_and_tell(self, state):
            with log.open("a") as file:
                print(os.getpid(), file=file)
            build(self, state)

        def tell_and_find(self, path, **options):
            if path == trap:
                reader.write_text(str(os.getpid()))
            return find(self, path, **options)

        manygrep.List.__setstate__, manygrep.List.find_file = build_and_tell, tell_and_find

    def kill_reader():
        with open(paths[5], "wb"):
            (tmp_path / "kept").replace(paths[5])
            os.kill(int((tmp_path / "reader").read_text()), signal.SIGKILL)

    settings = {
        "n_workers": 2,
        "threads_per_worker": 2,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.Client(**settings, local_directory=str(tmp_path)) as client:
        client.run(watch_worker)
        killing = ThreadPoolExecutor(1).submit(kill_reader)
        try:
            result = sweep(client, words, paths)
        finally:
            os.close(os.open(paths[5], os.O_RDONLY | os.O_NONBLOCK))
        killing.result(PATIENCE)
        assert result.matches.tolist() == expected
        assert result.tallies.tolist() == tallies(entries, expected)
        builds = (tmp_path / "builds").read_text().split()
        assert len(builds) == len(set(builds)) > 0
        counted = sweep(client, words, paths, keep_matches=False)
        assert (len(counted.matches), counted.tallies.tolist()) == (0, result.tallies.tolist())
        with pytest.raises(FileNotFoundError):
            sweep(client, words, [tmp_path / "absent"])


def test_pip_installs_from_git_and_the_manuals_example_runs(manygrep, build, tmp_path):
    pytest.importorskip("pip")
    if not shutil.which("git"):
        pytest.skip("needs git")
    copy, site = tmp_path / "copy", tmp_path / "site"
    for name in ("docs", "include", "kernels", "make", "packaging", "src"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("LICENSE", "Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, copy)
    clean = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "NVCC": "",
        "CFLAGS": "-O0",
        "MAKEFLAGS": "-j2",
    }
    for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run(clean, "git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@localhost", *step)
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", f"--target={site}"]
    run(clean, *pip, f"git+file://{copy}")
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    example, printed = (manual.split(f"```{kind}\n")[1].split("```")[0] for kind in ("python", "text"))
    installed = {"PYTHONPATH": os.pathsep.join([str(site), *sys.path])}
    assert run(installed, sys.executable, "-c", example) == printed
    assert run(clean, site / "bin/manygrep", "-o", "MIT License", copy / "LICENSE") == "MIT License\n"

    # It was built for the CPU alone, and says so on a machine with a card.
    vast_searches = Path(__file__).with_name("vast_searches.py")
    warned = run(installed | mock_driver.with_one_card(tmp_path), sys.executable, vast_searches)
    assert warned.count("\n") == 1 and "this build has no GPU support; run setup.sh" in warned

    # The command loads the wheel's own copy of a library, as the loader's log shows.
    libraries.require(build, "LZMA")
    (tmp_path / "text").write_bytes(lzma.compress(b"needle\n"))
    logging = {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(tmp_path / "log")}
    assert run(logging, site / "bin/manygrep", "needle", tmp_path / "text") == "needle\n"
    assert f"init: {site}/bin/../libexec/manygrep/liblzma.so.5" in next(tmp_path.glob("log.*")).read_text()
