"""Sets what a record declares beside the image that it holds."""

from collections.abc import Iterator

from passframe.common import records
from passframe.common.detection import Photo
from passframe.common.photo import decode, open_image
from passframe.common.record import Declared, Held, InspectedImage, Inspection
from passframe.common.records.contents import RecordImage, check_pixel_total, clear_errors

_FILE_FORMATS = {
    "jpeg": "JPEG", "jpeg-lossless": "JPEG", "jpeg2000": "JPEG2000", "jpeg2000-lossless": "JPEG2000",
    "png": "PNG",
}  # fmt: skip


def inspect(photo: Photo) -> Inspection:
    contents = records.read(photo)
    if len(contents.images) > 1:  # together they may cost what one photo may
        with clear_errors("record"):
            sizes = [open_image(image).size for _, image in contents.images if isinstance(image, bytes)]
        check_pixel_total(sum(width * height for width, height in sizes))
    return Inspection(contents.format, tuple(map(_inspected, contents.images)))


def _inspected(stored: RecordImage) -> InspectedImage:
    # Decoded, though at the least size, because a sound header may lead a damaged image.
    source, _ = decode(stored.image, long_side=1)
    held = Held(source.format, source.width, source.height, source.byte_count)
    return InspectedImage(stored.declared, held, tuple(_mismatches(stored.declared, held)))


def _mismatches(declared: Declared, held: Held) -> Iterator[str]:
    width, height = declared.width or held.width, declared.height or held.height
    if (width, height) != (held.width, held.height):
        yield f"It declares {width}×{height} pixels and holds {held.width}×{held.height}."
    if held.format not in ("RAW", claimed := _FILE_FORMATS.get(declared.codec or "", held.format)):
        yield f"It declares {claimed} and holds {held.format}."
    outside = [p.code for p in declared.points if not (0 <= p.x < held.width and 0 <= p.y < held.height)]
    if outside:
        yield f"It declares feature points outside the image: {', '.join(dict.fromkeys(outside))}."
