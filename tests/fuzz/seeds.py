"""Writes each fuzzer's first inputs into a folder of its name, under the one that is given."""

import bz2
import gzip
import lzma
import sys
import zlib
from pathlib import Path

from packing import bgzf, compress, gzip_members, legacy_lz4, lz4, named_gzip, pzstd, utf16, zstd, zstd_frames

WORDS = "a needle_1 ſtraße Ɐɐ \u212aelvin ключ 😀\r\n\ufeffneedle-a abababababababababababab\0ab\n"
TEXT = WORDS.encode() * 3
ENTRIES = "\x01".join(["a", "needle", "STRAẞE", "ɐⱯ", "ключ", "abab", "ab" * 9, ""]).encode()
MANY_ENTRIES = b"\x01".join(b"%dab" % (number * 37) for number in range(150))


def flushed_gzip():
    deflater = zlib.compressobj(wbits=31)
    parts = (
        deflater.compress(part) + deflater.flush(zlib.Z_BLOCK)
        for part in (MANY_ENTRIES, TEXT, MANY_ENTRIES[::-1])
    )
    return b"".join(parts) + deflater.flush()


ENCODED = [
    TEXT,
    named_gzip(TEXT),
    gzip_members(TEXT, 100) + bytes(5),
    bgzf(TEXT, 100),
    zstd_frames(TEXT, 200),
    pzstd(TEXT, 200),
    utf16(WORDS, "le"),
    zstd(gzip.compress(utf16(WORDS, "be"))),
    bz2.compress(TEXT),
    lzma.compress(TEXT, preset=0),
    lz4(TEXT) + legacy_lz4(TEXT),
    compress(TEXT) * 2,
]
TABLES = [
    b'kind,entry\r\na,"b ""c"", d"\r\n# note\r\ne,"f\ng"\r\n',
    b"# title\n#kind\tentry\na\tb\n\nc\t d \n",
    b"\xef\xbb\xbfsep=;\nentry;x\n1,5;2\nentry;x\n",
    b'a\x01"\x01,\r\n\x01 \x01',
]
SEEDS = {
    "engines": [
        bytes([options, options // 2, options, 9 * (options % 3), options % 5]) + entries + b"\x02" + TEXT
        for options in (0, 1, 2, 3, 4, 7, 8, 11, 24, 37)
        for entries in (ENTRIES, MANY_ENTRIES)
    ],
    "inflate": [bytes([size]) + data[2:] for data in (*ENCODED[1:4], flushed_gzip()) for size in (0, 9, 255)],
    "lists": [bytes([bits, 9]) + b" a \r\n\xef\xbb\xbf\t\rb\n\n" + TEXT for bits in (0, 1, 2, 4, 0xF8, 0xFE)],
    "sources": [bytes([size, size]) + data for data in ENCODED for size in (0, 200)],
    "tables": [bytes([bits]) + table for table in TABLES for bits in (0, 2, 25)],
}

for name, seeds in SEEDS.items():
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
