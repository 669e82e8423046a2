"""Who is asking, and what they may do. The same answer serves a server's call and a local command."""

import os
import pwd
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import StrEnum

from passframe.common.errors import ForbiddenError, UnauthenticatedError


class Role(StrEnum):
    CHECK = "check"  # whatever touches no gallery; every caller who is let in has it
    SEARCH = "search"
    ENROLL = "enroll"
    DELETE = "delete"
    OVERRULE = "overrule"  # to store what the gallery held back, and to decide cases


@dataclass(frozen=True)
class Caller:
    """`name` was proven, and starts with its kind: `token:`, `certificate:`, `mesh:` or `user:`.

    `on_behalf_of` is only the caller's word, such as the clerk for whom an adapter calls.
    """

    name: str
    roles: frozenset[Role] = frozenset(Role)
    on_behalf_of: str = ""

    def __str__(self) -> str:
        return f"{self.name} for {self.on_behalf_of}" if self.on_behalf_of else self.name

    @property
    def is_anonymous(self) -> bool:
        return self.name == ANONYMOUS.name

    def require(self, *roles: Role) -> None:
        """Raise unless the caller has every one of the roles."""
        for role in roles:
            if role in self.roles:
                continue
            if self.is_anonymous:
                raise token_required()
            cause = f"This token lacks the role `{role}`."
            raise ForbiddenError("ROLE_REQUIRED", cause, "Ask the operator for a token that has it.")


ANONYMOUS = Caller("anonymous", frozenset({Role.CHECK}))

_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


def current_caller() -> Caller:
    """The caller whose call is being served, or else the user who runs this process."""
    return _caller.get() or local_user()


@contextmanager
def acting_as(caller: Caller) -> Iterator[None]:
    """Make `caller` the current one, in this block and in the tasks that it starts."""
    before = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(before)


def set_caller(caller: Caller) -> None:
    """Make `caller` the current one for the rest of this task, which serves one call."""
    _caller.set(caller)


def local_user() -> Caller:
    """By the user's number, and not by $USER, which anyone can set."""
    try:
        return Caller(f"user:{pwd.getpwuid(os.getuid()).pw_name}")
    except KeyError:  # a container's user often has no name
        return Caller(f"user:{os.getuid()}")


def token_required() -> UnauthenticatedError:
    remedy = (
        "Send `authorization: Bearer TOKEN` with a token from the operator. "
        "A server without a tokens file prints its own token's place when it starts."
    )
    return UnauthenticatedError("TOKEN_REQUIRED", "The call has no valid token.", remedy)
