"""Compressed data as various tools write it, made without those tools."""

import ctypes
import gzip
import lzma
import struct
import zlib

LIBZSTD = ctypes.CDLL("libzstd.so.1")
LIBZSTD.ZSTD_createCCtx.restype = ctypes.c_void_p
LIBZSTD.ZSTD_compress2.restype = ctypes.c_size_t
ZSTD_CHECKSUM_FLAG = 201
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def portions(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def gzip_members(data, size):
    """What `cat` makes of several gzip files. The cuts fall anywhere, also inside a match."""
    return b"".join(map(gzip.compress, portions(data, size)))


def gzip_member(data, flags, fields):
    header = b"\x1f\x8b\x08" + bytes([flags]) + b"\0\0\0\0\0\x03" + fields
    return header + zlib.compress(data)[2:-4] + struct.pack("<II", zlib.crc32(data), len(data))


def named_gzip(data):
    return gzip_member(data, 0x18, b"original name.txt\0a comment\0")


def short_blocks(data):
    """One member with several blocks for even a small batch."""
    deflater = zlib.compressobj(wbits=31, memLevel=4)
    return deflater.compress(data) + deflater.flush()


def bgzf_block(data):
    size = len(gzip_member(data, 4, bytes(8)))
    return gzip_member(data, 4, struct.pack("<H2sHH", 6, b"BC", 2, size - 1))


def bgzf(data, size):
    return b"".join(map(bgzf_block, [*portions(data, size), b""]))


def zstd(data):
    """One frame, with its size and a checksum."""
    context = ctypes.c_void_p(LIBZSTD.ZSTD_createCCtx())
    LIBZSTD.ZSTD_CCtx_setParameter(context, ZSTD_CHECKSUM_FLAG, 1)
    frame = ctypes.create_string_buffer(2 * len(data) + 100)
    size = LIBZSTD.ZSTD_compress2(
        context, frame, ctypes.c_size_t(len(frame)), data, ctypes.c_size_t(len(data))
    )
    LIBZSTD.ZSTD_freeCCtx(context)
    assert size <= len(frame)
    return frame.raw[:size]


def zstd_frames(data, size):
    return b"".join(map(zstd, portions(data, size)))


def skippable_frame(contents):
    return struct.pack("<II", 0x184D2A50, len(contents)) + contents


def pzstd(data, size):
    """Each frame follows a skippable one that holds its size."""
    frames = map(zstd, portions(data, size))
    return b"".join(skippable_frame(struct.pack("<I", len(frame))) + frame for frame in frames)


def long_zstd(data):
    """As `zstd --long=31` writes to a pipe: a window of 2 GiB and no size. The blocks are stored."""
    blocks = [(len(portion) << 3).to_bytes(3, "little") + portion for portion in portions(data, 1 << 17)]
    return ZSTD_MAGIC + bytes([0, (31 - 10) << 3]) + b"".join(blocks) + b"\x01\0\0"


def lzip(data):
    options = {"id": lzma.FILTER_LZMA1, "preset": 0, "dict_size": 1 << 16}
    body = b"LZIP\x01\x10" + lzma.compress(data, lzma.FORMAT_RAW, filters=[options])
    return body + struct.pack("<IQQ", zlib.crc32(data), len(data), len(body) + 20)


def lz4(data):
    """One frame of linked blocks, with a checksum."""
    frame = ctypes.create_string_buffer(2 * len(data) + 100)
    preferences = struct.pack("<III", 0, 0, 1) + bytes(100)
    size = ctypes.CDLL("liblz4.so.1").LZ4F_compressFrame(
        frame, ctypes.c_size_t(len(frame)), data, ctypes.c_size_t(len(data)), preferences
    )
    assert size > 0
    return frame.raw[:size]


def legacy_lz4(data):
    parts = [b"\x02\x21\x4c\x18"]
    for portion in portions(data, 8 << 20):
        block = ctypes.create_string_buffer(2 * len(portion) + 100)
        size = ctypes.CDLL("liblz4.so.1").LZ4_compress_default(portion, block, len(portion), len(block))
        parts.append(struct.pack("<I", size) + block.raw[:size])
    return b"".join(parts)


def compress(data):
    """LZW as in a .Z file. The table is never cleared, so the codes widen only after whole groups of eight."""
    strings, codes, string = {bytes([byte]): byte for byte in range(256)}, [], b""
    for byte in portions(data, 1):
        if string + byte not in strings:
            codes.append(strings[string])
            if len(strings) + 1 < 1 << 16:
                strings[string + byte] = len(strings) + 1
            string = b""
        string += byte
    codes += [strings[string]] if string else []
    bits = "".join(
        f"{code:0{min((256 + index).bit_length(), 16)}b}"[::-1] for index, code in enumerate(codes)
    )
    return b"\x1f\x9d\x90" + int(bits[::-1] or "0", 2).to_bytes(-(-len(bits) // 8), "little")


def utf16(text, order):
    return ("\ufeff" + text).encode(f"utf-16-{order}")


def flip(data, index):
    damaged = bytearray(data)
    damaged[index] ^= 0x55
    return bytes(damaged)
