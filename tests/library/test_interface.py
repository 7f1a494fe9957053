"""What may never change in the header and the libraries: names, numbers and layouts."""

import re

import pytest
from programs import ROOT, STRICT, need, needed_libraries, run

HEADER = ROOT / "include/manygrep.h"

FUNCTIONS = {
    "version": "const char *()",
    "status_text": "const char *(manygrep_status)",
    "last_error": "const char *()",
    "list_create": "S(const char *const *, const size_t *, size_t, const manygrep_list_options *, manygrep_list **)",
    "list_from_column": "S(const manygrep_column *, const manygrep_list_options *, manygrep_list **)",
    "list_parse": "S(const void *, size_t, const manygrep_list_options *, manygrep_list **)",
    "list_load": "S(const manygrep_input *, size_t, const manygrep_recipe *, manygrep_list **)",
    "list_paths": "S(const char *, int (*)(void *, const char *), void *)",
    "list_sources": "S(List, size_t, int (*)(void *, const manygrep_source *), void *)",
    "list_free": "void(manygrep_list *)",
    "list_size": "size_t(List)",
    "list_entry": "const char *(List, size_t, size_t *)",
    "list_memory": "size_t(List)",
    "find_all": "S(List, const void *, size_t, manygrep_kind, manygrep_match **, size_t *)",
    "matches_free": "void(manygrep_match *)",
    "scanner_create": "S(List, const manygrep_scanner_options *, Scanner *)",
    "scanner_free": "void(Scanner)",
    "scanner_statistics": "S(Scanner, manygrep_statistics *)",
    "scan": "S(Scanner, const void *, size_t, manygrep_kind, Callback, void *)",
    "scan_fd": "S(Scanner, int, manygrep_kind, Callback, void *)",
    "scan_column": "S(Scanner, const manygrep_column *, manygrep_kind, RowCallback, void *)",
    "contains": "S(Scanner, const char *const *, const size_t *, size_t, uint8_t *)",
    "tally": "S(Scanner, const void *, size_t, uint64_t *)",
    "tally_fd": "S(Scanner, int, uint64_t *)",
    "count_lines": "S(Scanner, const void *, size_t, uint64_t *)",
    "count_lines_fd": "S(Scanner, int, uint64_t *)",
    "search": "S(Scanner, const manygrep_input *, size_t, const manygrep_search_options *)",
    "replace_column": "S(Scanner, const manygrep_column *, const manygrep_search_options *)",
    "stream_begin": "S(Scanner, manygrep_kind, Callback, void *, manygrep_stream **)",
    "stream_feed": "S(manygrep_stream *, const void *, size_t)",
    "stream_end": "S(manygrep_stream *)",
    "device_count": "S(int *)",
    "device_describe": "S(int, manygrep_device_description *)",
    "device_prepare": "S(List, int)",
    "device_find": "S(List, const void *, size_t, manygrep_match *, size_t, uint64_t *, CUstream_st *)",
    "device_tally": "S(List, const void *, size_t, uint64_t *, CUstream_st *)",
    "device_find_sorted": "S(List, const void *, size_t, manygrep_kind, manygrep_match *, size_t, uint64_t *, CUstream_st *)",
}
NAMES = {f"manygrep_{name}" for name in FUNCTIONS}

ABBREVIATIONS = """
#include <manygrep.h>
#include <type_traits>
using S = manygrep_status;
using List = const manygrep_list *;
using Scanner = manygrep_scanner *;
using Callback = int (*)(void *, const manygrep_match *, size_t);
using RowCallback = int (*)(void *, const uint64_t *, const manygrep_match *, size_t);
static_assert(std::is_same_v<manygrep_progress_callback, int(void *, uint64_t)>);
static_assert(std::is_same_v<manygrep_read_callback, int(void *, void *, size_t, size_t *)>);
static_assert(std::is_same_v<manygrep_warning_callback, void(void *, const manygrep_warning *)>);
static_assert(std::is_same_v<manygrep_record_callback, int(void *, const manygrep_record *)>);
static_assert(std::is_same_v<manygrep_finding_callback, int(void *, const manygrep_finding *)>);
static_assert(std::is_same_v<manygrep_outcome_callback, int(void *, const manygrep_outcome *)>);
static_assert(std::is_same_v<manygrep_text_callback, int(void *, uint64_t, const void *, size_t)>);
"""

# Each member with its size. There is no padding, where a later version's member could meet garbage.
STRUCTS = {
    "match": "offset:8 length:4 entry:4",
    "column": "bytes:8 size:8 offsets32:8 offsets64:8 rows:8",
    "list_options": "struct_size:8 flags:4 threads:4 word_chars:8",
    "recipe": "struct_size:8 flags:4 threads:4 word_chars:8 entries:8 entry_rows:8 "
    "syntax:4 normalize:4 ngrams:4 kmers:4 records:4 "
    "format:4 fields:8 columns:8 replacement_column:8 separator:8 on_warning:8 warning_context:8",
    "bytes": "bytes:8 size:8",
    "input": "struct_size:8 kind:4 descriptor:4 path:8 bytes:8 size:8 read:8 read_context:8 name:8",
    "warning": "struct_size:8 code:8 name:8 line:8 message:8",
    "cell": "column:8 name:16 value:16",
    "source": "struct_size:8 name:8 line:8 cells:8 cell_count:8",
    "record": "struct_size:8 input:8 name:8 line:8 offset:8 text:16",
    "finding": "struct_size:8 record:8 match:16 line:8 text:16 field:16 position:8 id:16 strand:8",
    "outcome": "struct_size:8 input:8 name:8 count:8 error:8 status:4 reserved:4",
    "search_options": "struct_size:8 flags:8 max_count:8 encoding:8 count:8 tallies:8 context:8 on_record:8 "
    "on_finding:8 on_matches:8 on_text:8 on_outcome:8 on_warning:8 replacement:8 replacements:8",
    "scanner_options": "struct_size:8 flags:4 engine:4 threads:4 device_count:4 devices:8 chunk_size:8 "
    "progress:8 progress_context:8",
    "statistics": "struct_size:8 cpu_bytes:8 gpu_bytes:8 threads:8 gpu_start_seconds:8 search_seconds:8 "
    "read_seconds:8 match_seconds:8 callback_seconds:8 engines:400 gpu_problem:400",
    "device_description": "struct_size:8 memory:8 compute_major:4 compute_minor:4 name:256 problem:400",
}

NUMBERS = """
OK=0 STOPPED=1 ERROR_ARGUMENT=2 ERROR_MEMORY=3 ERROR_LIMIT=4 ERROR_IO=5 ERROR_DATA=6 ERROR_NO_GPU=7 ERROR_GPU=8
INPUT_PATH=0 INPUT_DESCRIPTOR=1 INPUT_MEMORY=2 INPUT_CALLBACK=3
IGNORE_CASE=1 WHOLE_WORDS=2 WHOLE_LINES=4 UTF8=8 STRICT=16 TRIM=32
HOSTS=64 BOTH_STRANDS=128 NULL_DATA=256 KEEP_SOURCES=512 NORMALIZE_ACCENTS=1024 NORMALIZE_PUNCT=2048 NORMALIZE_SPACE=4096
SYNTAX_FIXED=0 SYNTAX_BASIC=1 SYNTAX_EXTENDED=2 SYNTAX_PERL=3
RECORDS_LINES=0 RECORDS_JSONL=1 RECORDS_FASTA=2 RECORDS_FASTQ=3 LIST_LINES=0 LIST_JSONL=1 LIST_FASTA=2 LIST_FEED=3
ALL=0 LEFTMOST_LONGEST=1 ENGINE_AUTO=0 ENGINE_CPU=1 ENGINE_GPU=2 NO_DECODING=1
INVERT=8192 OVERLAP=16384 ARCHIVES=32768 RECURSIVE=65536
"""


def check_compiles(compiler, standard, source):
    need(compiler)
    language = "c++" if "++" in standard else "c"
    flags = [f"-std={standard}", *STRICT, "-fsyntax-only", "-I", HEADER.parent]
    run(compiler, *flags, "-x", language, "-", input=source)


def check_facts(facts):
    check_compiles("c++", "c++17", ABBREVIATIONS + "".join(f"static_assert({fact});\n" for fact in facts))


def symbols(*arguments):
    lines = run("nm", "--portability", *arguments).splitlines()
    return {
        fields[0].split("@")[0] for fields in map(str.split, lines) if len(fields) > 1 and fields[1] != "A"
    }


@pytest.mark.parametrize(
    ("compiler", "standard"),
    [("cc", "c99"), ("cc", "c11"), ("c++", "c++11"), ("clang", "c99"), ("clang++", "c++20")],
)
def test_header_compiles_alone(compiler, standard):
    check_compiles(compiler, standard, "#include <manygrep.h>\n#include <manygrep.h>\n")


def test_functions_keep_their_types():
    assert set(re.findall(r"^(?!typedef)\w.*\b(manygrep_\w+)\(", HEADER.read_text(), re.MULTILINE)) == NAMES
    check_facts(f"std::is_same_v<decltype(manygrep_{name}), {kind}>" for name, kind in FUNCTIONS.items())


def test_structs_keep_their_layout():
    assert set(re.findall(r"typedef struct manygrep_(\w+) \{", HEADER.read_text())) == set(STRUCTS)
    facts = []
    for name, members in STRUCTS.items():
        offset = 0
        for member, size in (item.split(":") for item in members.split()):
            facts.append(f"offsetof(manygrep_{name}, {member}) == {offset}")
            facts.append(f"sizeof(manygrep_{name}::{member}) == {size}")
            offset += int(size)
        facts.append(f"sizeof(manygrep_{name}) == {offset}")
    check_facts(facts)


def test_constants_keep_their_numbers():
    declared = re.findall(r"^ +MANYGREP_(\w+) = (\d+)", HEADER.read_text(), re.MULTILINE)
    assert [f"{name}={number}" for name, number in declared] == NUMBERS.split()


def test_shared_library_exports_only_the_functions(build):
    assert symbols("--dynamic", "--defined-only", build / "libmanygrep.so") == NAMES
    assert "[libmanygrep.so.0]" in run("readelf", "--dynamic", build / "libmanygrep.so")


def test_archive_shows_only_the_functions(build):
    assert symbols("--extern-only", "--defined-only", build / "libmanygrep.a") == NAMES


@pytest.mark.parametrize("name", ["libmanygrep.so", "manygrep"])
def test_nothing_of_cuda_or_cpp_is_needed_to_run(build, name):
    others = {library for library in needed_libraries(build / name) if not library.startswith("ld-")}
    assert others <= {
        "libc",
        "libm",
        "libdl",
        "librt",
        "libpthread",
        "libgcc_s",
        "libz",
        "libzstd",
    }


def test_own_code_has_no_way_to_print_exit_or_read_the_locale(build):
    folders = ["api", "base", "codec", "cpu", "engine", "gpu", "input", "list", "load", "search"]
    folders += ["query", "record"]
    objects = [path for folder in folders for path in (build / "objects/src" / folder).rglob("*.o")]
    called = symbols("--undefined-only", *objects)
    assert "malloc" in called
    forbidden = (
        "stdout stderr printf puts perror exit _exit abort setlocale nl_langinfo mbrtowc signal sigaction"
    )
    assert not called & set(forbidden.split())
    follows_locale = (
        r"__ctype_.*|isw?(al..[am]|x?digit|space|blank|upper|lower|punct|print)|tow?...er|strn?case.*"
    )
    assert [name for name in called if re.fullmatch(follows_locale, name)] == []
