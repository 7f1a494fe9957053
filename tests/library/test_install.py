"""Installing as users and packagers do, and using the result away from the checkout."""

import os
import shutil
import tarfile
from pathlib import Path

import pytest
from programs import EXAMPLES, ROOT, attempt, check_example, make_variable, need, needed_libraries, run

VERSION = make_variable("VERSION")


def make_from_build(build, *arguments, runner=run, **options):
    """Other tests are using the build, so nothing in it may be made again."""
    return runner(
        "make", "-s", "--old-file=all", f"BUILD={build}", "LDCONFIG=", *arguments, cwd=ROOT, **options
    )


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def check_command(program, folder):
    (folder / "words").write_text("she\nhers\n")
    assert run(program, "-n", "-f", "words", input="hush\nushers\n", cwd=folder) == "2:ushers\n"


def check_pkg_config(libdir, folder):
    def ask(*flags):
        return run(
            "pkg-config", *flags, "manygrep", env={"PKG_CONFIG_PATH": str(libdir / "pkgconfig")}
        ).split()

    assert ask("--modversion") == [VERSION]
    archive = ["-l:libmanygrep.a" if flag == "-lmanygrep" else flag for flag in ask("--static", "--libs")]
    for name in ("find_all", "stream", "sweep_logs", "decontaminate"):
        source = shutil.copy(EXAMPLES / f"{name}.c", folder)
        run("cc", source, *ask("--cflags", "--libs"), "-o", "shared", cwd=folder)
        assert "libmanygrep" in needed_libraries(folder / "shared")
        check_example(name, folder / "shared", env={"LD_LIBRARY_PATH": str(libdir)})
        run("cc", source, *ask("--cflags"), *archive, "-o", "static", cwd=folder)
        check_example(name, folder / "static")


def check_cmake(prefix, folder):
    shutil.copytree(EXAMPLES, folder / "project")
    run("cmake", "-S", "project", "-B", "made", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=folder)
    run("cmake", "--build", "made", cwd=folder)
    for name, is_shared in (("find_all", True), ("stream", False)):
        assert ("libmanygrep" in needed_libraries(folder / "made" / name)) == is_shared
        check_example(name, folder / "made" / name)


@pytest.fixture
def repository(tmp_path):
    """The working tree as a commit, so that what is tested need not have been committed."""
    need("git")
    folder = tmp_path / "repository"
    tracked = {Path(name).parts[0] for name in attempt("git", "ls-files", cwd=ROOT).stdout.splitlines()}
    strays = set(os.listdir(ROOT)) - tracked if tracked else {"build"}
    shutil.copytree(ROOT, folder, ignore=lambda parent, _: strays if Path(parent) == ROOT else [])
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    run("git", *author, "commit", "--quiet", "--message=Everything", cwd=folder)
    return folder


def unpack_archive(repository, source):
    run("make", "-s", "dist", "NVCC=", cwd=repository)
    archive = repository / f"build/dist/manygrep-{VERSION}.tar.gz"
    with tarfile.open(archive) as contents:
        assert {Path(name).parts[0] for name in contents.getnames()} == {f"manygrep-{VERSION}"}
    source.mkdir()
    run("tar", "-xzf", archive, "--strip-components=1", cwd=source)


def clone(repository, source):
    run("git", "clone", "--quiet", repository.as_uri(), source)


# Several distributions build every package with -flto. The flags are otherwise the quickest.
@pytest.mark.parametrize(
    ("fetch", "cflags"), [(unpack_archive, "-O0 -flto"), (clone, "-O0")], ids=["archive", "clone"]
)
def test_fresh_source_installs_and_serves_without_it(repository, tmp_path, fetch, cflags):
    need("pkg-config", "cmake")
    source, prefix, work = tmp_path / "source", tmp_path / "prefix", tmp_path / "work"
    fetch(repository, source)
    compiler = tmp_path / "own-cc"
    compiler.write_text(f'#!/bin/sh\necho "$@" >>{tmp_path}/calls\nexec cc "$@"\n')
    compiler.chmod(0o755)
    settings = [f"CC={compiler}", f"CFLAGS={cflags}", "LDFLAGS=-Wl,-z,now", "NVCC=", "LDCONFIG="]
    run("make", "-s", "install", f"PREFIX={prefix}", *settings, cwd=source)
    shutil.rmtree(source)

    compilations = [call for call in (tmp_path / "calls").read_text().splitlines() if " -c " in call]
    assert compilations and all(cflags in call and "=native" not in call for call in compilations)
    for binary in ("bin/manygrep", "lib/libmanygrep.so"):
        assert "BIND_NOW" in run("readelf", "--dynamic", prefix / binary)
    shown = run(
        "nm", "--extern-only", "--defined-only", "--just-symbols", prefix / "lib/libmanygrep.a"
    ).split()
    assert shown and all(name.startswith(("manygrep_", "libmanygrep.o")) for name in shown)
    work.mkdir()
    check_command(prefix / "bin/manygrep", work)
    check_pkg_config(prefix / "lib", work)
    check_cmake(prefix, work)


def test_this_build_serves_through_pkg_config(build, tmp_path):
    need("pkg-config")
    folders = [f"LIBDIR={tmp_path}/elsewhere", f"INCLUDEDIR={tmp_path}/prefix/headers"]
    make_from_build(build, "install", f"PREFIX={tmp_path}/prefix", *folders)
    check_pkg_config(tmp_path / "elsewhere", tmp_path)


def test_this_build_serves_through_cmake_after_a_move(build, tmp_path):
    need("cmake")
    make_from_build(build, "install", f"PREFIX={tmp_path}/prefix")
    check_cmake((tmp_path / "prefix").rename(tmp_path / "moved"), tmp_path)


def test_staged_install_is_complete_and_uninstall_removes_it(build, tmp_path):
    stage = tmp_path / "a stage"
    settings = [f"DESTDIR={stage}", "PREFIX=/opt/m", "LIBDIR=/opt/m/lib64"]
    make_from_build(build, "install", *settings, umask=0o077)
    prefix = stage / "opt/m"
    assert files_under(prefix) == {
        "bin/manygrep",
        "bin/manygrep-bench",
        "include/manygrep.h",
        "lib64/libmanygrep.a",
        "lib64/libmanygrep.so",
        "lib64/libmanygrep.so.0",
        f"lib64/libmanygrep.so.{VERSION}",
        "lib64/pkgconfig/manygrep.pc",
        "lib64/cmake/manygrep/manygrep-config.cmake",
        "lib64/cmake/manygrep/manygrep-config-version.cmake",
        "share/man/man1/manygrep.1",
        "share/bash-completion/completions/manygrep.bash",
        "share/zsh/site-functions/_manygrep",
        "share/fish/vendor_completions.d/manygrep.fish",
        "share/doc/manygrep/LICENSE",
    }
    assert all(path.stat().st_mode & 0o004 for path in prefix.rglob("*"))
    for path in [*prefix.rglob("*.pc"), *prefix.rglob("*.cmake")]:
        assert "a stage" not in path.read_text() and "@" not in path.read_text()

    (prefix / "bin/another").touch()
    make_from_build(build, "uninstall", *settings)
    assert files_under(stage) == {"opt/m/bin/another"}


@pytest.mark.parametrize("choice", [[], ["NVCC=nvcc"], ["NVCC="]], ids=["found", "named", "none"])
def test_install_keeps_the_nvcc_of_the_build_on_another_path(tmp_path, monkeypatch, choice):
    monkeypatch.delenv("NVCC", raising=False)
    nvcc, settings = tmp_path / "nvcc", tmp_path / "build/settings"
    nvcc.write_text("#!/bin/sh\necho sm_90\n")
    nvcc.chmod(0o755)
    make = ["make", f"BUILD={settings.parent}"]
    run(*make, *choice, settings, cwd=ROOT, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})

    def plan(*arguments):
        return attempt(*make, "--dry-run", "install", *arguments, cwd=ROOT)

    has_nvcc = choice != ["NVCC="]
    planned = plan().stdout
    assert f"echo '{settings.read_text()[:-1]}' >" in planned
    assert (f"\n{nvcc} " in planned) == (".cu\n" in planned) == has_nvcc
    assert ".cu\n" not in plan("NVCC=").stdout
    nvcc.unlink()
    assert (f"was built with {nvcc}" in plan().stderr) == has_nvcc


def test_relative_prefix_is_refused(build, tmp_path):
    result = make_from_build(build, "install", f"DESTDIR={tmp_path}/", "PREFIX=here", runner=attempt)
    assert result.returncode != 0 and "absolute" in result.stderr
    assert not files_under(tmp_path)


def test_deb_installs_searches_and_is_removed(build, tmp_path):
    need("dpkg", "dpkg-deb", "dpkg-shlibdeps")
    make_from_build(build, "deb", f"DIST={tmp_path}")
    [package] = tmp_path.glob(f"manygrep_{VERSION}_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert "libzstd1" in depends
    assert ("libarchive13" in depends) == ("HAVE_ARCHIVE" in (build / "settings").read_text())

    # A root of its own, whose database says that this machine's packages are there.
    root = tmp_path / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", root / "var/lib/dpkg")
    dpkg = ["dpkg", f"--root={root}", f"--log={tmp_path}/log", "--force-not-root", "--no-triggers"]
    path = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
    run(*dpkg, "--install", package, env=path)
    check_command(root / "usr/bin/manygrep", tmp_path)
    [library] = root.glob("usr/lib/*/libmanygrep.so")
    run("cc", "-I", root / "usr/include", EXAMPLES / "find_all.c", library, "-o", tmp_path / "find_all")
    check_example("find_all", tmp_path / "find_all", env={"LD_LIBRARY_PATH": str(library.parent)})
    run(*dpkg, "--remove", "manygrep", env=path)
    assert not files_under(root / "usr")
