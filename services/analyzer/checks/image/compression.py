"""Heavy lossy coding, read from the file where it says so and from the pixels where it no longer does."""

import cv2
import numpy as np

from passframe.common.profile import Profile
from passframe.common.rules import default_rule
from passframe.services.analyzer.advice import Advice, Remedy
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.checks.image.grid import bends, patches, periodicity
from passframe.services.analyzer.colour import Levels
from passframe.services.analyzer.sitter import Sitter

_HARD = Advice(
    "over_compressed",
    "Compressed too hard",
    "The photo is compressed too hard. Send the camera's original, and save it at high quality.",
    Remedy.RESEND,
)

_LOSSY_WITHOUT_TABLES = ("JPEG2000", "WEBP", "HEIF", "AVIF")


@check(
    "Compression", Part.FRAME, {"banding": _HARD, "blocks": _HARD, "jpeg_step": _HARD, "face_bytes": _HARD}
)
def compression(sitter: Sitter, profile: Profile) -> Readings:
    source = sitter.detection.source
    # A chip's JPEG 2000 flattens colours and has a grid of its own, so only its bytes can speak for it.
    readings = {} if source.format == "JPEG2000" else _traces_of_jpeg(sitter)
    if len(source.quantisation) == 64:
        readings["jpeg_step"] = float(np.reshape(source.quantisation, (8, 8))[:3, :3].mean())
    elif source.format in _LOSSY_WITHOUT_TABLES:
        area = source.picture.width * source.picture.height  # the blank page round a print costs few bytes
        readings["face_bytes"] = source.byte_count * sitter.face.eyes.distance**2 / area
    return readings


def _traces_of_jpeg(sitter: Sitter) -> dict[str, float]:
    # Coarse JPEG rounds colours to a few values, and neither resaving nor resizing fills the gaps.
    # A flat-coloured scarf leaves gaps too, so the blocks must also show.
    _, red, blue = cv2.split(cv2.cvtColor(sitter.complexion.colours[None], cv2.COLOR_RGB2YCrCb))
    banding = _gaps(Levels(red)) + _gaps(Levels(blue))
    if default_rule("compression", "banding").passes(banding):
        return {"banding": banding}
    return {"blocks": sum(periodicity(np.minimum(bends(patch), 8)) for patch in patches(sitter)) / 2}


def _gaps(levels: Levels) -> float:
    """How much water the histogram would hold in its deep gaps: none if it has one hump or shallow dips."""
    shares = levels.shares
    rim = np.minimum(np.maximum.accumulate(shares), np.maximum.accumulate(shares[::-1])[::-1])
    return float(np.maximum(rim - 4 * shares, 0).sum())
