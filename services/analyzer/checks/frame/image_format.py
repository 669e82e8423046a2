"""The picture's shape, pixel size, file size and coding."""

from passframe.common.limit import Limit
from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice, Remedy
from passframe.services.analyzer.check import Part, Reading, Readings, check
from passframe.services.analyzer.sitter import Sitter

_SHAPE = Advice(
    "wrong_shape", "Wrong shape", "The photo's width over its height must be {limit}. Crop it.", Remedy.CROP
)
_MARGIN = Advice(
    "no_margin",
    "Too little margin",
    "The photo lacks the margin around your head for this crop. Retake it from further back.",
)
_WIDTH = Advice("wrong_width", "Wrong size", "The photo's width must be {limit} pixels.", Remedy.CROP)
_HEIGHT = Advice("wrong_height", "Wrong size", "The photo's height must be {limit} pixels.", Remedy.CROP)
_BYTES = Advice("wrong_file_size", "Wrong file size", "The file's size must be {limit} bytes.", Remedy.CROP)
_FORMAT = Advice(
    "wrong_format", "Wrong file format", "The file is {format}. Save it as {allowed}.", Remedy.CROP
)
_NO_FILE = Advice(
    "needs_file", "Not measured", "The file's size and coding need the file, not an array.", Remedy.INSPECT
)


@check(
    "Shape and file",
    Part.FRAME,
    {
        "aspect": _SHAPE,
        "padding": _MARGIN,
        "width": _WIDTH,
        "height": _HEIGHT,
        "bytes": _BYTES,
        "format_allowed": _FORMAT,
    },
)
def image_format(sitter: Sitter, profile: Profile) -> Readings:
    frame, source, rules = sitter.detection.frame, sitter.detection.source, profile.file
    readings: dict[str, float | Reading] = {"aspect": _aspect(frame.width, frame.height, rules.aspect)}
    if frame.is_crop:  # the crop's file is written to the profile's rules, if the photo can fill it
        return readings if profile.crop.pad else readings | {"padding": frame.missing}
    readings |= {"width": source.width, "height": source.height}
    if source.format != "RAW":
        readings["bytes"] = source.byte_count
    elif rules.bytes != Limit():
        readings["bytes"] = Reading(advice=_NO_FILE)
    if rules.formats:
        advice = _FORMAT.filled(format=source.format, allowed=" / ".join(rules.formats))
        allowed = Reading(source.format in rules.formats, advice=advice)
        readings["format_allowed"] = Reading(advice=_NO_FILE) if source.format == "RAW" else allowed
    return readings


def _aspect(width: int, height: int, limit: Limit) -> Reading:
    """Whole pixels cannot hit a ratio exactly, so the one pixel that rounding costs is allowed."""
    aspect = width / height
    if -1.001 / height < limit.margin(aspect) < 0:
        return Reading(aspect, estimate=min(max(aspect, limit.low), limit.high))
    return Reading(aspect)
