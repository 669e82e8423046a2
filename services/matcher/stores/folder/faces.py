"""A record of faces.bin: a CRC-32 of the head and the id; the head; the id; the portrait."""

import os
import struct
import zlib
from typing import BinaryIO

import msgspec

from passframe.services.matcher.requests import MAX_ID_BYTES
from passframe.services.matcher.stores.store import Record

_CRC_BYTES = 4
_HEAD = struct.Struct("<q32sI")  # when enrolled, the photo's SHA-256, the portrait's CRC-32
_PORTRAIT_HEAD = struct.Struct("<4xHI")  # the number of 4-byte mesh points, and the JPEG's length
_SKIPPING_BYTES = 2**16
BEFORE_ID = _CRC_BYTES + _HEAD.size


class Face(msgspec.Struct, gc=False):  # quick to make, since a search reads a hundred
    id: str
    digest: bytes
    enrolled_at: int
    portrait: bytes | None  # empty unless it was asked for; None if it is damaged


def face_record(record: Record) -> bytes:
    head = _HEAD.pack(record.enrolled_at, record.digest, zlib.crc32(record.portrait)) + record.id.encode()
    return zlib.crc32(head).to_bytes(_CRC_BYTES, "little") + head + record.portrait


def read_face(file: BinaryIO, offset: int, id_bytes: int, size: int, portrait: bool) -> Face | None:
    """None if the head or the id is damaged."""
    split = BEFORE_ID + id_bytes
    content = os.pread(file.fileno(), size if portrait else split, offset)
    if not _has_head(content, split):
        return None
    when, digest, portrait_crc = _HEAD.unpack_from(content, _CRC_BYTES)
    whole = not portrait or zlib.crc32(content[split:]) == portrait_crc
    return Face(content[BEFORE_ID:split].decode(), digest, when, content[split:] if whole else None)


def next_face(file: BinaryIO, offset: int, end: int) -> tuple[int, int, int] | None:
    """The offset, the id's length and the size of the record that comes next, after any erased ones.

    This is for records that no table lists. The id's length is the one that fits the CRC.
    """
    first = offset
    while (chunk := os.pread(file.fileno(), _SKIPPING_BYTES, first)) and not chunk.strip(b"\0"):
        first += len(chunk)
    first += len(chunk) - len(chunk.lstrip(b"\0"))
    for start in range(max(offset, first - _CRC_BYTES), first + 1):  # the CRC may start with zeros
        content = os.pread(file.fileno(), BEFORE_ID + MAX_ID_BYTES + _PORTRAIT_HEAD.size, start)
        for split in range(BEFORE_ID + 1, len(content) - _PORTRAIT_HEAD.size + 1):
            if _has_head(content, split):
                points, jpeg_bytes = _PORTRAIT_HEAD.unpack_from(content, split)
                size = split + _PORTRAIT_HEAD.size + 4 * points + jpeg_bytes
                return (start, split - BEFORE_ID, size) if start + size <= end else None
    return None


def _has_head(content: bytes, split: int) -> bool:
    crc = int.from_bytes(content[:_CRC_BYTES], "little")
    return len(content) >= split and crc == zlib.crc32(content[_CRC_BYTES:split])
