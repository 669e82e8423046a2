"""Calls for a load test, and the two ways of sending them."""

import asyncio
import itertools
import random
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from passframe.v1 import analyzer_pb2_grpc, detector_pb2_grpc, matcher_pb2_grpc
from passframe.v1.analyzer_pb2 import AnalyzeRequest
from passframe.v1.detector_pb2 import DetectRequest
from passframe.v1.matcher_pb2 import IF_ENROLLED_REPLACE, DeleteRequest, EnrollRequest, IdentifyRequest

_HTTP_CODES = {200: "OK", 400: "INVALID_ARGUMENT", 429: "RESOURCE_EXHAUSTED"}
PEOPLE = 100  # the gallery stops growing here, so that any growth in memory is a leak


@dataclass(frozen=True)
class Answer:
    method: str
    code: str  # the gRPC status's name
    sent: float  # on the monotonic clock
    seconds: float


class Caller:
    """Each call takes the next photo. A refused call is not repeated."""

    def __init__(self, addresses: Mapping[str, str], photos: Sequence[bytes], deadline: float = 30) -> None:
        self._addresses, self._deadline = addresses, deadline
        options = [("grpc.max_receive_message_length", -1)]
        self._channels = {name: grpc.aio.insecure_channel(at, options) for name, at in addresses.items()}
        self._photos, self._enrolments = itertools.cycle(photos), itertools.count()
        detector = detector_pb2_grpc.DetectorServiceStub(self._channels["detector"])
        analyzer = analyzer_pb2_grpc.AnalyzerServiceStub(self._channels["analyzer"])
        matcher = matcher_pb2_grpc.MatcherServiceStub(self._channels["matcher"])
        self._methods: dict[str, tuple[Callable[..., Awaitable[object]], Callable[[bytes], object]]] = {
            "Detect": (detector.Detect, lambda photo: DetectRequest(photo=photo)),
            "Analyze": (analyzer.Analyze, lambda photo: AnalyzeRequest(photo=photo)),
            "Identify": (_to_the_end(matcher.Identify), lambda photo: IdentifyRequest(photo=photo)),
            "Enroll": (matcher.Enroll, self._enrolment),
            "Delete": (matcher.Delete, lambda photo: DeleteRequest(ids=["0"])),
        }

    def _enrolment(self, photo: bytes) -> EnrollRequest:
        number = next(self._enrolments)
        novel = photo + str(number).encode()  # or it would be skipped as a retry
        return EnrollRequest(id=str(number % PEOPLE), photo=novel, if_enrolled=IF_ENROLLED_REPLACE)

    async def call(self, method: str, token: str | None) -> Answer:
        """`method` is a gRPC method's name, or "HTTP" for a check through the page."""
        headers = [("authorization", f"Bearer {token}")] if token else []
        if method == "HTTP":
            return await _timed(method, asyncio.to_thread(self._post, next(self._photos), dict(headers)))
        send, request = self._methods[method]
        return await _timed(
            method, send(request(next(self._photos)), timeout=self._deadline, metadata=headers)
        )

    def _post(self, photo: bytes, headers: dict[str, str]) -> str:
        with closing(HTTPConnection(self._addresses["web"], timeout=self._deadline)) as connection:
            try:
                connection.request("POST", "/api/check?preview=true", photo, headers)
                answer = connection.getresponse()
                answer.read()
            except OSError as error:
                return type(error).__name__
        return _HTTP_CODES.get(answer.status, f"HTTP {answer.status}")

    async def health(self, service: str) -> Answer:
        async def ask() -> str:
            stub = health_pb2_grpc.HealthStub(self._channels[service])
            answer = await stub.Check(health_pb2.HealthCheckRequest(), timeout=self._deadline)
            return str(health_pb2.HealthCheckResponse.ServingStatus.Name(answer.status))

        return await _timed(service, ask())

    async def close(self) -> None:
        await asyncio.gather(*(channel.close() for channel in self._channels.values()))


async def closed_loop(calls: Iterator[Awaitable[Answer]], callers: int, seconds: float) -> list[Answer]:
    """Each caller waits for its answer, so the services work flat out and shed nothing."""
    end, answers = time.monotonic() + seconds, []

    async def keep_calling() -> None:
        while time.monotonic() < end:
            answers.append(await next(calls))

    await asyncio.gather(*(keep_calling() for _ in range(callers)))
    return answers


async def open_loop(
    calls: Iterator[Awaitable[Answer]], rate: Callable[[], float], seconds: float
) -> list[Answer]:
    """Seeded Poisson arrivals, which wait for no answer."""
    due, gaps, sent = time.monotonic(), random.Random(0), []
    end = due + seconds
    while (due := due + gaps.expovariate(rate())) < end:
        await asyncio.sleep(due - time.monotonic())
        sent.append(asyncio.ensure_future(next(calls)))
    return await asyncio.gather(*sent)


def _to_the_end(stream: Callable[..., grpc.aio.UnaryStreamCall]) -> Callable[..., Awaitable[object]]:
    async def read(request: object, **options: object) -> object:
        return [response async for response in stream(request, **options)]

    return read


async def _timed(method: str, call: Awaitable[object]) -> Answer:
    """A call that gives a word has that as its code."""
    sent = time.monotonic()
    try:
        result = await call
        code = result if isinstance(result, str) else "OK"
    except grpc.aio.AioRpcError as failure:
        code = failure.code().name
    return Answer(method, code, sent, time.monotonic() - sent)
