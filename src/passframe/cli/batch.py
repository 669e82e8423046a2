"""A batch of photos in workers, under a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from passframe.cli.output import progress
from passframe.common.errors import PassframeError
from passframe.common.workers.batch import run_each

T = TypeVar("T")
R = TypeVar("R")


def run_batch(
    work: Callable[[T], R], items: Sequence[T], jobs: int | None, label: str
) -> Iterator[tuple[T, R | PassframeError]]:
    """Each item with what `run_each` gives for it."""
    return progress(zip(items, run_each(work, items, jobs), strict=True), len(items), label)
