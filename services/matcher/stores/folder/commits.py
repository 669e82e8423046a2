"""Keeps the commit record twice: in LMDB, which commits it, and in the seal, which is written afterwards.

Readers read only the seal, and take no lock. A writer first compares the two, since a database that is behind
its seal has been put back or damaged, and would have it cut off acknowledged records. Only in
the journal may the seal lead, by the entries of searches and readings, which need no commit.
"""

from contextlib import suppress

from passframe.services.matcher.stores.errors import damaged, moved
from passframe.services.matcher.stores.folder import database
from passframe.services.matcher.stores.folder.files import DATABASE, SEAL, Files, UnreadableError
from passframe.services.matcher.stores.folder.journal_file import JournalFile
from passframe.services.matcher.stores.folder.state import State, state_in


def read_seal(files: Files) -> State | None:
    with suppress(UnreadableError):
        return state_in(files.read(SEAL))
    return None


def write_seal(files: Files, state: State, durably: bool) -> None:
    with files.changing(SEAL, durably) as file:
        file.write(state.line())


def read_database(files: Files) -> State:
    if (state := state_in(database.read_meta(files)[1])) is None:
        raise damaged(DATABASE)
    return state


class Commits:
    def __init__(self, files: Files, writable: bool) -> None:
        self._files, self._writable = files, writable
        self._latest: State | None = None
        self._checked: tuple[bytes, State] | None = None  # the database's bytes when they were last sound
        self._written = b""  # its bytes after this process's last commit

    def sealed(self) -> State:
        """At least the last acknowledged state. It raises while the seal is being written."""
        latest, state = self._latest, read_seal(self._files)
        if not (state and latest and continues(latest, state)):
            raise UnreadableError(SEAL)
        self._latest = state
        return state

    def committed(self) -> tuple[State, bool]:
        """The state, and whether a whole seal bears it out. The caller holds the lock."""
        sealed = read_seal(self._files)
        if self._latest and not sealed and self._files.size(DATABASE) < 0:
            raise moved()
        if (state := later_of(self._files, self._in_database(), sealed)) is None:
            raise damaged(DATABASE)
        if self._latest and not continues(self._latest, state):
            raise moved()
        if sealed and sealed != state and self._writable:  # a writer died between the two
            write_seal(self._files, state, durably=False)
        self._latest = state
        return state, sealed is not None

    def commit(self, state: State) -> None:
        state.commits += 1
        if self._checked and self._checked[0] == self._written:
            database.write_state(self._files, state)
        else:  # some damage passes the check of its pages, and would kill the process at a write
            database.install(self._files, state)
        self._written = self._files.read(DATABASE)
        self._checked = self._written, state
        self.seal(state)

    def seal(self, state: State) -> None:
        write_seal(self._files, state, durably=False)  # if this is lost, `later_of` makes it again
        self._latest = state

    def _in_database(self) -> State:
        content = self._files.read(DATABASE)
        if self._checked is None or self._checked[0] != content:
            self._checked = content, read_database(self._files)
        return self._checked[1]


def later_of(files: Files, committed: State, sealed: State | None) -> State | None:
    """The state, from its two copies. None if the database's is an older one, or another gallery's."""
    if sealed and (sealed.identity != committed.identity or sealed.commits > committed.commits):
        return None
    return JournalFile(files).caught_up(sealed if sealed and continues(committed, sealed) else committed)


def continues(earlier: State, later: State) -> bool:
    grown = earlier.commits <= later.commits and earlier.journal_size <= later.journal_size
    return grown and earlier.identity == later.identity
