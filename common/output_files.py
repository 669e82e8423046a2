"""Writes what passframe hands to its user: whole or not at all, and readable by its owner alone."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

_OWNER_ONLY_FOLDER = 0o700
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    with open_whole(path) as file:
        file.write(content)


@contextmanager
def open_whole(path: str | os.PathLike[str], mode: str = "wb", **text_options: Any) -> Iterator[IO[Any]]:
    """Open a file that takes the name `path` only when the block ends without an error.

    Until then, and after a full disk or a crash, an earlier file of that name stays as it was.
    `text_options` are those of `open`, such as `encoding`.
    """
    path = Path(path)
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with path.open(mode, **text_options) as stream:
            yield stream
        return
    target = path.resolve()  # a link keeps pointing at the file
    try:
        descriptor, staged = tempfile.mkstemp(".part", ".passframe-", target.parent)  # owner-only
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    try:
        with os.fdopen(descriptor, mode, **text_options) as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(staged).replace(target)
    except OSError as error:
        error.filename = error.filename or os.fspath(path)  # a full disk names no file
        raise
    finally:
        Path(staged).unlink(missing_ok=True)


@contextmanager
def open_growing(path: Path, **text_options: Any) -> Iterator[TextIO]:
    """Open a batch's report, which grows a line at a time, so that a stopped run leaves all that it did.

    If the disk fills, the file is removed, since its last line may be cut short.
    """
    if path.exists() and not path.is_file():
        with path.open("w", buffering=1, **text_options) as stream:
            yield stream
        return
    write_whole(path, b"")
    try:
        with path.open("w", buffering=1, **text_options) as file:
            yield file
    except OSError as error:
        if error.errno in _NO_ROOM:
            path.resolve().unlink()
            error.filename = error.filename or os.fspath(path)
        raise


def make_folder(path: Path) -> None:
    """Create a folder for outputs, if there is none. Its file names may be people's."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(_OWNER_ONLY_FOLDER, exist_ok=True)
