"""The tokens file: which bearer token is whose, and with which roles."""

import hashlib
import logging
import re
from pathlib import Path

from passframe.common.caller import Caller, Role
from passframe.common.errors import SetupError
from passframe.common.serving.logs import log
from passframe.common.serving.watched_files import WatchedFiles

_MIN_TOKEN_LENGTH = 16
_FINGERPRINT_DIGITS = 8  # of its SHA-256: what stands for a token that has no name
_NAME = re.compile(r"[\s,]name\s*=", re.IGNORECASE)
_COMMENT = re.compile(r"(^|\s)#.*")
_FORMAT = (
    f"Save it as UTF-8 with one `TOKEN ROLE[,ROLE...] [name=NAME]` a line, and roles from {', '.join(Role)}."
)


class Tokens:
    """A faulty file stops a server from starting.

    One that turns faulty later admits only its sound lines, so that a typo cannot keep a revoked token alive.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._watched = WatchedFiles(file)
        self._callers, faults = _read(file)
        if faults:
            raise SetupError("BAD_TOKENS_FILE", f"The tokens file cannot be used: {faults[0]}.", _FORMAT)

    def caller_with(self, token: str) -> Caller | None:
        if self._watched.have_changed():
            self._callers, faults = _read(self._file)
            level = logging.ERROR if faults else logging.INFO
            log("tokens_reloaded", level, tokens=len(self._callers), faults=faults)
        # Looked up by hash, so that the time of a lookup says nothing about a token.
        return self._callers.get(_digest(token))


def _read(file: Path) -> tuple[dict[str, Caller], list[str]]:
    """The callers by their tokens' hashes, and the file's faults in words that quote no token."""
    try:
        text = file.read_text("utf-8-sig", "replace")
    except OSError as error:
        return {}, [f"it cannot be read ({error.strerror})"]
    callers: dict[str, Caller] = {}
    faults = []
    for number, line in enumerate(text.splitlines(), 1):
        try:
            _add_line(line, callers)
        except ValueError as fault:
            faults.append(f"line {number} {fault}")
    if not (callers or faults):
        faults.append("it holds no token")
    return callers, faults


def _add_line(line: str, callers: dict[str, Caller]) -> None:
    grant, *named = _NAME.split(line, maxsplit=1)
    words = _COMMENT.sub("", grant).replace(",", " ").split()
    if not words:
        return
    token = words[0]
    if len(token) < _MIN_TOKEN_LENGTH or not (token.isascii() and token.isprintable()):
        raise ValueError(f"needs a token of {_MIN_TOKEN_LENGTH} or more ASCII characters")
    role_names = {word.lower() for word in words[1:]}
    if not role_names or not role_names <= set(Role):
        raise ValueError("has no role, or an unknown one")
    digest = _digest(token)
    name = _name_in(named[0]) if named and not _COMMENT.search(grant) else digest[:_FINGERPRINT_DIGITS]
    caller = Caller(f"token:{name}", frozenset({Role.CHECK, *map(Role, role_names)}))
    earlier = callers.get(digest, caller)
    if earlier.name != caller.name:
        raise ValueError("repeats a token under another name")
    callers[digest] = Caller(caller.name, caller.roles | earlier.roles)


def _name_in(text: str) -> str:
    name = " ".join(text.split()).strip("\"'“”")
    if not name or not name.isprintable() or "\N{REPLACEMENT CHARACTER}" in name:
        raise ValueError("has a name that is empty, or is not UTF-8 text")
    return name


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
