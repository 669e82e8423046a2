"""What one job may cost. Time is the processor's, so that a busy machine refuses no honest photo."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from passframe.common.errors import BadInputError, SetupError

MEGABYTE = 10**6
# A large file honestly takes longer: lossless JPEG 2000, the slowest format, needs about 0.2 s a megabyte.
_DECODE_SECONDS_PER_MEGABYTE = 0.4
# The rest of a job takes under a second, but a worker's first also loads, or even converts, its models.
_JOB_OVER_DECODING = 10
# The signals with which the kernel ends a worker when `decoding_limit` or `counting` runs out.
OUT_OF_TIME = (signal.SIGPROF, signal.SIGVTALRM)


@dataclass(frozen=True)
class Limits:
    decode_seconds: float = 6.0  # so that a refusal comes within ten, a cold start included
    memory_mb: float = 1000.0  # of the whole worker, whose models take about a quarter
    stuck_seconds: float = 600.0  # on the clock, for a worker that is frozen or waits on a dead disk

    @classmethod
    def from_environment(cls) -> "Limits":
        return cls(
            _positive("PASSFRAME_DECODE_SECONDS", cls.decode_seconds),
            _positive("PASSFRAME_WORKER_MEMORY", cls.memory_mb),
        )


def too_costly(what: str) -> BadInputError:
    """`what` completes "The file needs more ..."."""
    remedy = "Save it again as an ordinary JPEG, or at a smaller size."
    return BadInputError("IMAGE_TOO_COSTLY", f"The file needs more {what}.", remedy)


@dataclass
class _Account:
    """The decoding that the current job has done."""

    base_seconds: float
    spent_seconds: float = 0.0
    is_decoding: bool = False


_account: _Account | None = None  # set only in a worker


@contextmanager
def counting(limits: Limits) -> Iterator[None]:
    """Run one job in a worker. The kernel ends the process if it overruns, even inside a C library."""
    global _account
    _account = _Account(limits.decode_seconds)
    signal.setitimer(
        signal.ITIMER_VIRTUAL, _JOB_OVER_DECODING * max(limits.decode_seconds, Limits.decode_seconds)
    )
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        _account = None


@contextmanager
def decoding_limit(file_bytes: int) -> Iterator[None]:
    """Mark the reading of a caller's file, which has the tightest limit. Outside a worker it does nothing."""
    account = _account
    if account is None or account.is_decoding:
        yield
        return
    allowed = account.base_seconds + _DECODE_SECONDS_PER_MEGABYTE * file_bytes / MEGABYTE
    # A photo with a small face is decoded twice, and an honest one must not fail on the second go.
    left = max(allowed - account.spent_seconds, allowed / 2)
    account.is_decoding = True
    signal.setitimer(signal.ITIMER_PROF, left)
    try:
        yield
    finally:
        unused, _ = signal.setitimer(signal.ITIMER_PROF, 0)
        account.spent_seconds += left - unused
        account.is_decoding = False


def _positive(variable: str, default: float) -> float:
    try:
        value = float(os.environ.get(variable) or default)
    except ValueError:
        value = 0
    if not 0 < value < 1e6:
        raise SetupError(
            "BAD_SETTING", f"{variable} is not a number above 0.", f"Its default is {default:g}."
        )
    return value
