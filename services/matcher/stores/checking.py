"""Reads all of a gallery, names what is damaged, and can save the rest as a new gallery."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice

from passframe.services.matcher.stores import journal
from passframe.services.matcher.stores.copying import drafting
from passframe.services.matcher.stores.errors import past_saving, unless_damaged
from passframe.services.matcher.stores.journal import LOST, OWN_ACTOR, Entry, Event
from passframe.services.matcher.stores.locations import Location, site_at
from passframe.services.matcher.stores.remains import Damage, Part, Remains
from passframe.services.matcher.stores.store import (
    PAGE_SIZE,
    Case,
    Change,
    Draft,
    EncoderId,
    KeptEncoder,
    Record,
)

__all__ = ["Damage", "Inspection", "check_gallery"]

SpareEncoder = Callable[[EncoderId], KeptEncoder | None]


@dataclass(frozen=True)
class Inspection:
    """What a check found. The counts are of what is whole, and so of what a salvage keeps."""

    photos: int
    cases: int
    entries: int
    damage: tuple[Damage, ...]
    journal_head: str  # the last entry's hash: kept elsewhere, it shows later that nothing was rewritten


def check_gallery(
    location: Location, save_to: Location | None = None, spare_encoder: SpareEncoder | None = None
) -> Inspection:
    """The gallery is not changed, and may be in use. While it is being saved, its writers wait.

    `spare_encoder` may supply the encoder again, if the gallery's own copy of it is damaged.
    """
    with past_saving(), ExitStack() as stack:
        remains = stack.enter_context(site_at(location).remains(locked=save_to is not None))
        encoder, damage = _encoder_of(remains, spare_encoder)
        draft = None
        if save_to is not None:
            draft = stack.enter_context(
                drafting(save_to, encoder or remains.kept_encoder(), remains.pseudonyms)
            )
        counts, parts = Counter[type](), chain(remains.parts(), _entries_of(remains))
        while page := list(islice(parts, PAGE_SIZE)):
            counts.update(
                type(part) for part in page if not (isinstance(part, Entry) and part.action == LOST)
            )
            damage += [part for part in page if isinstance(part, Damage)]
            if draft:
                _save(draft, page)
        if draft:
            draft.log([Event("salvage", OWN_ACTOR, detail={"lost": sum(each.lost for each in damage)})])
    return Inspection(counts[Record], counts[Case], counts[Entry], tuple(damage), " ".join(remains.head.tips))


def _encoder_of(
    remains: Remains, spare_encoder: SpareEncoder | None
) -> tuple[KeptEncoder | None, list[Damage]]:
    if own := unless_damaged(remains.kept_encoder):
        return own, []
    spare = spare_encoder(remains.encoder) if spare_encoder else None
    if spare and spare.id.fingerprint != remains.encoder.fingerprint:
        spare = None
    return spare, [Damage("encoder", "Its parameters are damaged or missing.", lost=spare is None)]


def _save(draft: Draft, page: list[Part | Entry]) -> None:
    photos = [part for part in page if isinstance(part, Record)]
    cases = [part for part in page if isinstance(part, Case)]
    entries = [part for part in page if isinstance(part, Entry)]
    tombstones = [part for part in page if isinstance(part, int)]
    draft.absorb(Change(add=photos, cases=cases), entries, tombstones)


def _entries_of(remains: Remains) -> Iterator[Entry | Damage]:
    """A journal that passes its checks, with a stand-in wherever an entry is lost."""
    whole = (journal.entry_in(line) for line in remains.lines() if journal.is_whole(line))
    before: list[Entry] = []
    reached, seen, unbroken = 0, set[int](), True
    for number, group in chain(journal.by_number(whole), [(remains.head.number + 1, [])]):
        if number <= reached:
            yield Damage("journal", f"Entry {number} is out of order.")
            continue
        if number > reached + 1:
            yield Damage("journal", f"{_entries(reached + 1, number - 1)} damaged or missing.")
        for missing in range(reached + 1, number):
            before = [journal.lost_entry(missing, before)]
            yield before[0]
        unbroken = unbroken and all(entry.action != LOST for entry in before)
        if number > 1 and not all(journal.follows(entry, before) for entry in group):
            yield Damage(
                "journal", f"Entry {number} does not follow the one before: one of them was rewritten."
            )
            group = [journal.lost_entry(number, before)]
        elif unbroken and any(hash(parent) not in seen for entry in group for parent in entry.previous):
            yield Damage("journal", f"Entry {number} names an entry that is damaged or missing.")
        seen.update(hash(entry.hash) for entry in group)  # as numbers, to save memory
        yield from group
        reached, before = number, group
    if unbroken and any(hash(tip) not in seen for tip in remains.head.tips):
        yield Damage("journal", "The last entry is not the one that was committed.")


def _entries(first: int, last: int) -> str:
    return f"Entry {first} is" if first == last else f"Entries {first} to {last} are"
