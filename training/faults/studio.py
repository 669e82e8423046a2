"""Moves a person from a snapshot to a studio's plain wall."""

import cv2
import numpy as np

from passframe.common.arrays import Floats, Pixels
from training.faults.canvas import blended, to_pixels

# A wall is smooth if nine tenths of it stray less than this share from their surroundings. Judgement.
_SMOOTH = 0.06
_DARKEST = 70  # levels; against a darker wall, stray hair is lighter than the wall, or lost


def before_plain_wall(pixels: Pixels, person: Floats, level: float, reach: float) -> Pixels:
    """`person` is 1 on the person and 0 on the wall, whose own colour is averaged over `reach` pixels.

    A smooth wall is divided out, which keeps stray hair. Any other is painted over.
    """
    wall = 1 - person
    sure = (wall > 0.9).astype(np.float32)
    if not sure.any():
        return blended(pixels, round(level), wall)
    window = (2 * round(reach) + 1,) * 2
    weight = cv2.blur(sure, window)[..., None]
    own = (cv2.blur(pixels * sure[..., None], window) + 1e-3 * level) / (weight + 1e-3)
    ratio = pixels / np.maximum(own, 1)
    smooth = np.quantile(abs(ratio[sure > 0] - 1), 0.9) < _SMOOTH and own[sure > 0].mean() > _DARKEST
    return blended(pixels, to_pixels(level * ratio) if smooth else round(level), wall)
