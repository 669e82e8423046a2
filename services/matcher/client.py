"""A matcher that runs elsewhere, with the same methods as the one in this process."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from google.protobuf.message import Message

from passframe.common.errors import PassframeError
from passframe.common.remote import Remote
from passframe.common.serving.client import calling, channel
from passframe.services.matcher import messages
from passframe.services.matcher.comparing import naming_photo
from passframe.services.matcher.messages import face_fields, from_message, rate_fields, search_fields
from passframe.services.matcher.requests import (
    Application,
    FaceInput,
    Ruling,
    Search,
    attempt,
    check_id,
)
from passframe.services.matcher.results import (
    Case,
    CaseState,
    Deletion,
    Duplicate,
    Enrolment,
    Identification,
    JournalEntry,
    Person,
    Stats,
    Verification,
)
from passframe.v1 import matcher_pb2 as pb
from passframe.v1.matcher_pb2_grpc import MatcherServiceStub

T = TypeVar("T")
R = TypeVar("R")


class RemoteMatcher:
    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._stub = MatcherServiceStub(channel(remote))

    def enroll_one(self, application: Application) -> Enrolment:
        request = messages.application_to_proto(application).enroll
        return from_message(Enrolment, self._call(self._stub.Enroll, request))

    def enroll(self, items: Iterable[Application | PassframeError]) -> Iterator[Enrolment | PassframeError]:
        return self._stream(self._stub.BulkEnroll, items, messages.application_to_proto, Enrolment)

    def identify(self, face: FaceInput, search: Search) -> Identification:
        return list(self.identify_in_stages(face, search))[-1]

    def identify_in_stages(self, face: FaceInput, search: Search) -> Iterator[Identification]:
        return self._identify(pb.IdentifyRequest(**face_fields(face), **search_fields(search)))

    def identify_many(
        self, items: Iterable[FaceInput | PassframeError], search: Search
    ) -> Iterator[Identification | PassframeError]:
        options = search_fields(search)

        def request(face: FaceInput) -> pb.BulkIdentifyRequest:
            identify = pb.IdentifyRequest(**face_fields(face), **options)
            options.clear()  # the first request's hold for the stream
            return pb.BulkIdentifyRequest(identify=identify)

        return self._stream(self._stub.BulkIdentify, items, request, Identification)

    def identify_id(self, person: str, search: Search) -> Identification:
        return list(self._identify(pb.IdentifyRequest(id=check_id(person), **search_fields(search))))[-1]

    def verify(self, one: FaceInput, other: FaceInput, search: Search) -> Verification:
        photos: dict[str, Any] = {}
        for which, face in (("first", one), ("second", other)):
            with naming_photo(which):
                photos |= face_fields(face, f"{which}_")
        request = pb.VerifyRequest(**photos, **rate_fields(search))
        return from_message(Verification, self._call(self._stub.Verify, request))

    def verify_id(self, face: FaceInput, person: str, search: Search) -> Verification:
        request = pb.VerifyRequest(
            **face_fields(face, "first_"), second_id=check_id(person), **rate_fields(search)
        )
        return from_message(Verification, self._call(self._stub.Verify, request))

    def duplicates(
        self, search: Search, matches_only: bool, token: str, size: int
    ) -> tuple[list[Duplicate], str]:
        request = pb.FindDuplicatesRequest(
            page_size=size, page_token=token, matches_only=matches_only, **rate_fields(search)
        )
        page = self._call(self._stub.FindDuplicates, request)
        return [from_message(Duplicate, pair) for pair in page.duplicates], page.next_page_token

    def get(self, person: str, faces: bool = True) -> Person:
        request = pb.GetRequest(id=check_id(person), without_faces=not faces)
        return from_message(Person, self._call(self._stub.Get, request))

    def page(self, token: str, size: int) -> tuple[list[str], str]:
        page = self._call(self._stub.List, pb.ListRequest(page_size=size, page_token=token))
        return list(page.ids), page.next_page_token

    def delete(self, people: Sequence[str]) -> Deletion:
        request = pb.DeleteRequest(ids=list(map(check_id, people)))
        return from_message(Deletion, self._call(self._stub.Delete, request))

    def delete_photo(self, person: str, photo_id: str) -> Person:
        request = pb.DeletePhotoRequest(id=check_id(person), photo_id=check_id(photo_id))
        return from_message(Person, self._call(self._stub.DeletePhoto, request).person)

    def merge(self, person: str, into: str, overrule: bool) -> Person:
        request = pb.MergeRequest(id=check_id(person), into=check_id(into), overrule=overrule)
        return from_message(Person, self._call(self._stub.Merge, request).person)

    def history(self, person: str | None, token: str, size: int) -> tuple[list[JournalEntry], str]:
        person = None if person is None else check_id(person)
        page = self._call(self._stub.History, pb.HistoryRequest(id=person, page_size=size, page_token=token))
        return [from_message(JournalEntry, entry) for entry in page.entries], page.next_page_token

    def cases(self, state: CaseState | None, token: str, size: int) -> tuple[list[Case], str]:
        number = messages.enum_number(pb.CaseState.DESCRIPTOR, state)
        page = self._call(
            self._stub.ListCases, pb.ListCasesRequest(state=number, page_size=size, page_token=token)
        )
        return [from_message(Case, case) for case in page.cases], page.next_page_token

    def case(self, case_id: str) -> Case:
        request = pb.GetCaseRequest(case_id=check_id(case_id))
        return from_message(Case, self._call(self._stub.GetCase, request).case)

    def decide(self, case_id: str, ruling: Ruling) -> Case:
        request = messages.to_message(pb.DecideRequest, ruling)
        request.case_id = check_id(case_id)
        return from_message(Case, self._call(self._stub.Decide, request).case)

    def stats(self) -> Stats:
        return from_message(Stats, self._call(self._stub.Stats, pb.StatsRequest()))

    def _call(self, method: Callable[..., R], request: Message) -> R:
        with calling(self._remote) as call:
            return method(request, **call)

    def _identify(self, request: pb.IdentifyRequest) -> Iterator[Identification]:
        with calling(self._remote) as call:
            yield from (from_message(Identification, found) for found in self._stub.Identify(request, **call))

    def _stream(
        self,
        method: Callable[..., Any],
        items: Iterable[T | PassframeError],
        to_request: Callable[[T], object],
        result: type[R],
    ) -> Iterator[R | PassframeError]:
        """Each item's answer, in order. An item that cannot be sent keeps its place, as its error."""
        places: deque[PassframeError | None] = deque()  # None for each request that was sent
        faults: list[Exception] = []

        def requests() -> Iterator[object]:  # runs on a thread of gRPC's, which would swallow an exception
            try:
                for item in items:
                    request = attempt(to_request, item)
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
                        else from_message(result, response.result)
                    )
            finally:
                responses.cancel()
        yield from filter(None, places)
        if faults:
            raise faults[0]
