"""A gallery in a folder: LMDB commits each change, and record files hold the bytes that it vouches for."""

import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from weakref import WeakValueDictionary, finalize

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.errors import SetupError
from passframe.services.matcher.distance import Neighbour, check_templates
from passframe.services.matcher.stores import catalogue
from passframe.services.matcher.stores.catalogue import Snapshot, State
from passframe.services.matcher.stores.folder import Folder
from passframe.services.matcher.stores.folder_reencoding import reencode
from passframe.services.matcher.stores.folder_search import FolderSearch
from passframe.services.matcher.stores.record_files import FACES, sync_folder
from passframe.services.matcher.stores.store import (
    PARTITIONS,
    Change,
    EncoderId,
    KeptEncoder,
    Plan,
    Record,
    Reencoding,
    bad_page_token,
    damaged,
    require_encoder,
    unfinished_copy,
)

# LMDB forbids opening a folder twice in a process; sharing also keeps one copy of the codes.
_open_stores: "WeakValueDictionary[object, LmdbStore]" = WeakValueDictionary()
# A store that is being collected has left that table while its LMDB is still open. So this one closes it.
_open_folders: dict[object, Folder] = {}
_opening = threading.RLock()  # a collection can start on the thread that holds it


def open_folder(path: Path, encoder: KeptEncoder | None = None, draft: bool = False) -> "LmdbStore | None":
    """The gallery there. If there is none: a new one for `encoder`, or without that, None."""
    with _opening:
        try:
            path = path.expanduser().resolve()
            # In this order, since another process may be creating the gallery and enrolling into it.
            has_faces, has_catalogue = _size(path / FACES), _size(path / catalogue.DATA_FILE)
            if not has_catalogue:
                if has_faces:
                    raise damaged(catalogue.DATA_FILE)
                if encoder is None:
                    return None
                path.mkdir(0o700, parents=True, exist_ok=True)
                sync_folder(path.parent)
        except (OSError, RuntimeError, ValueError) as error:  # also ~nobody, a loop of links, or a null
            cause = f"The gallery's folder cannot be used: {getattr(error, 'strerror', error)}."
            raise SetupError("GALLERY_UNUSABLE", cause, "Check its path, owner and permissions.") from error
        store = _shared_store(path)
    return store if store.attach(encoder, draft) else None


def _shared_store(path: Path) -> "LmdbStore":
    key = os.getpid(), path, catalogue.identity_of(path)
    if (store := _open_stores.get(key)) is None:
        folder = _open_folders.pop(key, None) or Folder(path)
        key = os.getpid(), path, folder.catalogue.identity
        store = _open_stores[key] = LmdbStore(folder)
        _open_folders[key] = folder
        finalize(store, _close, key).atexit = False
    return store


def _close(key: object) -> None:
    with _opening:
        if key not in _open_stores and (folder := _open_folders.pop(key, None)):
            folder.catalogue.close()


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


class LmdbStore:
    """Get one from `open_folder`. It closes when the last reference goes."""

    kind = "lmdb"
    format_version = catalogue.FORMAT_VERSION
    serialises_writes = True
    erases = True

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._catalogue, self._files = self._folder.catalogue, self._folder.files
        self._search = FolderSearch(self._folder)

    def attach(self, encoder: KeptEncoder | None, draft: bool) -> bool:
        """Open the gallery or make it. A draft is only ever given to the caller who made it."""
        made = False

        def new() -> State:
            nonlocal made
            assert encoder
            if _size(self._folder.path / FACES):  # a fresh catalogue would disown these records
                raise damaged(catalogue.DATA_FILE)
            made = True
            self._files.prepare(encoder)
            return State(encoder.id, draft)

        if not self._catalogue.attach(new if encoder else None):
            return False
        state = self._folder.state()
        if state.draft and not made:
            raise unfinished_copy()
        if draft and not made:
            return False
        self._folder.read(lambda snapshot: self._files.check(snapshot.state))
        if state.erased < state.removed and self._catalogue.writable:
            self._catalogue.write(self._folder.settle)
        return True

    def encoder(self) -> EncoderId:
        return self._folder.state().encoder

    def kept_encoder(self) -> KeptEncoder:
        return self._folder.read(lambda snapshot: self._files.kept_encoder(snapshot.state.encoder))

    def count_people(self) -> int:
        return self._folder.state().people

    def count_photos(self) -> int:
        state = self._folder.state()
        return state.rows - state.removed

    def revision(self) -> int:
        state = self._folder.state()
        return state.rows + state.removed

    def sample(self, count: int) -> list[Record]:
        def read(snapshot: Snapshot) -> list[Record]:
            entries = snapshot.entries_from(0, snapshot.state.rows)
            chosen = np.random.default_rng(0).choice(len(entries), min(count, len(entries)), replace=False)
            return self._files.records(snapshot.state.encoder, entries[np.sort(chosen)], portraits=False)

        return self._folder.read(read)

    def enrolled(self, people: Sequence[str]) -> set[str]:
        return self._folder.read(
            lambda snapshot: {p for p in people if len(self._folder.entries_of(snapshot, p))}
        )

    def records(self, people: Sequence[str], portraits: bool = False) -> list[Record]:
        def read(snapshot: Snapshot) -> list[Record]:
            found = [
                entries for person in people if len(entries := self._folder.entries_of(snapshot, person))
            ]
            return (
                self._files.records(snapshot.state.encoder, np.concatenate(found), portraits) if found else []
            )

        return self._folder.read(read)

    def page(self, token: str, size: int) -> tuple[list[str], str]:
        if token and not (token.isascii() and token.isdigit() and len(token) <= 10 and int(token) < 2**32):
            raise bad_page_token()

        def read(snapshot: Snapshot) -> tuple[list[str], str]:
            firsts, row = np.empty(0, catalogue.ENTRY), int(token or 0)
            while len(firsts) <= size and len(entries := snapshot.entries_from(row, size + 1)):
                firsts = np.concatenate([firsts, entries[entries["row"] == entries["person"]]])
                row = int(entries["row"][-1]) + 1
            return self._files.ids(firsts[:size]), str(firsts["row"][size]) if len(firsts) > size else ""

        return self._folder.read(read)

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

    def update(self, plan: Plan, encoder: EncoderId | None = None) -> None:
        def write(snapshot: Snapshot) -> bool:
            require_encoder(snapshot.state.encoder, encoder)
            self._folder.settle(snapshot)
            self._apply(snapshot, plan())
            return snapshot.state.erased < snapshot.state.removed

        # Erased only once the removal has committed. After a crash between the two, the next opener does it.
        if self._folder.consistently(lambda: self._catalogue.write(write)):
            self._catalogue.write(self._folder.settle)
            self._search.forget_removed()

    def warm(self) -> None:
        self._search.warm()

    def reencode(self, encoder: KeptEncoder, encode: Reencoding) -> Iterator[int]:
        yield from reencode(self._folder, encoder, encode)

    def publish(self) -> None:
        self._catalogue.write(lambda snapshot: setattr(snapshot.state, "draft", False))

    def destroy(self) -> None:
        own = (self._folder.path / name for name in (catalogue.DATA_FILE, catalogue.LOCK_FILE))
        for path in (*self._files.paths(), *own):
            path.unlink(missing_ok=True)

    def _apply(self, snapshot: Snapshot, change: Change) -> None:
        state = snapshot.state
        for person in change.remove:
            if len(entries := self._folder.entries_of(snapshot, person)):
                snapshot.remove(entries)
                state.people -= 1
        numbers: dict[str, int] = {}
        for row, record in enumerate(change.add, state.rows):
            if record.id not in numbers:
                entries = self._folder.entries_of(snapshot, record.id)
                numbers[record.id] = int(entries["person"][0]) if len(entries) else row
                state.people += not len(entries)
        if change.add:
            check_templates(np.array([record.template for record in change.add]), state.encoder.dimension)
            snapshot.add(self._files.append(state, change.add, [numbers[record.id] for record in change.add]))
