"""--list-column: feeds and spreadsheet exports as lists."""

import csv
import gzip
import io
import json
import random

import packing
import pytest
from command import UTF8, assert_one_message

TEXT = "ioc type value source domain\nevil.example\nbad.example\n"
HITS = [
    ("evil.example", {"type": "domain", "source": "A"}),
    ("bad.example", {"type": "domain", "source": "B"}),
]
CLEAN = "type,ioc,source\ndomain,evil.example,A\ndomain,bad.example,B\n"
HEADER, ROWS = CLEAN.split("\n", 1)

FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "unended": CLEAN[:-1],
    "bom": "\ufeff" + CLEAN,
    "utf-16": packing.utf16(CLEAN.replace(",", "\t"), "le"),
    "gzip": gzip.compress(CLEAN.encode()),
    "quoted": '"' + CLEAN.replace(",", '", "').replace("\n", '"\n"')[:-1],
    "header-case-and-blanks": CLEAN.replace("ioc", " IoC "),
    "blank-rows": "\n,,\n" + CLEAN.replace("\n", "\n\n , ,\n"),
    "empty-entry": CLEAN + "domain,,C\ndomain, ,D\n",
    "comments": f'####\n# a "feed, of ioc\n#ioc\n{CLEAN}# end\n#\n',
    "many-comments": "# licence\n" * 100 + CLEAN,
    "comment-that-lists-the-columns": f"# columns,ioc,source\n{CLEAN}",
    "header-in-a-comment": f"# a feed\n# {HEADER}\n#####\n{ROWS}",
    "title": "Threat feed\nExported on Monday, at noon\n" + CLEAN,
    "title-as-wide-as-the-header": "Feed, Monday, noon\n\n" + CLEAN,
    "title-that-is-the-name": "IOC,,\n" + CLEAN,
    "declared-separator": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "trailing-separators": HEADER + "\n" + ROWS.replace("\n", ",,\n"),
    "padded-by-a-spreadsheet": CLEAN.replace("\n", ",,\n"),
    "space-after-each-separator": CLEAN.replace(",", ", "),
    "joined-with-cat": CLEAN + "\ufeff" + CLEAN,
}


def search(command, column, table, text=TEXT, flags="", **options):
    return command.search(f"--json {flags} '--list-column={column}'", table, text, **options)


def hits(result):
    return [(found["entry"], found["fields"]) for found in map(json.loads, result.out.split("\n")[:-1])]


@pytest.mark.parametrize("table", FORMS.values(), ids=FORMS)
def test_a_table_is_read_however_it_was_saved(plain, table):
    result = search(plain, "ioc", table)
    assert (hits(result), result.status, result.err) == (HITS, 0, "")


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("has_header", [True, False])
def test_random_tables_are_read_as_pythons_csv_wrote_them(plain, separator, has_header):
    rng = random.Random(separator)

    def cell(alphabet):
        return "".join(rng.choices(alphabet, k=rng.choice([0, 1, 3, 30])))

    anything = 'ab\u00e9 ,;\t"\\\n\r'
    rows = [
        [f"r{cell(anything)}", f"<{cell(anything[:-2])}{n}>", cell(anything), cell("ab")] for n in range(500)
    ]
    keys = ["first", "entry", "third", "last"] if has_header else ["1", "2", "3", "4"]
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([keys] * has_header + rows)
    result = search(plain, keys[1], table.getvalue(), "\n".join(row[1] for row in rows), "-x")
    assert hits(result) == [(row[1], {keys[i]: row[i] for i in (0, 2, 3)}) for row in rows]
    assert all("opens a quote" in line for line in result.err.splitlines())


def test_both_engines_give_each_entry_the_fields_of_its_first_row(manygrep):
    rows = "".join(f"{number},id{number % 5000}\n" for number in range(6000))
    manygrep.write({"one": "row,key\n" + rows, "two": "KEY;note\nlast;x\n"})
    result = manygrep("--json -w --list-column=key -f one -e free -f two", "id4999 last id7 free\n")
    expected = [("id4999", {"row": "4999"}), ("last", {"note": "x"}), ("id7", {"row": "7"}), ("free", {})]
    assert hits(result) == expected


@pytest.mark.parametrize(
    ("column", "table", "expected"),
    [
        ("ioc", "ioc\na,b\nc\n", [("a,b", {})]),
        ("ioc", 'My list\n\nioc\n"a,b"\n', [("a,b", {})]),
        ("ioc", ",ioc,n,n\n0,a,1,2\n", [("a", {"1": "0", "n": "1", "n_4": "2"})]),
        ("ioc", "#,ioc\n1,a\n", [("a", {"1": "1"})]),
        ("#ioc", "#ioc,n\na,1\n", [("a", {"n": "1"})]),
        ("ioc", "ioc,n,m\na\n", [("a", {"n": "", "m": ""})]),
        ("ioc", "ioc,n\n#tag,1\n", [("#tag", {"n": "1"})]),
        ("ioc", 'ioc\tn\na\t"big" one\n', [("a", {"n": '"big" one'})]),
        ("ioc", b"ioc,n\na,\xe9\n", [("a", {"n": "\ufffd", "n_base64": "6Q=="})]),
        ("domain", "type,domain\ndomain,a\n", [("a", {"type": "domain"})]),
        ("\u00c9t\u00e9", "\u00e9T\u00c9,n\na,1\n", [("a", {"n": "1"})]),
        ("a", "a\na\nb\n", [("a", {}), ("b", {})]),
        ("a", "a,,\na,,\n", [("a", {})]),
        ("ioc", 'n\tioc\n"two\nlines"\ta\n', [("a", {"n": "two\nlines"})]),
        ("ioc", 'ioc,n\na,"two\nlines"\n', [("a", {"n": "two\nlines"})]),
        ("ioc", "ioc,n\na,1\n# the end\n# one, two, three\n", [("a", {"n": "1"})]),
        ("1", "a\nb\n", [("a", {}), ("b", {})]),
        ("2", "# note\n1;a;x,y\n2;b;z\n", [("a", {"1": "1", "3": "x,y"}), ("b", {"1": "2", "3": "z"})]),
        ("2", "1, a\n2, b\n", [("a", {"1": "1"}), ("b", {"1": "2"})]),
        ("1", "sep=;\na;1,5\n", [("a", {"2": "1,5"})]),
    ],
)
def test_written_tables(plain, column, table, expected):
    result = search(plain, column, table, "a,b #tag\n", "-w", locale=UTF8)
    assert (hits(result), result.err) == (expected, "")


@pytest.mark.parametrize(
    ("column", "table", "words"),
    [
        ("ioc", "Title\ntype,value,source\na,b,c\n", ['list: no column "ioc" (it has: type, value, source)']),
        ("domain", "type,value\ndomain,a\n", ['no column "domain" (it has: type, value)']),
        ("ioc", "", ['no column "ioc"', "no header"]),
        ("ioc", ",".join(f"name{n}" for n in range(500)), ["name0, name1", "...)"]),
        ("ioc", "ioc,n,IOC\na,b,c\n", ["2 columns are named"]),
        ("domain", "# type,domain\ndomain,a\n", ["lines 1 and 2", "header"]),
        ("ioc", "n,ioc\r\n1,a\r\n2,5,b\r\n", ["line 3", "3 cells", "header has 2"]),
        ("ioc", 'n,ioc\n1,a\n2,"b\n3,c\n', ["line 3", "never closed"]),
        ("ioc", 'n,ioc\n1,"say \\"a\\""\n', ["line 2", "quote"]),
        ("3", "a,b\nc,d\n", ["no column 3", "has 2"]),
        ("2", "a\nb\n", ["no column 2", "has 1"]),
        ("1", "a;1,5\nb;2,5\n", ["commas and semicolons", "sep=;"]),
        ("1", "a\nb,c\nd\n", ["few rows hold commas"]),
        ("ioc", "ioc" + "," * 20000, ["more than 16384 columns"]),
        ("ioc", b"PK\x03\x04" + bytes(40), ["zip", "CSV"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_table_that_could_be_misread_is_refused_with_the_cause(plain, column, table, words):
    result = search(plain, column, table)
    assert result[:2] == ("", 2)
    assert_one_message(result, *words)


@pytest.mark.parametrize(
    ("column", "table", "words"),
    [
        ("ioc", "n,ioc\n1,a\n2, b\n", ["line 3", "--trim"]),
        ("ioc", 'n,ioc\n1,a\n2,"b\nc"\n', ["line 3", "line break"]),
        ("ioc", "n,ioc\n1,a\n2;b\n", ["line 3", "skipped"]),
        ("ioc", "n,ioc\n1,a\n# 2,b\n", ["line 3", "comment"]),
        ("ioc", b"n,ioc\n1,a\n2,caf\xe9 au lait\n", ["line 3", "UTF-8"]),
        ("1", "a,x\n# 1 fan,x\n", ["line 2", "comment"]),
        ("1", "# 1 fan\na\n", ["line 1", "comment"]),
        ("ioc", "ioc,n\na,x\n# 1 fan,\n", ["line 3", "comment"]),
        ("ioc", "ioc,n,m\na,x,y\n# 1 fan,x\n", ["line 3", "comment"]),
        ("ioc", "ioc,n\na,x\n# 1 fan,x,,\n", ["line 3", "comment"]),
        ("ioc", 'n,ioc\n1,a\n# 2,"b" c\n', ["line 3", "comment"]),
        ("ioc", 'ioc\tn\na\t"open\nb\tx\nrocks\t5"\n', ["line 2", "quote", "one row"]),
        ("ioc", 'ioc\tn\ra\t"open\rb\r5"\r', ["line 2", "one row"]),
        ("ioc", 'n\tioc\n"open\tb\n5"\ta\n', ["line 2", "one row"]),
        ("ioc", 'n\tioc\n1\ta\n"open\tb\n5"\t\n', ["line 3", "one row"]),
        ("ioc", 'ioc\t"n\nb\t5"\na\tx\n', ["line 1", "one row"]),
        ("1", 'a\t"open\nb\t5"\n', ["line 1", "one row"]),
        ("ioc", 'ioc,n\na,"open\nb,x\nrocks,5"\n', ["line 2", "one row"]),
        ("ioc", 'ioc\ra\r"open\rb\r5"\r', ["line 3", "one row"]),
        ("2", "1,a\n2,x,y\n", ["line 2", "more cells"]),
    ],
)
def test_a_doubtful_row_gets_one_warning(plain, column, table, words):
    result = search(plain, column, table, "a\nb\n", locale=UTF8)
    assert ([entry for entry, _ in hits(result)], result.status) == (["a"], 0)
    assert_one_message(result, "warning", *words)


def test_rows_that_look_wider_than_a_header_of_one_column_get_a_warning(plain):
    result = search(plain, "ioc", "IOC\ntype,value\nhost,a\n", "a\n")
    assert result[:2] == ("", 1)
    assert_one_message(result, "warning", "line 2", "one column")


def test_trim_strips_entries_fields_and_replacements(plain):
    table = "n, ioc, m\n1 , a , x\n"
    assert hits(search(plain, "ioc", table, "a\n", "--trim")) == [("a", {"n": "1", "m": "x"})]
    assert plain("--trim --list-column=ioc --replace-column=3 -f list text") == ("x\n", 0, "")


@pytest.mark.parametrize(
    ("column", "words"),
    [("other", ["it has: old, new"]), ("3", ["no column 3"]), ("new", ["line 3", "replacement"])],
)
def test_a_missing_replacement_is_refused(plain, column, words):
    result = plain.search(f"--list-column=old --replace-column={column}", "old,new\na,x\nb\n", "a b\n")
    assert result[:2] == ("", 2)
    assert_one_message(result, *words)


@pytest.mark.parametrize("name", ["feed.csv", "FEED.TSV", "feed.csv.gz", "feed.csv.bgz"])
def test_a_table_without_the_flag_gets_a_hint(plain, name):
    plain.write({name: "a,b\n"})
    result = plain(f"-f {name}", "a,b\n")
    assert result[:2] == ("a,b\n", 0)
    assert_one_message(result, name, "--list-column")
    assert plain(f"--strict -f {name}", "a,b\n") == ("a,b\n", 0, "")


@pytest.mark.parametrize(
    ("column", "table", "words"),
    [
        ("host", "id,host,n\n1,a.com,x\nhost,seen,by\nb.com,2020,me\n", "line 3"),
        ("host", "host,n\na.com,1\nid,host\n7,b.com\n", "line 3"),
        ("host", "host,n\na.com,1\nhost;n,x\nb.com;y,z\n", "line 3"),
        ("host", "host,n\na.com,1\nhost:n\nb.com:2\n", "line 3"),
        ("1", "a.com,1\nc.com,2\nb.com;1,5\n", "line 3"),
    ],
)
def test_a_joined_table_that_is_as_wide_as_the_first_gets_a_warning(plain, column, table, words):
    assert_one_message(plain.search(f"--list-column={column}", table, "b.com\n"), "warning", words)


@pytest.mark.parametrize(
    "table", ["type,host\nx,y\nhost,b.com\n", "host | n\n-----+--\nb.com | 1\nc.com | 2\n"]
)
def test_a_cell_like_the_name_and_a_rule_under_the_header_are_no_join(plain, table):
    assert plain.search("--trim --list-column=host", table, "b.com\n") == ("b.com\n", 0, "")
