"""One encoder's two files: its parameters, and its template of each row."""

import hashlib
import os
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from passframe.common.arrays import Floats
from passframe.services.matcher.stores.folder.files import Files, UnreadableError
from passframe.services.matcher.stores.folder.table import Rows, checks_of
from passframe.services.matcher.stores.store import EncoderId, KeptEncoder

_STRETCH_VALUES = 2**18  # read at a time: one megabyte, which stays in the processor's cache
_DENSE = 4  # rows that fill over a quarter of their span are quicker read with the gaps between them


class Templates:
    def __init__(self, files: Files, encoder: EncoderId) -> None:
        self.name = f"templates-{_short_hash(encoder.fingerprint)}.bin"
        self.encoder_name = f"encoder-{encoder.parameter_sha256[:16]}.bin"
        self.stretch = _STRETCH_VALUES // encoder.dimension  # in rows
        self._files, self._encoder = files, encoder
        self._words = encoder.dimension + 1
        self._row_bytes = 4 * self._words

    def sizes(self, rows: int) -> dict[str, int]:
        return {self.name: rows * self._row_bytes, self.encoder_name: self._encoder.parameter_bytes}

    def prepare(self, parameters: bytes) -> None:
        """Make the files. Templates that exist stay."""
        self._files.create(self.name)
        self._files.create(self.encoder_name)
        self._files.write(self.encoder_name, [(0, parameters)])
        self._files.sync()

    def kept_encoder(self) -> KeptEncoder:
        if not (kept := KeptEncoder(self._encoder, self._files.read(self.encoder_name))).intact:
            raise UnreadableError(self.encoder_name)
        return kept

    def read(self, rows: Rows) -> Floats:
        templates, whole = self.read_unchecked(rows)
        if not whole.all():
            raise UnreadableError(self.name)
        return templates

    def read_unchecked(self, rows: Rows) -> tuple[Floats, NDArray[np.bool_]]:
        """The templates, and which of them are whole."""
        first, span = (int(rows.min()), int(np.ptp(rows)) + 1) if len(rows) else (0, 0)
        size = self._row_bytes
        # Read, not mapped: a mapped file that is cut short kills the process.
        with self._files.open(self.name) as file:
            descriptor = file.fileno()
            if span <= _DENSE * len(rows):
                words = np.zeros((span, self._words), "<u4")
                os.preadv(descriptor, [words.data], first * size)
                if not np.array_equal(rows, np.arange(first, first + span)):
                    words = words[rows - first]
            else:
                pieces = [os.pread(descriptor, size, row * size).ljust(size, b"\0") for row in rows.tolist()]
                words = np.frombuffer(bytearray().join(pieces), "<u4").reshape(len(rows), self._words)
        return words[:, :-1].view("<f4"), words[:, -1] == checks_of(words, rows)

    def write(self, rows: Rows, templates: Floats, end: int = 0) -> None:
        """Write those rows, leaving zeros between them and up to the row `end`."""
        words = np.zeros((len(rows), self._words), "<u4")
        words[:, :-1] = templates.astype("<f4").view("<u4")
        words[:, -1] = checks_of(words, rows)
        with self._files.changing(self.name) as file:
            for start, stop, row in _runs(rows):
                file.seek(row * self._row_bytes)
                file.write(words[start:stop].data)
            if end:
                file.truncate(end * self._row_bytes)

    def erase(self, rows: Rows) -> None:
        blank = bytes(self._row_bytes)
        self._files.write(self.name, ((row * self._row_bytes, blank) for row in rows.tolist()))


@lru_cache
def _short_hash(fingerprint: str) -> str:
    return hashlib.sha256(fingerprint.encode()).hexdigest()[:16]


def _runs(rows: Rows) -> Iterator[tuple[int, int, int]]:
    """The start, stop and first row of each run of consecutive rows."""
    if not len(rows):
        return iter(())
    starts = [0, *(np.flatnonzero(rows[1:] != rows[:-1] + 1) + 1).tolist()]
    return zip(starts, [*starts[1:], len(rows)], rows[starts].tolist(), strict=True)
