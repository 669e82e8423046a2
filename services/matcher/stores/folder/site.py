"""Opens, makes or migrates the gallery in a folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from passframe.common.errors import ConflictError, SetupError
from passframe.services.matcher.stores.errors import (
    damaged,
    gallery_exists,
    no_gallery,
    unfinished_copy,
    unknown_format,
    unless_damaged,
)
from passframe.services.matcher.stores.folder import database, migration
from passframe.services.matcher.stores.folder.commits import read_seal
from passframe.services.matcher.stores.folder.contents import Contents
from passframe.services.matcher.stores.folder.files import (
    DATABASE,
    FACES,
    NEW_DATABASE,
    SEAL,
    Files,
    unusable,
)
from passframe.services.matcher.stores.folder.journal_file import JOURNAL, JournalFile
from passframe.services.matcher.stores.folder.remains import FolderRemains, surviving_state
from passframe.services.matcher.stores.folder.state import State, state_in
from passframe.services.matcher.stores.folder.store import FolderStore, remove_draft
from passframe.services.matcher.stores.folder.templates import Templates
from passframe.services.matcher.stores.pseudonyms import Pseudonyms
from passframe.services.matcher.stores.store import FORMAT_VERSION, KeptEncoder

# How the names start of what may lie in a folder that counts as empty.
_LEFT_BY_CREATION = ("encoder-", NEW_DATABASE, SEAL)  # the only files that have bytes before the first commit
_LEFT_BY_SYSTEMS = ("lost+found", ".")


class FolderSite:
    def __init__(self, location: str) -> None:
        try:
            self._files = Files(Path(location).expanduser().resolve())
        except (OSError, RuntimeError, ValueError) as error:  # ~nobody, a loop of links, or a null
            raise unusable(error) from error

    def open(self, encoder: KeptEncoder | None, read_only: bool) -> FolderStore | None:
        files = self._files
        with files.clear_errors():
            if encoder:
                self._make_folder()
            elif not files.folder.is_dir():
                return None
            with files.lock.held():
                if not self._has_gallery():
                    if encoder is None:
                        return None
                    self._create(encoder, State(encoder.id, Pseudonyms().key))
                writable = not read_only and os.access(files.path(DATABASE), os.W_OK)
                if self._is_format_1():
                    if not writable:
                        return self._open_without_migrating()
                    migration.migrate(files)
                return _opened(Contents(files, writable))

    def new_draft(self, encoder: KeptEncoder, pseudonyms: Pseudonyms) -> FolderStore:
        files = self._files
        with files.clear_errors():
            self._make_folder()
            with files.lock.held():
                if self._has_abandoned_draft():
                    remove_draft(files)
                if self._has_gallery():
                    raise gallery_exists(files.folder)
                self._create(encoder, State(encoder.id, pseudonyms.key, draft=True))
                store = _opened(Contents(files, writable=True), draft=True)
                fcntl.flock(store.resources.enter_context(files.open(SEAL)), fcntl.LOCK_EX)  # not abandoned
                return store

    @contextmanager
    def remains(self, locked: bool) -> Iterator[FolderRemains]:
        files = self._files
        with files.clear_errors(), ExitStack() as stack:
            if not (files.folder.is_dir() and files.names()[0]):
                raise no_gallery(files.folder)
            lock = stack.enter_context(ExitStack())
            lock.enter_context(files.lock.held())
            contents = Contents(files, writable=False)
            if unless_damaged(self._is_format_1):
                scratch = stack.enter_context(TemporaryDirectory(prefix="passframe-"))
                contents = migration.migrated_view(files, Path(scratch), tolerant=True)
            state, damage = surviving_state(contents.files)
            if state.draft:
                raise unfinished_copy()
            if not locked:
                lock.close()
            yield FolderRemains(contents, state, damage)

    def _make_folder(self) -> None:
        if not self._files.folder.is_dir():
            self._files.folder.mkdir(0o700, parents=True, exist_ok=True)
            Files(self._files.folder.parent).sync()

    def _has_gallery(self) -> bool:
        """What a creation that was cut short leaves is none."""
        if self._files.size(DATABASE) > 0:
            return True
        sealed = read_seal(self._files)
        if sealed and sealed.draft:
            raise unfinished_copy()
        if max(map(self._files.size, (FACES, JOURNAL))) > 0 or (sealed and sealed.commits):
            raise damaged(DATABASE)
        return False

    def _has_abandoned_draft(self) -> bool:
        files, sealed = self._files, read_seal(self._files)
        if not (sealed and sealed.draft):
            return False
        with files.open(SEAL) as seal:
            try:
                fcntl.flock(seal, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                cause = f"Another copy is being made at {files.folder}."
                raise ConflictError(
                    "GALLERY_EXISTS", cause, "Let it finish, or choose another place."
                ) from None
        if files.size(DATABASE) < 0:
            return True
        with Contents(files, writable=False).locked() as state:
            return state.draft

    def _is_format_1(self) -> bool:
        version, state = database.read_meta(self._files)
        if version == str(FORMAT_VERSION):
            return False
        if not version.isdecimal() or state_in(state):
            raise damaged(DATABASE)
        if version != "1":
            raise unknown_format(version)
        if JournalFile(self._files).has_several_lines():  # a migration that was cut short leaves only one
            raise damaged(DATABASE)
        return True

    def _create(self, encoder: KeptEncoder, state: State) -> None:
        files = self._files
        own, others = files.names()
        others |= {name for name in own if files.size(name) and not name.startswith(_LEFT_BY_CREATION)}
        if found := sorted(name for name in others if not name.startswith(_LEFT_BY_SYSTEMS)):
            cause = f"{files.folder} holds other files, such as {found[0]!r}, so no gallery was made there."
            raise SetupError("FOLDER_NOT_EMPTY", cause, "Name a new or an empty folder.")
        with suppress(PermissionError):  # a mounted volume may belong to root
            files.folder.chmod(0o700)
        contents = Contents(files, writable=True)
        contents.create_files(state)
        Templates(files, encoder.id).prepare(encoder.parameters)
        contents.first_commit(state)

    def _open_without_migrating(self) -> FolderStore:
        scratch = TemporaryDirectory(prefix="passframe-")
        store = _opened(migration.migrated_view(self._files, Path(scratch.name)))
        store.resources.enter_context(scratch)
        return store


def _opened(contents: Contents, draft: bool = False) -> FolderStore:
    with contents.locked() as state:
        if state.draft and not draft:
            raise unfinished_copy()
        if contents.has_leftovers(state) and contents.writable:
            with contents.writing():  # which tidies first
                pass
    return FolderStore(contents, state.key)
