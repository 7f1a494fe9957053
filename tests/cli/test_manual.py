"""--help, the man page and the completions name every flag, and work in their readers."""

import re
import shutil
import subprocess

import libraries
import pages
import pytest

GREP_LETTERS = "ABCDFHILRTUVZabcdefhilmnoqrsvwxz"
GREP_FLAGS = """
    after-context before-context binary binary-files byte-offset color context count dereference-recursive
    devices directories exclude exclude-dir exclude-from file files-with-matches files-without-match
    fixed-strings group-separator help ignore-case include initial-tab invert-match label line-buffered
    line-number line-regexp max-count no-filename no-group-separator no-ignore-case no-messages null null-data
    only-matching quiet recursive regexp text version with-filename word-regexp
"""
OWN_FLAGS = "device engine list-devices stats strict threads trim"
NAMES = {*GREP_FLAGS.split(), *OWN_FLAGS.split()}
LETTERS = {*GREP_LETTERS, "j"}


def long_flags(text):
    return set(re.findall(r"(?<![\w-])--([a-z][a-z-]*)", text))


def short_flags(text):
    return set(re.findall(r"(?<![\w-])-([A-Za-z])\b", text))


def output_of(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.fixture
def names(plain):
    """Flags that are added later are checked too, once --help has them."""
    return NAMES | long_flags(plain("--help").out)


def test_help_names_every_flag_within_80_columns(plain):
    out, status, err = plain("--help")
    assert (status, err) == (0, "")
    assert long_flags(out) >= NAMES and short_flags(out) >= LETTERS
    assert max(map(len, out.splitlines())) <= 80


def tasks_in(text):
    """The part of --help under each heading."""
    return dict(re.findall(r"^(\w.*):\n((?:  .*\n)+)", text, re.MULTILINE))


def described(text):
    """The long flags that have a row of their own."""
    return re.findall(r"^  (?:-\w, |    )--([a-z-]+)", text, re.MULTILINE)


def test_help_lists_each_flag_of_the_table_under_one_task(plain, build):
    listed = [name for part in tasks_in(plain("--help").out).values() for name in described(part)]
    assert sorted(listed) == sorted(re.findall(r" -l (\S+)", (build / "manual/manygrep.fish").read_text()))


def test_help_starts_with_the_everyday_flags(plain):
    first, *_ = tasks_in(plain("--help").out).values()
    assert {"file", "ignore-case", "count", "line-number", "recursive"} <= set(described(first))


@pytest.mark.parametrize(
    ("job", "flags"),
    [
        ("logs", "hosts list-format lists-in"),
        ("corpus", "field normalize ngrams"),
        ("reads", "records field kmers both-strands list-format"),
        ("secrets", "perl-regexp"),
        ("Redact", "replace passthru overlap"),
    ],
)
def test_help_shows_the_flags_of_a_job_under_its_heading(plain, job, flags):
    (part,) = (part for heading, part in tasks_in(plain("--help").out).items() if job in heading)
    assert long_flags(part) >= set(flags.split())


def test_the_examples_of_help_find_something_in_the_samples(plain, build):
    libraries.require(build, "PCRE2_HEADER")
    folder = shutil.copytree(pages.SAMPLE, plain.folder / "sample")
    examples = re.findall(r"^  \$ (.*)", plain("--help").out, re.MULTILINE)
    assert examples and all(pages.run_block(each, folder, [plain.program]).stdout for each in examples)


def test_the_man_page_has_the_tasks_of_help(plain, build):
    page = (build / "manual/manygrep.1").read_text().replace("\\-", "-")
    assert re.findall(r"^\.SS (.*)", page, re.MULTILINE) == list(tasks_in(plain("--help").out))


@pytest.mark.parametrize("flag", ["--version", "-V"])
def test_version_prints_the_name_and_a_number(plain, flag):
    out, status, err = plain(f"{flag} -f absent")
    assert re.match(r"manygrep \d+\.\d+\.\d+\s", out) and (status, err) == (0, "")


def test_the_man_page_names_every_flag(build, names):
    page = (build / "manual/manygrep.1").read_text()
    text = re.sub(r"\\f[BIRP]|\\[&%]", "", page).replace("\\-", "-")
    assert long_flags(text) >= names and short_flags(text) >= LETTERS


def test_the_man_page_is_set_without_a_warning(build):
    text = output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou", build / "manual/manygrep.1")
    assert {"NAME", "SYNOPSIS", "OPTIONS", "EXIT STATUS"} <= set(text.splitlines())


def bash_completions(build, *words):
    script = """
        source "$1"; shift
        COMP_WORDS=(manygrep "$@") COMP_CWORD=$#
        [[ $(complete -p manygrep) =~ -F\\ ([^ ]+) ]]
        "${BASH_REMATCH[1]}" manygrep "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" 2>/dev/null
        printf '%s\\n' "${COMPREPLY[@]}"
    """
    return output_of("bash", "-c", script, "bash", build / "manual/manygrep.bash", *words)


def test_bash_completes_every_flag_and_an_engine(build, names):
    assert long_flags(bash_completions(build, "--")) >= names
    assert bash_completions(build, "--engine", "=", "g").split() == ["gpu"]


def test_the_zsh_completions_name_every_flag(build, names):
    text = (build / "manual/_manygrep").read_text()
    assert text.startswith("#compdef manygrep")
    assert long_flags(text) >= names and short_flags(text) >= LETTERS


def test_the_fish_completions_name_every_flag(build, names):
    text = (build / "manual/manygrep.fish").read_text()
    assert set(re.findall(r" -l (\S+)", text)) >= names and set(re.findall(r" -s (\S)", text)) >= LETTERS


def test_no_flag_of_its_own_takes_an_abbreviation_from_grep(plain):
    values = {"devices": "=skip", "directories": "=skip", "regexp": "=hit"}
    rivals = [*GREP_FLAGS.split(), "silent", "extended-regexp", "basic-regexp", "perl-regexp"]
    own = OWN_FLAGS.split() + sorted(long_flags(plain("--help").out) - set(rivals))
    checked = []
    for name in rivals:
        for start in (name[:size] for size in range(1, len(name))):
            if sum(rival.startswith(start) for rival in rivals) == 1 and any(
                o.startswith(start) for o in own
            ):
                short, full = (
                    plain(f"--{form}{values.get(name, '')} -e hit", "hit\0") for form in (start, name)
                )
                assert short == full, start
                checked.append(start)
    assert {"dev", "t"} <= set(checked)
