"""A program that searches a text of zeros, long enough to gain from a GPU, with each of two lists.

It prints the warnings. A signal ends a search after a while, longer each time, until one has warned.
"""

import mmap
import signal
import warnings

import manygrep

MAP_NORESERVE = 0x4000
text = mmap.mmap(-1, 1 << 38, mmap.MAP_PRIVATE | MAP_NORESERVE, mmap.PROT_READ)
signal.signal(signal.SIGALRM, signal.default_int_handler)


def search_for(seconds, words):
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        words.tally(text)
    except KeyboardInterrupt:
        words.tally(bytes(100_000))


with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    first, seconds = manygrep.List(["needle"], threads=1), 0.1
    while not caught and seconds < 60:
        search_for(seconds, first)
        seconds *= 2
    search_for(0.1, manygrep.List(["needle"], threads=1))
for warning in caught:
    print(warning.category.__name__, warning.filename == __file__, warning.message)
