"""`Gallery` and `verify` for Python callers. Safe to call from several threads."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

from passframe import wiring
from passframe.common.errors import BadInputError, NotFoundError, PassframeError
from passframe.common.photo import PhotoInput, read_photo
from passframe.common.remote import Remote
from passframe.services.matcher import comparing
from passframe.services.matcher.comparing import DecisionRule, for_each_photo
from passframe.services.matcher.core import BATCH, Matcher
from passframe.services.matcher.encoders import load_encoder
from passframe.services.matcher.requests import (
    DEFAULT_FALSE_ALARM_RATE,
    DEFAULT_TOP,
    MAX_PAGE_SIZE,
    Application,
    IfEnrolled,
    Search,
    if_enrolled_named,
)
from passframe.services.matcher.results import (
    Deletion,
    Duplicate,
    Enrolment,
    Identification,
    Person,
    Stats,
    Verification,
)
from passframe.services.matcher.sample import Subject, take_sample
from passframe.services.matcher.stores import Location, copy_store

if TYPE_CHECKING:
    from passframe.services.matcher.client import RemoteMatcher


def verify(
    one: PhotoInput,
    other: PhotoInput,
    *,
    encoder: str | Path | None = None,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    model_dir: Path | None = None,
    matcher: str | Remote | None = None,
) -> Verification:
    """Say whether two photos (paths, files' bytes or RGB arrays) show one person.

    `matcher` is the address of a running service to use instead of this process, with its gallery's encoder.
    """
    search, photos = Search(false_alarm_rate=false_alarm_rate), for_each_photo(read_photo, one, other)
    if matcher is not None:
        return Gallery(matcher=matcher, encoder=encoder).open().verify(*photos, search)
    chosen = load_encoder(encoder, model_dir)
    detector = wiring.local_detector(model_dir)
    samples = for_each_photo(lambda photo: take_sample(photo, detector, chosen), *photos)
    return comparing.verify(DecisionRule(chosen, search), *samples)


class Gallery:
    """Enrolled people: in a folder, at a Milvus URI, or behind the running service at `matcher`.

    The first enrolment creates a missing gallery, with `encoder`. Until then everything else raises, so
    that a mistyped path cannot answer "no match". Photos are paths, files' bytes or RGB arrays.
    """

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

    def open(self, create: bool = False) -> "Matcher | RemoteMatcher":
        """Open it now, or with `create` make it if it is missing. Other methods call this."""
        if self._matcher is None:
            self._matcher = wiring.matcher(
                self._remote, self._location, self._model_dir, self._encoder, create
            )
        return self._matcher

    def close(self) -> None:
        """Free its memory. Nothing needs saving."""
        self._matcher = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def enroll(
        self,
        photo: PhotoInput,
        id: str | None = None,
        *,
        if_enrolled: str = IfEnrolled.REFUSE,
        unless_duplicate: bool = False,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    ) -> Enrolment:
        """Store a face durably, by default under the file's stem. Repeating a call changes nothing.

        If the id holds other photos, `if_enrolled` says to "refuse", "add" or "replace". `unless_duplicate`
        searches and enrols in one atomic step, and holds the photo back unless the answer is no match.
        """
        if id is None:
            id = Path(photo).stem if isinstance(photo, str | os.PathLike) else ""
        check = Search(false_alarm_rate=false_alarm_rate) if unless_duplicate else None
        application = Application(id, read_photo(photo), if_enrolled_named(if_enrolled), check)
        return self.open(create=True).enroll_one(application)

    def enroll_many(
        self, photos: Iterable[tuple[PhotoInput, str]], *, if_enrolled: str = IfEnrolled.REFUSE
    ) -> list[Enrolment | PassframeError]:
        """Enrol (photo, id) pairs, many to a commit. An id that recurs is one person with several photos."""
        choice = if_enrolled_named(if_enrolled)
        applications = (Application(id, photo, choice, one_of_several=True) for photo, id in photos)
        return list(self.open(create=True).enroll(map(read_application, applications)))

    def identify(
        self,
        photo: PhotoInput,
        top: int = DEFAULT_TOP,
        *,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        among: Iterable[str] | None = None,
    ) -> Identification:
        """The `top` nearest people. `false_alarm_rate` is the share of strangers who may get a match."""
        search = Search(top, false_alarm_rate, among=None if among is None else tuple(among))
        return list(self.open().identify(read_photo(photo), search))[-1]

    def verify(self, photo: PhotoInput, id: str) -> Verification:
        """Say whether the photo shows the person who is enrolled as `id`."""
        return self.open().verify_id(read_photo(photo), id, Search())

    def identify_in_stages(
        self, photo: PhotoInput, top: int = DEFAULT_TOP, *, false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE
    ) -> Iterator[Identification]:
        """A preliminary result from about half the gallery, then the final one."""
        return self.open().identify(read_photo(photo), Search(top, false_alarm_rate))

    def identify_many(
        self,
        photos: Iterable[PhotoInput],
        top: int = DEFAULT_TOP,
        *,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    ) -> list[Identification | PassframeError]:
        """Final results, in order. Many photos share each pass over the gallery."""
        return list(self.open().identify_many(map(readable, photos), Search(top, false_alarm_rate)))

    def identify_id(
        self, id: str, top: int = DEFAULT_TOP, *, false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE
    ) -> Identification:
        """The nearest other people to someone who is enrolled."""
        return self.open().identify_id(id, Search(top, false_alarm_rate))

    def duplicates(self, *, false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE) -> list[Duplicate]:
        """Pairs of ids that may be one person, nearest first."""
        return distinct(
            chain.from_iterable(duplicate_pages(self.open(), Search(false_alarm_rate=false_alarm_rate)))
        )

    def get(self, id: str, *, faces: bool = True) -> Person:
        return self.open().get(id, faces)

    def ids(self) -> Iterator[str]:
        people, token = self.open().page("", MAX_PAGE_SIZE)
        yield from people
        while token:
            people, token = self.open().page(token, MAX_PAGE_SIZE)
            yield from people

    def delete(self, *ids: str) -> Deletion:
        """Remove people. In a folder, their ids, faces and templates are overwritten before this returns."""
        return self.open().delete(ids)

    def stats(self) -> Stats:
        return self.open().stats()

    def backup(self, destination: Location) -> int:
        """Copy it, even while in use, to a new folder or URI. Returns the number of people."""
        return sum(copy_store(self.local("Copying a gallery").store, destination))

    def reencode(self, encoder: str | Path) -> None:
        """Move to another encoder, from the stored faces. It can be interrupted, and run again to go on."""
        list(self.local("Re-encoding").reencode(encoder))
        self._encoder = None

    def local(self, job: str) -> Matcher:
        if not isinstance(matcher := self.open(), Matcher):
            raise _not_remotely(job)
        return matcher

    def __len__(self) -> int:
        return self.stats().people

    def __contains__(self, id: str) -> bool:
        matcher = self.open()
        try:
            return bool(matcher.get(id, False))
        except NotFoundError:
            return False


def readable(photo: PhotoInput) -> Subject | PassframeError:
    try:
        return read_photo(photo)
    except PassframeError as error:
        return error


def read_application(application: Application[PhotoInput]) -> Application[Subject] | PassframeError:
    photo = readable(application.face)
    return photo if isinstance(photo, PassframeError) else application.of(photo)


def duplicate_pages(matcher: "Matcher | RemoteMatcher", search: Search) -> Iterator[Sequence[Duplicate]]:
    """The duplicates of each BATCH people in turn."""
    found, token = matcher.duplicates("", BATCH, search)
    yield found
    while token:
        found, token = matcher.duplicates(token, BATCH, search)
        yield found


def distinct(duplicates: Iterable[Duplicate]) -> list[Duplicate]:
    """A pair is found from both sides, and once for each photo."""
    best: dict[tuple[str, str], Duplicate] = {}
    for duplicate in sorted(duplicates, key=lambda pair: (pair.distance, pair.ids)):
        best.setdefault(duplicate.ids, duplicate)
    return list(best.values())


def _not_remotely(job: str) -> BadInputError:
    remedy = "Name the gallery's folder or URI instead; the service can go on running."
    return BadInputError("NEEDS_GALLERY", f"{job} is not done through a running matcher.", remedy)
