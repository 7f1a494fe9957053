"""Which files are searched and in what order, and what becomes of those that cannot be."""

import os
import random

import pytest
from command import assert_one_message, tiny_chunks

TREE = ["top/.hidden", "top/a.c", "top/b.h", "top/doc/c.md", "top/doc/old/d.c", "top/old/e.md", "top/z y.c"]


@pytest.fixture
def tree(plain):
    plain.write(dict.fromkeys([*TREE, "away/f.c"], "hit\n") | {"globs": "*.c\n*.h\n"})
    (plain.folder / "top/folder-link").symlink_to("../away")
    (plain.folder / "top/file-link").symlink_to("../away/f.c")


def sorted_lines(result):
    """grep walks a folder in the file system's order."""
    return sorted(result.out.splitlines()), result.status


@pytest.mark.parametrize(
    "arguments",
    [
        "-r top",
        "-r",
        "-r .",
        "-r top/",
        "-r top//",
        "-r top/a.c",
        "-r top/doc/old",
        "-rh top",
        "-rc top away top/a.c",
        "-rL top globs",
        "-r top/folder-link top/file-link",
        "-R top",
        "--dereference-recursive",
        "-d recurse top",
        "--directories=skip top top/a.c",
        "-d read top top/a.c",
        "-r -d skip top",
        "-r --include=*.c top",
        "-r --include=*.c --include=*.md top",
        "-r --exclude=*.c top",
        "-r --exclude=[ab].? top",
        "-r --exclude=* --include=*.md top",
        "-r --include=*.md --exclude=* top",
        "-r --include=*.c --exclude=a.* top",
        "-r --exclude=*.h --include=*.md --exclude=e.* top",
        "-r --include=*hidden top",
        "-r --exclude=doc/c.md top",
        "-r --exclude=doc top",
        "-r --exclude-from=globs top",
        "-r --exclude-from=globs --include=a.c top",
        "-r --exclude-from=absent top",
        "-r --exclude-dir=old top",
        "-r --exclude-dir=old/ --exclude-dir=x top",
        "-r --exclude-dir=d* top",
        "-r --exclude-dir=doc top/doc away",
        "-r --exclude-dir=.*",
        "-r --exclude-dir=a.c top",
        "-R --exclude-dir=*link top",
        "--include=*.h top/a.c top/b.h",
        "--exclude=doc/*.md top/doc/c.md top/old/e.md",
        "--exclude=op/a.c top/a.c",
        "--exclude=* -",
    ],
)
def test_the_same_files_are_searched_as_by_grep(plain, grep, tree, arguments):
    got, wanted = (command(f"hit {arguments}", stdin="hit piped\n") for command in (plain, grep))
    assert sorted_lines(got) == sorted_lines(wanted)
    assert bool(got.err) == bool(wanted.err)


def test_a_walk_skips_links_and_keeps_hidden_files(manygrep, tree):
    assert sorted_lines(manygrep("-rl hit top")) == (TREE, 0)


def test_the_order_of_a_walk_depends_on_neither_threads_nor_creation(manygrep):
    files = {f"{number % 13}/{number}": "miss\n" * (number % 50) ** 2 + "hit\n" for number in range(400)}
    manygrep.write({f"one/{name}": text for name, text in files.items()})
    manygrep.write({f"two/{name}": text for name, text in reversed(files.items())})
    first = manygrep("-rn --threads=1 hit one")
    wanted = [f"one/{name}:{len(text.splitlines())}:hit" for name, text in files.items()]
    assert sorted_lines(first) == (sorted(wanted), 0)
    second = manygrep("-rn --threads=8 hit two", env=tiny_chunks(5000, 3))
    assert second.out.replace("two/", "one/") == first.out


def test_operands_keep_their_order_and_may_repeat(manygrep):
    manygrep.write({"z": "miss\n" * 200_000 + "hit\n", "a": "hit\n"})
    result = manygrep("-n --threads=4 hit z a - z", stdin="hit\n", env=tiny_chunks(1 << 16, 100))
    assert result == ("z:200001:hit\na:1:hit\n(standard input):1:hit\nz:200001:hit\n", 0, "")


def test_no_match_or_word_runs_from_one_file_into_the_next(manygrep):
    manygrep.write({"1": "fire", "2": "fly", "3": "", "4": "fly\n"})
    assert manygrep("-ownb -e firefly -e fly 1 2 3 4") == ("2:1:0:fly\n4:1:0:fly\n", 0, "")


def test_more_files_than_descriptors_are_searched(plain):
    plain.write({f"many/{number % 90}/{number}": "hit\n" for number in range(900)})
    result = plain.under_shell("ulimit -n 64")("-rh --threads=4 hit many")
    assert result == ("hit\n" * 900, 0, "")


def test_names_are_printed_as_they_are(plain):
    names = ["-dash", "new\nline", "stray\udcff", "ünï"]
    plain.write(dict.fromkeys(names, "hit\n"))
    assert plain(["-lZ", "hit", "--", *names]) == ("".join(f"{name}\0" for name in names), 0, "")


def test_a_loop_of_links_is_walked_once_with_a_warning(plain):
    plain.write({"top/file": "hit\n"})
    (plain.folder / "top/again").symlink_to(".")
    result = plain("-R hit top")
    assert result[:2] == ("top/file:hit\n", 0)
    assert_one_message(result, "top/again", "loop")


def test_a_dangling_link_is_an_error_only_where_links_are_followed(plain):
    plain.write({"top/file": "hit\n"})
    (plain.folder / "top/dangling").symlink_to("absent")
    assert plain("-r hit top") == ("top/file:hit\n", 0, "")
    result = plain("-R hit top")
    assert result[:2] == ("top/file:hit\n", 2)
    assert_one_message(result, "top/dangling")


@pytest.mark.parametrize("arguments", ["-r top", "-D skip top/fifo top/file", "-R --devices=skip top"])
def test_a_fifo_that_is_skipped_is_not_waited_for(plain, arguments):
    plain.write({"top/file": "hit\n"})
    os.mkfifo(plain.folder / "top/fifo")
    assert plain(f"hit {arguments}") == ("top/file:hit\n", 0, "")


def test_a_file_that_reports_no_size_is_read_to_its_end(manygrep):
    assert manygrep("-c Threads: /proc/self/status") == ("1\n", 0, "")


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), ("folder", "Is a directory")])
def test_an_unreadable_file_gives_status_2_and_the_rest_is_searched(manygrep, name, cause):
    manygrep.write({"text": "hit\n", "folder/inner": "hit\n"})
    result = manygrep(f"hit text {name} text")
    assert result[:2] == ("text:hit\n" * 2, 2)
    assert_one_message(result, f"{name}: {cause}")


def test_s_drops_the_message_and_keeps_the_status(plain):
    plain.write({"text": "hit\n"})
    assert plain("-s hit absent . text") == ("text:hit\n", 2, "")


@pytest.mark.parametrize(("entry", "status"), [("hit", 0), ("miss", 2)])
def test_under_q_only_a_match_outweighs_an_error(manygrep, entry, status):
    manygrep.write({"text": "hit\n"})
    assert manygrep(f"-q {entry} absent text")[:2] == ("", status)


def test_under_q_files_after_the_match_are_not_complained_of(plain):
    plain.write({"text": "hit\n"})
    assert plain("-q hit text absent") == ("", 0, "")


@pytest.mark.parametrize("seed", range(4))
def test_of_many_globs_the_last_that_fits_decides(plain, grep, seed):
    rng = random.Random(seed)
    names = {"".join(rng.choices("abc[]*", k=rng.randint(1, 6))) for _ in range(400)}
    plain.write({f"top/{name}": "hit\n" for name in names})
    parts = [*"abc" * 4, "*", "?", "[ab]", "[!a]", "[]a]", "[[:alpha:]]", "\\*", "\\[", "\\a", "]"]
    flags = [
        f"--{rng.choice(['include', 'exclude'])}={''.join(rng.choices(parts, k=rng.randint(3, 5)))}"
        for _ in range(300)
    ]
    got, wanted = (sorted_lines(command(["-rl", *flags, "hit", "top"])) for command in (plain, grep))
    assert got == wanted and 0 < len(got[0]) < len(names)


def test_a_deep_tree_is_walked_through_links_and_past_the_longest_path(plain):
    plain.write({"away/inner/file": "hit\n"})
    (plain.folder / "top").mkdir()
    at = os.open(plain.folder / "top", os.O_RDONLY)
    for depth in range(80):
        for name in "a", "z":
            os.symlink(plain.folder / "away", f"{name}{depth}", dir_fd=at)
        os.mkdir("d" * 60, dir_fd=at)
        inner = os.open("d" * 60, os.O_RDONLY, dir_fd=at)
        os.close(at)
        at = inner
    os.symlink(plain.folder / "top", "loop", dir_fd=at)
    os.close(at)
    result = plain("-Rl hit top")
    links = [f"{('d' * 60 + '/') * depth}{name}{depth}" for depth in range(80) for name in "az"]
    assert sorted_lines(result) == (sorted(f"top/{link}/inner/file" for link in links), 0)
    assert_one_message(result, "/loop: warning")
