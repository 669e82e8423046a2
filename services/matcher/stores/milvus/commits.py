"""Makes a change and its journal entries together, in several calls to Milvus.

A writer first records its intent. The change counts as committed once all of its new photos are there.
Whoever next holds the lease finishes a committed change that a dead writer left, and undoes any other.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from passframe.services.matcher.stores.milvus.connection import MAX_TEXT, Row
from passframe.services.matcher.stores.milvus.lease import Lease
from passframe.services.matcher.stores.milvus.ledger import Edits, Ledger
from passframe.services.matcher.stores.milvus.photos import Photos

_INTENT = "intent"
_PIECE_CHARACTERS = MAX_TEXT // 4  # a character takes up to four bytes


class _Intent(msgspec.Struct):
    added: list[str]  # photos' keys
    removed: list[str]
    edits: Edits


class Commits:
    """Safe to share between threads."""

    def __init__(self, photos: Photos, ledger: Ledger) -> None:
        self._photos, self._ledger, self._lease = photos, ledger, Lease(ledger)
        self._threads = threading.RLock()
        self._holding = self._in_doubt = False

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._threads:
            if self._holding:
                yield
                return
            self._lease.take()
            self._holding, self._in_doubt = True, False
            try:
                self._recover()
                yield
                self.confirm()
            finally:
                self._holding = False
                if not self._in_doubt:  # a write that failed may yet land, so the lease must run out
                    self._lease.release()

    def confirm(self) -> None:
        self._lease.confirm()

    def settle(self) -> None:
        """Wait for a change that is under way, or finish a dead writer's."""
        if self._ledger.count_under(_INTENT):
            with self.locked():
                pass

    def commit(self, added: list[Row], removed: list[str], edits: Edits) -> None:
        """The caller holds the lease."""
        intent = _Intent([row["key"] for row in added], removed, edits)
        text = msgspec.json.encode(intent).decode()
        starts = range(0, len(text), _PIECE_CHARACTERS)
        pieces = {f"{_INTENT}-{at:016}-{len(text)}": text[at : at + _PIECE_CHARACTERS] for at in starts}
        self.confirm()
        self._in_doubt = True
        self._ledger.put(pieces)
        self.confirm()
        self._photos.add(added)
        self._finish(intent)
        self._ledger.delete(pieces)
        self._in_doubt = False

    def _finish(self, intent: _Intent) -> None:
        self.confirm()
        self._photos.remove(intent.removed)
        self.confirm()
        self._ledger.edit(intent.edits)
        self.confirm()

    def _recover(self) -> None:
        if not (pieces := self._ledger.under(_INTENT)):
            return
        self._in_doubt = True
        text = "".join(pieces.values())
        if next(iter(pieces)).endswith(f"-{len(text)}"):  # else it was not yet written, or already done with
            intent = msgspec.json.decode(text, type=_Intent)
            if self._photos.has_all(intent.added):
                self._finish(intent)
            else:
                self._photos.remove(intent.added)
        self._ledger.delete(pieces)
        self._in_doubt = False
