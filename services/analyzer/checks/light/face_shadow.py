"""One part of the face much darker than its mirror image, or than the cheeks.

Every measure is a ratio within the face, so the skin's own tone drops out. Hair and beards are told from
shadow by their grain.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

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
    level = np.sort(red.take(_INDICES), kind="stable")[..., _COUNT // 2] + 1.0
    grain = np.sort(detail.take(_INDICES), kind="stable")[..., 8:-8].mean(axis=2) / level
    bare = grain.max(axis=1) < _MOST_GRAIN
    darker, lighter = level.min(axis=1), level.max(axis=1)
    # The lighter side over the darker cheek, so that light from one side is not counted again.
    forehead, bridge, _, _, lower_cheek, chin = np.where(bare, lighter / darker[2], 1)
    return {
        "sides": (darker / lighter)[bare].min(),
        "brow": min(forehead, bridge),
        "jaw": min(chin, lower_cheek + 0.1),  # a beard's shade lies deepest on the lower cheeks
    }
