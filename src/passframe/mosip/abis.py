"""Serves each of MOSIP's operations with the matcher."""

import asyncio
import itertools
import logging
import math
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

from passframe.common import errors
from passframe.common.errors import PassframeError
from passframe.common.records import cbeff
from passframe.common.records.contents import clear_errors
from passframe.common.remote import Remote
from passframe.common.serving.logs import log
from passframe.gallery import Gallery
from passframe.mosip.data_share import DataShare
from passframe.mosip.decryption import decrypt
from passframe.mosip.messages import FailureReason, Operation, Request, RequestError
from passframe.services.matcher.requests import DEFAULT_FALSE_ALARM_RATE, MAX_TOP
from passframe.services.matcher.results import Candidate, Decision, Identification, Status

T = TypeVar("T")

_FAILURES = {
    **dict.fromkeys(("BAD_ID", "BAD_ID_LIST"), FailureReason.BAD_STRUCTURE),
    "ID_EXISTS": FailureReason.ID_IN_USE,
    "NO_FACE_SAMPLE": FailureReason.NO_DATA,
    "ID_NOT_FOUND": FailureReason.ID_UNKNOWN,
    **dict.fromkeys(
        ("NO_FACE", "MULTIPLE_FACES", "FACE_UNCLEAR", "FACE_TOO_SMALL"), FailureReason.POOR_QUALITY
    ),
}
# These may be the photo's own doing, and then waiting would stop the queue for ever.
_SUSPECT_REASONS = ("WORKER_DIED", "OUT_OF_MEMORY", "DEADLINE_EXCEEDED")
_SUSPECT_TRIES = 3
# An operator or time mends these. A failure would cost a citizen's registration, so the request waits.
_OUTAGES = (
    errors.UnavailableError,
    errors.ExhaustedError,
    errors.DeadlineError,
    errors.SetupError,
    errors.UnauthenticatedError,
    errors.ForbiddenError,
)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5.0  # seconds
_FIRST_TOP = 10  # nearly every search has fewer candidates than this


class Abis:
    """Serves one connection to the broker."""

    def __init__(
        self, matcher: Remote, share: DataShare, keys: Sequence[RSAPrivateKey], threads: int
    ) -> None:
        self._matcher, self._share, self._keys = matcher, share, keys
        self._threads = ThreadPoolExecutor(threads)
        self._outages: dict[object, str] = {}  # the reason for which each request waits

    @property
    def is_stalled(self) -> bool:
        """Whether a request waits for more than its turn at a busy matcher."""
        return any(reason != "OVERLOADED" for reason in self._outages.values())

    async def serve(self, request: Request) -> dict[str, Any]:
        """What the answer adds to the common keys. Raises RequestError for a failure."""
        operations = {
            Operation.INSERT: self._insert,
            Operation.IDENTIFY: self._identify,
            Operation.DELETE: self._delete,
            Operation.REFERENCE_COUNT: self._count,
            Operation.PING: self._ping,
        }
        try:
            return await operations[request.operation](request)
        except PassframeError as error:
            raise _failure(error) from error

    async def close(self) -> None:
        """Wait for the calls that are under way, so that none can land after its own redelivery."""
        await asyncio.to_thread(self._threads.shutdown, cancel_futures=True)

    async def _insert(self, request: Request) -> dict[str, Any]:
        try:
            face = await self._face_at(request.url)
            enrolment = await self._ask(request, lambda gallery: gallery.enroll(face, request.reference_id))
            if enrolment.status is Status.UNCHANGED:
                raise RequestError(FailureReason.ID_IN_USE)
        except (RequestError, errors.ConflictError):
            # A first delivery may have enrolled the face, and used up its address.
            if not await self._was_done(request):
                raise
        return {}

    async def _delete(self, request: Request) -> dict[str, Any]:
        deletion = await self._ask(request, lambda gallery: gallery.delete(request.reference_id))
        if deletion.missing and not await self._was_done(request):
            raise RequestError(FailureReason.ID_UNKNOWN)
        return {}

    async def _identify(self, request: Request) -> dict[str, Any]:
        face = b"" if request.reference_id else await self._face_at(request.url)
        most = min(request.max_results or MAX_TOP, MAX_TOP)
        rate = request.false_alarm_rate or DEFAULT_FALSE_ALARM_RATE
        among = request.gallery or None

        def search(top: int, gallery: Gallery) -> Identification:
            if face:
                return gallery.identify(face, top, false_alarm_rate=rate, among=among)
            return gallery.identify_id(request.reference_id, top, false_alarm_rate=rate, among=among)

        found = _candidates(await self._ask(request, partial(search, min(most, _FIRST_TOP))))
        if len(found) == _FIRST_TOP < most:
            found = _candidates(await self._ask(request, partial(search, most)))
        return {"candidateList": {"count": str(len(found)), "candidates": list(map(_listed, found))}}

    async def _count(self, request: Request) -> dict[str, Any]:
        stats = await self._ask(request, Gallery.stats)
        return {"count": str(stats.people)}

    async def _ping(self, request: Request) -> dict[str, Any]:
        """It does not wait out an outage: it reports one."""
        await self._call(request, Gallery.stats)
        return {}

    async def _was_done(self, request: Request) -> bool:
        """Whether the gallery's journal shows that this very request changed the id."""
        history = await self._ask(request, lambda gallery: list(gallery.history(request.reference_id)))
        changes = (entry for entry in history if entry.action in ("enroll", "delete"))
        return any(entry.actor.endswith(_note(request)) for entry in changes)

    async def _face_at(self, url: str) -> bytes:
        shared = await self._through_outages(lambda: self._share.fetch(url))
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._face_in, shared)

    def _face_in(self, shared: bytes) -> bytes:
        """Fingers and irises go no further."""
        # A partner's policy may ask for no encryption. Base64 has no "<".
        content = shared if b"<" in shared else decrypt(shared, self._keys)
        with clear_errors("CBEFF file"):
            return cbeff.face_blocks(content)[0]

    async def _ask(self, request: Request, call: Callable[[Gallery], T]) -> T:
        return await self._through_outages(lambda: self._call(request, call))

    async def _call(self, request: Request, call: Callable[[Gallery], T]) -> T:
        gallery = Gallery(matcher=replace(self._matcher, on_behalf_of=_note(request)))
        return await asyncio.get_running_loop().run_in_executor(self._threads, call, gallery)

    async def _through_outages(self, attempt: Callable[[], Awaitable[T]]) -> T:
        pause = _FIRST_PAUSE
        suspect_tries = itertools.count(1)
        waiter = object()
        try:
            while True:
                try:
                    return await attempt()
                except _OUTAGES as error:
                    if error.reason in _SUSPECT_REASONS and next(suspect_tries) == _SUSPECT_TRIES:
                        raise
                    if error.reason not in self._outages.values():
                        log("mosip_waiting", logging.WARNING, reason=error.reason, remedy=error.remedy)
                    self._outages[waiter] = error.reason
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
        finally:
            self._outages.pop(waiter, None)


def _note(request: Request) -> str:
    """Who asked, for the gallery's journal."""
    return f"MOSIP {request.operation} {request.request_id.strip()}"


def _failure(error: PassframeError) -> RequestError:
    """Whatever else is wrong with the input lies in the record or its image."""
    other = FailureReason.BAD_CBEFF if isinstance(error, errors.BadInputError) else FailureReason.INTERNAL
    return RequestError(_FAILURES.get(error.reason, other), error.reason)


def _candidates(result: Identification) -> list[Candidate]:
    """MOSIP has no state of review: an officer sees only what is listed."""
    listed = [candidate for candidate in result.candidates if candidate.decision is not Decision.NO_MATCH]
    if not listed and result.decision is not Decision.NO_MATCH:  # the photo was too poor to clear anyone
        return [replace(nearest, decision=Decision.REVIEW) for nearest in result.candidates[:1]]
    return listed


def _listed(candidate: Candidate) -> dict[str, Any]:
    analytics = {
        "confidence": "100" if candidate.decision is Decision.MATCH else "50",
        "internalScore": str(round(-10 * math.log10(candidate.false_match_rate))),
        "decision": candidate.decision.value,
        "distance": f"{candidate.distance:.4f}",
    }
    modality = {"biometricType": "FID", "analytics": analytics}
    return {"referenceId": candidate.id, "analytics": analytics, "modalities": [modality]}
