"""Runs a call's work off the event loop, and sheds what cannot be started soon."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Concatenate, Generic, ParamSpec, TypeVar

from passframe.common import stages
from passframe.common.errors import PassframeError, UnavailableError
from passframe.common.serving.call import current_share
from passframe.common.serving.fair_queue import FairQueue, Turn
from passframe.common.serving.logs import log
from passframe.common.workers.limits import Limits
from passframe.common.workers.worker import Worker

P = ParamSpec("P")
R = TypeVar("R")
State = TypeVar("State")
State_co = TypeVar("State_co", covariant=True)

_UPKEEP = "upkeep"  # the share of the server's own jobs


class Threads:
    """For work that needs this process's memory and releases the GIL, such as a scan.

    Work waits in the queue, not in the executor, so that a cancelled or expired call never starts.
    """

    def __init__(self, count: int, queue: int) -> None:
        self._queue = FairQueue(count, queue)
        self._executor = ThreadPoolExecutor(count)

    async def run(self, work: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Call `work` in a thread, where it sees the current call and caller."""
        turn = await _take_turn(self._queue)
        job = partial(work, *args, **kwargs)
        return await _in_thread(self._executor, job, partial(self._queue.give_back, turn))

    async def close(self) -> None:
        await asyncio.to_thread(self._executor.shutdown)


class Workers(Generic[State_co]):
    """Processes for work on photos. One that is ended is replaced and warmed before it gets another call."""

    def __init__(self, state: Callable[[], State_co], count: int, queue: int, limits: Limits) -> None:
        """`state` must pickle, and return the same object each time: a worker's detector."""
        self.count, self.capacity = count, count + queue
        self._state = state
        self._all = [Worker(limits) for _ in range(count)]
        self._idle = list(self._all)  # the last one freed is used first: its caches are warm
        self._failing: set[Worker] = set()
        self._queue = FairQueue(count, queue)
        self._executor = ThreadPoolExecutor(count)
        self._is_closed = False

    async def run(
        self, work: Callable[Concatenate[State_co, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Call `work(state, ...)` in a worker. `work`, its arguments and its result must pickle."""
        return await self.run_job(partial(_with_state, self._state, work, args, kwargs))

    async def run_job(self, job: Callable[[], R]) -> R:
        """Call `job()`, which needs no state, in a worker."""
        turn = await _take_turn(self._queue)
        worker = self._idle.pop()
        return await _in_thread(self._executor, partial(worker.run, job), partial(self._free, worker, turn))

    async def warm(self, work: Callable[[State_co], object]) -> None:
        """Run `work(state)` in every worker before calls are served, and in each replacement."""
        job = partial(_with_state, self._state, work, (), {})
        await asyncio.gather(*(asyncio.to_thread(worker.warm, job) for worker in self._all))

    async def check_ready(self) -> None:
        """Replace a worker that died idle. Raise if none can be started."""
        if any(worker.has_ended for worker in self._idle):
            turn = await self._queue.take(_UPKEEP)
            self._idle.sort(key=lambda worker: worker.has_ended)
            self._free(self._idle.pop(), turn)
        if len(self._failing) == self.count:
            raise UnavailableError("WORKER_DIED", "No worker process can be started.", "See the log.")

    async def close(self) -> None:
        """End the workers now: no call waits for them any more."""
        self._is_closed = True
        for worker in self._all:
            worker.close()
        await asyncio.to_thread(self._executor.shutdown)

    def _free(self, worker: Worker, turn: Turn) -> None:
        """A restart is part of the turn, so it is charged to the caller whose file made it necessary."""

        def release(_: object = None) -> None:
            if worker.has_ended:
                self._failing.add(worker)
            else:
                self._failing.discard(worker)
            self._idle.append(worker)
            self._queue.give_back(turn)

        if self._is_closed or not worker.has_ended:
            release()
        else:
            loop = asyncio.get_running_loop()
            loop.run_in_executor(self._executor, _restart, worker).add_done_callback(release)


def _restart(worker: Worker) -> None:
    try:
        worker.restart()
        log("worker_replaced")
    except Exception as error:
        reason = error.reason if isinstance(error, PassframeError) else "INTERNAL"
        log("worker_not_warmed", logging.ERROR, error, reason=reason)


async def _take_turn(queue: FairQueue) -> Turn:
    with stages.stage("queue"):
        return await queue.take(current_share())


async def _in_thread(executor: ThreadPoolExecutor, job: Callable[[], R], when_done: Callable[[], None]) -> R:
    """Started work cannot be stopped, so `when_done` waits for it even if its caller leaves."""

    def finished(running: "asyncio.Future[R]") -> None:
        when_done()
        if not running.cancelled():
            running.exception()  # or asyncio logs it, message and all, when nobody is waiting

    running = asyncio.get_running_loop().run_in_executor(executor, partial(copy_context().run, job))
    running.add_done_callback(finished)
    return await asyncio.shield(running)


def _with_state(
    state: Callable[[], State], work: Callable[..., R], args: tuple[object, ...], kwargs: dict[str, object]
) -> R:
    return work(state(), *args, **kwargs)
