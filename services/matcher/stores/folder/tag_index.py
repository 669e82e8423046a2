"""Finds a person's rows by their tag, which is the start of their pseudonym."""

import threading
from collections.abc import Iterable

import numpy as np

from passframe.services.matcher.stores.folder.table import Entries, Rows

_RECENT_ROWS = 8192  # searched one by one; beyond that they are merged into the sorted ones
_LOW_HALF = np.uint64(2**32 - 1)


def tags_of(pseudonyms: Iterable[str]) -> Entries:
    return np.array([int(pseudonym[:16], 16) for pseudonym in pseudonyms], np.uint64)


class TagIndex:
    def __init__(self) -> None:
        self._merging = threading.Lock()
        self._sorted = np.empty(0, np.uint64)  # half of the tag in the high half, the row in the low

    def rows(self, wanted: Entries, tags: Entries) -> Rows:
        """Ascending, removed ones too. `tags` has each row's; from call to call only its length differs."""
        merged = self._caught_up(tags)
        starts = merged.searchsorted(wanted & ~_LOW_HALF).tolist()
        stops = merged.searchsorted(wanted | _LOW_HALF, "right").tolist()
        found = [merged[start:stop] for start, stop in zip(starts, stops, strict=True) if start < stop]
        rows = np.unique(np.concatenate(found) & _LOW_HALF).astype(np.intp) if found else np.empty(0, np.intp)
        recent = len(merged) + np.flatnonzero(np.isin(tags[len(merged) :], wanted))
        return np.concatenate([rows[rows < len(tags)], recent])

    def _caught_up(self, tags: Entries) -> Entries:
        with self._merging:
            if len(tags) - (known := len(self._sorted)) > _RECENT_ROWS:
                keys = tags[known:] & ~_LOW_HALF | np.arange(known, len(tags), dtype=np.uint64)
                keys.sort()
                self._sorted = (
                    np.insert(self._sorted, self._sorted.searchsorted(keys), keys) if known else keys
                )
            return self._sorted
