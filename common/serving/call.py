"""The call being served, so that logs and downstream calls can carry its identity and deadline."""

import re
import time
import uuid
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from urllib.parse import quote

from passframe.common.caller import Caller, current_caller

REQUEST_ID = "x-request-id"
ON_BEHALF_OF = "passframe-on-behalf-of"
ROLES = "passframe-roles"  # a caller can give up roles with it, and never gain one
# W3C Trace Context and B3: what a mesh asks an application to pass on.
_TRACE_HEADERS = (
    "traceparent", "tracestate", "baggage",
    "b3", "x-b3-traceid", "x-b3-spanid", "x-b3-parentspanid", "x-b3-sampled", "x-b3-flags",
)  # fmt: skip
_PLAIN_ID = re.compile(r"[\w.:-]{1,128}", re.ASCII)


@dataclass(frozen=True)
class Call:
    request_id: str
    peer: str  # the connection's other end
    headers: Mapping[str, str]  # to pass downstream
    deadline: float | None  # on the monotonic clock

    @classmethod
    def of(cls, received: Mapping[str, str], peer: str, seconds_left: float | None = None) -> "Call":
        given = received.get(REQUEST_ID, "")
        request_id = given if _PLAIN_ID.fullmatch(given) else str(uuid.uuid4())
        headers = {
            key: value
            for key in (*_TRACE_HEADERS, "authorization", ON_BEHALF_OF)
            if (value := received.get(key)) and value.isascii() and value.isprintable()
        }
        deadline = None if seconds_left is None else time.monotonic() + seconds_left
        return cls(request_id, peer, headers | {REQUEST_ID: request_id}, deadline)


def current_share() -> str:
    """Whose fair share this call counts against. Callers with no name are told apart by connection."""
    caller, call = current_caller(), current_call.get()
    return call.peer if call and caller.is_anonymous else caller.name


def headers_for(caller: Caller) -> dict[str, str]:
    """What tells the next service whose call this is."""
    return {ON_BEHALF_OF: quote(str(caller), safe=":/@"), ROLES: ",".join(sorted(caller.roles))}


current_call: ContextVar[Call | None] = ContextVar("current_call", default=None)
