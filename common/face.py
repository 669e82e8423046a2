"""A face's geometry, in pixels of the submitted photo after its EXIF orientation.

Left and right are always the image's, never the subject's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.geometry import Box, Point, Transform

# Lengths of `Landmarks.face_features`, and of each eye's row of `eye_features`.
FACE_FEATURES, EYE_FEATURES = 5760, 4096
EYE_CORNERS = np.array([(33, 133), (263, 362)])  # in the mesh: outer then inner, image-left eye first
UPPER_LIP, LOWER_LIP = [82, 13, 312], [87, 14, 317]  # in the mesh: their inner edges, as facing pairs
ABSENT: Floats = np.empty(0, np.float32)


@dataclass(frozen=True)
class Eyes:
    """Eye centres: each is the midpoint of that eye's two corners, not the pupil.

    `image_left` is the eye on the left once the face is upright: the subject's own right eye.
    """

    image_left: Point
    image_right: Point

    @classmethod
    def between(cls, corners: Floats) -> "Eyes":
        """From each eye's two corners, (2, 2, 2)."""
        left, right = corners.mean(axis=1).tolist()
        return cls(Point(*left), Point(*right))

    @classmethod
    def marked(cls, one: Sequence[float], other: Sequence[float]) -> "Eyes":
        """Two eyes as a person marks them, in either order. The detector notices an upside-down face."""
        left, right = (Point(*map(float, point)) for point in (one, other))
        eyes = cls(left, right)
        return eyes.swapped if abs(eyes.roll) > 135 else eyes

    @property
    def distance(self) -> float:
        return math.dist(self.image_left, self.image_right)

    @property
    def midpoint(self) -> Point:
        left, right = self.image_left, self.image_right
        return Point((left.x + right.x) / 2, (left.y + right.y) / 2)

    @property
    def roll(self) -> float:
        """Degrees by which the eye line is turned clockwise, from -180 to 180."""
        left, right = self.image_left, self.image_right
        return math.degrees(math.atan2(right.y - left.y, right.x - left.x))

    def moved(self, transform: Transform) -> "Eyes":
        return Eyes(transform.point(self.image_left), transform.point(self.image_right))

    @property
    def swapped(self) -> "Eyes":
        """The same two points, as the eyes of a face that is the other way up."""
        return Eyes(self.image_right, self.image_left)

    def levelling(self, distance: float = 1.0, midpoint: tuple[float, float] = (0.0, 0.0)) -> Transform:
        """The transform that puts the eyes level, `distance` apart, around `midpoint`."""
        return Transform.placing(self.midpoint, Point(*midpoint), distance / self.distance, -self.roll)


@dataclass(frozen=True)
class Pose:
    """Degrees from frontal. Yaw and pitch are unknown without landmarks."""

    yaw: float | None  # positive: the nose points to the image's right
    pitch: float | None  # positive: the face looks up
    roll: float  # positive: clockwise in the image


@dataclass(frozen=True)
class Head:
    """The head's extent. The crown is the top of the skull, estimated under hair or a covering."""

    crown: Point
    chin: Point
    left: Point  # the outer edges at the height of the ears
    right: Point
    top: Point  # of the hair or covering, where it rises above the crown

    @property
    def height(self) -> float:
        return math.dist(self.crown, self.chin)

    @property
    def width(self) -> float:
        return math.dist(self.left, self.right)

    @property
    def points(self) -> Floats:
        return np.array([self.crown, self.right, self.chin, self.left])


@dataclass(frozen=True, eq=False)
class Landmarks:
    """What the landmark networks saw. All arrays are float32; pairs list the image-left eye first."""

    mesh: Floats  # (468, 3) in MediaPipe's numbering; depth is in pixels, growing away from the camera
    face_features: Floats  # hidden activations of the mesh network, for trained checks
    # The iris network's part, which is empty in a detection made for the matcher alone.
    lids: Floats  # (2, 16, 2): 0 outer corner, 1-7 lower lid, 8 inner corner, 9-15 upper lid from outside
    irises: Floats  # (2, 5, 2): the centre, then four points on the rim
    eye_features: Floats  # (2, n): its activations; it sees the image-right eye mirrored

    @property
    def mesh_eyes(self) -> Eyes:
        """By the mesh alone, so the same with or without the iris network."""
        return Eyes.between(self.mesh[EYE_CORNERS, :2])


@dataclass(frozen=True, eq=False)
class Face:
    box: Box
    eyes: Eyes
    pose: Pose
    head: Head
    confidence: float  # 0 to 1; 0 where eyes were marked but no face was seen
    landmarks: Landmarks | None  # absent with the cascade engine, or when only marked eyes are known
    marked: bool = False  # the caller marked its eyes

    @property
    def clear(self) -> bool:
        """False for a face in profile, mostly hidden, or only marked: its measures may be far out."""
        return self.confidence >= 0.5
