"""Which passframe this is."""

from functools import cache


@cache
def release() -> str:
    from importlib.metadata import version  # slow to import, and most commands never ask

    return version("passframe")
