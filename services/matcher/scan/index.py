"""The codes in memory, by partition."""

from collections.abc import Sequence

import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher.scan import NOBODY, Integers
from passframe.services.matcher.scan.kernels import SQUARE, TILE, quantise, scan

# Blocks are never moved, so growing copies nothing and disturbs no running scan.
_BLOCK_BYTES = 16 * 2**20
_NO_END = 2**32 - 1


class _Block:
    def __init__(self, pairs: int) -> None:
        tiles = _BLOCK_BYTES // (2 * pairs * TILE)
        self.codes = np.zeros((tiles, pairs, TILE, 2), np.int8)
        self.facts = np.zeros((3, tiles * TILE), np.float32)
        self.rows = np.zeros(tiles * TILE, np.uint32)
        self.people = np.zeros(tiles * TILE, np.uint32)
        self.count = 0

    def fill(self, rows: Integers, people: Integers, templates: Floats) -> int:
        """Take as many as fit, and say how many."""
        at = np.arange(self.count, min(self.count + len(rows), len(self.rows)))
        codes, self.facts[:, at] = _quantised(templates[: len(at)], np.int8, 127)
        self._pairs[at // TILE, :, at % TILE] = codes.view(np.int16)
        self.rows[at], self.people[at] = rows[: len(at)], people[: len(at)]
        self.count += len(at)
        return len(at)

    def remove(self, rows: Integers) -> None:
        at = np.searchsorted(self.rows[: self.count], rows).clip(max=self.count - 1)
        at = at[self.rows[at] == rows]
        self.facts[SQUARE, at] = np.nan  # passes no bound, not even an infinite one
        self._pairs[at // TILE, :, at % TILE] = 0

    @property
    def _pairs(self) -> Integers:
        return self.codes.view(np.int16)


class ScanIndex:
    """Any number of threads may search while one adds or removes.

    A search that overlaps a removal may list the removed row, and must then be run again.
    """

    def __init__(self, dimension: int, partitions: int) -> None:
        self._pairs = (dimension + 1) // 2
        self._levels = min(2**15 - 1, (2**31 - 1) // (127 * dimension))  # no int32 sum can overflow
        self._partitions: list[list[_Block]] = [[] for _ in range(partitions)]

    def add(self, partition: int, rows: Integers, people: Integers, templates: Floats) -> None:
        """Rows must arrive in ascending order."""
        blocks, done = self._partitions[partition], 0
        while done < len(rows):
            if not blocks or blocks[-1].count == len(blocks[-1].rows):
                blocks.append(_Block(self._pairs))
            done += blocks[-1].fill(rows[done:], people[done:], templates[done:])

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
        codes, facts = _quantised(probes, np.int16, self._levels)
        bounds, holders = np.full((len(probes), top), np.inf), np.full((len(probes), top), NOBODY)
        found = []
        for block in blocks:
            count = int(block.rows[: block.count].searchsorted(np.uint32(end)))
            asker, at, lower = scan(
                block.codes, block.facts, block.people, count, codes, facts, left_out, bounds, holders
            )
            found.append((asker, block.rows[at], lower))
        asker, rows, lower = (np.concatenate(column) for column in zip(*found, strict=True))
        kept = lower <= bounds[asker, -1]
        asker, rows = asker[kept], rows[kept]
        order = np.argsort(asker, kind="stable")
        return np.split(rows[order], np.searchsorted(asker[order], np.arange(1, len(probes))))


def _quantised(templates: Floats, kind: type[np.integer], levels: int) -> tuple[Integers, Floats]:
    """Codes as (row, pair, 2), and the facts about each row."""
    templates = np.require(templates, np.float32, ("C", "W"))  # one layout, so one compiled version
    codes = np.zeros((len(templates), (templates.shape[1] + 1) // 2 * 2), kind)
    facts = np.empty((3, len(templates)), np.float32)
    quantise(templates, np.abs(templates).max(axis=1), levels, codes, facts)
    return codes.reshape(len(templates), -1, 2), facts


def compile_kernels() -> None:
    """Compile now, or load from the cache, what the first search would have to."""
    index, one, templates = ScanIndex(2, 1), np.zeros(1, np.uint32), np.ones((1, 2), np.float32)
    index.add(0, one, one, templates)
    index.shortlist(templates, 1, [0], np.array([NOBODY]))
