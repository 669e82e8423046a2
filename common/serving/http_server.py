"""An HTTP server on the event loop that the gRPC servers share: for the page, and for metrics."""

import asyncio
import math
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import uvicorn
from starlette.types import ASGIApp

from passframe.common.serving.addresses import address_of, port_in_use
from passframe.common.serving.http_connections import IDLE_SECONDS, Connections, connections_per_port
from passframe.common.serving.tls import ServerTls

_LINGER_SECONDS = 1  # for the last answer to leave


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """`serve` owns the signals, since it stops several servers in order."""
        yield


class HttpServer:
    """Binds at once, so that a port in use is found before models load. Answers only after `start`."""

    def __init__(self, app: ASGIApp, host: str, port: int, tls: ServerTls | None = None) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
        except OSError:
            raise port_in_use(address_of(host, port)) from None
        # asyncio sets this only on sockets of its own making; without it each answer waits 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.address = address_of(host, self._socket.getsockname()[1])
        self._connections = Connections(app, tls)
        config = uvicorn.Config(
            self._connections.serve,
            interface="asgi3",
            http=cast(type[asyncio.Protocol], self._connections.new),
            backlog=connections_per_port(),  # also how many asyncio accepts before any is counted
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=IDLE_SECONDS,
        )
        self._server = _Uvicorn(config)
        self._serving: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._serving = asyncio.create_task(self._server.serve([self._socket]))

    async def stop(self, grace: float) -> None:
        self._server.config.timeout_graceful_shutdown = math.ceil(grace)
        self._server.should_exit = True
        while self._serving and not self._serving.done():
            await asyncio.wait([self._serving], timeout=_LINGER_SECONDS)
            # A browser does not answer TLS's farewell, and would use up the grace.
            self._connections.drop_idle()
        self._socket.close()
