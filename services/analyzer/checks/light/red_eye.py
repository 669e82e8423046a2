"""Pupils lit red by a flash. The worse eye decides."""

import cv2
import numpy as np

from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.blind_spots import EYES
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.sitter import Sitter

_RED = Advice(
    "red_eyes",
    "Red eyes",
    "Your eyes are red from the flash. Move the flash away from the lens, or brighten the room.",
)
_GREY = Advice(
    "red_eye_in_grey", "Not measured", "Red eyes do not show in a grey photo. Send it in full colour."
)

# Pixels of the aligned face that are searched: round the pupil where it was found, or else the eye's centre.
_PUPIL, _IRIS = (7, 7), (13, 9)
_LEAST_COLOUR = 3  # levels between a pixel's channels; rounding in a colour profile leaves less


@check("Pupils", Part.EYES, {"redness": _RED}, needs=(EYES,), causes=("colour_cast",))
def red_eye(sitter: Sitter, profile: Profile) -> Readings:
    is_grey = np.ptp(sitter.complexion.colours, axis=1).max() < _LEAST_COLOUR
    if is_grey and profile.rule("natural_colour", "saturation").limit.min is not None:  # colour is required
        return _GREY
    face, aligned = sitter.face, sitter.aligned
    eyes = np.array([face.eyes.image_left, face.eyes.image_right])
    pupils = aligned.locate(face.landmarks.irises[:, 0] if face.landmarks else eyes)
    size = _PUPIL if face.landmarks else _IRIS
    both = np.concatenate([cv2.getRectSubPix(aligned.pixels, size, centre) for centre in pupils.tolist()])
    red, green, blue = cv2.blur(both, (3, 3)).reshape(-1, 3).T.astype(np.float32)
    # Brown irises and eyelids are reddish too, but hardly more than the skin is, and they lean to yellow.
    skin = sitter.complexion.skin
    usual = np.clip(skin[0] / max(skin[1], 1), 1.4, 2)
    return {"redness": (red - usual * np.maximum(green, blue) - np.maximum(green - blue, 0)).max()}
