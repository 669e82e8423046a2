"""Calls to a running service."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict
from urllib.parse import quote

import grpc

from passframe.common.caller import current_caller
from passframe.common.errors import UnauthenticatedError
from passframe.common.remote import Remote
from passframe.common.serving.call import ON_BEHALF_OF, current_call, headers_for
from passframe.common.serving.channels import async_channel, channel
from passframe.common.serving.owner_token import owner_token
from passframe.common.serving.status import from_status

__all__ = ["CallOptions", "async_channel", "calling", "channel"]


class CallOptions(TypedDict):
    timeout: float
    metadata: tuple[tuple[str, str], ...]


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
