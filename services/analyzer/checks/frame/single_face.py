"""Exactly one face in the frame."""

from passframe.common.profile import Profile
from passframe.services.analyzer.advice import NO_FACE, Advice
from passframe.services.analyzer.check import Part, Readings, check
from passframe.services.analyzer.sitter import Sitter

_OTHERS = Advice(
    "more_faces", "More than one face", "Retake the photo with nobody else in it, and no picture of a face."
)
_UNCLEAR = Advice(
    "face_unclear",
    "Face unclear",
    "Your face could not be seen clearly. Face the camera with nothing in the way.",
)


@check("One face", Part.FRAME, {"faces": (NO_FACE, _OTHERS)})
def single_face(sitter: Sitter, profile: Profile) -> Readings:
    others = len(sitter.detection.rivals)
    return {"faces": 1 + others} if others or sitter.face.clear else _UNCLEAR
