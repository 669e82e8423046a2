"""Draws lines and spots finer than the network's pixels."""

import cv2
import numpy as np

from passframe.common.arrays import Floats, Pixels
from passframe.services.analyzer.checks.image.marks import SIZE
from training.faults.canvas import Rng

FINE = 4  # drawings are this much larger than the picture: 128 px between the eyes
EXTENT = np.array(SIZE) * FINE


def blank() -> Pixels:
    return np.zeros(EXTENT[::-1], np.uint8)


def line(points: Floats, width: int) -> Pixels:
    return cv2.polylines(blank(), [points.astype(np.int32)], False, (255,), width)


def cover_of(drawing: Pixels, rng: Rng) -> Floats:
    """How thickly the drawing covers each pixel of the picture."""
    cover = cv2.resize(drawing, SIZE, interpolation=cv2.INTER_AREA) / np.float32(255)
    if rng.random() < 0.3:  # a pen skips, and a crack comes and goes
        cover *= cv2.resize(rng.uniform(0.4, 1.3, (16, 14)).astype(np.float32), SIZE).clip(0, 1)
    return cv2.GaussianBlur(cover, (5, 5), rng.uniform(0.2, 0.65))
