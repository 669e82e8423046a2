"""A file of erasable records, with a table of where they lie and a table of those that were removed."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passframe.common.errors import ExhaustedError
from passframe.services.matcher.stores.folder.files import Files
from passframe.services.matcher.stores.folder.state import Extent
from passframe.services.matcher.stores.folder.table import Entries, Rows, Table, grown

_MAX_ROWS = 2**32 - 1


class Listing(NamedTuple):
    """The rows as one commit left them. Later commits do not show in it."""

    entries: Entries
    removals: Rows  # in the order of their removal
    removed_as: Entries  # for each row, its place among the removals, from 1; or 0

    def is_live(self, rows: Rows | slice) -> NDArray[np.bool_]:
        places = self.removed_as[rows]
        live: NDArray[np.bool_] = (places == 0) | (places > len(self.removals))
        return live

    def live_rows(self, start: int = 0, stop: int | None = None) -> Rows:
        return start + np.flatnonzero(self.is_live(slice(start, stop)))


class RecordFile:
    def __init__(self, files: Files, name: str, kind: str, fields: list[tuple[str, str]]) -> None:
        self.name = name
        self.rows = Table(files, f"{kind}-rows.bin", [("offset", "<u8"), *fields, ("size", "<u4")])
        self.removals = Table(files, f"{kind}-removals.bin", [("row", "<u4")])
        self._files = files
        self._marking = threading.Lock()
        self._removed_as, self._marked = np.zeros(0, np.uint32), 0

    def listing(self, extent: Extent) -> Listing:
        entries, removals = self.rows.first(extent.rows), self.removals.first(extent.removed)["row"]
        with self._marking:
            self._removed_as = grown(self._removed_as, extent.rows)
            if self._marked < extent.removed:
                self._removed_as[removals[self._marked :]] = np.arange(self._marked, extent.removed) + 1
                self._marked = extent.removed
            return Listing(entries, removals, self._removed_as[: extent.rows])

    def sizes(self, extent: Extent) -> dict[str, int]:
        return {
            self.name: extent.size,
            self.rows.name: extent.rows * self.rows.dtype.itemsize,
            self.removals.name: extent.removed * self.removals.dtype.itemsize,
        }

    def append(self, extent: Extent, records: Sequence[bytes], entries: Entries, owners: Rows) -> None:
        """Write durably after what is committed, and advance `extent`. Entry i is for records[owners[i]]."""
        if extent.rows + len(entries) > _MAX_ROWS:
            cause = "The gallery has written all the rows that one folder can hold."
            raise ExhaustedError("GALLERY_FULL", cause, "Copy it with `passframe gallery copy`.")
        sizes = np.array([len(record) for record in records])
        entries["offset"], entries["size"] = (extent.size + sizes.cumsum() - sizes)[owners], sizes[owners]
        self._files.write(self.name, [(extent.size, b"".join(records))])
        self.rows.write(extent.rows, entries)
        extent.rows += len(entries)
        extent.size += int(sizes.sum())

    def remove(self, extent: Extent, rows: Sequence[int] | Rows) -> None:
        entries = np.zeros(len(rows), self.removals.dtype)
        entries["row"] = rows
        self.removals.write(extent.removed, entries)
        extent.removed += len(rows)

    def erase(self, extent: Extent) -> Rows:
        """Overwrite the records whose removal has committed, and give their rows."""
        listing = self.listing(extent)
        rows = listing.removals[extent.erased :]
        places = set(listing.entries[rows][["offset", "size"]].tolist())
        self._files.write(self.name, ((offset, bytes(size)) for offset, size in places))
        extent.erased = extent.removed
        return rows
