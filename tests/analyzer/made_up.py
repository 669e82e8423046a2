"""Made-up faces, whose geometry is known by construction. No model runs on them."""

from dataclasses import replace
from functools import cache

from passframe.common.detection import Frame, Source
from passframe.common.face import Eyes, Head, Pose
from passframe.common.geometry import Point
from passframe.common.profiles import parse_profile
from passframe.common.serving.dummy import dummy_detection
from passframe.services.analyzer.judge import Judge
from passframe.services.analyzer.registry import CHECKS
from passframe.services.analyzer.sitter import Sitter

_dummy = cache(dummy_detection)


@cache
def profile(lines="", extends="icao"):
    return parse_profile(f'extends = "{extends}"\n{lines}')


def detection(
    size=(780, 1000),
    eye_line=0.44,
    centre=0.5,
    head_width=0.62,
    head_height=0.74,
    eye_distance=200,
    roll=0.0,
    format="JPEG",
    byte_count=100_000,
    **face,
):
    """Meets ICAO's geometry unless told otherwise. The eyes lie halfway down the head."""
    width, height = size
    x, y = centre * width - 0.5, eye_line * height - 0.5
    across, down = head_width * width / 2, head_height * height / 2
    crown = Point(x, y - down)
    head = Head(crown, Point(x, y + down), Point(x - across, y), Point(x + across, y), crown)
    eyes = Eyes(Point(x - eye_distance / 2, y), Point(x + eye_distance / 2, y))
    made = replace(_dummy().face, eyes=eyes, head=head, pose=Pose(0, 0, roll), **face)
    return replace(_dummy(), source=Source(*size, format, byte_count), frame=Frame(*size), face=made)


def finding(check, seen, rules=None):
    return Judge(rules or profile()).finding(CHECKS[check], Sitter.of(seen))


def concluded(check, rules=None, landmarks=True, **readings):
    return Judge(rules or profile()).conclude(CHECKS[check], readings, landmarks)
