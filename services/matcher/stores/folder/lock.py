"""The lock that lets one thread of one process at a time write to a gallery.

It is on the folder itself. LMDB's own needs a file that can be removed, and process ids that are unique.
"""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakValueDictionary

# A process has one for each folder, or a thread that opened a gallery twice could wait for itself.
_locks: "WeakValueDictionary[tuple[int, Path], FolderLock]" = WeakValueDictionary()
_finding = threading.Lock()


class FolderLock:
    """A thread that holds it may take it again."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._threads = folder, threading.RLock()
        self._is_held = self._is_writing = False

    @classmethod
    def of(cls, folder: Path) -> "FolderLock":
        with _finding:
            return _locks.setdefault((os.getpid(), folder), cls(folder))

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._threads:
            if self._is_held:
                yield
                return
            with descriptor_of(self._folder) as descriptor:
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                self._is_held = True
                try:
                    yield
                finally:
                    self._is_held = False
                    fcntl.flock(descriptor, fcntl.LOCK_UN)  # a forked child may share the descriptor

    @contextmanager
    def one_write(self) -> Iterator[None]:
        """For its holder. A write within a write would have its bytes overwritten by the outer one."""
        if self._is_writing:
            raise RuntimeError("A plan may not write to the store.")
        self._is_writing = True
        try:
            yield
        finally:
            self._is_writing = False


@contextmanager
def descriptor_of(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
