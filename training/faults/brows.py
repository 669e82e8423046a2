"""Ways of frowning and of raising the brows, after the action units of Ekman and Friesen."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from passframe.common.arrays import Floats, Pixels
from passframe.common.face import Face
from passframe.common.geometry import Box
from training.faults.feature_frame import FeatureFrame, restack

_TOP_EDGE = [70, 63, 105, 66, 107, 336, 296, 334, 293, 300]
_BOTTOM_EDGE = [46, 53, 52, 65, 55, 285, 295, 282, 283, 276]
_HAIRLINE, _CHEEKS = -1.05, 0.35  # nothing moves past these


class Brows(FeatureFrame):
    """The upper face, in eye distances from the eyes' midpoint."""

    def __init__(self, photo: Pixels, face: Face) -> None:
        assert face.landmarks is not None
        mesh, lids = face.landmarks.mesh, face.landmarks.lids
        eyes = np.array([face.eyes.image_left, face.eyes.image_right])
        super().__init__(photo, eyes, Box(-1.15, _HAIRLINE, 2.3, _CHEEKS - _HAIRLINE))
        self.upper_lid = self.curve(lids[:, [0, 8, *range(9, 16)]].reshape(-1, 2))
        self.lower_lid = np.maximum(self.curve(lids[:, :9].reshape(-1, 2)), self.upper_lid)
        self.bottom = np.minimum(self.curve(mesh[_BOTTOM_EDGE]), self.upper_lid - 0.06)
        self.top = np.minimum(self.curve(mesh[_TOP_EDGE]), self.bottom - 0.06)
        self.lines = np.zeros_like(self.u)  # how much darker the skin becomes

    def move(self, inner: float, outer: float, inwards: float, opening: float) -> None:
        """Lower the brows' two ends, draw them together, and widen the eyes by a share of their gap."""
        drop = np.interp(np.abs(self.u), (0, 0.22, 0.7, 1.1), (0.8 * inner, inner, outer, 0))
        drop = np.minimum(drop, 0.8 * (self.upper_lid - self.bottom))
        widening = opening * (self.lower_lid - self.upper_lid)
        hairline, cheeks = np.full_like(self.u, _HAIRLINE), np.full_like(self.u, _CHEEKS)
        lids = [self.upper_lid - 0.7 * widening, self.lower_lid + 0.3 * widening]
        v = restack(
            self.v,
            [hairline, self.top, self.bottom, self.upper_lid, self.lower_lid, cheeks],
            [hairline, self.top + drop, np.minimum(self.bottom + drop, lids[0] - 0.01), *lids, cheeks],
        )
        near = _bell(self.u, 0.6) * _bell(v - self.bottom + 0.08, 0.2)
        self.paint(self.sample(self.u + inwards * np.tanh(self.u / 0.12) * near, v))

    def furrow(self, across: Floats, along: Floats, depth: float, width: float) -> None:
        """A dark line where `across` is zero, with a lighter fold to each side."""
        self.lines += depth * along * (_bell(across, width) - 0.3 * _bell(across, 3 * width))

    def commit(self) -> None:
        self.paint(self.pixels * (1 - self.lines[..., None] * (0.9, 1.05, 1.1)))  # furrows are redder
        super().commit()


Movement = Callable[[Brows, Generator], None]


def move_brows(pixels: Pixels, face: Face, way: Movement, rng: Generator) -> Pixels:
    pixels = pixels.copy()
    brows = Brows(pixels, face)
    way(brows, rng)
    brows.commit()
    return pixels


def frowning(brows: Brows, rng: Generator) -> None:
    """Unit 4, often with the lids tightened: the inner ends come down 4 to 8 mm."""
    inner = rng.uniform(0.065, 0.125)
    brows.move(inner, inner * rng.uniform(0, 0.5), rng.uniform(0.03, 0.08), rng.uniform(-0.35, 0.05))
    _glabellar_lines(brows, rng)


def raised(brows: Brows, rng: Generator) -> None:
    """Units 1, 2 and 5, as in surprise: the brows rise 6 to 10 mm."""
    rise = rng.uniform(0.09, 0.16)
    brows.move(-rise, -rise * rng.uniform(0.7, 1.1), 0, rng.uniform(0.1, 0.45))
    _forehead_lines(brows, rng, reach=rng.uniform(0.55, 0.8))


def frightened(brows: Brows, rng: Generator) -> None:
    """Units 1, 4 and 5: the inner ends rise and draw together, over staring eyes."""
    rise = rng.uniform(0.07, 0.13)
    brows.move(-rise, -rise * rng.uniform(0, 0.6), rng.uniform(0.01, 0.05), rng.uniform(0.25, 0.55))
    _forehead_lines(brows, rng, reach=rng.uniform(0.3, 0.6))


def _glabellar_lines(brows: Brows, rng: Generator) -> None:
    height = brows.v + rng.uniform(0.2, 0.3)
    apart, bow = rng.uniform(0.04, 0.1), rng.uniform(-0.5, 1.5)
    for side in (-1, 1):
        across = brows.u - side * (apart + bow * height**2) - rng.normal(0, 0.1) * height
        along = _bell(height, rng.uniform(0.08, 0.16))
        brows.furrow(across, along, rng.uniform(0.1, 0.5), rng.uniform(0.012, 0.028))
        dimple = _bell(brows.u - side * rng.uniform(0.25, 0.38), 0.1)
        brows.furrow(height + 0.12, dimple, rng.uniform(0, 0.2), 0.05)
    brows.furrow(brows.v + rng.uniform(0.02, 0.1), _bell(brows.u, 0.1), rng.uniform(0, 0.3), 0.018)


def _forehead_lines(brows: Brows, rng: Generator, reach: float) -> None:
    depth, first = rng.uniform(0.03, 0.35), rng.uniform(0.2, 0.3)
    for line in range(rng.integers(2, 5)):
        wave = rng.uniform(0, 0.025) * np.cos(7 * brows.u + rng.normal(0, 0.5)) + 0.1 * brows.u**2
        across = brows.v - brows.top.min() + first + 0.1 * line - wave
        brows.furrow(across, _bell(brows.u, reach) ** 1.5, depth * rng.uniform(0.6, 1), 0.014)


def _bell(distance: Floats, width: float) -> Floats:
    bell: Floats = np.exp(-((distance / width) ** 2))
    return bell
