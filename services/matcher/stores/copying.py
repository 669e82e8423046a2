"""Copies a gallery that may be in use. The copy is the gallery at one moment, with its journal up to then."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from passframe.services.matcher.stores.journal import Entry
from passframe.services.matcher.stores.locations import Location, site_at
from passframe.services.matcher.stores.pseudonyms import Pseudonyms
from passframe.services.matcher.stores.store import (
    PAGE_SIZE,
    Change,
    Draft,
    KeptEncoder,
    Store,
    id_pages,
    require_encoder,
)


@contextmanager
def drafting(location: Location, encoder: KeptEncoder, pseudonyms: Pseudonyms) -> Iterator[Draft]:
    """A new gallery, which is published if the block ends well and is otherwise removed."""
    draft = site_at(location).new_draft(encoder, pseudonyms)
    try:
        yield draft
    except BaseException:
        draft.destroy()
        raise
    draft.publish()


def copy_store(source: Store, destination: Location) -> Iterator[int]:
    """Yield the people done at each step. Deleted photos leave no gap in the copy."""
    with drafting(destination, source.kept_encoder(), source.pseudonyms) as copy:
        started = _settled_length(source)
        for ids in id_pages(source.page):
            _copy_people(source, copy, ids)
            yield len(ids)
        _copy_cases(source, copy, source.case_ids())
        # The journal tells what changed meanwhile. Writers wait only for the second, short round.
        nearly = _settled_length(source)
        _catch_up(source, copy, started, nearly)
        with source.locked():
            last = source.journal_length()
            _catch_up(source, copy, nearly, last)
            tombstones = source.tombstones()
        copy.absorb(Change(), tombstones=tombstones)
        for entries in _journal_pages(source, 0, last):
            copy.absorb(Change(), entries)


def _settled_length(source: Store) -> int:
    """With no change under way, so that every later change has a greater number."""
    with source.locked():
        return source.journal_length()


def _journal_pages(source: Store, after: int, last: int) -> Iterator[list[Entry]]:
    for start in range(after, last, PAGE_SIZE):
        yield list(takewhile(lambda entry: entry.number <= last, source.journal(str(start), PAGE_SIZE)[0]))


def _catch_up(source: Store, copy: Draft, after: int, last: int) -> None:
    for page in _journal_pages(source, after, last):
        entries = [entry for entry in page if entry.is_change]
        named = list({person for entry in entries for person in entry.people})
        people = list({*source.ids_of(named).values(), *copy.ids_of(named).values()})
        now, copied = _photos(source, people), _photos(copy, people)
        _copy_people(source, copy, list({person for person, _, _ in now ^ copied}))
        _copy_cases(source, copy, list({case for entry in entries for case in entry.cases}))


def _photos(store: Store, people: Sequence[str]) -> set[tuple[str, bytes, int]]:
    return {(record.id, record.digest, record.enrolled_at) for record in store.records(people)}


def _copy_people(source: Store, copy: Draft, people: Sequence[str]) -> None:
    records = source.records(people, portraits=True)
    require_encoder(source.encoder(), copy.encoder())
    outdated = [(record.id, record.digest) for record in copy.records(people)]
    copy.absorb(Change(add=records, remove_photos=outdated))


def _copy_cases(source: Store, copy: Draft, ids: list[str]) -> None:
    for start in range(0, len(ids), PAGE_SIZE):
        page = ids[start : start + PAGE_SIZE]
        copy.absorb(Change(cases=source.cases(page, portraits=True), remove_cases=page))
