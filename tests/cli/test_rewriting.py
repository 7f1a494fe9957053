"""--replace, --replace-column and --passthru."""

import gzip
import re
import threading
from pathlib import Path

import naive
import pytest
from command import UTF8, read_exactly, tiny_chunks, to_bytes, to_text

SIZES = {"usual": {}, "tiny": tiny_chunks(), "small": tiny_chunks(1000, 1000)}
sizes = pytest.mark.parametrize("env", SIZES.values(), ids=SIZES)


def write_table(command, entries):
    """Returns the replacement of each entry: its first place in the list, or nothing for every fifth."""
    names = {entry: b"<%d>" % entries.index(entry) * (entries.index(entry) % 5 > 0) for entry in entries}
    command.write({"table": b"old,new\n" + b"".join(b"%s,%s\n" % (entry, names[entry]) for entry in entries)})
    return names


@sizes
@pytest.mark.parametrize("flags", ["", "-i -w"])
def test_passthru_replaces_leftmost_longest_matches_and_changes_nothing_else(manygrep, env, flags):
    entries, text = naive.sample(flags)
    text = b"\xef\xbb\xbf\0\xff\r\n" + text
    names = write_table(manygrep, entries)
    manygrep.write({"text": gzip.compress(text) if flags else text})
    expected = naive.replaced(text, naive.occurrences(entries, text, flags.split()), names.get)
    result = manygrep(f"{flags} --passthru --list-column=old --replace-column=new -f table text", env=env)
    assert result == (to_text(expected), 0, "")


def rewritten_lines(entries, text, flags):
    """For each line: its number, whether it is selected, and what becomes of it."""
    for number, line in enumerate(text.split(b"\n"), 1):
        matches = naive.occurrences(entries, line, flags)
        yield number, bool(matches), naive.replaced(line, matches, lambda _: b"$0\\1&").decode()


@sizes
@pytest.mark.parametrize("flags", ["", "--passthru", "--passthru -x"])
def test_lines_with_prefixes_are_rewritten_too(manygrep, env, flags):
    entries, text = naive.sample(1)
    expected = [
        f"{number}{'-:'[selected]}{line}\n"
        for number, selected, line in rewritten_lines(entries, text, flags.split())
        if selected or flags
    ]
    result = manygrep.search(f"-n {flags} '--replace=$0\\1&'", b"\n".join(entries), text, env=env)
    assert result == ("".join(expected), 0, "")


@sizes
@pytest.mark.parametrize("flags", ["", "-v", "-b", "-v -n", "--color=always", "-v --color=always"])
def test_passthru_alone_prints_what_endless_context_would(plain, grep, env, flags):
    entries, text = naive.sample(2)
    expected = grep.search(f"{flags} -C 9999", b"\n".join(entries), text + b"\n")
    assert plain(f"{flags} --passthru -f list text", env=env) == expected


@pytest.mark.parametrize("env", [{}, tiny_chunks(16)])
@pytest.mark.parametrize(
    ("arguments", "text", "out", "status"),
    [
        ("--replace=X ab", "ab ab\nno\ncab", "X X\ncX\n", 0),
        ("--replace= ab", "ab ab\nno\n", " \n", 0),
        ("--replace=X -ob ab", "ab ab\nno\n", "0:X\n3:X\n", 0),
        ("--replace=X -m1 -A1 ab", "no\nab\nab\nab\n", "X\nX\n", 0),
        ("--replace=X -B1 ab", "1\n2\nab\n", "2\nX\n", 0),
        ("--replace=X -e '' -e b", "ab\nno\n", "aX\nno\n", 0),
        ("--replace=X --color=always b", "abc\n", "a\33[01;31m\33[KX\33[m\33[Kc\n", 0),
        ("--replace=X --passthru ab", "no\nend", "no\nend", 1),
        ("--replace=X --passthru ab", "", "", 1),
        ("--replace=X --passthru -x ab", "ab\r\nabc\r\nab", "X\r\nabc\r\nX", 0),
        ("--replace=X --passthru -z ab", "a\nab\0ab", "a\nX\0X", 0),
        ("--replace=X --passthru -i mask", "\udcff MA\u017fK!\n", "\udcff X!\n", 0),
        ("--replace=X --passthru --strict -f /dev/null", "all\nof it", "all\nof it", 1),
        ("--replace=X --passthru -q ab", "ab\n", "", 0),
    ],
)
def test_written_examples(plain, env, arguments, text, out, status):
    assert plain(arguments, text, env=env, locale=UTF8) == (out, status, "")


def test_the_lines_of_several_files_never_run_together(plain):
    plain.write({"one": "no\nab", "two": "ab"})
    assert plain("--passthru --replace=X ab one two").out == "one-no\none:X\ntwo:X\n"
    assert plain("--passthru --replace=X -h ab one two").out == "no\nX\nX\n"


@pytest.mark.parametrize("gap", [10, 100_000])
@pytest.mark.parametrize("ending", [b"", b"\n", b"secret"])
def test_a_large_file_keeps_its_ending(plain, gap, ending):
    text = (b"secret" + b"." * gap + b"\n") * (3_000_000 // gap) + b"last" + ending
    result = plain.search("-j4 --passthru --replace=X", "secret", text, env=tiny_chunks(1 << 18, 1 << 16))
    assert to_bytes(result.out) == text.replace(b"secret", b"X")


def test_a_line_is_rewritten_as_soon_as_it_arrives(plain):
    with plain.start("--passthru --replace=X secret") as process:
        for line, rewritten in [(b"a secret\n", "a X\n"), (b"none\n", "none\n")]:
            process.stdin.write(line)
            assert read_exactly(process.stdout, len(rewritten)) == rewritten


def test_an_endless_line_streams_in_bounded_memory(plain):
    block, count = (b"secret" + b"." * 1018) * 1024, 400
    with plain.start("--engine=cpu -j2 --passthru --replace=SECRET secret") as process:

        def feed():
            for _ in range(count):
                process.stdin.write(block)

        feeder = threading.Thread(target=feed, daemon=True)
        feeder.start()
        for _ in range(count - 1):
            data = b""
            while len(data) < len(block) and (more := process.stdout.read(len(block) - len(data))):
                data += more
            assert data == block.upper()
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
        drainer = threading.Thread(target=process.stdout.read, daemon=True)
        drainer.start()
        feeder.join()
        process.stdin.close()
        drainer.join()
        assert process.wait() == 0
    if not peak:
        pytest.skip("this kernel does not tell the peak of a process's memory")
    assert int(peak[1]) < 150 << 10


def covered(text, matches, replacement_of):
    """The pieces of a text under --overlap: kept bytes and replacements in turn, each with its offset."""
    inner = {at for match in matches for at in range(match.offset + 1, match.offset + len(match.text))}
    longest = {match.offset: match.entry for match in matches}
    return [
        (at, at in longest, replacement_of(longest[at]) if at in longest else text[at : at + 1])
        for at in range(len(text))
        if at not in inner
    ]


@sizes
@pytest.mark.parametrize("flags", ["--passthru", "--passthru -n", "--passthru -z", "-C999", "-ob"])
def test_overlap_replaces_every_matched_byte(manygrep, env, flags):
    entries, text = naive.sample(3)
    text += b"\n"
    names = write_table(manygrep, entries)
    pieces = covered(text, naive.occurrences(entries, text, []), names.get)
    expected = b"".join(piece for _, _, piece in pieces)
    if flags == "-ob":
        expected = b"".join(b"%d:%s\n" % (at, piece) for at, is_replaced, piece in pieces if is_replaced)
    result = manygrep(f"{flags} --overlap --list-column=old --replace-column=new -f table", text, env=env)
    out = re.sub(r"(?m)^\d+[:-]", "", result.out) if "-n" in flags else result.out
    assert (out, result.err) == (to_text(expected), "")


@pytest.mark.parametrize(
    ("flags", "out"),
    [
        ("--passthru", "<X> XX\n"),
        ("-o", "X\n" * 3),
        ("--color=always", "<X> XX\n".replace("X", "\33[01;31m\33[KX\33[m\33[K")),
    ],
)
def test_a_stretch_may_span_many_chunks_and_matches_that_only_touch_stay_two(manygrep, flags, out):
    manygrep.write({"text": "<" + "ab" * 50_000 + "> cdcd\n"})
    result = manygrep(f"{flags} -j4 --overlap --replace=X -e abab -e cd text", env=tiny_chunks(1000, 1000))
    assert result == (out, 0, "")
