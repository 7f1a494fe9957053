"""Feeds as they are published: --list-format=feed, the hint at it, and --lists-in."""

import bz2
import gzip
import json
import lzma
import os
from random import Random

import archiving
import naive_hosts
import packing
import pytest
from command import UTF8, assert_one_message

SEED = os.environ.get("MANYGREP_TEST_SEED", "0")
EFFORT = int(os.environ.get("MANYGREP_TEST_EFFORT", "100"))


def read_feed(plain, feed, flags=""):
    """No entry occurs in an empty text, so the output is the list."""
    return plain.search(f"--unmatched --list-format=feed {flags}", feed, "", locale=UTF8)


LINES = {
    "#": "",
    "# note a.example": "",
    "  ; note": "",
    "!note": "",
    "[Adblock Plus 2.0]": "",
    "192.0.2.7 # scanner": "192.0.2.7",
    "192.0.2.0/24\t;SBL1": "192.0.2.0/24",
    "http://a.example/x#y;z": "http://a.example/x#y;z",
    "192.0.2.7 12": "192.0.2.7",
    "2001:db8::/32\t3 # note": "2001:db8::/32",
    "0.0.0.0 a.example b.example": "a.example\nb.example",
    "127.0.0.1\t \ta.example # b.example": "a.example",
    "0.0.0.0 a.example#note b.example": "a.example",
    "0.0.0.0 a.example##note": "a.example",
    "127.0.0.1 localhost LOCALHOST.localdomain 192.0.2.7 local a[.]example": "a.example",
    "0.0.0.0 0.0.0.0": "",
    "0 a.example": "a.example",
    ":: a.example localhost": "a.example",
    "hxxp://a[.]example/$script.js": "http://a.example/$script.js",
    "127.0.0.1": "127.0.0.1",
    "::1 localhost ip6-localhost": "",
    "::1 localhost.localdomain": "",
    "fe80::1%lo0 localhost": "",
    "ff02::1 ip6-allnodes": "",
    "255.255.255.255 broadcasthost": "",
    "||bad.example^": "bad.example",
    "||bad[.]example^ # note": "bad.example",
    "hxxps://bad[.]example": "https://bad.example",
    "hxxp://bad.example": "http://bad.example",
    "hXXp[:]//a(.)b[dot]c[DOT]example": "http://a.b.c.example",
    "HXXPS[://]BAD[.]EXAMPLE": "HTTPS://BAD.EXAMPLE",
    "/go?to=hxxp://bad.example": "/go?to=http://bad.example",
    "blob:hxxps://bad.example": "blob:https://bad.example",
    "hxxp.example/hxxp": "hxxp.example/hxxp",
    "me[@]bad[.]example": "me@bad.example",
    "192[.]0[.]2[.]7 5": "192.0.2.7",
    "/a[1](2)[.": "/a[1](2)[.",
    " \t\u00a0bad.example\u3000 ": "bad.example",
    "\ufeffbad.example": "bad.example",
    "Evil Agent/1.0": "Evil Agent/1.0",
    "/a.php?b=1,2|3": "/a.php?b=1,2|3",
}


@pytest.mark.parametrize("line", LINES, ids=ascii)
def test_a_line_of_a_feed_gives_its_indicators(plain, line):
    expected = "first\n" + (LINES[line] and LINES[line] + "\n")
    assert read_feed(plain, f"first\n{line}") == (expected, 0, "")


RULES = [
    "||a.example^$third-party",
    "||a.example/ad",
    "||*.a.example^",
    "@@||a.example^",
    "|http://a.example",
]
RULES += ["a.example##.ad", "a.example#@#.ad", "/ad.js$script", "/banner/*/ad^"]


def test_the_heading_of_an_adblock_list_makes_paths_rules(plain):
    result = read_feed(plain, "/gate.php\n[Adblock Plus 2.0]\n/ads/\n-ad-\nx$media\nad*.js\na.example\n::1\n")
    assert result[:2] == ("/gate.php\na.example\n::1\n", 0)
    assert_one_message(result, "line 3 ", " 4 such rules")


def test_a_table_may_have_each_kind_of_comment(plain):
    assert read_feed(plain, "ioc,who\na.example,x\n;\n; note\n! note\n# note\n", "--list-column=ioc") == (
        "a.example\n",
        0,
        "",
    )
    assert (
        read_feed(plain, "who;ioc\nx;a.example\n; b.example\n", "--list-column=ioc").out
        == "a.example\nb.example\n"
    )


def test_other_adblock_rules_are_counted_in_one_warning_for_all_files(plain):
    plain.write({"more": "\n".join(["! title", "||b.example^", *RULES])})
    result = read_feed(plain, "\n".join(["||c.example^", *RULES]), "-f more")
    assert result[:2] == ("b.example\nc.example\n", 0)
    assert_one_message(result, "more: warning: line 3 ", f" {2 * len(RULES)} such rules")


@pytest.mark.parametrize(
    "line",
    [
        "a.example\tphishing",
        "a.example 12",
        "a.example,phishing,2025",
        "192.0.2.7,12",
        "192.0.2.7#4#2#Scanner",
        "2001:db8::1|scanner",
        "192.0.2.7 a.example",
        "192.0.2.7 localhost.a.example",
        "192.0.2.7 ip6-a.example",
        '"1","http://a.example/"',
        '"a.example",',
    ],
)
def test_a_line_with_several_columns_is_taken_whole_with_a_warning(plain, line):
    result = read_feed(plain, f"# title\n{line}\n{line}\n")
    assert result[:2] == (f"{line}\n", 0)
    assert_one_message(result, "list: warning: line 2 ", "--list-column")


def test_the_cells_of_a_table_are_trimmed_and_restored(plain):
    table = 'kind,ioc\nurl," hxxp://a[.]example/x "\nhost,b(.)example \nother,"!x # y"\n'
    assert read_feed(plain, table, "--list-column=ioc") == ("http://a.example/x\nb.example\n!x # y\n", 0, "")


def test_an_entry_on_the_command_line_is_taken_as_it_is(plain):
    assert read_feed(plain, "a[.]b\n", "-e '# c[.]d'") == ("# c[.]d\na.b\n", 0, "")


def test_a_feed_of_only_comments_gets_a_warning(plain):
    result = plain.search("--list-format=feed", "#\n# title\n", "# title\n")
    assert result[:2] == ("", 1)
    assert_one_message(result, "no entry can match")


PIECES = [
    "a.example",
    "b",
    "192.0.2.7",
    "0.0.0.0 ",
    "127.0.0.1\t",
    "::1 ",
    "localhost",
    ".localdomain",
    "/24",
]
PIECES += [" ", " ", "\t", "7", "#", ";", "!", "||", "^", "$script", "/", ":", "hxxp", "hXXps", "[", "]", "."]
PIECES += [*naive_hosts.DISGUISES, *["\n"] * 8, "\r\n", "\r"]


def test_random_feeds_give_the_entries_and_lines_of_the_reference(plain):
    for index in range(max(1, 15 * EFFORT // 100)):
        feed = "".join(Random(f"{SEED} {index}").choices(PIECES, k=3000))
        entries, skipped = naive_hosts.feed(feed)
        lines = {}
        for number, entry in entries:
            lines.setdefault(entry, {})[number] = None
        text = "".join(f"{entry}\n" for entry in lines)
        out, _, err = plain.search("-x --json=sources --list-format=feed", feed, text)
        found = [
            (o["entry"], [each["line"] for each in o["sources"]]) for o in map(json.loads, out.splitlines())
        ]
        assert found == [(entry, list(numbers)) for entry, numbers in lines.items()]
        assert f" {skipped} such rules" in err
        assert plain("--unmatched --list-format=feed -f list").out == text


@pytest.mark.parametrize(
    "feed",
    [
        "bad[.]example\n",
        "a\nbad(.)example\n",
        "a\nbad[dot]example\n",
        "a\nme[@]bad.example\n",
        "a\nhxxps://bad.example\n",
        "a\nblob:hXXp://bad.example\n",
        "a\n" * 100_000 + "bad[.]example\n",
        "# title\n\nbad.example\n",
        "\ufeff# title\r\nbad.example\r\n",
        "#########\n192.0.2.7\n",
        "; title\n192.0.2.0/24\n",
        "192.0.2.7 # scanner\n",
        "0.0.0.0 bad.example\n",
        "127.0.0.1\tlocalhost\n127.0.0.1\tbad.example\n",
        "! title\n||bad.example^\n",
    ],
    ids=lambda feed: ascii(feed[-40:]),
)
def test_a_list_that_looks_like_a_feed_gets_one_hint(plain, feed):
    result = plain.search("-f list", feed, "")
    assert result[:2] == ("", 1)
    assert_one_message(result, "list: warning", "--list-format=feed")
    assert plain("--strict -f list text") == ("", 1, "")


@pytest.mark.parametrize("cell", ["bad[.]example", "hxxp://bad.example"])
def test_a_table_with_a_defanged_cell_gets_the_hint(plain, cell):
    assert_one_message(plain.search("--list-column=ioc", f"ioc\nfirst\n{cell}\n", ""), "--list-format=feed")


@pytest.mark.parametrize(
    "entries",
    [
        "bad.example\n192.0.2.7\n10.0.0.0/8\nhttp://a.example/#x\n",
        "#hashtag\n#other\nexample.org\n",
        "#\nword\nend.\n",
        "a[0]\nf(.)\n[.]\nx[:]\n(a)\n",
        "a || b\n||\n^\n",
        "0.0.0.0\n127.0.0.1 - - GET /a.html\n",
        "hxxp\n;\n!\n",
    ],
    ids=ascii,
)
def test_an_ordinary_list_gets_no_hint(plain, entries):
    assert plain.search("", entries, "") == ("", 1, "")


def test_the_files_of_a_folder_come_in_the_order_of_the_bytes_of_their_paths(plain):
    names = ["d/.hidden", "d/B", "d/a-b", "d/a.b", "d/a/b", "d/a/c/d", "d/a0", "d/b", "d/é"]
    plain.write({name: f"in {name}" for name in Random(0).sample(names, len(names))})
    plain.write({"other/x": "other", "last": "last"})
    result = plain("--unmatched -e first --lists-in=d --lists-in other/ -f last", locale=UTF8)
    assert result == (
        "".join(f"{each}\n" for each in ["first", *(f"in {n}" for n in names), "other", "last"]),
        0,
        "",
    )


@pytest.mark.parametrize("flags", ["", "--list-format=feed"])
def test_each_file_has_its_own_line_ends_and_compression(plain, flags):
    packers = [bytes, gzip.compress, packing.zstd, bz2.compress, lzma.compress, packing.lz4]
    packers += [lambda data: packing.utf16(data.decode(), "le"), lambda data: b"\xef\xbb\xbf" + data]
    forms = [(pack, end, last) for pack in packers for end in ("\n", "\r\n", "\r") for last in ("", end)]
    files = {f"d/{n:02}": pack(f"a{n}{end}b{n}{last}".encode()) for n, (pack, end, last) in enumerate(forms)}
    plain.write(files | {"d/empty": ""})
    assert plain(f"--unmatched {flags} --lists-in=d") == (
        "".join(f"a{n}\nb{n}\n" for n in range(len(forms))),
        0,
        "",
    )


def test_a_folder_may_have_more_files_than_can_be_open(plain):
    plain.write({f"d/{number % 7}/{number}": f"<{number}>" for number in range(500)})
    text = "".join(f"<{number}>\n" for number in range(600))
    assert plain.under_shell("ulimit -n 32")("-c --lists-in=d", text) == ("500\n", 0, "")


def test_links_are_followed_but_not_round_in_a_circle(plain):
    plain.write({"d/a": "a", "elsewhere/b": "b", "c": "c"})
    for link, target in {"d/b": "../elsewhere", "d/c": "../c", "d/loop": ".", "link": "d"}.items():
        (plain.folder / link).symlink_to(target)
    assert plain("--unmatched --lists-in=link") == ("a\nb\nc\n", 0, "")


def test_the_choice_of_files_to_search_does_not_choose_lists(plain):
    plain.write({"d/sub/a.txt": "a", "x.log": "a\n"})
    assert plain("--include=*.log --exclude-dir=sub --lists-in=d x.log") == ("a\n", 0, "")


def test_tallies_skip_the_files_of_the_folder(plain):
    plain.write({"top/d/a": "ash\nelm\n", "top/log": "an ash\n"})
    assert plain("-r --count-entries --lists-in=top/d top") == ("1\tash\n", 0, "")


SPOILERS = {
    "dangling link": lambda path: path.symlink_to("absent"),
    "link to itself": lambda path: path.symlink_to(path.name),
    "failing read": lambda path: path.symlink_to("/proc/self/mem"),
    "pipe": os.mkfifo,
    "cut gzip": lambda path: path.write_bytes(gzip.compress(b"b\n" * 100)[:-5]),
    "zip": lambda path: path.write_bytes(archiving.zip_of({"b": b"b\n"})),
    "tar.gz": lambda path: path.write_bytes(archiving.tar({"b": b"b\n"}, "w:gz")),
}


@pytest.mark.parametrize("flags", ["", "--list-format=feed -s"])
@pytest.mark.parametrize("spoiler", SPOILERS)
def test_a_file_that_cannot_be_read_is_an_error_and_not_a_shorter_list(plain, spoiler, flags):
    plain.write({"d/a": "a\n", "d/sub/c": "c\n"})
    SPOILERS[spoiler](plain.folder / "d/sub/b")
    result = plain(f"{flags} --lists-in=d", "a\n")
    assert result[:2] == ("", 2)
    assert_one_message(result, "d/sub/b: ")


@pytest.mark.parametrize(("name", "cause"), [("absent", "no such"), ("file", "-f"), ("empty", "no file")])
def test_what_is_no_folder_of_files_is_an_error(plain, name, cause):
    plain.write({"file": "a\n"})
    (plain.folder / "empty/sub").mkdir(parents=True)
    result = plain(f"-e a --lists-in={name}", "a\n")
    assert result[:2] == ("", 2)
    assert_one_message(result, f"{name}: ", cause)


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("--list-format=feed --strict -f absent", ["--list-format", "--strict"]),
        ("--list-format=feed a", ["-f"]),
    ],
)
def test_a_feed_needs_a_file_and_is_not_strict(plain, arguments, names):
    out, status, err = plain(arguments)
    assert (out, status) == ("", 2) and all(name in err.splitlines()[0] for name in names)
