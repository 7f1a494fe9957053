"""Running manygrep-bench on a list and a text, and a library that watches it."""

import os
import subprocess

import pytest
from benchmarking import ENTRIES, TEXT


@pytest.fixture
def bench(build, tmp_path):
    def run(*flags, entries=ENTRIES, text=TEXT, program="manygrep-bench", **variables):
        (tmp_path / "list").write_bytes(b"\n".join(entries) + b"\n")
        (tmp_path / "text").write_bytes(text)
        command = [build / program, "--budget=0.001", "-j2", *flags, "list", "text"]
        environment = {**os.environ, **variables}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )

    return run


# Logs each start of a thread, and takes the files about cgroups from the working folder.
SPY = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A baseline's process silences its standard error. */
static int errors;
__attribute__((constructor)) static void keep_errors(void) { errors = dup(2); }

int pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *argument) {
    dprintf(errors, "thread\n");
    return ((typeof(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create"))(thread, how, run, argument);
}

FILE *fopen64(const char *path, const char *mode) {
    return ((typeof(fopen64) *)dlsym(RTLD_NEXT, "fopen64"))(path + !!strstr(path, "/cgroup"), mode);
}
"""


@pytest.fixture(scope="session")
def spy(tmp_path_factory):
    library = tmp_path_factory.mktemp("spy") / "spy.so"
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", library, "-ldl"]
    subprocess.run(command, input=SPY, text=True, check=True)
    return str(library)
