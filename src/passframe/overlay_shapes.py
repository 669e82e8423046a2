"""What an overlay shows, as polylines in the photo's pixels (Storer et al., figure 4).

`--overlay` paints these; the page and the batch report draw the same ones as SVG.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from passframe.common.arrays import Floats
from passframe.common.face import Face
from passframe.common.framing import head_top
from passframe.common.geometry import Box, Point, Transform
from passframe.common.profile import Profile
from passframe.common.report import Finding, Outcome, Report

Style = Literal["line", "loop", "solid", "dashed"]

COLOURS = {
    Outcome.PASS: "#35d07f",
    Outcome.REVIEW: "#ffb61e",
    Outcome.FAIL: "#ff4545",
    Outcome.NOT_ASSESSED: "#d5dbe3",
}
_IRIS, _WHITE, _BLACK = "#4db2ff", "#ffffff", "#000000"
_PARTS = ("frame", "eye_line", "centre_line", "crown", "ears", "face", "pose", "eyes", "gaze", "mouth")
_SURE = (Outcome.PASS, Outcome.FAIL)
_LIPS, _NOSE_TIP = [61, 0, 291, 17], 1  # in the mesh: the corners, top and bottom
_RING = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(16) * math.tau / 16])


class Shape(TypedDict):
    part: str
    style: Style
    colour: str
    points: list[float]  # x, y, x, y...
    problems: list[str]  # the checks that it marks as a review or a fail


def overlay_shapes(report: Report, profile: Profile) -> list[Shape]:
    """In drawing order. A part at fault also carries a badge, so that colour is never the only sign."""
    sketch = _Sketch(report)
    _guides(sketch, report, profile)
    if report.face:
        # From here on the unit is the eye distance, and the origin lies between the level eyes.
        level = report.face.eyes.levelling()
        sketch.use(level.inverse, badge_radius=0.1)
        _head(sketch, report.face, level, profile)
        _face(sketch, report.face, level, report.finding("frontal_pose"))
        _eyes(sketch, report.face, level)
        _mouth(sketch, report.face, level)
    return sketch.shapes + sketch.badges


class _Sketch:
    def __init__(self, report: Report) -> None:
        self.outcomes = {finding.check: finding.outcome for finding in report.findings}
        # The checks that each part stands for. It takes the worst of their outcomes.
        self.checks: dict[str, list[str]] = {part: [] for part in _PARTS}
        for finding in report.findings:  # a newer analyzer may name a part that is not drawn here
            self.checks.get(finding.part, self.checks["frame"]).append(finding.check)
        self.shapes: list[Shape] = []
        self.badges: list[Shape] = []
        self._to_photo, self._radius = Transform(), 1.0

    def use(self, to_photo: Transform, badge_radius: float) -> None:
        self._to_photo, self._radius = to_photo, badge_radius

    def worst(self, checks: Sequence[str]) -> Outcome:
        found = {self.outcomes[check] for check in checks}
        ranked = (Outcome.FAIL, Outcome.REVIEW, Outcome.PASS)
        return next((outcome for outcome in ranked if outcome in found), Outcome.NOT_ASSESSED)

    def draw(
        self, part: str, style: Style, points: ArrayLike, checks: Sequence[str] = (), colour: str = ""
    ) -> None:
        self.shapes.append(self._shape(part, style, points, checks, colour))

    def badge(self, at: ArrayLike, checks: Sequence[str]) -> None:
        """A disc with a cross for a fail, or with an exclamation mark for a review."""
        if (outcome := self.worst(checks)) is Outcome.FAIL:
            strokes, ink = [[(-0.4, -0.4), (0.4, 0.4)], [(-0.4, 0.4), (0.4, -0.4)]], _WHITE
        elif outcome is Outcome.REVIEW:
            strokes, ink = [[(0.0, -0.55), (0.0, 0.1)], [(0.0, 0.48), (0.0, 0.55)]], _BLACK
        else:
            return
        centre = np.asarray(at)
        self.badges.append(self._shape("badge", "solid", centre + self._radius * _RING, checks, ""))
        for stroke in np.array(strokes):
            self.badges.append(self._shape("badge", "line", centre + self._radius * stroke, checks, ink))

    def _shape(self, part: str, style: Style, points: ArrayLike, checks: Sequence[str], colour: str) -> Shape:
        return {
            "part": part,
            "style": style,
            "colour": colour or COLOURS[self.worst(checks)],
            "points": self._to_photo.points(np.asarray(points, float)).round(1).ravel().tolist(),
            "problems": [name for name in checks if self.outcomes[name] in (Outcome.FAIL, Outcome.REVIEW)],
        }


def _guides(sketch: _Sketch, report: Report, profile: Profile) -> None:
    """The frame, and the two bands that must cross between the eyes."""
    width, height = report.frame.width, report.frame.height
    radius = 0.025 * min(width, height)
    sketch.use(Transform(1, -0.5 - 0.5j).then(report.frame.transform.inverse), radius)
    inset = 0 if report.frame.is_crop else radius / 5  # or half of the line would fall off the photo
    checks = sketch.checks["frame"]
    sketch.draw("frame", "loop", Box(inset, inset, width - 2 * inset, height - 2 * inset).corners, checks)
    sketch.badge((2 * radius, 2 * radius), checks)
    rows, columns = profile.geometry.head_vertical_position, profile.geometry.head_horizontal_position
    for y in (share * height for share in (rows.min, rows.max) if share is not None):
        sketch.draw("guide", "dashed", [(0, y), (width, y)], sketch.checks["eye_line"])
    for x in (share * width for share in (columns.min, columns.max) if share is not None):
        sketch.draw("guide", "dashed", [(x, 0), (x, height)], sketch.checks["centre_line"])
    row, column = ((max(band.low, 0) + min(band.high, 1)) / 2 for band in (rows, columns))
    sketch.badge((2 * radius, row * height), sketch.checks["eye_line"])
    sketch.badge((column * width, height - 2 * radius), sketch.checks["centre_line"])


def _head(sketch: _Sketch, face: Face, level: Transform, profile: Profile) -> None:
    """A tick at the crown, the chin and each ear."""
    head = replace(face.head, crown=head_top(face, profile))
    crown, right, chin, left = level.points(head.points)
    along, down = np.array([(-0.45, 0), (0.45, 0)]), np.array([(0, -0.3), (0, 0.3)])
    sketch.draw("head", "line", crown + along, sketch.checks["crown"])
    sketch.draw("head", "line", chin + along, ["head_height"])
    sketch.badge(crown + along[1], sketch.checks["crown"])
    for ear in (left, right):
        sketch.draw("head", "line", ear + down, sketch.checks["ears"])
    sketch.badge(right + down[0], sketch.checks["ears"])


def _face(sketch: _Sketch, face: Face, level: Transform, pose: Finding) -> None:
    """The face's box. Its four triangles stand for the pose; a filled one points where the head turns."""
    if face.landmarks:
        box = Box.around(level.points(face.landmarks.mesh))
    else:
        box = Box.square(level.point(face.box.centre), face.box.size * level.scale)
    sketch.draw("face", "loop", box.corners, sketch.checks["face"])
    sketch.badge(box.corners[0], sketch.checks["face"])
    off = {(measure.name, measure.value > 0) for measure in pose.measures if measure.value and measure.advice}
    sides = [("pitch", True), ("yaw", True), ("pitch", False), ("yaw", False)]
    for triangle, side in zip(_triangles(box, 0.13), sides, strict=True):
        sketch.draw("pose", "solid" if side in off else "loop", triangle, sketch.checks["pose"])
    sketch.badge(box.corners[2], sketch.checks["pose"])
    if face.landmarks:
        nose = level.points(face.landmarks.mesh[_NOSE_TIP])
        heading = np.sin(np.radians([face.pose.yaw or 0, -(face.pose.pitch or 0)]))
        sketch.draw("pose", "line", [nose, nose + heading], sketch.checks["pose"])


def _eyes(sketch: _Sketch, face: Face, level: Transform) -> None:
    """In each box an upright line means open and a level one shut. The triangles stand for the gaze."""
    for side, x in enumerate((-0.5, 0.5)):
        box = Box(x - 0.3, -0.18, 0.6, 0.36)
        sketch.draw("eye", "loop", box.corners, sketch.checks["eyes"])
        if sketch.outcomes["eyes_open"] in _SURE:
            opened = sketch.outcomes["eyes_open"] is Outcome.PASS
            sketch.draw("eye", "line", _bar(box, upright=opened), ["eyes_open"])
        for triangle in _triangles(box, 0.06):
            sketch.draw("gaze", "solid", triangle, sketch.checks["gaze"])
        if face.landmarks:
            lids = level.points(face.landmarks.lids[side])
            sketch.draw("lids", "loop", np.vstack([lids[:9], lids[:8:-1]]), colour=_WHITE)
            iris = level.points(face.landmarks.irises[side])
            radius = np.linalg.norm(iris[1:] - iris[0], axis=1).mean()
            sketch.draw("iris", "loop", iris[0] + radius * _RING, colour=_IRIS)
    sketch.badge((-0.8, -0.24), sketch.checks["eyes"])
    sketch.badge((0.8, -0.24), sketch.checks["gaze"])


def _mouth(sketch: _Sketch, face: Face, level: Transform) -> None:
    """A level line means closed and an upright one open."""
    if not face.landmarks:
        return
    checks = sketch.checks["mouth"]
    lips = Box.around(level.points(face.landmarks.mesh[_LIPS]))
    box = Box(lips.left - 0.06, lips.top - 0.06, lips.width + 0.12, lips.height + 0.12)
    sketch.draw("mouth", "loop", box.corners, checks)
    if sketch.outcomes["mouth_closed"] in _SURE:
        opened = sketch.outcomes["mouth_closed"] is Outcome.FAIL
        sketch.draw("mouth", "line", _bar(box, upright=opened), ["mouth_closed"])
    sketch.badge(box.corners[1], checks)


def _bar(box: Box, upright: bool) -> list[Point]:
    x, y = box.centre
    if upright:
        return [Point(x, box.top), Point(x, box.top + box.height)]
    return [Point(box.left, y), Point(box.left + box.width, y)]


def _triangles(box: Box, size: float) -> Iterator[Floats]:
    """One on each side, pointing outwards: top, right, bottom, left."""
    middles = (box.corners + np.roll(box.corners, -1, axis=0)) / 2
    for middle, (x, y) in zip(middles, ((0, -1), (1, 0), (0, 1), (-1, 0)), strict=True):
        yield middle + size * np.array([(y, -x), (x, y), (-y, x)])
