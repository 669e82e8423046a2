"""What passframe's own processes need to know and to set."""

import os
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil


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
