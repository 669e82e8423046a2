"""Proposes faces with the BlazeFace networks."""

import math
from dataclasses import dataclass

import numpy as np

from passframe.common.face import Eyes
from passframe.common.geometry import Box, Point, Transform
from passframe.common.view import View
from passframe.services.detector.graph_edits import with_input_size
from passframe.services.detector.network import Network

# A low bar, because the mesh network confirms each proposal.
MIN_CONFIDENCE = 0.3


@dataclass(frozen=True)
class Proposal:
    centre: Point
    size: float  # the side of a square from brow to chin
    roll: float
    confidence: float

    def overlaps(self, other: "Proposal") -> bool:
        gap = abs(complex(*self.centre) - complex(*other.centre))
        return gap < 0.4 * max(self.size, other.size)


class FaceFinder:
    def __init__(self, content: bytes, size: tuple[int, int], grids: tuple[tuple[int, int], ...]) -> None:
        """`grids` lists each anchor grid's step in pixels, and its anchors per cell."""
        self._network = Network(content, signed=True)
        self._size = width, height = size
        centres = [np.mgrid[step / 2 : height : step, step / 2 : width : step][::-1] for step, _ in grids]
        self._anchors = np.concatenate(
            [xy.reshape(2, -1).T.repeat(count, axis=0) for xy, (_, count) in zip(centres, grids, strict=True)]
        )

    def propose(
        self, view: View, area: Box, turn: float = 0.0, least: float = MIN_CONFIDENCE
    ) -> list[Proposal]:
        """Faces in `area` of the photo. A square finder can seek those turned clockwise by about `turn`."""
        width, height = self._size
        scale = min(width / area.width, height / area.height)
        to_input = Transform.placing(area.centre, Point((width - 1) / 2, (height - 1) / 2), scale, -turn)
        rows, logits = self._network.run(view.warp(to_input, self._size, fill=0).pixels)
        kept = np.flatnonzero(logits[:, 0] > math.log(least / (1 - least)))
        chances = 1 / (1 + np.exp(-logits[kept, 0]))
        sizes = rows[kept, 2:4].mean(axis=1) / scale
        # A row holds the box's centre and size, then the eyes: offsets from its anchor.
        offsets = rows[kept, :8].reshape(-1, 4, 2)[:, (0, 2, 3)]
        points = to_input.inverse.points(offsets + self._anchors[kept, None] - 0.5)
        proposals = []
        while len(chances):
            best = chances.argmax()
            same = np.hypot(*(points[:, 0] - points[best, 0]).T) <= 0.4 * abs(sizes[best])
            weights = chances[same] / chances[same].sum()
            centre, left, right = (Point(*p) for p in np.tensordot(weights, points[same], 1).tolist())
            if (size := float(weights @ sizes[same])) > 0:
                proposals.append(Proposal(centre, size, Eyes(left, right).roll, float(chances[best])))
            chances, sizes, points = chances[~same], sizes[~same], points[~same]
        return proposals


def near_finder(content: bytes) -> FaceFinder:
    return FaceFinder(content, (128, 128), ((8, 2), (16, 6)))


def far_finder(content: bytes, size: tuple[int, int]) -> FaceFinder:
    return FaceFinder(with_input_size(content, size), size, ((4, 1),))
