"""A light wall, or a white one where the profile asks for that."""

import math

from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.check import Part, Reading, Readings, check
from passframe.services.analyzer.colour import lab
from passframe.services.analyzer.sitter import Sitter
from passframe.services.analyzer.wall import NO_WALL

_LIGHT = Advice(
    "background_not_light",
    "Background not light",
    "Stand before a plain, light background, such as light grey or cream, and light it.",
)
_WHITE = Advice(
    "background_not_white",
    "Background not white",
    "Stand before a plain white or off-white background, and light it.",
)


@check(
    "Background colour",
    Part.FRAME,
    {"lightness": _LIGHT, "chroma": _LIGHT},
    causes=("too_dark", "colour_cast"),
)
def background_colour(sitter: Sitter, profile: Profile) -> Readings:
    if sitter.wall is None:
        return NO_WALL
    lightness, a, b = lab(sitter.wall.colour)
    advice = _WHITE if profile.background == "white" else _LIGHT
    return {
        "lightness": Reading(lightness, advice=advice),
        "chroma": Reading(math.hypot(a, b), advice=advice),
    }
