"""A matcher that runs elsewhere, with the same methods as the one in this process."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from passframe.common.errors import BadInputError, PassframeError
from passframe.common.remote import Remote
from passframe.common.serving.client import calling, channel
from passframe.services.matcher import messages
from passframe.services.matcher.comparing import naming_photo
from passframe.services.matcher.messages import from_message, rate_fields, search_fields, subject_fields
from passframe.services.matcher.requests import Application, Search, check_id
from passframe.services.matcher.results import (
    Deletion,
    Duplicate,
    Enrolment,
    Identification,
    Person,
    Stats,
    Verification,
)
from passframe.services.matcher.sample import Subject
from passframe.v1 import matcher_pb2 as pb
from passframe.v1.matcher_pb2_grpc import MatcherServiceStub

T = TypeVar("T")
R = TypeVar("R")


class RemoteMatcher:
    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._stub = MatcherServiceStub(channel(remote))

    def enroll_one(self, application: Application[Subject]) -> Enrolment:
        request = messages.application_to_proto(application)
        with calling(self._remote) as call:
            return from_message(Enrolment, self._stub.Enroll(request, **call))

    def enroll(
        self, items: Iterable[Application[Subject] | PassframeError]
    ) -> Iterator[Enrolment | PassframeError]:
        def request(application: Application[Subject]) -> pb.BulkEnrollRequest:
            enroll = messages.application_to_proto(application)
            return pb.BulkEnrollRequest(enroll=enroll, one_of_several=application.one_of_several)

        return self._stream(self._stub.BulkEnroll, items, request, partial(from_message, Enrolment))

    def identify(self, subject: Subject, search: Search) -> Iterator[Identification]:
        return self._identify(pb.IdentifyRequest(**subject_fields(subject), **search_fields(search)))

    def identify_many(
        self, items: Iterable[Subject | PassframeError], search: Search
    ) -> Iterator[Identification | PassframeError]:
        def request(subject: Subject) -> pb.BulkIdentifyRequest:
            return pb.BulkIdentifyRequest(
                identify=pb.IdentifyRequest(**subject_fields(subject), **search_fields(search))
            )

        return self._stream(self._stub.BulkIdentify, items, request, partial(from_message, Identification))

    def identify_id(self, person: str, search: Search) -> Identification:
        return list(self._identify(pb.IdentifyRequest(id=check_id(person), **search_fields(search))))[-1]

    def verify(self, one: Subject, other: Subject, search: Search) -> Verification:
        photos: dict[str, Any] = {}
        for which, subject in (("first", one), ("second", other)):
            with naming_photo(which):
                photos |= subject_fields(subject, f"{which}_")
        with calling(self._remote) as call:
            request = pb.VerifyRequest(**photos, **rate_fields(search))
            return from_message(Verification, self._stub.Verify(request, **call))

    def verify_id(self, subject: Subject, person: str, search: Search) -> Verification:
        photo = subject_fields(subject, "first_")
        request = pb.VerifyRequest(**photo, second_id=check_id(person), **rate_fields(search))
        with calling(self._remote) as call:
            return from_message(Verification, self._stub.Verify(request, **call))

    def duplicates(self, token: str, size: int, search: Search) -> tuple[list[Duplicate], str]:
        request = pb.FindDuplicatesRequest(page_size=size, page_token=token, **rate_fields(search))
        with calling(self._remote) as call:
            page = self._stub.FindDuplicates(request, **call)
        return list(map(partial(from_message, Duplicate), page.duplicates)), page.next_page_token

    def get(self, person: str, faces: bool = True) -> Person:
        request = pb.GetRequest(id=check_id(person), without_faces=not faces)
        with calling(self._remote) as call:
            return from_message(Person, self._stub.Get(request, **call))

    def page(self, token: str, size: int) -> tuple[list[str], str]:
        with calling(self._remote) as call:
            page = self._stub.List(pb.ListRequest(page_size=size, page_token=token), **call)
        return list(page.ids), page.next_page_token

    def delete(self, people: Sequence[str]) -> Deletion:
        with calling(self._remote) as call:
            done = self._stub.Delete(pb.DeleteRequest(ids=list(map(check_id, people))), **call)
        return Deletion(tuple(done.deleted), tuple(done.missing), done.erased)

    def stats(self) -> Stats:
        with calling(self._remote) as call:
            found = self._stub.Stats(pb.StatsRequest(), **call)
        return from_message(Stats, found)

    def _identify(self, request: pb.IdentifyRequest) -> Iterator[Identification]:
        with calling(self._remote) as call:
            yield from map(partial(from_message, Identification), self._stub.Identify(request, **call))

    def _stream(
        self,
        method: Callable[..., Any],
        items: Iterable[T | PassframeError],
        to_request: Callable[[T], object],
        from_result: Callable[[Any], R],
    ) -> Iterator[R | PassframeError]:
        """Each item's answer, in order. An item that cannot be sent keeps its place, as its error."""
        places: deque[PassframeError | None] = deque()  # None for each request that was sent
        faults: list[Exception] = []

        def requests() -> Iterator[object]:  # runs on a thread of gRPC's, which would swallow an exception
            try:
                for item in items:
                    request = item if isinstance(item, PassframeError) else _attempt(to_request, item)
                    places.append(request if isinstance(request, PassframeError) else None)
                    if not isinstance(request, PassframeError):
                        yield request
            except Exception as error:
                faults.append(error)

        with calling(self._remote) as call:
            responses = method(requests(), metadata=call["metadata"])  # no deadline: it may run for hours
            try:
                for response in responses:
                    while unsent := places.popleft():
                        yield unsent
                    failed = response.HasField("failure")
                    yield (
                        messages.failure_from_proto(response.failure)
                        if failed
                        else from_result(response.result)
                    )
            finally:
                responses.cancel()
        yield from filter(None, places)
        if faults:
            raise faults[0]


def _attempt(work: Callable[[T], object], item: T) -> object:
    try:
        return work(item)
    except BadInputError as error:
        return error
