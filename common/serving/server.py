"""One service on its own gRPC and metrics ports, with health and reflection."""

import asyncio
import logging
from contextlib import ExitStack

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from grpc_health.v1.health_pb2 import HealthCheckResponse
from grpc_reflection.v1alpha import reflection
from prometheus_client import Gauge, disable_created_metrics

from passframe.common.serving.access import Access
from passframe.common.serving.addresses import port_in_use
from passframe.common.serving.allocator import release_free_memory
from passframe.common.serving.channels import MAX_MESSAGE_BYTES
from passframe.common.serving.faults import refusal_for
from passframe.common.serving.http_connections import GREETING_SECONDS, connections_per_port
from passframe.common.serving.http_server import HttpServer
from passframe.common.serving.interceptor import Interceptor
from passframe.common.serving.logs import log
from passframe.common.serving.monitoring import monitoring_app
from passframe.common.serving.owner_token import published
from passframe.common.serving.servicer import Servicer
from passframe.common.serving.workers import Workers

# The health service's name for "the process answers". A restart mends no gallery and no store.
LIVENESS = "liveness"
_READY_CHECK_SECONDS = 2
_READY_CHECK_PATIENCE_SECONDS = 15  # a store that takes longer fails its callers too

_OPTIONS = (
    ("grpc.so_reuseport", 0),  # or a second server would silently take half of the calls
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.server_handshake_timeout_ms", 1000 * GREETING_SECONDS),
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),  # lets callers and proxies test connections
    # What a call can send before it is asked for its message. Left alone, gRPC lets this grow to megabytes.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 2**19),
    # On a starved machine, gRPC would cancel a call that has waited 30 seconds for the event loop.
    ("grpc.server_max_unrequested_time_in_server", 3600),
    ("grpc.keepalive_time_ms", 30_000),  # finds callers that vanished
    ("grpc.keepalive_permit_without_calls", 1),
    # A client looks a name up again only when a connection ends: this is how it finds new replicas.
    # Calls in progress go on for as long as they need.
    ("grpc.max_connection_age_ms", 120_000),
)


class Server:
    """Binds at once, so that a port in use is found before models load. Answers only after `start`."""

    def __init__(
        self, servicer: Servicer, access: Access, ports: tuple[int, int], workers: Workers[object]
    ) -> None:
        self._servicer, self._access, self._workers = servicer, access, workers
        self._is_ready, self._is_stopping = False, False
        self._watching: asyncio.Task[None] | None = None
        self._while_serving = ExitStack()
        self._interceptor = Interceptor(servicer, access, workers.capacity)
        self._server = grpc.aio.server(
            interceptors=[self._interceptor],
            options=(*_OPTIONS, ("grpc.max_allowed_incoming_connections", connections_per_port())),
        )
        self._health = health.aio.HealthServicer()
        servicer.register(self._server)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = (servicer.descriptor.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME)
        reflection.enable_server_reflection(names, self._server)
        self.address = access.address(self._bind(access.address(ports[0])))
        disable_created_metrics()  # type: ignore[no-untyped-call]
        serving = Gauge("passframe_serving", "1 while health says SERVING", registry=servicer.registry)
        serving.set_function(self._is_serving)
        app = monitoring_app(servicer.registry, self._is_serving, lambda: self._watching is not None)
        self._monitoring = HttpServer(app, access.host, ports[1])
        self._monitoring.start()
        self.metrics_address = self._monitoring.address

    def _bind(self, address: str) -> int:
        try:
            if tls := self._access.tls:
                return self._server.add_secure_port(address, tls.grpc_credentials())
            return self._server.add_insecure_port(address)
        except RuntimeError:
            raise port_in_use(address) from None

    def listen_privately(self, address: str) -> None:
        """Also answer, without TLS, on a Unix socket that only this user can open."""
        self._server.add_insecure_port(address)

    async def load(self) -> None:
        """Services share their workers and their memory, so all must load before any starts."""
        await self._servicer.start()

    async def start(self) -> None:
        self._interceptor.gate.note_resting_memory()
        await self._health.set(LIVENESS, HealthCheckResponse.SERVING)
        await self._set_ready(True)
        token = self._access.owner_token if self._servicer.roles else None
        token_file = self._while_serving.enter_context(published(token, self.address))
        await self._server.start()
        self._watching = asyncio.create_task(self._watch_readiness())
        log(
            "serving",
            service=self._servicer.name,
            grpc=self.address,
            metrics=self.metrics_address,
            token_file=token_file and str(token_file),
        )

    async def announce_stop(self) -> None:
        """Tell balancers to look elsewhere, while still answering whatever arrives."""
        self._is_stopping = True
        await self._health.enter_graceful_shutdown()

    async def stop(self, grace: float) -> None:
        if self._watching:
            self._watching.cancel()
        self._while_serving.close()  # before the port is free for another server
        await self._server.stop(grace)
        await self._servicer.stop()
        await self._monitoring.stop(0)

    def _is_serving(self) -> bool:
        return self._is_ready and not self._is_stopping

    async def _watch_readiness(self) -> None:
        while True:
            await asyncio.sleep(_READY_CHECK_SECONDS)
            release_free_memory()
            checking = asyncio.create_task(self._reason_not_ready())
            await asyncio.wait([checking], timeout=_READY_CHECK_PATIENCE_SECONDS)
            if not checking.done():
                await self._report("DEADLINE_EXCEEDED")
            await self._report(await checking)

    async def _reason_not_ready(self) -> str:
        try:
            await self._workers.check_ready()
            await self._servicer.check_ready()
        except Exception as error:
            return refusal_for(error).reason
        return ""

    async def _report(self, reason: str) -> None:
        if self._is_ready == (not reason):
            return
        await self._set_ready(not reason)
        if reason:
            log("not_serving", logging.ERROR, service=self._servicer.name, reason=reason)
        else:
            log("serving_again", service=self._servicer.name)

    async def _set_ready(self, is_ready: bool) -> None:
        self._is_ready = is_ready
        status = HealthCheckResponse.SERVING if is_ready else HealthCheckResponse.NOT_SERVING
        for name in ("", self._servicer.descriptor.full_name):
            await self._health.set(name, status)
