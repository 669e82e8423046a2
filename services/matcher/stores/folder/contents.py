"""All of a gallery's files, and the rules that keep them in step with the commit record."""

from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from typing import TypeVar

import numpy as np

from passframe.common.errors import SetupError
from passframe.services.matcher.stores.errors import damaged, moved
from passframe.services.matcher.stores.folder import database
from passframe.services.matcher.stores.folder.cases import Cases
from passframe.services.matcher.stores.folder.commits import Commits, write_seal
from passframe.services.matcher.stores.folder.files import DATABASE, SEAL, Files, UnreadableError
from passframe.services.matcher.stores.folder.journal_file import JOURNAL, JournalFile
from passframe.services.matcher.stores.folder.photos import Photos
from passframe.services.matcher.stores.folder.state import State
from passframe.services.matcher.stores.folder.table import Table
from passframe.services.matcher.stores.journal import Event

T = TypeVar("T")


class Contents:
    """Safe to share between threads."""

    def __init__(self, files: Files, writable: bool) -> None:
        self.files, self.writable = files, writable
        self.photos, self.cases, self.journal = Photos(files), Cases(files), JournalFile(files)
        self.tombstones = Table(files, "tombstones.bin", [("value", "<u8")])
        self._commits = Commits(files, writable)

    def sizes(self, state: State) -> dict[str, int]:
        """How many bytes of each file the state vouches for."""
        others = {
            JOURNAL: state.journal_size,
            self.tombstones.name: state.tombstones * self.tombstones.dtype.itemsize,
        }
        return self.photos.sizes(state) | self.cases.file.sizes(state.cases) | others

    def create_files(self, state: State, kept: Set[str] = frozenset()) -> None:
        """Make all but the `kept` ones anew, and empty."""
        names = [name for name in (*self.sizes(state), SEAL) if name not in kept]
        self.files.remove(*names)
        for name in names:
            self.files.create(name)

    def first_commit(self, state: State) -> None:
        """Until the database is in place, nothing counts as written."""
        write_seal(self.files, state, durably=True)
        database.install(self.files, state)

    def add_tombstones(self, state: State, values: Sequence[int]) -> None:
        entries = np.zeros(len(values), self.tombstones.dtype)
        entries["value"] = values
        self.tombstones.write(state.tombstones, entries)
        state.tombstones += len(values)

    def read(self, work: Callable[[State], T]) -> T:
        """Without the lock, bytes that fail their check may only have been erased meanwhile."""
        with self.files.clear_errors(), suppress(UnreadableError):
            return work(self._commits.sealed())
        with self.locked() as state:
            return work(state)

    @contextmanager
    def locked(self) -> Iterator[State]:
        """The checked state, which nobody else can change."""
        if not self.files.folder.exists():
            raise moved()
        with self.files.clear_errors(), self.files.lock.held():
            try:
                yield self._checked_state()
            except UnreadableError as error:
                raise damaged(str(error)) from None

    @contextmanager
    def writing(self) -> Iterator[State]:
        """A state to advance. If the block ends well, it is committed, and what it removed is erased."""
        if not self.writable:
            raise SetupError("GALLERY_READ_ONLY", "The gallery is read-only.", "Check its owner and mount.")
        with self.locked() as before, self.files.lock.one_write():
            before = self._tidied(before)
            state = before.copy()
            yield state
            if state != before:
                self._commits.commit(state)
                self._erased(state)

    def log(self, events: Sequence[Event]) -> None:
        """With one sync of the disk, where a commit takes three: every search waits for this."""
        with self.locked() as before, self.files.lock.one_write():
            state = self._tidied(before).copy()
            self.journal.add_events(state, events, is_change=False)
            self._commits.seal(state)

    def has_leftovers(self, state: State) -> bool:
        """Whether a writer died before it had finished."""
        return _owes_erasure(state) or bool(self._overlong(state)) or bool(self._unlisted(state))

    def _checked_state(self) -> State:
        state, is_sealed = self._commits.committed()
        if not is_sealed:
            # Every change lengthens the journal. So with nothing beyond this state, it is the latest.
            if self._overlong(state) or self._unlisted(state):
                raise damaged(SEAL)
            if self.writable:
                self.files.create(SEAL)
                write_seal(self.files, state, durably=True)
        return state

    def _tidied(self, state: State) -> State:
        """Drop what no commit vouches for: a crashed writer's last bytes, and an old encoder's files."""
        for name, size in self._overlong(state).items():
            with self.files.changing(name) as file:
                file.truncate(size)
        if unlisted := self._unlisted(state):
            self.files.remove(*unlisted)
        return self._erased(state)

    def _erased(self, state: State) -> State:
        if _owes_erasure(state):
            state = state.copy()
            if state.photos.erased < state.photos.removed:
                self.photos.erase(state)
            if state.cases.erased < state.cases.removed:
                self.cases.file.erase(state.cases)
            self._commits.commit(state)
        return state

    def _overlong(self, state: State) -> dict[str, int]:
        """The right size of each file that is longer. A file that is shorter is damaged."""
        overlong = {}
        for name, size in self.sizes(state).items():
            if (found := self.files.size(name)) < size:
                raise UnreadableError(name)
            if found > size:
                overlong[name] = size
        return overlong

    def _unlisted(self, state: State) -> set[str]:
        return self.files.names()[0] - {DATABASE, SEAL, *self.sizes(state)}


def _owes_erasure(state: State) -> bool:
    return any(extent.erased < extent.removed for extent in (state.photos, state.cases))
