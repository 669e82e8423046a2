"""The picture's shape, pixel size, file size and coding."""

from dataclasses import replace

from passframe.common.detection import Source
from passframe.common.framing import placement
from passframe.common.limit import Limit
from passframe.common.profile import FileRules, Profile
from passframe.common.report import Outcome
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
_BORDER = Advice("border", "Border", "The photo has a border around it. Send it without one.", Remedy.CROP)
_WIDTH = Advice("wrong_width", "Wrong size", "The photo's width must be {limit} pixels.", Remedy.CROP)
_HEIGHT = Advice("wrong_height", "Wrong size", "The photo's height must be {limit} pixels.", Remedy.CROP)
_BYTES = Advice("wrong_file_size", "Wrong file size", "The file's size must be {limit} bytes.", Remedy.CROP)
_FORMAT = Advice(
    "wrong_format", "Wrong file format", "The file is {format}. Save it as {allowed}.", Remedy.CROP
)
_COMPRESSION = Advice(
    "wrong_compression_ratio",
    "Compressed too much",
    "The file's compression ratio must be {limit}. Save it at a higher quality.",
    Remedy.CROP,
)
_NO_FILE = Advice(
    "needs_file", "Not measured", "The file's size and coding need the file, not an array.", Remedy.INSPECT
)

_CUTTING_ERROR = 0.03  # of a print's shape: scissors are good to about a millimetre


@check(
    "Shape and file",
    Part.FRAME,
    {
        "aspect": _SHAPE,
        "padding": _MARGIN,
        "width": _WIDTH,
        "height": _HEIGHT,
        "bytes": _BYTES,
        "compression_ratio": _COMPRESSION,
        "format_allowed": _FORMAT,
    },
)
def image_format(sitter: Sitter, profile: Profile) -> Readings:
    frame, source, rules = sitter.detection.frame, sitter.detection.source, profile.file
    readings = {"aspect": _aspect(sitter, profile)}
    if frame.is_crop and not profile.crop.pad:
        readings["padding"] = Reading(frame.missing)
    if source.record or (source.scanned_print and not source.has_border):
        return readings  # the rules for a file are for one that is uploaded
    if frame.is_crop and (not rules.uncropped or source.format == "RAW"):
        return readings  # the crop's file is written to those rules
    return readings | _file_readings(source, rules)


def _aspect(sitter: Sitter, profile: Profile) -> Reading:
    frame, limit = sitter.detection.frame, profile.file.aspect
    aspect, is_print = frame.width / frame.height, frame == sitter.detection.source.scanned_print
    if profile.file.uncropped and not (frame.is_crop or is_print):
        head = placement(sitter.face, frame, profile)["head_height"]
        if head < profile.geometry.head_height.low:  # not yet cut to size, so any shape will do
            return Reading(aspect, worst=Outcome.PASS)
    # Whole pixels cannot hit a ratio exactly, so the one pixel that rounding costs is allowed.
    slack = _CUTTING_ERROR * aspect if is_print else 1.001 / frame.height
    if -slack < limit.margin(aspect) < 0:
        return Reading(aspect, estimate=min(max(aspect, limit.low), limit.high))
    return Reading(aspect)


def _file_readings(source: Source, rules: FileRules) -> dict[str, Reading]:
    def read(value: float, advice: Advice) -> Reading:
        # A crop mends nothing where the office wants the photo's own file.
        return Reading(value, advice=replace(advice, remedy=Remedy.RESEND) if rules.uncropped else advice)

    def read_file(value: float, advice: Advice) -> Reading:
        return Reading(advice=_NO_FILE) if source.format == "RAW" else read(value, advice)

    readings = {"width": read(source.width, _WIDTH), "height": read(source.height, _HEIGHT)}
    if source.has_border:
        picture = source.picture
        readings["padding"] = read(
            1 - picture.width * picture.height / (source.width * source.height), _BORDER
        )
    if source.format != "RAW" or rules.bytes != Limit():
        readings["bytes"] = read_file(source.byte_count, _BYTES)
    if rules.compression_ratio != Limit():
        ratio = 3 * source.width * source.height / max(source.byte_count, 1)
        readings["compression_ratio"] = read_file(ratio, _COMPRESSION)
    if rules.formats:
        advice = _FORMAT.filled(format=source.format, allowed=" / ".join(rules.formats))
        readings["format_allowed"] = read_file(source.format in rules.formats, advice)
    return readings
