"""Each allocation, thread start, open, read, write and CUDA call fails in turn; see support/faults/calls.h."""

import bz2
import gzip
import json
import lzma
import os
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from random import Random

import libraries
import pytest
from archiving import cpio, seven_zip, tar, zip_of
from command import UTF8, Command, assert_one_message, tiny_chunks
from packing import bgzf, compress, legacy_lz4, lz4, pzstd, short_blocks, utf16, zstd

EFFORT = int(os.environ.get("MANYGREP_TEST_EFFORT", "100"))

# Short and long entries, so that each kind of table is built. None holds another.
ENTRIES = ["needle", "qz", "a much longer entry", *(f"key{number:03}x" for number in range(200))]
LIST = "".join(f"{entry}\n" for entry in ENTRIES)
FINDER = re.compile("|".join(ENTRIES))


def make_text(lines, seed=0):
    random = Random(seed)
    words = [random.choice(ENTRIES[:9]) if random.random() < 0.2 else "hay" for _ in range(lines)]
    return "".join(f"{word} {number} {'.' * random.randrange(60)}\n" for number, word in enumerate(words))


TEXT, GZIP_TEXT, LONG_TEXT = make_text(1200), make_text(4000), make_text(60_000)
TREE = {f"tree/{number % 3}/{number}": make_text(30, number) for number in range(9)} | {"tree/long": TEXT}
GZIP_TREE = {name: gzip.compress(text.encode()) for name, text in TREE.items()}


def selected(text, prefix=""):
    return "".join(prefix + line for line in text.splitlines(True) if FINDER.search(line))


def matches(text):
    return "".join(f"{found.start()}:{found[0]}\n" for found in FINDER.finditer(text))


def tallies(text, separator):
    counts = Counter(FINDER.findall(text))
    return "".join(f"{counts[entry]}{separator}{entry}\n" for entry in ENTRIES if counts[entry])


def with_context(text):
    """As -n -C1 --no-group-separator prints it."""
    lines = text.splitlines(True)
    hits = {index for index, line in enumerate(lines) if FINDER.search(line)}
    shown = [index for index in range(len(lines)) if hits & {index - 1, index, index + 1}]
    return "".join(f"{index + 1}{':' if index in hits else '-'}{lines[index]}" for index in shown)


def check_prefix(result, right):
    """Where reading fails, the line that is open is ended there, and searched as it is."""
    assert right.startswith(result.out.removesuffix("\n"))


def check_context(result, right):
    """A line that is cut before its match ends is only context."""
    out, right = (re.sub(r"(?m)^(\d+)-", r"\1:", text) for text in (result.out, right))
    check_prefix(result._replace(out=out), right)


def check_each_file(result, right):
    """A file that lacks lines is named, or a folder above it is, unless the whole search ended."""
    for name in TREE:
        out, whole = ("".join(re.findall(f"(?m)^{name}:.*\n", text)) for text in (result.out, right))
        check_prefix(result._replace(out=out), whole)
        blamed = re.findall(r"(?m)^manygrep: (tree\S*?)/?: ", result.err)
        ended = len(blamed) < len(re.findall(r"(?m)^manygrep: (?!going on)", result.err))
        assert out == whole or ended or name.startswith(tuple(blamed)), name


def check_sums(result, right):
    """They are those of the text that could be read."""
    sums, whole = (
        {name: int(count) for count, name in re.findall(r"(\d+)(.*)\n", text)} for text in (result.out, right)
    )
    assert all(count <= whole[name] for name, count in sums.items())


@dataclass
class Case:
    arguments: str
    right: str
    files: dict = field(default_factory=lambda: {"text": TEXT})
    check_partial: object = check_prefix
    stdin: str = ""
    chunk_size: int = 8000
    engines: tuple = ("cpu", "gpu", "auto")
    needs: tuple = ()


def of_format(library, data, flags=""):
    return Case(f"{flags} -f list text", selected(TEXT), {"text": data}, engines=("cpu",), needs=(library,))


def check_some_lines(result, right):
    """Members after a fault are still searched, and a line may be cut by one."""
    assert all(line in right for line in result.out.splitlines())


def of_archives():
    """Each kind, with a member that is copied, one that is compressed, and one in a nested archive."""
    text = make_text(40).encode()
    members = {"a": text, "b.gz": gzip.compress(text), "c": tar({"d": text})}
    files = {
        "tar": gzip.compress(tar(members)),
        "zip": zip_of(members),
        "7z": seven_zip(members),
        "cpio": cpio(members),
    }
    right = selected(text.decode()) * 3 * len(files)
    return Case(
        f"--archives -h -f list {' '.join(files)}",
        right,
        files,
        check_some_lines,
        engines=("cpu", "auto"),
        needs=("ARCHIVE",),
    )


def of_long_text(data):
    """Long enough for blocks to be decoded in parallel."""
    return Case("-f list text", selected(LONG_TEXT), {"text": data}, chunk_size=200_000, engines=("cpu",))


def of_json_lines():
    """The first record is longer than a chunk, and has marks to be sorted."""
    lines = [f"\u05bc\u05b0 {'.' * 20_000}needle", *make_text(300).splitlines()]
    records = "".join(json.dumps({"n": number, "t": line}) + "\n" for number, line in enumerate(lines))
    return Case(
        "-o --field=t --normalize=accents --list-format=jsonl --list-column=q -f entries text",
        "".join(f"{found}\n" for found in FINDER.findall("\n".join(lines))),
        {"text": records, "entries": "".join(json.dumps({"q": entry}) + "\n" for entry in ENTRIES)},
        engines=("cpu",),
        needs=("UTF8PROC",),
    )


def of_reads():
    """Each read is named by its number, and every seventh holds a 5-mer from the other strand of the list."""
    sequences = [
        "CC" + "GGGTT" * (number % 7 == 0) + "C" * (9000 if number == 7 else 30) for number in range(300)
    ]
    reads = [f"@{number}\n{bases}\n+\n{'@' * len(bases)}\n" for number, bases in enumerate(sequences)]
    files = {"text": "".join(reads), "genome": ">g\nAAAAC\nCCA\n"}
    flags = "--records=fastq --list-format=fasta --kmers=5 --both-strands -f genome text"
    return Case(flags, "".join(reads[::7]), files, engines=("cpu", "auto"))


def of_feeds():
    """The second log may have to wait for its turn, with a line that is longer than a chunk."""
    lines = ["cdn.bad.example", *(f"10.0.{number}.300" for number in range(200)), "." * 9000 + " 10.1.2.3"]
    text = "".join(f"{line}\n" for line in lines)
    files = {
        "feeds/a": "# title\nbad[.]example\n",
        "feeds/b/c": gzip.compress(b"10.0.0.0/8\n||bad.example^\n"),
    }
    hits = [
        (1, "bad.example", "bad.example", [("feeds/a", 2), ("feeds/b/c", 2)]),
        (len(lines), "10.0.0.0/8", "10.1.2.3", [("feeds/b/c", 1)]),
    ]
    objects = (
        {
            "file": name,
            "line": line,
            "offset": text.index(match),
            "length": len(match),
            "entry": entry,
            "match": match,
        }
        | {
            "sources": [{"list": feed, "line": row, "fields": {}} for feed, row in rows],
            "text": lines[line - 1],
        }
        for name in ("one", "two")
        for line, entry, match, rows in hits
    )
    return Case(
        "--hosts --list-format=feed --lists-in=feeds --json=text,sources one two",
        "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in objects),
        files | {"one": text, "two": text},
        check_some_lines,
        engines=("cpu", "auto"),
    )


def of_expressions():
    """With a key, a run, neither, a longest match, a back-reference, and a line that is not valid UTF-8."""
    entries = r"needle|needles+ [0-9]{9} ^(.)\1$ \<(q|qz)é".replace(" ", "\n")
    found = {3: "needless", 90: "123456789", 200: "==", 201: "qzé"}
    lines = [found.get(number, "needl \udcff qz" if number % 50 else "." * 2000) for number in range(300)]
    right = "".join(f"{number + 1}:{match}\n" for number, match in found.items())
    files = {"rules": entries, "text": "".join(f"{line}\n" for line in lines)}
    return Case(
        "-aonE -f rules text", right, files, check_some_lines, engines=("cpu",), needs=("PCRE2_HEADER",)
    )


COMMANDS = {
    "plain": Case("-f list text", selected(TEXT)),
    "recursive": Case(
        "-r -f list tree", "".join(selected(TREE[name], f"{name}:") for name in TREE), TREE, check_each_file
    ),
    "matches": Case("-obiw -f list text", matches(TEXT), {"text": zstd(utf16(TEXT, "le"))}),
    "context": Case("-nC1 --no-group-separator -f list", with_context(TEXT), {}, check_context, TEXT),
    "tallies": Case("--count-entries -f list text", tallies(TEXT, "\t"), check_partial=check_sums),
    "count": Case(
        "-c -f list.gz text",
        f"{len(selected(TEXT).splitlines())}\n",
        {"text": gzip.compress(TEXT.encode()), "list.gz": gzip.compress(LIST.encode())},
        check_sums,
        engines=("cpu",),
    ),
    "table": Case(
        "--list-column=entry -f table text",
        selected(TEXT),
        {"text": TEXT, "table": "kind,entry\n" + "".join(f'"a ""b""",{entry}\n' for entry in ENTRIES)},
        engines=("cpu",),
    ),
    "gzip": Case("-f list text", selected(GZIP_TEXT), {"text": short_blocks(GZIP_TEXT.encode())}),
    "gzip-tree": Case(
        "-r -f list tree",
        "".join(selected(TREE[name], f"{name}:") for name in TREE),
        GZIP_TREE,
        check_each_file,
        engines=("gpu", "auto"),
    ),
    "xz": of_format("LZMA", lzma.compress(TEXT.encode(), preset=0)),
    "bzip2": of_format("BZIP2", bz2.compress(TEXT.encode())),
    "lz4": of_format("LZ4", lz4(TEXT[:9000].encode()) + legacy_lz4(TEXT[9000:].encode())),
    "compress": of_format("ARCHIVE", compress(TEXT.encode())),
    "encoding": Case(
        "--encoding=utf-32 -f list text", selected(TEXT), {"text": TEXT.encode("utf-32")}, engines=("cpu",)
    ),
    "archives": of_archives(),
    "json-lines": of_json_lines(),
    "reads": of_reads(),
    "feeds": of_feeds(),
    "expressions": of_expressions(),
    "bgzf": of_long_text(bgzf(LONG_TEXT.encode(), 60_000)),
    "pzstd": of_long_text(pzstd(LONG_TEXT.encode(), 200_000)),
}

JSON_TEXT = "".join(json.dumps({"a": line}) + "\n" for line in TEXT.splitlines()[:300])


def with_table(step, right, text, engines=("cpu",)):
    table = "entry,mask\n" + "".join(f"{entry},#\n" for entry in ENTRIES)
    return Case(f"table_{step} table text", right, {"table": table, "text": text}, engines=engines)


LIBRARY = {
    "table_findings": with_table("findings", matches(TEXT), gzip.compress(TEXT.encode()), ("cpu", "gpu")),
    "table_json": with_table("json", FINDER.sub("#", JSON_TEXT), JSON_TEXT),
    "table_column": with_table("column", FINDER.sub("#", selected(TEXT)), TEXT),
    "table_tallies": with_table("tallies", "2:key001x\n", "key001x key001x\n"),
    "find_all": Case("find_all list text", matches(TEXT), engines=("cpu",)),
    "scan": Case("scan list text", matches(TEXT)),
    "scan_fd": Case(
        "scan_fd list.zst text",
        matches(TEXT),
        {"text": gzip.compress(TEXT.encode()), "list.zst": zstd(LIST.encode())},
    ),
    "stream": Case("stream list text", matches(TEXT)),
    "column": Case("column list text", matches(TEXT)),
    "contains": Case("contains list text", selected(TEXT), engines=("cpu",)),
    "tally": Case("tally list text", tallies(TEXT, ":")),
}


def plans(cases, kinds_of):
    return pytest.mark.parametrize(
        ("case", "engine_name", "kind"),
        [
            pytest.param(case, engine, kind, id=f"{name}-{engine}-{kind}")
            for name, case in cases.items()
            for engine in case.engines
            for kind in kinds_of(name, engine)
        ],
    )


def run_case(command, case, env):
    return command(case.arguments, case.stdin, locale=UTF8, env=tiny_chunks(case.chunk_size, 30) | env)


def check_ending(case, result, must_succeed):
    assert all(line.startswith("manygrep: ") and line[10:] for line in result.err.splitlines())
    notices = result.err.count("going on without the GPU")
    assert notices <= 1
    if result.status == 0:
        assert result.err.count("\n") == notices
        # The order of a walk is the file system's.
        arrange = (lambda text: sorted(text.splitlines())) if case.files in (TREE, GZIP_TREE) else str
        assert arrange(result.out) == arrange(case.right)
    else:
        assert result.status == 2 and not must_succeed and result.err.count("\n") > notices
        case.check_partial(result, case.right)


def fail_in_turn(command, case, engine, kind):
    """Below full effort, and on the stand-in, which is slow, later calls are taken more sparsely."""
    command.write({"list": LIST} | case.files)
    log = command.folder / "failed"
    variable = "MANYGREP_STANDIN_FAIL" if kind == "cuda" else "MANYGREP_FAULT"
    dense_calls = (1000 if engine == "cpu" else EFFORT // 6) if EFFORT >= 100 else 2 + EFFORT // 5
    harmless = kind in ("thread", "stutter") or (kind, engine) == ("cuda", "auto")
    for lasting in ("", "+"):
        call, failed = 1, True
        while failed:
            plan = f"{call}{lasting}" if kind == "cuda" else f"{kind}:{call}{lasting}"
            result = run_case(command, case, {variable: plan, f"{variable}_LOG": str(log)})
            failed = log.exists()
            log.unlink(missing_ok=True)
            try:
                assert failed or call > 1, "there is no such call"
                check_ending(case, result, harmless or not failed)
            except AssertionError as error:
                ending = f"status {result.status}, ...{result.out[-200:]!r}\n{result.err}"
                pytest.fail(f"{variable}={plan}: {ending}\n{str(error)[:1000]}")
            call += 1 + call // dense_calls


def command_kinds(name, engine):
    """Reading and writing do not depend on the engine, so one command line covers them on the others."""
    streams = ["open", "read", "write", "stutter"] if engine == "cpu" or name == "plain" else []
    return ["allocate", "thread", *streams, *([] if engine == "cpu" else ["cuda"])]


def library_kinds(name, engine):
    threads = ["thread"] if name == "scan" else []
    streams = ["read", "stutter"] if name == "scan_fd" else []
    return ["allocate", *threads, *streams, *([] if engine == "cpu" else ["cuda"])]


@plans(COMMANDS, command_kinds)
def test_the_command_gives_the_answer_or_status_2(build, tmp_path, case, engine_name, kind):
    libraries.require(build, *case.needs)
    command = Command(build / "faults/manygrep", [f"--engine={engine_name}", "-j3"], tmp_path)
    fail_in_turn(command, case, engine_name, kind)


@plans(LIBRARY, library_kinds)
def test_the_library_gives_the_answer_or_an_error(build, tmp_path, case, engine_name, kind):
    fail_in_turn(Command(build / "faults/library", [engine_name], tmp_path), case, engine_name, kind)


def test_no_way_to_allocate_or_read_escapes_the_faults(build):
    objects = [*(build / "faults/objects/src").rglob("*.o")]
    called = set(subprocess.check_output(["nm", "--undefined-only", *objects], text=True).split())
    ways = r"(m|c|re|aligned_|v)alloc|reallocarray|\w*memalign|strn?dup|v?asprintf|m(re)?map|p?readv?|writev"
    assert "faulty_malloc" in called
    assert not {name for name in called if re.fullmatch(f"({ways})(64)?", name)}


@pytest.fixture
def eager(build, tmp_path):
    """Its `auto` starts the GPU for any text."""
    command = Command(build / "faults/manygrep", ["-j4"], tmp_path)
    command.write({"list": LIST, "text": TEXT})
    return command


@pytest.mark.parametrize("name", ["plain", "matches", "tallies"])
@pytest.mark.parametrize("mebibytes", [3, 6, 12, 24, 48])
def test_a_card_short_of_memory_gets_smaller_buffers(eager, name, mebibytes):
    case = COMMANDS[name]
    eager.write(case.files)
    result = eager(f"--engine=gpu {case.arguments}", env={"MANYGREP_STANDIN_MEMORY": str(mebibytes << 20)})
    assert result == (case.right, 0, "")


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"MANYGREP_STANDIN_MEMORY": "100"}, "memory for the list"),
        ({"MANYGREP_STANDIN_MEMORY": "90000"}, "memory for its buffers"),
        ({"MANYGREP_STANDIN_BUSY": "1"}, "unavailable"),
        ({"MANYGREP_STANDIN_FAIL": "cudaMalloc:1+"}, "the list"),
        ({"MANYGREP_STANDIN_FAIL": "cudaLaunchKernel:30+", "MANYGREP_CHUNK_SIZE": "512"}, "failed"),
    ],
    ids=["no-room-for-the-list", "no-room-for-buffers", "busy", "lost-at-the-start", "lost-in-mid-search"],
)
def test_without_its_card_auto_finishes_with_one_notice_and_gpu_fails(eager, env, cause):
    finished = eager("-f list text", env=env)
    assert finished[:2] == (selected(TEXT), 0)
    assert_one_message(finished, "going on without the GPU", cause)
    failed = eager("--engine=gpu -f list text", env=env)
    assert failed.status == 2 and selected(TEXT).startswith(failed.out)
    assert_one_message(failed, "GPU", cause)


@pytest.mark.parametrize("launch", [42, 50])
def test_a_card_is_lost_under_chunks_that_take_several_lanes(eager, launch):
    part = b"hay\n" * 40 + Random(0).randbytes(1500).hex().encode()
    eager.write({"text": short_blocks((part * 90 + b"\nneedle\n") * 160)})
    result = eager("-j2 -n needle text", env={"MANYGREP_STANDIN_FAIL": f"cudaLaunchKernel:{launch}+"})
    assert result[:2] == ("".join(f"{3602 * number}:needle\n" for number in range(1, 161)), 0)
    assert_one_message(result, "going on without the GPU")
