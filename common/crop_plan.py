"""Chooses the crop: as near to the profile's aim as the photo's margins allow."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from passframe.common.arrays import Floats
from passframe.common.detection import Frame, Source
from passframe.common.face import Face
from passframe.common.framing import Placement, head_top, placement, placement_error
from passframe.common.geometry import Point, Transform
from passframe.common.limit import Limit
from passframe.common.profile import Profile

_STEPS = 9  # choices tried for each of size, eye line and centre
# Aim this many errors inside each limit, so that the crop still passes when it is measured afresh.
_SAFETY = 2.2
_SPARE_PIXELS = 1.05  # the same, for the eye distance
_HAIR_ROOM = 0.02  # share of the height to leave above the hair, where the limits allow
_CUT_OFF = -2  # the safety of a frame that loses the crown or the chin
_LEVELLING_GAIN = 0.05  # what a level eye line is worth, in the units of `_cost`


def plan_crop(face: Face, source: Source, profile: Profile) -> Frame:
    """The frame lies inside the photo whenever some crop of the photo can meet the profile."""
    rules = profile.crop
    frame = _Planner(face, source.picture, profile, rules.width, rules.height).plan()
    if rules.small_size and frame.transform.scale > 1:
        small = _Planner(face, source.picture, profile, *rules.small_size).plan()
        scale, least = small.transform.scale, _SPARE_PIXELS * profile.geometry.eye_distance.low
        if scale >= 1 or scale * face.eyes.distance >= least:  # or it would throw away pixels that it needs
            return small
    return frame


@dataclass(frozen=True)
class _Planner:
    """A candidate is a size (the head's share of the height), an eye row, a centre column and a turn."""

    face: Face
    picture: Frame
    profile: Profile
    width: int
    height: int

    def plan(self) -> Frame:
        rules = self.profile.crop
        if rules.head_height is None:  # ISO/IEC 19794-5 token: the eyes alone fix everything
            between_eyes = (self.width - 1) / 2, rules.eye_line * self.height
            return self._frame(self.face.eyes.levelling(self.width / 4, between_eyes))
        roomy = self._roomy(rules.head_height)
        if not roomy.missing and self._safety_of(roomy) >= 1:
            return roomy
        # A photo that was already cut to size has no room to spare, yet may meet every limit.
        frames = [frame for frame in (roomy, *self._tight(), self._whole()) if frame and not frame.missing]
        passing = (frame for frame in frames if self._safety_of(frame) >= 1)
        best = next(passing, None) or max(frames, key=self._safety_of, default=roomy)
        return best if self._safety_of(best) >= -1 else roomy

    def _roomy(self, aim: float) -> Frame:
        """The best frame that is safely inside every limit, even if it must overhang the photo."""
        shape = self._width_per_size
        low, high = self._safe_range("head_height")
        narrowest, widest = (bound / shape for bound in self._safe_range("head_width"))
        sizes = _choices(aim, min(max(low, narrowest), high), max(min(high, widest), low))
        size, row, column = self._candidates(sizes)
        cost = self._cost(size, row, column)
        plans = []
        for preference, turn in enumerate(self._turns):
            before, after = self._overhangs(size, row, column, turn)
            overhang = np.maximum(before, after).max(axis=0).clip(0)
            share = overhang * self._scale(size) / self.height
            total = cost + _LEVELLING_GAIN * preference + 100 * (overhang > 0) + 10 * share
            best = int(total.argmin())
            plans.append((total[best], self._placing(size[best], row[best], column[best], turn)))
        return self._frame(min(plans, key=lambda plan: plan[0])[1])

    def _tight(self) -> list[Frame]:
        """For each turn, the frame furthest inside the limits among those that are slid into the photo."""
        frames = []
        for turn in self._turns:
            limit = self._limit("head_height")
            least = max(self._size_of_largest_frame(turn), limit.low)
            sizes = np.linspace(least, max(min(limit.high, 1), least), 2 * _STEPS)
            size, row, column = self._candidates(sizes)
            before, after = self._overhangs(size, row, column, turn)
            across, down = before.clip(0) - after.clip(0)
            slide = (across + 1j * down) * self._scale(size) / self._turning(turn)
            row, column = row - slide.imag / self.height, column - slide.real / self.width
            safety = self._safety(
                {
                    "head_height": size,
                    "head_width": size * self._width_per_size,
                    "head_vertical_position": row,
                    "head_horizontal_position": column,
                }
            )
            _, crown, chin = self._head_rows(size, row)
            safety = np.where((crown < 0) | (chin > 1), _CUT_OFF, np.minimum(safety, _SAFETY))
            best = int((safety - 0.1 * self._cost(size, row, column)).argmax())
            frames.append(self._frame(self._placing(size[best], row[best], column[best], turn)))
        return frames

    def _whole(self) -> Frame | None:
        """All of the photo, where the profile allows its shape as well as the crop's own."""
        picture, rules = self.picture, self.profile.file
        if rules.aspect.margin(picture.width / picture.height) < -1 / picture.height or not self._may_tilt:
            return None
        scale = self.height / picture.height
        if picture.width * scale > rules.width.high:
            scale = min(1, rules.width.high / picture.width)
        # Rounding must not push the shape more than a pixel past its limit.
        height = round(picture.height * scale)
        narrowest, widest = rules.aspect.low * height - 1, rules.aspect.high * height + 1
        width = round(min(max(picture.width * scale, narrowest + 0.5), widest - 0.5))
        return Frame(width, height, picture.transform.then(Transform.scaling(scale)), True)

    @property
    def _head_height(self) -> float:
        return math.dist(head_top(self.face, self.profile), self.face.head.chin)

    @property
    def _width_per_size(self) -> float:
        return self.face.head.width / self._head_height * self.height / self.width

    @property
    def _picture_turn(self) -> float:
        return -self.picture.transform.degrees

    @property
    def _may_tilt(self) -> bool:
        """Levelling costs margin, so a slight tilt that the rules allow may be kept."""
        return self.profile.rule("frontal_pose", "roll").limit.margin(self.face.pose.roll) >= 0

    @property
    def _turns(self) -> list[float]:
        return [self.face.eyes.roll, self._picture_turn] if self._may_tilt else [self.face.eyes.roll]

    def _turning(self, turn: float) -> complex:
        """From directions in the frame to those in the picture."""
        return Transform.placing(Point(0, 0), Point(0, 0), 1, turn - self._picture_turn).gain

    def _scale(self, size: Floats) -> Floats:
        return np.asarray(size * self.height / self._head_height)

    def _size_of_largest_frame(self, turn: float) -> float:
        turning = self._turning(turn)
        cosine, sine = abs(turning.real), abs(turning.imag)
        across = (self.width * cosine + self.height * sine) / self.picture.width
        down = (self.width * sine + self.height * cosine) / self.picture.height
        return max(across, down) * self._head_height / self.height

    def _candidates(self, sizes: Floats) -> list[Floats]:
        rows = _choices(self.profile.crop.eye_line, *self._safe_range("head_vertical_position"))
        columns = _choices(0.5, *self._safe_range("head_horizontal_position"))
        return [axis.ravel() for axis in np.meshgrid(sizes, rows, columns)]

    def _head_rows(self, size: Floats, row: Floats) -> Floats:
        """Where the top of the hair, the crown and the chin lie, as shares of the height."""
        eyes, head = self.face.eyes, self.face.head
        below_eyes = eyes.levelling(eyes.distance).points(np.array([head.top, head.crown, head.chin]))[:, 1:]
        return np.asarray(row + below_eyes * size / self._head_height)

    def _cost(self, size: Floats, row: Floats, column: Floats) -> Floats:
        aim = self.profile.crop
        top, crown, chin = self._head_rows(size, row)
        cost: Floats = (
            2 * abs(size - aim.head_height)
            + abs(row - aim.eye_line)
            + 2 * abs(column - 0.5)
            + 3 * np.maximum(_HAIR_ROOM - top, 0)
            + 20 * (np.maximum(-crown, 0) + np.maximum(chin - 1, 0))
        )
        return cost

    def _overhangs(self, size: Floats, row: Floats, column: Floats, turn: float) -> tuple[Floats, Floats]:
        """Pixels by which each frame passes the picture's left and top, and its right and bottom."""
        corners = np.array([0, self.width, 1j * self.height, self.width + 1j * self.height])[:, None]
        from_eyes = (corners - column * self.width - 1j * row * self.height) / self._scale(size)
        eyes = complex(*self.picture.transform.point(self.face.eyes.midpoint)) + 0.5 + 0.5j
        placed = eyes + from_eyes * self._turning(turn)
        x, y = placed.real, placed.imag
        before = np.array([-x.min(axis=0), -y.min(axis=0)])
        return before, np.array([x.max(axis=0) - self.picture.width, y.max(axis=0) - self.picture.height])

    def _placing(self, size: float, row: float, column: float, turn: float) -> Transform:
        target = Point(float(column * self.width - 0.5), float(row * self.height - 0.5))
        scale = float(size * self.height / self._head_height)
        return Transform.placing(self.face.eyes.midpoint, target, scale, -turn)

    def _frame(self, transform: Transform) -> Frame:
        frame = Frame(self.width, self.height, transform, True)
        corners, extent = self.picture.transform.points(frame.outline), self.picture.box
        if corners.min() > -0.51 and (corners < (extent.width - 0.49, extent.height - 0.49)).all():
            return frame
        shared, _ = cv2.intersectConvexConvex(corners.astype(np.float32), extent.corners.astype(np.float32))
        missing = 1 - shared * transform.scale**2 / (self.width * self.height)
        return replace(frame, missing=max(round(missing, 4), 0.0))

    def _limit(self, check: Placement) -> Limit:
        limit: Limit = getattr(self.profile.geometry, check)
        return limit

    def _safe_range(self, check: Placement) -> tuple[float, float]:
        limit = self._limit(check)
        slack = _SAFETY * placement_error(check, limit)
        return max(limit.low + slack, 0.1), min(limit.high - slack, 0.95)

    def _safety(self, shares: dict[Placement, Floats]) -> Floats:
        """How many errors the worst measure lies inside its limit. From 1 it passes; under -1 it fails."""
        margins = []
        for check, share in shares.items():
            limit = self._limit(check)
            margins.append(np.minimum(share - limit.low, limit.high - share) / placement_error(check, limit))
        worst: Floats = np.min(margins, axis=0)
        return worst

    def _safety_of(self, frame: Frame) -> float:
        ends = frame.transform.points(np.array([self.face.head.crown, self.face.head.chin]))[:, 1]
        cut_off = max(-0.5 - ends.min(), ends.max() - frame.height + 0.5) > 0
        shares = placement(self.face, frame, self.profile)
        safety = float(self._safety({check: np.array(share) for check, share in shares.items()}))
        return min(safety, _CUT_OFF) if cut_off else safety


def _choices(aim: float, low: float, high: float) -> Floats:
    return np.append(np.linspace(low, high, _STEPS), min(max(aim, low), high))
