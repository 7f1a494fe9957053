"""Lists from files, records, findings and replacing from Python."""

import gzip
import io
import os
import pickle
import threading

import libraries
import pytest
from jobs import JOBS, command_answer, python_answer, write_files


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    write_files(folder)
    return folder


@pytest.fixture
def folder(files, monkeypatch):
    monkeypatch.chdir(files)
    return files


@pytest.mark.parametrize("name", JOBS)
def test_a_job_has_the_commands_answers_also_after_pickling(manygrep, build, folder, name):
    job = JOBS[name]
    libraries.require(build, *job.needs)
    entries = manygrep.List.from_file(job.lists, **job.recipe)
    for wanted in job.wanted.split():
        right = command_answer(build / "manygrep", job, wanted, folder)
        assert python_answer(entries, job, wanted) == right, wanted
        assert python_answer(pickle.loads(pickle.dumps(entries)), job, wanted) == right, wanted


# The entries, their options, a text, and what it becomes when each match is replaced by #.
KINDS = {
    "plain": (["he", "hers", "é\nx"], {}, "ushers é\nx\udc80 he", "us# #\udc80 #"),
    "hosts": (
        ["bad.example", "10.0.0.0/8"],
        {"hosts": True},
        "é 10.1.2.3 xbad.example\nBAD.example",
        "é # xbad.example\n#",
    ),
    "perl": ([r"\d+", "^é"], {"syntax": "perl"}, "é 12 é\né3\n", "# # é\n##\n"),
    "accents": (["cafe"], {"normalize": "accents"}, "é café!", "é #!"),
    "n-grams": (["x", "a b c d"], {"ngrams": 3}, "é b  c d e", "é # e"),
    "strands": (["GG", "AAC"], {"both_strands": True}, "é GTT.AAC", "é #.#"),
}


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_list_works_with_each_kind_of_text(manygrep, build, name):
    libraries.require(build, "UTF8PROC", "PCRE2_HEADER")
    words, options, text, replaced = KINDS[name]
    entries = pickle.loads(pickle.dumps(manygrep.List(words, **options)))
    assert entries.replace(text, "#") == replaced
    rows = ["none", text, None, "", text]
    assert entries.replace_column(rows, "#") == ["none", replaced, None, "", replaced]
    assert entries.contains_column(rows).tolist() == [False, True, False, False, True]
    found = entries.find(text, kind="leftmost-longest").tolist()
    for offset, length, _ in reversed(found):
        text = f"{text[:offset]}#{text[offset + length :]}"
    assert text == replaced
    in_rows = entries.find_column(rows, kind="leftmost-longest").tolist()
    assert in_rows == [(row, *match) for row in (1, 4) for match in found]
    tallies = entries.tally(rows[1])
    assert tallies.sum() >= len(found)
    assert entries.tally_column(rows).tolist() == (2 * tallies).tolist()


def test_a_row_is_one_string_under_a_normal_form(manygrep, build):
    libraries.require(build, "UTF8PROC")
    entries = manygrep.List(["a b c"], ngrams=3)
    assert entries.contains_column(["a b\nc", "a b", "c"]).tolist() == [True, False, False]


def test_the_end_of_a_row_is_no_empty_line(manygrep, build):
    libraries.require(build, "PCRE2_HEADER")
    entries = manygrep.List(["^$"], syntax="extended")
    assert entries.contains_column(["a\n", "a\n\nb", "\n"]).tolist() == [False, True, True]


def test_replacements_may_differ_by_entry_and_cover_overlaps(manygrep):
    entries = manygrep.List(["abc", "cde"])
    assert entries.replace(b"abcde cde", ["1", ""]) == b"1de "
    assert entries.replace("abcde cde", ["1", "2"], overlap=True) == "1 2"
    assert entries.replace_column(["abcde" * 600], "x", overlap=True) == ["x" * 600]
    assert entries.replace("", "x") == ""
    with pytest.raises(ValueError, match="1 replacements for 2 entries"):
        entries.replace("abc", ["1"])
    with pytest.raises(ValueError, match="needs a `replacement`"):
        entries.replace("abc")


def test_a_dict_of_replacements_goes_by_entry(manygrep):
    entries = manygrep.List(["Ann", "Bo"])
    assert entries.replace("Ann, Bo", {"Bo": "B.", "Ann": "A."}) == "A., B."
    assert entries.replace_column(["Bo"], {"Bo": "B.", "Ann": "A.", "Cy": "C."}) == ["B."]
    with pytest.raises(ValueError, match="no replacement for the entry 'Bo'"):
        entries.replace("Ann", {"Ann": "A."})
    with pytest.raises(TypeError, match="no order"):
        entries.replace("Ann", {"A.", "B."})


def test_a_column_comes_back_as_its_own_kind(manygrep):
    pa, pd, pl = map(pytest.importorskip, ("pyarrow", "pandas", "polars"))
    entries = manygrep.List(["é"])
    rows, right = ["aé", None, "b", "éé"], ["a_", None, "b", "__"]
    assert entries.replace_column(pa.array(["é", *rows])[1:], "_").equals(pa.array(right))
    assert entries.replace_column(pa.chunked_array([rows, [], rows]), "_").to_pylist() == right * 2
    assert entries.replace_column(pa.array(rows).dictionary_encode(), "_").to_pylist() == right
    assert entries.replace_column(pl.Series("name", rows), "_").equals(
        pl.Series("name", right), check_names=True
    )
    assert entries.replace_column(pl.Series([rows, None, []]), "_").to_list() == [right, None, []]
    assert entries.replace_column(iter([tuple(rows), "é", None]), "_") == [right, "_", None]
    for dtype in ("string", object, "category"):
        given, wanted = (pd.Series(each, index=[7, 5, 3, 1], name="n", dtype=dtype) for each in (rows, right))
        pd.testing.assert_series_equal(entries.replace_column(given, "_"), wanted)
    hidden = pa.Array.from_buffers(pa.string(), 2, [pa.py_buffer(b"\2"), *pa.array(["é", "é"]).buffers()[1:]])
    assert entries.replace_column(hidden, "_").to_pylist() == [None, "_"]


def test_records_and_findings_make_frames(manygrep):
    pd, pl = map(pytest.importorskip, ("pandas", "polars"))
    entries = manygrep.List(["é"], fields="a.b")
    line = '{"a": {"b": "x\\u00e9"}}\n'
    found = entries.locate_file(io.BytesIO(f"{{}}\n{line}".encode()), text=True)
    assert found == [manygrep.Finding(None, 2, 17, 6, 0, "é", "a.b", 1, None, None, line)]
    assert pl.DataFrame(found)["field"].to_list() == ["a.b"]
    assert pd.DataFrame(entries.select_file(io.BytesIO(line.encode())))["text"].tolist() == [line]


def test_files_are_read_and_written_on_the_calling_thread(manygrep):
    threads = set()

    class File(io.BytesIO):
        def read(self, size):
            threads.add(threading.get_ident())
            return super().read(size)

        def write(self, data):
            threads.add(threading.get_ident())
            return super().write(data[:100_000])

    entries, output = manygrep.List([b"needle"], threads=4), File()
    assert entries.filter_file(File(gzip.compress(b"hay\na needle\n" * 300_000, 1)), output) == 300_000
    assert output.getvalue() == b"a needle\n" * 300_000
    assert threads == {threading.get_ident()}


def test_an_exception_from_a_file_ends_the_search(manygrep):
    class Broken:
        def read(self, _):
            raise KeyError("broken")

        write = read

    entries = manygrep.List(["a"])
    with pytest.raises(KeyError):
        entries.select_file([Broken(), io.BytesIO(b"a\n")])
    with pytest.raises(KeyError):
        entries.replace_file(io.BytesIO(b"ab\n" * 10**6), Broken(), "b")
    assert entries.count_file(io.BytesIO(b"a\n")) == 1


def test_what_was_found_is_written_before_a_failure_is_raised(manygrep):
    output = io.BytesIO()
    with pytest.raises(OSError, match="line 2 is not JSON"):
        manygrep.List(["a"], fields="t").filter_file(io.BytesIO(b'{"t":"a"}\n{\n{"t":"ba"}\n'), output)
    assert output.getvalue() == b'{"t":"a"}\n{"t":"ba"}\n'


def test_an_output_that_would_block_loses_nothing_in_silence(manygrep):
    reading, writing = os.pipe2(os.O_NONBLOCK)
    with open(reading, "rb"), open(writing, "wb", buffering=0) as output, pytest.raises(BlockingIOError):
        manygrep.List(["a"]).filter_file(io.BytesIO(b"a\n" * 10**6), output)


def test_failures_can_be_warnings(manygrep, tmp_path):
    paths = [tmp_path / name for name in ("absent", "cut.gz", "broken", "sound")]
    paths[1].write_bytes(gzip.compress(b'{"t":"a1"}\n')[:-4])
    paths[2].write_text('{\n{"t":"a2"}\n')
    paths[3].write_text('{"t":"a3"}\n')
    entries = manygrep.List(["a"], fields="t")
    with pytest.warns(manygrep.InputWarning) as given:
        records = entries.select_file(paths, errors="warn")
    assert [record.text for record in records] == [f'{{"t":"a{number}"}}\n' for number in (1, 2, 3)]
    assert [(each.message.code, each.message.file) for each in given] == [
        ("failed-input", str(path)) for path in paths[:3]
    ]
    with pytest.warns(manygrep.InputWarning) as given:
        assert manygrep.List(["a"], fields=["t", "u", "v"]).count_file(paths[3], errors="warn") == 1
    assert [each.message.code for each in given] == ["absent-field"] * 2
    with pytest.raises(ValueError, match="cannot convert"):
        entries.count_file(paths, errors="warn", encoding="no-such")


def test_a_folder_of_lists_is_walked_as_by_the_command(manygrep, tmp_path):
    with pytest.raises(OSError, match="holds no file"):
        manygrep.List.from_file(tmp_path)
    (tmp_path / "a").mkdir()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    for name in ("a/x", "a.b", "B", ".c"):
        (tmp_path / name).write_text(name)
    assert list(manygrep.List.from_file(tmp_path)) == [".c", "B", "a.b", "a/x"]
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="pipe: only regular files"):
        manygrep.List.from_file(tmp_path)


def test_warnings_are_given_and_kept(manygrep, tmp_path):
    (tmp_path / "list").write_text("one\ntwo \n")
    with pytest.warns(manygrep.InputWarning, match="trim=True strips") as given:
        entries = manygrep.List.from_file(tmp_path / "list")
    assert given[0].filename == __file__
    for [warning] in (entries.warnings, pickle.loads(pickle.dumps(entries.warnings))):
        assert (warning.code, warning.file, warning.line) == ("padded-entry", str(tmp_path / "list"), 2)


def test_an_end_anchor_before_a_cr_gets_a_warning(manygrep, build):
    libraries.require(build, "PCRE2_HEADER")
    with pytest.warns(manygrep.InputWarning, match="CRLF") as given:
        assert manygrep.List(["done$"], syntax="perl").count_file(io.BytesIO(b"done\r\n")) == 0
    assert [each.message.code for each in given] == ["anchor-before-cr"]


def test_a_mark_of_another_encoding_gets_a_warning(manygrep):
    with pytest.warns(manygrep.InputWarning, match="byte order mark") as given:
        assert manygrep.List(["ab"]).count_file(io.BytesIO("ab".encode("utf-16")), encoding="latin1") == 0
    assert [each.message.code for each in given] == ["other-encoding"]


@pytest.mark.parametrize("entry", ["ls --archives", 'say " --trim "', "MANYGREP_TRIM"])
def test_a_message_quotes_an_entry_as_it_is_even_if_that_names_an_option(manygrep, entry):
    with pytest.warns(manygrep.InputWarning) as given:
        manygrep.List([entry], kmers=50)
    assert str(given[0].message).endswith(f'too short for `kmers`; it is "{entry}"')


def test_what_cannot_work_is_refused_by_name(manygrep, build, folder):
    libraries.require(build, "PCRE2_HEADER")
    for call, error, words in [
        (
            lambda: manygrep.List(["a"], hosts=True, kmers=3),
            ValueError,
            "hosts=True cannot be used with `kmers`",
        ),
        (lambda: manygrep.List(["a"], normalize="case"), ValueError, "normalize must be one of"),
        (lambda: manygrep.List(["("], syntax="perl"), ValueError, '"\\("'),
        (lambda: manygrep.List(["a"], syntax="perl").find("a", kind="all"), ValueError, 'kind="all" cannot'),
        (lambda: manygrep.List(["a"], fields="a").contains_column(["a"]), ValueError, "`fields`"),
        (lambda: manygrep.List(["a"], fields="a", syntax="perl").tally_column(["a"]), ValueError, "`fields`"),
        (lambda: manygrep.List(["a"]).sources(0), ValueError, "without sources=True"),
        (lambda: manygrep.List(["a"]).tally_file("log", invert=True), TypeError, "unknown option 'invert'"),
        (lambda: manygrep.List(["a"], fields="a").count_file("ids"), OSError, "ids: line 1 is not JSON"),
        (lambda: manygrep.List.from_file("iocs.csv", columns="ioc"), OSError, 'iocs.csv: no column "ioc"'),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_dask_gives_the_same_records_and_findings(manygrep, folder):
    distributed = pytest.importorskip("distributed")
    from manygrep.dask import locate, select

    entries = manygrep.List.from_file("feeds", format="feed", hosts=True)
    paths = [folder / name for name in ("log.gz", "ids", "log")]
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
        assert select(client, entries, paths, max_count=9) == entries.select_file(paths, max_count=9) != []
        assert locate(client, entries, paths, text=True) == entries.locate_file(paths, text=True) != []


def test_dask_brings_the_warnings_of_its_workers_to_the_caller(manygrep, folder):
    distributed = pytest.importorskip("distributed")
    from manygrep.dask import select, sweep

    entries, paths = manygrep.List(["r30"]), [folder / "logs/all.tar.gz", folder / "ids"]
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
        with pytest.warns(manygrep.InputWarning, match="tar data is not decoded") as first:
            sweep(client, entries, paths)
        with pytest.warns(manygrep.InputWarning, match="absent: ") as second:
            records = select(client, entries, [folder / "absent", paths[1]], errors="warn")
    assert [record.text for record in records] == ["r30\n"]
    assert [given.pop(manygrep.InputWarning).filename for given in (first, second)] == [__file__] * 2
