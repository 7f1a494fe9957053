#!/usr/bin/env bash
# On Debian or Ubuntu: installs what is missing, builds manygrep, and searches a small sample with it.
set -euo pipefail
cd "$(dirname "$0")"

BUILD=${BUILD:-build}
PYTHON_LINTERS=(ruff==0.16.9 mypy==2.3.0 numpy)
PYTHON_TEST_PACKAGES=(numpy pyarrow pandas polars distributed)
TOOLKIT_PACKAGES=(cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-static cuda-cccl)
declare -A TOOLKIT_VERSIONS=([12]=12.9 [13]=13.0)

usage() {
    cat <<'END'
Usage: ./setup.sh [--tests] [--lint] [--cuda=12|13] [--no-build]
  --tests      also install what `make test` needs
  --lint       also install what `make lint` needs
  --cuda=N     build for a GPU with CUDA N, though this machine may have none
  --no-build   only install
Where NVIDIA's driver has no CUDA compiler to suit it, one is fetched into build/cuda.
END
}

fail() {
    echo "setup.sh: $*" >&2
    exit 2
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "needs root or sudo to run: $*"
    fi
}

is_installed() {
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

is_available() {
    LC_ALL=C apt-cache policy "$1" | grep 'Candidate: [0-9]' >/dev/null
}

install_packages() {
    command -v apt-get >/dev/null || fail "knows only apt; docs/installing.md lists what to install by hand"
    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    as_root apt-get -qq update || echo "setup.sh: some package lists are stale; trying with those at hand" >&2
    local wanted=()
    for package in "${missing[@]}"; do
        # Older releases have libFuzzer in clang's own package.
        if [[ $package != libclang-rt-dev ]] || is_available "$package"; then
            wanted+=("$package")
        fi
    done
    [ ${#wanted[@]} -gt 0 ] || return 0
    echo "Installing ${wanted[*]}"
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${wanted[@]}"
}

install_python_linters() {
    [ -x "$BUILD/linters/bin/pip" ] || /usr/bin/python3 -m venv "$BUILD/linters"
    "$BUILD/linters/bin/pip" install --quiet --disable-pip-version-check "${PYTHON_LINTERS[@]}"
}

install_python_test_packages() {
    [ -x "$BUILD/test-python/bin/pip" ] || /usr/bin/python3 -m venv --system-site-packages "$BUILD/test-python"
    "$BUILD/test-python/bin/pip" install --quiet --disable-pip-version-check "${PYTHON_TEST_PACKAGES[@]}"
}

fetch_toolkit_with_conda() {
    local client=$1 cuda=$2 folder=$3
    "$client" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
        "cuda-version=${TOOLKIT_VERSIONS[$cuda]}" "${TOOLKIT_PACKAGES[@]}"
}

fetch_toolkit_with_pip() {
    local folder=$1 python=$BUILD/cuda-python
    install_packages python3-venv
    /usr/bin/python3 -m venv --clear "$python" &&
        "$python/bin/pip" install --quiet --disable-pip-version-check -r packaging/toolkit-requirements.txt &&
        mv "$python"/lib/python3*/site-packages/nvidia/cu13 "$folder" &&
        rm -r "$python"
}

# Only where the driver, or --cuda, has no compiler to suit it. make then finds the one in this folder.
fetch_toolkit() {
    local cuda client folder
    cuda=$(make --silent --no-print-directory BUILD="$BUILD" toolkit-to-fetch)
    [ -n "$cuda" ] || return 0
    client=$(command -v micromamba || command -v mamba || command -v conda || true)
    if [ -z "$client" ] && [ "$cuda" = 12 ]; then
        local lack="fetching the compiler for CUDA 12 needs micromamba, mamba or conda; install one and run this again"
        [ -z "${MANYGREP_CUDA:-}" ] || fail "$lack"
        echo "setup.sh: this build will not use the GPU: $lack" >&2
        return
    fi
    folder=$(realpath -m "$BUILD/cuda")
    echo "Fetching NVIDIA's compiler for CUDA $cuda into $BUILD/cuda. It comes under NVIDIA's licence."
    rm -rf "$folder"
    if [ -n "$client" ]; then
        fetch_toolkit_with_conda "$client" "$cuda" "$folder" && return
    else
        fetch_toolkit_with_pip "$folder" && return
    fi
    rm -rf "$folder"
    fail "could not fetch the compiler; NVCC= ./setup.sh builds for the CPU only"
}

search_sample() {
    local command=("$BUILD/manygrep" -n -f data/sample/words.txt data/sample/log.txt)
    printf '\n$ %s\n' "${command[*]}"
    "${command[@]}"
    printf '\n$ %s\n' "$BUILD/manygrep --list-devices"
    # A machine without a GPU is set up all the same, and the message says what is missing.
    "$BUILD/manygrep" --list-devices || true
}

packages=(build-essential zlib1g-dev libzstd-dev liblzma-dev libbz2-dev liblz4-dev libarchive-dev
    libutf8proc-dev libpcre2-dev)
tests=false
lint=false
build=true
for argument in "$@"; do
    case $argument in
    --tests)
        packages+=(python3-pytest python3-pytest-xdist groff-base)
        packages+=(openmpi-bin parallel)
        [ "$(uname -m)" != x86_64 ] || packages+=(libhyperscan-dev)
        packages+=(dict-gcide wamerican wamerican-insane git pkg-config cmake clang libclang-rt-dev)
        packages+=(python3-dev python3-venv)
        tests=true
        ;;
    --lint)
        packages+=(clang-format clang-tidy shellcheck python3-venv python3-dev)
        lint=true
        ;;
    --cuda=12 | --cuda=13) export MANYGREP_CUDA=${argument#*=} ;;
    --no-build) build=false ;;
    -h | --help)
        usage
        exit
        ;;
    *)
        usage >&2
        fail "unknown argument $argument"
        ;;
    esac
done

install_packages "${packages[@]}"
fetch_toolkit
if $tests; then
    install_python_test_packages
fi
if $lint; then
    install_python_linters
fi
if $build; then
    echo "Building in $BUILD/. With nvcc, the first time takes a few minutes."
    make --silent --jobs="$(nproc)" BUILD="$BUILD"
    search_sample
fi
