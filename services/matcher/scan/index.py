"""The codes in memory, by partition."""

from collections.abc import Sequence

import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher.scan import NOBODY, Integers
from passframe.services.matcher.scan.kernels import CHUNK, ERROR, SQUARE, TILE, Codes, quantise, scan
from passframe.services.matcher.scan.rotation import Rotation

# Blocks are never moved, so growing copies nothing and disturbs no running scan.
_BLOCK_BYTES = 16 * 2**20
_NO_END = 2**32 - 1
_ROW_LEVELS = 127


class _Block:
    def __init__(self, leading: int, trailing: int) -> None:
        pairs = (leading + 1) // 2
        size = _BLOCK_BYTES // (2 * pairs * CHUNK) * CHUNK
        self.codes = Codes(
            leading=np.zeros((size // TILE, pairs, TILE, 2), np.int8),
            facts=np.zeros((2, size), np.float32),
            trailing=np.zeros((size, trailing), np.int8),
            other_facts=np.zeros((size, 3), np.float32),
        )
        self.worst_errors = np.zeros(size // CHUNK, np.float32)
        self.rows, self.people = np.zeros(size, np.uint32), np.zeros(size, np.uint32)
        self.count = 0

    def fill(self, rows: Integers, people: Integers, new: Codes) -> None:
        at = np.arange(self.count, self.count + len(rows))
        stretch = slice(self.count, self.count + len(rows))
        self._pairs[at // TILE, :, at % TILE] = new.leading.view(np.int16)
        self.codes.facts[:, stretch], self.codes.other_facts[stretch] = new.facts, new.other_facts
        self.codes.trailing[stretch] = new.trailing
        np.maximum.at(self.worst_errors, at // CHUNK, new.other_facts[:, ERROR])
        self.rows[stretch], self.people[stretch] = rows, people
        self.count += len(rows)

    def remove(self, rows: Integers) -> None:
        at = np.searchsorted(self.rows[: self.count], rows).clip(max=self.count - 1)
        at = at[self.rows[at] == rows]
        self.codes.facts[SQUARE, at] = np.nan  # passes no bound, not even an infinite one
        self._pairs[at // TILE, :, at % TILE] = 0
        self.codes.trailing[at] = 0

    @property
    def _pairs(self) -> Integers:
        return self.codes.leading.view(np.int16)


class ScanIndex:
    """Any number of threads may search while one adds or removes.

    A search that overlaps a removal may list the removed row, and must then be run again.
    """

    def __init__(self, dimension: int, partitions: int, rotation: Rotation | None = None) -> None:
        self._rotation, self._dimension = rotation, dimension
        self._leading = rotation.leading if rotation else dimension
        self._probe_levels = min(2**15 - 1, (2**31 - 1) // (_ROW_LEVELS * dimension))  # no sum can overflow
        self._partitions: list[list[_Block]] = [[] for _ in range(partitions)]

    def add(self, partition: int, rows: Integers, people: Integers, templates: Floats) -> None:
        """Rows must arrive in ascending order."""
        blocks, done = self._partitions[partition], 0
        while done < len(rows):
            if not blocks or blocks[-1].count == len(blocks[-1].rows):
                blocks.append(_Block(self._leading, self._dimension - self._leading))
            fitting = slice(done, done + len(blocks[-1].rows) - blocks[-1].count)
            blocks[-1].fill(
                rows[fitting], people[fitting], self._coded(templates[fitting], np.int8, _ROW_LEVELS)
            )
            done = fitting.stop

    def remove(self, rows: Integers) -> None:
        for blocks in self._partitions:
            for block in blocks:
                block.remove(rows.astype(np.uint32))

    def shortlist(
        self, probes: Floats, top: int, partitions: Sequence[int], left_out: Integers, end: int = _NO_END
    ) -> list[Integers]:
        """For each probe, rows that include the nearest photo of each of its `top` nearest people.

        Everyone who ties with the last is included. Probe p never finds the person left_out[p]. Rows
        from `end` on are ignored.
        """
        blocks = [block for partition in partitions for block in self._partitions[partition]]
        if not blocks:
            return [np.empty(0, np.uint32)] * len(probes)
        codes = self._coded(probes, np.int16, self._probe_levels)
        bounds, holders = np.full((len(probes), top), np.inf), np.full((len(probes), top), NOBODY)
        found = []
        for block in blocks:
            count = int(block.rows[: block.count].searchsorted(np.uint32(end)))
            asker, at, lower = scan(
                block.codes, block.worst_errors, block.people, count, codes, left_out, bounds, holders
            )
            found.append((asker, block.rows[at], lower))
        asker, rows, lower = (np.concatenate(column) for column in zip(*found, strict=True))
        kept = lower <= bounds[asker, -1]
        asker, rows = asker[kept], rows[kept]
        order = np.argsort(asker, kind="stable")
        return np.split(rows[order], np.searchsorted(asker[order], np.arange(1, len(probes))))

    def _coded(self, templates: Floats, kind: type[np.integer], levels: int) -> Codes:
        """With the leading codes as (row, pair, 2)."""
        templates = np.require(templates, np.float32, ("C", "W"))  # one layout, so one compiled version
        count, rotation = len(templates), self._rotation
        codes = Codes(
            leading=np.zeros((count, (self._leading + 1) // 2, 2), kind),
            facts=np.empty((2, count), np.float32),
            trailing=np.empty((count, self._dimension - self._leading), kind),
            other_facts=np.empty((count, 3), np.float32),
        )
        if rotation:
            templates = rotation.turned(templates)
        quantise(templates, levels, rotation.rounding if rotation else 0.0, codes)
        return codes


def compile_kernels() -> None:
    """Compile now, or load from the cache, what the first search would have to."""
    index, one, templates = ScanIndex(2, 1), np.zeros(1, np.uint32), np.ones((1, 2), np.float32)
    index.add(0, one, one, templates)
    index.shortlist(templates, 1, [0], np.array([NOBODY]))
