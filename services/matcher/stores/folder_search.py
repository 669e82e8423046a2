"""Searches a folder gallery: a shortlist from the codes in memory, ranked from the templates on disk."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher.distance import Neighbour, distances, nearest_people
from passframe.services.matcher.stores.catalogue import DATA_FILE, Entries, Snapshot, State
from passframe.services.matcher.stores.folder import Folder
from passframe.services.matcher.stores.record_files import UnreadableError
from passframe.services.matcher.stores.store import PARTITIONS, EncoderId, require_encoder

if TYPE_CHECKING:
    from passframe.services.matcher.scan.index import ScanIndex

_LOAD_VALUES = 2**19  # at a time: two megabytes, which stay in cache
# Loading Numba takes about as long as brute force over this many template values. Until a process has
# spent that much, it does without, so one search of a small gallery starts quickly.
_BRUTE_FORCE_VALUES = 10**8


class FolderSearch:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._allowance = _BRUTE_FORCE_VALUES
        self._loading = threading.Lock()
        self._index: ScanIndex | None = None
        self._indexed: State | None = None  # what the index holds

    def warm(self) -> None:
        self._allowance = -1
        encoder = self._folder.state().encoder
        self.nearest(encoder, np.ones((1, encoder.dimension), np.float32), 1, PARTITIONS, [""])
        from passframe.services.matcher.scan.index import compile_kernels  # an empty gallery ran none

        compile_kernels()

    def forget_removed(self) -> None:
        if self._index:
            self._folder.consistently(lambda: self._caught_up(self._folder.state()))

    def nearest(
        self, encoder: EncoderId, probes: Floats, top: int, partitions: Sequence[int], left_out: Sequence[str]
    ) -> list[list[Neighbour]]:
        def begin(snapshot: Snapshot) -> tuple[State, list[int]]:
            found = (self._folder.entries_of(snapshot, person) for person in left_out)
            numbers = [int(entries["person"][0]) if len(entries) else -1 for entries in found]
            return snapshot.state, numbers or [-1] * len(probes)

        def search() -> list[list[Neighbour]]:
            state, people = self._folder.catalogue.read(begin)
            require_encoder(state.encoder, encoder)
            self._allowance -= (state.rows - state.removed) * probes.size * len(partitions) // len(PARTITIONS)
            if self._allowance >= 0:
                return self._brute_force(state, probes, top, partitions, people)
            shortlists = self._caught_up(state).shortlist(probes, top, partitions, np.array(people))
            return [self._rank(encoder, *each, top) for each in zip(probes, shortlists, strict=True)]

        return self._folder.consistently(search)

    def _brute_force(
        self, state: State, probes: Floats, top: int, partitions: Sequence[int], left_out: list[int]
    ) -> list[list[Neighbour]]:
        entries = self._folder.entries_from(0, state.rows)
        entries = entries[np.isin(entries["partition"], partitions)]
        found, step = np.empty((len(probes), len(entries))), _rows_at_once(state.encoder)
        for start in range(0, len(entries), step):
            templates = self._folder.files.templates(state.encoder, entries[start : start + step])
            found[:, start : start + step] = [distances(templates, probe) for probe in probes]
        others = (entries["person"] != person for person in left_out)
        return [
            self._best(state.encoder, entries[kept], row[kept], top)
            for row, kept in zip(found, others, strict=True)
        ]

    def _rank(self, encoder: EncoderId, probe: Floats, rows: Entries, top: int) -> list[Neighbour]:
        entries = self._folder.catalogue.read(lambda snapshot: snapshot.entries(rows.tolist()))
        if len(entries) < len(rows):  # removed during the scan, after its bound had shut others out
            raise UnreadableError(DATA_FILE)
        return self._best(
            encoder, entries, distances(self._folder.files.templates(encoder, entries), probe), top
        )

    def _best(self, encoder: EncoderId, entries: Entries, found: Floats, top: int) -> list[Neighbour]:
        order = np.argsort(found)
        best = order[np.sort(np.unique(entries["person"][order], return_index=True)[1])]
        if len(best) > top:  # ids are read only for those who may be listed
            best = best[found[best] <= found[best[top - 1]]]
        records = self._folder.files.records(encoder, entries[best], portraits=False)
        pairs = zip(found[best].tolist(), records, strict=True)
        return nearest_people((Neighbour(far, r.id, r.digest, r.template) for far, r in pairs), top)

    def _caught_up(self, state: State) -> "ScanIndex":
        """The index, holding at least the changes that any process had committed by `state`."""
        from passframe.services.matcher.scan.index import ScanIndex  # loads Numba

        with self._loading:
            held, index = self._indexed, self._index
            if not (held and index and held.encoder.fingerprint == state.encoder.fingerprint):
                index = self._index = ScanIndex(state.encoder.dimension, len(PARTITIONS))
                held = self._indexed = State(state.encoder, removed=state.removed)
            while held.rows < state.rows:
                entries = self._folder.entries_from(held.rows, _rows_at_once(held.encoder))
                templates = self._folder.files.templates(held.encoder, entries)
                for partition in PARTITIONS:
                    chosen = entries["partition"] == partition
                    index.add(partition, entries["row"][chosen], entries["person"][chosen], templates[chosen])
                held.rows = int(entries["row"][-1]) + 1 if len(entries) else state.rows
            if held.removed < state.removed:
                removals = self._folder.catalogue.read(lambda snapshot: snapshot.removals_from(held.removed))
                index.remove(removals["row"])
                held.removed += len(removals)
            return index


def _rows_at_once(encoder: EncoderId) -> int:
    return _LOAD_VALUES // encoder.dimension
