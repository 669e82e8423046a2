"""Turns the import error of a missing extra into advice."""

from collections.abc import Iterator
from contextlib import contextmanager

from passframe.common.errors import SetupError


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = f"Install passframe with its `{extra}` extra."
        raise SetupError("EXTRA_MISSING", f"This needs the package {error.name}.", remedy) from error
