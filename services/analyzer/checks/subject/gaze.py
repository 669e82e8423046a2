"""The eyes must look into the camera (Storer et al., section 2.2.4)."""

import math
from collections.abc import Callable
from functools import cache, partial

import cv2
import numpy as np

from passframe.common.arrays import Floats
from passframe.common.profile import Profile
from passframe.services.analyzer.advice import NEEDS_LANDMARKS, Advice
from passframe.services.analyzer.blind_spots import EYES
from passframe.services.analyzer.check import Part, Reading, Readings, check
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from passframe.services.analyzer.checks.subject.eyes_open import lid_gap
from passframe.services.analyzer.checks.subject.features import eye_gradients, iris_activations
from passframe.services.analyzer.checks.subject.patches import Eye
from passframe.services.analyzer.checks.subject.readers import Probe
from passframe.services.analyzer.sitter import Sitter

_AWAY = Advice("looking_away", "Looking away", "Look straight into the lens.")
_HIDDEN = Advice(
    "irises_hidden", "Irises hidden", "Your irises are hidden. Open both eyes, and look into the lens."
)

_LEAST_LID_GAP = 0.1  # of the eye's width: through less, no iris shows


def _iris_offset(eye: Eye) -> Floats | None:
    """From the midpoint of the corners, in eye distances: towards the nose, and down."""
    face = eye.sitter.face
    if face.landmarks is None:
        return None
    lids, iris = face.landmarks.lids[eye.side], face.landmarks.irises[eye.side, 0]
    offset = complex(*(iris - (lids[0] + lids[8]) / 2)) * face.eyes.levelling().gain
    return np.array([-offset.real if eye.side else offset.real, offset.imag])


def _gabor_responses(eye: Eye) -> Floats:
    patch = eye.patch.ravel().astype(np.float32)
    responses: Floats = _gabor_kernels() @ (patch - patch.mean()) / (patch.std() + 1)
    return responses


@cache
def _gabor_kernels() -> Floats:
    """Three dark bars as wide as an iris: one in the middle of the eye and one to each side."""
    bar = cv2.getGaborKernel((61, 33), sigma=7, theta=0, lambd=28, gamma=1.4, psi=math.pi)
    return np.array([bar[1:, start : start + 48].ravel() for start in (0, 6, 12)], np.float32)


def _both_eyes(features: Callable[[Eye], Floats | None], sideways: bool, sitter: Sitter) -> Floats | None:
    """Both eyes' features as one, then the head's angle, which the eyes must undo to meet the camera.

    One eye is mirrored, so a sideways look changes the two oppositely, and all else about them cancels.
    """
    left, right = map(features, Eye.pair(sitter))
    head = sitter.face.pose.yaw if sideways else sitter.face.pose.pitch
    if left is None or right is None or head is None:
        return None
    return np.concatenate([left - right if sideways else left + right, [head]], dtype=np.float32)


def _ensemble(name: str, *, sideways: bool) -> Ensemble[Sitter]:
    def probe(features: Callable[[Eye], Floats | None], penalty: float) -> Probe[Sitter]:
        return Probe(partial(_both_eyes, features, sideways), penalty, free=1)

    return Ensemble(
        name,
        {
            "gabor": probe(_gabor_responses, penalty=0.001),
            "iris_offset": probe(_iris_offset, penalty=0.001),
            "iris_network": probe(iris_activations, penalty=1),
            "gradients": probe(eye_gradients, penalty=0.3),
        },
    )


GAZE_ACROSS, GAZE_UP = _ensemble("gaze_across", sideways=True), _ensemble("gaze_up", sideways=False)


@check(
    "Gaze",
    Part.GAZE,
    {"angle": _AWAY},
    needs=(EYES,),
    causes=(
        "eyes_closed",
        "dark_lenses",
        "hair_over_eyes",
        "turn_left",
        "turn_right",
        "raise_chin",
        "lower_chin",
    ),
)
def gaze(sitter: Sitter, profile: Profile) -> Readings:
    landmarks = sitter.face.landmarks is not None
    across, up = (axis.estimate(sitter, landmarks=landmarks) for axis in (GAZE_ACROSS, GAZE_UP))
    if across is None or up is None:
        return NEEDS_LANDMARKS
    if min(lid_gap(eye) or 0 for eye in Eye.pair(sitter)) < _LEAST_LID_GAP:
        return _HIDDEN
    # The lids follow a look up or down and hide most of it. It counts only as far as it can be trusted.
    trust = min(across.error / up.error, 1)
    members = {
        f"{axis}_{name}": (share * abs(degrees), weight / 2)
        for axis, estimate, share in (("across", across, 1), ("up", up, trust))
        for name, (degrees, weight) in estimate.parts.items()
    }
    angle = math.hypot(across.value, trust * up.value)
    return {"angle": Reading(angle, uncertainty=across.error, members=members)}
