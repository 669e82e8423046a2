"""What the matcher writes in the journal, and how the journal is read back."""

from collections.abc import Iterable, Sequence

from passframe.common.caller import current_caller
from passframe.services.matcher.people import spellings
from passframe.services.matcher.results import Comparison, Decision, Identification, JournalEntry
from passframe.services.matcher.stores.errors import bad_page_token
from passframe.services.matcher.stores.journal import Entry, Event, line_of
from passframe.services.matcher.stores.store import Store


def event(
    action: str,
    people: Iterable[str] = (),
    photos: Iterable[bytes] = (),
    cases: Iterable[str] = (),
    **detail: str | int | float | None,
) -> Event:
    """By the current caller. `detail` can never be erased, so it must hold no id."""
    return Event(
        action,
        str(current_caller()),
        people=tuple(dict.fromkeys(people)),
        photos=tuple(photos),
        cases=tuple(filter(None, cases)),
        detail={name: value for name, value in detail.items() if value not in (None, "")},
    )


def search_event(found: Identification, searched_by: Sequence[str] = ()) -> Event:
    """It names the candidates whom an officer is asked to look at."""
    return event(
        "search" if found.final else "preliminary_search",
        [*searched_by, *suspects(found)],
        decision=found.decision.value,
        distance=rounded_distance(found.candidates[0]) if found.candidates else None,
    )


def suspects(found: Identification) -> list[str]:
    return [candidate.id for candidate in found.candidates if candidate.decision is not Decision.NO_MATCH]


def rounded_distance(comparison: Comparison) -> float:
    """Too coarse to help rebuild an erased template."""
    return round(comparison.distance, 2)


def history_page(store: Store, person: str | None, token: str, size: int) -> tuple[list[JournalEntry], str]:
    """One id's entries, or with None everybody's, and the next page's token."""
    if person is None:
        entries, token = store.journal(token, size)
        return _readable(store, entries, {}), token
    if token and not (token.isascii() and token.isdigit() and len(token) < 20):
        raise bad_page_token()
    histories = ((spelling, store.history(spelling)) for spelling in spellings(person))
    person, history = next((each for each in histories if each[1]), (person, []))
    start = int(token or 0)
    following = str(start + size) if start + size < len(history) else ""
    return _readable(
        store, history[start : start + size], {store.pseudonyms.person(person): person}
    ), following


def _readable(store: Store, entries: Sequence[Entry], known: dict[str, str]) -> list[JournalEntry]:
    ids = store.ids_of(list({pseudonym for entry in entries for pseudonym in entry.people})) | known
    return [
        JournalEntry(
            entry.number,
            entry.time,
            entry.actor,
            entry.action,
            tuple(ids.get(pseudonym, "") for pseudonym in entry.people),
            entry.people,
            entry.photos,
            entry.cases,
            {name: str(value) for name, value in entry.detail.items()},
            line_of(entry).decode(),
        )
        for entry in entries
    ]
