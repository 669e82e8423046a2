"""A photo made ready to enrol or to search with. This is the slow step, so workers do it."""

import re
from dataclasses import dataclass

from passframe.common.arrays import Floats
from passframe.common.blas import one_blas_thread
from passframe.common.detection import Detection, DetectOptions, FaceSource, Photo, photo_sha256
from passframe.common.errors import BadInputError
from passframe.common.stages import stage
from passframe.services.matcher.distance import check_templates
from passframe.services.matcher.encoders import Encoder
from passframe.services.matcher.gender import partition_of
from passframe.services.matcher.portrait import Portrait
from passframe.services.matcher.requests import FaceInput

FACE_ONLY = DetectOptions(face_only=True)
_SHA256 = re.compile("[0-9a-f]{64}")
# Judgement, not fitted. A passport's ghost image or a passer-by is under half the sitter's size.
_RIVAL_SHARE = 0.7
_MIN_EYE_DISTANCE = 15  # pixels: a quarter of the stored face's
# Of 100 renewals, shrunk to 30, 24, 20 and 16 px, `resnet` missed 1, 4, 7 and 12.
_SMALL_EYE_DISTANCE = 24
_TURNED_DEGREES = 25


@dataclass(frozen=True, eq=False)
class Sample:
    portrait: bytes
    partition: int
    template: Floats
    fingerprint: str  # of the encoder that made the template
    warnings: tuple[str, ...]
    unfit: BadInputError | None  # why it may be searched with, but not enrolled


def digest_of(face: FaceInput) -> bytes:
    """The SHA-256 by which a retry is known: the file's, or an array's."""
    if not isinstance(face, Detection):
        return digest_in("", face)
    return digest_in(face.photo_sha256, face.closeup.pixels if face.closeup else b"")


def digest_in(sha256: str, photo: Photo) -> bytes:
    """The one that a detection names, or else the photo's. An earlier release's detection names none."""
    return bytes.fromhex(sha256 if _SHA256.fullmatch(sha256) else photo_sha256(photo))


def take_sample(face: FaceInput, detector: FaceSource | None, encoder: Encoder) -> Sample:
    if not isinstance(detection := face, Detection):
        assert detector
        detection = detector.detect(detection, FACE_ONLY)
    with stage("template"), one_blas_thread():
        portrait = Portrait.of(detection)
        template = encoder.encode(portrait)
        check_templates(template, encoder.dimension)
        stored = portrait.to_bytes(), partition_of(portrait), template
    return Sample(*stored, encoder.fingerprint, *_doubts(detection))


def _doubts(detection: Detection) -> tuple[tuple[str, ...], BadInputError | None]:
    face, warnings, unfit = detection.require_face(), [], None
    if detection.rivals:
        warnings.append("The photo holds more than one face; the most prominent was used.")
    if any(box.width >= _RIVAL_SHARE * face.box.width for box in detection.rivals):
        cause = "The photo holds several faces of like size, so the wrong one might be enrolled."
        unfit = BadInputError("MULTIPLE_FACES", cause, "Crop it to the one person.")
    if face.eyes.distance < _SMALL_EYE_DISTANCE:
        warnings.append(f"The eyes are only {face.eyes.distance:.0f} px apart, so a match may be missed.")
    if face.eyes.distance < _MIN_EYE_DISTANCE:
        cause = f"The eyes are {face.eyes.distance:.0f} px apart; enrolment needs {_MIN_EYE_DISTANCE}."
        unfit = BadInputError("FACE_TOO_SMALL", cause, "Send a closer or larger photo.")
    if not face.clear and face.landmarks:  # without landmarks, a person marked the eyes
        warnings.append("The face is partly hidden or in profile, so a match may be missed.")
        cause = "The face is partly hidden or in profile."
        unfit = BadInputError("FACE_UNCLEAR", cause, "Retake it with the face in full view.")
    elif max(abs(face.pose.yaw or 0), abs(face.pose.pitch or 0)) > _TURNED_DEGREES:
        warnings.append("The head is turned away, so a match may be missed.")
    return tuple(warnings), unfit
