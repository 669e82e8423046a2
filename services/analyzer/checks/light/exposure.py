"""Too dark or too light.

Dark skin is not under-exposure, so darkness is read from what is light in everyone: the whites of the eyes,
the skin's sheen and the wall. ISO/IEC 29794-5's lower limits on the skin's own luminance are not used.
"""

import numpy as np

from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.colour import LINEAR
from passframe.services.analyzer.sitter import Sitter

_DARK = Advice(
    "too_dark", "Too dark", "The photo is too dark. Add light from the front, or raise the exposure."
)
_LIGHT = Advice(
    "too_bright", "Too bright", "Your face is too bright. Lower the exposure, or move the lamps back."
)

_WALL_TO_EYE = 0.75  # London's eye whites over its light grey wall


@check(
    "Exposure",
    Part.FACE,
    {"highlights": _DARK, "whites": _DARK, "luminance_mean": _LIGHT, "clipped": _LIGHT, "eye_level": _LIGHT},
)
def exposure(sitter: Sitter, profile: Profile) -> Readings:
    face, wall = sitter.complexion, sitter.wall
    white = float(face.eye_white.mean())
    return {
        "highlights": face.white,
        "whites": max(white, face.levels.at(0.5), _WALL_TO_EYE * wall.colour.max() if wall else 0),
        "luminance_mean": float(face.levels.shares @ LINEAR),
        "clipped": float(np.mean(face.colours[:, 0] >= 253)),
        "eye_level": (2 * white + face.black) / 3,
    }
