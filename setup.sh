#!/usr/bin/env bash
# On Debian or Ubuntu: installs what is missing, builds manygrep, and searches a small sample with it.
set -euo pipefail
cd "$(dirname "$0")"

BUILD=${BUILD:-build}
PYTHON_LINTERS=(ruff==0.16.9 mypy==2.3.0 numpy)
PYTHON_TEST_PACKAGES=(numpy pyarrow pandas polars distributed)

usage() {
    cat <<'END'
Usage: ./setup.sh [--tests] [--lint] [--no-build]
  --tests      also install what `make test` needs
  --lint       also install what `make lint` needs
  --no-build   only install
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
    command -v apt-get >/dev/null || fail "knows only apt; docs/building.md lists what to install by hand"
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
