"""The Store protocol, on a folder."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from weakref import finalize

import msgspec
import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher.distance import Neighbour, check_templates
from passframe.services.matcher.stores.effects import Effects, effects_of, people_in
from passframe.services.matcher.stores.errors import number_in
from passframe.services.matcher.stores.folder.commits import write_seal
from passframe.services.matcher.stores.folder.contents import Contents
from passframe.services.matcher.stores.folder.files import DATABASE, SEAL, Files
from passframe.services.matcher.stores.folder.reencoding import reencode
from passframe.services.matcher.stores.folder.search import FolderSearch
from passframe.services.matcher.stores.folder.state import State
from passframe.services.matcher.stores.folder.templates import Templates
from passframe.services.matcher.stores.journal import Entry, Event
from passframe.services.matcher.stores.pseudonyms import PERSON_PSEUDONYM, Pseudonyms, Removal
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


class FolderStore:
    """Get one from `FolderSite`. It keeps no file open, and needs no closing."""

    kind = "lmdb"
    format_version = FORMAT_VERSION
    erases = True

    def __init__(self, contents: Contents, key: bytes) -> None:
        self.writable, self.pseudonyms = contents.writable, Pseudonyms(key)
        self.resources = ExitStack()  # what must last as long as the store
        finalize(self, self.resources.close)
        self._contents, self._read = contents, contents.read
        self._photos, self._cases = contents.photos, contents.cases
        self._search = FolderSearch(contents)

    def encoder(self) -> EncoderId:
        return self._read(lambda state: state.encoder)

    def kept_encoder(self) -> KeptEncoder:
        return self._read(lambda state: Templates(self._contents.files, state.encoder).kept_encoder())

    def count_people(self) -> int:
        return self._read(lambda state: state.people)

    def count_photos(self) -> int:
        return self._read(lambda state: state.photos.rows - state.photos.removed)

    def revision(self) -> int:
        return self._read(lambda state: state.photos.rows + state.photos.removed)

    def sample(self, count: int) -> list[Record]:
        def read(state: State) -> list[Record]:
            photos = self._photos.at(state)
            return photos.records(photos.sample(count), portraits=False)

        return self._read(read)

    def enrolled(self, people: Sequence[str]) -> set[str]:
        return self._read(
            lambda state: {face.id for face in self._photos.at(state).faces_of(people).values()}
        )

    def ids_of(self, pseudonyms: Sequence[str]) -> dict[str, str]:
        wanted = set(filter(PERSON_PSEUDONYM.fullmatch, pseudonyms))
        faces = self._read(lambda state: self._photos.at(state).faces_tagged(list(wanted)))
        found = {self.pseudonyms.person(face.id): face.id for face in faces.values()}
        return {pseudonym: person for pseudonym, person in found.items() if pseudonym in wanted}

    def records(self, people: Sequence[str], portraits: bool = False) -> list[Record]:
        places = {person: place for place, person in enumerate(people)}

        def read(state: State) -> list[Record]:
            photos = self._photos.at(state)
            rows = np.fromiter(photos.faces_of(people), np.intp)
            return photos.records(rows, portraits) if len(rows) else []

        return sorted(self._read(read), key=lambda record: places[record.id])

    def page(self, token: str, size: int) -> tuple[list[str], str]:
        return self._read(lambda state: self._photos.at(state).page(number_in(token), size))

    def nearest(
        self,
        encoder: EncoderId,
        probes: Floats,
        top: int,
        partitions: Sequence[int] = PARTITIONS,
        left_out: Sequence[str] = (),
    ) -> list[list[Neighbour]]:
        check_templates(probes, encoder.dimension)
        return self._search.nearest(encoder, probes, top, partitions, left_out)

    def were_removed(self, removals: Sequence[Removal]) -> set[Removal]:
        wanted = np.array(list(map(self.pseudonyms.tombstone, removals)), np.uint64)
        known = self._read(lambda state: self._contents.tombstones.first(state.tombstones))["value"]
        found = set(known[np.isin(known, wanted)].tolist())
        return {removal for removal, value in zip(removals, wanted.tolist(), strict=True) if value in found}

    def tombstones(self) -> list[int]:
        known = self._read(lambda state: self._contents.tombstones.first(state.tombstones))["value"]
        return list(np.unique(known).tolist())

    def case_ids(self, is_open: bool | None = None, people: Sequence[str] | None = None) -> list[str]:
        return self._read(lambda state: self._cases.ids(state, is_open, people))

    def cases(self, ids: Sequence[str], portraits: bool = False) -> list[Case]:
        found = self._read(lambda state: self._cases.read(state, ids)) if ids else []
        return found if portraits else [msgspec.structs.replace(case, portrait=b"") for case in found]

    def journal_length(self) -> int:
        return self._read(lambda state: state.journal.number)

    def journal(self, token: str, size: int) -> tuple[list[Entry], str]:
        return self._read(lambda state: self._contents.journal.page(state, number_in(token), size))

    def history(self, person: str) -> list[Entry]:
        return self._read(lambda state: self._contents.journal.naming(state, self.pseudonyms.person(person)))

    def update(self, plan: Plan, encoder: EncoderId | None = None) -> None:
        with self._contents.writing() as state:
            require_encoder(state.encoder, encoder)
            effects = self._apply(state, plan())
            self._contents.add_tombstones(state, effects.tombstones)
            if effects.events:
                self._contents.journal.add_events(state, effects.events)
        if effects.removed_photos:
            self._search.forget_removed()

    def log(self, events: Sequence[Event]) -> None:
        if self.writable and events:
            self._contents.log(events)

    def locked(self) -> AbstractContextManager[object]:
        return self._contents.locked()

    def warm(self) -> None:
        self._search.warm()

    def reencode(self, encoder: KeptEncoder, encode: Reencoding) -> Iterator[int]:
        yield from reencode(self._contents, encoder, encode)

    def absorb(self, change: Change, entries: Sequence[Entry] = (), tombstones: Sequence[int] = ()) -> None:
        with self._contents.writing() as state:
            self._apply(state, change)
            self._contents.add_tombstones(state, tombstones)
            if entries:
                self._contents.journal.append(state, entries)

    def publish(self) -> None:
        with self._contents.locked():
            with self._contents.writing() as state:
                state.draft = False
            write_seal(self._contents.files, state, durably=True)  # a draft's seal invites its removal
        self.resources.close()

    def destroy(self) -> None:
        with self._contents.files.clear_errors(), self._contents.files.lock.held():
            remove_draft(self._contents.files)
        self.resources.close()

    def _apply(self, state: State, change: Change) -> Effects[int]:
        photos = self._photos.at(state)
        held = {row: (face.id, face.digest) for row, face in photos.faces_of(people_in(change)).items()}
        effects = effects_of(change, held, self)
        self._photos.file.remove(state.photos, effects.removed_photos)
        if change.add:
            numbers = {person: photos.number_of(row) for person, row in effects.kept_photos.items()}
            self._photos.append(state, change.add, numbers)
        state.people += len(effects.arrived) - len(effects.departed)
        if effects.removed_cases:
            self._cases.remove(state, [case.id for case in effects.removed_cases])
        if effects.written_cases:
            self._cases.append(state, effects.written_cases)
        return effects


def remove_draft(files: Files) -> None:
    """The database goes first and the seal last, so that what a crash leaves is still known for a draft."""
    files.remove(DATABASE)
    files.remove(*files.names()[0] - {SEAL})
    files.remove(SEAL)
