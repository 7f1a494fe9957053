"""A short C program gets the command's answers, from every kind of input. The command's own tests compare it
with references that share no code with it."""

import io
import re
import zipfile
from dataclasses import replace

import libraries
import pytest
from jobs import FEEDS, JOBS, Job, c_words, command_answer, write_files
from programs import ROOT, STRICT, attempt, need, run

PATH, DESCRIPTOR, MEMORY, CALLBACK = range(4)
CPU, GPU = 1, 2


@pytest.fixture(scope="module")
def gpu_library(build, pytestconfig):
    return build if pytestconfig.getoption("gpu") else build / "standin/python"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, build, gpu_library):
    """The program is linked to the library that may have no symbol versions, so that it runs with both."""
    folder = tmp_path_factory.mktemp("jobs")
    write_files(folder)
    source = ["-std=c11", *STRICT, "-I", ROOT / "include", ROOT / "tests/library/job.c"]
    run("cc", *source, gpu_library / "libmanygrep.so.0", "-o", folder / "job")
    return folder


@pytest.fixture
def work(folder, build):
    def work(job, wanted, *more, library=build):
        words = [*more, *c_words(job, wanted)]
        environment = {"LD_LIBRARY_PATH": str(library), "LOCPATH": str(folder)}
        return attempt("./job", *words, cwd=folder, env=environment, encoding="utf-8")

    return work


def kinds_for(job):
    if job.search.get("recursive"):
        return [PATH]
    is_encoded = "encoding" in job.search or job.texts[0].endswith(".gz")
    return [PATH, DESCRIPTOR, CALLBACK, *([] if is_encoded else [MEMORY])]


@pytest.mark.parametrize("name", JOBS)
def test_a_job_has_the_commands_answers(build, folder, work, name):
    job = JOBS[name]
    libraries.require(build, *job.needs)
    for wanted in job.wanted.replace("count", "count outcomes").split():
        right = command_answer(build / "manygrep", job, wanted, folder)
        for kind in kinds_for(job):
            list_kind = PATH if job.lists == ["feeds"] else kind
            for chunk_size in (0, 300):
                result = work(
                    job, wanted, f"kind={kind}", f"list_kind={list_kind}", f"chunk_size={chunk_size}"
                )
                assert (result.stderr, result.stdout) == ("", right), (wanted, kind, chunk_size)


@pytest.mark.parametrize("name", JOBS)
def test_a_job_has_them_on_each_engine(build, folder, work, engine, gpu_library, name):
    job = JOBS[name]
    libraries.require(build, *job.needs)
    wanted = job.wanted.split()[0]
    number = GPU if engine.name == "gpu" else CPU
    result = work(job, wanted, f"engine={number}", f"kind={kinds_for(job)[-1]}", library=gpu_library)
    assert (result.stderr, result.stdout) == ("", command_answer(build / "manygrep", job, wanted, folder))


@pytest.mark.parametrize(
    ("recipe", "search", "wanted", "words"),
    [
        ({"syntax": "perl", "ngrams": 3}, {}, "count", "`syntax` cannot be used with `ngrams`"),
        (
            {"hosts": True, "whole_lines": True},
            {},
            "count",
            "MANYGREP_HOSTS cannot be used with MANYGREP_WHOLE_LINES",
        ),
        ({"format": "jsonl"}, {}, "count", "MANYGREP_LIST_JSONL needs `columns`"),
        ({}, {"encoding": "no-such"}, "count", "cannot convert from no-such"),
        ({"kmers": 1001}, {}, "count", "`kmers` is 1001"),
        ({"records": "fasta", "fields": "text"}, {}, "count", "no field 'text'"),
        ({"entries": "a", "columns": "a", "replacement_column": "b"}, {}, "count", "with `entries`"),
        ({}, {"invert": True}, "findings", "`on_finding` cannot be used with MANYGREP_INVERT"),
        ({}, {"max_count": 1}, "tallies", "`tallies` cannot be used with `max_count`"),
        ({}, {}, "text", "replacing needs a `replacement`"),
        ({}, {"replacement": "x"}, "records", "`replacement` needs `on_text`"),
        ({"records": "fasta"}, {"replacement": "x"}, "text", "FASTA or FASTQ"),
        (
            {},
            {"encoding": "latin1", "kind": MEMORY},
            "count",
            "`encoding` cannot be used with MANYGREP_INPUT_MEMORY",
        ),
    ],
)
def test_what_cannot_work_is_refused_by_name(work, recipe, search, wanted, words):
    result = work(Job(["words"], ["log"], recipe, search), wanted)
    assert result.stderr.startswith("error 2: ")
    assert words in result.stderr


@pytest.mark.parametrize("member", ["flags", "normalize", "search_flags"])
def test_a_flag_in_the_wrong_member_is_refused(work, member):
    header = (ROOT / "include/manygrep.h").read_text()
    owners = {"flags": "IGNORE_CASE|WHOLE_WORDS|WHOLE_LINES|UTF8", "normalize": r"NORMALIZE_\w+"}
    owners |= {"search_flags": "INVERT|OVERLAP|ARCHIVES|RECURSIVE"}
    others = "|".join(names for owner, names in owners.items() if owner != member)
    numbers = re.findall(rf"MANYGREP_(?:{others}) = (\d+)", header)
    results = [work(Job(["words"], ["log"], {}), "count", f"{member}={number}") for number in numbers]
    assert {result.stderr[:8] for result in results} == {"error 2:"}


@pytest.mark.parametrize(
    ("texts", "recipe", "message"),
    [
        (["absent", "corpus.jsonl"], {}, "error 5: absent: No such file or directory"),
        (["logs", "corpus.jsonl"], {}, "error 5: logs: Is a directory"),
        (["ids", "corpus.jsonl"], {"fields": "text"}, "error 6: ids: line 1 is not JSON"),
        (
            ["corpus.jsonl"],
            {"fields": ["text", "txet"]},
            'error 6: no record has the field "txet" (the first has: n, text)',
        ),
    ],
)
def test_a_fault_is_the_result_once_all_else_is_searched(work, texts, recipe, message):
    job = Job(["words"], texts, recipe)
    result = work(job, "records")
    assert result.stderr.startswith(message)
    assert result.stdout == work(replace(job, texts=texts[-1:]), "records").stdout != ""


def test_warnings_are_data_in_the_librarys_own_terms(folder, work):
    (folder / "padded.csv").write_text("one\ntwo \n")
    assert work(Job(["padded.csv"], ["logs/all.tar.gz"], {}), "count", "warnings=1").stderr.splitlines() == [
        "padded-entry at 2: padded.csv: line 2 starts or ends with a blank, which must match too; "
        "MANYGREP_TRIM strips such blanks",
        "named-as-table at 0: padded.csv: each whole line is taken as one entry; "
        "to search for a column of a table, add `columns`",
        "not-decoded at 0: logs/all.tar.gz: tar data is not decoded, so its bytes are used as they are; "
        "unpack it first, or give MANYGREP_ARCHIVES to search its members",
    ]


@pytest.mark.parametrize("wanted", ["records", "findings", "outcomes", "text"])
@pytest.mark.parametrize("calls", [1, 3])
def test_a_callback_stops_the_search_at_once_and_leaves_the_scanner_sound(work, wanted, calls):
    job = Job(["feeds"], ["log", "log.gz"] * 2, FEEDS, {"replacement": "#"} if wanted == "text" else {})
    result = work(job, wanted, f"stop_at={calls}", "chunk_size=300")
    before, after = result.stdout.split("again\n")
    assert result.stderr == f"stopped after {calls} calls\n"
    assert after == work(job, wanted).stdout and after.startswith(before)


def test_asking_for_outcomes_loses_no_match_of_several_lines(folder, work):
    (folder / "key").write_text("a BEGIN\nEND b\n")
    job = Job([], ["key"], {"entries": "BEGIN\nEND"}, {"replacement": "#"})
    result = work(job, "text", "outcomes=1", "warnings=1")
    assert (result.stderr, result.stdout) == ("", "a # b\nkey:0\n")


@pytest.mark.parametrize(
    ("recipe", "wanted", "is_warned"),
    [
        ({}, "records", True),
        ({}, "count", True),
        ({}, "tallies", False),
        ({"kmers": 2}, "tallies", True),
        ({"null_data": True}, "count", False),
    ],
)
def test_an_entry_of_several_lines_gets_a_warning_where_it_cannot_match(work, recipe, wanted, is_warned):
    result = work(Job([], ["log"], {"entries": ["ab", "a\nb"]} | recipe), wanted, "warnings=1")
    assert re.findall(r"^(\S+) at 0: entry (\d)", result.stderr) == [("line-break", "1")] * is_warned


@pytest.mark.parametrize("wanted", ["count", "records", "tallies"])
@pytest.mark.parametrize("kind", [PATH, MEMORY, CALLBACK])
@pytest.mark.parametrize(
    ("recipe", "is_warned"),
    [
        ({}, True),
        ({"syntax": "perl"}, True),
        ({"syntax": "fixed"}, False),
        ({"entries": r"done\s*$"}, False),
        ({"whole_lines": True}, False),
        ({"strict": True}, False),
    ],
)
def test_an_end_anchor_that_a_cr_keeps_from_matching_gets_one_warning(
    build, folder, work, wanted, kind, recipe, is_warned
):
    libraries.require(build, "PCRE2_HEADER")
    for name, text in {"unix": b"start\n", "none": b"", "one": b"done\r\n", "two": b"done\r\n"}.items():
        (folder / name).write_bytes(text)
    job = Job([], ["unix", "none", "one", "two"], {"entries": "done$", "syntax": "extended"} | recipe)
    warning = (
        'anchor-before-cr at 0: one: its lines end with CRLF, and the $ of "done$" does not match before a CR; '
        "write \\s*$ for it\n"
    )
    assert work(job, wanted, f"kind={kind}", "warnings=1").stderr == warning * is_warned


@pytest.mark.parametrize(("encoding", "is_warned"), [("latin1", True), ("UTF-16", False)])
def test_a_mark_of_another_encoding_gets_a_warning(folder, work, encoding, is_warned):
    (folder / "marked").write_text("word\n", encoding="utf-16")
    result = work(Job([], ["marked"], {"entries": "word"}, {"encoding": encoding}), "count", "warnings=1")
    assert result.stdout == ("0\n" if is_warned else "1\n")
    assert (
        re.findall(r"^(\S+) at 0: marked: .* than `encoding`", result.stderr)
        == ["other-encoding"] * is_warned
    )


@pytest.mark.parametrize("search", [{}, {"encoding": "latin1"}])
def test_a_zip_that_unpacks_itself_is_an_error(build, folder, work, search):
    libraries.require(build, "ARCHIVE")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.log", "hit\n" * 100)
    (folder / "x.exe").write_bytes(b"the program\n" * 100 + packed.getvalue())
    result = work(Job([], ["x.exe"], {"entries": "hit"}, {"archives": True} | search), "count", "warnings=1")
    assert result.stderr == (
        "error 6: x.exe: the members of a split or self-unpacking zip are not searched; unpack it first\n"
    )


def test_an_absent_field_is_told_beside_another_failure(work):
    result = work(Job(["words"], ["absent", "corpus.jsonl"], {"fields": "txet"}), "count", "warnings=1")
    assert result.stderr.splitlines() == [
        'absent-field at 0: no record has the field "txet" (the first has: n, text)',
        "error 5: absent: No such file or directory",
    ]


def test_entries_come_before_those_of_the_files(work):
    result = work(
        Job(["ids"], ["reads.fastq"], {"entries": ["@r98", "@r97"], "whole_words": True}), "tallies"
    )
    assert result.stdout == "1\t@r98\n1\t@r97\n2\tr3\n2\tr30\n2\tr77\n"


@pytest.fixture(scope="module", params=["C", "tr_TR"])
def locale(request, folder):
    """In Turkish of one byte, many bytes beyond ASCII are letters, and I is not the capital of i."""
    if request.param != "C":
        need("localedef")
        if attempt("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", folder / request.param).returncode != 0:
            pytest.skip("the sources of locales are not installed")
    return request.param


@pytest.mark.parametrize(
    ("entries", "text", "recipe", "search"),
    [
        ("IOC,n\nab,1\n", b"ab\n", {"columns": "ioc"}, {}),
        ("État,n\nab,1\n", b"ab\n", {"columns": "état"}, {}),
        ("bad.example\n", "\u203abad.example\n".encode(), {"hosts": True}, {}),
        ("C:\\\n", b"C:\\\n", {}, {"encoding": "SHIFT_JIS"}),
        ("C:\\\n", b"C:\\\n", {}, {"encoding": "shift_jis"}),
    ],
)
def test_the_locale_changes_no_result(folder, work, locale, entries, text, recipe, search):
    (folder / "own.list").write_text(entries, encoding="utf-8")
    (folder / "own.text").write_bytes(text)
    result = work(Job(["own.list"], ["own.text"], recipe, search), "count", f"locale={locale}")
    assert (result.stderr, result.stdout) == ("", "1\n")
