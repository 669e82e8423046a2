"""Blur, as the face's fine detail over its coarse detail, in the direction where least is left.

The ratio owes nothing to exposure or skin tone. An enlargement of a small photo reads as blurred.
"""

import cv2
import numpy as np

from passframe.common.arrays import Floats
from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.sitter import Sitter

_BLURRED = Advice(
    "blurred",
    "Blurred",
    "Your face is blurred. Focus on the eyes, keep still, and send the original, not an enlargement.",
)

_FEATURES = np.s_[76:212, 52:172]  # of the aligned face: brows to mouth
_COARSE = 3  # steps
# Each direction's step, and the weight that makes London's photos read alike in all four.
_DIRECTIONS = {(0, 1): 1.55, (1, 0): 1.55, (1, 1): 1.0, (1, -1): 1.0}
_STEPS = [(count * down, count * right) for count in (1, _COARSE) for down, right in _DIRECTIONS]
_NOISE_TO_EDGE = 5  # Gaussian noise: its 97th percentile over its 30th, less a tenth for the skin's grain


@check(
    "Sharpness",
    Part.FRAME,
    {"detail": _BLURRED},
    causes=("low_resolution", "too_dark", "pixelated", "over_compressed"),
)
def sharpness(sitter: Sitter, profile: Profile) -> Readings:
    bends = _bends(cv2.GaussianBlur(sitter.grey[_FEATURES].astype(np.float32), (3, 3), 0.6))
    edges, noise = _quantiles(bends, 0.97), _quantiles(bends[:, ::4], 0.3)
    fine, coarse = np.sqrt(np.maximum(edges**2 - (_NOISE_TO_EDGE * noise) ** 2, 0)).reshape(2, -1)
    # However smooth a picture is, its bend over one step is a ninth of that over three.
    detail = (fine / np.maximum(coarse, 1) - _COARSE**-2) * list(_DIRECTIONS.values())
    return {"detail": max(detail.min(), 0)}


def _bends(grey: Floats) -> Floats:
    """For each step, the size of the second differences at every other pixel."""
    height, width = ((side - 2 * _COARSE) // 2 for side in grey.shape)
    phases = grey.reshape(-1, 2, grey.shape[1] // 2, 2).transpose(1, 3, 0, 2).copy()  # for unbroken rows

    def shifted(down: int, right: int) -> Floats:
        (top, row), (left, column) = divmod(_COARSE + down, 2), divmod(_COARSE + right, 2)
        return phases[row, column, top : top + height, left : left + width]

    twice = 2 * shifted(0, 0)
    return np.array([cv2.absdiff(cv2.add(shifted(y, x), shifted(-y, -x)), twice).ravel() for y, x in _STEPS])


def _quantiles(rows: Floats, share: float) -> Floats:
    place = int(share * rows.shape[1])
    return np.partition(rows, place)[:, place]
