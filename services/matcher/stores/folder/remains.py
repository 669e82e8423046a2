"""Reads a folder record by record, going on past whatever is damaged."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from passframe.common.arrays import Floats
from passframe.services.matcher.stores.errors import damaged, unless_damaged
from passframe.services.matcher.stores.folder.cases import read_case
from passframe.services.matcher.stores.folder.commits import continues, later_of, read_database, read_seal
from passframe.services.matcher.stores.folder.contents import Contents
from passframe.services.matcher.stores.folder.faces import BEFORE_ID, next_face, read_face
from passframe.services.matcher.stores.folder.files import DATABASE, FACES, SEAL, Files, UnreadableError
from passframe.services.matcher.stores.folder.record_file import RecordFile
from passframe.services.matcher.stores.folder.state import Extent, State
from passframe.services.matcher.stores.folder.table import Entries, Table
from passframe.services.matcher.stores.folder.tag_index import tags_of
from passframe.services.matcher.stores.folder.templates import Templates
from passframe.services.matcher.stores.pseudonyms import Pseudonyms
from passframe.services.matcher.stores.remains import Damage, Part
from passframe.services.matcher.stores.store import KeptEncoder, Record, require_encoder


def surviving_state(files: Files) -> tuple[State, list[Damage]]:
    """From the database or else the seal, with what is wrong with the other. The caller holds the lock."""
    sealed = read_seal(files)
    if (state := unless_damaged(lambda: read_database(files))) is None:
        if not sealed:
            raise damaged(DATABASE)
        return sealed, [Damage(DATABASE, "The commit record is damaged or missing.", lost=False)]
    if (latest := later_of(files, state, sealed)) is None:
        return sealed or state, [Damage(DATABASE, "It is an older copy, or another gallery's.", lost=False)]
    if not sealed:
        return latest, [Damage(SEAL, "The commit record's second copy is damaged or missing.", lost=False)]
    return latest, []


class FolderRemains:
    def __init__(self, contents: Contents, state: State, damage: list[Damage]) -> None:
        self.pseudonyms, self.encoder, self.head = Pseudonyms(state.key), state.encoder, state.journal
        self._contents, self._files, self._state, self._damage = contents, contents.files, state, damage
        self._templates = Templates(contents.files, state.encoder)

    def kept_encoder(self) -> KeptEncoder:
        try:
            return self._templates.kept_encoder()
        except UnreadableError as error:
            raise damaged(str(error)) from None

    def lines(self) -> Iterator[bytes]:
        with suppress(UnreadableError):  # the entries that it lacks are named one by one
            yield from self._contents.journal.lines(self._state)

    def parts(self) -> Iterator[Part]:
        yield from self._damage
        yield from self._photos()
        yield from self._cases()
        tombstones, whole = _whatever_is_in(self._contents.tombstones, self._state.tombstones)
        yield from np.unique(tombstones["value"][whole]).tolist()
        if not whole.all():
            problem = f"Deletions that are forgotten, so that a manifest may undo them: {(~whole).sum():,}."
            yield Damage(self._contents.tombstones.name, problem)
        require_encoder(self._latest().encoder, self.encoder)  # else its files have gone meanwhile

    def _photos(self) -> Iterator[Part]:
        table = _Rows(self._contents.photos.file, self._state.photos)
        with self._opened(FACES) as faces:
            yield from table.damage(faces)
            end = 0  # of the last record that was found
            for row, template in self._each_template():
                entry = table.entries[row]
                if not table.whole[row] and not table.removed[row]:
                    # Faces lie in the order of their rows, and nothing but zeros lies between the live ones.
                    if not (table.is_settled and (found := next_face(faces, end, self._state.photos.size))):
                        yield Damage(table.name, f"Photo number {row} cannot be found.")
                        continue
                    entry["offset"], entry["id_bytes"], entry["size"] = found
                    entry["partition"] = 0  # it only orders the scan
                if table.whole[row] or not table.removed[row]:
                    end = int(entry["offset"]) + int(entry["size"])
                if not table.removed[row]:
                    parts = list(self._photo(faces, row, entry, template, listed=bool(table.whole[row])))
                    if isinstance(parts[-1], Record) or not table.was_erased(
                        faces, row, self._latest().photos
                    ):
                        yield from parts

    def _each_template(self) -> Iterator[tuple[int, Floats | None]]:
        for start in range(0, self._state.photos.rows, self._templates.stretch):
            rows = np.arange(start, min(start + self._templates.stretch, self._state.photos.rows))
            try:
                templates, whole = self._templates.read_unchecked(rows)
            except UnreadableError:
                whole = np.zeros(len(rows), bool)
            yield from ((start + at, templates[at] if whole[at] else None) for at in range(len(rows)))

    def _photo(
        self, faces: BinaryIO, row: int, entry: Entries, template: Floats | None, listed: bool
    ) -> Iterator[Record | Damage]:
        face = read_face(
            faces, int(entry["offset"]), int(entry["id_bytes"]), int(entry["size"]), portrait=True
        )
        if face is None:
            yield Damage(
                FACES, f"The record of photo number {row} is damaged.", self._id_by_tag(faces, entry)
            )
            return
        names = face.id, self.pseudonyms.photo(face.digest)
        if not listed:
            yield Damage(
                self._contents.photos.file.rows.name, "The photo's row is damaged.", *names, lost=False
            )
        if face.portrait is None:
            yield Damage(FACES, "The stored face is damaged.", *names)
        elif template is None:
            yield Damage(self._templates.name, "The template is damaged.", *names)
        else:
            yield Record(
                face.id, face.digest, face.enrolled_at, int(entry["partition"]), template, face.portrait
            )

    def _id_by_tag(self, faces: BinaryIO, entry: Entries) -> str | None:
        """The id in a damaged record, if the tag bears it out."""
        content = os.pread(faces.fileno(), int(entry["id_bytes"]), int(entry["offset"]) + BEFORE_ID)
        person = content.decode(errors="replace")
        return person if tags_of([self.pseudonyms.person(person)])[0] == entry["tag"] else None

    def _cases(self) -> Iterator[Part]:
        table = _Rows(self._contents.cases.file, self._state.cases)
        entries = table.entries
        with self._opened(self._contents.cases.file.name) as file:
            yield from table.damage(file)
            if unlisted := int((~table.whole & ~table.removed).sum()):
                yield Damage(table.name, f"Damaged rows, whose cases may be lost: {unlisted:,}.")
            gone = np.isin(entries["offset"], entries["offset"][table.whole & table.removed])
            rows = np.flatnonzero(table.whole & ~gone)
            for row in rows[np.unique(entries["offset"][rows], return_index=True)[1]].tolist():
                if case := read_case(file, int(entries["offset"][row]), int(entries["size"][row])):
                    yield case
                elif not table.was_erased(file, row, self._latest().cases):
                    yield Damage(
                        self._contents.cases.file.name, f"Case {entries['case'][row]:016x} is damaged."
                    )

    def _latest(self) -> State:
        """A check takes no lock, so the gallery may have moved on."""
        with self._files.lock.held():
            sealed = read_seal(self._files)
        return sealed if sealed and continues(self._state, sealed) else self._state

    def _opened(self, name: str) -> BinaryIO:
        """A missing file reads as an empty one."""
        return self._files.open(name) if self._files.size(name) >= 0 else open(os.devnull, "rb")  # noqa: PTH123


class _Rows:
    """A record file's two tables, as far as they are whole."""

    def __init__(self, file: RecordFile, extent: Extent) -> None:
        self.name, self._file, self._extent = file.rows.name, file, extent
        self.entries, self.whole = _whatever_is_in(file.rows, extent.rows)
        self._removals, self._whole_removals = _whatever_is_in(file.removals, extent.removed)
        self.removed = np.zeros(extent.rows, bool)
        self.removed[self._removals["row"][self._whole_removals]] = True
        self.is_settled = extent.erased == extent.removed and bool(self._whole_removals.all())

    def damage(self, records: BinaryIO) -> Iterator[Damage]:
        """Of the removed records."""
        if not self._whole_removals.all():
            yield Damage(self._file.removals.name, "The list of removals is damaged.", lost=False)
        if (~self.whole & self.removed).any():
            yield Damage(self.name, "Rows of removed records are damaged.", lost=False)
        erased = self._removals["row"][: self._extent.erased][self._whole_removals[: self._extent.erased]]
        if left := sum(not self._is_blank(records, row) for row in erased[self.whole[erased]].tolist()):
            yield Damage(self._file.name, f"Erased records that are not blank: {left:,}.", lost=False)

    def was_erased(self, records: BinaryIO, row: int, latest: Extent) -> bool:
        """Whether a record that fails its check was removed: since the check began, or by a damaged entry."""
        since, whole = _whatever_is_in(self._file.removals, latest.removed, self._extent.removed)
        return row in since["row"][whole] or (not self._whole_removals.all() and self._is_blank(records, row))

    def _is_blank(self, records: BinaryIO, row: int) -> bool:
        offset, size = self.entries[["offset", "size"]][row].tolist()
        return os.pread(records.fileno(), size, offset) == bytes(size)


def _whatever_is_in(table: Table, count: int, start: int = 0) -> tuple[Entries, NDArray[np.bool_]]:
    """The entries, and which of them are whole."""
    entries = np.zeros(count - start, table.dtype)
    try:
        return entries, table.read_into(entries, start)
    except UnreadableError:
        return entries, np.zeros(len(entries), bool)
