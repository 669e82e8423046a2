"""How the page reaches the services. It calls as the clerk, and never with more right than the clerk has."""

import asyncio
import ssl
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from passframe.common.errors import SetupError
from passframe.common.profiles import Profiles
from passframe.common.remote import Remote
from passframe.common.serving.access import Access
from passframe.common.serving.addresses import dialled_address
from passframe.common.serving.server import Server
from passframe.common.serving.workers import Workers
from passframe.gallery import Gallery
from passframe.services.analyzer.client import RemoteAnalyzer
from passframe.services.detector.client import RemoteDetector

R = TypeVar("R")


class Backends:
    def __init__(
        self,
        access: Access,
        targets: Mapping[str, Server | Remote],
        profiles: Profiles,
        workers: Workers[object],
    ) -> None:
        """`targets` holds each service's server in this process, or else where it runs."""
        self.profiles = profiles  # an office's own goes to the services as text, so they need no copy
        self._access, self.workers = access, workers
        self._loop = asyncio.get_running_loop()
        self._sockets: TemporaryDirectory[str] | None = None  # removes itself at exit
        remotes = {
            name: self._beside(name, target) if isinstance(target, Server) else self._apart(target)
            for name, target in targets.items()
        }
        self.detector = RemoteDetector(remotes["detector"])
        self.analyzer = RemoteAnalyzer(remotes["analyzer"])
        self.gallery = Gallery(matcher=remotes["matcher"])
        self.matcher_is_apart = isinstance(targets["matcher"], Remote)

    def in_worker(self, job: Callable[[], R]) -> R:
        """For a route, which runs in a thread, to decode a photo. `job` and its result must pickle."""
        return asyncio.run_coroutine_threadsafe(self.workers.run_job(job), self._loop).result()

    def _apart(self, remote: Remote) -> Remote:
        """Without the process's own token; without its certificate too, if anyone may use the page."""
        if remote.tls_cert and self._access.owner_token:
            # Some TLS file must remain, or the call would go in the clear.
            trusted = remote.tls_ca or Path(ssl.get_default_verify_paths().cafile or remote.tls_cert)
            return Remote(remote.address, tls_ca=trusted)
        return replace(remote, token=None)

    def _beside(self, name: str, server: Server) -> Remote:
        """A service in this process, not yet started.

        Its certificate need not name loopback, nor be fit for a client. So under TLS the page takes a
        socket that only this user can open. Tokens are checked there as on the public port.
        """
        if not self._access.tls:
            return Remote(dialled_address(server.address))
        try:
            self._sockets = self._sockets or TemporaryDirectory(prefix="passframe-")
            address = f"unix:{self._sockets.name}/{name}"
            server.listen_privately(address)
        except (OSError, RuntimeError):
            cause = "Under TLS the page reaches the services by a private socket, which cannot be made."
            raise SetupError(
                "NO_SOCKET", cause, "Set TMPDIR to a writable folder with a short path."
            ) from None
        return Remote(address)
