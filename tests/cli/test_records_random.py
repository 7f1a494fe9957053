"""Random searches by records print what naive_search.py does. MANYGREP_TEST_SEED and _EFFORT vary them."""

import json
import os
import shlex
from random import Random

import libraries
import pytest
from command import to_bytes, to_text
from random_records import draw_search

SEED = os.environ.get("MANYGREP_TEST_SEED", "0")
EFFORT = int(os.environ.get("MANYGREP_TEST_EFFORT", "100"))

kinds = pytest.mark.parametrize("kind", ["lines", "jsonl", "fasta", "fastq"])


@pytest.fixture(params=["space", "accents,punct,space"])
def normal_parts(request, build):
    if "accents" in request.param:
        libraries.require(build, "UTF8PROC")
    return request.param.split(",")


@pytest.fixture
def rounds(engine, on_standin):
    return max(1, (130 if engine.name == "cpu" else 15 if on_standin else 5) * EFFORT // 100)


def shell_line(search, command):
    settings = [f"{name}={value}" for name, value in ({"LC_ALL": search.locale} | search.env).items()]
    words = ["env", *settings, str(command.program), *command.flags, *search.arguments]
    return ascii(f"cd {command.folder}; cat input | {shlex.join(words)}")[1:-1]


def errors(result):
    return [line for line in result.err.split("\n")[:-1] if "warning: " not in line]


@kinds
def test_random_searches_agree_with_the_reference(manygrep, engine, kind, normal_parts, rounds):
    for index in range(rounds):
        search = draw_search(
            Random(f"{SEED} {engine.name} {kind} {normal_parts} {index}"), kind, normal_parts
        )
        manygrep.write(search.files | {"input": search.stdin})
        got, wanted = search.run(manygrep), search.expected()
        how = f"{shell_line(search, manygrep)}\n{got.err}"
        assert got.status == wanted.status(), how
        if search.rules.output == "json":
            assert [json.loads(line.decode()) for line in to_bytes(got.out).splitlines()] == wanted.out, how
        else:
            assert got.out == to_text(wanted.out), how
        assert len(errors(got)) == len(wanted.faults), how
        assert all(words in message for words, message in zip(wanted.faults, errors(got))), how


@kinds
def test_the_parts_of_a_search_add_up_to_the_whole(plain, kind):
    for index in range(max(1, 25 * EFFORT // 100)):
        random = Random(f"{SEED} shards {kind} {index}")
        search, count = draw_search(random, kind, ["space"], for_shards=True), random.choice([2, 3, 11])
        plain.write(search.files | {"input": b""})
        parts = [search.run(plain, f"--shard={part}/{count}") for part in range(count)]
        how = f"{shell_line(search, plain)} --shard=K/{count}"
        assert "".join(part.out for part in parts) == to_text(search.expected().out), how
        assert kind == "jsonl" or not any(map(errors, parts)), how
