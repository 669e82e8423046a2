"""`verify`, and `Gallery`'s methods that compare faces."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from passframe import wiring
from passframe.common.errors import BadInputError, PassframeError
from passframe.common.processes import core_count
from passframe.common.remote import Remote
from passframe.gallery.base import Face, GalleryBase, pages, read_face
from passframe.services.matcher import comparing
from passframe.services.matcher.comparing import for_each_photo
from passframe.services.matcher.core import BATCH, Matcher
from passframe.services.matcher.encoders import load_encoder
from passframe.services.matcher.requests import (
    DEFAULT_FALSE_ALARM_RATE,
    DEFAULT_REVIEW_RATE,
    DEFAULT_TOP,
    Search,
    attempt,
)
from passframe.services.matcher.results import Duplicate, Identification, Stats, Verification
from passframe.services.matcher.sample import Sample, take_sample
from passframe.services.matcher.stores import Location

_FEWEST_FOR_WORKERS = 3000  # photos; fewer are compared in the few seconds that workers take to start
_MOST_WORKER_VALUES = 3 * 10**8  # each worker holds the codes, which must fit its default limit of memory


def verify(
    one: Face,
    other: Face,
    *,
    encoder: str | Path | None = None,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    review_rate: float = DEFAULT_REVIEW_RATE,
    model_dir: Path | None = None,
    matcher: str | Remote | None = None,
    gallery: Location | None = None,
) -> Verification:
    """Say whether two photos show one person.

    Args:
        one: A path, a file's bytes or an RGB array.
        other: Likewise.
        encoder: A built-in encoder's name, or your own file. By default, what a new gallery would get.
        false_alarm_rate: The share of pairs of strangers that may get "match".
        review_rate: The share that may get "match" or "review".
        model_dir: Where the models are kept, if not in the user's cache.
        matcher: A running service to use instead of this process, with its gallery's encoder.
        gallery: A folder or Milvus URI whose encoder to use, so that the distance is that of its searches.

    Returns:
        The distance and the decision. It is true only for a match.
    """
    search = Search(false_alarm_rate=false_alarm_rate, review_rate=review_rate)
    faces = for_each_photo(read_face, one, other)
    if matcher is not None or gallery is not None:
        place = GalleryBase(gallery, encoder=encoder, model_dir=model_dir, matcher=matcher)
        return place._open().verify(*faces, search)
    chosen, detector = load_encoder(encoder, model_dir), wiring.local_detector(model_dir)
    samples = for_each_photo(lambda face: take_sample(face, detector, chosen), *faces)
    return comparing.verify(chosen, *samples, search)


class Searching(GalleryBase):
    def identify(
        self,
        photo: Face,
        top: int = DEFAULT_TOP,
        *,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        review_rate: float = DEFAULT_REVIEW_RATE,
        among: Iterable[str] | None = None,
    ) -> Identification:
        """Find the enrolled people who look most like a photo.

        Args:
            photo: If it carries a warning, the decision is never "no_match".
            top: How many people to list, up to 1,000.
            false_alarm_rate: The share of strangers who may get "match".
            review_rate: The share of strangers who may get "match" or "review".
            among: Compare with these ids alone. Each must be enrolled.

        Returns:
            The decision, and the nearest people, nearest first, however far away.
        """
        return self._open().identify(read_face(photo), _search(top, false_alarm_rate, review_rate, among))

    def identify_in_stages(
        self, photo: Face, top: int = DEFAULT_TOP, **options: Any
    ) -> Iterator[Identification]:
        """As `identify`, but a preliminary result from about half the gallery comes before the final one."""
        return self._open().identify_in_stages(read_face(photo), _search(top, **options))

    def identify_each(
        self, photos: Iterable[Face], top: int = DEFAULT_TOP, *, jobs: int | None = None, **options: Any
    ) -> Iterator[Identification | PassframeError]:
        """Yield what `identify` gives or raises for each photo, in order. They share passes over the gallery.

        `jobs` is as in `enroll_each`.
        """
        matcher, search = self._open(), _search(top, **options)
        if jobs is None or not isinstance(matcher, Matcher):
            return matcher.identify_many((attempt(read_face, photo) for photo in photos), search)
        return matcher.identify_many(self._in_workers(_sample, photos, jobs), search)

    def identify_many(
        self, photos: Iterable[Face], top: int = DEFAULT_TOP, **options: Any
    ) -> list[Identification | PassframeError]:
        """The results of `identify_each`, which has the same options, as a list."""
        return list(self.identify_each(photos, top, **options))

    def identify_id(self, id: str, top: int = DEFAULT_TOP, **options: Any) -> Identification:
        """As `identify`, with all of an enrolled person's photos. The person is left out of the result."""
        return self._open().identify_id(id, _search(top, **options))

    def verify(
        self,
        photo: Face,
        id: str,
        *,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        review_rate: float = DEFAULT_REVIEW_RATE,
    ) -> Verification:
        """Say whether a photo shows the person who is enrolled as `id`, as at a renewal.

        The rates are those of `passframe.verify`. The result is true only for a match.
        """
        search = Search(false_alarm_rate=false_alarm_rate, review_rate=review_rate)
        return self._open().verify_id(read_face(photo), id, search)

    def duplicates(
        self,
        *,
        false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
        review_rate: float = DEFAULT_REVIEW_RATE,
        matches_only: bool = False,
        jobs: int | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> list[Duplicate]:
        """Search for every enrolled photo, and open a case for each suspected pair that has none.

        Args:
            false_alarm_rate: For each photo's search, as in `identify`.
            review_rate: Likewise.
            matches_only: Leave out the pairs that need review.
            jobs: Search in this many worker processes, or with 0 in as many as pay.
            progress: Called with the number of people that each step has done.

        Returns:
            Pairs of ids that may be one person, nearest first, but for those that an officer has told apart.
        """
        search = Search(false_alarm_rate=false_alarm_rate, review_rate=review_rate)
        best: dict[tuple[str, str], Duplicate] = {}
        for page in self._duplicate_pages(search, matches_only, jobs):
            for pair in page:  # a pair is found from both sides, and once for each photo
                best[pair.ids] = min(pair, best.get(pair.ids, pair), key=_preference)
            if progress:
                progress(BATCH)
        return sorted(best.values(), key=lambda pair: (pair.distance, pair.ids))

    def _duplicate_pages(
        self, search: Search, matches_only: bool, jobs: int | None
    ) -> Iterator[Sequence[Duplicate]]:
        matcher = self._open()
        if jobs is None or not isinstance(matcher, Matcher) or not (jobs or _workers_pay(matcher.stats())):
            yield from pages(partial(matcher.duplicates, search, matches_only, size=BATCH))
            return
        work = partial(Matcher.suspects, search=search, matches_only=matches_only)
        for found in self._in_workers(work, pages(partial(matcher.page, size=BATCH)), jobs):
            if isinstance(found, PassframeError):
                raise found
            yield matcher.file_duplicates(*found)


def _search(
    top: int,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    review_rate: float = DEFAULT_REVIEW_RATE,
    among: Iterable[str] | None = None,
) -> Search:
    if isinstance(among, str):
        raise BadInputError(
            "BAD_ID_LIST", "One text was given in place of a list of ids.", "Put it in a list."
        )
    return Search(top, false_alarm_rate, review_rate, None if among is None else tuple(among))


def _sample(matcher: Matcher, photo: Face) -> Sample:
    return matcher.sample(read_face(photo))


def _workers_pay(stats: Stats) -> bool:
    return (
        core_count() > 1
        and stats.photos >= _FEWEST_FOR_WORKERS
        and stats.photos * stats.dimension <= _MOST_WORKER_VALUES
    )


def _preference(pair: Duplicate) -> tuple[bool, bool, float]:
    return pair.decision != "match", not pair.case_id, pair.distance
