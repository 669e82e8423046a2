"""Closed eyes, open mouths, looking away, and tilted or turned heads."""

import cv2
import numpy as np
from numpy.random import Generator

from passframe.common.arrays import Floats, Pixels
from passframe.common.detection import Detection
from training.faults import eyes, head, mouths
from training.faults.fault import Fault

SHUTTINGS = (eyes.lid_drawn_down, eyes.lid_painted)
OPENINGS = (mouths.jaw_dropped, mouths.teeth_shown, mouths.oval_painted)
TURNINGS = (eyes.eyeball_warped, eyes.iris_repainted, eyes.lids_following)


def glance(rng: Generator, least: float = 10, most: float = 25) -> Floats:
    """Degrees to the right and up, in any direction; most glances go sideways."""
    direction = rng.normal(0, (1, 0.5))
    degrees: Floats = rng.uniform(least, most) * direction / np.linalg.norm(direction)
    return degrees


def closing_eyes(rng: Generator) -> list[int]:
    """Both, but for a quarter that are winks."""
    return [int(rng.integers(2))] if rng.random() < 0.25 else [0, 1]


def _shut(way: eyes.Shutting, held_out: bool) -> Fault:
    def spoil(pixels: Pixels, detection: Detection, rng: Generator) -> Pixels:
        return eyes.shut(pixels, detection.require_face(), way, closing_eyes(rng), rng)

    return Fault("eyes_open", way.__name__.replace("_", " "), held_out, spoil)


def _opened(way: mouths.Opening, held_out: bool) -> Fault:
    def spoil(pixels: Pixels, detection: Detection, rng: Generator) -> Pixels:
        return mouths.open_mouth(pixels, detection.require_face(), way, rng)

    return Fault("mouth_closed", way.__name__.replace("_", " "), held_out, spoil)


def _turned(way: eyes.Turning, held_out: bool) -> Fault:
    def spoil(pixels: Pixels, detection: Detection, rng: Generator) -> Pixels:
        return eyes.turn(pixels, detection.require_face(), way, glance(rng))

    return Fault("gaze", way.__name__.replace("_", " "), held_out, spoil)


def _tilted(pixels: Pixels, detection: Detection, rng: Generator) -> Pixels:
    line = detection.require_face().eyes
    turn = cv2.getRotationMatrix2D(line.midpoint, line.roll + rng.choice([-1, 1]) * rng.uniform(11, 30), 1)
    return cv2.warpAffine(pixels, turn, pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def _turned_away(pixels: Pixels, detection: Detection, rng: Generator) -> Pixels:
    """Further than any turn that training makes."""
    return head.retaken(pixels, detection.require_face(), *glance(rng, least=20, most=30))


FAULTS: list[Fault] = [
    *(_shut(way, held_out=False) for way in SHUTTINGS),
    *(_shut(way, held_out=True) for way in (eyes.lids_squeezed, eyes.cheek_cloned)),
    *(_opened(way, held_out=False) for way in OPENINGS),
    _opened(mouths.lips_parted, held_out=True),
    *(_turned(way, held_out=False) for way in TURNINGS),
    _turned(eyes.eyeball_slid, held_out=True),
    Fault("frontal_pose", "tilted", True, _tilted),
    Fault("frontal_pose", "turned", True, _turned_away),
]
