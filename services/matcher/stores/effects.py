"""What a change does to a gallery, worked out in the same way for every store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
import numpy as np

from passframe.services.matcher.distance import check_templates
from passframe.services.matcher.stores.journal import OWN_ACTOR, Event
from passframe.services.matcher.stores.pseudonyms import Removal
from passframe.services.matcher.stores.store import Case, Change, Store

Place = TypeVar("Place")  # where a store keeps a photo


@dataclass(frozen=True)
class Effects(Generic[Place]):
    removed_photos: list[Place]
    kept_photos: dict[str, Place]  # for each person who keeps any photo, one of them
    arrived: set[str]
    departed: set[str]
    removed_cases: list[Case]  # replaced ones too
    written_cases: list[Case]
    tombstones: list[int]
    events: list[Event]


def people_in(change: Change) -> list[str]:
    """Everyone whose photos it may touch."""
    photo_owners = (person for person, _ in change.remove_photos)
    return list({*change.remove, *photo_owners, *(record.id for record in change.add)})


def effects_of(change: Change, held: Mapping[Place, tuple[str, bytes]], store: Store) -> Effects[Place]:
    """`held` gives the id and digest of every photo that the change's people have now."""
    if change.add:
        check_templates(np.array([record.template for record in change.add]), store.encoder().dimension)
    people, photos = set(change.remove), set(change.remove_photos)
    removed = {place: photo for place, photo in held.items() if photo[0] in people or photo in photos}
    kept = {person: place for place, (person, _) in held.items() if place not in removed}
    before = {person for person, _ in held.values()}
    after = kept.keys() | {record.id for record in change.add}
    removals: list[Removal] = [*removed.values(), *((person, None) for person in before - after)]

    written = {case.id: case for case in change.cases}
    of_removed_people = store.case_ids(people=change.remove) if change.remove else []
    removed_cases = store.cases(list({*written, *change.remove_cases, *of_removed_people}))

    changed = [person for person, _ in removals] + [record.id for record in change.add]
    return Effects(
        removed_photos=list(removed),
        kept_photos=kept,
        arrived=after - before,
        departed=before - after,
        removed_cases=removed_cases,
        written_cases=list(written.values()),
        tombstones=list(map(store.pseudonyms.tombstone, removals)),
        events=_naming_all(change.events, changed, [*written, *(case.id for case in removed_cases)]),
    )


def _naming_all(events: Sequence[Event], people: Sequence[str], cases: Sequence[str]) -> list[Event]:
    """The events, completed so that no person or case changes unnamed. Backups rely on that, too."""
    named_people = {person for event in events for person in event.people}
    named_cases = {case for event in events for case in event.cases}
    other_people = tuple(person for person in dict.fromkeys(people) if person not in named_people)
    other_cases = tuple(case for case in dict.fromkeys(cases) if case not in named_cases)
    completed = list(events)
    if other_people or (other_cases and not events):
        completed.append(Event("change", events[-1].actor if events else OWN_ACTOR, other_people))
    if other_cases:
        completed[-1] = msgspec.structs.replace(completed[-1], cases=completed[-1].cases + other_cases)
    return completed
