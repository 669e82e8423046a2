"""Opens, makes or migrates the gallery at a Milvus URI."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from passframe.services.matcher.stores import journal
from passframe.services.matcher.stores.errors import (
    damaged,
    gallery_exists,
    no_gallery,
    unfinished_copy,
    unknown_format,
)
from passframe.services.matcher.stores.journal import MIGRATION, Head
from passframe.services.matcher.stores.milvus.commits import Commits
from passframe.services.matcher.stores.milvus.connection import Connection
from passframe.services.matcher.stores.milvus.ledger import Edits, Ledger
from passframe.services.matcher.stores.milvus.parameters import Parameters
from passframe.services.matcher.stores.milvus.photos import PUBLISHED, Description, Photos
from passframe.services.matcher.stores.milvus.remains import MilvusRemains
from passframe.services.matcher.stores.milvus.store import MilvusStore, drop_draft
from passframe.services.matcher.stores.pseudonyms import Pseudonyms
from passframe.services.matcher.stores.store import FORMAT_VERSION, KeptEncoder, id_pages

_WITHOUT_LEDGER = "1"  # format 2 is format 1 with a ledger, so a new gallery starts as format 1 too


class MilvusSite:
    def __init__(self, uri: str) -> None:
        self._uri, self._connection = uri, Connection(uri)
        self._photos, self._ledger = Photos(self._connection), Ledger(self._connection)

    def open(self, encoder: KeptEncoder | None, read_only: bool) -> MilvusStore | None:
        found = self._describe()
        if found is None and encoder:
            found = self._create(encoder, PUBLISHED)
        if found is None:
            return None
        if found.draft != PUBLISHED:
            raise unfinished_copy()
        return self._opened(found, Pseudonyms())

    def new_draft(self, encoder: KeptEncoder, pseudonyms: Pseudonyms) -> MilvusStore:
        if found := self._describe():
            if found.draft == PUBLISHED:
                raise gallery_exists(self._uri)
            drop_draft(self._connection)  # if that copy is still running, it stops at its next step
        draft = secrets.token_hex(8)
        if (found := self._create(encoder, draft)) is None or found.draft != draft:
            raise gallery_exists(self._uri)
        return self._opened(found, pseudonyms)

    @contextmanager
    def remains(self, locked: bool) -> Iterator[MilvusRemains]:
        if (store := self.open(None, read_only=True)) is None:
            raise no_gallery(self._uri)
        with store.locked() if locked else nullcontext():
            yield MilvusRemains(store)

    def _describe(self) -> Description | None:
        has_ledger = self._ledger.exists()  # asked first, since another process would make it second
        if (found := self._photos.describe()) is None and has_ledger:
            raise damaged(f"collection {self._photos.name}")
        return found

    def _create(self, encoder: KeptEncoder, draft: str) -> Description | None:
        """What is there afterwards, which may be another process's. A gallery never lacks its parameters."""
        Parameters(self._connection).keep(encoder)
        self._photos.create(Description(_WITHOUT_LEDGER, encoder.id, draft))
        return self._photos.describe()

    def _opened(self, found: Description, new_pseudonyms: Pseudonyms) -> MilvusStore:
        if found.format not in (_WITHOUT_LEDGER, str(FORMAT_VERSION)):
            raise unknown_format(found.format)
        self._photos.load()
        if found.format == _WITHOUT_LEDGER:
            self._add_ledger(new_pseudonyms)
        elif self._ledger.exists():
            self._ledger.load()
        if not (pseudonyms := self._ledger.exists() and self._ledger.pseudonyms()):
            raise damaged(f"collection {self._ledger.name}")
        return MilvusStore(self._connection, found, pseudonyms)

    def _add_ledger(self, new_pseudonyms: Pseudonyms) -> None:
        """Each step can be done again, so a migration that is cut short is simply repeated."""
        self._ledger.create()
        self._ledger.load()
        commits = Commits(self._photos, self._ledger)
        with commits.locked():
            if (found := self._photos.describe()) and found.format != _WITHOUT_LEDGER:
                return
            pseudonyms = self._ledger.pseudonyms() or new_pseudonyms
            self._ledger.keep_key(pseudonyms)
            for people in id_pages(self._photos.page):
                (edits := Edits()).change_people(people, (), pseudonyms)
                commits.confirm()
                self._ledger.edit(edits)
            if self._ledger.count_people() and not self._ledger.head().number:
                (edits := Edits()).add_entries(Head(), journal.chained(Head(), [MIGRATION], pseudonyms))
                commits.commit([], [], edits)
            self._photos.set_format(FORMAT_VERSION)
