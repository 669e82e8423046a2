"""`Gallery`'s methods that store faces."""

import os
from collections.abc import Iterable, Iterator, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from passframe.common.errors import PassframeError
from passframe.gallery.base import Face, GalleryBase, read_face
from passframe.services.matcher.core import Matcher
from passframe.services.matcher.enrolling import Prepared, Run
from passframe.services.matcher.requests import (
    DEFAULT_FALSE_ALARM_RATE,
    DEFAULT_REVIEW_RATE,
    Application,
    EnrolOptions,
    IfEnrolled,
    Search,
    attempt,
    if_enrolled_named,
)
from passframe.services.matcher.results import Enrolment

_Unread: TypeAlias = tuple[Face, str, EnrolOptions]


class Enrolling(GalleryBase):
    def enroll(
        self,
        photo: Face,
        id: str | None = None,
        *,
        if_enrolled: str = IfEnrolled.REFUSE,
        unless_duplicate: bool = False,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        review_rate: float = DEFAULT_REVIEW_RATE,
        overrule: bool = False,
        refer: bool = False,
        verdict: str = "",
    ) -> Enrolment:
        """Store a face durably. Repeating a call changes nothing.

        Args:
            photo: It needs one clear face, but need not pass `check`.
            id: Whose face it is. By default, the file's stem.
            if_enrolled: If the id holds other photos: "refuse", "add" or "replace". A face that is unlike
                theirs is held.
            unless_duplicate: Search and enrol in one atomic step, and hold the photo unless the answer is no
                match. The gallery must exist already.
            false_alarm_rate: For that search, as in `identify`.
            review_rate: Likewise.
            overrule: Store the photo even if it would be held.
            refer: If the photo is held, keep it in a case for an officer to decide.
            verdict: How the photo was judged, for the journal. That is never erased, so name nobody.

        Returns:
            What was done. With the status "held", the photo was not stored, and `hold` says why.
        """
        if id is None:
            id = Path(photo).stem if isinstance(photo, str | os.PathLike) else ""
        check = _check(unless_duplicate, false_alarm_rate, review_rate)
        options = EnrolOptions(if_enrolled_named(if_enrolled), check, overrule, refer, verdict)
        application = _read((photo, id, options))
        return self._open(create=not unless_duplicate).enroll_one(application)

    def enroll_each(
        self,
        photos: Iterable[tuple[Face, str]],
        *,
        if_enrolled: str = IfEnrolled.REFUSE,
        unless_duplicate: bool = False,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        review_rate: float = DEFAULT_REVIEW_RATE,
        overrule: bool = False,
        refer: bool = False,
        skip_deleted: bool = False,
        one_person_per_id: bool = True,
        jobs: int | None = None,
    ) -> Iterator[Enrolment | PassframeError]:
        """Enrol many photos, many to a commit. Options that are not described here are those of `enroll`.

        Args:
            photos: Pairs of a photo and its id.
            skip_deleted: Hold a photo whose id was deleted or merged away, or which was itself removed from
                that id. Set it for a list that may have been enrolled before.
            one_person_per_id: An id that recurs is one person with several photos. If false, its later photos
                are refused, unless `if_enrolled` is "add".
            jobs: Prepare the photos in this many worker processes, or with 0 in as many as pay. Workers
                import the main module, so it needs the usual `__main__` guard.

        Returns:
            Each photo's result or error, in order, as soon as it is durable.
        """
        check = _check(unless_duplicate, false_alarm_rate, review_rate)
        options = EnrolOptions(
            if_enrolled_named(if_enrolled),
            check,
            overrule,
            refer,
            one_of_several=one_person_per_id,
            skip_deleted=skip_deleted,
        )
        matcher = self._open(create=not unless_duplicate)
        items = _with_options(photos, options)
        if jobs is None or not isinstance(matcher, Matcher):
            return matcher.enroll(attempt(_read, item) for item in items)
        counted = list(items) if isinstance(photos, Sized) else items  # their number decides the workers'
        return matcher.commit(self._in_workers(_prepare, counted, jobs), Run())

    def enroll_many(
        self, photos: Iterable[tuple[Face, str]], **options: Any
    ) -> list[Enrolment | PassframeError]:
        """The results of `enroll_each`, which has the same options, as a list."""
        return list(self.enroll_each(photos, **options))


def _check(unless_duplicate: bool, false_alarm_rate: float, review_rate: float) -> Search | None:
    return Search(false_alarm_rate=false_alarm_rate, review_rate=review_rate) if unless_duplicate else None


def _with_options(photos: Iterable[tuple[Face, str]], options: EnrolOptions) -> Iterator[_Unread]:
    """Of two people who share an id by chance, the second must not replace the first."""
    guarded = options.if_enrolled is IfEnrolled.REPLACE and not options.one_of_several
    seen = set()
    for photo, person in photos:
        yield photo, person, replace(options, if_enrolled=IfEnrolled.REFUSE) if person in seen else options
        if guarded:
            seen.add(person)


def _read(item: _Unread) -> Application:
    photo, person, options = item
    return Application(person, read_face(photo), options)


def _prepare(matcher: Matcher, item: _Unread) -> Prepared:
    return matcher.prepare(_read(item))
