"""Random searches with --hosts print what naive_hosts.py works out. MANYGREP_TEST_SEED and _EFFORT vary them."""

import collections
import gzip
import ipaddress
import json
import os
from random import Random

import archiving
import libraries
import naive
import naive_hosts
import pytest
from command import UTF8, tiny_chunks, to_bytes
from random_hosts import AFTER, BEFORE, Sample, draw_address, near, spell

SEED = os.environ.get("MANYGREP_TEST_SEED", "0")
EFFORT = int(os.environ.get("MANYGREP_TEST_EFFORT", "100"))


def encoded(text):
    return text.encode("latin-1")


def printed(result):
    assert result.status in (0, 1) and result.err == "", result.err
    return to_bytes(result.out).decode("latin-1")


def objects(out):
    return [json.loads(encoded(line)) for line in out.split("\n")[:-1]]


class Search:
    """A list, some texts and their occurrences. Each of the outputs below has its flags and what they print."""

    def __init__(self, entries, texts, end):
        self.hosts = naive_hosts.Hosts(entries)
        self.entries, self.texts, self.end = entries, texts, end
        self.found = {name: self.hosts.occurrences(lines) for name, lines in texts.items()}

    def matches(self, overlap):
        choose = list if overlap else naive.leftmost_longest
        return [(name, match) for name in self.found for match in choose(self.found[name])]

    def selected(self, name, invert):
        matched = {match.line for match in self.found[name]}
        return [number for number in range(1, len(self.texts[name]) + 1) if (number in matched) != invert]

    def join(self, lines):
        return "".join(line + self.end for line in lines)

    def lines(self, invert):
        chosen = [(name, number) for name in self.texts for number in self.selected(name, invert)]
        return "-v" * invert, self.join(f"{name}:{self.texts[name][number - 1]}" for name, number in chosen)

    def numbered_lines(self, invert):
        """The first three that are selected, and the line before each."""
        lines = []
        for name, text in self.texts.items():
            chosen = self.selected(name, invert)[:3]
            for number in sorted({*chosen, *(number - 1 for number in chosen)} - {0}):
                lines.append((":" if number in chosen else "-").join([name, str(number), text[number - 1]]))
        return "-n -m3 -B1 --no-group-separator" + " -v" * invert, self.join(lines)

    def counts(self, invert):
        return "-c" + "v" * invert, "".join(
            f"{name}:{len(self.selected(name, invert))}\n" for name in self.texts
        )

    def only_matches(self, overlap):
        return "-o" + " --overlap" * overlap, self.join(
            f"{name}:{m.text}" for name, m in self.matches(overlap)
        )

    def places(self, overlap):
        lines = (f"{name}:{m.line}:{m.offset}:{m.text}" for name, m in self.matches(overlap))
        return "-onb" + " --overlap" * overlap, self.join(lines)

    def json_object(self, name, match):
        entry = self.entries[match.entry]
        places = self.hosts.equals[naive_hosts.meaning(entry)]
        text = self.texts[name][match.line - 1]
        return (
            naive.json_object(encoded(name), naive.Match(*match[:2], encoded(match.text), encoded(entry)))
            | {"sources": [{"list": "list", "line": place + 1, "fields": {}} for place in places]}
            | naive.members("text", encoded(text.removesuffix("\r") if self.end == "\n" else text))
        )

    def json(self, overlap):
        flags = "--json=text,sources" + " --overlap" * overlap
        return flags, [self.json_object(*each) for each in self.matches(overlap)]

    def tallies(self, unmatched):
        counts = collections.Counter(match.entry for _, match in self.matches(overlap=True))
        chosen = [place for place in self.hosts.distinct() if (counts[place] == 0) == unmatched]
        if unmatched:
            return "--unmatched", self.join(self.entries[place] for place in chosen)
        return "--count-entries", self.join(f"{counts[place]}\t{self.entries[place]}" for place in chosen)

    def rewritten(self, name, overlap, replacement_of):
        text, parts, done = self.join(self.texts[name]), [], 0
        for match in sorted(self.found[name], key=lambda match: (match.offset, -len(match.text))):
            starts_anew = match.offset >= done
            if starts_anew:
                parts += [text[done : match.offset], replacement_of(match.entry)]
            if starts_anew or overlap:
                done = max(done, match.offset + len(match.text))
        return [f"{name}:{line}" for line in ("".join(parts) + text[done:]).split(self.end)[:-1]]

    def replaced(self, overlap, flag="--replace=X", replacement_of=lambda _: "X"):
        texts = {name: self.rewritten(name, overlap, replacement_of) for name in self.texts}
        lines = [texts[name][number - 1] for name in texts for number in self.selected(name, invert=False)]
        return flag + " --overlap" * overlap, self.join(lines)

    def passed_through(self, overlap):
        lines = []
        for name in self.texts:
            matched = self.selected(name, invert=False)
            for number, line in enumerate(self.rewritten(name, overlap, lambda _: ""), 1):
                lines.append(line if number in matched else line.replace(":", "-", 1))
        return "--passthru --replace=" + " --overlap" * overlap, self.join(lines)

    def replaced_by_column(self, overlap):
        return self.replaced(
            overlap, "--list-separator=tab --list-column=1 --replace-column=2", "<{}>".format
        )


OUTPUTS = ["lines", "numbered_lines", "counts", "only_matches", "places", "json", "tallies", "replaced"]
OUTPUTS += ["passed_through", "replaced_by_column"]

# The ways in which texts can come, and the outputs that say the same of each as of plain files.
INPUTS = {
    "files": OUTPUTS,
    "many files": OUTPUTS,
    "gzip": OUTPUTS,
    "tar": OUTPUTS,
    "zip": OUTPUTS,
    "pipe": OUTPUTS,
    "shards": ["lines", "only_matches", "places", "json", "replaced"],
    "field": ["counts", "only_matches", "tallies"],
}


def draw_texts(random, sample, inputs):
    if inputs == "many files":
        return {f"text{number}": sample.lines(random.choice([0, 1, 2, 5])) for number in range(30)}
    pattern = "archive{{text{}}}" if inputs in ("tar", "zip") else "text{}"
    count = 1 if inputs == "pipe" else random.choice([1, 2, 3])
    return {pattern.format(number): sample.lines(random.choice([1, 10, 40, 80])) for number in range(count)}


def contents(random, search, lines, inputs):
    if inputs == "field":
        return "".join(json.dumps({"a.b": "a.b", "log": line}) + "\n" for line in lines).encode()
    data = encoded(search.join(lines))
    data = data[:-1] if lines and lines[-1] and random.random() < 0.3 else data
    return (
        gzip.compress(data)
        if inputs == "gzip" or (inputs == "many files" and random.random() < 0.3)
        else data
    )


def run(manygrep, flags, files, inputs, env):
    if inputs in ("tar", "zip"):
        members = {name[len("archive{") : -1]: data for name, data in files.items()}
        files = {"archive": (archiving.tar if inputs == "tar" else archiving.zip_of)(members)}
    manygrep.write(files)
    own = {"tar": "--archives", "zip": "--archives", "field": "--field=log", "pipe": "--label=text0"}
    arguments = (
        f"--hosts -H {flags} {own.get(inputs, '')} -f list {'-' if inputs == 'pipe' else ' '.join(files)}"
    )
    parts = [f"--shard={part}/3" for part in range(3)] if inputs == "shards" else [""]
    stdin = files["text0"] if inputs == "pipe" else b""
    return "".join(printed(manygrep(f"{part} {arguments}", stdin, env=env)) for part in parts)


def check_search(manygrep, seed, inputs, output_count):
    random = Random(seed)
    sample = Sample(random, random.choice([1, 3, 8, 40]))
    texts = draw_texts(random, sample, inputs)
    end = "\0" if inputs != "field" and random.random() < 0.15 else "\n"
    if end == "\0" or inputs == "field":
        swaps = str.maketrans({"\t": "\n", "\xff": "~"})
        texts = {name: [line.translate(swaps) for line in lines] for name, lines in texts.items()}
    search = Search(sample.entries, texts, end)
    files = {name: contents(random, search, lines, inputs) for name, lines in texts.items()}
    for output in random.sample(INPUTS[inputs], len(INPUTS[inputs]))[:output_count]:
        flags, expected = getattr(search, output)(random.random() < 0.5)
        row = "{1}\t<{0}>\n" if output == "replaced_by_column" else "{1}\n"
        manygrep.write({"list": "".join(row.format(*each) for each in enumerate(sample.entries))})
        sizes = random.choice([1, 64, 100, 257, 4096]), random.choice([1, 2, 7, 1000])
        env = tiny_chunks(*sizes) if random.random() < 0.7 else {}
        flags += f" -j{random.choice([1, 2, 5])}" + " -z" * (end == "\0")
        if random.random() < 0.3:
            flags, env = f"{flags} -a", env | {"LC_ALL": UTF8}
        out = run(manygrep, flags, files, inputs, env)
        assert (objects(out) if output == "json" else out) == expected, f"{seed}: {flags} {env}"


@pytest.mark.parametrize("inputs", INPUTS)
def test_random_searches_agree_with_the_reference(manygrep, build, engine, on_standin, inputs):
    if inputs in ("tar", "zip"):
        libraries.require(build, "ARCHIVE")
    rounds, output_count = (7, 5) if engine.name == "cpu" else (1, 4) if on_standin else (1, 2)
    for index in range(max(1, rounds * EFFORT // 100)):
        check_search(manygrep, f"{SEED} {engine.name} {inputs} {index}", inputs, output_count)


@pytest.mark.parametrize("version", [4, 6])
def test_a_range_of_any_length_holds_its_addresses_however_they_are_written(plain, version):
    """Each range is alone in its list, so that no other's keys can find its addresses for it."""
    random = Random(f"{SEED} {version}")
    for length in range(33 if version == 4 else 129):
        network = ipaddress.ip_network((draw_address(random, version), length), strict=False)
        planted = [near(random, network) for _ in range(40)]
        spellings = [spell(random, address) for address in planted]
        text = "".join(f"{random.choice(BEFORE)}{each}{random.choice(AFTER)}\n" for each in spellings)
        found = plain.search(
            "--hosts -on --overlap", f"{spell(random, network[0])}/{length}", text
        ).out.splitlines()
        for number, (address, spelling) in enumerate(zip(planted, spellings), 1):
            assert (f"{number}:{spelling}" in found) == (address in network), (
                network,
                text.split("\n")[number - 1],
            )


@pytest.mark.parametrize("count", [30, 300, 3000])
def test_wide_ranges_hold_their_addresses_however_many_they_are(plain, count):
    """The more there are, the shorter their keys must be."""
    random = Random(f"{SEED} {count}")
    ranges = [(random.getrandbits(32), random.randint(10, 22)) for _ in range(count)]
    networks = [ipaddress.ip_network(each, strict=False) for each in ranges]
    addresses = [str(near(random, random.choice(networks))) for _ in range(500)]
    search = Search(list(map(str, networks)), {"text": addresses}, "\n")
    flags, expected = search.tallies(unmatched=False)
    result = plain.search(f"--hosts {flags}", search.join(search.entries), search.join(addresses))
    assert result == (expected, 0, "")


@pytest.mark.parametrize("output", ["only_matches", "tallies", "replaced"])
def test_lines_longer_than_a_lane_lose_nothing_at_the_usual_sizes(manygrep, output):
    """A stretch with matches in it is repeated, so that the borders of chunks fall all over it."""
    sample = Sample(Random(f"{SEED} long"), 8)
    stretch = " " + " ".join(sample.lines(30)) + " " + sample.names[0] + " " * 20_000
    search, repeats = Search([*sample.entries, sample.names[0]], {"t": [stretch]}, "\n"), 1000
    flags, expected = getattr(search, output)(output == "replaced")
    manygrep.write({"list": "\n".join(search.entries), "t": encoded("-\n" + stretch * repeats + "\n-\n")})
    if output == "tallies":
        rows = (line.split("\t") for line in expected.splitlines())
        expected = "".join(f"{int(count) * repeats}\t{entry}\n" for count, entry in rows)
    else:
        expected = f"t:{expected[2:-1] * repeats}\n" if output == "replaced" else expected * repeats
    same = printed(manygrep(f"--hosts -H {flags} -f list t")) == expected
    assert same
