"""What commands print. Results go to standard output; progress and notes, to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import click

from passframe.common.errors import PassframeError

T = TypeVar("T")

_COLOURS = {"pass": "green", "no_match": "green", "review": "yellow", "not_assessed": "yellow"}


def printable(text: str) -> str:
    """Users' text with control characters spelt out, so that it cannot drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def badge(outcome: str, width: int = 0) -> str:
    """An outcome or decision as a word; colour only adds to it."""
    return click.style(
        outcome.upper().replace("_", " ").ljust(width), _COLOURS.get(outcome, "red"), bold=True
    )


def say(line: str = "") -> None:
    # Not click.echo's own stream: a progress bar swaps sys.stdout to keep lines above itself.
    click.echo(line, file=sys.stdout)


def note(text: str) -> None:
    click.echo(printable(text), file=sys.stderr)


def print_json(record: Mapping[str, object]) -> None:
    say(json.dumps(record, allow_nan=False))


def error_json(error: PassframeError) -> dict[str, str]:
    return {"reason": error.reason, "message": str(error)}


def print_error(file: str, error: PassframeError, as_json: bool, key: str = "verdict") -> None:
    """One file's failure in a batch. In JSON, `key` (such as "verdict" or "decision") is "error"."""
    if as_json:
        print_json({"file": file, key: "error", "error": error_json(error)})
    else:
        note(f"{file}: {error} [{error.reason}]")


def progress(items: Iterable[T], total: int | None, label: str) -> Iterator[T]:
    """Draw a bar on a terminal's standard error while `items` are consumed."""
    with progress_bar(total, label) as advance:
        for item in items:
            yield item
            advance(1)


@contextmanager
def progress_bar(total: int | None, label: str) -> Iterator[Callable[[int], None]]:
    """Gives a function that advances the bar by so many."""
    if not sys.stderr.isatty() or (total is not None and total < 2):
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        yield partial(bar.advance, bar.add_task(label, total=total))
