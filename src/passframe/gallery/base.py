"""Where a gallery is, and how its methods reach it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias, TypeVar

from passframe import wiring
from passframe.common.detection import Detection
from passframe.common.errors import BadInputError, PassframeError
from passframe.common.photo import PhotoInput, read_photo
from passframe.common.remote import Remote
from passframe.services.matcher.core import Matcher, worker_matcher
from passframe.services.matcher.requests import FaceInput
from passframe.services.matcher.stores import Location

if TYPE_CHECKING:
    from passframe.services.matcher.client import RemoteMatcher

T = TypeVar("T")
R = TypeVar("R")

Face: TypeAlias = PhotoInput | Detection


@dataclass(frozen=True)
class _Place:
    """What a worker process needs to open the gallery for itself."""

    location: str
    model_dir: Path | None


class GalleryBase:
    def __init__(
        self,
        location: Location | None = None,
        *,
        encoder: str | Path | None = None,
        model_dir: Path | None = None,
        matcher: str | Remote | None = None,
    ) -> None:
        if (location is None) == (matcher is None) or location == "":
            raise BadInputError(
                "BAD_GALLERY", "A gallery is in one place.", "Give its folder, or else a matcher."
            )
        if encoder and matcher:
            raise _not_remotely("Choosing an encoder")
        self._location, self._remote, self._encoder, self._model_dir = location, matcher, encoder, model_dir
        self._matcher: Matcher | RemoteMatcher | None = None

    def create(self) -> None:
        """Make the gallery, empty, unless it exists. A running matcher's always does."""
        self._open(create=True)

    def close(self) -> None:
        """Free its memory. Nothing needs saving, and the next call opens it again."""
        self._matcher = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _open(self, create: bool = False) -> "Matcher | RemoteMatcher":
        if self._matcher is None:
            self._matcher = wiring.matcher(
                self._remote, self._location, self._model_dir, self._encoder, create
            )
        return self._matcher

    def _local_location(self, job: str) -> Location:
        if self._location is None:
            raise _not_remotely(job)
        return self._location

    def _local(self, job: str) -> Matcher:
        if not isinstance(matcher := self._open(), Matcher):
            raise _not_remotely(job)
        return matcher

    def _in_workers(
        self, work: Callable[[Matcher, T], R], items: Iterable[T], jobs: int
    ) -> Iterator[R | PassframeError]:
        """Each item's result from a worker's own matcher. With `jobs` 0, as many workers as pay."""
        from passframe.common.workers.batch import run_each

        place = _Place(os.fspath(self._local_location("Working in processes")), self._model_dir)
        return run_each(partial(_with_matcher, place, work), items, jobs or None)


def read_face(face: Face) -> FaceInput:
    return face if isinstance(face, Detection) else read_photo(face)


def pages(page: Callable[[str], tuple[Sequence[T], str]]) -> Iterator[Sequence[T]]:
    """`page` gives a token's items and the next token. An empty token starts, and ends, the list."""
    items, token = page("")
    yield items
    while token:
        items, token = page(token)
        yield items


def _with_matcher(place: _Place, work: Callable[[Matcher, T], R], item: T) -> R:
    detector = wiring.local_detector(place.model_dir)
    return work(worker_matcher(place.location, detector, place.model_dir), item)


def _not_remotely(job: str) -> BadInputError:
    remedy = "Name the gallery's folder or URI instead; the service can go on running."
    return BadInputError("NEEDS_GALLERY", f"{job} is not done through a running matcher.", remedy)
