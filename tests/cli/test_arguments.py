"""The spellings of a command line that grep takes, and what is said about a wrong one."""

import pytest
from command import Command, assert_one_message

TEXT = "".join(f"{word}\n" for word in ["Ant", "-v", "ant", "bee", *"0123456789", "ants", "--", "cat"])


@pytest.fixture
def files(plain):
    plain.write({"list": "ant\n", "text": TEXT, "-n": "ant in a file\n"})


@pytest.mark.parametrize(
    "arguments",
    [
        "ant text",
        "'ant\nbee' text",
        "'ant\n' text",
        "-F --fixed-strings ant text",
        "-inwflist text",
        "-inwf list text",
        "-neant text",
        "text -e ant -n",
        "ant text -in",
        "--file=list --file list --regexp bee --regexp=cat text",
        "--ignore-c --line-n --word --max=1 ant text",
        "--col=always --fixed ant text",
        "--color ant text",
        "--colour=yes ant text",
        "--color=force ant text",
        "--color=ALWAYS ant text",
        "--color=none ant text",
        "--color=if-tty ant text",
        "-e -v text",
        "-e -- text",
        "-- -v text",
        "ant -- -n",
        "-f list -- text -n",
        "-f - text",
        "-f - -",
        "-f /dev/stdin text",
        "ant - -",
        "-y ant text",
        "-i --no-ignore-case ant text",
        "--no-ignore-case -i ant text",
        "-Hh ant text",
        "-hH ant text",
        "-lL ant text list",
        "-Ll ant text list",
        "-1 bee text",
        "-10 bee text",
        "-1 -2 bee text",
        "-1n2 bee text",
        "-n12 bee text",
        "-A1 -C3 bee text",
        "-C3 -B0 bee text",
        "-m1 -m2 ant text",
        "-m 99999999999999999999999 ant text",
        "-A 99999999999999999999999 cat text",
        "-B 1000000 bee text",
        "-m +1 ant text",
        "--no-group-separator --group-separator=x -A0 ant text",
        "-Ia ant text",
        "-U ant text",
        "-d rec ant text",
        "-D read ant text",
        "--device=skip ant text",
        "-m0 ant absent",
        "-L -m0 ant text",
        "-L -f /dev/null text absent",
        "-f /dev/null absent",
        "-Tn ant",
        "-TH ant text",
        "-c ant absent . text",
    ],
)
def test_a_command_line_means_what_it_means_to_grep(plain, grep, files, arguments):
    got = plain(f"--strict {arguments}", stdin="bee\nant\n")
    wanted = grep(arguments, stdin="bee\nant\n")
    assert (got.out, got.status, bool(got.err)) == (wanted.out, wanted.status, bool(wanted.err))


def test_posixly_correct_ends_the_flags_at_the_first_operand(plain, files):
    assert plain("-h bee text -n", env={"POSIXLY_CORRECT": "1"}) == ("bee\n", 0, "")


@pytest.mark.parametrize("flags", ["-j1", "-j 3", "--threads=2", "--engine=auto", "--engine cpu"])
def test_where_it_runs_changes_no_answer(plain, files, flags):
    assert plain(f"{flags} -n bee text") == ("4:bee\n", 0, "")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("-m many", "many"),
        ("-m 1k", "1k"),
        ("-m ''", "max"),
        ("-A -1", "-1"),
        ("--context=wide", "wide"),
        ("--binary-files=hex", "hex"),
        ("--color=pink", "pink"),
        ("-d walk", "walk"),
        ("-D open", "open"),
        ("--engine=tpu", "tpu"),
        ("--threads=-2", "-2"),
        ("-j lots", "lots"),
        ("--count=3", "--count"),
        ("--no-", "--no-"),
        ("-k", "k"),
        ("--file", "--file"),
        ("-e", "e"),
    ],
)
def test_a_wrong_flag_is_named_and_nothing_is_searched(plain, files, arguments, named):
    result = plain(f"-e ant text {arguments}")
    assert result[:2] == ("", 2)
    assert result.err.startswith("manygrep: ") and named in result.err.removeprefix("manygrep: ")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--ingore-case", "--ignore-case"),
        ("--line-numbers", "--line-number"),
        ("--exlude-dir=x", "--exclude-dir"),
        ("--engin3=gpu", "--engine"),
        ("--list_devices", "--list-devices"),
    ],
)
def test_a_mistyped_flag_suggests_the_nearest(plain, files, typed, meant):
    result = plain(f"{typed} ant text")
    assert result[:2] == ("", 2)
    assert meant in result.err.replace(typed.split("=")[0], "", 1)


@pytest.mark.parametrize("arguments", ["", "-in"])
def test_without_entries_it_points_to_the_help(plain, arguments):
    result = plain(arguments)
    assert result[:2] == ("", 2)
    assert "--help" in result.err


def test_messages_start_with_the_name_that_it_was_called_by(plain):
    link = plain.folder / "fgrep"
    link.symlink_to(plain.program)
    assert Command(link, [], plain.folder)("ant absent").err.startswith("fgrep: absent: ")


def test_a_missing_file_is_named_with_the_cause(plain):
    assert_one_message(plain("ant absent"), "absent: No such file or directory")
