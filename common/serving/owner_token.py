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


@contextmanager
def published(token: str | None, address: str) -> Iterator[Path | None]:
    """Keep the token for the owner's clients while the block runs. Gives the file, if there is one."""
    file = _file_for(address)
    _remove(file)  # a killed server leaves its own behind
    try:
        yield file if token and _write(token, file) else None
    finally:
        _remove(file)


def owner_token(address: str) -> str | None:
    """The token of this user's own server at that address, if there is such a server."""
    try:
        return _file_for(address).read_text().strip()
    except (OSError, ValueError):
        return None


def _file_for(address: str) -> Path:
    name = dialled_address(address).replace(":", "_").replace("/", "_")
    return user_state_path("passframe") / "tokens" / name


def _write(token: str, file: Path) -> bool:
    try:
        make_folder(file.parent)
        write_whole(file, f"{token}\n".encode())
    except OSError as error:
        remedy = "Give --tokens-file, or set XDG_STATE_HOME to a folder that can be written."
        log("token_not_saved", logging.WARNING, cause=error.strerror, remedy=remedy)
        return False
    return True


def _remove(file: Path) -> None:
    with suppress(OSError):
        file.unlink()
