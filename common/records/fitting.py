"""Compresses a crop and wraps it, as finely as a budget for the whole record allows."""

import io
from bisect import bisect_left
from collections.abc import Callable
from typing import TypeAlias

from PIL import Image

from passframe.common import records
from passframe.common.errors import BadInputError
from passframe.common.record import Declared, RecordFormat

_Wrap: TypeAlias = Callable[[bytes], bytes]

# The finest settings give about 10:1, inside the 15:1 that ANSI/NIST-ITL allows before the chip. The
# coarsest, near 100:1, only bound the search: by then skin is smeared or in blocks.
_QUALITIES = range(95, 14, -1)
_FINEST_RATIO, _COARSEST_RATIO = 10, 100
_OVERSHOOT = 24  # bytes; OpenJPEG was seen to pass its target by up to 17


def fitted_record(kind: RecordFormat, declared: Declared, image: Image.Image, budget: int | None) -> bytes:
    def wrap(file: bytes) -> bytes:
        return records.write(kind, declared, file)

    boxed = kind != "dicom"  # DICOM takes the bare codestream
    if declared.codec == "jpeg":
        record = _fitted_jpeg(image, wrap, budget)
    elif declared.codec == "jpeg2000":
        record = _fitted_jpeg2000(image, wrap, budget, boxed)
    elif declared.codec == "uncompressed":
        record = wrap(image.tobytes())
    else:
        record = wrap(_jpeg2000(image, None, boxed))
    if budget and len(record) > budget:
        cause = f"The record comes to {len(record):,} bytes at least, and the budget is {budget:,}."
        other = "" if declared.codec == "jpeg2000" else ", or use the codec jpeg2000"
        raise BadInputError("FILE_SIZE_UNREACHABLE", cause, f"Raise the budget (--max-bytes){other}.")
    return record


def _fitted_jpeg(image: Image.Image, wrap: _Wrap, budget: int | None) -> bytes:
    def at(quality: int) -> bytes:
        file = io.BytesIO()
        image.save(file, "JPEG", quality=quality, optimize=True)
        return wrap(file.getvalue())

    step = bisect_left(_QUALITIES[:-1], True, key=lambda q: len(at(q)) <= budget) if budget else 0
    return at(_QUALITIES[step])


def _fitted_jpeg2000(image: Image.Image, wrap: _Wrap, budget: int | None, boxed: bool) -> bytes:
    raw = 3 * image.width * image.height
    aim, least = raw // _FINEST_RATIO, raw // _COARSEST_RATIO
    if budget:
        # Base64 makes a record grow faster than its image.
        smallest, largest = len(wrap(bytes(least))), len(wrap(bytes(aim)))
        room = least + (budget - smallest) * (aim - least) // (largest - smallest)
        aim = min(aim, room - _OVERSHOOT)
    while True:
        record = wrap(_jpeg2000(image, raw / max(aim, least), boxed))
        if not budget or len(record) <= budget or aim <= least:
            return record
        aim -= len(record) - budget + _OVERSHOOT


def _jpeg2000(image: Image.Image, ratio: float | None, boxed: bool) -> bytes:
    """Lossless without a ratio. `mct` codes luminance and colour apart, which Pillow does not by itself."""
    file = io.BytesIO()
    layers = [ratio] if ratio else None
    image.save(file, "JPEG2000", irreversible=bool(ratio), quality_layers=layers, mct=1, no_jp2=not boxed)
    return file.getvalue()
