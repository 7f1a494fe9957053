"""Builds the wheel and the source distribution for pip (PEP 517). Make does the compiling."""

from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

import tomllib

SOURCES = ["LICENSE", "Makefile", "pyproject.toml", "docs", "include", "kernels", "make", "packaging", "src"]

# The product loads these when it needs them, so the wheel has copies, and copies of what they need.
LOADED = [
    "liblzma.so.5",
    "libbz2.so.1",
    "liblz4.so.1",
    "libarchive.so.13",
    "libutf8proc.so.2",
    "libutf8proc.so.3",
    "libpcre2-8.so.0",
]
ON_EVERY_SYSTEM = ("libc.", "libm.", "libdl.", "libpthread.", "libgcc_s.", "libstdc++.", "libz.", "libzstd.")

# From the command, and from the package in site-packages, to the copies. The old kind of path holds for all.
TO_COPIES = (
    "-Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../libexec/manygrep:$$ORIGIN/../../../../libexec/manygrep'"
)


# Where setup.sh leaves the toolkit that it fetches, and where pip does.
TOOLKIT_OF_SETUP = Path("build/cuda")
TOOLKIT_IN_PACKAGES = "nvidia/cu13"

NEEDS = (
    "manygrep needs a C compiler, make, and the headers of Python, zlib and zstd. On Debian or Ubuntu:\n"
    "    apt-get install build-essential python3-dev zlib1g-dev libzstd-dev\n"
    "If it is the CUDA compiler that fails, NVCC= in the environment builds for the CPU only."
)


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    if toolkit_to_fetch() != "13":
        return []
    lines = Path("packaging/toolkit-requirements.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    tag = "cp311-abi3-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
    name, info = f"{release()}-{tag}.whl", f"{release()}.dist-info"
    with tempfile.TemporaryDirectory() as build:
        run_make(build)
        files = {
            f"manygrep/{path.name}": path.read_bytes() for path in Path(build, "python/manygrep").iterdir()
        }
        files[f"{release()}.data/scripts/manygrep"] = Path(build, "manygrep").read_bytes()
        for library in loaded_libraries(Path(build, "manygrep").read_bytes()):
            files[f"{release()}.data/data/libexec/manygrep/{library.name}"] = library.read_bytes()
            files |= {
                f"{info}/licenses/{path.parent.name}": path.read_bytes() for path in licences_of(library)
            }
    files = dict(sorted(files.items()))
    files[f"{info}/licenses/LICENSE"] = Path("LICENSE").read_bytes()
    files[f"{info}/METADATA"] = metadata()
    files[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: manygrep\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    listing = [f"{path},sha256={digest(contents)},{len(contents)}\n" for path, contents in files.items()]
    files[f"{info}/RECORD"] = "".join([*listing, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, contents in files.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = (0o100755 if contents.startswith(b"\x7fELF") else 0o100644) << 16
            wheel.writestr(member, contents, zipfile.ZIP_DEFLATED)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{release()}.tar.gz"
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
        for path in SOURCES:
            archive.add(
                path, f"{release()}/{path}", filter=lambda each: None if "__pycache__" in each.name else each
            )
        member = tarfile.TarInfo(f"{release()}/PKG-INFO")
        member.size = len(metadata())
        archive.addfile(member, io.BytesIO(metadata()))
    return name


def toolkit_to_fetch() -> str:
    """The version of CUDA for which this machine lacks a compiler, or "" if it needs none."""
    if not shutil.which("make"):
        sys.exit(NEEDS)
    command = ["make", "--silent", f"FETCHED_TOOLKIT={TOOLKIT_OF_SETUP}", "toolkit-to-fetch"]
    answer = subprocess.run(command, env=without_outer_make(), stdout=subprocess.PIPE, text=True, check=False)
    if answer.returncode:
        sys.exit(answer.returncode)
    return answer.stdout.strip()


def fetched_toolkit() -> Path:
    """The folder need not exist. Then make goes by what is installed."""
    cuda = toolkit_to_fetch()
    if not cuda:
        return TOOLKIT_OF_SETUP
    if cuda == "13":
        for folder in (Path(packages, TOOLKIT_IN_PACKAGES) for packages in sys.path):
            if (folder / "bin/nvcc").exists():
                return folder
        lack = f"pip has not fetched the compiler; first install {' '.join(get_requires_for_build_wheel())}"
    else:
        lack = (
            "pip cannot fetch its compiler; in a checkout, run ./setup.sh --cuda=12 --no-build and then pip"
        )
    if os.environ.get("MANYGREP_CUDA"):
        sys.exit(f"manygrep: MANYGREP_CUDA asks for CUDA {cuda}, but {lack}")
    print(f"manygrep: this build will not use the GPU. It needs CUDA {cuda}, but {lack}", file=sys.stderr)
    return TOOLKIT_OF_SETUP


def without_outer_make() -> dict[str, str]:
    return {**os.environ, "MAKEFLAGS": ""}


def run_make(build: str) -> None:
    """NVCC, CUDA_ARCHS, CFLAGS and the like come from the environment."""
    settings = [
        f"BUILD={build}",
        f"FETCHED_TOOLKIT={fetched_toolkit()}",
        f"PYTHON={sys.executable}",
        f"LDFLAGS=-s {TO_COPIES} {os.environ.get('LDFLAGS', '')}",
    ]
    # pip does not pass an outer make's job server on, so only its number of jobs is taken.
    given = re.search(r"-j\d+", os.environ.get("MAKEFLAGS", ""))
    jobs = given[0] if given else f"-j{len(os.sched_getaffinity(0))}"
    command = ["make", "--silent", jobs, *settings, "python", f"{build}/manygrep"]
    if subprocess.call(command, env=without_outer_make()):
        sys.exit(NEEDS)


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def loaded_libraries(program: bytes) -> list[Path]:
    """A program names only those whose headers its build has found."""
    paths = [output_of("cc", f"-print-file-name={name}") for name in LOADED if name.encode() in program]
    needed = re.findall(r"=> (/\S+)", output_of("ldd", *paths))
    found = {Path(path).name: Path(path) for path in paths + needed}
    return [path for name, path in found.items() if not name.startswith(ON_EVERY_SYSTEM)]


def licences_of(library: Path) -> list[Path]:
    """Where Debian keeps them."""
    owner = output_of("sh", "-c", 'dpkg-query --search "*/$0"', library.name).split(":")[0]
    return [path for path in [Path("/usr/share/doc", owner, "copyright")] if path.exists()]


def version() -> str:
    header = Path("include/manygrep.h").read_text(encoding="utf-8")
    return header.split('#define MANYGREP_VERSION "')[1].split('"')[0]


def release() -> str:
    return f"manygrep-{version()}"


def metadata() -> bytes:
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {version()}",
        f"Summary: {project['description']}",
        f"License-Expression: {project['license']}",
        "License-File: LICENSE",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {need}" for need in project["dependencies"]),
    ]
    for extra, needs in project["optional-dependencies"].items():
        lines += [
            f"Provides-Extra: {extra}",
            *(f'Requires-Dist: {need}; extra == "{extra}"' for need in needs),
        ]
    lines += [
        "Description-Content-Type: text/markdown",
        "",
        Path(project["readme"]).read_text(encoding="utf-8"),
    ]
    return "\n".join(lines).encode()


def digest(contents: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
