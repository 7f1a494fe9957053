"""The part of NVIDIA's driver that counts the cards, for a program to load in place of the machine's own."""

from programs import run

SOURCE = """
#include <stdlib.h>
int nvmlInit_v2(void) { return 0; }
int nvmlShutdown(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = atoi(getenv("MOCK_CARDS")); return 0; }
"""


def with_one_card(folder):
    """The environment of a machine with one card."""
    run("cc", "-shared", "-fPIC", "-x", "c", "-", "-o", folder / "libnvidia-ml.so.1", input=SOURCE)
    return {"LD_LIBRARY_PATH": str(folder), "MOCK_CARDS": "1", "CUDA_VISIBLE_DEVICES": "0"}
