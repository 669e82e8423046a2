"""The background inside the judged frame."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from passframe.common.arrays import Floats, Mask, Pixels
from passframe.common.detection import Frame, Scene
from passframe.common.face import Face
from passframe.common.geometry import Box, Transform
from passframe.common.view import View
from passframe.services.analyzer.advice import Advice
from passframe.services.analyzer.colour import Levels, median_colour

NO_WALL = Advice(
    "no_background",
    "Too little background",
    "Too little of the background shows to judge it. Leave more room around your head.",
)

SURELY_WALL = 50  # of the person mask's 255
_LOWEST = 1.9  # eye distances below the eyes; further down, pale clothes are mistaken for wall
_FRINGE = 0.12  # eye distances round the person where wall and hair mix
_RIM = 0.07  # eye distances inside the frame, where a scan's edge may show
# Pixels between the eyes. A tight crop's scene is finer than a loose photo's, and would show each hair as
# an edge. It is reduced to the scale of London's, on which the limits were fitted.
_SCALE, _REDUCED_FROM = 40, 45
_LEAST_AREA = 0.1  # square eye distances


@dataclass(frozen=True, eq=False)
class Wall:
    view: View  # twice as fine as the arrays below
    place: Floats  # of each pixel, as x + iy in eye distances from between the eyes
    gap: Floats  # from each pixel to the person, in eye distances
    framed: Mask  # in the frame, and above the shoulders
    scale: float  # pixels in an eye distance
    outlined: bool  # false where the person's outline is only guessed from the eyes

    @cached_property
    def mask(self) -> Mask:
        """What is surely wall."""
        return self.framed & (self.gap > _FRINGE)

    @cached_property
    def ycc(self) -> Pixels:
        """Luma, then the red and blue differences."""
        return cv2.cvtColor(self.view.halved.pixels, cv2.COLOR_RGB2YCrCb)

    @cached_property
    def grey(self) -> Pixels:
        return cv2.extractChannel(self.ycc, 0)

    @cached_property
    def grain(self) -> Floats:
        """How far the finest detail strays from its surroundings, in levels."""
        fine = cv2.cvtColor(self.view.pixels, cv2.COLOR_RGB2GRAY)
        grain = cv2.boxFilter(cv2.absdiff(fine, cv2.blur(fine, (3, 3))), cv2.CV_32F, (3, 3))
        return grain[:-1:2, :-1:2].copy()

    @cached_property
    def slope(self) -> Floats:
        """How steeply the grey changes, in levels a pixel."""
        across, down = (cv2.Scharr(self.grey, cv2.CV_32F, dx, 1 - dx, scale=1 / 32) for dx in (1, 0))
        slope: Floats = np.sqrt(across * across + down * down)
        return slope

    @cached_property
    def levels(self) -> Levels:
        return Levels(self.grey[self.mask])

    @cached_property
    def colour(self) -> Floats:
        return median_colour(
            self.view.halved.pixels.reshape(-1, 3).take(np.flatnonzero(self.mask)[::5], axis=0)
        )

    @cached_property
    def colour_ycc(self) -> Floats:
        pixel = self.colour.astype(np.uint8)[None, None]
        return np.array(cv2.cvtColor(pixel, cv2.COLOR_RGB2YCrCb)[0, 0], float)

    def area(self, mask: Mask) -> float:
        """In square eye distances."""
        return int(np.count_nonzero(mask)) / self.scale**2


def find_wall(scene: Scene, frame: Frame, face: Face) -> Wall | None:
    """None where too little of it shows."""
    outline = frame.outline
    box = Box.around(outline)
    view = _at_common_scale(scene.view.cut(box), face)
    if min(view.size) < 8:
        return None
    small = view.halved
    level = small.transform.inverse.then(face.eyes.levelling())
    rows, columns = (np.arange(side) * level.gain for side in small.pixels.shape[:2])
    place = (columns + level.shift).astype(np.complex64) + (1j * rows[:, None]).astype(np.complex64)
    if scene.person is None:
        # Room for a full head of hair, which may fall to the shoulders.
        clear = np.hypot(place.real / 1.6, np.minimum(place.imag, 0) / 2.1) > 1
    else:
        person = _at_common_scale(View(scene.person, scene.view.transform).cut(box), face)
        clear = person.halved.pixels < SURELY_WALL
    gap = cv2.distanceTransform(clear.view(np.uint8), cv2.DIST_L2, 3) * level.scale
    inside = np.zeros(gap.shape, np.uint8)
    cv2.fillConvexPoly(inside, small.locate(outline).round().astype(np.int32), 1)
    rim = max(round(_RIM / level.scale), 1)
    inner = cv2.erode(inside, np.ones((3, 3), np.uint8), iterations=rim, borderValue=(0,))
    framed = inner.view(np.bool_) & (place.imag < _LOWEST)
    wall = Wall(view, place, gap, framed, 1 / level.scale, scene.person is not None)
    return wall if wall.area(wall.mask) >= _LEAST_AREA else None


def _at_common_scale(view: View, face: Face) -> View:
    distance = face.eyes.distance * view.transform.scale
    if distance < _REDUCED_FROM:
        return view
    shrink = max(_SCALE / distance, 1 / min(view.size))  # a sliver must keep a pixel
    pixels = cv2.resize(view.pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return View(pixels, view.transform.then(Transform.scaling(shrink)))
