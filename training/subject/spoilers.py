"""The faults that training makes, each on photos that are known to be free of it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from numpy.random import Generator

from passframe.common.arrays import Pixels
from passframe.common.face import Face
from training.faults import brows, eyes, head, mouths
from training.faults.subject import OPENINGS, SHUTTINGS, TURNINGS, closing_eyes, glance
from training.subject.truth import AT_CAMERA, OPEN_EYES, RELAXED_BROWS, UNDISTORTED, Truth

Way = TypeVar("Way")
Spoiled = tuple[Pixels, Truth]

_LIDS_LOWERED = 8  # degrees of looking down, past which an eye is no longer plainly open
_WIDEST_TURN, _WIDEST_STRETCH = 14, 1.3
_NEAREST_CM, _FARTHEST_CM = 16, 45


@dataclass(frozen=True)
class Spoiler:
    spoil: Callable[[Pixels, Face, Generator], Spoiled]
    needs: Truth
    share: float  # of the photos that meet the need. Studio photos are few, and all get every fault.
    shares: Mapping[str, float] = field(default_factory=dict)  # for sets with a share of their own


def _any_of(ways: Sequence[Way], rng: Generator) -> Way:
    return ways[rng.integers(len(ways))]


def _glancing(pixels: Pixels, face: Face, rng: Generator) -> Spoiled:
    across, up = degrees = glance(rng, least=3)
    truth = {"gaze_across": across, "gaze_up": up} | (OPEN_EYES if up > -_LIDS_LOWERED else {})
    return eyes.turn(pixels, face, _any_of(TURNINGS, rng), degrees), truth


def _blinking(pixels: Pixels, face: Face, rng: Generator) -> Spoiled:
    sides = closing_eyes(rng)
    shut = eyes.shut(pixels, face, _any_of(SHUTTINGS, rng), sides, rng)
    return shut, {"left_eye": 0 in sides, "right_eye": 1 in sides}


def _gaping(pixels: Pixels, face: Face, rng: Generator) -> Spoiled:
    return mouths.open_mouth(pixels, face, _any_of(OPENINGS, rng), rng), {"mouth": 1}


def _frowning(pixels: Pixels, face: Face, rng: Generator) -> Spoiled:
    return brows.move_brows(pixels, face, brows.frowning, rng), {"frown": 1}


def _surprised(pixels: Pixels, face: Face, rng: Generator) -> Spoiled:
    way = _any_of((brows.raised, brows.frightened), rng)
    return brows.move_brows(pixels, face, way, rng), {"raised_brows": 1}


def _turned(pixels: Pixels, face: Face, rng: Generator) -> Spoiled:
    yaw, pitch = rng.uniform(-_WIDEST_TURN, _WIDEST_TURN, 2)
    return head.retaken(pixels, face, yaw, pitch), {"yaw": yaw, "pitch": pitch}


def _near(pixels: Pixels, face: Face, rng: Generator) -> Spoiled:
    nearness = rng.uniform(100 / _FARTHEST_CM, 100 / _NEAREST_CM)
    return head.retaken(pixels, face, distance_cm=100 / nearness), {"nearness": nearness}


def _stretched(pixels: Pixels, face: Face, rng: Generator) -> Spoiled:
    stretch = rng.choice([-1, 1]) * rng.uniform(0.25, 1) * math.log(_WIDEST_STRETCH)
    return head.stretched(pixels, math.exp(stretch)), {"stretch": stretch}


_RESTING = RELAXED_BROWS | {"smile": 0}
SPOILERS = {
    "glancing": Spoiler(_glancing, AT_CAMERA, 1),
    "blinking": Spoiler(_blinking, OPEN_EYES, 0.3),
    "gaping": Spoiler(_gaping, {"mouth": 0}, 0.3),
    "frowning": Spoiler(_frowning, _RESTING, 1),
    "surprised": Spoiler(_surprised, _RESTING, 0.8),
    "turned": Spoiler(_turned, _RESTING, 0.6),
    "near": Spoiler(_near, UNDISTORTED, 0.1, {"generated": 0.6, "congress_pairs": 0.6}),
    "stretched": Spoiler(_stretched, UNDISTORTED, 0.2, {"generated": 0.8, "congress_pairs": 0.8}),
}
