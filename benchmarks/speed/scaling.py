"""Two cores against one, and memory over a long run."""

import asyncio
import itertools
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from benchmarks.load import Caller, closed_loop
from benchmarks.servers import Served
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import cli, command, heading, row
from benchmarks.strangers import PAPERS_GALLERY

_BATCH, _LONG_BATCH, _SECONDS = 1500, 10_000, 10


def run(inputs: Inputs) -> None:
    heading("Photos a second", "One core", "Two cores", "Ratio")
    for name, measure in (("`check` on 1,500 files", _batch_rate), ("Analyze over gRPC", _server_rate)):
        rates = []
        for count in (1, 2):
            with _on_cores(count):
                rates.append(measure(inputs))
        row(name, *rates, rates[1] / rates[0])
    print()
    heading("Resident MB", "After 1,000 photos", "After 10,000")
    row("`check`, in one process", *_batch_memory(inputs))
    for service in ("detector", "analyzer"):
        row(f"{service} worker", *_worker_memory(inputs, service))


@contextmanager
def _on_cores(count: int) -> Iterator[None]:
    """Children inherit it, so the client shares the cores with the server."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _batch_rate(inputs: Inputs) -> float:
    folder, start = inputs.copies(_BATCH), time.perf_counter()
    cli("check", folder, "--json")
    return _BATCH / (time.perf_counter() - start)


def _served(inputs: Inputs, *options: str) -> Served:
    return Served("detector", "analyzer", "matcher", "--gallery", inputs.gallery(PAPERS_GALLERY), *options)


def _server_rate(inputs: Inputs) -> float:
    async def load(served: Served) -> float:
        caller = Caller(served.address, [file.read_bytes() for file in inputs.small])
        answers = await closed_loop((caller.call("Analyze", None) for _ in itertools.count()), 8, _SECONDS)
        await caller.close()
        return sum(answer.code == "OK" for answer in answers) / _SECONDS

    with _served(inputs) as served:
        return asyncio.run(load(served))


def _batch_memory(inputs: Inputs) -> list[float]:
    arguments = command("check", inputs.copies(_LONG_BATCH), "--json", "--jobs=1")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        marks = (1000, _LONG_BATCH - 100)  # just before the end, while it is still running
        lines = enumerate(process.stdout)
        return [psutil.Process(process.pid).memory_info().rss / 1e6 for count, _ in lines if count in marks]


def _worker_memory(inputs: Inputs, service: str) -> list[float]:
    """One photo in fifty is 12 MP. The analyzer's worker detects for itself."""
    photos = [file.read_bytes() for file in inputs.small] * 6 + [inputs.photos["12 MP"][0].read_bytes()]

    async def load(served: Served) -> list[float]:
        caller, readings = Caller(served.address, photos), []
        for count in range(1, _LONG_BATCH + 1):
            assert (await caller.call("Detect" if service == "detector" else "Analyze", None)).code == "OK"
            if count in (1000, _LONG_BATCH):
                children = psutil.Process(served.process.pid).children()
                readings.append(max(child.memory_info().rss for child in children) / 1e6)
        await caller.close()
        return readings

    with _served(inputs, "--workers=1") as served:
        return asyncio.run(load(served))
