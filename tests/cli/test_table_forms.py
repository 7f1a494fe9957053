"""Tables with a rarer separator, header or kind of cell, tables that were joined, and several columns of entries."""

import csv
import io
import json
import random

import pytest
from command import UTF8, assert_one_message

TEXT = "ash elm oak 007 - fir\n"


def search(command, flags, table, text=TEXT):
    return command.search(f"--json -w {flags}", table, text, locale=UTF8)


def hits(result):
    return [(found["entry"], found["fields"]) for found in map(json.loads, result.out.split("\n")[:-1])]


def entries(result):
    return [entry for entry, _ in hits(result)]


@pytest.mark.parametrize("separator", "|: ^\x1fx\u00a6\uff0c\U0001f332")
@pytest.mark.parametrize("told_by", ["line", "flag"])
@pytest.mark.parametrize("has_header", [True, False])
def test_any_separator_splits_as_in_pythons_csv(plain, separator, told_by, has_header):
    rng = random.Random(separator)

    def cell():
        """Some characters share their first bytes with a separator."""
        return "".join(rng.choices(f'ab,;"\u00a7\uff0d\U0001f333{separator}', k=rng.choice([0, 1, 12])))

    rows = [[f"r{cell()}", f"<{cell()}{number}>", cell(), "end"] for number in range(200)]
    keys = ["first", "entry", "third", "last"] if has_header else ["1", "2", "3", "4"]
    table = io.StringIO()
    table.write(f"sep={separator}\r\n" * (told_by == "line"))
    csv.writer(table, delimiter=separator).writerows([keys] * has_header + rows)
    flags = f"-x --list-column={keys[1]} " + f"'--list-separator={separator}'" * (told_by == "flag")
    result = search(plain, flags, table.getvalue(), "\n".join(row[1] for row in rows))
    assert (hits(result), result.err) == (
        [(row[1], {keys[i]: row[i] for i in (0, 2, 3)}) for row in rows],
        "",
    )


ZEEK = "#separator \\x09\n#unset_field\t-\n#path\ttrees\n#fields\tn\ttree\n#types\tcount\tstring\n"
ZEEK_LOG = f'{ZEEK}"1"\tash\n2\t-\n3\t(empty)\n#close\toak\n'

READ = {
    "sep-in-quotes": ("--list-column=1", '"sep=:"\nash:1\n', [("ash", {"2": "1"})]),
    "sep-in-a-cell": ("--list-column=tree", 'n,tree\n"sep=:\n",ash\n', [("ash", {"n": "sep=:\n"})]),
    "sep-in-capitals": ("--list-column=1", "\ufeffSEP=: \r\nash:1\n", [("ash", {"2": "1"})]),
    "sep-below-a-comment": ("--list-column=1", "# trees\n\nsep=:\nash:1\n", [("ash", {"2": "1"})]),
    "sep-with-empty-cells": ("--list-column=1", "sep=;;;\nash;1,5\n", [("ash", {"2": "1,5"})]),
    "sep-spelt-out": ("--list-column=1", "sep=\\t\nash\t1\n", [("ash", {"2": "1"})]),
    "sep-in-latin-1": ("--list-column=1", b"sep=\xa7\nash\xa71\n", [("ash", {"2": "1"})]),
    "flag-over-sep": ("--list-column=1 --list-separator=tab", "sep=,\nash\t1,5\n", [("ash", {"2": "1,5"})]),
    "flag-ends-guessing": ("--list-column=1 --list-separator=,", "ash\nelm|1\nfir|2\n", [("ash", {})]),
    "pipes": ("--list-column=tree", "n|tree\n1,5|ash\n", [("ash", {"n": "1,5"})]),
    "pipes-in-a-comment": ("--list-column=tree", "# n|tree\n1|ash\n", [("ash", {"n": "1"})]),
    "pipes-in-a-name": ("--list-column=tree", "tree,a|b|tree\nash,1|2\n", [("ash", {"a|b|tree": "1|2"})]),
    "pipes-in-a-title": ("--list-column=tree", "Park | tree\nn,tree\n1,ash\n", [("ash", {"n": "1"})]),
    "pipes-in-cells": ("--list-column=1", "ash,1|2\nyew,3|4\n", [("ash", {"2": "1|2"})]),
    "zeek": ("--list-column=tree", ZEEK_LOG, [("ash", {"n": '"1"'})]),
    "zeek-by-number": ("--list-column=2", ZEEK_LOG, [("ash", {"1": '"1"'})]),
    "zeek-of-one-column": ("--list-column=tree", "#fields\ttree\n#types\toak\nash\n", [("ash", {})]),
    "zeek-joined": ("--list-column=tree", f"{ZEEK}#close\tx\n{ZEEK}1\telm\n", [("elm", {"n": "1"})]),
    "formula": ("--list-column=code", 'code,n\n="007",="1,5"\n="",2\n', [("007", {"n": "1,5"})]),
    "quoted-formula": ("--list-column=1", '"=""007""","=""a""""b"""\n', [("007", {"2": 'a"b'})]),
    "other-formulas": (
        "--list-column=1",
        'ash,="a"&"b","=""a""&""b"""\n',
        [("ash", {"2": '="a"&"b"', "3": '="a"&"b"'})],
    ),
    "end-mark": ("--list-column=tree", "n,tree\r\n1,ash\x1a", [("ash", {"n": "1"})]),
    "no-break-space-in-a-name": ("--list-column=tree", "n,tree\u00a0\n1,ash\n", [("ash", {"n": "1"})]),
    "exact-first-line": ("--list-column=tree", "tree\nred, tree\nbig, old\nash\n", [("ash", {})]),
    "first-line-in-capitals": ("--list-column=tree", "Tree\nash\nred, tree\nbig, old\n", [("ash", {})]),
    "lone-name-below-a-title": ("--list-column=tree", "Park\n\ntree\nash\nred,tree\nyew\n", [("ash", {})]),
    "title-that-is-the-name": ("--list-column=tree", "TREE\nn,tree\n1,ash\n", [("ash", {"n": "1"})]),
    "header-again-respelt": ("--list-column=oak", 'n,oak\n1,ash\n"N","oak"\r\n', [("ash", {"n": "1"})]),
    "sep-again": (
        "--list-column=2",
        "sep=:\n1:ash\nsep=:\n2:elm\n",
        [("ash", {"1": "1"}), ("elm", {"1": "2"})],
    ),
    "two-columns": (
        "--list-column=b --list-column=a --list-column=A",
        "a,b\nash,elm\n,oak\n",
        [("ash", {"b": "elm"}), ("elm", {"a": "ash"}), ("oak", {"a": ""})],
    ),
    "two-numbers": (
        "--list-column=3 --list-column=1",
        "ash,fir,elm\noak,x\n",
        [("ash", {"2": "fir", "3": "elm"}), ("elm", {"1": "ash", "2": "fir"}), ("oak", {"2": "x"})],
    ),
}


@pytest.mark.parametrize(("flags", "table", "expected"), READ.values(), ids=READ)
def test_a_rarer_table_is_read_in_silence(plain, flags, table, expected):
    result = search(plain, flags, table)
    assert (hits(result), result.err) == (expected, "")


REFUSED = {
    "long-sep": ("1", "sep=::\nash::1\n", ["sep=", "one character"]),
    "unknown-separator": ("tree", "n:tree\n1:ash\n", ["it has: n:tree", "--list-separator"]),
    "pipes-by-number": ("2", "1|ash\n2|elm\n", ["no column 2", "--list-separator"]),
    "name-among-piped-rows": ("tree", "kind|value\ntree|ash\nbush|box\n", ["it has: kind, value"]),
    "missing-in-zeek": ("bush", ZEEK_LOG, ["it has: n, tree"]),
    "none-of-the-columns": ("a --list-column=b", "n,tree\n", ['no column "a" or "b"']),
    "title-or-header": ("tree", "Tree\nash\nred,tree\nbig,old\n", ["lines 1 and 3"]),
    "joined-semicolons": ("tree", "tree,n\nash,1\nTree;n\nelm;2\n", ["line 3", "another table"]),
    "joined-quoted": ("tree", 'n,tree\n1,ash\n"n";"tree"\n"2";"elm"\n', ["line 3", "another table"]),
    "joined-pipes": ("tree", "tree\tn\nash\t1\ntree|n\nelm|2\n", ["line 3", "another table"]),
    "joined-to-pipes": ("tree", "tree|n\nash|1\ntree,n\nelm,2\nfir,3\n", ["line 3", "another table"]),
    "joined-to-one-column": ("tree", "tree\nash\ntree;n\nelm;2\n", ["line 3", "another table"]),
    "joined-without-header": ("1", "a,1\nb,2\nc,3\nelm;4\nfir;5\n", ["line 4", "another table"]),
    "joined-sep": ("1", "sep=:\nash:1\nsep=^\nelm^2\n", ["line 3", "another table"]),
    "joined-zeek": ("tree", f"{ZEEK}#fields\ttree\tn\nelm\t2\n", ["line 6", "another table"]),
}


@pytest.mark.parametrize(("column", "table", "words"), REFUSED.values(), ids=REFUSED)
def test_a_table_that_would_lose_entries_is_refused(plain, column, table, words):
    result = search(plain, f"--list-column={column}", table)
    assert result[:2] == ("", 2)
    assert_one_message(result, "list: ", *words)


DOUBTED = {
    "pipes-by-number": ("1", "elm|1\noak|2\nash\n", ["line 1", "--list-separator"]),
    "pipes-and-a-comma": ("1", "ash,x|1|2\nelm|y,z|3\n", ["line 1", "--list-separator"]),
    "name-among-one-column": ("tree", "kind\nelm\ntree\nash\n", ["line 3", "header"]),
    "name-after-a-blank-row": ("tree", "kind,value\n\ntree,elm\n\nash,x\n", ["line 3", "header"]),
    "joined-in-another-order": ("tree", "tree,n\nash,1\nn,tree\n2,elm\n", ["line 3", "another table"]),
    "table-below-an-exact-name": ("tree", "tree\nash\nn,tree\n2,elm\n", ["line 3", "another table"]),
    "one-row-with-semicolons": ("tree", "tree,n\nash,1\nelm;2\n", ["line 3", "another separator"]),
    "mistyped-column": ("tree --list-column=bsuh", "tree,bush\nash,elm\n", ['"bsuh"']),
}


@pytest.mark.parametrize(("column", "table", "words"), DOUBTED.values(), ids=DOUBTED)
def test_a_table_that_may_lose_entries_gets_one_warning(plain, column, table, words):
    result = search(plain, f"--list-column={column}", table)
    assert entries(result) == ["ash"]
    assert_one_message(result, "warning", *words)


def test_strict_takes_a_formula_as_it_is(plain):
    assert entries(search(plain, "--strict --list-column=1", '="007",1\n', '007 ="007"\n')) == ['="007"']


def test_each_table_gives_the_columns_that_it_has(manygrep):
    manygrep.write({"one": "a,new,b\nash,1,elm\noak,2,\n", "two": "new;b\n3;fir\n"})
    flags = "--list-column=b --list-column=a -f one -f two"
    assert manygrep(f"{flags} --replace-column=new", TEXT) == ("1 1 2 007 - 3\n", 0, "")
    assert manygrep(f"{flags} --count-entries", TEXT) == ("1\tash\n1\telm\n1\toak\n1\tfir\n", 0, "")


def test_among_many_tables_each_entry_has_its_own_fields(plain):
    plain.write({f"{n}": f"id,k{n}\n" + "".join(f"e{n}_{i},{i}\n" for i in range(n % 3)) for n in range(200)})
    expected = [(f"e{n}_{i}", {f"k{n}": f"{i}"}) for n in range(200) for i in range(n % 3)] + [("free", {})]
    tables = [f"-f{n}" for n in range(200)]
    flags = ["--json", "-w", "--list-column=id", *tables[:50], "-efree", *tables[50:]]
    assert hits(plain(flags, " ".join(entry for entry, _ in expected))) == expected


def pairs(result):
    return dict(json.loads(result.out, object_pairs_hook=list))["fields"]


def test_the_key_for_exact_bytes_gives_way_to_a_column_of_that_name(plain):
    result = search(plain, "--list-column=tree", b"tree,n,n_base64\nash,\xff,own\n")
    assert pairs(result) == [("n", "\ufffd"), ("n_base64_2", "/w=="), ("n_base64", "own")]


def test_names_that_are_not_utf8_get_distinct_keys_and_a_warning(plain):
    result = search(plain, "--list-column=tree", b"tree,h\xef\xbf\xbdh,h\xf6h,h\xe4h\nash,1,2,3\n")
    assert pairs(result) == [("h\ufffdh", "1"), ("h\ufffdh_3", "2"), ("h\ufffdh_4", "3")]
    assert_one_message(result, "list: warning", "column 3", "UTF-8")
