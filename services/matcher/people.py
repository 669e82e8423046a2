"""Finds enrolled people by their ids, as a clerk types or pastes them."""

import unicodedata
from collections.abc import Sequence

from passframe.common.errors import NotFoundError
from passframe.services.matcher.requests import check_id
from passframe.services.matcher.stores.store import Record, Store


def spellings(person: str) -> list[str]:
    """The id itself, then without spaces round it and in each Unicode form. Only reading is so forgiving."""
    trimmed = check_id(person).strip() or person
    forms = (unicodedata.normalize(form, trimmed) for form in ("NFC", "NFD"))
    return list(dict.fromkeys((person, trimmed, *forms)))


def records_of(store: Store, people: Sequence[str], portraits: bool = False) -> list[Record]:
    """The photos of all these people, each of whom must be enrolled under some spelling."""
    wanted = list(dict.fromkeys(map(check_id, people)))
    records = store.records(wanted, portraits)
    found = {record.id for record in records}
    for person in wanted:
        if person in found:
            continue
        enrolled = store.enrolled(spellings(person))
        spelling = next((each for each in spellings(person) if each in enrolled), person)
        if spelling not in found:
            records += exact_records(store, spelling, portraits)
            found.add(spelling)
    return records


def exact_records(store: Store, person: str, portraits: bool = False) -> list[Record]:
    if not (records := store.records([check_id(person)], portraits)):
        raise NotFoundError("ID_NOT_FOUND", f"Nobody is enrolled as {person!r}.", "Check the id.")
    return records
