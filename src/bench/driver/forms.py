"""A text in the compressed forms that people store, at each compressor's usual level."""

from __future__ import annotations

import os
import shutil
import struct
import subprocess
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from results import KIB, MIB

PIECE = 4 * MIB  # for one thread
WINDOW = 32 * KIB
BGZF_BLOCK = 65280
SMALL_FILE, MOST_SMALL_FILES = 100_000, 20_000
GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\x03"
BGZF_HEADER = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"


def read(text: Path, start: int, size: int) -> bytes:
    with text.open("rb") as file:
        return os.pread(file.fileno(), size, start)


def in_threads(work: Callable[[int], bytes], numbers: range) -> Iterator[bytes]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        yield from pool.map(work, numbers)


def deflate(data: bytes, window: bytes = b"", ending: int = zlib.Z_FINISH) -> bytes:
    deflater = zlib.compressobj(wbits=-zlib.MAX_WBITS, zdict=window)
    return deflater.compress(data) + deflater.flush(ending)


def trailer(crc: int, size: int) -> bytes:
    return struct.pack("<II", crc, size % (1 << 32))


def gzip(data: bytes) -> bytes:
    return GZIP_HEADER + deflate(data) + trailer(zlib.crc32(data), len(data))


def zstd(data: bytes) -> bytes:
    return subprocess.run(["zstd"], input=data, stdout=subprocess.PIPE, check=True).stdout


def write_member(text: Path, folder: Path) -> None:
    """As pigz does it: each piece copies from the one before, so the whole is one ordinary stream."""

    def piece(start: int) -> bytes:
        window = read(text, start - WINDOW, WINDOW) if start else b""
        return deflate(read(text, start, PIECE), window, zlib.Z_SYNC_FLUSH)

    size, crc = text.stat().st_size, 0
    starts = range(0, size, PIECE)
    with (folder / "text.gz").open("wb") as file:
        file.write(GZIP_HEADER)
        for index, encoded in enumerate(in_threads(piece, starts)):
            file.write(encoded)
            crc = zlib.crc32(read(text, starts[index], PIECE), crc)
        file.write(deflate(b"") + trailer(crc, size))


def write_bgzf(text: Path, folder: Path) -> None:
    def block(start: int) -> bytes:
        rest = gzip(read(text, start, BGZF_BLOCK))[len(GZIP_HEADER) :]
        return BGZF_HEADER + struct.pack("<H", len(BGZF_HEADER) + 1 + len(rest)) + rest

    with (folder / "text.gz").open("wb") as file:
        file.writelines(in_threads(block, range(0, text.stat().st_size + BGZF_BLOCK, BGZF_BLOCK)))


def write_files(text: Path, folder: Path, count: int, size: int, encode: Callable[[bytes], bytes]) -> None:
    """The files are cut between lines, so together they give the counts of the text that they cover."""

    def line_start(at: int) -> int:
        return at + read(text, at - 1, 16 * KIB).find(b"\n") if 0 < at < text.stat().st_size else at

    def encoded(index: int) -> bytes:
        start = line_start(index * size)
        return encode(read(text, start, line_start((index + 1) * size) - start))

    for index, data in enumerate(in_threads(encoded, range(count))):
        (folder / f"{index:05}.{'gz' if encode is gzip else 'zst'}").write_bytes(data)


def write_form(form: str, text: Path, folder: Path) -> None:
    size = text.stat().st_size
    if form == "gz":
        write_member(text, folder)
    elif form == "bgzf":
        write_bgzf(text, folder)
    elif form == "gz-small":
        write_files(text, folder, -(-size // SMALL_FILE), SMALL_FILE, gzip)
    elif form in ("gz-64", "zst-64"):
        write_files(text, folder, 64, -(-size // 64), gzip if form == "gz-64" else zstd)
    else:
        threads = ["-T0"] if form == "zst" else []
        subprocess.run([WRITERS[form], "-q", *threads, str(text), "-o", str(folder / "text.zst")], check=True)


# The program that each form needs, if any.
WRITERS = {
    "gz": "",
    "bgzf": "",
    "gz-64": "",
    "gz-small": "",
    "pzstd": "pzstd",
    "zst-64": "zstd",
    "zst": "zstd",
}


def provide(form: str, text: Path) -> Path:
    """A folder with the text in that form. It is kept until the text is written again."""
    folder = text.with_name(f"{text.name}-as-{form}")
    if folder.exists() and folder.stat().st_mtime >= text.stat().st_mtime:
        return folder
    draft = folder.with_name(f"{folder.name}.new")
    for stale in folder, draft:
        shutil.rmtree(stale, ignore_errors=True)
    draft.mkdir()
    # In another process, because this one's peak memory is the least that its children can show.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_form, form, text, draft).result()
    return draft.replace(folder)
