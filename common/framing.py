"""Where the head sits in a frame. Crops are planned, and photos judged, by these same measures."""

from typing import Literal

from passframe.common.detection import Frame
from passframe.common.face import Face
from passframe.common.limit import Limit
from passframe.common.rules import DEFAULTS, Bounds, rule_of

Placement = Literal["head_vertical_position", "head_horizontal_position", "head_width", "head_height"]


def placement(face: Face, frame: Frame) -> dict[Placement, float]:
    x, y = frame.transform.point(face.eyes.midpoint)
    return {
        "head_vertical_position": (y + 0.5) / frame.height,
        "head_horizontal_position": (x + 0.5) / frame.width,
        "head_width": face.head.width * frame.transform.scale / frame.width,
        "head_height": face.head.height * frame.transform.scale / frame.height,
    }


def placement_error(check: Placement, limit: Limit) -> float:
    """The default review band of the check's first measure, under this limit."""
    default = next(iter(DEFAULTS[check].values()))
    return rule_of(default, Bounds(min=limit.min, max=limit.max)).band
