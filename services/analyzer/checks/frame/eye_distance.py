"""Resolution, as pixels between the eye centres."""

from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice, Remedy
from passframe.services.analyzer.check import Part, Reading, Readings, check
from passframe.services.analyzer.sitter import Sitter

_FEW = Advice(
    "low_resolution",
    "Low resolution",
    "Your face has too few pixels. Move closer, or use a higher resolution.",
)
_COARSE_SCAN = Advice(
    "low_scan_resolution",
    "Scan too coarse",
    "The scan has too few pixels. Scan the print again at 600 dpi.",
    Remedy.RESEND,
)
_MANY = Advice("high_resolution", "Resolution too high", "Scale the photo down.", Remedy.CROP)

_RELATIVE_ERROR = 0.02  # the spread against London's marked eye corners


@check("Resolution", Part.FACE, {"pixels": (_FEW, _MANY)})
def eye_distance(sitter: Sitter, profile: Profile) -> Readings:
    # A crop can lose pixels, but enlarging gains none.
    distance = sitter.face.eyes.distance * min(sitter.detection.frame.transform.scale, 1)
    error = _RELATIVE_ERROR * distance
    coarse_scan = sitter.detection.source.scanned_print and not profile.geometry.eye_distance.nearer_max(
        distance
    )
    advice = _COARSE_SCAN if coarse_scan else None
    return {"pixels": Reading(distance, uncertainty=error, band=error, advice=advice)}
