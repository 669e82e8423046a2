"""Reads a Milvus gallery for a check. Milvus guards its own bytes, so this looks for rows that have gone."""

from collections.abc import Iterator

from passframe.services.matcher.stores.milvus.store import MilvusStore
from passframe.services.matcher.stores.remains import Damage, Part
from passframe.services.matcher.stores.store import PAGE_SIZE, id_pages


class MilvusRemains:
    def __init__(self, store: MilvusStore) -> None:
        self.pseudonyms, self.encoder, self.kept_encoder = (
            store.pseudonyms,
            store.encoder(),
            store.kept_encoder,
        )
        self._store, self._ledger = store, store.ledger
        with store.locked():
            self.head = self._ledger.head()

    def parts(self) -> Iterator[Part]:
        with_photos = set[str]()
        for people in id_pages(self._store.page):
            with_photos.update(people)
            yield from self._store.records(people, portraits=True)
        yield from self._mismatched(sorted(with_photos.symmetric_difference(self._ledger.people())))
        cases = self._store.case_ids()
        for start in range(0, len(cases), PAGE_SIZE):
            yield from self._store.cases(cases[start : start + PAGE_SIZE], portraits=True)
        yield from self._store.tombstones()

    def lines(self) -> Iterator[bytes]:
        for first in range(1, self.head.number + 1, PAGE_SIZE):
            yield from self._ledger.lines(first, min(first + PAGE_SIZE - 1, self.head.number))

    def _mismatched(self, suspects: list[str]) -> Iterator[Damage]:
        """They are looked at again under the lease, since they may only have come or gone meanwhile."""
        with self._store.locked():
            with_photos = self._store.enrolled(suspects)
            listed = set(self._store.ids_of(list(map(self.pseudonyms.person, suspects))).values())
        for person in sorted(listed - with_photos):
            yield Damage("photos", "The person's photos are missing.", person)
        for person in sorted(with_photos - listed):
            yield Damage("ledger", "The person was stored without a journal entry.", person, lost=False)
