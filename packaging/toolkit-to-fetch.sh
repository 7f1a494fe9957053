#!/bin/sh
# Prints the version of CUDA whose compiler should be fetched for a build on this machine: 13, 12, or nothing.
# setup.sh and the Python package both go by this, through `make toolkit-to-fetch`.
#
# The arguments are the nvcc that make has found, if any. MANYGREP_CUDA takes the place of the driver.
set -eu

fail() {
    echo "manygrep: $*" >&2
    exit 2
}

# Without a card, nvidia-smi prints a complaint in place of a number. Some containers have only the kernel's word.
driver_version() {
    if command -v nvidia-smi >/dev/null; then
        nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null | sed -n '1s/^\([0-9]\{3,\}\)\..*/\1/p'
    else
        sed -n '1s/.* \([0-9]\{3,\}\)\.[0-9].*/\1/p' /proc/driver/nvidia/version 2>/dev/null || true
    fi
}

newest_cuda_of_driver() {
    driver=$(driver_version)
    if [ "${driver:-0}" -ge 580 ]; then
        echo 13
    elif [ "${driver:-0}" -ge 525 ]; then
        echo 12
    elif [ -n "$driver" ]; then
        echo "manygrep: the NVIDIA driver is version $driver, and the GPU engine needs 525 or later" >&2
    fi
}

case ${MANYGREP_CUDA:-} in
'' | 12 | 13) ;;
*) fail "MANYGREP_CUDA must be 12 or 13, not $MANYGREP_CUDA" ;;
esac

# Whoever sets NVCC has chosen a compiler, or none.
if [ -n "${NVCC+set}" ]; then
    if [ -z "$NVCC" ] && [ -n "${MANYGREP_CUDA:-}" ]; then
        fail "NVCC= asks for a build without the GPU, and MANYGREP_CUDA for one with it; unset one of them"
    fi
    exit 0
fi

wanted=${MANYGREP_CUDA:-$(newest_cuda_of_driver)}
[ -n "$wanted" ] || exit 0

# A driver runs what older compilers make. One that is newer than this script may run newer ones too.
found=0
[ $# = 0 ] || found=$("$@" --version 2>/dev/null | sed -n 's/.*release \([0-9]*\)\..*/\1/p')
if [ "${found:-0}" -lt 12 ] || { [ "$wanted" = 12 ] && [ "$found" -gt 12 ]; }; then
    echo "$wanted"
fi
