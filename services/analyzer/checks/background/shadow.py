"""The head's shadow: wall that is darker next to the head than it is where fully lit.

The person mask often takes a shadow for part of the head. So the wall is also sought inside that mask,
by its hue and its smoothness.
"""

import numpy as np

from passframe.common.arrays import Mask
from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.sitter import Sitter
from passframe.services.analyzer.wall import NO_WALL, Wall

_SHADOW = Advice(
    "background_shadow",
    "Shadow behind the head",
    "There is a shadow behind your head. Stand further from the wall, or light the wall.",
)

_NEAR = 0.3  # eye distances from the person
_AREA = 0.15  # square eye distances that must lie this deep in shadow
_DARKEST = 0.22  # of the way from black to the lit wall; anything darker may be black hair
_HUE = 4  # levels of chroma
_GRAIN = 0.6  # levels, beyond the camera's noise


@check("Light on the background", Part.FRAME, {"depth": _SHADOW}, causes=("background_not_plain",))
def background_shadow(sitter: Sitter, profile: Profile) -> Readings:
    wall = sitter.wall
    if wall is None:
        return NO_WALL
    lit = max(wall.levels.at(0.9), 1)
    x, y = abs(wall.place.real), wall.place.imag
    shown = wall.mask if wall.outlined else np.zeros_like(wall.mask)
    like_wall = _like_wall(wall, sitter.complexion.black, lit)
    # A scarf or hair of the wall's hue also lies on the head, where no wall can be.
    on_head = (x < 0.7) & (y < -0.85) & (y > -1.25)
    if wall.area(like_wall & on_head) < 0.3 * wall.area(on_head):
        beside = (np.hypot(x / 1.1, np.minimum(y, 0) / 1.5) > 1) & (y < 1.6)
        shown = shown | (like_wall & beside & wall.framed)
    levels = np.sort(wall.grey[shown & (wall.gap < _NEAR)], kind="stable")
    count = int(_AREA * wall.scale**2)
    if len(levels) <= count:
        return NO_WALL
    return {"depth": max(1 - levels[count] / lit, 0)}


def _like_wall(wall: Wall, black: float, lit: int) -> Mask:
    """Smooth, and of the colour that the wall would have in less light."""
    smooth = wall.grain < _GRAIN + 1.5 * wall.grain[wall.mask].mean()
    found: Mask = smooth & (wall.grey > black + _DARKEST * (lit - black))
    share = wall.grey / np.float32(max(wall.colour_ycc[0], 1))
    for channel in (1, 2):
        found &= abs(wall.ycc[..., channel] - (128 + share * float(wall.colour_ycc[channel] - 128))) < _HUE
    return found
