"""The commit record: how far each of a folder's files is valid."""

import secrets
import zlib

import msgspec

from passframe.services.matcher.stores.journal import Head
from passframe.services.matcher.stores.store import FORMAT_VERSION, EncoderId

_CRC_DIGITS = 8


class Extent(msgspec.Struct):
    """Of a record file and its two tables."""

    rows: int = 0  # ever written; a removed row is never used again
    size: int = 0  # of the record file, in bytes
    removed: int = 0  # entries in the table of removals
    erased: int = 0  # of those, how many have been overwritten


class State(msgspec.Struct):
    """Readers share one, so a writer changes a `copy`."""

    encoder: EncoderId
    key: bytes  # of the pseudonyms
    draft: bool = False
    identity: str = msgspec.field(default_factory=lambda: secrets.token_hex(8))  # a backup has its own
    commits: int = 0
    people: int = 0
    photos: Extent = msgspec.field(default_factory=Extent)
    cases: Extent = msgspec.field(default_factory=Extent)
    tombstones: int = 0
    journal: Head = Head()
    journal_size: int = 0
    next_encoder: EncoderId | None = None  # of an unfinished re-encoding
    next_rows: int = 0

    def copy(self) -> "State":
        replace = msgspec.structs.replace
        return replace(self, photos=replace(self.photos), cases=replace(self.cases))

    def line(self) -> bytes:
        content = msgspec.json.encode(self)
        return _crc(content) + content + b"\n"


def state_in(text: bytes) -> State | None:
    """From the first line. None if that fails its check."""
    line = text.partition(b"\n")[0]
    crc, content = line[:_CRC_DIGITS], line[_CRC_DIGITS:]
    return msgspec.json.decode(content, type=State) if content and crc == _crc(content) else None


def _crc(content: bytes) -> bytes:
    """It starts from the format's number, so that it vouches for that too."""
    return b"%08x" % zlib.crc32(content, FORMAT_VERSION)
