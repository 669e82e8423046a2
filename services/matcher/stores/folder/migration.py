"""Turns a folder of format 1 into format 2.

The faces, templates and encoders stay as they are. The tables that format 1 kept in LMDB, unchecked, are
written as new files, and one rename of the database changes over. Until then the gallery is of format 1.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lmdb
import msgspec
import numpy as np

from passframe.services.matcher.stores.errors import damaged, unfinished_copy
from passframe.services.matcher.stores.folder import database
from passframe.services.matcher.stores.folder.contents import Contents
from passframe.services.matcher.stores.folder.faces import BEFORE_ID, next_face, read_face
from passframe.services.matcher.stores.folder.files import DATABASE, FACES, Files, UnreadableError
from passframe.services.matcher.stores.folder.state import Extent, State
from passframe.services.matcher.stores.folder.table import Entries
from passframe.services.matcher.stores.folder.tag_index import tags_of
from passframe.services.matcher.stores.folder.templates import Templates
from passframe.services.matcher.stores.journal import MIGRATION
from passframe.services.matcher.stores.pseudonyms import Pseudonyms
from passframe.services.matcher.stores.store import PARTITIONS, EncoderId

_ENTRY = np.dtype(
    [
        ("row", "<u4"),
        ("person", "<u4"),
        ("partition", "u1"),
        ("offset", "<u8"),
        ("id_bytes", "<u2"),
        ("portrait_bytes", "<u4"),
    ]
)
_LOCK_FILE = "lock.mdb"


class _OldState(msgspec.Struct, forbid_unknown_fields=True):
    encoder: EncoderId
    draft: bool
    rows: int
    face_bytes: int
    people: int
    removed: int
    erased: int
    next_encoder: EncoderId | None
    next_rows: int


class _Catalogue(NamedTuple):
    state: _OldState
    entries: Entries  # of every row, in order
    removed_rows: Entries


def migrate(files: Files) -> None:
    """The caller holds the folder's lock. LMDB's own is taken too, since it is the one that format 1 uses."""
    files.create(_LOCK_FILE)
    with (
        database.reporting_damage(),
        database.environment(files, readonly=False, lock=True) as old,
        _fenced(old) as transaction,
    ):
        _write_format_2(Contents(files, writable=True), _read(old, transaction), tolerant=False)


def migrated_view(files: Files, scratch: Path, tolerant: bool = False) -> Contents:
    """The gallery in format 2, read-only, through links in an empty folder. Its own folder is not touched.

    With `tolerant`, a face that cannot be read is listed as nobody's, for a check to find.
    """
    for name in files.names()[0]:
        if name == FACES or name.startswith(("templates-", "encoder-")):
            (scratch / name).symlink_to(files.path(name))
    with database.reporting_damage(), database.environment(files, readonly=True) as old:
        catalogue = _read(old, None)
    _write_format_2(Contents(Files(scratch), writable=True), catalogue, tolerant)
    return Contents(Files(scratch), writable=False)


@contextmanager
def _fenced(old: lmdb.Environment) -> Iterator["lmdb.Transaction[bytes]"]:
    """A writer of format 1 that was waiting for the lock then fails, instead of cutting the files."""
    with old.begin(write=True) as transaction:
        yield transaction
        transaction.delete(database.STATE, db=old.open_db(database.META, transaction))


def _read(old: lmdb.Environment, transaction: "lmdb.Transaction[bytes] | None") -> _Catalogue:
    """Nothing here has a checksum, but the rows must fill faces.bin exactly, and agree with the counts."""
    tables = [
        old.open_db(name, transaction, create=False) for name in (database.META, b"photos", b"removals")
    ]
    transaction = transaction or old.begin()
    try:
        state = msgspec.json.decode(transaction.get(database.STATE, b"", tables[0]), type=_OldState)
        live, removed = (
            np.frombuffer(b"".join(transaction.cursor(table).iternext(keys=False)), _ENTRY)
            for table in tables[1:]
        )
    except ValueError:
        raise damaged(DATABASE) from None
    entries = np.concatenate([live, removed])
    entries = entries[np.argsort(entries["row"])]
    ends = _sizes(entries).cumsum()
    sound = (
        (len(entries), len(removed)) == (state.rows, state.removed)
        and np.array_equal(entries["row"], np.arange(state.rows))
        and np.array_equal(np.append(entries["offset"], state.face_bytes), np.append(0, ends))
        and np.isin(entries["partition"], PARTITIONS).all()
    )
    if not sound:
        raise damaged(DATABASE)
    if state.draft:
        raise unfinished_copy()
    return _Catalogue(state, entries, removed["row"])


def _write_format_2(contents: Contents, catalogue: _Catalogue, tolerant: bool) -> None:
    old, files, table = catalogue.state, contents.files, contents.photos.file.rows
    # An unfinished re-encoding starts again: how far it had come is a word that nothing checks.
    state = State(old.encoder, Pseudonyms().key, photos=Extent(size=old.face_bytes))
    entries = np.zeros(old.rows, table.dtype)
    for name in ("offset", "id_bytes", "partition"):
        entries[name] = catalogue.entries[name]
    entries["size"] = _sizes(catalogue.entries)
    try:
        if not tolerant:
            _require_own_files(
                Templates(files, old.encoder), np.setdiff1d(range(old.rows), catalogue.removed_rows)
            )
        with files.open(FACES) as faces:
            entries = np.concatenate([entries, _unlisted_entries(contents, faces, old)])
            state.people = _name_owners(entries, catalogue.removed_rows, faces, state.key, tolerant)
    except UnreadableError as error:
        raise damaged(str(error)) from None
    state.photos.rows, state.photos.size = len(entries), int(entries["size"].sum())

    contents.create_files(state, kept={FACES, *Templates(files, old.encoder).sizes(0)})
    table.write(0, entries)
    contents.photos.file.remove(state.photos, catalogue.removed_rows)  # all are erased again, on opening
    contents.journal.add_events(state, [MIGRATION])
    contents.first_commit(state)


def _require_own_files(templates: Templates, live_rows: Entries) -> None:
    """The encoder's name picks the files to keep, and its dimension where to cut and erase them."""
    templates.kept_encoder()
    for start in range(0, len(live_rows), templates.stretch):
        templates.read(live_rows[start : start + templates.stretch])


def _unlisted_entries(contents: Contents, faces: BinaryIO, old: _OldState) -> Entries:
    """Whole photos beyond the catalogue's end. They are kept, since the catalogue may be an older copy."""
    templates, end = Templates(contents.files, old.encoder), contents.files.size(FACES)
    found, offset = list[tuple[int, int, int]](), old.face_bytes
    while offset < end and templates.read_unchecked(np.array([old.rows + len(found)]))[1].all():
        if (face := next_face(faces, offset, end)) is None or face[0] != offset:
            raise UnreadableError(FACES)  # a template is written only after its face
        found.append(face)
        offset += face[2]
    next_row_end = templates.sizes(old.rows + len(found) + 1)[templates.name]
    if contents.files.size(templates.name) > next_row_end and next_face(faces, offset, end):
        raise UnreadableError(DATABASE)  # more photos lie beyond one that is erased or damaged
    entries = np.zeros(len(found), contents.photos.file.rows.dtype)
    entries["offset"], entries["id_bytes"], entries["size"] = np.reshape(found, (-1, 3)).T
    return entries


def _name_owners(entries: Entries, removed_rows: Entries, faces: BinaryIO, key: bytes, tolerant: bool) -> int:
    """Fill in each live row's tag and person from the id in its face, and count the people."""
    entries["person"] = np.arange(len(entries))
    numbers, pseudonyms = dict[str, int](), Pseudonyms(key)
    for row in np.setdiff1d(np.arange(len(entries)), removed_rows).tolist():
        entry = entries[row]
        if face := read_face(faces, int(entry["offset"]), int(entry["id_bytes"]), 0, portrait=False):
            entry["person"] = numbers.setdefault(face.id, row)
            [entry["tag"]] = tags_of([pseudonyms.person(face.id)])
        elif not tolerant:
            raise UnreadableError(FACES)
    return len(numbers)


def _sizes(entries: Entries) -> Entries:
    sizes: Entries = BEFORE_ID + entries["id_bytes"].astype(np.int64) + entries["portrait_bytes"]
    return sizes
