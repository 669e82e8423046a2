"""Reads and durable writes of a gallery's files."""

import errno
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import lmdb

from passframe.common.errors import ExhaustedError, SetupError
from passframe.services.matcher.stores.folder.lock import FolderLock, descriptor_of

DATABASE, NEW_DATABASE, SEAL, FACES = "data.mdb", "new-data.mdb", "seal.bin", "faces.bin"
_OWN_NAME = re.compile(
    r"(data|new-data|lock)\.mdb"
    r"|(seal|faces|cases|journal|tombstones|id-hashes|(photo|case)-(rows|removals))\.bin"
    r"|(templates|encoder)-[0-9a-f]{16}\.bin"
)
_FULL_BELOW_BYTES = 2**20  # LMDB reports a short write as an input/output error, so ask the disk


class UnreadableError(Exception):
    """The named file's bytes are not what was committed: erased a moment ago, or damaged."""


class Files:
    """Whoever writes must hold the lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = FolderLock.of(folder)

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"  # not a Path, since every search pays for this

    def names(self) -> tuple[set[str], set[str]]:
        """Of the gallery's own files, and of anything else in the folder."""
        names = set(os.listdir(self.folder))  # noqa: PTH208 (every write pays for this)
        own = set(filter(_OWN_NAME.fullmatch, names))
        return own, names - own

    def size(self, name: str) -> int:
        """-1 if it is missing."""
        try:
            return os.stat(self.path(name)).st_size  # noqa: PTH116
        except (FileNotFoundError, NotADirectoryError):
            return -1

    def open(self, name: str, buffering: int = 0) -> BinaryIO:
        try:
            return open(self.path(name), "rb", buffering)  # noqa: PTH123
        except FileNotFoundError:
            raise UnreadableError(name) from None

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            return file.read()

    def create(self, name: str) -> None:
        """A file that exists keeps its bytes. A new one is for the gallery's users, even if root makes it."""
        path, faces = self.folder / name, self.folder / FACES
        model = (faces if faces.exists() else self.folder).stat()
        path.touch(0o600)
        with suppress(PermissionError):  # another user's file, or a group that is not ours
            if stat.S_ISREG(model.st_mode):
                path.chmod(stat.S_IMODE(model.st_mode))
            os.chown(path, model.st_uid if os.geteuid() == 0 else -1, model.st_gid)

    def remove(self, *names: str) -> None:
        for name in names:
            (self.folder / name).unlink(missing_ok=True)
        self.sync()

    def write(self, name: str, pieces: Iterable[tuple[int, bytes]]) -> None:
        with self.changing(name) as file:
            for offset, content in pieces:
                file.seek(offset)
                file.write(content)

    @contextmanager
    def changing(self, name: str, durably: bool = True) -> Iterator[BinaryIO]:
        with open(self.path(name), "r+b") as file:  # noqa: PTH123
            yield file
            file.flush()
            if durably:
                os.fsync(file.fileno())

    def sync(self) -> None:
        """Make the folder's list of files durable."""
        with descriptor_of(self.folder) as descriptor:
            os.fsync(descriptor)

    @contextmanager
    def clear_errors(self) -> Iterator[None]:
        try:
            yield
        except (lmdb.Error, OSError) as error:
            if self._is_full(error):
                cause = "The gallery's disk is full. Everything that was acknowledged is safe."
                remedy = "Free some space, then repeat the request."
                raise ExhaustedError("DISK_FULL", cause, remedy) from error
            raise unusable(error) from error

    def _is_full(self, error: Exception) -> bool:
        if isinstance(error, OSError):
            return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        return isinstance(error, lmdb.DiskError) or shutil.disk_usage(self.folder).free < _FULL_BELOW_BYTES


def unusable(error: Exception) -> SetupError:
    cause = f"The gallery's folder cannot be used: {getattr(error, 'strerror', error)}."
    return SetupError("GALLERY_UNUSABLE", cause, "Check its path, disk, owner and permissions.")
