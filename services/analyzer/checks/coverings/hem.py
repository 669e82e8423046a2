"""A black band or scarf worn at the hairline, which the networks take for black hair.

Hair thins out towards the forehead and has a sheen. Cloth ends at a hem, all the way round, and is matt.
"""

import cv2
import numpy as np

from passframe.services.analyzer.checks.coverings.regions import OUTSIDE
from passframe.services.analyzer.sitter import Sitter

# Rays from between the brows to past any hairline, from temple to temple. Lengths are in eye distances.
_ANGLES = np.radians(np.linspace(-80, 80, 32))[:, None]
_RADII = np.arange(0.65, 1.85, 1 / 80)
_RAYS = np.stack([0.85 * np.sin(_ANGLES) * _RADII, -0.15 - np.cos(_ANGLES) * _RADII], axis=2)
_FOREHEAD = np.s_[10:22, :8]  # of the rays
# Steps along a ray: of skin, between skin and cloth, and of cloth.
_INSIDE, _EDGE, _BEYOND = 5, 4, 7
# These three were chosen on one woman's headband, against the hair of 900 training and calibration heads.
_BLACKNESS = 3  # the light beyond the edge counts this many times against it
_GAPS = 0.15  # share of the rays that may show hair
_FLOOR = 20  # levels; keeps a dim forehead from magnifying the step


def hem(sitter: Sitter) -> float:
    """The step from skin to black that nearly every ray meets, as a share of the forehead's level."""
    to_closeup = sitter.face.eyes.levelling().inverse.then(sitter.closeup.transform)
    places = to_closeup.points(_RAYS.reshape(-1, 2)).astype(np.float32).reshape(_RAYS.shape)
    x, y = cv2.split(places)
    rays = cv2.remap(sitter.closeup.pixels, x, y, cv2.INTER_LINEAR, borderValue=(OUTSIDE,) * 3)
    grey = cv2.cvtColor(rays, cv2.COLOR_RGB2GRAY).astype(np.float32)
    skin = float(np.median(grey[_FOREHEAD])) + _FLOOR
    inside = cv2.erode(grey, np.ones((1, _INSIDE), np.uint8), anchor=(_INSIDE - 1, 0))
    beyond = cv2.dilate(grey, np.ones((1, _BEYOND), np.uint8), anchor=(0, 0))
    steps = np.minimum(inside[:, : -_EDGE - _BEYOND], skin) - _BLACKNESS * beyond[:, _EDGE:-_BEYOND]
    return float(np.sort(steps.max(axis=1))[int(_GAPS * len(steps))]) / skin
