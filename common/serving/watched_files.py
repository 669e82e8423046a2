"""Notices that files have changed, so that tokens and certificates need no restart."""

from pathlib import Path


class WatchedFiles:
    """Asking costs one `stat` a file. It follows links, which is how Kubernetes renews a Secret."""

    def __init__(self, *files: Path) -> None:
        self._files = files
        self._seen = self._versions()

    def have_changed(self) -> bool:
        """Whether any file differs from when this was last asked."""
        before, self._seen = self._seen, self._versions()
        return self._seen != before

    def _versions(self) -> list[tuple[int, ...]]:
        return [_version(file) for file in self._files]


def _version(file: Path) -> tuple[int, ...]:
    try:
        status = file.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_ctime_ns
