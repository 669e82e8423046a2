"""A file of entries of one size, which only grows. Each entry ends in a check."""

import os
import threading
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from passframe.services.matcher.stores.folder.files import Files, UnreadableError

Entries: TypeAlias = NDArray[Any]
Rows: TypeAlias = NDArray[Any]  # numbers of entries

_READ_ENTRIES = 2**16  # at a time, so that they are checked while in the processor's cache


def checks_of(words: Entries, rows: Rows) -> Entries:
    """A sum of all but the last word: a CRC for each row would be slow. Zeros, or another row, fail it."""
    sums: Entries = np.einsum("ij->i", words[:, :-1]) + rows.astype(np.uint32) + np.uint32(1)
    return sums


def grown(array: Entries, length: int) -> Entries:
    """The array itself if it is long enough. Growing by an eighth keeps both copying and waste small."""
    if length <= len(array):
        return array
    larger = np.zeros(length + length // 8, array.dtype)
    larger[: len(array)] = array
    return larger


class Table:
    """Entries stay in memory once they have been read and checked. Safe to share between threads."""

    def __init__(self, files: Files, name: str, fields: list[tuple[str, str]]) -> None:
        self.name, self.dtype = name, np.dtype([*fields, ("check", "<u4")])
        self._files = files
        self._loading = threading.Lock()
        self._entries, self._count = np.zeros(0, self.dtype), 0

    def first(self, count: int) -> Entries:
        """That many entries, which must have been committed."""
        with self._loading:
            self._entries = grown(self._entries, count)
            while self._count < count:
                stop = min(count, self._count + _READ_ENTRIES)
                if not self.read_into(self._entries[self._count : stop], self._count).all():
                    raise UnreadableError(self.name)
                self._count = stop
            return self._entries[:count]

    def read_into(self, entries: Entries, start: int) -> NDArray[np.bool_]:
        """Fill `entries` from the file, and say which of them are whole."""
        words = self._words(entries)
        with self._files.open(self.name) as file:
            os.preadv(file.fileno(), [words.data], start * self.dtype.itemsize)
        whole: NDArray[np.bool_] = words[:, -1] == checks_of(words, np.arange(start, start + len(words)))
        return whole

    def write(self, start: int, entries: Entries) -> None:
        if len(entries):
            entries["check"] = checks_of(self._words(entries), np.arange(start, start + len(entries)))
            self._files.write(self.name, [(start * self.dtype.itemsize, entries.tobytes())])

    def _words(self, entries: Entries) -> Entries:
        return entries.view("<u4").reshape(len(entries), self.dtype.itemsize // 4)
