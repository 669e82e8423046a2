"""The program that a worker runs: take a job, do it, answer."""

import os
import pickle
import resource
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from passframe.common import stages
from passframe.common.errors import PassframeError
from passframe.common.processes import prepare_process
from passframe.common.workers.limits import OUT_OF_TIME, counting


class Answer(NamedTuple):
    result: object
    error: Exception | None
    stage_seconds: dict[str, float]


def main() -> None:
    parent = _take_connection()
    _prepare()
    with suppress(EOFError, ConnectionError):
        while True:
            parent.send(_answer(parent))


def _answer(parent: Connection) -> Answer:
    message = parent.recv_bytes()
    with stages.recording() as seconds:
        try:
            limits, job = pickle.loads(message)  # imports what the job needs, before its time is counted
            del message
            with counting(limits):
                return Answer(job(), None, seconds)
        except Exception as error:
            return Answer(None, _sendable(error), seconds)


def _sendable(error: Exception) -> Exception:
    if not isinstance(error, PassframeError):
        frames = traceback.extract_tb(error.__traceback__)
        try:
            pickle.loads(pickle.dumps(error))
        except Exception:
            error = RuntimeError(type(error).__name__)
        for frame in frames:  # notes survive pickling, and the traceback does not
            error.add_note(f"{frame.filename}:{frame.lineno}")
    # A copy, since the original's traceback holds the photo's pixels.
    copy: Exception = pickle.loads(pickle.dumps(error))
    return copy


def _take_connection() -> Connection:
    """The parent's socket arrives as standard output. Whatever a library prints must go elsewhere."""
    connection = Connection(os.dup(sys.stdout.fileno()))
    os.dup2(2, sys.stdout.fileno())
    return connection


def _prepare() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # they reach the whole group; the parent decides
        signal.signal(number, signal.SIG_IGN)
    for number in OUT_OF_TIME:
        signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold someone's photo
    with suppress(OSError):  # when memory runs out, Linux should end a worker and not its server
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_die_with, args=(os.getppid(),), daemon=True).start()
    prepare_process()


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
