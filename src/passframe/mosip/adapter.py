"""`passframe serve mosip`: takes requests from the broker, answers them, and reconnects."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from prometheus_client import CollectorRegistry, Gauge

from passframe.common.errors import PassframeError
from passframe.common.remote import Remote
from passframe.common.serving.client import calling, channel
from passframe.common.serving.http_server import HttpServer
from passframe.common.serving.logs import log
from passframe.common.serving.metrics import CallMetrics
from passframe.common.serving.monitoring import monitoring_app
from passframe.mosip import messages
from passframe.mosip.abis import Abis
from passframe.mosip.broker import BrokerAddress, BrokerError, Connection, Delivery, broker_addresses
from passframe.mosip.data_share import DataShare
from passframe.mosip.decryption import load_key
from passframe.mosip.dispatcher import Dispatcher
from passframe.mosip.messages import FailureReason, Operation, RequestError
from passframe.mosip.settings import MosipSettings

_RECONNECT_SECONDS = 1
_HEALTH_SECONDS = 2
_HEALTH_PATIENCE_SECONDS = 10
_UNREADABLE = "unreadable"  # the metrics' method, for a request whose operation is not known


class MosipAdapter:
    """Its settings are checked and its port is bound at once. It connects only after `start`."""

    def __init__(self, settings: MosipSettings, matcher: Remote, host: str) -> None:
        self._settings, self._matcher = settings, matcher
        self._brokers = broker_addresses(settings.broker)
        self._keys = [load_key(file, settings.key_password) for file in settings.key]
        self._share = DataShare(settings)
        self._session: _Session | None = None
        self._matcher_is_serving = False
        self._tasks: list[asyncio.Task[None]] = []
        registry = CollectorRegistry()
        self._metrics = CallMetrics("mosip", [*Operation, _UNREADABLE], registry)
        self._metrics.in_flight.set_function(lambda: self._session.pending if self._session else 0)
        serving = Gauge("passframe_serving", "1 while health says SERVING", registry=registry)
        serving.set_function(self._is_serving)
        app = monitoring_app(registry, self._is_serving, lambda: bool(self._tasks))
        self._monitoring = HttpServer(app, host, settings.metrics_port)

    async def start(self) -> None:
        self._monitoring.start()
        self._tasks = [
            asyncio.create_task(self._stay_connected()),
            asyncio.create_task(self._watch_matcher()),
        ]
        log("serving", service="mosip", metrics=self._monitoring.address)

    async def announce_stop(self) -> None:
        """Nothing balances over it: the broker keeps whatever it leaves."""

    async def stop(self, grace: float) -> None:
        if self._session:
            await self._session.drain(grace)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._share.close()
        await self._monitoring.stop(0)

    def _is_serving(self) -> bool:
        return self._matcher_is_serving and self._session is not None and self._session.is_serving

    async def _stay_connected(self) -> None:
        for address in itertools.cycle(self._brokers):
            abis = Abis(self._matcher, self._share, self._keys, self._settings.concurrency + 1)
            self._session = _Session(self._settings, address, abis, self._metrics)
            try:
                await self._session.run()
            except* BrokerError as losses:
                log("mosip_broker_lost", logging.ERROR, cause=str(losses.exceptions[0]))
            except* Exception as faults:
                log("fault", logging.ERROR, faults.exceptions[0], service="mosip")
            self._session = None
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _watch_matcher(self) -> None:
        while True:
            self._matcher_is_serving = await asyncio.to_thread(_is_healthy, self._matcher)
            await asyncio.sleep(_HEALTH_SECONDS)


class _Session:
    """All that belongs to one connection. When that is lost, the broker delivers its requests again."""

    def __init__(
        self, settings: MosipSettings, address: BrokerAddress, abis: Abis, metrics: CallMetrics
    ) -> None:
        self._abis, self._metrics = abis, metrics
        self._deliveries: asyncio.Queue[Delivery] = asyncio.Queue()
        self._connection = Connection(settings, address, self._deliveries.put_nowait)
        self._dispatcher = Dispatcher(settings.concurrency)
        self._is_open = False

    @property
    def is_serving(self) -> bool:
        return self._is_open and not self._abis.is_stalled

    @property
    def pending(self) -> int:
        return self._dispatcher.pending

    async def run(self) -> None:
        """It ends only by an error, or by being cancelled."""
        try:
            await self._connection.open()
            self._is_open = True
            log("mosip_broker_connected")
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._connection.until_lost())
                tasks.create_task(self._dispatcher.run(tasks))
                while True:
                    self._receive(await self._deliveries.get(), tasks)
        finally:
            self._is_open = False
            await self._abis.close()  # first, while no adapter that stands by can take over
            with contextlib.suppress(Exception):  # stomp.py's own thread may be closing it too
                await self._connection.close()

    async def drain(self, seconds: float) -> None:
        await self._dispatcher.drain(seconds)

    def _receive(self, delivery: Delivery, tasks: asyncio.TaskGroup) -> None:
        fields = messages.fields_of(delivery.body)
        answer = partial(self._answer, delivery, fields)
        try:
            request = messages.parse(fields)
        except RequestError as error:
            tasks.create_task(answer(_UNREADABLE, partial(_raise, error)))
            return
        serve = partial(self._abis.serve, request)
        # These two ask about the present, so they do not wait for their turn.
        if request.operation is Operation.PENDING_JOBS:
            tasks.create_task(answer(request.operation, self._pending_jobs))
        elif request.operation is Operation.PING:
            tasks.create_task(answer(request.operation, serve))
        else:
            self._dispatcher.submit(request, partial(answer, request.operation, serve))

    async def _answer(
        self,
        delivery: Delivery,
        fields: dict[str, Any],
        method: str,
        serve: Callable[[], Awaitable[dict[str, Any]]],
    ) -> None:
        started = time.perf_counter()
        code, detail = "OK", ""
        try:
            body = messages.success(fields, await serve())
        except Exception as error:
            failure = _as_failure(error)
            code, detail = failure.reason.name, failure.detail
            body = messages.failure(fields, failure.reason)
            log("mosip_failure", logging.WARNING, method=method, failure=failure.reason.value, reason=detail)
        self._metrics.count(method, code, detail)
        self._metrics.time(method, time.perf_counter() - started, {})
        await self._connection.answer(delivery, body)

    async def _pending_jobs(self) -> dict[str, Any]:
        return {"jobscount": str(self.pending)}


async def _raise(error: Exception) -> dict[str, Any]:
    raise error


def _as_failure(error: Exception) -> RequestError:
    """A bug fails its own request. Left unanswered, that request would come back for ever."""
    if isinstance(error, RequestError):
        return error
    log("fault", logging.ERROR, error, service="mosip")
    return RequestError(FailureReason.UNEXPECTED)


def _is_healthy(matcher: Remote) -> bool:
    try:
        with calling(replace(matcher, timeout=_HEALTH_PATIENCE_SECONDS)) as call:
            stub: Any = HealthStub(channel(matcher))  # its type stubs list no methods
            answer = stub.Check(HealthCheckRequest(), **call)
    except PassframeError:
        return False
    return bool(answer.status == HealthCheckResponse.SERVING)
