"""A folder's cases. A record is a CRC-32 and the case in MessagePack; it has a row for each of its people."""

import os
import zlib
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import msgspec
import numpy as np

from passframe.services.matcher.stores.folder.files import Files, UnreadableError
from passframe.services.matcher.stores.folder.record_file import RecordFile
from passframe.services.matcher.stores.folder.state import State
from passframe.services.matcher.stores.folder.table import Entries, Rows
from passframe.services.matcher.stores.folder.tag_index import tags_of
from passframe.services.matcher.stores.pseudonyms import CASE_ID, Pseudonyms
from passframe.services.matcher.stores.store import Case

_FIELDS = [("tag", "<u8"), ("case", "<u8"), ("rank", "<f8"), ("is_open", "<u4")]
_CRC_BYTES = 4


def read_case(file: BinaryIO, offset: int, size: int) -> Case | None:
    """None if it is damaged."""
    record = os.pread(file.fileno(), size, offset)
    content = record[_CRC_BYTES:]
    return msgspec.msgpack.decode(content, type=Case) if content and record == _record(content) else None


class Cases:
    def __init__(self, files: Files) -> None:
        self.file = RecordFile(files, "cases.bin", "case", _FIELDS)
        self._files = files

    def ids(self, state: State, is_open: bool | None, people: Sequence[str] | None) -> list[str]:
        listing = self.file.listing(state.cases)
        entries, chosen = listing.entries, listing.is_live(slice(None))
        if is_open is not None:
            chosen &= entries["is_open"] == is_open
        if people is not None:
            chosen &= np.isin(entries["tag"], tags_of(map(Pseudonyms(state.key).person, people)))
        cases, ranks = entries["case"][chosen], entries["rank"][chosen]
        return [f"{case:016x}" for case in dict.fromkeys(cases[np.lexsort((cases, ranks))].tolist())]

    def read(self, state: State, ids: Sequence[str]) -> list[Case]:
        entries = self.file.rows.first(state.cases.rows)[self._rows(state, ids)]
        found = {}
        with self._files.open(self.file.name) as file:
            for offset, size in set(entries[["offset", "size"]].tolist()):
                if (case := read_case(file, offset, size)) is None:
                    raise UnreadableError(self.file.name)
                found[case.id] = case
        return [found[case] for case in ids if case in found]

    def remove(self, state: State, ids: Sequence[str]) -> None:
        self.file.remove(state.cases, self._rows(state, ids))

    def append(self, state: State, cases: Sequence[Case]) -> None:
        owners = np.repeat(np.arange(len(cases)), [len(case.people) for case in cases])
        people = (person for case in cases for person in case.people)
        entries = np.zeros(len(owners), self.file.rows.dtype)
        entries["tag"] = tags_of(map(Pseudonyms(state.key).person, people))
        entries["case"] = _numbers(case.id for case in cases)[owners]
        entries["rank"] = np.array([case.rank for case in cases])[owners]
        entries["is_open"] = np.array([case.is_open for case in cases])[owners]
        records = [_record(msgspec.msgpack.encode(case)) for case in cases]
        self.file.append(state.cases, records, entries, owners)

    def _rows(self, state: State, ids: Sequence[str]) -> Rows:
        listing = self.file.listing(state.cases)
        rows = np.flatnonzero(np.isin(listing.entries["case"], _numbers(filter(CASE_ID.fullmatch, ids))))
        return rows[listing.is_live(rows)]


def _numbers(ids: Iterable[str]) -> Entries:
    return np.array([int(case, 16) for case in ids], np.uint64)


def _record(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CRC_BYTES, "little") + content
