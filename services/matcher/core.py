"""The matcher: one gallery, and everything that an office does with it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.detection import FaceSource
from passframe.common.errors import BadInputError, ExhaustedError, PassframeError, SetupError
from passframe.services.matcher import comparing, enrolling
from passframe.services.matcher.encoders import Encoder, load_encoder, notice, restore_encoder
from passframe.services.matcher.enrolling import Outcome, Ready
from passframe.services.matcher.people import records_of
from passframe.services.matcher.portrait import Portrait
from passframe.services.matcher.requests import MAX_PAGE_SIZE, Application, IfEnrolled, Search, check_id
from passframe.services.matcher.results import (
    Deletion,
    Duplicate,
    EnrolledPhoto,
    Enrolment,
    Identification,
    Person,
    Stats,
    Verification,
)
from passframe.services.matcher.sample import Sample, Subject, digest_of, take_sample
from passframe.services.matcher.searcher import Searcher
from passframe.services.matcher.stores import Location, no_gallery, open_store
from passframe.services.matcher.stores.store import Change, KeptEncoder, Store, damaged

T = TypeVar("T")
R = TypeVar("R")

BATCH = 64  # photos to a commit or a scan; more gains little
_BATCH_SECONDS = 1.0  # so that slow input still shows progress


class Matcher:
    """Safe to share between threads. Any number of processes may have the same gallery open."""

    def __init__(self, store: Store, detector: FaceSource | None, model_dir: Path | None = None) -> None:
        """Without a detector, it must be given detections or samples."""
        self.store = store
        self._detector, self._model_dir = detector, model_dir
        self._searcher: Searcher | None = None

    @classmethod
    def open(
        cls,
        location: Location,
        detector: FaceSource | None,
        model_dir: Path | None = None,
        encoder: str | Path | None = None,
        create: bool = False,
    ) -> "Matcher":
        """`encoder` is for a new gallery. An existing one must have it already."""
        store = open_store(location)
        if store is None and create:
            store = open_store(location, _kept(load_encoder(encoder, model_dir)))
        if store is None:
            raise no_gallery(location)
        if encoder:
            _require_same(store, encoder, model_dir)
        return cls(store, detector, model_dir)

    def searcher(self) -> Searcher:
        """With the encoder now in force: another process may have re-encoded the gallery."""
        searcher = self._searcher
        if searcher is None or searcher.encoder_id != self.store.encoder():
            kept = self.store.kept_encoder()
            encoder = restore_encoder(kept.parameters, self._model_dir)
            if encoder.fingerprint != kept.id.fingerprint:
                raise damaged("encoder")
            searcher = self._searcher = Searcher(self.store, kept.id, encoder)
        return searcher

    def sample(self, subject: Subject | Sample) -> Sample:
        if isinstance(subject, Sample):
            return subject
        return take_sample(subject, self._detector, self.searcher().encoder)

    def is_retry(self, application: Application[bytes]) -> bool:
        """Whether the gallery already holds the photo of this digest. Refuses what could not be committed."""
        if application.unless_duplicate and not self.store.serialises_writes:
            cause = f"A {self.store.kind} gallery cannot search and enrol in one atomic step."
            raise SetupError("NOT_ATOMIC", cause, "Enrol first, then search by the new id.")
        held = {record.digest for record in self.store.records([check_id(application.id)])}
        # An earlier application of the same batch may replace what is held now.
        return application.face in held and application.if_enrolled is not IfEnrolled.REPLACE

    def prepare(self, application: Application[Subject]) -> Ready:
        """The slow part of an enrolment. It is skipped for a retry, so a bulk enrolment resumes quickly."""
        known = application.of(digest_of(application.face))
        if self.is_retry(known):
            return known
        return application.of(replace(self.sample(application.face), digest=known.face))

    def enroll_one(self, application: Application[Subject]) -> Enrolment:
        [outcome] = self.commit([self.prepare(application)], set())
        if isinstance(outcome, PassframeError):
            raise outcome
        return outcome

    def enroll(self, items: Iterable[Application[Subject] | PassframeError]) -> Iterator[Outcome]:
        """Each item's outcome, in order, once it is durable. Errors pass through, to keep their places."""
        return self.commit(_each(self.prepare, items), set())

    def commit(self, items: Iterable[Ready | PassframeError], accepted: set[str]) -> Iterator[Outcome]:
        """`enroll`, for prepared applications. `accepted` carries `one_of_several` from call to call."""
        for batch in _batches(items):
            yield from enrolling.enroll(self.searcher(), batch, accepted)

    def identify(self, subject: Subject | Sample, search: Search) -> Iterator[Identification]:
        """The preliminary result, then the final one."""
        yield from self.searcher().in_stages(self.sample(subject), search)

    def identify_many(
        self, items: Iterable[Subject | Sample | PassframeError], search: Search
    ) -> Iterator[Identification | PassframeError]:
        for batch in _batches(_each(self.sample, items)):
            found = iter(
                self.searcher().together([item for item in batch if isinstance(item, Sample)], search)
            )
            yield from (next(found) if isinstance(item, Sample) else item for item in batch)

    def identify_id(self, person: str, search: Search) -> Identification:
        return self.searcher().others(records_of(self.store, [person]), search)

    def verify(self, one: Subject | Sample, other: Subject | Sample, search: Search) -> Verification:
        return self.searcher().verify(*comparing.for_each_photo(self.sample, one, other), search)

    def verify_id(self, subject: Subject | Sample, person: str, search: Search) -> Verification:
        return self.searcher().verify_person(self.sample(subject), person, search)[1]

    def duplicates(self, token: str, size: int, search: Search) -> tuple[list[Duplicate], str]:
        """For a page of people: their duplicates in the whole gallery, and the next token."""
        searcher = self.searcher()
        people, token = self.page(token, size)
        return [
            pair for pairs in searcher.duplicates(self.store.records(people), search) for pair in pairs
        ], token

    def get(self, person: str, faces: bool = True) -> Person:
        photos = (
            EnrolledPhoto(
                record.digest.hex(),
                datetime.fromtimestamp(record.enrolled_at, UTC),
                Portrait.from_bytes(record.portrait).jpeg if faces else b"",
            )
            for record in records_of(self.store, [person], faces)
        )
        return Person(person, tuple(photos))

    def page(self, token: str, size: int) -> tuple[list[str], str]:
        return self.store.page(token, min(size, MAX_PAGE_SIZE))

    def delete(self, people: Sequence[str]) -> Deletion:
        wanted = list(dict.fromkeys(map(check_id, people)))
        found: set[str] = set()

        def plan() -> Change:
            nonlocal found
            found = self.store.enrolled(wanted)
            return Change(remove=list(found))

        self.store.update(plan)
        deleted, missing = (tuple(p for p in wanted if (p in found) is held) for held in (True, False))
        return Deletion(deleted, missing, self.store.erases)

    def stats(self) -> Stats:
        store, encoder = self.store, self.store.encoder()
        sizes = store.count_people(), store.count_photos()
        return Stats(
            *sizes,
            encoder.name,
            encoder.fingerprint,
            encoder.dimension,
            store.kind,
            store.format_version,
            notice(encoder.name) or "",
        )

    def reencode(self, name: str | Path) -> Iterator[int]:
        """Yield the photos done at each step."""
        encoder = load_encoder(name, self._model_dir)

        def encode(portraits: list[bytes]) -> Floats:
            return np.array([encoder.encode(Portrait.from_bytes(portrait)) for portrait in portraits])

        return self.store.reencode(_kept(encoder), encode)


@lru_cache(maxsize=1)
def worker_matcher(location: Location, detector: FaceSource | None, model_dir: Path | None) -> Matcher:
    """A worker process opens the gallery for itself, once, to have its encoder."""
    return Matcher.open(location, detector, model_dir)


def _kept(encoder: Encoder) -> KeptEncoder:
    return KeptEncoder.of(encoder.name, encoder.fingerprint, encoder.dimension, encoder.export())


def _require_same(store: Store, name: str | Path, model_dir: Path | None) -> None:
    """A built-in name also stands for an earlier release's version, so that an upgrade breaks no script."""
    own = store.encoder()
    if name != own.name and own.fingerprint != load_encoder(name, model_dir).fingerprint:
        cause = f"The gallery's encoder is {own.name} ({own.fingerprint[:12]}), not {name}."
        remedy = "Leave the encoder out to use the gallery's own, or run `passframe gallery reencode`."
        raise BadInputError("ENCODER_MISMATCH", cause, remedy)


def _each(work: Callable[[T], R], items: Iterable[T | PassframeError]) -> Iterator[R | PassframeError]:
    for item in items:
        try:
            yield item if isinstance(item, PassframeError) else work(item)
        except (BadInputError, ExhaustedError) as error:
            yield error


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    batch: list[T] = []
    due = time.monotonic() + _BATCH_SECONDS
    for item in items:
        batch.append(item)
        if len(batch) == BATCH or time.monotonic() > due:
            yield batch
            batch, due = [], time.monotonic() + _BATCH_SECONDS
    if batch:
        yield batch
