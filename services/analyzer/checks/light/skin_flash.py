"""Spots where a lamp's reflection turns the skin nearly white."""

import cv2
import numpy as np

from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.blind_spots import EYES, MOUTH
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.colour import Levels
from passframe.services.analyzer.complexion import oval
from passframe.services.analyzer.sitter import Sitter

_SHINE = Advice(
    "skin_shine",
    "Shine on the skin",
    "The flash shines on your skin. Soften or bounce the light, and dab your face dry.",
)

# Without the eyes and spectacles, which have their own checks, or the teeth.
_SKIN = (oval(0, 0.3, 0.88, 1.3) & ~oval(0.52, 0, 0.4, 0.26) & ~oval(0, 1.05, 0.5, 0.2)).view(np.uint8)
_SPOT = np.ones((5, 5), np.uint8)  # an eighth of the eye distance: a smaller glint hides nothing
_LEAST_ROOM = 70  # levels; keeps skin that is itself near white from magnifying its sheen


@check(
    "Skin reflections",
    Part.FACE,
    {"whiteness": _SHINE},
    needs=(EYES, MOUTH),
    causes=("too_bright", "face_covered"),
)
def skin_flash(sitter: Sitter, profile: Profile) -> Readings:
    face = sitter.complexion
    red, green, blue = cv2.split(face.pixels)
    white = cv2.min(cv2.min(red, green), blue)
    skin = Levels(white[_SKIN.view(np.bool_)]).at(0.5)
    peak = cv2.minMaxLoc(cv2.erode(white, _SPOT), _SKIN)[1]
    return {"whiteness": (peak - skin) / max(255 - skin, _LEAST_ROOM)}
