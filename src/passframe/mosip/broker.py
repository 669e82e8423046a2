"""One connection to ActiveMQ, over STOMP. Its threads report to the event loop."""

import asyncio
import contextlib
import itertools
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import stomp
from stomp.exception import StompException

from passframe.mosip.settings import MosipSettings, bad_setting

_PORTS = {"stomp": 61613, "stomp+ssl": 61612}  # ActiveMQ's usual ones
_HEARTBEAT_MS = 10_000  # a silent broker is given up after one and a half of these
_CONNECT_SECONDS = 10
_RECEIPT_SECONDS = 60  # a broker whose store is full holds its senders
_PREFETCH = 1000  # requests are small, and `pendingJobs` can count only those that have arrived


class BrokerError(Exception):
    """The connection is of no more use. Whatever it did not acknowledge will be delivered again."""


@dataclass(frozen=True)
class Delivery:
    body: bytes = field(repr=False)
    ack_id: str
    is_bytes: bool  # a JMS bytes message, as against a text message


@dataclass(frozen=True)
class BrokerAddress:
    host: str
    port: int
    uses_tls: bool


def broker_addresses(text: str) -> list[BrokerAddress]:
    remedy = "Write stomp://HOST:PORT or stomp+ssl://HOST:PORT. ActiveMQ needs its STOMP connector for this."
    try:
        urls = [urlsplit(part) for part in text.replace(",", " ").split()]
        if urls and all(url.scheme in _PORTS and url.hostname and "@" not in url.netloc for url in urls):
            return [
                BrokerAddress(str(url.hostname), url.port or _PORTS[url.scheme], url.scheme != "stomp")
                for url in urls
            ]
    except ValueError:
        pass
    raise bad_setting("broker", "is not a list of STOMP addresses without passwords", remedy)


class Connection:
    """Used once: after a loss, make another."""

    def __init__(
        self, settings: MosipSettings, address: BrokerAddress, deliver: Callable[[Delivery], None]
    ) -> None:
        self._settings, self._deliver = settings, deliver
        self._loop = asyncio.get_running_loop()
        self._lost: asyncio.Future[str] = self._loop.create_future()
        self._awaited: dict[str, asyncio.Future[None]] = {}
        self._receipt_ids = map(str, itertools.count())
        host = address.host, address.port
        self._stomp = stomp.Connection12(
            [host],
            try_loopback_connect=False,
            reconnect_attempts_max=1,
            timeout=_CONNECT_SECONDS,
            heartbeats=(_HEARTBEAT_MS, _HEARTBEAT_MS),
            auto_decode=False,
            auto_content_length=False,
        )
        if address.uses_tls:
            self._stomp.set_ssl([host], ca_certs=settings.ca)
        self._stomp.set_listener("passframe", self)

    async def open(self) -> None:
        settings = self._settings
        await self._confirmed("connected", self._connect, _CONNECT_SECONDS)
        # With one consumer at a time the queue keeps its order, and a second adapter stands by.
        headers = {"activemq.prefetchSize": str(_PREFETCH), "activemq.exclusive": "true"}
        queue = f"/queue/{settings.request_queue}"
        await self._send(self._stomp.subscribe, queue, "requests", "client-individual", headers)

    async def answer(self, request: Delivery, body: bytes) -> None:
        """The request is acknowledged only once the broker has stored its answer."""
        # MOSIP reads only the kind of message that it sends, and ActiveMQ tells the kind by this header.
        length = {"content-length": str(len(body))} if request.is_bytes else {}
        queue = f"/queue/{self._settings.response_queue}"
        await self._send(self._stomp.send, queue, body, None, {"persistent": "true", **length})
        await self._send(self._stomp.ack, request.ack_id)

    async def until_lost(self) -> None:
        raise BrokerError(await asyncio.shield(self._lost))

    async def close(self) -> None:
        await asyncio.to_thread(self._stomp.transport.disconnect_socket)

    def _connect(self) -> None:
        self._stomp.connect(self._settings.broker_user, self._settings.broker_password)
        if connected := self._stomp.transport.socket:  # or each small frame would wait 40 ms for the last
            connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    async def _send(self, command: Callable[..., None], *arguments: object) -> None:
        receipt = next(self._receipt_ids)
        await self._confirmed(receipt, lambda: command(*arguments, receipt=receipt), _RECEIPT_SECONDS)

    async def _confirmed(self, name: str, transmit: Callable[[], None], seconds: float) -> None:
        confirmation = self._awaited[name] = self._loop.create_future()
        try:
            await asyncio.to_thread(transmit)
            either: list[asyncio.Future[Any]] = [confirmation, self._lost]
            await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        except (StompException, OSError, AttributeError) as error:  # the last: it was closed meanwhile
            raise BrokerError("the broker cannot be reached") from error
        finally:
            del self._awaited[name]
        if not confirmation.done():
            raise BrokerError(self._lost.result() if self._lost.done() else "the broker does not answer")

    def _confirm(self, name: str) -> None:
        if (confirmation := self._awaited.get(name)) and not confirmation.done():
            confirmation.set_result(None)

    def _lose(self, why: str) -> None:
        if not self._lost.done():
            self._lost.set_result(why)

    def _on_loop(self, callback: Callable[[Any], None], argument: object) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(callback, argument)

    # stomp.py calls these from its own thread.

    def on_connected(self, frame: Any) -> None:
        self._on_loop(self._confirm, "connected")

    def on_receipt(self, frame: Any) -> None:
        self._on_loop(self._confirm, frame.headers["receipt-id"])

    def on_message(self, frame: Any) -> None:
        delivery = Delivery(frame.body, frame.headers["ack"], "content-length" in frame.headers)
        self._on_loop(self._deliver, delivery)

    def on_error(self, frame: Any) -> None:
        self._on_loop(self._lose, f"the broker refused: {frame.headers.get('message', '')[:200]}")

    def on_disconnected(self) -> None:
        self._on_loop(self._lose, "the connection ended")

    def on_heartbeat_timeout(self) -> None:
        self._on_loop(self._lose, "the broker fell silent")
