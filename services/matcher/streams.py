"""Keeps the workers busy with a stream of requests, and hands on the results in order, in batches."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from functools import partial
from typing import TypeVar

from passframe.common.errors import ExhaustedError, PassframeError
from passframe.common.serving.faults import release_frames
from passframe.services.matcher.core import BATCH
from passframe.services.matcher.requests import ITEM_ERRORS

T = TypeVar("T")
R = TypeVar("R")

_PAUSE_SECONDS = 0.1


async def patiently(work: Callable[[], Awaitable[R]]) -> R:
    """Under overload a bulk stream waits, where a single call is refused."""
    while True:
        try:
            return await work()
        except ExhaustedError as error:
            if error.reason != "OVERLOADED":
                raise
            release_frames(error)
        await asyncio.sleep(_PAUSE_SECONDS)


async def prepared_batches(
    requests: AsyncIterator[T], prepare: Callable[[T], Awaitable[R]], at_once: int
) -> AsyncGenerator[list[R | PassframeError], None]:
    """Each batch is whatever became ready while the last one was being dealt with."""
    slots = asyncio.Semaphore(at_once)  # so that few photos are held, however fast they are sent
    started: asyncio.Queue[asyncio.Task[R | PassframeError] | None] = asyncio.Queue(BATCH)
    running: set[asyncio.Task[R | PassframeError]] = set()

    async def attempt(request: T) -> R | PassframeError:
        try:
            return await patiently(partial(prepare, request))
        except ITEM_ERRORS as error:
            release_frames(error)
            del request  # this frame is the error's too, and may wait long for its batch
            return error
        finally:
            slots.release()

    async def read() -> None:
        try:
            async for request in requests:
                await slots.acquire()
                running.add(task := asyncio.create_task(attempt(request)))
                del request  # or an idle stream would keep its last photo
                await started.put(task)
        except Exception:
            await started.put(None)
            raise
        await started.put(None)

    reader = asyncio.create_task(read())
    batch: list[R | PassframeError] = []
    try:
        while next_up := await started.get():
            if batch and (not next_up.done() or next_up.exception()):
                yield batch
                batch = []
            batch.append(await next_up)
            running.discard(next_up)
            if started.empty() or len(batch) == BATCH:
                yield batch
                batch = []
        if batch:
            yield batch
        await reader
    finally:
        for unfinished in (reader, *running):
            unfinished.cancel()
        await asyncio.gather(reader, *running, return_exceptions=True)
