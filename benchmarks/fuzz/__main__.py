"""Sends seeded mutations through every parser, and exits 1 if any crashes or hangs.

    python -m benchmarks.fuzz [--count 100000] [--seed 0] [TARGET...]

The first input that shows each fault is kept in out/fuzz.
"""

import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from benchmarks.fuzz.campaign import ACCEPTED, REFUSED, fuzz, shares
from benchmarks.fuzz.targets import TARGETS
from passframe.common.workers.limits import Limits
from passframe.common.workers.worker import Worker

_KEPT = Path("out/fuzz")


@click.command(help=__doc__)
@click.argument("targets", nargs=-1, type=click.Choice(list(TARGETS)))
@click.option("--count", default=100_000, help="Mutations, shared between all the targets.")
@click.option("--seed", default=0)
def main(targets: tuple[str, ...], count: int, seed: int) -> None:
    faults: Counter[str] = Counter()
    _KEPT.mkdir(parents=True, exist_ok=True)
    click.echo("| Parser | Mutations | Accepted | Refused | Faults |\n|---|---:|---:|---:|---:|")
    with closing(Worker(Limits())) as worker:
        for name in targets or TARGETS:
            seen: Counter[str] = Counter()
            for number, (content, outcome) in enumerate(fuzz(worker, name, shares(count)[name], seed)):
                if outcome not in (ACCEPTED, REFUSED, *seen):
                    (_KEPT / f"{name}-{number}").write_bytes(content)
                    click.echo(f"{_KEPT}/{name}-{number}: {outcome}", err=True)
                seen[outcome] += 1
            faults[name] = seen.total() - seen[ACCEPTED] - seen[REFUSED]
            click.echo(f"| {name} | {seen.total()} | {seen[ACCEPTED]} | {seen[REFUSED]} | {faults[name]} |")
    sys.exit(1 if faults.total() else 0)


main()
