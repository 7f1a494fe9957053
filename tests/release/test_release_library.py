"""Programs that were written or compiled against release 0.1 work with today's header and libraries.

The expected names, types, numbers and layouts all come from 0.1/manygrep.h, which is never edited.
"""

import re
from pathlib import Path

import pytest
from programs import ROOT, STRICT, run

OLD = Path(__file__).parent / "0.1"
NEW = ROOT / "include"
DECLARATIONS = re.sub(r"/\*.*?\*/", "", (OLD / "manygrep.h").read_text(), flags=re.DOTALL)
PROTOTYPES = re.findall(r"^(?!typedef)\w[^\n;]*\bmanygrep_\w+\([^;]*;", DECLARATIONS, re.MULTILINE)
FUNCTIONS = {re.search(r"(manygrep_\w+)\(", prototype)[1] for prototype in PROTOTYPES}
STRUCTS = dict(re.findall(r"typedef struct (manygrep_\w+) \{(.*?)\}", DECLARATIONS, re.DOTALL))


def evaluate(expressions, headers, folder):
    """The value of each C expression under the manygrep.h in `headers`."""
    prints = "".join(f'printf("%zu\\n", (size_t)({expression}));\n' for expression in expressions)
    source = f"#include <manygrep.h>\n#include <stdio.h>\nint main(void) {{\n{prints}}}\n"
    run("cc", "-I", headers, "-x", "c", "-", "-o", folder / "values", input=source)
    return dict(zip(expressions, map(int, run(folder / "values").split())))


@pytest.mark.parametrize(
    ("library", "scope"), [("libmanygrep.so.0", "--dynamic"), ("libmanygrep.a", "--extern-only")]
)
def test_every_function_is_still_exported(build, library, scope):
    exported = re.findall(r" T (\w+)", run("nm", scope, "--defined-only", build / library))
    assert len(FUNCTIONS) == 31
    assert FUNCTIONS - set(exported) == set()


def test_old_declarations_agree_with_todays_header():
    """C refuses a second declaration that has another type."""
    callbacks = re.findall(r"^typedef int [^;]*;", DECLARATIONS, re.MULTILINE)
    uses = "".join(f"typedef char has_{name}[sizeof &{name}];\n" for name in FUNCTIONS)
    source = "#include <manygrep.h>\n" + uses + "\n".join(PROTOTYPES + callbacks)
    run("cc", "-std=c11", *STRICT, "-fsyntax-only", "-I", NEW, "-x", "c", "-", input=source)


def test_errors_flags_and_choices_keep_their_numbers(tmp_path):
    numbers = {name: int(number) for name, number in re.findall(r"(MANYGREP_\w+) = (\d+)", DECLARATIONS)}
    assert len(numbers) == 21
    assert evaluate(list(numbers), NEW, tmp_path) == numbers


def test_members_stay_in_place_and_only_structs_with_a_size_grow(tmp_path):
    facts = []
    for struct, body in STRUCTS.items():
        for member in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
            facts += [f"offsetof({struct}, {member})", f"sizeof((({struct} *)0)->{member})"]
        if "struct_size" not in body:
            facts.append(f"sizeof({struct})")
    assert len(STRUCTS) == 6
    assert evaluate(facts, NEW, tmp_path) == evaluate(facts, OLD, tmp_path)


@pytest.mark.parametrize("headers", [OLD, NEW], ids=["old header", "new header"])
def test_old_program_runs_with_todays_library(build, tmp_path, headers):
    source = OLD / "program.c"
    assert FUNCTIONS - set(re.findall(r"(manygrep_\w+)\(", source.read_text())) == set()
    run("cc", "-std=c99", *STRICT, "-I", headers, source, f"-L{build}", "-lmanygrep", "-o", tmp_path / "old")
    assert run(tmp_path / "old", env={"LD_LIBRARY_PATH": str(build)}) == "all is as in 0.1\n"
