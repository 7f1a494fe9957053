"""Every flag that is new since release 0.1, together with every other flag.

A pair is refused with a message that names both, if the tables below say so. Otherwise it prints what the
naive references do for the search of scenes.py. A flag that these tables lack fails a test."""

import collections
import itertools
import json
import re
import shutil
from pathlib import Path

import libraries
import pytest
from command import UTF8, Command, tiny_chunks
from naive_rules import COLOURS
from scenes import Scene

FLAG_TABLE = Path(__file__).resolve().parents[2] / "src/cli/flags/flags.c"

EXPRESSIONS = "-E -G -P"
KEYS = "--ngrams=2 --kmers=5 --both-strands"
NORMAL_FORMS = "--normalize=accents --normalize=punct --normalize=space"
SEQUENCES = "--records=fasta --records=fastq"
RECORDS = f"--records=jsonl {SEQUENCES}"
FIELDS = "--field=name --field=seq"
FORMATS = "--list-format=jsonl --list-format=fasta --list-format=feed"
COLUMNS = "--list-column=ioc --list-column=alias"
NEW_JSON = "--json=text --json=sources"
JSON = f"--json {NEW_JSON}"
SUMMARIES = "-c -l -L"
TALLIES = "--count-entries --unmatched"
REPLACEMENTS = '--replace=<"X"> --replace-column=mask'
RUNNING = "--line-buffered --engine=gpu --device=0 --threads=3 --progress=never --stats"
CONTEXTS = "--after-context=1 --before-context=1 --context=1"
GROUPS = "--group-separator=== --no-group-separator"

# --overlap is new in that it goes with replacements, and --list-column=alias stands for a second column.
NEW = f"""
    {EXPRESSIONS} {KEYS} {NORMAL_FORMS} {RECORDS} {FIELDS} {FORMATS} {NEW_JSON} --hosts --archives
    --encoding=utf-16le --lists-in=lists --list-separator=~ --list-column=alias --overlap
""".split()

# These change no result, or none in this search. All others must.
NEUTRAL = f"-F -U -H --no-ignore-case --devices=skip {RUNNING}".split()

OLD = f"""
    --file=more --regexp=needle --list-column=ioc --trim -i -w --word-chars=- -x -v --max-count=2 -o
    {SUMMARIES} -q -s --color=always --json {TALLIES} {REPLACEMENTS} --passthru -n -b -h --label=piped -T -Z
    {CONTEXTS} {GROUPS} -r -R --include=*.log --exclude=a.log --exclude-from=globs --exclude-dir=old
    --directories=recurse --strict -a -I --binary-files=text -z --shard
""".split()

# With one of these there is no search.
ERRANDS = ["--help", "--version", "--list-devices"]

# A flag on the left is tried with one from the right: the first that goes with the rest, unless it has one.
COMPANIONS = {
    "--list-format=jsonl --list-separator=~ --list-column=alias --replace-column=mask": "--list-column=ioc",
    "--field=seq": "--field=name",
    "--overlap": f"{REPLACEMENTS} -o {JSON}",
    "--word-chars=-": "-w --hosts",
    GROUPS: CONTEXTS,
    "--exclude-dir=old": "-r --archives",
    "--strict": "-x -F",
}

# No flag on the left goes with another on the right.
REFUSED = [
    (RECORDS, RECORDS),
    (FORMATS, FORMATS),
    (EXPRESSIONS, f"{EXPRESSIONS} -F {NORMAL_FORMS} {KEYS} --hosts --overlap"),
    (EXPRESSIONS, "--list-format=fasta --list-format=feed"),
    ("--hosts", f"-x --no-ignore-case {NORMAL_FORMS} {KEYS} --list-format=fasta"),
    ("--ngrams=2", f"{KEYS} --word-chars=-"),
    ("--strict", f"{RECORDS} {FIELDS} {NORMAL_FORMS} --ngrams=2 {FORMATS} --archives --encoding=utf-16le"),
    ("-z", f"{RECORDS} {FIELDS}"),
    (SEQUENCES, f"{CONTEXTS} {REPLACEMENTS} --passthru"),
    ("--list-format=fasta", COLUMNS),
    ("--list-format=fasta --list-format=jsonl", "--list-separator=~ --replace-column=mask"),
    (f"{JSON} {TALLIES} {REPLACEMENTS} --passthru --overlap", SUMMARIES),
    (f"{JSON} {TALLIES} {REPLACEMENTS} --overlap", "-v"),
    (JSON, f"{REPLACEMENTS} --passthru {CONTEXTS}"),
    (
        TALLIES,
        f"{TALLIES} {JSON} {REPLACEMENTS} {CONTEXTS} --passthru --overlap -o -q -n -b -I --max-count=2",
    ),
    ("--passthru", f"-o -I --max-count=2 {CONTEXTS}"),
    (REPLACEMENTS, REPLACEMENTS),
    ("--replace-column=mask", "--regexp=needle"),
    ("--shard", "--unmatched"),
]
REFUSED_PAIRS = {
    frozenset((one, other))
    for these, those in REFUSED
    for one, other in itertools.product(these.split(), those.split())
    if one != other
}

LIBRARIES = {
    "PCRE2_HEADER": EXPRESSIONS,
    "UTF8PROC": "--normalize=accents --normalize=punct",
    "ARCHIVE": "--archives",
}

SHARDS = 3


def is_refused(words):
    return any(frozenset(pair) in REFUSED_PAIRS for pair in itertools.combinations(words, 2))


def with_companions(words):
    words = list(words)
    for these, those in COMPANIONS.items():
        if set(these.split()) & set(words) and not set(those.split()) & set(words):
            words += [each for each in those.split() if not is_refused([*words, each])][:1]
    return words


def name_of(word):
    return word.partition("=")[0]


def added_up(lines, pattern):
    """Lines that differ only in the number that the pattern finds become one."""
    sums = collections.Counter()
    for line in lines:
        found = re.search(pattern, line)
        sums[line[: found.start()], line[found.end() :]] += int(found[0])
    return [f"{before}{number}{after}" for (before, after), number in sums.items()]


def comparable(out, scene):
    """Leaves out what the parts of --shard cannot know of each other."""
    if not scene.has("--shard") or scene.has("--json", "-l", "-L", "-q"):
        return out
    if scene.has("-c"):
        return added_up(out.splitlines(), r"\d+$")
    if scene.has("--count-entries"):
        return sorted(added_up(out.split(scene.rules.terminator.decode())[:-1], r"^\d+"))
    return out.replace(scene.rules.group_separator.decode(), "")


def run(scene, build, folder, env):
    """The output, the status and the messages, of all parts together."""
    shutil.rmtree(folder, ignore_errors=True)
    command = Command(build / ("standin/manygrep" if scene.has("--engine=gpu") else "manygrep"), [], folder)
    command.write(scene.files)
    for link, target in scene.links.items():
        (folder / link).parent.mkdir(exist_ok=True)
        (folder / link).symlink_to(folder / target)
    parts = [
        command(
            [f"--shard={part}/{SHARDS}" if word == "--shard" else word for word in scene.arguments],
            stdin=scene.stdin,
            locale=UTF8,
            env={"GREP_COLORS": COLOURS} | env,
        )
        for part in range(SHARDS if scene.has("--shard") else 1)
    ]
    out = "".join(part.out for part in parts)
    if "--json" in map(name_of, scene.arguments):
        out = [json.loads(line) for line in out.splitlines()]
    status = max((part.status for part in parts), key=lambda status: (status > 1, -status))
    return out, status, [line for part in parts for line in part.err.splitlines()]


def unexpected(messages, scene):
    may_skip_entries = scene.has("--ngrams", "--kmers")
    return not scene.has("--stats") and not all(may_skip_entries and "too short" in each for each in messages)


def check(words, build, folder, env):
    scene = Scene(words if is_refused(words) else with_companions(words))
    out, status, messages = run(scene, build, folder, env)
    how = f"manygrep {' '.join(scene.arguments)}: {messages}"
    if is_refused(words):
        assert (bool(out), status) == (False, 2), how
        named = re.fullmatch(r"manygrep: (.*) cannot be used with (.*?): .*", messages[0])
        assert named, how
        sides = [re.findall(r"(?<![\w-])-[\w-]+", side) for side in named.groups()]
        assert any(
            all(name_of(word) in side for word, side in zip(words, order)) for order in (sides, sides[::-1])
        ), how
    else:
        wanted, wanted_status = scene.expected()
        assert (comparable(out, scene), status) == (comparable(wanted, scene), wanted_status), how
        assert not unexpected(messages, scene), how


@pytest.fixture(scope="module")
def usable(build):
    """All flags but those whose library this build lacks."""
    lacking = [
        word for name, words in LIBRARIES.items() if not libraries.has(build, name) for word in words.split()
    ]
    return [word for word in NEW + OLD + NEUTRAL if word not in lacking]


def test_every_flag_has_its_place_in_the_tables():
    row_start = r'ROW\(\s*TOPIC_\w+,\s*"(\w?)\w*",\s*(?:"([\w-]+)"|NULL)'
    found = re.findall(row_start, FLAG_TABLE.read_text("utf-8"))
    rows = [(f"-{letter}", f"--{name}") for letter, name in found]
    placed = {name_of(word) for word in NEW + OLD + NEUTRAL + ERRANDS}
    assert [row for row in rows if not placed & set(row)] == []
    assert placed <= {name for row in rows for name in row}


def shows(word, words, build, folder):
    """Whether the command prints something else once this flag is left out."""
    scene = Scene(with_companions(words))
    scene.arguments.remove(word)
    out, status, messages = run(scene, build, folder, {})
    return (out, status) != scene.expected() or unexpected(messages, scene)


def test_the_search_would_show_a_flag_that_is_ignored(build, tmp_path, usable):
    active = [word for word in usable if word not in NEUTRAL]
    assert [word for word in active if not shows(word, [word], build, tmp_path / "scene")] == []


@pytest.mark.parametrize("word", NEW)
def test_a_new_flag_with_any_other_gives_the_right_result_or_names_both(build, tmp_path, usable, word):
    if word not in usable:
        pytest.skip(f"this build is without the library for {word}")
    for index, other in enumerate(usable[usable.index(word) + 1 :]):
        check([word, other], build, tmp_path / "scene", tiny_chunks() if index % 2 else {})


@pytest.mark.parametrize("errand", ERRANDS)
def test_a_new_flag_changes_nothing_where_there_is_no_search(plain, usable, errand):
    alone = plain(errand)
    assert [word for word in NEW if word in usable and plain([word, errand]) != alone] == []


@pytest.mark.parametrize(
    ("flag", "one", "other"),
    [
        ("--list-separator", ",", ";"),
        ("--encoding", "latin1", "utf-16le"),
        ("--ngrams", "1", "2"),
        ("--kmers", "1", "2"),
    ],
)
def test_a_value_that_holds_for_the_whole_search_may_be_repeated_but_not_changed(plain, flag, one, other):
    plain.write({"list": "q\nab\n"})
    search = ["--list-column=q", "-flist", f"{flag}={one}"]
    assert plain([*search, f"{flag}={one}"], "ab\n") == ("ab\n", 0, "")
    result = plain([*search, f"{flag}={other}"], "ab\n")
    assert result[:2] == ("", 2) and f"{flag}={one} cannot be used with {flag}={other}" in result.err


def test_hosts_take_no_ignore_case_once_it_is_undone(plain):
    assert plain("--hosts --no-ignore-case -i a.example", "A.example\n") == ("A.example\n", 0, "")
