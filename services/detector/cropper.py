"""Cuts a planned frame out of a photo and writes it as a file that prints true."""

import io
import math
from bisect import bisect_left

import cv2
import numpy as np
from PIL import Image

from passframe.common.arrays import Pixels
from passframe.common.crop import CropFormat, CropOptions, WrittenCrop
from passframe.common.crop_plan import plan_crop
from passframe.common.detection import Detection, Frame, Source
from passframe.common.errors import BadInputError
from passframe.common.geometry import Box, Transform
from passframe.common.limit import Limit
from passframe.common.profile import Profile
from passframe.common.profiles import builtin_profile
from passframe.common.view import View
from passframe.services.detector.print_sheet import print_sheet

_PADDING = (128, 128, 128)  # flat mid grey, which nobody can take for the real background
_QUALITY = 95  # near 10:1, inside the 15:1 that ANSI/NIST-ITL allows before the chip
_LOWEST_QUALITY = 50  # below this, JPEG blocks show on a face


def require_croppable(detection: Detection, options: CropOptions) -> None:
    detection.require_face()
    if detection.frame.missing and not (options.pad or options.profile.crop.pad):
        raise BadInputError(
            "NOT_ENOUGH_MARGIN",
            f"The photo lacks the margin around the head: {_missing(detection.frame)} would lie outside it.",
            "Retake it from further back with the head in the middle, or allow padding (--pad).",
        )


def resample(view: View, frame: Frame, source: Source) -> Pixels:
    """Bicubic, after area averaging down to the frame's scale so that fine detail cannot alias."""
    view = view.cut(
        Box.around(frame.transform.inverse.points(Box(-4, -4, frame.width + 8, frame.height + 8).corners))
    )
    view = view.reduced(frame.transform.scale)
    if (shrink := frame.transform.scale / view.transform.scale) < 0.8:
        smaller = cv2.resize(view.pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        view = View(smaller, view.transform.then(Transform.scaling(shrink)))
    pixels = cv2.warpAffine(
        view.pixels,
        view.transform.inverse.then(frame.transform).matrix,
        (frame.width, frame.height),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_CONSTANT if frame.missing else cv2.BORDER_REPLICATE,
        borderValue=_PADDING,
    )
    if frame.missing and source.scanned_print:  # the view reaches past a skewed print
        inside = np.zeros(pixels.shape[:2], np.uint8)
        cv2.fillConvexPoly(inside, frame.transform.points(source.scanned_print.outline).astype(np.int32), 1)
        pixels[inside == 0] = _PADDING
    return pixels


def finish_crop(pixels: Pixels, detection: Detection, options: CropOptions) -> WrittenCrop:
    profile, frame = options.profile, detection.frame
    print_mm = profile.crop.print_mm
    dpi = round(frame.height / print_mm[1] * 25.4) if print_mm else None  # the head's height must print true
    image, size = Image.fromarray(pixels), _allowed_bytes(frame, profile)
    if options.sheet:
        if dpi is None:
            cause = f"The profile {profile.name} has no print size."
            raise BadInputError("NO_PRINT_SIZE", cause, "Choose a document's profile for a print sheet.")
        image, size = print_sheet(image, dpi), Limit()
    elif profile.file.formats and options.format not in profile.file.formats:
        cause = f"The profile {profile.name} does not accept {options.format} files."
        raise BadInputError("FORMAT_NOT_ALLOWED", cause, f"Ask for {profile.file.formats[0]}.")
    content = _fitted(image, options.format, dpi, size)
    warnings = crop_warnings(detection, profile)
    return WrittenCrop(content, *image.size, dpi, warnings, detection)


def _allowed_bytes(frame: Frame, profile: Profile) -> Limit:
    size, most_compressed = profile.file.bytes, profile.file.compression_ratio.max
    if not most_compressed:
        return size
    least = math.ceil(3 * frame.width * frame.height / most_compressed)
    if least > size.high:
        cause = f"The crop needs {least:,} bytes for its compression ratio, and may have {size}."
        raise BadInputError("FILE_SIZE_UNREACHABLE", cause, "Give the profile a smaller crop.")
    return Limit(max(least, size.low), size.max)


def token_image(detection: Detection) -> bytes:
    """The ISO/IEC 19794-5 token frontal image, cut from the closeup. Empty with no face."""
    if detection.face is None or detection.closeup is None:
        return b""
    frame = plan_crop(detection.face, detection.source, builtin_profile("token"))
    return _fitted(
        Image.fromarray(resample(detection.closeup, frame, detection.source)), "JPEG", None, Limit()
    )


def crop_warnings(detection: Detection, profile: Profile) -> tuple[str, ...]:
    frame, eye_distance = detection.frame, detection.require_face().eyes.distance
    warnings = []
    if frame.transform.scale > 1.005:  # less rounds to "1.00 times"
        warnings.append(
            f"The photo lacks the resolution for {frame.width}×{frame.height}: it was enlarged "
            f"{frame.transform.scale:.2f} times."
        )
    if eye_distance < profile.geometry.eye_distance.low:
        scanned = detection.source.scanned_print is not None
        remedy = "Scan the print at 600 dpi." if scanned else "Retake it closer or at a higher resolution."
        warnings.append(
            f"The eyes are {eye_distance:.0f} px apart in the photo, and the rules ask for "
            f"{profile.geometry.eye_distance}. {remedy}"
        )
    if abs(frame.width - frame.height * profile.crop.width / profile.crop.height) > 1:
        warnings.append("The photo lacks the margin for the profile's usual shape, so it keeps its own.")
    if frame.missing:
        warnings.append(f"The photo lacks the margin: {_missing(frame)} is grey padding.")
    if profile.crop.head_height and detection.require_face().landmarks is None:
        warnings.append("The head's size is a guess from the eyes alone. Measure the crop before you use it.")
    if detection.other_faces:
        which = "the marked one" if detection.require_face().marked else "the biggest"
        warnings.append(f"The photo shows more than one face; {which} was cropped.")
    return tuple(warnings)


def _missing(frame: Frame) -> str:
    return f"{max(100 * frame.missing, 0.1):.1f} % of the crop"


def _fitted(image: Image.Image, kind: CropFormat, dpi: int | None, size: Limit) -> bytes:
    """The file at the quality nearest to the usual one that keeps its size inside `size`."""

    def encoded(quality: int) -> bytes:
        file = io.BytesIO()
        # Full colour resolution at the top of the range gives a size floor more to work with.
        subsampling = "4:4:4" if quality > _QUALITY else "4:2:0"
        image.save(
            file, kind, quality=quality, subsampling=subsampling, **({"dpi": (dpi, dpi)} if dpi else {})
        )
        return file.getvalue()

    content = encoded(_QUALITY)
    if kind == "JPEG" and size.margin(len(content)) < 0:
        too_big = len(content) > size.high
        qualities = range(_QUALITY - 1, _LOWEST_QUALITY - 1, -1) if too_big else range(_QUALITY + 1, 101)

        def reaches(quality: int) -> bool:
            length = len(encoded(quality))
            return length <= size.high if too_big else length >= size.low

        content = encoded(qualities[min(bisect_left(qualities, True, key=reaches), len(qualities) - 1)])
    if size.margin(len(content)) < 0:
        cause = f"The crop comes to {len(content):,} bytes at best, and the profile asks for {size}."
        remedy = (
            "Use a sharper, larger photo." if len(content) < size.low else "Use JPEG, or a less noisy photo."
        )
        raise BadInputError("FILE_SIZE_UNREACHABLE", cause, remedy)
    return content
