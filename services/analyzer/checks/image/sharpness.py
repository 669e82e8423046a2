"""Blur, as the face's fine detail over its coarse detail, in the direction where least is left.

The ratio owes nothing to exposure or skin tone. An enlargement of a small photo reads as blurred.
"""

import math

import cv2
import numpy as np

from passframe.common.arrays import Floats
from passframe.common.geometry import Box, Point
from passframe.common.profile import Profile
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.sitter import Sitter

_BLURRED = Advice(
    "blurred",
    "Blurred",
    "Your face is blurred. Focus on the eyes, keep still, and send the original, not an enlargement.",
)

# Every face is read at the token image's scale, so a photo and its crops read alike. One that has few
# more pixels than that is read as it is, since resampling by so little would itself blur it.
_EYE_DISTANCE, _RESAMPLED_FROM = 60, 70
_MIDDLE, _SIDE = Point(0, 0.45), 1.9  # in eye distances: brows to mouth
# Each direction's step, and the ratio that it reads beyond the others on London's photos.
_DIRECTIONS = {(0, 1): 0.0, (1, 0): 0.0, (1, 1): 0.02, (1, -1): 0.02}
_REACH = 2  # steps in a coarse difference
_CURVE = np.array([1, -2, 1], np.float32)
_NOISE_GAIN = 6 * 0.6745  # from the deviation of white noise to its median size after `_CURVE` both ways
_LEAST_DETAIL = 4  # square levels; rounding alone leaves about that much


@check(
    "Sharpness",
    Part.FRAME,
    {"detail": _BLURRED},
    causes=("low_resolution", "too_dark", "pixelated", "over_compressed"),
)
def sharpness(sitter: Sitter, profile: Profile) -> Readings:
    grey = _features(sitter)
    if min(grey.shape) <= 2 * _REACH:
        return {"detail": 0}
    finest = cv2.sepFilter2D(grey, -1, _CURVE, _CURVE)[::2, ::2]
    noise = (float(np.median(abs(finest))) / _NOISE_GAIN) ** 2
    detail = min(_detail(grey, step, noise) - excess for step, excess in _DIRECTIONS.items())
    return {"detail": max(detail, 0)}


def _features(sitter: Sitter) -> Floats:
    """In grey, and not turned: a warp would blur them by an amount that depends on the photo's size."""
    eyes = sitter.face.eyes
    view = sitter.closeup.cut(Box.square(eyes.levelling().inverse.point(_MIDDLE), _SIDE * eyes.distance))
    grey = cv2.cvtColor(view.pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    distance = eyes.distance * view.transform.scale
    if distance < _RESAMPLED_FROM:
        return grey
    size = [math.ceil(side * _EYE_DISTANCE / distance) for side in view.size]
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


def _detail(grey: Floats, step: tuple[int, int], noise: float) -> float:
    """The slope of the second difference over one step against that over two, less a smooth picture's 1/4.

    White noise of variance `noise` adds 4 times that to their product, and 6 times to the coarse one's power.
    """
    fine, coarse = (_second_difference(grey, count * step[0], count * step[1]) for count in (1, _REACH))
    product = float(fine @ coarse) / len(fine) - 4 * noise
    power = float(coarse @ coarse) / len(fine) - 6 * noise
    # Where noise outweighs the face, the ratio is of two small errors: the floor takes it to zero.
    return (product - power / 4) / max(power, 12 * noise, _LEAST_DETAIL)


def _second_difference(grey: Floats, down: int, right: int) -> Floats:
    height, width = (side - 2 * _REACH for side in grey.shape)

    def shifted(sign: int) -> Floats:
        top, left = _REACH + sign * down, _REACH + sign * right
        return grey[top : top + height, left : left + width]

    return cv2.scaleAdd(shifted(0), -2, cv2.add(shifted(1), shifted(-1))).ravel()
