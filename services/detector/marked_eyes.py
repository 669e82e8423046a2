"""Eyes that the caller marked: they choose the face, and stand in where the detector cannot see one."""

import math

from passframe.common.detection import Source
from passframe.common.errors import BadInputError
from passframe.common.face import Eyes
from passframe.services.detector.sighting import Sighting

_MIN_DISTANCE = 8  # pixels; any closer is a slip of the hand
# In eye distances. An eye is about 0.45 wide, so a mark this near to a found eye lies on that eye.
_SAME_EYE = 0.25


def check_marked(eyes: Eyes, source: Source) -> None:
    remedy = "Give both eye centres, in pixels of the photo after its EXIF orientation."
    if not (source.picture.contains(eyes.image_left) and source.picture.contains(eyes.image_right)):
        cause = f"A marked eye lies outside the {source.width}×{source.height} photo."
        raise BadInputError("BAD_EYES", cause, remedy)
    if eyes.distance < _MIN_DISTANCE:
        raise BadInputError("BAD_EYES", f"The marked eyes are under {_MIN_DISTANCE} px apart.", remedy)


def settled_eyes(sighting: Sighting, marks: Eyes | None) -> Eyes:
    """The detector's own eyes where they lie on the marks, since a click is a few pixels out."""
    found = sighting.eyes
    if marks is None:
        return found
    marks = min(marks, marks.swapped, key=lambda order: _gap(order, found))
    return found if _gap(marks, found) <= _SAME_EYE * found.distance else marks


def _gap(one: Eyes, other: Eyes) -> float:
    return max(math.dist(one.image_left, other.image_left), math.dist(one.image_right, other.image_right))
