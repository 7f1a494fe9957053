"""What a running program has used."""

import re
import sys
from pathlib import Path

from command import Command

MIB, GIB = 1 << 20, 1 << 30

# A child's peak starts at its parent's size, so a small process stands between it and the tests.
PEAK_PRINTER = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
with open("peak", "w") as file:
    file.write(str(usage.ru_maxrss))
sys.exit(os.waitstatus_to_exitcode(status))
"""


def measure(command, arguments, **options):
    """The result, and the most memory that the program held, in bytes."""
    flags = ["-S", "-c", PEAK_PRINTER, command.program, *command.flags]
    result = Command(sys.executable, flags, command.folder)(arguments, **options)
    return result, int((command.folder / "peak").read_text()) << 10


def bytes_read(process):
    """By all of its threads, from any descriptor."""
    return int(re.search(r"rchar: (\d+)", Path(f"/proc/{process.pid}/io").read_text())[1])
