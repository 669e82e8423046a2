"""One part of the face much darker than its mirror image, or than the cheeks.

Every measure is a ratio within the face, so the skin's own tone drops out. Hair and beards are told from
shadow by their grain.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from passframe.common.arrays import Floats, Pixels
from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.blind_spots import EYES, MOUTH
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.complexion import oval
from passframe.services.analyzer.sitter import Sitter

_SHADOW = Advice(
    "face_shadow",
    "Shadow on the face",
    "A shadow lies across your face. Light it evenly from the front and both sides.",
)
_TURNED = Advice(
    "light_not_judged",
    "Head turned",
    "Your head is turned too far to judge the light on it. Face the camera.",
)

_MOST_YAW = 15  # degrees; further round, the two sides are no longer mirror images
_COUNT = 64  # pixels read from each zone
# Skin mirrors the lamps as strongly whatever its tone, so on dark skin a patch of sheen makes a far larger
# ratio. Adding this many levels to both zones evens out the false alarms across FairFace's skin tones.
_SHEEN = 25
# Even light leaves the bridge of the nose this much darker than the forehead, on FairFace's darkest faces.
# Under a fringe the bridge alone can show a brim's shadow, and is allowed less.
_HOLLOW, _HOLLOW_UNDER_FRINGE = 0.15, 0.05

# Each zone's oval, and the grain above which it is taken for hair: about the most that London's skin shows.
_ZONES = (
    ((0.3, -0.62, 0.28, 0.14), 0.02),  # forehead
    ((0.1, -0.2, 0.1, 0.2), 0.06),  # bridge of the nose
    ((0.42, 0.36, 0.18, 0.16), np.inf),  # inner cheek
    ((0.72, 0.42, 0.16, 0.2), 0.045),  # outer cheek
    ((0.62, 0.85, 0.16, 0.22), 0.07),  # lower cheek
    ((0.25, 1.42, 0.22, 0.14), 0.04),  # chin
)
_MOST_GRAIN = np.array([grain for _, grain in _ZONES])


def _indices(shape: tuple[float, float, float, float]) -> NDArray[np.intp]:
    """Of pixels in the left half of the zone, and of their mirror images."""
    inside = oval(*shape)
    width = inside.shape[1]
    rows, columns = np.nonzero(inside[:, : width // 2])
    pick = np.linspace(0, len(rows) - 1, _COUNT).astype(int)
    indices: NDArray[np.intp] = rows[pick] * width + np.array([columns[pick], width - 1 - columns[pick]])
    return indices


_INDICES = np.array([_indices(shape) for shape, _ in _ZONES])
_MOUTH = _indices((0.2, 1.1, 0.25, 0.16))


@check(
    "Light on the face",
    Part.FACE,
    {"sides": _SHADOW, "brow": _SHADOW, "jaw": _SHADOW},
    needs=(EYES, MOUTH),
    causes=("face_covered", "dark_lenses", "hair_over_eyes", "turn_left", "turn_right"),
)
def face_shadow(sitter: Sitter, profile: Profile) -> Readings:
    if abs(sitter.face.pose.yaw or 0) > _MOST_YAW:
        return _TURNED
    red = cv2.extractChannel(sitter.complexion.pixels, 0)  # which blushes and freckles change least
    detail = cv2.absdiff(red, cv2.blur(red, (5, 5)))
    level = _medians(red, _INDICES)
    grain = np.sort(detail.take(_INDICES), kind="stable")[..., 8:-8].mean(axis=2) / level
    bare = grain.max(axis=1) < _MOST_GRAIN
    level += _SHEEN
    # A lamp at one side darkens several zones on the other. One zone alone is more often a lock or a mole.
    against_mirror = np.where(bare[:, None], level / level[:, ::-1], 1).clip(max=1)
    sides = np.sort(against_mirror, axis=0)[:2].mean(axis=0).min()
    # The lighter side over the darker cheek, so that light from one side is not counted again.
    cheek = level[2].min()
    forehead, bridge, *_, chin = np.where(bare, level.max(axis=1) / cheek, 1)
    mouth = (_medians(red, _MOUTH).max() + _SHEEN) / cheek
    return {
        "sides": sides,
        "brow": min(forehead, bridge + (_HOLLOW if bare[0] else _HOLLOW_UNDER_FRINGE)),
        "jaw": max(chin, mouth),  # stubble and a full lower lip darken the chin too, but not the mouth
    }


def _medians(red: Pixels, indices: NDArray[np.intp]) -> Floats:
    """Of each zone's halves; never zero."""
    levels: Floats = np.sort(red.take(indices), kind="stable")[..., _COUNT // 2] + 1.0
    return levels
