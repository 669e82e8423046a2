"""Offers one server twice the calls that it can answer, with costly files, stalls and killed workers.

    python -m benchmarks.soak [--seconds 1800] [--workers N] [PHOTO...]

Three tokens call: a greedy one makes the overload, a rude one the trouble, and a modest one asks for little.
The greedy rate follows what the server has lately answered, so it stays at twice capacity on a busy machine.
It exits 1 if a target is missed.
"""

import asyncio
import itertools
import resource
import secrets
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import click
import numpy as np
import psutil

from benchmarks.costly_files import portrait
from benchmarks.load import Answer, Caller, closed_loop, open_loop
from benchmarks.servers import Served
from benchmarks.troublemakers import Troublemakers
from passframe.common.processes import core_count, own_memory

# One call in ten enrols, so the gallery is written while it is searched.
MIX = ("Detect", "Analyze", "Identify") * 3 + ("Enroll",)
GREEDY, MODEST, RUDE = (secrets.token_hex(16) for _ in range(3))
TOKENS = f"{GREEDY} search,enroll,delete,overrule\n{MODEST} search\n{RUDE} search"
PERIODS = 10
CAPACITY_WINDOW_SECONDS = 30
MODEST_RATE = 0.5  # calls a second
ANSWERED_OR_SHED = {"OK", "RESOURCE_EXHAUSTED"}
# The bounds that the manual states. A worker is ended within a moment of passing its 1,000 MB.
MAX_SERVER_MB, MAX_WORKER_MB = 2000, 1050

Verdict = tuple[bool, str]


@dataclass(frozen=True)
class Reading:
    time: float
    server_mb: float
    largest_worker_mb: float


@dataclass
class Run:
    seconds: float
    start: float = 0.0
    greedy: list[Answer] = field(default_factory=list)
    modest: list[Answer] = field(default_factory=list)
    health: list[Answer] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    trouble: Counter[str] = field(default_factory=Counter)


def read_memory(served: Served) -> Reading:
    workers = [0]
    with suppress(psutil.Error):
        workers += map(own_memory, served.workers())
    return Reading(time.monotonic(), served.memory_mb(), max(workers) / 1e6)


async def soak(served: Served, photos: Sequence[bytes], seconds: float, deadline: float) -> Run:
    run, answered_at = Run(seconds), []
    greedy, modest = (Caller(served.address, photos, deadline) for _ in range(2))

    async def greedy_call(method: str) -> Answer:
        answer = await greedy.call(method, GREEDY)
        if answer.code == "OK":
            answered_at.append(time.monotonic())
        return answer

    def twice_capacity() -> float:
        since = time.monotonic() - CAPACITY_WINDOW_SECONDS
        recent = sum(1 for _ in itertools.takewhile(lambda at: at > since, reversed(answered_at)))
        return max(2 * recent / CAPACITY_WINDOW_SECONDS, 1)

    async def watch() -> None:
        while True:
            run.readings.append(read_memory(served))
            await asyncio.sleep(0.25)

    calls = map(greedy_call, itertools.cycle(MIX))
    # Enough callers to keep every worker busy, and too few to fill a queue.
    first = await closed_loop(calls, 6 * len(served.workers()), CAPACITY_WINDOW_SECONDS)
    if failed := Counter(answer.code for answer in first if answer.code != "OK"):
        raise click.ClickException(f"Calls fail even below capacity: {dict(failed)}")
    troublemakers = Troublemakers(served, RUDE, deadline)
    background = [asyncio.create_task(troublemakers.run()), asyncio.create_task(watch())]
    modest_calls = (modest.call(method, MODEST) for method in itertools.cycle((*MIX[:3], "HTTP")))
    probes = map(modest.health, itertools.cycle(("detector", "analyzer", "matcher")))
    run.start = time.monotonic()
    run.greedy, run.modest, run.health = await asyncio.gather(
        open_loop(calls, twice_capacity, seconds),
        open_loop(modest_calls, lambda: MODEST_RATE, seconds),
        open_loop(probes, lambda: 1, seconds),
    )
    for task in background:
        if task.done():
            click.echo(f"Part of the soak ended early: {task.exception()!r}", err=True)
        task.cancel()
    run.trouble = troublemakers.counts
    await asyncio.gather(greedy.close(), modest.close())
    return run


def answered_ms(calls: Iterable[Answer], percentile: float) -> float:
    seconds = [call.seconds for call in calls if call.code == "OK"]
    return 1000 * float(np.percentile(seconds, percentile)) if seconds else float("nan")


def table(run: Run) -> Iterator[str]:
    columns = ["Until, s", "Offered/s", "Answered/s", "Modest p50, ms", "Server, MB", "Peak", "Worker's peak"]
    yield f"| {' | '.join(columns)} |\n{'|---:' * len(columns)}|"
    length = run.seconds / PERIODS
    for index in range(PERIODS):
        start, end = run.start + index * length, run.start + (index + 1) * length
        calls = [call for call in run.greedy + run.modest if start <= call.sent < end]
        readings = [reading for reading in run.readings if start <= reading.time < end]
        cells = (
            end - run.start,
            len(calls) / length,
            sum(call.code == "OK" for call in calls) / length,
            answered_ms((call for call in run.modest if start <= call.sent < end), 50),
            np.median([reading.server_mb for reading in readings]),
            max((reading.server_mb for reading in readings), default=0),
            max((reading.largest_worker_mb for reading in readings), default=0),
        )
        yield f"| {' | '.join(f'{cell:.1f}' for cell in cells)} |"


def verdicts(run: Run, status: int) -> Iterator[Verdict]:
    yield status == 0, f"the server's exit status on SIGTERM was {status}"
    for name, calls in (("modest", run.modest), ("greedy", run.greedy)):
        codes = Counter(call.code for call in calls)
        times = ", ".join(f"p{rank} {answered_ms(calls, rank):.0f} ms" for rank in (50, 99, 100))
        yield set(codes) <= ANSWERED_OR_SHED, f"{name} calls were answered or shed: {dict(codes)}; {times}"
    server = max(reading.server_mb for reading in run.readings)
    yield server <= MAX_SERVER_MB, f"the server peaked at {server:.0f} MB"
    worker = max(reading.largest_worker_mb for reading in run.readings)
    yield worker <= MAX_WORKER_MB, f"a worker peaked at {worker:.0f} MB"
    health, longest = Counter(probe.code for probe in run.health), max(probe.seconds for probe in run.health)
    yield set(health) == {"SERVING"}, f"health said {dict(health)}; the longest took {1000 * longest:.0f} ms"


@click.command(help=__doc__)
@click.argument("photos", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--seconds", type=click.FloatRange(10), default=1800, help="How long the overload lasts.")
@click.option("--workers", type=click.IntRange(1), default=core_count, help="The server's workers.")
@click.option("--deadline", default=60.0, help="Seconds after which a call counts as lost.")
def main(photos: tuple[Path, ...], seconds: float, workers: int, deadline: float) -> None:
    contents = [path.read_bytes() for path in photos] or [portrait()]
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 4096), most_files))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tokens").write_text(TOKENS)
        options = f"--tokens-file={folder}/tokens", f"--gallery={folder}/gallery", f"--workers={workers}"
        with Served(*options) as served:
            run = asyncio.run(soak(served, contents, seconds, deadline))
    found = list(verdicts(run, served.process.returncode))
    refusals = Counter(entry["reason"] for entry in served.logged("call") if entry["reason"])
    click.echo("\n".join(table(run)))
    click.echo(f"\nTrouble: {dict(sorted(run.trouble.items()))}\nThe server's refusals: {dict(refusals)}\n")
    click.echo("\n".join(f"{'ok  ' if met else 'MISS'} {text}" for met, text in found))
    sys.exit(0 if all(met for met, _ in found) else 1)


if __name__ == "__main__":
    main()
