"""The audit trail's entries, and the chain of hashes that joins them.

An entry names the hashes of the tips: the entries that no other had named yet. A folder has one tip. Matchers
that share a Milvus collection can journal at the same moment; their entries then share a number, and the
next entry names them all.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import TypeAlias

import msgspec

from passframe.services.matcher.stores.errors import damaged
from passframe.services.matcher.stores.pseudonyms import Pseudonyms

Detail: TypeAlias = dict[str, str | int | float | bool | None]

OWN_ACTOR = "passframe"  # of what a store journals by itself
LOST = "lost"  # the action that stands in for an entry which a salvage could not read
_NAMES_TO_AN_ENTRY = 256  # of each kind: keeps an entry well within a Milvus field
_HASH_DIGITS = 64
_ENDING = b'"}'


class Event(msgspec.Struct, frozen=True):
    """What someone did. The store replaces the ids and digests by keyed hashes."""

    action: str
    actor: str
    people: tuple[str, ...] = ()
    photos: tuple[bytes, ...] = ()  # digests
    detail: Detail = {}  # can never be erased, so it holds no id and no free text
    cases: tuple[str, ...] = ()


class Entry(msgspec.Struct, frozen=True):
    """An event as the journal keeps it."""

    number: int  # from 1; one more than the greatest number among `previous`
    time: str  # ISO 8601, UTC
    actor: str
    action: str
    people: tuple[str, ...] = ()  # pseudonyms
    photos: tuple[str, ...] = ()  # photo ids
    cases: tuple[str, ...] = ()
    detail: Detail = {}
    is_change: bool = False  # whether it was committed with a change, or only tells of a search or a reading
    previous: tuple[str, ...] = ()
    hash: str = ""  # SHA-256 of the entry as compact JSON, with this field empty


class Head(msgspec.Struct, frozen=True):
    """Where a journal ends."""

    number: int = 0
    tips: tuple[str, ...] = ()

    def after(self, entries: Iterable[Entry]) -> "Head":
        number, tips = self.number, set(self.tips)
        for entry in entries:
            number = max(number, entry.number)
            tips.difference_update(entry.previous)
            tips.add(entry.hash)
        return Head(number, tuple(sorted(tips)))


MIGRATION = Event("migrate", OWN_ACTOR, detail={"from_format": 1})

_decoder = msgspec.json.Decoder(Entry)


def chained(
    head: Head, events: Sequence[Event], pseudonyms: Pseudonyms, is_change: bool = True
) -> list[Entry]:
    """The entries that continue the journal with these events. A very wide event takes several."""
    time = datetime.now(UTC).isoformat(timespec="milliseconds")
    entries: list[Entry] = []
    for event in events:
        widest = max(1, len(event.people), len(event.photos), len(event.cases))
        for start in range(0, widest, _NAMES_TO_AN_ENTRY):
            part = slice(start, start + _NAMES_TO_AN_ENTRY)
            entry = Entry(
                number=head.number + len(entries) + 1,
                time=time,
                actor=event.actor,
                action=event.action,
                people=tuple(map(pseudonyms.person, event.people[part])),
                photos=tuple(map(pseudonyms.photo, event.photos[part])),
                cases=event.cases[part],
                detail=event.detail,
                is_change=is_change,
                previous=(entries[-1].hash,) if entries else head.tips,
            )
            entries.append(_hashed(entry))
    return entries


def lost_entry(number: int, before: Sequence[Entry]) -> Entry:
    return _hashed(Entry(number, "", OWN_ACTOR, LOST, previous=tuple(entry.hash for entry in before)))


def line_of(entry: Entry) -> bytes:
    return msgspec.json.encode(entry)


def is_whole(line: bytes) -> bool:
    """Whether the line matches its own hash. This needs no parsing, since the hash comes last."""
    start = len(line) - _HASH_DIGITS - len(_ENDING)
    return line[start:] == hashlib.sha256(line[:start] + _ENDING).hexdigest().encode() + _ENDING


def entry_in(line: bytes) -> Entry:
    if not is_whole(line):
        raise damaged("journal")
    return _decoder.decode(line)


def by_number(entries: Iterable[Entry]) -> Iterator[tuple[int, list[Entry]]]:
    return ((number, list(group)) for number, group in groupby(entries, lambda entry: entry.number))


def follows(entry: Entry, before: Sequence[Entry]) -> bool:
    """Whether it names an entry of the number before its own. A salvage's stand-in cannot be named."""
    return any(other.hash in entry.previous or other.action == LOST for other in before)


def checked_page(entries: Sequence[Entry], after: int, last: int, head: Head) -> tuple[list[Entry], str]:
    """The page and the next token, from the entries numbered `after` to `last`, both included."""
    groups = dict(by_number(entries))
    for number in range(after + 1, last + 1):
        if number not in groups:
            raise damaged("journal")
        if number > 1 and not all(follows(entry, groups.get(number - 1, ())) for entry in groups[number]):
            raise damaged("journal")
    if after < last == head.number and not any(entry.hash in head.tips for entry in groups[last]):
        raise damaged("journal")
    return [entry for entry in entries if entry.number > after], str(last) if last < head.number else ""


def _hashed(entry: Entry) -> Entry:
    return msgspec.structs.replace(entry, hash=hashlib.sha256(line_of(entry)).hexdigest())
