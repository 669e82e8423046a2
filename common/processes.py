"""What passframe's own processes need to know and to set."""

import os
import sys
import warnings
from typing import TYPE_CHECKING

from passframe.common.errors import SetupError

if TYPE_CHECKING:
    import psutil


def require_supported_platform() -> None:
    """Galleries, servers and workers all need POSIX. On other systems pip itself finds no wheels."""
    if sys.platform.startswith(("win", "cygwin")):
        cause = "passframe runs on Linux and on macOS with Apple silicon, but not on Windows itself."
        remedy = "Install it under WSL 2, or run its containers and call them over HTTP or gRPC."
        raise SetupError("UNSUPPORTED_PLATFORM", cause, remedy)


def core_count() -> int:
    """The cores that this process may use, a container's CPU limit included."""
    import loky

    return int(loky.cpu_count())


def own_memory(process: "psutil.Process") -> int:
    """Its resident bytes. Where the system tells, mapped files such as libraries are left out."""
    memory = process.memory_info()
    return int(memory.rss - getattr(memory, "shared", 0))


def prepare_process() -> None:
    """Settings for a process that passframe owns, and not for a host of the Python API.

    Call it before NumPy loads. One photo is too small a job to split: library threads only spin.
    """
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    warnings.filterwarnings("ignore", module=r"(PIL|pydicom)\b")  # they quote the file's own metadata
