"""Works on several requests at once, with the results that the queue's order would give."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from passframe.mosip.messages import Operation, Request

_Job: TypeAlias = tuple[Request, Callable[[], Awaitable[None]]]


def must_follow(later: Request, earlier: Request) -> bool:
    """Whether `later` may start only once `earlier` is answered and acknowledged."""
    # After a crash, requests come again. None may be repeated on the wrong side of a deletion.
    if Operation.DELETE in (later.operation, earlier.operation):
        return True
    if earlier.operation is not Operation.INSERT:
        return False
    return later.operation is not Operation.INSERT or later.reference_id == earlier.reference_id


class Dispatcher:
    def __init__(self, concurrency: int) -> None:
        self._queued: asyncio.Queue[_Job] = asyncio.Queue()
        self._places = asyncio.Semaphore(concurrency)
        self._running: dict[asyncio.Task[None], Request] = {}
        self._is_draining = False

    @property
    def pending(self) -> int:
        return self._queued.qsize() + len(self._running)

    def submit(self, request: Request, work: Callable[[], Awaitable[None]]) -> None:
        self._queued.put_nowait((request, work))

    async def run(self, tasks: asyncio.TaskGroup) -> None:
        """Requests start in order, so each waits only for some that are already running."""
        while True:
            await self._places.acquire()
            request, work = await self._queued.get()
            if self._is_draining:
                return
            earlier = [task for task, other in self._running.items() if must_follow(request, other)]
            task = tasks.create_task(_after(earlier, work))
            self._running[task] = request
            task.add_done_callback(self._finish)

    async def drain(self, seconds: float) -> None:
        """Start no more, and give those that run some time."""
        self._is_draining = True
        if self._running:
            await asyncio.wait(self._running, timeout=seconds)

    def _finish(self, task: asyncio.Task[None]) -> None:
        del self._running[task]
        self._places.release()


async def _after(earlier: list[asyncio.Task[None]], work: Callable[[], Awaitable[None]]) -> None:
    for task in earlier:
        await task  # if it could not be answered, neither may this one be
    await work()
