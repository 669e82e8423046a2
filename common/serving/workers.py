"""Runs a call's work off the event loop, and sheds what cannot be started soon."""

import asyncio
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Concatenate, Generic, ParamSpec, TypeVar

from passframe.common import stages
from passframe.common.errors import ExhaustedError, PassframeError
from passframe.common.processes import process_pool, worker_died

P = ParamSpec("P")
R = TypeVar("R")
State = TypeVar("State")
State_co = TypeVar("State_co", covariant=True)


def overloaded() -> ExhaustedError:
    return ExhaustedError("OVERLOADED", "The service has too many calls waiting.", "Try again shortly.")


class _Pool:
    """Work waits here, not in an executor, so that a cancelled or expired call never starts."""

    def __init__(self, executors: list[Executor], queue: int) -> None:
        self.count = len(executors)
        self.capacity = self.count + queue
        self._executors = executors
        self._room = self.capacity
        # The slot that was freed last is used first: its caches are warm.
        self._idle: asyncio.LifoQueue[int] = asyncio.LifoQueue()
        for slot in range(self.count):
            self._idle.put_nowait(slot)

    async def _submit(self, job: Callable[[], tuple[R, dict[str, float]]]) -> R:
        if self._room <= 0:
            raise overloaded()
        self._room -= 1
        try:
            with stages.stage("queue"):
                slot = await self._idle.get()
            # Started work cannot be stopped, so it keeps its slot even if its caller leaves.
            running = asyncio.ensure_future(self._run_in(slot, job))
            running.add_done_callback(partial(self._finished, slot))
            result, seconds = await asyncio.shield(running)
        finally:
            self._room += 1
        stages.add(seconds)
        return result

    async def _run_in(
        self, slot: int, job: Callable[[], tuple[R, dict[str, float]]]
    ) -> tuple[R, dict[str, float]]:
        return await asyncio.wrap_future(self._executors[slot].submit(job))

    def _finished(self, slot: int, running: "asyncio.Future[object]") -> None:
        self._idle.put_nowait(slot)
        with suppress(asyncio.CancelledError):
            running.exception()  # or asyncio logs it, message and all, when nobody is waiting

    async def close(self) -> None:
        await asyncio.gather(*(asyncio.to_thread(executor.shutdown) for executor in self._executors))


class Threads(_Pool):
    """For work that needs this process's memory and releases the GIL, such as a scan."""

    def __init__(self, count: int, queue: int) -> None:
        super().__init__([ThreadPoolExecutor(1) for _ in range(count)], queue)

    async def run(self, work: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Call `work` in a thread, where it sees the current call and caller."""
        context = copy_context()
        job = partial(context.run, _timed, partial(work, *args, **kwargs))
        return await self._submit(job)


class Workers(_Pool, Generic[State_co]):
    """Processes for work on photos. Each is its own pool, so one that dies fails no other's call."""

    def __init__(self, state: Callable[[], State_co], count: int, queue: int) -> None:
        """`state` must pickle, and return the same object each time: a worker's detector."""
        super().__init__([process_pool(1) for _ in range(count)], queue)
        self._state = state

    async def run(
        self, work: Callable[Concatenate[State_co, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Call `work(state, ...)` in a worker. `work`, its arguments and its result must pickle."""
        return await self._submit(partial(_timed, partial(_with_state, self._state, work, args, kwargs)))

    async def warm(self, work: Callable[[State_co], object]) -> None:
        """Run `work(state)` once in every worker, before calls are served."""
        job = partial(_timed, partial(_with_state, self._state, work, (), {}))
        await asyncio.gather(*(self._run_in(slot, job) for slot in range(self.count)))

    async def _run_in(
        self, slot: int, job: Callable[[], tuple[R, dict[str, float]]]
    ) -> tuple[R, dict[str, float]]:
        try:
            return await super()._run_in(slot, job)
        except BrokenExecutor:
            self._executors[slot] = process_pool(1)
            raise worker_died() from None


def _with_state(
    state: Callable[[], State], work: Callable[..., R], args: tuple[object, ...], kwargs: dict[str, object]
) -> R:
    return work(state(), *args, **kwargs)


def _timed(job: Callable[[], R]) -> tuple[R, dict[str, float]]:
    with stages.recording() as seconds:
        try:
            return job(), seconds
        except PassframeError:
            raise
        except Exception as error:  # notes survive pickling, and the traceback does not
            for frame in traceback.extract_tb(error.__traceback__):
                error.add_note(f"{frame.filename}:{frame.lineno}")
            raise
