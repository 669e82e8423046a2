"""Skin of a colour that skin has, under white light."""

import math

import numpy as np

from passframe.common.profile import Profile
from passframe.common.rules import default_rule
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.colour import lab
from passframe.services.analyzer.sitter import Sitter

_GREY = Advice(
    "too_little_colour", "Too little colour", "The photo has too little colour. Send it in full colour."
)
_CAST = Advice(
    "colour_cast",
    "Unnatural colours",
    "The colours are unnatural. Use white light, set the white balance, and use no filter.",
)

_SKIN_BOX = ((5, 5), (25, 35))  # ISO/IEC 29794-5's least and greatest a* and b*
_WALL_SHARE = 0.55  # lets a cream or pale blue wall pass, whatever the eyes show
_SKIN_IN_EYE = 0.2  # the share of the skin's colour that London's eye whites show


@check(
    "Skin colour",
    Part.FACE,
    {"saturation": _GREY, "hue": _CAST, "skin_distance": _CAST, "tint": _CAST},
    causes=("too_dark", "too_bright", "face_covered"),
)
def natural_colour(sitter: Sitter, profile: Profile) -> Readings:
    face, wall = sitter.complexion, sitter.wall
    colours = lab([face.skin, face.eye_white, wall.colour if wall else np.zeros(3)])
    skin, eye, behind = colours[:, 1:]
    saturation = math.hypot(*skin) / (colours[0, 0] + 16)  # as a share, which dark skin and light have alike
    if saturation < default_rule("natural_colour", "saturation").limit.low:  # grey has no hue
        return {"saturation": saturation}
    # A wall may be cream and eyes may be yellowish: only a tint that both share is surely the light's.
    eye -= _SKIN_IN_EYE * skin
    painted = math.hypot(*behind)
    shared = min(_WALL_SHARE * painted, eye @ behind / max(painted, 1))
    return {
        "saturation": saturation,
        "hue": math.degrees(math.atan2(skin[1], skin[0])),
        "skin_distance": math.dist(skin, np.clip(skin, *_SKIN_BOX)),
        "tint": max(shared, 0),
    }
