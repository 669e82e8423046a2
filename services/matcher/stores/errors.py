"""The refusals that every kind of store shares."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from passframe.common.errors import BadInputError, ConflictError, NotFoundError, SetupError

T = TypeVar("T")

_DAMAGED = "GALLERY_DAMAGED"


def damaged(part: str) -> SetupError:
    remedy = "Run `passframe gallery check`, which can save what is whole, or restore a backup."
    return SetupError(_DAMAGED, f"The gallery's {part} is damaged or missing.", remedy)


def unless_damaged(read: Callable[[], T]) -> T | None:
    """None in place of the error above."""
    try:
        return read()
    except SetupError as error:
        if error.reason != _DAMAGED:
            raise
        return None


@contextmanager
def past_saving() -> Iterator[None]:
    """For damage that stops a check itself, where advice to run one would lead in a circle."""
    try:
        yield
    except SetupError as error:
        if error.reason != _DAMAGED:
            raise
        raise SetupError(
            _DAMAGED, error.cause, "The rest cannot be saved without it. Restore a backup."
        ) from None


def no_gallery(location: object) -> NotFoundError:
    remedy = "Check the path. To start a gallery there, enrol someone or run `passframe gallery create`."
    return NotFoundError("GALLERY_NOT_FOUND", f"There is no gallery at {location}.", remedy)


def gallery_exists(location: object) -> ConflictError:
    cause = f"There is already a gallery at {location}."
    return ConflictError("GALLERY_EXISTS", cause, "Choose another place, or move that gallery away first.")


def moved() -> SetupError:
    cause = "The gallery was moved, removed or replaced while it was open."
    return SetupError("GALLERY_MOVED", cause, "Open it again, or restart the service.")


def unknown_format(found: str) -> SetupError:
    cause = f"The gallery has format {found[:16]}, which this release cannot read."
    return SetupError("UNKNOWN_FORMAT", cause, "Upgrade passframe.")


def bad_page_token() -> BadInputError:
    return BadInputError("BAD_PAGE_TOKEN", "The page token is not this gallery's.", "Start without one.")


def number_in(token: str) -> int:
    """Of a page token that is a count."""
    if token and not (token.isascii() and token.isdigit() and len(token) <= 15):
        raise bad_page_token()
    return int(token or 0)


def unfinished_copy() -> SetupError:
    cause = "The gallery is a backup or a restore that has not finished, so people are missing from it."
    return SetupError("UNFINISHED_COPY", cause, "If that is no longer running, run it again.")
