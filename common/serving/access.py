"""Where the servers listen, and how they learn who is calling."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import unquote

from passframe.common.caller import ANONYMOUS, Caller, Role, local_user, token_required
from passframe.common.errors import BadInputError, SetupError
from passframe.common.serving.addresses import address_of, is_loopback
from passframe.common.serving.call import ON_BEHALF_OF, ROLES
from passframe.common.serving.tls import ServerTls
from passframe.common.serving.tokens import Tokens

_MAX_NOTE_LENGTH = 500  # characters: room for a mesh identity and a person's name
_MESH_PEER = re.compile(r'(?:^|[;,])URI="?([^;,"]+)')  # in Envoy's x-forwarded-client-cert


class Access:
    """An unsafe one cannot be made. With no way to authenticate, it makes a token for its owner."""

    def __init__(
        self,
        host: str = "127.0.0.1",
        tokens: Tokens | None = None,
        tls: ServerTls | None = None,
        mesh_auth: bool = False,
    ) -> None:
        self.host, self.tls = host, tls
        self._tokens, self._mesh_auth = tokens, mesh_auth
        authenticates = bool(tokens or (tls and tls.is_mutual) or mesh_auth)
        if not (authenticates or is_loopback(host)):
            raise SetupError(
                "AUTHENTICATION_REQUIRED",
                f"Listening on {host} would let anyone on the network call.",
                "Give --tokens-file or --tls-client-ca, or --mesh-auth if a mesh authenticates callers.",
            )
        self.owner_token = None if authenticates else secrets.token_hex(24)

    def address(self, port: int) -> str:
        return address_of(self.host, port)

    def identify(self, headers: Mapping[str, str], peer: str = "") -> Caller:
        """The caller of a call with these headers. `peer` is the name that its connection has proven."""
        caller = self._authenticate(headers, peer)
        if caller.is_anonymous:
            return caller
        roles = caller.roles
        if ROLES in headers:  # the page calls with no more right than its own caller has
            roles = frozenset(role for role in roles if role in headers[ROLES].split(",")) | {Role.CHECK}
        note = note_in(headers)
        # A service passes on its own caller, who is this one again if their token came along.
        note = "" if note == caller.name else note.removeprefix(f"{caller.name} for ")
        return replace(caller, roles=roles, on_behalf_of=note)

    def _authenticate(self, headers: Mapping[str, str], peer: str) -> Caller:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        if self._tokens:
            if caller := self._tokens.caller_with(token):
                return caller
            raise token_required()
        if self.owner_token:
            is_owner = token.isascii() and secrets.compare_digest(token, self.owner_token)
            return local_user() if is_owner else ANONYMOUS
        return Caller(peer or self._unnamed_peer(headers))

    def _unnamed_peer(self, headers: Mapping[str, str]) -> str:
        if not self._mesh_auth:
            return "certificate:unnamed"
        # Each proxy appends its own peer, so only the last entry is the sidecar's word.
        peers = _MESH_PEER.findall(headers.get("x-forwarded-client-cert", ""))
        return f"mesh:{peers[-1] if peers else 'unnamed'}"


def note_in(headers: Mapping[str, str]) -> str:
    """For whom the caller says that it calls."""
    try:
        note = unquote(headers.get(ON_BEHALF_OF, "").encode("latin-1"), errors="strict").strip()
    except UnicodeError:
        raise _bad_note() from None
    if len(note) > _MAX_NOTE_LENGTH or not note.isprintable():
        raise _bad_note()
    return note


def _bad_note() -> BadInputError:
    cause = f"`{ON_BEHALF_OF}` is not one line of at most {_MAX_NOTE_LENGTH} characters."
    return BadInputError("BAD_ON_BEHALF_OF", cause, "Send it as percent-encoded UTF-8.")
