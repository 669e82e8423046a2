"""Calls to a running service."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TypedDict
from urllib.parse import quote

import grpc

from passframe.common.caller import current_caller
from passframe.common.errors import BadInputError, UnauthenticatedError
from passframe.common.photo import MAX_BYTES
from passframe.common.remote import Remote
from passframe.common.serving.addresses import dialled_address, host_in, is_loopback
from passframe.common.serving.call import ON_BEHALF_OF, current_call, headers_for
from passframe.common.serving.owner_token import owner_token
from passframe.common.serving.status import from_status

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


class CallOptions(TypedDict):
    timeout: float
    metadata: tuple[tuple[str, str], ...]


@lru_cache(maxsize=16)
def channel(remote: Remote) -> grpc.Channel:
    target, options = _target(remote)
    if credentials := _credentials(remote):
        return grpc.secure_channel(target, credentials, options)
    return grpc.insecure_channel(target, options)


def async_channel(remote: Remote) -> grpc.aio.Channel:
    target, options = _target(remote)
    if credentials := _credentials(remote):
        return grpc.aio.secure_channel(target, credentials, options)
    return grpc.aio.insecure_channel(target, options)


@contextmanager
def calling(remote: Remote) -> Iterator[CallOptions]:
    """Gives a stub call's keyword arguments, and turns its failure into a PassframeError.

    Inside a served call, that call's deadline, trace headers, caller and token go along; `remote.token`
    replaces the last. With no `remote.token`, a server of this user's own gets the token that it made.
    """
    headers, timeout = {}, remote.timeout
    caller = current_caller()
    if call := current_call.get():
        headers = dict(call.headers) | ({} if caller.is_anonymous else headers_for(caller))
        if call.deadline is not None:
            timeout = max(call.deadline - time.monotonic(), 0)
    if remote.on_behalf_of:
        headers[ON_BEHALF_OF] = quote(remote.on_behalf_of)
    if token := remote.token or (not caller.is_anonymous and owner_token(remote.address)):
        headers["authorization"] = _bearer(token.strip())
    try:
        yield {"timeout": timeout, "metadata": tuple(headers.items())}
    except grpc.RpcError as failure:
        raise from_status(failure, remote.address) from None


def _bearer(token: str) -> str:
    if not (token.isascii() and token.isprintable()):
        raise UnauthenticatedError("TOKEN_REQUIRED", "The token is not one line of ASCII.", "Copy it again.")
    return f"Bearer {token}"


def _target(remote: Remote) -> tuple[str, list[tuple[str, int | str]]]:
    """What to dial, and the channel's options."""
    host = host_in(remote.address)
    # gRPC would send even a call to loopback, photo and all, through the site's `http_proxy`.
    options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not is_loopback(host)))]
    if host == "localhost" and owner_token(remote.address):
        # The name also means ::1, where another user could be waiting for the owner's token.
        return dialled_address(remote.address), [*options, ("grpc.default_authority", host)]
    return remote.address, options


def _credentials(remote: Remote) -> grpc.ChannelCredentials | None:
    if bool(remote.tls_cert) != bool(remote.tls_key):
        raise BadInputError("BAD_TLS_FILES", "A TLS certificate and its key go together.", "Give both.")
    files = (remote.tls_ca, remote.tls_key, remote.tls_cert)
    if not any(files):
        return None
    try:
        return grpc.ssl_channel_credentials(*(Path(file).read_bytes() if file else None for file in files))
    except OSError as error:
        cause = f"A TLS file cannot be read: {error}."
        raise BadInputError("BAD_TLS_FILES", cause, "Check its path and permissions.") from error
