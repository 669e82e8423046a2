"""What every reader returns, and how it says that a record is bad."""

import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from PIL import Image, UnidentifiedImageError

from passframe.common.detection import Photo
from passframe.common.errors import BadInputError, ExhaustedError
from passframe.common.photo import MAX_PIXELS
from passframe.common.record import Declared

MAX_IMAGES = 64  # a chip has room for nine; a bare record may hold a short sequence

_Name = TypeVar("_Name")
# What the readers, asn1crypto, pydicom and Pillow raise for damaged files.
_DAMAGE = (
    ValueError, OSError, EOFError, RuntimeError, ArithmeticError, TypeError, LookupError, AttributeError,
    SyntaxError, struct.error, zlib.error,
)  # fmt: skip
_DETAILS: dict[type, str] = {
    RecursionError: "it nests too deeply",
    UnidentifiedImageError: "what it holds is no image of a known kind",
}


class RecordImage(NamedTuple):
    declared: Declared
    image: Photo


class Contents(NamedTuple):
    format: str
    images: list[RecordImage]  # never empty


@contextmanager
def clear_errors(kind: str) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    except _DAMAGE as error:
        detail = _DETAILS.get(type(error)) or str(error)[:200].rstrip(". ")
        cause = f"The {kind} is damaged or cut short: {detail}."
        raise BadInputError("UNREADABLE_RECORD", cause, "Read or export it again from its source.") from error
    except MemoryError as error:
        cause = f"There is not enough memory to read this {kind}."
        raise ExhaustedError("OUT_OF_MEMORY", cause, "Send a smaller image.") from error


def unsupported(cause: str, remedy: str) -> BadInputError:
    return BadInputError("UNSUPPORTED_RECORD", cause, remedy)


def check_image_count(count: int) -> None:
    if not 1 <= count <= MAX_IMAGES:
        cause = f"The record holds {count} images; the limit is 1 to {MAX_IMAGES}."
        raise unsupported(cause, "Send a record with one face image.")


def check_pixel_total(count: int) -> None:
    if count > MAX_PIXELS:
        raise _too_large()


def _too_large() -> BadInputError:
    cause = f"The record holds more than the limit of {MAX_PIXELS // 10**6} megapixels."
    return BadInputError("IMAGE_TOO_LARGE", cause, "Scale the photo down.")


def code_of(name: _Name | None, names: Mapping[int, _Name]) -> int | None:
    return next((code for code, known in names.items() if known == name), None)


def timestamp(parts: Sequence[int | None]) -> str | None:
    """ISO 8601 from year to millisecond, as far as the parts are known."""
    text = ""
    for part, form in zip(
        parts, ("%04d", "-%02d", "-%02d", "T%02d", ":%02d", ":%02d", ".%03d"), strict=False
    ):
        if part is None:
            break
        text += form % part
    return text or None
