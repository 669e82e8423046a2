"""BER-TLV through asn1crypto, with tags written as the standards print them: 0x7F61, 0xA1.

Readers ask for the tags that they know, so extensions are skipped unread, however deeply they nest.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from asn1crypto import core, parser

MAX_ELEMENTS = 20_000  # every landmark that 39794-5 names, given in 3D, comes to about 3,500
# asn1crypto takes quadratic time over an endless tag, and scans an indefinite length, which DER forbids.
_TAG = re.compile(rb"([\x1f\x3f\x5f\x7f\x9f\xbf\xdf\xff][\x80-\xff]{0,2}[\x00-\x7f]|"
                  rb"[^\x1f\x3f\x5f\x7f\x9f\xbf\xdf\xff])[^\x80]")  # fmt: skip
_INTEGER_BYTES = 8


@dataclass(frozen=True)
class Node:
    """An element's value, as a span of the file. One that is absent is empty and false."""

    tag: int
    _file: bytes
    _start: int
    _end: int
    _visited: Iterator[int]  # counts the whole file's elements

    @classmethod
    def root(cls, file: bytes) -> "Node":
        """The file's first element. Chips pad their files, so what follows it is ignored."""
        return cls(0, file, 0, len(file), count())._child_at(0)

    def __bool__(self) -> bool:
        return self._end > self._start

    @property
    def value(self) -> bytes:
        return self._file[self._start : self._end]

    @cached_property
    def children(self) -> list["Node"]:
        children, offset = [], self._start
        while offset < self._end:
            children.append(self._child_at(offset))
            offset = children[-1]._end
        return children

    def at(self, *path: int) -> "Node":
        """The first child with the path's first tag, and so on down."""
        node, absent = self, Node(0, b"", 0, 0, self._visited)
        for tag in path:
            node = next((child for child in node.children if child.tag == tag), absent)
        return node

    def number(self, *path: int) -> int | None:
        value = self.at(*path).value
        if len(value) > _INTEGER_BYTES:
            raise ValueError(f"a number takes {len(value):,} bytes")
        return int.from_bytes(value, signed=True) if value else None

    def _child_at(self, offset: int) -> "Node":
        if next(self._visited) > MAX_ELEMENTS:
            raise ValueError(f"it has more than {MAX_ELEMENTS:,} elements")
        if not (header := _TAG.match(self._file, offset, self._end)):
            raise ValueError(f"there is no tag with a definite length at byte {offset:,}")
        # The public `parse` takes no offset, and would copy the image once for each element around it.
        start, end = parser._parse(self._file, self._end, offset, lengths_only=True)
        return Node(int.from_bytes(header[1]), self._file, start, end, self._visited)


def element(tag: int, *parts: bytes) -> bytes:
    """Nothing where the parts are empty, which is how an optional field is left out."""
    if not (value := b"".join(parts)):
        return b""
    lead, number = (tag >> 8, tag & 0x7F) if tag > 0xFF else (tag, tag & 0x1F)
    encoded: bytes = parser.emit(lead >> 6, lead >> 5 & 1, number, value)
    return encoded


def nested(path: tuple[int, ...], *parts: bytes) -> bytes:
    return element(path[0], nested(path[1:], *parts)) if path else b"".join(parts)


def integer(tag: int, value: int | None) -> bytes:
    return b"" if value is None else element(tag, core.Integer(value).contents)
