"""Connections to a running service: how they fail over, and how they take up renewed certificates."""

import json
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

import grpc

from passframe.common.errors import BadInputError
from passframe.common.photo import MAX_BYTES
from passframe.common.remote import Remote
from passframe.common.serving.addresses import dialled_address, host_in, is_loopback
from passframe.common.serving.owner_token import owner_token
from passframe.common.serving.watched_files import WatchedFiles

MAX_MESSAGE_BYTES = 2 * MAX_BYTES + 2**20  # Verify carries two photos

# Calls that change nothing, so that one which met a stopping or frozen replica can go to another.
_SAFE_TO_REPEAT = [
    {"service": "passframe.v1.DetectorService"},
    {"service": "passframe.v1.AnalyzerService"},
    *(
        {"service": "passframe.v1.MatcherService", "method": method}
        for method in ("Identify", "Verify", "Get", "List", "Stats")
    ),
]
_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],  # spreads calls when a name has several addresses
    "methodConfig": [
        {
            "name": _SAFE_TO_REPEAT,
            "retryPolicy": {
                "maxAttempts": 3,
                "initialBackoff": "0.05s",
                "maxBackoff": "0.5s",
                "backoffMultiplier": 3,
                "retryableStatusCodes": ["UNAVAILABLE"],
            },
        }
    ],
}
_OPTIONS: tuple[tuple[str, int | str], ...] = (
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.per_rpc_retry_buffer_size", MAX_MESSAGE_BYTES),  # a larger request would not be retried
    ("grpc.max_reconnect_backoff_ms", 2000),  # the default of 2 minutes outlasts a restart by far
    ("grpc.min_reconnect_backoff_ms", 4000),  # in fact the time allowed to connect, 20 seconds by default
    ("grpc.dns_min_time_between_resolutions_ms", 1000),  # by default, new addresses go unseen for 30 seconds
    # Together these give up on a frozen replica within 9 seconds. Older servers refuse more frequent pings.
    ("grpc.keepalive_time_ms", 5000),
    ("grpc.keepalive_timeout_ms", 4000),
    ("grpc.http2.ping_timeout_ms", 4000),  # the one that gRPC in fact obeys
    ("grpc.http2.max_pings_without_data", 0),
)


@lru_cache(maxsize=16)
def channel(remote: Remote) -> grpc.Channel:
    target, options = _target(remote)
    if not _tls_files(remote):
        return grpc.insecure_channel(target, options)
    renewed = _RenewedChannel(remote, lambda credentials: grpc.secure_channel(target, credentials, options))
    return cast(grpc.Channel, renewed)


def async_channel(remote: Remote) -> grpc.aio.Channel:
    target, options = _target(remote)
    if not _tls_files(remote):
        return grpc.aio.insecure_channel(target, options)
    renewed = _RenewedChannel(
        remote, lambda credentials: grpc.aio.secure_channel(target, credentials, options)
    )
    return cast(grpc.aio.Channel, renewed)


class _RenewedChannel:
    """Stands for a TLS channel, and opens a new one when its files change. Calls under way keep the old."""

    def __init__(self, remote: Remote, open_channel: Callable[[grpc.ChannelCredentials], Any]) -> None:
        self._remote, self._open = remote, open_channel
        self._watched = WatchedFiles(*_tls_files(remote))
        self._channel = open_channel(_credentials(remote))

    def __getattr__(self, name: str) -> Any:
        if name not in ("unary_unary", "unary_stream", "stream_unary", "stream_stream"):
            return getattr(self._channel, name)

        def method(*description: Any, **coding: Any) -> Callable[..., Any]:
            # A stub keeps its methods, so each must find the current channel when it is called.
            def call(*request: Any, **options: Any) -> Any:
                current_method = getattr(self._current(), name)(*description, **coding)
                return current_method(*request, **options)

            return call

        return method

    def _current(self) -> Any:
        if self._watched.have_changed():
            with suppress(BadInputError):  # a half-done renewal: its other half will be another change
                self._channel = self._open(_credentials(self._remote))
        return self._channel


def _target(remote: Remote) -> tuple[str, list[tuple[str, int | str]]]:
    """What to dial, and the channel's options."""
    host = host_in(remote.address)
    # gRPC would send even a call to loopback, photo and all, through the site's `http_proxy`.
    options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not is_loopback(host)))]
    if host == "localhost" and owner_token(remote.address):
        # The name also means ::1, where another user could be waiting for the owner's token.
        return dialled_address(remote.address), [*options, ("grpc.default_authority", host)]
    return remote.address, options


def _tls_files(remote: Remote) -> list[Path]:
    return [Path(file) for file in (remote.tls_ca, remote.tls_key, remote.tls_cert) if file]


def _credentials(remote: Remote) -> grpc.ChannelCredentials:
    if bool(remote.tls_cert) != bool(remote.tls_key):
        raise BadInputError("BAD_TLS_FILES", "A TLS certificate and its key go together.", "Give both.")
    files = (remote.tls_ca, remote.tls_key, remote.tls_cert)
    try:
        if remote.tls_cert:  # gRPC would report a key that does not fit only as a failed connection
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(
                remote.tls_cert, remote.tls_key, password=""
            )
        return grpc.ssl_channel_credentials(*(Path(file).read_bytes() if file else None for file in files))
    except OSError as error:
        cause = f"A TLS file cannot be read: {error}."
        remedy = "Check its path and permissions, and that the key is the certificate's."
        raise BadInputError("BAD_TLS_FILES", cause, remedy) from error
