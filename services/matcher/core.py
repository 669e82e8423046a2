"""The matcher: one gallery, and everything that an office does with it. Each call is journalled."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.detection import FaceSource
from passframe.common.errors import ConflictError, NotFoundError, PassframeError
from passframe.services.matcher import adjudication, audit, comparing, enrolling, merging
from passframe.services.matcher.case_files import read_cases
from passframe.services.matcher.encoders import load_encoder, notice, restore_encoder
from passframe.services.matcher.enrolling import Prepared, Run
from passframe.services.matcher.opening import kept, open_gallery
from passframe.services.matcher.people import exact_records, records_of
from passframe.services.matcher.portrait import Portrait
from passframe.services.matcher.requests import (
    MAX_PAGE_SIZE,
    Application,
    EnrolOptions,
    FaceInput,
    IfEnrolled,
    Ruling,
    Search,
    attempt,
    check_id,
)
from passframe.services.matcher.results import (
    Case,
    CaseState,
    Decision,
    Deletion,
    Duplicate,
    EnrolledPhoto,
    Enrolment,
    Identification,
    JournalEntry,
    Person,
    Stats,
    Verification,
)
from passframe.services.matcher.sample import Sample, digest_of, take_sample
from passframe.services.matcher.searcher import Searcher
from passframe.services.matcher.stores import Location, copy_store
from passframe.services.matcher.stores.errors import damaged
from passframe.services.matcher.stores.store import Change, Record, Store

T = TypeVar("T")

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
        return cls(open_gallery(location, encoder, model_dir, create), detector, model_dir)

    def searcher(self) -> Searcher:
        """With the encoder now in force: another process may have re-encoded the gallery."""
        searcher = self._searcher
        if searcher is None or searcher.encoder_id != self.store.encoder():
            stored = self.store.kept_encoder()
            encoder = restore_encoder(stored.parameters, self._model_dir)
            if encoder.fingerprint != stored.id.fingerprint:
                raise damaged("encoder")
            searcher = self._searcher = Searcher(self.store, stored.id, encoder)
        return searcher

    def check_ready(self) -> None:
        """Raise whatever every search would."""
        self.searcher()
        self.store.sample(1)

    def sample(self, face: FaceInput | Sample) -> Sample:
        if isinstance(face, Sample):
            return face
        return take_sample(face, self._detector, self.searcher().encoder)

    def is_retry(self, person: str, digest: bytes, options: EnrolOptions) -> bool:
        """Whether the id already holds this photo, so that no sample of it will be needed."""
        held = {record.digest for record in self.store.records([check_id(person)])}
        # An earlier application of the same batch may replace what is held now.
        return digest in held and options.if_enrolled is not IfEnrolled.REPLACE

    def prepare(self, application: Application) -> Prepared:
        """The slow part of an enrolment. It is skipped for a retry, so a bulk enrolment resumes quickly."""
        person, digest, options = application.id, digest_of(application.face), application.options
        sample = None if self.is_retry(person, digest, options) else self.sample(application.face)
        return Prepared(person, digest, sample, options)

    def enroll_one(self, application: Application) -> Enrolment:
        [result] = self.commit([self.prepare(application)], Run())
        if isinstance(result, PassframeError):
            raise result
        return result

    def enroll(self, items: Iterable[Application | PassframeError]) -> Iterator[Enrolment | PassframeError]:
        """Each item's result, in order, once it is durable. Errors pass through, to keep their places."""
        return self.commit((attempt(self.prepare, item) for item in items), Run())

    def commit(
        self, items: Iterable[Prepared | PassframeError], run: Run
    ) -> Iterator[Enrolment | PassframeError]:
        for batch in _batches(items):
            yield from enrolling.enroll(self.searcher(), batch, run)

    def identify(self, face: FaceInput | Sample, search: Search) -> Identification:
        [found] = self._identify([self.sample(face)], search)
        return found

    def identify_in_stages(self, face: FaceInput | Sample, search: Search) -> Iterator[Identification]:
        """The preliminary result, then the final one. Whichever the caller gets last is journalled."""
        unrecorded = []
        try:
            for found in self.searcher().in_stages(self.sample(face), search):
                unrecorded = [audit.search_event(found)]
                if found.final:
                    self.store.log([unrecorded.pop()])
                yield found
        finally:
            if unrecorded:
                self.store.log(unrecorded)

    def identify_many(
        self, items: Iterable[FaceInput | Sample | PassframeError], search: Search
    ) -> Iterator[Identification | PassframeError]:
        for batch in _batches(attempt(self.sample, item) for item in items):
            found = iter(self._identify([item for item in batch if isinstance(item, Sample)], search))
            yield from (next(found) if isinstance(item, Sample) else item for item in batch)

    def identify_id(self, person: str, search: Search) -> Identification:
        records = records_of(self.store, [person])
        found = self.searcher().others(records, search)
        self.store.log([audit.search_event(found, [records[0].id])])
        return found

    def verify(self, one: FaceInput | Sample, other: FaceInput | Sample, search: Search) -> Verification:
        """It names nobody in the gallery, so it is not journalled."""
        return self.searcher().verify(*comparing.for_each_photo(self.sample, one, other), search)

    def verify_id(self, face: FaceInput | Sample, person: str, search: Search) -> Verification:
        person, found = self.searcher().verify_person(self.sample(face), person, search)
        distance = audit.rounded_distance(found)
        self.store.log([audit.event("verify", [person], decision=found.decision.value, distance=distance)])
        return found

    def duplicates(
        self, search: Search, matches_only: bool, token: str, size: int
    ) -> tuple[list[Duplicate], str]:
        """For a page of people: their duplicates in the whole gallery, and the next token."""
        people, token = self.page(token, size)
        return self.file_duplicates(*self.suspects(people, search, matches_only)), token

    def suspects(
        self, people: Sequence[str], search: Search, matches_only: bool
    ) -> tuple[int, list[list[Duplicate]]]:
        """The slow part of `duplicates`. It writes nothing, and gives what `file_duplicates` takes."""
        found = self.searcher().duplicates(self.store.records(people), search)
        wanted = (Decision.MATCH,) if matches_only else tuple(Decision)
        return len(people), [[pair for pair in pairs if pair.decision in wanted] for pairs in found]

    def file_duplicates(self, searched: int, by_photo: list[list[Duplicate]]) -> list[Duplicate]:
        return adjudication.file_duplicates(self.store, searched, by_photo)

    def get(self, person: str, faces: bool = True) -> Person:
        records = records_of(self.store, [person], faces)
        if faces:
            self.store.log([audit.event("read", [records[0].id], [record.digest for record in records])])
        return Person(records[0].id, tuple(map(self._photo, records)))

    def page(self, token: str, size: int) -> tuple[list[str], str]:
        return self.store.page(token, min(size, MAX_PAGE_SIZE))

    def delete(self, people: Sequence[str]) -> Deletion:
        wanted = list(dict.fromkeys(map(check_id, people)))
        found: set[str] = set()

        def plan() -> Change:
            nonlocal found
            cases = read_cases(self.store, self.store.case_ids(people=wanted)) if wanted else []
            applicants = {each.case.first_id for each in cases if each.held}
            found = self.store.enrolled(wanted) | applicants.intersection(wanted)
            named = found.union(*(each.people for each in cases))
            erased = [person for person in wanted if person in named]
            return Change(remove=erased, events=[audit.event("delete", [person]) for person in erased])

        self.store.update(plan)
        deleted = tuple(person for person in wanted if person in found)
        missing = tuple(person for person in wanted if person not in found)
        return Deletion(deleted, missing, self.store.erases)

    def delete_photo(self, person: str, photo_id: str) -> Person:
        def plan() -> Change:
            digests = [record.digest for record in exact_records(self.store, person)]
            chosen = [digest for digest in digests if self.store.pseudonyms.photo(digest) == photo_id]
            if not chosen:
                cause = f"The id {person!r} has no photo {photo_id[:40]!r}."
                raise NotFoundError("PHOTO_NOT_FOUND", cause, "Look the person up to see their photos' ids.")
            if len(digests) == 1:
                cause = f"That is the only photo of {person!r}."
                raise ConflictError("LAST_PHOTO", cause, "Delete the person, or add another photo first.")
            removal = audit.event("delete_photo", [person], chosen)
            return Change(remove_photos=[(person, chosen[0])], events=[removal])

        return self._changed(plan, person)

    def merge(self, person: str, into: str, overrule: bool) -> Person:
        searcher = self.searcher()
        return self._changed(lambda: merging.plan_merge(searcher, person, into, overrule), into)

    def history(self, person: str | None, token: str, size: int) -> tuple[list[JournalEntry], str]:
        return audit.history_page(self.store, person, token, min(size, MAX_PAGE_SIZE))

    def cases(self, state: CaseState | None, token: str, size: int) -> tuple[list[Case], str]:
        return adjudication.case_page(self.store, state, token, min(size, MAX_PAGE_SIZE))

    def case(self, case_id: str) -> Case:
        return adjudication.case_with_faces(self.searcher(), case_id)

    def decide(self, case_id: str, ruling: Ruling) -> Case:
        return adjudication.decide(self.searcher(), case_id, ruling)

    def stats(self) -> Stats:
        store, encoder = self.store, self.store.encoder()
        return Stats(
            people=store.count_people(),
            photos=store.count_photos(),
            encoder=encoder.name,
            fingerprint=encoder.fingerprint,
            dimension=encoder.dimension,
            store=store.kind,
            format_version=store.format_version,
            notice=notice(encoder.name) or "",
        )

    def backup(self, destination: Location) -> Iterator[int]:
        """Yield the people done at each step."""
        self.store.log([audit.event("backup")])
        return copy_store(self.store, destination)

    def reencode(self, name: str | Path) -> Iterator[int]:
        """Yield the photos done at each step."""
        encoder = load_encoder(name, self._model_dir)

        def encode(portraits: list[bytes]) -> Floats:
            return np.array([encoder.encode(Portrait.from_bytes(portrait)) for portrait in portraits])

        self.store.log([audit.event("start_reencode", encoder=encoder.name)])
        return self.store.reencode(kept(encoder), encode)

    def _identify(self, samples: Sequence[Sample], search: Search) -> list[Identification]:
        results = self.searcher().together(samples, search)
        if results:
            self.store.log(list(map(audit.search_event, results)))
        return results

    def _changed(self, plan: Callable[[], Change], person: str) -> Person:
        """The person as they are after the change."""
        self.store.update(plan, self.store.encoder())
        return Person(person, tuple(map(self._photo, self.store.records([person]))))

    def _photo(self, record: Record) -> EnrolledPhoto:
        return EnrolledPhoto(
            record.digest.hex(),
            datetime.fromtimestamp(record.enrolled_at, UTC),
            Portrait.from_bytes(record.portrait).jpeg if record.portrait else b"",
            self.store.pseudonyms.photo(record.digest),
        )


@lru_cache(maxsize=1)
def worker_matcher(location: Location, detector: FaceSource | None, model_dir: Path | None) -> Matcher:
    """A worker process opens the gallery for itself, once, to have its encoder."""
    return Matcher.open(location, detector, model_dir)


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
