"""Makes glibc give a burst's memory back. Left alone, it keeps freed photos in every thread's own heap."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_OWN_MAPPING_BYTES = 2**21  # above a passport photo and a detection, which are quicker from the heap
_KEPT_BYTES = 2**23

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def free_large_blocks_at_once() -> None:
    if _glibc:
        _glibc.mallopt(_M_MMAP_THRESHOLD, _OWN_MAPPING_BYTES)
        _glibc.mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)


def release_free_memory() -> None:
    """For uploads, which arrive in small blocks."""
    if _glibc:
        _glibc.malloc_trim(0)
