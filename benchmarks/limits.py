"""Sends costly and very large files through the command line, gRPC and HTTP, while other calls go on.

    python -m benchmarks.limits [FILE...]

Without files, it makes its own, which takes a few minutes. Each row gives the answer, the seconds on the
clock and on the processor, and the memory of the largest worker.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
import psutil

import passframe
from benchmarks.costly_files import COSTLY, HONEST, portrait
from benchmarks.servers import Served
from passframe.common.processes import own_memory

_OTHER_CALL_SECONDS = 1


def by_command(file: Path) -> str:
    command = [sys.executable, "-m", "passframe", "check", "--json", str(file)]
    return _outcome(json.loads(subprocess.run(command, capture_output=True).stdout))


def by_grpc(served: Served, photo: Path | bytes) -> str:
    try:
        return (
            "read, with a face"
            if passframe.check(photo, analyzer=served.address["analyzer"]).face
            else "read"
        )
    except passframe.PassframeError as error:
        return error.reason


def by_http(served: Served, file: Path) -> str:
    url = f"http://{served.address['web']}/api/check?preview=true"
    try:
        with urllib.request.urlopen(url, file.read_bytes()) as answer:
            return _outcome(json.load(answer))
    except urllib.error.HTTPError as refusal:
        return _outcome(json.load(refusal))


def _outcome(answer: dict) -> str:
    if "error" in answer:
        return answer["error"]["reason"]
    return "read, with a face" if answer.get("face") else "read"


def measured(send: Callable[[], str]) -> str:
    """One cell. The processor time is that of the busiest process below this one."""
    before, start = _processor_seconds(), time.monotonic()
    spent, peak = {}, 0
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(send)
        while not answer.done():
            for process, seconds in _processor_seconds().items():
                spent[process] = seconds - before.get(process, 0)
                with suppress(psutil.Error):
                    peak = max(peak, own_memory(process))
            time.sleep(0.05)
    clock, processor = time.monotonic() - start, max(spent.values(), default=0)
    return f"{answer.result()}, {clock:.1f} s, {processor:.1f} s, {peak / 1e6:.0f} MB"


def _processor_seconds() -> dict[psutil.Process, float]:
    seconds = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds[process] = sum(process.cpu_times()[:2])
    return seconds


def other_calls(served: Served, is_over: threading.Event) -> str:
    answers, longest = Counter(), 0.0
    while not is_over.wait(_OTHER_CALL_SECONDS):
        start = time.monotonic()
        answers[by_grpc(served, portrait())] += 1
        longest = max(longest, time.monotonic() - start)
    return f"Other calls meanwhile: {dict(answers)}; the longest took {longest:.1f} s."


def made_files(folder: Path) -> list[Path]:
    for name, make in (COSTLY | HONEST).items():
        (folder / name).write_bytes(make())
    return [folder / name for name in COSTLY | HONEST]


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    is_over = threading.Event()
    with (
        tempfile.TemporaryDirectory() as folder,
        Served("detector", "analyzer", "web", "--workers=2") as served,
        ThreadPoolExecutor(1) as thread,
    ):
        chosen = files or made_files(Path(folder))
        others = thread.submit(other_calls, served, is_over)
        click.echo("| File | Command | gRPC | HTTP, with a preview |\n|---|---|---|---|")
        try:
            for file in chosen:
                ways = (by_command, partial(by_grpc, served), partial(by_http, served))
                click.echo(f"| {file.name} | {' | '.join(measured(partial(way, file)) for way in ways)} |")
        finally:
            is_over.set()
        click.echo(f"\n{others.result()}")


if __name__ == "__main__":
    main()
