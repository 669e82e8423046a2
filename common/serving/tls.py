"""A server's certificate, key and callers' CA, read again whenever their files change."""

import logging
import ssl
import threading
from dataclasses import dataclass
from pathlib import Path

import grpc

from passframe.common.errors import SetupError
from passframe.common.serving.logs import log
from passframe.common.serving.watched_files import WatchedFiles

_REMEDY = "Give a PEM certificate as --tls-cert and its unencrypted key as --tls-key."


@dataclass(frozen=True)
class _Loaded:
    for_http: ssl.SSLContext
    for_grpc: grpc.ServerCertificateConfiguration


class ServerTls:
    """New connections get the newest files that fit together. A half-done renewal changes nothing."""

    def __init__(self, cert: Path | None, key: Path | None, client_ca: Path | None) -> None:
        if not (cert and key):
            raise SetupError("BAD_TLS_FILES", "TLS needs both a certificate and its key.", _REMEDY)
        self._cert, self._key, self._client_ca = cert, key, client_ca
        self.is_mutual = client_ca is not None
        self._watched = WatchedFiles(*filter(None, (cert, key, client_ca)))
        self._lock = threading.Lock()  # gRPC asks from threads of its own
        self._loaded = self._load()

    def http_context(self) -> ssl.SSLContext:
        return self._current().for_http

    def grpc_credentials(self) -> grpc.ServerCredentials:
        return grpc.dynamic_ssl_server_credentials(
            self._loaded.for_grpc, lambda: self._current().for_grpc, self.is_mutual
        )

    def _current(self) -> _Loaded:
        with self._lock:
            if self._watched.have_changed():
                try:
                    self._loaded = self._load()
                    log("certificates_reloaded")
                except SetupError as error:
                    log("certificates_not_reloaded", logging.ERROR, cause=error.cause)
            return self._loaded

    def _load(self) -> _Loaded:
        """Python checks the files, since gRPC reports a bad one only as a port that it cannot bind."""
        try:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=self._client_ca)
            context.load_cert_chain(self._cert, self._key, password="")
            own = [(self._key.read_bytes(), self._cert.read_bytes())]
            callers = self._client_ca.read_bytes() if self._client_ca else None
        except OSError as error:
            raise SetupError("BAD_TLS_FILES", f"The TLS files cannot be used: {error}.", _REMEDY) from error
        if self.is_mutual:
            context.verify_mode = ssl.CERT_REQUIRED
        return _Loaded(context, grpc.ssl_server_certificate_configuration(own, callers))
