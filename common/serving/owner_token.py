"""The token that a server makes when it has no tokens file, kept where only its owner can read it.

Each address has its own file, which lasts as long as the server. So a client never offers a live token
to whoever else listens on this machine.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_state_path

from passframe.common.output_files import make_folder, write_whole
from passframe.common.serving.addresses import dialled_address
from passframe.common.serving.logs import log

_NO_FILE = (OSError, ValueError, RuntimeError)  # the last, for a user who has no home folder


@contextmanager
def published(token: str | None, address: str) -> Iterator[Path | None]:
    """Keep the token for the owner's clients while the block runs. Gives the file, if there is one."""
    _remove(address)  # a killed server leaves its own behind
    try:
        yield _write(token, address) if token else None
    finally:
        _remove(address)


def owner_token(address: str) -> str | None:
    """The token of this user's own server at that address, if there is such a server."""
    try:
        return _file_for(address).read_text().strip()
    except _NO_FILE:
        return None


def _file_for(address: str) -> Path:
    name = dialled_address(address).replace(":", "_").replace("/", "_")
    return user_state_path("passframe") / "tokens" / name


def _write(token: str, address: str) -> Path | None:
    try:
        file = _file_for(address)
        make_folder(file.parent)
        write_whole(file, f"{token}\n".encode())
    except _NO_FILE as error:
        remedy = "Give --tokens-file, or set XDG_STATE_HOME to a folder that can be written."
        log("token_not_saved", logging.WARNING, cause=str(error), remedy=remedy)
        return None
    return file


def _remove(address: str) -> None:
    with suppress(*_NO_FILE):
        _file_for(address).unlink()
