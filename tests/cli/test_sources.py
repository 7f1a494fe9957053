"""The line of a match, and who listed its entry: --json=text,sources."""

import gzip
import json
import re
from pathlib import Path

import naive
import pytest
from command import assert_one_message, read_exactly, tiny_chunks, to_bytes


def objects(result):
    assert result[1:] == (0, "")
    return [json.loads(line) for line in to_bytes(result.out).split(b"\n")[:-1]]


def source(name, line, **fields):
    return {"list": name, "line": line, "fields": fields}


def sources(result):
    return [found["sources"] for found in objects(result)]


def test_a_folder_of_logs_is_swept_with_a_folder_of_feeds(manygrep):
    manygrep.write(
        {
            "feeds/a.txt": "# title\r\nbad[.]example\r\n192.0.2.0/24 ; SBL1\r\n",
            "feeds/b/hosts.gz": gzip.compress(b"127.0.0.1 localhost\n\n0.0.0.0 x.example BAD.example\n"),
            "logs/dns.log.gz": gzip.compress(b"A? bad.example.org\nA? cdn.bad.example 192.0.2.9\r\n"),
        }
    )
    result = manygrep("-r --hosts --list-format=feed --lists-in=feeds/ --json=text,sources logs/")
    start, end = '{"file":"logs/dns.log.gz","line":2,', ',"text":"A? cdn.bad.example 192.0.2.9"}\n'
    assert result == (
        f'{start}"offset":26,"length":11,"entry":"bad.example","match":"bad.example","sources":['
        '{"list":"feeds/a.txt","line":2,"fields":{}},{"list":"feeds/b/hosts.gz","line":3,"fields":{}}]'
        f'{end}{start}"offset":38,"length":9,"entry":"192.0.2.0/24","match":"192.0.2.9","sources":['
        '{"list":"feeds/a.txt","line":3,"fields":{}}]' + end,
        0,
        "",
    )


@pytest.mark.parametrize(
    ("keys", "added"),
    [("", []), ("=text", ["text"]), ("=sources", ["sources"]), ("=sources,text", ["sources", "text"])],
)
@pytest.mark.parametrize("flags", ["", "--hosts"])
def test_only_the_keys_that_are_asked_for_are_added(plain, flags, keys, added):
    (found,) = objects(plain.search(f"{flags} --json{keys}", "a.b", "a.b"))
    assert list(found) == ["file", "line", "offset", "length", "entry", "match", *added]


@pytest.mark.parametrize("keys", ["", "line", "text,", "text,,sources"])
def test_another_key_is_refused_with_the_choices(plain, keys):
    out, status, err = plain(f"--json={keys} a")
    assert (out, status) == ("", 2) and "text sources" in err


@pytest.mark.parametrize("env", [{}, tiny_chunks(200, 20)], ids=["usual", "tiny"])
def test_every_match_of_a_plain_list_has_its_line_and_its_rows(manygrep, env):
    entries, text = naive.sample("sources", lines=40)
    text += b"\n" + text.replace(b"\n", b" ")[:700]
    manygrep.write({"list": b"\n".join(entries), "one": text, "two": gzip.compress(text)})
    lines = text.split(b"\n")
    expected = [
        naive.json_object(name, match)
        | {
            "sources": [
                source("list", n) for n, e in enumerate(entries, 1) if e.lower() == match.entry.lower()
            ]
        }
        | {"text": lines[match.line - 1].decode()}
        for name in (b"one", b"two")
        for match in naive.leftmost_longest(naive.occurrences(entries, text, ["-i"]))
    ]
    assert objects(manygrep("-i -j3 --json=text,sources -f list one two", env=env)) == expected


@pytest.mark.parametrize(
    ("flags", "text", "expected"),
    [
        ("", "a x\r\nx\r\r\n\rx", ["a x", "x\r", "\rx"]),
        ("--strict", "x\r\n", ["x\r"]),
        ("-z", "a\nx\r\n\0x", ["a\nx\r\n", "x"]),
        ("", 'a\0\1"x\\\n', ['a\0\1"x\\']),
        ("-m1", "x 1 x\nx 2\n", ["x 1 x"] * 2),
        ("--normalize=space", " x  y\r\n", [" x  y"]),
        (
            "--field=a",
            '{"a":"\\u0078"}\r\n\n{"b":"x", "a":["x"]}',
            ['{"a":"\\u0078"}', '{"b":"x", "a":["x"]}'],
        ),
        ("--records=fasta", ">1\nAA\nAx\n>2\nA\n>3\nx\n", [">1\nAA\nAx", ">3\nx"]),
        ("--records=fastq", "@1\nAx\n+\nII\n", ["@1\nAx\n+\nII"]),
    ],
)
@pytest.mark.parametrize("env", [{}, tiny_chunks(2)], ids=["usual", "tiny"])
def test_the_text_is_the_line_or_record_without_its_last_line_end(plain, env, flags, text, expected):
    assert [found["text"] for found in objects(plain(f"--json=text {flags} x", text, env=env))] == expected


def test_a_text_or_a_name_that_is_not_utf8_comes_in_base64_too(plain):
    plain.write({"l\udcff": "x"})
    (found,) = objects(plain(["--json=text,sources", "-f", "l\udcff"], b"x\xff\n"))
    assert (found["text"], found["text_base64"]) == ("x\ufffd", "eP8=")
    assert found["sources"] == [source("l\ufffd", 1) | {"list_base64": "bP8="}]


@pytest.mark.parametrize(
    ("flags", "entries", "lines"),
    [
        ("", "\ufeffx\r\n\r\nX\n \rx\n\nx", [1, 5, 7]),
        ("-i --trim", " x\n\nX\t\n", [1, 3]),
        ("--strict", "a\rb\nx\n", [2]),
        ("--list-format=feed", "# x\r\n\rx # y\n||x^\n", [3, 4]),
        (
            "--list-format=jsonl --list-column=a",
            '{"a":"y"}\n\n{"a":["x","x"]}\r\n{"b":"x"}\n{"a":"x"}',
            [3, 5],
        ),
        ("--list-format=fasta", ">a\nAC\nGT\n\n>b\nx\n>b again\nx\n", [5, 7]),
    ],
)
def test_lines_are_counted_as_the_file_has_them(plain, flags, entries, lines):
    result = plain.search(f"--json=sources {flags}", entries, "x\n")
    assert sources(result) == [[source("list", line) for line in lines]]


def test_each_row_of_each_table_has_its_own_fields(plain):
    plain.write(
        {
            "d/a.csv": '# title\nnote,ioc\n"two\r\nlines",x\n\nother,y\n"say ""x""",x\n',
            "d/b.tsv": "ioc\n",
            "d/c.tsv": "actor\tioc\nB\tx\n",
        }
    )
    (found,) = objects(plain("--json=sources --list-column=ioc --lists-in=d", "x\n"))
    assert found["fields"] == {"note": "two\r\nlines"}
    assert found["sources"] == [
        source("d/a.csv", 3, note="two\r\nlines"),
        source("d/a.csv", 7, note='say "x"'),
        source("d/c.tsv", 2, actor="B"),
    ]


def test_a_row_that_holds_an_entry_twice_is_one_source(plain):
    result = plain.search("--json=sources --list-column=a --list-column=b", "a,b\nx,x\ny,x\n", "x\n")
    assert sources(result) == [[source("list", 2, b="x"), source("list", 3, a="y")]]


@pytest.mark.parametrize("flags", ["", "--list-column=1"])
def test_an_entry_from_the_command_line_has_no_source(plain, flags):
    plain.write({"one": "b\nc\n", "two": "f\n", "text": "a b c d e\n"})
    result = plain(f"--json=sources {flags} -e a -e b -f one -e d -e c -f two -f - text", "e\nd\n")
    piped = "(standard input)"
    assert sources(result) == [
        [],
        [source("one", 1)],
        [source("one", 2)],
        [source(piped, 2)],
        [source(piped, 1)],
    ]


def test_every_spelling_of_a_host_is_a_source(plain):
    entries = "10.0.0.0/8\na.b.\n10.1.1.1/8\nA.B\na.b\n10.1.1.1/8\n10.0.0.0/9\n"
    found = sources(plain.search("--hosts --json=sources", entries, "a.b 10.200.0.1\n"))
    assert [[each["line"] for each in rows] for rows in found] == [[2, 4, 5], [1, 3, 6]]


@pytest.mark.parametrize("flags", ["", "-I", "--hosts", "--field=a"])
@pytest.mark.parametrize("env", [{}, tiny_chunks(700, 5)], ids=["usual", "tiny"])
def test_long_lines_come_out_whole_from_files_that_wait_for_their_turn(plain, env, flags):
    """They hold the byte that marks what is filled in later."""
    odd = "\\u0001" if "field" in flags else "\1"
    lines = ['{"a":"' + f"a.b {odd} " * 9 + "z" * 150 * number + '"}' for number in range(12)]
    plain.write({"list": "a.b\n" * 3} | {name: "\n".join(lines * 3) for name in "123"})
    found = objects(plain(f"--json=text,sources -j4 {flags} -f list 1 2 3", env=env))
    assert [each["text"] for each in found] == [line for line in lines for _ in range(9)] * 9
    assert all(each["sources"] == [source("list", line) for line in (1, 2, 3)] for each in found)


# The rows of the list, and a line for which the output is over 140 MB.
WORDY = {
    "a long line": ("text", 1, "a.b " * 5000 + "z" * 30_000),
    "a line of many pieces": ("text", 1, ("a.b " + "z" * 130_000 + " ") * 34),
    "many sources": ("sources", 800, "a.b " * 5000),
}


@pytest.mark.memory
@pytest.mark.parametrize("flags", ["", "-I --hosts"])
@pytest.mark.parametrize(("key", "rows", "line"), WORDY.values(), ids=WORDY)
def test_what_is_long_is_not_held_once_for_each_match(plain, flags, key, rows, line):
    """The second file waits for the first. The end of its output waits in the pipe for the measuring."""
    plain.write({"list": "a.b\n" * rows, "text": line})
    arguments = f"--engine=cpu -j2 --json={key} {flags} -f list text text"
    with plain.start(arguments, env=tiny_chunks(8000, 10_000)) as process:
        left = 2 * 140_000_000
        while left > 0 and (more := process.stdout.read(min(left, 1 << 20))):
            left -= len(more)
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
    if not peak:
        pytest.skip("this kernel does not tell the peak of a process's memory")
    assert left == 0 and int(peak[1]) < 120 << 10


@pytest.mark.memory
@pytest.mark.parametrize("flags", ["-a --hosts", "--json=text"])
def test_a_line_of_over_a_gibibyte_is_refused(plain, flags):
    result = plain(f"--engine=cpu -j1 {flags} a.b /dev/zero")
    assert result[:2] == ("", 2)
    assert_one_message(result, "/dev/zero", "1 GiB")


def test_a_match_from_a_pipe_waits_for_the_end_of_its_line(plain):
    line = '{"file":"p","line":1,"offset":0,"length":1,"entry":"x","match":"x","text":"x and more"}\n'
    with plain.start("--engine=cpu --json=text --line-buffered --label=p x") as process:
        process.stdin.write(b"x and")
        process.stdin.write(b" more\n")
        assert read_exactly(process.stdout, len(line)) == line
