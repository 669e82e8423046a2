"""Writes what passframe hands to its user: whole or not at all, and readable by its owner alone."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

_OWNER_ONLY_FOLDER = 0o700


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


def make_folder(path: Path) -> None:
    """Create a folder for outputs, if there is none. Its file names may be people's."""
    path.mkdir(_OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
