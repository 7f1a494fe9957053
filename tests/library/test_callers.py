"""The examples, built against the libraries of this build."""

import re

import pytest
from programs import EXAMPLES, ROOT, STRICT, attempt, check_example, make_variable, run

DEVICE_MATCHES = "she at 1\nhe at 2\nhers at 2\nshe at 67108865\nhe at 67108866\nhers at 67108866\n"

THROWING_PROGRAM = """
#include <manygrep.h>
#include <iostream>
#include <stdexcept>
int main() {
    int count;
    manygrep_device_count(&count);
    try {
        throw std::runtime_error(manygrep_version());
    } catch (const std::exception &error) {
        std::cout << error.what();
    }
}
"""


def link_flags(build, linkage):
    if linkage == "shared":
        return [f"-L{build}", "-lmanygrep"]
    return [build / "libmanygrep.a", *make_variable("PRIVATE_LIBS").replace("-pthread", "-lpthread").split()]


@pytest.mark.parametrize("linkage", ["shared", "static"])
@pytest.mark.parametrize("name", ["find_all", "stream", "sweep_logs", "decontaminate"])
def test_c_example(build, tmp_path, name, linkage):
    source = ["-std=c99", *STRICT, "-I", ROOT / "include", EXAMPLES / f"{name}.c"]
    run("cc", *source, *link_flags(build, linkage), "-o", tmp_path / name)
    check_example(name, tmp_path / name, env={"LD_LIBRARY_PATH": str(build)})


def test_short_texts_example(build, tmp_path):
    source = ["-std=c99", *STRICT, "-I", ROOT / "include", EXAMPLES / "short_texts.c"]
    run("cc", *source, *link_flags(build, "static"), "-o", tmp_path / "short_texts")
    (tmp_path / "list").write_text("ab\n")
    (tmp_path / "text").write_text("b" + "ab" * 150)
    assert run(tmp_path / "short_texts", "list", "text", cwd=tmp_path).startswith("147 matches in 3 texts, ")


@pytest.mark.parametrize("runtime", [[], ["-static-libstdc++", "-static-libgcc"]], ids=["shared", "static"])
def test_archive_sits_beside_a_programs_own_cpp_runtime(build, tmp_path, runtime):
    source = tmp_path / "throwing.cpp"
    source.write_text(THROWING_PROGRAM)
    run(
        "c++",
        "-I",
        ROOT / "include",
        source,
        *link_flags(build, "static"),
        *runtime,
        "-o",
        tmp_path / "throwing",
    )
    assert run(tmp_path / "throwing") == make_variable("VERSION")


@pytest.mark.gpu
def test_device_example_beside_its_own_cudart(build, tmp_path, pytestconfig):
    """Without a GPU, this shows that it links, starts, and says what is missing."""
    nvcc = make_variable("NVCC")
    if not nvcc:
        pytest.skip("this build is without nvcc")
    compiled, program = tmp_path / "device.o", tmp_path / "device"
    run(nvcc, "-arch=sm_75", "-I", ROOT / "include", "-c", EXAMPLES / "device.cu", "-o", compiled)
    toolkit = make_variable("CUDA_LIBDIR")
    for linkage in ("shared", "static"):
        for cudart in ("-lcudart", "-lcudart_static"):
            own_cudart = [f"-L{toolkit or '.'}", cudart, "-ldl", "-lrt", "-pthread"]
            run("c++", compiled, *link_flags(build, linkage), *own_cudart, "-o", program)
            result = attempt(program, env={"LD_LIBRARY_PATH": f"{build}:{toolkit}"})
            if result.returncode == 0 or pytestconfig.getoption("gpu"):
                assert (result.returncode, result.stdout, result.stderr) == (0, DEVICE_MATCHES, ""), (
                    linkage,
                    cudart,
                )
            else:
                assert result.returncode == 1 and "use the CPU engine" in result.stderr, (linkage, cudart)


def test_manual_opens_with_the_first_example():
    block = re.search(r"```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)[1]
    assert block == (EXAMPLES / "find_all.c").read_text().partition("\n")[2]
