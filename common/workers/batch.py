"""Runs one piece of work over many items in workers, in order. One bad file never stops the rest."""

import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from queue import LifoQueue
from typing import TypeVar

from passframe.common.errors import PassframeError, SetupError
from passframe.common.processes import core_count
from passframe.common.workers.limits import Limits
from passframe.common.workers.worker import Worker

T = TypeVar("T")
R = TypeVar("R")

# Starting a worker costs about as much as checking this many passport-size photos.
_PHOTOS_PER_WORKER = 20
_QUEUED_PER_WORKER = 4  # enough to hide the hand-over; results held in memory stay few


def run_one(job: Callable[[], R]) -> R:
    """Call `job` in a worker of its own. It must pickle: a module's function, or a partial of one."""
    with closing(Worker(Limits.from_environment())) as worker:
        return worker.run(job)


def run_each(work: Callable[[T], R], items: Iterable[T], jobs: int | None) -> Iterator[R | PassframeError]:
    """Each item's result or its error, from `jobs` workers, or from as many as pay. `work` must pickle.

    A SetupError, such as missing models, would fail every item, so it is raised instead.
    """
    limits = Limits.from_environment()
    workers = [Worker(limits) for _ in range(jobs or _worthwhile_workers(items))]
    idle: LifoQueue[Worker] = LifoQueue()
    for worker in workers:
        idle.put(worker)
    threads = ThreadPoolExecutor(len(workers))
    started: deque[Future[R | PassframeError]] = deque()
    try:
        for item in items:
            started.append(threads.submit(_attempt, idle, partial(work, item)))
            if len(started) >= len(workers) * _QUEUED_PER_WORKER:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.close()


def _worthwhile_workers(items: Iterable[object]) -> int:
    if not isinstance(items, Sized):
        return core_count()
    wanted = len(items) // _PHOTOS_PER_WORKER
    return min(core_count(), wanted) if wanted > 1 else 1


def _attempt(idle: LifoQueue[Worker], job: Callable[[], R]) -> R | PassframeError:
    worker = idle.get()
    try:
        return worker.run(job)
    except SetupError:
        raise
    except PassframeError as error:
        return error
    except Exception as error:
        traceback.print_exc()
        cause = f"passframe itself failed on this photo ({type(error).__name__})."
        return PassframeError("INTERNAL", cause, "Please report the traceback.")
    finally:
        idle.put(worker)
