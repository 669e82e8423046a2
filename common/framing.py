"""Where the head sits in a frame. Crops are planned, and photos judged, by these same measures."""

import math
from typing import Literal

from passframe.common.detection import Frame
from passframe.common.face import Face
from passframe.common.geometry import Point
from passframe.common.limit import Limit
from passframe.common.profile import Profile
from passframe.common.rules import DEFAULTS, Bounds, rule_of

Placement = Literal["head_vertical_position", "head_horizontal_position", "head_width", "head_height"]


def head_top(face: Face, profile: Profile) -> Point:
    """The point to which the profile measures the head's height."""
    return face.head.top if profile.head_top == "hair" else face.head.crown


def placement(face: Face, frame: Frame, profile: Profile) -> dict[Placement, float]:
    height = math.dist(head_top(face, profile), face.head.chin)
    x, y = frame.transform.point(face.eyes.midpoint)
    return {
        "head_vertical_position": (y + 0.5) / frame.height,
        "head_horizontal_position": (x + 0.5) / frame.width,
        "head_width": face.head.width * frame.transform.scale / frame.width,
        "head_height": height * frame.transform.scale / frame.height,
    }


def placement_error(check: Placement, limit: Limit) -> float:
    """The default review band of the check's first measure, under this limit."""
    default = next(iter(DEFAULTS[check].values()))
    return rule_of(default, Bounds(min=limit.min, max=limit.max)).band
