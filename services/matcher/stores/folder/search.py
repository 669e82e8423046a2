"""Searches a folder gallery: a shortlist that must hold the nearest, ranked from the templates on disk."""

import threading
from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher.distance import Neighbour, distances
from passframe.services.matcher.scan import NOBODY
from passframe.services.matcher.scan.one_pass import OnePass
from passframe.services.matcher.scan.rotation import Rotation
from passframe.services.matcher.stores.folder.contents import Contents
from passframe.services.matcher.stores.folder.files import UnreadableError
from passframe.services.matcher.stores.folder.photos import PhotoView
from passframe.services.matcher.stores.folder.state import State
from passframe.services.matcher.stores.folder.table import Rows
from passframe.services.matcher.stores.store import PARTITIONS, EncoderId, require_encoder

if TYPE_CHECKING:
    pass

# Building the index takes about as long as this many passes over the file, and loading Numba as long as a
# pass over this many values. Until a process has spent that much it does without, so one search is quick.
_INDEX_PASSES = 6
_NUMBA_VALUES = 3 * 10**8
_PROBES_TO_A_PASS = 8  # so many more probes double a pass's time
_ROTATED_FROM = 20_000  # photos; fewer fit the processor's cache, and too many of them pass the first bound
_SAMPLE_ROWS = 4096


class FolderSearch:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._spent = 0.0  # on passes, in values read
        self._loading = threading.Lock()
        self._index: _Index | None = None

    def warm(self) -> None:
        from passframe.services.matcher.scan.index import compile_kernels

        compile_kernels()
        self._contents.read(lambda state: self._caught_up(self._contents.photos.at(state)))
        self._contents.read(lambda state: self._contents.photos.at(state).faces_of([""]))

    def forget_removed(self) -> None:
        """Codes are as personal as templates."""
        if self._index:
            self._contents.read(lambda state: self._caught_up(self._contents.photos.at(state)))

    def nearest(
        self, encoder: EncoderId, probes: Floats, top: int, partitions: Sequence[int], left_out: Sequence[str]
    ) -> list[list[Neighbour]]:
        def search(state: State) -> list[list[Neighbour]]:
            require_encoder(state.encoder, encoder)
            photos = self._contents.photos.at(state)
            numbers = {face.id: photos.number_of(row) for row, face in photos.faces_of(left_out).items()}
            people = np.array([numbers.get(person, NOBODY) for person in left_out] or [NOBODY] * len(probes))
            shortlist = self._from_index if self._needs_index(state, len(probes)) else _from_one_pass
            shortlists = shortlist(photos, probes, top, partitions, people)
            return [_ranked(photos, *each, top) for each in zip(probes, shortlists, strict=True)]

        return self._contents.read(search)

    def _needs_index(self, state: State, probes: int) -> bool:
        values = state.photos.rows * state.encoder.dimension
        self._spent += values * (1 + probes / _PROBES_TO_A_PASS)
        return self._index is not None or self._spent > _NUMBA_VALUES + _INDEX_PASSES * values

    def _from_index(
        self, photos: PhotoView, probes: Floats, top: int, partitions: Sequence[int], left_out: Rows
    ) -> list[Rows]:
        index, extent = self._caught_up(photos), photos.state.photos
        shortlists = index.scan.shortlist(probes, top, partitions, left_out, extent.rows)
        if index.removed > extent.removed:  # another thread took rows out that this state still has
            raise UnreadableError(photos.templates.name)
        return shortlists

    def _caught_up(self, photos: PhotoView) -> "_Index":
        with self._loading:
            if self._index is None or not self._index.suits(photos.state):
                self._index = _Index(photos)
            self._index.catch_up(photos)
            return self._index


class _Index:
    """The codes in memory, and which of the gallery's changes they hold."""

    def __init__(self, photos: PhotoView) -> None:
        from passframe.services.matcher.scan.index import ScanIndex  # loads Numba

        state = photos.state
        self._fingerprint, self._is_large = state.encoder.fingerprint, _is_large(state)
        rotation = (
            Rotation.fitted(photos.templates.read(photos.sample(_SAMPLE_ROWS))) if self._is_large else None
        )
        self.scan: ScanIndex = ScanIndex(state.encoder.dimension, len(PARTITIONS), rotation)
        self.rows, self.removed = 0, state.photos.removed

    def suits(self, state: State) -> bool:
        """It is built once more when the gallery has grown large."""
        return self._fingerprint == state.encoder.fingerprint and (self._is_large or not _is_large(state))

    def catch_up(self, photos: PhotoView) -> None:
        listing = photos.listing
        if len(listing.removals) < self.removed:  # another thread has seen a later state
            return
        if len(removals := listing.removals[self.removed :]):
            self.removed = len(listing.removals)  # first, so that a search under way learns of it
            self.scan.remove(removals)
        while self.rows < len(listing.entries):
            stop = min(self.rows + photos.templates.stretch, len(listing.entries))
            rows = listing.live_rows(self.rows, stop)
            templates, entries = photos.templates.read(rows), listing.entries[rows]
            for partition in PARTITIONS:
                chosen = entries["partition"] == partition
                self.scan.add(partition, rows[chosen], entries["person"][chosen], templates[chosen])
            self.rows = stop


def _is_large(state: State) -> bool:
    return state.photos.rows - state.photos.removed >= _ROTATED_FROM


def _from_one_pass(
    photos: PhotoView, probes: Floats, top: int, partitions: Sequence[int], left_out: Rows
) -> list[Rows]:
    entries, scan = photos.listing.entries, OnePass(probes, top, left_out)
    for start in range(0, len(entries), photos.templates.stretch):
        rows = photos.listing.live_rows(start, start + photos.templates.stretch)
        if len(partitions) < len(PARTITIONS):
            rows = rows[np.isin(entries["partition"][rows], partitions)]
        scan.add(rows, entries["person"][rows], photos.templates.read(rows))
    return scan.shortlists()


def _ranked(photos: PhotoView, probe: Floats, rows: Rows, top: int) -> list[Neighbour]:
    rows = np.sort(rows).astype(np.intp)
    templates = photos.templates.read(rows)
    found = distances(templates, probe)
    order = np.argsort(found, kind="stable")
    best = order[np.sort(np.unique(photos.listing.entries["person"][rows[order]], return_index=True)[1])]
    if len(best) > top:  # ids are read only for those who may be listed
        best = best[found[best] <= found[best[top - 1]]]
    listed = zip(found[best].tolist(), photos.faces(rows[best]), templates[best], strict=True)
    neighbours = [Neighbour(far, face.id, face.digest, template) for far, face, template in listed]
    return sorted(neighbours, key=attrgetter("distance", "id"))[:top]  # a key is quicker than comparing them
