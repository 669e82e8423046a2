"""HTTP connections that cost little while they stall, and of which there cannot be too many."""

import asyncio
import resource
from typing import Any

from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from passframe.common.serving.tls import ServerTls

GREETING_SECONDS = 10  # for a new connection's handshake and first request
IDLE_SECONDS = 75  # longer than the minute for which most proxies keep a connection
_READING_SECONDS = 30  # for a caller to take an answer that the socket's buffer cannot hold
_MAX_UNREAD_ANSWERS = 32  # a few megabytes each
_MAX_HEAD_BYTES = 2**16  # twice nginx's default; httptools has no limit
_PORTS = 8  # one process listens on up to seven, and needs some files of its own
_MAX_CONNECTIONS = 4096


def connections_per_port() -> int:
    """Few enough that no port can use up the process's file descriptors."""
    descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return min(descriptors // _PORTS, _MAX_CONNECTIONS)


class Connections:
    """One port's connections. When there are too many, the one that has been silent longest goes."""

    def __init__(self, app: ASGIApp, tls: ServerTls | None) -> None:
        self.tls = tls
        self.open: set[Connection] = set()
        # Each holds its connections oldest first, with the timers that will drop them.
        self.greeting: dict[Connection, asyncio.TimerHandle] = {}
        self.idle: dict[Connection, asyncio.TimerHandle] = {}
        self.not_reading: dict[Connection, asyncio.TimerHandle] = {}
        self._app = app
        self._limit = connections_per_port()

    def new(self, **from_uvicorn: Any) -> "Connection":
        return Connection(self, from_uvicorn)

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The application, with a connection's timers stopped while its request is being answered."""
        connection: Connection = scope["state"]["connection"]
        connection.begin_request()
        try:
            await self._app(scope, receive, send)
        finally:
            connection.end_request()

    def make_room(self) -> None:
        if len(self.open) > self._limit:
            newest_only = len(self.greeting) == 1 and self.idle
            next(iter(self.idle if newest_only else self.greeting)).drop()
        if len(self.not_reading) > _MAX_UNREAD_ANSWERS:
            next(iter(self.not_reading)).drop()

    def drop_idle(self) -> None:
        for connection in {*self.greeting, *self.idle} - self.not_reading.keys():
            connection.drop()


class Connection(HttpToolsProtocol):
    """It starts TLS itself, so that a silent handshake is counted too, and gets the newest certificate."""

    def __init__(self, all_of_port: Connections, from_uvicorn: dict[str, Any]) -> None:
        from_uvicorn["app_state"] = {"connection": self}  # each request's `state`
        super().__init__(**from_uvicorn)
        self.peer = ""  # who the caller's certificate says they are
        self._all = all_of_port
        self._socket: asyncio.Transport
        self._handshake: asyncio.Task[None] | None = None
        self._early_data: list[bytes] = []
        self._is_speaking_http = False
        self._head_bytes = 0
        self._requests = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._socket = transport
        self._all.open.add(self)
        if self._all.tls:
            self._handshake = asyncio.create_task(self._start_tls(self._all.tls))
        else:
            self._start_http(transport)
        self._wait_in(self._all.greeting, GREETING_SECONDS)

    def connection_lost(self, exc: Exception | None) -> None:
        self._forget()
        if self._is_speaking_http:
            super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if not self._is_speaking_http:  # it came with the handshake's last packet
            self._early_data.append(data)
            return
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > _MAX_HEAD_BYTES:
            self.drop()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._wait_in(self._all.not_reading, _READING_SECONDS)

    def resume_writing(self) -> None:
        self._stop_waiting(self._all.not_reading)
        super().resume_writing()

    def begin_request(self) -> None:
        self._requests += 1
        self._stop_waiting(self._all.greeting, self._all.idle)

    def end_request(self) -> None:
        self._requests -= 1
        if not self._requests:
            self._wait_in(self._all.idle, IDLE_SECONDS + GREETING_SECONDS)

    def drop(self) -> None:
        self._forget()
        if self._handshake:
            self._handshake.cancel()
        self._socket.abort()

    async def _start_tls(self, tls: ServerTls) -> None:
        try:
            secured = await asyncio.get_running_loop().start_tls(
                self._socket, self, tls.http_context(), server_side=True
            )
        except OSError:
            secured = None
        if secured is None or self not in self._all.open:
            self.drop()
            return
        self.peer = _name_on(secured.get_extra_info("peercert"))
        self._start_http(secured)
        while self._early_data:
            self.data_received(self._early_data.pop(0))

    def _start_http(self, transport: asyncio.Transport) -> None:
        self._is_speaking_http = True
        super().connection_made(transport)

    def _wait_in(self, waiting: dict["Connection", asyncio.TimerHandle], seconds: float) -> None:
        if self in self._all.open and self not in waiting:
            waiting[self] = asyncio.get_running_loop().call_later(seconds, self.drop)
            self._all.make_room()

    def _stop_waiting(self, *groups: dict["Connection", asyncio.TimerHandle]) -> None:
        for waiting in groups:
            if timer := waiting.pop(self, None):
                timer.cancel()

    def _forget(self) -> None:
        self._all.open.discard(self)
        self._stop_waiting(self._all.greeting, self._all.idle, self._all.not_reading)


def _name_on(certificate: dict[str, Any] | None) -> str:
    """The common name, or else the first other name, as for a gRPC caller."""
    if not certificate:
        return ""
    subject = dict(pair for part in certificate.get("subject", ()) for pair in part)
    other_names = (name for _, name in certificate.get("subjectAltName", ()))
    return f"certificate:{subject.get('commonName') or next(other_names, 'unnamed')}"
