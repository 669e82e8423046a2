"""A folder's journal: one entry to a line, in the order of their numbers."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import BinaryIO

from passframe.services.matcher.stores import journal
from passframe.services.matcher.stores.folder.files import Files, UnreadableError
from passframe.services.matcher.stores.folder.state import State
from passframe.services.matcher.stores.journal import Entry, Event
from passframe.services.matcher.stores.pseudonyms import Pseudonyms

JOURNAL = "journal.bin"
_BUFFERED = -1


class JournalFile:
    def __init__(self, files: Files) -> None:
        self._files = files

    def append(self, state: State, entries: Sequence[Entry]) -> None:
        content = b"".join(journal.line_of(entry) + b"\n" for entry in entries)
        self._files.write(JOURNAL, [(state.journal_size, content)])
        state.journal = state.journal.after(entries)
        state.journal_size += len(content)

    def add_events(self, state: State, events: Sequence[Event], is_change: bool = True) -> None:
        self.append(state, journal.chained(state.journal, events, Pseudonyms(state.key), is_change))

    def caught_up(self, state: State) -> State:
        """With the entries after its end that stand for no change. Those count once they are written."""
        if (end := self._files.size(JOURNAL)) <= state.journal_size:
            return state
        state = state.copy()
        with self._files.open(JOURNAL, _BUFFERED) as file:
            for line in takewhile(journal.is_whole, _lines(file, state.journal_size, end)):
                entry, size = journal.entry_in(line), state.journal_size + len(line) + 1
                if entry.is_change or entry.previous != state.journal.tips or size > end:
                    break
                state.journal, state.journal_size = state.journal.after([entry]), size
        return state

    def has_several_lines(self) -> bool:
        with suppress(UnreadableError), self._files.open(JOURNAL, _BUFFERED) as file:
            return bool(file.readline() and file.read(1))
        return False

    def lines(self, state: State) -> Iterator[bytes]:
        """Unchecked."""
        with self._files.open(JOURNAL, _BUFFERED) as file:
            yield from _lines(file, 0, state.journal_size)

    def naming(self, state: State, pseudonym: str) -> list[Entry]:
        """Every line is checked, since a damaged one might have named them."""
        wanted, found = pseudonym.encode(), []
        for line in self.lines(state):
            if not journal.is_whole(line):
                raise UnreadableError(JOURNAL)
            if wanted in line and pseudonym in (entry := journal.entry_in(line)).people:
                found.append(entry)
        return found

    def page(self, state: State, after: int, size: int) -> tuple[list[Entry], str]:
        last, end = min(after + size, state.journal.number), state.journal_size
        with self._files.open(JOURNAL, _BUFFERED) as file:

            def entries_from(offset: int) -> Iterator[Entry]:
                """From the first line that starts at or after it."""
                file.seek(max(offset - 1, 0))
                start = offset - 1 + len(file.readline()) if offset else 0
                return map(journal.entry_in, _lines(file, start, end))

            def is_reached(offset: int) -> bool:
                return (entry := next(entries_from(offset), None)) is None or entry.number >= after

            start = bisect_left(range(end), True, key=is_reached) if after else 0
            entries = list(takewhile(lambda entry: entry.number <= last, entries_from(start)))
        return journal.checked_page(entries, after, last, state.journal)


def _lines(file: BinaryIO, start: int, end: int) -> Iterator[bytes]:
    file.seek(start)
    while start < end:
        if not (line := file.readline(end - start)):
            raise UnreadableError(JOURNAL)
        start += len(line)
        yield line.removesuffix(b"\n")
