"""What belongs to the sitter and looks like ink. It is drawn as marks are, so that only its shape tells."""

import cv2
import numpy as np

from passframe.common.arrays import Pixels
from passframe.services.analyzer.checks.image.marks import EYE_MIDPOINT, SCALE
from training.faults.canvas import Rng, blended, to_pixels
from training.marks.portraits import Portrait
from training.marks.strokes import FINE, blank, cover_of

_UNIT = SCALE * FINE  # an eye distance, in a drawing
_ORIGIN = complex(*EYE_MIDPOINT) * FINE
_STEPS = np.linspace(0, 1, 12)


def stray_hair(pixels: Pixels, portrait: Portrait, rng: Rng) -> Pixels:
    """Wisps and locks that leave the head for the wall, or fall from the hairline over the face."""
    rows, columns = np.nonzero((portrait.person > 100) & (portrait.person < 220))
    drawing, curl = blank(), rng.uniform(0.03, 0.5)
    for _ in range(rng.integers(1, 9)):
        if len(rows) and rng.random() < 0.7:
            edge = rng.integers(len(rows))
            root = 0.95 * (complex(columns[edge], rows[edge]) * FINE - _ORIGIN)
            heading = np.angle(root) + rng.normal(0, 0.8)
        else:
            root = 1.1 * _UNIT * np.exp(1j * rng.uniform(-np.pi, 0))
            heading = rng.normal(np.pi / 2, 0.5)
        count = rng.choice([1, 1, 2, 4, 7, 12])  # the strands of one lock
        turns = heading + rng.normal(0, curl, len(_STEPS)).cumsum() + rng.normal(0, 0.2, (count, 1))
        turns = turns + rng.normal(0, curl / 2, turns.shape).cumsum(axis=1)
        steps = np.exp(1j * turns) + 1j * rng.uniform(0, 3) * _STEPS
        reach = _UNIT * rng.uniform(0.2, 1) * rng.uniform(0.5, 1.3, (count, 1)) / len(_STEPS)
        paths = _ORIGIN + root + (steps / abs(steps)).cumsum(axis=1) * reach
        points = np.stack([paths.real, paths.imag], axis=2).astype(np.int32)
        shade = (int(rng.integers(150, 256)),)
        cv2.polylines(drawing, list(points), False, shade)
        if rng.random() < 0.4:  # hairs cling together near the root, so a lock tapers
            cv2.polylines(drawing, list(points[:2, : rng.integers(4, 9)]), False, shade, 2)
    return blended(pixels, to_pixels(portrait.hair * rng.uniform(0.5, 1.2)), cover_of(drawing, rng))


def blemishes(pixels: Pixels, portrait: Portrait, rng: Rng) -> Pixels:
    """Moles up to 6 mm across, freckles, spots and their scars."""
    count, largest, tint = [
        (rng.integers(1, 5), 7, np.array([0.3, 0.24, 0.22])),
        (rng.integers(5, 50), 3, np.array([0.6, 0.5, 0.42])),
        (rng.integers(3, 25), 6, np.array([0.88, 0.62, 0.62])),
    ][rng.integers(3)]
    drawing = blank()
    places = (_ORIGIN.real, _ORIGIN.imag) + _UNIT * rng.uniform((-0.9, -0.9), (0.9, 1.8), (count, 2))
    for place in places.astype(int).tolist():
        cv2.circle(drawing, place, int(rng.integers(1, largest)), (int(rng.integers(140, 256)),), -1)
    cover = cover_of(drawing, rng) * (portrait.person > 200)
    return blended(pixels, to_pixels(pixels * tint.astype(np.float32)), cover)


def bindi(pixels: Pixels, portrait: Portrait, rng: Rng) -> Pixels:
    """A dot or an upright stroke between the brows is worn, not inked."""
    centre = (_ORIGIN.real, _ORIGIN.imag) + _UNIT * rng.uniform((-0.04, -0.6), (0.04, -0.2))
    width = int(rng.integers(3, 12))
    height = width if rng.random() < 0.7 else int(rng.integers(10, 24))
    drawing = cv2.ellipse(blank(), centre.astype(int).tolist(), (width, height), 0, 0, 360, (255,), -1)
    return blended(pixels, rng.integers((20, 0, 0), (220, 50, 50)), cover_of(drawing, rng))


# Each, and the share of pictures that get it.
LOOKALIKES = {stray_hair: 0.4, blemishes: 0.25, bindi: 0.06}
