"""MatcherService over gRPC. Workers turn photos into samples; threads beside the gallery do the rest."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from functools import partial
from pathlib import Path
from types import MappingProxyType

import grpc
from prometheus_client import Counter, Gauge, Histogram

from passframe.common.caller import Role, current_caller
from passframe.common.detection import Detection, FaceSource
from passframe.common.errors import PassframeError
from passframe.common.serving.detections import Detections
from passframe.common.serving.dummy import dummy_detection
from passframe.common.serving.metrics import SECONDS
from passframe.common.serving.servicer import Context, Servicer
from passframe.common.serving.workers import Threads
from passframe.services.matcher import messages
from passframe.services.matcher.comparing import naming_photo
from passframe.services.matcher.core import BATCH, Matcher, worker_matcher
from passframe.services.matcher.enrolling import Prepared, Run
from passframe.services.matcher.messages import Given, given_in, search_from_proto, to_message
from passframe.services.matcher.requests import Ruling, Search
from passframe.services.matcher.results import CaseState, Decision, Enrolment, Identification
from passframe.services.matcher.sample import FACE_ONLY, Sample, digest_in
from passframe.services.matcher.streams import patiently, prepared_batches
from passframe.v1 import matcher_pb2 as pb
from passframe.v1 import matcher_pb2_grpc

_LIST_PAGE_SIZE = 100


class MatcherServicer(Servicer, matcher_pb2_grpc.MatcherServiceServicer):
    descriptor = pb.DESCRIPTOR.services_by_name["MatcherService"]
    roles = MappingProxyType(
        dict.fromkeys(("Identify", "BulkIdentify", "FindDuplicates", "Get", "List", "Stats"), (Role.SEARCH,))
        | dict.fromkeys(("History", "ListCases", "GetCase"), (Role.SEARCH,))
        | dict.fromkeys(("Enroll", "BulkEnroll"), (Role.ENROLL,))
        | dict.fromkeys(("Delete", "DeletePhoto"), (Role.DELETE,))
        | {"Decide": (Role.SEARCH, Role.OVERRULE), "Merge": (Role.SEARCH, Role.OVERRULE, Role.DELETE)}
    )

    def __init__(
        self,
        detections: Detections,
        gallery: str,
        encoder: str | None,
        model_dir: Path | None,
    ) -> None:
        super().__init__()
        self._detections = detections
        self._matcher = Matcher.open(gallery, None, model_dir, encoder, create=True)
        self._place = gallery, model_dir
        workers = detections.workers
        self._at_once = workers.count + 1
        # Apart, so that writers who wait for the lock or the disk hold up no search.
        self._readers, self._writers = (Threads(workers.count, workers.capacity) for _ in range(2))
        self._add_metrics()

    def _add_metrics(self) -> None:
        registry, store = self.registry, self._matcher.store
        waits = Histogram(
            "passframe_identify_seconds",
            "Time to each result",
            ["result"],
            registry=registry,
            buckets=SECONDS,
        )
        decisions = Counter(
            "passframe_decisions", "Final results of searches", ["decision"], registry=registry
        )
        self._waits = {False: waits.labels("preliminary"), True: waits.labels("final")}
        self._decisions = {decision: decisions.labels(decision) for decision in Decision}
        for name, count in (("people", store.count_people), ("photos", store.count_photos)):
            gauge = Gauge(f"passframe_gallery_{name}", f"Enrolled {name}", registry=registry)
            gauge.set_function(partial(_or_nan, count))

    def register(self, server: grpc.aio.Server) -> None:
        matcher_pb2_grpc.add_MatcherServiceServicer_to_server(self, server)

    async def start(self) -> None:
        await self._readers.run(self._matcher.searcher)  # first, since it may have a model to convert
        warming = self._detections.workers.warm(partial(_warm, *self._place))
        await asyncio.gather(warming, self._readers.run(self._matcher.store.warm))

    async def check_ready(self) -> None:
        # Not among the readers: a busy matcher is still a healthy one.
        await asyncio.to_thread(self._matcher.check_ready)

    async def stop(self) -> None:
        await asyncio.gather(self._readers.close(), self._writers.close())

    async def Enroll(self, request: pb.EnrollRequest, context: Context) -> pb.EnrollResponse:
        [outcome] = await self._commit([await self._prepare(request)], Run())
        if isinstance(outcome, PassframeError):
            raise outcome
        return to_message(pb.EnrollResponse, outcome)

    async def BulkEnroll(
        self, requests: AsyncIterator[pb.BulkEnrollRequest], context: Context
    ) -> AsyncIterator[pb.BulkEnrollResponse]:
        run = Run()
        ready = prepared_batches(requests, lambda each: self._prepare(each.enroll, each), self._at_once)
        async with aclosing(ready) as batches:
            async for batch in batches:
                for outcome in await patiently(partial(self._commit, batch, run)):
                    if isinstance(outcome, PassframeError):
                        yield pb.BulkEnrollResponse(failure=messages.failure_to_proto(outcome))
                    else:
                        yield pb.BulkEnrollResponse(result=to_message(pb.EnrollResponse, outcome))

    async def Identify(
        self, request: pb.IdentifyRequest, context: Context
    ) -> AsyncIterator[pb.IdentifyResponse]:
        start, search = time.perf_counter(), search_from_proto(request)
        if request.HasField("id"):
            steps = [partial(self._matcher.identify_id, request.id, search)]
        else:
            results = self._matcher.identify_in_stages(await self._sample(given_in(request)), search)
            steps = [partial(next, results)] * (1 if search.among else 2)
        for step in steps:
            found = await self._readers.run(step)
            self._waits[found.final].observe(time.perf_counter() - start)
            yield self._counted(found)

    async def BulkIdentify(
        self, requests: AsyncIterator[pb.BulkIdentifyRequest], context: Context
    ) -> AsyncIterator[pb.BulkIdentifyResponse]:
        search: Search | None = None

        async def photos() -> AsyncIterator[pb.IdentifyRequest]:
            nonlocal search
            async for request in requests:
                search = search or search_from_proto(request.identify)
                yield request.identify

        sampled = prepared_batches(photos(), lambda request: self._sample(given_in(request)), self._at_once)
        async with aclosing(sampled) as batches:
            async for batch in batches:
                results = self._matcher.identify_many(batch, search or Search())
                for found in await patiently(partial(self._readers.run, list, results)):
                    if isinstance(found, PassframeError):
                        yield pb.BulkIdentifyResponse(failure=messages.failure_to_proto(found))
                    else:
                        yield pb.BulkIdentifyResponse(result=self._counted(found))

    async def Verify(self, request: pb.VerifyRequest, context: Context) -> pb.VerifyResponse:
        async def sample(which: str) -> Sample:
            with naming_photo(which):
                return await self._sample(given_in(request, which))

        search = search_from_proto(request)
        if request.HasField("second_id"):
            current_caller().require(Role.SEARCH)
            own = await self._sample(given_in(request, "first"))
            found = await self._readers.run(self._matcher.verify_id, own, request.second_id, search)
            return to_message(pb.VerifyResponse, found)
        samples = await asyncio.gather(sample("first"), sample("second"))
        return to_message(pb.VerifyResponse, await self._readers.run(self._matcher.verify, *samples, search))

    async def FindDuplicates(
        self, request: pb.FindDuplicatesRequest, context: Context
    ) -> pb.FindDuplicatesResponse:
        options = search_from_proto(request), request.matches_only
        page = request.page_token, request.page_size or BATCH
        pairs, token = await self._readers.run(self._matcher.duplicates, *options, *page)
        return pb.FindDuplicatesResponse(
            duplicates=[to_message(pb.Duplicate, pair) for pair in pairs], next_page_token=token
        )

    async def Get(self, request: pb.GetRequest, context: Context) -> pb.GetResponse:
        person = await self._readers.run(self._matcher.get, request.id, not request.without_faces)
        return to_message(pb.GetResponse, person)

    async def List(self, request: pb.ListRequest, context: Context) -> pb.ListResponse:
        people, token = await self._readers.run(self._matcher.page, *_page(request))
        return pb.ListResponse(ids=people, next_page_token=token)

    async def Delete(self, request: pb.DeleteRequest, context: Context) -> pb.DeleteResponse:
        return to_message(pb.DeleteResponse, await self._writers.run(self._matcher.delete, list(request.ids)))

    async def DeletePhoto(self, request: pb.DeletePhotoRequest, context: Context) -> pb.DeletePhotoResponse:
        person = await self._writers.run(self._matcher.delete_photo, request.id, request.photo_id)
        return pb.DeletePhotoResponse(person=to_message(pb.GetResponse, person))

    async def Merge(self, request: pb.MergeRequest, context: Context) -> pb.MergeResponse:
        person = await self._writers.run(self._matcher.merge, request.id, request.into, request.overrule)
        return pb.MergeResponse(person=to_message(pb.GetResponse, person))

    async def History(self, request: pb.HistoryRequest, context: Context) -> pb.HistoryResponse:
        person = request.id if request.HasField("id") else None
        entries, token = await self._readers.run(self._matcher.history, person, *_page(request))
        return pb.HistoryResponse(
            entries=[to_message(pb.JournalEntry, entry) for entry in entries], next_page_token=token
        )

    async def ListCases(self, request: pb.ListCasesRequest, context: Context) -> pb.ListCasesResponse:
        state = messages.state_from_proto(request.state)
        cases, token = await self._readers.run(self._matcher.cases, state, *_page(request))
        return pb.ListCasesResponse(
            cases=[to_message(pb.Case, case) for case in cases], next_page_token=token
        )

    async def GetCase(self, request: pb.GetCaseRequest, context: Context) -> pb.GetCaseResponse:
        case = await self._readers.run(self._matcher.case, request.case_id)
        return pb.GetCaseResponse(case=to_message(pb.Case, case))

    async def Decide(self, request: pb.DecideRequest, context: Context) -> pb.DecideResponse:
        state = messages.state_from_proto(request.state) or CaseState.OPEN
        ruling = Ruling(state, request.note, request.merge_into, request.overrule)
        case = await self._writers.run(self._matcher.decide, request.case_id, ruling)
        return pb.DecideResponse(case=to_message(pb.Case, case))

    async def Stats(self, request: pb.StatsRequest, context: Context) -> pb.StatsResponse:
        return to_message(pb.StatsResponse, await self._readers.run(self._matcher.stats))

    async def _sample(self, given: Given) -> Sample:
        return await self._detections.run(given, FACE_ONLY, _sample, *self._place)

    async def _prepare(self, request: pb.EnrollRequest, bulk: pb.BulkEnrollRequest | None = None) -> Prepared:
        options, given = messages.options_from_proto(request, bulk), given_in(request)
        current_caller().require(*options.roles)  # before any work is spent on the photo

        def inspect() -> tuple[bytes, bool]:
            detection = request.detection
            digest = digest_in(detection.photo_sha256, request.photo or detection.closeup.rgb)
            return digest, self._matcher.is_retry(request.id, digest, options)

        digest, retry = await self._readers.run(inspect)
        return Prepared(request.id, digest, None if retry else await self._sample(given), options)

    async def _commit(
        self, batch: list[Prepared | PassframeError], run: Run
    ) -> list[Enrolment | PassframeError]:
        return await self._writers.run(lambda: list(self._matcher.commit(batch, run)))

    def _counted(self, found: Identification) -> pb.IdentifyResponse:
        self._decisions[found.decision].inc(found.final)
        return to_message(pb.IdentifyResponse, found)


def _page(request: pb.ListRequest | pb.HistoryRequest | pb.ListCasesRequest) -> tuple[str, int]:
    return request.page_token, request.page_size or _LIST_PAGE_SIZE


def _or_nan(count: Callable[[], int]) -> float:
    """A store that cannot be reached must not take the other metrics with it."""
    try:
        return count()
    except PassframeError:
        return math.nan


def _sample(detection: Detection, gallery: str, model_dir: Path | None) -> Sample:
    return worker_matcher(gallery, None, model_dir).sample(detection)


def _warm(gallery: str, model_dir: Path | None, detector: FaceSource) -> None:
    _sample(dummy_detection(), gallery, model_dir)
