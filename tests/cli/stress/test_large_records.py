"""Records at the default sizes: longer than a chunk and a lane, in their many thousands, and dense with matches."""

import gzip
import json
from random import Random

import libraries
import pytest
from naive_keys import reverse_complement
from packing import bgzf
from processes import MIB, measure

BASES = bytes(b"ACGT"[byte % 4] for byte in range(256))


@pytest.fixture
def scale(engine, on_standin):
    """The stand-in is slow, and has no lanes of a real card's size to fill."""
    return 1 if on_standin else 8 if engine.name == "cpu" else 40


def random_bases(random, count):
    return random.randbytes(count).translate(BASES).decode()


def found(result, *keys):
    assert result[1:] == (0, "")
    return [tuple(each[key] for key in keys) for each in map(json.loads, result.out.splitlines())]


def test_matches_lie_all_over_a_json_record_of_many_megabytes(manygrep, scale):
    stretch, count = "é hay\n" * 7000 + "Néedle ", 12 * scale
    small, spelt = json.dumps({"t": "néedle"}) + "\n", json.dumps(stretch)[1:-1]
    text = f'{small}{{"u": "néedle {"x" * MIB}", "t": "{spelt * count}"}}\n{small}'
    manygrep.write({"text": text})
    first, size = len(text[: text.index(spelt)].encode()), len(stretch.encode())
    inside = [(2, first + len(spelt) * n - 12, size * n - 8) for n in range(1, count + 1)]
    expected = [(1, 7, 0), *inside, (3, len(text.encode()) - 14, 0)]
    assert found(manygrep("--json -iw --field=t néedle text"), "line", "offset", "position") == expected
    out = manygrep("--field=t --replace=X Néedle", gzip.compress(text.encode(), 1)).out
    assert out == text.split("\n")[1].replace("N\\u00e9edle", "X") + "\n"


def test_a_record_may_have_more_matches_than_an_answer_holds(manygrep, scale):
    count = 40_000 * scale
    records = [{"t": "ab " * count}, {"t": ["ab"] * count}, {"t": "no"}, *[{"t": "ab ab"}] * (count // 8)]
    text = "".join(json.dumps(record) + "\n" for record in records)
    assert manygrep.search("--passthru --field=t --replace=X", "ab", text) == (text.replace("ab", "X"), 0, "")
    assert manygrep("--count-entries --field=t ab text").out == f"{text.count('ab')}\tab\n"


def test_kmers_are_found_on_both_strands_of_a_wrapped_genome(manygrep, scale):
    genome = random_bases(Random(0), 500_000 * scale)
    starts = range(17, len(genome) - 40, len(genome) // 50)
    probes = [genome[start : start + 32] for start in starts]
    listed = "".join(
        f">{n}\n{reverse_complement(probe) if n % 2 else probe}\n" for n, probe in enumerate(probes)
    )
    lines = "".join(genome[at : at + 60] + "\n" for at in range(0, len(genome), 60))
    result = manygrep.search(
        "--json --overlap --records=fasta --list-format=fasta --kmers=31 --both-strands",
        listed,
        f">short\nACGT\n>genome\n{lines}>last\nACGT\n",
    )
    assert found(result, "id", "entry", "strand", "position", "line") == [
        ("genome", str(n), "+-"[n % 2], at, 4 + at // 60)
        for n, start in enumerate(starts)
        for at in (start, start + 1)
    ]


def test_long_and_short_reads_are_picked_in_order_from_any_input(manygrep, scale):
    random = Random(0)
    lengths = [300_000 * scale if n % 4000 == 7 else 100 for n in range(8000)]
    reads = [f"@r{n}\n{random_bases(random, size)}\n+\n{'@' * size}\n" for n, size in enumerate(lengths)]
    text = "".join(reads).encode()
    manygrep.write(
        {"list": "".join(f"r{n}\n" for n in range(1, 8000, 3)), "a": text, "b": gzip.compress(text, 1)}
    )
    piped = bgzf(text[: len(text) - len("".join(reads[3000:]))], 65_000)
    result = manygrep("-x --records=fastq --field=id -f list a - b", piped)
    assert result == ("".join(reads[1::3] + reads[1:3000:3] + reads[1::3]), 0, "")


def test_a_line_may_triple_in_its_normal_form(manygrep, build, scale):
    libraries.require(build, "UTF8PROC")
    line = "각" * 100_000 * scale + "café"
    result = manygrep.search("-ob --normalize=accents", "각cafe", f"{line}\n{line}\n")
    size = len(line.encode())
    assert result == (f"{size - 8}:각café\n{2 * size - 7}:각café\n", 0, "")


@pytest.mark.memory
@pytest.mark.parametrize(
    ("flags", "record"),
    [("--field=t --ngrams=1", '{"t": "A C G T \\u0041C"}\n'), ("--records=fastq", "@a\nGGGGAC\n+\nIIIIII\n")],
)
def test_memory_does_not_grow_with_the_number_of_records(plain, flags, record):
    count = 4 * MIB // len(record)
    plain.write({"text": gzip.compress(record.encode() * count, 1) * 64})
    result, peak = measure(plain, f"--engine=cpu -j2 -c {flags} AC text")
    assert result == (f"{64 * count}\n", 0, "") and peak < 128 * MIB
