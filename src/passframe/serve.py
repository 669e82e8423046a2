"""Runs any of the services in one process, until it is told to stop."""

import asyncio
import resource
import signal
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from platformdirs import user_data_path

from passframe import wiring
from passframe.common.processes import core_count
from passframe.common.profiles import Profiles
from passframe.common.remote import Remote
from passframe.common.serving.access import Access
from passframe.common.serving.addresses import dialled_address
from passframe.common.serving.allocator import free_large_blocks_at_once
from passframe.common.serving.detections import Detections
from passframe.common.serving.logs import log, log_as_json
from passframe.common.serving.server import Server
from passframe.common.serving.servicer import Servicer
from passframe.common.serving.tls import ServerTls
from passframe.common.serving.tokens import Tokens
from passframe.common.serving.workers import Workers
from passframe.common.workers.limits import Limits
from passframe.extras import needing_extra
from passframe.mosip.settings import MosipSettings

if TYPE_CHECKING:
    from passframe.services.detector.core import Detector

_DEFAULT_ADDRESSES = {
    "detector": "127.0.0.1:50051",
    "analyzer": "127.0.0.1:50052",
    "matcher": "127.0.0.1:50053",
}


@dataclass(frozen=True)
class Settings:
    """The options of `passframe serve`, which describes them."""

    services: frozenset[str]
    ports: Mapping[str, tuple[int, int]]  # gRPC and metrics
    host: str
    http_port: int
    allowed_hosts: str
    gallery: str | None
    encoder: str | None
    profiles: Path | None
    detector: str | None
    analyzer: str | None
    matcher: str | None
    tokens_file: Path | None
    token: str | None
    tls_ca: Path | None
    tls_cert: Path | None
    tls_key: Path | None
    tls_client_ca: Path | None
    mesh_auth: bool
    workers: int | None
    queue: int
    drain_delay: float
    grace: float
    log_level: str
    model_dir: Path | None
    mosip: MosipSettings

    def remote(self, service: str) -> Remote:
        """How this process calls a service that runs apart."""
        address = getattr(self, service) or _DEFAULT_ADDRESSES[service]
        return Remote(address, self.token, self.tls_ca, self.tls_cert, self.tls_key)


class Running(Protocol):
    async def start(self) -> None: ...

    async def announce_stop(self) -> None: ...

    async def stop(self, grace: float) -> None: ...


def serve(settings: Settings) -> None:
    log_as_json(settings.log_level)
    tokens = Tokens(settings.tokens_file) if settings.tokens_file else None
    tls_files = settings.tls_cert, settings.tls_key, settings.tls_client_ca
    tls = ServerTls(*tls_files) if any(tls_files) else None
    # The MOSIP adapter takes no calls, so by itself it has nobody to authenticate.
    call_host = "127.0.0.1" if settings.services == {"mosip"} else settings.host
    access = Access(call_host, tokens, tls, settings.mesh_auth)
    _allow_many_connections()
    free_large_blocks_at_once()
    asyncio.run(_serve(settings, access))


def _allow_many_connections() -> None:
    """Most systems start a process with 1,024 file descriptors, and let it ask for more."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # macOS refuses its own "unlimited"
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


async def _serve(settings: Settings, access: Access) -> None:
    profiles = Profiles(settings.profiles)
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    count = settings.workers or core_count()
    workers = Workers(
        partial(wiring.local_detector, settings.model_dir),
        count,
        count * settings.queue,
        Limits.from_environment(),
    )
    beside = "detector" in settings.services and not settings.detector
    detections = Detections(workers, None if beside else settings.remote("detector"))
    servers: dict[str, Server] = {}
    clients: list[Running] = []
    try:
        for servicer in _servicers(settings, workers, detections, profiles):
            servers[servicer.name] = Server(servicer, access, settings.ports[servicer.name], workers)
        if "web" in settings.services:
            clients.append(_page(settings, access, servers, profiles, workers))
        if "mosip" in settings.services:
            clients.append(_mosip(settings, servers))
        for loading in servers.values():
            await loading.load()
        running = [*servers.values(), *clients]
        for server in running:
            await server.start()
        log("ready", workers=count)
        await stopping.wait()
        log("draining")
        for server in running:
            await server.announce_stop()
        await asyncio.sleep(settings.drain_delay)
    finally:
        deadline = time.monotonic() + settings.grace
        # First, since their unfinished calls need the others.
        await asyncio.gather(*(client.stop(settings.grace) for client in clients))
        grace = max(deadline - time.monotonic(), 0)
        await asyncio.gather(*(server.stop(grace) for server in servers.values()))
        await detections.close()
        await workers.close()
    log("stopped")


def _page(
    settings: Settings,
    access: Access,
    servers: Mapping[str, Server],
    profiles: Profiles,
    workers: Workers[object],
) -> Running:
    from passframe.web.backends import Backends
    from passframe.web.server import WebServer

    targets = {
        name: servers[name] if name in servers and not getattr(settings, name) else settings.remote(name)
        for name in _DEFAULT_ADDRESSES
    }
    hosts = settings.allowed_hosts.replace(",", " ").split()
    return WebServer(Backends(access, targets, profiles, workers), access, settings.http_port, hosts)


def _mosip(settings: Settings, servers: Mapping[str, Server]) -> Running:
    with needing_extra("mosip"):
        from passframe.mosip.adapter import MosipAdapter

    matcher = settings.remote("matcher")
    if "matcher" in servers and not settings.matcher:
        matcher = replace(matcher, address=dialled_address(servers["matcher"].address))
    return MosipAdapter(settings.mosip, matcher, settings.host)


def _servicers(
    settings: Settings, workers: "Workers[Detector]", detections: Detections, profiles: Profiles
) -> Iterator[Servicer]:
    """Imported one by one, so that each service holds only its own code."""
    if "detector" in settings.services:
        from passframe.services.detector.servicer import DetectorServicer

        yield DetectorServicer(workers, profiles)
    if "analyzer" in settings.services:
        from passframe.services.analyzer.servicer import AnalyzerServicer

        yield AnalyzerServicer(detections, profiles)
    if "matcher" in settings.services:
        from passframe.services.matcher.servicer import MatcherServicer

        gallery = settings.gallery or str(user_data_path("passframe") / "gallery")
        yield MatcherServicer(detections, gallery, settings.encoder, settings.model_dir)
