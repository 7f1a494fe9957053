"""Which entry matched, and how often: --json, --overlap, --count-entries, --unmatched and --word-chars."""

import collections
import gzip
import json
import re
from pathlib import Path

import naive
import packing
import pytest
from command import UTF8, assert_one_message, tiny_chunks, to_bytes

# Flags, and the sizes of chunks. On a real GPU each row costs a process in each test that takes them.
RULES = {
    "plain": ("", {}),
    "tiny": ("", tiny_chunks()),
    "words": ("-i -w --word-chars=.-", tiny_chunks(100, 3)),
    "lines": ("-i -x", tiny_chunks(300, 50)),
}
rules = pytest.mark.parametrize(("flags", "env"), RULES.values(), ids=RULES)


def write_tree(command, flags):
    """Returns the entries, and the occurrences in each file in the order of the operands."""
    entries, text = naive.sample(flags)
    packers = {"plain": bytes, "one/a.gz": gzip.compress, "two/a.zst": packing.zstd, "empty": bytes}
    texts = dict(zip(packers, [text, text[:3000], text[5000:], b""]))
    command.write({"list": b"\n".join(entries)} | {name: packers[name](texts[name]) for name in texts})
    return entries, {name: naive.occurrences(entries, texts[name], flags.split()) for name in texts}


def search_tree(command, flags, env):
    out, status, err = command(f"{flags} -r -f list plain one two empty", env=env)
    assert (status, err) == (0, "")
    return out


def objects(out):
    """Fails on anything but UTF-8, and on a control character in a string."""
    return [json.loads(line.decode()) for line in to_bytes(out).split(b"\n")[:-1]]


@rules
@pytest.mark.parametrize(("overlap", "choose"), [("", naive.leftmost_longest), ("--overlap", list)])
def test_json_tells_which_entry_matched_where(manygrep, flags, env, overlap, choose):
    _, found = write_tree(manygrep, flags)
    expected = [naive.json_object(name.encode(), match) for name in found for match in choose(found[name])]
    assert objects(search_tree(manygrep, f"--json {overlap} {flags}", env)) == expected


@rules
def test_overlap_prints_every_occurrence(manygrep, flags, env):
    _, found = write_tree(manygrep, flags)
    expected = [f"{name}:{m.line}:{m.offset}:{m.text.decode()}" for name in found for m in found[name]]
    assert search_tree(manygrep, f"-onb --overlap {flags}", env).splitlines() == expected


@rules
def test_tallies_cover_every_occurrence_in_every_input(manygrep, flags, env):
    entries, found = write_tree(manygrep, flags)
    counts = collections.Counter(match.entry for matches in found.values() for match in matches)
    entries = naive.distinct(entries, flags.split()).values()
    counted = [f"{counts[entry]}\t{entry.decode()}" for entry in entries if counts[entry]]
    unmatched = [entry.decode() for entry in entries if not counts[entry]]
    assert search_tree(manygrep, f"--count-entries {flags}", env).splitlines() == counted
    assert search_tree(manygrep, f"--unmatched {flags}", env).splitlines() == unmatched


def test_json_keeps_its_keys_and_their_order(plain):
    line = '{"file":"(standard input)","line":2,"offset":5,"length":3,"entry":"Hit","match":"hIT"}\n'
    assert plain("--json -i Hit", "no\na hIT\n") == (line, 0, "")
    assert plain("--json -i -honbTZ --color=always Hit", "no\na hIT\n") == (line, 0, "")


@pytest.mark.parametrize("locale", ["C", UTF8])
def test_json_is_valid_whatever_the_bytes(manygrep, locale):
    name = b'a"\\\n\t\x01\xff\xc3\xa9'
    odd = [b"\xc3\xa9", b"\xf0\x9f\x98\x80", b"\xed\xa0\x80", b"\xe2\x82", b"\xc0\xaf", b"\xc3\xa9" * 2000]
    odd += [bytes([byte]) for byte in range(256) if byte not in b"\r\n"]
    entries = [
        b"<" + b"." * (index % 19) + part + b"." * (index % 11) + b">" for index, part in enumerate(odd)
    ]
    text = b"\n".join(entries)
    manygrep.write({"list": text, name: text})
    out, status, _ = manygrep(["--json", "-f", "list", name], locale=locale)
    expected = [naive.json_object(name, match) for match in naive.occurrences(entries, text, [])]
    assert (objects(out), status) == (expected, 0) and len(expected) == len(entries)


def test_json_gives_the_length_in_the_text_where_case_changes_it(manygrep):
    (found,) = objects(manygrep("--json -i mask", "\u00e9 MA\u017fK\n", locale=UTF8).out)
    assert (found["offset"], found["length"], found["entry"], found["match"]) == (3, 5, "mask", "MA\u017fK")


def test_json_searches_binary_files_unless_told_to_skip_them(plain):
    assert [(o["line"], o["offset"]) for o in objects(plain("--json b", "a\0b\nb\n").out)] == [(1, 2), (2, 4)]
    assert plain("--json -I b", "a\0b\nb\n") == ("", 1, "")


def test_json_ends_objects_with_a_newline_under_z(plain):
    assert [o["line"] for o in objects(plain("--json -z b", "a\nb\0b\0").out)] == [1, 2]


@pytest.mark.parametrize("env", [{}, tiny_chunks(16)])
def test_max_count_limits_lines_and_not_matches(plain, env):
    found = objects(plain("--json --overlap -m2 aa", "aaa\nb\naa aa\naa\n", env=env).out)
    assert [o["offset"] for o in found] == [0, 1, 6, 9]


@pytest.mark.parametrize(
    ("arguments", "out", "status"),
    [
        ("--count-entries -e x", "", 1),
        ("--count-entries -e aa -e x -e aa", "3\taa\n", 0),
        ("--count-entries -e '' -e b", "1\tb\n", 0),
        ("--count-entries -z -e b", "1\tb\0", 0),
        ("--unmatched -e aa -e b", "", 1),
        ("--unmatched -e y -e aa -e x -e y", "y\nx\n", 0),
        ("--unmatched -e ''", "", 1),
        ("--unmatched -i -e AA -e X -e x", "X\n", 0),
        ("--json -e x", "", 1),
        ("--json -e ''", "", 0),
        ("--json -q -e b", "", 0),
    ],
)
def test_statuses_repeated_and_empty_entries_and_binary_text(plain, arguments, out, status):
    assert plain(arguments, "aaaa\0\udcffb\n", locale=UTF8) == (out, status, "")


def test_tallies_after_an_unreadable_input_come_with_status_2(plain):
    plain.write({"text": "a\n"})
    out, status, err = plain("--unmatched -e a -e b text absent")
    assert (out, status) == ("b\n", 2) and "absent" in err


def test_word_chars_keep_host_names_whole(manygrep):
    text = "bad.example\nnot-bad.example\nbad.example.org\n(bad.example)\nx\u00b7bad.example\n"
    result = manygrep("-nw --word-chars=.-\u00b7 bad.example", text, locale=UTF8)
    assert result == ("1:bad.example\n4:(bad.example)\n", 0, "")


OWN_OUTPUTS = ["--json", "--count-entries", "--unmatched", "--replace=x", "--passthru"]
SENSELESS = [
    *((own, other) for own in OWN_OUTPUTS for other in ["-c", "-l", "-L"]),
    *((own, other) for own in OWN_OUTPUTS[:3] for other in ["-v", "-A1", "--replace=x", "--passthru"]),
    *(("--unmatched", other) for other in ["--count-entries", "--json", "--overlap", "--shard=0/2"]),
    *(
        ("--count-entries", other)
        for other in ["-o", "-q", "-m1", "-n", "-b", "-I", "--binary-files=without-match"]
    ),
    *(("--passthru", other) for other in ["-o", "-m1", "-C1", "-I"]),
    *(("--replace=x", other) for other in ["-v", "--replace-column=2"]),
    ("--overlap", "-v"),
    ("--replace-column=2", "-e."),
    ("--replace-column=name", "--list-column=1"),
]


@pytest.mark.parametrize("pair", SENSELESS, ids=" ".join)
def test_flags_that_make_no_sense_together_are_both_named(plain, pair):
    out, status, err = plain([*pair, "-f", "absent"])
    names = [flag.partition("=")[0] if flag.startswith("--") else f"{flag[:2]} (" for flag in pair]
    assert (out, status) == ("", 2) and all(name in err.splitlines()[0] for name in names)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--overlap a", "--overlap needs -o or --json"),
        ("--word-chars=. a", "--word-chars needs -w"),
        ("--replace-column=2 -f absent", "--replace-column needs --list-column"),
        ("--list-column=2 a", "--list-column needs a table, given with -f"),
        ("--list-separator=: -f absent", "--list-separator needs --list-column"),
        ("--list-separator=:: --list-column=1 -f absent", "one character"),
        ("--list-separator= --list-column=1 -f absent", "one character"),
        ("--list-column=1 --list-column=host -f absent", "only names or only numbers"),
        ("--list-column=1 " * 101, "at most 100 times"),
        ("--list-column=0 -f absent", "number from 1"),
        ("--list-column= -f absent", "number from 1"),
    ],
)
def test_a_flag_that_lacks_its_partner_or_value_is_refused(plain, arguments, message):
    out, status, err = plain(arguments)
    assert (out, status) == ("", 2) and message in err


@pytest.fixture
def list_in_tree(plain):
    plain.write({"top/sub/wanted": "ash\nelm\n", "top/wanted": "an ash\n"})
    (plain.folder / "top/hard-link").hardlink_to(plain.folder / "top/sub/wanted")
    (plain.folder / "top/soft-link").symlink_to("sub/wanted")


@pytest.mark.parametrize(
    "flags", ["-r -f top/sub/wanted", "-R -f top/soft-link", "-r -f -", "-r --shard=0/1 -f top/hard-link"]
)
def test_tallies_skip_their_list_under_any_name(plain, list_in_tree, flags):
    with (plain.folder / "top/sub/wanted").open() as stdin:
        assert plain(f"--count-entries {flags} top", stdin) == ("1\tash\n", 0, "")


def test_other_searches_and_strict_tallies_read_the_list_in_the_tree(plain, list_in_tree):
    assert plain("-rhc -f top/sub/wanted top/sub") == ("2\n", 0, "")
    assert plain("-r --strict --count-entries -f top/sub/wanted top/sub") == ("1\tash\n1\telm\n", 0, "")


def test_a_list_that_is_an_operand_is_counted_and_among_several_gets_a_warning(plain, list_in_tree):
    assert plain("--unmatched -f top/hard-link top/hard-link") == ("", 1, "")
    result = plain("--unmatched -f top/hard-link top/hard-link top/wanted")
    assert result[:2] == ("", 1)
    assert_one_message(result, "top/hard-link: warning", "searched too")


@pytest.mark.parametrize("flags", ["", "-I"])
def test_long_rows_come_out_whole_from_several_files_and_threads(manygrep, flags):
    notes = {"ash": "\1" * 700, "elm": "short", "oak": '"' * 900}
    rows = "".join(f'{tree},"{note.replace(chr(34), chr(34) * 2)}"\n' for tree, note in notes.items())
    manygrep.write({"table": "tree,note\n" + rows, "text": "ash elm oak" + " " * 1000 + "oak\n" * 2})
    manygrep.write({"long": (manygrep.folder / "text").read_text() * 150})
    arguments = f"--json {flags} -j4 --list-column=tree -f table long text long"
    found = objects(manygrep(arguments, env=tiny_chunks(700, 100)).out)
    assert [each["fields"]["note"] for each in found] == [*notes.values(), notes["oak"], notes["oak"]] * 301


@pytest.mark.parametrize("flags", ["", "-I"])
def test_json_holds_no_copy_of_a_long_row_for_each_match(plain, flags):
    """The output is 300 MB for each of the two files. Its last megabyte waits in the pipe for the measuring."""
    plain.write({"table": "tree,note\nash," + "x" * 30_000, "text": "ash " * 10_000})
    with plain.start(f"--engine=cpu -j2 --json {flags} --list-column=tree -f table text text") as process:
        left = 2 * 10_000 * 30_000 - (1 << 20)
        while left > 0 and (more := process.stdout.read(min(left, 1 << 20))):
            left -= len(more)
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
    if not peak:
        pytest.skip("this kernel does not tell the peak of a process's memory")
    assert left == 0 and int(peak[1]) < 200 << 10
