"""What a check may need the photo to show. It finds no fault in what is not shown, and that is no pass."""

from functools import partial

from passframe.common.geometry import Point
from passframe.services.analyzer.advice import NEEDS_LANDMARKS, Advice, Remedy
from passframe.services.analyzer.sitter import Sitter

_UNSEEN = Advice(
    "face_not_seen",
    "No face at the marks",
    "No face was seen at the marked eyes. A person must look at your photo.",
    Remedy.INSPECT,
)
_TINY = Advice(
    "face_too_small",
    "Face too small",
    "Your face has too few pixels to judge this. Move closer, or use a higher resolution.",
)
_CUT_OFF = Advice(
    "head_outside_photo",
    "Head cut off",
    "Part of your head lies outside the photo. Retake it from further back.",
)
_LEAST_EYE_DISTANCE = 20  # pixels; an iris then spans four


def _hidden(points: tuple[Point, ...], sitter: Sitter) -> Advice | None:
    face, picture = sitter.face, sitter.detection.source.picture
    if face.confidence == 0:
        return _UNSEEN
    if face.eyes.distance < _LEAST_EYE_DISTANCE:
        return _TINY
    to_photo = face.eyes.levelling().inverse
    return None if all(picture.contains(to_photo.point(point)) for point in points) else _CUT_OFF


# In eye distances from between the eyes, on a typical face. The mesh cannot say where a part lies that
# is cut off: it squeezes the face into what is left.
EYES = partial(_hidden, (Point(-0.7, 0), Point(0.7, 0)))  # the outer corners
MOUTH = partial(_hidden, (Point(-0.4, 1.2), Point(0.4, 1.2)))
SCALP = partial(_hidden, (Point(0, -1.4),))  # just under the lowest crown


def landmarks(sitter: Sitter) -> Advice | None:
    return None if sitter.face.landmarks else NEEDS_LANDMARKS
