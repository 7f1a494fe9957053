"""How names, addresses and ranges match under --hosts, against written answers."""

import json

import pytest
from command import UTF8, assert_one_message, read_exactly, tiny_chunks
from processes import MIB, measure

# For each entry: lines with the match between < and >, and lines that have none.
EXAMPLES = {
    "bad.example": (
        [
            "<bad.example>",
            "cdn.<BAD.Example>",
            "see <bad.example>.",
            "<bad.example>. Next",
            "<bad.example>...",
        ],
        [
            "not-bad.example",
            "bad.example.org",
            "bad.examples",
            "bad.example-x",
            "xbad.example",
            "bad.example_1",
        ],
    ),
    "worse.example.": (
        ["<worse.example>:80", "me@<worse.example>", "//<worse.example>/x"],
        ["worse.example.7"],
    ),
    "escaped.example": (
        [
            "http%3A%2F%2F<escaped.example>",
            "%2f<escaped.example>",
            *(f"a\\{c}<escaped.example>" for c in "nrt"),
        ],
        ["2Fescaped.example", "%2Gescaped.example", "%Fescaped.example", "\\bescaped.example"],
    ),
    "dash.example": (
        ["-<dash.example>", "see --<dash.example>-- here", "<dash.example>- "],
        ["xn--dash.example", "r3---dash.example", "dash.example--x", "dash.example.-x"],
    ),
    "*.star.example": (["cdn<.star.example>", "a.b<.star.example>."], ["star.example", "a.star.example.org"]),
    ".dot.example": (["cdn<.dot.example>"], ["dot.example", "a.dot.examples"]),
    "_dmarc.x-1.example": (["a.<_dmarc.x-1.example>"], ["a-_dmarc.x-1.example"]),
    "192.0.2.7": (
        ["<192.0.2.7>.", "<192.0.2.7>:80", "<192.0.2.7>.443", "::ffff:<192.0.2.7>", "%20<192.0.2.7>-x"],
        [
            "192.0.2.70",
            "1192.0.2.7",
            "10.192.0.2.7",
            "192.0.2.7.1.1",
            "192.0.2.07",
            "192.0.2.7a",
            "v192.0.2.7",
            "ip_192.0.2.7",
            "::ffff:c000:207",
        ],
    ),
    "198.51.100.0/23": (
        ["<198.51.100.0>", "<198.51.101.255>/8", "<198.51.100.9>.53:"],
        ["198.51.99.255", "198.51.102.0", "198.51.100.256", "198.51.100.", "198.51.100.01", "1.198.51.100.1"],
    ),
    "203.0.113.77/25": (["<203.0.113.1>"], ["203.0.113.128"]),
    "2001:db8::1": (
        ["[<2001:0DB8:0:0:0:0:0:1>]:443", "<2001:db8:0::0:01>", "<2001:db8::0.0.0.1>", "IPv6:<2001:db8::1>"],
        ["2001:db8::12", "2001:db8::1:2", "a:2001:db8::1", "2001:db8::1x", "12001:db8::1", "2001:db8::1::2"],
    ),
    "2001:db8::2": (
        ["<2001:db8::2>.443", "<2001:db8::2>:54321", "<2001:db8:0:0:0:0:0:2>:443", "<2001:db8::2>: gone"],
        ["2001:db8::2:443"],
    ),
    "fe80::/10": (["<fe80::1>%eth0", "<FEBF:1::>", "src:<fe80::>"], ["fec0::1", "fe80:1", "fe80::12345"]),
    "::1": (["<::1>", "src:<::1>", "<0:0:0:0:0:0:0:1>"], ["std::1", "1::1"]),
    "::ffff:10.0.0.0/104": (["<::ffff:10.0.0.1>", "<::ffff:a00:1>"], ["10.0.0.1"]),
    "::fffe:10": (["<::fffe:10>.443"], ["::fffe:10.0.0.256", "::fffe:10.0.0.1"]),
    "/gate.php": ([" </GATE.php>?x", "%20</gate.php>.bak"], ["a/gate.php", "/gate.php5"]),
    "d41d8cd9": (["a-<D41D8CD9>.exe"], ["d41d8cd98"]),
    ".onion": (["a <.onion>"], ["x.onion"]),
    "intranet": (["my-<intranet>.example"], ["intranets"]),
}


def unmarked(line):
    return line.replace("<", "").replace(">", "")


@pytest.mark.parametrize("env", [{}, tiny_chunks(7)], ids=["usual", "tiny"])
def test_each_entry_matches_as_what_it_is(manygrep, env):
    lines = [line for hits, misses in EXAMPLES.values() for line in hits + misses]
    result = manygrep.search("--hosts --json", "\n".join(EXAMPLES), unmarked("\n".join(lines)), env=env)
    found = [(lines[o["line"] - 1], o["match"], o["entry"]) for o in map(json.loads, result.out.splitlines())]
    assert found == [
        (line, line[line.index("<") + 1 : line.index(">")], entry)
        for entry, (hits, _) in EXAMPLES.items()
        for line in hits
    ]
    assert result[1:] == (0, "")


def test_no_match_starts_inside_an_escape(plain):
    entries = "0.0.0.0/0\n::/0\n40mail.example\nmail.example\nbad.example\n"
    text = "wget%205.6.7.8 a%40mail.example %2F::1 '%bad.example%' %10.0.0.1 %23.0.0.1\n"
    found = ["5.6.7.8", "mail.example", "::1", "bad.example", "10.0.0.1", "23.0.0.1"]
    assert plain.search("--hosts --overlap -o", entries, text).out.split() == found


def test_an_arrow_is_no_part_of_a_label(plain):
    assert (
        plain("--hosts -o -e a.example -e b.example", "a.example->b.example").out == "a.example\nb.example\n"
    )


def test_letters_beyond_ascii_belong_to_a_label(plain):
    text = "ПРИМЕР.рф\nmünchen.example\nxпример.рф\n“nchen.example”\nnchen.example.中国\nếnchen.example\n"
    assert plain("--hosts -n -e пример.рф -e nchen.example", text, locale=UTF8) == (
        "1:ПРИМЕР.рф\n4:“nchen.example”\n",
        0,
        "",
    )


@pytest.mark.parametrize("locale", ["C", UTF8])
def test_chinese_japanese_and_korean_need_no_space_round_a_host(plain, locale):
    text = "来自192.0.2.7的连接\n访问bad.example时\nホスト2001:db8::1から\nbad.example에서\n𠮷::1\n"
    result = plain("--hosts -o -e 192.0.2.0/24 -e bad.example -e ::/0", text, locale=locale)
    assert result == ("192.0.2.7\nbad.example\n2001:db8::1\nbad.example\n::1\n", 0, "")


def test_a_chinese_label_is_not_found_inside_another(plain):
    assert plain("--hosts -n 例子.中国", "好例子.中国\n好.例子.中国\n", locale=UTF8).out == "2:好.例子.中国\n"


def test_word_chars_lengthen_the_words_of_other_entries(plain):
    assert plain("--hosts -n --word-chars=- intranet", "my-intranet\nmy.intranet\n") == (
        "2:my.intranet\n",
        0,
        "",
    )


NESTED = "10.0.0.0/8\n10.1.2.3\n10.1.0.0/16\n0.0.0.0/0\n"


def entries_of(result):
    return [json.loads(line)["entry"] for line in result.out.splitlines()]


def test_the_narrowest_range_wins(plain):
    result = plain.search("--hosts --json", NESTED, "10.1.2.3 10.1.2.4 10.2.0.0 11.0.0.0 ::1\n")
    assert entries_of(result) == ["10.1.2.3", "10.1.0.0/16", "10.0.0.0/8", "0.0.0.0/0"]


def test_tallies_and_overlap_count_every_range_that_holds_an_address(plain):
    result = plain.search("--hosts --json --overlap", NESTED, "10.1.2.4 11.0.0.0\n")
    assert entries_of(result) == ["10.1.0.0/16", "10.0.0.0/8", "0.0.0.0/0", "0.0.0.0/0"]
    assert (
        plain("--hosts --count-entries -f list text").out == "1\t10.0.0.0/8\n1\t10.1.0.0/16\n2\t0.0.0.0/0\n"
    )
    assert plain("--hosts --unmatched -f list text").out == "10.1.2.3\n"


def test_entries_that_mean_the_same_go_by_the_first_spelling(plain):
    pairs = ["Bad.example. bad.example", "192.0.2.7/32 192.0.2.7", "10.9.9.9/8 10.0.0.0/8", "0::1 ::1/128"]
    pairs += [".a.example *.a.example"]
    text = "bad.example 192.0.2.7 10.0.0.1 ::1 x.a.example\n"
    result = plain.search("--hosts --count-entries", "\n".join(pairs).replace(" ", "\n"), text)
    assert result == ("".join(f"1\t{pair.split()[0]}\n" for pair in pairs), 0, "")
    assert plain("--hosts --unmatched -f list text") == ("", 1, "")


@pytest.mark.parametrize(
    "entry",
    [
        "192.0.2.0/33",
        "192.0.02.0/24",
        "192.0.2/24",
        "2001:db8::/129",
        "192.0.2.0/255.255.255.0",
        "192.0.2.0-192.0.2.9",
        "192.0.*",
    ],
)
def test_what_is_not_quite_a_range_matches_as_a_word_with_a_warning(plain, entry):
    others = "192.0.2.7/\n192.0.2.7/a\n192.0.2.7:80/1\n2025-01-01\n"
    result = plain.search("--hosts -o", f"{others}{entry}\n", f"192.0.2.0 2001:db8:: ({entry})\n")
    assert result[:2] == (f"{entry}\n", 0)
    assert_one_message(result, entry, "warning", "192.0.2.0/24", "1 entry")


def test_the_warning_names_the_first_odd_range_and_counts_each_once(plain):
    result = plain.search("--hosts -c", "10.0.0.0/8\n192.0.2.0/33\n192.0.*\n192.0.2.0/33\n", "10.1.2.3\n")
    assert result[:2] == ("1\n", 0)
    assert_one_message(result, "192.0.2.0/33", "2 entries")


def test_an_empty_entry_is_skipped_with_a_warning(plain):
    result = plain("--hosts -e '' -e a.example", "x\na.example\n")
    assert result[:2] == ("a.example\n", 0)
    assert_one_message(result, "warning", "empty")


def test_a_wide_range_has_few_keys(plain):
    statistics = dict(line.split(":", 1) for line in plain("--hosts --stats 10.0.0.0/8").err.splitlines())
    assert int(statistics["keys"]) <= 256


@pytest.mark.memory
def test_a_hundred_thousand_ranges_take_little_memory(plain):
    plain.write({"list": "".join(f"{n >> 12}.{n >> 4 & 255}.{n << 4 & 255}.0/20\n" for n in range(100_000))})
    result, peak = measure(plain, "--engine=cpu -j1 --hosts -o -f list", stdin="24.105.255.1 24.106.0.1\n")
    assert result == ("24.105.255.1\n", 0, "") and peak < 300 * MIB


@pytest.mark.parametrize("env", [{}, tiny_chunks(4)], ids=["usual", "tiny"])
def test_the_whole_address_is_coloured_and_replaced(plain, env):
    text = "x 10.100.200.250 y\n10.1.2.300\n"
    coloured = "x \x1b[01;31m\x1b[K10.100.200.250\x1b[m\x1b[K y\n"
    assert plain("--hosts --color=always 10.0.0.0/8", text, env=env).out == coloured
    assert plain("--hosts --passthru --replace=X 10.0.0.0/8", text, env=env).out == "x X y\n10.1.2.300\n"


def test_a_look_alike_does_not_make_a_file_match(plain):
    plain.write({"alike": "bad.example.org\n", "binary": "\0bad.example.org\n", "true": "\0bad.example\0"})
    assert plain("--hosts -l bad.example alike binary true") == ("true\n", 0, "")
    assert plain("--hosts -L bad.example alike binary true").out == "alike\nbinary\n"
    assert plain("--hosts -q bad.example alike binary") == ("", 1, "")
    assert_one_message(plain("--hosts bad.example binary true"), "true: binary file matches")


def test_a_match_does_not_depend_on_the_next_file_or_string(plain):
    plain.write({"one": "bad.example", "two": ".org 10.0", "three": ".0.1"})
    assert plain("--hosts -o -e bad.example -e 10.0.0.0/8 one two three").out == "one:bad.example\n"
    record = '{"a":["not-","bad\\u002eexample",".org","10.0",".0.1","x\\n10.0.0.2"]}\n'
    result = plain("--hosts --field=a --replace=X -e bad.example -e 10.0.0.0/8", record)
    assert result == ('{"a":["not-","X",".org","10.0",".0.1","x\\nX"]}\n', 0, "")


def test_a_line_from_a_pipe_is_printed_as_soon_as_it_ends(plain):
    with plain.start("--engine=cpu --hosts --line-buffered bad.example") as process:
        process.stdin.write(b"a bad.example\nbad.example")
        assert read_exactly(process.stdout, 14) == "a bad.example\n"
        process.stdin.write(b".org\nb bad.example\n")
        assert read_exactly(process.stdout, 14) == "b bad.example\n"


@pytest.mark.parametrize(
    "other",
    ["-x", "--normalize=space", "--ngrams=2", "--kmers=3", "--both-strands", "--list-format=fasta", "-E"],
)
def test_another_rule_for_matching_is_refused(plain, other):
    out, status, err = plain(f"--hosts {other} -f absent")
    assert (out, status) == ("", 2) and all(
        name in err.splitlines()[0] for name in ("--hosts", other.split("=")[0])
    )
