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
JSON_LINES = [
    rb'{"a": {"b": ["x\n\u00e9\ud83d\ude00\ud83d\u0000", -1.5e+3, true]}, "a.b": null, "": {"\u0062": NaN}}',
    b' [{"b": "%s\\"\\\\"}, {}, [], false, -Infinity, 0]\r' % (b"0123456789" * 7),
    b"[" * 2000 + b"]" * 2000,
]
FASTA = b"\xef\xbb\xbf>a first\r\nAC> \r\n\r\nG\0T\r\n\n>\n>b\tc\nACGTU\n\xef\xbb\xbf>d\nAC"
FASTQ = b"@a first\r\nACG\r\n+a\r\n@+I\r\n\n@\n\n+\n\n\xef\xbb\xbf@b\n+C\n+\n+I\n@c\n@\0\n+\n@I\n@d\nA\n+\n@"
UNUSUAL = "é\u0323 ≠\u2000각\u05bc\u0301\u05b0\u034f\u0f73\U0001d160\0 , a -\t b".encode() + b"\xff\xc3"
FEEDS = [
    "[Adblock Plus]\n! note\n||a.example^\n@@||b.example^$script\nc.example##.ad\n",
    "\ufeff# title\r\n127.0.0.1 localhost.localdomain\r::1 ip6-localhost\n0.0.0.0 a.example\tb.example#c\n",
    'hxxps[://]a[.]b(.)c[dot]d/?e=hxxp://f\n192.0.2.0/24 ; SBL1\n\u00a02001:db8::1\t12\n"a","b"\na.b,c',
]
HOSTS = [
    "例.example\x01a.中国\x02see例.example a.中国x",
    "bad.example\x01*.a.b\x01A.B.\x01/x.php\x02cdn.BAD.example. c.a.b x-bad.example %2Fa.b-> \\n/x.php 的a.b",
    "10.0.0.0/8\x0110.1.2.0/23\x0110.1.2.3\x0110.1.\x0210.1.2.3 10.1.3.255.443 1.10.0.0.1 ::ffff:10.0.0.1",
    "2001:db8::/32\x01::/16\x012001::1\x01fe80::/10\x022001:0DB8::1 ::1.2.3.4 [2001:0:0::1]:80 fe80:0:0:0:0:0:0:1:22",
]
# The syntax, as the fuzzer numbers them, some expressions, and a text.
EXPRESSIONS = [
    (0, [r"\(ab*\)\{1,2\}c\1\|^*x$", r"\<[[:alpha:]é-ü]\+\>\W"], "ababcab *x\n*x\nçé-\udcffab."),
    (1, ["(pre)?[0-9]{3,}z|(a|ab)(c|bcd)+$", r"[^]a-]\b.\s*key"], "pre1234z abcd\n12z é ſkey\nb- key"),
    (2, [r"(?i)[\w.-]{0,9}?(?:key|straße)\s*=\K\x{61}+"], "a.\u212aey =aA STRAẞE=a\nkey="),
    (2, [r"(?x) a \Qb.\E{2} (?#c) [^\d\pL] # d", r"(?<=\d)(?<n>x|yy)*+\k<n>?z(?!a)"], "ab..- 1xyyz 2za"),
    (2, [r"^\h?(?>one|[a-f]{8})(?1)?(two)\b", r"(?m)\Ab\R|\012\cA[[:^upper:]]"], " onetwo\nabcdefabtwotwo"),
]
SEEDS = {
    "engines": [
        bytes([options, options // 2, options, 9 * (options % 3), options % 5]) + entries + b"\x02" + TEXT
        for options in (0, 1, 2, 3, 4, 7, 8, 11, 24, 37)
        for entries in (ENTRIES, MANY_ENTRIES)
    ]
    + [bytes([8, 1, 0, 0, 0]) + b"\x02one\n\n\ntwo\n"],  # whole lines, no entry, and empty lines
    "expressions": [
        bytes([syntax + flags]) + "\x02".join(["\x01".join(entries), text]).encode(errors="surrogateescape")
        for syntax, entries, text in EXPRESSIONS
        for flags in (0, 4, 12, 20, 36)
    ],
    "feeds": [feed.encode() for feed in FEEDS],
    "hosts": [each.encode() for each in HOSTS],
    "inflate": [bytes([size]) + data[2:] for data in (*ENCODED[1:4], flushed_gzip()) for size in (0, 9, 255)],
    "json": [bytes([paths]) + line for line in JSON_LINES for paths in (0, 1, 2, 12, 63)],
    "lists": [bytes([bits, 9]) + b" a \r\n\xef\xbb\xbf\t\rb\n\n" + TEXT for bits in (0, 1, 2, 4, 0xF8, 0xFE)],
    "normal": [bytes([parts]) + UNUSUAL + b" the -  end!" * 9 + TEXT[:70] for parts in range(8)],
    "record_lists": [
        bytes([bits, 3]) + data for bits in range(4) for data in (FASTA, b"\n".join(JSON_LINES[:2]), ENTRIES)
    ],
    "sequences": [
        bytes([2 * fields + is_fastq, size]) + data
        for is_fastq, data in enumerate([FASTA, FASTQ])
        for fields in (3, 6)
        for size in (0, 7, 40)
    ],
    "sources": [bytes([size, size]) + data for data in ENCODED for size in (0, 200)],
    "tables": [bytes([bits]) + table for table in TABLES for bits in (0, 2, 25)],
}

for name, seeds in SEEDS.items():
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
