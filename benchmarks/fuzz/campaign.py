"""Runs mutations in a worker process, where a crash or a hang is seen as a server would see it."""

import random
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from benchmarks.fuzz.mutation import mutated
from benchmarks.fuzz.targets import TARGETS
from passframe.common.errors import PassframeError
from passframe.common.workers.worker import Worker

ACCEPTED, REFUSED = "accepted", "refused"
_HANG_SECONDS = 5  # of processor time, for an input of a few kilobytes
_CHUNK = 250


class Result(NamedTuple):
    content: bytes
    outcome: str  # ACCEPTED, REFUSED, or else what went wrong


def shares(count: int) -> Counter[str]:
    """How many of `count` mutations each target gets."""
    weighted = [name for name, target in TARGETS.items() for _ in range(target.weight)]
    return Counter(weighted[index % len(weighted)] for index in range(count))


@cache
def sound_inputs(name: str) -> list[bytes]:
    return list(TARGETS[name].sound())


def fuzz(worker: Worker, name: str, count: int, seed: int) -> Iterator[Result]:
    draw = random.Random(f"{seed} {name}")
    for done in range(0, count, _CHUNK):
        contents = [mutated(draw.choice(sound_inputs(name)), draw) for _ in range(min(_CHUNK, count - done))]
        yield from map(Result, contents, outcomes(worker, name, contents))


def outcomes(worker: Worker, name: str, contents: list[bytes]) -> list[str]:
    try:
        return worker.run(partial(_parse_each, name, contents))
    except PassframeError as error:  # the worker is gone: halve the inputs until the culprit is alone
        if len(contents) == 1:
            return [f"ended its worker: {error.cause}"]
    half = len(contents) // 2
    return outcomes(worker, name, contents[:half]) + outcomes(worker, name, contents[half:])


def _parse_each(name: str, contents: list[bytes]) -> list[str]:
    warnings.simplefilter("ignore")
    return [_parse(name, content) for content in contents]


def _parse(name: str, content: bytes) -> str:
    start, outcome = time.process_time(), ACCEPTED
    try:
        TARGETS[name].parse(content)
    except PassframeError:
        outcome = REFUSED
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = next(frame for frame in reversed(frames) if "site-packages" not in frame.filename)
        return f"{type(error).__name__} at {own.filename}:{own.lineno}"
    return outcome if time.process_time() - start < _HANG_SECONDS else "hung"
