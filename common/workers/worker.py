"""One worker process, as its parent sees it. Servers and commands both work through this."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar, cast

import psutil

from passframe.common import stages
from passframe.common.errors import BadInputError, PassframeError, UnavailableError
from passframe.common.processes import own_memory
from passframe.common.workers.child import Answer
from passframe.common.workers.limits import MEGABYTE, OUT_OF_TIME, Limits, too_costly

R = TypeVar("R")

# Not multiprocessing's own start: gRPC and LMDB survive no fork, and a spawn runs the user's script again.
_PROGRAM = "from passframe.common.workers.child import main; main()"
_WATCH_SECONDS = 0.02  # a decoder fills at most about 40 MB in that time
_CRASHES = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)


class _DiedError(Exception):
    """A worker ended, perhaps through no fault of its job: it may have been killed, even while idle."""

    def __init__(self, status: int) -> None:
        self.is_crash = -status in _CRASHES


class Worker:
    """Runs one job at a time, in a process that is started when needed. `close` may come from any thread."""

    def __init__(self, limits: Limits) -> None:
        self._warm_ups: list[Callable[[], object]] = []
        self._limits = limits
        self._process: _Process | None = None
        self._is_closed = False
        self._starting = threading.Lock()

    @property
    def has_ended(self) -> bool:
        return self._process is not None and not self._process.is_alive

    def run(self, job: Callable[[], R]) -> R:
        """Call `job` in the worker. It and its result must pickle, and it must be safe to repeat."""
        with suppress(_DiedError):
            return self._running().run(job)
        try:
            return self._running().run(job)
        except _DiedError as death:
            raise (_crashed() if death.is_crash else _died()) from None

    def warm(self, job: Callable[[], object]) -> None:
        """Run a job that loads something, now and after each `restart`."""
        self.run(job)
        self._warm_ups.append(job)

    def restart(self) -> None:
        """Start and warm a new process now, so that the next job need not wait for one."""
        self._running()
        for job in self._warm_ups:
            self.run(job)

    def close(self) -> None:
        """End the process at once, whatever it is doing."""
        with self._starting:
            self._is_closed = True
            if self._process:
                self._process.end()

    def _running(self) -> "_Process":
        with self._starting:
            if self._is_closed:
                raise _died()
            if self._process is None or not self._process.is_alive:
                self._process = _Process(self._limits)
            return self._process


class _Process:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        ours, theirs = socket.socketpair()
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM],
                stdout=theirs.fileno(),
                close_fds=False,  # a user's file may be /dev/stdin, or a shell's /dev/fd/63
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        self._connection = Connection(ours.detach())
        self._usage = psutil.Process(self._child.pid)
        self._killed_for: PassframeError | None = None
        self._job_count = 0
        self._is_busy = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def run(self, job: Callable[[], R]) -> R:
        answer = self._exchange(job)
        stages.add(answer.stage_seconds)
        if isinstance(answer.error, MemoryError):  # the system's limit is tighter than ours
            self.end()
            raise too_costly("memory than this machine gives")
        if answer.error:
            raise answer.error
        return cast(R, answer.result)

    def end(self) -> None:
        self._child.kill()
        self._child.wait()

    def _exchange(self, job: Callable[[], object]) -> Answer:
        self._job_count += 1
        self._killed_for = None
        self._is_busy.set()
        try:
            self._connection.send((self._limits, job))
            answer: Answer = self._connection.recv()
        except (EOFError, OSError):
            self.end()
            raise self._cause_of_death() from None
        self._is_busy.clear()
        return answer

    def _cause_of_death(self) -> Exception:
        if -self._child.returncode in OUT_OF_TIME:
            return too_costly("processor time than a photo of its size may take")
        return self._killed_for or _DiedError(self._child.returncode)

    def _watch(self) -> None:
        """Memory is watched and not capped: a decoder whose allocation fails calls the file damaged."""
        job, ticks = 0, 0
        while self.is_alive:
            if not self._is_busy.wait(1):
                continue
            # Ticks and not the clock, which runs on while a laptop sleeps or a command is suspended.
            ticks = ticks + 1 if job == self._job_count else 0
            job = self._job_count
            if self._memory_mb() > self._limits.memory_mb:
                # What earlier jobs left behind must not count, so only a new process's verdict stands.
                self._kill_for(_too_large(self._limits) if job == 1 else None)
            elif ticks * _WATCH_SECONDS > self._limits.stuck_seconds:
                self._kill_for(_stuck(self._limits))
            time.sleep(_WATCH_SECONDS)

    def _kill_for(self, error: PassframeError | None) -> None:
        self._killed_for = error
        self._child.kill()

    def _memory_mb(self) -> float:
        try:
            return own_memory(self._usage) / MEGABYTE
        except psutil.Error:
            return 0.0


def _died() -> UnavailableError:
    cause = "A worker process was killed twice on this photo: the machine may be out of memory."
    return UnavailableError("WORKER_DIED", cause, "Try again; if it recurs, use fewer workers.")


def _crashed() -> BadInputError:
    return BadInputError("UNREADABLE_IMAGE", "The file crashes its decoder.", "Save the photo afresh.")


def _too_large(limits: Limits) -> BadInputError:
    return too_costly(f"memory than the {limits.memory_mb:g} MB of one worker")


def _stuck(limits: Limits) -> UnavailableError:
    cause = f"A worker process gave no answer in {limits.stuck_seconds:g} seconds."
    return UnavailableError("WORKER_DIED", cause, "Try again; if it recurs, check the machine and its disks.")
