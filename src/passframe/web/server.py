"""The page's server."""

from collections.abc import Collection

from passframe.common.serving.access import Access
from passframe.common.serving.http_server import HttpServer
from passframe.common.serving.logs import log
from passframe.web.app import build_app
from passframe.web.backends import Backends
from passframe.web.guard import Guard


class WebServer:
    def __init__(self, backends: Backends, access: Access, port: int, hosts: Collection[str]) -> None:
        self._guard = Guard(build_app(backends, access), {access.host, *hosts})
        self._server = HttpServer(self._guard, access.host, port, access.tls)
        scheme = "https" if access.tls else "http"
        # A browser never sends the part after `#`, so no proxy or access log sees the token.
        fragment = f"#token={access.owner_token}" if access.owner_token else ""
        self._link = f"{scheme}://{self._server.address}/{fragment}"

    async def start(self) -> None:
        self._server.start()
        log("serving", service="web", http=self._server.address, url=self._link)

    async def announce_stop(self) -> None:
        self._guard.draining = True

    async def stop(self, grace: float) -> None:
        await self._server.stop(grace)
