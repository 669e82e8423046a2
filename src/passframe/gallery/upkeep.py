"""`Gallery`'s methods that list, remove, copy and check."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from passframe.common.errors import NotFoundError
from passframe.gallery.base import GalleryBase, pages
from passframe.services.matcher import opening
from passframe.services.matcher.requests import MAX_PAGE_SIZE
from passframe.services.matcher.results import Deletion, Person, Stats
from passframe.services.matcher.stores import Location

if TYPE_CHECKING:
    from passframe.services.matcher.stores.checking import Inspection

Progress = Callable[[int], object] | None


class Upkeep(GalleryBase):
    def get(self, id: str, *, faces: bool = True) -> Person:
        """One person's photos, oldest first, with the stored faces unless `faces` is false.

        If nobody has exactly this id, it is tried without spaces round it, and in the other Unicode form.
        """
        return self._open().get(id, faces)

    def ids(self) -> Iterator[str]:
        """Yield every id, in no promised order."""
        return chain.from_iterable(pages(self.page))

    def page(self, token: str = "", size: int = MAX_PAGE_SIZE) -> tuple[list[str], str]:
        """Up to `size` of `ids`, and the next page's token, which is empty after the last page."""
        return self._open().page(token, size)

    def stats(self) -> Stats:
        """Its size, its encoder and its kind of store."""
        return self._open().stats()

    def delete(self, *ids: str) -> Deletion:
        """Remove people and their cases. In a folder, all their bytes are overwritten before this returns."""
        return self._open().delete(ids)

    def delete_photo(self, id: str, photo_id: str) -> Person:
        """Remove one of a person's photos, but not their only one. Returns the person, without faces."""
        return self._open().delete_photo(id, photo_id)

    def backup(self, destination: Location, *, progress: Progress = None) -> int:
        """Copy it with its journal and cases, even while it is in use. Returns the number of people.

        Args:
            destination: A new folder or Milvus URI.
            progress: Called with the number of people that each step has done.
        """
        return _total(self._local("Copying a gallery").backup(destination), progress)

    def restore(self, backup: Location, *, progress: Progress = None) -> int:
        """Make this gallery, which must not exist yet, from a backup. The rest is as in `backup`."""
        return _total(opening.restore(backup, self._local_location("Restoring")), progress)

    def reencode(self, encoder: str | Path, *, progress: Progress = None) -> int:
        """Move to another encoder, from the stored faces. If it is interrupted, call it again.

        Returns the number of photos that this call has done. `progress` is called with each step's.
        """
        done = _total(self._local("Re-encoding").reencode(encoder), progress)
        self._encoder = None
        return done

    def check(self, save_to: Location | None = None) -> "Inspection":
        """Read all of it, and name each damaged record. It works on a gallery that no longer opens.

        Args:
            save_to: A new folder or Milvus URI, in which to save everything that is whole.
        """
        return opening.check(self._local_location("Checking a gallery"), save_to, self._model_dir)

    def __len__(self) -> int:
        return self.stats().people

    def __contains__(self, id: str) -> bool:
        """Whether exactly this id is enrolled."""
        matcher = self._open()
        try:
            return matcher.get(id, False).id == id
        except NotFoundError:
            return False


def _total(steps: Iterable[int], progress: Progress) -> int:
    total = 0
    for step in steps:
        total += step
        if progress:
            progress(step)
    return total
