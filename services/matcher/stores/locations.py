"""Picks the kind of store from a gallery's location. Only that kind's libraries are loaded."""

import os
import re
from contextlib import AbstractContextManager
from typing import Protocol, TypeAlias

from passframe.common.errors import BadInputError
from passframe.services.matcher.stores.pseudonyms import Pseudonyms
from passframe.services.matcher.stores.remains import Remains
from passframe.services.matcher.stores.store import Draft, KeptEncoder, Store

Location: TypeAlias = str | os.PathLike[str]


class Site(Protocol):
    """A place where a gallery is, or could be."""

    def open(self, encoder: KeptEncoder | None, read_only: bool) -> Store | None: ...

    def new_draft(self, encoder: KeptEncoder, pseudonyms: Pseudonyms) -> Draft:
        """It replaces an abandoned draft, but never a gallery."""

    def remains(self, locked: bool) -> AbstractContextManager[Remains]:
        """With `locked`, writers wait until the block ends."""


def site_at(location: Location) -> Site:
    if not (text := os.fspath(location)):
        raise BadInputError("BAD_GALLERY", "The gallery's location is empty.", "Give a folder or a URI.")
    if re.match(r"[A-Za-z][\w+.-]+:/", text):  # one slash is enough: Path() folds the two into one
        from passframe.services.matcher.stores.milvus.site import MilvusSite

        return MilvusSite(text)
    from passframe.services.matcher.stores.folder.site import FolderSite

    return FolderSite(text)


def open_store(
    location: Location, encoder: KeptEncoder | None = None, read_only: bool = False
) -> Store | None:
    """The gallery there. If there is none: a new one for `encoder`, or without that, None.

    A gallery of an earlier format is migrated. With `read_only`, a folder is left exactly as it is.
    """
    return site_at(location).open(encoder, read_only)
