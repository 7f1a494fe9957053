"""Archives of a dict from names to contents. cpio and 7z are written here, from their descriptions."""

import io
import lzma
import struct
import tarfile
import zipfile
import zlib


def tar(members, mode="w", **options):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode=mode, **options) as writer:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            writer.addfile(entry, io.BytesIO(data))
    return archive.getvalue()


class Unseekable(io.BytesIO):
    def seek(self, *_):
        raise OSError


def zip_of(members, method=zipfile.ZIP_DEFLATED, piped=False):
    """Written to a pipe, a member's sizes come only after its data."""
    archive = Unseekable() if piped else io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as writer:
        for name, data in members.items():
            writer.writestr(zipfile.ZipInfo(name), data, method)
    return archive.getvalue()


def padded(data, unit):
    return data + bytes(-len(data) % unit)


def cpio(members, kind="newc"):
    parts = []
    for number, (name, data) in enumerate([*members.items(), ("TRAILER!!!", b"")], 1):
        path = name.encode() + b"\0"
        if kind == "odc":
            header = b"070707%06o%06o%06o%012o%06o%06o%011o" % (0, number, 0o100644, 0, 1, 0, 0)
            parts += [header + b"%06o%011o" % (len(path), len(data)) + path, data]
        elif kind == "bin":
            words = (0o70707, 0, number, 0o100644, 0, 0, 1, 0, 0, 0, len(path), *divmod(len(data), 1 << 16))
            parts += [padded(struct.pack("<13H", *words) + path, 2), padded(data, 2)]
        else:
            total = sum(data) % (1 << 32) if kind == "crc" else 0
            fields = (number, 0o100644, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(path), total)
            magic = b"070702" if kind == "crc" else b"070701"
            parts += [padded(magic + b"".join(b"%08X" % each for each in fields) + path, 4), padded(data, 4)]
    return padded(b"".join(parts), 512)


def number_7z(value):
    return bytes([value]) if value < 0x80 else b"\xff" + struct.pack("<Q", value)


def seven_zip(members):
    """One solid block of LZMA2. No member may be empty."""
    contents = list(members.values())
    text = b"".join(contents)
    packed = lzma.compress(text, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2, "preset": 0}])
    names = b"\0" + "".join(f"{name}\0" for name in members).encode("utf-16-le")
    directory = b"".join(
        [
            b"\x01\x04\x06\0\x01\x09" + number_7z(len(packed)) + b"\0",
            b"\x07\x0b\x01\0\x01\x21\x21\x01\x10\x0c" + number_7z(len(text)) + b"\0",
            b"\x08\x0d" + number_7z(len(contents)),
            b"\x09" + b"".join(number_7z(len(data)) for data in contents[:-1]),
            b"\x0a\x01" + b"".join(struct.pack("<I", zlib.crc32(data)) for data in contents) + b"\0\0",
            b"\x05" + number_7z(len(contents)) + b"\x11" + number_7z(len(names)) + names + b"\0\0",
        ]
    )
    place = struct.pack("<QQI", len(packed), len(directory), zlib.crc32(directory))
    return b"7z\xbc\xaf\x27\x1c\0\x04" + struct.pack("<I", zlib.crc32(place)) + place + packed + directory
