"""--shard, several cards, and the recipes of docs/scaling.md."""

import collections
import gzip
import os
import re
import shutil
from pathlib import Path

import naive
import packing
import pages
import pytest
from command import assert_one_message, read_exactly, tiny_chunks

FILES = {
    "first-empty": b"",
    "a": b"hit one\nmiss\n\n\nanother long hit\r\nhit\n",
    "empty": b"",
    "b.gz": gzip.compress(b"hit in gzip\nmiss\n"),
    "c": b"x\n\x1f\x8b\x08 hit\nmiss\nhit hit without an end",
    "last-empty": b"",
}
TOTAL = sum(map(len, FILES.values()))
NAMES = " ".join(FILES)


def parts(command, arguments, count, **options):
    return [command(f"--shard={index}/{count} {arguments}", **options) for index in range(count)]


def joined(results):
    """As one run would end: with the worst error, or else the best result."""
    statuses = {result.status for result in results}
    status = 2 if 2 in statuses else min(statuses)
    return "".join(result.out for result in results), status, "".join(result.err for result in results)


def sums(out, pattern):
    counts = collections.Counter()
    for found in re.finditer(pattern, out):
        counts[found["key"]] += int(found["count"])
    return dict(counts)


@pytest.mark.parametrize(
    "flags",
    ["", "-v", "-ob", "-bT", "-x", "-wo", "-n", "--json", "-m1", "-l", "-L", "--strict -a", "-z"]
    + ["-A1 --no-group-separator", "-h --passthru --replace=X"],
)
def test_the_parts_join_to_the_whole_wherever_they_are_cut(plain, flags):
    plain.write(FILES)
    arguments = f"{flags} -e hit -e 'long hit' {NAMES}"
    # With more parts than bytes, every position is a boundary.
    for count in [1, 2, 3, 7] + [TOTAL + 3] * (flags in ("-ob", "-v", "-L")):
        assert joined(parts(plain, arguments, count)) == plain(arguments), count


def test_a_part_owns_the_lines_that_start_in_it(plain):
    plain.write({"text": "aaaaaaaaaaaaa\nb\nccc\nd\ne\n"})
    assert [part.out for part in parts(plain, "'' text", 6)] == [
        "a" * 13 + "\n",
        "",
        "",
        "b\n",
        "ccc\n",
        "d\ne\n",
    ]


@pytest.mark.parametrize("env", [{}, tiny_chunks(200, 2)], ids=["usual", "tiny"])
def test_both_engines_search_a_part_of_a_large_file(manygrep, env):
    entries, text = naive.sample(3, lines=300 if env else 2000)
    manygrep.write({"list": b"\n".join(entries), "text": text})
    matches = naive.leftmost_longest(naive.occurrences(entries, text, ["-w"]))
    expected = "".join(f"{match.offset}:{match.text.decode()}\n" for match in matches)
    assert joined(parts(manygrep, "-wob -f list text", 3, env=env)) == (expected, 0, "")


@pytest.mark.parametrize("count", [2, 5, 40])
@pytest.mark.parametrize(
    ("flag", "pattern"),
    [("-c", r"(?P<key>.*):(?P<count>\d+)"), ("--count-entries", r"(?P<count>\d+)\t(?P<key>.*)")],
)
def test_counts_and_tallies_add_up(plain, count, flag, pattern):
    plain.write(FILES)
    arguments = f"{flag} -e hit -e miss -e i {NAMES}"
    whole = sums(plain(arguments).out, pattern)
    assert whole and sums(joined(parts(plain, arguments, count))[0], pattern) == whole


def test_a_tree_an_absent_file_and_a_binary_one_are_each_met_once(plain):
    plain.write({f"tree/{n % 3}/{n}": f"hit {n}\n" * n for n in range(12)})
    plain.write({"binary": "hit\n\0" + "hit\n" * 200, "utf-16": packing.utf16("hit\n" * 50, "le")})
    arguments = "-r hit tree absent binary utf-16"
    assert joined(parts(plain, arguments, 9)) == plain(arguments)


def test_a_late_nul_withholds_only_the_lines_of_its_own_part(plain):
    plain.write({"text": "miss\n" * 30_000 + "hit 1\n\0\nhit 2\n" + "miss\n" * 25_000 + "hit 3\n"})
    assert [part.out for part in parts(plain, "hit text", 3)] == ["", "hit 1\n", "hit 3\n"]


def test_inputs_that_are_all_empty_go_to_one_part(plain):
    plain.write({"a": "", "b": ""})
    assert joined(parts(plain, "-c hit a b", 3)) == ("a:0\nb:0\n", 1, "")


def test_a_part_reads_little_more_than_its_own_bytes(plain):
    size, line = 32 << 20, b"x" * 63 + b"\n"
    plain.write({"text": line * (size // len(line))})
    with plain.start("--engine=cpu --shard=3/16 x text") as process:
        assert len(read_exactly(process.stdout, size)) == size // 16
        try:
            counters = Path(f"/proc/{process.pid}/io").read_text()
        except OSError:
            pytest.skip("this kernel does not tell how much a process has read")
    assert int(re.search(r"rchar: (\d+)", counters)[1]) < size // 16 + (1 << 20)


@pytest.mark.parametrize(
    ("operands", "name"), [("", "standard input"), ("a -", "standard input"), ("a fifo", "fifo")]
)
def test_a_pipe_is_refused_before_anything_is_printed(plain, operands, name):
    plain.write(FILES)
    os.mkfifo(plain.folder / "fifo")
    result = plain(f"--shard=0/2 hit {operands}", "hit\n")
    assert result[:2] == ("", 2)
    assert_one_message(result, "--shard", name)


@pytest.mark.parametrize("value", ["2/2", "-1/2", "0/0", "1", "/2", "1/", "1/2x", ""])
def test_a_part_that_does_not_exist_is_refused(plain, value):
    out, status, err = plain(f"--shard={value} hit a")
    assert (out, status) == ("", 2) and "K from 0 to N - 1" in err


def write_corpus(folder):
    entries, text = naive.sample(4)
    (folder / "corpus").mkdir()
    (folder / "words.txt").write_bytes(b"\n".join(entries))
    # The last file fills more than a part and holds no match, so that part ends with status 1.
    for name, data in (FILES | {"d": text, "e": text[100:], "f": b"x\n" * len(text)}).items():
        (folder / "corpus" / f"{name}.txt").write_bytes(data)


MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


@pytest.mark.parametrize(("heading", "program"), [("mpirun", "mpirun"), ("GNU parallel", "parallel")])
def test_a_launcher_gives_the_output_of_one_run(plain, heading, program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    write_corpus(plain.folder)
    for block in pages.blocks("scaling.md", heading):
        pages.run_block(block, plain.folder, [plain.program], MPI_SETTINGS | {"HOME": str(plain.folder)})
    whole = plain(
        ["-f", "words.txt", *sorted(f"corpus/{name}" for name in os.listdir(plain.folder / "corpus"))]
    )
    assert (plain.folder / "hits.txt").read_bytes().decode() == whole.out != ""


def test_the_script_for_slurm_runs_as_each_task_of_an_array(plain):
    write_corpus(plain.folder)
    script, join = pages.blocks("scaling.md", "Slurm")
    count = int(re.search(r"--array=0-(\d+)", script)[1]) + 1
    for index in range(count):
        task = {"SLURM_ARRAY_TASK_ID": str(index), "SLURM_ARRAY_TASK_COUNT": str(count)}
        pages.run_block(script, plain.folder, [plain.program], task)
    pages.run_block(join, plain.folder, [plain.program])
    whole = pages.run_block("manygrep -f words.txt corpus/*", plain.folder, [plain.program])
    assert (plain.folder / "hits.txt").read_bytes() == whole.stdout != b""


def test_the_recipe_for_tallies_adds_them_up_and_finds_the_unmatched(plain):
    if not shutil.which("parallel"):
        pytest.skip("needs parallel")
    write_corpus(plain.folder)
    for block in pages.blocks("scaling.md", "Adding up"):
        pages.run_block(block, plain.folder, [plain.program], {"HOME": str(plain.folder)})
    counts, unmatched = (
        pages.run_block(f"manygrep {flag} -f words.txt corpus/*", plain.folder, [plain.program]).stdout
        for flag in ("--count-entries", "--unmatched")
    )
    assert sorted((plain.folder / "counts.tsv").read_bytes().splitlines()) == sorted(counts.splitlines())
    assert (plain.folder / "never-seen.txt").read_bytes() == unmatched


def assert_cards_agree_with_the_reference(command, devices, env):
    entries, text = naive.sample(5)
    found = naive.occurrences(entries, text, [])
    counts = collections.Counter(match.entry for match in found)
    expected = {
        "-c": f"{len({match.line for match in found})}\n",
        "-on": "".join(f"{match.line}:{match.text.decode()}\n" for match in naive.leftmost_longest(found)),
        "--count-entries": "".join(
            f"{counts[e]}\t{e.decode()}\n" for e in dict.fromkeys(entries) if counts[e]
        ),
    }
    for flags, out in expected.items():
        arguments = f"--engine=gpu --device={devices} {flags}"
        assert command.search(arguments, b"\n".join(entries), text, env=env | tiny_chunks(512, 100)) == (
            out,
            0,
            "",
        )


@pytest.mark.parametrize("devices", ["0,1,2", "2,0"])
def test_several_cards_give_the_output_of_one(standin, devices):
    env = {"MANYGREP_STANDIN_DEVICES": "3", "MANYGREP_STANDIN_CAPABILITY": "75,90,80"}
    assert_cards_agree_with_the_reference(standin, devices, env)


@pytest.mark.gpu
def test_one_card_named_twice_gives_the_output_of_one(plain, standin, pytestconfig):
    assert_cards_agree_with_the_reference(plain if pytestconfig.getoption("gpu") else standin, "0,0", {})
