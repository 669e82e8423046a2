"""The Store protocol, on Milvus."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.errors import ConflictError, SetupError
from passframe.services.matcher.distance import Neighbour, check_templates
from passframe.services.matcher.stores import journal
from passframe.services.matcher.stores.effects import Effects, effects_of, people_in
from passframe.services.matcher.stores.errors import number_in
from passframe.services.matcher.stores.journal import Entry, Event
from passframe.services.matcher.stores.milvus import search
from passframe.services.matcher.stores.milvus.commits import Commits
from passframe.services.matcher.stores.milvus.connection import Connection
from passframe.services.matcher.stores.milvus.ledger import Edits, Ledger
from passframe.services.matcher.stores.milvus.parameters import Parameters
from passframe.services.matcher.stores.milvus.photos import Description, Photos, id_in, rows_for
from passframe.services.matcher.stores.pseudonyms import Pseudonyms, Removal
from passframe.services.matcher.stores.store import (
    FORMAT_VERSION,
    PARTITIONS,
    Case,
    Change,
    EncoderId,
    KeptEncoder,
    Plan,
    Record,
    Reencoding,
    require_encoder,
)


class MilvusStore:
    """Get one from `MilvusSite`."""

    kind = "milvus"
    format_version = FORMAT_VERSION
    erases = False
    writable = True

    def __init__(self, connection: Connection, description: Description, pseudonyms: Pseudonyms) -> None:
        self.pseudonyms, self.ledger = pseudonyms, Ledger(connection)
        self._connection, self._photos = connection, Photos(connection)
        self._encoder, self._draft = description.encoder, description.draft
        self._commits = Commits(self._photos, self.ledger)
        self._commits.settle()

    def encoder(self) -> EncoderId:
        return self._encoder

    def kept_encoder(self) -> KeptEncoder:
        return Parameters(self._connection).kept_encoder(self._encoder)

    def count_people(self) -> int:
        return self.ledger.count_people()

    def count_photos(self) -> int:
        return self._connection.count(self._photos.name, "")

    def revision(self) -> None:
        return None

    def sample(self, count: int) -> list[Record]:
        return self.records(self.ledger.people(count))[:count]

    def enrolled(self, people: Sequence[str]) -> set[str]:
        return {id_in(row) for row in self._photos.rows_of(people)}

    def ids_of(self, pseudonyms: Sequence[str]) -> dict[str, str]:
        return self.ledger.ids_of(pseudonyms)

    def records(self, people: Sequence[str], portraits: bool = False) -> list[Record]:
        return self._photos.records(people, portraits)

    def page(self, token: str, size: int) -> tuple[list[str], str]:
        return self._photos.page(token, size)

    def nearest(
        self,
        encoder: EncoderId,
        probes: Floats,
        top: int,
        partitions: Sequence[int] = PARTITIONS,
        left_out: Sequence[str] = (),
    ) -> list[list[Neighbour]]:
        require_encoder(self._encoder, encoder)
        check_templates(probes, encoder.dimension)
        return search.nearest(self._photos, probes, top, partitions, left_out)

    def were_removed(self, removals: Sequence[Removal]) -> set[Removal]:
        wanted = {self.pseudonyms.tombstone(removal): removal for removal in removals}
        return {wanted[value] for value in self.ledger.tombstones(wanted)}

    def tombstones(self) -> list[int]:
        return self.ledger.tombstones()

    def case_ids(self, is_open: bool | None = None, people: Sequence[str] | None = None) -> list[str]:
        return self.ledger.case_ids(
            is_open, None if people is None else set(map(self.pseudonyms.person, people))
        )

    def cases(self, ids: Sequence[str], portraits: bool = False) -> list[Case]:
        return self.ledger.cases(ids, portraits)

    def journal_length(self) -> int:
        return self.ledger.head().number

    def journal(self, token: str, size: int) -> tuple[list[Entry], str]:
        self._commits.settle()
        return self.ledger.page(number_in(token), size)

    def history(self, person: str) -> list[Entry]:
        self._commits.settle()
        return self.ledger.naming(self.pseudonyms.person(person))

    def update(self, plan: Plan, encoder: EncoderId | None = None) -> None:
        require_encoder(self._encoder, encoder)
        with self._commits.locked():
            effects, edits = self._prepared(change := plan())
            if effects.events:
                edits.add_tombstones(effects.tombstones)
                self._add_events(edits, effects.events, is_change=True)
                self._commits.commit(rows_for(change.add), effects.removed_photos, edits)

    def log(self, events: Sequence[Event]) -> None:
        """It takes no lease, so searches on different matchers never wait for each other."""
        if events:
            self._add_events(edits := Edits(), events, is_change=False)
            self.ledger.edit(edits)

    def locked(self) -> AbstractContextManager[object]:
        return self._commits.locked()

    def warm(self) -> None:
        self.nearest(self._encoder, np.ones((1, self._encoder.dimension), np.float32), 1)

    def reencode(self, encoder: KeptEncoder, encode: Reencoding) -> Iterator[int]:
        cause = "A Milvus gallery cannot change its encoder while other matchers may be using it."
        raise SetupError(
            "NOT_ATOMIC", cause, "Copy it to a folder, re-encode that, and copy it to a new URI."
        )

    def absorb(self, change: Change, entries: Sequence[Entry] = (), tombstones: Sequence[int] = ()) -> None:
        self._require_own_draft()
        effects, edits = self._prepared(change)
        edits.add_tombstones(tombstones)
        edits.add_entries(self.ledger.head(), entries)
        self._photos.remove(effects.removed_photos)
        self._photos.add(rows_for(change.add))
        self.ledger.edit(edits)

    def publish(self) -> None:
        self._require_own_draft()
        self._photos.publish()

    def destroy(self) -> None:
        self._require_own_draft()
        drop_draft(self._connection)

    def _prepared(self, change: Change) -> tuple[Effects[str], Edits]:
        rows = self._photos.rows_of(people_in(change), "digest")
        held = {row["key"]: (id_in(row), bytes.fromhex(row["digest"])) for row in rows}
        effects, edits = effects_of(change, held, self), Edits()
        edits.change_people(effects.arrived, effects.departed, self.pseudonyms)
        edits.change_cases(effects.written_cases, effects.removed_cases, self.pseudonyms)
        return effects, edits

    def _add_events(self, edits: Edits, events: Sequence[Event], is_change: bool) -> None:
        head = self.ledger.head()
        edits.add_entries(head, journal.chained(head, events, self.pseudonyms, is_change))

    def _require_own_draft(self) -> None:
        if (found := self._photos.describe()) is None or found.draft != self._draft:
            cause = "Another copy has been started at the same place."
            raise ConflictError("GALLERY_EXISTS", cause, "Let that one finish.")


def drop_draft(connection: Connection) -> None:
    """The photos go last, since their collection says that it is a draft."""
    for name in (Ledger(connection).name, Parameters(connection).name, connection.gallery):
        connection.call("drop_collection", name)
